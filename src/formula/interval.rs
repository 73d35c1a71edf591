//! Intervals of integers. Each operation holds all results, and is exact on single numbers.

/// Both ends are inclusive. An end at the edge of `i128` is no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const ALL: Self = Self::new(i128::MIN, i128::MAX);
    pub const POSITIVE: Self = Self::new(1, i128::MAX);
    pub const NOT_NEGATIVE: Self = Self::new(0, i128::MAX);
    pub const TRUTH: Self = Self::new(-1, 0);

    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub const fn only(number: i128) -> Self {
        Self::new(number, number)
    }

    /// The signed numbers of a width.
    pub const fn signed(bits: u32) -> Self {
        let high = i128::MAX >> (128 - bits);
        Self::new(-high - 1, high)
    }

    pub fn as_number(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn meet(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|both| both.low <= both.high)
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Moves each end in to the nearest number that is `offset` plus a multiple of `stride`.
    pub fn in_steps(self, stride: i128, offset: i128) -> Option<Self> {
        let excess = |end: i128| end.checked_sub(offset)?.checked_rem_euclid(stride);
        match (excess(self.low), excess(self.high)) {
            (Some(low), Some(high)) if self.is_bounded() => {
                let low = self.low.checked_add((stride - low) % stride)?;
                self.meet(Self::new(low, self.high.checked_sub(high)?))
            }
            _ => Some(self),
        }
    }

    /// The distance between its ends.
    pub fn length(self) -> u128 {
        self.high.abs_diff(self.low)
    }

    fn is_bounded(self) -> bool {
        self.low != i128::MIN && self.high != i128::MAX
    }

    /// For an operation that is monotonic in each operand.
    fn corners(self, other: Self, apply: impl Fn(i128, i128) -> Option<i128>) -> Self {
        let along = |b| {
            let first = apply(self.low, b)?;
            let last = if self.low == self.high { first } else { apply(self.high, b)? };
            Some(Self::new(first.min(last), first.max(last)))
        };
        let hull = || match other.as_number() {
            Some(b) => along(b),
            None => Some(along(other.low)?.join(along(other.high)?)),
        };
        (self.is_bounded() && other.is_bounded()).then(hull).flatten().unwrap_or(Self::ALL)
    }

    pub(super) fn plus(self, other: Self) -> Self {
        match (self.low.checked_add(other.low), self.high.checked_add(other.high)) {
            (Some(low), Some(high)) if self.is_bounded() && other.is_bounded() => {
                Self::new(low, high)
            }
            _ => Self::ALL,
        }
    }

    pub(super) fn times(self, other: Self) -> Self {
        if other == Self::only(1) { self } else { self.corners(other, product) }
    }

    /// `divisor` is positive.
    pub(super) fn floor_div(self, divisor: Self) -> Self {
        self.corners(divisor, |a, b| Some(quotient(a, b)))
    }

    /// `divisor` is positive.
    pub(super) fn modulo(self, divisor: Self) -> Self {
        let whole = Self::new(0, divisor.high - i128::from(divisor.is_bounded()));
        match (divisor.as_number(), self.floor_div(divisor).as_number()) {
            (Some(size), Some(periods)) => {
                self.plus(Self::only(periods).times(Self::only(-size))).meet(whole).unwrap_or(whole)
            }
            (None, Some(0)) => self,
            _ if self.low >= 0 => Self::new(0, whole.high.min(self.high)),
            _ => whole,
        }
    }

    /// The low bits, read as signed.
    pub(super) fn wrapped(self, bits: u32) -> Self {
        let of_type = Self::signed(bits);
        if self.is_within(of_type) {
            return self;
        }
        let shift = Self::only(of_type.low);
        self.plus(Self::only(-of_type.low)).modulo(Self::only(1 << bits)).plus(shift)
    }

    /// The narrowest signed type that holds both, and so every bitwise result.
    fn common_type(self, other: Self) -> Self {
        let both = self.join(other);
        let magnitude = both.high.max(!both.low);
        Self::signed(129 - magnitude.leading_zeros())
    }

    pub(super) fn not(self) -> Self {
        Self::new(!self.high, !self.low)
    }

    pub(super) fn and(self, other: Self) -> Self {
        match (self.as_number(), other.as_number(), self.low >= 0, other.low >= 0) {
            (Some(a), Some(b), ..) => Self::only(a & b),
            (.., true, true) => Self::new(0, self.high.min(other.high)),
            (.., true, false) => Self::new(0, self.high),
            (.., false, true) => Self::new(0, other.high),
            _ => Self::new(self.common_type(other).low, self.high.max(other.high)),
        }
    }

    pub(super) fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    pub(super) fn xor(self, other: Self) -> Self {
        let common = self.common_type(other);
        match (self.as_number(), other.as_number()) {
            (Some(a), Some(b)) => Self::only(a ^ b),
            (_, Some(-1)) => self.not(),
            _ if self.low >= 0 && other.low >= 0 => Self::new(0, common.high),
            _ => common,
        }
    }
}

/// Most numbers fit a machine word, on which a division is several times faster.
fn quotient(a: i128, positive: i128) -> i128 {
    match (i64::try_from(a), i64::try_from(positive)) {
        (Ok(a), Ok(positive)) => a.div_euclid(positive).into(),
        _ => a.div_euclid(positive),
    }
}

/// Most numbers fit a machine word, and their product then needs no check.
pub(super) fn product(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operation_holds_its_results_and_is_exact_on_numbers() {
        type Case = (fn(Interval, Interval) -> Interval, fn(i128, i128) -> i128, i128);
        let cases: [Case; 8] = [
            (Interval::plus, |a, b| a + b, -6),
            (Interval::times, |a, b| a * b, -6),
            (Interval::floor_div, i128::div_euclid, 1),
            (Interval::modulo, i128::rem_euclid, 1),
            (Interval::and, |a, b| a & b, -6),
            (Interval::or, |a, b| a | b, -6),
            (Interval::xor, |a, b| a ^ b, -6),
            (|a, b| a.plus(b).wrapped(3), |a, b| (a + b) << 125 >> 125, -6),
        ];
        let all = |least| (least..6).flat_map(|low| (low..6).map(move |it| Interval::new(low, it)));
        for (abstracted, exact, least) in cases {
            for (a, b) in all(-6).flat_map(|a| all(least).map(move |b| (a, b))) {
                let result = abstracted(a, b);
                for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                    assert!(Interval::only(exact(x, y)).is_within(result), "{a:?} {b:?}");
                }
                assert!(a.length() + b.length() > 0 || result.length() == 0, "{a:?} {b:?}");
            }
        }
    }
}
