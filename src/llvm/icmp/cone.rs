//! An instruction as the search sees it: its cone of values, and the facts at its place.

use std::sync::Arc;

use super::roots::Kind;
use super::steps;
use super::walk::{Walk, region};
use crate::compare::{Cone, Form, Lanes, Simplified, Truth, Value, Vocabulary};
use crate::llvm::checker::{self, Hints, Proved};
use crate::llvm::facts::{Facts, Lane, Lowering, Premise, Purpose, Question, Reach};
use crate::llvm::ir::{Function, ValueId};
use crate::llvm::rewrite::Rewrite;
use crate::prove::bits::{Op, Term, Var, variables};
use crate::prove::{Cap, Share};
use crate::report::Reason;

/// Each fact makes samples harder to find, and every proof larger.
const FACTS: Cap = Cap::new(6, "facts in the search for a simpler form");

pub struct RootCone<'f, 'a> {
    pub question: Question<'f, 'a>,
    pub function: &'a Function,
    pub root: ValueId,
    /// What each value of the cone stands for.
    pub values: Vec<ValueId>,
    pub cone: Arc<Cone>,
}

/// A form that the search found, and the rewrite that the checker proved for it.
pub struct Simpler {
    pub simplified: Arc<Simplified>,
    pub rewrite: Proved<Rewrite>,
}

impl<'f, 'a> RootCone<'f, 'a> {
    /// `None` if the instruction never runs, or the prover has no terms for it.
    pub fn new(facts: &'f Facts<'a>, root: ValueId, kind: Kind) -> Option<Self> {
        let (view, function) = (facts.view, facts.view.function);
        if !facts.is_live(function[root].block) {
            return None;
        }
        let mut lowering = facts.at(root, Purpose::Rewrite);
        let region = region(view, root, kind.instructions());
        lowering.open(root, region.len(), |value| region.contains(&value));
        let lanes = lowering.lanes(root)?;
        for &lane in &lanes {
            lowering.term(root, lane)?;
        }
        let walk = Walk::of(&lowering, root)?;
        let mut value = |index: usize| {
            let (id, ty) = (walk.values[index], function.ty(walk.values[index]));
            let is_usable = id == root
                || walk.has_term(id)
                    && ty.has_shape_of(function.ty(root))
                    && view.is_available(id, root)
                    // Otherwise what a compare of pointers means depends on LLVM's version.
                    && view.module.pointer(ty).is_none_or(|it| it.index_width == it.width);
            let usable_lanes = if is_usable { &lanes[..] } else { &[] as &[Lane] };
            let terms = usable_lanes.iter().map(|&lane| lowering.term(id, lane));
            Some(Value {
                lanes: terms.collect::<Option<Lanes<Term>>>()?,
                operands: walk.operands(index).collect(),
                is_freed: walk.freed >> index & 1 == 1,
                address_space: ty.scalar().address_space(),
            })
        };
        let values: Vec<Value> = (0..walk.values.len()).map(&mut value).collect::<Option<_>>()?;
        let mut undef = variables(values.iter().flat_map(|value| &value.lanes));
        let mut question = Question::new(lowering);
        if kind == Kind::Described {
            question.gather(Reach::Transitive, &mut []);
        } else if kind.needs_facts(walk.freed) {
            gather_local_premises(&mut question, &undef);
        }
        undef.retain(|&var| question.lowering.may_be_undef(var));
        let vocabulary = match function.uses_three_way_compare {
            _ if kind == Kind::Arithmetic => Vocabulary::Basic,
            true => Vocabulary::ThreeWay,
            false => Vocabulary::Intrinsics,
        };
        let cone = Arc::new(Cone { values, facts: question.facts().to_vec(), undef, vocabulary });
        Some(Self { question, function, root, values: walk.values, cone })
    }

    pub fn facts(&self) -> &'f Facts<'a> {
        self.question.lowering.facts
    }

    pub fn simplify(&mut self, share: Share) -> Option<Simpler> {
        let queries = self.facts().queries();
        let mut choices = Vec::new();
        let simplified = queries.simplest_form(self.cone.clone(), share).or_else(|| {
            choices = undef_choices(&self.cone, &self.question.lowering);
            queries.simplest_form(with_choices(&self.cone, &choices)?, share)
        })?;
        if self.is_obscure(&simplified) {
            return None;
        }
        let rewrite = steps::rewrite(self.function, self.root, &self.values, simplified.form())?;
        let proofs = simplified.evidence().iter().map(|lane| &lane.proof).collect();
        let hints = Hints { proofs, undef_choices: &choices };
        let rewrite = checker::check(&mut self.question, rewrite, &hints)?;
        Some(Simpler { simplified, rewrite })
    }

    /// Whether it extends a value only to order it against an unrelated one, as `sext(%c) >=u %n` does
    /// for `%c || %n == 0`. That saves an instruction, and hides what is tested.
    fn is_obscure(&self, simplified: &Simplified) -> bool {
        let Form::Apply { op: Op::Compare(pred), operands, .. } = simplified.form() else {
            return false;
        };
        let is_extension = |form: &Form| matches!(form, Form::Apply { op: Op::Extend(_), .. });
        let related_two = |index: usize| {
            let instruction = self.function.instruction(self.values[index]);
            let is_of_variables = self
                .function
                .operands(self.values[index])
                .iter()
                .all(|&it| self.function.constant(it).is_none());
            instruction.and_then(|it| it.predicate()).is_some() && is_of_variables
        };
        pred.sign().is_some()
            && operands.iter().any(is_extension)
            && !operands.iter().any(|it| matches!(it, Form::Constant(_)))
            && !simplified.dropped().any(related_two)
    }

    /// Describes the first lane of the root, which is a condition.
    pub fn truth(&self) -> Truth {
        self.facts().queries().truth(self.cone.clone())
    }

    pub fn reasons(&self, simpler: &Simpler) -> Vec<Reason> {
        let needed = self.facts().queries().facts_needed_by(&simpler.simplified);
        Premise::reasons(self.question.premises(), &needed, self.facts())
    }

    /// The simpler form in the user's names.
    pub fn formula_of(&self, simpler: &Simpler) -> String {
        let name = |index: usize| self.function.name(self.values[index]).into_owned();
        simpler.simplified.form().notation(&self.cone, &name)
    }
}

/// A chain of facts seldom makes a form simpler without deciding a compare in it, so a search gets
/// only those on its own `inputs`.
fn gather_local_premises(question: &mut Question<'_, '_>, inputs: &[Var]) {
    question.gather(Reach::Direct, &mut []);
    let mut count = 0;
    question.retain(|premise| {
        let is_local = variables([&premise.term]).iter().all(|var| inputs.contains(var));
        count += usize::from(is_local);
        is_local && FACTS.admits(count)
    });
}

/// A number for each `undef` that stands beside one, such as in another lane.
fn undef_choices(cone: &Cone, lowering: &Lowering<'_, '_>) -> Vec<(Term, Term)> {
    let is_undef =
        |term: &&Term| term.as_variable().is_some_and(|var| lowering.is_undef_constant(var));
    let mut choices = Vec::new();
    for lanes in cone.values.iter().map(|value| &value.lanes) {
        let args = lanes.iter().flat_map(Term::args);
        for undef in args.clone().filter(is_undef) {
            let fits = |arg: &&Term| arg.as_constant().is_some() && arg.width() == undef.width();
            choices.extend(args.clone().find(fits).map(|number| (undef.clone(), number.clone())));
        }
    }
    choices
}

/// The same cone with those numbers put in. The root may choose its `undef` so, but a form may not,
/// and so cannot use the values that hold one. `None` if there is nothing to choose.
fn with_choices(cone: &Cone, choices: &[(Term, Term)]) -> Option<Cone> {
    let choice = |term: &Term| Some(choices.iter().find(|it| it.0 == *term)?.1.clone());
    let mut chosen = (!choices.is_empty()).then(|| cone.clone())?;
    let (root, values) = chosen.values.split_last_mut()?;
    for value in values {
        if value.lanes.iter().any(|term| term.substitute(choice) != *term) {
            value.lanes.clear();
        }
    }
    root.lanes.iter_mut().chain(&mut chosen.facts).for_each(|it| *it = it.substitute(choice));
    Some(chosen)
}
