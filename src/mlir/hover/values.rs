//! What an operation computes, and what is known of a value at a place.

use super::definitions::header;
use super::restated::drop_restated;
use super::{Hoverer, conditions};
use crate::affine::{Expr, Extremum};
use crate::mlir::chain::Chain;
use crate::mlir::decide::simplest_here;
use crate::mlir::dialect::{Access, Counter, Loop, Semantics, Type, Width, written_type};
use crate::mlir::findings::{Outcome, Trips, decided_branch, is_condition, outcome};
use crate::mlir::names::shorten;
use crate::mlir::syntax::{At, OpId, Origin, Value};
use crate::report::{Block, Place, Prose, Reason, prose};

const MOST_RESULTS: u32 = 16;

/// A hover in the making: the answer, then what is said of it, then the facts behind both.
#[derive(Default)]
pub(super) struct Answer {
    pub code: Vec<String>,
    pub notes: Vec<Prose>,
    /// Formulas that only explain the notes.
    pub details: Vec<String>,
    pub list: Vec<Prose>,
    pub reasons: Vec<Reason>,
}

impl Answer {
    pub fn because(&mut self, reasons: Vec<Reason>) {
        for reason in reasons {
            if !self.reasons.contains(&reason) {
                self.reasons.push(reason);
            }
        }
    }

    pub fn into_blocks(self) -> Vec<Block> {
        let [code, details] = [self.code, self.details].map(|lines| {
            let lines: Vec<String> = lines.into_iter().map(|line| shorten(line, false)).collect();
            (!lines.is_empty()).then(|| Block::Code(lines.join("\n")))
        });
        let notes =
            (!self.notes.is_empty()).then(|| Block::Paragraph(Prose::join(self.notes, " ")));
        let reasons = (!self.reasons.is_empty()).then_some(Block::Reasons(self.reasons));
        let list = (!self.list.is_empty()).then_some(Block::List(self.list));
        [code, notes, list, details, reasons].into_iter().flatten().collect()
    }
}

impl Hoverer<'_> {
    /// A value's type and definition, and what is known of it where it is named.
    pub(super) fn value(&mut self, at: At) -> Option<Vec<Block>> {
        let tree = &self.body.tree;
        let (value, mut answer) = (tree.value(at), Answer::default());
        let definition = tree.definition(value);
        let ty = self.body.type_of(value).map(ToString::to_string);
        let is_own = definition.at == at && matches!(definition.origin, Origin::Result(_));
        let typed = ty.clone().or_else(|| written_type(tree, value));
        answer.code.push(match typed {
            Some(ty) => format!("{} : {ty}", tree.name_of(value)),
            None if is_own => header(tree, definition.op),
            None => tree.name_of(value),
        });
        let user =
            tree.op_at(at).filter(|_| self.view.has_context() && definition.origin != Origin::Free);
        let is_described = match (user, definition.origin) {
            (Some(_), Origin::Result(_)) if definition.at == at => {
                // What is said of a loop or of a branch is not said of its result.
                let semantics = self.body.semantics(definition.op);
                self.describe(definition.op, &mut answer).is_some()
                    && !matches!(semantics, Semantics::Loop(_) | Semantics::AffineIf(_))
            }
            (Some(_), Origin::Argument)
                if let Semantics::Loop(nest) = self.body.semantics(definition.op) =>
            {
                let counter =
                    nest.counters.iter().find(|counter| counter.variable == definition.at);
                counter.and_then(|counter| self.counter(definition.op, nest, counter, &mut answer));
                false
            }
            _ => false,
        };
        if let Some((user, width)) =
            user.zip(ty.and_then(|ty| Width::named(&ty))).filter(|_| !is_described)
        {
            let knowledge = &mut self.view.knowledge;
            let variable = if tree.is_use(at) {
                knowledge.read(user, at, width)
            } else {
                knowledge.variable(value, width)
            };
            self.simplification(user, &tree.name_of(value), &variable, &mut answer);
            self.range(user, &tree.name_of(value), &variable, &mut answer);
        }
        if let Some(user) =
            user.filter(|&user| !tree.is_use(at) || self.view.knowledge.paths.may_rely_on(user, at))
        {
            self.lanes(user, value, &mut answer);
            answer.notes.extend(self.view.knowledge.formulas.progression(value));
        }
        // The definition is shown anyway.
        let name = tree.ops.get(definition.op as usize).map_or(definition.at, |op| op.name);
        let own = [definition.at, name].map(|at| Place::Span(tree.span(at)));
        answer.reasons.retain(|reason| !own.contains(&reason.place));
        let defined = (definition.at != at || answer.code.len() == 1 && !is_described)
            .then(|| self.definition(at))
            .flatten();
        let mut blocks = answer.into_blocks();
        // A name alone says nothing.
        if defined.is_none() && blocks == [Block::Code(tree.name_of(value))] {
            return None;
        }
        match (blocks.last_mut(), defined) {
            (Some(Block::Reasons(reasons)), Some(Block::Reasons(first))) => {
                _ = reasons.splice(0..0, first)
            }
            (_, defined) => blocks.extend(defined),
        }
        Some(blocks)
    }

    /// What is said of an operation at a token of its header.
    pub(super) fn operation(&mut self, id: OpId, at: At) -> Option<Vec<Block>> {
        let (tree, mut answer) = (&self.body.tree, Answer::default());
        self.view.has_context().then_some(())?;
        if self.describe(id, &mut answer).is_none() && at == tree.op(id).name {
            self.results(id, &mut answer);
        }
        tree.result(id, 0).and_then(|value| self.lanes(id, value, &mut answer));
        // An operation is no reason for what is said of it.
        let own = tree.span_of(tree.op(id).first..tree.header(id).end);
        answer
            .reasons
            .retain(|it| !matches!(it.place, Place::Span(span) if own.touches(span.start)));
        Some(answer.into_blocks()).filter(|blocks| !blocks.is_empty())
    }

    /// What is known of each integer that an operation gives, unless that is written in it.
    fn results(&mut self, id: OpId, answer: &mut Answer) {
        if matches!(self.body.semantics(id), Semantics::Constant { .. }) {
            return;
        }
        for value in self.body.tree.result_values(id).take(MOST_RESULTS as usize) {
            if let Some(&Type::Integer(width)) = self.body.type_of(value) {
                let variable = self.view.knowledge.variable(value, width);
                let name = self.body.tree.name_of(value);
                let is_said = self.view.knowledge.limits(&variable).constant().is_some()
                    || matches!(self.body.semantics(id), Semantics::Same { .. });
                if !is_said {
                    self.simplification(id, &name, &variable, answer);
                }
                self.range(id, &name, &variable, answer);
            }
        }
    }

    fn describe(&mut self, id: OpId, answer: &mut Answer) -> Option<()> {
        let tree = &self.body.tree;
        match self.body.semantics(id) {
            Semantics::Extreme(which, used) => {
                let results = self.view.knowledge.application(id, used)?.exprs;
                self.extreme(id, tree.result(id, 0)?, *which, &results, answer);
            }
            Semantics::Access(access) => {
                self.access(id, answer).or_else(|| self.subscripts(id, access, answer))?
            }
            Semantics::PointerAccess { .. } => self.access(id, answer)?,
            Semantics::Mask { .. } => self.mask(id, answer)?,
            Semantics::Masked { .. } => {
                let inner = tree.children(*tree.op(id).regions.first()?).next()?;
                match self.body.semantics(inner) {
                    // It speaks of the mask itself.
                    Semantics::Access(_) if self.describe(inner, answer).is_some() => {}
                    Semantics::Structured(structured) => {
                        self.structured(inner, structured, answer).or(self.mask(id, answer))?
                    }
                    _ => self.with_traits(inner, answer).or(self.mask(id, answer))?,
                }
            }
            Semantics::Structured(structured) => self.structured(id, structured, answer)?,
            // Its range is still to be said.
            &Semantics::Same { operand } => {
                answer.equate(&tree.name_of(tree.result(id, 0)?), [tree.word(operand).to_owned()]);
                return None;
            }
            Semantics::Loop(nest) => {
                nest.counters.iter().for_each(|counter| _ = self.counter(id, nest, counter, answer))
            }
            Semantics::AffineIf(used) => {
                let knowledge = &mut self.view.knowledge;
                let constraints = knowledge.application(id, used)?.constraints();
                answer.code.extend(
                    constraints
                        .iter()
                        .map(|constraint| constraint.show(&|var| knowledge.name(var))),
                );
                let (outcome, reasons) = decided_branch(&mut self.view, id).unzip();
                answer.notes.push(match outcome {
                    Some(true) => prose!("The condition always holds here."),
                    Some(false) => prose!("The condition never holds here."),
                    None => prose!("The first branch runs where all of these hold."),
                });
                answer.because(reasons.unwrap_or_default());
            }
            Semantics::Opaque => self.with_traits(id, answer)?,
            _ => self.condition(id, answer).or_else(|| self.chain(id, answer))?,
        }
        Some(())
    }

    pub(super) fn range(&mut self, id: OpId, name: &str, expr: &Expr, answer: &mut Answer) {
        let question = self.view.knowledge.premises_at(id, [expr]);
        let premises = self.view.knowledge.premises(&question, &[]);
        let range = self.view.queries().affine_range(&premises, &question.inward(expr));
        let knowledge = &mut self.view.knowledge;
        let (words, reasons) = match knowledge.found_range(id, expr) {
            Some((found, reasons)) if found.is_narrower_than(&range) => (found.describe(), reasons),
            _ => (range.describe(), knowledge.reasons(&question, &range.premises)),
        };
        if let Some(words) = words {
            let provisos = knowledge.provisos(std::iter::once(expr));
            answer
                .notes
                .push(prose!("`{}` is ", name).then(words).then(provisos).then(prose!(".")));
            answer.because(reasons);
            drop_restated(&mut answer.reasons);
        }
    }

    fn extreme(
        &mut self,
        id: OpId,
        value: Value,
        which: Extremum,
        results: &[Expr],
        answer: &mut Answer,
    ) {
        let (knowledge, name) = (&mut self.view.knowledge, self.body.tree.name_of(value));
        let word = if which == Extremum::Min { "min" } else { "max" };
        let composed: Vec<Expr> =
            results.iter().map(|result| knowledge.composed(result, false).expr).collect();
        let question = knowledge.premises_at(id, &composed);
        let inward: Vec<Expr> = composed.iter().map(|result| question.inward(result)).collect();
        let mut simplest = composed.clone();
        for (index, proof) in self
            .context
            .queries()
            .never_winning(&knowledge.premises(&question, &[]), which, &inward)
            .into_iter()
            .rev()
        {
            if proof.assumptions().is_empty() {
                simplest.remove(index);
                answer.because(knowledge.reasons(&question, proof.premises()));
            }
        }
        for result in &mut simplest {
            if let Some(here) = simplest_here(&mut self.view, id, result, &[])
                .filter(|here| here.assumptions.is_empty())
            {
                *result = here.expr;
                answer.because(here.reasons);
            }
        }
        let knowledge = &mut self.view.knowledge;
        answer.equate(&name, [&simplest, &composed].map(|it| knowledge.show_extreme(word, it)));
        let variable = knowledge.variable(value, Width::Index);
        self.range(id, &name, &variable, answer);
    }

    fn subscript_list(&mut self, id: OpId, access: &Access) -> Option<Vec<Expr>> {
        let mut all = Vec::new();
        for list in &access.subscripts {
            all.extend(self.view.knowledge.applied(id, list, Width::Index)?.exprs);
        }
        all.truncate(MOST_RESULTS as usize);
        Some(all).filter(|all| !all.is_empty())
    }

    /// For an access whose elements are not known.
    fn subscripts(&mut self, id: OpId, access: &Access, answer: &mut Answer) -> Option<()> {
        for (dimension, subscript) in self.subscript_list(id, access)?.iter().enumerate() {
            self.equation(id, &format!("index[{dimension}]"), subscript, answer);
        }
        Some(())
    }

    /// The simplest form of each subscript that is more than a name or a number. The hover on the
    /// subscript itself says why.
    pub(super) fn indices(&mut self, id: OpId, access: &Access, answer: &mut Answer) {
        for (dimension, subscript) in self.subscript_list(id, access).iter().flatten().enumerate() {
            if Chain::exact(&mut self.view, subscript).expr.cost() > 0 {
                let (name, mut own) = (format!("index[{dimension}]"), Answer::default());
                self.equation(id, &name, subscript, &mut own);
                // A form that rests on an assumption is not shown without it.
                let form = if own.notes.is_empty() { own.code.first() } else { own.code.last() };
                let form = form.and_then(|line| line.get(name.len()..));
                answer.details.extend(form.map(|form| format!("{name}{form}")));
            }
        }
    }

    fn counter(
        &mut self,
        id: OpId,
        nest: &Loop,
        counter: &Counter,
        answer: &mut Answer,
    ) -> Option<()> {
        let (knowledge, name) = (&mut self.view.knowledge, self.body.tree.word(counter.variable));
        let bounds = knowledge.bounds(id, nest, counter)?;
        answer.code.push(format!(
            "{}, step {}",
            knowledge.show_bounds(name, &bounds),
            knowledge.show_reading(&bounds.step, bounds.sign, bounds.width)
        ));
        let (trips, knowledge) = (Trips::of(&mut self.view, &bounds)?, &self.view.knowledge);
        answer.notes.push(match trips {
            trips @ (Trips::Formula(_) | Trips::Unsigned { .. }) => {
                prose!("The trip count of `{}` is `{}`.", name, trips.show(knowledge))
            }
            trips => prose!("The trip count of `{}` is {}.", name, trips.show(knowledge)),
        });
        Some(())
    }

    fn condition(&mut self, id: OpId, answer: &mut Answer) -> Option<()> {
        let tree = &self.body.tree;
        is_condition(&self.view, id).then_some(())?;
        let name = tree.name_of(tree.result(id, 0)?);
        let (form, reasons) = match outcome(&mut self.view, id) {
            Some(Outcome::Decided { result, reasons, .. }) => (result.to_string(), reasons),
            Some(Outcome::Simpler { notation, reasons, .. }) => (notation, reasons),
            None => {
                let (formula, note) = conditions::describe(&mut self.view, id)?;
                answer.code.push(format!("{name} = {formula}"));
                answer.notes.push(note);
                return Some(());
            }
        };
        answer.code.push(format!("{name} = {form}"));
        answer.notes.push(if reasons.is_empty() {
            prose!("Proved for every input.")
        } else {
            prose!("Proved here, since:")
        });
        answer.because(reasons);
        Some(())
    }
}
