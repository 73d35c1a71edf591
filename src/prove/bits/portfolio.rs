//! Runs tactics on a goal by a schedule, cheap and likely ones first, until one decides it.
//!
//! Each tactic is sound alone, and none uses what another left unfinished, so the schedule decides
//! only how fast an answer comes. A split on a shift amount is sound because its cases cover every
//! value that the amount can have where the goal holds.

use super::circuit::{self, Blasted, diagram, exhaust, sat};
use super::graph::{Graph, Id, Kind};
use super::range::Ranges;
use super::semantics::Algebra;
use super::{BinOp, Input, Sign, linear};
use crate::prove::{Budget, GaveUp, Steps, Verdict};

/// That a goal never holds, or an input on which it does.
pub type Outcome = Verdict<(), Input>;

const GAVE_UP: Outcome = Verdict::Unknown(GaveUp::OutOfBudget);

/// A way to decide a goal, with its steps under the default budget.
#[derive(Clone, Copy, Debug)]
pub enum Tactic {
    /// Rounds of steering samples towards a counterexample.
    Samples(u64),
    Linear(u64),
    Exhaust(u64),
    Diagram(u64),
    Sat(u64),
    /// A case for each value of a shift amount, if there are at most this many.
    SplitOnAmount(u64),
}

/// The gates of a circuit under the default budget.
const GATES: u64 = 60_000;

/// What it costs to begin an attempt, in its own steps. Each begins anew, so one that would spend
/// less than this gives way to a larger one.
const LINEAR_STEPS_PER_NODE: u64 = 10;
const SAT_STEPS_PER_GATE: u64 = 6;

const FOR_ARITHMETIC: &[Tactic] = &[
    Tactic::Exhaust(4_000),
    Tactic::Linear(8_000),
    Tactic::Exhaust(200_000),
    Tactic::Samples(4),
    Tactic::Linear(30_000),
    Tactic::Diagram(12_000),
    Tactic::Linear(150_000),
    Tactic::Exhaust(4_000_000),
    Tactic::Sat(300_000),
];

/// For products and quotients of wide variables, whose circuits are dear even to build.
const FOR_PRODUCTS: &[Tactic] = &[
    Tactic::Linear(8_000),
    Tactic::Samples(24),
    Tactic::Linear(150_000),
    Tactic::Diagram(5_000),
    Tactic::Sat(150_000),
];

const FOR_BITS: &[Tactic] = &[
    Tactic::Exhaust(30_000),
    Tactic::Linear(3_000),
    Tactic::Diagram(10_000),
    Tactic::Exhaust(500_000),
    Tactic::Samples(8),
    Tactic::Linear(15_000),
    Tactic::Sat(15_000),
    Tactic::SplitOnAmount(130),
    Tactic::Exhaust(4_000_000),
    Tactic::Linear(100_000),
    Tactic::Sat(100_000),
    Tactic::Diagram(100_000),
    Tactic::Sat(300_000),
];

/// For one of many cases.
const FOR_A_CASE: &[Tactic] = &[Tactic::Sat(2_000), Tactic::Diagram(3_000), Tactic::Linear(15_000)];

/// Bounds on the inputs where `goal` holds, on a graph simplified by them. `None` if there are none.
pub fn narrow(graph: &mut Graph, goal: Id) -> Option<Ranges> {
    let ranges = Ranges::assuming(graph, goal, &[])?;
    match graph.specialize(&ranges) {
        Some(goal) => Ranges::assuming(graph, goal, &[]),
        None => Some(ranges),
    }
}

/// The tactics that suit a goal, in order.
pub fn schedule(graph: &Graph, ranges: &Ranges) -> &'static [Tactic] {
    // More cells than a product of two i16 has.
    const LARGE_PRODUCT: u32 = 17 * 17;
    let (mut mixes_bits, mut has_large_product) = (false, false);
    for node in ranges.cone().iter().map(|&id| &graph[id]) {
        let [a, b, _] = node.args;
        match node.kind {
            Kind::Unary(_) => mixes_bits = true,
            _ if graph.as_constant(b).is_some() => {}
            Kind::Binary(op) if op == BinOp::Mul || op.is_division() => {
                let [a, b] = [a, b].map(|factor| ranges[factor].unknown_bits().count_ones());
                has_large_product |= a * b >= LARGE_PRODUCT;
            }
            Kind::Binary(op) => {
                mixes_bits |= node.width > 1 && !matches!(op, BinOp::Add | BinOp::Sub)
            }
            _ => {}
        }
    }
    match (has_large_product, mixes_bits) {
        (true, _) => FOR_PRODUCTS,
        (false, true) => FOR_BITS,
        (false, false) => FOR_ARITHMETIC,
    }
}

pub struct Portfolio<'a> {
    pub graph: &'a mut Graph,
    pub budget: Budget,
    /// Whether an input is really what is looked for. No other is given as an answer.
    pub confirms: &'a dyn Fn(&Input) -> bool,
    /// Looks for such an input among samples, for so many rounds.
    pub hunt: &'a mut dyn FnMut(u32) -> Option<Input>,
}

impl Portfolio<'_> {
    /// Decides the goal of `ranges`.
    pub fn run(&mut self, ranges: &Ranges, schedule: &[Tactic]) -> Outcome {
        if self.budget == Budget::percent(0) {
            return Verdict::Unknown(GaveUp::OutOfBudget.log("a goal that ranges leave open"));
        }
        let mut blasted = None;
        let mut linear_tried = 0;
        for (position, &tactic) in schedule.iter().enumerate() {
            let outcome = match tactic {
                Tactic::Samples(rounds) => {
                    let found = (self.hunt)(self.budget.scale(rounds) as u32);
                    found.filter(self.confirms).map_or(GAVE_UP, Verdict::Refuted)
                }
                Tactic::Linear(steps) if steps <= linear_tried => continue,
                Tactic::Linear(_) => {
                    linear_tried = self.linear_steps(ranges, &schedule[position..]);
                    let steps = self.steps("linear reasoning", linear_tried);
                    linear::decide(self.graph, ranges, steps, self.confirms)
                }
                Tactic::SplitOnAmount(cases) => {
                    self.split_on_amount(ranges, self.budget.scale(cases))
                }
                Tactic::Exhaust(steps) if !self.may_exhaust(ranges, steps) => continue,
                Tactic::Exhaust(steps) => {
                    let steps = self.steps("trying every input", steps);
                    self.on_circuit(ranges, &mut blasted, exhaust::decide, &steps)
                }
                Tactic::Diagram(steps) => {
                    let steps = self.steps("a decision diagram", steps);
                    self.on_circuit(ranges, &mut blasted, diagram::decide, &steps)
                }
                Tactic::Sat(steps)
                    if let Some(Some(blasted)) = &blasted
                        && self.is_sat_futile(blasted, steps, &schedule[position + 1..]) =>
                {
                    continue;
                }
                Tactic::Sat(steps) => {
                    let steps = self.steps("the SAT solver", steps);
                    self.on_circuit(ranges, &mut blasted, sat::decide, &steps)
                }
            };
            match outcome {
                Verdict::Unknown(GaveUp::Unsupported) => linear_tried = u64::MAX,
                Verdict::Unknown(_) => {}
                decided => return decided,
            }
        }
        Verdict::Unknown(GaveUp::OutOfBudget.log("a goal that no tactic decides"))
    }

    fn steps(&self, work: &'static str, default: u64) -> Steps {
        Steps::new(work, self.budget, default)
    }

    /// Those of the first attempt in `schedule` that is worth its translation, or else of the last.
    fn linear_steps(&self, ranges: &Ranges, schedule: &[Tactic]) -> u64 {
        let translation = LINEAR_STEPS_PER_NODE * ranges.cone().len() as u64;
        let attempts = schedule.iter().filter_map(|&tactic| match tactic {
            Tactic::Linear(steps) => Some(steps),
            _ => None,
        });
        let is_worthwhile = |&steps: &u64| self.budget.scale(steps) >= translation;
        attempts.clone().find(is_worthwhile).or(attempts.max()).unwrap_or(0)
    }

    /// Whether its clauses would cost more than its search, and a `later` attempt does all it would.
    fn is_sat_futile(&self, blasted: &Blasted, steps: u64, later: &[Tactic]) -> bool {
        self.budget.scale(steps) < SAT_STEPS_PER_GATE * blasted.circuit.gates.len() as u64
            && later.iter().any(|it| matches!(it, Tactic::Sat(_)))
    }

    /// Spares building a circuit that has too many inputs.
    fn may_exhaust(&self, ranges: &Ranges, steps: u64) -> bool {
        let inputs = ranges.cone().iter().filter(|&&id| self.graph[id].operands().is_empty());
        let bits: u32 = inputs.map(|&id| ranges[id].unknown_bits().count_ones()).sum();
        exhaust::steps(bits as usize, 4 * ranges.cone().len()) <= self.budget.scale(steps)
    }

    fn on_circuit(
        &self,
        ranges: &Ranges,
        blasted: &mut Option<Option<Blasted>>,
        decide: fn(&circuit::Circuit, &Steps) -> circuit::Outcome,
        steps: &Steps,
    ) -> Outcome {
        let blast = || Blasted::new(self.graph, ranges, &self.steps("building a circuit", GATES));
        let Some(blasted) = blasted.get_or_insert_with(blast) else { return GAVE_UP };
        match decide(&blasted.circuit, steps) {
            Verdict::Proved(()) => Verdict::Proved(()),
            Verdict::Refuted(set) => {
                let input = blasted.input(&set);
                let is_confirmed = (self.confirms)(&input);
                debug_assert!(is_confirmed, "the circuit and the evaluator disagree on {input:?}");
                if is_confirmed { Verdict::Refuted(input) } else { GAVE_UP }
            }
            Verdict::Unknown(why) => Verdict::Unknown(why),
        }
    }

    /// With its amount fixed, a shift is mere wiring, and a product with a constant.
    fn split_on_amount(&mut self, ranges: &Ranges, most_cases: u64) -> Outcome {
        let Some(amount) = steering_amount(self.graph, ranges, most_cases) else { return GAVE_UP };
        let (least, most) =
            (ranges[amount].min(Sign::Unsigned), ranges[amount].max(Sign::Unsigned));
        let values =
            std::iter::successors(Some(least), |&value| (value < most).then(|| value.offset(1)));
        for value in values.filter(|&value| ranges[amount].contains(value)) {
            let is_value = self.graph.equal_to(amount, value);
            let goal = self.graph.and(&ranges.goal(), &is_value);
            match narrow(self.graph, goal).map(|ranges| self.run(&ranges, FOR_A_CASE)) {
                None | Some(Verdict::Proved(())) => {}
                Some(outcome) => return outcome,
            }
        }
        Verdict::Proved(())
    }
}

/// The earliest shift amount that has several values, but at most `most_cases`.
fn steering_amount(graph: &Graph, ranges: &Ranges, most_cases: u64) -> Option<Id> {
    let shifts = ranges
        .cone()
        .iter()
        .filter(|&&id| matches!(graph[id].kind, Kind::Binary(op) if op.is_shift()));
    let has_few_values = |&amount: &Id| {
        let spread = ranges[amount].max(Sign::Unsigned) - ranges[amount].min(Sign::Unsigned);
        spread.to_u64().is_some_and(|spread| (1..most_cases).contains(&spread))
    };
    shifts.map(|&id| graph[id].args[1]).filter(has_few_values).min()
}
