//! An item as the document keeps it.

use std::sync::Arc;

use super::body::{Body, Stands, Written};
use super::dialect::Known;
use super::names::defined_symbol;
use super::split::{State, nesting_of};
use super::syntax::Tree;
use crate::affine::Form;
use crate::language::{Definition, Summary};
use crate::text::Span;

pub struct Item {
    pub body: Arc<Body>,
}

impl Item {
    pub fn read(text: Arc<str>, state: State) -> (Self, Summary) {
        let nesting = nesting_of(&text, state);
        let body = Body::read(text, nesting);
        let errors = body.errors.iter().filter(|error| error.code.is_unreadable());
        let summary = Summary {
            nesting,
            defines: definitions(&body),
            announces: announcements(&body),
            interface: interface(&body.tree),
            hides_definitions: !body.is_readable(),
            errors: errors.cloned().collect(),
        };
        (Self { body: Arc::new(body) }, summary)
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
    defines
}

fn announcements(body: &Body) -> Vec<Arc<str>> {
    let indexing = body.indexing_aliases.iter().map(|&at| indexing_name(body.tree.word(at)));
    let typed = body.typed_aliases.iter().map(|&at| typed_name(body.tree.word(at)));
    let mut names: Vec<Arc<str>> = indexing.chain(typed).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Tells an alias that it may be an indexing map of `linalg`.
pub fn indexing_name(alias: &str) -> Arc<str> {
    format!("indexing {alias}").into()
}

/// Tells an alias that it may be part of a type.
pub fn typed_name(alias: &str) -> Arc<str> {
    format!("typed {alias}").into()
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
