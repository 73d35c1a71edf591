//! Provides what `arith` and its kin say of their results.
//!
//! These operations wrap, and facts are over the unbounded integers. An operation therefore equals
//! its formula only if `nsw` makes a wrapped result poison, or if the formula is proved to fit the
//! type where the operation runs. Otherwise only what survives wrapping is stated.

use super::interval::Interval;
use super::{Knowledge, Limits};
use crate::affine::{Constraint, Expr, Extremum, Op};
use crate::mlir::dialect::{Arithmetic, Cast, Semantics, Width};
use crate::mlir::syntax::{At, OpId};
use crate::prove::bits::{BinOp, Flags, Pred, Sign};

impl Knowledge<'_> {
    /// Whether `expr` lies within `limits` where the operation `id` runs, at both widths.
    pub(super) fn is_proved_within(&mut self, id: OpId, expr: &Expr, limits: Limits) -> bool {
        let known = self.limits(expr);
        if known.is_within(limits) {
            return true;
        }
        let question = self.premises_at(id, [expr]);
        question.has_path_facts
            && [0, 1].into_iter().all(|width| {
                let Interval { low, high } = limits.0[width];
                let ends = [
                    (known.0[width].low < low)
                        .then(|| Constraint::at_least(expr.clone(), literal(low))),
                    (known.0[width].high > high)
                        .then(|| Constraint::at_least(literal(high), expr.clone())),
                ];
                ends.into_iter().flatten().all(|goal| self.proves_at_width(&question, &goal, width))
            })
    }

    fn is_at_least(&mut self, id: OpId, expr: &Expr, least: i128) -> bool {
        self.is_proved_within(id, expr, Limits::between(least, i128::MAX))
    }

    pub(super) fn define_binary(
        &mut self,
        number: u32,
        id: OpId,
        op: Arithmetic,
        flags: Flags,
        operands: [At; 2],
        width: Width,
    ) -> Option<()> {
        let [mut a, mut b] = operands.map(|at| self.read(id, at, width));
        let at = self.tree.op(id).name;
        if matches!(op, Arithmetic::Basic(op) if op.is_commutative()) && a.as_constant().is_some() {
            (a, b) = (b, a);
        }
        let constant = b.as_constant();
        // The factor of a shift, where it is positive at both widths.
        let power = constant
            .filter(|&amount| {
                (0..i64::from(width.bits(self.index_widths[0])) - 1).contains(&amount)
            })
            .map(|amount| 1_i64 << amount);
        let divided = |op, divisor: &Expr| Expr::binary(op, a.clone(), divisor.clone());
        let formula = match op {
            Arithmetic::Basic(BinOp::Add) => {
                return self.define_wrapping(number, id, flags, a + b, 1);
            }
            Arithmetic::Basic(BinOp::Sub) => {
                return self.define_wrapping(number, id, flags, a - b, 1);
            }
            Arithmetic::Basic(BinOp::Mul) => {
                return self.define_wrapping(number, id, flags, a * b, constant.unwrap_or(1));
            }
            Arithmetic::Basic(BinOp::Shl) => {
                return self.define_wrapping(number, id, flags, a * power?, power?);
            }
            Arithmetic::Basic(BinOp::AShr) => divided(Op::FloorDiv, &power?.into()),
            Arithmetic::Basic(BinOp::LShr) => {
                self.is_at_least(id, &a, 0).then_some(divided(Op::FloorDiv, &power?.into()))?
            }
            // x & (2^k - 1) = x mod 2^k, also for a negative x.
            Arithmetic::Basic(BinOp::And) => {
                match constant?.checked_add(1).filter(|&size| size > 0 && size.count_ones() == 1) {
                    Some(size) => divided(Op::Mod, &size.into()),
                    None => {
                        let mask = constant?;
                        self.state_multiple(number, at, 1 << mask.trailing_zeros().min(30));
                        return (mask >= 0).then(|| {
                            self.state_range(number, at, Limits::between(0, mask.into()))
                        });
                    }
                }
            }
            Arithmetic::Basic(BinOp::Or | BinOp::Xor) => {
                let both = self.limits(&a).join(self.limits(&b));
                let ones =
                    (both.low() >= 0).then(|| (1 << (128 - both.high().leading_zeros())) - 1)?;
                self.state_range(number, at, Limits::between(0, ones));
                return Some(());
            }
            Arithmetic::Extreme(which, sign) => {
                return self.extreme(number, id, which, sign, [a, b]);
            }
            _ if !self.is_at_least(id, &b, 1) => return None,
            Arithmetic::FloorDiv => divided(Op::FloorDiv, &b),
            Arithmetic::CeilDiv(Sign::Signed) => divided(Op::CeilDiv, &b),
            Arithmetic::Basic(BinOp::URem)
                if constant.is_some_and(|size| size.count_ones() == 1) =>
            {
                divided(Op::Mod, &b)
            }
            Arithmetic::Basic(op @ (BinOp::URem | BinOp::SRem)) if !self.is_at_least(id, &a, 0) => {
                let most = self.limits(&b).high() - 1;
                self.state_range(
                    number,
                    at,
                    Limits::between(if op == BinOp::URem { 0 } else { -most }, most),
                );
                return Some(());
            }
            Arithmetic::Basic(BinOp::URem | BinOp::SRem) => divided(Op::Mod, &b),
            _ if !self.is_at_least(id, &a, 0) => return None,
            Arithmetic::Basic(BinOp::UDiv | BinOp::SDiv) => divided(Op::FloorDiv, &b),
            Arithmetic::CeilDiv(Sign::Unsigned) => divided(Op::CeilDiv, &b),
        };
        self.state_equal(number, at, formula, false);
        Some(())
    }

    /// The result is `formula` unless that wraps; even then the twos in `factor` divide it.
    fn define_wrapping(
        &mut self,
        number: u32,
        id: OpId,
        flags: Flags,
        formula: Expr,
        factor: i64,
    ) -> Option<()> {
        let (at, width) = (self.tree.op(id).name, self.numbers[number as usize].width);
        let of_type = self.of_type(width);
        let by_flag = flags.contains(Flags::NSW) && !self.limits(&formula).is_within(of_type);
        if by_flag || self.is_proved_within(id, &formula, of_type) {
            self.state_equal(number, at, formula, by_flag);
        } else {
            self.state_multiple(number, at, 1 << factor.trailing_zeros().min(30));
        }
        Some(())
    }

    fn extreme(
        &mut self,
        number: u32,
        id: OpId,
        which: Extremum,
        sign: Sign,
        operands: [Expr; 2],
    ) -> Option<()> {
        let at = self.tree.op(id).name;
        if sign == Sign::Signed || operands.iter().all(|operand| self.is_at_least(id, operand, 0)) {
            self.state_extremum(number, at, which, operands.into());
            return Some(());
        }
        let small =
            operands.iter().map(|operand| self.limits(operand)).find(|limits| limits.low() >= 0)?;
        (which == Extremum::Min)
            .then(|| self.state_range(number, at, Limits::between(0, small.high())))
    }

    pub(super) fn define_cast(
        &mut self,
        number: u32,
        id: OpId,
        Cast(sign): Cast,
        flags: Flags,
        operand: At,
        from: Width,
    ) -> Option<()> {
        let (at, to) = (self.tree.op(id).name, self.numbers[number as usize].width);
        let from_bits = from.bits(self.index_widths[1]);
        let operand = (from_bits <= 64).then(|| self.read(id, operand, from))?;
        let kept = match sign {
            Sign::Signed => self.of_type(to),
            Sign::Unsigned => self.of_type(to).meet(Limits::between(0, i128::MAX)),
        };
        if sign == Sign::Signed && from_bits == 1 && operand.as_constant().is_none() {
            // This makes -1 of a truth, which a reader of the equation would take for 1.
            self.state_range(number, at, self.limits(&operand));
        } else if self.is_proved_within(id, &operand, kept) {
            self.state_equal(number, at, operand, false);
        } else if flags.contains(Flags::NSW) {
            self.state_equal(number, at, operand, true);
        } else if sign == Sign::Unsigned && from_bits < to.bits(self.index_widths[0]) {
            self.state_range(number, at, Limits::between(0, (1 << from_bits) - 1));
        }
        Some(())
    }

    /// Poison in the arm that is not chosen goes nowhere, so only its limits are used, unless the
    /// condition compares the two arms.
    pub(super) fn define_select(
        &mut self,
        number: u32,
        id: OpId,
        [condition, yes, no]: [At; 3],
        width: Width,
    ) {
        let at = self.tree.op(id).name;
        let arms = [yes, no].map(|arm| self.read(id, arm, width));
        let chosen = [yes, no].map(|arm| self.tree.value(arm));
        let pred = match self.definer(id, condition).map(|compare| self.semantics(compare)) {
            Some(Semantics::Compare { pred, operands, .. }) => {
                match operands.map(|at| self.tree.value(at)) {
                    compared if compared == chosen => Some(*pred),
                    [left, right] => ([right, left] == chosen).then(|| pred.swapped()),
                }
            }
            _ => None,
        };
        match pred {
            Some(Pred::Slt | Pred::Sle) => {
                self.state_extremum(number, at, Extremum::Min, arms.into())
            }
            Some(Pred::Sgt | Pred::Sge) => {
                self.state_extremum(number, at, Extremum::Max, arms.into())
            }
            _ => self.state_range(number, at, self.limits(&arms[0]).join(self.limits(&arms[1]))),
        }
    }
}

/// A number from the range of `i64`, whose least has no literal.
pub(super) fn literal(number: i128) -> Expr {
    match i64::try_from(number) {
        Ok(number) if number != i64::MIN => number.into(),
        _ if number < 0 => Expr::from(-i64::MAX) - 1,
        _ => i64::MAX.into(),
    }
}
