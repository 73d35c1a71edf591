//! The guards on the ways into a block where paths meet.
//!
//! Only joins that no cycle enters count. The ways into one lie between it and its dominator in
//! reverse post-order, so along any one route each value is meant in one iteration only.

use smallvec::{SmallVec, smallvec};

use super::{GuardId, Guards, sole_source};
use crate::llvm::ir::{BlockId, Opcode};
use crate::llvm::view::View;

const MOST_SOURCES: usize = 8;
const MOST_NESTED_JOINS: usize = 3;
/// Blocks looked at for one join, those of the joins inside it included.
const MOST_BLOCKS: usize = 40;
const MOST_BODY_GUARDS: usize = 6;

pub struct Join {
    pub block: BlockId,
    /// The blocks that lead to it, each once.
    pub sources: SmallVec<[BlockId; 4]>,
    /// Its immediate dominator.
    pub fork: BlockId,
}

/// The edges (source, join) that are taken, from the last join back.
pub type Route = SmallVec<[(BlockId, BlockId); 2]>;

impl Join {
    /// A block with one source is a join too.
    pub fn of(view: &View<'_>, block: BlockId) -> Option<Self> {
        let flow = view.flow;
        let edges = Some(flow.predecessors(block)).filter(|it| it.len() <= 8 * MOST_SOURCES)?;
        let mut sources = SmallVec::from_slice(edges);
        sources.dedup();
        let is_forward = |&from: &BlockId| flow.position(from) < flow.position(block);
        let fork = flow.immediate_dominator(block)?;
        (sources.len() <= MOST_SOURCES && sources.iter().all(is_forward)).then_some(Self {
            block,
            sources,
            fork,
        })
    }

    /// Whether reaching it says more than reaching its fork: some way from there turns off, or assumes.
    pub fn is_selective(&self, view: &View<'_>, guards: &Guards) -> bool {
        let (function, flow) = (view.function, view.flow);
        let between = flow.position(self.fork) + 1..flow.position(self.block);
        let mut region: SmallVec<[BlockId; 8]> = smallvec![self.fork];
        let mut next = 0;
        while let Some(&block) = region.get(next).filter(|_| next < MOST_BLOCKS) {
            let successors = function.successors(block);
            let mut body = guards.leaving(block, None).take(MOST_BODY_GUARDS);
            let assumes =
                next > 0 && body.any(|id| function[guards[id].source].opcode == Opcode::Call);
            if assumes || successors.is_empty() || successors.len() > 8 * MOST_SOURCES {
                return true;
            }
            for &to in successors.iter().filter(|&&to| to != self.block) {
                if !between.contains(&flow.position(to)) {
                    return true;
                }
                if !region.contains(&to) {
                    region.push(to);
                }
            }
            next += 1;
        }
        false
    }
}

impl Guards {
    /// Each guard that holds at the join if a route was taken, and not already at its fork.
    pub fn on_routes(&self, view: &View<'_>, join: &Join) -> Vec<(Route, GuardId)> {
        let mut found = Vec::new();
        self.walk_back(view, join, &Route::new(), &mut { MOST_BLOCKS }, &mut found);
        found
    }

    fn walk_back(
        &self,
        view: &View<'_>,
        join: &Join,
        after: &Route,
        blocks_left: &mut usize,
        found: &mut Vec<(Route, GuardId)>,
    ) {
        let mut inner = Vec::new();
        let share = *blocks_left / join.sources.len();
        for &source in &join.sources {
            let mut route = after.clone();
            route.push((source, join.block));
            let mut add = |id| found.push((route.clone(), id));
            self.leaving(source, Some(join.block)).for_each(&mut add);
            let upwards =
                std::iter::successors(Some(source), |&it| view.flow.immediate_dominator(it));
            for block in upwards.take_while(|&block| block != join.fork).take(share) {
                *blocks_left -= 1;
                self.leaving(block, None).rev().take(MOST_BODY_GUARDS).for_each(&mut add);
                match sole_source(view, block) {
                    Some(from) => self.leaving(from, Some(block)).for_each(&mut add),
                    None if route.len() < MOST_NESTED_JOINS => {
                        inner.extend(Join::of(view, block).map(|join| (join, route.clone())));
                    }
                    None => {}
                }
            }
        }
        for (join, route) in inner {
            self.walk_back(view, &join, &route, blocks_left, found);
        }
    }
}
