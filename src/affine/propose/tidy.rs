//! Small steps on the expression as it is written, which keep its shape.

use crate::affine::{Expr, Kind, Op};
use crate::prove::integer::Int;

/// `expr` is `source` with simpler operands.
pub fn tidy(expr: Expr, source: &Expr) -> Expr {
    let tidied = match expr.kind() {
        Kind::Sum(terms) => {
            let sum = sum(terms, source.operands());
            Some(with_remainder(&sum).unwrap_or(sum))
        }
        Kind::Binary(Op::Mul, kept, Expr::Constant(1))
        | Kind::Binary(Op::Mul, Expr::Constant(1), kept) => Some(kept.clone()),
        Kind::Binary(
            op @ (Op::FloorDiv | Op::CeilDiv),
            numerator,
            &Expr::Constant(divisor @ 1..),
        ) => (without_multiples(op, numerator, divisor).filter(|it| it.cost() < expr.cost()))
            // This costs no less, so a division that the user wrote stays.
            .or_else(|| (expr != *source).then(|| in_lowest_terms(op, numerator, divisor))?),
        Kind::Binary(Op::Mod, numerator, &Expr::Constant(divisor @ 1..)) => {
            Some(Expr::binary(Op::Mod, congruent(numerator, divisor), divisor.into()))
        }
        _ => None,
    };
    tidied.unwrap_or(expr)
}

/// Adds up the constants, and drops the brackets of a sum that has come to stand in this one.
fn sum(terms: &[Expr], old_terms: &[Expr]) -> Expr {
    let spliced = terms.iter().zip(old_terms).flat_map(|(term, old)| match term.kind() {
        Kind::Sum(inner) if term != old => inner,
        _ => std::slice::from_ref(term),
    });
    let mut kept: Vec<Expr> = Vec::with_capacity(terms.len());
    let mut constant_place: Option<usize> = None;
    for term in spliced {
        let total = |place: usize| kept[place].as_constant()?.checked_add(term.as_constant()?);
        match constant_place.and_then(|place| Some((place, total(place)?))) {
            Some((place, total)) if total != i64::MIN => kept[place] = total.into(),
            _ => {
                constant_place = constant_place.or(term.as_constant().map(|_| kept.len()));
                kept.push(term.clone());
            }
        }
    }
    Expr::sum(kept.into_iter().filter(|term| *term != Expr::ZERO))
}

/// a - (a floordiv c) * c = a mod c, where the terms of `a` stand right before the product.
fn with_remainder(sum: &Expr) -> Option<Expr> {
    let Kind::Sum(terms) = sum.kind() else { return None };
    terms.iter().enumerate().find_map(|(place, term)| {
        let Kind::Negation(product) = term.kind() else { return None };
        let Kind::Binary(Op::Mul, quotient, factor) = product.kind() else { return None };
        let Kind::Binary(Op::FloorDiv, numerator, divisor) = quotient.kind() else { return None };
        let before = &terms[..place];
        let others = match numerator.kind() {
            Kind::Sum(own) if before.ends_with(own) => before.strip_suffix(own),
            _ => before.strip_suffix(std::slice::from_ref(numerator)),
        };
        let others = others.filter(|_| factor == divisor)?;
        let remainder = Expr::binary(Op::Mod, numerator.clone(), divisor.clone());
        Some(Expr::sum([others, &[remainder], &terms[place + 1..]].concat()))
    })
}

/// (a * c + b) floordiv c = a + b floordiv c, where `a` may be any part of the text.
fn without_multiples(op: Op, numerator: &Expr, divisor: i64) -> Option<Expr> {
    let Kind::Sum(terms) = numerator.kind() else { return None };
    let (mut outside, mut inside) = (Vec::new(), Vec::new());
    for term in terms {
        match divided(term, divisor) {
            Some(quotient) => outside.push(quotient),
            None => inside.push(term.clone()),
        }
    }
    outside.push(Expr::binary(op, Expr::sum(inside), divisor.into()));
    Some(Expr::sum(outside))
}

/// (a * k + b * k) floordiv (c * k) = (a + b) floordiv c, whose terms are smaller.
fn in_lowest_terms(op: Op, numerator: &Expr, divisor: i64) -> Option<Expr> {
    let Kind::Sum(terms) = numerator.kind() else { return None };
    let common = terms.iter().fold(Int::from(divisor), |all, it| all.gcd(&coefficient(it).into()));
    let common = common.to_i64().filter(|&it| 1 < it && it < divisor)?;
    let lowered = |term: &Expr| match term.as_constant() {
        Some(constant) => Some((constant / common).into()),
        None => divided(term, common),
    };
    let terms: Vec<Expr> = terms.iter().map(lowered).collect::<Option<_>>()?;
    Some(Expr::binary(op, Expr::sum(terms), (divisor / common).into()))
}

fn coefficient(term: &Expr) -> i64 {
    match term.kind() {
        Kind::Negation(negated) => coefficient(negated),
        Kind::Constant(size)
        | Kind::Binary(Op::Mul, _, &Expr::Constant(size))
        | Kind::Binary(Op::Mul, &Expr::Constant(size), _) => size,
        _ => 1,
    }
}

/// (a * c + b) mod c = b mod c, and (a mod (k * c)) mod c = a mod c.
fn congruent(expr: &Expr, divisor: i64) -> Expr {
    match expr.kind() {
        Kind::Sum(terms) => {
            let kept = terms.iter().filter(|term| divided(term, divisor).is_none());
            Expr::sum(kept.map(|term| congruent(term, divisor)))
        }
        Kind::Binary(Op::Mod, inner, &Expr::Constant(size @ 1..)) if size % divisor == 0 => {
            congruent(inner, divisor)
        }
        _ => expr.clone(),
    }
}

fn divided(term: &Expr, divisor: i64) -> Option<Expr> {
    match term.kind() {
        Kind::Negation(negated) => divided(negated, divisor).map(|quotient| -quotient),
        Kind::Binary(Op::Mul, factor, &Expr::Constant(size))
        | Kind::Binary(Op::Mul, &Expr::Constant(size), factor)
            if size % divisor == 0 =>
        {
            Some(if size == divisor { factor.clone() } else { factor.clone() * (size / divisor) })
        }
        _ => None,
    }
}
