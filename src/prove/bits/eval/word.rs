//! Arithmetic on integers of at most 64 bits, held in a `u64` whose higher bits are zero.

use crate::prove::bits::{BinOp, Sign};

#[inline(always)]
pub fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

#[inline(always)]
pub fn signed(width: u32, a: u64) -> i64 {
    ((a << (64 - width)) as i64) >> (64 - width)
}

/// As `Int::binary`.
#[inline(always)]
pub fn binary(op: BinOp, width: u32, a: u64, b: u64) -> u64 {
    let result = match op {
        BinOp::Add => a.wrapping_add(b),
        BinOp::Sub => a.wrapping_sub(b),
        BinOp::Mul => a.wrapping_mul(b),
        BinOp::UDiv | BinOp::SDiv if b == 0 => 0,
        BinOp::URem | BinOp::SRem if b == 0 => a,
        BinOp::UDiv => a / b,
        BinOp::URem => a % b,
        BinOp::SDiv => signed(width, a).wrapping_div(signed(width, b)) as u64,
        BinOp::SRem => signed(width, a).wrapping_rem(signed(width, b)) as u64,
        BinOp::Shl | BinOp::LShr if b >= 64 => 0,
        BinOp::Shl => a << b,
        BinOp::LShr => a >> b,
        BinOp::AShr => (signed(width, a) >> b.min(63)) as u64,
        BinOp::And => a & b,
        BinOp::Or => a | b,
        BinOp::Xor => a ^ b,
    };
    result & mask(width)
}

/// As `Int::overflows`.
#[inline(always)]
pub fn overflows(op: BinOp, sign: Sign, width: u32, a: u64, b: u64) -> bool {
    // At the top of the word, the machine's overflow is that of the width.
    let (x, y) = (a << (64 - width), b << (64 - width));
    match (op, sign) {
        (BinOp::Add, Sign::Unsigned) => x.overflowing_add(y).1,
        (BinOp::Sub, Sign::Unsigned) => x < y,
        (BinOp::Mul, Sign::Unsigned) => x.overflowing_mul(b).1,
        (BinOp::Add, Sign::Signed) => (x as i64).overflowing_add(y as i64).1,
        (BinOp::Sub, Sign::Signed) => (x as i64).overflowing_sub(y as i64).1,
        (BinOp::Mul, Sign::Signed) => (x as i64).overflowing_mul(signed(width, b)).1,
        _ => binary(BinOp::right_shift(sign), width, binary(BinOp::Shl, width, a, b), b) != a,
    }
}
