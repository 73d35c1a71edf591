//! A vector or tensor of integers as a formula in its lane indices.

use super::Hoverer;
use super::values::Answer;
use crate::formula::Effort;
use crate::mlir::dialect::Width;
use crate::mlir::syntax::{OpId, Value};
use crate::report::prose;

impl Hoverer<'_> {
    /// Adds the formula, and the range of the lanes at `user` unless something is said already.
    pub(super) fn lanes(&mut self, user: OpId, value: Value, answer: &mut Answer) -> Option<()> {
        let ty = self.body.type_of(value).filter(|ty| ty.shaped().is_some())?;
        let formulas = &mut self.view.knowledge.formulas;
        answer.code.extend(formulas.lane_formula(value));
        let node = formulas.value(value).filter(|_| answer.notes.is_empty())?;
        let range = formulas.range_in_type(user, value, node, Effort::Full)?;
        answer.notes.push(match ty.width()? {
            Width::Bits(1) if range.interval.as_number()? == 0 => {
                prose!("The mask is always empty.")
            }
            Width::Bits(1) => prose!("The mask is always full."),
            _ => prose!("Each lane is ").then(range.describe()?).then(prose!(".")),
        });
        answer.because(formulas.reasons(user, &[node]));
        Some(())
    }
}
