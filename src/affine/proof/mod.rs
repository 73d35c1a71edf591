//! The prover for affine expressions, which alone gives [`Grounds`] for a statement.
//!
//! # The model
//!
//! Values are integers without bound; `overflow` then carries a result over to the machine. An
//! expression becomes a polynomial in *atoms*, which are variables and quotients. A quotient `q` of
//! `n` by `d` is defined by `0 <= n - d * q < d`, and is only made for a divisor that is known to be
//! positive. The divisors of the premises and of the original are assumed so, since nothing is
//! claimed where those are undefined. The divisors of a replacement have to be proved so.
//!
//! # Why it is sound
//!
//! - A [`Guide`] may suggest a simpler value for a quotient. The suggestion is taken only once those
//!   two bounds are proved for it, and only one integer meets them.
//! - A claim is proved by refuting its negation with the linear solver. There each product of atoms
//!   is a variable of its own, which only adds solutions, so no conflict is spurious.
//! - A solution of that system may be spurious, so it counts as a counterexample only after the
//!   polynomials have been evaluated at it.
//! - Contradictory premises refute everything. Callers ask `Theory::is_contradictory` too.

mod decide;
mod linearize;
pub mod overflow;
mod theory;

use std::rc::Rc;

use linearize::Scope;
use overflow::Obligations;
use rustc_hash::FxHashSet;
use theory::{Claim, Row, Support, quotient_bounds};
pub use theory::{Meaning, Theory};

use super::flatten::{Flats, Flatten};
use super::polynomial::Poly;
use super::{Expr, Point, Premise, Range};
use crate::prove::integer::Int;
use crate::prove::{Budget, Cap, GaveUp, Steps, Verdict};

/// `Expr::size` saturates past this.
const NODES: Cap = Cap::new(u32::MAX as usize - 1, "nodes in an affine question");
const STEPS: u64 = 200_000;
const STEPS_FOR_EACH_NODE: u64 = 40;

/// What a result rests on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grounds {
    premises: Vec<usize>,
    assumptions: Vec<Expr>,
}

impl Grounds {
    /// Sorted indices into `Facts::premises`.
    pub fn premises(&self) -> &[usize] {
        &self.premises
    }

    /// Symbolic divisors that are taken as positive.
    pub fn assumptions(&self) -> &[Expr] {
        &self.assumptions
    }

    /// The grounds of both results.
    pub fn and(mut self, other: Self) -> Self {
        self.premises.extend(other.premises);
        self.premises.sort_unstable();
        self.premises.dedup();
        for assumption in other.assumptions {
            if !self.assumptions.contains(&assumption) {
                self.assumptions.push(assumption);
            }
        }
        self
    }

    /// Takes out the premises from number `first` on, and counts them from there.
    pub(super) fn split_premises(&mut self, first: usize) -> Vec<usize> {
        self.premises.extract_if(.., |index| *index >= first).map(|index| index - first).collect()
    }
}

/// Suggests, and is not trusted.
pub trait Guide {
    /// A value for `numerator floordiv divisor`.
    fn suggest(&mut self, theory: &mut Theory, numerator: &Poly, divisor: &Poly) -> Option<Poly>;

    /// Other numerators, divisors and quotients whose proofs may help with that of `quotient`.
    fn lemma_candidates(
        &self,
        theory: &Theory,
        numerator: &Poly,
        quotient: &Poly,
    ) -> Vec<[Poly; 3]>;

    /// Tells that the theory now has premises, which may allow better suggestions.
    fn reconsider(&mut self);
}

pub struct Prover<G> {
    pub theory: Theory,
    pub guide: G,
    budget: Budget,
    premise_count: usize,
    assumptions: Vec<Expr>,
    flats: Flats,
    /// What the entries of `flats` rest on.
    used: Support,
}

impl<G: Guide> Flatten for Prover<G> {
    fn theory(&mut self) -> &mut Theory {
        &mut self.theory
    }

    fn flats(&mut self) -> &mut Flats {
        &mut self.flats
    }

    fn quotient(&mut self, numerator: &Poly, divisor: &Poly) -> Option<Poly> {
        self.used.add(&self.theory.positivity(divisor)?);
        if let Some(quotient) = self.guide.suggest(&mut self.theory, numerator, divisor)
            && let Some(support) = self.check(numerator, divisor, &quotient)
        {
            self.used.add(&support);
            return Some(quotient);
        }
        self.theory.quotient(numerator, divisor).map(Poly::atom)
    }
}

impl<G: Guide + Default> Prover<G> {
    /// For questions on `subjects`, whose divisors are taken as positive. `None` if one cannot be.
    pub fn new<'a>(
        premises: &'a [Premise],
        subjects: impl IntoIterator<Item = &'a Expr> + Clone,
        budget: Budget,
    ) -> Option<Self> {
        let size: u64 = subjects.clone().into_iter().map(|expr| u64::from(expr.size())).sum();
        NODES.check(size as usize).ok()?;
        let mut prover = Self {
            theory: Theory::new(Steps::new(
                "an affine proof",
                budget,
                STEPS + STEPS_FOR_EACH_NODE * size,
            )),
            guide: G::default(),
            budget,
            premise_count: premises.len(),
            assumptions: Vec::new(),
            flats: Flats::default(),
            used: Support::default(),
        };
        let mut claims = Vec::with_capacity(premises.len());
        for (index, premise) in premises.iter().enumerate() {
            prover.start();
            for constraint in premise.constraints() {
                prover.assume_divisors(&constraint.expr, Some(index))?;
            }
            claims.push(prover.claim(premise, Support::of(index))?);
        }
        claims.into_iter().for_each(|claim| prover.theory.add_premise(claim));
        prover.guide.reconsider();
        prover.start();
        subjects.into_iter().try_for_each(|subject| prover.assume_divisors(subject, None))?;
        Some(prover)
    }
}

impl<G: Guide> Prover<G> {
    /// Proves that `after` is defined and the same wherever `before`, a subject, is defined.
    pub fn prove_equal(&mut self, before: &Expr, after: &Expr) -> Option<Grounds> {
        self.start();
        let difference = &*self.flatten(before)? - &*self.flatten(after)?;
        if !difference.is_zero() {
            let above = self.theory.entails_at_all(&difference)?;
            self.used.add(&above.with(&self.theory.entails_at_all(&-&difference)?));
        }
        // A division that stays as it is needs its divisor no more than it did.
        let kept: FxHashSet<_> = after.divisions().into_iter().collect();
        let changed = before.divisions().into_iter().filter(|division| !kept.contains(division));
        let needed: FxHashSet<&Expr> = changed.map(|division| division.divisor).collect();
        let mut grounds = self.grounds(&self.used);
        grounds.assumptions.retain(|divisor| needed.contains(divisor));
        Some(grounds)
    }

    /// Proves that a replacement for the subjects brings overflow no nearer.
    pub fn prove_no_overflow(&mut self, obligations: &Obligations<'_>) -> Option<Grounds> {
        if obligations.is_empty() {
            return Some(Grounds::default());
        }
        let budget = self.budget;
        let support = obligations.discharge(self, budget)?;
        // The proof of equality names the divisors that matter to the reader.
        Some(Grounds { assumptions: Vec::new(), ..self.grounds(&support.with(&self.used)) })
    }

    /// Proves that `premise` cannot hold along with the others, or gives a point where it does.
    pub fn refute(&mut self, premise: &Premise) -> Verdict<Grounds, Point> {
        self.start();
        let Some(claim) = self.claim(premise, Support::default()) else {
            return Verdict::Unknown(GaveUp::Unsupported);
        };
        match self.theory.refute(&[claim], Scope::All) {
            Verdict::Proved(support) => Verdict::Proved(self.grounds(&support.with(&self.used))),
            Verdict::Refuted(values) => Verdict::Refuted(self.point(values)),
            Verdict::Unknown(reason) => Verdict::Unknown(reason),
        }
    }

    pub fn range(&mut self, expr: &Expr) -> Option<Range> {
        self.start();
        let flat = self.flatten(expr)?;
        let (solved, by_equalities) = self.theory.without_solved(&flat);
        let mut stride = solved.content();
        if stride != flat.content() {
            self.used.add(&by_equalities);
        }
        let [low, high] = self.theory.bounds(&flat).map(|bound| {
            let (value, support) = bound?;
            self.used.add(&support);
            Some(value)
        });
        let mut offset = solved.constant_term().clone();
        if let Some(only) = low.as_ref().filter(|_| low == high) {
            (stride, offset) = (Int::ZERO, only.clone());
        } else if stride.is_positive() {
            offset = offset.modulo(&stride);
        }
        Some(Range { low, high, stride, offset, premises: self.grounds(&self.used).premises })
    }

    fn start(&mut self) {
        self.flats.clear();
        self.used = Support::default();
    }

    fn assume_divisors(&mut self, expr: &Expr, premise: Option<usize>) -> Option<()> {
        for division in expr.divisions() {
            if division.divisor.as_constant().is_some_and(|constant| constant > 0) {
                continue;
            }
            let divisor = self.flatten(division.divisor)?;
            self.theory.spend(self.theory.positives.len())?;
            if self.is_surely_positive(&divisor) {
                continue;
            }
            if divisor.as_constant().is_some() {
                return None;
            }
            let number = premise.unwrap_or_else(|| {
                self.assumptions.push(division.divisor.clone());
                self.premise_count + self.assumptions.len() - 1
            });
            let support = Support::of(number).with(&self.used);
            self.theory.positives.push((Rc::unwrap_or_clone(divisor), support));
            self.theory.samples = None;
        }
        Some(())
    }

    fn is_surely_positive(&mut self, divisor: &Poly) -> bool {
        if self.theory.has_premises() || !self.theory.quotients_in(divisor).is_empty() {
            self.theory.positivity(divisor).is_some()
        } else {
            self.theory.as_product_of_positives(divisor).is_some()
        }
    }

    fn claim(&mut self, premise: &Premise, support: Support) -> Option<Claim> {
        let mut cases = Vec::with_capacity(premise.cases.len());
        for constraints in premise.cases.iter() {
            let rows = constraints.iter().map(|constraint| {
                let poly = Rc::unwrap_or_clone(self.flatten(&constraint.expr)?);
                Some(Row { poly, is_equality: constraint.is_equality })
            });
            cases.push(rows.collect::<Option<_>>()?);
        }
        Some(Claim { cases, support: support.with(&self.used) })
    }

    /// Why `quotient` is `numerator floordiv divisor`.
    fn check(&mut self, numerator: &Poly, divisor: &Poly, quotient: &Poly) -> Option<Support> {
        let mut support = Support::default();
        let mut lemmas = None;
        for bound in quotient_bounds(numerator, divisor, quotient) {
            let found = self.theory.entails(&bound).or_else(|| {
                let lemmas = lemmas.get_or_insert_with(|| self.lemmas(numerator, quotient));
                self.theory.entails_near(&bound, lemmas)
            });
            support.add(&found?);
        }
        Some(support)
    }

    fn lemmas(&mut self, numerator: &Poly, quotient: &Poly) -> Vec<Claim> {
        let mut lemmas = Vec::new();
        for [numerator, divisor, quotient] in
            self.guide.lemma_candidates(&self.theory, numerator, quotient)
        {
            for bound in quotient_bounds(&numerator, &divisor, &quotient) {
                let support = self.theory.entails_near(&bound, &[]);
                lemmas.extend(support.map(|support| Claim::at_least_zero([bound], support)));
            }
        }
        lemmas
    }

    fn grounds(&self, support: &Support) -> Grounds {
        let numbers = support.0.iter().map(|&number| number as usize);
        let assumed = numbers.clone().filter_map(|number| number.checked_sub(self.premise_count));
        Grounds {
            premises: numbers.filter(|&number| number < self.premise_count).collect(),
            assumptions: assumed.map(|index| self.assumptions[index].clone()).collect(),
        }
    }

    fn point(&self, values: Vec<Int>) -> Point {
        let variables =
            self.theory.atoms.iter().zip(values).filter_map(|(atom, value)| match atom {
                Meaning::Variable(var) => Some((*var, value)),
                Meaning::Quotient(_) => None,
            });
        let mut point = Point(variables.collect());
        point.0.sort_unstable();
        point
    }
}
