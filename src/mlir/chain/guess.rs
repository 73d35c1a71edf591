//! Links that hold if nothing wraps, no operand is negative, and an `or` or `xor` has no common bits.
//!
//! `(t / 16) * 16 + t % 16` is `t` for any `t`, though no step of it has an exact link. The search
//! finds such a form with these, and the checker proves it on the bits.

use std::rc::Rc;

use super::{Link, result_type};
use crate::affine::{Expr, Op, Var};
use crate::mlir::dialect::{Arithmetic, Semantics};
use crate::mlir::view::View;
use crate::prove::bits::BinOp;

pub fn link(view: &mut View<'_>, var: Var) -> Option<Rc<Link>> {
    let op = view.knowledge.computed_by(var)?;
    result_type(view, op)?;
    let formula = match *view.body.semantics(op) {
        Semantics::Binary { op: operator, operands, ty, .. } => {
            let [a, b] = operands.map(|at| view.knowledge.read(op, at, ty.width));
            formula(operator, a, b)?
        }
        Semantics::Cast { operand, from, .. } if (2..=64).contains(&from.width.bits(64)) => {
            view.knowledge.read(op, operand, from.width)
        }
        _ => return None,
    };
    Some(Rc::new(Link { var, op, formula, reasons: Vec::new() }))
}

/// `None` for an operation that is nothing like an affine one.
pub fn formula(operator: Arithmetic, a: Expr, b: Expr) -> Option<Expr> {
    use BinOp::*;
    let power = || b.as_constant().filter(|amount| (0..63).contains(amount)).map(|it| 1 << it);
    let divided = |op| {
        let may_be_positive = b.as_constant().is_none_or(|divisor| divisor > 0);
        may_be_positive.then(|| Expr::binary(op, a.clone(), b.clone()))
    };
    match operator {
        Arithmetic::Basic(Add | Or | Xor) => Some(a + b),
        Arithmetic::Basic(Sub) => Some(a - b),
        Arithmetic::Basic(Mul) if a.as_constant().is_some() => Some(b * a),
        Arithmetic::Basic(Mul) => Some(a * b),
        Arithmetic::Basic(Shl) => Some(a * Expr::Constant(power()?)),
        Arithmetic::Basic(LShr | AShr) => {
            Some(Expr::binary(Op::FloorDiv, a, Expr::Constant(power()?)))
        }
        Arithmetic::Basic(UDiv | SDiv) | Arithmetic::FloorDiv => divided(Op::FloorDiv),
        Arithmetic::Basic(URem | SRem) => divided(Op::Mod),
        Arithmetic::CeilDiv(_) => divided(Op::CeilDiv),
        Arithmetic::Basic(And) => match a.as_constant() {
            Some(mask) => masked(b, mask),
            None => masked(a, b.as_constant()?),
        },
        Arithmetic::Extreme(..) => None,
    }
}

/// A mask that is one run of ones keeps one digit of its operand, in its place.
fn masked(operand: Expr, mask: i64) -> Option<Expr> {
    if mask == 0 {
        return Some(Expr::ZERO);
    }
    let unit = 1_i64.checked_shl(mask.trailing_zeros()).filter(|&unit| unit > 0)?;
    let quotient = Expr::binary(Op::FloorDiv, operand, unit.into());
    let digit = match (mask / unit).checked_add(1)? {
        0 => quotient,
        size @ 1.. if size.count_ones() == 1 => Expr::binary(Op::Mod, quotient, size.into()),
        _ => return None,
    };
    Some(digit * unit)
}
