//! Sums and products.

use super::{Atom, Expr, Factors, Monomial};
use crate::prove::Cap;
use crate::prove::bits::Int;

/// The highest order of a recurrence.
pub(super) const ORDER: Cap = Cap::new(60, "orders in a recurrence");

const PRODUCT: Cap = Cap::new(960, "terms in a product that is multiplied out");

impl Expr {
    pub fn plus(&self, other: &Self) -> Self {
        if other.is_zero() {
            return self.clone();
        }
        Self::sum(self.width(), self.terms().iter().chain(other.terms()).cloned())
    }

    pub fn minus(&self, other: &Self) -> Self {
        if other.is_zero() {
            return self.clone();
        }
        let negated = other.scaled_terms(Int::all_ones(self.width()));
        Self::sum(self.width(), self.terms().iter().cloned().chain(negated))
    }

    pub fn offset(&self, by: i128) -> Self {
        let coefficient = Int::from_i128(self.width(), by);
        let constant = Monomial { factors: Factors::new(), coefficient };
        Self::sum(self.width(), self.terms().iter().cloned().chain([constant]))
    }

    pub fn negated(&self) -> Self {
        self.scaled(Int::all_ones(self.width()))
    }

    pub fn scaled(&self, by: Int) -> Self {
        if by.is_one() { self.clone() } else { Self::sum(self.width(), self.scaled_terms(by)) }
    }

    fn scaled_terms(&self, by: Int) -> impl Iterator<Item = Monomial> {
        self.terms().iter().map(move |term| Monomial {
            factors: term.factors.clone(),
            coefficient: term.coefficient * by,
        })
    }

    /// `None` if the product is too large.
    pub fn times(&self, other: &Self) -> Option<Self> {
        match (self.as_constant(), other.as_constant()) {
            (Some(by), _) => return Some(other.scaled(by)),
            (_, Some(by)) => return Some(self.scaled(by)),
            _ => {}
        }
        let mut terms = Vec::new();
        for left in self.terms() {
            for right in other.terms() {
                let mut factors: Factors =
                    left.factors.iter().chain(&right.factors).cloned().collect();
                factors.sort();
                let coefficient = left.coefficient * right.coefficient;
                push_product(Monomial { factors, coefficient }, &mut terms)?;
            }
        }
        Self::sum(self.width(), terms).within_cap()
    }

    /// How many low bits are zero, given that for each value.
    pub fn trailing_zeros(&self, of_value: &impl Fn(&Atom) -> u32) -> u32 {
        let width = self.width();
        let of_atom = |atom: &Atom| match atom {
            Atom::Value(_) => of_value(atom),
            Atom::Steps(..) | Atom::Quotient(..) => 0,
            _ => atom.operands().map(|it| it.trailing_zeros(of_value)).min().unwrap_or(0),
        };
        let of_term = |term: &Monomial| {
            term.coefficient.trailing_zeros() + term.factors.iter().map(of_atom).sum::<u32>()
        };
        self.terms().iter().map(of_term).fold(width, u32::min)
    }
}

/// Adds `product` to `terms`, with the `Steps` of each loop multiplied out.
fn push_product(product: Monomial, terms: &mut Vec<Monomial>) -> Option<()> {
    let twice = product.factors.windows(2).enumerate().find_map(|(at, pair)| match pair {
        [Atom::Steps(first, a), Atom::Steps(second, b)] if first == second => {
            Some((at, *first, *a, *b))
        }
        _ => None,
    });
    let Some((at, header, a, b)) = twice else {
        terms.push(product);
        return PRODUCT.check(terms.len()).ok();
    };
    if !ORDER.admits((a + b).into()) {
        return None;
    }
    // C(k,a)·C(k,b) = Σ C(m,a)·C(a,a+b-m)·C(k,m), for m from max(a,b) to a+b
    let width = product.coefficient.width();
    for order in a.max(b)..=a + b {
        let mut factors = product.factors.clone();
        factors.remove(at);
        factors[at] = Atom::Steps(header, order);
        let ways = small_binomial(width, order, a) * small_binomial(width, a, a + b - order);
        push_product(Monomial { factors, coefficient: product.coefficient * ways }, terms)?;
    }
    Some(())
}

fn small_binomial(width: u32, n: u8, order: u8) -> Int {
    binomial(Int::new(8, n.into()), order, width)
}

/// `C(n, order)` modulo two to the `width`, for an unsigned `n`.
pub(super) fn binomial(n: Int, order: u8, width: u32) -> Int {
    // Only odd numbers can be divided by, so the twos are counted apart.
    let odd_part = |x: Int| x.lshr(x.trailing_zeros()).resize(super::Sign::Unsigned, width);
    let (mut above, mut below, mut twos) = (Int::one(width), Int::one(width), 0);
    for done in 0..order {
        let (factor, divisor) = (n.offset(-i64::from(done)), Int::new(8, u64::from(done) + 1));
        if factor.is_zero() {
            return Int::zero(width);
        }
        twos = twos + factor.trailing_zeros() - divisor.trailing_zeros();
        (above, below) = (above * odd_part(factor), below * odd_part(divisor));
    }
    (above * below.inverse().expect("a product of odd numbers is odd")).shl(twos)
}
