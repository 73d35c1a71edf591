//! Writes an access without its mask, or with more of `in_bounds`.

use std::ops::Range;

use super::Patch;
use super::text::{erase, replace};
use crate::mlir::dialect::{Extent, Semantics};
use crate::mlir::syntax::{At, Kind, OpId, Tree};
use crate::mlir::view::View;
use crate::text::{Edit, Span};

pub fn in_bounds(view: &View<'_>, id: OpId, dimensions: &[usize]) -> Option<Patch> {
    let (tree, Semantics::Access(access)) = (view.tree, view.body.semantics(id)) else {
        return None;
    };
    let Extent::Transfer { in_bounds, .. } = &access.extent else { return None };
    let words: Vec<String> = (0..in_bounds.len())
        .map(|it| (in_bounds[it] || dimensions.contains(&it)).to_string())
        .collect();
    let list = format!("[{}]", words.join(", "));
    let edit = match tree.attribute(id, "in_bounds") {
        Some(old) => replace(tree, tree.span_of(old), list),
        None => {
            let colon = colon(tree, id)?;
            match tree
                .outermost(tree.op(id).name..colon)
                .find(|&at| tree.kind(at) == Kind::Open(b'{'))
            {
                Some(open) if tree.inside(open).is_empty() => {
                    Edit::insert(tree.span(open).end, format!("in_bounds = {list}"))
                }
                Some(open) => Edit::insert(tree.span(open).end, format!("in_bounds = {list}, ")),
                None => Edit::insert(tree.span(colon - 1).end, format!(" {{in_bounds = {list}}}")),
            }
        }
    };
    Some(Patch::of(vec![edit]))
}

pub fn constant_mask(view: &View<'_>, id: OpId, is_full: bool) -> Option<Patch> {
    let (tree, ty) = (view.tree, view.body.result_type(id)?);
    let text = format!("arith.constant dense<{is_full}> : {ty}");
    Some(Patch::of(vec![replace(tree, tree.span_of(tree.without_location(id)), text)]))
}

/// The operation under a mask that is empty: none, or the value that it would give.
pub fn skipped(view: &View<'_>, id: OpId) -> Option<Patch> {
    let (tree, mut patch) = (view.tree, Patch::default());
    if let Some(result) = tree.result(id, 0) {
        let (value, uses) = (tree.value(idle_result(view, id)?), view.uses(result));
        patch
            .edits
            .extend(uses.iter().map(|&at| Edit::replace(tree.span(at), tree.name_of(value))));
        patch.uses = vec![value; uses.len()];
    }
    patch.edits.push(erase(tree, tree.op_span(id)));
    Some(patch)
}

/// The operand that an operation gives back when no lane is active.
pub fn idle_result(view: &View<'_>, id: OpId) -> Option<At> {
    match view.body.semantics(id) {
        Semantics::Access(access) if access.stored.is_some() => Some(access.base),
        Semantics::Access(access) => access.fallback,
        Semantics::PointerAccess { fallback, .. } => *fallback,
        Semantics::Masked { fallback, .. } => {
            fallback.or_else(|| idle_result(view, masked(view.tree, id)?))
        }
        _ => None,
    }
}

/// The operation in a `vector.mask`.
pub fn masked(tree: &Tree, id: OpId) -> Option<OpId> {
    let mut inner = tree
        .children(*tree.op(id).regions.first()?)
        .filter(|&it| tree.op_name(it) != "vector.yield");
    inner.next().filter(|_| inner.next().is_none())
}

/// The operation under a mask that is full.
pub fn unmasked(view: &View<'_>, id: OpId) -> Option<Patch> {
    let (tree, semantics) = (view.tree, view.body.semantics(id));
    let mask = semantics.mask()?;
    let (fallback, stored) = match *semantics {
        Semantics::Masked { .. } => {
            let (outer, inner) =
                (tree.without_location(id), tree.without_location(masked(tree, id)?));
            let head = Span::new(tree.span(outer.start).start, tree.span(inner.start).start);
            let tail = Span::new(tree.span(inner.end - 1).end, tree.span(outer.end - 1).end);
            return Some(Patch::of(
                [head, tail].map(|span| replace(tree, span, String::new())).into(),
            ));
        }
        Semantics::PointerAccess { fallback, .. } => (fallback, None),
        Semantics::Access(ref access)
            if matches!(access.extent, Extent::Vector(_) | Extent::Compressed(_)) =>
        {
            (access.fallback, access.stored)
        }
        Semantics::Access(ref access) if matches!(access.extent, Extent::Transfer { .. }) => {
            (None, None)
        }
        _ => return None,
    };
    // The mask is the first of the operands that go. A stored value among them moves to the front.
    let gone = mask - 1..fallback.or(stored).unwrap_or(mask) + 1;
    let mut patch = Patch::of(vec![remove(tree, gone.clone())]);
    patch.uses.extend(stored.map(|at| tree.value(at)));
    let name = tree.op(id).name;
    let prefix =
        ["masked", "expand", "compress"].into_iter().find(|it| tree.op_name(id).contains(it));
    patch
        .edits
        .extend(prefix.map(|it| Edit::replace(tree.span(name), tree.word(name).replace(it, ""))));
    let first = tree.own_tokens(id).find(|&at| tree.kind(at) == Kind::Value)?;
    patch.edits.extend(
        stored.map(|at| Edit::insert(tree.span(first).start, format!("{}, ", tree.word(at)))),
    );
    match tree.is_generic(id) {
        true => generic_types(tree, id, gone.len() / 2, stored.is_some(), &mut patch.edits)?,
        false if prefix.is_some() => {
            let types = colon(tree, id)? + 1..tree.without_location(id).end;
            let [_, mask_type, vector] =
                <[_; 3]>::try_from(tree.list(types.clone()).collect::<Vec<_>>()).ok()?;
            patch.edits.push(remove(tree, mask_type.start - 1..mask_type.end));
            let result = tree.type_at(vector.start).end..types.end;
            patch.edits.extend((!result.is_empty()).then(|| remove(tree, result)));
        }
        false => {}
    }
    patch.edits.sort_by_key(|edit| edit.span);
    Some(patch)
}

/// Takes the last `count` operands out of the types and the segment sizes of the generic form.
fn generic_types(
    tree: &Tree,
    id: OpId,
    count: usize,
    is_moved: bool,
    edits: &mut Vec<Edit>,
) -> Option<()> {
    let types: Vec<Range<At>> = tree.list(tree.generic_types(id)?.0).collect();
    let (first, last) = (types.get(types.len().checked_sub(count)?)?, types.last()?);
    edits.push(remove(tree, first.start - 1..last.end));
    if is_moved {
        edits.push(Edit::insert(
            tree.span(types[0].start).start,
            format!("{}, ", tree.one_line(last.clone())),
        ));
    }
    if let Some(sizes) = tree.attribute(id, "operandSegmentSizes") {
        let ones = sizes.rev().filter(|&at| tree.word(at) == "1");
        edits.extend(ones.take(count).map(|at| Edit::replace(tree.span(at), "0")));
    }
    Some(())
}

/// Removes tokens, with the blanks before them.
fn remove(tree: &Tree, tokens: Range<At>) -> Edit {
    replace(
        tree,
        Span::new(tree.span(tokens.start - 1).end, tree.span(tokens.end - 1).end),
        String::new(),
    )
}

fn colon(tree: &Tree, id: OpId) -> Option<At> {
    tree.outermost(tree.header(id)).find(|&at| tree.is_mark(at, b':'))
}
