//! Integer operations, as in the Language Reference. A broken flag gives poison.

use super::{Datum, Ran, Stop, defined};
use crate::program::{Binary, Cast, Flag, wrap};

pub fn unsigned(number: i128, bits: u32) -> i128 {
    number & ((1 << bits) - 1)
}

pub fn floor_div(a: i128, b: i128) -> i128 {
    (a * b.signum()).div_euclid(b.abs())
}

pub fn ceil_div(a: i128, b: i128) -> i128 {
    -floor_div(-a, b)
}

pub fn binary(op: Binary, flags: &[Flag], bits: u32, a: Datum, b: Datum) -> Ran<Datum> {
    use Binary::*;
    let is_signed_division = matches!(op, DivS | RemS | CeilDivS | FloorDivS);
    if is_signed_division || matches!(op, DivU | RemU | CeilDivU) {
        let may_be_least = a.is_none_or(|a| a == -1 << (bits - 1));
        if defined(b)? == 0 || is_signed_division && may_be_least && b == Some(-1) {
            return Err(Stop::Undefined("a division by zero, or one that overflows"));
        }
    }
    let Some((a, b)) = a.zip(b) else { return Ok(None) };
    let (ua, ub) = (unsigned(a, bits), unsigned(b, bits));
    if matches!(op, Shl | ShrS | ShrU) && ub >= bits.into() {
        return Ok(None);
    }
    let without_bound = |a: i128, b: i128| match op {
        Add => a + b,
        Sub => a - b,
        // Only a product of two unsigned 64-bit numbers can pass 127 bits, and it overflows anyway.
        Mul => a.saturating_mul(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << ub,
        ShrS | ShrU => a >> ub,
        DivS | DivU => a / b,
        RemS | RemU => a % b,
        CeilDivS | CeilDivU => ceil_div(a, b),
        FloorDivS => floor_div(a, b),
        MinS | MinU => a.min(b),
        MaxS | MaxU => a.max(b),
    };
    let is_unsigned = matches!(op, ShrU | DivU | RemU | CeilDivU | MinU | MaxU);
    let (left, right) = if is_unsigned { (ua, ub) } else { (a, b) };
    let result = without_bound(left, right);
    let is_kept = |flag: &Flag| match flag {
        Flag::Nsw => result == wrap(result, bits),
        Flag::Nuw => without_bound(ua, ub) == unsigned(result, bits),
        Flag::Exact if matches!(op, ShrS | ShrU) => result << ub == left,
        Flag::Exact => result * right == left,
        Flag::Disjoint => a & b == 0,
        Flag::Nneg => unreachable!("only a cast has this flag"),
    };
    Ok(flags.iter().all(is_kept).then_some(result))
}

pub fn cast(cast: Cast, flags: &[Flag], from: u32, to: u32, number: i128) -> Datum {
    let is_kept = |flag: &Flag| match flag {
        Flag::Nsw => number == wrap(number, to),
        Flag::Nuw => unsigned(number, from) == unsigned(number, to),
        Flag::Nneg => number >= 0,
        Flag::Exact | Flag::Disjoint => unreachable!("no cast has this flag"),
    };
    let result =
        if matches!(cast, Cast::ExtU | Cast::IndexU) { unsigned(number, from) } else { number };
    flags.iter().all(is_kept).then_some(result)
}

pub fn compare(predicate: &str, bits: u32, a: i128, b: i128) -> bool {
    let (ua, ub) = (unsigned(a, bits), unsigned(b, bits));
    match predicate {
        "eq" => a == b,
        "ne" => a != b,
        "slt" => a < b,
        "sle" => a <= b,
        "sgt" => a > b,
        "sge" => a >= b,
        "ult" => ua < ub,
        "ule" => ua <= ub,
        "ugt" => ua > ub,
        "uge" => ua >= ub,
        _ => unreachable!("the reader knows no other predicate"),
    }
}
