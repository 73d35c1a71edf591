//! The `range`, `mask` and `bounds` lines of `foldlens facts`.

use std::sync::Arc;

use crate::formula::Effort;
use crate::mlir::Context;
use crate::mlir::body::Body;
use crate::mlir::dialect::{Type, Width};
use crate::mlir::indexing::Reach;
use crate::mlir::names::defined_symbol;
use crate::mlir::syntax::{At, Kind, OpId, Origin, Tree, Value};
use crate::mlir::view::View;
use crate::report::{BoundsResult, Fact, MaskResult};

/// In the order of the text.
pub fn indexing_facts(body: &Arc<Body>, context: &Context<'_>) -> Vec<Fact> {
    let (mut view, tree, mut facts) = (View::new(body, context), &body.tree, Vec::new());
    let mut ops = tree.op_ids().peekable();
    if !view.has_context() {
        return facts;
    }
    for at in 0..tree.tokens.len() as At {
        if tree.kind(at) == Kind::Value && !tree.is_use(at) {
            let is_result = matches!(tree.definition_of(at).origin, Origin::Result(_));
            let numbers =
                0..if is_result { tree.count_at(at).min(tree.tokens.len() as u32) } else { 1 };
            facts.extend(
                numbers
                    .filter_map(|number| of_value(&mut view, Value { number, ..tree.value(at) })),
            );
        }
        facts.extend(
            ops.next_if(|&id| tree.op(id).name == at).and_then(|id| of_access(&mut view, id)),
        );
    }
    facts
}

fn function(tree: &Tree, id: OpId) -> Option<String> {
    tree.ancestors(id)
        .find_map(|outer| defined_symbol(tree, outer))
        .map(|(name, _)| name.to_string())
}

fn of_value(view: &mut View<'_>, own: Value) -> Option<Fact> {
    let (tree, ty) = (view.tree, view.body.type_of(own)?);
    let (at, formulas) = (tree.definition(own).at, &mut view.knowledge.formulas);
    let is_mask = ty.shaped().is_some() && ty.width() == Some(Width::Bits(1));
    (is_mask || matches!(ty, Type::Integer(width) if *width != Width::Bits(1))).then_some(())?;
    let range = formulas.own_range(own, Effort::Full)?;
    let (function, value, offset) =
        (function(tree, tree.op_at(at)?), tree.name_of(own), tree.span(at).start);
    match range.ends() {
        [None, None] => None,
        [min, max] if !is_mask => Some(Fact::Range { function, value, offset, min, max }),
        _ => {
            let result =
                if range.interval.as_number()? == 0 { MaskResult::Empty } else { MaskResult::Full };
            Some(Fact::Mask { function, value, offset, result })
        }
    }
}

fn of_access(view: &mut View<'_>, id: OpId) -> Option<Fact> {
    let (tree, formulas) = (view.tree, &mut view.knowledge.formulas);
    let footprint = formulas.footprint(id)?;
    let result = match formulas.reach(&footprint)? {
        Reach::Inside => BoundsResult::Inside,
        Reach::Padded(_) => BoundsResult::Padded,
        Reach::Outside(_) => BoundsResult::Outside,
    };
    Some(Fact::Bounds { function: function(tree, id), offset: tree.op_span(id).start, result })
}
