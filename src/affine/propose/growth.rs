//! Keeps the search to divisions whose operands the prover will find small enough.
//!
//! It is stricter than the prover. The next `fix` takes this one's result as its original, with two
//! bits to spare anew, so an operand that used up those bits by scaling could do so again and again.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::quotients::Algebra;
use crate::affine::flatten::{Division, Flatten};
use crate::affine::polynomial::{Poly, Term};
use crate::affine::proof::Theory;
use crate::affine::proof::overflow::{
    Headroom, greatest, greatest_with_spare_bits, is_split, survives_wrapping,
};
use crate::affine::{Expr, Op};
use crate::prove::Budget;
use crate::prove::integer::Int;

/// At a sample point, an excess up to this may come from constants and remainders.
const SAMPLE_SLACK: i64 = 1 << 14;

/// The numerators and divisors that a search may write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    /// Any at all. Most searches find nothing, or a form that is safe, so they are tried so first.
    Unchecked,
    /// Any that is small enough.
    Bounded,
    /// Only values that the source computes too, which leaves nothing to prove.
    Existing,
}

pub struct Growth {
    operands: Operands,
    source: Expr,
    budget: Budget,
    /// Most searches never need it.
    headroom: Option<Headroom>,
    verdicts: FxHashMap<(Poly, bool), bool>,
}

impl Growth {
    pub fn new(source: &Expr, operands: Operands, budget: Budget) -> Self {
        Self {
            operands,
            source: source.clone(),
            budget,
            headroom: None,
            verdicts: FxHashMap::default(),
        }
    }

    pub fn admits(
        &mut self,
        algebra: &mut Algebra<'_>,
        op: Op,
        numerator: &Poly,
        divisor: &Poly,
    ) -> bool {
        if self.operands == Operands::Unchecked {
            return true;
        }
        let may_wrap = survives_wrapping(op, divisor.as_constant().and_then(Int::to_i64));
        let is_leaf = |poly: &Poly| match poly.terms() {
            [(_, factor)] if poly.degree() == 1 => {
                *factor == Int::ONE && algebra.theory.quotients_in(poly).is_empty()
            }
            _ => poly.degree() == 0,
        };
        let is_known_to_fit = [op != Op::CeilDiv && is_leaf(numerator), is_leaf(divisor)];
        (is_known_to_fit[0] || self.admits_operand(algebra, numerator, may_wrap))
            && (is_known_to_fit[1] || self.admits_operand(algebra, divisor, false))
    }

    /// What `admits` cannot tell from polynomials: how the numerator is written matters too.
    pub fn admits_terms(&mut self, algebra: &mut Algebra<'_>, division: Division<'_>) -> bool {
        if self.operands == Operands::Unchecked
            || !is_split(division.op, division.numerator, division.divisor)
            || self.source.divisions().contains(&division)
        {
            return true;
        }
        let terms = division.numerator.operands().iter().map(|term| algebra.flatten(term));
        let terms =
            terms.collect::<Option<Vec<_>>>().filter(|_| self.operands == Operands::Bounded);
        let headroom = self
            .headroom
            .get_or_insert_with(|| Headroom::of(&[&self.source], algebra, self.budget));
        terms.is_some_and(|terms| fit(headroom, algebra.theory, &terms))
    }

    /// For the divisions at the top of `expr`: itself, or its terms.
    pub fn admits_outermost(&mut self, algebra: &mut Algebra<'_>, expr: &Expr) -> bool {
        let outermost = expr.as_division().map_or(expr.operands(), |_| std::slice::from_ref(expr));
        outermost.iter().filter_map(Expr::as_division).all(|division| {
            let operands =
                algebra.flatten(division.numerator).zip(algebra.flatten(division.divisor));
            operands.is_some_and(|(numerator, divisor)| {
                self.admits(algebra, division.op, &numerator, &divisor)
            }) && self.admits_terms(algebra, division)
        })
    }

    /// For every division in `expr`.
    pub fn admits_all(&mut self, algebra: &mut Algebra<'_>, expr: &Expr) -> bool {
        let mut divisions = Vec::new();
        expr.walk(&mut |part| divisions.extend(part.as_division().map(|_| part)));
        divisions.into_iter().all(|division| self.admits_outermost(algebra, division))
    }

    fn admits_operand(
        &mut self,
        algebra: &mut Algebra<'_>,
        operand: &Poly,
        may_wrap: bool,
    ) -> bool {
        let headroom = self
            .headroom
            .get_or_insert_with(|| Headroom::of(&[&self.source], algebra, self.budget));
        if headroom.values().iter().any(|value| **value == *operand) {
            return true;
        }
        self.operands == Operands::Bounded
            && *(self.verdicts.entry((operand.clone(), may_wrap)))
                .or_insert_with(|| is_small(headroom, algebra.theory, operand, may_wrap))
    }
}

/// The narrowest width stands for all, which the prover then checks.
fn fit(headroom: &Headroom, theory: &Theory, terms: &[Rc<Poly>]) -> bool {
    let fits =
        |&width: &u32| headroom.proves_within(theory, terms, width, &greatest(width)).is_some();
    headroom.widths().first().is_none_or(fits)
}

fn is_small(headroom: &Headroom, theory: &mut Theory, operand: &Poly, may_wrap: bool) -> bool {
    let Some(&width) = headroom.widths().first() else { return true };
    let whole = [Rc::new(operand.clone())];
    let is_scaled_up = |(monomial, factor): &Term| {
        let mut old = headroom.values().iter().filter_map(|value| value.coefficient(monomial));
        !factor.is_unit() && old.all(|old| old.abs() < factor.abs())
    };
    if !operand.varying().iter().any(is_scaled_up) {
        return may_wrap || fit(headroom, theory, &whole);
    }
    // A quarter more leaves room for constants and remainders.
    let with_margin = |size: Int| size.floor_div(&4.into()) + size;
    let is_larger_at = |point: &Vec<Int>| {
        let sizes = headroom.values().iter().map(|value| value.evaluate(point).abs());
        operand.evaluate(point).abs()
            > with_margin(sizes.max().unwrap_or_default()) + Int::from(SAMPLE_SLACK)
    };
    let limit = with_margin(greatest_with_spare_bits(width));
    (theory.has_premises() || !theory.samples().iter().any(is_larger_at))
        && headroom.proves_within(theory, &whole, width, &limit).is_some()
}
