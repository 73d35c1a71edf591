//! Polynomials with integer coefficients, in one normal form.
//!
//! Terms are sorted by monomial, no monomial repeats, and no coefficient is 0. Coefficients have no
//! bound. So two polynomials are equal as values of this type exactly if they are the same function
//! of their atoms, which is how the prover compares them. Every constructor keeps the order: most
//! merge sorted lists, and the rest sort.

use std::cmp::Ordering;
use std::ops::{Add, Neg, Sub};

use smallvec::{SmallVec, smallvec};

pub use super::monomial::{Atom, Monomial};
use crate::prove::integer::Int;

pub type Term = (Monomial, Int);

/// Most have few terms, and a search makes thousands.
type Terms = SmallVec<[Term; 3]>;

/// Terms in rising order, so a constant comes first. No coefficient is 0.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Poly(Terms);

/// Quicker than the derived one, which goes through an iterator.
impl Clone for Poly {
    fn clone(&self) -> Self {
        let mut terms = Terms::with_capacity(self.0.len());
        self.0.iter().for_each(|term| terms.push(term.clone()));
        Self(terms)
    }
}

impl FromIterator<Term> for Poly {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        let mut terms: Terms = terms.into_iter().collect();
        if !terms.is_sorted_by(|a, b| a.0 < b.0) {
            terms.sort_by(|a, b| a.0.cmp(&b.0));
            for index in 1..terms.len() {
                if terms[index - 1].0 == terms[index].0 {
                    terms[index].1 = std::mem::take(&mut terms[index - 1].1) + &terms[index].1;
                }
            }
        }
        terms.retain(|term| !term.1.is_zero());
        Self(terms)
    }
}

impl Poly {
    pub fn constant(value: impl Into<Int>) -> Self {
        let value = value.into();
        Self(if value.is_zero() { Terms::new() } else { smallvec![(Monomial::default(), value)] })
    }

    pub fn atom(atom: Atom) -> Self {
        Self(smallvec![(Monomial::of(atom), Int::ONE)])
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    /// All terms but the constant.
    pub fn varying(&self) -> &[Term] {
        &self.0[usize::from(self.0.first().is_some_and(|term| term.0.is_one()))..]
    }

    pub fn coefficient(&self, monomial: &Monomial) -> Option<&Int> {
        let index = self.0.binary_search_by(|term| term.0.cmp(monomial)).ok()?;
        Some(&self.0[index].1)
    }

    pub fn constant_term(&self) -> &Int {
        self.0.first().filter(|term| term.0.is_one()).map_or(&Int::ZERO, |term| &term.1)
    }

    pub fn as_constant(&self) -> Option<&Int> {
        self.varying().is_empty().then(|| self.constant_term())
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn degree(&self) -> usize {
        self.0.last().map_or(0, |term| term.0.atoms().len())
    }

    /// With repeats.
    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.iter().flat_map(|term| term.0.atoms().iter().copied())
    }

    pub fn holds(&self, atom: Atom) -> bool {
        self.0.iter().any(|term| term.0.holds(atom))
    }

    pub fn holds_any(&self, atoms: &[Atom]) -> bool {
        self.varying().iter().any(|term| term.0.atoms().iter().any(|atom| atoms.contains(atom)))
    }

    /// The greatest common divisor of the coefficients, the constant aside.
    pub fn content(&self) -> Int {
        self.varying().iter().fold(Int::ZERO, |content, term| content.gcd(&term.1))
    }

    /// What multiplies `atom`.
    pub fn cofactor(&self, atom: Atom) -> Self {
        let atom = Monomial::of(atom);
        // Dividing by one atom keeps the order.
        let mut terms = Terms::new();
        for (monomial, factor) in self.varying() {
            if let Some(rest) = monomial.over(&atom) {
                terms.push((rest, factor.clone()));
            }
        }
        Self(terms)
    }

    /// Gives each term a new coefficient.
    pub fn map(&self, mut coefficient: impl FnMut(&Monomial, &Int) -> Int) -> Self {
        let terms =
            self.0.iter().map(|(monomial, factor)| (monomial, coefficient(monomial, factor)));
        let mut kept = Terms::new();
        for (monomial, factor) in terms.filter(|term| !term.1.is_zero()) {
            kept.push((monomial.clone(), factor));
        }
        Self(kept)
    }

    pub fn plus(&self, constant: impl Into<Int>) -> Self {
        let constant = self.constant_term() + constant.into();
        let mut terms = Self::constant(constant).0;
        self.varying().iter().for_each(|term| terms.push(term.clone()));
        Self(terms)
    }

    pub fn times(&self, other: &Self) -> Self {
        match (self.as_constant(), other.as_constant()) {
            (Some(scale), _) => other.map(|_, factor| factor * scale),
            (_, Some(scale)) => self.map(|_, factor| factor * scale),
            _ => (self.0.iter())
                .flat_map(|a| other.0.iter().map(|b| (a.0.times(&b.0), &a.1 * &b.1)))
                .collect(),
        }
    }

    /// `self - a * b`
    pub fn minus_product(&self, a: &Self, b: &Self) -> Self {
        match (a.as_constant(), b.as_constant()) {
            (Some(scale), _) => self.merge(b, &-scale),
            (_, Some(scale)) => self.merge(a, &-scale),
            _ => self - &a.times(b),
        }
    }

    fn merge(&self, other: &Self, scale: &Int) -> Self {
        let (mut terms, mut own) = (Terms::new(), &self.0[..]);
        for (monomial, factor) in &other.0 {
            let mut sum = factor * scale;
            while let [term, rest @ ..] = own {
                match term.0.cmp(monomial) {
                    Ordering::Less => terms.push(term.clone()),
                    Ordering::Equal => sum += &term.1,
                    Ordering::Greater => break,
                }
                own = rest;
            }
            if !sum.is_zero() {
                terms.push((monomial.clone(), sum));
            }
        }
        own.iter().for_each(|term| terms.push(term.clone()));
        Self(terms)
    }

    /// `whole` and `rest` with `self = divisor * whole + rest`, where `rest` has coefficients near
    /// 0. By a constant divisor, its own constant is not negative.
    pub fn divide(&self, divisor: &Self) -> (Self, Self) {
        // The equation holds after any number of rounds; more only make `rest` smaller.
        const MOST_ROUNDS: usize = 16;
        let Some((leading, scale)) = divisor.0.last() else {
            return (Self::default(), self.clone());
        };
        let part = |rest: &Self| match divisor.as_constant() {
            Some(_) => rest.map(|monomial, factor| match monomial.is_one() {
                true => factor.floor_div(scale),
                false => factor.round_div(scale),
            }),
            None => (rest.0.iter())
                .filter_map(|(monomial, factor)| {
                    Some((monomial.over(leading)?, factor.round_div(scale)))
                })
                .collect(),
        };
        let mut whole = part(self);
        let mut rest = self.minus_product(divisor, &whole);
        // The divisor's lower terms may have left more to divide.
        for _ in 0..if divisor.0.len() > 1 { MOST_ROUNDS } else { 0 } {
            let more = part(&rest);
            if more.is_zero() || more.0.len() > self.0.len() + MOST_ROUNDS {
                break;
            }
            rest = rest.minus_product(divisor, &more);
            whole = &whole + &more;
        }
        (whole, rest)
    }

    pub fn exactly_over(&self, divisor: &Self) -> Option<Self> {
        if let Some(scale) = divisor.as_constant().filter(|scale| !scale.is_zero()) {
            let is_exact = self.0.iter().all(|term| term.1.is_multiple_of(scale));
            return is_exact.then(|| self.map(|_, factor| factor.floor_div(scale)));
        }
        let (whole, rest) = self.divide(divisor);
        rest.is_zero().then_some(whole)
    }

    pub fn evaluate(&self, values: &[Int]) -> Int {
        self.0.iter().fold(Int::ZERO, |sum, (monomial, factor)| {
            sum + monomial
                .atoms()
                .iter()
                .fold(factor.clone(), |all, &atom| all * &values[atom as usize])
        })
    }
}

impl Add for &Poly {
    type Output = Poly;

    fn add(self, other: Self) -> Poly {
        self.merge(other, &Int::ONE)
    }
}

impl Sub for &Poly {
    type Output = Poly;

    fn sub(self, other: Self) -> Poly {
        self.merge(other, &Int::from(-1))
    }
}

impl Neg for &Poly {
    type Output = Poly;

    fn neg(self) -> Poly {
        self.map(|_, factor| -factor)
    }
}
