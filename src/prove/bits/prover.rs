use std::sync::Arc;

use super::{Bounds, Input, Proof, Samples, Term};
use crate::prove::{Budget, GaveUp, Verdict};

/// A counterexample is an input that the evaluator has confirmed.
pub type Answer = Verdict<Proof, Input>;

/// What a condition can be, where it is defined and not poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Always(bool, Proof),
    Varies { when_true: Input, when_false: Input },
    Unknown(GaveUp),
}

/// Answers questions about the inputs on which every fact is defined, not poison and true.
/// Making one costs next to nothing.
pub struct Prover {
    facts: Arc<[Term]>,
    budget: Budget,
}

impl Prover {
    pub fn new(facts: &[Term], budget: Budget) -> Self {
        Self { facts: facts.into(), budget }
    }

    /// Wherever `source` is defined and not poison, is `target` so too, and equal to it?
    pub fn refines(&self, source: &Term, target: &Term) -> Answer {
        match Samples::new(&self.facts, &[source, target]).refute(source, target) {
            Some(input) => Verdict::Refuted(input),
            None => Verdict::Unknown(GaveUp::Unsupported),
        }
    }

    /// Is `condition` always defined, not poison and true?
    pub fn always(&self, condition: &Term) -> Answer {
        self.refines(&Term::bool(true), condition)
    }

    /// Is `condition` never true? The counterexample is an input on which it is defined, not poison
    /// and true, so this also finds such an input.
    pub fn never(&self, condition: &Term) -> Answer {
        self.refines(condition, &Term::bool(false))
    }

    /// Whether a constant refines `condition`.
    pub fn decide(&self, condition: &Term) -> Decision {
        match [false, true].map(|outcome| self.refines(condition, &Term::bool(outcome))) {
            [Verdict::Proved(proof), _] => Decision::Always(false, proof),
            [_, Verdict::Proved(proof)] => Decision::Always(true, proof),
            [Verdict::Refuted(when_true), Verdict::Refuted(when_false)] => {
                Decision::Varies { when_true, when_false }
            }
            [Verdict::Unknown(why), _] | [_, Verdict::Unknown(why)] => Decision::Unknown(why),
        }
    }

    /// Cheap bounds on `term` where it is defined and not poison. `None` if it never is.
    pub fn bounds(&self, term: &Term) -> Option<Bounds> {
        Some(Bounds::full(term.width()))
    }
}
