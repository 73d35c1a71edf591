//! One lane of a cone: fits a candidate to its samples and proves it, until one of them fails.

use super::candidate::Candidate;
use super::effort::Effort;
use super::table::Table;
use super::{Cone, Form, undef};
use crate::prove::bits::{Input, Int, Proof, Prover, Rewriter, Term, Var, variables};
use crate::prove::{Budget, Verdict};

pub struct Lane<'a> {
    cone: &'a Cone,
    index: usize,
    pub table: Table<'a>,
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
            if !self.table.agrees(&form) || !effort.ask() {
                return None;
            }
            match self.prove(&form, effort) {
                Verdict::Proved(evidence) => return Some((constants, evidence?)),
                Verdict::Refuted(input) if self.table.learn(&input, &form) => {}
                Verdict::Refuted(_) => return None,
                Verdict::Unknown(why) => {
                    effort.give_up(why);
                    return None;
                }
            }
        }
        None
    }

    /// Proved without evidence if the form is right only where no value is undef.
    fn prove(&self, form: &Form, effort: &Effort) -> Verdict<Option<Evidence>, Input> {
        let cone = self.cone;
        let claim = Claim {
            facts: cone.facts.clone(),
            source: cone.root().lanes[self.index].clone(),
            target: form.lower(cone, self.index),
        };
        let used = form.values().into_iter().map(|index| &cone.values[index].lanes[self.index]);
        let inner: Vec<&Term> = used.filter(|term| term.depth() > 0).collect();
        let is_safe = |claim: &Claim, cut: &[(Term, Term)]| {
            undef::survives(cone, self.index, claim, cut, effort.budget)
        };
        // With the inner values that the form uses taken to be anything, the proof is smaller.
        let in_general = || {
            let (general, cut) = claim.cut(&inner);
            let proof = general.prove(effort.budget_for(&general)).proof()?;
            is_safe(&general, &cut).then_some(Evidence { proof, cut })
        };
        let mut answer = claim.prove(Budget::percent(0));
        let needs_more = matches!(answer, Verdict::Unknown(_));
        if needs_more {
            if let Some(evidence) = (!inner.is_empty()).then(in_general).flatten() {
                return Verdict::Proved(Some(evidence));
            }
            answer = claim.prove(effort.budget_for(&claim));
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
