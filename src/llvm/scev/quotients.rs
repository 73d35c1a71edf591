//! `udiv`, `sdiv`, `urem` and `srem`.

use super::Evolution;
use super::expr::{Division, Expr};
use super::widen::ample;
use crate::llvm::ir::ValueId;
use crate::prove::bits::{BinOp, Int, Sign};

impl Evolution<'_> {
    pub(super) fn of_division(
        &self,
        value: ValueId,
        op: BinOp,
        a: &Expr,
        b: &Expr,
    ) -> Option<Expr> {
        let is_remainder = matches!(op, BinOp::URem | BinOp::SRem);
        if let Some(Division { quotient, remainder }) = self.division(value) {
            return Some(if is_remainder { remainder } else { quotient });
        }
        let mut operands = self.function.operands(value).iter();
        if op.sign() == Sign::Signed && !operands.all(|&it| self.is_non_negative(it, 0)) {
            return None;
        }
        if is_remainder { a.urem(b) } else { Some(a.udiv(b)) }
    }

    /// The true quotient and remainder of a dividing instruction, if the algebra finds them.
    pub(super) fn division(&self, value: ValueId) -> Option<Division> {
        let op = self.function.opcode(value)?.bin_op().filter(|op| op.is_division())?;
        let &[numerator, divisor] = self.function.operands(value) else { return None };
        let wide = || self.resized(divisor, op.sign(), ample(self.width(value)?));
        self.exact_division(numerator, op.sign(), &self.expr(divisor)?, wide)
    }

    /// `N = Q·D + R` modulo the width says nothing of `N / D`. It must hold of the integers, and
    /// `R` must be 0 or, without signs, a constant below `D`.
    pub(super) fn exact_division(
        &self,
        numerator: ValueId,
        sign: Sign,
        divisor: &Expr,
        wide_divisor: impl FnOnce() -> Option<Expr>,
    ) -> Option<Division> {
        let is_last = |remainder: &Expr, divisor: &Expr| {
            let both = remainder.as_constant().zip(divisor.as_constant());
            remainder.is_zero() || sign == Sign::Unsigned && both.is_some_and(|(r, d)| r < d)
        };
        let width = divisor.width();
        if !is_last(&self.expr(numerator)?.divided(divisor).remainder, divisor) {
            return None;
        }
        let divisor = wide_divisor()?;
        let Division { quotient, remainder } =
            self.resized(numerator, sign, divisor.width())?.divided(&divisor);
        let [(a, b), (c, d)] =
            [&quotient, &divisor].map(|it| self.intervals().range(it, Sign::Signed, None));
        let fits = |(x, y): (Int, Int)| !x.overflows(BinOp::Mul, Sign::Signed, y);
        (is_last(&remainder, &divisor) && [(a, c), (a, d), (b, c), (b, d)].into_iter().all(fits))
            .then(|| Division {
                quotient: quotient.resized(sign, width),
                remainder: remainder.resized(sign, width),
            })
    }
}
