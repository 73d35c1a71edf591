use crate::prove::cancel::checkpoint_between;
use crate::prove::{Budget, GaveUp};

/// The work that one question may still do. Several systems can draw on it in turn.
#[derive(Debug)]
pub struct Steps {
    left: u64,
}

impl Steps {
    /// `default` steps under the default budget. A step is about one term of one constraint.
    pub fn new(budget: Budget, default: u64) -> Self {
        Self { left: budget.scale(default) }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), GaveUp> {
        let left = self.left.checked_sub(steps as u64);
        checkpoint_between(self.left, left.unwrap_or(0));
        self.left = left.unwrap_or(0);
        left.map(drop).ok_or(GaveUp::OutOfBudget)
    }

    /// Gives `work` at most one part in `parts` of what is left, so that its failure is not final.
    pub fn share<T>(&mut self, parts: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut share = Self { left: self.left / parts };
        self.left -= share.left;
        let result = work(&mut share);
        self.left += share.left;
        result
    }
}
