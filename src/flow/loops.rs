//! Natural loops and their nesting, and the cycles that are not natural.

use std::ops::{Index, Range};

use smallvec::SmallVec;

use super::{BlockId, Flow};

/// Numbered densely, each loop after those around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(pub u32);

#[derive(Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The blocks with a back edge to the header, each once.
    pub latches: SmallVec<[BlockId; 2]>,
    /// Some cycle in it passes no header, so its blocks may run many times in one iteration.
    pub has_irreducible_flow: bool,
    places: Range<u32>,
}

/// `loops[id]` is a loop.
#[derive(Debug, Default)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
    /// Arranged so that each loop's blocks are neighbours.
    blocks: Vec<BlockId>,
    /// Empty if the function is reducible.
    irreducible: Vec<bool>,
}

impl LoopId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Loops {
    pub(super) fn new(flow: &Flow) -> Self {
        let mut found = Self { irreducible: irreducible_blocks(flow), ..Self::default() };
        for &header in flow.order() {
            let predecessors = flow.predecessors(header).iter().copied();
            let mut latches: SmallVec<_> =
                predecessors.filter(|&from| flow.dominates(header, from)).collect();
            latches.dedup();
            if !latches.is_empty() {
                let (parent, places, has_irreducible_flow) = (None, 0..0, false);
                found.loops.push(Loop {
                    header,
                    parent,
                    depth: 1,
                    latches,
                    has_irreducible_flow,
                    places,
                });
            }
        }
        if !found.loops.is_empty() {
            found.nest(flow);
            found.arrange(flow);
        }
        found
    }

    /// Walks back from the latches, inner loops first, and steps over the loops that it meets.
    fn nest(&mut self, flow: &Flow) {
        self.innermost = vec![None; flow.positions.len()];
        let mut outermost: Vec<usize> = (0..self.loops.len()).collect();
        let mut pending = Vec::new();
        for index in (0..self.loops.len()).rev() {
            let id = Some(LoopId(index as u32));
            self.innermost[self.loops[index].header.index()] = id;
            pending.extend_from_slice(&self.loops[index].latches);
            while let Some(block) = pending.pop() {
                let Some(mut inner) = self.innermost[block.index()].map(LoopId::index) else {
                    self.innermost[block.index()] = id;
                    pending.extend_from_slice(flow.predecessors(block));
                    continue;
                };
                while outermost[inner] != inner {
                    outermost[inner] = outermost[outermost[inner]];
                    inner = outermost[inner];
                }
                if inner != index {
                    (outermost[inner], self.loops[inner].parent) = (index, id);
                    pending.extend_from_slice(flow.predecessors(self.loops[inner].header));
                }
            }
        }
    }

    fn arrange(&mut self, flow: &Flow) {
        let mut sizes = vec![0; self.loops.len()];
        for &block in flow.order() {
            let Some(id) = self.innermost(block) else { continue };
            sizes[id.index()] += 1;
            // A header is in such a cycle only as a part of the loop around it.
            let is_inside = self[id].header != block && self.is_irreducible(block);
            self.loops[id.index()].has_irreducible_flow |= is_inside;
        }
        for index in (0..self.loops.len()).rev() {
            let inner = &self.loops[index];
            let Some(parent) = inner.parent else { continue };
            sizes[parent.index()] += sizes[index];
            let is_inside = inner.has_irreducible_flow || self.is_irreducible(inner.header);
            self.loops[parent.index()].has_irreducible_flow |= is_inside;
        }
        // Each loop's range grows from empty as its blocks and inner loops come up.
        for &block in flow.order() {
            let Some(id) = self.innermost(block) else { continue };
            if self[id].header == block {
                let size = sizes[id.index()];
                let (start, depth) = match self[id].parent {
                    Some(parent) => (self.take(parent, size), self[parent].depth + 1),
                    None => (self.blocks.len() as u32, 1),
                };
                self.blocks.resize(self.blocks.len().max((start + size) as usize), block);
                let entry = &mut self.loops[id.index()];
                (entry.places, entry.depth) = (start..start, depth);
            }
            let place = self.take(id, 1);
            self.blocks[place as usize] = block;
        }
    }

    fn take(&mut self, id: LoopId, count: u32) -> u32 {
        let end = &mut self.loops[id.index()].places.end;
        *end += count;
        *end - count
    }

    /// Outer loops first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + ExactSizeIterator + use<> {
        (0..self.loops.len() as u32).map(LoopId)
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        *self.innermost.get(block.index())?
    }

    pub fn with_header(&self, block: BlockId) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    /// The header first, and each block after its dominators. Those of inner loops are included.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        &self.blocks[self[id].places.start as usize..self[id].places.end as usize]
    }

    /// In constant time.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|inner| self.encloses(id, inner))
    }

    /// In constant time. A loop encloses itself.
    pub fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        self[outer].places.contains(&self[inner].places.start)
    }

    /// Whether the block is on a cycle that takes no back edge of a natural loop.
    pub fn is_irreducible(&self, block: BlockId) -> bool {
        self.irreducible.get(block.index()).is_some_and(|marked| *marked)
    }
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }
}

/// The strongly connected components without back edges, by Kosaraju's second pass.
fn irreducible_blocks(flow: &Flow) -> Vec<bool> {
    let entries = |block: BlockId| {
        flow.predecessors(block).iter().copied().filter(move |&from| !flow.dominates(block, from))
    };
    let retreats = |&to: &BlockId| entries(to).any(|from| flow.position(from) > flow.position(to));
    if !flow.order().iter().any(retreats) {
        return Vec::new();
    }
    let (mut seen, mut marked) =
        (vec![false; flow.positions.len()], vec![false; flow.positions.len()]);
    let mut pending = Vec::new();
    for &root in flow.order() {
        if !std::mem::replace(&mut seen[root.index()], true) {
            pending.push(root);
        }
        while let Some(block) = pending.pop() {
            for from in entries(block) {
                if !std::mem::replace(&mut seen[from.index()], true) {
                    (marked[root.index()], marked[from.index()]) = (true, true);
                    pending.push(from);
                }
            }
        }
    }
    marked
}
