//! Whether a compare has one result, and whether a loop runs. Findings, hovers and the checker all
//! ask here, and the query service answers each question once.

use super::dialect::Form;
use super::facts::{Bounds, Question, holds};
use super::syntax::OpId;
use super::view::View;
use crate::affine::{Expr, Proof};
use crate::prove::bits::Pred;

/// What linear reasoning says of a compare.
pub enum Linear {
    /// The proof's premises are those of the question.
    Always(bool, Question, Proof),
    /// The premises contradict each other.
    Unreachable,
    Open,
}

impl Linear {
    pub fn result(&self) -> Option<bool> {
        if let Self::Always(result, ..) = *self { Some(result) } else { None }
    }
}

pub fn by_linear_reasoning(view: &mut View<'_>, id: OpId) -> Linear {
    let &Form::Compare { pred, operands, ty } = view.body.form(id) else { return Linear::Open };
    let knowledge = &mut view.knowledge;
    let [left, right] = &operands.map(|at| knowledge.read(id, at, ty.width));
    let question = knowledge.question(id, [left, right]);
    let is_free = |operand: &Expr| operand.as_var().is_some_and(|var| !question.constrains(var));
    if left != right && (is_free(left) || is_free(right)) {
        return Linear::Open;
    }
    for (result, denial) in [(true, pred.inverse()), (false, pred)] {
        if let Some(proof) = knowledge.rules_out(&question, &[holds(left, denial, right)]) {
            return Linear::Always(result, question, proof);
        }
    }
    if knowledge.refute(&question, &[]).is_proved() { Linear::Unreachable } else { Linear::Open }
}

/// A proof that no value lies within the bounds, with the question whose premises it uses.
pub fn never_runs(view: &mut View<'_>, id: OpId, bounds: &Bounds) -> Option<(Question, Proof)> {
    let knowledge = &mut view.knowledge;
    if knowledge.ends(bounds).is_some_and(|(first, end)| first.high() < end.low()) {
        return None;
    }
    let question = knowledge.question(id, bounds.lower.iter().chain(&bounds.upper));
    let below =
        |lower| bounds.upper.iter().map(move |upper| holds(lower, Pred::less(bounds.sign), upper));
    let runs: Vec<_> = bounds.lower.iter().flat_map(below).collect();
    let proof = knowledge.rules_out(&question, &runs)?;
    Some((question, proof))
}
