//! What a verified record says, and the rules that a signature cannot express. Nothing here depends
//! on the form that the operation is written in.

pub mod accesses;
pub mod arithmetic;
pub mod control;
pub mod ids;
pub mod linalg;
pub mod maps;
pub mod shapes;
pub mod vectors;

use super::Semantics;
use super::cursor::{Read, require};
use super::record::Record;
use crate::mlir::syntax::At;

/// The operation is verified and gives its values their types, but no fact follows from it.
pub fn opaque(_: &Record<'_>) -> Read<Semantics> {
    Ok(Semantics::Opaque)
}

pub fn same(record: &Record<'_>) -> Read<Semantics> {
    operands(record).map(|[operand]| Semantics::Same { operand })
}

fn operands<const N: usize>(record: &Record<'_>) -> Read<[At; N]> {
    require(record.operands.len() == N)?;
    Ok(std::array::from_fn(|index| record.operands[index].at))
}
