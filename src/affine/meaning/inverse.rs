//! Guesses how to get a map's dimensions back from its results, and proves the guess.

use super::shape::{Digit, Linearization};
use crate::affine::{Constraint, Expr, Facts, Map, Op, Premise, Var, simplify};
use crate::prove::integer::Int;
use crate::prove::{Budget, Cap};

const NODES: Cap = Cap::new(800, "nodes in the inverse of a map");

pub struct Inverse {
    /// Each dimension in terms of the results, which are the dimensions here.
    pub dims: Vec<Expr>,
    /// It holds where each of these dimensions is at least 0 and below its size.
    pub sizes: Vec<(Var, i64)>,
    pub positives: Vec<Expr>,
}

pub fn of(map: &Map, budget: Budget) -> Option<Inverse> {
    let (guess, sizes) = match Linearization::of(map) {
        Some(linearization) => (delinearized(map, &linearization)?, linearization.sizes()),
        None => (solved(map)?, Vec::new()),
    };
    let in_range = |&(dim, size): &(Var, i64)| {
        Premise::all([
            Constraint::at_least(dim.into(), 0),
            Constraint::at_least((size - 1).into(), dim),
        ])
    };
    let facts = Facts { premises: sizes.iter().map(in_range).collect(), budget };
    let mut inverse = Inverse { dims: Vec::new(), sizes, positives: Vec::new() };
    for (dim, guess) in (0..).zip(guess) {
        let guess = simplify(&guess, budget).map_or(guess, |simpler| simpler.expr().clone());
        let round_trip = guess.substitute(&mut |var| match var {
            Var::Dim(result) => map.results[result as usize].clone(),
            symbol => symbol.into(),
        });
        let proof = facts.prove(&Constraint::equal(round_trip, Var::Dim(dim))).proof()?;
        let new = proof.assumptions().iter().filter(|divisor| !inverse.positives.contains(divisor));
        inverse.positives.extend(new.cloned().collect::<Vec<_>>());
        inverse.dims.push(guess);
    }
    (map.dims > 0).then_some(inverse)
}

fn delinearized(map: &Map, linearization: &Linearization) -> Option<Vec<Expr>> {
    let index = linearization.offset.iter().fold(Expr::dim(0), |index, term| index - term.clone());
    let sizes = linearization.sizes();
    let digit = |dim: Var| {
        let stride = linearization.strides.iter().find(|stride| stride.0 == dim)?.1;
        let quotient = Expr::binary(Op::FloorDiv, index.clone(), stride.into());
        Some(match sizes.iter().find(|size| size.0 == dim) {
            Some(&(_, size)) => Expr::binary(Op::Mod, quotient, size.into()),
            None => quotient,
        })
    };
    (0..map.dims).map(Var::Dim).map(digit).collect()
}

/// Finds one dimension after another, from its digits or from a result that has no other unknown.
fn solved(map: &Map) -> Option<Vec<Expr>> {
    let mut known: Vec<Option<Expr>> = vec![None; map.dims as usize];
    for _ in 0..map.dims {
        let mut open = (0..map.dims).filter(|&dim| known[dim as usize].is_none());
        let (dim, value) = open.find_map(|dim| {
            let var = Var::Dim(dim);
            Some((dim, from_one_result(map, var, &known).or_else(|| from_digits(map, var))?))
        })?;
        known[dim as usize] = Some(value).filter(|value| NODES.admits(value.size() as usize));
    }
    known.into_iter().collect()
}

fn from_one_result(map: &Map, dim: Var, known: &[Option<Expr>]) -> Option<Expr> {
    (0..).zip(&map.results).find_map(|(position, result)| {
        let is_divided = result.divisions().iter().any(|d| d.numerator.mentions(dim));
        let at = |value: i64| result.evaluate(&|var| Int::from(if var == dim { value } else { 3 }));
        let slope = (at(1)? - at(0)?).to_i64().filter(|slope| *slope != 0 && !is_divided)?;
        let mut is_known = true;
        let rest = result.substitute(&mut |var| match var {
            _ if var == dim => Expr::ZERO,
            Var::Dim(other) => known[other as usize].clone().unwrap_or_else(|| {
                is_known = false;
                Expr::ZERO
            }),
            symbol => symbol.into(),
        });
        let scaled =
            if slope > 0 { Expr::dim(position) - rest } else { rest - Expr::dim(position) };
        is_known.then(|| Expr::binary(Op::FloorDiv, scaled, slope.saturating_abs().into()))
    })
}

fn from_digits(map: &Map, dim: Var) -> Option<Expr> {
    let term = |(position, result): (u32, &Expr)| {
        let unit = match result.as_division() {
            Some(division) if division.numerator.as_var() == Some(dim) => match division.op {
                Op::Mod => 1.into(),
                _ => division.divisor.clone(),
            },
            _ => Digit::of(result).filter(|digit| digit.dim == dim)?.unit.into(),
        };
        Some(Expr::dim(position) * unit)
    };
    let terms: Vec<Expr> = (0..).zip(&map.results).filter_map(term).collect();
    (terms.len() > 1).then(|| Expr::sum(terms))
}
