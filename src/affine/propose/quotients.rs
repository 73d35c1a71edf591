//! The algebra of floor division: brings quotients to a form in which equal ones mostly coincide.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::identity::{Identities, Identity};
use crate::affine::flatten::{Flats, Flatten};
use crate::affine::polynomial::{Atom, Monomial, Poly};
use crate::affine::proof::{Guide, Theory};
use crate::prove::Cap;
use crate::prove::integer::Int;

const RULES: Cap = Cap::new(48, "rules applied to one quotient in a row");
/// In a longer numerator, only multiples of the divisor are looked for.
const TERMS: Cap = Cap::new(48, "terms in a numerator");
const LEMMAS: Cap = Cap::new(8, "lemmas for one quotient");

/// `quotient` is `numerator floordiv divisor`.
pub struct KnownDivision {
    pub numerator: Poly,
    pub divisor: Poly,
    pub quotient: Poly,
    pub identities: Identities,
}

#[derive(Default)]
pub struct Quotients {
    known: FxHashMap<(Poly, Poly), Rc<KnownDivision>>,
    /// For each quotient atom, all divisions whose value holds it: the ways to write it.
    by_atom: FxHashMap<Atom, Vec<Rc<KnownDivision>>>,
    /// The divisions of the text, by their value less its constant.
    by_value: FxHashMap<Poly, Rc<KnownDivision>>,
    flats: Flats,
}

impl Quotients {
    /// The division of the text whose value is `poly`, up to a constant.
    fn giving(&self, poly: &Poly) -> Option<&Rc<KnownDivision>> {
        self.by_value.get(&poly.plus(-poly.constant_term()))
    }

    pub fn holding(&self, atom: Atom) -> &[Rc<KnownDivision>] {
        self.by_atom.get(&atom).map_or(&[], Vec::as_slice)
    }
}

impl Guide for Quotients {
    fn suggest(&mut self, theory: &mut Theory, numerator: &Poly, divisor: &Poly) -> Option<Poly> {
        Algebra { theory, quotients: self }.quotient(numerator, divisor)
    }

    fn lemma_candidates(
        &self,
        theory: &Theory,
        numerator: &Poly,
        quotient: &Poly,
    ) -> Vec<[Poly; 3]> {
        let related = theory.quotients_in(quotient).into_iter().flat_map(|atom| self.holding(atom));
        let reduced =
            related.filter(|known| known.divisor.degree() == 0 && !known.identities.is_empty());
        LEMMAS
            .take(self.giving(numerator).into_iter().chain(reduced))
            .map(|known| [&known.numerator, &known.divisor, &known.quotient].map(Poly::clone))
            .collect()
    }

    fn reconsider(&mut self) {
        self.known.clear();
        self.by_value.clear();
        self.flats.clear();
    }
}

pub struct Algebra<'a> {
    pub theory: &'a mut Theory,
    pub quotients: &'a mut Quotients,
}

impl Flatten for Algebra<'_> {
    fn theory(&mut self) -> &mut Theory {
        self.theory
    }

    fn flats(&mut self) -> &mut Flats {
        &mut self.quotients.flats
    }

    fn quotient(&mut self, numerator: &Poly, divisor: &Poly) -> Option<Poly> {
        self.theory.positivity(divisor)?;
        Some(self.written(numerator, divisor)?.quotient.clone())
    }
}

/// A quotient, and the identities that led to it.
pub(super) type Reduced = (Poly, Identities);

impl Algebra<'_> {
    /// A division as the text has it. Strides are put in here alone, since merging nested
    /// quotients takes them out again.
    pub fn written(&mut self, numerator: &Poly, divisor: &Poly) -> Option<Rc<KnownDivision>> {
        if let Some(strided) = self.with_strides(numerator, divisor) {
            let inner = self.floor(&strided, divisor, 0)?;
            let found = (inner.quotient.clone(), inner.identities.with(Identity::Multiples));
            return Some(self.remember(numerator, divisor, found));
        }
        let known =
            match self.recall(numerator, divisor).or_else(|| self.nested(numerator, divisor)) {
                Some(known) => known,
                None => self.floor(numerator, divisor, 0)?,
            };
        if self.theory.quotients_in(&known.quotient).iter().any(|&atom| !numerator.holds(atom)) {
            let value = known.quotient.plus(-known.quotient.constant_term());
            self.quotients.by_value.entry(value).or_insert_with(|| Rc::clone(&known));
        }
        Some(known)
    }

    /// (a floordiv b + k) floordiv c = (a + k * b) floordiv (b * c), before `a` is taken apart.
    fn nested(&mut self, numerator: &Poly, divisor: &Poly) -> Option<Rc<KnownDivision>> {
        let inner = self
            .quotients
            .giving(numerator)
            .filter(|_| self.peek(numerator, divisor).is_none())?
            .clone();
        let merged = inner.numerator.minus_product(&inner.divisor, &(&inner.quotient - numerator));
        let outer = self.floor(&merged, &inner.divisor.times(divisor), 0)?;
        let found = (outer.quotient.clone(), outer.identities.with(Identity::Nested));
        let (whole, rest) = numerator.divide(divisor);
        if self.recall(&rest, divisor).is_none() {
            self.remember(&rest, divisor, (&found.0 - &whole, found.1));
        }
        Some(self.remember(numerator, divisor, found))
    }

    fn recall(&self, numerator: &Poly, divisor: &Poly) -> Option<Rc<KnownDivision>> {
        self.quotients.known.get(&(numerator.clone(), divisor.clone())).cloned()
    }

    fn remember(&mut self, numerator: &Poly, divisor: &Poly, found: Reduced) -> Rc<KnownDivision> {
        let (numerator, divisor, (quotient, identities)) =
            (numerator.clone(), divisor.clone(), found);
        let key = (numerator.clone(), divisor.clone());
        if let Some(known) =
            self.quotients.known.get(&key).filter(|known| known.quotient == quotient)
        {
            return Rc::clone(known);
        }
        let known = Rc::new(KnownDivision { numerator, divisor, quotient, identities });
        let atoms = self.theory.quotients_in(&known.quotient);
        // A division that brings in no quotient is never worth writing.
        if atoms.iter().any(|&atom| !known.numerator.holds(atom)) {
            for atom in atoms {
                self.quotients.by_atom.entry(atom).or_default().push(Rc::clone(&known));
            }
        }
        self.quotients.known.insert(key, Rc::clone(&known));
        known
    }

    pub(super) fn floor(
        &mut self,
        numerator: &Poly,
        divisor: &Poly,
        depth: usize,
    ) -> Option<Rc<KnownDivision>> {
        if let Some(known) = self.recall(numerator, divisor) {
            return Some(known);
        }
        self.theory.spend(4 * numerator.terms().len() * divisor.terms().len())?;
        // (a * c + b) floordiv c = a + b floordiv c
        let (whole, rest) = numerator.divide(divisor);
        let is_open = RULES.admits(depth + 1) && TERMS.admits(numerator.terms().len());
        let (quotient, mut identities) = if let Some(value) = trivial(&rest, divisor) {
            (&whole + &value, Identities::NONE)
        } else if !is_open {
            (&whole + &Poly::atom(self.theory.quotient(&rest, divisor)?), Identities::NONE)
        } else if let Some(found) = self.by_range(numerator, divisor, depth + 1) {
            found
        } else {
            let (value, identities) = self.reduced(&rest, divisor, depth + 1)?;
            let found = (&whole + &value, identities);
            if !whole.is_zero() && !self.theory.quotients_in(numerator).is_empty() {
                self.remember_cancelled(numerator, divisor, &found);
            }
            found
        };
        if holds_multiple(numerator, divisor) {
            identities = identities.with(Identity::Multiples);
        }
        Some(self.remember(numerator, divisor, (quotient, identities)))
    }

    /// Taking out multiples can hide an inner remainder, so it is also kept with only a factor gone.
    fn remember_cancelled(&mut self, numerator: &Poly, divisor: &Poly, found: &Reduced) {
        for factor in self.factors(numerator, divisor) {
            if let Some(inner) = self.without_factor(numerator, &factor)
                && let Some(divisor) = divisor.exactly_over(&factor)
                && self.recall(&inner, &divisor).is_none()
            {
                self.remember(&inner, &divisor, found.clone());
            }
        }
    }

    /// `numerator floordiv factor`, if that takes no quotient that the numerator lacks.
    fn without_factor(&self, numerator: &Poly, factor: &Poly) -> Option<Poly> {
        let inner = self.peek(numerator, factor)?;
        self.theory.quotients_in(&inner).iter().all(|&atom| numerator.holds(atom)).then_some(inner)
    }

    /// For a numerator without multiples of the divisor.
    fn reduced(&mut self, rest: &Poly, divisor: &Poly, depth: usize) -> Option<Reduced> {
        if let Some(known) = self.recall(rest, divisor) {
            return Some((known.quotient.clone(), known.identities));
        }
        let found = match self.by_factor(rest, divisor, depth) {
            Some(found) => found,
            None => self.merged_or_new(rest, divisor, depth)?,
        };
        self.remember(rest, divisor, found.clone());
        Some(found)
    }

    /// Learns that `poly` is a remainder with `atom` as its quotient, if that seems to be so.
    pub(super) fn try_as_remainder(&mut self, poly: &Poly, atom: Atom) {
        let quotient = Poly::atom(atom);
        let cofactor = poly.cofactor(atom);
        let (numerator, divisor) = (poly.minus_product(&cofactor, &quotient), -&cofactor);
        let Some(size) = divisor.as_constant().filter(|size| **size > Int::ONE) else { return };
        let is_in_range = |values: &Vec<Int>| poly.evaluate(values).floor_div(size).is_zero();
        if self.recall(&numerator, &divisor).is_none()
            && self.theory.samples().iter().all(is_in_range)
        {
            self.floor(&numerator, &divisor, 0);
        }
    }

    /// The quotient, if it takes no new atom.
    fn peek(&self, numerator: &Poly, divisor: &Poly) -> Option<Poly> {
        let (whole, rest) = numerator.divide(divisor);
        let known = || Some(self.recall(&rest, divisor)?.quotient.clone());
        let by_mirror = || {
            let (whole, mirrored) = mirror(&rest).divide(divisor);
            Some(mirror(&(&whole + &self.recall(&mirrored, divisor)?.quotient)))
        };
        Some(&whole + &trivial(&rest, divisor).or_else(known).or_else(by_mirror)?)
    }

    /// Proper factors of the divisor at which the numerator may come apart, the greatest first.
    pub(super) fn factors(&self, numerator: &Poly, divisor: &Poly) -> Vec<Poly> {
        let scale = divisor.content().gcd(divisor.constant_term());
        let mut constants = vec![scale.gcd(&numerator.content())];
        constants.extend(numerator.varying().iter().map(|term| scale.gcd(&term.1)));
        for inner in numerator.atoms().filter_map(|atom| self.theory.definition(atom)) {
            constants.extend(inner.divisor.as_constant().map(|constant| scale.gcd(constant)));
        }
        constants.sort_unstable_by(|a, b| b.cmp(a));
        constants.dedup();
        let symbolic = self.theory.symbolic_divisors().filter(|known| {
            divisor.degree() >= known.degree() && divisor.exactly_over(known).is_some()
        });
        let constants = constants.into_iter().filter(|c| !c.is_unit()).map(Poly::constant);
        symbolic.cloned().chain(constants).filter(|factor| factor != divisor).collect()
    }

    /// a floordiv (k * c) = (a floordiv k) floordiv c, where `a floordiv k` takes no new quotient.
    fn by_factor(&mut self, rest: &Poly, divisor: &Poly, depth: usize) -> Option<Reduced> {
        for factor in self.factors(rest, divisor) {
            let Some(inner) = self.without_factor(rest, &factor) else { continue };
            let is_exact = rest.minus_product(&inner, &factor).as_constant().is_some();
            let identity = if is_exact { Identity::CommonFactor } else { Identity::SmallPart };
            if let Some(outer) = self.floor(&inner, &divisor.exactly_over(&factor)?, depth) {
                return Some((outer.quotient.clone(), outer.identities.with(identity)));
            }
        }
        None
    }

    fn merged_or_new(&mut self, rest: &Poly, divisor: &Poly, depth: usize) -> Option<Reduced> {
        // a floordiv c = -1 - (-1 - a) floordiv c, and only one of the two gets an atom.
        let (whole, mirrored) = mirror(rest).divide(divisor);
        let other_side = |quotient: &Poly| &mirror(quotient) - &whole;
        let key = |poly: &Poly| {
            let factors: Vec<Int> = poly.varying().iter().map(|term| -&term.1).collect();
            (factors, poly.constant_term().abs())
        };
        let is_mirrored = key(&mirrored) < key(rest);

        // The value of one side, from that of the given side.
        let seen_from = |side: bool, value: Poly| if side { other_side(&value) } else { value };

        let merges = [self.merges(rest, divisor), self.merges(&mirrored, divisor)];
        let nested = Identities::NONE.with(Identity::Nested);
        let known = [false, true].into_iter().find_map(|side| {
            let value = merges[usize::from(side)].iter().find_map(|(n, d)| self.peek(n, d))?;
            Some(seen_from(side, value))
        });
        let (value, identities) = if let Some(value) = known {
            (value, nested)
        } else if let Some(known) = self.recall(&mirrored, divisor) {
            (other_side(&known.quotient), known.identities)
        } else if let Some((numerator, divisor)) = merges[usize::from(is_mirrored)].first() {
            let merged = self.floor(numerator, divisor, depth)?;
            (
                seen_from(is_mirrored, merged.quotient.clone()),
                merged.identities.with(Identity::Nested),
            )
        } else {
            let atom = self.theory.quotient(if is_mirrored { &mirrored } else { rest }, divisor)?;
            (seen_from(is_mirrored, Poly::atom(atom)), Identities::NONE)
        };
        let mirrored_value = other_side(&value);

        // Any other way to merge, met later, must lead to the same value.
        for (merges, value) in merges.iter().zip([&value, &mirrored_value]) {
            for (numerator, divisor) in merges {
                let (whole, rest) = numerator.divide(divisor);
                if self.recall(&rest, divisor).is_none() {
                    self.remember(&rest, divisor, (value - &whole, nested));
                }
            }
        }
        if is_mirrored {
            self.remember(&mirrored, divisor, (mirrored_value, identities));
        }
        Some((value, identities))
    }

    /// (a floordiv b + r) floordiv c = (a + b * r) floordiv (b * c), for the newest quotient first.
    fn merges(&self, numerator: &Poly, divisor: &Poly) -> Vec<(Poly, Poly)> {
        let merge = |atom: Atom| {
            let inner = self.theory.definition(atom)?;
            let sign = numerator.coefficient(&Monomial::of(atom)).filter(|sign| sign.is_unit())?;
            let others = numerator.minus_product(&Poly::atom(atom), &Poly::constant(sign.clone()));
            let own = match sign.is_positive() {
                true => inner.numerator.clone(),
                false => &mirror(&inner.numerator) + &inner.divisor,
            };
            let merged = &own + &others.times(&inner.divisor);
            (!others.holds(atom)).then(|| (merged, divisor.times(&inner.divisor)))
        };
        self.theory.quotients_in(numerator).into_iter().rev().filter_map(merge).collect()
    }
}

/// The mirror of a quotient is the quotient of the mirror.
pub(super) fn mirror(poly: &Poly) -> Poly {
    (-poly).plus(-1)
}

/// The quotient of a numerator that is constant, if it is the same for any such divisor.
fn trivial(numerator: &Poly, divisor: &Poly) -> Option<Poly> {
    let constant = numerator.as_constant()?;
    match divisor.as_constant() {
        Some(divisor) => Some(Poly::constant(constant.floor_div(divisor))),
        None => matches!(constant.to_i64(), Some(0 | -1)).then(|| numerator.clone()),
    }
}

fn holds_multiple(numerator: &Poly, divisor: &Poly) -> bool {
    divisor.terms().last().is_some_and(|(leading, scale)| {
        numerator.varying().iter().any(|(monomial, factor)| {
            factor.abs() >= scale.abs() && monomial.over(leading).is_some()
        })
    })
}
