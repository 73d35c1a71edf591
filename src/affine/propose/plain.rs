//! Most expressions are plainly as simple as can be, and need no search.

use smallvec::SmallVec;

use crate::affine::{Expr, Kind, Op, Var};

const MOST_NODES: u32 = 64;

/// A sum of multiples of variables and of single divisions of such sums, in which no variable
/// repeats and no number can move, cancel or be factored out.
pub fn is_plain(expr: &Expr) -> bool {
    expr.operands().is_empty()
        || (expr.size() <= MOST_NODES && Reader::default().sum(expr, None).is_some())
}

#[derive(Default)]
struct Reader {
    vars: SmallVec<[Var; 8]>,
    has_constant: bool,
}

impl Reader {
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
