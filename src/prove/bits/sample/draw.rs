//! Where points start: at the values where folds go wrong.

use fastrand::Rng;

use super::Samples;
use crate::prove::bits::{Column, Int, POINTS, Sign};

/// At the first points all variables are small, so that no flag is broken there.
const TAME_POINTS: usize = 10;
/// At each of the last points one variable is poison, if it may be.
const POISON_POINTS: usize = 3;

impl Samples {
    pub(super) fn draw(&mut self) {
        let mut drawn: Vec<Column> = Vec::new();
        for step in &mut self.steps {
            let Some(var) = step.term.as_variable() else { continue };
            let rng = &mut self.rng;
            let poison_point = POINTS - 1 - drawn.len() % POISON_POINTS;
            step.column = Column::from_fn(var.width, |point| match point {
                0 => Some(Int::zero(var.width)),
                1..TAME_POINTS => Some(Int::new(var.width, rng.u64(..2 * point as u64))),
                _ if point == poison_point && var.may_be_poison => None,
                _ if !drawn.is_empty() && rng.u8(..4) == 0 => {
                    let other = drawn[rng.usize(..drawn.len())].bits(point);
                    Some(near(other, var.width, rng))
                }
                _ => Some(notable(var.width, &self.constants, rng)),
            });
            drawn.push(step.column.clone());
        }
    }
}

/// An edge value, a constant in sight, or any number.
pub(super) fn notable(width: u32, constants: &[Int], rng: &mut Rng) -> Int {
    let nudge = rng.i64(-1..=1);
    match rng.u8(..16) {
        0..5 if !constants.is_empty() => near(constants[rng.usize(..constants.len())], width, rng),
        0 | 5 | 6 => Int::zero(width).offset(nudge),
        1 | 7 | 8 => Int::least(width, Sign::Signed).offset(nudge),
        2 | 9 => Int::new(width, rng.u64(..=u64::from(width))),
        10 => Int::power_of_two(width, rng.u32(..width)).offset(nudge),
        11 => (-Int::power_of_two(width, rng.u32(..width))).offset(nudge),
        3 | 12 | 13 => any(width, rng).ashr(rng.u32(..width)),
        _ => any(width, rng),
    }
}

fn near(value: Int, width: u32, rng: &mut Rng) -> Int {
    let value = value.resize(if rng.bool() { Sign::Signed } else { Sign::Unsigned }, width);
    match rng.u8(..8) {
        0 => -value,
        1 => !value,
        2 | 3 => value.offset(1),
        4 => value.offset(-1),
        _ => value,
    }
}

pub(super) fn any(width: u32, rng: &mut Rng) -> Int {
    if width <= 64 {
        return Int::new(width, rng.u64(..));
    }
    Int::from_u256(width, ethnum::U256::from_words(rng.u128(..), rng.u128(..)))
}
