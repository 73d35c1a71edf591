//! The operators, and what each gives on intervals.

use smallvec::SmallVec;

use super::Interval;

/// The width of a type on the narrowest and on the widest target. An answer holds on both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits(pub [u32; 2]);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i128),
    /// Any number in `range` that fits `bits`. Its operands take no part in that: they are the lane
    /// of a vector, and only tell one variable from another.
    Variable {
        name: u32,
        range: Interval,
        bits: Bits,
    },
    /// A constant, plus each operand times its factor.
    Sum(i128, SmallVec<[i128; 2]>),
    Mul,
    /// Undefined unless the divisor is positive.
    FloorDiv,
    /// Undefined unless the divisor is positive.
    Mod,
    Min,
    Max,
    And,
    Or,
    Xor,
    IsNegative,
    IsZero,
    /// The second operand where the first holds, and else the third.
    Select,
    /// The first operand says which of the others it is, counted from 0.
    Pick,
    /// The low bits, read as signed.
    Wrap(Bits),
    /// The low bits, read as unsigned.
    Unsigned(Bits),
    /// The operand, and undefined unless that is a signed number of this width.
    Fits(Bits),
    /// The operand, and undefined outside the interval.
    Within(Interval),
}

impl Bits {
    /// For a number that no machine holds, such as a count of iterations.
    pub const UNLIMITED: Self = Self([128; 2]);

    pub fn narrowest(self) -> Interval {
        Interval::signed(self.0[0])
    }

    pub fn widest(self) -> Interval {
        Interval::signed(self.0[1])
    }

    fn on_both(self, at: impl Fn(u32) -> Interval) -> Interval {
        let [narrow, wide] = self.0;
        if narrow == wide { at(wide) } else { at(narrow).join(at(wide)) }
    }
}

impl Op {
    /// The results for `count` operands in these intervals; `None` if it is undefined for all.
    pub(super) fn evaluate(
        &self,
        count: usize,
        operand: impl Fn(usize) -> Option<Interval>,
    ) -> Option<Interval> {
        let divisor = || operand(1)?.meet(Interval::POSITIVE);
        let truth =
            |always: bool, never: bool| Interval::new(-i128::from(!never), -i128::from(always));
        Some(match *self {
            Self::Constant(number) => Interval::only(number),
            Self::Variable { range, bits, .. } => range.meet(bits.widest())?,
            Self::Sum(constant, ref factors) => {
                let mut sum = Interval::only(constant);
                for (index, &factor) in factors.iter().enumerate() {
                    sum = sum.plus(operand(index)?.times(Interval::only(factor)));
                }
                sum
            }
            Self::Mul => operand(0)?.times(operand(1)?),
            Self::FloorDiv => operand(0)?.floor_div(divisor()?),
            Self::Mod => operand(0)?.modulo(divisor()?),
            Self::Min | Self::Max => {
                let (a, b) = (operand(0)?, operand(1)?);
                let pick = if matches!(self, Self::Min) { i128::min } else { i128::max };
                Interval::new(pick(a.low, b.low), pick(a.high, b.high))
            }
            Self::And => operand(0)?.and(operand(1)?),
            Self::Or => operand(0)?.or(operand(1)?),
            Self::Xor => operand(0)?.xor(operand(1)?),
            Self::IsNegative => operand(0).map(|it| truth(it.high < 0, it.low >= 0))?,
            Self::IsZero => {
                operand(0).map(|it| truth(it == Interval::only(0), it.low > 0 || it.high < 0))?
            }
            Self::Select | Self::Pick => {
                self.arms(count, operand(0)?).filter_map(&operand).reduce(Interval::join)?
            }
            Self::Wrap(bits) => operand(0).map(|it| bits.on_both(|bits| it.wrapped(bits)))?,
            Self::Unsigned(bits) => {
                operand(0).map(|it| bits.on_both(|bits| it.modulo(Interval::only(1 << bits))))?
            }
            Self::Fits(bits) => operand(0)?.meet(bits.widest())?,
            Self::Within(range) => operand(0)?.meet(range)?,
        })
    }

    pub(super) fn is_choice(&self) -> bool {
        matches!(self, Self::Select | Self::Pick)
    }

    /// The positions of the operands that a choice may take, if its first is in `chooser`.
    pub(super) fn arms(&self, count: usize, chooser: Interval) -> std::ops::Range<usize> {
        let first = if matches!(self, Self::Select) { -1 } else { 0 };
        let position = |number: i128| number.saturating_add(1 - first).clamp(1, count as i128);
        position(chooser.low) as usize..position(chooser.high.saturating_add(1)) as usize
    }

    /// The operator on one of the two targets.
    pub(super) fn on_target(&self, target: usize) -> Self {
        let own = |bits: Bits| Bits([bits.0[target]; 2]);
        match *self {
            Self::Variable { name, range, bits } => Self::Variable { name, range, bits: own(bits) },
            Self::Wrap(bits) => Self::Wrap(own(bits)),
            Self::Unsigned(bits) => Self::Unsigned(own(bits)),
            Self::Fits(bits) => Self::Fits(own(bits)),
            _ => self.clone(),
        }
    }
}
