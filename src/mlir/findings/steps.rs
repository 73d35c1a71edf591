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
use crate::mlir::dialect::{Counter, Loop, Operand};
use crate::mlir::facts::holds;
use crate::mlir::syntax::OpId;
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
    let is_positive = if nest.is_unsigned { Pred::Ne } else { Pred::Sgt };
    let question = knowledge.premises_at(id, [&step]);
    let proof = knowledge.rules_out(&question, &[holds(&step, is_positive, &Expr::ZERO)])?;
    let name = tree.word(at);
    let (what, reasons) = match step.as_constant() {
        Some(number) => {
            let definition = tree.span(tree.definition_of(at).at);
            (number.to_string(), vec![Reason::at(definition, prose!("`{} = {}`", name, number))])
        }
        None => ("never positive".into(), knowledge.reasons(&question, proof.premises())),
    };
    let message = format!("the step `{name}` is {what}, and a loop's step must be positive");
    found.report(Finding::new(Code::StepNotPositive, tree.span(at), message).because(reasons));
    Some(())
}
