//! Values that are known by a range: the ids and counts of a GPU, and assumptions.

use crate::mlir::dialect::attributes::integers;
use crate::mlir::dialect::cursor::{Cursor, Read, require, understood};
use crate::mlir::dialect::record::{AttributeValue, Record};
use crate::mlir::dialect::{Declared, IdKind, Known, Semantics, Type, declared_range};
use crate::mlir::syntax::{At, OpId};

pub const AXES: &[&str] = &["x", "y", "z"];

/// What the `gpu` dialect promises where an operation has no `upper_bound`.
const MOST_IN_A_DIMENSION: i128 = u32::MAX as i128;
const MOST_LANES: i128 = 128;
/// A global id counts the threads of all blocks, so only its `index` limits it.
const MOST_IN_A_GRID: i128 = 1 << 63;

pub fn id(record: &Record<'_>) -> Read<Semantics> {
    let Known::Id(kind) = record.known() else { return understood(None) };
    let axis = match record.get("dimension").or_else(|| record.get("axis")) {
        Some(AttributeValue::Keywords(words)) => AXES.iter().position(|axis| *axis == words[0]),
        _ => None,
    };
    let is_index = understood(record.results[0].as_ref())?.ty == Type::INDEX;
    let bound = record.integer("upper_bound").map(i128::from).unwrap_or(match kind {
        IdKind::Lane => MOST_LANES,
        IdKind::Global => MOST_IN_A_GRID,
        _ if is_index => MOST_IN_A_DIMENSION,
        _ => i32::MAX.into(),
    });
    let bound = launched_by_xla(record, kind).map_or(bound, |size| size.min(bound));
    let is_count = i128::from(kind == IdKind::Count);
    let greatest = bound - 1 + is_count;
    let mut range = Declared { least: is_count, greatest, divisor: 1, at: record.name() };
    if let Some((size, at)) = axis.and_then(|axis| launch_size(record, axis))
        && size - 1 + is_count <= greatest
    {
        range = Declared { least: size * is_count, greatest: size - 1 + is_count, at, ..range };
    }
    Ok(Semantics::Id { range, kind, axis: axis.map(|axis| axis as u8) })
}

/// XLA gives each thread and block id the range from 0 to the last of its launch.
fn launched_by_xla(record: &Record<'_>, kind: IdKind) -> Option<i128> {
    matches!(kind, IdKind::Thread | IdKind::Block).then_some(())?;
    let declared = declared_range(record.tree, record.tree.result(record.id, 0)?)?;
    declared.greatest.checked_add(1).filter(|&size| declared.least == 0 && size > 0)
}

/// The size along an axis with which the function around an id says that it is launched.
fn launch_size(record: &Record<'_>, axis: usize) -> Option<(i128, At)> {
    let tree = record.tree;
    let name = match tree.op_name(record.id) {
        "gpu.thread_id" | "gpu.block_dim" => "gpu.known_block_size",
        "gpu.block_id" | "gpu.grid_dim" => "gpu.known_grid_size",
        _ => return None,
    };
    // Any other operation might launch a kernel of its own.
    let may_launch = |&id: &OpId| match tree.op(id).known {
        Known::Transparent => tree.op_name(id) == "gpu.launch",
        _ => tree.op(id).grammar.is_none(),
    };
    let function = tree.ancestors(record.id).find(may_launch)?;
    (tree.op(function).known == Known::Function).then_some(())?;
    let own = tree.attribute(function, &name[4..]).filter(|_| tree.op_name(function) == "gpu.func");
    let value = own.or_else(|| tree.attribute(function, name))?;
    let sizes = integers(&mut Cursor::new(tree, value.clone())).ok()?;
    (sizes.len() == AXES.len() && sizes[axis] > 0).then(|| (sizes[axis].into(), value.start - 2))
}

pub fn assumptions(record: &Record<'_>) -> Read<Semantics> {
    let Some(AttributeValue::Assumptions(ranges)) = record.get("assumptions") else {
        return understood(None);
    };
    require(ranges.len() == record.operands.len())?;
    let all = record.operands.iter().zip(ranges).map(|(operand, range)| {
        let Type::Integer(width) = operand.ty.as_ref()?.ty else { return None };
        Some((operand.at, Declared { at: operand.at, ..*range }, width))
    });
    understood(all.collect::<Option<_>>()).map(Semantics::Assume)
}

pub fn holds(record: &Record<'_>) -> Read<Semantics> {
    Ok(Semantics::Holds { condition: record.operand("condition")? })
}
