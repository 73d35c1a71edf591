//! `out-of-bounds`: a load or store leaves its static shape, on a path that is known to run.
//!
//! ```mlir
//! affine.for %i = 0 to 9 {
//!   %v = affine.load %A[%i] : memref<8xf32>   // index 8 at `%i = 8`
//! }
//! ```
//!
//! It has no fix.

use super::Findings;
use crate::affine::{Constraint, Expr};
use crate::mlir::dialect::shape_of;
use crate::mlir::facts::Limits;
use crate::mlir::syntax::{At, OpId, Origin};
use crate::mlir::view::View;
use crate::prove::Verdict;
use crate::report::{Code, Finding};

pub(super) fn find(
    view: &mut View<'_>,
    found: &mut Findings,
    id: OpId,
    ty: At,
    subscripts: &[Expr],
) -> Option<()> {
    let shape = shape_of(view.tree, ty).filter(|shape| shape.len() == subscripts.len())?;
    let finding =
        subscripts.iter().zip(shape).enumerate().find_map(|(dimension, (subscript, size))| {
            let place = if subscripts.len() > 1 {
                format!(" in dimension {dimension}")
            } else {
                String::new()
            };
            witness(view, id, subscript, size?, &place)
        })?;
    found.report(finding);
    Some(())
}

fn witness(
    view: &mut View<'_>,
    id: OpId,
    subscript: &Expr,
    size: i64,
    place: &str,
) -> Option<Finding> {
    let tree = view.tree;
    let is_inside =
        view.knowledge.limits(subscript).is_within(Limits::between(0, i128::from(size) - 1));
    // An assertion may end the program before the access.
    (!is_inside && !view.may_stop_early() && view.knowledge.is_determined(subscript))
        .then_some(())?;
    let question = view.knowledge.exact_premises_at(id, subscript)?;
    let index = || subscript.clone();
    // The index nearest to the shape makes the clearest witness.
    let escapes = [
        Constraint::equal(index(), size),
        Constraint::equal(index(), -1),
        Constraint::at_least(index(), size),
        Constraint::at_least(-index(), 1),
    ];
    let point = escapes.into_iter().find_map(|escape| {
        match view.knowledge.refute(&question, &[escape.into()]) {
            Verdict::Refuted(point) => Some(point),
            _ => None,
        }
    })?;
    let value = |var| point.value(question.local(var));
    for &var in question.vars() {
        let number = i128::from(value(var).to_i64()?);
        Limits::between(number, number)
            .is_within(view.knowledge.number(var).limits)
            .then_some(())?;
    }
    let own = view.knowledge.premises_at(id, [subscript]);
    let definition = |var| tree.definition(view.knowledge.number(var).value);
    let mut counters: Vec<_> = own
        .vars()
        .iter()
        .copied()
        .filter(|&var| definition(var).origin == Origin::Argument)
        .collect();
    counters.sort_by_key(|&var| definition(var).at);
    let assigned: Vec<String> = counters
        .iter()
        .map(|&var| format!("`{} = {}`", view.knowledge.name(var), value(var)))
        .collect();
    let at =
        if assigned.is_empty() { String::new() } else { format!(" at {}", assigned.join(", ")) };
    let message =
        format!("out of bounds{place}: index {}{at}, size {size}", subscript.evaluate(&value)?);
    let all: Vec<usize> = (0..own.fact_count()).collect();
    Some(
        Finding::new(Code::OutOfBounds, tree.span_of(tree.header(id)), message)
            .because(view.knowledge.reasons(&own, &all)),
    )
}
