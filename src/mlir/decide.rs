//! Whether a compare or a mask has one result, whether a loop runs, and what an expression comes to. Findings,
//! hovers and the checker all ask here, and the query service answers each question once.

use super::dialect::{Known, Semantics, Width};
use super::facts::{Bounds, MapOperand, PremiseSet, holds};
use super::site::{is_symbol, operand_for};
use super::syntax::OpId;
use super::view::View;
use crate::affine::{Expr, Proof, Simplified, Var};
use crate::formula::Effort;
use crate::prove::Verdict;
use crate::prove::bits::Pred;
use crate::report::{Prose, Reason};

/// What linear reasoning says of a compare.
pub enum Linear {
    /// The proof's premises are those of the question.
    Always(bool, Box<PremiseSet>, Proof),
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
    let &Semantics::Compare { pred, operands, ty } = view.body.semantics(id) else {
        return Linear::Open;
    };
    let knowledge = &mut view.knowledge;
    let [left, right] = &operands.map(|at| knowledge.read(id, at, ty.width));
    let question = knowledge.premises_at(id, [left, right]);
    let is_free = |operand: &Expr| operand.as_var().is_some_and(|var| !question.constrains(var));
    if left != right && (is_free(left) || is_free(right)) {
        return Linear::Open;
    }
    let samples = knowledge.samples(&question);
    let mut is_reachable = !samples.is_empty();
    for (result, denial) in [(true, pred.inverse()), (false, pred)] {
        let claim = holds(left, denial, right);
        if samples.iter().any(|sample| sample.meets(&claim)) {
            continue;
        }
        match knowledge.refute(&question, &[claim]) {
            Verdict::Proved(proof)
                if is_reachable || !knowledge.refute(&question, &[]).is_proved() =>
            {
                return Linear::Always(result, Box::new(question), proof);
            }
            Verdict::Proved(_) => return Linear::Unreachable,
            Verdict::Refuted(_) => is_reachable = true,
            Verdict::Unknown(_) => {}
        }
    }
    let is_unreachable = !is_reachable && knowledge.refute(&question, &[]).is_proved();
    if is_unreachable { Linear::Unreachable } else { Linear::Open }
}

/// A proof that no value lies within the bounds, with the question whose premises it uses.
pub fn never_runs(view: &mut View<'_>, id: OpId, bounds: &Bounds) -> Option<(PremiseSet, Proof)> {
    let knowledge = &mut view.knowledge;
    if knowledge.ends(bounds).is_some_and(|(first, end)| first.high() < end.low()) {
        return None;
    }
    let question = knowledge.premises_at(id, bounds.lower.iter().chain(&bounds.upper));
    let below =
        |lower| bounds.upper.iter().map(move |upper| holds(lower, Pred::less(bounds.sign), upper));
    let runs: Vec<_> = bounds.lower.iter().flat_map(below).collect();
    let proof = knowledge.rules_out(&question, &runs)?;
    Some((question, proof))
}

/// A form that holds at one operation.
pub struct Here {
    /// Over values.
    pub expr: Expr,
    pub simplified: Simplified,
    pub reasons: Vec<Reason>,
    pub assumptions: Vec<Prose>,
}

/// The simplest form of `expr` where `id` runs. It may use `operands`, in their roles.
pub fn simplest_here(
    view: &mut View<'_>,
    id: OpId,
    expr: &Expr,
    operands: &[MapOperand],
) -> Option<Here> {
    // Premises help only with divisions.
    let question = if expr.has_division() {
        view.knowledge.premises_at(id, [expr])
    } else {
        Default::default()
    };
    simplest_under(view, question, expr, operands)
}

pub fn simplest_under(
    view: &View<'_>,
    mut question: PremiseSet,
    expr: &Expr,
    operands: &[MapOperand],
) -> Option<Here> {
    let (queries, knowledge) = (view.queries(), &view.knowledge);
    question.mention(expr);
    if knowledge.cannot_simplify(&question, expr) {
        return None;
    }
    let role = |var: Var| operand_for(operands, var).map(|operand| operand.var);
    let usable: Vec<Var> =
        question.vars().iter().copied().filter(|&it| role(it).is_some()).collect();
    question.symbols =
        usable.iter().copied().filter(|&it| role(it).is_some_and(is_symbol)).collect();
    let usable: Vec<Var> = usable.into_iter().map(|var| question.local(var)).collect();
    let premises = knowledge.premises(&question, &[]);
    let simplified = queries.affine_simplify(&premises, &question.inward(expr), &usable)?;
    let name = |var: Var| knowledge.show(&question.outward(&var.into()));
    Some(Here {
        expr: question.outward(simplified.expr()),
        reasons: knowledge.reasons(&question, simplified.proof().premises()),
        assumptions: simplified.assumptions(&name).collect(),
        simplified,
    })
}

/// What the formulas of its operands say of a compare, or of an operation on conditions.
pub fn by_formulas(view: &mut View<'_>, id: OpId) -> Option<bool> {
    let tree = view.tree;
    let (operands, compares_lanes) = match *view.body.semantics(id) {
        Semantics::Compare { operands, ty, .. } => (operands, ty.shaped.is_some()),
        Semantics::Binary { operands, ty, .. } if ty.width == Width::Bits(1) => (operands, false),
        _ => return None,
    };
    // The other provers have seen all that is known of a parameter.
    let is_parameter = |at| {
        let definition = tree.definition_of(at);
        let owner = tree.ops.get(definition.op as usize).filter(|op| op.known == Known::Function);
        owner.is_some() && definition.at < tree.op(tree.region(definition.region).ops.start).first
    };
    let effort = match compares_lanes {
        false if operands.into_iter().any(is_parameter) => return None,
        false => Effort::Quick,
        true => Effort::Full,
    };
    let formulas = &mut view.knowledge.formulas;
    let condition = formulas.value(tree.result(id, 0)?)?;
    formulas.outcome(id, condition, effort)
}

/// Whether the mask that an operation makes or applies is always full, or always empty.
pub fn decided_mask(view: &mut View<'_>, id: OpId) -> Option<bool> {
    let formulas = &mut view.knowledge.formulas;
    let mask = match view.body.semantics(id) {
        Semantics::Mask { .. } => formulas.value(view.tree.result(id, 0)?)?,
        semantics => formulas.read(id, semantics.mask()?)?,
    };
    formulas.outcome(id, mask, Effort::Full)
}

/// The facts behind the answer of `decided_mask`.
pub fn mask_reasons(view: &mut View<'_>, id: OpId) -> Vec<Reason> {
    let maker = view.body.semantics(id).mask().and_then(|at| view.knowledge.definer(id, at));
    view.knowledge.formulas.operand_reasons(maker.unwrap_or(id), id)
}
