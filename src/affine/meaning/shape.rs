//! Recognises the kinds of map that have a name.

use crate::affine::{Expr, Kind, Map, Naming, Op, Var};
use crate::report::{Prose, prose};

/// `(dim floordiv unit) mod count`; the leading digit has no count.
#[derive(Clone, Copy)]
pub struct Digit {
    pub dim: Var,
    pub unit: i64,
    count: Option<i64>,
}

impl Digit {
    pub fn of(expr: &Expr) -> Option<Self> {
        match expr.kind() {
            Kind::Var(dim @ Var::Dim(_)) => Some(Self { dim, unit: 1, count: None }),
            Kind::Binary(op @ (Op::FloorDiv | Op::Mod), inner, &Expr::Constant(size @ 2..)) => {
                let inner =
                    Self::of(inner).filter(|inner| inner.count.is_none_or(|n| n % size == 0))?;
                Some(match op {
                    Op::Mod => Self { count: Some(size), ..inner },
                    _ => Self {
                        unit: inner.unit.checked_mul(size)?,
                        count: inner.count.map(|count| count / size),
                        ..inner
                    },
                })
            }
            _ => None,
        }
    }
}

/// The one result is a sum of all dimensions, each with a stride that is a multiple of the next.
pub struct Linearization {
    /// From the greatest stride down to 1.
    pub strides: Vec<(Var, i64)>,
    /// The terms without a dimension.
    pub offset: Vec<Expr>,
}

impl Linearization {
    pub fn of(map: &Map) -> Option<Self> {
        let [result] = &map.results[..] else { return None };
        let mut this = Self { strides: Vec::new(), offset: Vec::new() };
        this.add(result, 1)?;
        this.strides.sort_by_key(|stride| std::cmp::Reverse(stride.1));
        let is_whole = this.strides.len() == map.dims as usize
            && (0..map.dims).all(|dim| this.strides.iter().any(|stride| stride.0 == Var::Dim(dim)));
        let nests =
            this.strides.windows(2).all(|pair| pair[0].1 > pair[1].1 && pair[0].1 % pair[1].1 == 0);
        (map.dims > 1 && is_whole && nests && this.strides.last()?.1 == 1).then_some(this)
    }

    fn add(&mut self, expr: &Expr, scale: i64) -> Option<()> {
        match expr.kind() {
            _ if !expr.has_dim() && scale == 1 => self.offset.push(expr.clone()),
            Kind::Var(dim @ Var::Dim(_)) => self.strides.push((dim, scale)),
            Kind::Sum(terms) => terms.iter().try_for_each(|term| self.add(term, scale))?,
            Kind::Binary(Op::Mul, inner, &Expr::Constant(factor @ 1..))
            | Kind::Binary(Op::Mul, &Expr::Constant(factor @ 1..), inner) => {
                self.add(inner, scale.checked_mul(factor)?)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Of each dimension but the outermost.
    pub fn sizes(&self) -> Vec<(Var, i64)> {
        self.strides.windows(2).map(|pair| (pair[1].0, pair[0].1 / pair[1].1)).collect()
    }
}

pub fn is_identity(map: &Map) -> bool {
    map.results.iter().cloned().eq((0..map.dims).map(Expr::dim))
}

pub fn describe(map: &Map, name: Naming<'_>) -> Option<Prose> {
    if map.dims == 0 || map.results.is_empty() {
        return None;
    }
    selection(map, name).or_else(|| linearization(map, name)).or_else(|| tiling(map, name))
}

/// Each result is a dimension of its own, or 0.
fn selection(map: &Map, name: Naming<'_>) -> Option<Prose> {
    let picks = map.results.iter().filter(|result| **result != Expr::ZERO);
    let picked: Vec<Var> =
        picks.map(|result| result.as_var().filter(|_| result.has_dim())).collect::<Option<_>>()?;
    let dropped: Vec<Var> =
        (0..map.dims).map(Var::Dim).filter(|dim| !picked.contains(dim)).collect();
    if picked.len() + dropped.len() != map.dims as usize {
        return None;
    }
    let dropped_names = Prose::join(dropped.iter().map(|&dim| prose!("`{}`", name(dim))), ", ");
    let order = if picked.is_sorted() { "" } else { ", with the others permuted" };
    Some(match (picked.len() < map.results.len(), dropped.is_empty()) {
        (false, true) if is_identity(map) => prose!("The identity."),
        (false, true) if map.dims == 2 => prose!("A permutation: the transpose."),
        (false, true) => prose!("A permutation of the dimensions."),
        (false, false) => {
            prose!("A projection that drops ").then(dropped_names).then(prose!("{}.", order))
        }
        (true, true) => prose!("A broadcast: each `0` is an axis that does not move{}.", order),
        (true, false) => prose!("A broadcast: the same for every value of ")
            .then(dropped_names)
            .then(prose!(".")),
    })
}

fn linearization(map: &Map, name: Naming<'_>) -> Option<Prose> {
    let linearization = Linearization::of(map)?;
    let dims: Vec<Var> = linearization.strides.iter().map(|stride| stride.0).collect();
    let mut sizes = vec!["?".to_owned()];
    sizes.extend(linearization.sizes().iter().map(|size| size.1.to_string()));
    let sentence = if dims.is_sorted() {
        prose!("The row-major linearization of `{}`", sizes.join(" x "))
    } else if dims.iter().rev().is_sorted() {
        sizes.reverse();
        prose!("The column-major linearization of `{}`", sizes.join(" x "))
    } else {
        let order: Vec<String> = dims.into_iter().map(name).collect();
        prose!("The linearization of `{}` in the order `{}`", sizes.join(" x "), order.join(", "))
    };
    Some(sentence.then(match linearization.offset.is_empty() {
        true => prose!("."),
        false => prose!(", at offset `{}`.", Expr::sum(linearization.offset).show(name)),
    }))
}

/// The results are all digits of all dimensions.
fn tiling(map: &Map, name: Naming<'_>) -> Option<Prose> {
    let digits: Vec<Digit> = map.results.iter().map(Digit::of).collect::<Option<_>>()?;
    let mut splits = Vec::new();
    for dim in (0..map.dims).map(Var::Dim) {
        let mut own: Vec<Digit> = digits.iter().copied().filter(|digit| digit.dim == dim).collect();
        own.sort_by_key(|digit| std::cmp::Reverse(digit.unit));
        let end = |digit: &Digit| digit.count?.checked_mul(digit.unit);
        let is_complete = own.first()?.count.is_none()
            && own.last()?.unit == 1
            && own.windows(2).all(|pair| end(&pair[1]) == Some(pair[0].unit));
        let counts: Vec<String> =
            own.iter().filter_map(|digit| Some(digit.count?.to_string())).collect();
        is_complete.then_some(())?;
        splits.extend((!counts.is_empty()).then(|| (name(dim), counts.join(" x "))));
    }
    Some(match &splits[..] {
        [(dim, sizes)] if map.dims == 1 => {
            prose!("A tiling: it splits `{}` into `? x {}`.", dim, sizes)
        }
        _ => {
            let splits = splits.iter().map(|(dim, sizes)| prose!("`{}` by `{}`", dim, sizes));
            prose!("A tiling of ").then(Prose::join(splits, " and ")).then(prose!("."))
        }
    })
}
