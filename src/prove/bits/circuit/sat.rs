//! The last resort: a SAT solver on the circuit's clauses.
//!
//! Tseitin's encoding gives each gate a variable, with clauses that make it the gate's output, and one
//! more clause asserts the circuit's output. So the clauses are unsatisfiable exactly if that output
//! is never true. The solver, batsat, is trusted when it says so: no certificate is checked.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

use super::Outcome;
use super::gates::{Circuit, Gate, Wire};
use crate::prove::{Steps, Verdict, checkpoint};

/// Conflicts between two looks at the work done, unless the circuit is large.
const SLICE: u64 = 100;
/// What a conflict costs beside its propagations, in propagations.
const CONFLICT_COST: u64 = 30;

#[derive(Default)]
struct Pause {
    conflicts_left: u64,
}

impl Callbacks for Pause {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.conflicts_left = self.conflicts_left.saturating_sub(1);
        }
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0
    }
}

/// A step is a propagation, which takes much the same time in a circuit of any size.
pub fn decide(circuit: &Circuit, steps: &Steps) -> Outcome {
    let options = SolverOpts { min_learnts_lim: 5000, ..SolverOpts::default() };
    let mut solver = Solver::new(options, Pause::default());
    let vars: Vec<_> = circuit.gates.iter().map(|_| solver.new_var_default()).collect();
    let literal = |wire: Wire| Lit::new(vars[wire.gate()], !wire.is_negated());
    let mut buffer = Vec::new();
    let mut add = |clause: &[Lit]| {
        buffer.clear();
        buffer.extend(clause);
        solver.add_clause_reuse(&mut buffer);
    };
    add(&[literal(circuit.output)]);
    for (gate, &var) in circuit.gates.iter().zip(&vars).rev() {
        define(gate, Lit::new(var, true), literal, &mut add);
    }
    let (slice, mut counted) = (SLICE.min(1 + steps.left() / circuit.gates.len() as u64), 0);
    loop {
        let done = solver.num_propagations() + CONFLICT_COST * solver.num_conflicts();
        if let Err(why) = steps.spend((done - counted) as usize) {
            return Verdict::Unknown(why);
        }
        counted = done;
        checkpoint();
        solver.cb_mut().conflicts_left = slice;
        let result = solver.solve_limited(&[]);
        if result == lbool::FALSE || !solver.is_ok() {
            return Verdict::Proved(());
        }
        if result == lbool::TRUE {
            let set = circuit.gates.iter().zip(&vars).filter_map(|(gate, &var)| match gate {
                Gate::Input(input) if solver.value_var(var) == lbool::TRUE => Some(*input),
                _ => None,
            });
            return Verdict::Refuted(set.collect());
        }
    }
}

/// The clauses that make `out` the output of `gate`.
fn define(gate: &Gate, out: Lit, literal: impl Fn(Wire) -> Lit, add: &mut impl FnMut(&[Lit])) {
    match *gate {
        Gate::False => add(&[!out]),
        Gate::Input(_) => {}
        Gate::And(wires) => {
            let [a, b] = wires.map(literal);
            add(&[!out, a]);
            add(&[!out, b]);
            add(&[out, !a, !b]);
        }
        Gate::Xor(wires) => {
            let [a, b] = wires.map(literal);
            [[!out, a, b], [!out, !a, !b], [out, !a, b], [out, a, !b]]
                .iter()
                .for_each(|clause| add(clause));
        }
        Gate::Mux(wires) => {
            let [condition, yes, no] = wires.map(literal);
            for (out, yes, no) in [(!out, yes, no), (out, !yes, !no)] {
                [[out, !condition, yes], [out, condition, no], [out, yes, no]]
                    .iter()
                    .for_each(|clause| add(clause));
            }
        }
        Gate::Majority(wires) => {
            let [a, b, c] = wires.map(literal);
            for (x, y) in [(a, b), (a, c), (b, c)] {
                add(&[!out, x, y]);
                add(&[out, !x, !y]);
            }
        }
    }
}
