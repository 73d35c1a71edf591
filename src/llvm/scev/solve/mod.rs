//! The first iteration on which a test fails. `trips` says what that means for the loop.

mod equality;
mod order;
mod simulate;

use std::cell::RefCell;

use super::Evolution;
use super::exits::{Relation, Side, Test};
use super::expr::{Atom, Expr};
use super::grounds::Ground;
use super::side_conditions::SideConditions;
use super::trips::{Exit, Limit};
use super::values::Values;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{BlockId, Flags};
use crate::prove::bits::{Int, Pred, Sign};
use crate::report::{Reason, prose};

struct Solver<'e, 'a> {
    evolution: &'e Evolution<'a>,
    id: LoopId,
    header: BlockId,
    test: &'e Test,
    /// Nothing else leaves the loop.
    is_only: bool,
    on_entry: SideConditions<'e>,
    grounds: RefCell<Vec<Ground>>,
}

struct Solution {
    count: Expr,
    most: Option<Int>,
    kept: Option<(Pred, Expr, Expr)>,
}

impl From<Expr> for Solution {
    fn from(count: Expr) -> Self {
        Self { count, most: None, kept: None }
    }
}

impl Evolution<'_> {
    pub(super) fn limit(&self, id: LoopId, test: &Test, is_only: bool) -> Limit {
        let relation = self.exit_analysis().relation(test, id);
        let tested: Values =
            relation.iter().flat_map(|it| [it.left.value, it.right.value]).flatten().collect();
        let on_entry = SideConditions::on_entry(self, id, &tested);
        let (header, grounds) = (self.header(id), RefCell::default());
        let solver = Solver { evolution: self, id, header, test, is_only, on_entry, grounds };
        if relation.as_ref().is_some_and(|relation| solver.never_fails(relation)) {
            return Limit::NeverFails;
        }
        let condition = self.function.instruction(test.condition);
        let has_one_sign = condition.is_some_and(|it| it.flags.has(Flags::SAMESIGN));
        let solved =
            relation.and_then(|relation| solver.solve(relation, has_one_sign)).or_else(|| {
                solver.grounds.take();
                solver.simulated().map(Solution::from)
            });
        // The distance between two non-integral pointers is no number that the program can know.
        let is_unstable =
            &mut |leaf: &Atom| matches!(leaf, Atom::Value(it) if self.is_non_integral(*it));
        match solved
            .filter(|it| it.count.clone().within_cap().is_some() && !it.count.any_leaf(is_unstable))
        {
            Some(Solution { count, most, kept }) => {
                let grounds = solver.grounds.take();
                Limit::Count(Box::new(Exit { id, test: *test, count, most, kept, tested, grounds }))
            }
            None => Limit::Unknown,
        }
    }
}

impl Solver<'_, '_> {
    /// Whether it is proved on entry to the loop.
    fn holds(&self, pred: Pred, a: &Expr, b: &Expr) -> bool {
        let proved = self.on_entry.prove(pred, a, b);
        proved.map(|ground| self.grounds.borrow_mut().push(ground)).is_some()
    }

    fn affine(&self, side: &Side) -> Option<(Expr, Expr)> {
        self.evolution.affine(&side.expr, self.header)
    }

    fn is_invariant(&self, side: &Side) -> bool {
        side.expr.order(self.header) == 0 && self.evolution.is_regular(&side.expr, self.header)
    }

    /// Whether it is undefined behaviour if the test never fails.
    fn must_fail(&self) -> bool {
        let must = self.is_only && self.evolution.exit_analysis().must_end(self.id);
        if must {
            let span =
                self.evolution.function[self.evolution.function.terminator(self.test.block)].body;
            let text = prose!(
                "the loop has to end, by `mustprogress` or `willreturn`, and has no other exit"
            );
            self.grounds.borrow_mut().push(Ground::Stated(Reason::at(span, text)));
        }
        must
    }

    /// The same, for a test of something that cannot go on for ever without becoming poison.
    fn must_fail_before_wrapping(&self) -> bool {
        self.is_only && self.test.is_sure && self.evolution.exit_analysis().runs_through(self.id)
            || self.must_fail()
    }

    fn never_fails(&self, Relation { pred, left, right }: &Relation) -> bool {
        self.is_invariant(left)
            && self.is_invariant(right)
            && self.holds(*pred, &left.expr, &right.expr)
    }

    /// With `has_one_sign`, the test is poison unless its operands have the same sign.
    fn solve(&self, mut relation: Relation, has_one_sign: bool) -> Option<Solution> {
        if self.is_invariant(&relation.left) {
            let Relation { pred, left, right } = relation;
            relation = Relation { pred: pred.swapped(), left: right, right: left };
        }
        if let Some(narrow) = self.narrowed(&relation) {
            return self.solve(narrow, false);
        }
        let solved = match relation.pred.sign() {
            _ if self.is_invariant(&relation.left) => {
                self.must_fail().then(|| Expr::int(1, 0).into())
            }
            None => self.solve_equality(&relation),
            Some(sign) => self.solve_order(&relation, sign, has_one_sign),
        };
        solved.or_else(|| self.fails_at_once(&relation).then(|| Expr::int(1, 0).into()))
    }

    fn fails_at_once(&self, Relation { pred, left, right }: &Relation) -> bool {
        let first = |side: &Side| {
            let first = side.expr.at(self.header, &Expr::int(1, 0))?;
            self.evolution.is_regular(&first, self.header).then_some(first)
        };
        self.grounds.take();
        first(left).zip(first(right)).is_some_and(|(a, b)| self.holds(pred.inverse(), &a, &b))
    }

    /// `ext x` against something that fits the width of `x`, as a test of `x` itself.
    fn narrowed(&self, Relation { pred, left, right }: &Relation) -> Option<Relation> {
        let Atom::Extended(sign, narrow) = left.expr.as_atom()? else { return None };
        // With these, a bound that `x` cannot reach would keep the loop running.
        let is_endless_beyond =
            *pred == Pred::Ne || *sign == Sign::Unsigned && matches!(pred, Pred::Ult | Pred::Ule);
        let pred = match (sign, pred.sign()) {
            (Sign::Unsigned, Some(Sign::Signed)) => with_sign(*pred, Sign::Unsigned),
            _ => *pred,
        };
        let bound = right.expr.resized(*sign, narrow.width());
        let again = bound.resized(*sign, right.expr.width());
        let is_reached = || is_endless_beyond && self.must_fail();
        let fits = || {
            again == right.expr
                || self.is_invariant(right)
                    && (self.holds(Pred::Eq, &again, &right.expr) || is_reached())
        };
        (narrow.has_loops() && fits()).then(|| Relation {
            pred,
            left: Side { expr: narrow.clone(), value: None },
            right: Side { expr: bound, value: None },
        })
    }

    /// Whether the wide number `exact` is positive, and is `stride` read as unsigned.
    fn is_positive_stride(&self, stride: &Expr, exact: &Expr) -> bool {
        let (zero, back) = (Expr::int(stride.width(), 0), stride.negated());
        let wide = |narrow: &Expr, sign| narrow.resized(sign, exact.width());
        wide(stride, Sign::Unsigned) == *exact && self.holds(Pred::Ne, stride, &zero)
            || wide(stride, Sign::Signed) == *exact && self.holds(Pred::Sgt, stride, &zero)
            || wide(&back, Sign::Signed).negated() == *exact && self.holds(Pred::Slt, &back, &zero)
    }

    fn is_power_of_two(&self, stride: &Expr) -> bool {
        let proved = || self.on_entry.is_power_of_two(stride);
        stride.as_constant().map_or_else(proved, Int::is_power_of_two)
    }

    /// The exact amount by which a side changes on each iteration, as a wide signed number.
    fn steady_step(&self, side: &Side, sign: Sign) -> Option<Expr> {
        self.evolution.steady_step(side.value?, self.header, sign)
    }
}

/// The same order, of numbers read with `sign`.
fn with_sign(pred: Pred, sign: Sign) -> Pred {
    let orders = |sign| {
        let (less, at_most) = (Pred::less(sign), Pred::at_most(sign));
        [less, at_most, less.swapped(), at_most.swapped()]
    };
    let at = orders(sign.other()).iter().position(|&it| it == pred);
    at.map_or(pred, |at| orders(sign)[at])
}
