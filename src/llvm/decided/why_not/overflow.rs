//! The limit under which an overflow bit would never be set.

use crate::llvm::facts::{Interval, Operator, Supposition};
use crate::llvm::ir::{Function, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Int, MAX_WIDTH, Op, Pred, Sign};

const INPUTS: Cap = Cap::new(3, "inputs whose limit may rule out an overflow");

type Passes<'p> = &'p dyn Fn(Supposition) -> bool;

pub struct Overflow<'a> {
    function: &'a Function,
    op: BinOp,
    sign: Sign,
    operands: [ValueId; 2],
}

impl<'a> Overflow<'a> {
    /// `None` for any other compare.
    pub fn of(function: &'a Function, bit: ValueId) -> Option<Self> {
        let Operator { op: Op::Overflows(op, sign), operands: &[a, b], .. } =
            Operator::of(function, bit)?
        else {
            return None;
        };
        Some(Self { function, op, sign, operands: [a, b] })
    }

    /// Whether it only says that one operand is less than the other.
    pub fn is_borrow(&self) -> bool {
        (self.op, self.sign) == (BinOp::Sub, Sign::Unsigned)
    }

    /// A limit on one of the `inputs` says more than one on the operands, so those come first.
    pub fn limit(&self, inputs: &[ValueId], passes: Passes<'_>) -> Option<Supposition> {
        let ([a, b], function) = (self.operands, self.function);
        if self.is_borrow() {
            return Some(Supposition::Related(b, Pred::Ule, a)).filter(|&it| passes(it));
        }
        let exact = self.safe_beside_constant();
        let of_one = |value: ValueId| {
            let exact = exact.filter(|_| function.ty(value) == function.ty(a));
            let exact = exact.map(|it| Supposition::Within([value; 2], it));
            exact.filter(|&it| passes(it)).or_else(|| self.widest([value; 2], passes))
        };
        let others = INPUTS.take(inputs.iter().copied().filter(|it| !self.operands.contains(it)));
        let variables = self.operands.into_iter().filter(|&it| function.constant(it).is_none());
        others.chain(variables).find_map(of_one).or_else(|| self.widest([a, b], passes))
    }

    /// The numbers that do not overflow with the one operand that is constant.
    fn safe_beside_constant(&self) -> Option<Interval> {
        let (sign, [a, b]) = (self.sign, self.operands.map(|it| self.function.constant(it)));
        let constant = b.or(a)?.to_bits()?;
        let is_safe = |number: Int| match b {
            Some(_) => !number.overflows(self.op, sign, constant),
            None => !constant.overflows(self.op, sign, number),
        };
        let width = constant.width();
        let inside = [Int::zero(width), constant].into_iter().find(|&it| is_safe(it))?;
        // They form an interval, so each end is found one bit of its distance at a time.
        let end = |op: BinOp| {
            (0..width).rev().fold(inside, |end, bit| {
                let further = end.binary(op, Int::power_of_two(width, bit));
                let has_wrapped = further.less(sign, end) == (op == BinOp::Add);
                if !has_wrapped && is_safe(further) { further } else { end }
            })
        };
        Some(Interval { sign, least: end(BinOp::Sub), greatest: end(BinOp::Add) })
    }

    /// The most bits that the values may have. A limit of very few would explain nothing.
    fn widest(&self, values: [ValueId; 2], passes: Passes<'_>) -> Option<Supposition> {
        let sign = self.sign;
        let width = self.function.ty(values[0]).width().filter(|&it| it <= MAX_WIDTH)?;
        let fitting = |bits: u32| {
            let [least, greatest] =
                [Int::least, Int::greatest].map(|end| end(bits, sign).resize(sign, width));
            Interval { sign, least, greatest }
        };
        let is_enough = |interval| passes(Supposition::Within(values, interval));
        let (mut enough, mut too_many) = (width.div_ceil(4), width);
        if !is_enough(fitting(enough)) {
            return None;
        }
        while enough + 1 < too_many {
            let bits = enough.midpoint(too_many);
            *(if is_enough(fitting(bits)) { &mut enough } else { &mut too_many }) = bits;
        }
        let from_least = Interval { least: Int::least(width, sign), ..fitting(enough) };
        let is_one_sided = sign == Sign::Unsigned || is_enough(from_least);
        Some(Supposition::Within(values, if is_one_sided { from_least } else { fitting(enough) }))
    }
}
