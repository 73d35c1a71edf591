//! What each operator means as a polynomial. Only the quotient is left open.
//!
//! Sums, negations and products are those of polynomials. For a positive `c`, `a ceildiv c` is
//! `(a + c - 1) floordiv c`, and `a mod c` is `a - c * (a floordiv c)`. So a flattened expression
//! has the value of the expression wherever each `Flatten::quotient` has the value of its floor
//! division. The prover's implementation proves that; the search's need not.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::polynomial::Poly;
use super::proof::Theory;
use super::{Expr, Kind, Op};
use crate::prove::Cap;
use crate::text::limits::NESTING;

const DEPTH: Cap = Cap::new(4 * NESTING as usize, "levels in an affine expression");
const DEGREE: Cap = Cap::new(12, "factors in a product");
const COEFFICIENT: Cap = Cap::new(16, "machine words in a coefficient");

pub type Flats = FxHashMap<Expr, Rc<Poly>>;

pub trait Flatten {
    fn theory(&mut self) -> &mut Theory;

    fn flats(&mut self) -> &mut Flats;

    /// `numerator floordiv divisor`; `None` unless the divisor is positive.
    fn quotient(&mut self, numerator: &Poly, divisor: &Poly) -> Option<Poly>;

    /// `None` if a divisor is not known to be positive, or past a limit.
    fn flatten(&mut self, expr: &Expr) -> Option<Rc<Poly>> {
        if let Some(flat) = self.flats().get(expr) {
            return Some(Rc::clone(flat));
        }
        let flat = match expr.kind() {
            _ if !DEPTH.admits(expr.depth() as usize) => return None,
            Kind::Constant(value) => Poly::constant(value),
            Kind::Var(var) => Poly::atom(self.theory().variable(var)),
            Kind::Negation(operand) => -&*self.flatten(operand)?,
            Kind::Sum(operands) => {
                let mut terms = Vec::new();
                for operand in operands {
                    let flat = self.flatten(operand)?;
                    self.theory().spend(flat.terms().len())?;
                    terms.extend_from_slice(flat.terms());
                }
                terms.into_iter().collect()
            }
            Kind::Binary(op, left, right) => {
                let (left, right) = (self.flatten(left)?, self.flatten(right)?);
                self.theory().spend(left.terms().len() * right.terms().len())?;
                match op {
                    Op::Mul => left.times(&right),
                    Op::FloorDiv => self.quotient(&left, &right)?,
                    Op::CeilDiv => self.quotient(&floor_numerator(op, &left, &right), &right)?,
                    Op::Mod => left.minus_product(&right, &self.quotient(&left, &right)?),
                }
            }
        };
        self.theory().spend(1 + flat.terms().len())?;
        let is_huge = flat.terms().iter().any(|term| !COEFFICIENT.admits(term.1.words()));
        if is_huge || !DEGREE.admits(flat.degree()) {
            return None;
        }
        let flat = Rc::new(flat);
        self.flats().insert(expr.clone(), Rc::clone(&flat));
        Some(flat)
    }
}

/// The numerator of the floor division behind `op`: a ceildiv c = (a + c - 1) floordiv c.
pub fn floor_numerator(op: Op, numerator: &Poly, divisor: &Poly) -> Poly {
    if op == Op::CeilDiv { (numerator + divisor).plus(-1) } else { numerator.clone() }
}

/// A division or a remainder, as it is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Division<'a> {
    pub op: Op,
    pub numerator: &'a Expr,
    pub divisor: &'a Expr,
}

impl Expr {
    pub(super) fn as_division(&self) -> Option<Division<'_>> {
        match self.kind() {
            Kind::Binary(op, numerator, divisor) if op != Op::Mul => {
                Some(Division { op, numerator, divisor })
            }
            _ => None,
        }
    }

    /// Inner ones first.
    pub(super) fn divisions(&self) -> Vec<Division<'_>> {
        let mut divisions = Vec::new();
        if self.has_division() {
            self.walk(&mut |part| divisions.extend(part.as_division()));
        }
        divisions
    }

    pub fn has_symbolic_divisor(&self) -> bool {
        self.divisions().iter().any(|division| division.divisor.as_constant().is_none())
    }
}
