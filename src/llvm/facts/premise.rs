//! What is known at a place, as a term with the evidence for it.

use super::{Facts, Lowering, Why};
use crate::prove::bits::{Op, Term};
use crate::report::Reason;

/// A condition that is defined, not poison and true at the place.
#[derive(Clone)]
pub struct Premise {
    pub term: Term,
    pub why: Why,
}

/// A source of knowledge about a place. It only states premises: the question asks the prover.
pub trait PremiseProvider {
    /// The premises that bear on the values lowered so far. Stating them may lower more values.
    /// When it is asked again, it gives the earlier premises as well.
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise>;
}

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

    /// Whether it only carries the reason for a term, so that no proof is seen to need it.
    pub fn is_always_told(&self) -> bool {
        matches!(self.why, Why::Table(_) | Why::Stored(..))
    }

    /// Of those with the `needed` indices.
    pub fn reasons(premises: &[Self], needed: &[usize], facts: &Facts<'_>) -> Vec<Reason> {
        let is_told = |&(index, premise): &(usize, &Premise)| {
            needed.contains(&index) || premise.is_always_told()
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
