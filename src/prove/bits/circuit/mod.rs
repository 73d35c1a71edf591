//! A goal as a circuit on single bits, and three ways to decide one.
//!
//! # Model
//!
//! The circuit has an input for each bit of a variable that the ranges leave unknown, and one output,
//! which is true exactly where the goal holds. `words` builds each total operator from gates.
//!
//! # Why it is sound
//!
//! The ranges hold on every input that meets the goal, so fixing a variable's known bits loses no
//! such input. A known bit of any other node becomes a constant for its users, and the output demands
//! that the gates really compute it, so no input is gained either. A circuit whose output is never
//! true therefore shows that the goal never holds.

pub mod diagram;
pub mod exhaust;
mod gates;
pub mod sat;
#[cfg(test)]
mod tests;
mod words;

use smallvec::SmallVec;

pub use gates::Circuit;
use gates::{Gate, Gates, Wire};
use words::Word;

use super::graph::{Graph, Id, Kind};
use super::range::Ranges;
use super::{BinOp, Input, Int, Var};
use crate::prove::{Steps, Verdict};

/// That the output is never true, or the inputs to set so that it is.
pub type Outcome = Verdict<(), Vec<u32>>;

pub struct Blasted {
    pub circuit: Circuit,
    /// What each input of the circuit is, by its number.
    pins: Vec<Pin>,
    /// The bits of the variables that are no inputs, since the goal fixes them.
    fixed: Input,
}

/// A bit of a variable, or with `None` whether it is poison.
type Pin = (Var, Option<u32>);

impl Blasted {
    /// The circuit that is true on the inputs where the goal of `ranges` holds. Each gate takes a
    /// step, and the result is `None` if they run out.
    pub fn new(graph: &Graph, ranges: &Ranges, steps: &Steps) -> Option<Self> {
        let (pins, fixed) = pins(graph, ranges);
        let mut gates = Gates::new();
        let mut words = vec![Word::new(); graph.len()];
        for &id in ranges.cone() {
            if let Kind::Bits(_) | Kind::IsPoison(_) = graph[id].kind {
                let ones = ranges[id].ones();
                words[id.index()] =
                    (0..ones.width()).map(|bit| Wire::constant(ones.bit(bit))).collect();
            }
        }
        for (&(id, bit), number) in pins.iter().zip(0..) {
            words[id.index()][bit as usize] = gates.add(Gate::Input(number));
        }
        let (mut output, mut counted) = (Wire::TRUE, 0);
        for &id in ranges.cone() {
            let node = &graph[id];
            if let Kind::Bits(_) | Kind::IsPoison(_) = node.kind {
                continue;
            }
            let args: SmallVec<[Word; 3]> =
                node.operands().iter().map(|arg| words[arg.index()].clone()).collect();
            let mut word = node.apply(&mut gates, &args);
            // A known bit is demanded once, and is a constant to all that use it. The goal is one.
            let (ones, known) = (ranges[id].ones(), ranges[id].ones() | ranges[id].zeros());
            for (wire, bit) in word.iter_mut().zip(0..).filter(|&(_, bit)| known.bit(bit)) {
                output = gates.and(output, wire.negated_if(!ones.bit(bit)));
                *wire = Wire::constant(ones.bit(bit));
            }
            words[id.index()] = word;
            steps.spend(gates.len() - counted).ok()?;
            counted = gates.len();
        }
        let pin = |(id, bit): (Id, u32)| match graph[id].kind {
            Kind::Bits(var) => (var, Some(bit)),
            Kind::IsPoison(var) => (var, None),
            _ => unreachable!("only variables have pins"),
        };
        Some(Self {
            circuit: gates.feeding(output),
            pins: pins.into_iter().map(pin).collect(),
            fixed,
        })
    }

    /// The values of the variables when just these inputs of the circuit are set.
    pub fn input(&self, set: &[u32]) -> Input {
        let mut input = self.fixed.clone();
        for &(var, bit) in set.iter().map(|&number| &self.pins[number as usize]) {
            let value = input
                .get(var)
                .zip(bit)
                .map(|(value, bit)| value | Int::power_of_two(var.width, bit));
            input.set(var, value);
        }
        input
    }
}

/// The unknown bits of the variables, and the values with only the known ones.
///
/// They come in the order that keeps decision diagrams small: what steers first, then the bits that
/// meet in a sum or a compare side by side, from the highest down.
fn pins(graph: &Graph, ranges: &Ranges) -> (Vec<(Id, u32)>, Input) {
    const STEERS: i64 = 1 << 20;
    let mut offsets: Vec<Option<i64>> = vec![None; graph.len()];
    for &id in ranges.cone().iter().rev() {
        let node = &graph[id];
        let own = if node.width == 1 { 0 } else { offsets[id.index()].unwrap_or(0) };
        let amount =
            || graph.as_constant(node.args[1]).map_or(0, |amount| amount.shift_amount().into());
        for (position, arg) in node.operands().iter().enumerate() {
            let offset = match (node.kind, position) {
                (Kind::Binary(op), 1) if op.is_shift() => STEERS,
                (Kind::Binary(BinOp::Shl), _) => own + amount(),
                (Kind::Binary(BinOp::LShr | BinOp::AShr), _) => own - amount(),
                (Kind::Overflows(..), _) => continue,
                _ => own,
            };
            let slot = &mut offsets[arg.index()];
            if slot.is_none() || offset >= STEERS / 2 {
                *slot = Some(offset);
            }
        }
    }
    let mut pins = Vec::new();
    let mut fixed = Input::default();
    for &id in ranges.cone() {
        let bounds = &ranges[id];
        match graph[id].kind {
            Kind::Bits(var) => fixed.set(var, fixed.get(var).map(|_| bounds.ones())),
            Kind::IsPoison(var) if bounds.ones().is_one() => fixed.set(var, None),
            Kind::IsPoison(_) => {}
            _ => continue,
        }
        let known = bounds.ones() | bounds.zeros();
        pins.extend((0..known.width()).filter(|&bit| !known.bit(bit)).map(|bit| (id, bit)));
    }
    pins.sort_by_key(|&(id, bit)| {
        let offset =
            if graph[id].width == 1 { 4 * STEERS } else { offsets[id.index()].unwrap_or(0) };
        (-offset - i64::from(bit), id)
    });
    (pins, fixed)
}
