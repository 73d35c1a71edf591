//! The signature of the call around the cursor.

use crate::mlir::Context;
use crate::mlir::dialect::{FunctionType, Type};
use crate::mlir::names::definer;
use crate::mlir::syntax::{At, Kind, Tree};
use crate::report::Callee;

/// A call whose arguments are still open.
struct OpenCall<'a> {
    symbol: At,
    /// That of the function, with the types of its parameters.
    tree: &'a Tree,
    inputs: Vec<At>,
    position: usize,
}

pub fn callee(tree: &Tree, context: &Context<'_>, offset: u32) -> Option<Callee> {
    let OpenCall { symbol, tree: other, inputs, position } = open_call(tree, context, offset)?;
    let parameter = |at: At| {
        let is_named = other.is_mark(at - 1, b':') && other.kind(at - 2) == Kind::Value;
        other.one_line(if is_named { at - 2 } else { at }..other.type_at(at).end)
    };
    Some(Callee {
        head: tree.word(symbol).into(),
        parameters: inputs.into_iter().map(parameter).collect(),
        active: position,
        about: "",
    })
}

/// The type of the parameter for which an argument is being typed.
pub fn parameter_type(tree: &Tree, context: &Context<'_>, offset: u32) -> Option<Type> {
    let call = open_call(tree, context, offset)?;
    Some(Type::at(call.tree, *call.inputs.get(call.position)?))
}

fn open_call<'a>(tree: &'a Tree, context: &'a Context<'a>, offset: u32) -> Option<OpenCall<'a>> {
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
    Some(OpenCall {
        symbol: open - 1,
        tree: other,
        inputs: FunctionType::of(other, function)?.inputs,
        position: tree.outermost(open + 1..last + 1).filter(|&at| tree.is_mark(at, b',')).count(),
    })
}
