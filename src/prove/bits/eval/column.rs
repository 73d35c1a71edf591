use smallvec::SmallVec;

use super::Value;
use super::lanes::{Batch, Lanes};
use crate::prove::bits::semantics::{self, Algebra, Meaning};
use crate::prove::bits::{Flags, Int, Op, Pred};

/// A term's values at all `POINTS` sample points. A set of points is a `u64`. Cloning is cheap.
#[derive(Clone)]
pub struct Column(Meaning<Lanes>);

impl Column {
    pub fn constant(value: Int) -> Self {
        let bits = Batch.constant(value);
        Self(Meaning::well_defined(&mut Batch, bits))
    }

    /// `None` is poison.
    pub fn from_fn(width: u32, mut value: impl FnMut(usize) -> Option<Int>) -> Self {
        let mut poison = 0;
        let bits = Lanes::from_fn(width, |point| {
            value(point).unwrap_or_else(|| {
                poison |= 1 << point;
                Int::zero(width)
            })
        });
        Self(Meaning { bits, poison: Lanes::Bit(poison), undefined: Lanes::Bit(0) })
    }

    /// `None` is poison.
    pub(in crate::prove::bits) fn set(&mut self, point: usize, value: Option<Int>) {
        self.0.bits.set(point, value.unwrap_or(Int::zero(self.width())));
        self.0.poison.set(point, Int::from_bool(value.is_none()));
    }

    /// The column of `Term::new` with these arguments, without making the term.
    pub fn apply(op: Op, flags: Flags, width: u32, args: &[&Column]) -> Self {
        let args: SmallVec<[_; 3]> = args.iter().map(|arg| arg.0.clone()).collect();
        Self(semantics::apply(&mut Batch, op, flags, width, &args))
    }

    pub fn width(&self) -> u32 {
        self.0.bits.width()
    }

    pub fn get(&self, point: usize) -> Value {
        if self.0.undefined.points() >> point & 1 == 1 {
            Value::Undefined
        } else if self.0.poison.points() >> point & 1 == 1 {
            Value::Poison
        } else {
            Value::Int(self.bits(point))
        }
    }

    /// The number at a point. It is arbitrary outside `values`.
    pub fn bits(&self, point: usize) -> Int {
        self.0.bits.get(point)
    }

    /// The points where it is defined and not poison.
    pub fn values(&self) -> u64 {
        !(self.0.poison.points() | self.0.undefined.points())
    }

    /// The points where this condition is `outcome`, and so defined and not poison.
    pub fn gives(&self, outcome: bool) -> u64 {
        let points = self.0.bits.points();
        self.values() & if outcome { points } else { !points }
    }

    /// The points where both are numbers, and `pred` holds between them.
    pub fn compare(&self, pred: Pred, other: &Self) -> u64 {
        self.values() & other.values() & Batch.compare(pred, &self.0.bits, &other.0.bits).points()
    }

    /// The points where this is a number, and `target` is not the same one.
    pub fn differs(&self, target: &Self) -> u64 {
        self.values() & !self.compare(Pred::Eq, target)
    }
}
