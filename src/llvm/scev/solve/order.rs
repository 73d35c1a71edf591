//! Tests by `<`, `<=`, `>` and `>=`.

use super::{Solution, Solver};
use crate::llvm::scev::exits::Relation;
use crate::llvm::scev::expr::{Expr, Extreme};
use crate::llvm::scev::widen::ample;
use crate::prove::bits::{BinOp, Int, Pred, Sign};

/// The way in which a counter has to move for the test to fail.
#[derive(Clone, Copy)]
struct Direction {
    sign: Sign,
    is_up: bool,
}

/// A counter that moves from `start` by `stride` while it is before, or at, `bound`.
#[derive(Clone)]
struct Race {
    direction: Direction,
    is_strict: bool,
    start: Expr,
    bound: Expr,
    /// Unsigned, and not zero.
    stride: Expr,
}

impl Direction {
    fn before(self, is_strict: bool) -> Pred {
        let up = if is_strict { Pred::less(self.sign) } else { Pred::at_most(self.sign) };
        if self.is_up { up } else { up.swapped() }
    }

    /// An amount, counted in this direction.
    fn along(self, amount: &Expr) -> Expr {
        if self.is_up { amount.clone() } else { amount.negated() }
    }

    fn distance(self, from: &Expr, to: &Expr) -> Expr {
        if self.is_up { to.minus(from) } else { from.minus(to) }
    }

    /// The last number before it would wrap.
    fn edge(self, width: u32) -> Expr {
        let edge = if self.is_up { Int::greatest } else { Int::least };
        Expr::constant(edge(width, self.sign))
    }
}

impl Solver<'_, '_> {
    /// With `samesign`, the operands may be read either way.
    pub(super) fn solve_order(
        &self,
        relation: &Relation,
        sign: Sign,
        has_one_sign: bool,
    ) -> Option<Solution> {
        let pred = relation.pred;
        let is_up = pred == Pred::less(sign) || pred == Pred::at_most(sign);
        let is_strict = pred == Pred::less(sign) || pred == Pred::less(sign).swapped();
        let solve = |sign| self.solve_towards(relation, Direction { sign, is_up }, is_strict);
        solve(sign).or_else(|| has_one_sign.then(|| solve(sign.other()))?)
    }

    fn solve_towards(
        &self,
        relation: &Relation,
        direction: Direction,
        is_strict: bool,
    ) -> Option<Solution> {
        let ((start, step), (bound, bound_step)) =
            (self.affine(&relation.left)?, self.affine(&relation.right)?);
        let stride = direction.distance(&bound_step, &step);
        let mut race = Race { direction, is_strict, start, bound, stride };
        let exact_stride = || {
            let left = self.steady_step(&relation.left, direction.sign)?;
            Some(match bound_step.is_zero() {
                true => direction.along(&left),
                false => {
                    direction.distance(&self.steady_step(&relation.right, direction.sign)?, &left)
                }
            })
        };
        if !bound_step.is_zero() {
            let stride = race.stride.as_constant().filter(|it| !it.is_zero())?;
            let exact = exact_stride()?.as_constant()?;
            return (stride.resize(Sign::Unsigned, exact.width()) == exact)
                .then(|| self.finish(race, false))?;
        }
        let has_room = self.has_room(&race);
        let is_steady =
            !has_room && exact_stride().is_some_and(|exact| self.moves_ahead(&mut race, &exact));
        // Stepping over the edge by a power of two, it would only repeat numbers that passed.
        let would_repeat = || self.is_power_of_two(&race.stride) && self.must_fail();
        let has_room = has_room || !is_steady && would_repeat();
        if !has_room && !is_steady {
            return None;
        }
        self.after_a_guard(&race, relation).or_else(|| {
            let is_short_of_edge = race.is_strict
                || has_room
                || self.must_fail_before_wrapping()
                || self.holds(Pred::Ne, &race.bound, &direction.edge(step.width()));
            self.finish(race, is_short_of_edge)
        })
    }

    /// Whether a step from a number that passes the test cannot wrap.
    fn has_room(&self, race: &Race) -> bool {
        let Race { direction, bound, stride, .. } = race;
        let is_moving = match stride.as_constant() {
            Some(stride) => !stride.is_zero(),
            None => self.holds(Pred::Ne, stride, &Expr::int(stride.width(), 0)),
        };
        let overshoot = stride.offset(-i128::from(race.is_strict));
        let furthest = direction.edge(bound.width()).minus(&direction.along(&overshoot));
        is_moving && (overshoot.is_zero() || self.holds(direction.before(false), bound, &furthest))
    }

    /// Whether a counter whose true stride is `exact` gets nearer to the bound. One that does not,
    /// in a loop that has to end, fails at once: then any stride gives the right count.
    fn moves_ahead(&self, race: &mut Race, exact: &Expr) -> bool {
        if self.is_positive_stride(&race.stride, exact) {
            return true;
        }
        let zero = Expr::int(race.stride.width(), 0);
        let is_read = |sign| race.stride.resized(sign, exact.width()) == *exact;
        let is_moving = race.stride.as_constant().is_some_and(|it| !it.is_zero());
        let must_fail = Sign::BOTH.into_iter().any(is_read)
            && if is_moving { self.must_fail_before_wrapping() } else { self.must_fail() };
        if must_fail && race.stride.as_constant().is_some() {
            (race.bound, race.is_strict) = (race.start.clone(), true);
        }
        if must_fail {
            race.stride = race.stride.extreme(Extreme::max(Sign::Unsigned), &zero.offset(1));
        }
        must_fail
    }

    /// A rotated loop tests the next number, and a guard has tested the first.
    fn after_a_guard(&self, race: &Race, relation: &Relation) -> Option<Solution> {
        let Race { direction, is_strict, start, bound, stride } = race;
        let (step, pred) = (direction.along(stride), direction.before(*is_strict));
        let (first, earlier) = (start.minus(&step), relation.left.expr.minus(&step));
        let is_phi =
            relation.left.value.is_some_and(|value| self.evolution.loop_of_phi(value).is_some());
        if is_phi || earlier.coefficient(self.header, 1) != step || !self.holds(pred, &first, bound)
        {
            return None;
        }
        let is_unit = *is_strict && stride.as_constant().is_some_and(Int::is_one);
        let is_one_step_on =
            || self.is_exactly_ahead(relation, &earlier, *direction, stride).is_some();
        if !is_unit && !is_one_step_on() && !self.holds(direction.before(true), &first, start) {
            return None;
        }
        let distance = direction.distance(&first, bound).offset(-i128::from(*is_strict));
        let most = self.furthest_apart(*direction, &first, bound);
        let most = if *is_strict && !most.is_zero() { most.offset(-1) } else { most };
        let most = Some(most.binary(BinOp::UDiv, self.least_stride(stride)));
        Some(Solution {
            count: distance.udiv(stride),
            most,
            kept: Some((pred, earlier, bound.clone())),
        })
    }

    /// `Some` if flags say that the tested value is a phi, `earlier`, moved by `stride` without wrapping.
    fn is_exactly_ahead(
        &self,
        relation: &Relation,
        earlier: &Expr,
        direction: Direction,
        stride: &Expr,
    ) -> Option<()> {
        let (evolution, tested, width) =
            (self.evolution, relation.left.value?, ample(stride.width()));
        let is_earlier = |&value: &_| evolution.expr(value).as_ref() == Some(earlier);
        let phi = evolution.poison().sources_in_iteration(tested).into_iter().find(is_earlier)?;
        let [from, to] = [phi, tested].map(|value| evolution.resized(value, direction.sign, width));
        let distance = direction.distance(&from?, &to?);
        (stride.resized(Sign::Unsigned, width) == distance).then_some(())
    }

    /// The count of a counter that is known not to wrap while the test passes.
    fn finish(&self, race: Race, is_short_of_edge: bool) -> Option<Solution> {
        let Race { mut direction, is_strict, mut start, mut bound, mut stride } = race;
        let is_ahead = self.holds(direction.before(false), &start, &bound);
        if !is_strict {
            // `<= n` is `< n + 1`, in more bits if that could wrap.
            if !is_short_of_edge {
                let width = ample(start.width());
                (start, bound) =
                    (start.resized(direction.sign, width), bound.resized(direction.sign, width));
                stride = stride.resized(Sign::Unsigned, width);
                direction.sign = Sign::Signed;
            }
            bound = bound.plus(&direction.along(&Expr::int(bound.width(), 1)));
        }
        let further = Extreme { sign: direction.sign, is_max: direction.is_up };
        let end = if is_ahead { bound.clone() } else { start.extreme(further, &bound) };
        let (distance, furthest) =
            (direction.distance(&start, &end), self.furthest_apart(direction, &start, &bound));
        let least = self.least_stride(&stride);
        let rounding = stride.as_constant().map(|stride| stride.offset(-1));
        let count =
            if rounding.is_some_and(|it| !furthest.overflows(BinOp::Add, Sign::Unsigned, it)) {
                distance.plus(&stride).offset(-1).udiv(&stride)
            } else {
                // ⌈d / s⌉ = (d - 1) / s + 1, unless d is 0
                let one = Expr::int(distance.width(), 1);
                let any = distance.extreme(Extreme::min(Sign::Unsigned), &one);
                distance.minus(&any).udiv(&stride).plus(&any)
            };
        let most = if furthest.is_zero() {
            furthest
        } else {
            furthest.offset(-1).binary(BinOp::UDiv, least).offset(1)
        };
        Some(Solution { count, most: Some(most), kept: None })
    }

    /// The most by which `to` can be ahead of `from`.
    fn furthest_apart(&self, direction: Direction, from: &Expr, to: &Expr) -> Int {
        let (low, high) = if direction.is_up { (from, to) } else { (to, from) };
        let range =
            |expr| self.evolution.intervals().range(expr, direction.sign, Some(self.header));
        let (low, high) = (range(low).0, range(high).1);
        high.greater(direction.sign, low) - low
    }

    fn least_stride(&self, stride: &Expr) -> Int {
        self.evolution
            .intervals()
            .range(stride, Sign::Unsigned, Some(self.header))
            .0
            .max(Int::one(stride.width()))
    }
}
