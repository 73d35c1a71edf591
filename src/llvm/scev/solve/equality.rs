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
        let count = match (step.as_constant(), gap.as_constant()) {
            (Some(step), _) if step.is_zero() => None,
            (Some(step), _) if step.abs().is_one() => Some(gap.scaled(step)),
            (Some(step), Some(_)) => {
                self.modular(&gap, step).filter(|count| !self.is_poison_by(relation, count))
            }
            (Some(by), None) => {
                self.without_wrapping(relation, &gap, &step).or_else(|| self.modular(&gap, by))
            }
            (None, _) => self.without_wrapping(relation, &gap, &step).or_else(|| {
                // A power of two meets in one round all that it ever meets.
                (self.is_power_of_two(&step) && self.must_fail()).then(|| gap.udiv(&step))
            }),
        };
        count.map(Solution::from)
    }

    /// Whether a counter that must not wrap would have gone all the way round by iteration `count`.
    fn is_poison_by(&self, relation: &Relation, count: &Expr) -> bool {
        let steps =
            Sign::BOTH.into_iter().filter_map(|sign| self.steady_step(&relation.left, sign));
        let count = count.constant_term();
        steps.filter_map(|step| step.as_constant()).any(|step| {
            !(step.abs() * count.resize(Sign::Unsigned, step.width())).lshr(count.width()).is_zero()
        })
    }

    /// What has to meet its bound, and cannot wrap, meets it on the way there.
    fn without_wrapping(&self, relation: &Relation, gap: &Expr, step: &Expr) -> Option<Expr> {
        let mut steps =
            Sign::BOTH.into_iter().filter_map(|sign| self.steady_step(&relation.left, sign));
        let count = steps.find_map(|exact| {
            let up = self.is_positive_stride(step, &exact).then(|| gap.udiv(step));
            let (step, exact) = (step.negated(), exact.negated());
            up.or_else(|| self.is_positive_stride(&step, &exact).then(|| gap.negated().udiv(&step)))
        })?;
        (self.is_invariant(&relation.right) && self.must_fail_before_wrapping()).then_some(count)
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
