//! Interned expressions in canonical form.
//!
//! Every expression is a polynomial over atoms, modulo two to the power of its width. A loop enters
//! through the atoms `Steps`: with `k` the loop's iteration, `{a,+,b,+,c}` is `a + b·C(k,1) + c·C(k,2)`.
//! So sums and products of recurrences need no rules of their own, and equal ones are one node.
//! A node has no wrap flags: those are facts about a place, and are proved where they are used.

mod arithmetic;
mod division;
mod operators;
mod recurrence;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

pub use division::Division;

use crate::intern::Interned;
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{Int, Sign};

/// The most operators and leaves in the expression of one value, and the most terms without a loop.
const SIZE: Cap = Cap::new(240, "operators and leaves in an expression");
const INVARIANT_TERMS: Cap = Cap::new(16, "terms without a loop in an expression");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr(Interned<Polynomial>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Polynomial {
    width: u32,
    size: u32,
    has_loops: bool,
    /// By degree and then by factors. No coefficient is zero.
    terms: Box<[Monomial]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Monomial {
    /// In order, with repeats. Each loop has at most one `Steps` among them.
    pub factors: Factors,
    pub coefficient: Int,
}

pub type Factors = SmallVec<[Atom; 1]>;

/// It has the width of the expression that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Atom {
    /// An integer, or the address of a pointer. A constant stands for the global that it points into.
    Value(ValueId),
    Truncated(Expr),
    Extended(Sign, Expr),
    /// Unsigned.
    Quotient(Expr, Expr),
    Extreme(Extreme, Expr, Expr),
    /// `C(k, order)`, where `k` counts the iterations of the loop with this header from 0.
    Steps(BlockId, u8),
}

/// One of the four `min` and `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Extreme {
    pub sign: Sign,
    pub is_max: bool,
}

impl Atom {
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let operands = match self {
            Self::Value(_) | Self::Steps(..) => [None, None],
            Self::Truncated(a) | Self::Extended(_, a) => [Some(a), None],
            Self::Quotient(a, b) | Self::Extreme(_, a, b) => [Some(a), Some(b)],
        };
        operands.into_iter().flatten()
    }

    /// Whether `test` holds for a value or a `Steps` anywhere in it.
    pub fn any_leaf(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        match self {
            Self::Value(_) | Self::Steps(..) => test(self),
            _ => self.operands().any(|operand| operand.any_leaf(test)),
        }
    }

    pub fn has_loops(&self) -> bool {
        matches!(self, Self::Steps(..)) || self.operands().any(Expr::has_loops)
    }
}

impl Monomial {
    pub fn has_loops(&self) -> bool {
        self.factors.iter().any(Atom::has_loops)
    }

    /// An order that multiplication keeps, as division needs.
    fn rank(&self, other: &Self) -> Ordering {
        (self.factors.len(), &self.factors).cmp(&(other.factors.len(), &other.factors))
    }
}

impl Expr {
    /// The sum of `terms`, whose factors are in order.
    pub fn sum(width: u32, terms: impl IntoIterator<Item = Monomial>) -> Self {
        let mut terms: Vec<Monomial> = terms.into_iter().collect();
        terms.sort_by(Monomial::rank);
        terms.dedup_by(|later, earlier| {
            let alike = later.factors == earlier.factors;
            if alike {
                earlier.coefficient = earlier.coefficient + later.coefficient;
            }
            alike
        });
        terms.retain(|term| !term.coefficient.is_zero());
        let atoms = || terms.iter().flat_map(|term| &term.factors);
        let inner = atoms().flat_map(Atom::operands).map(|operand| operand.0.size);
        let size = inner.fold((terms.len() + atoms().count()) as u32, u32::saturating_add);
        let has_loops = atoms().any(Atom::has_loops);
        Self(Interned::new(Polynomial { width, size, has_loops, terms: terms.into() }))
    }

    pub fn constant(value: Int) -> Self {
        Self::sum(value.width(), [Monomial { factors: Factors::new(), coefficient: value }])
    }

    pub fn int(width: u32, value: i128) -> Self {
        Self::constant(Int::from_i128(width, value))
    }

    pub fn value(value: ValueId, width: u32) -> Self {
        Self::atom(Atom::Value(value), width)
    }

    pub fn atom(atom: Atom, width: u32) -> Self {
        Self::sum(width, [Monomial { factors: smallvec![atom], coefficient: Int::one(width) }])
    }

    pub fn width(&self) -> u32 {
        self.0.width
    }

    pub fn terms(&self) -> &[Monomial] {
        &self.0.terms
    }

    /// Its operators and leaves, with repeats.
    pub fn size(&self) -> u32 {
        self.0.size
    }

    pub fn has_loops(&self) -> bool {
        self.0.has_loops
    }

    pub fn is_zero(&self) -> bool {
        self.terms().is_empty()
    }

    /// Itself, unless it has grown too large to build on.
    pub fn within_cap(self) -> Option<Self> {
        let invariant = self.terms().iter().filter(|term| !term.has_loops()).count();
        (SIZE.admits(self.0.size as usize) && INVARIANT_TERMS.admits(invariant)).then_some(self)
    }

    pub fn constant_term(&self) -> Int {
        let first = self.terms().first().filter(|term| term.factors.is_empty());
        first.map_or(Int::zero(self.width()), |term| term.coefficient)
    }

    pub fn as_constant(&self) -> Option<Int> {
        self.terms().iter().all(|term| term.factors.is_empty()).then(|| self.constant_term())
    }

    pub fn as_atom(&self) -> Option<&Atom> {
        match self.terms() {
            [Monomial { factors, coefficient }] if factors.len() == 1 && coefficient.is_one() => {
                factors.first()
            }
            _ => None,
        }
    }

    /// The sum of the terms that pass `test`.
    pub fn filtered(&self, test: impl Fn(&Monomial) -> bool) -> Self {
        Self::sum(self.width(), self.terms().iter().filter(|term| test(term)).cloned())
    }

    /// Whether `test` holds for a value or a `Steps` anywhere in it.
    pub fn any_leaf(&self, test: &mut impl FnMut(&Atom) -> bool) -> bool {
        self.terms().iter().flat_map(|term| &term.factors).any(|atom| atom.any_leaf(test))
    }

    /// The headers of the loops in it, each once.
    pub fn loops(&self) -> SmallVec<[BlockId; 4]> {
        let mut headers = SmallVec::new();
        self.any_leaf(&mut |leaf| {
            match leaf {
                Atom::Steps(header, _) if !headers.contains(header) => headers.push(*header),
                _ => {}
            }
            false
        });
        headers
    }
}

/// By structure, so that no address decides a printed order.
impl Ord for Expr {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        (self.0.size, self.width(), self.terms()).cmp(&(other.0.size, other.width(), other.terms()))
    }
}

impl PartialOrd for Expr {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
