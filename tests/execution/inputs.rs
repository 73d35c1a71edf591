//! The arguments with which a program is run.

use fastrand::Rng;

use crate::generate::Program;
use crate::program::wrap;

const RUNS_AT_EACH_WIDTH: u64 = 32;

pub const MOST_IN_A_BLOCK: i128 = 8;
pub const MOST_IN_A_GRID: i128 = 4;
pub const THREADS: i128 = MOST_IN_A_GRID * MOST_IN_A_BLOCK;

#[derive(Clone)]
pub struct Input {
    pub index_bits: u32,
    pub thread: i128,
    pub arguments: Vec<i128>,
}

pub fn inputs(program: &Program) -> Vec<Input> {
    let widths = program.index_bits.map_or(vec![32, 64], |bits| vec![bits]);
    let runs =
        widths.into_iter().flat_map(|bits| (0..RUNS_AT_EACH_WIDTH).map(move |run| (bits, run)));
    runs.map(|(index_bits, run)| input(program, index_bits, run)).collect()
}

fn input(program: &Program, index_bits: u32, run: u64) -> Input {
    let mut rng = Rng::with_seed(program.seed << 16 | run << 8 | u64::from(index_bits));
    let argument = |&parameter| {
        let bits = program.function.ty(parameter).bits(index_bits);
        // One run in four has only small positive arguments, with which nearly all is defined.
        let number = match if run.is_multiple_of(4) { 0 } else { rng.u32(..10) } {
            0 | 1 => rng.i128(1..12),
            2 | 3 => rng.i128(-9..9),
            4 | 5 => rng.choice(&program.numbers).unwrap() + rng.i128(-1..=1),
            6 => {
                (1 << rng.choice([bits - 1, bits - 1, bits / 2, bits.saturating_sub(3)]).unwrap())
                    + rng.i128(-2..=1)
            }
            _ => wrap(rng.i128(..), bits) >> rng.u32(..=bits * 3 / 4),
        };
        wrap(number, bits)
    };
    let arguments = program.function.body.arguments.iter().map(argument).collect();
    Input { index_bits, thread: rng.i128(0..THREADS), arguments }
}
