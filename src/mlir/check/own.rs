//! Keeps fixes from writing text for an operation of the user's own dialect.
//!
//! The settings say what such an operation means, but not which other spellings its dialect takes,
//! nor which dialects may stand in its place. So a fix may give it another operand, remove it as a
//! whole, or simplify an `affine_map` in it as in any unknown operation.

use super::{Checked, Refusal, require};
use crate::mlir::rewrite::{Computation, Rewrite};
use crate::mlir::syntax::Tree;
use crate::mlir::write::Patch;
use crate::text::Edit;

pub fn check(tree: &Tree, rewrite: &Rewrite, patch: &Patch) -> Checked<()> {
    let is_harmless = match rewrite {
        Rewrite::Everywhere { first, .. } => tree.word(*first).starts_with("affine_"),
        Rewrite::Compute { by, .. } => matches!(by, Computation::Value(..)),
        Rewrite::Results { by, .. } => {
            by.iter().flatten().all(|it| matches!(it, Computation::Value(..)))
        }
        Rewrite::KeepBranch { op, .. } => !tree.op(*op).is_own,
        Rewrite::RemoveLoop { .. } => true,
        _ => false,
    };
    let spares = |edit: &Edit| {
        let first = tree.first_token_from(edit.span.start);
        let renames = tree.is_use(first) && tree.span(first) == edit.span && is_name(&edit.text);
        renames || tree.op_at(first).is_none_or(|id| !tree.op(id).is_own)
    };
    let refusal = Refusal("it would write text for an operation of the user's own dialect");
    require(is_harmless || patch.edits.iter().all(spares), refusal)
}

fn is_name(text: &str) -> bool {
    text.starts_with('%') && !text.contains(char::is_whitespace)
}
