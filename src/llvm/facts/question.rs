//! Some values at one place, with the premises that bear on them: all that a query is made of.

use super::providers::{
    GuardPremises, MemoryPremises, PromisePremises, RangePremises, Reach, SupposedPremises,
};
use super::{Facts, Lowering, Premise, PremiseProvider};
use crate::prove::bits::{Bounds, Proof, Term};
use crate::query::{Condition, Queries};
use crate::report::Reason;

pub struct Question<'f, 'a> {
    pub lowering: Lowering<'f, 'a>,
    premises: Vec<Premise>,
    /// The terms of the premises.
    facts: Vec<Term>,
}

/// A proof, with the premises that it was given.
#[derive(Clone)]
pub struct Conclusion {
    pub proof: Proof,
    pub premises: Vec<Premise>,
}

impl<'f, 'a> Question<'f, 'a> {
    /// It has no premises until they are gathered.
    pub fn new(lowering: Lowering<'f, 'a>) -> Self {
        Self { lowering, premises: Vec::new(), facts: Vec::new() }
    }

    /// Finds the premises on what has been lowered: guards, promises, ranges and memory, and then
    /// those of `others`. Where two would serve a proof, its explanation names the earlier.
    pub fn gather(&mut self, reach: Reach, others: &mut [&mut dyn PremiseProvider]) {
        let lowering = &mut self.lowering;
        let mut from_others = |lowering: &mut Lowering<'_, '_>| -> Vec<Premise> {
            let mut premises = SupposedPremises.premises(lowering);
            premises.extend(others.iter_mut().flat_map(|provider| provider.premises(lowering)));
            premises
        };
        let count = from_others(lowering).len();
        let mut premises = GuardPremises(reach).premises(lowering);
        // A guard may bring in a value that the others know of, and that again more guards.
        let last = from_others(lowering);
        if last.len() > count {
            premises = GuardPremises(reach).premises(lowering);
        }
        let on_leaves: [&mut dyn PremiseProvider; 3] =
            [&mut PromisePremises, &mut RangePremises, &mut MemoryPremises];
        premises.extend(on_leaves.into_iter().flat_map(|provider| provider.premises(lowering)));
        premises.extend(last);
        self.set(premises);
    }

    /// Leaves out premises, which can only make a proof harder.
    pub fn retain(&mut self, is_kept: impl FnMut(&Premise) -> bool) {
        let mut premises = std::mem::take(&mut self.premises);
        premises.retain(is_kept);
        self.set(premises);
    }

    fn set(&mut self, premises: Vec<Premise>) {
        self.facts = premises.iter().map(|premise| premise.term.clone()).collect();
        self.premises = premises;
    }

    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }

    pub fn facts(&self) -> &[Term] {
        &self.facts
    }

    pub fn decide(&self, condition: &Term) -> Condition {
        self.queries().decide(&self.facts, condition)
    }

    /// A proof that `condition` is true or poison at the place.
    pub fn prove(&self, condition: &Term) -> Option<Proof> {
        self.queries().prove(&self.facts, condition)
    }

    /// Like `prove`, with little of the budget.
    pub fn prove_side_condition(&self, condition: &Term) -> Option<Proof> {
        self.queries().prove_side_condition(&self.facts, condition)
    }

    /// `None` if the term is always poison at the place.
    pub fn bounds(&self, term: &Term) -> Option<Bounds> {
        self.queries().bounds(&self.facts, term)
    }

    /// Keeps one of its proofs, so that it can be explained later.
    pub fn conclusion(&self, proof: Proof) -> Conclusion {
        Conclusion { proof, premises: self.premises.clone() }
    }

    fn queries(&self) -> &'a Queries<'a> {
        self.lowering.facts.queries()
    }
}

impl Conclusion {
    /// The few facts that the proof needs. Finding them takes several proofs.
    pub fn reasons(&self, facts: &Facts<'_>) -> Vec<Reason> {
        Premise::reasons(&self.premises, &facts.queries().needed_facts(&self.proof), facts)
    }
}
