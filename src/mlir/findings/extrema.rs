//! `bound-never-wins`: a result of a minimum, a maximum or a loop's bound never decides it.
//!
//! ```mlir
//! affine.for %i = 0 to 32 step 8 {
//!   %size = affine.min affine_map<(d0) -> (32 - d0, 8)>(%i)   // `32 - %i` is at least 8
//! }
//! ```
//!
//! The fix drops that result. Its proof rests on the other results, so one goes at a time.

use super::{Findings, constant_operands, place, with_operand_names, written_at};
use crate::affine::{Expr, Extremum};
use crate::mlir::check::{Fix, check};
use crate::mlir::dialect::Semantics;
use crate::mlir::facts::Applied;
use crate::mlir::rewrite::{Change, Rewrite};
use crate::mlir::site::Site;
use crate::mlir::view::View;
use crate::report::{Code, Finding};

pub(super) fn find(
    view: &mut View<'_>,
    found: &mut Findings,
    site: Site,
    which: Extremum,
    applied: &Applied,
) {
    let written = written_at(applied);
    if written.len() < 2 {
        return;
    }
    let question = view.knowledge.premises_at(site.op, &applied.exprs);
    let results: Vec<Expr> = applied.exprs.iter().map(|expr| question.inward(expr)).collect();
    let premises = view.knowledge.premises(&question, &[]);
    let losers = view.queries().never_winning(&premises, which, &results);
    for (index, proof) in losers.into_iter().filter(|(_, proof)| proof.assumptions().is_empty()) {
        let text = with_operand_names(view, applied, &written[index].0);
        let word = if which == Extremum::Min { "minimum" } else { "maximum" };
        let message = format!("`{text}` never decides this {word}");
        let finding = Finding::new(Code::BoundNeverWins, place(view, applied, index), message)
            .because(constant_operands(view, applied, written.iter().map(|entry| &entry.0)))
            .because(view.knowledge.reasons(&question, proof.premises()));
        found.offer(finding, format!("Remove `{text}`"), fix(view, site, written.len(), index));
    }
}

/// An operation that is left with one result becomes an `affine.apply` where it may.
fn fix(view: &mut View<'_>, site: Site, results: usize, index: usize) -> Option<Fix> {
    let is_last = results == 2 && matches!(view.body.semantics(site.op), Semantics::Extreme(..));
    let as_apply =
        is_last.then(|| check(view, Rewrite::DropExtremum { op: site.op, loser: index }));
    let change = Change::Remove { index };
    as_apply.flatten().or_else(|| check(view, Rewrite::AtSite { site, change, is_composed: false }))
}
