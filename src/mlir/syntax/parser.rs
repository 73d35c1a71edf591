//! Groups tokens into operations and regions.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::boundary::Head;
use super::gap::Gap;
use super::lexer::{Lexed, lex};
use super::{At, Kind, Label, NONE, Op, OpId, Region, RegionId, Tree, scopes};
use crate::language::{Nesting, OwnMeaning, OwnOperations};
use crate::mlir::dialect::Known;
use crate::report::{Code, Finding};
use crate::text::Span;

/// Reads one item. Never fails: what is wrong comes back as findings.
pub fn parse(text: Arc<str>, nesting: Nesting, own: &OwnOperations) -> (Tree, Vec<Finding>) {
    let start = match nesting {
        Nesting::Closes => after_closing_brackets(&text),
        // A banner and the messages before it hold no code.
        Nesting::NewChunk => text.len(),
        _ => text.len() - text.trim_start_matches('\u{feff}').len(),
    };
    let Lexed { tokens, mut comments, errors } = lex(&text, start, nesting == Nesting::Opens);
    if matches!(nesting, Nesting::Closes | Nesting::NewChunk) {
        comments.splice(0..0, lex(&text[..start], 0, false).comments);
    }
    let end = tokens.len() as At - 1;
    let lines = tokens.iter().filter(|token| token.starts_line).count();
    let tree = Tree {
        text,
        tokens,
        comments,
        ops: Vec::with_capacity(lines),
        regions: Vec::new(),
        labels: Vec::new(),
        definitions: Vec::new(),
        redefinitions: Vec::new(),
        is_balanced: errors.is_empty(),
        has_escaped_name: false,
        own: own.clone(),
    };
    // With a bracket missing, other complaints would be its echoes.
    let mut parser =
        Parser { tree, is_quiet: !errors.is_empty() || nesting != Nesting::Same, errors };
    parser.region(0..end, NONE);
    parser.tree.ops.shrink_to_fit();
    scopes::resolve(&mut parser.tree);
    (parser.tree, parser.errors)
}

/// The end of the `}` or `})` that closes a wrapping module.
fn after_closing_brackets(text: &str) -> usize {
    let past = |from: usize, bracket: u8| {
        let at = Gap::at(text.as_bytes(), from, false).end;
        if text.as_bytes().get(at) == Some(&bracket) { at + 1 } else { from }
    };
    past(past(0, b'}'), b')')
}

struct Parser {
    tree: Tree,
    errors: Vec<Finding>,
    is_quiet: bool,
}

impl Tree {
    /// A syntax error at the token where `what` should stand, or at the last one before `end`.
    pub fn expected(&self, what: &str, at: At, end: At) -> Finding {
        let shown = |at: At| self.word(at).chars().take(40).collect::<String>();
        let (span, message): (Span, _) = match at < end {
            true => (self.span(at), format!("expected {what}, found `{}`", shown(at))),
            false => (self.span(end - 1), format!("expected {what} after `{}`", shown(end - 1))),
        };
        Finding::new(Code::Syntax, span, message)
    }
}

impl Parser {
    fn expected(&mut self, what: &str, at: At, end: At) {
        if !self.is_quiet {
            self.errors.push(self.tree.expected(what, at, end));
        }
    }

    fn region(&mut self, content: Range<At>, owner: OpId) -> RegionId {
        let id = self.tree.regions.len() as RegionId;
        let first_op = self.tree.ops.len() as OpId;
        self.tree.regions.push(Region { content: content.clone(), owner, ops: first_op..first_op });
        let (mut at, mut is_in_entry_block) = (content.start, true);
        while at < content.end {
            if let Some(end) = self.tree.after_label(at) {
                is_in_entry_block = at == content.start;
                self.tree.labels.push(Label { tokens: at..end, region: id });
                at = end;
            } else if self.tree.kind(at) == Kind::Resources {
                at += 1;
            } else {
                at = self.operation(at, content.end, id, is_in_entry_block);
            }
        }
        self.tree.regions[id as usize].ops.end = self.tree.ops.len() as OpId;
        id
    }

    /// Reads the operation at `first`, and gives its end.
    fn operation(&mut self, first: At, limit: At, region: RegionId, is_in_entry_block: bool) -> At {
        let named = self.tree.after_results(first, false).unwrap_or(first);
        self.tree.has_escaped_name |=
            self.tree.kind(named) == Kind::String && self.tree.word(named).contains('\\');
        let tree = &self.tree;
        let is_alias = region == 0 && tree.starts_alias(first);
        let is_cut_short = named > first
            && (named >= limit || tree.token(named).starts_line && tree.kind(named) == Kind::Value);
        let name = if is_cut_short { named - 1 } else { named };
        let own = tree.own.get(tree.word(name).trim_matches('"')).filter(|_| !is_alias).copied();
        let (known, grammar) = match tree.kind(name) {
            _ if is_alias => (Known::Alias, None),
            _ if let Some(OwnMeaning::SameAs(known)) = own => Known::described(known),
            Kind::Word => Known::described(tree.word(name)),
            Kind::String => Known::described(tree.word(name).trim_matches('"')),
            _ => (Known::Unknown, None),
        };
        let is_generic = tree.kind(name) == Kind::String;
        let has_name = is_alias || is_generic || tree.kind(name) == Kind::Word;
        let generic_end = is_generic.then(|| tree.generic_end(name, limit));
        let end = match generic_end {
            Some(Ok(end)) => end,
            _ => tree.custom_end(Head { name, known, grammar }, limit),
        };
        let owner = self.tree.region(region).owner;
        // What looks like a region of an unknown operation may be some other list in braces.
        let is_surely_region = owner == NONE
            || self.tree.op(owner).known != Known::Unknown
            || self.tree.is_generic(owner);
        match generic_end {
            _ if !is_surely_region && named == first => {}
            _ if !has_name => match self.tree.kind(named) {
                Kind::Value if named == first => {
                    self.expected("`=` and an operation", first + 1, end)
                }
                Kind::Label => self.expected("`:`", end, end),
                _ => self.expected("an operation", named, end),
            },
            Some(Err((what, at))) => self.expected(what, at, end),
            None if self.tree.wants_more(end - 1) => {
                let what = match self.tree.kind(end - 1) {
                    Kind::Mark(b':') | Kind::Arrow => "a type",
                    Kind::Mark(b'=') => "a value",
                    _ => "another operand or type",
                };
                self.expected(what, end, end);
            }
            _ => {}
        }
        let id = self.tree.ops.len();
        let regions = SmallVec::new();
        self.tree.ops.push(Op {
            first,
            name,
            end,
            known,
            grammar,
            region,
            regions,
            is_in_entry_block,
            is_own: own.is_some(),
        });
        if !is_alias {
            self.regions_of(id as OpId);
        }
        end
    }

    fn regions_of(&mut self, id: OpId) {
        let Op { name, end, known, .. } = *self.tree.op(id);
        let is_generic = self.tree.is_generic(id);
        let (mut at, mut depth) = (name, 0);
        while at < end {
            let tree = &self.tree;
            match tree.kind(at) {
                Kind::Mark(b':') if is_generic && depth == 0 => break,
                Kind::Open(b'(' | b'[') => depth += 1,
                Kind::Close(b')' | b']') => depth -= 1,
                Kind::Open(b'{') if at > 0 => {
                    let is_body = known.has_body()
                        && depth == 0
                        && !tree.is_word(at - 1, "attributes")
                        && (tree.op(id).regions.is_empty() || tree.is_word(at - 1, "else"));
                    let is_region = match is_generic {
                        true => depth == 1,
                        false if known.has_body() && !known.is_isolated() => is_body,
                        false => is_body || tree.opens_region(at),
                    };
                    if is_region {
                        let region = self.region(tree.inside(at), id);
                        self.tree.ops[id as usize].regions.push(region);
                    }
                    at = self.tree.after(at) - 1;
                }
                Kind::Open(_) => at = tree.after(at) - 1,
                _ => {}
            }
            at += 1;
        }
    }
}
