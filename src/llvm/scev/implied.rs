//! Compares that follow from recurrences, trip counts and guards.

use super::Evolution;
use super::grounds::Site;
use super::invariants::LoopInvariants;
use super::reasons::Reasons;
use super::terms::ExprLowering;
use crate::llvm::facts::{Conclusion, Operator};
use crate::llvm::ir::ValueId;
use crate::report::Reason;

/// The provider of loop invariants for a scalar compare or overflow bit in or after a loop. `None` if
/// they cannot decide it.
pub fn invariants_for<'e>(
    evolution: &'e Evolution<'e>,
    compare: ValueId,
) -> Option<LoopInvariants<'e>> {
    evolution.width(*Operator::of(evolution.function, compare)?.operands.first()?)?;
    invariants_at(evolution, compare).filter(|_| !goes_both_ways(evolution, compare))
}

/// The provider of loop invariants for the runs in which an instruction is not poison. `None` if it
/// is computed from no counter or tally.
pub fn invariants_at<'e>(evolution: &'e Evolution<'e>, at: ValueId) -> Option<LoopInvariants<'e>> {
    evolution.flow.loops.ids().next()?;
    let sources = evolution.poison().sources_in_iteration(at);
    let mut tallies = evolution.tallies().behind(&sources);
    tallies.retain(|tally| evolution.view.is_available(tally.phi, at));
    let has_counter = || sources.iter().any(|&it| evolution.counters().is_counter(it));
    let terms = ExprLowering::new(evolution, Site::new(at, &[at]));
    (!tallies.is_empty() || has_counter()).then(|| LoopInvariants::new(terms).with_tallies(tallies))
}

/// The reasons for a proof that had those invariants among its premises.
pub fn reasons(evolution: &Evolution<'_>, conclusion: &Conclusion) -> Vec<Reason> {
    Reasons(evolution).of_conclusion(conclusion)
}

/// Whether it is all that ends a loop which may repeat.
fn goes_both_ways(evolution: &Evolution<'_>, compare: ValueId) -> bool {
    evolution.flow.loops.innermost(evolution.function[compare].block).is_some_and(|id| {
        let (exits, trips) = (evolution.exit_analysis().exits(id), evolution.trips(id));
        trips.exits.first().is_some_and(|exit| {
            exit.test.condition == compare && exits.is_only(&exit.test) && !exit.count.is_zero()
        })
    })
}
