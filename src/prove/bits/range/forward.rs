//! Bounds on a result, from those of its operands.

use super::{Bounds, Draft, Interval};
use crate::prove::bits::{BinOp, Int, Sign, UnOp};

pub(super) fn binary(op: BinOp, a: &Bounds, b: &Bounds) -> Draft {
    if let (Some(a), Some(b)) = (a.as_constant(), b.as_constant()) {
        return Draft::constant(a.binary(op, b));
    }
    let mut result = Draft::empty(a.width());
    for x in a.pieces() {
        b.pieces().for_each(|y| result.include(interval(op, x, y)));
    }
    let (zeros, ones) = bits(op, a, b);
    result.with_bits(zeros, ones)
}

fn everything(width: u32) -> Interval {
    (Int::zero(width), Int::all_ones(width))
}

pub(super) fn negated_if(is_negated: bool, (low, high): Interval) -> Interval {
    if is_negated { (-high, -low) } else { (low, high) }
}

pub(super) fn magnitudes(piece: Interval) -> Interval {
    negated_if(piece.0.is_negative(), piece)
}

/// A wrapped range of results. Where the sign matters, each operand lies within one half.
fn interval(op: BinOp, x: Interval, y: Interval) -> Interval {
    let width = x.0.width();
    let zero = Int::zero(width);
    let signs_differ = x.0.is_negative() != y.0.is_negative();
    match op {
        BinOp::Add | BinOp::Sub if (x.1 - x.0).overflows(BinOp::Add, Sign::Unsigned, y.1 - y.0) => {
            everything(width)
        }
        BinOp::Add => (x.0 + y.0, x.1 + y.1),
        BinOp::Sub => (x.0 - y.1, x.1 - y.0),
        BinOp::Mul | BinOp::Shl => {
            let is_shift = op == BinOp::Shl;
            let (m, n) = (magnitudes(x), if is_shift { y } else { magnitudes(y) });
            let is_negated = if is_shift { x.0.is_negative() } else { signs_differ };
            let high = m.1.checked(op, Sign::Unsigned, n.1);
            high.map_or(everything(width), |high| {
                negated_if(is_negated, (m.0.binary(op, n.0), high))
            })
        }
        BinOp::UDiv if y.0.is_zero() => (zero, x.1),
        BinOp::UDiv | BinOp::LShr => (x.0.binary(op, y.1), x.1.binary(op, y.0)),
        BinOp::URem if y.0.is_zero() => (zero, x.1),
        BinOp::URem => {
            let (least, most) = interval(BinOp::UDiv, x, y);
            if least == most {
                (x.0 - least * y.1, x.1 - least * y.0)
            } else {
                (zero, x.1.min(y.1.offset(-1)))
            }
        }
        BinOp::SDiv => {
            negated_if(signs_differ, interval(BinOp::UDiv, magnitudes(x), magnitudes(y)))
        }
        BinOp::SRem => {
            negated_if(x.0.is_negative(), interval(BinOp::URem, magnitudes(x), magnitudes(y)))
        }
        BinOp::AShr if x.0.is_negative() => (x.0.binary(op, y.0), x.1.binary(op, y.1)),
        BinOp::AShr => interval(BinOp::LShr, x, y),
        BinOp::And => {
            // x & y = ~(~x | ~y)
            let (low, high) = interval(BinOp::Or, (!x.1, !x.0), (!y.1, !y.0));
            (!high, !low)
        }
        BinOp::Or => {
            let sum = x.1.checked(BinOp::Add, Sign::Unsigned, y.1).unwrap_or(!zero);
            (x.0.max(y.0), sum.min(Int::low_mask(width, width - (x.1 | y.1).leading_zeros())))
        }
        BinOp::Xor if y.0.is_all_ones() => (!x.1, !x.0),
        BinOp::Xor => {
            // The bits above those that vary are constant.
            let varying = Int::low_mask(width, width - (x.0 ^ x.1 | y.0 ^ y.1).leading_zeros());
            ((x.0 ^ y.0) & !varying, x.0 ^ y.0 | varying)
        }
    }
}

/// The zeros and the ones of a result.
fn bits(op: BinOp, a: &Bounds, b: &Bounds) -> (Int, Int) {
    let width = a.width();
    let zero = Int::zero(width);
    let twos = |x: &Bounds| (!x.zeros).trailing_zeros();
    let low_bits = |value: Int, count| {
        let known = Int::low_mask(width, count);
        (known & !value, known & value)
    };
    match (op, b.as_constant()) {
        (BinOp::And, _) => (a.zeros | b.zeros, a.ones & b.ones),
        (BinOp::Or, _) => (a.zeros & b.zeros, a.ones | b.ones),
        (BinOp::Xor, _) => {
            (a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros)
        }
        (BinOp::Add, _) => sum_bits(a, (b.zeros, b.ones), zero),
        (BinOp::Sub, _) => sum_bits(a, (b.ones, b.zeros), Int::one(width)),
        (BinOp::Mul, _) => low_bits(
            a.ones * b.ones,
            (a.known_low_bits() + twos(b)).min(b.known_low_bits() + twos(a)),
        ),
        // A remainder differs from the dividend by a multiple of the divisor.
        (BinOp::URem | BinOp::SRem, _) => low_bits(a.ones, a.known_low_bits().min(twos(b))),
        (BinOp::Shl | BinOp::LShr | BinOp::AShr, Some(amount)) => {
            (!(!a.zeros).binary(op, amount), a.ones.binary(op, amount))
        }
        (BinOp::Shl, None) => low_bits(zero, twos(a) + b.min(Sign::Unsigned).shift_amount()),
        _ => (zero, zero),
    }
}

/// A carry is known where the least and the greatest sum agree on it.
fn sum_bits(a: &Bounds, (zeros, ones): (Int, Int), carry: Int) -> (Int, Int) {
    let (least, greatest) = (a.ones + ones + carry, !a.zeros + !zeros + carry);
    let known = (a.zeros | a.ones) & (zeros | ones) & !(least ^ greatest);
    (known & !least, known & least)
}

pub(super) fn unary(op: UnOp, a: &Bounds) -> Draft {
    let (low, high) = match op {
        UnOp::Bswap | UnOp::BitReverse => return Draft::bits(a.zeros.unary(op), a.ones.unary(op)),
        UnOp::Ctlz => {
            (a.max(Sign::Unsigned).leading_zeros(), a.min(Sign::Unsigned).leading_zeros())
        }
        UnOp::Cttz if a.contains(Int::zero(a.width())) => ((!a.zeros).trailing_zeros(), a.width()),
        UnOp::Cttz => {
            let top = a.width() - 1 - a.max(Sign::Unsigned).leading_zeros();
            ((!a.zeros).trailing_zeros(), a.ones.trailing_zeros().min(top))
        }
        UnOp::Ctpop => {
            let most = !a.zeros;
            let least = a.ones.count_ones() + u32::from(!a.contains(a.ones));
            (least, most.count_ones() - u32::from(!a.contains(most)))
        }
    };
    Draft::wrapped(Int::new(a.width(), low.into()), Int::new(a.width(), high.into()))
}

pub(super) fn resize(sign: Sign, width: u32, a: &Bounds) -> Draft {
    let mut result = Draft::empty(width);
    for (low, high) in a.pieces() {
        let is_long = a.width() - (high - low).leading_zeros() > width;
        result.include(if is_long {
            everything(width)
        } else {
            (low.resize(sign, width), high.resize(sign, width))
        });
    }
    result.with_bits(!(!a.zeros).resize(sign, width), a.ones.resize(sign, width))
}

pub(super) fn equal(a: &Bounds, b: &Bounds) -> Option<bool> {
    if a.within(&b.draft()).is_none() {
        return Some(false);
    }
    (a.as_constant().is_some() && a == b).then_some(true)
}

pub(super) fn less(sign: Sign, a: &Bounds, b: &Bounds) -> Option<bool> {
    let always = a.max(sign).less(sign, b.min(sign));
    let sometimes = a.min(sign).less(sign, b.max(sign));
    (always == sometimes).then_some(always)
}

/// The results that fit, and whether all do. Each operator is monotone in each operand as long as
/// they keep their signs, so the extremes are at the corners.
pub(super) fn exact(op: BinOp, sign: Sign, a: &Bounds, b: &Bounds) -> (Draft, bool) {
    let mut results = Draft::empty(a.width());
    let mut all_fit = true;
    for x in a.pieces() {
        for y in b.pieces() {
            let corners = [(x.0, y.0), (x.0, y.1), (x.1, y.0), (x.1, y.1)];
            let clamped = corners.map(|(x, y)| match x.checked(op, sign, y) {
                Some(result) => (result, true),
                None => (limit(op, sign, x, y), false),
            });
            all_fit &= clamped.iter().all(|corner| corner.1);
            if clamped.iter().all(|&corner| corner == (clamped[0].0, false)) {
                continue;
            }
            let values = clamped.map(|corner| corner.0);
            let low = values.into_iter().fold(values[0], |a, b| a.lesser(sign, b));
            let high = values.into_iter().fold(values[0], |a, b| a.greater(sign, b));
            results.include((low, high));
        }
    }
    (results, all_fit)
}

/// The end of the range that an overflowing result lies beyond.
fn limit(op: BinOp, sign: Sign, x: Int, y: Int) -> Int {
    let is_below = match sign {
        Sign::Unsigned => op == BinOp::Sub,
        Sign::Signed => x.is_negative() != (op == BinOp::Mul && y.is_negative()),
    };
    if is_below { Int::least(x.width(), sign) } else { Int::greatest(x.width(), sign) }
}
