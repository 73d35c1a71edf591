//! What can be checked of an operation that has no grammar: its generic form is every dialect's, and
//! the parameters of a function are a list of names and types.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::constants::Constant;
use super::cursor::{Cursor, Mismatch, Read, check, invalid, require, understood};
use super::record::counted;
use super::typing::Typing;
use crate::mlir::syntax::{At, Kind, OpId, Tree};

/// The generic form states the types of its operands and results, whatever the operation is.
pub fn check_generic(tree: &Tree, id: OpId, typing: &mut Typing<'_>) -> Read<()> {
    let (op, (types, results)) = (tree.op(id), understood(tree.generic_types(id))?);
    require(tree.is_open(op.name + 1, b'('))?;
    let operands = tree.inside(op.name + 1);
    let [expected, found] = [&operands, &types].map(|list| tree.list(list.clone()).count());
    if expected != found {
        let expected = counted(expected, ["type", "types"]);
        let message = format!("expected {expected}, one for each operand, found {found}");
        return Err(invalid(tree, types.start - 1, message));
    }
    for (operand, ty) in tree.list(operands).zip(tree.list(types)) {
        require(tree.kind(operand.start) == Kind::Value)?;
        let stated = typing.read(ty.start);
        typing.unify(operand.start, tree.value(operand.start), &stated)?;
    }
    let (named, found) = (tree.result_count(id) as usize, tree.list(results).count());
    if named > 0 && named != found {
        let found = counted(found, ["result", "results"]);
        let message =
            format!("the type lists {found}, but {} named", counted(named, ["is", "are"]));
        return Err(invalid(tree, op.first, message));
    }
    let before_type = tree.outermost(op.name..op.end).take_while(|&at| !tree.is_mark(at, b':'));
    let mut dictionaries = before_type.filter(|&at| tree.is_open(at, b'{'));
    dictionaries.try_for_each(|open| check_dictionary(tree, tree.inside(open)))
}

fn check_dictionary(tree: &Tree, entries: Range<At>) -> Read<()> {
    let expected = |what, at| Err(Mismatch::Expected { what, at, is_certain: true });
    let mut keys = FxHashSet::default();
    for entry in tree.list(entries.clone()) {
        let key = tree.word(entry.start).trim_matches('"');
        check(tree, keys.insert(key), entry.start, || format!("`{key}` is given twice"))?;
        let mut signs = tree.outermost(entry.clone()).filter(|&at| tree.is_mark(at, b'='));
        if let Some(second) = signs.nth(1) {
            return expected("`,`", second - 1);
        }
        let mut cursor = Cursor::new(tree, entry.start + 2..entry.end);
        if let Ok(constant) = Constant::read(&mut cursor, None) {
            constant.verify(tree)?;
        }
    }
    match !entries.is_empty() && tree.is_mark(entries.end - 1, b',') {
        true => expected("another attribute", entries.end),
        false => Ok(()),
    }
}

/// Each parameter of `func.func` is a type, with a name before it and attributes after it.
pub fn check_parameters(tree: &Tree, id: OpId) -> Read<()> {
    let mut list = Cursor::new(tree, tree.inside(understood(tree.signature(id))?));
    while list.kind() != Kind::End {
        if list.take(Kind::Value).is_some() {
            list.expect(Kind::Mark(b':'), "`:` and a type")?;
        }
        list.ty()?;
        list.take(Kind::Open(b'{'));
        list.skip_location();
        if list.kind() != Kind::End {
            list.expect(Kind::Mark(b','), "`,` or `)`")?;
        }
    }
    Ok(())
}
