//! Chooses among the findings on one list of results, so that an operation has only the one that
//! says most. The others are found again once that is fixed.

use super::{Findings, chains, extrema, maps_here, written_at};
use crate::affine::{Expr, Extremum};
use crate::mlir::chain::without_identities;
use crate::mlir::dialect::{Known, Semantics};
use crate::mlir::facts::Applied;
use crate::mlir::names::shorten;
use crate::mlir::site::{Site, is_inline};
use crate::mlir::syntax::OpId;
use crate::mlir::view::View;
use crate::report::HintKind;

/// For `affine.apply`, `affine.min`, `affine.max` and their kin, which get a hint with their result.
pub(super) fn in_map(
    view: &mut View<'_>,
    found: &mut Findings,
    id: OpId,
    which: Option<Extremum>,
) -> Option<()> {
    let (site, tree) = (Site::only(id), view.tree);
    let applied = site.applied(view)?;
    found.hinted.insert(id);
    let results = match tree.op(id).known {
        Known::ApplyIndexing => applied.exprs.clone(),
        _ => find(view, found, site, which, &applied)?,
    };
    let word = which.map_or("", |which| if which == Extremum::Min { "min" } else { "max" });
    let label = format!("= {}", shorten(view.knowledge.show_extreme(word, &results), false));
    found.hint(HintKind::Map, tree.span_of(tree.without_location(id)).end, label);
    Some(())
}

/// Gives the simplest form of each result that may win; `None` if the whole operation can go.
pub(super) fn find(
    view: &mut View<'_>,
    found: &mut Findings,
    site: Site,
    which: Option<Extremum>,
    applied: &Applied,
) -> Option<Vec<Expr>> {
    let before = found.analysis.entries.len();
    let losers = which.map(|which| extrema::losers(view, site, which, applied)).unwrap_or_default();
    let results = maps_here::find(view, found, site, applied).into_iter().enumerate();
    let kept: Vec<Expr> =
        results.filter(|(index, _)| !losers.indices.contains(index)).map(|it| it.1).collect();
    let lesser = before..found.analysis.entries.len();

    let is_gone = match (view.body.semantics(site.op), &kept[..]) {
        (Semantics::Loop(_), _) => None,
        (_, [only]) if view.knowledge.limits(only).constant().is_some() => {
            chains::search(view, found, site.op)
        }
        (Semantics::Extreme(..), [only]) if without_identities(only).as_var().is_some() => {
            chains::search(view, found, site.op)
        }
        (Semantics::Apply(_), _) => chains::find(view, found, site.op),
        _ => None,
    }
    .is_some();
    if is_gone
        || which.is_some_and(|which| extrema::report(view, found, site, which, applied, losers))
    {
        found.analysis.entries.drain(lesser);
        if is_inline(view, applied) {
            found.covered.extend(written_at(applied).iter().map(|(_, span)| span.start));
        }
    }
    (!is_gone).then_some(kept)
}
