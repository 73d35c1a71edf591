//! `mask-always-full` and `mask-always-empty`, where a mask is made and where it is applied.
//!
//! ```mlir
//! affine.for %i = 0 to 32 step 4 {
//!   %left = affine.apply affine_map<(d0) -> (32 - d0)>(%i)
//!   %mask = vector.create_mask %left : vector<4xi1>   // `%left` is at least 4
//! }
//! ```
//!
//! A mask that is made becomes a constant. An operation under a full mask becomes the one without
//! a mask. Under an empty mask it does nothing, and gives what its masked-off lanes would.

use super::Findings;
use crate::mlir::check::check;
use crate::mlir::decide::{decided_mask, mask_reasons};
use crate::mlir::dialect::Semantics;
use crate::mlir::rewrite::Rewrite;
use crate::mlir::syntax::OpId;
use crate::mlir::view::View;
use crate::report::{Code, Finding, HintKind};

pub(super) fn find(view: &mut View<'_>, found: &mut Findings, id: OpId) -> Option<()> {
    let tree = view.tree;
    // A `constant_mask` is as plain as its constant.
    (tree.op_name(id) != "vector.constant_mask").then_some(())?;
    let is_full = decided_mask(view, id)?;
    let (code, word) =
        if is_full { (Code::MaskAlwaysFull, "full") } else { (Code::MaskAlwaysEmpty, "empty") };
    let (subject, title, span) = match view.body.semantics(id).mask() {
        Some(at) => {
            let title = if is_full { "Drop the mask" } else { "Remove the operation" };
            (format!("the mask `{}`", tree.word(at)), title.into(), tree.span(at))
        }
        None => {
            let span = tree.span_of(tree.without_location(id));
            found.hint(HintKind::Compare, span.end, word.into());
            ("this mask".into(), format!("Replace by `dense<{is_full}>`"), span)
        }
    };
    let rewrite = match view.body.semantics(id) {
        Semantics::Mask { .. } => Rewrite::ConstantMask { op: id, is_full },
        _ => Rewrite::DropMask { op: id, is_full },
    };
    let finding = Finding::new(code, span, format!("{subject} is always {word}"))
        .because(mask_reasons(view, id));
    found.last_mask = Some((id, found.analysis.entries.len()));
    found.offer(finding, title, check(view, rewrite));
    Some(())
}
