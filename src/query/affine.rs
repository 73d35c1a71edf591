//! Queries on affine expressions. A proof names its premises by their place in the given list.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Queries, Query};
use crate::affine::{
    Constraint, Expr, Extremum, Facts, Map, Notation, Parsed, Part, Point, Premise, Proof, Range,
    SetVerdict, Simplified, Statement, Var,
};
use crate::prove::{Budget, Verdict};
use crate::report::{Block, Finding};

/// The proofs that came with one item's simplifications, by the original and its replacement.
#[derive(Default)]
pub(super) struct Refinements(RefCell<FxHashMap<(Expr, Expr), Proof>>);

/// A question with the premises under which it is asked.
#[derive(PartialEq, Eq, Hash)]
struct Under<Q>(Vec<Premise>, Q);

trait AffineQuery: Eq + std::hash::Hash + Send + Sync + 'static {
    type Answer: Clone + Send + Sync + 'static;

    fn answer(&self, facts: &Facts) -> Self::Answer;
}

#[derive(PartialEq, Eq, Hash)]
struct Simplify(Expr, Vec<Var>);

#[derive(PartialEq, Eq, Hash)]
struct Refute;

#[derive(PartialEq, Eq, Hash)]
struct RangeOf(Expr);

#[derive(PartialEq, Eq, Hash)]
struct JudgeSet(Vec<Constraint>);

#[derive(PartialEq, Eq, Hash)]
struct NeverWinning(Extremum, Vec<Expr>);

#[derive(PartialEq, Eq, Hash)]
struct SameFunction(Map, Map);

#[derive(PartialEq, Eq, Hash)]
struct Refines(Expr, Expr);

#[derive(PartialEq, Eq, Hash)]
struct SamePoints(Vec<Constraint>, Vec<Constraint>);

impl Queries<'_> {
    /// The cheapest form that is found and that passes `affine_refines`; `None` if that is `expr`
    /// itself. It holds only variables of `expr` and of `usable`.
    pub fn affine_simplify(
        &self,
        premises: &[Premise],
        expr: &Expr,
        usable: &[Var],
    ) -> Option<Simplified> {
        let question = Simplify(expr.clone(), usable.into());
        // Without a division the premises do not help, and the search is quicker than the cache.
        let simpler = match expr.has_division() {
            true => self.ask_under(premises, question),
            false => question.answer(&self.facts(premises)),
        };
        simpler.inspect(|simpler| self.remember(expr, simpler))
    }

    /// Like `affine_simplify`, for a result or a part of `parsed` under its `domain_premises`.
    pub fn simplify_written(&self, parsed: &Parsed, expr: &Expr) -> Option<Simplified> {
        if parsed.notation != Notation::Xla {
            return self.affine_simplify(&[], expr, &[]);
        }
        parsed.simplify(expr, self.budget).inspect(|simpler| self.remember(expr, simpler))
    }

    /// Proves that `replacement` is defined and equal wherever the premises hold and `original` is
    /// defined, and that it brings overflow no nearer. Contradictory premises give `None`.
    pub fn affine_refines(
        &self,
        premises: &[Premise],
        original: &Expr,
        replacement: &Expr,
    ) -> Option<Proof> {
        let pair = (original.clone(), replacement.clone());
        let known = self.refinements.0.borrow().get(&pair).cloned();
        let statement =
            Statement::Refines { original: pair.0.clone(), replacement: pair.1.clone() };
        known
            .filter(|proof| proof.proves(premises, &statement))
            .or_else(|| self.ask_under(premises, Refines(pair.0, pair.1)))
    }

    /// Proves that two conjunctions hold at the same points, wherever the premises hold and
    /// `original` is defined, and that `replacement` brings overflow no nearer. Contradictory
    /// premises give `None`.
    pub fn same_points(
        &self,
        premises: &[Premise],
        original: &[Constraint],
        replacement: &[Constraint],
    ) -> Option<Proof> {
        self.ask_under(premises, SamePoints(original.into(), replacement.into()))
    }

    /// Proves that the premises cannot all hold, or gives a point at which they do.
    pub fn affine_refute(&self, premises: &[Premise]) -> Verdict<Proof, Point> {
        self.ask_under(premises, Refute)
    }

    /// A proof that `claim` never holds under the premises, unless those contradict each other. It
    /// numbers the parts of the claim after the premises.
    pub fn affine_rules_out(&self, premises: &[Premise], claim: &[Premise]) -> Option<Proof> {
        let proof = self.affine_refute(&[premises, claim].concat()).proof()?;
        (!self.affine_refute(premises).is_proved()).then_some(proof)
    }

    pub fn affine_range(&self, premises: &[Premise], expr: &Expr) -> Range {
        self.ask_under(premises, RangeOf(expr.clone()))
    }

    /// Each change that it names passes `same_points`. Under contradictory premises it names none.
    pub fn judge_set(&self, premises: &[Premise], constraints: &[Constraint]) -> SetVerdict {
        self.ask_under(premises, JudgeSet(constraints.into()))
    }

    /// The indices of results of a minimum or a maximum that can all be dropped together.
    pub fn never_winning(
        &self,
        premises: &[Premise],
        extremum: Extremum,
        results: &[Expr],
    ) -> Vec<(usize, Proof)> {
        self.ask_under(premises, NeverWinning(extremum, results.into()))
    }

    /// Proves that both maps are defined at the same points, and agree there. It says nothing of
    /// overflow, so a fix that puts one for the other also needs `affine_refines`.
    pub fn same_function(&self, a: &Map, b: &Map) -> Option<Proof> {
        self.ask_under(&[], SameFunction(a.clone(), b.clone()))
    }

    /// The divisors in `parsed` that are never positive. `text` is what was parsed.
    pub fn affine_warnings(&self, parsed: &Parsed, text: &str) -> Vec<Finding> {
        parsed.warnings(text, self.budget)
    }

    pub fn affine_hover(&self, parsed: &Parsed, text: &str) -> Vec<Block> {
        parsed.hover(text, self.budget)
    }

    pub fn affine_hover_part(&self, parsed: &Parsed, text: &str, part: &Part) -> Vec<Block> {
        parsed.hover_part(text, part, self.budget)
    }

    fn ask_under<Q: AffineQuery>(&self, premises: &[Premise], question: Q) -> Q::Answer {
        self.ask(Under(premises.into(), question))
    }

    fn facts(&self, premises: &[Premise]) -> Facts {
        Facts { premises: premises.into(), budget: self.budget }
    }

    fn remember(&self, original: &Expr, simpler: &Simplified) {
        let pair = (original.clone(), simpler.expr().clone());
        self.refinements.0.borrow_mut().insert(pair, simpler.proof().clone());
    }
}

impl<Q: AffineQuery> Query for Under<Q> {
    type Answer = Q::Answer;

    fn answer(&self, budget: Budget) -> Q::Answer {
        self.1.answer(&Facts { premises: self.0.clone(), budget })
    }
}

impl AffineQuery for Simplify {
    type Answer = Option<Simplified>;

    fn answer(&self, facts: &Facts) -> Self::Answer {
        facts.simplify(&self.0, &self.1)
    }
}

impl AffineQuery for Refute {
    type Answer = Verdict<Proof, Point>;

    fn answer(&self, facts: &Facts) -> Self::Answer {
        facts.refute()
    }
}

impl AffineQuery for RangeOf {
    type Answer = Range;

    fn answer(&self, facts: &Facts) -> Range {
        facts.range(&self.0)
    }
}

impl AffineQuery for JudgeSet {
    type Answer = SetVerdict;

    fn answer(&self, facts: &Facts) -> SetVerdict {
        facts.judge_set(&self.0)
    }
}

impl AffineQuery for NeverWinning {
    type Answer = Vec<(usize, Proof)>;

    fn answer(&self, facts: &Facts) -> Self::Answer {
        facts.never_winning(self.0, &self.1)
    }
}

impl AffineQuery for SameFunction {
    type Answer = Option<Proof>;

    fn answer(&self, facts: &Facts) -> Self::Answer {
        self.0.same_function(&self.1, facts.budget)
    }
}

impl AffineQuery for Refines {
    type Answer = Option<Proof>;

    fn answer(&self, facts: &Facts) -> Self::Answer {
        facts.refines(&self.0, &self.1)
    }
}

impl AffineQuery for SamePoints {
    type Answer = Option<Proof>;

    fn answer(&self, facts: &Facts) -> Self::Answer {
        facts.same_points(&self.0, &self.1)
    }
}
