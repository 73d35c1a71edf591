//! Division of one expression by another. It promises only `N = Q·D + R`, modulo the width.

use super::{Expr, Factors, Monomial, SIZE};
use crate::prove::bits::BinOp;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Division {
    pub quotient: Expr,
    pub remainder: Expr,
}

impl Expr {
    /// What cannot be divided is left in the remainder, so at worst the quotient is 0.
    pub fn divided(&self, denominator: &Self) -> Division {
        let is_right = |division: &Division| {
            let product = division.quotient.times(denominator);
            product.is_some_and(|product| product.plus(&division.remainder) == *self)
        };
        self.long_division(denominator).filter(is_right).unwrap_or_else(|| Division {
            quotient: Self::int(self.width(), 0),
            remainder: self.clone(),
        })
    }

    pub fn divided_exactly(&self, denominator: &Self) -> Option<Self> {
        let Division { quotient, remainder } = self.divided(denominator);
        remainder.is_zero().then_some(quotient)
    }

    /// Takes the greatest term off what is left, again and again.
    fn long_division(&self, denominator: &Self) -> Option<Division> {
        let (width, leading) = (self.width(), denominator.terms().last()?);
        let (mut quotient, mut remainder, mut left) = (Vec::new(), Vec::new(), self.clone());
        for _ in SIZE.take(0..) {
            let Some((greatest, others)) = left.terms().split_last() else {
                let [quotient, remainder] = [quotient, remainder].map(|it| Self::sum(width, it));
                return Some(Division { quotient, remainder });
            };
            left = match greatest.divided(leading) {
                Some(part) => {
                    quotient.push(part.clone());
                    left.minus(&Self::sum(width, [part]).times(denominator)?)
                }
                None => {
                    remainder.push(greatest.clone());
                    Self::sum(width, others.iter().cloned())
                }
            };
        }
        None
    }
}

impl Monomial {
    /// Only a constant is divided with a remainder. It rounds towards zero.
    fn divided(&self, by: &Self) -> Option<Self> {
        let mut factors: Factors = self.factors.clone();
        for factor in &by.factors {
            let at = factors.iter().position(|it| it == factor)?;
            factors.remove(at);
        }
        let coefficient = self.coefficient.binary(BinOp::SDiv, by.coefficient);
        let divides = self.factors.is_empty() || coefficient * by.coefficient == self.coefficient;
        (divides && !coefficient.is_zero()).then_some(Self { factors, coefficient })
    }
}
