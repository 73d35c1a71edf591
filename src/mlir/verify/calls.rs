//! A call must have the type of its function, and `memref.get_global` that of its global.

use std::sync::Arc;

use crate::mlir::Context;
use crate::mlir::body::Body;
use crate::mlir::dialect::{FunctionType, Known, Type, counted};
use crate::mlir::names::{definer_in, referenced_symbol, symbol_spelling};
use crate::mlir::syntax::{At, OpId, Tree};
use crate::report::{Code, Finding, Place, Reason, prose};

pub fn check(body: &Arc<Body>, context: &Context<'_>, id: OpId) -> Option<Finding> {
    let tree = &body.tree;
    let may_be_table = |outer| matches!(tree.op(outer).known, Known::Unknown | Known::Module);
    let symbol = referenced_symbol(tree, id).filter(|_| !tree.ancestors(id).any(may_be_table))?;
    let name = Some(symbol_spelling(tree.word(symbol)));
    let name = name.filter(|_| !tree.is_nested_reference(symbol + 3))?;
    let other = &context.lookup(&name)?.item.body.tree;
    let definer = definer_in(other, 0, &name)?;
    let (at, message) = match (tree.qualified_name(id), other.op_name(definer)) {
        ("func.call", "func.func") => {
            let open = type_after_colon(tree, id)?;
            let (found, expected) =
                (FunctionType::at(tree, open)?, FunctionType::of(other, definer)?);
            // Only the header of another item may decide anything.
            let mut all = expected.inputs.iter().chain(&expected.results);
            all.all(|&at| at < other.header(definer).end).then_some(())?;
            let compare = |found: &[At], expected: &[At], what, list: At| {
                if found.len() != expected.len() {
                    let count = counted(expected.len(), what);
                    return Some((
                        list,
                        format!("expected {count} for `{name}`, found {}", found.len()),
                    ));
                }
                let mut pairs = found.iter().zip(expected);
                pairs.find_map(|(&at, &expected)| {
                    differs(tree, at, &Type::at(other, expected), &name)
                })
            };
            compare(&found.inputs, &expected.inputs, ["argument", "arguments"], symbol).or_else(
                || {
                    compare(
                        &found.results,
                        &expected.results,
                        ["result", "results"],
                        tree.after(open),
                    )
                },
            )?
        }
        ("memref.get_global", "memref.global")
            if !tree.is_generic(id) && !other.is_generic(definer) =>
        {
            let expected = Type::at(other, type_after_colon(other, definer)?);
            differs(tree, type_after_colon(tree, id)?, &expected, &name)?
        }
        _ => return None,
    };
    let reason =
        Reason { text: prose!("`{}` is declared here", name), place: Place::Definition(name) };
    let span = if tree.starts_type(at) { tree.span_of(tree.type_at(at)) } else { tree.span(at) };
    Some(Finding::new(Code::Invalid, span, message).because([reason]))
}

fn type_after_colon(tree: &Tree, id: OpId) -> Option<At> {
    let colon = tree.outermost(tree.header(id)).find(|&at| tree.is_mark(at, b':'))?;
    Some(colon + 1).filter(|&at| tree.starts_type(at))
}

fn differs(tree: &Tree, at: At, expected: &Type, name: &str) -> Option<(At, String)> {
    let found = Some(Type::at(tree, at)).filter(|found| !found.agrees(expected))?;
    Some((at, format!("expected `{expected}` for `{name}`, found `{found}`")))
}
