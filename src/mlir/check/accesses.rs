//! Checks rewrites of masks and of `in_bounds`.
//!
//! The new operation must read back as the old one in all that the rewrite does not speak of. What
//! it does speak of is proved here, from the formulas of the original.

use std::sync::Arc;

use super::computation::check_forwarding;
use super::regions::{check_gap, check_removal};
use super::{Checked, Reach, Refusal, SYMBOL_RULE, UNPROVED, UNREADABLE, read_back, require};
use crate::mlir::body::Body;
use crate::mlir::decide::decided_mask;
use crate::mlir::dialect::{Expressions, Extent, Operand, Semantics, Type};
use crate::mlir::syntax::{At, OpId};
use crate::mlir::view::View;
use crate::mlir::write::{Patch, idle_result, masked};

const MASKED_TWICE: Refusal = Refusal("a `vector.mask` replaces the mask of the gather in it");

/// An access in words, apart from its mask and its `in_bounds`.
#[derive(PartialEq)]
struct Unmasked {
    results: Vec<String>,
    /// The base or the pointers, the indices, the stored value and the padding.
    operands: Vec<String>,
    vector: Option<String>,
    permutation: Option<String>,
}

impl Unmasked {
    fn of(body: &Body, id: OpId) -> Option<Self> {
        let tree = &body.tree;
        let (mut operands, mut vector, mut permutation) = (Vec::<At>::new(), None, None);
        match body.semantics(id) {
            Semantics::PointerAccess { pointer, stored, .. } => {
                operands.extend([Some(*pointer), *stored].into_iter().flatten())
            }
            Semantics::Access(access) => {
                let [Expressions::Bare(indices)] = &access.subscripts[..] else { return None };
                operands.push(access.base);
                for index in indices {
                    let Operand::Value(at) = *index else { return None };
                    operands.push(at);
                }
                operands.extend(access.stored);
                match &access.extent {
                    Extent::Vector(own) | Extent::Compressed(own) => vector = Some(own.to_string()),
                    Extent::Transfer { vector: own, permutation: map, .. } => {
                        operands.extend(access.fallback);
                        (vector, permutation) = (
                            Some(own.to_string()),
                            Some(map.map_or(String::new(), |at| tree.one_line(tree.type_at(at)))),
                        );
                    }
                    _ => return None,
                }
            }
            _ => return None,
        }
        let operands = operands.into_iter().map(|at| tree.word(at).to_owned()).collect();
        Some(Self { results: result_names(body, id), operands, vector, permutation })
    }
}

fn result_names(body: &Body, id: OpId) -> Vec<String> {
    (body.tree.op(id).first..body.tree.op(id).name)
        .map(|at| body.tree.word(at).to_owned())
        .collect()
}

fn in_bounds(body: &Body, id: OpId) -> &[bool] {
    match body.semantics(id) {
        Semantics::Access(access) if let Extent::Transfer { in_bounds, .. } = &access.extent => {
            in_bounds
        }
        _ => &[],
    }
}

/// The access after the patch, which must touch the same elements with the same values.
fn same_access(view: &View<'_>, id: OpId, patch: &Patch) -> Checked<Arc<Body>> {
    let after = read_back::operation(view.tree, id, &patch.edits)?;
    let is_same =
        Unmasked::of(view.body, id).is_some_and(|old| Unmasked::of(&after, 0) == Some(old));
    require(is_same && after.tree.ops.len() == 1, UNREADABLE).map(|()| after)
}

pub fn check_in_bounds(view: &mut View<'_>, id: OpId, patch: &Patch) -> Checked<Reach> {
    check_packing(view, id)?;
    let (after, tree) = (same_access(view, id, patch)?, view.tree);
    let masks = (
        view.body.semantics(id).mask().map(|at| tree.word(at)),
        after.semantics(0).mask().map(|at| after.tree.word(at)),
    );
    require(masks.0 == masks.1, UNREADABLE)?;
    let (old, new, formulas) =
        (in_bounds(view.body, id), in_bounds(&after, 0), &mut view.knowledge.formulas);
    let footprint = formulas.footprint(id).ok_or(UNREADABLE)?;
    for dimension in (0..old.len()).filter(|&it| new.get(it) != Some(&old[it])) {
        let axis =
            footprint.axes.iter().find(|axis| axis.along == Some(dimension)).ok_or(UNREADABLE)?;
        require(formulas.stays_inside(id, axis, &[]), UNPROVED)?;
    }
    Ok(Reach::Within(tree.op_span(id)))
}

pub fn check_constant_mask(view: &mut View<'_>, id: OpId, patch: &Patch) -> Checked<Reach> {
    let after = read_back::operation(view.tree, id, &patch.edits)?;
    let Semantics::Constant { value, .. } = *after.semantics(0) else { return Err(UNREADABLE) };
    let is_mask = matches!(view.body.semantics(id), Semantics::Mask { .. });
    require(is_mask && after.result_type(0) == view.body.result_type(id), UNREADABLE)?;
    has_mask(view, id, value != 0).map(|()| Reach::Within(patch.span()))
}

pub fn check_unmasked(view: &mut View<'_>, id: OpId, patch: &Patch) -> Checked<Reach> {
    has_mask(view, id, true)?;
    require(!is_masked_twice(view, id), MASKED_TWICE)?;
    let (tree, reach) = (view.tree, Reach::Within(view.tree.op_span(id)));
    check_packing(view, masked(tree, id).unwrap_or(id))?;
    if matches!(view.body.semantics(id), Semantics::Masked { .. }) {
        // A `vector.mask` is never pure, and what it holds may be.
        require(!view.symbol_rule().pins_from_outside(tree, id), SYMBOL_RULE)?;
        let (inner, after) =
            (masked(tree, id).ok_or(UNREADABLE)?, read_back::whole(tree, id, &patch.edits)?);
        let is_same = after.tree.one_line(after.tree.without_location(0))
            == tree.one_line(tree.without_location(inner))
            && result_names(&after, 0) == result_names(view.body, id);
        // A `vector.mask` gives the results of its operation, in their order.
        let yielded = view.body.yielded(tree.op(id).regions[0]).unwrap_or_default().iter();
        let is_passed_on =
            yielded.zip(0..).all(|(&at, it)| tree.result(inner, it) == Some(tree.value(at)));
        return require(is_same && is_passed_on && after.tree.ops.len() == 1, UNREADABLE)
            .map(|()| reach);
    }
    let after = same_access(view, id, patch)?;
    require(
        after.semantics(0).mask().is_none() && in_bounds(&after, 0) == in_bounds(view.body, id),
        UNREADABLE,
    )?;
    if let Semantics::Access(access) = view.body.semantics(id)
        && matches!(access.extent, Extent::Vector(_) | Extent::Compressed(_))
    {
        let strides = view.body.type_at(access.base).and_then(|ty| ty.shaped()?.strides());
        let is_contiguous = strides.is_some_and(|it| it.last() == Some(&Some(1)));
        require(
            is_contiguous,
            Refusal("without a mask, the last dimension must have the stride 1"),
        )?;
    }
    Ok(reach)
}

pub fn check_skipped(view: &mut View<'_>, id: OpId) -> Checked<Reach> {
    has_mask(view, id, false)?;
    require(!is_masked_twice(view, id), MASKED_TWICE)?;
    let (body, tree) = (view.body, view.tree);
    let inner = if matches!(body.semantics(id), Semantics::Masked { .. }) {
        masked(tree, id)
    } else {
        Some(id)
    };
    let is_write = match inner.map(|it| body.semantics(it)) {
        Some(Semantics::Access(access)) => access.stored.is_some(),
        Some(Semantics::PointerAccess { stored, .. }) => stored.is_some(),
        _ => false,
    };
    let Some(result) = tree.result(id, 0) else {
        require(is_write, UNREADABLE)?;
        return check_removal(view, id).map(|()| Reach::Scattered);
    };
    let value = tree.value(idle_result(view, id).ok_or(UNREADABLE)?);
    let has_type = body.type_of(value).is_some_and(|ty| Some(ty) == body.type_of(result));
    require(
        has_type && tree.result_count(id) == 1,
        Refusal("no operand has the type of its result"),
    )?;
    check_forwarding(view, id, value)?;
    check_gap(view, id).map(|()| Reach::Scattered)
}

/// A masked or padded access goes lane by lane, and a plain one moves the vector as a whole. They
/// differ where a vector packs its elements closer than an array does, as it does `i1` and `i24`.
fn check_packing(view: &View<'_>, id: OpId) -> Checked<()> {
    let Semantics::Access(access) = view.body.semantics(id) else { return Ok(()) };
    let fills_its_bytes = |ty: &Type| {
        *ty.element() == Type::INDEX || ty.bits().is_some_and(|it| it >= 8 && it.is_power_of_two())
    };
    require(
        view.body.type_at(access.base).is_some_and(fills_its_bytes),
        Refusal("a vector of such elements may be packed closer than its base"),
    )
}

/// Whether it is a `vector.mask` around an access with a mask of its own, or that access.
fn is_masked_twice(view: &View<'_>, id: OpId) -> bool {
    let is_wrapper = |it| view.tree.op_name(it) == "vector.mask";
    let has_own_mask = |it| !is_wrapper(it) && view.body.semantics(it).mask().is_some();
    is_wrapper(id) && masked(view.tree, id).is_some_and(has_own_mask)
        || has_own_mask(id) && view.tree.parent(id).is_some_and(is_wrapper)
}

fn has_mask(view: &mut View<'_>, id: OpId, is_full: bool) -> Checked<()> {
    require(decided_mask(view, id) == Some(is_full), UNPROVED)
}
