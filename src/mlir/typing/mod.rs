//! Help while typing: what fits a place, and the signature of a call.
//!
//! The reader itself decides what fits. It is given the operation up to the cursor, followed by each
//! candidate in turn, and a candidate fits if the reader gets past it.

mod callee;

pub use callee::callee;
use rustc_hash::FxHashSet;

use super::Context;
use super::body::Body;
use super::dialect::{
    FunctionType, Known, TYPES, Type, Wanted, operations, reads_past, wanted_operand,
};
use super::syntax::{At, Definition, Kind, NONE, OpId, Origin, Tree, Value, is_name_byte, parse};
use crate::language::Nesting;
use crate::prove::Cap;
use crate::report::{Fitting, Symbol, SymbolKind, Word};

const OPERATION_BYTES: Cap = Cap::new(16_384, "bytes of an operation before the cursor");

/// `offset` is the start of the word that is being typed. Where nothing tells, every name fits.
pub fn fitting(body: &Body, context: &Context<'_>, offset: u32) -> Fitting {
    let tree = &body.tree;
    let Some(last) = tree.first_token_from(offset).checked_sub(1) else {
        return Fitting { words: operation_words(false), names: Box::new(|_| false) };
    };
    let owner = tree.op_at(last);
    if owner.is_some_and(|id| tree.after_results(tree.op(id).first, false) == Some(last + 1)) {
        return Fitting { words: operation_words(true), names: Box::new(|_| false) };
    }
    let cursor = owner.map(|id| Cursor { body, id, last, offset });
    if let Some(cursor) = &cursor
        && matches!(tree.kind(last), Kind::Open(b'(') | Kind::Mark(b'(' | b','))
        && let Some(ty) = callee::parameter_type(tree, context, offset)
    {
        let unfit = cursor.unfit_values(&Wanted::Type(ty));
        let is_value = |it: &Symbol| matches!(it.kind, SymbolKind::Value | SymbolKind::Parameter);
        let names = Box::new(move |it: &Symbol| is_value(it) && !unfit.contains(&*it.name));
        return Fitting { words: Vec::new(), names };
    }
    if !begins_operation(tree, last, offset) {
        return cursor.map(|cursor| cursor.fitting()).unwrap_or_default();
    }
    // The line may as well go on with the operation before it.
    let mut words = cursor.as_ref().map(Cursor::keywords).unwrap_or_default();
    words.extend(operation_words(false));
    let is_known = owner.is_some_and(|id| tree.op(id).known != Known::Unknown);
    Fitting { words, names: Box::new(move |_| !is_known) }
}

/// Whether an operation may begin at `offset`, which follows the token `last`.
fn begins_operation(tree: &Tree, last: At, offset: u32) -> bool {
    let end = tree.span(last).end as usize;
    let is_first = tree.text[end.min(offset as usize)..offset as usize].contains(['\n', '\r']);
    match tree.kind(last) {
        Kind::Open(b'{') => tree.regions.iter().any(|region| region.content.start == last + 1),
        Kind::Mark(b':') => tree.labels.iter().any(|label| label.tokens.end == last + 1),
        Kind::Open(_) | Kind::Mark(_) | Kind::Arrow => false,
        _ => is_first,
    }
}

fn operation_words(needs_result: bool) -> Vec<Word> {
    let fitting =
        operations().filter(|it| it.url().is_some() && (!needs_result || it.may_have_result()));
    fitting.map(|it| Word { text: it.name.into(), about: it.summary() }).collect()
}

/// A place inside an operation.
struct Cursor<'a> {
    body: &'a Body,
    id: OpId,
    /// The token before it.
    last: At,
    offset: u32,
}

impl Cursor<'_> {
    fn fitting(&self) -> Fitting {
        let tree = &self.body.tree;
        let follows_colon = matches!(tree.kind(self.last), Kind::Mark(b':') | Kind::Arrow);
        if self.with("").is_none() {
            let is_type = follows_colon && !self.is_in_attribute();
            let words = if is_type { self.types() } else { Vec::new() };
            return Fitting {
                words,
                names: Box::new(move |it| !is_type || it.kind == SymbolKind::Type),
            };
        }
        let is_typed = |at| matches!(tree.kind(at), Kind::Mark(b':') | Kind::Arrow);
        let is_type = (follows_colon || self.takes("i1"))
            && (tree.op(self.id).name..=self.last).any(is_typed)
            && !self.is_in_attribute();
        let words = if is_type { self.types() } else { self.keywords() };
        let unfit = self.wanted().map(|wanted| self.unfit_values(&wanted));
        let [block, symbol, alias] = ["^_", "@_", "#_"].map(|name| self.takes(name));
        // Subscripts are read later, and a dictionary leniently, so there any token seems to fit.
        let (block, is_operand) = (block && !self.takes("_"), unfit.is_some());
        let names = Box::new(move |it: &Symbol| match it.kind {
            SymbolKind::Value | SymbolKind::Parameter => {
                unfit.as_ref().is_some_and(|unfit| !unfit.contains(&*it.name))
            }
            SymbolKind::Block => block,
            SymbolKind::Type => is_type,
            SymbolKind::Alias => alias,
            SymbolKind::Dimension => true,
            _ => symbol && !is_operand && !is_type,
        });
        Fitting { words, names }
    }

    /// The operation from its name up to the cursor and then `typed`, as a tree of its own, with the
    /// first token of `typed`. `None` unless the cursor is in the header of a custom form that is known.
    fn with(&self, typed: &str) -> Option<(Tree, At)> {
        let (tree, op) = (&self.body.tree, self.body.tree.op(self.id));
        let is_in_header = tree.header(self.id).contains(&self.last) && !tree.is_generic(self.id);
        op.grammar.filter(|_| is_in_header)?;
        let before = tree.text.get(tree.span(op.name).start as usize..self.offset as usize)?;
        OPERATION_BYTES.admits(before.len()).then_some(())?;
        let (tree, _) = parse(format!("{before} {typed}").into(), Nesting::Opens, &tree.own);
        Some((tree, self.last + 1 - op.name))
    }

    fn takes(&self, typed: &str) -> bool {
        self.with(typed).is_some_and(|(tree, at)| reads_past(&tree, at))
    }

    /// Whether a dictionary, a map or a set is still open.
    fn is_in_attribute(&self) -> bool {
        let tree = &self.body.tree;
        let mut open = (tree.op(self.id).name + 1..=self.last)
            .filter(|&at| matches!(tree.kind(at), Kind::Open(_)) && tree.after(at) > self.last + 1);
        let is_body = |at: At| tree.regions.iter().any(|region| region.content.start == at + 1);
        open.any(|at| {
            tree.is_open(at, b'{') && !is_body(at) || tree.word(at - 1).starts_with("affine_")
        })
    }

    fn keywords(&self) -> Vec<Word> {
        let grammar = self.body.tree.op(self.id).grammar.filter(|_| !self.takes("_"));
        let mut seen = FxHashSet::default();
        let all = grammar.into_iter().flat_map(|grammar| grammar.keywords());
        let fitting = all.filter(|word| seen.insert(*word) && self.takes(word));
        fitting.map(|word| Word { text: word.into(), about: "" }).collect()
    }

    /// The builtin types, and the shaped ones of the values in scope.
    fn types(&self) -> Vec<Word> {
        let shaped = self.visible().filter_map(|(value, _)| self.body.type_of(value));
        let mut seen = FxHashSet::default();
        let shaped = shaped.filter(|ty| ty.shaped().is_some()).map(Type::to_string);
        let own = shaped.filter(|ty| seen.insert(ty.clone())).map(|text| Word { text, about: "" });
        TYPES.iter().map(|&(text, about)| Word { text: text.into(), about }).chain(own).collect()
    }

    /// What an operand at the cursor must be, if one can stand there.
    fn wanted(&self) -> Option<Wanted> {
        let tree = &self.body.tree;
        // The types that the line already has tell most.
        let line = tree.text[self.offset as usize..].lines().next().unwrap_or_default();
        let rest = line
            .trim_start_matches(|it: char| it == '%' || it.is_ascii() && is_name_byte(it as u8));
        let (own, at) = self.with(&format!("%_{rest}"))?;
        let name = tree.op(self.id).name;
        let type_of = |other: At| self.body.type_at((other < at).then_some(name + other)?).cloned();
        let wanted = wanted_operand(&own, at, &type_of)?;
        Some(self.yielded().map_or(wanted, Wanted::Type))
    }

    /// The type that the function or the operation around a terminator expects at the cursor.
    fn yielded(&self) -> Option<Type> {
        let (tree, parent) = (&self.body.tree, self.body.tree.parent(self.id)?);
        let position =
            (tree.op(self.id).name..=self.last).filter(|&at| tree.is_mark(at, b',')).count();
        match tree.qualified_name(self.id) {
            "func.return" => {
                Some(Type::at(tree, *FunctionType::of(tree, parent)?.results.get(position)?))
            }
            "scf.yield" | "affine.yield" if tree.op(parent).known.has_body() => {
                self.body.type_of(tree.result_values(parent).nth(position)?).cloned()
            }
            _ => None,
        }
    }

    /// The definitions whose region holds the cursor, each with its first value.
    fn visible(&self) -> impl Iterator<Item = (Value, &Definition)> {
        let tree = &self.body.tree;
        let values = (0..).map(|definition| Value { definition, number: 0 });
        values.zip(&tree.definitions).filter(move |(_, it)| {
            it.region != NONE && tree.region(it.region).content.contains(&self.last)
        })
    }

    /// The names in scope that have another type, or that are defined only later.
    fn unfit_values(&self, wanted: &Wanted) -> FxHashSet<String> {
        let tree = &self.body.tree;
        let fits = |value: Value, definition: &Definition| {
            let is_result = matches!(definition.origin, Origin::Result(_));
            // A later block may still dominate this one, but that is rare.
            let is_defined = !is_result || tree.op(definition.op).end <= self.last;
            let count = if is_result { tree.count_at(definition.at) } else { 1 };
            let has_type = |number| {
                self.body.type_of(Value { number, ..value }).is_none_or(|ty| wanted.admits(ty))
            };
            is_defined && (0..count).any(has_type)
        };
        let unfit = self.visible().filter(|&(value, definition)| !fits(value, definition));
        unfit.map(|(_, definition)| tree.bare_name(definition.at).to_owned()).collect()
    }
}
