//! Operations that make, measure, cast or regroup a memref or a tensor.

use super::operands;
use crate::mlir::dialect::cursor::{Read, require, understood};
use crate::mlir::dialect::description::Variable::{T, U};
use crate::mlir::dialect::record::{AttributeValue, Ranked, Record, counted};
use crate::mlir::dialect::verify::are_compatible;
use crate::mlir::dialect::{Operand, Semantics, Size};

pub fn dim(record: &Record<'_>) -> Read<Semantics> {
    let [source, index] = operands(record)?;
    Ok(Semantics::Dim { source, index })
}

pub fn allocation(record: &Record<'_>) -> Read<Semantics> {
    let (made, sizes) = (record.ranked(T)?, record.group("sizes").collect::<Vec<_>>());
    let dynamic = made.sizes.iter().filter(|&&size| size == Size::Dynamic).count();
    record.check(dynamic == sizes.len(), made.at, || {
        let expected = counted(dynamic, ["size", "sizes"]);
        format!("expected {expected}, one for each `?` of `{}`, found {}", made.ty, sizes.len())
    })?;
    Ok(Semantics::Allocation { sizes })
}

pub fn view(record: &Record<'_>) -> Read<Semantics> {
    check_alike(record)?;
    Ok(Semantics::View { source: record.operand("in")? })
}

pub fn copy(record: &Record<'_>) -> Read<Semantics> {
    check_alike(record).map(|()| Semantics::Opaque)
}

/// `T` and `U` must be able to hold the same elements.
fn check_alike(record: &Record<'_>) -> Read<()> {
    let (from, to) = (&record.stated(T)?.ty, record.stated(U)?);
    require(from.shaped().is_some() && to.ty.shaped().is_some())?;
    record.check(
        from.element().agrees(to.ty.element()) && are_compatible(from, &to.ty),
        to.at,
        || format!("expected the elements and the shape of `{from}`, found `{}`", to.ty),
    )
}

/// A view `U` whose sizes are listed.
pub fn reinterpretation(record: &Record<'_>) -> Read<Semantics> {
    let (view, sizes) = (record.ranked(U)?, record.mixed("static_sizes", "sizes", 0)?);
    record.check_elements(&record.stated(T)?.ty, view)?;
    check_sizes(record, view, &sizes)?;
    let [offset] = record.mixed("static_offsets", "offsets", 0)?[..] else {
        return understood(None);
    };
    Ok(Semantics::Reinterpret { source: record.operand("base")?, offset, sizes })
}

fn check_sizes(record: &Record<'_>, result: Ranked<'_>, listed: &[Operand]) -> Read<()> {
    record.check_rank(result, listed.len(), ["size", "sizes"], result.at)?;
    for (dimension, (size, listed)) in result.sizes.iter().zip(listed).enumerate() {
        if let Some((size, listed)) = size.fixed().zip(listed.literal()) {
            record.check(size == listed || listed < 0, result.at, || {
                format!("expected the size {listed} in dimension {dimension}, found {size}")
            })?;
        }
    }
    Ok(())
}

pub fn collapse(record: &Record<'_>) -> Read<Semantics> {
    let groups = groups(record, record.ranked(T)?, record.ranked(U)?)?;
    Ok(Semantics::Regroup { source: record.operand("in")?, groups, sizes: None })
}

pub fn expand(record: &Record<'_>) -> Read<Semantics> {
    let result = record.ranked(U)?;
    let groups = groups(record, result, record.ranked(T)?)?;
    let sizes = match record.get("static_output_shape") {
        Some(_) => record.mixed("static_output_shape", "sizes", 0)?,
        // MLIR 18 has no such list.
        None => understood(result.ty.fixed_sizes())?.into_iter().map(Operand::Literal).collect(),
    };
    check_sizes(record, result, &sizes)?;
    Ok(Semantics::Regroup { source: record.operand("in")?, groups, sizes: Some(sizes) })
}

fn groups(record: &Record<'_>, higher: Ranked<'_>, lower: Ranked<'_>) -> Read<Vec<Vec<usize>>> {
    let Some(AttributeValue::Groups(groups)) = record.get("reassociation") else {
        return understood(None);
    };
    record.check_elements(higher.ty, lower)?;
    record.check_rank(lower, groups.len(), ["group", "groups"], lower.at)?;
    let is_in_order = groups.iter().flatten().copied().eq(0..higher.sizes.len());
    let is_one_element =
        || groups.is_empty() && higher.sizes.iter().all(|it| it.is_compatible(Size::Fixed(1)));
    record.check(is_in_order || is_one_element(), higher.at, || {
        format!("expected groups that list the dimensions of `{}` in order", higher.ty)
    })?;
    for (dimension, (group, size)) in groups.iter().zip(lower.sizes).enumerate() {
        let product =
            group.iter().try_fold(1_i64, |all, &it| all.checked_mul(higher.sizes[it].fixed()?));
        if let Some((product, size)) = product.zip(size.fixed()) {
            record.check(product == size, lower.at, || {
                format!("expected the size {product} in dimension {dimension}, found {size}")
            })?;
        }
    }
    Ok(groups.clone())
}
