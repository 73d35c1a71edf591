//! Most expressions are irreducible by their shape alone, and need no search.

use smallvec::SmallVec;

use crate::affine::{Expr, Kind, Op, Premise, Var};
use crate::prove::integer::Int;

/// A larger expression goes to the search unexamined.
const MOST_NODES: u32 = 64;

/// A sum of multiples of variables and of single divisions of such sums, in which no variable
/// repeats and no number can move, cancel or be factored out.
pub fn is_irreducible(expr: &Expr) -> bool {
    expr.operands().is_empty()
        || (expr.size() <= MOST_NODES && Seen::default().sum(expr, None).is_some())
}

/// Whether `expr` is irreducible and the premises leave it so. That is seen from `start`, a point
/// at which they hold: each variable can take a step on its own, and one in each numerator can go
/// through a whole period. Then nothing is constant, a multiple of the divisor or equal to another.
pub fn stays_irreducible(expr: &Expr, premises: &[&Premise], start: &impl Fn(Var) -> i64) -> bool {
    if !is_irreducible(expr) {
        return false;
    }
    let moved = |moving: Var, by: i64| {
        move |var: Var| Int::from(start(var)) + Int::from(if var == moving { by } else { 0 })
    };
    let may_move =
        |var: Var, by: i64| premises.iter().all(|premise| premise.holds(&moved(var, by)));
    let constraints = premises.iter().flat_map(|premise| premise.constraints());
    let strides = constraints.filter_map(|row| row.expr.as_division()?.divisor.as_constant());
    let strides: SmallVec<[i64; 4]> = [1].into_iter().chain(strides).collect();
    let step_of = |var: Var| Some((var, *strides.iter().find(|&&by| may_move(var, by))?));
    let vars = expr.vars();
    let is_start = vars.first().is_some_and(|&var| may_move(var, 0));
    let steps = is_start.then(|| vars.into_iter().map(step_of).collect::<Option<Vec<_>>>());
    let Some(steps) = steps.flatten() else { return false };
    expr.divisions().iter().all(|division| {
        let Some(period) = division.divisor.as_constant() else { return false };
        let mut has_sweeper = false;
        for &(var, step) in &steps {
            let at = |by| division.numerator.evaluate(&moved(var, by)).unwrap_or_default();
            let factor = at(1) - at(0);
            if !factor.is_zero() && step > 1 && (!factor.is_unit() || step % period == 0) {
                return false;
            }
            has_sweeper |= step == 1 && factor.is_unit() && may_move(var, period);
        }
        has_sweeper
    })
}

#[derive(Default)]
struct Seen {
    vars: SmallVec<[Var; 8]>,
    has_constant: bool,
}

impl Seen {
    /// `divisor` is that of the division whose numerator this is.
    fn sum(&mut self, expr: &Expr, divisor: Option<u64>) -> Option<()> {
        let terms =
            if let Kind::Sum(terms) = expr.kind() { terms } else { std::slice::from_ref(expr) };
        let mut sizes: SmallVec<[u64; 8]> = SmallVec::new();
        let is_reduced = |size: u64| divisor.is_none_or(|divisor| 1 < size && size < divisor - 1);
        for term in terms {
            let term = if let Kind::Negation(negated) = term.kind() { negated } else { term };
            let (size, factor) = match term.kind() {
                Kind::Constant(constant) => {
                    let is_second = std::mem::replace(&mut self.has_constant, true);
                    (constant != 0 && !is_second && is_reduced(constant.unsigned_abs()))
                        .then_some(())?;
                    continue;
                }
                Kind::Binary(Op::Mul, factor, Expr::Constant(size))
                | Kind::Binary(Op::Mul, Expr::Constant(size), factor) => {
                    let size = size.unsigned_abs();
                    (size > 1 && is_reduced(size) && !sizes.contains(&size))
                        .then_some((size, factor))?
                }
                _ => (1, term),
            };
            sizes.push(size);
            match factor.kind() {
                Kind::Var(var) if !self.vars.contains(&var) => self.vars.push(var),
                Kind::Binary(op, numerator, &Expr::Constant(inner @ 2..))
                    if op != Op::Mul && divisor.is_none() =>
                {
                    self.sum(numerator, Some(inner as u64))?;
                }
                _ => return None,
            }
        }
        (if divisor.is_some() { sizes.contains(&1) } else { !sizes.is_empty() }).then_some(())
    }
}
