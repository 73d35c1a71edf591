//! Decodes the generic form: `"name"(operands) <{properties}> (regions) {attributes} : type`.

use smallvec::SmallVec;

use super::attributes::{Dictionary, SEGMENTS, read_dictionary};
use super::cursor::{Cursor, Mismatch, Read, require, understood};
use super::description::Count;
use super::record::{AttributeValue, Record, Use};
use super::types::Type;
use crate::mlir::syntax::Kind;

/// The parser has reported what is wrong with this form, so no mismatch is an error here.
pub fn decode(record: &mut Record<'_>) -> Read<()> {
    read_parts(record).map_err(|_| Mismatch::NotUnderstood)?;
    assign_groups(record)
}

fn read_parts(record: &mut Record<'_>) -> Read<()> {
    let (tree, op) = (record.tree, record.tree.op(record.id));
    let mut cursor = Cursor::new(tree, op.name + 1..op.end);
    let mut operands = cursor.enter(b'(')?;
    if let Ok(mut angles) = cursor.enter(b'<') {
        read_dictionary(record, angles.group(b'{')?, Dictionary::Properties)?;
        angles.finish()?;
    }
    cursor.take(Kind::Open(b'('));
    require(op.regions.len() == record.grammar.signature.regions)?;
    if let Some(open) = cursor.take(Kind::Open(b'{')) {
        read_dictionary(record, tree.inside(open), Dictionary::Attributes)?;
    }
    cursor.expect(Kind::Mark(b':'), "`:`")?;
    let mut types = cursor.enter(b'(')?;
    operands.each(|operands| {
        if !record.operands.is_empty() {
            types.expect(Kind::Mark(b','), "`,`")?;
        }
        let at = operands.expect(Kind::Value, "an operand")?;
        record.operands.push(Use { at, group: 0, ty: Type::at(tree, types.ty()?) });
        Ok(())
    })?;
    types.finish()?;
    cursor.expect(Kind::Arrow, "`->`")?;
    let mut result =
        |list: &mut Cursor<'_>| list.ty().map(|at| record.results.push(Type::at(tree, at)));
    match cursor.enter(b'(') {
        Ok(mut list) => list.each(result)?,
        Err(_) => result(&mut cursor)?,
    }
    if let Some(&region) = op.regions.first() {
        let label = tree.region(region).content.start;
        let head = label..tree.after_label(label).unwrap_or(label);
        record.arguments.extend(head.filter(|&at| tree.kind(at) == Kind::Value));
    }
    cursor.skip_location();
    cursor.finish()
}

/// A single variadic group takes the operands that the others leave. Several need their sizes.
fn assign_groups(record: &mut Record<'_>) -> Read<()> {
    let groups = record.grammar.signature.operands;
    let single = groups.iter().filter(|group| group.1 == Count::One).count();
    let spare = understood(record.operands.len().checked_sub(single))?;
    let has_segments = groups.len() - single > 1;
    let sizes: SmallVec<[usize; 4]> = match record.get(SEGMENTS.name) {
        Some(AttributeValue::Integers(sizes)) if has_segments => {
            understood(sizes.iter().map(|&size| usize::try_from(size).ok()).collect())?
        }
        None if !has_segments || spare == 0 => {
            groups.iter().map(|group| if group.1 == Count::One { 1 } else { spare }).collect()
        }
        _ => return understood(None),
    };
    require(sizes.len() == groups.len())?;
    let mut operands = record.operands.iter_mut();
    for (group, size) in sizes.into_iter().enumerate() {
        require(size == 1 || groups[group].1 == Count::Variadic)?;
        for _ in 0..size {
            understood(operands.next())?.group = group;
        }
    }
    require(operands.next().is_none())
}
