//! Questions under premises.

use super::proof::Grounds;
use super::propose::GuidedProver;
use super::{Constraint, Expr, Extremum, Point, Premise, Proof, Range, Simplified, Statement};
use crate::prove::{Budget, Cap, GaveUp, Verdict};

const COMPARED: Cap = Cap::new(48, "results or constraints to compare with each other");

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
        let Some(mut prover) = GuidedProver::new(&self.premises, subjects, self.budget) else {
            return Verdict::Unknown(GaveUp::Unsupported);
        };
        match prover.refute(premise) {
            // What is never defined is neither true nor false.
            Verdict::Proved(grounds)
                if !grounds.assumptions().is_empty() && prover.theory.is_contradictory() =>
            {
                Verdict::Unknown(GaveUp::Unsupported)
            }
            Verdict::Proved(grounds) => {
                let statement = Statement::Impossible(premise.clone());
                Verdict::Proved(Proof::new(&self.premises, statement, grounds))
            }
            Verdict::Refuted(point) => Verdict::Refuted(point),
            Verdict::Unknown(reason) => Verdict::Unknown(reason),
        }
    }

    pub fn range(&self, expr: &Expr) -> Range {
        let prover = GuidedProver::new(&self.premises, [expr], self.budget);
        prover.and_then(|mut prover| prover.range(expr)).unwrap_or_default()
    }

    /// Results that can all be dropped together, in order. Contradictory premises give none.
    pub fn never_winning(&self, extremum: Extremum, results: &[Expr]) -> Vec<(usize, Proof)> {
        let mut losers: Vec<(usize, Proof)> = Vec::new();
        let is_listed = results.len() > 1 && COMPARED.admits(results.len());
        let Some(mut prover) =
            is_listed.then(|| GuidedProver::new(&self.premises, results, self.budget)).flatten()
        else {
            return losers;
        };
        let mut has_point = false;
        for (index, result) in results.iter().enumerate().rev() {
            let stays =
                |other: &usize| *other != index && losers.iter().all(|loser| loser.0 != *other);
            let rivals: Vec<Expr> =
                (0..results.len()).filter(stays).map(|other| results[other].clone()).collect();
            let wins = Premise::all(
                rivals.iter().flat_map(|rival| extremum.prefers(rival, result).denials()),
            );
            let verdict = prover.refute(&wins);
            has_point |= matches!(verdict, Verdict::Refuted(_));
            if let Some(grounds) = verdict.proof() {
                let statement = Statement::NeverWins { extremum, loser: result.clone(), rivals };
                losers.push((index, Proof::new(&self.premises, statement, grounds)));
            }
        }
        if !losers.is_empty() && !has_point && prover.theory.is_contradictory() {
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
            Verdict::Proved(proof) => {
                let never = [Constraint::constant(false)];
                return SetVerdict::Empty(self.equivalence(constraints, &never, proof.grounds()));
            }
            Verdict::Unknown(GaveUp::Unsupported) if self.refute().is_proved() => {
                return SetVerdict::Open(changes);
            }
            verdict => !matches!(verdict, Verdict::Unknown(GaveUp::OutOfBudget | GaveUp::TooLarge)),
        };
        let proofs: Vec<_> = constraints.iter().map(|goal| self.prove(goal).proof()).collect();
        if proofs.iter().all(Option::is_some) {
            let grounds =
                proofs.iter().flatten().map(Proof::grounds).fold(Grounds::default(), Grounds::and);
            return SetVerdict::AlwaysTrue(self.equivalence(constraints, &[], grounds));
        }
        for (index, proof) in proofs.into_iter().enumerate() {
            changes[index] =
                proof.map(|proof| self.redundant(constraints, index, Vec::new(), proof.grounds()));
        }
        if is_decided && COMPARED.admits(constraints.len()) {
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
        let divides_by_symbol = |constraint: &Constraint| constraint.expr.has_symbolic_divisor();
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
            let Some(proof) = facts.prove(&constraints[index]).proof() else { continue };
            let mut grounds = proof.grounds();
            let used = grounds.split_premises(self.premises.len());
            let others = used.into_iter().map(|used| others[used]).collect();
            changes[index] = Some(self.redundant(constraints, index, others, grounds));
        }
    }

    fn redundant(
        &self,
        constraints: &[Constraint],
        index: usize,
        others: Vec<usize>,
        grounds: Grounds,
    ) -> Change {
        let all: Vec<_> =
            others.iter().chain([&index]).map(|&at| constraints[at].clone()).collect();
        Change::Redundant { proof: self.equivalence(&all, &all[..others.len()], grounds), others }
    }
}
