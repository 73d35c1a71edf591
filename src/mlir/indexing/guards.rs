//! The conditions that the gates on the way to an operation put on its points.

use std::rc::Rc;

use super::Formulas;
use super::recurrences::Solved;
use crate::formula::Node;
use crate::mlir::dialect::Semantics;
use crate::mlir::paths::Gate;
use crate::mlir::syntax::{OpId, RegionId};

/// Their one region runs once whenever they do.
const RUN_ONCE: [&str; 4] =
    ["vector.mask", "scf.execute_region", "scf.forall.in_parallel", "memref.alloca_scope"];

#[derive(Clone, Copy)]
pub(super) struct Guard {
    pub gate: Gate,
    /// `None` if it is not known when a run passes.
    pub condition: Option<Node>,
    /// The iteration number, where the gate is a loop's.
    pub iteration: Option<Node>,
}

impl Formulas<'_> {
    /// The guards of an operation, nearest first, and whether those are all.
    pub(super) fn guards(&mut self, id: OpId) -> (Vec<Guard>, bool) {
        let (gates, is_whole) = self.paths.gates(id);
        let mut guards = Vec::with_capacity(gates.len());
        gates.into_iter().for_each(|gate| guards.extend_from_slice(&self.guards_of(gate)));
        (guards, is_whole)
    }

    pub(super) fn guards_of(&mut self, gate: Gate) -> Rc<[Guard]> {
        if let Some(known) = self.recall(|memo| memo.guards.get(&gate)) {
            return known;
        }
        let parts = match gate {
            Gate::Region(region) => self.entering(region),
            Gate::Header(region, block) => {
                self.block_loop(region, block).map(|it| vec![iterating(&it)])
            }
            Gate::Condition { op, condition, outcome } => {
                self.read(op, condition).map(|it| vec![self.testing(it, outcome)])
            }
        };
        let guard = |(condition, iteration)| Guard { gate, condition: Some(condition), iteration };
        let guards: Rc<[Guard]> = match parts {
            Some(parts) => parts.into_iter().map(guard).collect(),
            None => [Guard { gate, condition: None, iteration: None }].into(),
        };
        self.latest().guards.insert(gate, Rc::clone(&guards));
        guards
    }

    fn testing(&mut self, condition: Node, outcome: bool) -> (Node, Option<Node>) {
        (if outcome { condition } else { self.graph.not(condition) }, None)
    }

    fn entering(&mut self, region: RegionId) -> Option<Vec<(Node, Option<Node>)>> {
        let id = self.tree.region(region).owner;
        let is_first = self.tree.op(id).regions[0] == region;
        match self.body.semantics(id) {
            Semantics::Loop(_) | Semantics::IndexingLoop(_) => {
                let counted = self.counted(id)?;
                let counters =
                    counted.counters.iter().rev().map(|it| (it.runs, Some(it.iteration)));
                Some(counters.chain(counted.conditions.iter().map(|&it| (it, None))).collect())
            }
            Semantics::If { .. } | Semantics::AffineIf(_) => {
                self.branch_condition(id).map(|it| vec![self.testing(it, is_first)])
            }
            Semantics::While { .. } => {
                let mut parts = vec![iterating(&*self.while_loop(id)?)];
                if !is_first {
                    let (test, condition, _) = self.while_condition(id)?;
                    parts.push((self.read(test, condition)?, None));
                }
                Some(parts)
            }
            Semantics::Launch(axes) => {
                Some(self.launch_conditions(id, axes)?.into_iter().map(|it| (it, None)).collect())
            }
            _ => RUN_ONCE.contains(&self.tree.op_name(id)).then(Vec::new),
        }
    }
}

fn iterating(solved: &Solved) -> (Node, Option<Node>) {
    (solved.runs, Some(solved.iteration))
}
