//! A map or a set must fit its operands, and the rank of what it indexes.

use std::sync::Arc;

use super::invalid;
use crate::affine::{Notation, Parsed};
use crate::mlir::Context;
use crate::mlir::body::{Body, Stands};
use crate::mlir::dialect::{
    Access, Application, Expressions, Extent, Known, Semantics, Type, counted,
};
use crate::mlir::syntax::{At, Kind, OpId, Tree};
use crate::report::{Finding, Place, Reason, prose};

/// The message, or `None` where MLIR accepts what is not understood here.
type Misfit = Option<String>;

const DIMENSIONS: [&str; 2] = ["dimension", "dimensions"];
const RESULTS: [&str; 2] = ["result", "results"];

pub fn check(body: &Arc<Body>, context: &Context<'_>, id: OpId) -> Option<Finding> {
    let applied = |used: &Application| {
        flaw(body, context, used.map, |map| check_application(body, id, used, map))
    };
    let in_list = |expressions: &Expressions| match expressions {
        Expressions::Applied(used) => applied(used),
        _ => None,
    };
    match body.semantics(id) {
        Semantics::Apply(used) | Semantics::Extreme(_, used) | Semantics::AffineIf(used) => {
            applied(used)
        }
        Semantics::Loop(nest) if body.tree.op(id).known == Known::AffineFor => {
            nest.counters.iter().find_map(|it| in_list(&it.lower).or_else(|| in_list(&it.upper)))
        }
        Semantics::Access(access) => access
            .subscripts
            .iter()
            .find_map(in_list)
            .or_else(|| check_ranks(body, context, access)),
        _ => None,
    }
}

/// Whether `map` fits the operation `user`, which applies it.
pub fn check_application(
    body: &Body,
    user: OpId,
    used: &Application,
    map: &Parsed,
) -> Result<(), Misfit> {
    let (tree, results) = (&body.tree, map.results.len());
    let (dims, symbols, found) = (map.dims.len(), map.symbols.len(), used.operands.len());
    match (tree.op(user).known, map.notation) {
        (Known::ApplyIndexing, Notation::Xla) => {
            let has_results = [0, results].contains(&(tree.result_count(user) as usize));
            return (has_results && found == dims + symbols).then_some(()).ok_or(None);
        }
        (Known::ApplyIndexing, _) | (_, Notation::Xla) => return Err(None),
        (Known::AffineIf, Notation::Set) => {}
        (Known::AffineIf, _) => return Err(Some("expected an integer set, found a map".into())),
        (_, Notation::Set) => return Err(Some("expected a map, found an integer set".into())),
        _ => {}
    }
    let listed = used.list.as_ref().map(|list| tree.list(tree.inside(list.start)).count());
    if found != dims + symbols || listed.is_some_and(|listed| listed != dims) {
        let expected = [counted(dims, DIMENSIONS), counted(symbols, ["symbol", "symbols"])];
        let found = match listed {
            // Only the number of all operands counts for these.
            _ if found == dims + symbols && matches!(tree.op(user).known, Known::Extreme(_)) => {
                return Err(None);
            }
            Some(listed) => format!("{listed} and {}", found - listed),
            None => format!("{found} in all"),
        };
        return Err(Some(format!(
            "expected operands for {}, found {found}",
            expected.join(" and ")
        )));
    }
    let expected = match body.semantics(user) {
        Semantics::Apply(_) if results != 1 => "a map of one result",
        Semantics::Extreme(..) | Semantics::Loop(_) if results == 0 => "a map with a result",
        Semantics::Loop(_) if listed.is_some() && results > 1 => match tree.word(used.map - 1) {
            "min" | "max" => return Ok(()),
            "to" => "`min`, or a map of one result",
            _ => "`max`, or a map of one result",
        },
        _ => return Ok(()),
    };
    // Older releases take an `affine.min` of nothing.
    let is_refused = results > 0 || matches!(body.semantics(user), Semantics::Apply(_));
    Err(is_refused.then(|| format!("expected {expected}, found {}", counted(results, RESULTS))))
}

/// The map of a generic access, and the permutation of a transfer.
fn check_ranks(body: &Arc<Body>, context: &Context<'_>, access: &Access) -> Option<Finding> {
    match (&access.extent, &access.subscripts[..]) {
        (Extent::Transfer { vector, permutation: Some(at), .. }, _) => {
            let base = body.type_at(access.base)?;
            flaw(body, context, *at, |map| {
                has_rank(map.dims.len(), DIMENSIONS, base)?;
                has_rank(map.results.len(), RESULTS, vector)
            })
        }
        (_, [Expressions::Applied(used)]) => {
            let base = body.type_at(access.base)?;
            flaw(body, context, used.map, |map| has_rank(map.results.len(), RESULTS, base))
        }
        _ => None,
    }
}

/// A map that is the layout of a `memref` has one dimension for each of that type's.
pub fn check_layouts(body: &Arc<Body>, context: &Context<'_>) -> Vec<Finding> {
    let tree = &body.tree;
    let inline = body.written.iter().filter(|it| it.stands == Stands::InType).map(|it| it.first);
    let check = |at: At| {
        let ty = Type::at(tree, memref_before(tree, at)?);
        flaw(body, context, at, |map| match map.notation {
            Notation::Map => has_rank(map.dims.len(), DIMENSIONS, &ty),
            _ => Ok(()),
        })
    };
    inline.chain(body.typed_aliases.iter().copied()).filter_map(check).collect()
}

/// The `memref` type in which the attribute at `at` follows the element type.
fn memref_before(tree: &Tree, at: At) -> Option<At> {
    let mut before = at.checked_sub(2).filter(|_| tree.is_mark(at - 1, b','))?;
    loop {
        before = match tree.kind(before) {
            Kind::Open(b'<') => {
                return before.checked_sub(1).filter(|&it| tree.is_word(it, "memref"));
            }
            Kind::Open(_) | Kind::Mark(b',') => return None,
            Kind::Close(_) => tree.token(before).link,
            _ => before,
        }
        .checked_sub(1)?;
    }
}

fn has_rank(found: usize, what: [&str; 2], ty: &Type) -> Result<(), Misfit> {
    match ty.sizes() {
        Some(sizes) if sizes.len() != found => {
            let expected = counted(sizes.len(), what);
            Err(Some(format!("expected a map of {expected} for `{ty}`, found {found}")))
        }
        _ => Ok(()),
    }
}

/// What `rule` finds wrong with the map or the alias at `at`.
fn flaw(
    body: &Arc<Body>,
    context: &Context<'_>,
    at: At,
    rule: impl FnOnce(&Parsed) -> Result<(), Misfit>,
) -> Option<Finding> {
    let (tree, message) = (&body.tree, rule(body.source(at, context)?.parsed()).err()??);
    let reason = tree.is_alias_name(at).then(|| Reason {
        place: Place::Definition(tree.word(at).into()),
        text: prose!("`{}` is defined here", tree.word(at)),
    });
    Some(invalid(tree, at, message).because(reason))
}
