//! Goes through the blocks in order, and through each loop until its phis are stable.

use smallvec::SmallVec;

use super::{Exits, Ranges};
use crate::llvm::facts::Facts;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::bits::{Bounds, Int, Sign};

/// Loops deeper than this are gone through once, with nothing known of their phis.
const MOST_DEPTH: u32 = 24;

/// So are all loops, once each instruction has been looked at this often on average.
const MOST_VISITS: usize = 48;

/// The rounds in which a phi's range grows only as far as the next constant that it is compared with.
const CAREFUL_ROUNDS: u32 = 3;
const MOST_ROUNDS: u32 = 8;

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
    visits_left: usize,
}

/// Nothing is assumed of blocks other than `blocks`.
pub fn solve(facts: &Facts<'_>, ranges: &mut Ranges, blocks: &[BlockId]) {
    let function = facts.view.function;
    let mut progress = vec![Progress::Outside; function.block_count()];
    blocks.iter().for_each(|block| progress[block.index()] = Progress::Waiting);
    let mut solver =
        Solver { facts, ranges, progress, visits_left: MOST_VISITS * function.value_count() };
    function.parameters().for_each(|parameter| solver.compute(parameter));
    for &block in blocks {
        if solver.progress[block.index()] == Progress::Waiting {
            solver.run(block, 0);
        }
    }
}

impl Solver<'_, '_> {
    /// Runs a block, or the loop that it heads. Gives the number of blocks that this covers.
    fn run(&mut self, block: BlockId, depth: u32) -> usize {
        let (function, flow) = (self.facts.view.function, self.facts.view.flow);
        if self.progress[block.index()] == Progress::Outside {
            return 1;
        }
        let is_earlier = |from: BlockId| flow.position(from) < flow.position(block);
        let sources = || flow.predecessors(block).iter().copied();
        // A cycle that passes no header is not iterated, so what comes around it is not known.
        let is_tangled = sources().any(|from| !is_earlier(from) && !flow.dominates(block, from));
        let is_live = flow.immediate_dominator(block).is_none_or(|above| {
            is_tangled && self.ranges.is_live(above)
                || sources().any(|from| is_earlier(from) && self.ranges.is_edge_live(from, block))
        });
        let id = flow.loops.with_header(block);
        let may_iterate = depth < MOST_DEPTH && self.visits_left > 0;
        let knows_phis = is_live && !is_tangled && (id.is_none() || may_iterate);
        let phis: SmallVec<[(ValueId, usize); 4]> =
            function.phis(block).filter_map(|phi| Some((phi, self.ranges.slot(phi)?))).collect();
        for &(phi, slot) in &phis {
            let entering =
                knows_phis.then(|| self.ranges.merged(self.facts, phi, is_earlier)).flatten();
            // An inner loop goes on from where it was, or nested loops would take exponential time.
            let before = self.ranges.bounds[slot].filter(|_| id.is_some());
            self.ranges.bounds[slot] = entering.map(|new| before.map_or(new, |old| old.join(&new)));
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
        self.facts.view.module.context.stop_if_cancelled();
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
            let is_last = round >= MOST_ROUNDS || self.visits_left == 0;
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
            self.visits_left = self.visits_left.saturating_sub(1);
            match self.ranges.slot(value) {
                Some(slot) if !is_live => self.ranges.bounds[slot] = None,
                Some(_) if function[value].opcode != Opcode::Phi => self.compute(value),
                _ => {}
            }
        }
        self.progress[block.index()] = Progress::Visited;
        self.ranges.exits[block.index()] =
            if is_live { self.ranges.exits_of(self.facts, block) } else { Exits::Dead };
    }

    fn compute(&mut self, value: ValueId) {
        if let Some(slot) = self.ranges.slot(value) {
            self.ranges.bounds[slot] = self.ranges.computed(self.facts, value);
        }
    }
}
