//! Bounds on an operand, from those of the result and the other operand. `None` says nothing new.

use super::forward::{self, magnitudes, negated_if};
use super::{Bounds, Draft, Interval};
use crate::prove::bits::{BinOp, Int, Sign, UnOp};

/// On `a` in `a op b = result`.
pub(super) fn left(op: BinOp, result: &Bounds, b: &Bounds) -> Option<Draft> {
    let width = result.width();
    let (zero, ones) = (Int::zero(width), Int::all_ones(width));
    let (least, most) = (result.min(Sign::Unsigned), result.max(Sign::Unsigned));
    Some(match op {
        BinOp::Add => forward::binary(BinOp::Sub, result, b),
        BinOp::Sub => forward::binary(BinOp::Add, result, b),
        BinOp::Xor => forward::binary(BinOp::Xor, result, b),
        BinOp::And => Draft::wrapped(least, ones).with_bits(result.zeros & b.ones, result.ones),
        BinOp::Or => Draft::wrapped(zero, most).with_bits(result.zeros, result.ones & b.zeros),
        BinOp::Mul => factor(result, b.as_constant()?)?,
        BinOp::Shl => {
            let amount = b.as_constant()?.shift_amount();
            Draft::bits(result.zeros.lshr(amount), result.ones.lshr(amount))
        }
        BinOp::LShr | BinOp::AShr => {
            let amount = Some(b.as_constant()?.shift_amount()).filter(|&amount| amount < width)?;
            let lost = Int::low_mask(width, amount);
            let possible = forward::binary(op, &Bounds::full(width), b);
            let mut shifted = Draft::empty(width);
            for (low, high) in result.within(&possible).iter().flat_map(Bounds::pieces) {
                shifted.include((low.shl(amount), high.shl(amount) | lost));
            }
            shifted.with_bits(result.zeros.shl(amount), result.ones.shl(amount))
        }
        BinOp::UDiv | BinOp::SDiv if b.contains(zero) => return None,
        BinOp::UDiv => {
            let divisors = (b.min(Sign::Unsigned), b.max(Sign::Unsigned));
            dividends((least, most), divisors)
                .map_or(Draft::empty(width), |(low, high)| Draft::wrapped(low, high))
        }
        BinOp::SDiv => signed_dividends(result, b),
        BinOp::URem => Draft::wrapped(least, ones),
        BinOp::SRem if result.contains(zero) => return None,
        // The dividend has the sign of the remainder, and no smaller a magnitude.
        BinOp::SRem => {
            let [positive, negative] = result.halves;
            let lowest = Int::least(width, Sign::Signed);
            let halves = [positive.map(|p| (p.0, !lowest)), negative.map(|n| (lowest, n.1))];
            Draft { halves, ..Draft::empty(width) }
        }
    })
}

/// On `b` in `a op b = result`.
pub(super) fn right(op: BinOp, result: &Bounds, a: &Bounds) -> Option<Draft> {
    match op {
        _ if op.is_commutative() => left(op, result, a),
        BinOp::Sub => Some(forward::binary(BinOp::Sub, a, result)),
        // The amounts that shift a constant into the result are few enough to try.
        BinOp::Shl | BinOp::LShr | BinOp::AShr => {
            let (width, shifted) = (a.width(), a.as_constant()?);
            let amounts = (0..=width).map(|amount| Int::new(width, amount.into()));
            let mut fitting = amounts.filter(|&amount| result.contains(shifted.binary(op, amount)));
            let Some(first) = fitting.next() else { return Some(Draft::empty(width)) };
            let last = fitting.next_back().unwrap_or(first);
            Some(Draft::wrapped(
                first,
                if last.shift_amount() == width { Int::all_ones(width) } else { last },
            ))
        }
        _ => None,
    }
}

/// The low bits of a product give those of the factor beside a constant.
fn factor(product: &Bounds, constant: Int) -> Option<Draft> {
    let twos = constant.trailing_zeros();
    let value = product.ones.lshr(twos) * constant.lshr(twos).inverse()?;
    let known = Int::low_mask(product.width(), product.known_low_bits().checked_sub(twos)?);
    Some(Draft::bits(known & !value, known & value))
}

/// `q*d <= n < q*d + d`, unsigned.
fn dividends(quotients: Interval, divisors: Interval) -> Option<Interval> {
    let low = quotients.0.checked(BinOp::Mul, Sign::Unsigned, divisors.0)?;
    let high = (quotients.1.checked(BinOp::Mul, Sign::Unsigned, divisors.1))
        .and_then(|high| high.checked(BinOp::Add, Sign::Unsigned, divisors.1.offset(-1)));
    Some((low, high.unwrap_or(Int::all_ones(low.width()))))
}

fn signed_dividends(result: &Bounds, b: &Bounds) -> Draft {
    let width = result.width();
    let lowest = Int::least(width, Sign::Signed);
    let mut found = Draft::empty(width);
    for quotients in result.pieces() {
        for divisors in b.pieces() {
            let is_negative = quotients.0.is_negative() != divisors.0.is_negative();
            let mut include = |quotients, is_negative| {
                let limit = if is_negative { lowest } else { !lowest };
                let range =
                    dividends(quotients, magnitudes(divisors)).filter(|range| range.0 <= limit);
                if let Some((low, high)) = range {
                    found.include(negated_if(is_negative, (low, high.min(limit))));
                }
            };
            include(magnitudes(quotients), is_negative);
            // These two quotients are their own negation, so they do not tell the sign.
            if quotients.0.is_zero() || quotients.0 == lowest {
                include((quotients.0, quotients.0), !is_negative);
            }
        }
    }
    found
}

pub(super) fn unary(op: UnOp, result: &Bounds) -> Draft {
    let width = result.width();
    let (zero, ones) = (Int::zero(width), Int::all_ones(width));
    let least = result.min(Sign::Unsigned).shift_amount();
    let most = result.max(Sign::Unsigned).shift_amount();
    match op {
        UnOp::Bswap | UnOp::BitReverse => forward::unary(op, result),
        UnOp::Ctlz => Draft::wrapped(Int::least(width, Sign::Signed).lshr(most), ones.lshr(least)),
        UnOp::Cttz => {
            let lowest_one = if least == most { Int::power_of_two(width, least) } else { zero };
            Draft::wrapped(Int::new(width, (most < width).into()), ones)
                .with_bits(Int::low_mask(width, least), lowest_one)
        }
        UnOp::Ctpop => Draft::wrapped(Int::low_mask(width, least), !ones.lshr(most)),
    }
}

/// On the operand of a truncation or an extension.
pub(super) fn resize(result: &Bounds, operand: &Bounds) -> Draft {
    let width = operand.width();
    if width < result.width() {
        return forward::resize(Sign::Unsigned, width, result);
    }
    // Move each end inwards to the nearest number whose low bits are in the result's range.
    let widen = |value: Int| value.resize(Sign::Unsigned, width);
    let narrow = |value: Int| value.resize(Sign::Unsigned, result.width());
    let mut found = Draft::empty(width);
    for (low, high) in operand.pieces() {
        let gap = |end: Int, upwards: bool| {
            let end = narrow(end);
            let gaps = result.pieces().map(|piece| match upwards {
                _ if piece.0 <= end && end <= piece.1 => Int::zero(end.width()),
                true => piece.0 - end,
                false => end - piece.1,
            });
            widen(gaps.min().expect("bounds are not empty"))
        };
        if gap(low, true) <= high - low {
            found.include((low + gap(low, true), high - gap(high, false)));
        }
    }
    found.with_bits(widen(result.zeros), widen(result.ones))
}

/// On `a`, given that it differs from `b`.
pub(super) fn unequal(a: &Bounds, b: &Bounds) -> Option<Draft> {
    let excluded = b.as_constant()?;
    let halves = a.halves.map(|half| match half? {
        (low, high) if low == excluded => (low < high).then(|| (low.offset(1), high)),
        (low, high) if high == excluded => Some((low, high.offset(-1))),
        whole => Some(whole),
    });
    let mut rest = Draft { halves, ..a.draft() };
    let free = a.unknown_bits();
    if free.is_power_of_two() && a.contains(excluded) {
        rest = rest.with_bits(free & excluded, free & !excluded);
    }
    Some(rest)
}

/// On `a` and on `b`, given `a < b` or else `a <= b`.
pub(super) fn ordered(sign: Sign, is_strict: bool, a: &Bounds, b: &Bounds) -> [Draft; 2] {
    let width = a.width();
    let (low, high, gap) = (a.min(sign), b.max(sign), i64::from(is_strict));
    if high.less(sign, low) || is_strict && high == low {
        return [Draft::empty(width); 2];
    }
    [Draft::wrapped(low, high.offset(-gap)), Draft::wrapped(low.offset(gap), high)]
}

/// On `a`, given that `a op b` does not overflow and lies in `result`.
pub(super) fn exact(op: BinOp, sign: Sign, result: &Bounds, b: &Bounds) -> Option<Draft> {
    let width = result.width();
    let undo = match op {
        BinOp::Add => return Some(forward::exact(BinOp::Sub, sign, result, b).0),
        BinOp::Sub => return Some(forward::exact(BinOp::Add, sign, result, b).0),
        BinOp::Shl => BinOp::right_shift(sign),
        _ if b.contains(Int::zero(width)) => return None,
        _ => [BinOp::UDiv, BinOp::SDiv][sign as usize],
    };
    Some(forward::binary(undo, result, b))
}
