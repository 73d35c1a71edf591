//! What must be proved before one lane of a value may be replaced.
//!
//! The claim is first proved as if each variable were one number. [`undef`] then shows that the
//! proof still holds where a variable is another number at each use.
//!
//! A proof may *cut* the claim: it puts a new variable, which may be poison, in the place of each
//! operand of the replacement. The operands have been computed before the place, so none is
//! undefined behaviour, and the variable covers all else that they can be. The cut claim therefore
//! implies the whole one, and is often much easier. A counterexample to it means nothing.

use super::claim::{Claim, Cut};
use super::undef;
use crate::prove::bits::{Input, Proof, Term, Var};
use crate::prove::{Budget, GaveUp, Share, Verdict};

#[derive(PartialEq, Eq, Hash)]
pub struct Obligation {
    pub claim: Claim,
    /// The existing values that the replacement uses, once for each use.
    pub operands: Vec<Term>,
    /// The terms of the values that the source is computed from.
    pub values: Vec<Term>,
    /// The variables that may be another number at each use.
    pub undef: Vec<Var>,
}

/// The proof for one lane.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub proof: Proof,
    pub cut: Cut,
}

/// Why an obligation is not met.
#[derive(Clone, Debug)]
pub enum Unmet {
    Refuted(Input),
    /// The claim is proved only for values that are not `undef`.
    RepeatsUndef,
    Unknown(GaveUp),
}

impl Obligation {
    /// Takes `hint` if it is a proof of this very claim, whole or cut, and otherwise proves anew.
    pub fn check(&self, hint: Option<&Proof>, budget: Budget) -> Result<(), Unmet> {
        let is_proved = |claim: &Claim, cut: &Cut| {
            hint.is_some_and(|proof| proof.is_of(&claim.facts, &claim.source, &claim.target))
                && undef::survives(self, claim, cut, budget)
        };
        if is_proved(&self.claim, &Cut::new())
            || self.cut().is_some_and(|(claim, cut)| is_proved(&claim, &cut))
        {
            return Ok(());
        }
        self.prove(budget, &|_| budget).map(drop)
    }

    /// `budget_for` is asked before each proof that samples and ranges do not settle.
    pub(super) fn prove(
        &self,
        budget: Budget,
        budget_for: &dyn Fn(&Claim) -> Budget,
    ) -> Result<Evidence, Unmet> {
        let with_cut = || {
            let (claim, cut) = self.cut()?;
            let proof = claim.prove(budget_for(&claim)).proof()?;
            undef::survives(self, &claim, &cut, budget).then_some(Evidence { proof, cut })
        };
        let mut answer = self.claim.prove(budget.share(Share::Nothing));
        let is_hard = matches!(answer, Verdict::Unknown(_));
        if is_hard {
            if let Some(evidence) = with_cut() {
                return Ok(evidence);
            }
            answer = self.claim.prove(budget_for(&self.claim));
        }
        match answer {
            Verdict::Proved(proof) if undef::survives(self, &self.claim, &[], budget) => {
                Ok(Evidence { proof, cut: Cut::new() })
            }
            Verdict::Proved(_) if is_hard => Err(Unmet::RepeatsUndef),
            Verdict::Proved(_) => with_cut().ok_or(Unmet::RepeatsUndef),
            Verdict::Refuted(input) => Err(Unmet::Refuted(input)),
            Verdict::Unknown(why) => Err(Unmet::Unknown(why)),
        }
    }

    /// `None` if every operand is a variable or a constant already.
    fn cut(&self) -> Option<(Claim, Cut)> {
        let computed: Vec<&Term> = self.operands.iter().filter(|term| term.depth() > 0).collect();
        (!computed.is_empty()).then(|| self.claim.cut(&computed))
    }
}
