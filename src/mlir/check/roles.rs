//! New names in subscripts and bounds that are written over values, as in `%A[%i + symbol(%n)]`.
//!
//! There a name's first use gives it its role, and MLIR takes `%r#1` for `%r`. Other fixes may rename
//! the other operands at the same time, so a list that has both roles keeps its names.

use super::{Checked, Refusal, require};
use crate::mlir::dialect::{Known, Type};
use crate::mlir::rewrite::Rewrite;
use crate::mlir::syntax::{At, OpId};
use crate::mlir::view::View;
use crate::mlir::write::Patch;

pub fn check(view: &View<'_>, rewrite: &Rewrite, patch: &Patch) -> Checked<()> {
    let (tree, &Rewrite::Results { op, .. }) = (view.tree, rewrite) else { return Ok(()) };
    let mut renames = patch.edits.iter().filter(|edit| !edit.span.meets(tree.op_span(op)));
    let is_safe = renames.all(|edit| {
        let user = tree.op_at(tree.first_token_from(edit.span.start));
        user.is_some_and(|user| !may_mix(view, user, &edit.text))
    });
    require(is_safe, Refusal("subscripts might take the new name in another role"))
}

fn may_mix(view: &View<'_>, user: OpId, new: &str) -> bool {
    let tree = view.tree;
    let has_named_list = tree.op_name(user).starts_with("affine.")
        && !tree.is_generic(user)
        && !matches!(
            tree.op(user).known,
            Known::Apply | Known::Extreme(_) | Known::Linearize | Known::Delinearize
        );
    let uses = || tree.header(user).filter(|&at| tree.is_use(at));
    let is_symbol = |at: At| at >= 2 && tree.is_word(at - 2, "symbol");
    let may_be_dimension =
        |at: At| !is_symbol(at) && view.body.type_at(at).is_none_or(|ty| *ty == Type::INDEX);
    has_named_list
        && (new.contains('#')
            || uses().any(|at| tree.word(at).contains('#'))
            || uses().any(is_symbol) && uses().any(may_be_dimension))
}
