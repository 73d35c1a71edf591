//! The ids and sizes of `gpu.launch`. The rest of that operation has no bearing on them.

use super::attributes::integers;
use super::cursor::{Cursor, Read, require, understood};
use super::typing::{Stated, Typing};
use super::{LaunchAxis, Semantics, Type};
use crate::mlir::syntax::{At, Kind, OpId, Tree};

/// Three of the grid, and three of a block.
const AXES: usize = 6;

pub fn read(tree: &Tree, id: OpId, typing: &mut Typing<'_>) -> Read<Semantics> {
    require(tree.op(id).regions.len() == 1)?;
    let axes = if tree.is_generic(id) { generic(tree, id)? } else { custom(tree, id)? };
    require(axes.len() == AXES)?;
    let index = Stated { ty: Type::INDEX, at: tree.op(id).name };
    for at in axes.iter().flat_map(|axis| [axis.id, axis.count, axis.size]) {
        typing.unify(at, tree.value(at), &index)?;
    }
    Ok(Semantics::Launch(axes))
}

/// `blocks(%x, %y, %z) in (%a = %m, %b = %n, %c = %k)`, and the same for `threads`.
fn custom(tree: &Tree, id: OpId) -> Read<Vec<LaunchAxis>> {
    let (header, mut axes) = (tree.header(id), Vec::new());
    for word in ["blocks", "threads"] {
        let start = understood(tree.outermost(header.clone()).find(|&at| tree.is_word(at, word)))?;
        let mut cursor = Cursor::new(tree, start + 1..header.end);
        let ids = values(tree, cursor.group(b'(')?);
        cursor.expect_word("`in`")?;
        let sizes = values(tree, cursor.group(b'(')?);
        require(ids.len() == AXES / 2 && sizes.len() == AXES)?;
        for (&id, &[count, size]) in ids.iter().zip(sizes.as_chunks().0) {
            require(!tree.is_use(id) && !tree.is_use(count) && tree.is_use(size))?;
            axes.push(LaunchAxis { id, count, size });
        }
    }
    Ok(axes)
}

/// The sizes follow the tokens that an asynchronous launch waits for.
fn generic(tree: &Tree, id: OpId) -> Read<Vec<LaunchAxis>> {
    let op = tree.op(id);
    let operands = values(tree, Cursor::new(tree, op.name + 1..op.end).group(b'(')?);
    let names = ["operandSegmentSizes", "operand_segment_sizes"];
    let tokens = match names.into_iter().find_map(|name| tree.attribute(id, name)) {
        Some(segments) => *understood(integers(&mut Cursor::new(tree, segments))?.first())?,
        None => 0,
    };
    let sizes = understood(usize::try_from(tokens).ok().and_then(|it| operands.get(it..)))?;
    let arguments = tree.entry_arguments(op.regions[0]);
    let (ids, counts) = understood(arguments.split_at_checked(AXES))?;
    let axis = |((&id, &count), &size)| LaunchAxis { id, count, size };
    Ok(ids.iter().zip(counts).zip(sizes).map(axis).collect())
}

fn values(tree: &Tree, tokens: std::ops::Range<At>) -> Vec<At> {
    tokens.filter(|&at| tree.kind(at) == Kind::Value).collect()
}
