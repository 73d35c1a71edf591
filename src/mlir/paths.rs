//! What a run has passed on its way to an operation: regions, branches and assumptions.
//!
//! # Why it is sound
//!
//! A [`Gate`] dominates its operation. Every value that the gate tests dominates the gate, so none
//! is defined anew between the two without the gate being passed again. What held at the gate
//! therefore still holds. The region of an operation that is not understood may run at another
//! time, or give the names around it another meaning, so nothing from outside reaches into it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::Blocks;
use super::body::Body;
use super::dialect::{Known, Semantics};
use super::syntax::{At, NONE, OpId, Origin, RegionId, Tree};
use crate::flow::{BlockId, Flow};
use crate::prove::Cap;

const GATES: Cap = Cap::new(24, "regions and branches on the way to one operation");
const ASSUMPTIONS: Cap = Cap::new(32, "assumptions before one operation");
const BLOCKS: Cap = Cap::new(512, "blocks searched for a way round an operation");
/// A call whose text has one of these is not taken to return.
const FINAL_WORDS: [&str; 12] = [
    "abort",
    "assert",
    "endpgm",
    "error",
    "exit",
    "fail",
    "fatal",
    "kill",
    "panic",
    "throw",
    "trap",
    "unreachable",
];
/// An operation whose name has one of these may end the thread.
const LEAVING: [&str; 7] = ["call", "endpgm", "exit", "inline_asm", "kill", "trap", "unreachable"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Region(RegionId),
    /// The head of a loop of blocks.
    Header(RegionId, BlockId),
    /// A branch has gone this way, or an assumption has been made.
    Condition {
        op: OpId,
        condition: At,
        outcome: bool,
    },
}

/// The blocks of one region.
pub struct Branching {
    pub blocks: Blocks,
    /// Whether the text has each block after those that dominate it, and each cycle has a head.
    pub is_in_order: bool,
    /// For each block, the nearest that dominates it and has a gate, itself included.
    gated: Vec<Option<BlockId>>,
}

pub struct Paths<'a> {
    pub body: &'a Body,
    /// For each region, the outermost one from which facts reach it.
    outermost: Vec<RegionId>,
    flows: RefCell<FxHashMap<RegionId, Option<Rc<Branching>>>>,
    assumptions: OnceCell<Vec<OpId>>,
    first_stop: OnceCell<OpId>,
}

impl Branching {
    pub fn graph(&self) -> &Flow {
        &self.blocks.flow
    }

    /// The blocks that may branch to `block`: from outside the loop that it heads, and from inside.
    pub fn edges_into(&self, block: BlockId) -> (Vec<BlockId>, Vec<BlockId>) {
        let flow = self.graph();
        flow.predecessors(block).iter().partition(|&&from| !flow.dominates(block, from))
    }

    fn terminator(&self, block: BlockId) -> OpId {
        self.blocks.all[block.index()].ops.last().copied().unwrap_or(NONE)
    }

    /// Whether every run of the block's immediate dominator goes on to it, if loops end.
    pub fn is_inevitable(&self, block: BlockId) -> bool {
        let all = &self.blocks.all;
        let Some(start) = self.graph().immediate_dominator(block) else { return true };
        let (mut seen, mut waiting) = (FxHashSet::from_iter([start]), vec![start]);
        while let Some(from) = waiting.pop() {
            let successors = &all[from.index()].successors;
            let leaves = |&to: &BlockId| !self.graph().dominates(start, to);
            if successors.is_empty() || successors.iter().any(leaves) || !BLOCKS.admits(seen.len())
            {
                return false;
            }
            waiting.extend(successors.iter().filter(|&&to| to != block && seen.insert(to)));
        }
        // A way back from `block` would put it in a loop whose iterations may pass it by.
        let is_closed = |&inner: &BlockId| {
            let (entries, latches) = self.edges_into(inner);
            let entries = entries.into_iter().filter(|_| inner != start);
            entries.chain(latches).all(|from| seen.contains(&from))
        };
        seen.iter().all(is_closed)
    }
}

impl<'a> Paths<'a> {
    pub fn new(body: &'a Body) -> Self {
        let tree = &body.tree;
        let mut outermost: Vec<RegionId> = Vec::with_capacity(tree.regions.len());
        for (id, region) in tree.regions.iter().enumerate() {
            outermost.push(match region.owner != NONE && lets_facts_in(body, region.owner) {
                true => outermost[tree.op(region.owner).region as usize],
                false => id as RegionId,
            });
        }
        let (flows, assumptions, first_stop) = Default::default();
        Self { body, outermost, flows, assumptions, first_stop }
    }

    fn tree(&self) -> &'a Tree {
        &self.body.tree
    }

    /// Whether the operation `user` may rely on how the value at `at` is defined.
    pub fn may_rely_on(&self, user: OpId, at: At) -> bool {
        let (tree, definition) = (self.tree(), self.tree().definition_of(at));
        let is_earlier = match definition.origin {
            Origin::Result(_) => tree.op(definition.op).end <= at,
            Origin::Argument => definition.at < at,
            Origin::Guessed | Origin::Free => false,
        };
        let outermost = |region: RegionId| self.outermost.get(region as usize);
        is_earlier && outermost(definition.region) == outermost(tree.op(user).region)
    }

    /// The operation that defines the value at `at`, if `user` may rely on it.
    pub fn definer(&self, user: OpId, at: At) -> Option<OpId> {
        let definition = self.tree().definition_of(at);
        (matches!(definition.origin, Origin::Result(_)) && self.may_rely_on(user, at))
            .then_some(definition.op)
    }

    /// Whether a gate on the way to an operation is the header of a loop that has ended by then.
    pub fn has_ended(&self, gate: Gate, id: OpId) -> bool {
        let Gate::Header(region, header) = gate else { return false };
        let is_inside = || {
            let flow = self.flow(region)?;
            let outer = self.nest(id).find(|&it| self.tree().op(it).region == region)?;
            let loops = &flow.graph().loops;
            Some(loops.contains(loops.with_header(header)?, flow.blocks.of_op(outer)))
        };
        is_inside() != Some(true)
    }

    /// The region from which no fact reaches further out, around an operation.
    pub fn scope(&self, id: OpId) -> RegionId {
        self.outermost[self.tree().op(id).region as usize]
    }

    /// An operation and those around it, as far as its scope goes.
    fn nest(&self, id: OpId) -> impl Iterator<Item = OpId> {
        let (tree, scope) = (self.tree(), self.scope(id));
        std::iter::successors(Some(id), move |&it| {
            tree.parent(it).filter(|_| tree.op(it).region != scope)
        })
    }

    pub fn flow(&self, region: RegionId) -> Option<Rc<Branching>> {
        let read = || {
            let blocks = Blocks::of(self.tree(), region)?;
            let count = blocks.all.len() as u32;
            let is_in_order = (0..count).map(BlockId).all(|it| {
                blocks.flow.immediate_dominator(it).is_none_or(|above| above < it)
                    && !blocks.flow.loops.is_irreducible(it)
            });
            let mut flow = Branching { blocks, is_in_order, gated: Vec::new() };
            for block in (0..count).map(BlockId) {
                let above = flow.graph().immediate_dominator(block).filter(|&above| above < block);
                let has_gate = self.gates_of(&flow, region, block).next().is_some();
                flow.gated.push(if has_gate {
                    Some(block)
                } else {
                    above.and_then(|it| flow.gated[it.index()])
                });
            }
            Some(Rc::new(flow))
        };
        self.flows.borrow_mut().entry(region).or_insert_with(read).clone()
    }

    /// The block of an operation that is not in the first of its region.
    fn later_block(&self, id: OpId) -> Option<(Rc<Branching>, BlockId)> {
        let op = Some(self.tree().op(id)).filter(|op| !op.is_in_entry_block)?;
        let flow = self.flow(op.region)?;
        let block =
            Some(flow.blocks.of_op(id)).filter(|&block| flow.graph().is_reachable(block))?;
        Some((flow, block))
    }

    /// The branch that ends `from`, and which of its successors `to` is, unless it is several.
    pub fn edge(&self, flow: &Branching, from: BlockId, to: BlockId) -> Option<(OpId, usize)> {
        let (id, successors) = (flow.terminator(from), &flow.blocks.all[from.index()].successors);
        let mut positions = (0..successors.len()).filter(|&it| successors[it] == to);
        let position = positions.next().filter(|_| positions.next().is_none())?;
        matches!(self.body.semantics(id), Semantics::Branch { .. }).then_some((id, position))
    }

    /// What holds because a run takes the edge.
    pub fn edge_gate(&self, flow: &Branching, from: BlockId, to: BlockId) -> Option<Gate> {
        let (op, position) = self.edge(flow, from, to)?;
        let Semantics::Branch { condition, .. } = *self.body.semantics(op) else { return None };
        Some(Gate::Condition { op, condition: condition?, outcome: position == 0 })
    }

    /// The operation that tests an `i1` at a gate, that operand, and its value there.
    pub fn test(&self, gate: Gate) -> Option<(OpId, At, bool)> {
        match gate {
            Gate::Condition { op, condition, outcome } => Some((op, condition, outcome)),
            Gate::Region(region) => {
                let op = self.tree().region(region).owner;
                let Semantics::If { condition } = *self.body.semantics(op) else { return None };
                Some((op, condition, self.tree().op(op).regions[0] == region))
            }
            Gate::Header(..) => None,
        }
    }

    fn gates_of(
        &self,
        flow: &Branching,
        region: RegionId,
        block: BlockId,
    ) -> impl Iterator<Item = Gate> + use<> {
        let (entries, latches) = flow.edges_into(block);
        let entry = if let [from] = entries[..] { self.edge_gate(flow, from, block) } else { None };
        (!latches.is_empty()).then_some(Gate::Header(region, block)).into_iter().chain(entry)
    }

    /// The gates of a block and of those that dominate it, nearest first, each with its block.
    pub fn block_gates<'f>(
        &'f self,
        flow: &'f Branching,
        region: RegionId,
        block: BlockId,
    ) -> impl Iterator<Item = (BlockId, Gate)> + 'f {
        let above = |&block: &BlockId| flow.gated[flow.graph().immediate_dominator(block)?.index()];
        std::iter::successors(flow.gated[block.index()], above)
            .flat_map(move |it| self.gates_of(flow, region, it).map(move |gate| (it, gate)))
    }

    /// The gates on the way to an operation, nearest first, and whether those are all.
    pub fn gates(&self, id: OpId) -> (Vec<Gate>, bool) {
        let (tree, mut gates) = (self.tree(), Vec::new());
        for outer in self.nest(id) {
            let region = tree.op(outer).region;
            if let Some((flow, block)) = self.later_block(outer) {
                let own = self.block_gates(&flow, region, block).map(|(_, gate)| gate);
                gates.extend(own.take(GATES.most() + 1));
            }
            gates.extend((region != self.scope(id)).then_some(Gate::Region(region)));
        }
        let is_whole = GATES.admits(gates.len());
        gates.truncate(GATES.most());
        let all = self.assumptions.get_or_init(|| {
            let is_assumption =
                |&it: &OpId| matches!(self.body.semantics(it), Semantics::Holds { .. });
            tree.op_ids().filter(is_assumption).collect()
        });
        let earlier = &all[..all.partition_point(|&it| it < id)];
        for &op in ASSUMPTIONS.take(earlier.iter().rev()).filter(|&&it| self.dominates(it, id)) {
            if let Semantics::Holds { condition } = *self.body.semantics(op) {
                gates.push(Gate::Condition { op, condition, outcome: true });
            }
        }
        (gates, is_whole && earlier.len() <= ASSUMPTIONS.most())
    }

    /// Whether every run that reaches `id` has run `earlier`, which precedes it in the text.
    fn dominates(&self, earlier: OpId, id: OpId) -> bool {
        let own = self.tree().op(earlier);
        let Some(peer) = self.nest(id).find(|&it| self.tree().op(it).region == own.region) else {
            return false;
        };
        own.is_in_entry_block
            || self
                .later_block(earlier)
                .zip(self.later_block(peer))
                .is_some_and(|((flow, above), (_, below))| flow.graph().dominates(above, below))
    }

    /// Whether a run of `top` that meets the gates of `block` surely gets there. A block where the
    /// exits of a loop join has no gate that says in which iteration, so it does not count.
    pub fn leads_to(&self, flow: &Branching, top: BlockId, block: BlockId) -> bool {
        let above = |&block: &BlockId| flow.graph().immediate_dominator(block);
        let is_head = |block: BlockId| !flow.edges_into(block).1.is_empty();
        let chain = std::iter::successors(Some(block), above);
        chain.take_while(|&it| it != top).enumerate().all(|(count, it)| {
            BLOCKS.admits(count)
                && flow.is_in_order
                && match flow.edges_into(it).0[..] {
                    [from] => self.edge(flow, from, it).is_some(),
                    _ => flow.is_inevitable(it) && !above(&it).is_some_and(is_head),
                }
        })
    }

    /// Whether nothing but its gates stands between the call of a function and an operation in it.
    pub fn has_only_gates(&self, id: OpId) -> bool {
        let tree = self.tree();
        let is_reached = |it: OpId| {
            tree.op(it).is_in_entry_block
                || self
                    .later_block(it)
                    .is_some_and(|(flow, block)| self.leads_to(&flow, BlockId::ENTRY, block))
        };
        let owner = tree.ops.get(tree.region(self.scope(id)).owner as usize);
        owner.is_some_and(|owner| owner.known == Known::Function)
            && id < self.first_stop()
            && self.nest(id).all(is_reached)
    }

    /// The operations after this one may be cut off by the end of the program. A call in a branch may
    /// be a check for what follows it. An assertion, or a call that sounds like one, may also end an
    /// earlier iteration, and so counts from the start.
    fn first_stop(&self) -> OpId {
        let tree = self.tree();
        let is_branch = |id| {
            !tree.op(id).is_in_entry_block
                || matches!(self.body.semantics(id), Semantics::If { .. } | Semantics::AffineIf(_))
                || tree.op_name(id) == "scf.index_switch"
        };
        let stop = |id| {
            let name = tree.op_name(id);
            let may_not_return =
                LEAVING.iter().any(|it| name.contains(it)) && tree.ancestors(id).any(is_branch);
            let sounds_final = || {
                let header = tree.text_of(tree.header(id)).to_ascii_lowercase();
                FINAL_WORDS.iter().any(|it| header.contains(it))
            };
            // Assembly may have a branch of its own.
            let may_be_check = may_not_return || name.ends_with("inline_asm");
            match name.ends_with("assert") || may_be_check && sounds_final() {
                true => Some(0),
                false => may_not_return.then_some(id),
            }
        };
        *self.first_stop.get_or_init(|| tree.op_ids().filter_map(stop).min().unwrap_or(NONE))
    }
}

fn lets_facts_in(body: &Body, id: OpId) -> bool {
    body.tree.op(id).known == Known::Transparent || !matches!(body.semantics(id), Semantics::Opaque)
}
