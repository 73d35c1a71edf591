//! Provides the bounds and the step of a loop's variable.
//!
//! Inside the body the variable is at least each lower bound and below each upper one, and differs
//! from a single lower bound by a multiple of the step. This takes the step to be positive and the
//! increment not to overflow, as MLIR's own loop transformations do.

use std::rc::Rc;
use std::sync::Arc;

use super::interval::Interval;
use super::{Knowledge, Limits, Wording, holds};
use crate::affine::{Constraint, Expr, Op};
use crate::mlir::Context;
use crate::mlir::body::Body;
use crate::mlir::dialect::{Application, Counter, Expressions, Loop, Semantics, Width};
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
    pub width: Width,
}

impl Knowledge<'_> {
    pub fn bounds(&mut self, id: OpId, nest: &Loop, counter: &Counter) -> Option<Bounds> {
        (!counter.has_literal_past(self.index_widths[0])).then_some(())?;
        let [lower, upper] = match (&counter.shared, &counter.lower, &counter.upper) {
            (Some(results), Expressions::Applied(lower), Expressions::Applied(upper)) => {
                let sides = shared_bounds(self.body, self.context, [lower, upper])?;
                let mut side = |it: usize| {
                    Some(self.application(id, &sides[it])?.exprs.get(results[it].clone())?.to_vec())
                };
                [side(0)?, side(1)?]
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
        let bounds = Bounds { lower, upper, step, sign, width: nest.width };
        let fits = |bits: u32| bits <= 64 && !surely_wraps(&bounds, nest, bits);
        let is_modelled = steps_up && self.index_widths.iter().all(|&it| fits(nest.width.bits(it)));
        is_modelled.then_some(bounds)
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
        Some(())
    }
}

/// The two maps that all counters of a generic `affine.parallel` share, each with its own operands.
pub fn shared_bounds(
    body: &Arc<Body>,
    context: &Context<'_>,
    [lower, upper]: [&Application; 2],
) -> Option<[Application; 2]> {
    let source = body.source(lower.map, context)?;
    let inputs = source.parsed().dims.len() + source.parsed().symbols.len();
    let (first, rest) = lower.operands.split_at_checked(inputs)?;
    let side = |map, operands: &[At]| Application { map, operands: operands.into(), list: None };
    Some([side(lower.map, first), side(upper.map, rest)])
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
