//! Checks rewrites that take away a branch or a loop.

use super::{Checked, Refusal, SYMBOL_RULE, UNPROVED, UNREADABLE, require, site};
use crate::affine::{Constraint, Expr};
use crate::mlir::decide::never_runs;
use crate::mlir::dialect::Semantics;
use crate::mlir::site::Site;
use crate::mlir::syntax::{At, Kind, OpId, Tree};
use crate::mlir::view::View;
use crate::mlir::write::branch;

const MAY_JOIN: Refusal = Refusal("an operation might take the next result for its operand");

pub fn check_branch(view: &mut View<'_>, id: OpId, outcome: bool) -> Checked<()> {
    require(matches!(view.body.semantics(id), Semantics::AffineIf(_)), UNREADABLE)?;
    check_removal(view, id)?;
    let tree = view.tree;
    let later = tree.op(id).end..tree.region(tree.op(id).region).content.end;
    let clashes = |at: At| {
        let same = view.definitions_named(tree.bare_name(at));
        let next = same.get(same.partition_point(|&other| other < later.start));
        next.is_some_and(|other| later.contains(other)) || !view.resolves_surely(tree.bare_name(at))
    };
    // Other items may define names of the top level.
    let is_top_level = tree.op(id).region == 0;
    let kept = branch(tree, id, outcome);
    require(kept.last().is_none_or(|&last| has_sure_end(tree, last)), MAY_JOIN)?;
    for inner in kept {
        let is_free = !is_top_level && !tree.results(inner).any(clashes);
        require(is_free && tree.op(inner).is_in_entry_block, Refusal("a name would clash"))?;
        require(!view.symbol_rule().pins(tree, inner), SYMBOL_RULE)?;
    }
    let old = Site::only(id).applied(view).ok_or(UNREADABLE)?;
    site::condition(view, id, &old, &[Constraint::equal(Expr::from(i64::from(!outcome)), 0)])
}

pub fn check_loop(view: &mut View<'_>, id: OpId, counter: usize) -> Checked<()> {
    let Semantics::Loop(nest) = view.body.semantics(id) else { return Err(UNREADABLE) };
    check_removal(view, id)?;
    let bounds = view.knowledge.bounds(id, nest, &nest.counters[counter]).ok_or(UNREADABLE)?;
    never_runs(view, id, &bounds).map(drop).ok_or(UNPROVED)
}

/// An operation can be taken out if it has no result, and its block keeps a terminator.
pub fn check_removal(view: &View<'_>, id: OpId) -> Checked<()> {
    let tree = view.tree;
    let has_result = tree.results(id).next().is_some()
        || !tree.is_generic(id) && tree.outermost(tree.header(id)).any(|at| tree.word(at) == "->");
    require(!has_result, Refusal("the operation has results"))?;
    check_gap(view, id)
}

/// The rules that an operation which is taken out may break around it.
pub fn check_gap(view: &View<'_>, id: OpId) -> Checked<()> {
    let tree = view.tree;
    let is_followed = tree.op(id).end < tree.region(tree.op(id).region).content.end;
    let implies_terminator = |outer| !tree.is_generic(outer) && tree.op(outer).known.has_body();
    let stays_whole = tree.parent(id).is_some_and(|outer| is_followed || implies_terminator(outer));
    require(stays_whole, Refusal("its block would have no terminator"))?;
    let before =
        tree.op_at(tree.op(id).first - 1).filter(|&it| tree.op(it).end == tree.op(id).first);
    require(before.is_none_or(|it| has_sure_end(tree, it)), MAY_JOIN)?;
    require(!view.symbol_rule().pins_from_outside(tree, id), SYMBOL_RULE)
}

/// False for an operation that may go on with an optional operand, as a bare `vector.print` does.
fn has_sure_end(tree: &Tree, id: OpId) -> bool {
    let op = tree.op(id);
    let has_type = tree.outermost(op.name..op.end).any(|at| tree.is_mark(at, b':'));
    has_type || tree.kind(op.end - 1) != Kind::Word
}
