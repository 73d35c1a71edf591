//! Reads the text that a patch would leave.

use std::sync::Arc;

use super::{Checked, UNREADABLE, require};
use crate::language::Nesting;
use crate::mlir::body::Body;
use crate::mlir::syntax::{OpId, Tree};
use crate::text::{Edit, Span, apply_edits};

/// The text of `span` after the edits, which must lie within it.
pub fn edited(text: &str, span: Span, edits: impl IntoIterator<Item = Edit>) -> Checked<String> {
    let moved = |edit: Edit| {
        require(span.encloses(edit.span), UNREADABLE)?;
        let span = Span::new(edit.span.start - span.start, edit.span.end - span.start);
        Ok(Edit { span, ..edit })
    };
    let edits: Vec<Edit> = edits.into_iter().map(moved).collect::<Checked<_>>()?;
    Ok(apply_edits(&text[span], &edits))
}

/// One operation after the edits, and any that they put before it, as an item of its own. Its
/// regions are emptied, so that the cost does not grow with the function.
pub fn operation(tree: &Tree, id: OpId, edits: &[Edit]) -> Checked<Arc<Body>> {
    let emptied = tree.op(id).regions.iter().filter_map(|&region| {
        let region = tree.region(region);
        let first = (!region.ops.is_empty()).then(|| tree.op(region.ops.start).first)?;
        Some(Edit::delete(tree.span_of(first..region.content.end)))
    });
    whole(tree, id, &edits.iter().cloned().chain(emptied).collect::<Vec<_>>())
}

/// Like `operation`, with all that the edits leave of its regions.
pub fn whole(tree: &Tree, id: OpId, edits: &[Edit]) -> Checked<Arc<Body>> {
    let text = edited(&tree.text, tree.op_span(id), edits.iter().cloned())?;
    let body = Body::read(text.into(), Nesting::Same);
    let is_sound = body.errors.is_empty() && body.tree.redefinitions.is_empty();
    require(is_sound && !body.tree.ops.is_empty(), UNREADABLE)?;
    Ok(Arc::new(body))
}
