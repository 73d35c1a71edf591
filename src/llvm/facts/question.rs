//! Asks the prover, through the document's cache.

use super::{Facts, Lowering, Why};
use crate::prove::Budget;
use crate::prove::bits::{Bounds, Decision, Flags, Op, Proof, Prover, Term, post_order};
use crate::report::Reason;

/// A question of up to this many subterms gets the whole budget.
const FULL_SIZE: u64 = 24;

/// A condition that is defined, not poison and true at the place.
#[derive(Clone)]
pub struct Premise {
    pub term: Term,
    pub why: Why,
}

/// A proof, with the premises that it was given.
#[derive(Clone)]
pub struct Proved {
    pub proof: Proof,
    pub premises: Vec<Premise>,
}

#[derive(PartialEq, Eq, Hash)]
struct Deciding(Vec<Term>, Term, Budget);

#[derive(PartialEq, Eq, Hash)]
struct Proving(Deciding);

#[derive(PartialEq, Eq, Hash)]
struct FactsOf(Proof);

#[derive(PartialEq, Eq, Hash)]
struct FlagsOf(Proof);

impl Premise {
    pub fn unless_poison(condition: Term, why: Why) -> Self {
        Self { term: Self::true_or_poison(&condition), why }
    }

    /// Holds exactly where `condition` is not false.
    pub fn true_or_poison(condition: &Term) -> Term {
        if is_never_poison(condition, 4) {
            return condition.clone();
        }
        condition.is_not_poison().branch(condition, &Term::bool(true))
    }

    /// Of those with the `needed` indices.
    pub fn reasons(premises: &[Self], needed: &[usize], facts: &Facts<'_>) -> Vec<Reason> {
        let is_told = |&(index, premise): &(usize, &Premise)| {
            needed.contains(&index) || matches!(premise.why, Why::Table(_) | Why::Stored(..))
        };
        let mut reasons: Vec<Reason> = Vec::new();
        for (_, premise) in premises.iter().enumerate().filter(is_told) {
            let reason = premise.why.reason(facts);
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        reasons
    }

    pub fn terms(premises: &[Self]) -> Vec<Term> {
        premises.iter().map(|premise| premise.term.clone()).collect()
    }
}

fn is_never_poison(term: &Term, depth: u32) -> bool {
    let is_total = match term.op() {
        Op::Binary(op) => !op.is_shift() && !op.is_division(),
        Op::Var(var) => !var.may_be_poison,
        op => matches!(op, Op::Const(_) | Op::Compare(_)),
    };
    let are_total = || term.args().iter().all(|arg| depth > 0 && is_never_poison(arg, depth - 1));
    is_total && term.flags().is_empty() && are_total()
}

impl Lowering<'_, '_> {
    /// Whether `condition` is true or poison at the place.
    pub fn prove(&mut self, condition: &Term) -> Option<Proved> {
        let premises = self.premises();
        Some(Proved { proof: self.facts.prove(&premises, condition)?, premises })
    }

    /// `None` if the term is always poison at the place.
    pub fn bounds(&mut self, term: &Term) -> Option<Bounds> {
        let premises = Premise::terms(&self.premises());
        Prover::new(&premises, self.facts.view.module.context.budget()).bounds(term)
    }
}

impl Facts<'_> {
    /// What `condition` can be where it is not poison. The answer is `Always` also where the
    /// premises contradict each other.
    pub fn decide(&self, premises: &[Premise], condition: &Term) -> Decision {
        let context = self.view.module.context;
        let question = Deciding(Premise::terms(premises), condition.clone(), context.budget());
        context.cached(question, |Deciding(facts, condition, budget)| {
            prover(facts, condition, *budget).decide(condition)
        })
    }

    /// Whether `condition` is true or poison under the premises.
    pub fn prove(&self, premises: &[Premise], condition: &Term) -> Option<Proof> {
        let context = self.view.module.context;
        let question =
            Proving(Deciding(Premise::terms(premises), condition.clone(), context.budget()));
        context.cached(question, |Proving(Deciding(facts, condition, budget))| {
            prover(facts, condition, *budget).refines(condition, &Term::bool(true)).proof()
        })
    }
}

/// A large question gets a part of the budget. Few are decided, and the dear ways to prove would
/// mostly be spent on an input that meets all of its premises.
fn prover(facts: &[Term], condition: &Term, budget: Budget) -> Prover {
    let size = post_order(facts.iter().chain([condition])).len() as u64;
    let percent = (100 * FULL_SIZE.pow(3) / size.pow(3)).clamp(1, 100);
    Prover::new(facts, Budget::percent(budget.scale(percent) as u32))
}

impl Proved {
    /// The subterms whose flags the proof needs, with those flags.
    pub fn needed_flags(&self, facts: &Facts<'_>) -> Vec<(Term, Flags)> {
        let (context, needed) = (facts.view.module.context, self.needed_facts(facts));
        context.cached(FlagsOf(self.proof.clone()), |it| it.0.needed_flags_under(&needed))
    }

    /// The few facts that the proof needs. Finding them takes several proofs.
    pub fn reasons(&self, facts: &Facts<'_>) -> Vec<Reason> {
        Premise::reasons(&self.premises, &self.needed_facts(facts), facts)
    }

    fn needed_facts(&self, facts: &Facts<'_>) -> Vec<usize> {
        facts.view.module.context.cached(FactsOf(self.proof.clone()), |it| it.0.needed_facts())
    }
}
