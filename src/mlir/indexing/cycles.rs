//! Loops that test a condition in each iteration: `scf.while`, and loops of blocks.
//!
//! An iteration takes place only if the one before it went on. So any iteration number at which the
//! condition is surely false bounds them all, and the condition of the one before is a guard.

use std::rc::Rc;

use super::recurrences::{Solution, Solved, System};
use super::{Formulas, Source};
use crate::flow::BlockId;
use crate::formula::{Bits, Effort, Interval, Node, Op};
use crate::mlir::dialect::Semantics;
use crate::mlir::paths::{Branching, Gate};
use crate::mlir::syntax::{At, OpId, RegionId};
use crate::prove::Cap;

const CONDITIONS: Cap = Cap::new(24, "branches between the head of a loop and its end");
/// More iterations than a run has time for.
const ENDLESS: Interval = Interval::new(0, 1 << 64);

/// What holds when an iteration goes on to the next.
#[derive(Default)]
struct Continuation {
    conditions: Vec<Node>,
    /// It goes on whenever they hold.
    is_exact: bool,
}

impl Formulas<'_> {
    fn solve_cycle(&mut self, key: At, mut system: System, continuation: Continuation) -> Solved {
        self.find_progressions(&mut system);
        let any = self.variable(Source::Iteration(key), ENDLESS, Bits::UNLIMITED, &[]);
        let pairs = self.solutions(&system, any);
        let mut known: Vec<Node> =
            continuation.conditions.iter().map(|&it| self.graph.substitute(it, &pairs)).collect();
        known.retain(|&it| self.is_invariant(it, system.start, &[any]));
        let is_exact = continuation.is_exact && known.len() == continuation.conditions.len();
        let goes_on = self.graph.all(known);
        let last = self.last_iteration(goes_on, any);
        let range = last.map_or(ENDLESS, |last| Interval::new(0, last));
        let iteration = self.variable(Source::Iteration(key), range, Bits::UNLIMITED, &[]);
        // In a loop without end, a progression that wraps takes any value. Induction may say more.
        for recurrence in system.recurrences.iter_mut().filter(|_| last.is_none()) {
            recurrence.solution.take_if(|it| {
                matches!(it, Solution::Progression { storing: Some(Op::Wrap(_)), .. })
            });
        }
        let values = self.solve(&mut system, iteration, &continuation.conditions);
        let [now, before] = [0, -1].map(|by| {
            let number = self.graph.offset(iteration, by);
            self.graph.substitute(goes_on, &[(any, number)])
        });
        let operands = [self.graph.apply(Op::IsZero, &[iteration]), self.graph.truth(true), before];
        let runs = self.graph.apply(Op::Select, &operands);
        Solved {
            system,
            iteration,
            values,
            runs,
            continues: (is_exact && last.is_some()).then_some(now),
        }
    }

    /// An iteration number after which the loop surely does not go on, the least if that is found.
    fn last_iteration(&mut self, goes_on: Node, any: Node) -> Option<i128> {
        let ends_at = |this: &mut Self, number: i128| {
            let number = this.graph.constant(number);
            let there = this.graph.substitute(goes_on, &[(any, number)]);
            this.graph.as_constant(there) == Some(0)
        };
        if self.graph.variables(goes_on) == [any] {
            let (ends, negated) = (self.graph.not(goes_on), self.graph.negated(any));
            let least = -self.greatest(negated, &[ends], Effort::Full).0.bound?;
            return ends_at(self, least).then_some(least);
        }
        let mut high = (0..64).map(|power| (1 << power) - 1).find(|&it| ends_at(self, it))?;
        let mut low = high / 2;
        while low + 1 < high {
            let middle = low + (high - low) / 2;
            if ends_at(self, middle) { high = middle } else { low = middle }
        }
        Some(high)
    }

    pub(super) fn block_loop(&mut self, region: RegionId, header: BlockId) -> Option<Rc<Solved>> {
        let flow = self.paths.flow(region).filter(|flow| flow.is_in_order)?;
        let block = &flow.blocks.all[header.index()];
        let (label, (entries, latches)) = (block.label?, flow.edges_into(header));
        self.solved(label, |this| {
            let init =
                |(position, &at)| (at, this.incoming(&flow, region, header, &entries, position));
            let inits = block.arguments.iter().enumerate().map(init).collect();
            let next = |this: &mut Self, position| {
                this.incoming(&flow, region, header, &latches, position)
            };
            let continuation = |this: &mut Self| match latches[..] {
                [latch] => this.back_edge(&flow, region, header, latch),
                _ => Continuation::default(),
            };
            let (system, continuation) = this.on_trial([label; 2], inits, next, continuation);
            Some(this.solve_cycle(label, system, continuation))
        })
    }

    fn back_edge(
        &mut self,
        flow: &Branching,
        region: RegionId,
        header: BlockId,
        latch: BlockId,
    ) -> Continuation {
        let paths = Rc::clone(&self.paths);
        let inner = paths.block_gates(flow, region, latch).take_while(|it| it.0 != header);
        // That an inner loop ends is no condition.
        let tested =
            inner.filter(|it| matches!(it.1, Gate::Condition { .. }) && !flow.is_inevitable(it.0));
        let gates: Vec<Gate> = paths
            .edge_gate(flow, latch, header)
            .into_iter()
            .chain(tested.map(|it| it.1))
            .take(CONDITIONS.most() + 1)
            .collect();
        let guards = gates.iter().flat_map(|&gate| self.guards_of(gate).to_vec());
        let conditions: Vec<Node> = guards.filter_map(|guard| guard.condition).collect();
        let is_exact = CONDITIONS.admits(gates.len())
            && conditions.len() == gates.len()
            && paths.edge(flow, latch, header).is_some()
            && paths.leads_to(flow, header, latch);
        Continuation { conditions, is_exact }
    }

    /// The `scf.condition` of an `scf.while`, its condition, and the values that it passes on.
    pub(super) fn while_condition(&self, id: OpId) -> Option<(OpId, At, Vec<At>)> {
        let last = self.tree.children(*self.tree.op(id).regions.first()?).last()?;
        match self.body.semantics(last) {
            Semantics::Condition { condition, values } if self.tree.op(last).is_in_entry_block => {
                Some((last, *condition, values.clone()))
            }
            _ => None,
        }
    }

    pub(super) fn while_loop(&mut self, id: OpId) -> Option<Rc<Solved>> {
        let (op, Semantics::While { carried }) = (self.tree.op(id), self.body.semantics(id)) else {
            return None;
        };
        let ((test, condition, _), &body) = (self.while_condition(id)?, op.regions.get(1)?);
        self.solved(op.name, |this| {
            let inits = this.inits(id, carried);
            let next = |this: &mut Self, position| this.yielded(body, position);
            let (system, condition) =
                this.on_trial([op.first, op.name], inits, next, |this| this.read(test, condition));
            Some(this.solve_cycle(
                op.name,
                system,
                Continuation { conditions: vec![condition?], is_exact: true },
            ))
        })
    }

    pub(super) fn while_argument(&mut self, id: OpId, region: RegionId, at: At) -> Option<Node> {
        if region == self.tree.op(id).regions[0] {
            return self.while_loop(id)?.value_of(at);
        }
        let position = self.tree.entry_arguments(region).iter().position(|&it| it == at)?;
        let (test, _, values) = self.while_condition(id)?;
        self.read(test, *values.get(position)?)
    }

    /// A result is what the last test passes on.
    pub(super) fn while_result(&mut self, id: OpId, position: usize) -> Option<Node> {
        let (solved, (test, condition, values)) = (self.while_loop(id)?, self.while_condition(id)?);
        let (passed, condition) =
            (self.read(test, *values.get(position)?)?, self.read(test, condition)?);
        let conditions = [solved.runs, self.graph.not(condition)];
        let last = self.interval(solved.iteration, &conditions, Effort::Quick)?;
        if let Some(last) = last.as_number()
            && self.is_invariant(passed, solved.system.start, &[solved.iteration])
        {
            let last = self.graph.constant(last);
            return Some(self.graph.substitute(passed, &[(solved.iteration, last)]));
        }
        let conditions = self.bearing_on(&[passed], conditions.into(), |&it| Some(it));
        let range = self.interval(passed, &conditions, Effort::Quick)?;
        self.unknown(self.tree.result(id, position as u32)?, range)
    }
}
