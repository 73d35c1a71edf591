//! Operations that number, spread, move or mask the lanes of a vector or a tensor.

use crate::mlir::dialect::cursor::{Read, require, understood};
use crate::mlir::dialect::description::Variable::{T, U};
use crate::mlir::dialect::record::{Ranked, Record, counted};
use crate::mlir::dialect::{Container, Operand, Semantics, Size, Type};
use crate::mlir::syntax::At;

pub fn step(record: &Record<'_>) -> Read<Semantics> {
    let lanes = record.ranked(T)?;
    record.check(lanes.sizes.len() == 1, lanes.at, || {
        format!("expected a vector of one dimension, found `{}`", lanes.ty)
    })?;
    // In a narrower type the count could wrap.
    require(*lanes.ty.element() == Type::INDEX).map(|()| Semantics::Step { start: 0 })
}

pub fn range(record: &Record<'_>) -> Read<Semantics> {
    let (start, end) = (record.integer("start")?, record.integer("end")?);
    let lanes = record.ranked(T)?;
    require(
        [start, end].iter().all(|&it| i32::try_from(it).is_ok()) && lanes.ty.bits() == Some(32),
    )?;
    require(lanes.sizes == [Size::Fixed(end - start)] && lanes.ty.width().is_some())?;
    Ok(Semantics::Step { start })
}

pub fn broadcast(record: &Record<'_>) -> Read<Semantics> {
    let (source, result) = (&record.stated(T)?.ty, record.ranked(U)?);
    require(!source.is_vague())?;
    record.check_elements(source, result)?;
    let sizes = source.sizes().unwrap_or_default();
    let mut pairs = sizes.iter().rev().zip(result.sizes.iter().rev());
    let stretches = source.container().is_none_or(|it| Some(it) == result.ty.container())
        && sizes.len() <= result.sizes.len()
        && pairs.all(|(from, to)| from == to || *from == Size::Fixed(1));
    record.check(stretches, result.at, || {
        format!("expected a shape that `{source}` can be broadcast to, found `{}`", result.ty)
    })?;
    Ok(Semantics::Broadcast { source: record.operand("in")? })
}

pub fn splat(record: &Record<'_>) -> Read<Semantics> {
    Ok(Semantics::Broadcast { source: record.operand("in")? })
}

pub fn reshape(record: &Record<'_>) -> Read<Semantics> {
    let (source, result) = (record.ranked(T)?, record.ranked(U)?);
    record.check_elements(source.ty, result)?;
    let [from, to] = [lane_count(source)?, lane_count(result)?];
    record.check(from == to, result.at, || {
        format!("expected the {from} elements of `{}`, found {to}", source.ty)
    })?;
    Ok(Semantics::Reshape { source: record.operand("in")? })
}

fn lane_count(of: Ranked<'_>) -> Read<i64> {
    understood(of.sizes.iter().try_fold(1_i64, |count, size| count.checked_mul(size.fixed()?)))
}

pub fn transpose(record: &Record<'_>) -> Read<Semantics> {
    let (source, result) = (record.ranked(T)?, record.ranked(U)?);
    let permutation = permutation(record, source)?;
    let sizes: Vec<Size> = permutation.iter().map(|&from| source.sizes[from]).collect();
    check_result(record, &Type::vector(&sizes, source.ty.element().clone()))?;
    require(result.sizes == sizes)?;
    Ok(Semantics::Transpose { source: record.operand("in")?, permutation })
}

/// The attribute `permutation`, which must list each dimension of `of` once.
pub fn permutation(record: &Record<'_>, of: Ranked<'_>) -> Read<Vec<usize>> {
    let listed = record.integers("permutation", 0)?;
    let mut sorted = listed.clone();
    sorted.sort_unstable();
    record.check(sorted.into_iter().eq(0..of.sizes.len() as i64), of.at, || {
        format!("expected a permutation of the dimensions of `{}`", of.ty)
    })?;
    Ok(listed.into_iter().map(|dimension| dimension as usize).collect())
}

/// `U`, or else what is left of `T` after the position. MLIR 17 does not write that type.
pub fn extracted_type(record: &Record<'_>) -> Option<Type> {
    let written = record.variable(U).or(record.results.first()?.as_ref());
    let implied =
        || part(record.ranked(T).ok()?, record.integers("static_position", 0).ok()?.len());
    written.map(|it| it.ty.clone()).or_else(implied)
}

fn part(whole: Ranked<'_>, depth: usize) -> Option<Type> {
    let element = whole.ty.element().clone();
    Some(match whole.sizes.get(depth..)? {
        [] => element,
        sizes => Type::vector(sizes, element),
    })
}

pub fn extract(record: &Record<'_>) -> Read<Semantics> {
    let result = understood(record.results[0].as_ref())?;
    let position = position(record, &result.ty, record.variable(U).unwrap_or(result).at)?;
    Ok(Semantics::Extract { source: record.operand("base")?, position })
}

pub fn insert(record: &Record<'_>) -> Read<Semantics> {
    let position = record.stated(U).and_then(|value| position(record, &value.ty, value.at))?;
    Ok(Semantics::Insert {
        value: record.operand("value")?,
        into: record.operand("base")?,
        position,
    })
}

/// The position in `T` of a part of the type `found`, which is written at `at`.
fn position(record: &Record<'_>, found: &Type, at: At) -> Read<Vec<Operand>> {
    let (whole, position) = (record.ranked(T)?, record.mixed("static_position", "indices", 0)?);
    let Some(expected) = part(whole, position.len()) else {
        return record
            .check_rank(whole, position.len(), ["index", "indices"], whole.at)
            .map(|()| position);
    };
    // Older releases also take a vector of one lane for a scalar.
    let is_one_lane = found.sizes().is_some_and(|it| matches!(it, [] | [Size::Fixed(1)]));
    require(!is_one_lane || expected.shaped().is_some())?;
    record
        .check(expected.agrees(found), at, || format!("expected `{expected}`, found `{found}`"))?;
    for (index, size) in position.iter().zip(whole.sizes) {
        let Some(index) = index.literal() else { continue };
        // The position -1 gives poison.
        require(index >= 0)?;
        let (Size::Fixed(size) | Size::Scalable(size)) = *size else { return understood(None) };
        record.check(index < size, whole.at, || {
            format!("expected a position below {size} in `{}`, found {index}", whole.ty)
        })?;
    }
    Ok(position)
}

pub fn from_elements(record: &Record<'_>) -> Read<Semantics> {
    let elements: Vec<At> = record.group("elements").collect();
    check_lane_count(record, elements.len(), ["operand", "operands"])?;
    Ok(Semantics::FromElements(elements))
}

pub fn to_elements(record: &Record<'_>) -> Read<Semantics> {
    require(!record.results.is_empty())?;
    check_lane_count(record, record.results.len(), ["result", "results"])?;
    Ok(Semantics::ToElements { source: record.operand("in")? })
}

fn check_lane_count(record: &Record<'_>, found: usize, what: [&str; 2]) -> Read<()> {
    let whole = record.ranked(T)?;
    let count = understood(usize::try_from(lane_count(whole)?).ok())?;
    record.check(count == found, whole.at, || {
        format!("expected {} for `{}`, found {found}", counted(count, what), whole.ty)
    })
}

pub fn create_mask(record: &Record<'_>) -> Read<Semantics> {
    mask(record, record.group("sizes").map(Operand::Value).collect())
}

pub fn constant_mask(record: &Record<'_>) -> Read<Semantics> {
    let (sizes, lanes) = (record.integers("mask_dim_sizes", 0)?, record.ranked(T)?);
    // In a scalable dimension, the full size stands for all its lanes.
    for (&size, most) in sizes.iter().zip(understood(lanes.ty.fixed_sizes())?) {
        record.check((0..=most).contains(&size), lanes.at, || {
            format!("expected a size from 0 to {most} for `{}`, found {size}", lanes.ty)
        })?;
    }
    mask(record, sizes.into_iter().map(Operand::Literal).collect())
}

fn mask(record: &Record<'_>, sizes: Vec<Operand>) -> Read<Semantics> {
    let lanes = record.ranked(T)?;
    record.check_elements(&Type::BOOL, lanes)?;
    require(!lanes.sizes.is_empty())?;
    record.check_rank(lanes, sizes.len(), ["size", "sizes"], lanes.at)?;
    Ok(Semantics::Mask { sizes })
}

pub fn masked(record: &Record<'_>) -> Read<Semantics> {
    record.check_elements(&Type::BOOL, record.ranked(T)?)?;
    Ok(Semantics::Masked { mask: record.operand("mask")?, fallback: record.optional("fallback") })
}

/// `U` is `T` without the dimensions that are reduced, which by default are all.
pub fn reduction(record: &Record<'_>) -> Read<Semantics> {
    let (source, reduced) = (record.ranked(T)?, record.integers("reduction_dims", 0).ok());
    let is_kept = |dimension| reduced.as_ref().is_some_and(|it| !it.contains(&dimension));
    let kept: Vec<Size> =
        (0..).zip(source.sizes).filter(|it| is_kept(it.0)).map(|it| *it.1).collect();
    let element = source.ty.element().clone();
    let expected = if kept.is_empty() { element } else { Type::vector(&kept, element) };
    check_result(record, &expected).map(|()| Semantics::Opaque)
}

fn check_result(record: &Record<'_>, expected: &Type) -> Read<()> {
    let result = record.stated(U)?;
    record.check(result.ty.agrees(expected), result.at, || {
        format!("expected `{expected}`, found `{}`", result.ty)
    })
}

/// The same lanes, in a type that differs only in how threads share them.
pub fn relayout(record: &Record<'_>) -> Read<Semantics> {
    let (source, result) = (record.ranked(T)?, record.ranked(U)?);
    require(source.sizes == result.sizes && source.ty.container() == Some(Container::Tensor))?;
    reshape(record)
}
