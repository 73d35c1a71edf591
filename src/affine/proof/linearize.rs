//! Polynomial claims as a linear system, in which each monomial is a variable of its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::theory::{Claim, Row, Support, Theory, quotient_bounds};
use crate::affine::polynomial::{Atom, Monomial, Poly};
use crate::prove::Steps;
use crate::prove::integer::{Constraint, Int, Linear, Model, System, Tag, Variable};

/// How much of the theory goes into a system.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// Positive divisors, and the definitions of the quotients that the question itself holds.
    Near,
    All,
}

#[derive(Clone)]
pub(super) struct Linearized {
    pub system: System,
    /// By tag.
    supports: Vec<Support>,
    /// Without a product anywhere, `inequalities` would never be read, and stays empty.
    may_multiply: bool,
    /// The inequalities that hold in any case.
    inequalities: Vec<(Poly, Support)>,
    /// An atom is the variable of its own number; these products follow.
    products: Vec<Monomial>,
    product_variables: FxHashMap<Monomial, Variable>,
    atom_count: Variable,
}

impl Linearized {
    /// `claims`, and what the theory knows of them and of `subject`.
    pub fn new(theory: &Theory, claims: &[Claim], subject: &Poly, scope: Scope) -> Self {
        let premises = if scope == Scope::All { &theory.premises[..] } else { &[] };
        let mut polys = claims.iter().chain(premises).flat_map(Claim::polys).chain([subject]);
        let is_linear = |atom| {
            let quotient = theory.definition(atom as Atom);
            quotient.is_none_or(|it| it.numerator.degree() <= 1 && it.divisor.degree() == 0)
        };
        let may_multiply = polys.any(|poly| poly.degree() > 1)
            || !theory.positives.is_empty()
            || !(0..theory.atoms.len()).all(is_linear);
        let mut this = Self {
            system: System::default(),
            supports: Vec::with_capacity(claims.len() + premises.len()),
            may_multiply,
            inequalities: Vec::new(),
            products: Vec::new(),
            product_variables: FxHashMap::default(),
            atom_count: theory.atoms.len() as Variable,
        };
        let mut pending: Vec<Atom> = subject.atoms().collect();
        for claim in claims.iter().chain(premises) {
            pending.extend(claim.polys().flat_map(Poly::atoms));
            this.add(claim);
        }
        for (positive, support) in &theory.positives {
            pending.extend(positive.atoms());
            this.add_inequality(positive.plus(-1), support.clone());
        }
        let mut defined = FxHashSet::default();
        while let Some(atom) = pending.pop() {
            let Some(quotient) = theory.definition(atom).filter(|_| defined.insert(atom)) else {
                continue;
            };
            for bound in quotient_bounds(&quotient.numerator, &quotient.divisor, &Poly::atom(atom))
            {
                this.add_inequality(bound, quotient.support.clone());
            }
            if scope == Scope::All {
                pending.extend(quotient.numerator.atoms().chain(quotient.divisor.atoms()));
            }
        }
        this.linear(subject);
        this
    }

    pub fn linear(&mut self, poly: &Poly) -> Linear {
        let terms = poly.varying().iter().map(|(m, factor)| (self.variable(m), factor.clone()));
        Linear::new(terms, poly.constant_term().clone())
    }

    fn variable(&mut self, monomial: &Monomial) -> Variable {
        if let &[atom] = monomial.atoms() {
            return atom;
        }
        *self.product_variables.entry(monomial.clone()).or_insert_with(|| {
            self.products.push(monomial.clone());
            self.atom_count + self.products.len() as Variable - 1
        })
    }

    fn constraint(&mut self, row: &Row) -> Constraint {
        let linear = self.linear(&row.poly);
        if row.is_equality { Constraint::Zero(linear) } else { Constraint::AtLeastZero(linear) }
    }

    fn tag(&mut self, support: &Support) -> Option<Tag> {
        (!support.0.is_empty()).then(|| {
            self.supports.push(support.clone());
            self.supports.len() as Tag - 1
        })
    }

    pub fn support(&self, tags: &[Tag]) -> Support {
        tags.iter().fold(Support::default(), |all, &tag| all.with(&self.supports[tag as usize]))
    }

    fn add(&mut self, claim: &Claim) {
        let tag = self.tag(&claim.support);
        let [only] = &claim.cases[..] else {
            let case = |rows: &Vec<Row>| rows.iter().map(|row| self.constraint(row)).collect();
            let cases = claim.cases.iter().map(case).collect();
            return self.system.require_any(cases, tag);
        };
        for row in only {
            let constraint = self.constraint(row);
            self.system.require(constraint, tag);
            if self.may_multiply {
                let sides =
                    [row.poly.clone()].into_iter().chain(row.is_equality.then(|| -&row.poly));
                self.inequalities.extend(sides.map(|side| (side, claim.support.clone())));
            }
        }
    }

    fn add_inequality(&mut self, poly: Poly, support: Support) {
        let (linear, tag) = (self.linear(&poly), self.tag(&support));
        self.system.require(Constraint::AtLeastZero(linear), tag);
        if self.may_multiply {
            self.inequalities.push((poly, support));
        }
    }

    pub fn is_exact(&self) -> bool {
        self.products.is_empty()
    }

    /// Spells out the least value of each factor, since only what is spelled out gets multiplied.
    pub fn add_bounds_of_factors(&mut self, steps: &Steps) {
        let mut factors: Vec<Atom> =
            self.products.iter().flat_map(|m| m.atoms().to_vec()).collect();
        factors.sort_unstable();
        factors.dedup();
        for factor in factors {
            if let Some(least) = self.system.minimum(&Linear::variable(factor), steps) {
                let support = self.support(&least.tags);
                self.inequalities.push((Poly::atom(factor).plus(-least.value), support));
            }
        }
    }

    /// Where a >= 0 and b >= 0, a * b >= 0; and a * a >= 0 anywhere. A product that would bring in
    /// a new monomial is left out, as it could hardly help.
    pub fn add_products(&mut self, steps: &Steps) {
        let known = std::mem::take(&mut self.inequalities);
        for (index, (a, a_support)) in known.iter().enumerate() {
            for (b, b_support) in &known[..index] {
                if steps.spend(1).is_err() {
                    return;
                }
                let mut pairs =
                    a.varying().iter().flat_map(|x| b.varying().iter().map(move |y| (x, y)));
                if pairs.all(|(x, y)| self.product_variables.contains_key(&x.0.times(&y.0))) {
                    self.add_inequality(a.times(b), a_support.clone().with(b_support));
                }
            }
        }
        for product in self.products.clone() {
            if product.atoms().chunks(2).all(|pair| matches!(pair, [a, b] if a == b)) {
                self.add_inequality(Poly::from_iter([(product, Int::ONE)]), Support::default());
            }
        }
    }

    /// The exact system in which enough factors are fixed, each at `shift` past its value in `model`.
    pub fn with_factors_fixed(&self, model: &Model, shift: i64) -> System {
        let mut system = self.system.clone();
        let mut open: Vec<(Int, Vec<Atom>)> =
            self.products.iter().map(|product| (Int::ONE, product.atoms().to_vec())).collect();
        loop {
            let mut factors: Vec<Atom> = open
                .iter()
                .filter(|product| product.1.len() > 1)
                .flat_map(|p| p.1.clone())
                .collect();
            factors.sort_unstable_by(|a, b| b.cmp(a));
            let Some(&[fixed, ..]) = factors.chunk_by(Atom::eq).max_by_key(|run| run.len()) else {
                break;
            };
            let value = model.value(fixed) + Int::from(shift);
            for (scale, atoms) in &mut open {
                atoms.extract_if(.., |atom| *atom == fixed).for_each(|_| *scale = &*scale * &value);
            }
            system.require(Constraint::Zero(Linear::variable(fixed).plus(-value)), None);
        }
        for (variable, (scale, atoms)) in (self.atom_count..).zip(open) {
            let rest = atoms.first().map_or(Linear::constant(1), |&atom| Linear::variable(atom));
            system.require(Constraint::Zero(Linear::variable(variable) - rest.times(&scale)), None);
        }
        system
    }
}
