//! Scalar evolution: recurrences, trip counts, subscripts, and the compares that follow from them.
//!
//! # Model
//!
//! Each integer or address gets an expression: a polynomial over values and loop iterations, modulo
//! its width. The expression equals the value whenever that is computed and is not poison. A value of
//! which nothing is known is its own name, so giving up is always right.
//!
//! # Why it is sound
//!
//! The algebra in `expr` uses only identities that hold for all operands, and its nodes carry no wrap
//! flags. Whatever depends on a flag, a guard or a range is established for one value at one place:
//! see `widen`, `wraps` and `side_conditions`. A phi is solved while it stands for itself, and `memo`
//! keeps such circular questions from using their own answers. No prover checks the algebra, so its
//! results are handed out as `Derived`. A compare that follows from them is proved, with them as
//! premises.
//!
//! [`Evolution`] builds the expressions and counts, and remembers them. Each other job has a type of
//! its own, which borrows it.

mod access;
mod algebraic;
mod counters;
mod exits;
mod expr;
mod globals;
mod grounds;
mod hover;
mod implied;
mod invariants;
mod iterations;
mod memo;
mod notation;
mod phis;
mod poison;
mod quotients;
mod range;
mod reasons;
mod side_conditions;
mod simplest;
mod solve;
mod tallies;
mod terms;
mod trips;
mod values;
mod widen;
mod wraps;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use hover::hover;
pub use implied::{invariants_at, invariants_for, reasons};

use super::facts::Facts;
use super::flow::{Flow, LoopId};
use super::ir::{BlockId, Function, ValueId};
use super::view::{Subject, View};
use crate::prove::Steps;
use crate::prove::bits::{Bounds, Int, Sign};
use crate::report::{Fact, Hint};
use crate::text::Span;
use access::Delinearizer;
use counters::Counters;
use exits::{ExitAnalysis, Exits};
use expr::Expr;
use invariants::LoopInvariants;
use iterations::TripCountText;
use memo::{Cache, Memo};
use notation::Notation;
use poison::PoisonFlow;
use range::Intervals;
use side_conditions::Supplier;
use tallies::Tallies;
use trips::TripCount;
use widen::Widening;
use wraps::WrapChecker;

/// The budget of a function, and what each of its values adds to that.
const STEPS: u64 = 20_000;
const STEPS_PER_VALUE: u64 = 40;

/// Marks a result of scalar evolution.
pub struct ScalarEvolution(());

pub struct Evolution<'a> {
    pub facts: &'a Facts<'a>,
    view: &'a View<'a>,
    function: &'a Function,
    flow: &'a Flow,
    steps: Steps,
    invariants: Supplier,
    globals: RefCell<FxHashMap<Arc<str>, ValueId>>,
    memo: Memo,
    exprs: Cache<ValueId, Option<Expr>>,
    wide_exprs: Cache<(ValueId, Widening), Option<Expr>>,
    exits: Cache<LoopId, Rc<Exits>>,
    trips: Cache<LoopId, Rc<TripCount>>,
    most_backedges: Cache<LoopId, Option<Int>>,
    in_range: Cache<(Expr, BlockId, Sign), bool>,
}

impl<'a> Evolution<'a> {
    /// Does no work until something is asked.
    pub fn new(facts: &'a Facts<'a>) -> Self {
        let view = facts.view;
        let steps = STEPS + STEPS_PER_VALUE * view.function.value_count() as u64;
        Self {
            facts,
            view,
            function: view.function,
            flow: view.flow,
            steps: Steps::new("scalar evolution", view.module.context.budget(), steps),
            invariants: |terms| Box::new(LoopInvariants::new(terms)),
            globals: RefCell::default(),
            memo: Memo::default(),
            exprs: Cache::default(),
            wide_exprs: Cache::default(),
            exits: Cache::default(),
            trips: Cache::default(),
            most_backedges: Cache::default(),
            in_range: Cache::default(),
        }
    }

    fn notation(&self, at: ValueId) -> Notation<'_> {
        Notation(self, at)
    }

    fn poison(&self) -> PoisonFlow<'_> {
        PoisonFlow(self)
    }

    fn counters(&self) -> Counters<'_> {
        Counters(self)
    }

    fn tallies(&self) -> Tallies<'_> {
        Tallies(self)
    }

    fn wraps(&self) -> WrapChecker<'_> {
        WrapChecker(self)
    }

    fn intervals(&self) -> Intervals<'_> {
        Intervals(self)
    }

    fn exit_analysis(&self) -> ExitAnalysis<'_> {
        ExitAnalysis(self)
    }

    /// Whether the budget allows this much more work. Past it, things are simply unknown.
    fn spend(&self, steps: usize) -> bool {
        self.steps.spend(steps).is_ok()
    }

    fn loop_fact(&self, id: LoopId) -> Option<Fact> {
        let trips = self.trips(id);
        // The counter of an outer loop reads better than its recurrence, if the text has a name for it.
        let printed = |count: Expr| {
            let counters = self.counters().counters_among(&self.poison().sources(trips.tested()));
            let notation = self.notation(self.place_of_count(id));
            let named = notation.of_count(&self.counters().with_counters(&count, &counters));
            if is_in_file_names(&named) { named } else { notation.of_count(&count) }
        };
        Some(Fact::Loop {
            function: self.view.name.into(),
            header: self.function.block_name(self.header(id)),
            backedge_taken: trips.exact().map(printed),
            max_backedge_taken: Some(self.most_backedges(id)?.unsigned().to_string()),
        })
    }

    fn value_fact(&self, value: ValueId) -> Option<Fact> {
        let scev = self.notation(value).of_value(value, &*self.known_expr(value)?);
        let name = self.function.name(value);
        Some(Fact::Scev {
            scev: Some(scev).filter(|it| *it != name && is_in_file_names(it))?,
            function: self.view.name.into(),
            value: name.into(),
            offset: self.function[value].span.start,
        })
    }

    fn access_fact(&self, instruction: ValueId) -> Option<Fact> {
        let access = Delinearizer(self).access(instruction)?;
        let in_file_names = |text: String| is_in_file_names(&text).then_some(text);
        let printed = |all: &[Expr]| {
            all.iter()
                .map(|it| in_file_names(self.notation(instruction).of(it)))
                .collect::<Option<_>>()
        };
        Some(Fact::Access {
            function: self.view.name.into(),
            offset: self.function[instruction].span.start,
            base: in_file_names(self.name(access.base, instruction).into())?,
            sizes: printed(&access.sizes)?,
            element_bytes: access.element_bytes,
            subscripts: printed(&access.subscripts)?,
        })
    }
}

/// False if it has a name such as `(*%i at %loop)`, for a value of a variable that no load holds.
fn is_in_file_names(expression: &str) -> bool {
    !expression.contains("*%")
}

/// The range that a recurrence or a tally has by its start, its step and its loop's trip count.
pub fn bounds(evolution: &Evolution<'_>, subject: Subject) -> Option<Bounds> {
    let Subject::Value { value, .. } = subject else { return None };
    evolution.function.ty(value).width()?;
    evolution.tallies().bounds(value).or_else(|| bounds_of_recurrence(evolution, value))
}

fn bounds_of_recurrence(evolution: &Evolution<'_>, value: ValueId) -> Option<Bounds> {
    let expr = evolution.known_expr(value)?;
    let header = evolution.last_loop(&expr)?;
    // The guards before a loop hold wherever its values can be used.
    let [signed, unsigned] = Sign::BOTH.map(|sign| {
        let (least, greatest) = range::Intervals(evolution).range(&expr, sign, Some(header));
        Bounds::wrapped(least, greatest)
    });
    signed.meet(&unsigned)
}

/// The trip counts of the loops whose labels meet `span`.
pub fn hints(evolution: &Evolution<'_>, span: Span) -> Vec<Hint> {
    let is_shown = |&id: &LoopId| {
        let label = evolution.function[evolution.header(id)].name.span;
        Span::new(label.start, label.end + 1).meets(span)
    };
    let hint = |id| {
        crate::prove::checkpoint();
        TripCountText(evolution).hint(id)
    };
    evolution.flow.loops.ids().filter(is_shown).filter_map(hint).collect()
}

pub fn facts(evolution: &Evolution<'_>) -> Vec<Fact> {
    let (function, flow) = (evolution.function, evolution.flow);
    let mut facts = Vec::new();
    for block in function.blocks().filter(|&block| flow.is_reachable(block)) {
        facts.extend(flow.loops.with_header(block).and_then(|id| evolution.loop_fact(id)));
        for value in
            function.instructions_in(block).filter(|&it| evolution.view.written(it).is_some())
        {
            facts.extend(
                evolution.value_fact(value).into_iter().chain(evolution.access_fact(value)),
            );
        }
    }
    facts
}
