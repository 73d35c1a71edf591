//! The rules of MLIR's verifier that reach beyond one operation. `dialect` checks the others.
//!
//! A flaw is an error only where every MLIR from 14 to 22 refuses it, and only in the dialects that
//! come with MLIR. Wherever an operation of another dialect could make the text valid, nothing is
//! reported.
//!
//! The rules that need one item alone run as it is read, and make the operation opaque. The others
//! need aliases or functions from other items. No analysis rests on those: whoever reads a map or a
//! shape asks the same functions whether it fits.

mod calls;
mod dominance;
mod maps;
mod operands;
mod terminators;

use std::sync::Arc;

pub use maps::check_application;

use super::Context;
use super::body::Body;
use super::dialect::{Known, Semantics};
use super::syntax::{At, Tree};
use crate::report::{Code, Finding, Reason};

/// The flaws in the structure of an item that has no syntax error.
pub fn within_item(tree: &Tree, semantics: &mut [Semantics]) -> Vec<Finding> {
    let mut flaws = terminators::check(tree, semantics);
    for (id, flaw) in dominance::check(tree).into_iter().chain(operands::check(tree, semantics)) {
        semantics[id as usize] = Semantics::Opaque;
        flaws.push(flaw);
    }
    flaws
}

/// The flaws that show only with the definitions around the item.
pub fn in_context(body: &Arc<Body>, context: &Context<'_>) -> Vec<Finding> {
    let (tree, mut flaws) = (&body.tree, maps::check_layouts(body, context));
    for id in tree.op_ids().filter(|&id| !tree.op(id).is_own) {
        flaws.extend(match body.semantics(id) {
            Semantics::Structured(nest) => {
                let misfit = nest.checked_indexing(body, context).err().flatten();
                misfit.map(|(at, message)| invalid(tree, at, message))
            }
            _ if tree.op(id).known == Known::Reference => calls::check(body, context, id),
            _ => maps::check(body, context, id),
        });
    }
    if tree.has_escaped_name {
        let escaped = tree.op_ids().find(|&id| tree.op_name(id).contains('\\'));
        flaws.extend(escaped.map(|id| {
            let message = "the code around this operation is not analysed: its name has an escape";
            Finding::new(Code::NotAnalysed, tree.span(tree.op(id).name), message)
        }));
    }
    flaws
}

/// What an error adds if it keeps the item's function from being analysed.
pub fn not_analysed(tree: &Tree) -> Option<Reason> {
    let function = tree.op_ids().find(|&id| tree.op(id).known == Known::Function)?;
    Some(Reason::not_analysed(&tree.text, tree.span(tree.symbol_name(function)?)))
}

fn invalid(tree: &Tree, at: At, message: String) -> Finding {
    Finding::new(Code::Invalid, tree.span(at), message)
}
