//! The blocks of a region, and the control flow between them.

use rustc_hash::FxHashMap;

use super::syntax::{At, Kind, OpId, RegionId, Tree};
use crate::flow::{BlockId, Flow};

pub struct Blocks {
    /// In the order of the text, so the entry is the first.
    pub all: Vec<Block>,
    pub flow: Flow,
}

pub struct Block {
    pub label: Option<At>,
    pub arguments: Vec<At>,
    /// The operations directly in it. There is at least one.
    pub ops: Vec<OpId>,
    /// One for each label in its last operation, whether that is known or not.
    pub successors: Vec<BlockId>,
}

impl Blocks {
    /// `None` if a block is empty, or a successor is not defined exactly once.
    pub fn of(tree: &Tree, region: RegionId) -> Option<Self> {
        let mut all = split(tree, region);
        let mut ids = FxHashMap::default();
        for (index, block) in all.iter().enumerate() {
            let Some(label) = block.label else { continue };
            ids.insert(tree.word(label), BlockId(index as u32)).is_none().then_some(())?;
        }
        let mut edges = Vec::new();
        for (from, block) in all.iter_mut().enumerate() {
            let labels =
                tree.own_tokens(*block.ops.last()?).filter(|&at| tree.kind(at) == Kind::Label);
            block.successors =
                labels.map(|at| ids.get(tree.word(at)).copied()).collect::<Option<_>>()?;
            edges.extend(block.successors.iter().map(|&to| (from as u32, to)));
        }
        Some(Self { flow: Flow::from_edges(all.len(), &edges), all })
    }

    /// The block that holds an operation of the region, at any depth.
    pub fn of_op(&self, id: OpId) -> BlockId {
        BlockId(self.all.partition_point(|block| block.ops[0] <= id).saturating_sub(1) as u32)
    }
}

/// The blocks without their successors. One may be empty.
pub fn split(tree: &Tree, region: RegionId) -> Vec<Block> {
    let (content, mut ops) = (&tree.region(region).content, tree.children(region).peekable());
    let mut labels = tree.labels_of(region).peekable();
    let mut label = labels.next_if(|label| label.tokens.start == content.start);
    let mut all = Vec::new();
    loop {
        let end = labels.peek().map_or(content.end, |next| next.tokens.start);
        all.push(Block {
            label: label.map(|label| label.tokens.start),
            arguments: match label {
                Some(label) => tree.label_arguments(label).collect(),
                None => tree.entry_arguments(region),
            },
            ops: std::iter::from_fn(|| ops.next_if(|&op| tree.op(op).first < end)).collect(),
            successors: Vec::new(),
        });
        label = labels.next();
        if label.is_none() {
            return all;
        }
    }
}
