//! Binary decision diagrams. Sums, compares, masks and counts stay small at any width, where a SAT
//! solver has to learn every carry.
//!
//! The diagram is reduced and ordered, with complemented edges, and each gate becomes an if-then-else
//! of its operands' diagrams. Each edge denotes exactly its gate's function, so an output that is the
//! edge `FALSE` is never true. The form is canonical, so any other edge has a path to `TRUE`.

use rustc_hash::FxHashMap;

use super::Outcome;
use super::gates::{Circuit, Gate, Wire};
use crate::prove::{Cap, GaveUp, Steps, Verdict};

/// Twice the index of a node, plus one if it is negated.
type Edge = u32;

const FALSE: Edge = 0;
const TRUE: Edge = 1;

/// The recursion is as deep as there are inputs.
const INPUTS: Cap = Cap::new(2048, "inputs of a decision diagram");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    input: u32,
    /// Never negated, which makes the form unique.
    clear: Edge,
    set: Edge,
}

struct Diagram<'a> {
    nodes: Vec<Node>,
    unique: FxHashMap<Node, Edge>,
    computed: FxHashMap<[Edge; 3], Edge>,
    steps: &'a Steps,
}

/// Inputs are tested in the order of their numbers. A step is an if-then-else that is new.
pub fn decide(circuit: &Circuit, steps: &Steps) -> Outcome {
    if let Err(why) = INPUTS.check(circuit.inputs().count()) {
        return Verdict::Unknown(why);
    }
    let mut diagram = Diagram {
        nodes: vec![Node { input: u32::MAX, clear: FALSE, set: FALSE }],
        unique: FxHashMap::with_capacity_and_hasher(2 * circuit.gates.len(), Default::default()),
        computed: FxHashMap::with_capacity_and_hasher(2 * circuit.gates.len(), Default::default()),
        steps,
    };
    match diagram.build(circuit) {
        None => Verdict::Unknown(GaveUp::OutOfBudget),
        Some(FALSE) => Verdict::Proved(()),
        Some(output) => Verdict::Refuted(diagram.least_path(output)),
    }
}

impl Diagram<'_> {
    fn build(&mut self, circuit: &Circuit) -> Option<Edge> {
        let mut edges: Vec<Edge> = Vec::with_capacity(circuit.gates.len());
        let read = |edges: &[Edge], wire: Wire| edges[wire.gate()] ^ Edge::from(wire.is_negated());
        for gate in &circuit.gates {
            let read = |wire| read(&edges, wire);
            edges.push(match *gate {
                Gate::False => FALSE,
                Gate::Input(input) => self.node(input, FALSE, TRUE),
                Gate::And([a, b]) => self.choose(read(a), read(b), FALSE)?,
                Gate::Xor([a, b]) => self.choose(read(a), read(!b), read(b))?,
                Gate::Mux([a, b, c]) => self.choose(read(a), read(b), read(c))?,
                Gate::Majority([a, b, c]) => {
                    let either = self.choose(read(a), TRUE, read(b))?;
                    let both = self.choose(read(a), read(b), FALSE)?;
                    self.choose(read(c), either, both)?
                }
            });
        }
        Some(read(&edges, circuit.output))
    }

    fn node(&mut self, input: u32, clear: Edge, set: Edge) -> Edge {
        if clear == set {
            return clear;
        }
        let negation = clear & 1;
        let node = Node { input, clear: clear ^ negation, set: set ^ negation };
        let edge = *self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            2 * (self.nodes.len() as Edge - 1)
        });
        edge ^ negation
    }

    fn top(&self, edge: Edge) -> u32 {
        self.nodes[edge as usize / 2].input
    }

    /// What `edge` is with `input` clear, and with it set.
    fn halves(&self, edge: Edge, input: u32) -> (Edge, Edge) {
        let node = self.nodes[edge as usize / 2];
        if node.input == input {
            (node.clear ^ edge & 1, node.set ^ edge & 1)
        } else {
            (edge, edge)
        }
    }

    fn choose(&mut self, mut condition: Edge, mut yes: Edge, mut no: Edge) -> Option<Edge> {
        if condition & 1 == 1 {
            (condition, yes, no) = (condition ^ 1, no, yes);
        }
        if condition == FALSE {
            return Some(no);
        }
        if yes & !1 == condition {
            yes = TRUE ^ yes & 1;
        }
        if no & !1 == condition {
            no &= 1;
        }
        if yes == no {
            return Some(yes);
        }
        let negation = no & 1;
        (yes, no) = (yes ^ negation, no ^ negation);
        if (yes, no) == (TRUE, FALSE) {
            return Some(condition ^ negation);
        }
        if let Some(edge) = self.computed.get(&[condition, yes, no]) {
            return Some(edge ^ negation);
        }
        self.steps.spend(1).ok()?;
        let input = self.top(condition).min(self.top(yes)).min(self.top(no));
        let (c, y, n) =
            (self.halves(condition, input), self.halves(yes, input), self.halves(no, input));
        let (clear, set) = (self.choose(c.0, y.0, n.0)?, self.choose(c.1, y.1, n.1)?);
        let edge = self.node(input, clear, set);
        self.computed.insert([condition, yes, no], edge);
        Some(edge ^ negation)
    }

    /// Inputs that make `edge` true, each set only where it must be.
    fn least_path(&self, mut edge: Edge) -> Vec<u32> {
        let mut inputs = Vec::new();
        while edge != TRUE {
            let input = self.top(edge);
            let (clear, set) = self.halves(edge, input);
            if clear == FALSE {
                inputs.push(input);
            }
            edge = if clear == FALSE { set } else { clear };
        }
        inputs
    }
}
