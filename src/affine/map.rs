use super::{Expr, Var};
use crate::prove::integer::Int;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Map {
    pub dims: u32,
    pub symbols: u32,
    pub results: Vec<Expr>,
}

/// `expr >= 0` or `expr == 0`. An integer set is a list of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub expr: Expr,
    pub is_equality: bool,
}

impl Constraint {
    /// `0 == 0` or `1 == 0`.
    pub fn constant(holds: bool) -> Self {
        Self { expr: i64::from(!holds).into(), is_equality: true }
    }

    pub fn at_least(left: Expr, right: impl Into<Expr>) -> Self {
        Self { expr: difference(left, right.into()), is_equality: false }
    }

    pub fn equal(left: Expr, right: impl Into<Expr>) -> Self {
        Self { expr: difference(left, right.into()), is_equality: true }
    }

    /// `None` where a divisor is not positive.
    pub(super) fn holds(&self, value: &impl Fn(Var) -> Int) -> Option<bool> {
        let value = self.expr.evaluate(value)?;
        Some(if self.is_equality { value.is_zero() } else { !value.is_negative() })
    }

    /// One of these holds exactly where `self` does not.
    pub fn denials(&self) -> impl Iterator<Item = Self> + use<> {
        let above = self.is_equality.then(|| Self::at_least(self.expr.clone(), 1));
        [Self::at_least(-self.expr.clone(), 1)].into_iter().chain(above)
    }
}

fn difference(left: Expr, right: Expr) -> Expr {
    match (left.as_constant(), right.as_constant()) {
        (_, Some(0)) => left,
        (Some(0), _) => -right,
        _ => left - right,
    }
}
