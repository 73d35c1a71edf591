//! The signature of the call around the cursor.

use crate::mlir::Context;
use crate::mlir::dialect::FunctionType;
use crate::mlir::names::definer;
use crate::mlir::syntax::{At, Kind, Tree};
use crate::report::Callee;

pub fn callee(tree: &Tree, context: &Context<'_>, offset: u32) -> Option<Callee> {
    let last = tree.first_token_from(offset).checked_sub(1)?;
    let is_in_comment = tree.comments.iter().any(|it| it.start < offset && offset <= it.end);
    let id = tree.op_at(last).filter(|&id| tree.signature(id).is_none() && !is_in_comment)?;
    let is_open = |at: At| match tree.kind(at) {
        Kind::Open(b'(') => tree.after(at) > last + 1,
        kind => kind == Kind::Mark(b'('),
    };
    let mut own = tree.outermost(tree.op(id).name + 1..last + 1);
    let open = own.find(|&at| is_open(at) && tree.kind(at - 1) == Kind::Symbol)?;
    let (other, function) = definer(tree, context, open - 1)?;
    let parameter = |at: At| {
        let is_named = other.is_mark(at - 1, b':') && other.kind(at - 2) == Kind::Value;
        other.one_line(if is_named { at - 2 } else { at }..other.type_at(at).end)
    };
    Some(Callee {
        head: tree.word(open - 1).into(),
        parameters: FunctionType::of(other, function)?.inputs.into_iter().map(parameter).collect(),
        active: tree.outermost(open + 1..last + 1).filter(|&at| tree.is_mark(at, b',')).count(),
        about: "",
    })
}
