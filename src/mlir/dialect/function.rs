//! The type of a function, in either form.

use std::ops::Range;

use super::Known;
use crate::mlir::syntax::{At, Kind, OpId, Tree};

/// The first token of each type.
pub struct FunctionType {
    pub inputs: Vec<At>,
    pub results: Vec<At>,
}

impl FunctionType {
    /// `None` if the operation is no function, or its type is an alias or does not parse.
    pub fn of(tree: &Tree, id: OpId) -> Option<Self> {
        (tree.op(id).known == Known::Function).then_some(())?;
        let open = match tree.is_generic(id) {
            true => tree.attribute(id, "function_type")?.start,
            false => tree.signature(id)?,
        };
        Self::at(tree, open)
    }

    /// `(inputs) -> results`, where each may have a name before it and attributes after it.
    pub fn at(tree: &Tree, open: At) -> Option<Self> {
        let arrow = tree.is_open(open, b'(').then(|| tree.after(open))?;
        let results = match tree.kind(arrow) {
            Kind::Arrow => types(tree, tree.type_list(arrow + 1))?,
            _ => Vec::new(),
        };
        Some(Self { inputs: types(tree, tree.inside(open))?, results })
    }
}

fn types(tree: &Tree, list: Range<At>) -> Option<Vec<At>> {
    let ty = |entry: Range<At>| {
        let at = entry.start + if tree.kind(entry.start) == Kind::Value { 2 } else { 0 };
        (at < entry.end && tree.starts_type(at)).then_some(at)
    };
    tree.list(list).map(ty).collect()
}
