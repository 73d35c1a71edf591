//! The shape that every dialect shares: tokens, operations, regions, and which value a name means.
//!
//! Nothing here knows an operation's own grammar. Where one ends is told from brackets and from
//! what can begin the next.

mod boundary;
pub mod gap;
mod lexer;
mod parser;
mod scopes;

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

pub use lexer::{Kind, Lexeme, is_name_byte, is_word_byte, string_end};
pub use parser::parse;

use super::dialect::{Grammar, Known};
use crate::language::{OwnMeaning, OwnOperations};
use crate::text::Span;

/// An index into `Tree::tokens`.
pub type At = u32;
/// An index into `Tree::ops`.
pub type OpId = u32;
/// An index into `Tree::regions`. The item itself is region 0.
pub type RegionId = u32;

pub const NONE: u32 = u32::MAX;

pub struct Tree {
    pub text: Arc<str>,
    pub tokens: Vec<Lexeme>,
    pub comments: Vec<Span>,
    /// In the order of the text, so an operation comes before those inside it.
    pub ops: Vec<Op>,
    pub regions: Vec<Region>,
    pub labels: Vec<Label>,
    pub definitions: Vec<Definition>,
    /// Pairs of a definition and the earlier one of that name.
    pub redefinitions: Vec<(At, At)>,
    /// Whether every token is whole, and every bracket has its partner.
    pub is_balanced: bool,
    /// Whether the name of some operation has an escape, behind which MLIR may see a known one.
    pub has_escaped_name: bool,
    pub own: OwnOperations,
}

pub struct Op {
    pub first: At,
    pub name: At,
    pub end: At,
    pub known: Known,
    pub grammar: Option<&'static Grammar>,
    pub region: RegionId,
    pub regions: SmallVec<[RegionId; 2]>,
    pub is_in_entry_block: bool,
    /// Whether the settings say what it means.
    pub is_own: bool,
}

pub struct Region {
    /// The tokens between its braces.
    pub content: Range<At>,
    pub owner: OpId,
    /// The operations in it, at any depth.
    pub ops: Range<OpId>,
}

/// The head of a block, up to its colon.
pub struct Label {
    pub tokens: Range<At>,
    pub region: RegionId,
}

/// A name for one value, or for several as in `%r:2`.
pub struct Definition {
    pub at: At,
    pub origin: Origin,
    /// The operation that has it as a result or in its header; for a block's argument, the
    /// region's owner.
    pub op: OpId,
    /// Where it is visible; `NONE` if nowhere.
    pub region: RegionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// With the position of its first value among the results.
    Result(u32),
    Argument,
    /// Probably an argument: it stands in the header of an operation of unknown grammar.
    Guessed,
    /// The item does not define it.
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value {
    pub definition: u32,
    pub number: u32,
}

impl Tree {
    /// Past the last token, the end.
    pub fn token(&self, at: At) -> &Lexeme {
        self.tokens.get(at as usize).unwrap_or_else(|| &self.tokens[self.tokens.len() - 1])
    }

    pub fn kind(&self, at: At) -> Kind {
        self.tokens.get(at as usize).map_or(Kind::End, |token| token.kind)
    }

    /// The tokens whose kind is wanted, in order.
    pub fn tokens_of(&self, is_wanted: impl Fn(Kind) -> bool) -> impl Iterator<Item = At> {
        let tokens = self.tokens.iter().enumerate();
        tokens.filter(move |(_, token)| is_wanted(token.kind)).map(|(at, _)| at as At)
    }

    pub fn span(&self, at: At) -> Span {
        self.token(at).span
    }

    pub fn word(&self, at: At) -> &str {
        &self.text[self.span(at).range()]
    }

    pub fn is_word(&self, at: At, word: &str) -> bool {
        self.kind(at) == Kind::Word && self.word(at) == word
    }

    pub fn is_mark(&self, at: At, mark: u8) -> bool {
        self.kind(at) == Kind::Mark(mark)
    }

    pub fn is_open(&self, at: At, bracket: u8) -> bool {
        self.kind(at) == Kind::Open(bracket)
    }

    /// The next token, or the one after the partner of an opening bracket.
    pub fn after(&self, at: At) -> At {
        match self.token(at) {
            Lexeme { kind: Kind::Open(_), link, .. } => link + 1,
            _ => at + 1,
        }
    }

    /// The tokens of a range that no bracket in it encloses.
    pub fn outermost(&self, range: Range<At>) -> impl Iterator<Item = At> {
        std::iter::successors(Some(range.start), |&at| Some(self.after(at)))
            .take_while(move |&at| at < range.end)
    }

    /// The tokens between an opening bracket and its partner.
    pub fn inside(&self, open: At) -> Range<At> {
        open + 1..self.token(open).link
    }

    /// The parts of a range between its outermost commas.
    pub fn list(&self, range: Range<At>) -> impl Iterator<Item = Range<At>> {
        let mut start = range.start;
        std::iter::from_fn(move || {
            let comma = self.outermost(start..range.end).find(|&at| self.is_mark(at, b','));
            let part = start..comma.unwrap_or(range.end);
            start = part.end + 1;
            (part.start < range.end).then_some(part)
        })
    }

    pub fn span_of(&self, range: Range<At>) -> Span {
        match range.is_empty() {
            true => Span::at(self.span(range.start).start),
            false => self.span(range.start).join(self.span(range.end - 1)),
        }
    }

    pub fn text_of(&self, range: Range<At>) -> &str {
        &self.text[self.span_of(range).range()]
    }

    /// The token under a cursor; a cursor just after a name is still on it.
    pub fn token_at(&self, offset: u32) -> Option<At> {
        let at = self.first_token_from(offset + 1).checked_sub(1)?;
        self.span(at).touches(offset).then_some(at)
    }

    pub fn first_token_from(&self, offset: u32) -> At {
        let tokens = &self.tokens[..self.tokens.len() - 1];
        tokens.partition_point(|token| token.span.start < offset) as At
    }

    pub fn tokens_in(&self, span: Span) -> Range<At> {
        self.first_token_from(span.start)..self.first_token_from(span.end)
    }

    pub fn comments_in(&self, span: Span) -> &[Span] {
        let from = |offset| self.comments.partition_point(|comment| comment.start < offset);
        &self.comments[from(span.start)..from(span.end)]
    }

    pub fn op(&self, id: OpId) -> &Op {
        &self.ops[id as usize]
    }

    pub fn op_ids(&self) -> Range<OpId> {
        0..self.ops.len() as OpId
    }

    pub fn region(&self, id: RegionId) -> &Region {
        &self.regions[id as usize]
    }

    pub fn parent(&self, id: OpId) -> Option<OpId> {
        Some(self.region(self.op(id).region).owner).filter(|&owner| owner != NONE)
    }

    /// An operation, and then those around it.
    pub fn ancestors(&self, id: OpId) -> impl Iterator<Item = OpId> {
        std::iter::successors(Some(id), |&inner| self.parent(inner))
    }

    /// The operations directly in a region.
    pub fn children(&self, region: RegionId) -> impl Iterator<Item = OpId> {
        let ops = self.region(region).ops.clone();
        let next = |&id: &OpId| {
            let last = self.ops.get(id as usize)?.regions.last();
            Some(last.map_or(id + 1, |&last| self.region(last).ops.end))
        };
        std::iter::successors(Some(ops.start), next).take_while(move |&id| id < ops.end)
    }

    /// The innermost operation that holds a token.
    pub fn op_at(&self, at: At) -> Option<OpId> {
        let last = self.ops.partition_point(|op| op.first <= at).checked_sub(1)?;
        self.ancestors(last as OpId).find(|&id| at < self.op(id).end)
    }

    /// For an operation of the user's own, this is the known one that it is the same as.
    pub fn op_name(&self, id: OpId) -> &str {
        match self.own_meaning(id) {
            Some(OwnMeaning::SameAs(known)) => known,
            _ => self.written_name(id),
        }
    }

    pub fn written_name(&self, id: OpId) -> &str {
        self.word(self.op(id).name).trim_matches('"')
    }

    pub fn own_meaning(&self, id: OpId) -> Option<OwnMeaning> {
        self.op(id).is_own.then(|| self.own[self.written_name(id)])
    }

    pub fn op_span(&self, id: OpId) -> Span {
        self.span_of(self.op(id).first..self.op(id).end)
    }

    pub fn is_linalg(&self, id: OpId) -> bool {
        self.op_name(id).split('.').next().is_some_and(|dialect| dialect.contains("linalg"))
    }

    pub fn is_generic(&self, id: OpId) -> bool {
        self.kind(self.op(id).name) == Kind::String
    }

    /// The tokens from an operation's name up to its first region.
    pub fn header(&self, id: OpId) -> Range<At> {
        let op = self.op(id);
        op.name..op.regions.first().map_or(op.end, |&first| self.region(first).content.start - 1)
    }

    /// The tokens from an operation's name to its end, or to its `loc(...)`.
    pub fn without_location(&self, id: OpId) -> Range<At> {
        let Op { name, end, .. } = *self.op(id);
        name..self.outermost(name + 1..end).find(|&at| self.is_word(at, "loc")).unwrap_or(end)
    }

    /// For each definition, the tokens that use it.
    pub fn uses(&self) -> Vec<Vec<At>> {
        let mut uses = vec![Vec::new(); self.definitions.len()];
        for at in self.tokens_of(|kind| kind == Kind::Value).filter(|&at| self.is_use(at)) {
            uses[self.token(at).link as usize].push(at);
        }
        uses
    }

    /// The tokens after an operation's name that are in none of its regions.
    pub fn own_tokens(&self, id: OpId) -> impl Iterator<Item = At> {
        let op = self.op(id);
        let contents = op.regions.iter().map(|&region| &self.region(region).content);
        let starts = std::iter::once(op.name + 1).chain(contents.clone().map(|inner| inner.end));
        let ends = contents.map(|inner| inner.start).chain([op.end]);
        starts.zip(ends).flat_map(|(start, end)| start..end)
    }

    /// The tokens that name an operation's results.
    pub fn results(&self, id: OpId) -> impl Iterator<Item = At> {
        (self.op(id).first..self.op(id).name).filter(|&at| self.kind(at) == Kind::Value)
    }

    /// The results that the text names, in order.
    pub fn result_values(&self, id: OpId) -> impl Iterator<Item = Value> {
        self.results(id).flat_map(|at| {
            let definition = self.token(at).link;
            (0..self.count_at(at)).map(move |number| Value { definition, number })
        })
    }

    /// The labels of a region's own blocks.
    pub fn labels_of(&self, region: RegionId) -> impl Iterator<Item = &Label> {
        let content = &self.region(region).content;
        let before = |end: At| self.labels.partition_point(|label| label.tokens.start < end);
        let within = &self.labels[before(content.start)..before(content.end)];
        within.iter().filter(move |label| label.region == region)
    }

    pub fn label_arguments(&self, label: &Label) -> impl Iterator<Item = At> {
        label.tokens.clone().filter(|&at| self.kind(at) == Kind::Value)
    }

    /// The arguments of a region's first block, from its label or else its owner's header.
    pub fn entry_arguments(&self, region: RegionId) -> Vec<At> {
        let Region { content, owner, .. } = self.region(region);
        let head = match self.after_label(content.start) {
            Some(end) => content.start..end,
            None if *owner == NONE => 0..0,
            None => self.header(*owner),
        };
        let is_own = |&at: &At| {
            self.kind(at) == Kind::Value
                && !self.is_use(at)
                && self.definition_of(at).region == region
        };
        head.filter(is_own).collect()
    }

    /// How many values the name of a result stands for.
    pub fn count_at(&self, at: At) -> u32 {
        if self.is_mark(at + 1, b':') { self.word(at + 2).parse().unwrap_or(1) } else { 1 }
    }

    pub fn result_count(&self, id: OpId) -> u32 {
        self.results(id).fold(0, |count, at| count.saturating_add(self.count_at(at)))
    }

    /// The value that is an operation's result at `position`, if the text names it.
    pub fn result(&self, id: OpId, position: u32) -> Option<Value> {
        let first = |at: At| match self.definition_of(at).origin {
            Origin::Result(first) if first <= position => Some((at, first)),
            _ => None,
        };
        let (at, first) = self.results(id).filter_map(first).last()?;
        Some(Value { definition: self.token(at).link, number: position - first })
    }

    /// The value that a `Kind::Value` token names.
    pub fn value(&self, at: At) -> Value {
        let Lexeme { link: definition, is_numbered, .. } = *self.token(at);
        let digits = is_numbered.then(|| self.word(at).rsplit_once('#')).flatten();
        Value { definition, number: digits.map_or(0, |(_, it)| it.parse().unwrap_or(NONE)) }
    }

    pub fn definition(&self, value: Value) -> &Definition {
        &self.definitions[value.definition as usize]
    }

    pub fn definition_of(&self, at: At) -> &Definition {
        &self.definitions[self.token(at).link as usize]
    }

    pub fn is_use(&self, at: At) -> bool {
        self.kind(at) == Kind::Value && {
            let definition = self.definition_of(at);
            definition.at != at || definition.origin == Origin::Free
        }
    }

    /// A value token without its `#1`.
    pub fn bare_name(&self, at: At) -> &str {
        let word = self.word(at);
        if self.kind(at) == Kind::Value && !self.token(at).is_numbered {
            return word;
        }
        let mut name = word.bytes().skip(1);
        name.position(|byte| !is_name_byte(byte)).map_or(word, |length| &word[..=length])
    }

    /// How a use of `value` is written.
    pub fn name_of(&self, value: Value) -> String {
        let Definition { at, origin, .. } = *self.definition(value);
        match value.number > 0 || matches!(origin, Origin::Result(_)) && self.is_mark(at + 1, b':')
        {
            true => format!("{}#{}", self.bare_name(at), value.number),
            false => self.bare_name(at).to_owned(),
        }
    }

    /// The tokens of a range on one line, without comments.
    pub fn one_line(&self, range: Range<At>) -> String {
        let mut line = String::new();
        for at in range.clone() {
            let is_apart = at > range.start && self.span(at - 1).end < self.span(at).start;
            if is_apart && !matches!(self.kind(at - 1), Kind::Open(b'(' | b'[' | b'<')) {
                line.push(' ');
            }
            line += self.word(at);
        }
        line
    }
}
