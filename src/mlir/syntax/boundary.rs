//! Where operations, blocks and regions begin, whatever the dialect.
//!
//! MLIR needs each operation's grammar to find its end. Without one, an operation ends where the
//! tokens can only begin something else. Indentation is never looked at. A line break counts only
//! after a syntax error, and where two readings are left that no known operation tells apart.

use super::{At, Kind, Tree};
use crate::mlir::dialect::{Grammar, Known};

/// Words that go on with a known operation, even at the start of a line.
const CONTINUING: [&str; 7] = ["else", "to", "into", "from", "loc", "min", "max"];

/// The operation whose end is sought.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub name: At,
    pub known: Known,
    pub grammar: Option<&'static Grammar>,
}

impl Tree {
    /// Whether the text cannot end after this token.
    pub(super) fn wants_more(&self, at: At) -> bool {
        matches!(self.kind(at), Kind::Mark(b',' | b':' | b'=') | Kind::Arrow)
    }

    /// The token after the `=` of `%a, %b:2 =`. With `on_one_line` the list may not be broken.
    pub fn after_results(&self, mut at: At, on_one_line: bool) -> Option<At> {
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

    /// The end of `"name"(operands)[successors] <{properties}> (regions) {attributes} : type`, or
    /// what is missing and where.
    pub(super) fn generic_end(&self, name: At, limit: At) -> Result<At, (&'static str, At)> {
        let group =
            |at: At, bracket| (self.kind(at) == Kind::Open(bracket)).then(|| self.after(at));
        let mut at = group(name + 1, b'(').ok_or(("`(` and the operands", name + 1))?;
        for bracket in *b"[<({" {
            at = group(at, bracket).unwrap_or(at);
        }
        if !self.is_mark(at, b':') {
            return Err(("`:` and the operation's type", at));
        }
        at += 1;
        if self.kind(at) != Kind::Type {
            at = group(at, b'(').ok_or(("`(` and the operand types", at))?;
            if self.kind(at) != Kind::Arrow {
                return Err(("`->` and the result types", at));
            }
            at += 1;
        }
        at = match self.kind(at) {
            Kind::Open(b'(') => self.after(at),
            Kind::Word if self.starts_resultless(at) => return Err(("a type", at)),
            Kind::Word | Kind::Type => group(at + 1, b'<').unwrap_or(at + 1),
            _ => return Err(("a type", at)),
        };
        if self.is_word(at, "loc") {
            at = group(at + 1, b'(').ok_or(("`(` and a location", at + 1))?;
        }
        Ok(at.min(limit))
    }

    /// The end of an operation in the custom form, or of a broken one.
    pub(super) fn custom_end(&self, head: Head, limit: At) -> At {
        let mut tokens = self.outermost(head.name..limit).skip(1);
        tokens.find(|&at| self.interrupts(head, at, limit)).unwrap_or(limit)
    }

    /// Whether something new begins at `at`, which is outside the operation's brackets.
    fn interrupts(&self, head: Head, at: At, limit: At) -> bool {
        let is_free = || !self.wants_more(at - 1);
        match self.kind(at) {
            Kind::Value => self.starts_results(head, at),
            Kind::Word if self.is_mark(at + 1, b'=') => false,
            // After a comma or `=`, an unknown operation may well name another.
            Kind::Word if self.starts_resultless(at) => {
                head.known != Known::Unknown
                    || !matches!(self.kind(at - 1), Kind::Mark(b',' | b'='))
            }
            Kind::Word => self.token(at).starts_line && is_free() && self.follows_whole(head, at),
            Kind::String if self.is_generic_name(at) && is_free() => {
                // `llvm.call_intrinsic "name"(...) : ...` has the same tokens as two operations.
                let is_operand = head.known == Known::Unknown && at == head.name + 1;
                let is_whole = self.generic_end(at, limit).is_ok();
                match self.token(at).starts_line {
                    true => is_whole || !is_operand && self.word(at).contains('.'),
                    false => is_whole && !is_operand,
                }
            }
            // A successor may have a colon too, but then a type follows.
            Kind::Label if is_free() => {
                self.after_label(at).is_some_and(|next| match self.kind(next) {
                    Kind::Open(b'(') | Kind::Type => false,
                    Kind::Word => self.starts_resultless(next) || self.token(at).starts_line,
                    _ => true,
                })
            }
            Kind::Attribute | Kind::Type => {
                at > head.name + 2 && self.starts_alias(at) && is_free()
            }
            Kind::Resources => true,
            _ => false,
        }
    }

    /// Whether the value at `at` is the first result of the next operation.
    fn starts_results(&self, head: Head, at: At) -> bool {
        // Where an operand is due, the text is broken, and the next line is the next operation.
        let takes_operands = || head.grammar.is_some_and(Grammar::takes_operands);
        let is_due = self.wants_more(at - 1) || at == head.name + 1 && takes_operands();
        let Some(next) = self.after_results(at, is_due) else { return false };
        let is_loop_variable = || {
            let before = at - 1 - At::from(self.is_word(at - 1, "unsigned"));
            before == head.name && self.word(before).ends_with(".for")
        };
        match self.kind(next) {
            _ if self.wants_more(at - 1) && !self.token(at).starts_line => false,
            _ if self.is_qualified_name(next) => true,
            _ if is_loop_variable() => false,
            Kind::Word => !self.wants_more(at - 1) && !CONTINUING.contains(&self.word(next)),
            Kind::Value => self.after_results(next, true).is_some() && self.token(at).starts_line,
            Kind::Close(_) | Kind::End => true,
            _ => head.known != Known::Unknown && self.token(at).starts_line,
        }
    }

    /// Whether the word at `at` is the name of an operation. A few are written without their
    /// dialect, and what follows tells those from keywords.
    fn starts_resultless(&self, at: At) -> bool {
        let next = self.kind(at + 1);
        match self.word(at) {
            "return" => true,
            "yield" => !self.wants_more(at - 1),
            "call" | "func" => next == Kind::Symbol || self.is_word(at + 1, "private"),
            "module" => {
                matches!(next, Kind::Symbol | Kind::Open(b'{'))
                    || self.is_word(at + 1, "attributes")
            }
            "store" | "dealloc" | "call_indirect" | "cond_br" => next == Kind::Value,
            "br" => next == Kind::Label,
            word => word.contains('.'),
        }
    }

    /// Whether a known operation is complete before the word at `at`, which is then the name of an
    /// operation of the region's default dialect.
    fn follows_whole(&self, head: Head, at: At) -> bool {
        let is_complete = match head.known {
            Known::Unknown | Known::Transparent | Known::Global | Known::Alias => false,
            known if known.has_body() => {
                self.kind(at - 1) == Kind::Close(b'}') && !known.is_isolated()
            }
            _ => self.outermost(head.name..at).any(|at| self.is_mark(at, b':')),
        };
        is_complete && ![at - 1, at].iter().any(|&at| CONTINUING.contains(&self.word(at)))
    }

    /// Whether the braces that open at `open` hold operations, and not attributes or operands.
    pub(super) fn opens_region(&self, open: At) -> bool {
        let first = open + 1;
        match self.kind(first) {
            _ if self.is_word(open - 1, "attributes") || self.is_word(open - 1, "attrs") => false,
            Kind::Close(_) | Kind::End => !self.wants_more(open - 1),
            Kind::Label => true,
            Kind::Value => {
                self.after_results(first, false).is_some_and(|next| self.kind(next) != Kind::Value)
            }
            Kind::String => self.is_generic_name(first),
            Kind::Word => match self.kind(first + 1) {
                Kind::Mark(b'=' | b',') => false,
                Kind::Mark(b':') if self.word(first).contains('.') => true,
                Kind::Close(b'}') | Kind::Mark(b':') => {
                    let last = self.word(first).rsplit('.').next().unwrap_or_default();
                    matches!(last, "return" | "yield" | "terminator")
                }
                _ => true,
            },
            _ => false,
        }
    }
}
