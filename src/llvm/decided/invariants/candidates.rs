//! Guesses at the invariants of a block. A bad guess only costs time.

use rustc_hash::FxHashSet;

use crate::llvm::facts::{Invariant, inputs, tested};
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::llvm::view::View;
use crate::prove::Cap;
use crate::prove::bits::{Pred, Sign};

const BLOCKS: Cap = Cap::new(32, "blocks whose tests suggest invariants");
const VALUES: Cap = Cap::new(96, "values that are searched for the parts of an invariant");
const PHIS: Cap = Cap::new(4, "phis between which invariants are sought");
const LIMITS: Cap = Cap::new(6, "values against which invariants are sought");

/// What the tests in sight depend on.
#[derive(Default)]
struct Sight {
    phis: Vec<ValueId>,
    /// Computed before the block, the nearest to a test first.
    limits: Vec<ValueId>,
    signs: Vec<Sign>,
}

pub fn of_block(view: &View<'_>, block: BlockId) -> Vec<Invariant> {
    let (function, sight) = (view.function, Sight::of(view, block));
    let phis: Vec<ValueId> = PHIS.take(sight.phis).collect();
    let mut found = Vec::new();
    for &phi in &phis {
        let is_alike = |&it: &ValueId| it != phi && function.ty(it) == function.ty(phi);
        let peers: Vec<ValueId> = phis.iter().copied().filter(is_alike).collect();
        let limits: Vec<ValueId> =
            LIMITS.take(sight.limits.iter().copied().filter(is_alike)).collect();
        let mut order = |pred, other| found.push(Invariant::Order { phi, pred, other });
        for &sign in &sight.signs {
            let below = [Pred::less(sign), Pred::at_most(sign)];
            for pred in below {
                peers.iter().chain(&limits).for_each(|&other| order(pred, other));
                // A value seldom stays above anything but a constant or its start.
                let is_floor = |&&it: &&ValueId| {
                    function.constant(it).is_some() || function.operands(phi).contains(&it)
                };
                limits.iter().filter(is_floor).for_each(|&other| order(pred.swapped(), other));
            }
        }
        let addends = peers.iter().filter(|&&it| it > phi && function.ty(it).width().is_some());
        for &addend in addends {
            let mut sum = |pred, other| found.push(Invariant::Sum { phi, addend, pred, other });
            peers.iter().filter(|&&it| it != addend).for_each(|&other| sum(Pred::Eq, other));
            for &other in limits.iter().filter(|&&it| function.constant(it).is_none()) {
                sum(Pred::Eq, other);
                sight.signs.iter().for_each(|&sign| sum(Pred::at_most(sign), other));
            }
        }
        // An integer's goes first, before a step of a pointer makes the lowering blind to poison.
        let place = if function.ty(phi).width().is_some() { 0 } else { found.len() };
        found.insert(place, Invariant::NotPoison { phi });
    }
    found
}

/// Without each `<=` whose `<` is there too, which makes questions smaller.
pub fn strongest(all: &[Invariant]) -> Vec<Invariant> {
    let is_implied = |&invariant: &Invariant| {
        let Invariant::Order { phi, pred, other } = invariant else { return false };
        // The inverse of `a >= b` is `a < b`, and swapping gives `a > b`.
        let strict = pred.inverse().swapped();
        let is_weak =
            pred.sign().map(Pred::at_most).is_some_and(|it| [it, it.swapped()].contains(&pred));
        is_weak && all.contains(&Invariant::Order { phi, pred: strict, other })
    };
    all.iter().filter(|it| !is_implied(it)).copied().collect()
}

impl Sight {
    fn of(view: &View<'_>, block: BlockId) -> Self {
        let (function, flow) = (view.function, view.flow);
        let blocks = flow.loops.with_header(block).map_or(&[][..], |id| flow.loops.blocks(id));
        let tests = BLOCKS.take(blocks).filter_map(|&it| tested(function, it));
        let users = function.phis(block).flat_map(|phi| view.users(phi).iter().copied());
        let compares = users.filter(|&it| function[it].opcode == Opcode::ICmp);
        let mut queue: Vec<ValueId> = tests.chain(compares).collect();
        let (mut sight, mut seen, mut next) = (Self::default(), FxHashSet::default(), 0);
        while let Some(&value) = queue.get(next).filter(|_| VALUES.admits(seen.len() + 1)) {
            next += 1;
            if seen.insert(value) {
                queue.extend(sight.visit(view, block, value));
            }
        }
        if sight.signs.is_empty() {
            sight.signs.push(Sign::Unsigned);
        }
        sight
    }

    /// Gives the values behind this one that are worth a look.
    fn visit<'a>(&mut self, view: &View<'a>, block: BlockId, value: ValueId) -> Vec<ValueId> {
        let function = view.function;
        let ty = function.ty(value);
        let is_scalar = ty.width().is_some_and(|it| it > 1) || ty.address_space().is_some();
        let home = function.instruction(value).map(|it| it.block);
        if home.is_none_or(|home| home != block && view.flow.dominates(home, block)) {
            let is_number = function.constant(value).is_none_or(|it| it.as_int().is_some());
            self.limits.extend((is_scalar && is_number).then_some(value));
            return Vec::new();
        }
        let sign = function[value].predicate().and_then(Pred::sign);
        self.signs.extend(sign.filter(|it| !self.signs.contains(it)));
        match function[value].opcode {
            Opcode::Phi => {
                self.phis.extend((is_scalar && home == Some(block)).then_some(value));
                let reached = function.incoming(value).filter(|it| view.flow.is_reachable(it.1));
                reached.map(|it| it.0).collect()
            }
            Opcode::ICmp => function.operands(value).to_vec(),
            // A step or a mask is no limit.
            _ => {
                let mut behind = inputs(function, value).to_vec();
                behind.retain(|&it| function.constant(it).is_none());
                behind
            }
        }
    }
}
