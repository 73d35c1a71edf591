//! `out-of-bounds`: an access leaves its base, on a run that is sure to happen. It has no fix.
//!
//! ```mlir
//! affine.for %i = 0 to 9 {
//!   %v = affine.load %A[%i] : memref<8xf32>   // index 8 at `%i = 8`
//! }
//! ```
//!
//! `access-in-bounds`: a transfer never needs the padding that it allows for.
//!
//! ```mlir
//! affine.for %i = 0 to 64 step 4 {
//!   %v = vector.transfer_read %A[%i], %pad : memref<64xf32>, vector<4xf32>
//! }
//! ```
//!
//! The fix sets `in_bounds`. It counts the lanes that are masked off too, so that it stays right
//! whatever becomes of the mask.
//!
//! An access has one finding: that it is out of bounds, or else that its mask is decided, or else
//! that it is in bounds. The lesser ones keep their fixes.

use super::Findings;
use crate::mlir::check::check;
use crate::mlir::dialect::{Access, Extent};
use crate::mlir::indexing::{Escape, Footprint};
use crate::mlir::rewrite::Rewrite;
use crate::mlir::syntax::OpId;
use crate::mlir::view::View;
use crate::report::{Code, Finding};

pub(super) fn find(
    view: &mut View<'_>,
    found: &mut Findings,
    id: OpId,
    access: &Access,
) -> Option<()> {
    let (tree, formulas) = (view.tree, &mut view.knowledge.formulas);
    let footprint = formulas.footprint(id)?;
    let Some(Escape { dimension, index, size, place, .. }) = formulas.violation(&footprint) else {
        return unpadded(view, found, &footprint, access);
    };
    let which =
        if footprint.axes.len() > 1 { format!(" in dimension {dimension}") } else { String::new() };
    let at = if place.is_empty() { String::new() } else { format!(" at `{}`", place.join("`, `")) };
    let message = format!("out of bounds{which}: index {index}{at}, size {size}");
    let finding = Finding::new(Code::OutOfBounds, tree.span_of(tree.header(id)), message);
    found.report(finding.because(formulas.reasons(id, &[footprint.axes[dimension].index])));
    if let Some(position) = found.on_mask_of(view, id) {
        found.silence(position);
    }
    Some(())
}

fn unpadded(
    view: &mut View<'_>,
    found: &mut Findings,
    footprint: &Footprint,
    access: &Access,
) -> Option<()> {
    let Extent::Transfer { in_bounds, .. } = &access.extent else { return None };
    let (id, tree, formulas) = (footprint.id, view.tree, &mut view.knowledge.formulas);
    let padded = || {
        footprint
            .axes
            .iter()
            .filter_map(|axis| Some((axis.along.filter(|&it| !in_bounds[it])?, axis)))
    };
    let (mut dimensions, indices): (Vec<usize>, Vec<_>) = padded()
        .filter(|it| formulas.stays_inside(id, it.1, &[]))
        .map(|it| (it.0, it.1.index))
        .unzip();
    dimensions.sort_unstable();
    let listed: Vec<String> = dimensions.iter().map(usize::to_string).collect();
    let which = match &listed[..] {
        [] => return None,
        _ if listed.len() == padded().count() => String::new(),
        [one] => format!(" in dimension {one} of its vector"),
        _ => format!(" in dimensions {} of its vector", listed.join(", ")),
    };
    let message = format!("this transfer never leaves `{}`{which}", tree.word(access.base));
    let finding = Finding::new(Code::AccessInBounds, tree.span(tree.op(id).name), message)
        .because(formulas.reasons(id, &indices));
    let fix = check(view, Rewrite::SetInBounds { op: id, dimensions });
    found.offer_as(found.on_mask_of(view, id).is_some(), finding, "Set `in_bounds`".into(), fix);
    Some(())
}
