//! Puts a rewrite into words. Nothing here is trusted: the checker reads the new text back.

mod accesses;
mod computation;
mod site;
mod text;

pub use accesses::{idle_result, masked};
pub use site::{entry_text, everywhere};
pub use text::erase;

use super::rewrite::{Change, Rewrite};
use super::site::Site;
use super::syntax::{At, OpId, Tree, Value};
use super::view::View;
use crate::text::{Edit, Span};

/// Edits within one item.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub edits: Vec<Edit>,
    /// The values that the new text names, once for each time.
    pub uses: Vec<Value>,
}

impl Patch {
    fn of(edits: Vec<Edit>) -> Self {
        Self { edits, uses: Vec::new() }
    }

    pub fn span(&self) -> Span {
        self.edits.iter().map(|edit| edit.span).reduce(Span::join).unwrap_or_default()
    }
}

/// `None` if the rewrite cannot be written in the operation's syntax or dialect. Of a merge, this
/// is only the removal of the alias.
pub fn write(view: &mut View<'_>, rewrite: &Rewrite) -> Option<Patch> {
    let tree = view.tree;
    match *rewrite {
        Rewrite::Everywhere { first, ref change } => everywhere(&view.body.inline(first)?, change),
        Rewrite::AtSite { site, ref change, is_composed } => {
            site::at_site(view, site, change, is_composed)
        }
        Rewrite::DropExtremum { op, ref losers } => {
            let change = Change::Remove { indices: losers.clone() };
            let mut patch = site::at_site(view, Site::only(op), &change, false)?;
            let name = if tree.is_generic(op) { "\"affine.apply\"" } else { "affine.apply" };
            patch.edits.push(Edit::replace(tree.span(tree.op(op).name), name));
            Some(patch)
        }
        Rewrite::KeepBranch { op, outcome } => {
            let kept = branch(tree, op, outcome);
            let start = |&id: &OpId| tree.op(id).first;
            let end: At = kept.last().map_or(0, |&id| tree.op(id).end);
            Some(Patch::of(text::unwrap(tree, op, kept.first().map_or(0, start)..end)))
        }
        Rewrite::RemoveLoop { op, .. } => Some(Patch::of(vec![erase(tree, tree.op_span(op))])),
        Rewrite::Compute { op, ref by } => computation::write(view, op, by),
        Rewrite::Results { op, ref by } => computation::results(view, op, by),
        Rewrite::SetInBounds { op, ref dimensions } => accesses::in_bounds(view, op, dimensions),
        Rewrite::ConstantMask { op, is_full } => accesses::constant_mask(view, op, is_full),
        Rewrite::DropMask { op, is_full: true } => accesses::unmasked(view, op),
        Rewrite::DropMask { op, is_full: false } => accesses::skipped(view, op),
        Rewrite::MergeAlias { first, .. } => {
            Some(Patch::of(vec![erase(tree, tree.op_span(tree.op_at(first)?))]))
        }
    }
}

/// The operations that an `affine.if` runs for this outcome, without the terminator.
pub fn branch(tree: &Tree, id: OpId, outcome: bool) -> Vec<OpId> {
    let region = tree.op(id).regions.get(usize::from(!outcome));
    let ops = region.into_iter().flat_map(|&region| tree.children(region));
    ops.filter(|&inner| tree.op_name(inner) != "affine.yield").collect()
}
