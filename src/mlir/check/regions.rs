//! Checks rewrites that take away a branch or a loop.

use super::{Checked, Refusal, SYMBOL_RULE, UNPROVED, UNREADABLE, require, site};
use crate::affine::{Constraint, Expr};
use crate::mlir::decide::never_runs;
use crate::mlir::dialect::Form;
use crate::mlir::site::Site;
use crate::mlir::syntax::{At, OpId};
use crate::mlir::view::View;
use crate::mlir::write::branch;

pub fn check_branch(view: &mut View<'_>, id: OpId, outcome: bool) -> Checked<()> {
    require(matches!(view.body.form(id), Form::AffineIf(_)), UNREADABLE)?;
    check_removal(view, id)?;
    let tree = view.tree;
    let later = tree.op(id).end..tree.region(tree.op(id).region).content.end;
    let clashes = |at: At| {
        let same = view.definitions_named(tree.bare_name(at));
        let next = same.get(same.partition_point(|&other| other < later.start));
        next.is_some_and(|other| later.contains(other))
    };
    // Other items may define names of the top level.
    let is_top_level = tree.op(id).region == 0;
    for inner in branch(tree, id, outcome) {
        let is_free = !is_top_level && !tree.results(inner).any(clashes);
        require(is_free && tree.op(inner).is_in_entry_block, Refusal("a name would clash"))?;
        require(!view.symbol_rule().pins(tree, inner), SYMBOL_RULE)?;
    }
    let old = Site::only(id).applied(view).ok_or(UNREADABLE)?;
    site::condition(view, id, &old, &[Constraint::equal(Expr::from(i64::from(!outcome)), 0)])
}

pub fn check_loop(view: &mut View<'_>, id: OpId, counter: usize) -> Checked<()> {
    let Form::Loop(nest) = view.body.form(id) else { return Err(UNREADABLE) };
    check_removal(view, id)?;
    let bounds = view.knowledge.bounds(id, nest, &nest.counters[counter]).ok_or(UNREADABLE)?;
    never_runs(view, id, &bounds).map(drop).ok_or(UNPROVED)
}

/// An operation can be taken out if it has no result, and its block keeps a terminator.
fn check_removal(view: &View<'_>, id: OpId) -> Checked<()> {
    let tree = view.tree;
    let has_result = tree.results(id).next().is_some()
        || !tree.is_generic(id) && tree.outermost(tree.header(id)).any(|at| tree.word(at) == "->");
    require(!has_result, Refusal("the operation has results"))?;
    let is_followed = tree.op(id).end < tree.region(tree.op(id).region).content.end;
    let implies_terminator = |outer| !tree.is_generic(outer) && tree.op(outer).known.has_body();
    let stays_whole = tree.parent(id).is_some_and(|outer| is_followed || implies_terminator(outer));
    require(stays_whole, Refusal("its block would have no terminator"))?;
    // An operation around it may lose its side effects, and its results become symbols.
    require(!tree.ancestors(id).any(|outer| view.symbol_rule().pins(tree, outer)), SYMBOL_RULE)
}
