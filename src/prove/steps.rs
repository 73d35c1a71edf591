//! The one counter of work. Every search and solver that the budget bounds draws on a [`Steps`].

use std::cell::Cell;

use super::cancel::checkpoint_between;
use super::{Budget, GaveUp};

/// The steps that one piece of work may still take. Running out is logged once, and spending is
/// also where cancelled work stops.
#[derive(Debug)]
pub struct Steps {
    left: Cell<u64>,
    work: &'static str,
    has_run_out: Cell<bool>,
}

impl Steps {
    /// `work` gets `default` steps under the default budget. The log names it, so it is a noun
    /// phrase such as "linear reasoning".
    pub fn new(work: &'static str, budget: Budget, default: u64) -> Self {
        Self::exactly(work, budget.scale(default))
    }

    /// Like `new`, for work that gets `least` steps even under no budget.
    pub fn at_least(work: &'static str, budget: Budget, default: u64, least: u64) -> Self {
        Self::exactly(work, budget.scale(default).max(least))
    }

    fn exactly(work: &'static str, steps: u64) -> Self {
        Self { left: Cell::new(steps), work, has_run_out: Cell::new(false) }
    }

    pub fn left(&self) -> u64 {
        self.left.get()
    }

    /// Fails if fewer are left, and then none are.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), GaveUp> {
        let before = self.left.get();
        let after = before.checked_sub(steps as u64);
        self.left.set(after.unwrap_or(0));
        checkpoint_between(before, self.left.get());
        after.map(drop).ok_or_else(|| self.run_out())
    }

    /// Gives `work` at most one part in `parts` of what is left, so that its failure is not final.
    pub fn share<T>(&self, parts: u64, work: impl FnOnce(&Self) -> T) -> T {
        let given = self.left() / parts;
        let share = Self::exactly(self.work, given);
        let result = work(&share);
        self.left.set(self.left().saturating_sub(given - share.left()));
        result
    }

    #[cold]
    fn run_out(&self) -> GaveUp {
        if !self.has_run_out.replace(true) {
            GaveUp::OutOfBudget.log(self.work);
        }
        GaveUp::OutOfBudget
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_step_can_be_taken_and_no_more() {
        let steps = Steps::new("a test", Budget::percent(50), 20);
        assert_eq!(steps.spend(10), Ok(()));
        assert_eq!(steps.spend(1), Err(GaveUp::OutOfBudget));
    }

    #[test]
    fn a_share_that_runs_out_leaves_the_rest() {
        let steps = Steps::new("a test", Budget::default(), 100);
        assert!(steps.share(4, |share| share.spend(26)).is_err());
        assert_eq!(steps.left(), 75);
    }
}
