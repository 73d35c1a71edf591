//! Where operations, blocks and regions begin, whatever the dialect.

use super::{At, Kind, Tree};
use crate::mlir::dialect::Known;

/// Operations that are written without their dialect.
const UNQUALIFIED: &[&str] = &[
    "return",
    "call",
    "call_indirect",
    "constant",
    "module",
    "func",
    "yield",
    "store",
    "dealloc",
    "br",
    "cond_br",
    "unrealized_conversion_cast",
];

/// Words that go on with the operation of the line before, however they are indented.
const CONTINUING: &[&str] = &[
    "else",
    "do",
    "case",
    "default",
    "to",
    "step",
    "in",
    "into",
    "ins",
    "outs",
    "iter_args",
    "init",
    "shared_outs",
    "reduce",
    "attributes",
    "loc",
    "min",
    "max",
    "affine_map",
    "affine_set",
    "by",
];

impl Tree {
    /// Whether the text cannot end after this token.
    pub(super) fn wants_more(&self, at: At) -> bool {
        matches!(self.kind(at), Kind::Mark(b',' | b':' | b'=') | Kind::Arrow)
    }

    /// The token after the `=` of `%a, %b:2 =`. With `on_one_line` the list may not be broken.
    pub(super) fn after_results(&self, mut at: At, on_one_line: bool) -> Option<At> {
        while self.kind(at) == Kind::Value {
            at +=
                if self.is_mark(at + 1, b':') && self.kind(at + 2) == Kind::Number { 3 } else { 1 };
            match self.kind(at) {
                Kind::Mark(b'=') => return Some(at + 1),
                Kind::Mark(b',') if !(on_one_line && self.token(at + 1).starts_line) => at += 1,
                _ => break,
            }
        }
        None
    }

    pub(super) fn is_generic_name(&self, at: At) -> bool {
        self.kind(at) == Kind::String
            && matches!(self.kind(at + 1), Kind::Open(b'(') | Kind::Mark(b'('))
    }

    fn is_qualified_name(&self, at: At) -> bool {
        self.is_generic_name(at) || self.kind(at) == Kind::Word && self.word(at).contains('.')
    }

    pub(super) fn starts_alias(&self, at: At) -> bool {
        matches!(self.kind(at), Kind::Attribute | Kind::Type) && self.is_mark(at + 1, b'=')
    }

    /// The token after the colon of `^name(...):`.
    pub fn after_label(&self, at: At) -> Option<At> {
        let colon = if self.kind(at + 1) == Kind::Open(b'(') { self.after(at + 1) } else { at + 1 };
        (self.kind(at) == Kind::Label && self.is_mark(colon, b':')).then_some(colon + 1)
    }

    /// Whether something new begins at `at`, which lies after `name` in the operation that begins
    /// at `first`, and outside its brackets.
    pub(super) fn interrupts(&self, first: At, name: At, at: At) -> bool {
        let token = self.token(at);
        let is_free = !self.wants_more(at - 1);
        match token.kind {
            Kind::Value if token.starts_line => {
                self.after_results(at, !is_free).is_some_and(|next| {
                    self.is_qualified_name(next)
                        || self.token(next).starts_line && !self.is_loop_name(at - 1)
                        || is_free && self.kind(next) != Kind::Value && !self.is_loop_name(at - 1)
                })
            }
            Kind::Value => {
                is_free
                    && self.after_results(at, true).is_some_and(|next| self.is_qualified_name(next))
            }
            Kind::Word if self.is_mark(at + 1, b'=') => false,
            Kind::Word if token.starts_line => {
                let word = self.word(at);
                word.contains('.') && (is_free || Known::named(word) != Known::Unknown)
                    || word == "return"
                    || is_free && UNQUALIFIED.contains(&word)
                    || is_free
                        && !CONTINUING.contains(&word)
                        && self.token(first).starts_line
                        && self.indent(at) <= self.indent(first)
            }
            Kind::Word if is_free => {
                let word = self.word(at);
                word == "return" || word.contains('.') && Known::named(word) != Known::Unknown
            }
            Kind::String => {
                let follows_type = self.kind(at - 1) == Kind::Close(b')') && at > name + 1;
                self.is_generic_name(at) && (token.starts_line && is_free || follows_type)
            }
            Kind::Label => {
                is_free
                    && (token.starts_line || self.kind(at - 1) != Kind::Word)
                    && self.after_label(at).is_some()
            }
            Kind::Attribute | Kind::Type => at > name + 2 && self.starts_alias(at) && is_free,
            Kind::Resources => true,
            _ => false,
        }
    }

    fn is_loop_name(&self, at: At) -> bool {
        self.kind(at) == Kind::Word && self.word(at).ends_with(".for")
    }

    fn indent(&self, at: At) -> usize {
        let before = &self.text.as_bytes()[..self.span(at).start as usize];
        before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Whether the braces that open at `open` hold operations, and not attributes or operands.
    pub(super) fn opens_region(&self, open: At) -> bool {
        let first = open + 1;
        match self.kind(first) {
            _ if self.is_word(open - 1, "attributes") || self.is_word(open - 1, "attrs") => false,
            Kind::Close(_) | Kind::End => {
                !self.wants_more(open - 1) || self.token(first).starts_line
            }
            Kind::Label => true,
            Kind::Value => {
                self.after_results(first, false).is_some_and(|next| self.kind(next) != Kind::Value)
            }
            Kind::String => self.is_generic_name(first),
            Kind::Word => match self.kind(first + 1) {
                Kind::Mark(b'=' | b',') => false,
                Kind::Close(b'}') | Kind::Mark(b':') => {
                    let last = self.word(first).rsplit('.').next().unwrap_or_default();
                    matches!(last, "return" | "yield" | "terminator")
                        || self.token(first).starts_line && self.word(first).contains('.')
                }
                _ => true,
            },
            _ => false,
        }
    }
}
