//! Operands that the verifier looks at only once they are constants.
//!
//! A step of zero is undefined behaviour if it is computed, and an error if it is a constant. So a
//! right fix of such an operand could make the file invalid.

use super::{Checked, Refusal, require};
use crate::mlir::rewrite::Rewrite;
use crate::mlir::syntax::{At, Tree};
use crate::mlir::view::View;

pub fn check(view: &View<'_>, rewrite: &Rewrite) -> Checked<()> {
    let (Rewrite::Results { op, .. } | Rewrite::Compute { op, .. }) = *rewrite else {
        return Ok(());
    };
    let tree = view.tree;
    let results = (0..tree.result_count(op)).filter_map(|position| tree.result(op, position));
    let mut uses = results.flat_map(|result| view.uses_of_result(result));
    require(!uses.any(|at| is_inspected(tree, at)), Refusal("the verifier might refuse a constant"))
}

fn is_inspected(tree: &Tree, operand: At) -> bool {
    tree.op_at(operand).is_some_and(|user| match tree.op_name(user) {
        "scf.parallel" => {
            tree.is_generic(user)
                || (tree.op(user).name..operand).any(|at| tree.is_word(at, "step"))
        }
        "linalg.pack" | "linalg.unpack" | "tensor.pack" | "tensor.unpack" | "sparse_tensor.lvl" => {
            true
        }
        _ => false,
    })
}
