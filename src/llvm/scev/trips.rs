//! How often a loop takes its back edge, from all of its tests.
//!
//! A test counts only if it runs on every iteration. `solve` gives the number of times that it passes
//! before it first fails, in the runs that have no undefined behaviour. It must show that the counter
//! cannot step over its bound, by a side condition, by a flag, or because the loop has to end.
//!
//! The loop ends at the first test that fails, so the least of the counts is an upper bound, whatever
//! other exits there are. It is exact only if every edge out of the loop is a test that was counted or
//! never fails. A call that throws or does not return can still cut a run short of it.

use std::rc::Rc;

use super::exits::Test;
use super::expr::{Expr, Extreme};
use super::grounds::Ground;
use super::values::Values;
use super::{Evolution, ScalarEvolution};
use crate::llvm::evidence::Derived;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::ValueId;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Int, MAX_WIDTH, Pred, Sign};

/// By how much the count of one loop may lengthen an expression.
const GROWTH: Cap = Cap::new(64, "operators and leaves that a trip count adds to an expression");

/// What one test does to the loop.
pub(super) enum Limit {
    Unknown,
    NeverFails,
    Count(Box<Exit>),
}

/// A test passes at most `count` times, and fails only after exactly that many.
pub(super) struct Exit {
    pub id: LoopId,
    pub test: Test,
    /// Unsigned, and of any width.
    pub count: Expr,
    /// A constant that `count` never exceeds, beyond what its range says.
    pub most: Option<Int>,
    /// A compare that holds on every iteration, the first too.
    pub kept: Option<(Pred, Expr, Expr)>,
    /// All this takes for granted that these are not poison, as they are not once it has passed.
    pub tested: Values,
    pub grounds: Vec<Ground>,
}

pub(super) type TripCount = Derived<Trips, ScalarEvolution>;

#[derive(Default)]
pub(super) struct Trips {
    /// The tests whose counts are known.
    pub exits: Vec<Exit>,
    /// There is no other way out.
    pub is_exact: bool,
}

impl Trips {
    /// The back edge is taken at most this often.
    pub fn bound(&self) -> Option<Expr> {
        let width = self.exits.iter().map(|exit| exit.count.width()).max()?;
        let counts = self.exits.iter().map(|exit| exit.count.resized(Sign::Unsigned, width));
        counts.reduce(|a, b| a.extreme(Extreme::min(Sign::Unsigned), &b))?.within_cap()
    }

    /// The values that its counts take not to be poison.
    pub fn tested(&self) -> Values {
        self.exits.iter().flat_map(|exit| &exit.tested).copied().collect()
    }

    /// Those that are not poison once the loop is entered. Of several tests, one may never run.
    pub fn surely_tested(&self) -> Values {
        if self.exits.len() == 1 { self.tested() } else { Values::new() }
    }

    pub fn exact(&self) -> Option<Expr> {
        self.bound().filter(|bound| self.is_exact || bound.is_zero())
    }
}

impl Evolution<'_> {
    pub(super) fn trips(&self, id: LoopId) -> Rc<TripCount> {
        let derived = |trips| Rc::new(Derived::new(trips, ScalarEvolution(())));
        self.memo.guarded(&self.trips, id, derived(Trips::default()), || {
            let exits = self.exit_analysis().exits(id);
            let mut trips = Trips { exits: Vec::new(), is_exact: !exits.has_others };
            for test in &exits.tests {
                match self.limit(id, test, exits.is_only(test)) {
                    Limit::Unknown => trips.is_exact = false,
                    Limit::NeverFails => {}
                    Limit::Count(exit) => trips.exits.push(*exit),
                }
            }
            (!trips.exits.is_empty()).then(|| derived(trips))
        })
    }

    /// The place in whose names the count is written: the one test, or else the end of the header.
    pub(super) fn place_of_count(&self, id: LoopId) -> ValueId {
        self.function.terminator(match &self.trips(id).exits[..] {
            [exit] => exit.test.block,
            _ => self.header(id),
        })
    }

    /// A constant, of `MAX_WIDTH` bits, that the number of back edges taken never exceeds.
    pub(super) fn most_backedges(&self, id: LoopId) -> Option<Int> {
        self.memo.guarded(&self.most_backedges, id, None, || {
            self.trips(id).exits.iter().map(|exit| self.most_passes(exit)).min().map(Some)
        })
    }

    fn most_passes(&self, exit: &Exit) -> Int {
        let greatest = |count: &Expr| {
            self.intervals().range(count, Sign::Unsigned, Some(self.header(exit.id))).1
        };
        // The guards speak of the test's limit, which the count has spelled out.
        let by_limit = |&limit: &ValueId| {
            let expr = self
                .expr(limit)
                .filter(|it| it.width() == exit.count.width() && !it.has_loops())?;
            let offset = Expr::constant(exit.count.minus(&expr).as_constant()?);
            Some(greatest(&Expr::value(limit, expr.width()).plus(&offset)))
        };
        let limits = self.compared(exit.test.condition).iter().filter_map(by_limit);
        let by_range = limits.fold(greatest(&exit.count), Int::min);
        let [a, b] = [by_range, exit.most.unwrap_or(by_range)]
            .map(|it| it.resize(Sign::Unsigned, MAX_WIDTH));
        a.min(b)
    }

    /// How far something with this step goes until the test fails, if that is less than once round.
    pub(super) fn travel(&self, exit: &Exit, step: Int) -> Option<Expr> {
        let (stride, width) = (step.abs(), step.width());
        let fits = || {
            let stride = stride.resize(Sign::Unsigned, MAX_WIDTH);
            let furthest = self.most_passes(exit).checked(BinOp::Mul, Sign::Unsigned, stride);
            furthest.is_some_and(|it| it.lshr(width).is_zero())
        };
        (stride.is_one() && exit.count.width() <= width || fits())
            .then(|| exit.count.resized(Sign::Unsigned, width).scaled(stride))
    }

    /// `expr` with the last iteration put in for each loop that `is_over` and has a known count.
    pub(super) fn after_loops(&self, expr: &Expr, is_over: impl Fn(LoopId) -> bool) -> Expr {
        let (mut expr, mut tried) = (expr.clone(), Vec::new());
        // A count can only mention loops that begin earlier.
        while expr.has_loops()
            && let open = expr.loops().into_iter().filter(|header| !tried.contains(header))
            && let Some(header) = open.max_by_key(|&header| self.flow.position(header))
        {
            tried.push(header);
            let id = self.flow.loops.with_header(header).filter(|&id| is_over(id) && self.spend(1));
            let last = id.and_then(|id| expr.at(header, &self.trips(id).exact()?));
            expr = last
                .filter(|it| GROWTH.admits(it.size().saturating_sub(expr.size()) as usize))
                .unwrap_or(expr);
        }
        expr
    }
}
