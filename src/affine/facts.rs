//! Questions under premises.

use super::propose::Engine;
use super::{Constraint, Expr, Extremum, Point, Premise, Proof, Range, Simplified};
use crate::prove::{Budget, GaveUp, Verdict};

/// Longer lists of results or constraints are not compared among themselves.
const MOST_COMPARED: usize = 48;

/// What is known, and how hard to try. With the arguments of a method it is the whole question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    pub premises: Vec<Premise>,
    pub budget: Budget,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetVerdict {
    Empty(Proof),
    AlwaysTrue(Proof),
    /// One for each constraint. All the changes can be made together, or any of them.
    Open(Vec<Option<Change>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// It follows from the premises of the proof and these other constraints.
    Redundant { proof: Proof, others: Vec<usize> },
    /// The new left side, against 0 with the same relation.
    Simpler(Simplified),
}

impl Facts {
    /// Contradictory premises prove anything: ask `refute` too.
    pub fn prove(&self, goal: &Constraint) -> Verdict<Proof, Point> {
        self.refute_with(&Premise::any(goal.denials()))
    }

    /// Proves the premises contradictory, or gives a point at which all hold.
    pub fn refute(&self) -> Verdict<Proof, Point> {
        self.refute_with(&Premise::all([]))
    }

    /// Proves that `premise` cannot hold too. Unlike those of the other premises, its divisors show
    /// among the assumptions of the proof.
    pub fn refute_with(&self, premise: &Premise) -> Verdict<Proof, Point> {
        let subjects: Vec<&Expr> =
            premise.constraints().map(|constraint| &constraint.expr).collect();
        let Some(mut engine) = Engine::new(&self.premises, subjects, self.budget) else {
            return Verdict::Unknown(GaveUp::Unsupported);
        };
        match engine.refute(premise) {
            // What is never defined is neither true nor false.
            Verdict::Proved(proof)
                if !proof.assumptions().is_empty() && engine.theory.is_contradictory() =>
            {
                Verdict::Unknown(GaveUp::Unsupported)
            }
            verdict => verdict,
        }
    }

    pub fn range(&self, expr: &Expr) -> Range {
        let engine = Engine::new(&self.premises, [expr], self.budget);
        engine.and_then(|mut engine| engine.range(expr)).unwrap_or_default()
    }

    /// Results that can all be dropped together, in order. Contradictory premises give none.
    pub fn never_winning(&self, extremum: Extremum, results: &[Expr]) -> Vec<(usize, Proof)> {
        let mut losers: Vec<(usize, Proof)> = Vec::new();
        let is_listed = (2..=MOST_COMPARED).contains(&results.len());
        let Some(mut engine) =
            is_listed.then(|| Engine::new(&self.premises, results, self.budget)).flatten()
        else {
            return losers;
        };
        for (index, result) in results.iter().enumerate().rev() {
            let stays =
                |other: &usize| *other != index && losers.iter().all(|loser| loser.0 != *other);
            let rivals = (0..results.len()).filter(stays).map(|other| &results[other]);
            let wins =
                Premise::all(rivals.flat_map(|rival| extremum.prefers(rival, result).denials()));
            losers.extend(engine.refute(&wins).proof().map(|proof| (index, proof)));
        }
        if !losers.is_empty() && engine.theory.is_contradictory() {
            losers.clear();
        }
        losers.reverse();
        losers
    }

    /// Under contradictory premises nothing is said.
    pub fn judge_set(&self, constraints: &[Constraint]) -> SetVerdict {
        let mut changes = vec![None; constraints.len()];
        let is_decided = match self.refute_with(&Premise::all(constraints.to_vec())) {
            Verdict::Proved(_) if self.refute().is_proved() => return SetVerdict::Open(changes),
            Verdict::Proved(proof) => return SetVerdict::Empty(proof),
            Verdict::Unknown(GaveUp::Unsupported) if self.refute().is_proved() => {
                return SetVerdict::Open(changes);
            }
            verdict => verdict != Verdict::Unknown(GaveUp::OutOfBudget),
        };
        let proofs: Vec<_> = constraints.iter().map(|goal| self.prove(goal).proof()).collect();
        if proofs.iter().all(Option::is_some) {
            return SetVerdict::AlwaysTrue(
                proofs.into_iter().flatten().fold(Proof::of_nothing(), Proof::and),
            );
        }
        for (change, proof) in changes.iter_mut().zip(proofs) {
            *change = proof.map(|proof| Change::Redundant { proof, others: Vec::new() });
        }
        if is_decided && constraints.len() <= MOST_COMPARED {
            self.find_implied(constraints, &mut changes);
        }
        for (change, constraint) in changes.iter_mut().zip(constraints) {
            if change.is_none() {
                *change = self.simplify_constraint(constraint).map(Change::Simpler);
            }
        }
        SetVerdict::Open(changes)
    }

    /// Marks the constraints that follow from the others, the last first.
    fn find_implied(&self, constraints: &[Constraint], changes: &mut [Option<Change>]) {
        // Its divisor would be taken as positive, which another constraint may be there to ensure.
        let divides_by_symbol = |constraint: &Constraint| {
            constraint
                .expr
                .divisions()
                .iter()
                .any(|division| division.divisor.as_constant().is_none())
        };
        for index in (0..constraints.len()).rev() {
            let helps = |&other: &usize| {
                other != index
                    && changes[other].is_none()
                    && !divides_by_symbol(&constraints[other])
            };
            let others: Vec<usize> = (0..constraints.len()).filter(helps).collect();
            if changes[index].is_some() || others.is_empty() {
                continue;
            }
            let mut facts = self.clone();
            facts.premises.extend(others.iter().map(|&other| constraints[other].clone().into()));
            let Some(mut proof) = facts.prove(&constraints[index]).proof() else { continue };
            let used = proof.split_premises(self.premises.len());
            let others = used.into_iter().map(|used| others[used]).collect();
            changes[index] = Some(Change::Redundant { proof, others });
        }
    }
}
