//! A circuit of gates, with constants propagated and equal gates shared.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    fn without_negation(self) -> Self {
        Self(self.0 & !1)
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    /// Numbered by the circuit's maker.
    Input(u32),
    And([Wire; 2]),
    Xor([Wire; 2]),
    /// The second where the first is true, and else the third.
    Mux([Wire; 3]),
    Majority([Wire; 3]),
}

impl Gate {
    pub fn wires(&self) -> &[Wire] {
        match self {
            Self::False | Self::Input(_) => &[],
            Self::And(wires) | Self::Xor(wires) => wires,
            Self::Mux(wires) | Self::Majority(wires) => wires,
        }
    }
}

/// Each gate comes after those that feed it.
pub struct Gates {
    gates: Vec<Gate>,
    known: FxHashMap<Gate, Wire>,
}

impl Gates {
    pub fn new() -> Self {
        Self { gates: vec![Gate::False], known: FxHashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.gates.len()
    }

    pub fn add(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Wire(2 * (self.gates.len() as u32 - 1))
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::FALSE, _) => Wire::FALSE,
            (Wire::TRUE, b) => b,
            (a, b) if a == b => a,
            (a, b) if a == !b => Wire::FALSE,
            (a, b) => self.add(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let gate = match (a.min(b).without_negation(), a.max(b).without_negation()) {
            (Wire::FALSE, b) => b,
            (a, b) if a == b => Wire::FALSE,
            (a, b) => self.add(Gate::Xor([a, b])),
        };
        gate.negated_if(a.is_negated() != b.is_negated())
    }

    pub fn mux(&mut self, condition: Wire, yes: Wire, no: Wire) -> Wire {
        if condition.is_negated() {
            self.mux(!condition, no, yes)
        } else if condition == Wire::FALSE || yes == no {
            no
        } else if yes.is_negated() {
            !self.mux(condition, !yes, !no)
        } else if yes == !no {
            self.xor(condition, no)
        } else if yes == Wire::FALSE {
            self.and(!condition, no)
        } else if yes == condition {
            self.or(condition, no)
        } else if no == Wire::FALSE || no == condition {
            self.and(condition, yes)
        } else if no == Wire::TRUE || no == !condition {
            self.or(!condition, yes)
        } else {
            self.add(Gate::Mux([condition, yes, no]))
        }
    }

    pub fn majority(&mut self, mut wires: [Wire; 3]) -> Wire {
        wires.sort_unstable();
        match wires {
            [a, b, _] | [_, a, b] if a == b => a,
            [a, b, c] | [c, a, b] if a == !b => c,
            [Wire::FALSE, a, b] => self.and(a, b),
            [Wire::TRUE, a, b] => self.or(a, b),
            [a, ..] if a.is_negated() => !self.add(Gate::Majority(wires.map(Wire::not))),
            _ => self.add(Gate::Majority(wires)),
        }
    }

    /// Only the gates that feed `output`.
    pub fn feeding(&self, output: Wire) -> Circuit {
        let mut is_used = vec![false; output.gate() + 1];
        is_used[0] = true;
        is_used[output.gate()] = true;
        for index in (0..is_used.len()).rev() {
            if is_used[index] {
                self.gates[index].wires().iter().for_each(|wire| is_used[wire.gate()] = true);
            }
        }
        let mut gates = Vec::new();
        let mut places = vec![0; is_used.len()];
        let moved = |places: &[u32], wire: Wire| {
            Wire(2 * places[wire.gate()]).negated_if(wire.is_negated())
        };
        for index in (0..is_used.len()).filter(|&index| is_used[index]) {
            places[index] = gates.len() as u32;
            let moved = |wire| moved(&places, wire);
            gates.push(match self.gates[index] {
                Gate::And(wires) => Gate::And(wires.map(moved)),
                Gate::Xor(wires) => Gate::Xor(wires.map(moved)),
                Gate::Mux(wires) => Gate::Mux(wires.map(moved)),
                Gate::Majority(wires) => Gate::Majority(wires.map(moved)),
                leaf => leaf,
            });
        }
        Circuit { gates, output: moved(&places, output) }
    }
}

/// The question whether some inputs make the output true.
pub struct Circuit {
    pub gates: Vec<Gate>,
    pub output: Wire,
}

impl Circuit {
    pub fn inputs(&self) -> impl Iterator<Item = u32> {
        self.gates
            .iter()
            .filter_map(|gate| if let Gate::Input(input) = gate { Some(*input) } else { None })
    }
}
