//! Maps and subscripts that are simpler for their operands, and bounds that never win.

use super::site::{entries, is_symbol, role};
use super::{Finder, quoted, simplified};
use crate::affine::{Expr, Extremum, Simplified, Var};
use crate::mlir::Context;
use crate::mlir::dialect::{Form, Known};
use crate::mlir::facts::{Applied, Bound, Knowledge};
use crate::mlir::fix::Fix;
use crate::mlir::syntax::OpId;
use crate::report::{Code, Finding, Prose, Reason, prose};
use crate::text::Edit;

/// For a dearer result, the search in context goes on from the simplest form without context,
/// since searching the written form a second time is most of the cost.
const MOST_COST_RETRIED: u32 = 8;

/// A form that holds at one operation.
pub struct Here {
    /// Over values.
    pub expr: Expr,
    pub simplified: Simplified,
    pub reasons: Vec<Reason>,
    pub assumptions: Vec<Prose>,
}

/// The simplest form of `expr` where `id` runs. It may use `operands`, in their roles.
pub fn simplest_here(
    knowledge: &mut Knowledge<'_>,
    context: &Context<'_>,
    id: OpId,
    expr: &Expr,
    operands: &[Bound],
) -> Option<Here> {
    // Facts help only with divisions.
    let mut question =
        if expr.has_division() { knowledge.question(id, [expr]) } else { Default::default() };
    question.mention(expr);
    if knowledge.leaves_plain(&question, expr) {
        return None;
    }
    let role_of = |var: Var| role(operands, var).map(|operand| operand.var);
    question.symbols = question
        .vars()
        .iter()
        .copied()
        .filter(|&var| role_of(var).is_some_and(is_symbol))
        .collect();
    let usable: Vec<Var> = question
        .vars()
        .iter()
        .filter(|&&var| role_of(var).is_some())
        .map(|&var| question.local(var))
        .collect();
    let asked = (knowledge.facts(&question, &[]), question.inward(expr), usable);
    let simplified = context.cached(asked, |(facts, expr, usable)| facts.simplify(expr, usable))?;
    Some(Here {
        expr: question.outward(simplified.expr()),
        reasons: knowledge.reasons(&question, simplified.proof().premises()),
        assumptions: simplified
            .assumptions(&|var| knowledge.show(&question.outward(&var.into())))
            .collect(),
        simplified,
    })
}

impl Finder<'_> {
    /// Reports the results that are simpler here, and gives each result's simplest form.
    pub(super) fn simpler_here(&mut self, id: OpId, applied: &Applied) -> Vec<Expr> {
        let written = entries(applied);
        let simplest = written
            .iter()
            .enumerate()
            .map(|(index, (written, _))| self.one_result(id, applied, index, written));
        simplest
            .collect::<Vec<_>>()
            .into_iter()
            .zip(&applied.exprs)
            .map(|(found, own)| found.unwrap_or_else(|| own.clone()))
            .collect()
    }

    fn one_result(
        &mut self,
        id: OpId,
        applied: &Applied,
        index: usize,
        written: &Expr,
    ) -> Option<Expr> {
        let (own, parsed) = (&applied.exprs[index], applied.source.as_ref()?.parsed());
        if written.cost() == 0 {
            return None;
        }
        let without_context = simplified(parsed, written, self.context);
        let alone = without_context.as_ref().map(|simpler| applied.put_in(simpler.expr()));
        let (start, assumed) = match without_context.zip(alone.as_ref()) {
            Some((simpler, alone)) if written.cost() > MOST_COST_RETRIED => {
                let name = |var: Var| self.knowledge.show(&applied.put_in(&var.into()));
                (alone, simpler.assumptions(&name).collect())
            }
            _ => (own, Vec::new()),
        };
        let composed = self.knowledge.composed(own, true);
        let has_context = own.has_division() && self.knowledge.question(id, [own]).fact_count() > 0
            || own.vars().len() < written.vars().len();
        let direct = has_context
            .then(|| simplest_here(&mut self.knowledge, self.context, id, start, &applied.operands))
            .flatten()
            .map(|mut here| {
                here.assumptions.retain(|assumption| !assumed.contains(assumption));
                here.assumptions.extend(assumed);
                here
            });
        let mut operands = applied.operands.to_vec();
        operands.extend(
            composed
                .operands
                .iter()
                .filter(|inner| {
                    inner.expr.as_var().is_some_and(|var| role(&applied.operands, var).is_none())
                })
                .cloned(),
        );
        let through = (!composed.through.is_empty())
            .then(|| {
                simplest_here(&mut self.knowledge, self.context, id, &composed.expr, &operands)
            })
            .flatten();
        let cost = alone.as_ref().map_or(written.cost(), Expr::cost);
        let candidates = [(direct, &[][..]), (through, &composed.through[..])];
        let rewritten = candidates.into_iter().filter_map(|(here, through)| {
            let here = here.filter(|here| here.expr.cost() < cost)?;
            Some((self.with(id, applied, index, &here.expr, &composed.operands)?, here, through))
        });
        let Some(((edits, uses), here, through)) =
            rewritten.min_by_key(|(_, here, _)| here.expr.cost())
        else {
            return alone;
        };
        let (span, text) = (self.place(applied, index), quoted(&self.knowledge.show(&here.expr)));
        let mut message =
            format!("here `{}` is `{text}`", quoted(&self.shown_with_names(applied, written)));
        here.assumptions.iter().for_each(|assumption| message += &format!("; {assumption}"));
        let mut reasons = self.definitions(through);
        reasons.extend(self.constant_operands(applied, written).into_iter().chain(here.reasons));
        self.covered.insert(span.start);
        let finding = Finding::new(Code::MapSimplifiesHere, span, message).because(reasons);
        let fix = Fix::local(here.simplified.proof(), edits, uses);
        self.offer(
            finding,
            format!("Simplify to `{text}`"),
            fix,
            here.simplified.is_quiet() && here.expr.as_constant().is_none(),
        );
        Some(here.expr)
    }

    /// An expression of the map with its operands' names, those of constants too.
    pub(super) fn shown_with_names(&self, applied: &Applied, written: &Expr) -> String {
        let operand = |var| applied.operands.iter().find(|operand| operand.var == var);
        written.show(&|var| {
            operand(var).map_or("", |operand| self.body.tree.word(operand.at)).to_owned()
        })
    }

    fn definitions(&mut self, ops: &[OpId]) -> Vec<Reason> {
        let tree = &self.body.tree;
        let reason = |&id: &OpId| {
            let Form::Apply(used) = self.body.form(id) else { return None };
            let formula = self.knowledge.application(id, used)?.exprs.pop()?;
            let name = tree.results(id).next()?;
            Some(Reason::at(
                tree.span(name),
                prose!("`{} = {}`", tree.word(name), quoted(&self.knowledge.show(&formula))),
            ))
        };
        ops.iter().rev().filter_map(reason).collect()
    }

    pub(super) fn constant_operands(&self, applied: &Applied, written: &Expr) -> Vec<Reason> {
        let (tree, vars) = (&self.body.tree, written.vars());
        let reason = |operand: &Bound| {
            let text = prose!("`{} = {}`", tree.word(operand.at), operand.expr.as_constant()?);
            Some(Reason::at(tree.span(tree.definition_of(operand.at).at), text))
        };
        let mut reasons: Vec<Reason> = applied
            .operands
            .iter()
            .filter(|operand| vars.contains(&operand.var))
            .filter_map(reason)
            .collect();
        reasons.dedup();
        reasons
    }

    pub(super) fn never_winning(&mut self, id: OpId, which: Extremum, applied: &Applied) {
        let written = entries(applied);
        if written.len() < 2 {
            return;
        }
        let question = self.knowledge.question(id, &applied.exprs);
        let results: Vec<Expr> = applied.exprs.iter().map(|expr| question.inward(expr)).collect();
        let asked = (self.knowledge.facts(&question, &[]), which, results);
        for (index, proof) in self
            .context
            .cached(asked, |(facts, which, results)| facts.never_winning(*which, results))
        {
            let Some((mut edits, uses)) =
                self.without(applied, index).filter(|_| proof.assumptions().is_empty())
            else {
                continue;
            };
            if written.len() == 2 && self.may_become_apply(id, applied) {
                edits.push(Edit::replace(
                    self.body.tree.span(self.body.tree.op(id).name),
                    "affine.apply",
                ));
            }
            let text = quoted(&self.shown_with_names(applied, &written[index].0));
            let message = format!(
                "`{text}` never decides this {}",
                if which == Extremum::Min { "minimum" } else { "maximum" }
            );
            let all = Expr::sum(written.iter().map(|entry| entry.0.clone()));
            let reasons = self
                .constant_operands(applied, &all)
                .into_iter()
                .chain(self.knowledge.reasons(&question, proof.premises()));
            let finding = Finding::new(Code::BoundNeverWins, self.place(applied, index), message)
                .because(reasons);
            self.analysis.offer(
                finding,
                format!("Remove `{text}`"),
                Fix::local(&proof, edits, uses),
            );
        }
    }

    /// `affine.apply` is stricter about its symbols than `affine.min` and `affine.max` are.
    fn may_become_apply(&self, id: OpId, applied: &Applied) -> bool {
        let tree = &self.body.tree;
        let is_valid = |operand: &Bound| {
            let owner = tree
                .regions
                .get(tree.definition_of(operand.at).region as usize)
                .map(|region| region.owner);
            let is_top = owner
                .and_then(|owner| tree.ops.get(owner as usize))
                .is_some_and(|owner| owner.known == Known::Function);
            !is_symbol(operand.var) || is_top || operand.expr.as_constant().is_some()
        };
        matches!(tree.op(id).known, Known::Extreme(_))
            && !tree.is_generic(id)
            && (!self.is_in_affine_loop(id)
                || !self.must_keep_operands(id) && applied.operands.iter().all(is_valid))
    }
}
