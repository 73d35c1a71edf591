use std::sync::Arc;

use super::{Constraint, Expr, Var};
use crate::prove::integer::Int;

/// One thing that is known: in at least one of the cases, all constraints hold. Its divisors are
/// taken to be positive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Premise {
    pub(super) cases: Arc<[Vec<Constraint>]>,
}

impl Premise {
    pub fn all(constraints: impl IntoIterator<Item = Constraint>) -> Self {
        Self { cases: Arc::new([constraints.into_iter().collect()]) }
    }

    pub fn any(constraints: impl IntoIterator<Item = Constraint>) -> Self {
        Self::cases(constraints.into_iter().map(|constraint| vec![constraint]))
    }

    pub fn cases(cases: impl IntoIterator<Item = Vec<Constraint>>) -> Self {
        Self { cases: cases.into_iter().collect() }
    }

    /// `value` is the least or the greatest of `results`.
    pub fn extremum(value: &Expr, extremum: Extremum, results: &[Expr]) -> [Self; 2] {
        [
            Self::all(results.iter().map(|result| extremum.prefers(value, result))),
            Self::any(results.iter().map(|result| extremum.prefers(result, value))),
        ]
    }

    /// Puts an expression in the place of each variable.
    pub fn substitute(&self, value: &mut impl FnMut(Var) -> Expr) -> Self {
        let mut put_in = |old: &Constraint| Constraint { expr: old.expr.substitute(value), ..*old };
        Self::cases(self.cases.iter().map(|case| case.iter().map(&mut put_in).collect()))
    }

    pub fn constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.cases.iter().flatten()
    }

    /// Whether one case holds at a point, and the divisors of all are positive there.
    pub fn holds(&self, value: &impl Fn(Var) -> Int) -> bool {
        let is_met = |case: &[Constraint]| {
            case.iter().try_fold(true, |all, constraint| Some(all & constraint.holds(value)?))
        };
        self.cases.iter().try_fold(false, |any, case| Some(any | is_met(case)?)) == Some(true)
    }
}

impl From<Constraint> for Premise {
    fn from(constraint: Constraint) -> Self {
        Self::all([constraint])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extremum {
    Min,
    Max,
}

impl Extremum {
    /// That `winner` is at least as extreme as `loser`.
    pub fn prefers(self, winner: &Expr, loser: &Expr) -> Constraint {
        match self {
            Self::Min => Constraint::at_least(loser.clone(), winner.clone()),
            Self::Max => Constraint::at_least(winner.clone(), loser.clone()),
        }
    }
}

/// A value for every variable, at which all premises hold and every divisor is positive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Point(pub(super) Vec<(Var, Int)>);

impl Point {
    /// A variable that the question did not hold is 0.
    pub fn value(&self, var: Var) -> Int {
        let found = self.0.binary_search_by_key(&var, |entry| entry.0);
        found.map_or(Int::ZERO, |index| self.0[index].1.clone())
    }
}
