//! Checks a replacement against its original, whoever proposed it.
//!
//! The two are compared directly. Where that is too hard, the simplifier runs on the original: it proves
//! each form equal to the one before, and the last safe from overflow against the original. So if it
//! ends at the replacement, that chain is a proof.

use super::proof::Grounds;
use super::proof::overflow::Obligations;
use super::propose::GuidedProver;
use super::{Change, Constraint, Expr, Facts, Premise, Proof, SetVerdict, Statement};

/// What a replacement has in common with its original.
#[derive(Clone, Copy)]
pub(super) enum Kept {
    Value,
    /// It is the left side of a constraint.
    Sign,
}

impl Facts {
    /// Proves `Statement::Refines`. Contradictory premises give `None`.
    pub fn refines(&self, original: &Expr, replacement: &Expr) -> Option<Proof> {
        let grounds = self.refines_directly(original, replacement).or_else(|| {
            let simpler = self.simplify(original, &replacement.vars())?;
            (simpler.expr() == replacement).then(|| simpler.proof().grounds())
        })?;
        Some(self.refinement(original, replacement, grounds))
    }

    fn refines_directly(&self, original: &Expr, replacement: &Expr) -> Option<Grounds> {
        let mut prover = GuidedProver::new(&self.premises, [original], self.budget)?;
        prover.prove_refines(original, replacement)
    }

    pub(super) fn refinement(
        &self,
        original: &Expr,
        replacement: &Expr,
        grounds: Grounds,
    ) -> Proof {
        let (original, replacement) = (original.clone(), replacement.clone());
        Proof::new(&self.premises, Statement::Refines { original, replacement }, grounds)
    }

    /// Proves `Statement::SamePoints`. Contradictory premises give `None`.
    pub fn same_points(
        &self,
        original: &[Constraint],
        replacement: &[Constraint],
    ) -> Option<Proof> {
        let grounds = (self.same_points_directly(original, replacement))
            .or_else(|| grounds_for(self.judge_set(original), original, replacement))?;
        Some(self.equivalence(original, replacement, grounds))
    }

    fn same_points_directly(
        &self,
        original: &[Constraint],
        replacement: &[Constraint],
    ) -> Option<Grounds> {
        let [old, new] = [original, replacement]
            .map(|all| all.iter().map(|constraint| &constraint.expr).collect::<Vec<_>>());
        let mut prover = GuidedProver::new(&self.premises, old.iter().copied(), self.budget)?;
        let safety = prover.prove_no_overflow(&Obligations::of_signs(&old, &new)?)?;
        let grounds = prover.prove_same_points(original, replacement)?.and(safety);
        (!prover.theory.is_contradictory()).then_some(grounds)
    }

    /// Why `replacement` brings overflow no nearer than `original`.
    pub(super) fn safety(
        &self,
        original: &Expr,
        replacement: &Expr,
        kept: Kept,
    ) -> Option<Grounds> {
        let originals = [original];
        let obligations = match kept {
            Kept::Value => Obligations::of_value(&originals, replacement),
            Kept::Sign => Obligations::of_signs(&originals, &[replacement]),
        }?;
        if obligations.is_empty() {
            return Some(Grounds::default());
        }
        GuidedProver::new(&self.premises, originals, self.budget)?.prove_no_overflow(&obligations)
    }

    pub(super) fn equivalence(
        &self,
        original: &[Constraint],
        replacement: &[Constraint],
        grounds: Grounds,
    ) -> Proof {
        let (original, replacement) = (original.into(), replacement.into());
        Proof::new(&self.premises, Statement::SamePoints { original, replacement }, grounds)
    }
}

impl GuidedProver {
    /// Proves that a replacement is equal and safe. Contradictory premises give `None`.
    pub(super) fn prove_refines(&mut self, original: &Expr, replacement: &Expr) -> Option<Grounds> {
        let grounds = self.prove_equal(original, replacement)?;
        let grounds = grounds.and(self.prove_safe_value(original, replacement)?);
        (!self.theory.is_contradictory()).then_some(grounds)
    }

    /// Proves that a replacement with the same value brings overflow no nearer.
    pub(super) fn prove_safe_value(
        &mut self,
        original: &Expr,
        replacement: &Expr,
    ) -> Option<Grounds> {
        self.prove_no_overflow(&Obligations::of_value(&[original], replacement)?)
    }

    /// Proves that each conjunction implies the other, over the integers.
    pub(super) fn prove_same_points(
        &mut self,
        a: &[Constraint],
        b: &[Constraint],
    ) -> Option<Grounds> {
        let mut grounds = Grounds::default();
        for (known, goals) in [(a, b), (b, a)] {
            for goal in goals {
                self.theory.spend(known.len())?;
                if !known.contains(goal) {
                    let cases = goal.denials().map(|denial| [known, &[denial]].concat());
                    grounds = grounds.and(self.refute(&Premise::cases(cases)).proof()?);
                }
            }
        }
        Some(grounds)
    }
}

/// The grounds of the verdict, if `replacement` is `original` after some of the changes it names.
fn grounds_for(
    verdict: SetVerdict,
    original: &[Constraint],
    replacement: &[Constraint],
) -> Option<Grounds> {
    let is_constant = |value: bool| match replacement {
        [] => value,
        [only] => *only == Constraint::constant(value),
        _ => false,
    };
    let changes = match verdict {
        SetVerdict::Empty(proof) => return is_constant(false).then(|| proof.grounds()),
        SetVerdict::AlwaysTrue(proof) => return is_constant(true).then(|| proof.grounds()),
        SetVerdict::Open(changes) => changes,
    };
    let (mut rest, mut grounds) = (replacement.iter().peekable(), None::<Grounds>);
    for (constraint, change) in original.iter().zip(changes) {
        if rest.next_if_eq(&constraint).is_some() {
            continue;
        }
        let more = match change? {
            Change::Redundant { proof, .. } => proof.grounds(),
            Change::Simpler(simpler) => {
                let changed = Constraint { expr: simpler.expr().clone(), ..*constraint };
                rest.next_if(|next| **next == changed)?;
                simpler.proof().grounds()
            }
        };
        grounds = Some(grounds.unwrap_or_default().and(more));
    }
    grounds.filter(|_| rest.next().is_none())
}
