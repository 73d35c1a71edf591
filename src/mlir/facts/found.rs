//! Provides the range that [`indexing`](crate::mlir::indexing) finds for a value which has no linear
//! definition: one that a loop carries, that a branch gives, or that comes from a lane.

use super::{Knowledge, Limits, Wording};
use crate::affine::{Constraint, Expr, Op, Var};
use crate::formula::Effort;
use crate::mlir::dialect::{Known, Semantics};
use crate::mlir::indexing::Range;
use crate::mlir::syntax::{OpId, Origin};
use crate::report::Reason;

impl Knowledge<'_> {
    pub(super) fn state_found(&mut self, number: u32) -> Option<()> {
        let (tree, value) = (self.tree, self.numbers[number as usize].value);
        let (definition, owner) =
            (tree.definition(value), tree.ops.get(tree.definition(value).op as usize)?);
        let is_worth_it = match (definition.origin, self.semantics(definition.op)) {
            (Origin::Argument, _) => {
                owner.known != Known::Function
                    || !tree.entry_arguments(definition.region).contains(&definition.at)
            }
            (_, Semantics::Opaque | Semantics::Constant { .. } | Semantics::Access(_)) => false,
            (_, Semantics::Binary { .. } | Semantics::Cast { .. } | Semantics::Compare { .. }) => {
                false
            }
            _ => true,
        };
        let range = is_worth_it.then(|| self.formulas.own_range(value, Effort::Quick))??;
        if let [Some(low), Some(high)] = range.ends()
            && low == high
            && i32::try_from(low).is_ok()
        {
            self.state_equal(number, definition.at, low.into(), false);
            return Some(());
        }
        self.state_range(
            number,
            definition.at,
            Limits::between(range.interval.low, range.interval.high),
        );
        let (stride, offset) =
            (i64::try_from(range.stride).ok()?, i64::try_from(range.offset).ok()?);
        if stride > 1 && range.interval.length() > 0 {
            let rest = Expr::binary(Op::Mod, Expr::dim(number), stride.into());
            self.state(
                number,
                Constraint::equal(rest, offset).into(),
                definition.at,
                Wording::Stated(""),
            );
        }
        Some(())
    }

    /// The values of `expr` where `id` runs, by the formulas of its variables, with the reasons.
    pub fn found_range(&mut self, id: OpId, expr: &Expr) -> Option<(Range, Vec<Reason>)> {
        let mut nodes = Vec::new();
        for var in expr.vars() {
            let value = self.number(var).value;
            self.ids.get(&(value, false)).filter(|&&own| Var::Dim(own) == var)?;
            nodes.push((var, self.formulas.value(value)?));
        }
        let node =
            self.formulas.expression(expr, &|var| Some(nodes.iter().find(|it| it.0 == var)?.1))?;
        let range = match expr.as_var() {
            Some(var) => {
                self.formulas.range_in_type(id, self.number(var).value, node, Effort::Full)?
            }
            None => self.formulas.range(id, node, &[], Effort::Full)?.as_index(),
        };
        Some((range, self.formulas.reasons(id, &[node])))
    }
}
