//! Moves a point towards an aim by undoing operators, from the aim down to one variable. It only
//! guesses: what a point then gives is evaluated.

use smallvec::SmallVec;

use super::{Aim, Samples, draw, each};
use crate::prove::bits::{BinOp, Flags, Int, Op, Pred, Sign, UnOp, Value};

impl Samples {
    /// Moves each of `points` one step towards the aims that it misses.
    pub(super) fn steer(&mut self, aims: &[Aim], points: u64) {
        // Starting at another aim each time lets each have the last word.
        let first = self.rng.usize(..aims.len().max(1));
        for &aim in aims[first..].iter().chain(&aims[..first]) {
            for point in each(points & !self.reached(&[aim])) {
                self.push(aim, point);
            }
        }
        self.refresh();
    }

    fn push(&mut self, (mut place, mut wanted): Aim, point: usize) -> Option<()> {
        while self.steps[place].term.as_variable().is_none() {
            (place, wanted) = self.pass_down(place, wanted, point)?;
        }
        let step = &mut self.steps[place];
        step.column.set(point, wanted.or(Some(step.column.bits(point))));
        step.is_stale = true;
        Some(())
    }

    /// The aim for one operand.
    fn pass_down(&mut self, place: usize, wanted: Option<Int>, point: usize) -> Option<Aim> {
        let step = &self.steps[place];
        let (op, flags) = (step.term.op(), step.term.flags());
        let args = SmallVec::<[usize; 3]>::from_slice(&step.args);
        let is_number = matches!(step.column.get(point), Value::Int(_));
        // This is the hottest part of steering, and pushing is quicker than collecting.
        let mut values = SmallVec::<[Int; 3]>::new();
        args.iter().for_each(|&arg| values.push(self.steps[arg].column.bits(point)));
        let is_free = |index: usize| self.steps[args[index]].term.as_constant().is_none();
        let lacks = |index: usize| self.steps[args[index]].column.values() >> point & 1 == 0;
        let to = |index: usize, value: Int| Some((args[index], Some(value)));
        match op {
            Op::Holds => return Some((args[0], wanted)),
            Op::IsNotPoison => return Some((args[0], None)),
            Op::PoisonUnless if !values[1].is_one() => return to(1, Int::from_bool(true)),
            Op::Select | Op::Branch if !lacks(0) => {
                let arm = if values[0].is_one() { 1 } else { 2 };
                let is_stuck = !is_free(arm) || self.steps[args[arm]].term.op() == Op::Poison;
                return if is_stuck || self.rng.u8(..4) == 0 {
                    to(0, !values[0])
                } else {
                    Some((args[arm], wanted))
                };
            }
            _ => {}
        }
        if let Some(index) = (0..args.len()).find(|&index| lacks(index)) {
            return Some((args[index], None));
        }
        let mut free: SmallVec<[usize; 3]> =
            (0..args.len()).filter(|&index| is_free(index)).collect();
        self.rng.shuffle(&mut free);
        let guess = free.iter().find_map(|&index| match wanted {
            Some(wanted) if is_number || self.rng.bool() => {
                to(index, self.undo(op, index, &values, wanted)?)
            }
            _ => to(index, self.mend(op, flags, index, &values)),
        });
        guess.or_else(|| {
            let &index = free.first()?;
            to(index, draw::notable(values[index].width(), &self.constants, &mut self.rng))
        })
    }

    /// A value for operand `index` with which the operator is less likely to be poison or undefined.
    fn mend(&mut self, op: Op, flags: Flags, index: usize, values: &[Int]) -> Int {
        let (own, other) = (values[index], values[values.len() - 1 - index]);
        let width = own.width();
        match op {
            Op::Binary(op) if index == 1 && (op.is_shift() || op.is_division()) => {
                Int::new(width, self.rng.u64(1..=u64::from(width)) - u64::from(op.is_shift()))
            }
            Op::Binary(op) if flags.contains(Flags::EXACT) => own
                .binary(op, other)
                .binary(if op.is_shift() { BinOp::Shl } else { BinOp::Mul }, other),
            Op::Binary(BinOp::Or) => own & !other,
            Op::Binary(BinOp::Sub) if index == 0 => other + self.small(width),
            Op::Compare(_) => own ^ Int::least(width, Sign::Signed),
            _ => self.small(width),
        }
    }

    fn small(&mut self, width: u32) -> Int {
        let value = draw::any(width, &mut self.rng);
        value.lshr(if self.rng.bool() { self.rng.u32(1..=width) } else { width - width.min(3) })
    }

    /// 0, `limit`, or a number between.
    fn up_to(&mut self, limit: Int) -> Int {
        match self.rng.u8(..8) {
            0..3 => Int::zero(limit.width()),
            3 => limit,
            4..6 => self.small(limit.width()).min(limit),
            _ => draw::any(limit.width(), &mut self.rng).binary(BinOp::URem, limit.offset(1)),
        }
    }

    /// A value for operand `index` with which the operator may give `wanted`.
    fn undo(&mut self, op: Op, index: usize, values: &[Int], wanted: Int) -> Option<Int> {
        let (own, other) = (values[index], values[values.len() - 1 - index]);
        let width = own.width();
        Some(match op {
            Op::Compare(pred) => {
                let pred = if wanted.is_one() { pred } else { pred.inverse() };
                self.satisfy(if index == 0 { pred } else { pred.swapped() }, other)?
            }
            Op::Binary(op) | Op::Saturating(op, _) => {
                self.undo_binary(op, index, own, other, wanted)?
            }
            Op::Unary(op) => self.undo_unary(op, own, wanted),
            Op::Extend(sign) => wanted.resize(sign, width),
            Op::Trunc => match self.rng.u8(..3) {
                0 => {
                    own & !Int::low_mask(width, wanted.width())
                        | wanted.resize(Sign::Unsigned, width)
                }
                choice => wanted.resize(Sign::BOTH[usize::from(choice - 1)], width),
            },
            Op::Abs if self.rng.bool() => -wanted,
            Op::Abs | Op::Min(_) | Op::Max(_) => wanted,
            Op::Freeze | Op::PoisonUnless if index == 0 => wanted,
            Op::ThreeWay(_) if index == 0 => other + wanted.resize(Sign::Signed, width),
            Op::ThreeWay(_) => other - wanted.resize(Sign::Signed, width),
            Op::Overflows(..) if wanted.is_zero() => self.small(width),
            _ => return None,
        })
    }

    /// A number that stands in `pred` to `other`, often only just.
    fn satisfy(&mut self, pred: Pred, other: Int) -> Option<Int> {
        let width = other.width();
        let Some(sign) = pred.sign() else {
            let step =
                if self.rng.bool() { Int::one(width) } else { self.small(width) | Int::one(width) };
            return Some(match pred {
                Pred::Eq => other,
                _ if self.rng.bool() => other + step,
                _ => other - step,
            });
        };
        let is_below = pred == Pred::less(sign) || pred == Pred::at_most(sign);
        let room = if is_below {
            other - Int::least(width, sign)
        } else {
            Int::greatest(width, sign) - other
        };
        let gap = Int::new(width, (!other.compare(pred, other)).into());
        let distance = gap + self.up_to(room.checked(BinOp::Sub, Sign::Unsigned, gap)?);
        Some(if is_below { other - distance } else { other + distance })
    }

    fn undo_binary(
        &mut self,
        op: BinOp,
        index: usize,
        own: Int,
        other: Int,
        wanted: Int,
    ) -> Option<Int> {
        let width = own.width();
        let possible = |value: Int| (value.binary(op, other) == wanted).then_some(value);
        Some(match (op, index) {
            (BinOp::Add, _) => wanted - other,
            (BinOp::Sub, 0) => wanted + other,
            (BinOp::Sub, _) => other - wanted,
            (BinOp::Xor, _) => wanted ^ other,
            (BinOp::And, _) if width == 1 && wanted.is_one() => {
                Some(wanted).filter(|_| own != wanted)?
            }
            (BinOp::Or, _) if width == 1 && wanted.is_zero() => {
                Some(wanted).filter(|_| own != wanted)?
            }
            (BinOp::And, _) => wanted | own & !other,
            (BinOp::Or, _) if self.rng.bool() => wanted & !other,
            (BinOp::Or, _) => wanted,
            (BinOp::Mul, _) => {
                let twos = other.trailing_zeros();
                let wrapping = wanted.lshr(twos) * other.lshr(twos).inverse()?;
                let quotient =
                    wanted.binary([BinOp::UDiv, BinOp::SDiv][self.rng.usize(..2)], other);
                possible(quotient).unwrap_or(if self.rng.bool() { quotient } else { wrapping })
            }
            (BinOp::Shl, 0) => {
                wanted.binary([BinOp::LShr, BinOp::AShr][self.rng.usize(..2)], other)
            }
            (BinOp::LShr | BinOp::AShr, 0) => {
                wanted.binary(BinOp::Shl, other)
                    | self.up_to(Int::low_mask(width, other.shift_amount()))
            }
            (BinOp::Shl | BinOp::LShr | BinOp::AShr, _) => {
                let zeros = |value: Int| value.abs().leading_zeros();
                Int::new(width, zeros(wanted).abs_diff(zeros(other)).into())
            }
            (BinOp::UDiv, 0) => wanted * other + self.up_to(other.offset(-1)),
            (BinOp::SDiv, 0) => {
                let (product, rest) = (wanted * other, self.up_to(other.abs().offset(-1)));
                if product.is_negative() { product - rest } else { product + rest }
            }
            (BinOp::UDiv | BinOp::SDiv, _) => {
                Some(other.binary(op, wanted)).filter(|divisor| !divisor.is_zero())?
            }
            (BinOp::URem | BinOp::SRem, 0) => {
                possible(own - own.binary(op, other) + wanted).unwrap_or(wanted)
            }
            (BinOp::URem | BinOp::SRem, _) => {
                Some(other - wanted).filter(|divisor| !divisor.is_zero())?
            }
        })
    }

    fn undo_unary(&mut self, op: UnOp, own: Int, wanted: Int) -> Int {
        let (width, count) = (own.width(), wanted.shift_amount());
        match op {
            UnOp::Bswap | UnOp::BitReverse => wanted.unary(op),
            UnOp::Ctlz => (own | Int::least(width, Sign::Signed)).lshr(count),
            UnOp::Cttz => (own | Int::one(width)).shl(count),
            UnOp::Ctpop => Int::low_mask(width, count).shl(self.rng.u32(..=width - count)),
        }
    }
}
