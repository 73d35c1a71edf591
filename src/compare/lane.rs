//! One lane of a cone: fits a candidate to its samples and proves it, until one of them fails.

use std::cell::Cell;

use super::candidate::Candidate;
use super::table::Table;
use super::{Cone, Form, undef};
use crate::prove::bits::{Input, Int, Proof, Prover, Rewriter, Term, Var, variables};
use crate::prove::{Budget, GaveUp, Verdict};

pub struct Lane<'a> {
    cone: &'a Cone,
    index: usize,
    pub table: Table<'a>,
}

/// What is left of the work that one search may do.
pub struct Effort {
    forms: Cell<u64>,
    questions: Cell<u64>,
    /// Of questions that end unknown, which are the dearest.
    unknowns: Cell<u64>,
    pub gave_up: Cell<Option<GaveUp>>,
}

/// The proof for one lane.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub proof: Proof,
    /// The terms that the proof took to be anything, each with the variable that stands for it.
    pub cut: Vec<(Term, Term)>,
}

/// The constants of a candidate in one lane, with the proof for them.
pub type Solution = ([Int; 2], Evidence);

/// A claim that `target` refines `source`.
#[derive(Clone)]
pub struct Claim {
    pub facts: Vec<Term>,
    pub source: Term,
    pub target: Term,
}

impl<'a> Lane<'a> {
    pub fn new(cone: &'a Cone, index: usize) -> Self {
        Self { cone, index, table: Table::new(cone, index) }
    }

    /// Constants with which the candidate refines this lane of the root.
    pub fn solve(&mut self, candidate: &Candidate<'_>, effort: &Effort) -> Option<Solution> {
        // Each failure settles at least one bit of one of the two constants.
        let most_failures = candidate.test.map_or(0, |(_, width)| 2 * width + 4);
        for failures in 0..=most_failures {
            let constants = candidate.fit(&self.table, failures)?;
            let form = candidate.form(constants.map(Form::splat));
            if !self.table.agrees(&form) || !spend(&effort.questions, 1) {
                return None;
            }
            match self.prove(&form) {
                Verdict::Proved(evidence) => return Some((constants, evidence?)),
                Verdict::Refuted(input) if self.table.learn(&input, &form) => {}
                Verdict::Refuted(_) => return None,
                Verdict::Unknown(why) => {
                    spend(&effort.unknowns, 1);
                    effort.gave_up.set(Some(why));
                    return None;
                }
            }
        }
        None
    }

    /// Proved without evidence if the form is right only where no value is undef.
    fn prove(&self, form: &Form) -> Verdict<Option<Evidence>, Input> {
        let cone = self.cone;
        let claim = Claim {
            facts: cone.facts.clone(),
            source: cone.root().lanes[self.index].clone(),
            target: form.lower(cone, self.index),
        };
        let used = form.values().into_iter().map(|index| &cone.values[index].lanes[self.index]);
        let inner: Vec<&Term> = used.filter(|term| term.depth() > 0).collect();
        let is_safe =
            |claim: &Claim, cut: &[(Term, Term)]| undef::survives(cone, self.index, claim, cut);
        // With the inner values that the form uses taken to be anything, the proof is smaller.
        let in_general = || {
            let (general, cut) = claim.cut(&inner);
            let proof = general.prove(cone.budget).proof()?;
            is_safe(&general, &cut).then_some(Evidence { proof, cut })
        };
        let first_budget = if inner.is_empty() { cone.budget } else { Budget::percent(0) };
        let mut answer = claim.prove(first_budget);
        let needs_more = matches!(answer, Verdict::Unknown(_)) && !inner.is_empty();
        if needs_more {
            if let Some(evidence) = in_general() {
                return Verdict::Proved(Some(evidence));
            }
            answer = claim.prove(cone.budget);
        }
        match answer {
            Verdict::Proved(proof) if is_safe(&claim, &[]) => {
                Verdict::Proved(Some(Evidence { proof, cut: Vec::new() }))
            }
            Verdict::Proved(_) if needs_more || inner.is_empty() => Verdict::Proved(None),
            Verdict::Proved(_) => Verdict::Proved(in_general()),
            Verdict::Refuted(input) => Verdict::Refuted(input),
            Verdict::Unknown(why) => Verdict::Unknown(why),
        }
    }
}

impl Claim {
    pub fn prove(&self, budget: Budget) -> Verdict<Proof, Input> {
        Prover::new(&self.facts, budget).refines(&self.source, &self.target)
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        [&self.source, &self.target].into_iter().chain(&self.facts)
    }

    /// A number past those of all its variables.
    pub fn unused_number(&self) -> u32 {
        variables(self.terms()).iter().map(|var| var.number + 1).max().unwrap_or(0)
    }

    pub fn substitute(&self, replace: impl Fn(&Term) -> Option<Term>) -> Self {
        let mut rewriter = Rewriter::default();
        let mut rewrite = |term| rewriter.substitute(term, &replace);
        let (source, target) = (rewrite(&self.source), rewrite(&self.target));
        Self { facts: self.facts.iter().map(rewrite).collect(), source, target }
    }

    /// The more general claim in which new variables stand for `terms`, and those pairs.
    pub fn cut(&self, terms: &[&Term]) -> (Self, Vec<(Term, Term)>) {
        let pair = |(&term, number): (&&Term, u32)| {
            (term.clone(), Term::variable(Var { number, width: term.width(), may_be_poison: true }))
        };
        let cut: Vec<_> = terms.iter().zip(self.unused_number()..).map(pair).collect();
        (self.substitute(|term| Some(cut.iter().find(|pair| pair.0 == *term)?.1.clone())), cut)
    }
}

impl Effort {
    pub fn new(budget: Budget) -> Self {
        let left = |default, least| Cell::new(budget.scale(default).max(least));
        Self {
            forms: left(30_000, 500),
            questions: left(700, 20),
            unknowns: left(3, 2),
            gave_up: Cell::new(None),
        }
    }

    /// Counts forms that are tried, and tells whether the search may go on.
    pub fn try_forms(&self, count: u64) -> bool {
        spend(&self.forms, count) && self.questions.get() > 0 && self.unknowns.get() > 0
    }
}

fn spend(left: &Cell<u64>, amount: u64) -> bool {
    left.replace(left.get().saturating_sub(amount)) > 0
}
