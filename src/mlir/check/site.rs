//! Checks changes to a map, a set or subscripts where one operation uses them.

use super::everywhere::same_points;
use super::{Checked, Reach, SYMBOL_RULE, UNPROVED, UNREADABLE, read_back, require};
use crate::affine::{Constraint, Expr, Extremum, Premise, Var};
use crate::mlir::dialect::{Known, Semantics};
use crate::mlir::facts::{Applied, MapOperand};
use crate::mlir::rewrite::Change;
use crate::mlir::site::{Combined, Site, is_symbol};
use crate::mlir::syntax::{OpId, Tree};
use crate::mlir::view::View;
use crate::mlir::write::Patch;
use crate::text::Span;

/// The list as it reads after the patch.
struct Replacement {
    /// Over the values of the original item.
    exprs: Vec<Expr>,
    constraints: Vec<Constraint>,
    /// An `affine.min` or `affine.max` has become an `affine.apply`.
    is_renamed: bool,
    has_other_operands: bool,
}

/// `change` and `is_composed` only say where to look. What is proved is the text of `patch`.
pub fn check(
    view: &mut View<'_>,
    site: Site,
    change: &Change,
    is_composed: bool,
    patch: &Patch,
) -> Checked<Reach> {
    let (tree, id) = (view.tree, site.op);
    let old = site.applied(view).ok_or(UNREADABLE)?;
    let list = list_span(tree, &old).ok_or(UNREADABLE)?;
    let name = tree.span(tree.op(id).name);
    require(patch.edits.iter().all(|it| list.encloses(it.span) || it.span == name), UNREADABLE)?;

    let (mut originals, mut operands) = (old.exprs.clone(), old.operands.to_vec());
    if let (&Change::Replace { index, .. }, true) = (change, is_composed) {
        let composed = view.knowledge.composed(&old.exprs[index], true);
        originals[index] = composed.expr;
        operands.extend(composed.operands);
    }
    let new = read(view, site, &old, &operands, patch)?;
    if new.is_renamed || new.has_other_operands {
        let rule = view.symbol_rule();
        let is_refused = |it: &MapOperand| is_symbol(it.var) && rule.may_be_dimension(tree, it.at);
        require(!rule.pins(tree, id), SYMBOL_RULE)?;
        require(!new.is_renamed || !old.operands.iter().any(is_refused), SYMBOL_RULE)?;
    }

    match (site.combined(view), change) {
        (Combined::AsCondition, _) => condition(view, id, &old, &new.constraints)?,
        (Combined::As(which), Change::Remove { indices }) => {
            let kept = old.exprs.iter().enumerate().filter(|(index, _)| !indices.contains(index));
            require(!new.exprs.is_empty() && kept.map(|it| it.1).eq(&new.exprs), UNREADABLE)?;
            for &index in indices {
                never_wins(view, id, &old, which, &old.exprs[index], &new.exprs)?;
            }
        }
        _ => {
            require(old.exprs.len() == new.exprs.len(), UNREADABLE)?;
            for ((own, original), after) in old.exprs.iter().zip(&originals).zip(&new.exprs) {
                if own != after {
                    refines(view, id, original, after)?;
                }
            }
        }
    }
    // A subscript's first use gives a value its role, so a new operand bears on the whole list.
    let is_local = matches!(change, Change::Replace { .. }) && !is_composed;
    Ok(Reach::Within(if is_local { patch.span() } else { list.join(patch.span()) }))
}

/// The map or its alias, with the operands where they follow it; or the subscripts.
fn list_span(tree: &Tree, applied: &Applied) -> Option<Span> {
    let Some(used) = &applied.application else {
        return Some(applied.source.as_ref()?.written().span);
    };
    let end = used.list.as_ref().map_or(tree.type_at(used.map).end, |list| list.end);
    Some(tree.span_of(used.map..end))
}

/// Reads the list back. It may name only `operands`, and as a symbol only one that was a symbol.
fn read(
    view: &View<'_>,
    site: Site,
    old: &Applied,
    operands: &[MapOperand],
    patch: &Patch,
) -> Checked<Replacement> {
    let body = read_back::operation(view.tree, site.op, &patch.edits)?;
    let (mut after, moved) = (View::new(&body, view.context), Site { op: 0, ..site });
    let new = moved.applied(&mut after).ok_or(UNREADABLE)?;
    let is_renamed = body.tree.op_name(0) != view.tree.op_name(site.op);
    let is_apply_of_one = body.tree.op(0).known == Known::Apply && new.exprs.len() == 1;
    let was_extremum = matches!(view.body.semantics(site.op), Semantics::Extreme(..));
    require(
        body.tree.ops.len() == 1 && (!is_renamed || was_extremum && is_apply_of_one),
        UNREADABLE,
    )?;

    let named = |name: String| operands.iter().filter(move |it| view.tree.word(it.at) == name);
    let word = |operand: &MapOperand| body.tree.word(operand.at).to_owned();
    for operand in &new.operands {
        let mut roles = named(word(operand)).map(|old| is_symbol(old.var));
        require(roles.any(|was_symbol| was_symbol || !is_symbol(operand.var)), UNREADABLE)?;
    }
    let original = |var: Var| {
        let value = after.knowledge.number(var).value;
        let mut tokens = body.tree.own_tokens(0).filter(|&at| body.tree.is_use(at));
        let at = tokens.find(|&at| body.tree.value(at) == value)?;
        Some(named(body.tree.word(at).to_owned()).next()?.expr.clone())
    };
    let translated = |expr: &Expr| {
        let known: Option<Vec<_>> =
            expr.vars().into_iter().map(|it| Some((it, original(it)?))).collect();
        let known = known?;
        let find = |var| known.iter().find(|it| it.0 == var).map_or(Expr::ZERO, |it| it.1.clone());
        Some(expr.substitute(&mut { find }))
    };
    let exprs: Vec<Expr> =
        new.exprs.iter().map(translated).collect::<Option<_>>().ok_or(UNREADABLE)?;
    let relations = new.constraints().into_iter().zip(&exprs);
    let constraints = relations.map(|(it, expr)| Constraint { expr: expr.clone(), ..it }).collect();
    let old_words = old.operands.iter().map(|operand| view.tree.word(operand.at));
    let has_other_operands = !old_words.eq(new.operands.iter().map(|it| body.tree.word(it.at)));
    Ok(Replacement { exprs, constraints, is_renamed, has_other_operands })
}

fn refines(view: &mut View<'_>, id: OpId, original: &Expr, after: &Expr) -> Checked<()> {
    // Premises help only with divisions, and without them the question recurs more often.
    let mut question = match original.has_division() {
        true => view.knowledge.premises_at(id, [original]),
        false => Default::default(),
    };
    [original, after].into_iter().for_each(|expr| question.mention(expr));
    let premises = view.knowledge.premises(&question, &[]);
    let (original, after) = (question.inward(original), question.inward(after));
    view.queries().affine_refines(&premises, &original, &after).map(drop).ok_or(UNPROVED)
}

fn never_wins(
    view: &mut View<'_>,
    id: OpId,
    old: &Applied,
    which: Extremum,
    loser: &Expr,
    rivals: &[Expr],
) -> Checked<()> {
    let question = view.knowledge.premises_at(id, &old.exprs);
    let wins = Premise::all(rivals.iter().flat_map(|rival| which.prefers(rival, loser).denials()));
    view.knowledge.rules_out(&question, &[wins]).map(drop).ok_or(UNPROVED)
}

/// Checks that `after`, over values, holds exactly where the condition of the `affine.if` does.
pub fn condition(
    view: &mut View<'_>,
    id: OpId,
    old: &Applied,
    after: &[Constraint],
) -> Checked<()> {
    let mut question = view.knowledge.premises_at(id, &old.exprs);
    after.iter().for_each(|constraint| question.mention(&constraint.expr));
    let inward = |all: &[Constraint]| -> Vec<Constraint> {
        all.iter().map(|it| Constraint { expr: question.inward(&it.expr), ..*it }).collect()
    };
    let premises = view.knowledge.premises(&question, &[]);
    same_points(view.queries(), &premises, &inward(&old.constraints()), &inward(after))
}
