//! Checks that new integer operations, or a value that exists, refine an operation's result.

use super::{Checked, Reach, Refusal, SYMBOL_RULE, UNPROVED, UNREADABLE, read_back, require};
use crate::mlir::chain::literals;
use crate::mlir::decide::{by_formulas, by_linear_reasoning};
use crate::mlir::dialect::{IntegerType, Semantics};
use crate::mlir::facts::Lowered;
use crate::mlir::rewrite::Computation;
use crate::mlir::syntax::{OpId, Origin, Value};
use crate::mlir::view::View;
use crate::mlir::write::Patch;
use crate::prove::bits::{Proof, Term};

/// With the narrowest and the widest `index`.
pub type BitProofs = [Proof; 2];

pub(super) const MAY_CLASH: Refusal = Refusal("a name might mean another value there");

/// Gives no proofs where the linear prover or the formulas have decided a compare.
pub fn check(
    view: &mut View<'_>,
    id: OpId,
    by: &Computation,
    patch: &Patch,
) -> Checked<(Reach, Option<BitProofs>)> {
    let ty = view.integer_result(id).ok_or(UNREADABLE)?;
    if let Computation::Value(value, _) = *by {
        let original = view.lowered(id).ok_or(UNREADABLE)?;
        let terms = forwarded(view, id, ty, value, &original)?;
        return Ok((Reach::Scattered, Some(refines(view, &original, &terms)?)));
    }
    let body = read_back::operation(view.tree, id, &patch.edits)?;
    let mut after = View::new(&body, view.context);
    let last = body.tree.op_ids().last().ok_or(UNREADABLE)?;
    // Other items may define names of the top level.
    require(last == 0 || view.tree.op(id).region != 0, MAY_CLASH)?;
    require(body.tree.op_ids().all(|new| after.integer_result(new).is_some()), UNREADABLE)?;
    let new_type = after.integer_result(last).map(|ty| ty.text(&body.tree));
    require(new_type == Some(ty.text(view.tree)), UNREADABLE)?;

    let reach = Reach::Within(patch.span());
    let constant = match *body.semantics(last) {
        Semantics::Constant { value, .. } => Some(value),
        _ => None,
    };
    if let Some(value) = constant
        && by_linear_reasoning(view, id).result().or_else(|| by_formulas(view, id))
            == Some(value != 0)
    {
        return Ok((reach, None));
    }
    let original = view.lowered(id).ok_or(UNREADABLE)?;
    let terms = match constant {
        Some(value) => {
            view.knowledge.index_widths.map(|index| Term::int(ty.width.bits(index), value))
        }
        None => over_original(view, &original, &mut after, last)?,
    };
    Ok((reach, Some(refines(view, &original, &terms)?)))
}

/// The terms of the value or the constant of the original cone that has this name and this type.
fn terms_of(view: &View<'_>, original: &Lowered, name: &str, ty: &str) -> Checked<[Term; 2]> {
    let operands = &original.values[..original.values.len() - 1];
    let is_meant = |(value, own): &(Value, IntegerType)| {
        view.tree.name_of(*value) == name && own.text(view.tree) == ty
    };
    if let Some(index) = operands.iter().position(is_meant) {
        return Ok([0, 1].map(|width| original.cones[width].values[index].lanes[0].clone()));
    }
    let definitions = original.values.iter().map(|it| view.tree.definition(it.0));
    let results = definitions.filter(|it| matches!(it.origin, Origin::Result(_)));
    let constants = literals(view, results.map(|it| it.op));
    let literal = constants.iter().find(|it| is_meant(&(it.value, it.ty))).ok_or(UNREADABLE)?;
    Ok(view.knowledge.index_widths.map(|it| Term::int(literal.ty.width.bits(it), literal.number)))
}

fn forwarded(
    view: &View<'_>,
    id: OpId,
    ty: IntegerType,
    value: Value,
    original: &Lowered,
) -> Checked<[Term; 2]> {
    let tree = view.tree;
    check_forwarding(view, id, value)?;
    terms_of(view, original, &tree.name_of(value), &ty.text(tree))
}

/// Whether the uses of an operation's only result may name `value` instead.
pub fn check_forwarding(view: &View<'_>, id: OpId, value: Value) -> Checked<()> {
    let tree = view.tree;
    let result = tree.result(id, 0).ok_or(UNREADABLE)?;
    let is_sure = |value: Value| view.resolves_surely(tree.bare_name(tree.definition(value).at));
    require(tree.op(id).region != 0 && is_sure(value) && is_sure(result), MAY_CLASH)?;
    require(!view.symbol_rule().pins(tree, id), SYMBOL_RULE)
}

/// Lowers the new operations, with the original's terms for the values that they use.
fn over_original(
    view: &View<'_>,
    original: &Lowered,
    after: &mut View<'_>,
    last: OpId,
) -> Checked<[Term; 2]> {
    let new = after.lowered(last).ok_or(UNREADABLE)?;
    let mut leaves = Vec::new();
    for (index, &(value, ty)) in new.values.iter().enumerate() {
        let definition = after.tree.definition(value);
        // A cast that keeps the width is its operand's term.
        let is_cast = definition.origin != Origin::Free
            && matches!(after.body.semantics(definition.op), Semantics::Cast { .. });
        if new.cones[1].values[index].lanes[0].as_variable().is_some() && !is_cast {
            require(definition.origin == Origin::Free, UNREADABLE)?;
            let (name, ty) = (after.tree.name_of(value), ty.text(after.tree));
            leaves.push((index, terms_of(view, original, &name, &ty)?));
        }
    }
    Ok([0, 1].map(|width| {
        new.root(width).substitute(|term| {
            let is_leaf = |leaf: &&(usize, _)| new.cones[width].values[leaf.0].lanes[0] == *term;
            leaves.iter().find(is_leaf).map(|(_, terms)| terms[width].clone())
        })
    }))
}

fn refines(view: &View<'_>, original: &Lowered, terms: &[Term; 2]) -> Checked<BitProofs> {
    let at = |width: usize| {
        let facts = &original.cones[width].facts;
        let verdict = view.queries().refines(facts, original.root(width), &terms[width]);
        verdict.proof().ok_or(UNPROVED)
    };
    Ok([at(0)?, at(1)?])
}
