//! `step-not-positive`: a loop's step is never positive, so the loop is undefined.
//!
//! ```mlir
//! %down = arith.constant -1 : index
//! scf.for %i = %c12 to %c0 step %down { ... }
//! ```
//!
//! It has no fix.

use super::Findings;
use crate::affine::Expr;
use crate::formula::{Effort, Op};
use crate::mlir::dialect::{Counter, Loop, Operand};
use crate::mlir::facts::holds;
use crate::mlir::syntax::{At, OpId};
use crate::mlir::view::View;
use crate::prove::bits::Pred;
use crate::report::{Code, Finding, Reason, prose};

pub(super) fn find(
    view: &mut View<'_>,
    found: &mut Findings,
    id: OpId,
    nest: &Loop,
    counter: &Counter,
) -> Option<()> {
    let (tree, knowledge) = (view.tree, &mut view.knowledge);
    let Operand::Value(at) = counter.step else { return None };
    let step = knowledge.read(id, at, nest.width);
    (knowledge.limits(&step).low() <= 0 && nest.width.bits(64) <= 64).then_some(())?;
    let name = tree.word(at);
    let (what, reasons) = match step.as_constant() {
        Some(number) if number == 0 || number < 0 && !nest.is_unsigned => {
            let definition = tree.span(tree.definition_of(at).at);
            (number.to_string(), vec![Reason::at(definition, prose!("`{} = {}`", name, number))])
        }
        Some(_) => return None,
        None => by_chain(view, found, id, nest, at).or_else(|| {
            let reasons =
                by_premises(view, id, nest, &step).or_else(|| by_formula(view, id, nest, at));
            Some(("never positive".into(), reasons?))
        })?,
    };
    let message = format!("the step `{name}` is {what}, and a loop's step must be positive");
    found.report(Finding::new(Code::StepNotPositive, tree.span(at), message).because(reasons));
    Some(())
}

/// The step has turned out to be a constant, as `%n - %n` does.
fn by_chain(
    view: &View<'_>,
    found: &Findings,
    id: OpId,
    nest: &Loop,
    step: At,
) -> Option<(String, Vec<Reason>)> {
    let (tree, definer) = (view.tree, view.knowledge.definer(id, step)?);
    let (number, reasons) = found.chains.constant_of(tree.value(step))?;
    // A larger number may wrap to a positive one in a narrow type.
    let is_negative = !nest.is_unsigned && number >> (nest.width.bits(32) - 1) == -1;
    (number == 0 || is_negative).then_some(())?;
    let text = prose!("`{}` is always `{}`", tree.word(step), number);
    let own = Reason::at(tree.span(tree.op(definer).name), text);
    Some((number.to_string(), reasons.iter().cloned().chain([own]).collect()))
}

fn by_premises(view: &mut View<'_>, id: OpId, nest: &Loop, step: &Expr) -> Option<Vec<Reason>> {
    let is_positive = if nest.is_unsigned { Pred::Ne } else { Pred::Sgt };
    let question = view.knowledge.premises_at(id, [step]);
    let proof = view.knowledge.rules_out(&question, &[holds(step, is_positive, &Expr::ZERO)])?;
    Some(view.knowledge.reasons(&question, proof.premises()))
}

/// Unlike the premises, a formula follows arithmetic that may wrap.
fn by_formula(view: &mut View<'_>, id: OpId, nest: &Loop, step: At) -> Option<Vec<Reason>> {
    let formulas = &mut view.knowledge.formulas;
    let (node, zero) = (formulas.read(id, step)?, formulas.graph.constant(0));
    let is_wrong = match nest.is_unsigned {
        true => formulas.graph.apply(Op::IsZero, &[node]),
        false => {
            let is_positive = formulas.graph.less(zero, node);
            formulas.graph.not(is_positive)
        }
    };
    formulas.outcome(id, is_wrong, Effort::Quick)?.then(|| formulas.reasons(id, &[node]))
}
