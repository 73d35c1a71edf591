//! `map-simplifies-here`: a result or a subscript is simpler for the operands that it is given.
//!
//! ```mlir
//! affine.for %j = 0 to 8 {
//!   %v = affine.load %A[%j mod 8] : memref<8xf32>   // is `%j`
//! }
//! ```
//!
//! The form holds only under the premises of this operation, so the fix writes it there, and
//! leaves an alias as it is.

use super::{Findings, constant_operands, place, quoted, with_operand_names, written_at};
use crate::affine::{Expr, Simplified, Var};
use crate::mlir::chain::without_identities;
use crate::mlir::check::{Fix, check};
use crate::mlir::decide::{Here, simplest_here};
use crate::mlir::facts::{Applied, MapOperand};
use crate::mlir::rewrite::{Change, Rewrite};
use crate::mlir::site::{Site, operand_for};
use crate::mlir::syntax::OpId;
use crate::mlir::view::View;
use crate::report::{Code, Finding, HintKind, Prose, Reason, prose};

/// For a dearer result, the search in context goes on from the simplest form without context,
/// since searching the written form a second time is most of the cost.
const MOST_COST_RETRIED: u32 = 8;

/// Reports the results that are simpler here, and gives each result's simplest form.
pub(super) fn find(
    view: &mut View<'_>,
    found: &mut Findings,
    site: Site,
    applied: &Applied,
) -> Vec<Expr> {
    let written = written_at(applied);
    let simplest = |(index, (written, _)): (usize, &(Expr, _))| {
        let entry = Entry { site, applied, index, written };
        entry.find(view, found).unwrap_or_else(|| applied.exprs[index].clone())
    };
    written.iter().enumerate().map(simplest).collect()
}

/// One result at a site.
struct Entry<'e> {
    site: Site,
    applied: &'e Applied,
    index: usize,
    written: &'e Expr,
}

/// A simpler form, with the `affine.apply` operations that were put in to find it.
type Candidate = (Here, Vec<OpId>);

impl Entry<'_> {
    fn find(&self, view: &mut View<'_>, found: &mut Findings) -> Option<Expr> {
        if self.written.cost() == 0 {
            return None;
        }
        let parsed = self.applied.source.as_ref()?.parsed();
        let without_context = view.queries().simplify_written(parsed, self.written);
        let alone = without_context.as_ref().map(|simpler| self.applied.put_in(simpler.expr()));
        let cost = alone.as_ref().map_or(self.written.cost(), Expr::cost);
        let candidates = [self.direct(view, without_context.as_ref()), self.composed(view)];
        let mut candidates: Vec<Candidate> = candidates.into_iter().flatten().collect();
        candidates.retain(|(here, _)| here.expr.cost() < cost);
        candidates.sort_by_key(|(here, _)| here.expr.cost());
        let fixed =
            candidates.iter().enumerate().find_map(|(at, it)| Some((at, self.fix(view, it)?)));
        // Operands cannot be added to the generic form, which still gets the finding. Otherwise a
        // form that cannot be written here is not worth one.
        let (at, fix) = match fixed {
            Some((at, fix)) => (at, Some(fix)),
            None if view.tree.is_generic(self.site.op)
                && let Some(at) =
                    candidates.iter().position(|(_, through)| !through.is_empty()) =>
            {
                (at, None)
            }
            None => return alone,
        };
        Some(self.offer(view, found, candidates.swap_remove(at), fix))
    }

    fn direct(
        &self,
        view: &mut View<'_>,
        without_context: Option<&Simplified>,
    ) -> Option<Candidate> {
        let (id, own) = (self.site.op, &self.applied.exprs[self.index]);
        let has_context = own.has_division()
            && view.knowledge.premises_at(id, [own]).fact_count() > 0
            || own.vars().len() < self.written.vars().len();
        has_context.then_some(())?;
        let Some(simpler) = without_context.filter(|_| self.written.cost() > MOST_COST_RETRIED)
        else {
            return Some((simplest_here(view, id, own, &self.applied.operands)?, Vec::new()));
        };
        let start = self.applied.put_in(simpler.expr());
        let mut here = simplest_here(view, id, &start, &self.applied.operands)?;
        let name = |var: Var| view.knowledge.show(&self.applied.put_in(&var.into()));
        let assumed: Vec<Prose> = simpler.assumptions(&name).collect();
        here.assumptions.retain(|assumption| !assumed.contains(assumption));
        here.assumptions.extend(assumed);
        Some((here, Vec::new()))
    }

    fn composed(&self, view: &mut View<'_>) -> Option<Candidate> {
        let composed = view.knowledge.composed(&self.applied.exprs[self.index], true);
        (!composed.through.is_empty()).then_some(())?;
        let own = &self.applied.operands;
        let is_new =
            |it: &&MapOperand| it.expr.as_var().is_some_and(|var| operand_for(own, var).is_none());
        let operands: Vec<MapOperand> =
            own.iter().chain(composed.operands.iter().filter(is_new)).cloned().collect();
        Some((simplest_here(view, self.site.op, &composed.expr, &operands)?, composed.through))
    }

    fn fix(&self, view: &mut View<'_>, (here, through): &Candidate) -> Option<Fix> {
        let change = Change::Replace { index: self.index, by: here.expr.clone() };
        check(view, Rewrite::AtSite { site: self.site, change, is_composed: !through.is_empty() })
    }

    fn offer(
        &self,
        view: &mut View<'_>,
        found: &mut Findings,
        (here, through): Candidate,
        fix: Option<Fix>,
    ) -> Expr {
        let text = quoted(&view.knowledge.show(&here.expr));
        let before = with_operand_names(view, self.applied, self.written);
        let mut message = format!("here `{before}` is `{text}`");
        here.assumptions.iter().for_each(|assumption| message += &format!("; {assumption}"));
        let definitions: Vec<_> =
            through.iter().rev().filter_map(|&id| definition(view, id)).collect();
        let span = place(view, self.applied, self.index);
        found.covered.extend(fix.is_some().then_some(span.start));
        let finding = Finding::new(Code::MapSimplifiesHere, span, message)
            .because(definitions)
            .because(constant_operands(view, self.applied, [self.written]))
            .because(here.reasons);
        // That `%c0 + %x` is `%x` tells nobody anything.
        let is_evident = through.is_empty()
            && without_identities(&self.applied.exprs[self.index]).cost() <= here.expr.cost();
        let is_quiet =
            (here.simplified.is_quiet() || is_evident) && here.expr.as_constant().is_none();
        if !is_quiet && fix.is_some() && !found.hinted.contains(&self.site.op) {
            found.hint(HintKind::Map, span.end, format!("= {text}"));
        }
        found.offer_as(is_quiet, finding, format!("Simplify to `{text}`"), fix);
        here.expr
    }
}

fn definition(view: &mut View<'_>, id: OpId) -> Option<Reason> {
    let formula = Site::only(id).applied(view)?.exprs.pop()?;
    let (tree, name) = (view.tree, view.tree.results(id).next()?);
    let text = prose!("`{} = {}`", tree.word(name), quoted(&view.knowledge.show(&formula)));
    Some(Reason::at(tree.span(name), text))
}
