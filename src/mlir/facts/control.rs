//! What holds inside a loop or a branch.

use std::ops::Range;
use std::rc::Rc;

use super::interval::Interval;
use super::{Entered, Fact, Knowledge, Limits, Why};
use crate::affine::{Constraint, Expr, Kind, Op, Premise};
use crate::mlir::dialect::{Application, Arithmetic, Counter, Expressions, Form, Loop};
use crate::mlir::syntax::{At, OpId, RegionId};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Pred, Sign};

/// A condition is taken apart this many times at most.
const MOST_CONDITIONS: usize = 16;
const BOUNDS: Cap = Cap::new(16, "bounds on one side of a loop");

/// A loop variable runs from the greatest of `lower` to below the least of `upper`.
pub struct Bounds {
    pub lower: Vec<Expr>,
    pub upper: Vec<Expr>,
    pub step: Expr,
    /// Signed also where an unsigned loop has no negative bound.
    pub sign: Sign,
}

/// The cases in which a compare of two signed readings holds, at any width.
pub fn holds(left: &Expr, pred: Pred, right: &Expr) -> Premise {
    let at_least = |a: &Expr, b: &Expr| Constraint::at_least(a.clone(), b.clone());
    let below = |a: &Expr, b: &Expr| Constraint::at_least(b.clone() - 1, a.clone());
    let zero = &Expr::ZERO;
    match pred {
        Pred::Eq => Constraint::equal(left.clone(), right.clone()).into(),
        Pred::Ne => Premise::any([below(left, right), below(right, left)]),
        Pred::Slt => below(left, right).into(),
        Pred::Sle => at_least(right, left).into(),
        // A negative number is greater than every other, and those of one sign keep their order.
        Pred::Ult | Pred::Ule => {
            let order = if pred == Pred::Ult { below(left, right) } else { at_least(right, left) };
            let (is_small, is_large) = (at_least(left, zero), below(right, zero));
            let cases = [
                vec![is_small.clone(), order.clone()],
                vec![is_large.clone(), order],
                vec![is_small, is_large],
            ];
            let count = if right.as_constant().is_some_and(|number| number >= 0) { 1 } else { 3 };
            Premise::cases(cases.into_iter().take(count))
        }
        _ => holds(right, pred.swapped(), left),
    }
}

impl Knowledge<'_> {
    pub fn bounds(&mut self, id: OpId, nest: &Loop, counter: &Counter) -> Option<Bounds> {
        let [lower, upper] = match (&counter.shared, &counter.lower, &counter.upper) {
            (Some(results), Expressions::Applied(lower), Expressions::Applied(upper)) => {
                self.shared_bounds(id, [lower, upper], results)?
            }
            (_, lower, upper) => [
                self.applied(id, lower, nest.width)?.exprs,
                self.applied(id, upper, nest.width)?.exprs,
            ],
        };
        let is_usable = |side: &[Expr]| !side.is_empty() && BOUNDS.admits(side.len());
        (is_usable(&lower) && is_usable(&upper)).then_some(())?;
        let step = self.operand(id, counter.step, nest.width);
        let is_signed = !nest.is_unsigned
            || [&lower[0], &upper[0], &step].iter().all(|part| self.limits(part).low() >= 0);
        let sign = if is_signed { Sign::Signed } else { Sign::Unsigned };
        let steps_up = self.limits(&step).0.iter().all(|step| step.high > 0);
        (steps_up && nest.width.bits(64) <= 64).then_some(Bounds { lower, upper, step, sign })
    }

    /// A counter's results of the two maps that all counters of a generic `affine.parallel` share.
    fn shared_bounds(
        &mut self,
        id: OpId,
        [lower, upper]: [&Application; 2],
        results: &[Range<usize>; 2],
    ) -> Option<[Vec<Expr>; 2]> {
        let source = self.body.source(lower.map, self.context)?;
        let inputs = source.parsed().dims.len() + source.parsed().symbols.len();
        let (first, rest) = lower.operands.split_at_checked(inputs)?;
        let mut side = |map, operands: &[At], results: &Range<usize>| {
            let own = Application { map, operands: operands.into(), list: None };
            Some(self.application(id, &own)?.exprs.get(results.clone())?.to_vec())
        };
        Some([side(lower.map, first, &results[0])?, side(upper.map, rest, &results[1])?])
    }

    /// The limits of the first value, and of the end.
    pub fn ends(&self, bounds: &Bounds) -> Option<(Limits, Limits)> {
        let first = bounds.lower.iter().map(|lower| self.limits(lower)).reduce(Limits::greatest)?;
        let end = bounds.upper.iter().map(|upper| self.limits(upper)).reduce(Limits::least)?;
        (bounds.sign == Sign::Signed).then_some((first, end))
    }

    pub(super) fn define_counter(&mut self, number: u32, id: OpId, at: At) -> Option<()> {
        let Form::Loop(nest) = self.form(id) else { return None };
        let counter = nest.counters.iter().find(|counter| counter.variable == at)?;
        let (bounds, variable) = (Rc::new(self.bounds(id, nest, counter)?), Expr::dim(number));
        let above =
            bounds.lower.iter().map(|lower| holds(lower, Pred::at_most(bounds.sign), &variable));
        let below =
            bounds.upper.iter().map(|upper| holds(&variable, Pred::less(bounds.sign), upper));
        for premise in above.chain(below) {
            self.state(
                number,
                premise,
                at,
                Why::Counts { variable: variable.clone(), bounds: Rc::clone(&bounds) },
            );
        }
        let (first, end) = self.ends(&bounds)?;
        let step = bounds.step.as_constant();
        let range = |first: Interval, end: Interval| {
            let last = end.high.saturating_sub(1);
            let skipped = step
                .filter(|_| first.low == first.high)
                .map_or(0, |step| last.saturating_sub(first.low).rem_euclid(step.into()));
            Interval { low: first.low, high: last.saturating_sub(skipped) }
        };
        self.narrow(number, first.zip(end, range));
        let has_stride = step == Some(1) || bounds.lower.len() == 1;
        if step != Some(1) && has_stride {
            let travelled = Constraint::at_least(variable.clone(), bounds.lower[0].clone()).expr;
            let premise =
                Constraint::equal(Expr::binary(Op::Mod, travelled, bounds.step.clone()), 0);
            self.state(
                number,
                premise.into(),
                at,
                Why::Steps { variable, bounds: Rc::clone(&bounds) },
            );
        }
        let mut parts = bounds.lower.iter().chain(&bounds.upper);
        self.numbers[number as usize].is_determined =
            has_stride && step.is_some() && parts.all(|part| self.is_determined(part));
        Some(())
    }

    pub(super) fn entered(&mut self, region: RegionId) -> Rc<Entered> {
        if let Some(known) = self.entered.get(&region) {
            return Rc::clone(known);
        }
        let id = self.tree.region(region).owner;
        let is_first = self.tree.op(id).regions[0] == region;
        let mut entered = Entered { is_exact: true, ..Entered::default() };
        match self.form(id) {
            Form::Loop(nest) => {
                for counter in &nest.counters {
                    entered
                        .counters
                        .push(self.variable(self.tree.value(counter.variable), nest.width));
                }
            }
            Form::AffineIf(condition) => {
                entered.is_exact = self.enter_set(id, condition, is_first, &mut entered).is_some()
            }
            Form::If { condition } => self.enter_condition(id, *condition, is_first, &mut entered),
            _ => entered.is_exact = false,
        }
        let entered = Rc::new(entered);
        self.entered.insert(region, Rc::clone(&entered));
        entered
    }

    fn enter_set(
        &mut self,
        id: OpId,
        condition: &Application,
        is_met: bool,
        entered: &mut Entered,
    ) -> Option<()> {
        let (constraints, at) =
            (self.application(id, condition)?.constraints(), self.tree.op(id).name);
        if is_met {
            let fact = |constraint: Constraint| Fact {
                premise: constraint.into(),
                at,
                why: Why::Stated(""),
            };
            entered.facts.extend(constraints.into_iter().map(fact));
            return Some(());
        }
        // The set may fail just because a divisor is not positive.
        let mut is_total = constraints.len() <= MOST_CONDITIONS;
        for constraint in &constraints {
            constraint.expr.walk(&mut |part| {
                is_total &= !matches!(part.kind(), Kind::Binary(op, _, divisor) if op != Op::Mul && divisor.as_constant().is_none());
            });
        }
        let premise =
            is_total.then(|| Premise::any(constraints.iter().flat_map(Constraint::denials)))?;
        entered.facts.push(Fact { premise, at, why: Why::Stated("or") });
        Some(())
    }

    fn enter_condition(
        &mut self,
        branch: OpId,
        condition: At,
        outcome: bool,
        entered: &mut Entered,
    ) {
        let at = self.tree.op(branch).name;
        let mut waiting = vec![(branch, condition, outcome)];
        for _ in 0..MOST_CONDITIONS {
            let Some((user, condition, outcome)) = waiting.pop() else { return };
            match self.definer(user, condition).map(|id| (id, self.form(id))) {
                Some((id, &Form::Compare { pred, operands, ty })) if ty.width.bits(64) <= 64 => {
                    let [left, right] = operands.map(|operand| self.read(id, operand, ty.width));
                    let pred = if outcome { pred } else { pred.inverse() };
                    entered.facts.push(Fact {
                        premise: holds(&left, pred, &right),
                        at,
                        why: Why::Compared { left, pred, right },
                    });
                }
                Some((
                    id,
                    &Form::Binary {
                        op: Arithmetic::Plain(op), operands: [left, right], ty, ..
                    },
                )) => match (op, outcome) {
                    (BinOp::And, true) | (BinOp::Or, false) => {
                        waiting.extend([(id, right, outcome), (id, left, outcome)])
                    }
                    (BinOp::Xor, _) if self.read(id, right, ty.width) == Expr::from(-1) => {
                        waiting.push((id, left, !outcome))
                    }
                    _ => entered.is_exact = false,
                },
                _ => entered.is_exact = false,
            }
        }
        entered.is_exact &= waiting.is_empty();
    }
}
