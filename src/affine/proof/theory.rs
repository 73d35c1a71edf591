//! The atoms of one question, and all that is known of them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::affine::Var;
use crate::affine::polynomial::{Atom, Poly};
use crate::prove::integer::Int;
use crate::prove::{Cap, Steps};

/// What a claim rests on: sorted numbers of premises and, after those, of assumptions.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Support(pub(super) SmallVec<[u32; 4]>);

/// Quicker than the derived one, which goes through an iterator.
impl Clone for Support {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Support {
    pub(super) fn of(number: usize) -> Self {
        Self(smallvec![number as u32])
    }

    pub(super) fn add(&mut self, other: &Self) {
        for number in &other.0 {
            if let Err(place) = self.0.binary_search(number) {
                self.0.insert(place, *number);
            }
        }
    }

    pub(super) fn with(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }
}

/// `poly >= 0` or `poly == 0`.
#[derive(Clone, Debug)]
pub struct Row {
    pub poly: Poly,
    pub is_equality: bool,
}

/// All rows of at least one case hold.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub cases: Vec<Vec<Row>>,
    pub support: Support,
}

impl Claim {
    pub fn at_least_zero(polys: impl IntoIterator<Item = Poly>, support: Support) -> Self {
        let rows = polys.into_iter().map(|poly| Row { poly, is_equality: false });
        Self { cases: vec![rows.collect()], support }
    }

    /// The rows that hold in any case.
    pub fn sure_rows(&self) -> &[Row] {
        if let [only] = &self.cases[..] { only } else { &[] }
    }

    pub fn polys(&self) -> impl Iterator<Item = &Poly> {
        self.cases.iter().flatten().map(|row| &row.poly)
    }
}

/// The integer `q` with `0 <= numerator - divisor * q < divisor`.
pub struct Quotient {
    pub numerator: Poly,
    pub divisor: Poly,
    /// Why the divisor is positive.
    pub(super) support: Support,
}

pub enum Meaning {
    Variable(Var),
    Quotient(Rc<Quotient>),
}

/// Both are at least 0 exactly if `quotient` is `numerator floordiv divisor`.
pub(super) fn quotient_bounds(numerator: &Poly, divisor: &Poly, quotient: &Poly) -> [Poly; 2] {
    let remainder = numerator.minus_product(divisor, quotient);
    [(divisor - &remainder).plus(-1), remainder]
}

/// Outside the prover one can name new atoms and ask questions, but add no knowledge.
pub struct Theory {
    pub(super) atoms: Vec<Meaning>,
    variables: FxHashMap<Var, Atom>,
    quotients: FxHashMap<(Poly, Poly), Atom>,
    pub(super) premises: Vec<Claim>,
    /// Symbolic divisors.
    pub(super) positives: Vec<(Poly, Support)>,
    /// Polynomials that are 0, each with a variable that it can remove from another.
    zeros: Vec<(Atom, Poly, Support)>,
    /// Values of the atoms at which all that is known holds; `None` until they are asked for.
    pub(super) samples: Option<Vec<Vec<Int>>>,
    pub(super) steps: Steps,
}

impl Theory {
    pub(super) fn new(steps: Steps) -> Self {
        Self {
            atoms: Vec::new(),
            variables: FxHashMap::default(),
            quotients: FxHashMap::default(),
            premises: Vec::new(),
            positives: Vec::new(),
            zeros: Vec::new(),
            samples: None,
            steps,
        }
    }

    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps.spend(steps).ok()
    }

    pub fn meaning(&self, atom: Atom) -> &Meaning {
        &self.atoms[atom as usize]
    }

    pub fn definition(&self, atom: Atom) -> Option<&Rc<Quotient>> {
        if let Meaning::Quotient(quotient) = self.meaning(atom) { Some(quotient) } else { None }
    }

    /// Sorted, each once.
    pub fn quotients_in(&self, poly: &Poly) -> SmallVec<[Atom; 6]> {
        let mut atoms: SmallVec<[Atom; 6]> = SmallVec::new();
        poly.atoms()
            .filter(|&atom| self.definition(atom).is_some())
            .for_each(|atom| atoms.push(atom));
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    pub fn variable(&mut self, var: Var) -> Atom {
        *self.variables.entry(var).or_insert_with(|| {
            self.atoms.push(Meaning::Variable(var));
            self.atoms.len() as Atom - 1
        })
    }

    /// `None` unless the divisor is positive.
    pub fn quotient(&mut self, numerator: &Poly, divisor: &Poly) -> Option<Atom> {
        let key = (numerator.clone(), divisor.clone());
        if let Some(&atom) = self.quotients.get(&key) {
            return Some(atom);
        }
        let support = self.positivity(divisor)?;
        let (atom, (numerator, divisor)) = (self.atoms.len() as Atom, key.clone());
        self.atoms.push(Meaning::Quotient(Rc::new(Quotient { numerator, divisor, support })));
        self.quotients.insert(key, atom);
        Some(atom)
    }

    pub fn positivity(&mut self, poly: &Poly) -> Option<Support> {
        let support = self.as_product_of_positives(poly);
        if support.is_some() || poly.as_constant().is_some() {
            return support;
        }
        let support = self.entails(&poly.plus(-1))?;
        self.positives.push((poly.clone(), support.clone()));
        Some(support)
    }

    pub(super) fn as_product_of_positives(&self, poly: &Poly) -> Option<Support> {
        if let Some(constant) = poly.as_constant() {
            return constant.is_positive().then(Support::default);
        }
        let (rest, support) = (self.positives.iter().rev())
            .find_map(|(known, support)| Some((poly.exactly_over(known)?, support)))?;
        Some(self.as_product_of_positives(&rest)?.with(support))
    }

    pub fn symbolic_divisors(&self) -> impl Iterator<Item = &Poly> {
        self.positives.iter().map(|positive| &positive.0)
    }

    pub fn has_premises(&self) -> bool {
        !self.premises.is_empty()
    }

    pub fn premise_rows(&self) -> impl Iterator<Item = &Row> {
        self.premises.iter().flat_map(Claim::sure_rows)
    }

    pub(super) fn add_premise(&mut self, premise: Claim) {
        for row in premise.sure_rows().iter().filter(|row| row.is_equality) {
            let (zero, support) = self.without_solved(&row.poly);
            let solved =
                zero.terms().iter().find_map(|(monomial, factor)| match monomial.atoms() {
                    &[atom] if factor.is_unit() && self.definition(atom).is_none() => {
                        Some((atom, zero.map(|_, own| own * factor)))
                    }
                    _ => None,
                });
            self.zeros
                .extend(solved.map(|(atom, zero)| (atom, zero, support.with(&premise.support))));
        }
        self.premises.push(premise);
        self.samples = None;
    }

    /// An equal polynomial in which strides show: where `i mod 8 == 0`, `i` is 8 times a quotient.
    pub fn without_solved(&self, poly: &Poly) -> (Poly, Support) {
        const TERMS: Cap = Cap::new(256, "terms in a polynomial with strides");
        let (mut poly, mut used) = (poly.clone(), Support::default());
        for (atom, zero, support) in &self.zeros {
            if poly.holds(*atom) && TERMS.admits(poly.terms().len()) {
                poly = poly.minus_product(zero, &poly.cofactor(*atom));
                used.add(support);
            }
        }
        (poly, used)
    }
}
