//! A definition must come before its uses on every path.

use rustc_hash::FxHashMap;

use super::invalid;
use crate::flow::BlockId;
use crate::mlir::blocks::Blocks;
use crate::mlir::dialect::Known;
use crate::mlir::syntax::{At, Kind, OpId, Origin, RegionId, Tree};
use crate::report::{Finding, Reason, prose};

/// Each flaw comes with the operation that has the use.
pub fn check(tree: &Tree) -> Vec<(OpId, Finding)> {
    let mut branching: FxHashMap<RegionId, Option<Blocks>> = FxHashMap::default();
    for label in &tree.labels {
        if label.tokens.start != tree.region(label.region).content.start {
            branching.entry(label.region).or_insert_with(|| Blocks::of(tree, label.region));
        }
    }
    let mut flaws = Vec::new();
    for (at, token) in (0..).zip(&tree.tokens).filter(|it| it.1.kind == Kind::Value) {
        let definition = &tree.definitions[token.link as usize];
        let is_early = matches!(definition.origin, Origin::Result(_))
            && at < tree.op(definition.op).end
            && at != definition.at;
        match branching.get(&definition.region) {
            None if is_early => flaws.extend(flaw(tree, at, None, true)),
            Some(Some(blocks)) if at != definition.at => {
                flaws.extend(flaw(tree, at, Some(blocks), is_early));
            }
            _ => {}
        }
    }
    flaws
}

/// `blocks` are those of the definition's region, if it has several.
fn flaw(tree: &Tree, at: At, blocks: Option<&Blocks>, is_early: bool) -> Option<(OpId, Finding)> {
    let (definition, user, name) = (tree.definition_of(at), tree.op_at(at)?, tree.bare_name(at));
    let (defining, using) = blocks.map_or((BlockId(0), BlockId(0)), |blocks| {
        let after = blocks.all[1..].partition_point(|block| block.label < Some(definition.at));
        (BlockId(after as u32), blocks.of_op(user))
    });
    let message = match blocks {
        // MLIR does not look into a block that cannot be reached.
        Some(blocks) if !blocks.flow.is_reachable(using) => return None,
        Some(blocks) if defining != using && !blocks.flow.dominates(defining, using) => {
            format!("`{name}` is not defined on every path to this use")
        }
        _ if defining != using || !is_early => return None,
        _ if at > definition.at => format!("`{name}` is used by the operation that defines it"),
        _ => format!("`{name}` is used before its definition"),
    };
    // The operations of a module, and of some dialects, have no order.
    let owner = tree.ops.get(tree.region(definition.region).owner as usize).map(|op| op.known)?;
    let is_ordered = !matches!(owner, Known::Module | Known::Unknown)
        && tree.is_core(tree.region(definition.region).owner);
    let mut inner = tree.ancestors(user).take_while(|&id| tree.op(id).region != definition.region);
    let is_sure = is_ordered
        && inner.all(|id| tree.op(id).is_in_entry_block)
        && (tree.op(user).known != Known::Unknown || tree.is_generic(user))
        && tree.resolves_certainly(at);
    let reason = Reason::at(tree.span(definition.at), prose!("`{}` is defined here", name));
    is_sure.then(|| (user, invalid(tree, at, message).because([reason])))
}
