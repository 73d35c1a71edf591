//! `loop-never-runs`, the findings on a loop's bounds, and the hint with its trip count.
//!
//! ```mlir
//! affine.for %i = 0 to 8 {
//!   affine.for %j = 8 to affine_map<(d0) -> (d0)>(%i) { ... }   // `8 <= %j < %i` cannot hold
//! }
//! ```
//!
//! A loop that never runs and has no results does nothing, so the fix removes it.

use super::{Findings, Trips, lists, quoted, steps};
use crate::mlir::check::check;
use crate::mlir::decide::never_runs;
use crate::mlir::dialect::Loop;
use crate::mlir::names::shorten;
use crate::mlir::rewrite::Rewrite;
use crate::mlir::site::{Combined, Site};
use crate::mlir::syntax::OpId;
use crate::mlir::view::View;
use crate::report::{Code, Finding, HintKind};

pub(super) fn find(view: &mut View<'_>, found: &mut Findings, id: OpId, nest: &Loop) -> Option<()> {
    let (tree, mut trips) = (view.tree, Vec::new());
    // Such a loop is undefined, so nothing else is said of it.
    if nest.counters.iter().any(|it| steps::find(view, found, id, nest, it).is_some()) {
        return None;
    }
    for (position, counter) in nest.counters.iter().enumerate() {
        let bounds = view.knowledge.bounds(id, nest, counter)?;
        if let Some((question, proof)) = never_runs(view, id, &bounds) {
            let message = format!(
                "this loop never runs: `{}` cannot hold{}",
                quoted(&view.knowledge.show_bounds(tree.word(counter.variable), &bounds)),
                view.knowledge.provisos(bounds.lower.iter().chain(&bounds.upper))
            );
            let finding = Finding::new(Code::LoopNeverRuns, tree.span(tree.op(id).name), message)
                .because(view.knowledge.reasons(&question, proof.premises()));
            let fix = check(view, Rewrite::RemoveLoop { op: id, counter: position });
            found.offer(finding, "Remove the loop", fix);
            return None;
        }
        for site in [2 * position, 2 * position + 1].map(|list| Site { op: id, list }) {
            if let Combined::As(which) = site.combined(view) {
                let applied = site.applied(view)?;
                lists::find(view, found, site, Some(which), &applied);
            }
        }
        trips.push(Trips::of(view, &bounds).map(|count| count.show(&view.knowledge)));
    }
    let trips: Vec<String> = trips.into_iter().collect::<Option<_>>()?;
    let trips = (!trips.is_empty()).then(|| trips.join(" x "))?;
    let noun = if trips == "1" { "iteration" } else { "iterations" };
    let label = format!("{} {noun}", shorten(trips, false));
    found.hint(HintKind::TripCount, tree.span(tree.header(id).end).end, label);
    Some(())
}
