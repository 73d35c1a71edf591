//! The query service: the one way from an analysis to a prover.
//!
//! An analysis gathers premises and asks; it never runs a prover itself. The service gives the
//! question its [share](crate::prove::Share) of the budget, answers it once for each document, and
//! applies one rule to contradictory facts: anything follows from them, so nothing that follows
//! from them is a result, except that the place is never reached.
//!
//! An answer is a function of the query and the budget alone, and both are the key of the cache.
//! Variables are numbered by first use, so a shape that recurs in many functions is one query.

mod affine;
mod bits;
mod forms;
mod formulas;
mod memo;

use std::cell::RefCell;
use std::hash::Hash;

pub use bits::Condition;
pub use memo::{Held, Memo};

use crate::prove::{Budget, checkpoint};

/// A question that holds all that its answer depends on, but for the budget.
trait Query: Eq + Hash + Send + Sync + 'static {
    type Answer: Clone + Send + Sync + 'static;

    fn answer(&self, budget: Budget) -> Self::Answer;
}

/// One item's access to the service.
pub struct Queries<'a> {
    memo: &'a Memo,
    budget: Budget,
    held: RefCell<Vec<Held>>,
    refinements: affine::Refinements,
}

impl<'a> Queries<'a> {
    pub fn new(memo: &'a Memo, budget: Budget) -> Self {
        Self { memo, budget, held: RefCell::default(), refinements: Default::default() }
    }

    /// The answers given so far. They stay in the memo for as long as these are kept.
    pub fn into_held(self) -> Vec<Held> {
        self.held.into_inner()
    }

    fn ask<Q: Query>(&self, query: Q) -> Q::Answer {
        checkpoint();
        let pair = self.memo.ask((query, self.budget), |(query, budget)| query.answer(*budget));
        let answer = pair.1.clone();
        self.held.borrow_mut().push(pair);
        answer
    }
}

#[cfg(test)]
mod probe {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::{Budget, Queries, Query};

    #[derive(PartialEq, Eq, Hash)]
    struct Probe(String);

    impl Query for Probe {
        type Answer = Arc<AtomicBool>;

        fn answer(&self, _: Budget) -> Self::Answer {
            Arc::default()
        }
    }

    impl Queries<'_> {
        /// Asks a query that means nothing, and tells whether the cache lacked its answer.
        pub fn computes(&self, key: &str) -> bool {
            !self.ask(Probe(key.into())).swap(true, Ordering::Relaxed)
        }
    }
}
