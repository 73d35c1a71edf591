//! Ranges and known bits of the integers that feed compares and branches, and the edges that can be
//! taken.
//!
//! # Model
//!
//! This is abstract interpretation in the manner of sparse conditional constant propagation. The
//! bounds of a value contain every number that it has in any run. They say nothing where it is
//! poison, so an operator's flags may narrow them.
//!
//! # Why it is sound
//!
//! The solver starts from the optimistic guess that every block is dead and no loop repeats, and
//! grows the bounds until another pass would change nothing. Only that fixed point is read from
//! outside. It holds by induction over a run, because each transfer function covers all results of
//! its operator. Where a cap ends the iteration, the phis concerned lose their bounds. Guards narrow
//! a value only where they dominate, and the condition of a `select` never narrows a value that may
//! be `undef`. No prover checks the results, so they are handed out as [`Derived`].

mod solve;
mod transfer;

use std::cell::Cell;

use super::Facts;
use super::guards::tested;
use super::is_compare;
use super::operator::Operator;
use crate::llvm::evidence::Derived;
use crate::llvm::ir::{BlockId, Opcode, ValueId, WrappedRange};
use crate::prove::bits::{Bounds, Int};

const NO_SLOT: u32 = u32::MAX;

/// Marks a result of range propagation.
#[derive(Clone)]
pub struct Propagation(());

pub type PropagatedRange = Derived<ValueRange, Propagation>;
pub type DeadBlock = Derived<BlockId, Propagation>;
/// An edge, by its source and its target, that no run takes.
pub type DeadEdge = Derived<(BlockId, BlockId), Propagation>;

/// Bounds that hold of a value wherever it is not poison.
#[derive(Clone)]
pub struct ValueRange {
    pub value: ValueId,
    pub bounds: Bounds,
    /// The place that was asked about.
    pub at: ValueId,
    /// They rest on the guards of that place.
    pub is_local: bool,
}

pub struct Ranges {
    /// By value, its place in `bounds`.
    slots: Vec<u32>,
    /// Each holds of the value wherever it is not poison, and whatever an `undef` stands for.
    /// `None` says nothing.
    bounds: Vec<Option<Bounds>>,
    /// By slot: its bounds were computed without those of any phi, so no later pass changes them.
    is_final: Vec<bool>,
    /// Set when bounds that are not final are read.
    has_read_guess: Cell<bool>,
    /// By block.
    exits: Vec<Exits>,
}

/// Where a block can go on to.
#[derive(Clone)]
enum Exits {
    /// It never runs.
    Dead,
    All,
    One(BlockId),
    /// Sorted.
    Some(Box<[BlockId]>),
}

impl Ranges {
    pub fn new(facts: &Facts<'_>) -> Self {
        let function = facts.view.function;
        let mut ranges = Self {
            slots: vec![NO_SLOT; function.value_count()],
            bounds: Vec::new(),
            is_final: Vec::new(),
            has_read_guess: Cell::new(false),
            exits: vec![Exits::All; function.block_count()],
        };
        let blocks = facts.window.blocks(facts.view);
        ranges.make_slots(facts, &blocks);
        solve::solve(facts, &mut ranges, &blocks);
        ranges
    }

    fn make_slots(&mut self, facts: &Facts<'_>, blocks: &[BlockId]) {
        let (view, function) = (facts.view, facts.view.function);
        let mut wanted: Vec<ValueId> = facts.window.focus.into_iter().collect();
        for &block in blocks {
            wanted.extend(tested(function, block));
            let instructions = facts.window.instructions(view, block);
            wanted.extend(instructions.filter(|&it| is_compare(function, it)));
        }
        let mut count = 0;
        while let Some(value) = wanted.pop() {
            let is_computed = match function.instruction(value) {
                Some(it) => facts.window.contains(value) && view.flow.is_reachable(it.block),
                None => function.constant(value).is_none(),
            };
            if !is_computed || self.slot(value).is_some() || integer_width(facts, value).is_none() {
                continue;
            }
            self.slots[value.index()] = count;
            count += 1;
            match Operator::of(function, value) {
                Some(operator) => wanted.extend(operator.operands),
                None if function.opcode(value) == Some(Opcode::Phi) => {
                    wanted.extend(function.operands(value))
                }
                None => {}
            }
        }
        self.bounds = vec![None; count as usize];
        self.is_final = vec![false; count as usize];
    }

    /// What holds from the value's definition on.
    pub fn of(&self, value: ValueId) -> Option<&Bounds> {
        self.bounds[self.slot(value)?].as_ref()
    }

    pub fn everywhere(&self, value: ValueId, at: ValueId) -> Option<PropagatedRange> {
        let range = ValueRange { value, bounds: *self.of(value)?, at, is_local: false };
        Some(Derived::new(range, Propagation(())))
    }

    pub fn is_live(&self, block: BlockId) -> bool {
        !matches!(self.exits[block.index()], Exits::Dead)
    }

    pub fn is_edge_live(&self, from: BlockId, to: BlockId) -> bool {
        match &self.exits[from.index()] {
            Exits::Dead => false,
            Exits::All => true,
            Exits::One(target) => *target == to,
            Exits::Some(targets) => targets.binary_search(&to).is_ok(),
        }
    }

    fn slot(&self, value: ValueId) -> Option<usize> {
        Some(self.slots[value.index()]).filter(|&slot| slot != NO_SLOT).map(|slot| slot as usize)
    }
}

impl Facts<'_> {
    /// The range of a scalar integer when `at` runs.
    pub fn range(&self, value: ValueId, at: ValueId) -> Option<PropagatedRange> {
        let bounds = self.bounds(value, at)?;
        let is_local = self.ranges().base(self, value) != Some(bounds);
        Some(Derived::new(ValueRange { value, bounds, at, is_local }, Propagation(())))
    }

    pub fn dead_block(&self, block: BlockId) -> Option<DeadBlock> {
        (!self.is_live(block)).then(|| Derived::new(block, Propagation(())))
    }

    pub fn dead_edge(&self, from: BlockId, to: BlockId) -> Option<DeadEdge> {
        (!self.is_edge_live(from, to)).then(|| Derived::new((from, to), Propagation(())))
    }
}

fn integer_width(facts: &Facts<'_>, value: ValueId) -> Option<u32> {
    let ty = facts.view.function.ty(value);
    ty.width().and_then(|_| facts.width(ty))
}

/// The first and the last number in the range.
pub fn ends(range: &WrappedRange) -> (Int, Int) {
    let [first, end] = [range.start, range.end].map(|it| Int::from_u256(range.width, it.into()));
    (first, end.offset(-1))
}
