//! The query on integer formulas.

use super::{Queries, Query};
use crate::formula::{Effort, Greatest, Question};
use crate::prove::Budget;

impl Queries<'_> {
    /// A bound on the subject of `question`, or a proof that its conditions never hold.
    pub fn greatest(&self, question: Question, effort: Effort) -> Greatest {
        self.ask((question, effort))
    }
}

impl Query for (Question, Effort) {
    type Answer = Greatest;

    fn answer(&self, budget: Budget) -> Greatest {
        self.0.greatest(self.1, budget)
    }
}
