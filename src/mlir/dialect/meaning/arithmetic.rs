//! Arithmetic, compares, selects and conversions of numbers.

use std::cmp::Ordering;

use super::operands;
use crate::mlir::dialect::cursor::{Read, require, understood};
use crate::mlir::dialect::description::Variable::{T, U};
use crate::mlir::dialect::record::{AttributeValue, Record};
use crate::mlir::dialect::verify::are_compatible;
use crate::mlir::dialect::{Known, Semantics, Type};
use crate::prove::bits::Flags;

pub fn binary(record: &Record<'_>) -> Read<Semantics> {
    let Known::Binary(op) = record.known() else { return understood(None) };
    let (operands, ty) = (operands(record)?, record.integer_type(T)?);
    Ok(Semantics::Binary { op, flags: flags(record), operands, ty })
}

pub fn compare(record: &Record<'_>) -> Read<Semantics> {
    let Some(&AttributeValue::Predicate(pred)) = record.values().next() else {
        return understood(None);
    };
    Ok(Semantics::Compare { pred, operands: operands(record)?, ty: record.integer_type(T)? })
}

/// `i1`, in the shape of `T`.
pub fn bool_like(record: &Record<'_>) -> Option<Type> {
    let ty = &record.variable(T)?.ty;
    // Such a type may be a vector too.
    let may_have_lanes = matches!(ty, Type::Other(text) if !text.starts_with("!llvm.ptr"));
    (!may_have_lanes).then(|| ty.with_element(Type::BOOL))
}

pub fn first_result_type(record: &Record<'_>) -> Option<Type> {
    Some(record.results.first()?.as_ref()?.ty.clone())
}

/// The condition `U` is `i1`, alone or in the shape of `T`.
pub fn select(record: &Record<'_>) -> Read<Semantics> {
    let condition = record.stated(U)?;
    if condition.ty != Type::BOOL {
        let lanes = understood(bool_like(record).filter(|_| !condition.ty.element().is_vague()))?;
        record.check(condition.ty.agrees(&lanes), condition.at, || {
            format!("expected `{lanes}` for the condition, found `{}`", condition.ty)
        })?;
    }
    Ok(Semantics::Select { operands: operands(record)?, ty: record.integer_type(T)? })
}

pub fn extension(record: &Record<'_>) -> Read<Semantics> {
    changes_width(record, Ordering::Greater).and_then(|()| cast(record))
}

pub fn truncation(record: &Record<'_>) -> Read<Semantics> {
    changes_width(record, Ordering::Less).and_then(|()| cast(record))
}

pub fn bit_cast(record: &Record<'_>) -> Read<Semantics> {
    changes_width(record, Ordering::Equal).map(|()| Semantics::Opaque)
}

pub fn conversion(record: &Record<'_>) -> Read<Semantics> {
    keeps_shape(record).map(|()| Semantics::Opaque)
}

pub fn index_cast(record: &Record<'_>) -> Read<Semantics> {
    keeps_shape(record)?;
    let (from, to) = (&record.stated(T)?.ty, record.stated(U)?);
    let is_index = [from, &to.ty].map(|ty| *ty.element() == Type::INDEX);
    record.check(is_index[0] != is_index[1], to.at, || {
        format!("expected `index` on exactly one side, found `{from}` and `{}`", to.ty)
    })?;
    cast(record)
}

/// Checks how the width of `U` compares with that of `T`.
fn changes_width(record: &Record<'_>, expected: Ordering) -> Read<()> {
    keeps_shape(record)?;
    let (from, to) = (record.stated(T)?, record.stated(U)?);
    for side in [from, to] {
        record.check(side.ty.bits().is_some(), side.at, || {
            format!("expected a type of fixed width, found `{}`", side.ty)
        })?;
    }
    record.check(to.ty.bits().cmp(&from.ty.bits()) == expected, to.at, || {
        let relation = match expected {
            Ordering::Greater => "wider than",
            Ordering::Less => "narrower than",
            Ordering::Equal => "as wide as",
        };
        format!("expected a type {relation} `{}`, found `{}`", from.ty.element(), to.ty.element())
    })
}

fn keeps_shape(record: &Record<'_>) -> Read<()> {
    let (from, to) = (&record.stated(T)?.ty, record.stated(U)?);
    require([from, &to.ty].iter().all(|ty| !matches!(ty.element(), Type::Other(_))))?;
    record.check(
        from.container() == to.ty.container() && are_compatible(from, &to.ty),
        to.at,
        || format!("expected the shape of `{from}`, found `{}`", to.ty),
    )?;
    require(from.sizes() == to.ty.sizes())
}

fn cast(record: &Record<'_>) -> Read<Semantics> {
    let Known::Cast(op) = record.known() else { return Ok(Semantics::Opaque) };
    let ([operand], from, to) =
        (operands(record)?, record.integer_type(T)?, record.integer_type(U)?);
    Ok(Semantics::Cast { op, flags: flags(record), operand, from, to })
}

fn flags(record: &Record<'_>) -> Flags {
    record.values().fold(Flags::NONE, |all, value| match *value {
        AttributeValue::Flags(flags) => all | flags,
        _ => all,
    })
}
