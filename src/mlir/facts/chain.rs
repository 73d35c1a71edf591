//! What a chain of operations needs to know of each of its values.

use super::{Knowledge, Limits, Wording};
use crate::affine::{Expr, Var};
use crate::mlir::syntax::{OpId, Origin};

impl Knowledge<'_> {
    /// The operation that computes `var`, unless its definition may not be relied on.
    pub fn computed_by(&self, var: Var) -> Option<OpId> {
        let value = self.number(var).value;
        let definition = self.tree.definition(value);
        let is_seen = self.ids.get(&(value, false)).is_some_and(|&id| Var::Dim(id) == var);
        (is_seen && matches!(definition.origin, Origin::Result(_))).then_some(definition.op)
    }

    /// What `var` equals wherever it is not poison, and whether that rests on an `nsw` flag.
    pub fn equation(&self, var: Var) -> Option<(Expr, bool)> {
        self.number(var).facts.iter().find_map(|fact| match &fact.wording {
            Wording::Equals { formula, by_flag, .. } => Some((formula.clone(), *by_flag)),
            _ => None,
        })
    }

    /// Whether `expr` lies within `limits` where the operation `id` runs, at each width.
    pub fn stays_within(&mut self, id: OpId, expr: &Expr, limits: Limits) -> bool {
        self.is_proved_within(id, expr, limits)
    }
}
