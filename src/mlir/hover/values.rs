//! What an operation computes, and what is known of a value at a place.

use super::Hoverer;
use crate::affine::{Expr, Extremum};
use crate::compare::{self, Truth};
use crate::mlir::dialect::{Access, Counter, Form, Loop, Width, type_of};
use crate::mlir::findings::{Outcome, Trips, simplest_here};
use crate::mlir::names::shorten;
use crate::mlir::syntax::{At, OpId, Origin, Value};
use crate::prove::bits::{Input, Sign};
use crate::report::{Block, Place, Prose, Reason, prose};

const MOST_RESULTS: u32 = 16;

/// A hover in the making: the answer, then what is said of it, then the facts behind both.
#[derive(Default)]
struct Answer {
    code: Vec<String>,
    notes: Vec<Prose>,
    reasons: Vec<Reason>,
}

impl Answer {
    fn because(&mut self, reasons: Vec<Reason>) {
        for reason in reasons {
            if !self.reasons.contains(&reason) {
                self.reasons.push(reason);
            }
        }
    }

    fn into_blocks(self) -> Vec<Block> {
        let code: Vec<String> = self.code.into_iter().map(|line| shorten(line, false)).collect();
        let code = (!code.is_empty()).then(|| Block::Code(code.join("\n")));
        let notes =
            (!self.notes.is_empty()).then(|| Block::Paragraph(Prose::join(self.notes, " ")));
        let reasons = (!self.reasons.is_empty()).then_some(Block::Reasons(self.reasons));
        [code, notes, reasons].into_iter().flatten().collect()
    }
}

impl Hoverer<'_> {
    /// A value's type and definition, and what is known of it where it is named.
    pub(super) fn value(&mut self, at: At) -> Vec<Block> {
        let tree = &self.body.tree;
        let (value, mut answer) = (tree.value(at), Answer::default());
        let definition = tree.definition(value);
        let ty = type_of(tree, &self.body.forms, value);
        answer.code.push(
            ty.as_ref().map_or(tree.name_of(value), |ty| format!("{} : {ty}", tree.name_of(value))),
        );
        let user = tree
            .op_at(at)
            .filter(|_| self.finder.has_context() && definition.origin != Origin::Free);
        let is_described = match (user, definition.origin) {
            (Some(_), Origin::Result(_)) if definition.at == at => {
                self.describe(definition.op, &mut answer).is_some()
            }
            (Some(_), Origin::Argument) if let Form::Loop(nest) = self.body.form(definition.op) => {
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
            let knowledge = &mut self.finder.knowledge;
            let variable = if tree.is_use(at) {
                knowledge.read(user, at, width)
            } else {
                knowledge.variable(value, width)
            };
            self.range(user, &tree.name_of(value), &variable, &mut answer);
        }
        // The definition is shown anyway.
        let name = tree.ops.get(definition.op as usize).map_or(definition.at, |op| op.name);
        let own = [definition.at, name].map(|at| Place::Span(tree.span(at)));
        answer.reasons.retain(|reason| !own.contains(&reason.place));
        let defined = (answer.code.len() == 1).then(|| self.definition(at)).flatten();
        let mut blocks = answer.into_blocks();
        match (blocks.last_mut(), defined) {
            (Some(Block::Reasons(reasons)), Some(Block::Reasons(first))) => {
                _ = reasons.splice(0..0, first)
            }
            (_, defined) => blocks.extend(defined),
        }
        blocks
    }

    pub(super) fn operation(&mut self, id: OpId) -> Option<Vec<Block>> {
        let mut answer = Answer::default();
        self.finder.has_context().then(|| self.describe(id, &mut answer))??;
        Some(answer.into_blocks()).filter(|blocks| !blocks.is_empty())
    }

    fn describe(&mut self, id: OpId, answer: &mut Answer) -> Option<()> {
        let tree = &self.body.tree;
        match self.body.form(id) {
            Form::Apply(_) | Form::Linearize { .. } | Form::Delinearize { .. } => {
                for position in 0..tree.result_count(id).min(MOST_RESULTS) {
                    let value = tree.result(id, position)?;
                    let variable = self.finder.knowledge.variable(value, Width::Index);
                    let simplest = self.equation(id, &tree.name_of(value), &variable, answer);
                    self.range(id, &tree.name_of(value), &simplest, answer);
                }
            }
            Form::Extreme(which, used) => {
                let results = self.finder.knowledge.application(id, used)?.exprs;
                self.extreme(id, tree.result(id, 0)?, *which, &results, answer);
            }
            Form::Access(access) => self.subscripts(id, access, answer)?,
            Form::Loop(nest) => {
                nest.counters.iter().for_each(|counter| _ = self.counter(id, nest, counter, answer))
            }
            Form::AffineIf(used) => {
                let knowledge = &mut self.finder.knowledge;
                let constraints = knowledge.application(id, used)?.constraints();
                answer.code.extend(
                    constraints
                        .iter()
                        .map(|constraint| constraint.show(&|var| knowledge.name(var))),
                );
                let (outcome, reasons) = self.finder.set_outcome(id, used)?;
                answer.notes.push(match outcome {
                    Some(true) => prose!("The condition always holds here."),
                    Some(false) => prose!("The condition never holds here."),
                    None => prose!("The first branch runs where all of these hold."),
                });
                answer.because(reasons);
            }
            _ => self.condition(id, answer)?,
        }
        Some(())
    }

    /// Adds `name = ` with the composed form of `expr`, and with the simplest, which it gives.
    fn equation(&mut self, id: OpId, name: &str, expr: &Expr, answer: &mut Answer) -> Expr {
        let knowledge = &mut self.finder.knowledge;
        let composed = knowledge.composed(expr, false).expr;
        answer.code.push(format!("{name} = {}", knowledge.show(&composed)));
        let Some(here) = simplest_here(knowledge, self.context, id, &composed, &[]) else {
            return composed;
        };
        answer.code.push(format!("{:1$} = {2}", "", name.len(), knowledge.show(&here.expr)));
        answer.notes.extend(
            here.assumptions
                .into_iter()
                .map(|assumption| prose!("This ").then(assumption).then(prose!("."))),
        );
        answer.because(here.reasons);
        here.expr
    }

    fn range(&mut self, id: OpId, name: &str, expr: &Expr, answer: &mut Answer) {
        let question = self.finder.knowledge.question(id, [expr]);
        let range = self.finder.knowledge.facts(&question, &[]).range(&question.inward(expr));
        if let Some(words) = range.describe() {
            answer.notes.push(prose!("`{}` is ", name).then(words).then(prose!(".")));
            answer.because(self.finder.knowledge.reasons(&question, &range.premises));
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
        let (knowledge, name) = (&mut self.finder.knowledge, self.body.tree.name_of(value));
        let word = if which == Extremum::Min { "min" } else { "max" };
        let composed: Vec<Expr> =
            results.iter().map(|result| knowledge.composed(result, false).expr).collect();
        answer.code.push(format!("{name} = {}", knowledge.show_extreme(word, &composed)));
        let question = knowledge.question(id, &composed);
        let inward: Vec<Expr> = composed.iter().map(|result| question.inward(result)).collect();
        let mut simplest = composed.clone();
        for (index, proof) in
            knowledge.facts(&question, &[]).never_winning(which, &inward).into_iter().rev()
        {
            if proof.assumptions().is_empty() {
                simplest.remove(index);
                answer.because(knowledge.reasons(&question, proof.premises()));
            }
        }
        for result in &mut simplest {
            if let Some(here) = simplest_here(knowledge, self.context, id, result, &[])
                .filter(|here| here.assumptions.is_empty())
            {
                *result = here.expr;
                answer.because(here.reasons);
            }
        }
        if simplest != composed {
            answer.code.push(format!(
                "{:1$} = {2}",
                "",
                name.len(),
                knowledge.show_extreme(word, &simplest)
            ));
        }
        let variable = knowledge.variable(value, Width::Index);
        self.range(id, &name, &variable, answer);
        let own = Place::Span(self.body.tree.span(self.body.tree.op(id).name));
        answer.reasons.retain(|reason| reason.place != own);
    }

    fn subscripts(&mut self, id: OpId, access: &Access, answer: &mut Answer) -> Option<()> {
        let mut all = Vec::new();
        for list in &access.subscripts {
            all.extend(self.finder.knowledge.applied(id, list, Width::Index)?.exprs);
        }
        for (dimension, subscript) in all.iter().enumerate().take(MOST_RESULTS as usize) {
            let name = format!("index[{dimension}]");
            let simplest = self.equation(id, &name, subscript, answer);
            if simplest.as_constant().is_none() {
                self.range(id, &name, &simplest, answer);
            }
        }
        (!all.is_empty()).then_some(())
    }

    fn counter(
        &mut self,
        id: OpId,
        nest: &Loop,
        counter: &Counter,
        answer: &mut Answer,
    ) -> Option<()> {
        let (knowledge, name) = (&mut self.finder.knowledge, self.body.tree.word(counter.variable));
        let bounds = knowledge.bounds(id, nest, counter)?;
        answer.code.push(format!(
            "{}, step {}",
            knowledge.show_bounds(name, &bounds),
            knowledge.show(&bounds.step)
        ));
        answer.notes.push(match Trips::of(knowledge, &bounds, self.context.budget())? {
            trips @ Trips::Formula(_) => {
                prose!("The trip count of `{}` is `{}`.", name, trips.show(knowledge))
            }
            trips => prose!("The trip count of `{}` is {}.", name, trips.show(knowledge)),
        });
        Some(())
    }

    fn condition(&mut self, id: OpId, answer: &mut Answer) -> Option<()> {
        let tree = &self.body.tree;
        self.finder.condition_type(id)?;
        let name = tree.name_of(tree.result(id, 0)?);
        let (form, reasons) = match self.finder.outcome(id) {
            Some(Outcome::Decided { result, reasons, .. }) => (result.to_string(), reasons),
            Some(Outcome::Simpler { notation, reasons, .. }) => (notation, reasons),
            None => return self.open_condition(id, &name, answer),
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

    /// When a condition holds that neither is decided nor has a simpler form.
    fn open_condition(&mut self, id: OpId, name: &str, answer: &mut Answer) -> Option<()> {
        let (tree, lowered) = (&self.body.tree, self.finder.lowered(id)?);
        let cone = &lowered.cones[1];
        let name_of = |index: usize| tree.name_of(lowered.values[index].0);
        let leaf = |term: &_| {
            cone.values
                .iter()
                .position(|value| value.operands.is_empty() && value.lanes[0] == *term)
                .map(name_of)
        };
        let notation =
            compare::notation(lowered.root(1), &|term| term.as_variable().and_then(|_| leaf(term)));
        answer.code.push(format!(
            "{name} = {}",
            notation.unwrap_or_else(|| tree.one_line(tree.without_location(id)))
        ));
        let example = |input: &Input| {
            let assigned = cone.values.iter().enumerate().filter_map(|(index, value)| {
                let number = input.get(value.lanes[0].as_variable()?)?;
                let sign = if number.width() == 1 { Sign::Unsigned } else { Sign::Signed };
                Some(format!("{} = {}", name_of(index), number.to_i128(sign)?))
            });
            assigned.collect::<Vec<_>>().join(", ")
        };
        let width = if lowered.has_index() { " with a 64-bit `index`" } else { "" };
        let note = match self.finder.context.queries().truth(cone.clone()) {
            Truth::Exactly { value, set, .. } => {
                prose!("True exactly when `{}`", set.describe(&name_of(value)))
            }
            Truth::Varies { when_true, when_false } => prose!(
                "True for `{}`, and false for `{}`",
                example(&when_true),
                example(&when_false)
            ),
            Truth::Constant => prose!("It has one outcome at most"),
            Truth::Unknown(why) => prose!("The prover gave up, since {}", why),
        };
        answer.notes.push(note.then(Prose::fill(width, &[])).then(prose!(".")));
        Some(())
    }
}
