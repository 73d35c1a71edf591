//! Relations between the phis of a block that are inductive together, found as in Houdini.
//!
//! Many candidates are guessed from the compares in sight. Each edge into the block then drops those
//! that it does not establish, and on a back edge the proof may assume all that are left. That goes
//! on until a whole pass drops none. One counterexample drops every candidate that it breaks.
//!
//! # Why it is sound
//!
//! The last pass is an induction over the visits to the block: each survivor is proved on each live
//! edge, under survivors only. They are assumed only on edges that the block dominates, and so of the
//! previous visit. The invariants of other blocks help only if those come earlier in reverse
//! post-order, so no argument is circular.

mod candidates;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::induction::{Invariants, arriving};
use crate::llvm::facts::{Facts, Invariant, Lowering, Purpose, Question, Reach};
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::bits::Term;
use crate::prove::{Cap, Verdict};

const BLOCKS: Cap = Cap::new(3, "blocks whose invariants serve one question");
const EDGES: Cap = Cap::new(8, "edges into a block whose invariants are sought");
const DEPTH: Cap = Cap::new(3, "blocks whose invariants rest on each other");
const UNKNOWNS: Cap = Cap::new(1, "candidates that a brief search for invariants leaves unknown");

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Effort {
    #[default]
    Thorough,
    /// It drops the remaining candidates once the prover keeps giving up, which is the dearest answer.
    Brief,
}

#[derive(Default)]
pub struct Houdini {
    /// The invariants of each block that has been asked about.
    known: FxHashMap<(BlockId, Effort), Rc<[Invariant]>>,
    /// These two are of the present search.
    effort: Effort,
    unknowns: usize,
}

impl Houdini {
    /// Those of the blocks above the lowering's place whose phis it holds.
    pub fn invariants(&mut self, lowering: &Lowering<'_, '_>, effort: Effort) -> Vec<Invariant> {
        (self.effort, self.unknowns) = (effort, 0);
        self.above(lowering, u32::MAX, 0)
    }

    /// `before` is a position in reverse post-order.
    fn above(&mut self, lowering: &Lowering<'_, '_>, before: u32, depth: usize) -> Vec<Invariant> {
        let facts = lowering.facts;
        let (function, flow) = (facts.view.function, facts.view.flow);
        let here = function[lowering.place()].block;
        let is_in_loop_or_exit = |block: BlockId| {
            let leaves_loop = |&from: &BlockId| {
                flow.loops.innermost(from).is_some_and(|id| !flow.loops.contains(id, block))
            };
            flow.loops.with_header(block).is_some()
                || flow.predecessors(block).iter().any(leaves_loop)
        };
        let home = |value: ValueId| {
            let block = function.instruction(value).filter(|it| it.opcode == Opcode::Phi)?.block;
            let is_above = flow.dominates(block, here) && flow.position(block) < before;
            (is_above && is_in_loop_or_exit(block)).then(|| (flow.position(block), block))
        };
        let mut blocks: BTreeSet<_> = lowering.lowered().filter_map(|it| home(it.0)).collect();
        let mut found = Vec::new();
        for _ in BLOCKS.take(0..).take_while(|_| DEPTH.admits(depth + 1)) {
            let Some((position, block)) = blocks.pop_last() else { break };
            let invariants = self.of_block(facts, block, depth);
            // An inner loop's limit may be the phi of an outer one.
            let limits = invariants.iter().flat_map(|it| it.values()).filter_map(home);
            blocks.extend(limits.filter(|it| it.0 < position));
            found.extend(invariants.iter());
        }
        found
    }

    fn of_block(&mut self, facts: &Facts<'_>, block: BlockId, depth: usize) -> Rc<[Invariant]> {
        let known = |effort| self.known.get(&(block, effort));
        if let Some(known) = known(Effort::Thorough).or_else(|| known(self.effort)) {
            return Rc::clone(known);
        }
        let flow = facts.view.flow;
        let mut sources = flow.predecessors(block).to_vec();
        sources.retain(|&from| facts.is_edge_live(from, block));
        let mut alive = match EDGES.admits(sources.len()) {
            true => candidates::of_block(facts.view, block),
            false => Vec::new(),
        };
        let (back, entries): (Vec<_>, Vec<_>) =
            sources.into_iter().partition(|&from| flow.dominates(block, from));
        for from in entries {
            self.keep_established(facts, (from, block), &mut alive, depth);
        }
        loop {
            let count = alive.len();
            for &from in &back {
                self.keep_established(facts, (from, block), &mut alive, depth);
            }
            if alive.len() == count {
                break;
            }
        }
        let found = candidates::strongest(&alive).into();
        Rc::clone(self.known.entry((block, self.effort)).or_insert(found))
    }

    /// Drops the candidates that are not proved of the values which arrive along an edge.
    fn keep_established(
        &mut self,
        facts: &Facts<'_>,
        (from, block): (BlockId, BlockId),
        alive: &mut Vec<Invariant>,
        depth: usize,
    ) {
        let (function, flow) = (facts.view.function, facts.view.flow);
        let mut lowering = facts.at(function.terminator(from), Purpose::Decide).on_edge_to(block);
        let goal = |&it: &Invariant| {
            let term = it.term(&mut lowering, |value| arriving(function, value, (from, block)))?;
            let is_blind = matches!(it, Invariant::NotPoison { .. }) && lowering.hides_poison();
            (!is_blind).then_some((it, term))
        };
        let mut goals: Vec<(Invariant, Term)> = alive.iter().filter_map(goal).collect();
        let mut question = Question::new(lowering);
        if !goals.is_empty() {
            question.gather(Reach::Thorough, &mut []);
            let mut assumed = self.above(&question.lowering, flow.position(block), depth + 1);
            if flow.dominates(block, from) {
                assumed.extend(candidates::strongest(alive));
            }
            question.gather(Reach::Thorough, &mut [&mut Invariants(assumed)]);
        }
        alive.clear();
        while let Some((candidate, goal)) = goals.pop() {
            match facts.queries().prove_or_refute(question.facts(), &goal) {
                Verdict::Proved(_) => alive.push(candidate),
                Verdict::Refuted(input) => goals.retain(|it| input.evaluate(&it.1).holds()),
                Verdict::Unknown(_) => {
                    self.unknowns += 1;
                    if self.effort == Effort::Brief && !UNKNOWNS.admits(self.unknowns) {
                        goals.clear();
                    }
                }
            }
        }
        alive.reverse();
    }
}
