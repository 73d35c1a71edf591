//! The values that a loop carries, as formulas in the number of earlier iterations.
//!
//! The body is lowered once on trial, with each carried value unknown. A value that then grows by
//! an invariant is a progression. Others are unrolled if the loop is short and they depend on
//! nothing else that it computes. The rest get an interval, by induction: it holds the first value,
//! and the next value stays in it. Nothing but a solution outlives the trial.

use std::rc::Rc;

use super::{Formulas, Memo};
use crate::formula::{Bits, Effort, Interval, Node, Op};
use crate::mlir::dialect::{Carried, Known, Semantics};
use crate::mlir::syntax::{At, OpId, RegionId, Value};
use crate::prove::Cap;

const TRIALS: Cap = Cap::new(3, "loops that are solved within one another");
const CARRIED: Cap = Cap::new(32, "integers that one loop carries");
const UNROLLED: Cap = Cap::new(64, "iterations that are unrolled for a carried value");
/// An interval that still grows after so many rounds is opened on that side.
const ROUNDS_BEFORE_WIDENING: usize = 8;

/// One carried value.
pub(super) struct Recurrence {
    pub argument: At,
    /// The variable that stands for it on trial.
    pub unknown: Node,
    init: Node,
    next: Node,
    pub solution: Option<Solution>,
}

pub(super) enum Solution {
    /// `storing` is what becomes of a sum that leaves the type.
    Progression {
        stride: Node,
        storing: Option<Op>,
    },
    /// The value after 0, 1, 2 and more iterations.
    Unrolled(Vec<Node>),
    Within(Interval),
}

/// The carried values of one loop.
pub(super) struct System {
    /// The loop's first token. What is defined from there on may differ between iterations.
    pub start: At,
    pub recurrences: Vec<Recurrence>,
}

pub(super) struct Solved {
    pub system: System,
    pub iteration: Node,
    /// Each carried value within the loop.
    pub values: Vec<(At, Node)>,
    /// For a loop that tests a condition: that this iteration takes place.
    pub runs: Node,
    /// When it goes on after this iteration, if that is known exactly.
    pub continues: Option<Node>,
}

impl Solved {
    pub fn value_of(&self, argument: At) -> Option<Node> {
        self.values.iter().find(|it| it.0 == argument).map(|it| it.1)
    }
}

impl Formulas<'_> {
    pub(super) fn solved(
        &mut self,
        key: At,
        solve: impl FnOnce(&mut Self) -> Option<Solved>,
    ) -> Option<Rc<Solved>> {
        if let Some(known) = self.recall(|memo| memo.solved.get(&key)) {
            return known;
        }
        TRIALS.check(self.trials.len() + 1).ok()?;
        let solved = solve(self).map(Rc::new);
        self.latest().solved.insert(key, solved.clone());
        solved
    }

    /// Lowers a body on trial. `next` gives the next value of the argument at a position, and `more`
    /// whatever else is wanted of the body. `key` names the loop, as for `solved`.
    pub(super) fn on_trial<T>(
        &mut self,
        [start, key]: [At; 2],
        inits: Vec<(At, Option<Node>)>,
        next: impl Fn(&mut Self, usize) -> Option<Node>,
        more: impl FnOnce(&mut Self) -> T,
    ) -> (System, T) {
        let (mut trial, mut unknowns) = (Memo::default(), Vec::new());
        trial.solved.insert(key, None);
        for (position, &(argument, init)) in inits.iter().enumerate() {
            let value = self.tree.value(argument);
            let Some(unknown) = self.unknown(value, Interval::ALL) else { continue };
            trial.values.insert(value, unknown);
            unknowns.extend(init.map(|init| (position, argument, unknown, init)));
        }
        self.trials.push(trial);
        let recurrence = |(position, argument, unknown, init)| {
            Some(Recurrence {
                argument,
                unknown,
                init,
                next: next(self, position)?,
                solution: None,
            })
        };
        let recurrences = CARRIED.take(unknowns).filter_map(recurrence).collect();
        let more = more(self);
        self.trials.pop();
        (System { start, recurrences }, more)
    }

    pub(super) fn inits(&mut self, id: OpId, carried: &[Carried]) -> Vec<(At, Option<Node>)> {
        carried.iter().map(|it| (it.argument, self.read(id, it.init))).collect()
    }

    /// An operand of the terminator of a region of one block.
    pub(super) fn yielded(&mut self, region: RegionId, position: usize) -> Option<Node> {
        let at = *self.body.yielded(region)?.get(position)?;
        self.read(self.tree.op_at(at)?, at)
    }

    /// The carried values of `scf.for` or `affine.for`.
    pub(super) fn carried(&mut self, id: OpId) -> Option<Rc<Solved>> {
        let (op, Semantics::Loop(nest)) = (self.tree.op(id), self.body.semantics(id)) else {
            return None;
        };
        matches!(op.known, Known::ScfFor | Known::AffineFor).then_some(())?;
        self.solved(op.name, |this| {
            let counted = this.counted(id)?;
            let (counting, inits) = (counted.counters.first()?, this.inits(id, &nest.carried));
            let next = |this: &mut Self, position| this.yielded(op.regions[0], position);
            let (mut system, ()) = this.on_trial([op.first, op.name], inits, next, |_| ());
            this.find_progressions(&mut system);
            let values = this.solve(&mut system, counting.iteration, &[counting.runs]);
            let runs = this.graph.truth(true);
            Some(Solved { system, iteration: counting.iteration, values, runs, continues: None })
        })
    }

    pub(super) fn exit_value(&mut self, id: OpId, position: usize) -> Option<Node> {
        let Semantics::Loop(nest) = self.body.semantics(id) else {
            return self.while_result(id, position);
        };
        let (solved, argument) = (self.carried(id)?, nest.carried.get(position)?.argument);
        let recurrence = solved.system.recurrences.iter().find(|it| it.argument == argument)?;
        let counted = self.counted(id)?;
        let trips = self.trips(counted.counters.first()?);
        self.after(recurrence, trips, self.tree.result(id, position as u32)?)
    }

    /// Whether a formula depends on nothing that the loop computes, but for `known`.
    pub(super) fn is_invariant(&self, node: Node, start: At, known: &[Node]) -> bool {
        self.graph
            .variables(node)
            .iter()
            .all(|&it| known.contains(&it) || !self.is_defined_from(it, start))
    }

    pub(super) fn find_progressions(&mut self, system: &mut System) {
        for recurrence in &mut system.recurrences {
            let Some(bits) = self.bits_of(self.tree.value(recurrence.argument)) else { continue };
            let mut storing = None;
            let sum = self.exact_sum(recurrence.next, recurrence.unknown, bits, &mut storing);
            let stride = self.graph.sub(sum, recurrence.unknown);
            if self.is_invariant(stride, system.start, &[]) {
                recurrence.solution = Some(Solution::Progression { stride, storing });
            }
        }
    }

    /// The sum that `node` is, without the wrapping between its additions to `unknown`. To wrap
    /// once at the end gives the same bits.
    fn exact_sum(
        &mut self,
        node: Node,
        unknown: Node,
        bits: Bits,
        storing: &mut Option<Op>,
    ) -> Node {
        let (constant, mut terms) = self.graph.linear(node);
        let is_part = |this: &Self, term: Node| this.graph.variables(term).contains(&unknown);
        if let Some(index) = terms.iter().position(|term| is_part(self, term.0))
            && let op @ (Op::Wrap(own) | Op::Fits(own)) = self.graph.op(terms[index].0)
            && *own == bits
        {
            *storing = storing.take().filter(|it| matches!(it, Op::Wrap(_))).or(Some(op.clone()));
            terms[index].0 =
                self.exact_sum(self.graph.operands(terms[index].0)[0], unknown, bits, storing);
        }
        self.graph.sum(constant, terms)
    }

    /// The value after `count` iterations. If only an interval is known, it is a variable for `value`.
    fn after(&mut self, recurrence: &Recurrence, count: Node, value: Value) -> Option<Node> {
        match recurrence.solution.as_ref()? {
            Solution::Progression { stride, storing } => {
                let mut node = self.graph.stepped(recurrence.init, count, *stride);
                if let Some(op) = storing {
                    node = self.graph.apply(op.clone(), &[node]);
                }
                // A stride that is poison has not been added yet in the first iteration.
                if !self.graph.is_total(*stride) {
                    let is_first = self.graph.apply(Op::IsZero, &[count]);
                    node = self.graph.apply(Op::Select, &[is_first, recurrence.init, node]);
                }
                Some(node)
            }
            Solution::Unrolled(states) => {
                Some(self.graph.apply(Op::Pick, &[&[count], &states[..]].concat()))
            }
            Solution::Within(range) => self.unknown(value, *range),
        }
    }

    /// The unknowns that are solved so far, each with its value after `count` iterations.
    pub(super) fn solutions(&mut self, system: &System, count: Node) -> Vec<(Node, Node)> {
        let pair = |it: &Recurrence| {
            Some((it.unknown, self.after(it, count, self.tree.value(it.argument))?))
        };
        system.recurrences.iter().filter_map(pair).collect()
    }

    /// Solves what is no progression, and gives each argument's value. `conditions` hold whenever
    /// the loop goes on with the next values.
    pub(super) fn solve(
        &mut self,
        system: &mut System,
        iteration: Node,
        conditions: &[Node],
    ) -> Vec<(At, Node)> {
        self.unroll(system, iteration);
        self.induce(system, iteration, conditions);
        let pair = |it: &Recurrence| {
            Some((it.argument, self.after(it, iteration, self.tree.value(it.argument))?))
        };
        system.recurrences.iter().filter_map(pair).collect()
    }

    fn unroll(&mut self, system: &mut System, iteration: Node) -> Option<()> {
        let mut open: Vec<usize> = (0..system.recurrences.len())
            .filter(|&it| system.recurrences[it].solution.is_none())
            .collect();
        (!open.is_empty()).then_some(())?;
        let count = usize::try_from(self.graph.range(iteration).high + 1)
            .ok()
            .filter(|&it| UNROLLED.admits(it))?;
        let solved = self.solutions(system, iteration);
        let nexts: Vec<Node> =
            system.recurrences.iter().map(|it| self.graph.substitute(it.next, &solved)).collect();
        for _ in 0..open.len() {
            let known: Vec<Node> =
                open.iter().map(|&it| system.recurrences[it].unknown).chain([iteration]).collect();
            open.retain(|&it| self.is_invariant(nexts[it], system.start, &known));
        }
        let mut states: Vec<Vec<Node>> =
            open.iter().map(|&it| vec![system.recurrences[it].init]).collect();
        for round in 0..count {
            let now = open
                .iter()
                .zip(&states)
                .map(|(&it, own)| (system.recurrences[it].unknown, own[round]));
            let pairs: Vec<(Node, Node)> =
                now.chain([(iteration, self.graph.constant(round as i128))]).collect();
            for (&index, own) in open.iter().zip(&mut states) {
                let next = self.graph.substitute(nexts[index], &pairs);
                own.push(self.graph.is_small(next).then_some(next)?);
            }
        }
        for (index, own) in open.into_iter().zip(states) {
            system.recurrences[index].solution = Some(Solution::Unrolled(own));
        }
        Some(())
    }

    /// Each value is bounded by itself, under what has been found for those before it.
    fn induce(&mut self, system: &mut System, iteration: Node, conditions: &[Node]) {
        for index in 0..system.recurrences.len() {
            if system.recurrences[index].solution.is_none() {
                let solved = self.solutions(system, iteration);
                let range = self.inductive_range(&system.recurrences[index], solved, conditions);
                system.recurrences[index].solution =
                    Some(Solution::Within(range.unwrap_or(Interval::ALL)));
            }
        }
    }

    fn inductive_range(
        &mut self,
        own: &Recurrence,
        mut pairs: Vec<(Node, Node)>,
        conditions: &[Node],
    ) -> Option<Interval> {
        let value = self.tree.value(own.argument);
        let (first, whole) = (self.graph.range(own.init), self.bits_of(value)?.widest());
        let mut range = first.meet(whole)?;
        for round in 0.. {
            (range != whole).then_some(())?;
            pairs.push((own.unknown, self.unknown(value, range)?));
            let next = self.graph.substitute(own.next, &pairs);
            let conditions: Vec<Node> =
                conditions.iter().map(|&it| self.graph.substitute(it, &pairs)).collect();
            pairs.pop();
            let conditions = self.bearing_on(&[next], conditions, |&it| Some(it));
            // An open interval is too large to search, and needs the affine prover.
            let effort = if round > ROUNDS_BEFORE_WIDENING { Effort::Full } else { Effort::Quick };
            let reached = self.interval(next, &conditions, effort).and_then(|it| it.meet(whole));
            let reached = reached.map_or(first, |it| it.join(first)).meet(whole)?;
            if reached.is_within(range) {
                return Some(reached);
            }
            let widened = Interval::new(
                if reached.low < range.low { whole.low } else { range.low },
                if reached.high > range.high { whole.high } else { range.high },
            );
            range = if round < ROUNDS_BEFORE_WIDENING { range.join(reached) } else { widened };
        }
        None
    }
}
