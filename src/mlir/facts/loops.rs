//! Provides the bounds and the step of a loop's variable.
//!
//! Inside the body the variable is at least each lower bound and below each upper one, and differs
//! from a single lower bound by a multiple of the step. This takes the step to be positive and the
//! increment not to overflow, as MLIR's own loop transformations do.

use std::ops::Range;
use std::rc::Rc;

use super::interval::Interval;
use super::{Knowledge, Limits, Wording, holds};
use crate::affine::{Constraint, Expr, Op};
use crate::mlir::dialect::{Application, Counter, Expressions, Loop, Semantics};
use crate::mlir::syntax::{At, OpId};
use crate::prove::Cap;
use crate::prove::bits::{Pred, Sign};

const BOUNDS: Cap = Cap::new(16, "bounds on one side of a loop");

/// A loop variable runs from the greatest of `lower` to below the least of `upper`.
pub struct Bounds {
    pub lower: Vec<Expr>,
    pub upper: Vec<Expr>,
    pub step: Expr,
    /// Signed also where an unsigned loop has no negative bound.
    pub sign: Sign,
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
        let bounds = Bounds { lower, upper, step, sign };
        let bits = nest.width.bits(self.index_widths[1]);
        let is_modelled = steps_up && bits <= 64 && !surely_wraps(&bounds, nest, bits);
        is_modelled.then_some(bounds)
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
        let Semantics::Loop(nest) = self.semantics(id) else { return None };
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
                Wording::Counts { variable: variable.clone(), bounds: Rc::clone(&bounds) },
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
                Wording::Steps { variable, bounds: Rc::clone(&bounds) },
            );
        }
        let mut parts = bounds.lower.iter().chain(&bounds.upper);
        self.numbers[number as usize].is_determined =
            has_stride && step.is_some() && parts.all(|part| self.is_determined(part));
        Some(())
    }
}

/// Whether constant bounds show that the last increment leaves the type, so that the lowered loop
/// goes on from the other end.
fn surely_wraps(bounds: &Bounds, nest: &Loop, bits: u32) -> bool {
    let all = [&bounds.lower[0], &bounds.upper[0], &bounds.step];
    let read = |number: i64| match nest.is_unsigned {
        true => i128::from(number).rem_euclid(1 << bits),
        false => number.into(),
    };
    let [Some(first), Some(end), Some(step @ 1..)] = all.map(|it| it.as_constant().map(read))
    else {
        return false;
    };
    let past_last = first + (end - first + step - 1) / step * step;
    first < end && past_last >= 1 << (bits - u32::from(!nest.is_unsigned))
}
