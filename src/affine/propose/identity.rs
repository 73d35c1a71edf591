//! Names the identities behind a simplification, and tells whether it is easier to read.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::quotients::Algebra;
use crate::affine::flatten::{Division, Flatten, floor_numerator};
use crate::affine::polynomial::Poly;
use crate::affine::{Expr, Kind, Op};
use crate::report::{Prose, prose};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Arithmetic,
    Distribution,
    Remainder,
    Ceiling,
    Multiples,
    MultiplesInRemainder,
    CommonFactor,
    Nested,
    SmallPart,
    InRange,
    Compare,
    Scale,
    Extremum,
    Implied,
    Empty,
}

impl Identity {
    const ALL: [Self; 15] = [
        Self::Scale,
        Self::Empty,
        Self::Implied,
        Self::Extremum,
        Self::Multiples,
        Self::MultiplesInRemainder,
        Self::CommonFactor,
        Self::Nested,
        Self::SmallPart,
        Self::InRange,
        Self::Remainder,
        Self::Ceiling,
        Self::Compare,
        Self::Distribution,
        Self::Arithmetic,
    ];

    pub fn statement(self) -> Prose {
        match self {
            Self::Arithmetic => prose!("constants fold and like terms combine"),
            Self::Distribution => prose!("`a * c + b * c = (a + b) * c`"),
            Self::Remainder => prose!("`(a floordiv c) * c + a mod c = a`"),
            Self::Ceiling => prose!("`a ceildiv c = (a + c - 1) floordiv c`"),
            Self::Multiples => prose!("`(a * c + b) floordiv c = a + b floordiv c`"),
            Self::MultiplesInRemainder => prose!("`(a * c + b) mod c = b mod c`"),
            Self::CommonFactor => prose!("`(a * k) floordiv (c * k) = a floordiv c`"),
            Self::Nested => prose!("`(a floordiv b) floordiv c = a floordiv (b * c)`"),
            Self::SmallPart => {
                prose!("`(a * k + r) floordiv (c * k) = a floordiv c` where `0 <= r < k`")
            }
            Self::InRange => {
                prose!("`a floordiv c = q` and `a mod c = a - q * c` where `0 <= a - q * c < c`")
            }
            Self::Extremum => prose!("`min(a, b) = a` and `max(a, b) = b` where `a <= b`"),
            Self::Implied => prose!("a constraint that holds wherever the others do can go"),
            Self::Empty => prose!("no integers satisfy all the constraints"),
            Self::Scale => prose!("a factor of all terms of a constraint cancels"),
            Self::Compare => prose!("`a floordiv c >= b` exactly where `a >= b * c`"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Identities(u16);

impl Identities {
    pub const NONE: Self = Self(0);

    pub fn with(self, identity: Identity) -> Self {
        Self(self.0 | 1 << identity as u16)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn iter(self) -> impl Iterator<Item = Identity> {
        Identity::ALL.into_iter().filter(move |&identity| self.with(identity) == self)
    }
}

type FlatDivision = (Op, Rc<Poly>, Rc<Poly>);

impl Algebra<'_> {
    /// Goes by the divisions that one side has and the other lacks.
    pub fn identities(&mut self, before: &Expr, after: &Expr) -> Identities {
        let (old, new) = (self.flat_divisions(before), self.flat_divisions(after));
        let mut all = Identities::NONE;
        for (op, numerator, divisor) in old.difference(&new) {
            let known = self.written(&floor_numerator(*op, numerator, divisor), divisor);
            let mut own = known.map_or(Identities::NONE, |known| known.identities);
            if own.is_empty() && numerator.degree() > 0 {
                own = match op {
                    Op::Mod if new.iter().any(|new| new.0 == Op::Mod && new.2 == *divisor) => {
                        own.with(Identity::Multiples)
                    }
                    Op::Mod => own.with(Identity::Remainder),
                    Op::CeilDiv => own.with(Identity::Ceiling),
                    _ => own,
                };
            }
            for identity in own.iter() {
                let is_in_remainder = identity == Identity::Multiples && *op == Op::Mod;
                all = all.with(if is_in_remainder {
                    Identity::MultiplesInRemainder
                } else {
                    identity
                });
            }
        }
        for (op, identity) in [(Op::Mod, Identity::Remainder), (Op::CeilDiv, Identity::Ceiling)] {
            if new.iter().any(|new| new.0 == op) && !old.iter().any(|old| old.0 == op) {
                all = all.with(identity);
            }
        }
        match all {
            Identities::NONE if !old.is_subset(&new) && is_no_clearer(before, after) => {
                all.with(Identity::Multiples)
            }
            Identities::NONE if is_no_clearer(before, after) => all.with(Identity::Distribution),
            Identities::NONE => all.with(Identity::Arithmetic),
            _ => all,
        }
    }

    fn flat_divisions(&mut self, expr: &Expr) -> FxHashSet<FlatDivision> {
        let flat = |division: Division<'_>| {
            Some((division.op, self.flatten(division.numerator)?, self.flatten(division.divisor)?))
        };
        expr.divisions().into_iter().filter_map(flat).collect()
    }
}

/// Whether `after` only orders and factors the terms in another way.
pub fn is_factoring(before: &Expr, after: &Expr) -> bool {
    let (old, new) = (Outline::of(before), Outline::of(after));
    !old.has_waste && old.has_same_terms(&new)
}

/// Whether `after` is cheaper but no easier to read: it is a factoring, spells out a remainder to
/// share its quotient, or moves a term into a numerator.
pub fn is_no_clearer(before: &Expr, after: &Expr) -> bool {
    let (old, new) = (Outline::of(before), Outline::of(after));
    let is_regrouped = old.has_same_terms(&new)
        || (old.has_same_quotients(&new) && new.remainders.len() < old.remainders.len());
    let divisors = |expr: &Expr| -> Vec<_> {
        expr.divisions().iter().map(|division| (division.op, division.divisor.clone())).collect()
    };
    let is_moved_in =
        divisors(before) == divisors(after) && numerator_weight(before) < numerator_weight(after);
    !old.has_waste && (is_regrouped || is_moved_in)
}

/// Grows with the terms of the numerators, and with their numbers.
fn numerator_weight(expr: &Expr) -> u128 {
    let mut weight = 0;
    for division in expr.divisions() {
        division.numerator.walk(&mut |part| {
            weight += u128::from(part.as_constant().map_or(1, i64::unsigned_abs))
        });
    }
    weight
}

#[derive(Default)]
struct Outline {
    /// The value at one point, with a hash in the place of each quotient.
    value: u64,
    quotients: FxHashSet<u64>,
    remainders: FxHashSet<u64>,
    additions: usize,
    /// Whether it has a product that folds, or adds 0.
    has_waste: bool,
}

impl Outline {
    fn of(expr: &Expr) -> Self {
        let mut outline = Self::default();
        outline.value = outline.visit(expr);
        outline
    }

    fn has_same_quotients(&self, other: &Self) -> bool {
        self.value == other.value && self.quotients == other.quotients
    }

    fn has_same_terms(&self, other: &Self) -> bool {
        self.has_same_quotients(other)
            && self.remainders == other.remainders
            && self.additions == other.additions
    }

    fn visit(&mut self, expr: &Expr) -> u64 {
        let mix = |hash: u64| FxBuildHasher.hash_one(hash ^ hash >> 31 ^ 0x9e37_79b9);
        match expr.kind() {
            Kind::Constant(value) => value as u64,
            Kind::Var(var) => mix(FxBuildHasher.hash_one(var)),
            Kind::Negation(operand) => self.visit(operand).wrapping_neg(),
            Kind::Sum(terms) => {
                self.additions += terms.len() - 1;
                self.has_waste |= terms.contains(&Expr::ZERO);
                terms.iter().fold(0, |sum, term| self.visit(term).wrapping_add(sum))
            }
            Kind::Binary(Op::Mul, left, right) => {
                let is_scaled = |expr: &Expr| match expr.kind() {
                    Kind::Binary(Op::Mul, a, b) => a.as_constant().or(b.as_constant()).is_some(),
                    kind => matches!(kind, Kind::Constant(_)),
                };
                self.has_waste |= (is_scaled(left) && is_scaled(right))
                    || [left, right].iter().any(|side| matches!(side, Expr::Constant(0 | 1)));
                self.visit(left).wrapping_mul(self.visit(right))
            }
            Kind::Binary(op, left, right) => {
                let (left, right) = (self.visit(left), self.visit(right));
                let quotient = mix(FxBuildHasher.hash_one((op == Op::CeilDiv, left, right)));
                self.quotients.insert(quotient);
                if op != Op::Mod {
                    return quotient;
                }
                self.remainders.insert(quotient);
                left.wrapping_sub(quotient.wrapping_mul(right))
            }
        }
    }
}
