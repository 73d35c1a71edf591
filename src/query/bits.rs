//! Queries on bit-vector terms. A *fact* is a condition that is defined, not poison and true.

use super::{Queries, Query};
use crate::prove::bits::{Bounds, Decision, Flags, Input, Proof, Prover, Term, post_order};
use crate::prove::{Budget, GaveUp, Share, Verdict};

/// What a condition is at a place.
#[derive(Clone, Debug)]
pub enum Condition {
    /// It has this result wherever it is not poison.
    Always(bool, Proof),
    /// The facts contradict each other, so the place is never reached.
    Unreachable(Proof),
    /// It is poison wherever the facts hold.
    Poison,
    /// The facts allow both results, or the prover gave up.
    Open,
}

#[derive(PartialEq, Eq, Hash)]
struct Decide {
    facts: Vec<Term>,
    condition: Term,
}

#[derive(PartialEq, Eq, Hash)]
struct Refines {
    facts: Vec<Term>,
    source: Term,
    target: Term,
    /// `None` for the share that its size gives it.
    share: Option<Share>,
}

#[derive(PartialEq, Eq, Hash)]
struct Never(Vec<Term>, Term);

#[derive(PartialEq, Eq, Hash)]
struct BoundsOf(Vec<Term>, Term);

#[derive(PartialEq, Eq, Hash)]
struct NeededFacts(Proof);

#[derive(PartialEq, Eq, Hash)]
struct NeededFlags(Proof, Vec<usize>);

impl Queries<'_> {
    pub fn decide(&self, facts: &[Term], condition: &Term) -> Condition {
        match self.ask(Decide { facts: facts.into(), condition: condition.clone() }) {
            Decision::Always(result, proof) => {
                let opposite = if result { condition.not() } else { condition.clone() };
                if self.prove(facts, &opposite).is_none() {
                    return Condition::Always(result, proof);
                }
                // It has both results, so it never has any.
                self.contradiction(facts).map_or(Condition::Poison, Condition::Unreachable)
            }
            Decision::Varies { .. } | Decision::Unknown(_) => Condition::Open,
        }
    }

    /// Whether `target` refines `source` under the facts. Contradictory facts prove anything, so
    /// a caller that shows the result also asks for a `contradiction`.
    pub fn refines(&self, facts: &[Term], source: &Term, target: &Term) -> Verdict<Proof, Input> {
        let (facts, source, target) = (facts.into(), source.clone(), target.clone());
        self.ask(Refines { facts, source, target, share: Some(Share::Whole) })
    }

    /// A proof that `condition` is true or poison under the facts.
    pub fn prove(&self, facts: &[Term], condition: &Term) -> Option<Proof> {
        let (facts, source) = (facts.into(), condition.clone());
        self.ask(Refines { facts, source, target: Term::bool(true), share: None }).proof()
    }

    /// Like `prove`, with little of the budget.
    pub fn prove_side_condition(&self, facts: &[Term], condition: &Term) -> Option<Proof> {
        self.prove_or_refute(facts, condition).proof()
    }

    /// Like `prove_side_condition`, with a counterexample where there is one.
    pub fn prove_or_refute(&self, facts: &[Term], condition: &Term) -> Verdict<Proof, Input> {
        let (facts, source, target) = (facts.into(), condition.clone(), Term::bool(true));
        self.ask(Refines { facts, source, target, share: Some(Share::SideCondition) })
    }

    /// An input on which the facts and `condition` all hold. `Ok(None)` if there is none.
    pub fn satisfy(&self, facts: &[Term], condition: &Term) -> Result<Option<Input>, GaveUp> {
        match self.ask(Never(facts.into(), condition.clone())) {
            Verdict::Refuted(input) => Ok(Some(input)),
            Verdict::Proved(_) => Ok(None),
            Verdict::Unknown(why) => Err(why),
        }
    }

    /// A proof that the facts cannot all hold.
    pub fn contradiction(&self, facts: &[Term]) -> Option<Proof> {
        if facts.is_empty() { None } else { self.prove(facts, &Term::bool(false)) }
    }

    /// Cheap bounds on `term` where it is defined and not poison. `None` if it never is.
    pub fn bounds(&self, facts: &[Term], term: &Term) -> Option<Bounds> {
        self.ask(BoundsOf(facts.into(), term.clone()))
    }

    /// The indices of a few facts that suffice for the proof. Finding them takes several proofs.
    pub fn needed_facts(&self, proof: &Proof) -> Vec<usize> {
        self.ask(NeededFacts(proof.clone()))
    }

    /// The subterms whose flags the proof rests on, with those flags.
    pub fn needed_flags(&self, proof: &Proof) -> Vec<(Term, Flags)> {
        self.ask(NeededFlags(proof.clone(), self.needed_facts(proof)))
    }

    /// Like `needed_flags`, beside all of the proof's facts.
    pub fn needed_flags_under_all_facts(&self, proof: &Proof) -> Vec<(Term, Flags)> {
        self.ask(NeededFlags(proof.clone(), (0..proof.fact_count()).collect()))
    }
}

fn in_context(facts: &[Term], condition: &Term) -> Share {
    Share::InContext { terms: post_order(facts.iter().chain([condition])).len() }
}

impl Query for Decide {
    type Answer = Decision;

    fn answer(&self, budget: Budget) -> Decision {
        let Self { facts, condition } = self;
        Prover::new(facts, budget.share(in_context(facts, condition))).decide(condition)
    }
}

impl Query for Refines {
    type Answer = Verdict<Proof, Input>;

    fn answer(&self, budget: Budget) -> Self::Answer {
        let Self { facts, source, target, share } = self;
        let share = share.unwrap_or_else(|| in_context(facts, source));
        Prover::new(facts, budget.share(share)).refines(source, target)
    }
}

impl Query for Never {
    type Answer = Verdict<Proof, Input>;

    fn answer(&self, budget: Budget) -> Self::Answer {
        Prover::new(&self.0, budget.share(in_context(&self.0, &self.1))).never(&self.1)
    }
}

impl Query for BoundsOf {
    type Answer = Option<Bounds>;

    fn answer(&self, budget: Budget) -> Self::Answer {
        Prover::new(&self.0, budget).bounds(&self.1)
    }
}

impl Query for NeededFacts {
    type Answer = Vec<usize>;

    fn answer(&self, _: Budget) -> Self::Answer {
        self.0.needed_facts()
    }
}

impl Query for NeededFlags {
    type Answer = Vec<(Term, Flags)>;

    fn answer(&self, _: Budget) -> Self::Answer {
        self.0.needed_flags_under(&self.1)
    }
}
