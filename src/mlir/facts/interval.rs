//! Cheap bounds, which spare the solver most questions.

use crate::affine::{Expr, Kind, Op, Var};
use crate::mlir::dialect::Width;

/// Both ends are inclusive. An end that reaches the edge of `i128` is unbounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

/// A value's interval at each width of `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits(pub [Interval; 2]);

impl Interval {
    const ALL: Self = Self { low: i128::MIN, high: i128::MAX };

    fn hull(corners: [Option<i128>; 4]) -> Option<Self> {
        let [a, b, c, d] = corners;
        let corners = [a?, b?, c?, d?];
        Some(Self { low: corners.into_iter().min()?, high: corners.into_iter().max()? })
    }

    fn corners(self, other: Self, apply: impl Fn(i128, i128) -> Option<i128>) -> Self {
        let pairs = [
            (self.low, other.low),
            (self.low, other.high),
            (self.high, other.low),
            (self.high, other.high),
        ];
        let is_bounded = self != Self::ALL && other != Self::ALL;
        Self::hull(pairs.map(|(a, b)| apply(a, b))).filter(|_| is_bounded).unwrap_or(Self::ALL)
    }

    fn binary(self, op: Op, other: Self) -> Self {
        match op {
            Op::Mul => self.corners(other, i128::checked_mul),
            _ if other.low <= 0 => Self::ALL,
            Op::FloorDiv => self.corners(other, i128::checked_div_euclid),
            Op::CeilDiv => self.corners(other, |a, b| a.checked_add(b - 1)?.checked_div_euclid(b)),
            Op::Mod if self.low >= 0 && self.high < other.low => self,
            Op::Mod => Self { low: 0, high: other.high - 1 },
        }
    }
}

impl Limits {
    pub fn between(low: i128, high: i128) -> Self {
        Self([Interval { low, high }; 2])
    }

    pub fn of_type(width: Width, index_widths: [u32; 2]) -> Self {
        Self(index_widths.map(|index| {
            let high = i128::MAX >> (128 - width.bits(index));
            Interval { low: -high - 1, high }
        }))
    }

    pub fn of(expr: &Expr, limits: &impl Fn(Var) -> Self) -> Self {
        let of = |part| Self::of(part, limits);
        match expr.kind() {
            Kind::Constant(number) => Self::between(number.into(), number.into()),
            Kind::Var(var) => limits(var),
            Kind::Sum(terms) => terms.iter().fold(Self::between(0, 0), |sum, term| {
                sum.zip(of(term), |a, b| a.corners(b, i128::checked_add))
            }),
            Kind::Negation(operand) => {
                of(operand).zip(Self::between(-1, -1), |a, b| a.binary(Op::Mul, b))
            }
            Kind::Binary(op, left, right) => of(left).zip(of(right), |a, b| a.binary(op, b)),
        }
    }

    pub fn zip(self, other: Self, join: impl Fn(Interval, Interval) -> Interval) -> Self {
        Self([join(self.0[0], other.0[0]), join(self.0[1], other.0[1])])
    }

    /// Where the two have nothing in common the code cannot run, and `self` is as good as any.
    pub fn meet(self, other: Self) -> Self {
        self.zip(other, |a, b| {
            Some(Interval { low: a.low.max(b.low), high: a.high.min(b.high) })
                .filter(|both| both.low <= both.high)
                .unwrap_or(a)
        })
    }

    pub fn join(self, other: Self) -> Self {
        self.zip(other, |a, b| Interval { low: a.low.min(b.low), high: a.high.max(b.high) })
    }

    pub fn least(self, other: Self) -> Self {
        self.zip(other, |a, b| Interval { low: a.low.min(b.low), high: a.high.min(b.high) })
    }

    pub fn greatest(self, other: Self) -> Self {
        self.zip(other, |a, b| Interval { low: a.low.max(b.low), high: a.high.max(b.high) })
    }

    pub fn is_within(self, other: Self) -> bool {
        self.join(other) == other
    }

    pub fn low(self) -> i128 {
        self.0[0].low.min(self.0[1].low)
    }

    pub fn high(self) -> i128 {
        self.0[0].high.max(self.0[1].high)
    }

    pub fn constant(self) -> Option<i64> {
        i64::try_from(self.low())
            .ok()
            .filter(|&number| self.high() == i128::from(number) && number != i64::MIN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prove::integer::Int;

    #[test]
    fn every_value_lies_in_its_interval() {
        let mut random = fastrand::Rng::with_seed(5);
        let (a, b) = (Expr::dim(0), Expr::dim(1));
        let mut all = vec![a.clone() + b.clone(), a.clone() - b.clone()];
        all.extend(
            [Op::Mul, Op::FloorDiv, Op::CeilDiv, Op::Mod]
                .map(|op| Expr::binary(op, a.clone(), b.clone())),
        );
        for _ in 0..2000 {
            let ranges = [(); 2].map(|()| (random.i64(-9..9), random.i64(0..9)));
            let point = ranges.map(|(low, more)| low + random.i64(0..=more));
            let index = |var| usize::from(var == Var::Dim(1));
            let limits = |var| {
                Limits::between(
                    ranges[index(var)].0.into(),
                    (ranges[index(var)].0 + ranges[index(var)].1).into(),
                )
            };
            for expr in &all {
                let Some(value) = expr.evaluate(&|var| Int::from(point[index(var)])) else {
                    continue;
                };
                let value = i128::from(value.to_i64().unwrap());
                assert!(
                    Limits::between(value, value).is_within(Limits::of(expr, &limits)),
                    "{expr:?} at {point:?}"
                );
            }
        }
    }
}
