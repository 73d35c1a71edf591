//! Tests by `==` and `!=`.

use super::{Solution, Solver};
use crate::llvm::scev::exits::Relation;
use crate::llvm::scev::expr::{Expr, Extreme};
use crate::prove::bits::{Int, Pred, Sign};

impl Solver<'_, '_> {
    pub(super) fn solve_equality(&self, relation: &Relation) -> Option<Solution> {
        let gap = relation.right.expr.minus(&relation.left.expr);
        let (gap, closing) = self.evolution.affine(&gap, self.header)?;
        let (step, zero) = (closing.negated(), Expr::int(gap.width(), 0));
        if relation.pred == Pred::Eq {
            // Two that move apart are equal at most on the first iteration.
            let differ = gap.extreme(Extreme::min(Sign::Unsigned), &zero.offset(1));
            return self.holds(Pred::Ne, &step, &zero).then(|| differ.negated().offset(1).into());
        }
        let count = match step.as_constant() {
            Some(step) if step.is_zero() => None,
            Some(step) if step.abs().is_one() => Some(gap.scaled(step)),
            _ => self
                .without_wrapping(relation, &gap, &step)
                .or_else(|| self.modular(&gap, step.as_constant()?)),
        };
        count.map(Solution::from)
    }

    /// What has to meet its bound, and cannot wrap, meets it on the way there.
    fn without_wrapping(&self, relation: &Relation, gap: &Expr, step: &Expr) -> Option<Expr> {
        if gap.as_constant().is_some() && step.as_constant().is_some()
            || !self.is_invariant(&relation.right)
        {
            return None;
        }
        let zero = Expr::int(step.width(), 0);
        let forwards = |exact: &Expr| {
            [
                (gap.clone(), step.clone(), exact.clone()),
                (gap.negated(), step.negated(), exact.negated()),
            ]
            .into_iter()
            .find(|(_, stride, exact)| {
                let is_read = |sign| stride.resized(sign, exact.width()) == *exact;
                is_read(Sign::Unsigned) && self.holds(Pred::Ne, stride, &zero)
                    || is_read(Sign::Signed) && self.holds(Pred::Sgt, stride, &zero)
            })
        };
        let mut steps =
            Sign::BOTH.into_iter().filter_map(|sign| self.steady_step(&relation.left, sign));
        let (distance, stride, _) = steps.find_map(|exact| forwards(&exact))?;
        self.must_fail_before_wrapping().then(|| distance.udiv(&stride))
    }

    /// The least `k` with `step·k = gap` modulo the width.
    fn modular(&self, gap: &Expr, step: Int) -> Option<Expr> {
        let (gap, step) =
            if step.is_negative() { (gap.negated(), -step) } else { (gap.clone(), step) };
        let twos = step.trailing_zeros();
        let is_multiple = gap.trailing_zeros(&|_| 0) >= twos
            || self.holds(
                Pred::Eq,
                &gap.low_bits(Sign::Unsigned, twos),
                &Expr::int(gap.width(), 0),
            )
            || gap.as_constant().is_none() && self.must_fail();
        let scaled = gap.scaled(step.lshr(twos).inverse()?);
        is_multiple.then(|| scaled.udiv(&Expr::constant(Int::power_of_two(step.width(), twos))))
    }
}
