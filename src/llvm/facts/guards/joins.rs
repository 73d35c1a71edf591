//! The guards on the ways into a block where paths meet.
//!
//! Only joins that no cycle enters count. The ways into one lie between it and its dominator in
//! reverse post-order, so along any one route each value is meant in one iteration only.

use smallvec::{SmallVec, smallvec};

use super::{GuardId, Guards, sole_source};
use crate::llvm::ir::{BlockId, Opcode};
use crate::llvm::view::View;
use crate::prove::Cap;

const SOURCES: Cap = Cap::new(8, "blocks that lead to a join");
const EDGES: Cap = Cap::new(64, "edges of one block near a join");
const NESTED_JOINS: Cap = Cap::new(3, "joins on one route");
/// Blocks looked at for one join, those of the joins inside it included.
const BLOCKS: Cap = Cap::new(40, "blocks on the ways into a join");
const BODY_GUARDS: Cap = Cap::new(6, "guards of one block on the way into a join");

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
        let edges = Some(flow.predecessors(block)).filter(|it| EDGES.admits(it.len()))?;
        let mut sources = SmallVec::from_slice(edges);
        sources.dedup();
        let is_forward = |&from: &BlockId| flow.position(from) < flow.position(block);
        let fork = flow.immediate_dominator(block)?;
        (SOURCES.admits(sources.len()) && sources.iter().all(is_forward)).then_some(Self {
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
        while let Some(&block) = region.get(next).filter(|_| BLOCKS.admits(next + 1)) {
            let successors = function.successors(block);
            let mut body = BODY_GUARDS.take(guards.leaving(block, None));
            let assumes =
                next > 0 && body.any(|id| function[guards[id].source].opcode == Opcode::Call);
            if assumes || successors.is_empty() || !EDGES.admits(successors.len()) {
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
        self.walk_back(view, join, &Route::new(), &mut { BLOCKS.most() }, &mut found);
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
        let share = Cap::new(*blocks_left / join.sources.len(), "blocks on one way into a join");
        for &source in &join.sources {
            let mut route = after.clone();
            route.push((source, join.block));
            let mut add = |id| found.push((route.clone(), id));
            self.leaving(source, Some(join.block)).for_each(&mut add);
            let upwards =
                std::iter::successors(Some(source), |&it| view.flow.immediate_dominator(it));
            for block in share.take(upwards.take_while(|&block| block != join.fork)) {
                *blocks_left -= 1;
                BODY_GUARDS.take(self.leaving(block, None).rev()).for_each(&mut add);
                match sole_source(view, block) {
                    Some(from) => self.leaving(from, Some(block)).for_each(&mut add),
                    None if NESTED_JOINS.admits(route.len() + 1) => {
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
