//! Checks changes to affine text that must hold for all operands.

use rustc_hash::FxHashMap;

use super::{Checked, Reach, Refusal, UNPROVED, UNREADABLE, read_back, require, spelling};
use crate::affine::{self, Constraint, Expr, Notation, Parsed, Var};
use crate::language::ENTANGLED;
use crate::mlir::body::{Source, Stands, alias};
use crate::mlir::rewrite::Change;
use crate::mlir::syntax::At;
use crate::mlir::view::View;
use crate::mlir::write::Patch;
use crate::query::Queries;

const DEFINED_TWICE: Refusal = Refusal("the alias is defined twice");

pub fn check(view: &View<'_>, first: At, change: &Change, patch: &Patch) -> Checked<Reach> {
    let source = view.body.inline(first).ok_or(UNREADABLE)?;
    let is_announced = |name: &str| view.context.lookup(name).is_some();
    if let Some(owner) =
        view.tree.op_at(first).filter(|&id| view.tree.is_alias_name(view.tree.op(id).name))
    {
        has_known_uses(view, view.tree.op_name(owner))?;
    }
    check_text(view.queries(), &source, patch, &is_announced)?;
    if source.parsed().notation == Notation::Subscripts {
        let id = view.tree.op_at(first).ok_or(UNREADABLE)?;
        let after = read_back::operation(view.tree, id, &patch.edits)?;
        require(!after.semantics(0).expressions().is_empty(), UNREADABLE)?;
    }
    match (spelling::is_in_type(&source, &is_announced), source.parsed().notation, change) {
        (true, Notation::Map, Change::Replace { .. }) => is_whole(view).map(|()| Reach::Chunk),
        (true, ..) => Err(Refusal("another spelling would make another type")),
        (false, _, Change::Replace { .. }) => Ok(Reach::Within(patch.span())),
        (false, ..) => Ok(Reach::Within(source.parsed().span)),
    }
}

/// An alias may change only if all that may use it is in its chunk, and means this definition.
fn has_known_uses(view: &View<'_>, alias: &str) -> Checked<()> {
    require(view.context.lookup(alias).is_some(), DEFINED_TWICE)?;
    is_whole(view)
}

fn is_whole(view: &View<'_>) -> Checked<()> {
    require(view.context.lookup(ENTANGLED).is_none(), Refusal("another chunk may use the map"))
}

/// Checks that the text after `patch` refines `source`, and may be spelled so where it stands.
pub fn check_text(
    queries: &Queries<'_>,
    source: &Source,
    patch: &Patch,
    is_announced: spelling::Announced<'_>,
) -> Checked<()> {
    let old = source.parsed();
    let text =
        read_back::edited(source.text(), source.written().span, patch.edits.iter().cloned())?;
    let new = affine::parse(&text, (0..text.len()).into(), old.notation).map_err(|_| UNREADABLE)?;
    let in_old_names = renaming(source, &new, &text)?;
    if old.notation == Notation::Set {
        let before: Vec<Constraint> = old.constraints.iter().map(|it| it.0.clone()).collect();
        let after =
            new.constraints.iter().map(|it| Constraint { expr: in_old_names(&it.0.expr), ..it.0 });
        return same_points(queries, &[], &before, &after.collect::<Vec<_>>());
    }
    require(old.results.len() == new.results.len(), UNREADABLE)?;
    let domain = old.domain_premises();
    for (before, after) in old.results.iter().zip(&new.results) {
        let (before, after) = (&before.expr, in_old_names(&after.expr));
        if *before != after {
            spelling::check(source, before, &after, is_announced)?;
            queries.affine_refines(&domain, before, &after).ok_or(UNPROVED)?;
        }
    }
    Ok(())
}

/// Compares two sets. A constraint that is replaced is compared alone, so that the others may be
/// replaced at the same time.
pub fn same_points(
    queries: &Queries<'_>,
    premises: &[affine::Premise],
    before: &[Constraint],
    after: &[Constraint],
) -> Checked<()> {
    let mut differing = before.iter().zip(after).filter(|(before, after)| before != after);
    let proof = match (differing.next(), differing.next()) {
        (Some((old, new)), None) if before.len() == after.len() => {
            queries.same_points(premises, std::slice::from_ref(old), std::slice::from_ref(new))
        }
        _ => queries.same_points(premises, before, after),
    };
    proof.map(drop).ok_or(UNPROVED)
}

/// Subscripts number their values by first use, so the new text may number them anew. Anything
/// else must declare the same dimensions and symbols.
fn renaming(source: &Source, new: &Parsed, text: &str) -> Checked<impl Fn(&Expr) -> Expr + use<>> {
    let vars = |parsed: &Parsed| {
        let dims = (0..parsed.dims.len() as u32).map(Var::Dim);
        dims.chain((0..parsed.symbols.len() as u32).map(Var::Symbol))
    };
    let old = source.parsed();
    let named: FxHashMap<String, Var> =
        vars(old).map(|var| (old.name(source.text(), var), var)).collect();
    let pair = |var| Some((var, *named.get(&new.name(text, var))?));
    let renamed: FxHashMap<Var, Var> =
        vars(new).map(pair).collect::<Option<_>>().ok_or(UNREADABLE)?;
    let is_same = vars(new).eq(vars(old)) && renamed.iter().all(|(new, old)| new == old);
    require(is_same || matches!(old.notation, Notation::Subscripts | Notation::Xla), UNREADABLE)?;
    Ok(move |expr: &Expr| expr.substitute(&mut |var| renamed[&var].into()))
}

/// Checks that the alias `into` may stand wherever the alias of the map at `first` does.
pub fn check_merge(view: &View<'_>, first: At, into: &str) -> Checked<Reach> {
    let (tree, context) = (view.tree, view.context);
    let own = view.body.inline(first).ok_or(UNREADABLE)?;
    let Stands::AsAlias(id) = own.written().stands else { return Err(UNREADABLE) };
    has_known_uses(view, tree.op_name(id))?;
    let is_earlier = context.lookup(into).ok_or(DEFINED_TWICE)?.order.is_lt();
    let kept = alias(into, context).and_then(|(body, id)| body.inline(body.tree.op(id).name + 2));
    let kept = kept
        .filter(|kept| is_earlier && kept.parsed().notation == Notation::Map)
        .ok_or(UNREADABLE)?;
    let (before, after) = (own.parsed().map(), kept.parsed().map());
    let signature = |map: &affine::Map| (map.dims, map.symbols, map.results.len());
    require(
        own.parsed().notation == Notation::Map && signature(&before) == signature(&after),
        UNPROVED,
    )?;
    for (before, after) in before.results.iter().zip(&after.results).filter(|(a, b)| a != b) {
        spelling::check(&own, before, after, &|name| context.lookup(name).is_some())?;
        view.queries().affine_refines(&[], before, after).ok_or(UNPROVED)?;
        // An operation may need a bare dimension or a constant, as a permutation map does.
        let is_simplest = view.queries().affine_simplify(&[], after, &[]).is_none();
        require(
            is_simplest && after.cost() <= before.cost(),
            Refusal("the kept alias is less simple"),
        )?;
    }
    Ok(Reach::Chunk)
}
