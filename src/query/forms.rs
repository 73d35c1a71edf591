//! Queries on a [`Cone`]: its simplest form, and when it is true.

use std::sync::Arc;

use super::{Queries, Query};
use crate::compare::{self, Cone, Simplified, Truth};
use crate::prove::Budget;

#[derive(PartialEq, Eq, Hash)]
struct SimplestForm(Arc<Cone>);

#[derive(PartialEq, Eq, Hash)]
struct TruthOf(Arc<Cone>);

impl Queries<'_> {
    /// The simplest form that the search finds for the cone's root. `None` too if the facts are
    /// proved to contradict each other, since any form would do there.
    pub fn simplest_form(&self, cone: impl Into<Arc<Cone>>) -> Option<Arc<Simplified>> {
        let cone = cone.into();
        self.ask(SimplestForm(cone.clone())).filter(|_| self.contradiction(&cone.facts).is_none())
    }

    /// When the first lane of the cone's root, a condition, is true. The facts allow each input
    /// in the answer, but no run of the program need reach it.
    pub fn truth(&self, cone: impl Into<Arc<Cone>>) -> Truth {
        self.ask(TruthOf(cone.into()))
    }
}

impl Query for SimplestForm {
    type Answer = Option<Arc<Simplified>>;

    fn answer(&self, budget: Budget) -> Self::Answer {
        compare::simplify(&self.0, budget).map(Arc::new)
    }
}

impl Query for TruthOf {
    type Answer = Truth;

    fn answer(&self, budget: Budget) -> Truth {
        compare::truth(&self.0, budget)
    }
}
