//! Goes through the blocks in order, and through each loop until its phis are stable.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Exits, Ranges, integer_width};
use crate::llvm::facts::Facts;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{Bounds, Int, Sign};

/// Loops deeper than this are gone through once, with nothing known of their phis.
const DEPTH: Cap = Cap::new(24, "nested loops that propagation iterates");

/// So are all loops, once each instruction has been looked at this often on average.
const VISITS: Cap = Cap::new(48, "visits of propagation to each instruction");

/// The rounds in which a phi's range grows only as far as the next constant that it is compared with.
const CAREFUL_ROUNDS: u32 = 3;
const ROUNDS: Cap = Cap::new(8, "rounds of propagation round a cycle");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Outside,
    Waiting,
    Visited,
}

struct Solver<'s, 'a> {
    facts: &'s Facts<'a>,
    ranges: &'s mut Ranges,
    /// By block.
    progress: Vec<Progress>,
    visits: usize,
    /// The blocks that a cycle without a header is taken to lead back to.
    reentered: FxHashSet<BlockId>,
    /// What their phis are taken to get that way.
    returning: FxHashMap<ValueId, Bounds>,
}

/// Nothing is assumed of blocks other than `blocks`.
pub fn solve(facts: &Facts<'_>, ranges: &mut Ranges, blocks: &[BlockId]) {
    let function = facts.view.function;
    let mut solver = Solver {
        facts,
        ranges,
        progress: vec![Progress::Outside; function.block_count()],
        visits: 0,
        reentered: FxHashSet::default(),
        returning: FxHashMap::default(),
    };
    function.parameters().for_each(|parameter| solver.compute(parameter));
    let irreducible: Vec<_> =
        blocks.iter().copied().filter(|&it| solver.is_irreducible(it)).collect();
    for round in 0.. {
        blocks.iter().for_each(|block| solver.progress[block.index()] = Progress::Waiting);
        for &block in blocks {
            if solver.progress[block.index()] == Progress::Waiting {
                solver.run(block, 0);
            }
        }
        if !irreducible.iter().fold(false, |is_more, &block| solver.reenter(block, round) | is_more)
        {
            break;
        }
    }
}

impl Solver<'_, '_> {
    fn is_spent(&self) -> bool {
        !VISITS.admits(self.visits / self.facts.view.function.value_count() + 1)
    }

    /// Whether an edge leads back to it that is no loop's back edge.
    fn is_irreducible(&self, block: BlockId) -> bool {
        let flow = self.facts.view.flow;
        let is_stray = |&from: &BlockId| {
            flow.position(from) > flow.position(block) && !flow.dominates(block, from)
        };
        flow.predecessors(block).iter().any(is_stray)
    }

    /// Takes in what a pass has sent back to an irreducible block. False if the pass had allowed for it.
    fn reenter(&mut self, block: BlockId, round: u32) -> bool {
        let (facts, flow) = (self.facts, self.facts.view.flow);
        let is_later = |from: BlockId| flow.position(from) >= flow.position(block);
        let gives_up = !ROUNDS.admits(round as usize + 1);
        let returns = |&from: &BlockId| is_later(from) && self.ranges.is_edge_live(from, block);
        let is_reentered = gives_up || flow.predecessors(block).iter().any(returns);
        let mut is_more = is_reentered && self.reentered.insert(block);
        for phi in facts.view.function.phis(block).filter(|&phi| self.ranges.slot(phi).is_some()) {
            let anything = integer_width(facts, phi).filter(|_| gives_up).map(Bounds::full);
            let Some(new) = anything.or_else(|| self.ranges.merged(facts, phi, is_later)) else {
                continue;
            };
            let old = self.returning.get(&phi).copied();
            let both = old.map_or(new, |old| {
                if round < CAREFUL_ROUNDS { old.join(&new) } else { old.widened(&new, &[]) }
            });
            is_more |= self.returning.insert(phi, both) != Some(both);
        }
        is_more
    }

    /// Runs a block, or the loop that it heads. Gives the number of blocks that this covers.
    fn run(&mut self, block: BlockId, depth: u32) -> usize {
        let (function, flow) = (self.facts.view.function, self.facts.view.flow);
        if self.progress[block.index()] == Progress::Outside {
            return 1;
        }
        let is_earlier = |from: BlockId| flow.position(from) < flow.position(block);
        let arrives = |&from: &BlockId| is_earlier(from) && self.ranges.is_edge_live(from, block);
        let is_live = block == BlockId::ENTRY
            || flow.predecessors(block).iter().any(arrives)
            || self.reentered.contains(&block);
        let id = flow.loops.with_header(block).filter(|_| !self.is_irreducible(block));
        let may_iterate = DEPTH.admits(depth as usize + 1) && !self.is_spent();
        let knows_phis = is_live && (id.is_none() || may_iterate);
        let phis: SmallVec<[(ValueId, usize); 4]> =
            function.phis(block).filter_map(|phi| Some((phi, self.ranges.slot(phi)?))).collect();
        for &(phi, slot) in &phis {
            let entering = knows_phis.then(|| self.ranges.merged(self.facts, phi, is_earlier));
            // An inner loop goes on from where it was, or nested loops would take exponential time.
            let other = if id.is_some() {
                self.ranges.bounds[slot]
            } else {
                self.returning.get(&phi).copied()
            };
            self.ranges.bounds[slot] =
                entering.and_then(|new| new.into_iter().chain(other).reduce(|a, b| a.join(&b)));
        }
        match id {
            Some(id) if knows_phis => self.iterate(id, &phis, depth),
            _ => {
                self.visit(block, is_live);
                return 1;
            }
        }
        id.map_or(1, |id| flow.loops.blocks(id).len())
    }

    fn iterate(&mut self, id: LoopId, phis: &[(ValueId, usize)], depth: u32) {
        let mut round = 0;
        self.sweep(id, depth);
        while self.widen(phis, round) {
            round += 1;
            self.sweep(id, depth);
        }
        if round > 0 && self.narrow(phis) {
            self.sweep(id, depth);
        }
    }

    fn sweep(&mut self, id: LoopId, depth: u32) {
        crate::prove::checkpoint();
        let blocks = self.facts.view.flow.loops.blocks(id);
        self.visit(blocks[0], true);
        let mut next = 1;
        while let Some(&block) = blocks.get(next) {
            next += self.run(block, depth + 1);
        }
    }

    /// Makes each phi hold what comes around the loop. False if all did.
    fn widen(&mut self, phis: &[(ValueId, usize)], round: u32) -> bool {
        let mut has_changed = false;
        for &(phi, slot) in phis {
            let Some(old) = self.ranges.bounds[slot] else { continue };
            let both =
                self.ranges.merged(self.facts, phi, |_| true).map_or(old, |it| it.join(&old));
            let is_last = !ROUNDS.admits(round as usize + 1) || self.is_spent();
            if both != old || is_last {
                has_changed = true;
                self.ranges.bounds[slot] = (!is_last).then(|| self.widened(phi, &old, both, round));
            }
        }
        has_changed
    }

    fn widened(&self, phi: ValueId, old: &Bounds, next: Bounds, round: u32) -> Bounds {
        let function = self.facts.view.function;
        let counts =
            |&value: &ValueId| matches!(function.opcode(value), Some(Opcode::Add | Opcode::Sub));
        if round == 0 && !function.operands(phi).iter().any(counts) {
            return next;
        }
        let stops =
            if round < CAREFUL_ROUNDS { self.stops(phi, old.width()) } else { SmallVec::new() };
        old.widened(&next, &stops)
    }

    /// The constants that values near the phi are compared with, and their neighbours.
    fn stops(&self, phi: ValueId, width: u32) -> SmallVec<[Int; 6]> {
        const MOST_USERS: usize = 24;
        let (view, function) = (self.facts.view, self.facts.view.function);
        let mut near: SmallVec<[ValueId; MOST_USERS]> = smallvec::smallvec![phi];
        let (mut stops, mut next) = (SmallVec::new(), 0);
        while let Some(&value) = near.get(next) {
            next += 1;
            match function[value].opcode {
                Opcode::ICmp => {
                    let numbers = function
                        .operands(value)
                        .iter()
                        .filter_map(|&it| function.constant(it)?.to_bits());
                    let numbers = numbers.map(|number| number.resize(Sign::Signed, width));
                    stops.extend(numbers.flat_map(|number| [-1, 0, 1].map(|by| number.offset(by))));
                }
                Opcode::Add
                | Opcode::Sub
                | Opcode::ZExt
                | Opcode::SExt
                | Opcode::Trunc
                | Opcode::Phi
                    if value == phi || function[value].opcode != Opcode::Phi =>
                {
                    near.extend(
                        view.users(value)
                            .iter()
                            .copied()
                            .take(MOST_USERS - near.len())
                            .filter(|&it| it != phi),
                    );
                }
                _ => {}
            }
        }
        stops
    }

    /// Stable bounds hold, so what is computed from them holds too. False if that is nothing new.
    fn narrow(&mut self, phis: &[(ValueId, usize)]) -> bool {
        let mut has_changed = false;
        for &(phi, slot) in phis {
            let (old, Some(next)) =
                (self.ranges.bounds[slot], self.ranges.merged(self.facts, phi, |_| true))
            else {
                continue;
            };
            let new = old.map_or(Some(next), |old| old.meet(&next));
            if new.is_some() && new != old {
                (self.ranges.bounds[slot], has_changed) = (new, true);
            }
        }
        has_changed
    }

    /// Computes all of a block but its phis.
    fn visit(&mut self, block: BlockId, is_live: bool) {
        let (view, function) = (self.facts.view, self.facts.view.function);
        for value in self.facts.window.instructions(view, block) {
            self.visits += 1;
            match self.ranges.slot(value) {
                Some(slot) if !is_live => {
                    (self.ranges.bounds[slot], self.ranges.is_final[slot]) = (None, false)
                }
                Some(_) if function[value].opcode != Opcode::Phi => self.compute(value),
                _ => {}
            }
        }
        self.progress[block.index()] = Progress::Visited;
        self.ranges.exits[block.index()] =
            if is_live { self.ranges.exits_of(self.facts, block) } else { Exits::Dead };
    }

    fn compute(&mut self, value: ValueId) {
        if let Some(slot) = self.ranges.slot(value).filter(|&slot| !self.ranges.is_final[slot]) {
            self.ranges.has_read_guess.set(false);
            self.ranges.bounds[slot] = self.ranges.computed(self.facts, value);
            self.ranges.is_final[slot] = !self.ranges.has_read_guess.get();
        }
    }
}
