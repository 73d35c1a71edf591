//! A value, a subscript or a part of one as a formula, with its simplest form first.

use super::Hoverer;
use super::values::Answer;
use crate::affine::{Expr, Part};
use crate::mlir::body::Written;
use crate::mlir::chain::{Chain, Search, result_type};
use crate::mlir::site::Site;
use crate::mlir::syntax::OpId;
use crate::report::{Block, prose};

impl Answer {
    /// Adds `name = ` with each of the forms, one below the other.
    pub(super) fn equate(&mut self, name: &str, forms: impl IntoIterator<Item = String>) {
        let mut shown = vec![name.to_owned()];
        for form in forms {
            if !shown.contains(&form) {
                let left = if shown.len() == 1 { name } else { "" };
                self.code.push(format!("{left:0$} = {form}", name.len()));
                shown.push(form);
            }
        }
    }
}

impl Hoverer<'_> {
    /// The formula of `expr` where `id` runs, and its simplest form, whose grounds it adds.
    fn forms(&mut self, id: OpId, expr: &Expr, answer: &mut Answer) -> (Expr, Option<Expr>) {
        let chain = Chain::exact(&mut self.view, expr);
        answer.because(chain.reasons().collect());
        let Some(here) = chain.simplified(&mut self.view, id) else { return (chain.expr, None) };
        let sentence = |assumption| prose!("This ").then(assumption).then(prose!("."));
        answer.notes.extend(here.assumptions.into_iter().map(sentence));
        answer.because(here.reasons);
        (chain.expr, Some(here.expr))
    }

    /// Adds `name = ` with the simplest form of `expr`, which it gives, and then with its formula.
    pub(super) fn equation(
        &mut self,
        id: OpId,
        name: &str,
        expr: &Expr,
        answer: &mut Answer,
    ) -> Expr {
        let (formula, simpler) = self.forms(id, expr, answer);
        answer
            .equate(name, simpler.iter().chain([&formula]).map(|it| self.view.knowledge.show(it)));
        simpler.unwrap_or(formula)
    }

    /// Like `equation`, where the value is a constant or has a simpler form. Its definition says
    /// the rest.
    pub(super) fn simplification(
        &mut self,
        id: OpId,
        name: &str,
        expr: &Expr,
        answer: &mut Answer,
    ) {
        let mut own = Answer::default();
        let (formula, simpler) = self.forms(id, expr, &mut own);
        let simplest = simpler.or(formula.as_constant().map(Expr::from));
        if let Some(simplest) = simplest.filter(|simplest| simplest != expr) {
            answer.equate(name, [self.view.knowledge.show(&simplest)]);
            answer.notes.extend(own.notes);
            answer.because(own.reasons);
        }
    }

    /// The results of an operation that can be the root of a chain.
    pub(super) fn chain(&mut self, id: OpId, answer: &mut Answer) -> Option<()> {
        const MOST_RESULTS: u32 = 16;
        let (tree, width) = (&self.body.tree, result_type(&self.view, id)?.width);
        let mut search = Search::default();
        let found =
            search.may_simplify(&mut self.view, id).then(|| search.simplest(&mut self.view, id));
        let (results, reasons) =
            found.flatten().map(|it| (it.results, it.reasons)).unwrap_or_default();
        answer.because(reasons);
        let lines = answer.code.len();
        for position in 0..tree.result_count(id).min(MOST_RESULTS) {
            let value = tree.result(id, position)?;
            let (name, variable) =
                (tree.name_of(value), self.view.knowledge.variable(value, width));
            let (formula, simpler) = self.forms(id, &variable, answer);
            let proved =
                results.get(position as usize).and_then(|it| Some(it.as_ref()?.notation(tree)));
            let show = |expr: &Expr| self.view.knowledge.show(expr);
            let simplest = proved.or(simpler.as_ref().map(show));
            answer.equate(&name, simplest.into_iter().chain([show(&formula)]));
            // Only the value itself has the facts of an operation without a formula.
            let is_affine = self.view.integer_result(id).is_none();
            let subject = if is_affine { simpler.unwrap_or(formula) } else { variable };
            if self.view.knowledge.limits(&subject).constant().is_none() {
                self.range(id, &name, &subject, answer);
            }
        }
        (answer.code.len() > lines || !answer.notes.is_empty()).then_some(())
    }

    /// One part of a map or of subscripts, for the operands that its operation gives it. `None` if
    /// nothing is known of those.
    pub(super) fn part_here(&mut self, written: &Written, part: &Part) -> Option<Vec<Block>> {
        let id = self.body.tree.op_at(written.first).filter(|_| self.view.has_context())?;
        let lists = self.body.semantics(id).expressions().len().max(1);
        let applied = (0..lists).find_map(|list| {
            let applied = Site { op: id, list }.applied(&mut self.view)?;
            std::ptr::eq(applied.source.as_ref()?.written(), written).then_some(applied)
        })?;
        let expr = applied.put_in(&part.expr);
        let has_constants = expr.vars().len() < part.expr.vars().len();
        (has_constants || self.view.knowledge.premises_at(id, [&expr]).fact_count() > 0)
            .then_some(())?;
        let operand = |var| applied.operands.iter().find(|operand| operand.var == var);
        let name =
            part.expr.show(&|var| operand(var).map_or("", |it| self.body.tree.word(it.at)).into());
        let mut answer = Answer::default();
        let simplest = self.equation(id, &name, &expr, &mut answer);
        if answer.code.is_empty() {
            answer.code.push(name.clone());
        }
        if simplest.as_constant().is_none() {
            self.range(id, &name, &simplest, &mut answer);
        }
        Some(answer.into_blocks())
    }
}
