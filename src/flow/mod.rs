//! Control flow in either language: order, dominators and loops.
//!
//! Only blocks that the entry reaches take part. All of it is near-linear, and none recursive.

mod dominators;
mod lists;
mod loops;
#[cfg(test)]
mod tests;

pub use lists::Lists;
pub use loops::{LoopId, Loops};

use dominators::Dominators;

const NONE: u32 = u32::MAX;

/// Numbered densely, as in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

impl BlockId {
    pub const ENTRY: Self = Self(0);
    /// A target that is no block. A function that has a view has none.
    pub const UNDEFINED: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug)]
pub struct Flow {
    pub loops: Loops,
    successors: Lists<BlockId>,
    predecessors: Lists<BlockId>,
    order: Vec<BlockId>,
    positions: Vec<u32>,
    dominators: Dominators,
    sole_entries: Vec<Option<BlockId>>,
}

impl Flow {
    pub fn from_edges(count: usize, edges: &[(u32, BlockId)]) -> Self {
        let successors = Lists::new(count, edges);
        let search = dominators::Search::new(count, &successors);
        let order: Vec<BlockId> = search.post_order.iter().rev().copied().collect();
        let mut positions = vec![NONE; count];
        for (position, block) in order.iter().enumerate() {
            positions[block.index()] = position as u32;
        }
        let reached = edges.iter().filter(|edge| positions[edge.0 as usize] != NONE);
        let reversed: Vec<_> = reached.map(|&(from, to)| (to.0, BlockId(from))).collect();
        let predecessors = Lists::new(count, &reversed);
        let dominators = Dominators::new(&search, &predecessors);
        let sole_entry = |block: usize| {
            let from_outside =
                |from: &&BlockId| !dominators.dominates(BlockId(block as u32), **from);
            let mut entries = predecessors[block].iter().filter(from_outside);
            entries.next().copied().filter(|_| entries.next().is_none())
        };
        let sole_entries = (0..count).map(sole_entry).collect();
        let loops = Loops::default();
        let mut flow =
            Self { loops, successors, predecessors, order, positions, dominators, sole_entries };
        flow.loops = Loops::new(&flow);
        flow
    }

    /// The reachable blocks in reverse post-order: each after its dominators.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The place of a reachable block in `order`.
    pub fn position(&self, block: BlockId) -> u32 {
        self.positions[block.index()]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.position(block) != NONE
    }

    /// One entry for each edge from a reachable block.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.dominators.parent(block)
    }

    /// The place of a reachable block in a pre-order of the dominator tree.
    pub fn tree_position(&self, block: BlockId) -> u32 {
        self.dominators.position(block)
    }

    /// In constant time. A reachable block dominates itself; false if either is unreachable.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.dominators.dominates(above, below)
    }

    /// The source of the one edge that enters `block`, back edges apart. That edge dominates all
    /// that `block` does. Two edges from one block count as two.
    pub fn sole_entry(&self, block: BlockId) -> Option<BlockId> {
        self.sole_entries[block.index()]
    }

    /// Whether every path to `block` takes the edge, which is the only one between its ends.
    pub fn edge_dominates(&self, from: BlockId, to: BlockId, block: BlockId) -> bool {
        self.sole_entry(to) == Some(from) && self.dominates(to, block)
    }

    /// The edges that leave a loop, as (inside, outside). Takes time in proportion to the loop.
    pub fn exits(&self, id: LoopId) -> impl Iterator<Item = (BlockId, BlockId)> {
        self.loops.blocks(id).iter().flat_map(move |&from| {
            let successors = self.successors[from.index()].iter();
            successors.filter(move |&&to| !self.loops.contains(id, to)).map(move |&to| (from, to))
        })
    }
}
