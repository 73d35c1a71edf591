//! Every name in an item, resolved; and what else an editor shows of its structure.

mod rename;
mod spelling;
mod structure;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use rename::rename;
pub use spelling::{new_name, symbol_spelling};
pub use structure::{folds, outline, tokens};

use super::Context;
use super::body::{Body, Written};
use super::dialect::Known;
use super::syntax::{At, Kind, NONE, OpId, Origin, RegionId, Tree, Value};
use crate::affine::Notation;
use crate::report::{Names, Occurrence, Scope, Symbol, SymbolKind, SymbolPath};
use crate::text::Span;

/// The symbol that an operation defines, and where its name stands.
pub fn defined_symbol(tree: &Tree, id: OpId) -> Option<(Arc<str>, Span)> {
    let op = tree.op(id);
    let at = match op.known {
        _ if tree.is_generic(id) => tree.attribute(id, "sym_name")?.start,
        Known::Function | Known::Module | Known::Global => tree.symbol_name(id)?,
        // Inside a function, an operation is more likely to use the symbol.
        Known::Unknown if is_in_symbol_table(tree, id) => {
            tree.symbol_name(id).filter(|&at| !tree.is_nested_reference(at + 3))?
        }
        _ => return None,
    };
    matches!(tree.kind(at), Kind::Symbol | Kind::String)
        .then(|| (symbol_spelling(tree.word(at)), tree.span(at)))
}

/// The symbol that a call, or an operation like one, refers to.
pub fn referenced_symbol(tree: &Tree, id: OpId) -> Option<At> {
    let op = Some(tree.op(id)).filter(|op| op.known == Known::Reference)?;
    let is_symbol = |at: &At| tree.kind(*at) == Kind::Symbol;
    if !tree.is_generic(id) {
        return tree.outermost(op.name..op.end).find(is_symbol);
    }
    let values = ["callee", "name", "global_name", "value"].map(|name| tree.attribute(id, name));
    values.into_iter().flatten().map(|value| value.start).find(is_symbol)
}

/// The operation directly in a region that defines a symbol.
pub fn definer_in(tree: &Tree, region: RegionId, name: &str) -> Option<OpId> {
    tree.children(region).find(|&id| defined_symbol(tree, id).is_some_and(|it| *it.0 == *name))
}

/// The nearest operation that defines the symbol at `at`, which may be in another item.
pub fn definer<'a>(tree: &'a Tree, context: &Context<'a>, at: At) -> Option<(&'a Tree, OpId)> {
    let name = Some(symbol_spelling(tree.word(at))).filter(|_| !tree.is_nested_reference(at))?;
    let find = |tree: &'a Tree, region| Some((tree, definer_in(tree, region, &name)?));
    let nearby = tree.ancestors(tree.op_at(at)?).find_map(|id| find(tree, tree.op(id).region));
    nearby.or_else(|| find(&context.lookup(&name)?.item.body.tree, 0))
}

fn is_in_symbol_table(tree: &Tree, id: OpId) -> bool {
    tree.parent(id).is_none_or(|parent| match tree.op(parent).known {
        Known::Module => true,
        Known::Unknown => {
            let holds_code = tree.signature(parent).is_some()
                || tree.op(id).regions.is_empty() && tree.signature(id).is_none();
            !holds_code && is_in_symbol_table(tree, parent)
        }
        _ => false,
    })
}

pub fn symbol_kind(tree: &Tree, id: OpId) -> SymbolKind {
    match tree.op(id).known {
        Known::Alias if tree.kind(tree.op(id).name) == Kind::Type => SymbolKind::Type,
        Known::Alias => SymbolKind::Alias,
        Known::Function => SymbolKind::Function,
        Known::Module => SymbolKind::Module,
        _ if tree.signature(id).is_some() => SymbolKind::Function,
        _ if tree.op(id).regions.is_empty() => SymbolKind::Global,
        _ => SymbolKind::Module,
    }
}

/// What follows the name in an operation's header, cut short.
pub fn detail(tree: &Tree, id: OpId, name: Span) -> String {
    const MOST_TOKENS: At = 64;
    let end = tree.header(id).end;
    let start = tree.first_token_from(name.end) + At::from(tree.op(id).known == Known::Alias);
    let shown = start.min(end)..end.min(start + MOST_TOKENS);
    shorten(tree.one_line(shown.clone()), shown.end < end)
}

pub fn shorten(mut text: String, is_cut: bool) -> String {
    let length = text.floor_char_boundary(240);
    if is_cut || length < text.len() {
        text.truncate(length);
        text += " ...";
    }
    text
}

pub fn names(body: &Body) -> Names {
    let mut table =
        SymbolTable { tree: &body.tree, names: Names::default(), known: FxHashMap::default() };
    table.values(body);
    table.definitions();
    table.uses();
    body.written.iter().for_each(|written| table.dimensions(written));
    table.names.occurrences.sort_by_key(|found| (found.span, !found.is_definition));
    table.names.occurrences.dedup_by_key(|found| found.span);
    table.names
}

struct SymbolTable<'a> {
    tree: &'a Tree,
    names: Names,
    /// Blocks, symbols and aliases, by the region that defines them.
    known: FxHashMap<(RegionId, Arc<str>), u32>,
}

impl SymbolTable<'_> {
    fn scope(&self, region: RegionId) -> Scope {
        let tree = self.tree;
        if region == 0 {
            return Scope::Module;
        }
        let content = &tree.region(region).content;
        Scope::Local(tree.span_of(content.start - 1..content.end + 1))
    }

    fn add(&mut self, symbol: Symbol) -> u32 {
        self.names.symbols.push(symbol);
        self.names.symbols.len() as u32 - 1
    }

    fn occurs(&mut self, span: Span, symbol: u32, is_definition: bool) {
        self.names.occurrences.push(Occurrence { span, symbol, is_definition });
    }

    fn entry(&mut self, region: RegionId, name: Arc<str>, kind: SymbolKind, detail: String) -> u32 {
        if let Some(&symbol) = self.known.get(&(region, name.clone())) {
            return symbol;
        }
        let symbol =
            self.add(Symbol { name: name.clone(), kind, scope: self.scope(region), detail });
        self.known.insert((region, name), symbol);
        symbol
    }

    /// These come first, so that a definition's number is its symbol's.
    fn values(&mut self, body: &Body) {
        let tree = self.tree;
        for (number, definition) in tree.definitions.iter().enumerate() {
            let scope = match (definition.origin, definition.region) {
                (Origin::Free, _) => Scope::Module,
                (_, NONE) => Scope::Local(tree.op_span(definition.op)),
                (_, region) => self.scope(region),
            };
            let is_parameter = matches!(definition.origin, Origin::Argument | Origin::Guessed);
            let kind = if is_parameter { SymbolKind::Parameter } else { SymbolKind::Value };
            let value = Value { definition: number as u32, number: 0 };
            let detail = body.type_of(value).map(ToString::to_string).unwrap_or_default();
            self.add(Symbol { name: tree.bare_name(definition.at).into(), kind, scope, detail });
        }
        for at in (0..tree.tokens.len() as At).filter(|&at| tree.kind(at) == Kind::Value) {
            let start = tree.span(at).start;
            let span = Span::new(start, start + tree.bare_name(at).len() as u32);
            self.occurs(span, tree.token(at).link, !tree.is_use(at));
        }
    }

    fn definitions(&mut self) {
        let tree = self.tree;
        for label in &tree.labels {
            let at = label.tokens.start;
            let detail = tree.one_line(at + 1..label.tokens.end - 1);
            let symbol = self.entry(label.region, tree.word(at).into(), SymbolKind::Block, detail);
            self.occurs(tree.span(at), symbol, true);
        }
        let mut defined = FxHashMap::default();
        for id in tree.op_ids() {
            let op = tree.op(id);
            let alias =
                (op.known == Known::Alias).then(|| (tree.word(op.name).into(), tree.span(op.name)));
            if let Some((name, span)) = alias.or_else(|| defined_symbol(tree, id)) {
                let symbol =
                    self.entry(op.region, name, symbol_kind(tree, id), detail(tree, id, span));
                self.occurs(span, symbol, true);
                defined.insert(id, symbol);
                let table = tree.parent(id).and_then(|owner| defined.get(&owner));
                self.names.members.extend(table.map(|&table| (table, symbol)));
            }
        }
    }

    /// Records the parts of a nested reference after its root, which stands at `at`.
    fn path(&mut self, at: At, root: u32) {
        let tree = self.tree;
        let parts: Vec<_> = (at + 3..)
            .step_by(3)
            .take_while(|&part| tree.kind(part) == Kind::Symbol && tree.is_nested_reference(part))
            .map(|part| (symbol_spelling(tree.word(part)), tree.span(part)))
            .collect();
        // A reference in an alias is resolved wherever the alias is used.
        let is_placed = tree.op_at(at).is_some_and(|id| tree.op(id).known != Known::Alias);
        if !parts.is_empty() {
            self.names.paths.push(SymbolPath { root: is_placed.then_some(root), parts });
        }
    }

    fn uses(&mut self) {
        let tree = self.tree;
        for at in 0..tree.tokens.len() as At {
            let around = || {
                tree.op_at(at)
                    .into_iter()
                    .flat_map(|id| tree.ancestors(id))
                    .map(|id| tree.op(id).region)
            };
            let (region, name, kind) = match tree.kind(at) {
                Kind::Label => (around().next(), tree.word(at).into(), SymbolKind::Block),
                // What follows `::` lies in another symbol table.
                Kind::Symbol if !tree.is_nested_reference(at) => {
                    let name = symbol_spelling(tree.word(at));
                    let region =
                        around().find(|&region| self.known.contains_key(&(region, name.clone())));
                    (region, name, SymbolKind::Global)
                }
                Kind::Attribute if tree.is_alias_name(at) => {
                    (None, tree.word(at).into(), SymbolKind::Alias)
                }
                Kind::Type if tree.is_alias_name(at) => {
                    (None, tree.word(at).into(), SymbolKind::Type)
                }
                _ => continue,
            };
            if tree.labels.binary_search_by_key(&at, |label| label.tokens.start).is_err() {
                let symbol = self.entry(region.unwrap_or(0), name, kind, String::new());
                self.occurs(tree.span(at), symbol, false);
                self.path(at, symbol);
            }
        }
    }

    fn dimensions(&mut self, written: &Written) {
        let (parsed, text): (_, &str) = (&written.parsed, &self.tree.text);
        if !matches!(parsed.notation, Notation::Map | Notation::Set) {
            return;
        }
        let mut symbols = FxHashMap::default();
        for (spans, detail) in [(&parsed.dims[..], "dimension"), (&parsed.symbols[..], "symbol")] {
            for &span in spans {
                let (name, scope) = (text[span].into(), Scope::Local(written.span));
                let symbol = self.add(Symbol {
                    name,
                    kind: SymbolKind::Dimension,
                    scope,
                    detail: detail.into(),
                });
                symbols.insert(&text[span], symbol);
                self.occurs(span, symbol, true);
            }
        }
        for part in parsed.parts.iter().filter(|part| part.expr.as_var().is_some()) {
            if let Some(&symbol) = symbols.get(&text[part.span]) {
                self.occurs(part.span, symbol, false);
            }
        }
    }
}

impl Tree {
    /// Whether a symbol follows `::`.
    pub fn is_nested_reference(&self, at: At) -> bool {
        at >= 3 && self.is_mark(at - 1, b':') && self.is_mark(at - 2, b':')
    }
}
