//! Quotients that ranges and strides decide.

use super::identity::{Identities, Identity};
use super::quotients::{Algebra, Reduced};
use crate::affine::polynomial::Poly;
use crate::prove::integer::Int;

impl Algebra<'_> {
    /// The numerator with the strides of its variables put in, if that leaves less to divide.
    pub(super) fn with_strides(&self, numerator: &Poly, divisor: &Poly) -> Option<Poly> {
        if !self.theory.has_premises() {
            return None;
        }
        let (strided, _) = self.theory.without_solved(numerator);
        let scale = divisor.content().gcd(divisor.constant_term());
        let coprime_terms = |poly: &Poly| {
            poly.divide(divisor)
                .1
                .varying()
                .iter()
                .filter(|term| term.1.gcd(&scale).is_unit())
                .count()
        };
        (strided != *numerator && coprime_terms(&strided) < coprime_terms(numerator))
            .then_some(strided)
    }

    /// (a * k + r) floordiv (c * k) = (a + n) floordiv c, where n * k <= r < (n + 1) * k.
    pub(super) fn by_range(
        &mut self,
        numerator: &Poly,
        divisor: &Poly,
        depth: usize,
    ) -> Option<Reduced> {
        let is_bounded =
            self.theory.has_premises() || !self.theory.quotients_in(numerator).is_empty();
        if !is_bounded && divisor.degree() == 0 {
            return None;
        }
        for factor in [divisor.clone()].into_iter().chain(self.factors(numerator, divisor)) {
            for low in self.low_parts(numerator, &factor) {
                let Some(carry) = self.constant_quotient(&low, &factor) else { continue };
                let high = (numerator - &low).exactly_over(&factor)?.plus(carry);
                if factor == *divisor {
                    return Some((high, Identities::NONE.with(Identity::InRange)));
                }
                let outer = self.floor(&high, &divisor.exactly_over(&factor)?, depth)?;
                let identity =
                    if low.is_zero() { Identity::CommonFactor } else { Identity::SmallPart };
                return Some((outer.quotient.clone(), outer.identities.with(identity)));
            }
        }
        None
    }

    /// What may have a narrow range, and differs from the numerator by a multiple of `factor`.
    fn low_parts(&self, numerator: &Poly, factor: &Poly) -> Vec<Poly> {
        let mut parts = vec![without_multiples(numerator, factor), numerator.clone()];
        if self.theory.has_premises() {
            let rest = numerator.divide(factor).1;
            // A premise such as `i <= j` names the multiple of the factor that `j` lies above.
            for row in self.theory.premise_rows().filter(|row| row.poly.varying().len() > 1) {
                let (poly, _) = self.theory.without_solved(&row.poly);
                for side in [-&poly, poly] {
                    let offset = (numerator - &side).divide(factor).1;
                    parts.extend(offset.as_constant().map(|offset| side.plus(offset.clone())));
                }
            }
            parts.insert(2, rest);
        }
        let mut distinct: Vec<Poly> = Vec::new();
        for part in parts.into_iter().filter(|part| part.degree() > 0 || factor.degree() > 0) {
            if !distinct.contains(&part) {
                distinct.push(part);
            }
        }
        distinct
    }

    fn constant_quotient(&mut self, numerator: &Poly, divisor: &Poly) -> Option<Int> {
        let mut quotients = self.theory.samples().iter().map(|values| {
            let divisor = Some(divisor.evaluate(values)).filter(Int::is_positive)?;
            Some(numerator.evaluate(values).floor_div(&divisor))
        });
        let first = quotients.next()??;
        if quotients.any(|quotient| quotient.as_ref() != Some(&first)) {
            return None;
        }
        let remainder = numerator.minus_product(divisor, &Poly::constant(first.clone()));
        self.theory.entails(&(divisor - &remainder).plus(-1))?;
        self.theory.entails(&remainder).map(|_| first)
    }
}

/// The terms that `divisor` does not divide, as they are written, and the constant.
pub(super) fn without_multiples(poly: &Poly, divisor: &Poly) -> Poly {
    let [(leading, scale)] = divisor.terms() else { return poly.divide(divisor).1 };
    poly.map(|monomial, factor| {
        let is_multiple = !monomial.atoms().is_empty()
            && factor.is_multiple_of(scale)
            && monomial.over(leading).is_some();
        if is_multiple { Int::ZERO } else { factor.clone() }
    })
}
