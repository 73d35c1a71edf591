//! Whether a recurrence wraps on any iteration that runs.
//!
//! `<nuw>` and `<nsw>` are claims about every iteration. A flag on an instruction says less, since the
//! program may go on with the poison. So a recurrence gets a flag in two cases only:
//!
//! - The trip count keeps it in range. Either its last value is in range when computed without
//!   wrapping, or it travels less than once round and is proved to end past its start.
//! - A flagged step would make poison, and a test that runs on the same iteration surely branches on
//!   that poison. A run that wraps is then undefined.

use super::Evolution;
use super::expr::Expr;
use super::side_conditions::SideConditions;
use super::widen::ample;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Int, MAX_WIDTH, Pred, Sign};

/// How many of a header's phis are searched for one that equals a recurrence.
pub(super) const PHIS: Cap = Cap::new(16, "phis of a header that are searched for a recurrence");

/// Decides whether recurrences wrap.
pub(super) struct WrapChecker<'e>(pub &'e Evolution<'e>);

impl WrapChecker<'_> {
    /// `ext {a,+,b} = {ext a,+,sext b}`, if the loop ends before it wraps.
    pub fn extended_in_range(&self, expr: &Expr, sign: Sign, width: u32) -> Option<Expr> {
        let header = self.0.last_loop(expr)?;
        let (start, step) = self.0.affine(expr, header)?;
        if !self.stays_in_range(expr, header, sign) {
            return None;
        }
        let extended = |part: &Expr, sign| {
            self.extended_in_range(part, sign, width).unwrap_or_else(|| part.resized(sign, width))
        };
        Some(extended(&start, sign).plus(&extended(&step, Sign::Signed).accumulated(header)?))
    }

    /// Whether the trip count keeps an affine recurrence, its step read as signed, in `sign`'s range.
    fn stays_in_range(&self, expr: &Expr, header: BlockId, sign: Sign) -> bool {
        self.0.memo.guarded(&self.0.in_range, (expr.clone(), header, sign), false, || {
            let id = self.0.flow.loops.with_header(header)?;
            let (start, step) = self.0.affine(expr, header)?;
            let most = self.0.most_backedges(id)?;
            let is_so = self.is_in_range_by_constants(&start, &step, most, header, sign)
                || self.ends_past_its_start(&start, step.as_constant()?, id, sign);
            is_so.then_some(true)
        })
    }

    fn is_in_range_by_constants(
        &self,
        start: &Expr,
        step: &Expr,
        most: Int,
        header: BlockId,
        sign: Sign,
    ) -> bool {
        let (starts, steps) = (
            self.0.intervals().range(start, sign, Some(header)),
            self.0.intervals().range(step, Sign::Signed, Some(header)),
        );
        [(starts.0, steps.0), (starts.1, steps.1)].into_iter().all(|(start, step)| {
            let [start_exactly, step, most] =
                [(start, sign), (step, Sign::Signed), (most, Sign::Unsigned)]
                    .map(|(number, sign)| number.resize(sign, MAX_WIDTH));
            let span = step.checked(BinOp::Mul, Sign::Signed, most);
            let last = span.and_then(|span| span.checked(BinOp::Add, Sign::Signed, start_exactly));
            last.is_some_and(|last| {
                last.resize(sign, start.width()).resize(sign, MAX_WIDTH) == last
            })
        })
    }

    /// What goes less than once round wraps only if it ends before its start.
    fn ends_past_its_start(&self, start: &Expr, step: Int, id: LoopId, sign: Sign) -> bool {
        let up = Pred::at_most(sign);
        let pred = if step.is_negative() { up.swapped() } else { up };
        self.0.trips(id).exits.iter().any(|exit| {
            self.0.travel(exit, step).is_some_and(|travel| {
                let last =
                    if step.is_negative() { start.minus(&travel) } else { start.plus(&travel) };
                SideConditions::on_entry(self.0, id, &exit.tested)
                    .prove(pred, start, &last)
                    .is_some()
            })
        })
    }

    /// Whether `<nuw>` or `<nsw>` holds of a recurrence, which may be the expression of `value`.
    pub fn has_wrap_flag(
        &self,
        expr: &Expr,
        header: BlockId,
        sign: Sign,
        value: Option<ValueId>,
    ) -> bool {
        let Some((_, step)) = self.0.affine(expr, header) else { return false };
        let wide_step = step.resized(sign, ample(step.width()).min(MAX_WIDTH));
        let is_promised = |value| {
            self.0.expr(value).as_ref() == Some(expr)
                && self.0.steady_step(value, header, sign).as_ref() == Some(&wide_step)
                && self.is_never_poison(value, header)
        };
        let is_step_alike = || {
            sign == Sign::Signed
                || !self.0.intervals().range(&step, Sign::Signed, Some(header)).0.is_negative()
        };
        value.into_iter().chain(PHIS.take(self.0.function.phis(header))).any(is_promised)
            || is_step_alike() && self.stays_in_range(expr, header, sign)
    }

    /// Whether `value` is computed on every iteration, and past the first a branch would make poison
    /// in it undefined behaviour.
    fn is_never_poison(&self, value: ValueId, header: BlockId) -> bool {
        let (Some(id), Some(instruction)) =
            (self.0.flow.loops.with_header(header), self.0.function.instruction(value))
        else {
            return false;
        };
        let exits = self.0.exit_analysis().exits(id);
        let nexts = if self.0.loop_of_phi(value) == Some(id) {
            self.0.starts_and_nexts(value).1
        } else {
            [].as_slice().into()
        };
        exits.tests.iter().filter(|test| test.is_sure).any(|test| {
            let sources = self.0.poison().sources_in_iteration(test.condition);
            let is_reached = || match instruction.block == test.block {
                true => self
                    .0
                    .function
                    .instructions_in(test.block)
                    .all(|it| it <= value || self.0.view.transfers_execution(it)),
                false => exits.is_only(test) && self.0.exit_analysis().runs_through(id),
            };
            !nexts.is_empty() && nexts.iter().all(|next| sources.contains(next))
                || self.0.flow.loops.innermost(instruction.block) == Some(id)
                    && sources.contains(&value)
                    && is_reached()
        })
    }
}
