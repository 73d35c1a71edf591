//! The control flow of a function, and the users of each value.

pub use crate::flow::{Flow, Lists, LoopId};

use super::ir::{Function, ValueId};

/// The instructions that use each value, once for each use, as in the text.
pub fn users(function: &Function) -> Lists<ValueId> {
    let mut uses = Vec::with_capacity(function.operands.len());
    for user in function.instructions() {
        uses.extend(function.operands(user).iter().map(|operand| (operand.0, user)));
    }
    Lists::new(function.value_count(), &uses)
}

impl Flow {
    /// No block may be empty.
    pub fn of(function: &Function) -> Self {
        let mut edges = Vec::with_capacity(function.targets.len());
        for block in function.blocks() {
            edges.extend(function.successors(block).iter().map(|&to| (block.0, to)));
        }
        Self::from_edges(function.block_count(), &edges)
    }
}
