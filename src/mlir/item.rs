//! An item as the document keeps it.

use std::sync::Arc;

use super::body::{Body, Stands, Written};
use super::dialect::Known;
use super::names::{defined_symbol, referenced_symbol, symbol_spelling};
use super::split::{State, nesting_of};
use super::syntax::{Kind, Origin, Tree};
use crate::affine::Notation;
use crate::language::{Definition, Nesting, OwnOperations, Summary};
use crate::text::Span;

pub struct Item {
    pub body: Arc<Body>,
}

impl Item {
    pub fn read(text: Arc<str>, state: State, own: &OwnOperations) -> (Self, Summary) {
        let nesting = nesting_of(&text, state);
        let body = Body::read_with(text, nesting, own);
        let errors = body.errors.iter().filter(|error| error.code.is_unreadable());
        let is_alias = |written: &&Written| matches!(written.stands, Stands::AsAlias(_));
        let asks_to_split = |comment: &Span| {
            let comment = &body.tree.text[comment.range()];
            comment.contains("RUN:") && comment.contains("-split-input-file")
        };
        let summary = Summary {
            nesting,
            defines: definitions(&body),
            keys: body.written.iter().filter(is_alias).filter_map(function_key).collect(),
            needs: needs(&body.tree),
            mentions: mentions(&body.tree),
            splits_at_markers: body.tree.comments.iter().any(asks_to_split),
            announces: announcements(&body),
            interface: interface(&body.tree),
            // A dump may leave out the aliases and symbols that it uses.
            hides_definitions: !body.is_readable()
                || nesting == Nesting::NewChunk
                || has_aliased_symbol_name(&body.tree),
            errors: errors.cloned().collect(),
            ..Summary::default()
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
    defines
}

fn has_aliased_symbol_name(tree: &Tree) -> bool {
    let mut names = tree.children(0).filter_map(|id| tree.attribute(id, "sym_name"));
    names.any(|name| tree.is_alias_name(name.start))
}

/// The aliases and outer values that the item names, and the symbols that its calls refer to.
fn needs(tree: &Tree) -> Vec<Arc<str>> {
    let sigils = tree.tokens_of(|kind| matches!(kind, Kind::Attribute | Kind::Type));
    let aliases = sigils.filter(|&at| tree.is_alias_name(at));
    let free = tree.definitions.iter().filter(|it| it.origin == Origin::Free).map(|it| it.at);
    let mut names: Vec<&str> = aliases.chain(free).map(|at| tree.bare_name(at)).collect();
    names.sort_unstable();
    names.dedup();
    let symbols = tree.op_ids().filter_map(|id| referenced_symbol(tree, id));
    let symbols = symbols.map(|at| symbol_spelling(tree.word(at)));
    names.into_iter().map(Arc::from).chain(symbols).collect()
}

/// Any symbol may be a reference whose type must match that of its definition.
fn mentions(tree: &Tree) -> Vec<Arc<str>> {
    let symbols = tree.tokens_of(|kind| kind == Kind::Symbol);
    let mut words: Vec<&str> = symbols.map(|at| tree.word(at)).collect();
    words.sort_unstable();
    words.dedup();
    words.into_iter().map(symbol_spelling).collect()
}

fn announcements(body: &Body) -> Vec<Arc<str>> {
    let indexing = body.indexing_aliases.iter().map(|&at| indexing_name(body.tree.word(at)));
    let typed = body.typed_aliases.iter().map(|&at| typed_name(body.tree.word(at)));
    let keys = body.tree.text.contains("#dlti.").then(|| TYPES_AS_KEYS.into());
    let launches = body.tree.text.contains("gpu.launch_func").then(|| LAUNCHES_KERNELS.into());
    let mut names: Vec<Arc<str>> = indexing.chain(typed).chain(keys).chain(launches).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Tells a chunk that it has a data layout, whose keys are types that must stay distinct.
pub const TYPES_AS_KEYS: &str = "types as keys";

/// Tells the kernels of a chunk that their sizes are given where they are launched.
pub const LAUNCHES_KERNELS: &str = "launches kernels";

/// Tells an alias that it may be an indexing map of `linalg`.
pub fn indexing_name(alias: &str) -> Arc<str> {
    format!("indexing {alias}").into()
}

/// Tells an alias that it may be part of a type.
pub fn typed_name(alias: &str) -> Arc<str> {
    format!("typed {alias}").into()
}

/// A name that no user can write, and that maps which are the same function share.
pub fn function_key(written: &Written) -> Option<Arc<str>> {
    (written.parsed.notation == Notation::Map)
        .then(|| format!("={:x}", written.parsed.map().fingerprint()).into())
}

/// Aliases in full, and of anything else its header.
fn interface(tree: &Tree) -> Span {
    let parts = tree.children(0).map(|id| tree.span_of(tree.op(id).first..tree.header(id).end));
    parts.reduce(Span::join).unwrap_or_default()
}
