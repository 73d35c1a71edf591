//! The expression of each value. It equals the value whenever that is computed and is not poison,
//! and then no value on which it depends in that run is poison.

use smallvec::SmallVec;

use super::expr::{Atom, Expr, Extreme};
use super::widen::ample;
use super::{Evolution, ScalarEvolution};
use crate::llvm::evidence::Derived;
use crate::llvm::ir::{Detail, Flags, Intrinsic, Opcode, Type, ValueId};
use crate::llvm::view::GepStep;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Int, Sign};

/// The widest integer. Twice as much leaves room to see that nothing overflows.
const WIDTH: Cap = Cap::new(128, "bits in a recurrence");

pub(super) type Values = SmallVec<[ValueId; 4]>;

/// `add`, `sub`, `mul` or `shl`, however it is spelled.
pub(super) struct Arithmetic {
    pub op: BinOp,
    pub operands: [ValueId; 2],
    pub flags: Flags,
}

impl Evolution<'_> {
    /// Of an integer, or of the part of a pointer that indexing changes.
    pub(super) fn width(&self, value: ValueId) -> Option<u32> {
        let width = match self.function.ty(value) {
            Type::Int(width) => *width,
            ty @ Type::Pointer(_) => self.view.module.pointer(ty)?.index_width,
            _ => return None,
        };
        WIDTH.admits(width as usize).then_some(width)
    }

    pub(super) fn is_pointer(&self, value: ValueId) -> bool {
        matches!(self.function.ty(value), Type::Pointer(_))
    }

    /// Whether its expression stands for all of its bits.
    pub(super) fn is_whole(&self, value: ValueId) -> bool {
        self.width(value).map(u64::from) == self.view.module.bits(self.function.ty(value))
    }

    /// Whether its expression is also what it is as an integer. A non-integral pointer may give
    /// another integer each time that it is converted.
    pub(super) fn is_number(&self, value: ValueId) -> bool {
        self.is_whole(value) && !self.is_non_integral(value)
    }

    pub(super) fn is_non_integral(&self, value: ValueId) -> bool {
        self.view.module.pointer(self.function.ty(value)).is_some_and(|it| !it.is_integral)
    }

    /// `None` for other types, and for constants such as `undef`. The value is in a reachable block.
    pub(super) fn expr(&self, value: ValueId) -> Option<Expr> {
        if let Some(known) = self.memo.get(&self.exprs, &value) {
            return known;
        }
        // Operands first, without recursion: a chain may be as long as the function.
        let mut stack = vec![(value, false)];
        while let Some((next, has_operands)) = stack.pop() {
            if has_operands {
                self.settle(next);
            } else if self.memo.get(&self.exprs, &next).is_none() {
                stack.push((next, true));
                if self.spend(1) {
                    stack.extend(self.inputs(next).into_iter().map(|input| (input, false)));
                }
            }
        }
        self.settle(value)
    }

    /// The expression, if it says more than the value's name.
    pub(super) fn known_expr(&self, value: ValueId) -> Option<Derived<Expr, ScalarEvolution>> {
        let expr = self.expr(value).filter(|expr| expr.as_atom() != Some(&Atom::Value(value)))?;
        Some(Derived::new(expr, ScalarEvolution(())))
    }

    fn settle(&self, value: ValueId) -> Option<Expr> {
        let width = self.width(value);
        let name = || Some(Expr::value(value, width?));
        if let Some(id) = self.loop_of_phi(value) {
            let solve = || self.recurrence(value, id, width?)?.within_cap().map(Some);
            return self.memo.guarded(&self.exprs, value, name(), solve);
        }
        self.memo.remember(&self.exprs, value, || {
            let width = width?;
            if self.function.constant(value).is_some() {
                return self.of_constant(value, width);
            }
            let built = self.spend(1).then(|| self.build(value, width)).flatten();
            built.and_then(Expr::within_cap).or_else(name)
        })
    }

    /// The values whose expressions `settle` asks for, apart from those that come round a loop.
    fn inputs(&self, value: ValueId) -> Values {
        use Opcode::*;
        let operands = self.function.operands(value);
        match self.function.opcode(value).filter(|_| self.width(value).is_some()) {
            Some(Phi) => self.phi_inputs(value),
            Some(Select) => {
                operands[1..].iter().chain(self.compared(operands[0])).copied().collect()
            }
            Some(ExtractValue) => {
                self.arithmetic(value).iter().flat_map(|it| it.operands).collect()
            }
            Some(Call) if self.function[value].intrinsic().is_some() => {
                self.function.arguments(value).into()
            }
            Some(Trunc | ZExt | SExt | PtrToInt | PtrToAddr | BitCast | GetElementPtr) => {
                operands.into()
            }
            Some(opcode) if opcode.is_integer_binary() => operands.into(),
            _ => Values::new(),
        }
    }

    /// The operands of an `icmp`; none for anything else.
    pub(super) fn compared(&self, condition: ValueId) -> &[ValueId] {
        let is_compare = self.function.opcode(condition) == Some(Opcode::ICmp);
        if is_compare { self.function.operands(condition) } else { &[] }
    }

    fn build(&self, value: ValueId, width: u32) -> Option<Expr> {
        let (instruction, operands) =
            (self.function.instruction(value)?, self.function.operands(value));
        if let Some(Arithmetic { op, operands: [a, b], .. }) = self.arithmetic(value) {
            return self.combined(op, &self.expr(a)?, b, |b| self.expr(b));
        }
        match instruction.opcode {
            Opcode::Phi => self.merged(value),
            Opcode::Select => self.selected(operands[0], operands[1], operands[2]),
            Opcode::GetElementPtr => {
                let index = |index| self.resized(index, Sign::Signed, width);
                Some(self.expr(operands[0])?.plus(&self.gep_offset(value, width, index)?))
            }
            Opcode::Trunc | Opcode::SExt => self.resized(operands[0], Sign::Signed, width),
            Opcode::ZExt => self.zero_extended(value, width),
            Opcode::PtrToInt | Opcode::PtrToAddr if self.is_number(operands[0]) => {
                Some(self.expr(operands[0])?.resized(Sign::Unsigned, width))
            }
            Opcode::BitCast if self.width(operands[0]) == Some(width) => self.expr(operands[0]),
            Opcode::Call => {
                self.of_intrinsic(instruction.intrinsic()?, self.function.arguments(value))
            }
            opcode => self.of_bits(value, opcode.bin_op()?),
        }
    }

    pub(super) fn arithmetic(&self, value: ValueId) -> Option<Arithmetic> {
        let instruction = self.function.instruction(value)?;
        let (mut flags, mut operands) = (instruction.flags, self.function.operands(value));
        let op = match (instruction.opcode.bin_op(), &instruction.detail) {
            (Some(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl)), _) => op,
            (Some(BinOp::Or), _) if flags.has(Flags::DISJOINT) => {
                flags = Flags::NUW | Flags::NSW;
                BinOp::Add
            }
            (_, Detail::Indices(indices))
                if instruction.opcode == Opcode::ExtractValue && **indices == [0] =>
            {
                let call = operands[0];
                let (op, sign) = self.checked_operator(call)?;
                if self.is_checked(call, value) {
                    flags = no_wrap(sign);
                }
                operands = self.function.arguments(call);
                op
            }
            _ => return None,
        };
        Some(Arithmetic { op, operands: [operands[0], operands[1]], flags })
    }

    /// `left op right`, where `read` gives the expression of an operand.
    pub(super) fn combined(
        &self,
        op: BinOp,
        left: &Expr,
        right: ValueId,
        read: impl Fn(ValueId) -> Option<Expr>,
    ) -> Option<Expr> {
        match op {
            BinOp::Add => Some(left.plus(&read(right)?)),
            BinOp::Sub => Some(left.minus(&read(right)?)),
            BinOp::Mul => left.times(&read(right)?),
            _ => Some(left.scaled(Int::power_of_two(left.width(), self.shift_count(right)?))),
        }
    }

    fn shift_count(&self, count: ValueId) -> Option<u32> {
        let count = self.expr(count)?.as_constant()?;
        Some(count.shift_amount()).filter(|&bits| bits < count.width())
    }

    /// The bytes that a `getelementptr` adds, where `index` gives each index at `width`.
    pub(super) fn gep_offset(
        &self,
        gep: ValueId,
        width: u32,
        index: impl Fn(ValueId) -> Option<Expr>,
    ) -> Option<Expr> {
        let steps = self.view.gep_steps(gep)?.into_iter().zip(&self.function.operands(gep)[1..]);
        steps.into_iter().try_fold(Expr::int(width, 0), |sum, (step, &operand)| match step {
            GepStep::Field(bytes) => Some(sum.offset(bytes.into())),
            GepStep::Stride(bytes) => {
                Some(sum.plus(&index(operand)?.scaled(Int::new(width, bytes))))
            }
        })
    }

    fn of_intrinsic(&self, intrinsic: Intrinsic, arguments: &[ValueId]) -> Option<Expr> {
        let (a, b) = (self.expr(*arguments.first()?)?, || self.expr(*arguments.get(1)?));
        Some(match intrinsic {
            Intrinsic::SMin => a.extreme(Extreme::min(Sign::Signed), &b()?),
            Intrinsic::SMax => a.extreme(Extreme::max(Sign::Signed), &b()?),
            Intrinsic::UMin => a.extreme(Extreme::min(Sign::Unsigned), &b()?),
            Intrinsic::UMax => a.extreme(Extreme::max(Sign::Unsigned), &b()?),
            Intrinsic::Abs => a.extreme(Extreme::max(Sign::Signed), &a.negated()),
            // usub.sat(a, b) = a - umin(a, b)
            Intrinsic::USubSat => a.minus(&a.extreme(Extreme::min(Sign::Unsigned), &b()?)),
            // uadd.sat(a, b) = umin(a, ~b) + b
            Intrinsic::UAddSat => {
                a.extreme(Extreme::min(Sign::Unsigned), &b()?.negated().offset(-1)).plus(&b()?)
            }
            Intrinsic::Expect => a,
            _ => return None,
        })
    }

    /// Divisions, right shifts and bitwise operators.
    fn of_bits(&self, value: ValueId, op: BinOp) -> Option<Expr> {
        let operands = self.function.operands(value);
        let (mut a, mut b) = (self.expr(operands[0])?, self.expr(operands[1])?);
        if op.is_commutative() && a.as_constant().is_some() {
            (a, b) = (b, a);
        }
        let width = a.width();
        match (op, a.as_constant(), b.as_constant()) {
            (_, _, Some(zero)) if op.is_division() && zero.is_zero() => None,
            (BinOp::LShr | BinOp::AShr, ..) => {
                let count = self.shift_count(operands[1])?;
                let power = Int::power_of_two(ample(width), count);
                let narrow = Expr::constant(power.resize(Sign::Unsigned, width));
                let wide = || Some(Expr::constant(power));
                match a.as_constant() {
                    Some(x) => Some(Expr::constant(x.binary(op, b.as_constant()?))),
                    None => (self.exact_division(operands[0], op.sign(), &narrow, wide))
                        .map(|division| division.quotient)
                        .or_else(|| a.shifted_exactly(op.sign(), count))
                        .or_else(|| (op == BinOp::LShr).then(|| a.udiv(&narrow))),
                }
            }
            (_, Some(x), Some(y)) => Some(Expr::constant(x.binary(op, y))),
            _ if op.is_division() => self.of_division(value, op, &a, &b),
            (BinOp::And, _, Some(mask)) => masked(&a, mask),
            // ~x = -1 - x
            (BinOp::Xor, _, Some(mask)) if mask.is_all_ones() => Some(b.minus(&a)),
            // A carry out of the top bit is lost.
            (BinOp::Xor, _, Some(mask)) if mask == Int::least(width, Sign::Signed) => {
                Some(a.plus(&b))
            }
            (BinOp::Xor, ..) if width == 1 => Some(a.plus(&b)),
            // No bit is set in both.
            (BinOp::Or | BinOp::Xor, _, Some(bits))
                if width - bits.leading_zeros() <= a.trailing_zeros(&|_| 0) =>
            {
                Some(a.plus(&b))
            }
            _ => None,
        }
    }
}

/// `x & mask`, if the mask is one run of bits.
fn masked(x: &Expr, mask: Int) -> Option<Expr> {
    let (width, low, length) = (x.width(), mask.trailing_zeros(), mask.count_ones());
    if mask != Int::low_mask(width, length).shl(low) {
        return None;
    }
    if mask.is_zero() || low <= x.trailing_zeros(&|_| 0) {
        return Some(x.low_bits(Sign::Unsigned, if mask.is_zero() { 0 } else { low + length }));
    }
    let unit = Int::power_of_two(width, low);
    let shifted = x.udiv(&Expr::constant(unit));
    let kept =
        if low + length == width { shifted } else { shifted.low_bits(Sign::Unsigned, length) };
    Some(kept.scaled(unit))
}

/// `nuw` or `nsw`.
pub(super) fn no_wrap(sign: Sign) -> Flags {
    if sign == Sign::Signed { Flags::NSW } else { Flags::NUW }
}
