//! A place where an operation uses affine expressions: a map, a set, subscripts or a loop's bound.

use super::dialect::{Semantics, Width};
use super::facts::{Applied, MapOperand};
use super::syntax::OpId;
use super::view::View;
use crate::affine::{self, Expr, Extremum, Parsed, Var};
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub op: OpId,
    /// Its position in `Semantics::expressions`, for an operation that has several lists.
    pub list: usize,
}

/// What an operation makes of the entries of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combined {
    /// Each is a value of its own.
    Separately,
    As(Extremum),
    /// They are the constraints of a set.
    AsCondition,
}

impl Site {
    pub fn only(op: OpId) -> Self {
        Self { op, list: 0 }
    }

    pub fn combined(self, view: &View<'_>) -> Combined {
        match view.body.semantics(self.op) {
            Semantics::Extreme(which, _) => Combined::As(*which),
            Semantics::AffineIf(_) => Combined::AsCondition,
            Semantics::Loop(nest) if nest.counters[self.list / 2].shared.is_none() => {
                Combined::As([Extremum::Max, Extremum::Min][self.list % 2])
            }
            _ => Combined::Separately,
        }
    }

    /// The entries with the operands put in.
    pub fn applied(self, view: &mut View<'_>) -> Option<Applied> {
        let form = view.body.semantics(self.op);
        match form {
            Semantics::Apply(used) | Semantics::Extreme(_, used) | Semantics::AffineIf(used) => {
                view.knowledge.application(self.op, used)
            }
            _ => {
                let width =
                    if let Semantics::Loop(nest) = form { nest.width } else { Width::Index };
                view.knowledge.applied(self.op, form.expressions().get(self.list)?, width)
            }
        }
    }
}

/// Whether the map stands in the operation, and not behind an alias.
pub fn is_inline(view: &View<'_>, applied: &Applied) -> bool {
    applied.application.as_ref().is_none_or(|used| !view.tree.is_alias_name(used.map))
}

pub fn is_symbol(var: Var) -> bool {
    matches!(var, Var::Symbol(_))
}

/// The operand that is the value `var`. A symbol may stand wherever a dimension may.
pub fn operand_for(operands: &[MapOperand], var: Var) -> Option<&MapOperand> {
    let same = operands.iter().filter(|operand| operand.expr.as_var() == Some(var));
    same.min_by_key(|operand| !is_symbol(operand.var))
}

/// The results of a map, or the left sides of a set's constraints, as they are written.
pub fn entries(parsed: &Parsed) -> Vec<(Expr, Span)> {
    match parsed.notation {
        affine::Notation::Set => {
            parsed.constraints.iter().map(|(it, span)| (it.expr.clone(), *span)).collect()
        }
        _ => parsed.results.iter().map(|result| (result.expr.clone(), result.span)).collect(),
    }
}
