//! An instruction as the search sees it: its cone of values, and the facts at its place.

use std::sync::Arc;

use super::roots::Kind;
use super::walk::{Walk, region};
use crate::compare::{self, Cone, Lanes, Simplified, Truth, Value, Vocabulary};
use crate::llvm::facts::{Facts, Lane, Lowering, Origin, Premise, Purpose};
use crate::llvm::ir::{Function, ValueId};
use crate::prove::bits::{Term, Var, variables};
use crate::report::Reason;

/// The facts that a search is given. Each makes samples harder to find, and every proof larger.
const MOST_FACTS: usize = 6;

pub struct Question<'f, 'a> {
    pub lowering: Lowering<'f, 'a>,
    pub function: &'a Function,
    pub root: ValueId,
    /// What each value of the cone stands for.
    pub values: Vec<ValueId>,
    pub cone: Arc<Cone>,
    premises: Vec<Premise>,
}

pub struct Answer {
    pub simplified: Arc<Simplified>,
    needed_facts: Vec<usize>,
}

impl<'f, 'a> Question<'f, 'a> {
    /// `None` if the instruction never runs, or the prover has no terms for it.
    pub fn new(facts: &'f Facts<'a>, root: ValueId, kind: Kind) -> Option<Self> {
        let (view, function) = (facts.view, facts.view.function);
        if !facts.is_live(function[root].block) {
            return None;
        }
        let mut lowering = facts.at(root, Purpose::Rewrite);
        let region = region(view, root, kind.most_instructions());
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
        let premises = match kind {
            Kind::Described => lowering.premises(),
            _ if kind.needs_facts(walk.freed) => local_premises(&mut lowering, &undef),
            _ => Vec::new(),
        };
        undef.retain(|&var| match lowering.origin(var) {
            Origin::Value(value, _) => facts.may_be_undef(*value),
            Origin::Undef => true,
            Origin::Global(_) | Origin::Hidden => false,
        });
        let vocabulary = match function.uses_three_way_compare {
            _ if kind == Kind::Arithmetic => Vocabulary::Plain,
            true => Vocabulary::ThreeWay,
            false => Vocabulary::Intrinsics,
        };
        let facts = Premise::terms(&premises);
        let cone = Arc::new(Cone { values, facts, undef, vocabulary });
        Some(Self { lowering, function, root, values: walk.values, cone, premises })
    }

    pub fn simplify(&self) -> Option<Arc<Answer>> {
        let with_choices = || Some(Arc::new(with_undef_chosen(&self.cone, &self.lowering)?));
        let answer = self.search(self.cone.clone()).or_else(|| self.search(with_choices()?))?;
        (!self.lanes_share_undef() || compare::reaches_once(&self.cone, answer.simplified.form()))
            .then_some(answer)
    }

    /// The search cannot see this where one lane stands for all.
    fn lanes_share_undef(&self) -> bool {
        let is_vector = |value| self.function.ty(value).vector().is_some();
        let is_shared = |&var: &Var| match *self.lowering.origin(var) {
            Origin::Value(value, Lane::Any) => !is_vector(value),
            _ => true,
        };
        is_vector(self.root) && self.cone.lane_count() == 1 && self.cone.undef.iter().any(is_shared)
    }

    fn search(&self, cone: Arc<Cone>) -> Option<Arc<Answer>> {
        let queries = self.lowering.facts.view.module.context.queries();
        let simplified = queries.simplest_form(cone)?;
        let mut needed_facts: Vec<_> =
            simplified.proofs().flat_map(|proof| queries.needed_facts(proof)).collect();
        needed_facts.sort_unstable();
        needed_facts.dedup();
        Some(Arc::new(Answer { simplified, needed_facts }))
    }

    /// Of the first lane of the root, which is a condition.
    pub fn truth(&self) -> Truth {
        self.lowering.facts.view.module.context.queries().truth(self.cone.clone())
    }

    pub fn reasons(&self, answer: &Answer) -> Vec<Reason> {
        Premise::reasons(&self.premises, &answer.needed_facts, self.lowering.facts)
    }

    /// The answer in the user's names.
    pub fn formula_of(&self, answer: &Answer) -> String {
        let form = answer.simplified.form();
        let name = |index: usize| self.function.name(self.values[index]).into_owned();
        form.notation(&self.cone, &name)
    }
}

/// A chain of facts seldom makes a form simpler without deciding a compare in it, so a search gets
/// only those on its own `inputs`.
fn local_premises(lowering: &mut Lowering<'_, '_>, inputs: &[Var]) -> Vec<Premise> {
    let is_local = |it: &Premise| variables([&it.term]).iter().all(|var| inputs.contains(var));
    lowering.own_premises().into_iter().filter(is_local).take(MOST_FACTS).collect()
}

/// The same cone with a number in place of each `undef` that stands beside one, such as in another
/// lane. The root may choose its `undef` so, but a form may not, and so cannot use those values.
fn with_undef_chosen(cone: &Cone, lowering: &Lowering<'_, '_>) -> Option<Cone> {
    // One that may be poison stands for something unknown, of which only a part may be `undef`.
    let is_plain = |var: Var| *lowering.origin(var) == Origin::Undef && !var.may_be_poison;
    let is_undef = |term: &Term| term.as_variable().is_some_and(is_plain);
    let mut choices: Vec<(&Term, &Term)> = Vec::new();
    for lanes in cone.values.iter().map(|value| &value.lanes) {
        let args = lanes.iter().flat_map(Term::args);
        for undef in args.clone().filter(|arg| is_undef(arg)) {
            let fits = |arg: &&Term| arg.as_constant().is_some() && arg.width() == undef.width();
            choices.extend(args.clone().find(fits).map(|number| (undef, number)));
        }
    }
    if choices.is_empty() {
        return None;
    }
    let choice = |term: &Term| Some(choices.iter().find(|it| it.0 == term)?.1.clone());
    let mut chosen = cone.clone();
    let (root, values) = chosen.values.split_last_mut()?;
    for value in values {
        if value.lanes.iter().any(|term| term.substitute(choice) != *term) {
            value.lanes.clear();
        }
    }
    root.lanes.iter_mut().chain(&mut chosen.facts).for_each(|it| *it = it.substitute(choice));
    Some(chosen)
}
