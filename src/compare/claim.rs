//! A refinement between terms, with the facts under which it is claimed.

use crate::prove::bits::{Input, Proof, Prover, Rewriter, Term, Var, variables};
use crate::prove::{Budget, Verdict};

/// A claim that `target` refines `source` wherever the facts hold.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Claim {
    pub facts: Vec<Term>,
    pub source: Term,
    pub target: Term,
}

/// The terms that a proof took to be anything, each with the variable that stands for it.
pub type Cut = Vec<(Term, Term)>;

impl Claim {
    pub(super) fn prove(&self, budget: Budget) -> Verdict<Proof, Input> {
        Prover::new(&self.facts, budget).refines(&self.source, &self.target)
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = &Term> {
        [&self.source, &self.target].into_iter().chain(&self.facts)
    }

    /// A number past those of all its variables.
    pub(super) fn unused_number(&self) -> u32 {
        variables(self.terms()).iter().map(|var| var.number + 1).max().unwrap_or(0)
    }

    pub(super) fn substitute(&self, replace: impl Fn(&Term) -> Option<Term>) -> Self {
        let mut rewriter = Rewriter::default();
        let mut rewrite = |term| rewriter.substitute(term, &replace);
        let (source, target) = (rewrite(&self.source), rewrite(&self.target));
        Self { facts: self.facts.iter().map(rewrite).collect(), source, target }
    }

    /// The more general claim in which new variables stand for `terms`, and those pairs.
    pub(super) fn cut(&self, terms: &[&Term]) -> (Self, Cut) {
        let pair = |(&term, number): (&&Term, u32)| {
            (term.clone(), Term::variable(Var { number, width: term.width(), may_be_poison: true }))
        };
        let cut: Vec<_> = terms.iter().zip(self.unused_number()..).map(pair).collect();
        (self.substitute(|term| Some(cut.iter().find(|pair| pair.0 == *term)?.1.clone())), cut)
    }
}
