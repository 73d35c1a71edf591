//! Words at many points side by side.

use std::rc::Rc;

use super::word;
use crate::prove::bits::semantics::Algebra;
use crate::prove::bits::{BinOp, Int, Sign, UnOp};

/// How many points are evaluated at once. A set of points is a `u64`, with a bit for each.
pub const POINTS: usize = 64;

#[derive(Clone)]
pub enum Lanes {
    Bit(u64),
    Narrow(u32, Rc<[u64; POINTS]>),
    Wide(Rc<[Int; POINTS]>),
}

impl Lanes {
    pub fn from_fn(width: u32, mut value: impl FnMut(usize) -> Int) -> Self {
        match width {
            1 => Self::test(|point| value(point).is_one()),
            2..=64 => Self::narrow(width, |point| value(point).low_word()),
            _ => Self::Wide(Rc::new(std::array::from_fn(value))),
        }
    }

    #[inline(always)]
    fn narrow(width: u32, mut word: impl FnMut(usize) -> u64) -> Self {
        let mut words = [0; POINTS];
        let mut point = 0;
        while point < POINTS {
            words[point] = word(point);
            point += 1;
        }
        Self::Narrow(width, Rc::new(words))
    }

    #[inline(always)]
    fn test(mut holds: impl FnMut(usize) -> bool) -> Self {
        let (mut points, mut point) = (0, POINTS);
        while point > 0 {
            point -= 1;
            points = points << 1 | u64::from(holds(point));
        }
        Self::Bit(points)
    }

    #[inline]
    pub fn width(&self) -> u32 {
        match self {
            Self::Bit(_) => 1,
            Self::Narrow(width, _) => *width,
            Self::Wide(values) => values[0].width(),
        }
    }

    #[inline]
    pub fn get(&self, point: usize) -> Int {
        match self {
            Self::Bit(points) => Int::new(1, points >> point),
            Self::Narrow(width, words) => Int::new(*width, words[point]),
            Self::Wide(values) => values[point],
        }
    }

    pub fn set(&mut self, point: usize, value: Int) {
        match self {
            Self::Bit(points) => *points = *points & !(1 << point) | value.low_word() << point,
            Self::Narrow(_, words) => Rc::make_mut(words)[point] = value.low_word(),
            Self::Wide(values) => Rc::make_mut(values)[point] = value,
        }
    }

    /// The points where a condition is true.
    #[inline]
    pub fn points(&self) -> u64 {
        match self {
            Self::Bit(points) => *points,
            _ => unreachable!("a condition has one bit"),
        }
    }
}

pub struct Batch;

impl Algebra for Batch {
    type Word = Lanes;

    #[inline]
    fn width(&self, a: &Lanes) -> u32 {
        a.width()
    }

    fn constant(&mut self, value: Int) -> Lanes {
        match value.width() {
            1 => self.truth(value.is_one()),
            width @ 2..=64 => Lanes::Narrow(width, Rc::new([value.low_word(); POINTS])),
            _ => Lanes::Wide(Rc::new([value; POINTS])),
        }
    }

    #[inline]
    fn truth(&mut self, value: bool) -> Lanes {
        Lanes::Bit(if value { u64::MAX } else { 0 })
    }

    #[inline]
    fn not(&mut self, a: &Lanes) -> Lanes {
        match a {
            Lanes::Bit(points) => Lanes::Bit(!points),
            _ => Lanes::from_fn(a.width(), |point| !a.get(point)),
        }
    }

    #[inline]
    fn or(&mut self, a: &Lanes, b: &Lanes) -> Lanes {
        match (a, b) {
            (Lanes::Bit(a), Lanes::Bit(b)) => Lanes::Bit(a | b),
            _ => self.binary(BinOp::Or, a, b),
        }
    }

    fn binary(&mut self, op: BinOp, a: &Lanes, b: &Lanes) -> Lanes {
        match (a, b, op) {
            (Lanes::Bit(a), Lanes::Bit(b), BinOp::And) => Lanes::Bit(a & b),
            (Lanes::Bit(a), Lanes::Bit(b), BinOp::Or) => Lanes::Bit(a | b),
            (Lanes::Bit(a), Lanes::Bit(b), BinOp::Xor) => Lanes::Bit(a ^ b),
            (&Lanes::Narrow(width, ref a), Lanes::Narrow(_, b), _) => {
                let (a, b) = (&**a, &**b);
                // One loop for each operator, so that none branches on it.
                macro_rules! each {
                    ($($op:ident)*) => { match op {
                        $(BinOp::$op => Lanes::narrow(width, |i| word::binary(BinOp::$op, width, a[i], b[i])),)*
                    }};
                }
                each!(Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor)
            }
            _ => Lanes::from_fn(a.width(), |point| a.get(point).binary(op, b.get(point))),
        }
    }

    fn unary(&mut self, op: UnOp, a: &Lanes) -> Lanes {
        Lanes::from_fn(a.width(), |point| a.get(point).unary(op))
    }

    fn resize(&mut self, sign: Sign, width: u32, a: &Lanes) -> Lanes {
        match (a, width, sign) {
            (Lanes::Narrow(_, a), 2..=64, Sign::Unsigned) => {
                Lanes::narrow(width, |i| a[i] & word::mask(width))
            }
            (Lanes::Narrow(from, a), 2..=64, Sign::Signed) => {
                Lanes::narrow(width, |i| word::signed(*from, a[i]) as u64 & word::mask(width))
            }
            _ => Lanes::from_fn(width, |point| a.get(point).resize(sign, width)),
        }
    }

    fn equal(&mut self, a: &Lanes, b: &Lanes) -> Lanes {
        match (a, b) {
            (Lanes::Bit(a), Lanes::Bit(b)) => Lanes::Bit(!(a ^ b)),
            (Lanes::Narrow(_, a), Lanes::Narrow(_, b)) => Lanes::test(|i| a[i] == b[i]),
            _ => Lanes::test(|point| a.get(point) == b.get(point)),
        }
    }

    fn less(&mut self, sign: Sign, a: &Lanes, b: &Lanes) -> Lanes {
        match (a, b) {
            (Lanes::Narrow(width, a), Lanes::Narrow(_, b)) => {
                let flip = Int::least(*width, sign).low_word();
                Lanes::test(|i| a[i] ^ flip < b[i] ^ flip)
            }
            _ => Lanes::test(|point| a.get(point).less(sign, b.get(point))),
        }
    }

    fn overflows(&mut self, op: BinOp, sign: Sign, a: &Lanes, b: &Lanes) -> Lanes {
        match (a, b) {
            (Lanes::Narrow(width, a), Lanes::Narrow(_, b)) => {
                Lanes::test(|i| word::overflows(op, sign, *width, a[i], b[i]))
            }
            _ => Lanes::test(|point| a.get(point).overflows(op, sign, b.get(point))),
        }
    }

    fn choose(&mut self, condition: &Lanes, yes: &Lanes, no: &Lanes) -> Lanes {
        let chosen = condition.points();
        match (yes, no) {
            (Lanes::Bit(yes), Lanes::Bit(no)) => Lanes::Bit(chosen & yes | !chosen & no),
            (Lanes::Narrow(width, yes), Lanes::Narrow(_, no)) => {
                Lanes::narrow(*width, |i| if chosen >> i & 1 == 1 { yes[i] } else { no[i] })
            }
            _ => {
                Lanes::from_fn(yes.width(), |i| if chosen >> i & 1 == 1 { yes } else { no }.get(i))
            }
        }
    }
}
