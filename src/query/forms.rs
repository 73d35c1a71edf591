//! Queries on a [`Cone`]: its simplest form, when it is true, and whether a replacement is right.

use std::sync::Arc;

use super::{Queries, Query};
use crate::compare::{self, Cone, Obligation, Simplified, Truth, Unmet};
use crate::prove::bits::{Flags, Proof, Term};
use crate::prove::{Budget, Share};

#[derive(PartialEq, Eq, Hash)]
struct SimplestForm(Arc<Cone>, Budget);

#[derive(PartialEq, Eq, Hash)]
struct TruthOf(Arc<Cone>);

#[derive(PartialEq, Eq, Hash)]
struct Discharge(Obligation, Option<Proof>);

impl Queries<'_> {
    /// The simplest form that the search finds for the cone's root. `None` too if the facts are
    /// proved to contradict each other, since any form would do there.
    pub fn simplest_form(
        &self,
        cone: impl Into<Arc<Cone>>,
        share: Share,
    ) -> Option<Arc<Simplified>> {
        let cone = cone.into();
        self.ask(SimplestForm(cone.clone(), self.budget.share(share)))
            .filter(|_| self.contradiction(&cone.facts).is_none())
    }

    /// When the first lane of the cone's root, a condition, is true. The facts allow each input
    /// in the answer, but no run of the program need reach it.
    pub fn truth(&self, cone: impl Into<Arc<Cone>>) -> Truth {
        self.ask(TruthOf(cone.into()))
    }

    /// Proves one lane of a replacement. `hint` spares the work if it is a proof of the same
    /// claim, such as the one that the search found, and is ignored otherwise.
    pub fn discharge(&self, obligation: Obligation, hint: Option<&Proof>) -> Result<(), Unmet> {
        self.ask(Discharge(obligation, hint.cloned()))
    }

    /// As `needed_facts`, for all lanes of a form.
    pub fn facts_needed_by(&self, form: &Simplified) -> Vec<usize> {
        let lanes = form.evidence().iter();
        let mut facts: Vec<_> = lanes.flat_map(|lane| self.needed_facts(&lane.proof)).collect();
        facts.sort_unstable();
        facts.dedup();
        facts
    }

    /// As `needed_flags`, for all lanes of a form and in the terms of its cone.
    pub fn flags_needed_by(&self, form: &Simplified) -> Vec<(Term, Flags)> {
        let mut all = Vec::new();
        for lane in form.evidence() {
            let uncut = |term: &Term| Some(lane.cut.iter().find(|pair| pair.1 == *term)?.0.clone());
            let flags = self.needed_flags(&lane.proof).into_iter();
            all.extend(flags.map(|(term, flags)| (term.substitute(uncut), flags)));
        }
        all
    }
}

impl Query for SimplestForm {
    type Answer = Option<Arc<Simplified>>;

    fn answer(&self, _: Budget) -> Self::Answer {
        compare::simplify(&self.0, self.1).map(Arc::new)
    }
}

impl Query for TruthOf {
    type Answer = Truth;

    fn answer(&self, budget: Budget) -> Truth {
        compare::truth(&self.0, budget)
    }
}

impl Query for Discharge {
    type Answer = Result<(), Unmet>;

    fn answer(&self, budget: Budget) -> Self::Answer {
        self.0.check(self.1.as_ref(), budget)
    }
}
