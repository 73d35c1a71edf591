//! Places where MLIR looks at how a map is written, and not only at what it computes.
//!
//! A result that is a bare dimension gives a `linalg` loop its size. In a type, such results can
//! make a layout the identity, which takes no symbols and gives other types to reshaped views. So
//! in those places no result may become a bare dimension, or stop being one. MLIR also takes a layout's
//! strides and offset from its spelling, which it normalises only as far as it is linear in symbols.

use super::{Checked, Refusal, require};
use crate::affine::{Expr, Kind, Op, Var};
use crate::mlir::body::{Source, Stands};
use crate::mlir::item::{TYPES_AS_KEYS, indexing_name, typed_name};

/// Tells whether an item announces a name.
pub type Announced<'a> = &'a dyn Fn(&str) -> bool;

/// Whether the text is, or may become, part of a type.
pub fn is_in_type(source: &Source, is_announced: Announced<'_>) -> bool {
    match source.written().stands {
        Stands::AsAlias(id) => is_announced(&typed_name(source.body.tree.op_name(id))),
        stands => stands == Stands::InType,
    }
}

fn may_size_loops(source: &Source, is_announced: Announced<'_>) -> bool {
    match source.written().stands {
        Stands::AsAlias(id) => is_announced(&indexing_name(source.body.tree.op_name(id))),
        _ => source.written().may_index,
    }
}

/// Checks that a result of `source` may be written as `after`, which has the same value.
pub fn check(
    source: &Source,
    before: &Expr,
    after: &Expr,
    is_announced: Announced<'_>,
) -> Checked<()> {
    let is_typed = is_in_type(source, is_announced);
    let is_alike = match (is_surely_bare(before), is_surely_bare(after)) {
        // MLIR's parser folds more than is known here, but only to an equal expression.
        (false, false) => !may_be_bare(before),
        (before, after) => before == after,
    };
    require(
        !is_typed || !is_announced(TYPES_AS_KEYS),
        Refusal("two keys of a data layout might become equal"),
    )?;
    let keeps_strides = is_linear_in_symbols(before) && is_linear_in_symbols(after);
    require(keeps_strides || !is_typed, Refusal("a layout might get other strides"))?;
    require(
        is_alike || !is_typed && !may_size_loops(source, is_announced),
        Refusal("a result might become a bare dimension, or stop being one"),
    )
}

/// Whether no symbol is divided, or multiplied by anything but a constant.
fn is_linear_in_symbols(expr: &Expr) -> bool {
    let has_symbol = |it: &Expr| it.vars().iter().any(|var| matches!(var, Var::Symbol(_)));
    match expr.kind() {
        Kind::Binary(Op::Mul, factor, Expr::Constant(_))
        | Kind::Binary(Op::Mul, Expr::Constant(_), factor) => is_linear_in_symbols(factor),
        Kind::Binary(..) => !has_symbol(expr),
        _ => expr.operands().iter().all(is_linear_in_symbols),
    }
}

/// Whether MLIR reads it as a bare dimension.
fn is_surely_bare(expr: &Expr) -> bool {
    match expr.kind() {
        Kind::Var(var) => matches!(var, Var::Dim(_)),
        Kind::Binary(Op::Mul | Op::FloorDiv | Op::CeilDiv, operand, Expr::Constant(1))
        | Kind::Binary(Op::Mul, Expr::Constant(1), operand)
        | Kind::Sum([operand, Expr::Constant(0)] | [Expr::Constant(0), operand]) => {
            is_surely_bare(operand)
        }
        _ => false,
    }
}

/// False only if it differs from each of its dimensions at some point.
fn may_be_bare(expr: &Expr) -> bool {
    let dims = expr.vars().into_iter().filter(|var| matches!(var, Var::Dim(_)));
    dims.into_iter().any(|dim| {
        [1_009_i64, 65_537, 1_000_003].into_iter().all(|scale| {
            let value = |var: Var| match var {
                Var::Dim(position) => (scale * (2 * i64::from(position) + 3)).into(),
                Var::Symbol(position) => (i64::from(position) + 7).into(),
            };
            expr.evaluate(&value).is_none_or(|result| result == value(dim))
        })
    })
}
