//! An item as the document keeps it.

use std::sync::Arc;

use super::body::{Body, Stands, Written};
use super::dialect::Known;
use super::names::defined_symbol;
use super::split::{State, next_item};
use super::syntax::Tree;
use crate::affine::Form;
use crate::language::{Definition, Nesting, Summary};
use crate::text::Span;

/// A smaller item is read again whenever it is needed, which takes microseconds and saves memory.
const KEPT_FROM_BYTES: usize = 8 << 10;

pub struct Item {
    pub text: Arc<str>,
    nesting: Nesting,
    kept: Option<Arc<Body>>,
}

impl Item {
    pub fn read(text: Arc<str>, state: State) -> (Self, Summary) {
        let (_, nesting) = next_item(&text, state);
        let body = Body::read(Arc::clone(&text), nesting);
        let errors = body.errors.iter().filter(|error| error.code.is_unreadable());
        let summary = Summary {
            nesting,
            defines: definitions(&body),
            interface: interface(&body.tree),
            hides_definitions: !body.is_readable(),
            errors: errors.cloned().collect(),
        };
        let is_shared = body.written.iter().any(|map| matches!(map.stands, Stands::AsAlias(_)));
        let kept = (is_shared || text.len() >= KEPT_FROM_BYTES).then(|| Arc::new(body));
        (Self { text, nesting, kept }, summary)
    }

    pub fn body(&self) -> Arc<Body> {
        let read = || Arc::new(Body::read(Arc::clone(&self.text), self.nesting));
        self.kept.clone().unwrap_or_else(read)
    }
}

fn definitions(body: &Body) -> Vec<Definition> {
    let tree = &body.tree;
    let mut defines = Vec::new();
    for id in tree.children(0) {
        let alias = (tree.op(id).known == Known::Alias).then_some(tree.op(id).name);
        for at in tree.results(id).chain(alias) {
            defines.push(Definition { name: tree.bare_name(at).into(), span: tree.span(at) });
        }
        defines.extend(defined_symbol(tree, id).map(|(name, span)| Definition { name, span }));
    }
    for written in &body.written {
        if let (Stands::AsAlias(id), Some(name)) = (written.stands, function_name(written)) {
            defines.push(Definition { name, span: tree.span(tree.op(id).name) });
        }
    }
    let mut indexing = body.indexing_aliases.clone();
    indexing.sort_by_key(|&at| tree.word(at));
    indexing.dedup_by_key(|at| tree.word(*at));
    for at in indexing {
        defines.push(Definition { name: indexing_name(tree.word(at)), span: tree.span(at) });
    }
    defines
}

/// A name that no user can write, which tells an alias that it may be an indexing map of `linalg`.
pub fn indexing_name(alias: &str) -> Arc<str> {
    format!("={alias}").into()
}

/// A name that no user can write, and that maps which are the same function share.
pub fn function_name(written: &Written) -> Option<Arc<str>> {
    (written.parsed.form == Form::Map)
        .then(|| format!("={:x}", written.parsed.map().fingerprint()).into())
}

/// Aliases in full, and of anything else its header.
fn interface(tree: &Tree) -> Span {
    let parts = tree.children(0).map(|id| tree.span_of(tree.op(id).first..tree.header(id).end));
    parts.reduce(Span::join).unwrap_or_default()
}
