//! Loads, stores, transfers, gathers and slices.

use smallvec::smallvec;

use super::maps::expressions;
use crate::mlir::dialect::cursor::{Read, require, understood};
use crate::mlir::dialect::description::Variable::{self, T, U, V, W};
use crate::mlir::dialect::record::{AttributeValue, Ranked, Record, counted};
use crate::mlir::dialect::{
    Access, Container, Expressions, Extent, Layout, Operand, Semantics, Size, Type,
};
use crate::mlir::syntax::{At, Kind};

/// The element type of `T`.
pub fn element_type(record: &Record<'_>) -> Option<Type> {
    Some(record.variable(T)?.ty.shaped()?.element.clone())
}

/// One element of `T`.
pub fn element(record: &Record<'_>) -> Read<Semantics> {
    access(record, subscripts(record)?, Extent::Element)
}

/// The same where MLIR does not count the indices, so that a wrong number is no error.
pub fn uncounted_element(record: &Record<'_>) -> Read<Semantics> {
    require(record.ranked(T)?.sizes.len() == record.group("indices").count())?;
    element(record)
}

/// A vector `U` that is contiguous in `T`, under the mask `V` if there is one.
pub fn vector(record: &Record<'_>) -> Read<Semantics> {
    let subscripts = subscripts(record)?;
    let (Ok(base), Ok(vector)) = (record.ranked(T), record.ranked(U)) else {
        return access(record, subscripts, Extent::Unknown);
    };
    let element = base.ty.element();
    if element.shaped().is_some() || element.is_vague() && element != vector.ty.element() {
        return access(record, subscripts, Extent::Unknown);
    }
    record.check_elements(base.ty, vector)?;
    check_mask(record, V, vector)?;
    let fits = vector.sizes.len() <= base.sizes.len();
    access(
        record,
        subscripts,
        if fits { Extent::Vector(vector.ty.clone()) } else { Extent::Unknown },
    )
}

/// The true lanes of the vector `U` under the mask `V`, which lie side by side in `T`.
pub fn compressed(record: &Record<'_>) -> Read<Semantics> {
    // MLIR compares only the first size of the mask with that of the vector.
    let is_odd = |vector: Ranked<'_>| !matches!(vector.sizes, [Size::Fixed(_)]);
    if [U, V].into_iter().any(|it| record.ranked(it).is_ok_and(is_odd)) {
        return access(record, subscripts(record)?, Extent::Unknown);
    }
    let mut semantics = vector(record)?;
    if let Semantics::Access(access) = &mut semantics
        && let Extent::Vector(ty) = &access.extent
    {
        access.extent = Extent::Compressed(ty.clone());
    }
    Ok(semantics)
}

/// The mask of a transfer has the vector's shape, unless a map permutes it.
pub fn transfer_mask(record: &Record<'_>) -> Option<Type> {
    let is_direct = record.get("permutation_map").is_none() && record.is_modelled;
    let vector = record.ranked(U).ok().filter(|vector| is_direct && !vector.sizes.is_empty())?;
    let is_of_scalars = !matches!(element_type(record)?, Type::Shaped(_) | Type::Other(_));
    is_of_scalars.then(|| vector.ty.with_element(Type::BOOL))
}

pub fn transfer(record: &Record<'_>) -> Read<Semantics> {
    let (subscripts, base, vector) = (subscripts(record)?, record.ranked(T)?, record.ranked(U)?);
    let is_write = record.optional("value").is_some();
    let is_in_place = is_write && base.ty.container() == Some(Container::Memref);
    record.check(!is_in_place || record.results.is_empty(), record.name(), || {
        "expected no result of a write to a `memref`".into()
    })?;
    if let Some((from, to)) = base.ty.bits().zip(vector.ty.bits()) {
        let lanes = vector.sizes.last().map_or(Some(1), |size| size.fixed());
        if lanes.is_some_and(|lanes| i128::from(lanes) * i128::from(to) % i128::from(from) != 0) {
            record.check_elements(base.ty, vector)?;
        }
    }
    if base.ty.element() != vector.ty.element() {
        return access(record, subscripts, Extent::Unknown);
    }
    let permutation = match record.get("permutation_map") {
        Some(&AttributeValue::Map(at, _)) => Some(at),
        _ => None,
    };
    if permutation.is_none() && vector.sizes.len() > base.sizes.len() {
        // One element of rank zero may go to a vector of one lane.
        record.check(
            base.sizes.is_empty() && vector.sizes == [Size::Fixed(1)],
            vector.at,
            || format!("expected at most the rank of `{}`, or a `permutation_map`", base.ty),
        )?;
        return access(record, subscripts, Extent::Unknown);
    }
    let in_bounds = match record.keywords("in_bounds") {
        Some(words) => words.iter().map(|&word| word == "true").collect(),
        None => vec![false; vector.sizes.len()],
    };
    let entries = ["entry of `in_bounds`", "entries of `in_bounds`"];
    record.check_rank(vector, in_bounds.len(), entries, vector.at)?;
    access(
        record,
        subscripts,
        Extent::Transfer { vector: vector.ty.clone(), permutation, in_bounds },
    )
}

/// A gather or a scatter of the vector `U`, with the mask `V` and the offsets `W`.
pub fn gather(record: &Record<'_>) -> Read<Semantics> {
    let (subscripts, vector, offsets) = (subscripts(record)?, record.ranked(U)?, record.ranked(W)?);
    record.check_elements(record.ranked(T)?.ty, vector)?;
    check_mask(record, V, vector)?;
    record.check(offsets.sizes == vector.sizes, offsets.at, || {
        format!("expected offsets in the shape of `{}`, found `{}`", vector.ty, offsets.ty)
    })?;
    let extent = Extent::Gather { offsets: record.operand("offsets")?, vector: vector.ty.clone() };
    access(record, subscripts, extent)
}

/// The part `U` of `T`.
pub fn slice(record: &Record<'_>) -> Read<Semantics> {
    let (base, part) = (record.ranked(T)?, record.ranked(U)?);
    let list = |name, group, what| {
        let list = record.mixed(name, group, 0)?;
        record.check_rank(base, list.len(), what, base.at).map(|()| list)
    };
    let offsets = list("static_offsets", "offsets", ["offset", "offsets"])?;
    let sizes = list("static_sizes", "sizes", ["size", "sizes"])?;
    let strides = list("static_strides", "strides", ["stride", "strides"])?;
    // Up to MLIR 15, the generic form marks an operand by -1.
    require(!sizes.iter().any(|size| matches!(size, Operand::Literal(..0))))?;
    record.check_elements(base.ty, part)?;
    let taken: Vec<Size> =
        sizes.iter().map(|size| size.literal().map_or(Size::Dynamic, Size::Fixed)).collect();
    record.check(drops_only_ones(&taken, part.sizes), part.at, || {
        let taken: Vec<String> = taken.iter().map(Size::to_string).collect();
        format!("expected the slice's sizes, {}, found `{}`", taken.join("x"), part.ty)
    })?;
    check_strides(record, base, part, &strides)?;
    check_offset(record, base, part, &offsets)?;
    for (dimension, &size) in base.sizes.iter().enumerate() {
        let listed = [&offsets, &sizes, &strides].map(|list| list[dimension].literal());
        check_inside(record, base, dimension, size, listed)?;
    }
    access(record, Expressions::Bare(offsets.into()), Extent::Slice { sizes, strides })
}

fn drops_only_ones(all: &[Size], kept: &[Size]) -> bool {
    let mut kept = kept.iter().peekable();
    all.iter().all(|size| kept.next_if_eq(&size).is_some() || *size == Size::Fixed(1))
        && kept.peek().is_none()
}

/// A view of the same rank has its base's strides, times its steps.
fn check_strides(
    record: &Record<'_>,
    base: Ranked<'_>,
    part: Ranked<'_>,
    steps: &[Operand],
) -> Read<()> {
    let Some((whole, view)) = base.ty.shaped().zip(part.ty.shaped()) else { return Ok(()) };
    let is_comparable =
        matches!(view.layout, Layout::Strided { .. }) && part.sizes.len() == steps.len();
    let strides = whole.strides().zip(view.strides()).filter(|_| is_comparable).unwrap_or_default();
    for (dimension, ((outer, found), step)) in
        strides.0.into_iter().zip(strides.1).zip(steps).enumerate()
    {
        let expected = outer.zip(step.literal()).and_then(|(a, b)| a.checked_mul(b));
        if let Some((expected, found)) = expected.zip(found) {
            record.check(expected == found, part.at, || {
                format!("expected the stride {expected} in dimension {dimension}, found {found}")
            })?;
        }
    }
    Ok(())
}

/// A view begins at the element that its offsets name.
fn check_offset(
    record: &Record<'_>,
    base: Ranked<'_>,
    part: Ranked<'_>,
    offsets: &[Operand],
) -> Read<()> {
    let start = |of: Ranked<'_>| match of.ty.shaped()?.layout {
        Layout::Identity if of.ty.container() == Some(Container::Memref) => Some(0),
        Layout::Strided { offset, .. } => offset,
        _ => None,
    };
    let expected = || {
        let mut pairs = offsets.iter().zip(base.ty.shaped()?.strides()?);
        pairs.try_fold(start(base)?, |sum: i64, (offset, stride)| {
            sum.checked_add(offset.literal().filter(|&it| it >= 0)?.checked_mul(stride?)?)
        })
    };
    let Some((found, expected)) = start(part).and_then(|it| Some((it, expected()?))) else {
        return Ok(());
    };
    record.check(found == expected, part.at, || {
        format!("expected a layout with `offset: {expected}`, found `{}`", part.ty)
    })
}

/// MLIR refuses a static slice that leaves its base since release 21. Before, it was undefined.
fn check_inside(
    record: &Record<'_>,
    base: Ranked<'_>,
    dimension: usize,
    size: Size,
    listed: [Option<i64>; 3],
) -> Read<()> {
    let (Some(size), [Some(offset @ 0..), Some(count @ 1..), Some(stride)]) =
        (size.fixed(), listed)
    else {
        return Ok(());
    };
    let last = i128::from(offset) + i128::from(count - 1) * i128::from(stride);
    let end = last.max(i128::from(offset));
    record.check(end < i128::from(size), base.at, || {
        format!(
            "expected a slice inside `{}`, but it reaches {end} in dimension {dimension}",
            base.ty
        )
    })
}

/// A prefetch or a DMA, whose extent is not modelled.
pub fn hint(record: &Record<'_>) -> Read<Semantics> {
    let maps = [("map", T), ("src_map", V), ("dst_map", W), ("tag_map", T)];
    let present = maps.into_iter().filter(|(name, _)| record.get(name).is_some());
    let subscripts = present.map(|(name, base)| mapped(record, name, base)).collect::<Read<_>>()?;
    let (base, extent) = (record.operand("base")?, Extent::Unknown);
    let access = Access { subscripts, base, stored: None, mask: None, fallback: None, extent };
    Ok(Semantics::Access(Box::new(access)))
}

fn access(record: &Record<'_>, subscripts: Expressions, extent: Extent) -> Read<Semantics> {
    Ok(Semantics::Access(Box::new(Access {
        subscripts: smallvec![subscripts],
        base: record.operand("base")?,
        stored: record.optional("value"),
        mask: record.optional("mask"),
        fallback: record.optional("fallback"),
        extent,
    })))
}

fn subscripts(record: &Record<'_>) -> Read<Expressions> {
    if record.get("map").is_some() {
        return mapped(record, "map", T);
    }
    check_indices(record, T, record.group("indices").count(), record.operand("base")? + 1)?;
    Ok(Expressions::Bare(record.group("indices").map(Operand::Value).collect()))
}

fn mapped(record: &Record<'_>, name: &str, base: Variable) -> Read<Expressions> {
    if let Some(AttributeValue::Expressions(list)) = record.get(name) {
        check_indices(record, base, record.tree.list(list.clone()).count(), list.start - 1)?;
    }
    expressions(record, name, "indices")
}

/// The custom form lists the indices in the brackets that open at `open`.
fn check_indices(record: &Record<'_>, base: Variable, found: usize, open: At) -> Read<()> {
    let base = record.stated(base)?;
    let Some(shaped) = base.ty.shaped() else { return Ok(()) };
    let at = if record.tree.kind(open) == Kind::Open(b'[') { open } else { base.at };
    let rank = shaped.sizes.as_ref().map(|sizes| sizes.len());
    record.check(rank == Some(found), at, || match rank {
        Some(rank) => {
            format!(
                "expected {} for `{}`, found {found}",
                counted(rank, ["index", "indices"]),
                base.ty
            )
        }
        None => format!("expected a ranked type, found `{}`", base.ty),
    })
}

fn check_mask(record: &Record<'_>, mask: Variable, vector: Ranked<'_>) -> Read<()> {
    let Some(mask) = record.variable(mask) else { return Ok(()) };
    let expected = vector.ty.with_element(Type::BOOL);
    record.check(mask.ty.agrees(&expected), mask.at, || {
        format!("expected the mask `{expected}`, found `{}`", mask.ty)
    })
}

/// What Triton's pointers `T` point to, in their shape.
pub fn pointee(record: &Record<'_>) -> Option<Type> {
    let pointers = &record.variable(T)?.ty;
    let Type::Other(pointer) = pointers.element() else { return None };
    let inside = pointer.strip_prefix("!tt.ptr<")?.strip_suffix('>')?;
    let pointee = Type::parse(inside.split(',').next()?.trim());
    matches!(pointee, Type::Integer(_) | Type::Float(_)).then(|| pointers.with_element(pointee))
}

pub fn through_pointers(record: &Record<'_>) -> Read<Semantics> {
    understood(pointee(record))?;
    Ok(Semantics::PointerAccess {
        pointer: record.operand("pointer")?,
        stored: record.optional("value"),
        mask: record.optional("mask"),
        fallback: record.optional("fallback"),
    })
}

pub fn add_pointer(record: &Record<'_>) -> Read<Semantics> {
    require(record.stated(T)?.ty.sizes() == record.stated(U)?.ty.sizes())?;
    Ok(Semantics::AddPointer {
        pointer: record.operand("pointer")?,
        offset: record.operand("offset")?,
    })
}
