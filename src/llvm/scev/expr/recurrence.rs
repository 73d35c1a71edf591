//! Expressions as functions of one loop's iteration.

use super::arithmetic::{ORDER, binomial};
use super::{Atom, Expr, Monomial};
use crate::llvm::ir::BlockId;
use crate::prove::Cap;
use crate::prove::bits::{Int, MAX_WIDTH, Sign};

/// Past this order, the value at a symbolic iteration is too long to be of use.
const SYMBOLIC_ORDER: Cap = Cap::new(4, "orders in a recurrence at a symbolic iteration");

impl Monomial {
    /// The order of its `Steps` of that loop; 0 if it has none.
    pub fn order(&self, header: BlockId) -> u8 {
        let order = |atom: &Atom| match atom {
            Atom::Steps(of, order) if *of == header => Some(*order),
            _ => None,
        };
        self.factors.iter().find_map(order).unwrap_or(0)
    }

    fn with_order(&self, header: BlockId, order: u8) -> Self {
        let mut term = self.clone();
        term.factors.retain(|atom| !matches!(atom, Atom::Steps(of, _) if *of == header));
        if order > 0 {
            term.factors.push(Atom::Steps(header, order));
            term.factors.sort();
        }
        term
    }
}

impl Expr {
    fn steps(header: BlockId, order: u8, width: u32) -> Self {
        if order == 0 { Self::int(width, 1) } else { Self::atom(Atom::Steps(header, order), width) }
    }

    /// The highest order of that loop's `Steps`, outside of other atoms.
    pub fn order(&self, header: BlockId) -> u8 {
        self.terms().iter().map(|term| term.order(header)).max().unwrap_or(0)
    }

    /// What multiplies `C(k, order)`: the start for order 0, the step for order 1, and so on.
    pub fn coefficient(&self, header: BlockId, order: u8) -> Self {
        let terms = self.terms().iter().filter(|term| term.order(header) == order);
        Self::sum(self.width(), terms.map(|term| term.with_order(header, 0)))
    }

    /// The sum of its values on all earlier iterations. It may change only through `Steps`.
    pub fn accumulated(&self, header: BlockId) -> Option<Self> {
        // C(0,j) + ... + C(k-1,j) = C(k,j+1)
        let terms = self.terms().iter().map(|term| term.with_order(header, term.order(header) + 1));
        ORDER.admits(usize::from(self.order(header)) + 1).then(|| Self::sum(self.width(), terms))
    }

    /// Its value one iteration earlier.
    pub fn delayed(&self, header: BlockId) -> Option<Self> {
        // C(k-1,j) = C(k,j) - C(k-1,j-1)
        self.with_steps(header, |order, width| {
            let earlier = |sum: Self, order| Self::steps(header, order, width).minus(&sum);
            Some((0..=order).fold(Self::int(width, 0), earlier))
        })
    }

    /// Its value on iteration `k`, which is unsigned and of any width.
    pub fn at(&self, header: BlockId, k: &Self) -> Option<Self> {
        self.with_steps(header, |order, width| k.choose(order, width))
    }

    fn with_steps(&self, header: BlockId, steps: impl Fn(u8, u32) -> Option<Self>) -> Option<Self> {
        self.substituted(&mut |leaf, width| match leaf {
            Atom::Steps(of, order) if *of == header => steps(*order, width),
            _ => Some(Self::atom(leaf.clone(), width)),
        })
    }

    /// `C(self, order)` at `width`.
    fn choose(&self, order: u8, width: u32) -> Option<Self> {
        if let Some(k) = self.as_constant() {
            return Some(Self::constant(binomial(k, order, width)));
        }
        if !SYMBOLIC_ORDER.admits(order.into()) {
            return None;
        }
        // k·(k-1)·... / order!, with enough extra bits to shift out the twos of the factorial
        let factorial: u64 = (1..=u64::from(order)).product();
        let twos = factorial.trailing_zeros();
        let wide = Some(width + twos).filter(|&wide| wide <= MAX_WIDTH)?;
        let k = self.resized(Sign::Unsigned, wide);
        let product =
            (1..order).try_fold(k.clone(), |it, i| it.times(&k.offset(-i128::from(i))))?;
        let halved = product.udiv(&Self::constant(Int::power_of_two(wide, twos)));
        let inverse = Int::new(width, factorial >> twos).inverse()?;
        Some(halved.resized(Sign::Unsigned, width).scaled(inverse))
    }
}
