//! An expression with a new dimension in the place of each quotient or remainder deep inside it.

use super::flatten::Division;
use super::{Expr, Var};

/// So many divisions inside one another stay, which is what the rules for nested ones look at.
const KEPT_LEVELS: u32 = 2;

pub struct Outline {
    pub expr: Expr,
    /// The position of the first new dimension.
    first: u32,
    hidden: Vec<Expr>,
}

impl Outline {
    /// `None` if that hides nothing.
    pub fn of(expr: &Expr) -> Option<Self> {
        let last = expr.vars().into_iter().map(|(Var::Dim(it) | Var::Symbol(it))| it).max()?;
        let mut outline = Self { expr: Expr::ZERO, first: last + 1, hidden: Vec::new() };
        outline.expr = outline.hide(expr, KEPT_LEVELS);
        (!outline.hidden.is_empty()).then_some(outline)
    }

    /// A divisor stays whole, since a proof may assume it to be positive.
    fn hide(&mut self, expr: &Expr, levels: u32) -> Expr {
        match (expr.as_division(), levels.checked_sub(1)) {
            (Some(Division { op, numerator, divisor }), Some(left)) => {
                Expr::binary(op, self.hide(numerator, left), divisor.clone())
            }
            (Some(_), None) => self.dimension_for(expr),
            (None, _) => expr.map_operands(|operand| self.hide(operand, levels)),
        }
    }

    fn dimension_for(&mut self, part: &Expr) -> Expr {
        let index = self.hidden.iter().position(|it| it == part).unwrap_or_else(|| {
            self.hidden.push(part.clone());
            self.hidden.len() - 1
        });
        Expr::dim(self.first + index as u32)
    }

    /// A form of the outline, with the hidden parts back in their places.
    pub fn filled(&self, form: &Expr) -> Expr {
        form.substitute(&mut |var| match var {
            Var::Dim(it) if it >= self.first => self.hidden[(it - self.first) as usize].clone(),
            _ => var.into(),
        })
    }
}
