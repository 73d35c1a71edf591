//! The values that branches yield, and the arguments of blocks.

use std::rc::Rc;

use super::{Formulas, Source};
use crate::flow::BlockId;
use crate::formula::{Bits, Interval, Node, Op};
use crate::mlir::dialect::Semantics;
use crate::mlir::paths::{Branching, Gate};
use crate::mlir::syntax::{At, OpId, RegionId};
use crate::prove::Cap;

const EDGES: Cap = Cap::new(16, "branches that give one block its arguments");

impl Formulas<'_> {
    /// When the first region of `scf.if` or `affine.if` runs. The second runs whenever it does not.
    pub(super) fn branch_condition(&mut self, id: OpId) -> Option<Node> {
        match self.body.semantics(id) {
            Semantics::If { condition } => self.read(id, *condition),
            Semantics::AffineIf(application) => {
                let sides = self.application(id, application)?;
                let source = self.body.source(application.map, self.context)?;
                let constraints = source.parsed().constraints.iter().map(|it| &it.0);
                // A set may fail just because a divisor is not positive.
                let divides_by_symbol =
                    constraints.clone().any(|it| it.expr.has_symbolic_divisor());
                let parts: Vec<Node> =
                    constraints.zip(sides).map(|(it, left)| self.meets(it, left)).collect();
                (!divides_by_symbol).then(|| self.graph.all(parts))
            }
            _ => None,
        }
    }

    pub(super) fn branch_result(&mut self, id: OpId, position: usize) -> Option<Node> {
        let [yes, no] = self.tree.op(id).regions[..] else { return None };
        let operands =
            [self.branch_condition(id)?, self.yielded(yes, position)?, self.yielded(no, position)?];
        Some(self.graph.apply(Op::Select, &operands))
    }

    pub(super) fn block_argument(&mut self, region: RegionId, at: At) -> Option<Node> {
        let flow = self.paths.flow(region).filter(|flow| flow.is_in_order)?;
        let all = &flow.blocks.all;
        let block =
            all.partition_point(|it| it.label.is_none_or(|label| label < at)).checked_sub(1)?;
        let position = all[block].arguments.iter().position(|&it| it == at)?;
        let block = BlockId(block as u32);
        match flow.edges_into(block) {
            (entries, latches) if latches.is_empty() => {
                self.incoming(&flow, region, block, &entries, position)
            }
            _ => self.block_loop(region, block)?.value_of(at),
        }
    }

    /// The argument at `position` that `block` gets from one of `sources`.
    pub(super) fn incoming(
        &mut self,
        flow: &Branching,
        region: RegionId,
        block: BlockId,
        sources: &[BlockId],
        position: usize,
    ) -> Option<Node> {
        let (paths, mut arms, mut label) = (Rc::clone(&self.paths), Vec::new(), None);
        EDGES.check(sources.len()).ok()?;
        for &from in sources {
            let (branch, edge) = paths.edge(flow, from, block)?;
            let Semantics::Branch { successors, .. } = self.body.semantics(branch) else {
                return None;
            };
            let successor = successors.get(edge)?;
            arms.push(self.read(branch, *successor.arguments.get(position)?)?);
            label = Some(successor.label);
        }
        let fork = flow.graph().immediate_dominator(block)?;
        // The outermost test on the way from the fork to an edge.
        let test = |from: BlockId| {
            let gates = paths.block_gates(flow, region, from).take(EDGES.most());
            let below = gates.take_while(|it| it.0 != fork && flow.graph().dominates(fork, it.0));
            below.last().map(|it| it.1).or_else(|| paths.edge_gate(flow, from, block))
        };
        if let [first, second] = *sources
            && let Some(Gate::Condition { op, condition, outcome }) = test(first)
            && test(second) == Some(Gate::Condition { op, condition, outcome: !outcome })
            && flow.blocks.of_op(op) == fork
        {
            let [yes, no] = if outcome { [arms[0], arms[1]] } else { [arms[1], arms[0]] };
            let condition = self.read(op, condition)?;
            return Some(self.graph.apply(Op::Select, &[condition, yes, no]));
        }
        let range = Interval::new(0, arms.len().checked_sub(1)? as i128);
        let edge = self.variable(Source::Edge(label?), range, Bits::UNLIMITED, &[]);
        Some(self.graph.apply(Op::Pick, &[&[edge], &arms[..]].concat()))
    }
}
