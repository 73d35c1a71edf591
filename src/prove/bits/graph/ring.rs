//! Polynomials modulo 2^width. Nodes with the same polynomial are one node, and so are equations
//! that differ by a common operand or an odd factor.
//!
//! Words of one width form a commutative ring, in which any other node is an indeterminate. Equal
//! polynomials are equal functions, and an odd number has an inverse, so scaling an equation by one
//! keeps its solutions. Different polynomials may be equal functions too, which only loses a proof.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Graph, Id, Kind, Node};
use crate::prove::Cap;
use crate::prove::bits::semantics::Algebra;
use crate::prove::bits::{BinOp, Int, Sign};

/// A larger polynomial is not kept: its node is an unknown like any other.
const TERMS: Cap = Cap::new(12, "terms in a polynomial");
const DEGREE: Cap = Cap::new(4, "factors in a term of a polynomial");

/// Sorted factors, which are nodes with no polynomial of their own.
type Monomial = SmallVec<[Id; 4]>;

/// Sorted by monomial, with no zero coefficient.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Polynomial(Vec<(Monomial, Int)>);

impl Polynomial {
    fn new(mut terms: Vec<(Monomial, Int)>) -> Self {
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|next, kept| {
            let is_like = next.0 == kept.0;
            if is_like {
                kept.1 = kept.1 + next.1;
            }
            is_like
        });
        terms.retain(|term| !term.1.is_zero());
        Self(terms)
    }

    fn constant(value: Int) -> Self {
        Self::new(vec![(Monomial::new(), value)])
    }

    fn plus(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        Self::new(self.0)
    }

    fn scaled(mut self, factor: Int) -> Self {
        self.0.iter_mut().for_each(|term| term.1 = term.1 * factor);
        self.0.retain(|term| !term.1.is_zero());
        self
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let mut terms = Vec::new();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                let mut factors: Monomial = left.iter().chain(right).copied().collect();
                factors.sort_unstable();
                terms.push((factors, *a * *b));
            }
        }
        Some(Self::new(terms)).filter(Self::is_small)
    }

    fn is_small(&self) -> bool {
        TERMS.admits(self.0.len()) && self.0.iter().all(|term| DEGREE.admits(term.0.len()))
    }

    /// The constant term, and the others.
    fn parts(&self, width: u32) -> (Int, &[(Monomial, Int)]) {
        match &self.0[..] {
            [(factors, constant), rest @ ..] if factors.is_empty() => (*constant, rest),
            all => (Int::zero(width), all),
        }
    }
}

#[derive(Default)]
pub struct Forms {
    of_node: FxHashMap<Id, Polynomial>,
    words: FxHashMap<Polynomial, Id>,
    /// The condition that a polynomial is zero.
    equations: FxHashMap<Polynomial, Id>,
}

impl Graph {
    /// An earlier node that is equal to `node` in the ring, or else `node`, newly added.
    pub(super) fn share_by_polynomial(&mut self, node: Node) -> Id {
        if node.kind == Kind::Equal {
            return self.equation(node);
        }
        let Some(form) = self.expand(node).filter(Polynomial::is_small) else {
            return self.push(node);
        };
        match form.parts(node.width) {
            (constant, []) => return self.constant(constant),
            (constant, [(factors, one)])
                if constant.is_zero() && one.is_one() && factors.len() == 1 =>
            {
                return factors[0];
            }
            _ => {}
        }
        if let Some(&id) = self.ring.words.get(&form) {
            return id;
        }
        let id = self.push(node);
        self.ring.of_node.insert(id, form.clone());
        self.ring.words.insert(form, id);
        id
    }

    fn polynomial(&self, id: Id) -> Polynomial {
        match (self.as_constant(id), self.ring.of_node.get(&id)) {
            (Some(value), _) => Polynomial::constant(value),
            (None, Some(form)) => form.clone(),
            (None, None) => Polynomial(vec![(smallvec![id], Int::one(self[id].width))]),
        }
    }

    fn difference(&self, a: Id, b: Id) -> Polynomial {
        self.polynomial(a).plus(self.polynomial(b).scaled(Int::all_ones(self[a].width)))
    }

    fn expand(&mut self, node: Node) -> Option<Polynomial> {
        let Node { kind, width, args: [a, b, _] } = node;
        match kind {
            _ if width == 1 => None,
            Kind::Binary(BinOp::Add) => Some(self.polynomial(a).plus(self.polynomial(b))),
            Kind::Binary(BinOp::Sub) => Some(self.difference(a, b)),
            Kind::Binary(BinOp::Mul) => self.polynomial(a).times(&self.polynomial(b)),
            // x << y = x * (1 << y)
            Kind::Binary(BinOp::Shl) if self.as_constant(a) != Some(Int::one(width)) => {
                let one = self.constant(Int::one(width));
                let power = self.binary(BinOp::Shl, &one, &b);
                self.polynomial(a).times(&self.polynomial(power))
            }
            // ~x = -1 - x, and flipping the top bit adds it.
            Kind::Binary(BinOp::Xor) => match self.as_constant(b)? {
                mask if mask.is_all_ones() => Some(self.difference(b, a)),
                mask if mask.shl(1).is_zero() => Some(self.polynomial(a).plus(self.polynomial(b))),
                _ => None,
            },
            Kind::Resize(_) if width < self[a].width => {
                self.truncated(&self.ring.of_node.get(&a)?.clone(), width)
            }
            _ => None,
        }
    }

    /// Truncation commutes with sums and products.
    fn truncated(&mut self, form: &Polynomial, width: u32) -> Option<Polynomial> {
        let mut sum = Polynomial(Vec::new());
        for (factors, coefficient) in &form.0 {
            let mut product = Polynomial::constant(coefficient.resize(Sign::Unsigned, width));
            for &factor in factors {
                // Following a resize to a polynomial below it could recurse along a whole chain.
                let Node { kind, args: [source, ..], .. } = self[factor];
                let is_deep = matches!(kind, Kind::Resize(_)) && self[source].width > width;
                if is_deep && self.ring.of_node.contains_key(&source) {
                    return None;
                }
                let low = self.resize(Sign::Unsigned, width, &factor);
                product = product.times(&self.polynomial(low))?;
            }
            sum = sum.plus(product);
        }
        Some(sum)
    }

    fn equation(&mut self, node: Node) -> Id {
        let [a, b, _] = node.args;
        if !self.ring.of_node.contains_key(&a) && !self.ring.of_node.contains_key(&b) {
            return self.push(node);
        }
        let width = self[a].width;
        let difference = self.difference(a, b);
        let (constant, terms) = difference.parts(width);
        let Some(lead) = terms.iter().map(|term| term.1).min_by_key(|c| c.trailing_zeros()) else {
            return self.truth(constant.is_zero());
        };
        let twos = lead.trailing_zeros();
        if constant.trailing_zeros() < twos {
            return Id::FALSE;
        }
        let odd = lead.lshr(twos).inverse().expect("the twos are gone");
        let form = difference.scaled(odd);
        if let Some(&id) = self.ring.equations.get(&form) {
            return id;
        }
        let id = self.solved(&form, width, twos).unwrap_or_else(|| self.push(node));
        self.ring.equations.insert(form, id);
        id
    }

    /// `a = b` without a factor that all its terms have and that is odd, and so has an inverse.
    pub(super) fn without_odd_factor(
        &mut self,
        a: Id,
        b: Id,
        is_odd: impl Fn(&Self, Id) -> bool,
    ) -> Option<Id> {
        self.ring.of_node.get(&a).or(self.ring.of_node.get(&b))?;
        let Polynomial(terms) = self.difference(a, b);
        let is_common = |factor: &Id| terms.iter().all(|term| term.0.contains(factor));
        let odd = terms
            .first()?
            .0
            .iter()
            .copied()
            .filter(is_common)
            .find(|&factor| is_odd(self, factor))?;
        let zero = self.number(&a, 0);
        let mut sum = zero;
        for (mut factors, coefficient) in terms {
            factors.remove(factors.iter().position(|&factor| factor == odd)?);
            let coefficient = self.constant(coefficient);
            let product = factors
                .iter()
                .fold(coefficient, |product, factor| self.binary(BinOp::Mul, &product, factor));
            sum = self.binary(BinOp::Add, &sum, &product);
        }
        Some(self.equal(&sum, &zero))
    }

    /// `2^twos * x + C = 0` and `2^twos * (x - y) = 0` speak of the low bits alone.
    fn solved(&mut self, form: &Polynomial, width: u32, twos: u32) -> Option<Id> {
        let low = |graph: &mut Self, factors: &Monomial| {
            let &[x] = &factors[..] else { return None };
            // As in `truncated`.
            let is_deep = twos > 0
                && matches!(graph[x].kind, Kind::Resize(_))
                && graph.ring.of_node.contains_key(&graph[x].args[0]);
            (!is_deep).then(|| graph.resize(Sign::Unsigned, width - twos, &x))
        };
        match form.parts(width) {
            (constant, [(x, _)]) => {
                let x = low(self, x)?;
                Some(self.equal_to(x, (-constant).lshr(twos).resize(Sign::Unsigned, width - twos)))
            }
            (constant, [(x, c), (y, d)]) if constant.is_zero() && *c == -*d => {
                let (x, y) = (low(self, x)?, low(self, y)?);
                Some(self.equal(&x, &y))
            }
            _ => None,
        }
    }
}
