//! Tries every input, hundreds at a time. Nothing is faster for small products and quotients.
//!
//! The points are numbered, and input `i` of the circuit takes bit `i` of the point's number, so the
//! blocks together hold every assignment. It starts only if there are steps for all of them.

use std::array::from_fn;

use super::Outcome;
use super::gates::{Circuit, Gate, Wire};
use crate::prove::{Steps, Verdict, checkpoint};

const WORDS: usize = 8;
/// The inputs that vary within a block.
const INNER: usize = 6 + WORDS.ilog2() as usize;

type Block = [u64; WORDS];

/// A step is one gate on one block of inputs.
pub fn steps(inputs: usize, gates: usize) -> u64 {
    (gates as u64).saturating_mul(1 << inputs.saturating_sub(INNER).min(63))
}

pub fn decide(circuit: &Circuit, allowed: &Steps) -> Outcome {
    let inputs: Vec<u32> = circuit.inputs().collect();
    let outer = inputs.len().saturating_sub(INNER);
    let needed = usize::try_from(steps(inputs.len(), circuit.gates.len())).unwrap_or(usize::MAX);
    if let Err(why) = allowed.spend(needed) {
        return Verdict::Unknown(why);
    }
    let mut values: Vec<Block> = vec![[0; WORDS]; circuit.gates.len()];
    let read = |values: &[Block], wire: Wire| -> Block {
        let (block, flip) = (&values[wire.gate()], 0u64.wrapping_sub(wire.is_negated().into()));
        from_fn(|i| block[i] ^ flip)
    };
    for block in 0..1u64 << outer {
        checkpoint();
        let mut position = 0;
        for (index, gate) in circuit.gates.iter().enumerate() {
            let read = |wire| read(&values, wire);
            values[index] = match *gate {
                Gate::False => continue,
                Gate::Input(_) => {
                    position += 1;
                    pattern(position - 1, block)
                }
                Gate::And([a, b]) => {
                    let (a, b) = (read(a), read(b));
                    from_fn(|i| a[i] & b[i])
                }
                Gate::Xor([a, b]) => {
                    let (a, b) = (read(a), read(b));
                    from_fn(|i| a[i] ^ b[i])
                }
                Gate::Mux([a, b, c]) => {
                    let (a, b, c) = (read(a), read(b), read(c));
                    from_fn(|i| a[i] & b[i] | !a[i] & c[i])
                }
                Gate::Majority([a, b, c]) => {
                    let (a, b, c) = (read(a), read(b), read(c));
                    from_fn(|i| a[i] & b[i] | (a[i] | b[i]) & c[i])
                }
            };
        }
        let output = read(&values, circuit.output);
        if let Some(word) = output.iter().position(|&word| word != 0) {
            let point =
                block << INNER | (word as u64) << 6 | u64::from(output[word].trailing_zeros());
            let set = inputs.iter().enumerate().filter(|&(position, _)| point >> position & 1 == 1);
            return Verdict::Refuted(set.map(|(_, &input)| input).collect());
        }
    }
    Verdict::Proved(())
}

/// Bit `position` of each point's number.
fn pattern(position: usize, block: u64) -> Block {
    from_fn(|word| match position {
        0..6 => !(u64::MAX / ((1 << (1 << position)) + 1)),
        _ => 0u64.wrapping_sub((block * WORDS as u64 + word as u64) >> (position - 6) & 1),
    })
}
