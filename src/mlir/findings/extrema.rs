//! `bound-never-wins`: a result of a minimum, a maximum or a loop's bound never decides it.
//!
//! ```mlir
//! affine.for %i = 0 to 32 step 8 {
//!   %size = affine.min affine_map<(d0) -> (32 - d0, 8)>(%i)   // `32 - %i` is at least 8
//! }
//! ```
//!
//! One finding names all such results of a list, and its fix drops them.

use super::{Findings, constant_operands, place, with_operand_names, written_at};
use crate::affine::{Expr, Extremum};
use crate::mlir::check::{Fix, check};
use crate::mlir::dialect::Semantics;
use crate::mlir::facts::Applied;
use crate::mlir::rewrite::{Change, Rewrite};
use crate::mlir::site::Site;
use crate::mlir::view::View;
use crate::report::{Code, Finding, Reason};

/// The results that never win.
#[derive(Default)]
pub(super) struct Losers {
    pub indices: Vec<usize>,
    reasons: Vec<Reason>,
}

pub(super) fn losers(
    view: &mut View<'_>,
    site: Site,
    which: Extremum,
    applied: &Applied,
) -> Losers {
    if written_at(applied).len() < 2 {
        return Losers::default();
    }
    let question = view.knowledge.premises_at(site.op, &applied.exprs);
    let results: Vec<Expr> = applied.exprs.iter().map(|expr| question.inward(expr)).collect();
    let premises = view.knowledge.premises(&question, &[]);
    let mut losers = view.queries().never_winning(&premises, which, &results);
    losers.retain(|(_, proof)| proof.assumptions().is_empty());
    let used: Vec<usize> = losers.iter().flat_map(|(_, proof)| proof.premises()).copied().collect();
    let indices = losers.into_iter().map(|(index, _)| index).collect();
    Losers { indices, reasons: view.knowledge.reasons(&question, &used) }
}

/// Tells whether there is a finding with a fix.
pub(super) fn report(
    view: &mut View<'_>,
    found: &mut Findings,
    site: Site,
    which: Extremum,
    applied: &Applied,
    Losers { indices, reasons }: Losers,
) -> bool {
    let Some(&first) = indices.first() else { return false };
    let written = written_at(applied);
    let text =
        |&index: &usize| format!("`{}`", with_operand_names(view, applied, &written[index].0));
    let list = indices.iter().map(text).collect::<Vec<_>>().join(" and ");
    let verb = if indices.len() == 1 { "decides" } else { "decide" };
    let word = if which == Extremum::Min { "minimum" } else { "maximum" };
    let message = format!("{list} never {verb} this {word}");
    let finding = Finding::new(Code::BoundNeverWins, place(view, applied, first), message)
        .because(constant_operands(view, applied, written.iter().map(|entry| &entry.0)))
        .because(reasons);
    let fix = fix(view, site, written.len(), indices);
    let is_fixed = fix.is_some();
    found.offer(finding, format!("Remove {list}"), fix);
    is_fixed
}

/// An operation that is left with one result becomes an `affine.apply` where it may.
fn fix(view: &mut View<'_>, site: Site, results: usize, indices: Vec<usize>) -> Option<Fix> {
    let is_last = results == indices.len() + 1
        && matches!(view.body.semantics(site.op), Semantics::Extreme(..));
    let as_apply = || Rewrite::DropExtremum { op: site.op, losers: indices.clone() };
    is_last.then(|| check(view, as_apply())).flatten().or_else(|| {
        check(
            view,
            Rewrite::AtSite { site, change: Change::Remove { indices }, is_composed: false },
        )
    })
}
