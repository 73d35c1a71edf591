//! The part of a function that is looked at. Of the rest, nothing is assumed.

use crate::llvm::ir::{BlockId, ValueId};
use crate::llvm::view::View;

/// Instructions on either side of a hover.
const REACH: u32 = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Window {
    first: ValueId,
    last: ValueId,
    /// A value whose range is wanted, although it may feed no compare.
    pub focus: Option<ValueId>,
}

impl Window {
    pub const WHOLE: Self = Self { first: ValueId(0), last: ValueId(u32::MAX), focus: None };

    pub fn around(at: ValueId, focus: Option<ValueId>) -> Self {
        Self { first: ValueId(at.0.saturating_sub(REACH)), last: ValueId(at.0 + REACH), focus }
    }

    pub fn contains(self, value: ValueId) -> bool {
        (self.first..=self.last).contains(&value)
    }

    /// The reachable blocks that it meets, each after its dominators.
    pub fn blocks(self, view: &View<'_>) -> Vec<BlockId> {
        let function = view.function;
        let (Some(first), Some(last)) =
            (function.instructions().next(), function.instructions().next_back())
        else {
            return Vec::new();
        };
        if self.contains(first) && self.contains(last) {
            return view.flow.order().to_vec();
        }
        let [first, last] =
            [self.first, self.last].map(|end| function[end.clamp(first, last)].block);
        let mut blocks: Vec<_> = (first.0..=last.0).map(BlockId).collect();
        blocks.retain(|&block| view.flow.is_reachable(block));
        blocks.sort_unstable_by_key(|&block| view.flow.position(block));
        blocks
    }

    /// Those of a block's instructions that it holds.
    pub fn instructions(
        self,
        view: &View<'_>,
        block: BlockId,
    ) -> impl Iterator<Item = ValueId> + use<> {
        let last = view.function.terminator(block);
        let first = view.function.instructions_in(block).next().unwrap_or(last);
        (first.max(self.first).0..=last.min(self.last).0).map(ValueId)
    }
}
