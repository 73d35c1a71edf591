//! Loads and stores that leave their static shape, on a path that is known to run.

use super::Finder;
use crate::affine::{Constraint, Expr};
use crate::mlir::dialect::shape_of;
use crate::mlir::facts::Limits;
use crate::mlir::syntax::{At, OpId, Origin};
use crate::prove::Verdict;
use crate::report::{Code, Finding};

impl Finder<'_> {
    pub(super) fn out_of_bounds(&mut self, id: OpId, ty: At, subscripts: &[Expr]) -> Option<()> {
        let shape =
            shape_of(&self.body.tree, ty).filter(|shape| shape.len() == subscripts.len())?;
        let finding = subscripts.iter().zip(shape).enumerate().find_map(
            |(dimension, (subscript, size))| {
                let place = if subscripts.len() > 1 {
                    format!(" in dimension {dimension}")
                } else {
                    String::new()
                };
                self.witness(id, subscript, size?, &place)
            },
        )?;
        self.analysis.report(finding);
        Some(())
    }

    fn witness(&mut self, id: OpId, subscript: &Expr, size: i64, place: &str) -> Option<Finding> {
        let tree = &self.body.tree;
        let is_inside =
            self.knowledge.limits(subscript).is_within(Limits::between(0, i128::from(size) - 1));
        // An assertion may end the program before the access.
        let asserts = *self
            .asserts
            .get_or_init(|| tree.op_ids().any(|other| tree.op_name(other).ends_with("assert")));
        (!is_inside && !asserts && self.knowledge.is_determined(subscript)).then_some(())?;
        let question = self.knowledge.exact_question(id, subscript)?;
        let index = || subscript.clone();
        // The index nearest to the shape makes the clearest witness.
        let escapes = [
            Constraint::equal(index(), size),
            Constraint::equal(index(), -1),
            Constraint::at_least(index(), size),
            Constraint::at_least(-index(), 1),
        ];
        let point = escapes.into_iter().find_map(|escape| {
            match self.knowledge.refute(&question, &[escape.into()]) {
                Verdict::Refuted(point) => Some(point),
                _ => None,
            }
        })?;
        let value = |var| point.value(question.local(var));
        for &var in question.vars() {
            let number = i128::from(value(var).to_i64()?);
            Limits::between(number, number)
                .is_within(self.knowledge.number(var).limits)
                .then_some(())?;
        }
        let own = self.knowledge.question(id, [subscript]);
        let definition = |var| tree.definition(self.knowledge.number(var).value);
        let mut counters: Vec<_> = own
            .vars()
            .iter()
            .copied()
            .filter(|&var| definition(var).origin == Origin::Argument)
            .collect();
        counters.sort_by_key(|&var| definition(var).at);
        let assigned: Vec<String> = counters
            .iter()
            .map(|&var| format!("`{} = {}`", self.knowledge.name(var), value(var)))
            .collect();
        let at = if assigned.is_empty() {
            String::new()
        } else {
            format!(" at {}", assigned.join(", "))
        };
        let message =
            format!("out of bounds{place}: index {}{at}, size {size}", subscript.evaluate(&value)?);
        let all: Vec<usize> = (0..own.fact_count()).collect();
        Some(
            Finding::new(Code::OutOfBounds, tree.span_of(tree.header(id)), message)
                .because(self.knowledge.reasons(&own, &all)),
        )
    }
}
