//! Decodes the generic form:
//! `"name"(operands)[successors] <{properties}> (regions) {attributes} : type`.

use smallvec::SmallVec;

use super::attributes::{Dictionary, SEGMENTS, read_dictionary};
use super::cursor::{Cursor, Mismatch, Read, require, understood};
use super::description::Count;
use super::record::{AttributeValue, Record, Use, counted};
use super::typing::Typing;
use crate::mlir::syntax::Kind;

/// The parser has reported what is wrong with this form's syntax, so that is no error here.
pub fn decode(record: &mut Record<'_>, typing: &mut Typing<'_>) -> Read<()> {
    read_parts(record, typing).map_err(|mismatch| match mismatch {
        Mismatch::Expected { .. } => Mismatch::NotUnderstood,
        other => other,
    })?;
    assign_groups(record)
}

fn read_parts(record: &mut Record<'_>, typing: &mut Typing<'_>) -> Read<()> {
    let (tree, op) = (record.tree, record.tree.op(record.id));
    let mut cursor = Cursor::new(tree, op.name + 1..op.end);
    cursor.enter(b'(')?.each(|operands| {
        let at = operands.expect(Kind::Value, "an operand")?;
        record.operands.push(Use { at, group: 0, ty: None });
        Ok(())
    })?;
    if let Ok(mut successors) = cursor.enter(b'[') {
        successors
            .each(|it| it.expect(Kind::Label, "a block").map(|at| record.successors.push(at)))?;
    }
    require(record.successors.len() == record.grammar.successor_count())?;
    if let Ok(mut angles) = cursor.enter(b'<') {
        read_dictionary(record, angles.group(b'{')?, Dictionary::Properties)?;
        angles.finish()?;
    }
    cursor.take(Kind::Open(b'('));
    require(op.regions.len() == record.grammar.signature.regions.len())?;
    if let Some(open) = cursor.take(Kind::Open(b'{')) {
        read_dictionary(record, tree.inside(open), Dictionary::Attributes)?;
    }
    cursor.expect(Kind::Mark(b':'), "`:`")?;
    read_function_type(record, &mut cursor, typing, 0)?;
    if let Some(&region) = op.regions.first() {
        record.arguments.extend(tree.entry_arguments(region));
    }
    cursor.skip_location();
    cursor.finish()
}

/// `(types) -> results`, for the operands from the one at `first` on.
pub fn read_function_type(
    record: &mut Record<'_>,
    cursor: &mut Cursor<'_>,
    typing: &mut Typing<'_>,
    first: usize,
) -> Read<()> {
    let (open, mut types) = (cursor.at, SmallVec::<[_; 4]>::new());
    cursor.enter(b'(')?.each(|list| list.ty().map(|at| types.push(at)))?;
    record.annotate(first, &types, open, typing)?;
    cursor.expect(Kind::Arrow, "`->` and the result types")?;
    let mut result =
        |list: &mut Cursor<'_>| list.ty().map(|at| record.results.push(Some(typing.read(at))));
    match cursor.enter(b'(') {
        Ok(mut list) => list.each(result),
        Err(_) => result(cursor),
    }
}

/// A single variadic group takes the operands that the others leave. Several need their sizes.
fn assign_groups(record: &mut Record<'_>) -> Read<()> {
    let (groups, found) = (record.grammar.signature.operands, record.operands.len());
    let single = groups.iter().filter(|group| group.1 == Count::One).count();
    let is_open = single < groups.len();
    record.check(found == single || found > single && is_open, record.name(), || {
        let least = if is_open { "at least " } else { "" };
        format!("expected {least}{}, found {found}", counted(single, ["operand", "operands"]))
    })?;
    let (spare, has_segments) = (found - single, groups.len() - single > 1);
    let sizes: SmallVec<[usize; 4]> = match record.get(SEGMENTS.name) {
        Some(AttributeValue::Integers(sizes)) if has_segments => {
            understood(sizes.iter().map(|&size| usize::try_from(size).ok()).collect())?
        }
        None if groups.iter().all(|group| group.1 == Count::Matched) => {
            groups.iter().map(|_| found / groups.len()).collect()
        }
        None if !has_segments || spare == 0 => {
            groups.iter().map(|group| if group.1 == Count::One { 1 } else { spare }).collect()
        }
        _ => return understood(None),
    };
    require(sizes.len() == groups.len())?;
    let mut operands = record.operands.iter_mut();
    for (group, size) in sizes.into_iter().enumerate() {
        let count = groups[group].1;
        require(
            size == 1
                || matches!(count, Count::Variadic | Count::Matched)
                || size == 0 && count == Count::Optional,
        )?;
        for _ in 0..size {
            understood(operands.next())?.group = group;
        }
    }
    require(operands.next().is_none())
}
