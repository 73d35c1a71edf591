//! All that is read from one item: its tree, its operations' semantics, and its affine text.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::dialect::{
    Expressions, Known, Reader, Semantics, Type, ValueTypes, Width, pass_operands_through,
};
use super::syntax::{At, Kind, OpId, RegionId, Tree, Value, parse};
use super::{Context, verify};
use crate::affine::{self, Parsed};
use crate::language::{Nesting, OwnOperations};
use crate::prove::Cap;
use crate::report::{Code, Finding};
use crate::text::Span;

const ALIAS_CHAIN: Cap = Cap::new(16, "aliases that stand for one another");

pub struct Body {
    pub tree: Tree,
    /// One for each operation.
    pub semantics: Vec<Semantics>,
    /// In the order of the text.
    pub written: Vec<Written>,
    /// The uses of attribute aliases that are, or may become, part of a type.
    pub typed_aliases: Vec<At>,
    /// The uses of attribute aliases that may be indexing maps of a `linalg` operation.
    pub indexing_aliases: Vec<At>,
    pub errors: Vec<Finding>,
    /// What is wrong with the text that parses, as far as the item alone tells.
    pub flaws: Vec<Finding>,
    types: ValueTypes,
    is_decoded: Vec<bool>,
}

/// A map, a set or a list of subscripts.
pub struct Written {
    pub first: At,
    pub span: Span,
    pub parsed: Parsed,
    pub stands: Stands,
    /// It is in a `linalg` operation, or in a list or dictionary that an alias may bring to one.
    pub may_index: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stands {
    InOperation,
    /// It is all that this alias means.
    AsAlias(OpId),
    /// In a type, or in an attribute that a type may hold. Equal types must stay equal.
    InType,
}

/// Affine text with the item that holds it, which for an alias may be another.
#[derive(Clone)]
pub struct Source {
    pub body: Arc<Body>,
    index: usize,
}

impl Source {
    pub fn written(&self) -> &Written {
        &self.body.written[self.index]
    }

    pub fn parsed(&self) -> &Parsed {
        &self.written().parsed
    }

    pub fn text(&self) -> &str {
        &self.body.tree.text
    }
}

impl Body {
    /// For the text of a fix, in which the user's own operations have no place.
    pub fn read(text: Arc<str>, nesting: Nesting) -> Self {
        Self::read_with(text, nesting, &OwnOperations::default())
    }

    /// Whether the operation surely ends where it seems to. Otherwise it may have swallowed the next
    /// one, if that is written without its dialect.
    pub fn is_delimited(&self, id: OpId) -> bool {
        self.is_decoded[id as usize] || self.tree.is_generic(id)
    }

    pub fn read_with(text: Arc<str>, nesting: Nesting, own: &OwnOperations) -> Self {
        let (tree, mut errors) = parse(text, nesting, own);
        if let Some(first) = errors.first_mut().filter(|_| !tree.is_balanced) {
            first.reasons.extend(verify::not_analysed(&tree));
        }
        let (semantics, flaws, types, is_decoded) = read_operations(&tree, &mut errors);
        let lists = semantics.iter().flat_map(Semantics::expressions).filter_map(|it| match it {
            Expressions::Named(list) => Some((list.start, tree.span_of(list.clone()))),
            _ => None,
        });
        let lists: Vec<(At, Span)> = lists.collect();
        let (written, typed_aliases, indexing_aliases) = Default::default();
        let mut body = Self {
            tree,
            semantics,
            written,
            typed_aliases,
            indexing_aliases,
            errors,
            flaws,
            types,
            is_decoded,
        };
        for (first, span) in lists {
            body.read_affine(first, span, affine::Notation::Subscripts, Stands::InOperation, false);
        }
        body.read_attributes();
        body.written.sort_by_key(|written| written.first);
        body.written.shrink_to_fit();
        body
    }

    fn read_affine(
        &mut self,
        first: At,
        span: Span,
        form: affine::Notation,
        stands: Stands,
        may_index: bool,
    ) {
        match affine::parse(&self.tree.text, span, form) {
            // The first use decides which it is, and a rewrite might drop that use.
            Ok(_) if form == affine::Notation::Subscripts && self.mixes_roles(span) => {}
            Ok(parsed) => self.written.push(Written { first, span, parsed, stands, may_index }),
            // XLA's grammar changes from release to release.
            Err(_) if form == affine::Notation::Xla => {}
            Err(error) => self.errors.push(error),
        }
    }

    /// Whether subscripts name one value both bare and in `symbol(...)`.
    fn mixes_roles(&self, span: Span) -> bool {
        let (tree, mut roles) = (&self.tree, FxHashMap::default());
        tree.tokens_in(span).filter(|&at| tree.kind(at) == Kind::Value).any(|at| {
            let is_symbol = tree.is_word(at - 2, "symbol");
            *roles.entry(tree.value(at)).or_insert(is_symbol) != is_symbol
        })
    }

    fn read_attributes(&mut self) {
        // The end of the outermost angle brackets so far, and of those that belong to a dialect.
        let (mut type_end, mut foreign_end) = (0, 0);
        for at in 0..self.tree.tokens.len() as At {
            let tree = &self.tree;
            let form = match tree.kind(at) {
                Kind::Open(b'<') => {
                    let holds_properties = tree.kind(at + 1) == Kind::Open(b'{')
                        && matches!(tree.kind(at.saturating_sub(1)), Kind::Close(_));
                    type_end = type_end.max(if holds_properties { 0 } else { tree.after(at) });
                    if matches!(tree.kind(at.saturating_sub(1)), Kind::Attribute | Kind::Type) {
                        foreign_end = foreign_end.max(tree.after(at));
                    }
                    continue;
                }
                Kind::Word if tree.kind(at + 1) != Kind::Open(b'<') => continue,
                Kind::Word if tree.word(at) == "affine_map" => Some(affine::Notation::Map),
                Kind::Word if tree.word(at) == "affine_set" => Some(affine::Notation::Set),
                Kind::Attribute if tree.is_alias_name(at) => None,
                Kind::Attribute
                    if matches!(tree.word(at), "#xla.indexing_map" | "#xla_gpu.indexing_map")
                        && tree.kind(at + 1) == Kind::Open(b'<') =>
                {
                    Some(affine::Notation::Xla)
                }
                _ => continue,
            };
            let owner = tree.op_at(at);
            let alias = owner.filter(|&id| tree.op(id).known == Known::Alias);
            let stands = match alias {
                Some(id) if at == tree.op(id).name => continue,
                Some(id) if at == tree.op(id).name + 2 && form.is_some() => Stands::AsAlias(id),
                _ if alias.is_some() || at < type_end => Stands::InType,
                _ => Stands::InOperation,
            };
            let may_index = at >= type_end
                && (stands == Stands::InType || owner.is_some_and(|id| tree.is_linalg(id)));
            match form {
                None => {
                    self.typed_aliases.extend((stands == Stands::InType).then_some(at));
                    self.indexing_aliases.extend(may_index.then_some(at));
                }
                Some(form @ affine::Notation::Xla) => {
                    self.read_affine(at, tree.span_of(tree.inside(at + 1)), form, stands, false);
                }
                Some(form) => {
                    let (span, errors) = (tree.span_of(at..tree.after(at + 1)), self.errors.len());
                    self.read_affine(at, span, form, stands, may_index);
                    // A dialect reads what is between its own angle brackets as it likes.
                    if at < foreign_end {
                        self.errors.truncate(errors);
                    }
                }
            }
        }
    }

    pub fn is_readable(&self) -> bool {
        !self.errors.iter().any(|error| matches!(error.code, Code::Syntax | Code::Limit))
    }

    /// The owner of the outermost region, which is no operation, is opaque.
    pub fn semantics(&self, id: OpId) -> &Semantics {
        self.semantics.get(id as usize).unwrap_or(&Semantics::Opaque)
    }

    /// The type that the value's definition states or implies, or else a known use of it.
    pub fn type_of(&self, value: Value) -> Option<&Type> {
        self.types.stated(value).map(|stated| &stated.ty)
    }

    /// The type of the value that a token names.
    pub fn type_at(&self, at: At) -> Option<&Type> {
        self.type_of(self.tree.value(at))
    }

    /// The type of the first result, if the text names it.
    pub fn result_type(&self, id: OpId) -> Option<&Type> {
        self.type_of(self.tree.result_values(id).next()?)
    }

    /// The integer that an operation gives back as it is, as IREE's `index_hint` does.
    pub fn passed_on(&self, id: OpId) -> Option<At> {
        let Semantics::Same { operand } = *self.semantics(id) else { return None };
        let ty = self.type_at(operand).filter(|&ty| self.result_type(id) == Some(ty))?;
        matches!(ty.width()?, Width::Index | Width::Bits(2..=64)).then_some(operand)
    }

    /// The values with which a region of one block ends.
    pub fn yielded(&self, region: RegionId) -> Option<&[At]> {
        let last = self.tree.children(region).last()?;
        match self.semantics(last) {
            Semantics::Yield(values) if self.tree.op(last).is_in_entry_block => Some(values),
            _ => None,
        }
    }

    /// The affine text that begins at a token.
    pub fn inline(self: &Arc<Self>, first: At) -> Option<Source> {
        let index = self.written.binary_search_by_key(&first, |written| written.first).ok()?;
        Some(Source { body: Arc::clone(self), index })
    }

    /// The affine text that begins at a token, or that the alias there stands for.
    pub fn source(self: &Arc<Self>, at: At, context: &Context<'_>) -> Option<Source> {
        let (body, at) = self.without_alias(at, context)?;
        body.inline(at)
    }

    /// The token itself, or the first of those that the alias there stands for, with its item.
    pub fn without_alias(
        self: &Arc<Self>,
        at: At,
        context: &Context<'_>,
    ) -> Option<(Arc<Self>, At)> {
        let (mut body, mut at) = (Arc::clone(self), at);
        for _ in ALIAS_CHAIN.take(0..) {
            if !body.tree.is_alias_name(at) {
                return Some((body, at));
            }
            let (definer, id) = alias(body.tree.word(at), context)?;
            at = definer.tree.op(id).name + 2;
            body = definer;
        }
        None
    }
}

/// The semantics of each operation, their flaws, the types, and which of them are decoded. Syntax
/// errors join `errors`.
fn read_operations(
    tree: &Tree,
    errors: &mut Vec<Finding>,
) -> (Vec<Semantics>, Vec<Finding>, ValueTypes, Vec<bool>) {
    let mut reported: Vec<u32> = errors.iter().map(|error| error.span.start).collect();
    reported.sort_unstable();
    // A use of a name with two definitions could mean either.
    let is_ambiguous = tree.has_redefinition();
    let (mut reader, mut flaws) = (Reader::new(tree), Vec::new());
    let read = |id| match reader.read(id) {
        Ok(semantics) if !is_ambiguous => semantics,
        Ok(_) => Semantics::Opaque,
        Err(error) => {
            let span = tree.op_span(id);
            let next = reported.get(reported.partition_point(|&start| start < span.start));
            let is_echo = !tree.is_balanced || next.is_some_and(|&start| span.touches(start));
            match error.code {
                _ if is_echo => {}
                Code::Syntax => errors.push(error),
                Code::Invalid if is_ambiguous => {}
                _ => flaws.push(error),
            }
            Semantics::Opaque
        }
    };
    let mut semantics: Vec<Semantics> = tree.op_ids().map(read).collect();
    let is_decoded = std::mem::take(&mut reader.is_decoded);
    let (mut types, unknown_types) = reader.finish();
    if !is_ambiguous {
        pass_operands_through(tree, &mut semantics, &mut types);
    }
    if errors.is_empty() {
        flaws.extend(unknown_types);
        if !is_ambiguous && !tree.has_escaped_name {
            flaws.extend(verify::within_item(tree, &mut semantics));
        }
    }
    (semantics, flaws, types, is_decoded)
}

/// The definition of an alias.
pub fn alias(name: &str, context: &Context<'_>) -> Option<(Arc<Body>, OpId)> {
    let body = Arc::clone(&context.lookup(name)?.item.body);
    let id = body.tree.children(0).find(|&id| body.tree.word(body.tree.op(id).name) == name)?;
    Some((body, id))
}

impl Tree {
    /// Whether a token is `#name` or `!name`, and no dialect's attribute or type.
    #[inline]
    pub fn is_alias_name(&self, at: At) -> bool {
        matches!(self.kind(at), Kind::Attribute | Kind::Type)
            && !self.word(at).contains('.')
            && !matches!(self.kind(at + 1), Kind::Open(b'<') | Kind::Mark(b'<'))
    }
}
