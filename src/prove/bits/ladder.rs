//! The order in which the ways to decide a goal are tried: cheap and likely ones first.

use super::circuit::{Blasted, diagram, exhaust, sat};
use super::graph::{Graph, Id, Kind};
use super::range::Ranges;
use super::{BinOp, Input, linear};
use crate::prove::integer::Steps;
use crate::prove::{Budget, GaveUp, Verdict};

/// That a goal never holds, or an input on which it does.
pub type Outcome = Verdict<(), Input>;

/// A way to decide a goal, with its steps under the default budget.
#[derive(Clone, Copy, Debug)]
pub enum Rung {
    Linear(u64),
    Exhaust(u64),
    Diagram(u64),
    Sat(u64),
}

const MOST_GATES: u64 = 60_000;

const FOR_ARITHMETIC: &[Rung] = &[
    Rung::Linear(8_000),
    Rung::Exhaust(150_000),
    Rung::Diagram(20_000),
    Rung::Linear(100_000),
    Rung::Exhaust(4_000_000),
    Rung::Sat(400_000),
];

const FOR_BITS: &[Rung] = &[
    Rung::Exhaust(30_000),
    Rung::Diagram(20_000),
    Rung::Linear(8_000),
    Rung::Exhaust(500_000),
    Rung::Sat(60_000),
    Rung::Linear(100_000),
    Rung::Exhaust(4_000_000),
    Rung::Diagram(150_000),
    Rung::Sat(400_000),
];

/// Bounds on the inputs where `goal` holds, on a graph simplified by them. `None` if there are none.
pub fn narrow(graph: &mut Graph, goal: Id) -> Option<Ranges> {
    let ranges = Ranges::assuming(graph, goal, &[])?;
    match graph.specialize(ranges.cone(), |id| ranges[id].as_constant()) {
        Some(goal) => Ranges::assuming(graph, goal, &[]),
        None => Some(ranges),
    }
}

/// The rungs that suit a goal.
pub fn rungs(graph: &Graph, ranges: &Ranges) -> &'static [Rung] {
    let mixes_bits = |&id: &Id| {
        let node = &graph[id];
        let is_variable = graph.as_constant(node.args[1]).is_none();
        match node.kind {
            Kind::Binary(BinOp::And | BinOp::Or | BinOp::Xor) => node.width > 1 && is_variable,
            Kind::Binary(op) | Kind::Overflows(op, _) => op.is_shift() && is_variable,
            Kind::Unary(_) => true,
            _ => false,
        }
    };
    if ranges.cone().iter().any(mixes_bits) { FOR_BITS } else { FOR_ARITHMETIC }
}

/// Decides the goal of `ranges`. An input is given only if `confirms` accepts it.
pub fn climb(
    graph: &Graph,
    ranges: &Ranges,
    rungs: &[Rung],
    budget: Budget,
    confirms: &dyn Fn(&Input) -> bool,
) -> Outcome {
    let blasted =
        std::cell::LazyCell::new(|| Blasted::new(graph, ranges, budget.scale(MOST_GATES) as usize));
    let on_circuit = |decide: fn(&_, u64) -> _, steps| {
        let Some(blasted) = &*blasted else { return Verdict::Unknown(GaveUp::OutOfBudget) };
        match decide(&blasted.circuit, budget.scale(steps)) {
            Verdict::Proved(()) => Verdict::Proved(()),
            Verdict::Refuted::<_, Vec<u32>>(set) => {
                let input = blasted.input(&set);
                debug_assert!(
                    confirms(&input),
                    "the circuit and the evaluator disagree on {input:?}"
                );
                if confirms(&input) {
                    Verdict::Refuted(input)
                } else {
                    Verdict::Unknown(GaveUp::Unsupported)
                }
            }
            Verdict::Unknown(why) => Verdict::Unknown(why),
        }
    };
    let mut is_beyond_linear = false;
    for &rung in rungs {
        let outcome = match rung {
            Rung::Linear(_) if is_beyond_linear => continue,
            Rung::Linear(steps) => {
                linear::decide(graph, ranges, Steps::new(budget, steps), confirms)
            }
            Rung::Exhaust(steps) => on_circuit(exhaust::decide, steps),
            Rung::Diagram(steps) => on_circuit(diagram::decide, steps),
            Rung::Sat(steps) => on_circuit(sat::decide, steps),
        };
        match outcome {
            Verdict::Unknown(why) => is_beyond_linear |= why == GaveUp::Unsupported,
            decided => return decided,
        }
    }
    Verdict::Unknown(GaveUp::OutOfBudget)
}
