//! The part of a function that is looked at. Of the rest, nothing is assumed.

use crate::llvm::ir::{BlockId, ValueId};
use crate::llvm::view::View;
use crate::prove::{Cap, GaveUp};

/// Instructions on either side of a hover.
const REACH: u32 = 2000;

/// The blocks outside it that are searched for guards, and the instructions at the end of each.
const FAR_DOMINATORS: Cap = Cap::new(20_000, "dominators whose guards a hover uses");
const FAR_BODY: Cap = Cap::new(64, "instructions of a far block whose guards a hover uses");

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Window {
    first: ValueId,
    last: ValueId,
    /// The place that it is around.
    center: Option<ValueId>,
    /// A value whose range is wanted, although it may feed no compare.
    pub focus: Option<ValueId>,
}

impl Window {
    pub const WHOLE: Self =
        Self { first: ValueId(0), last: ValueId(u32::MAX), center: None, focus: None };

    pub fn around(at: ValueId, focus: Option<ValueId>) -> Self {
        Self {
            first: ValueId(at.0.saturating_sub(REACH)),
            last: ValueId(at.0 + REACH),
            center: Some(at),
            focus,
        }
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
        GaveUp::TooLarge.log("ranges far from the cursor");
        let [first, last] =
            [self.first, self.last].map(|end| function[end.clamp(first, last)].block);
        let mut blocks: Vec<_> = (first.0..=last.0).map(BlockId).collect();
        blocks.retain(|&block| view.flow.is_reachable(block));
        blocks.sort_unstable_by_key(|&block| view.flow.position(block));
        blocks
    }

    /// The ends of the blocks outside it that dominate its center, whose guards hold there all the same.
    pub fn far_dominators(
        self,
        view: &View<'_>,
    ) -> impl Iterator<Item = (BlockId, impl Iterator<Item = ValueId>)> {
        let (function, flow) = (view.function, view.flow);
        let above = std::iter::successors(self.center.map(|at| function[at].block), |&it| {
            flow.immediate_dominator(it)
        });
        let far = FAR_DOMINATORS
            .take(above)
            .filter(move |&block| self.instructions(view, block).next().is_none());
        far.map(|block| {
            let all = function.instructions_in(block);
            (block, all.clone().skip(all.len() - FAR_BODY.take(all.clone()).count()))
        })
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
