//! Steps through a range of tokens, and finds the parts that all operations share.

use std::ops::Range;

use super::Operand;
use crate::mlir::syntax::{At, Kind, OpId, Tree};
use crate::report::{Code, Finding, Reason};

/// Why an operation is opaque.
pub enum Mismatch {
    /// The text departs from the grammar. If it is not `certain`, another release may allow it.
    Expected { what: &'static str, at: At, is_certain: bool },
    /// No release of MLIR accepts it, or it has a word that is not known.
    Flaw(Box<Finding>),
    /// It has something that the table does not model, or is malformed in a way that another
    /// release may accept.
    NotUnderstood,
}

impl Mismatch {
    pub fn because(mut self, reason: Reason) -> Self {
        if let Self::Flaw(finding) = &mut self {
            finding.reasons.push(reason);
        }
        self
    }
}

/// A flaw at a token, or at the type that begins there.
pub fn invalid(tree: &Tree, at: At, message: String) -> Mismatch {
    let end = if tree.starts_type(at) { tree.type_at(at).end } else { at + 1 };
    Mismatch::Flaw(Box::new(Finding::new(Code::Invalid, tree.span_of(at..end), message)))
}

/// The text is invalid, at this token, unless `holds`.
pub fn check(tree: &Tree, holds: bool, at: At, message: impl FnOnce() -> String) -> Read<()> {
    if holds { Ok(()) } else { Err(invalid(tree, at, message())) }
}

pub type Read<T> = Result<T, Mismatch>;

pub fn understood<T>(option: Option<T>) -> Read<T> {
    option.ok_or(Mismatch::NotUnderstood)
}

pub fn require(holds: bool) -> Read<()> {
    understood(holds.then_some(()))
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub tree: &'a Tree,
    pub at: At,
    pub end: At,
}

impl<'a> Cursor<'a> {
    pub fn new(tree: &'a Tree, tokens: Range<At>) -> Self {
        Self { tree, at: tokens.start, end: tokens.end }
    }

    pub fn kind(&self) -> Kind {
        if self.at < self.end { self.tree.kind(self.at) } else { Kind::End }
    }

    pub fn fail<T>(&self, what: &'static str) -> Read<T> {
        Err(Mismatch::Expected { what, at: self.at, is_certain: false })
    }

    /// Takes a token, or all up to its partner.
    pub fn take(&mut self, kind: Kind) -> Option<At> {
        let at = self.at;
        (self.kind() == kind).then(|| self.at = self.tree.after(at))?;
        Some(at)
    }

    pub fn expect(&mut self, kind: Kind, what: &'static str) -> Read<At> {
        self.take(kind).map_or_else(|| self.fail(what), Ok)
    }

    pub fn take_word(&mut self, word: &str) -> bool {
        self.tree.is_word(self.at, word) && self.take(Kind::Word).is_some()
    }

    /// `quoted` is the word between backticks.
    pub fn expect_word(&mut self, quoted: &'static str) -> Read<()> {
        if self.take_word(&quoted[1..quoted.len() - 1]) { Ok(()) } else { self.fail(quoted) }
    }

    /// The tokens between the next brackets.
    pub fn group(&mut self, bracket: u8) -> Read<Range<At>> {
        let what = match bracket {
            b'(' => "`(`",
            b'[' => "`[`",
            b'{' => "`{`",
            _ => "`<`",
        };
        Ok(self.tree.inside(self.expect(Kind::Open(bracket), what)?))
    }

    /// Like `group`, as a cursor.
    pub fn enter(&mut self, bracket: u8) -> Read<Self> {
        Ok(Self::new(self.tree, self.group(bracket)?))
    }

    /// Takes all the remaining tokens.
    pub fn rest(&mut self) -> Range<At> {
        std::mem::replace(&mut self.at, self.end)..self.end
    }

    /// Reads the remaining tokens as a list between commas.
    pub fn each(&mut self, entry: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        if self.at < self.end {
            self.some(entry)?;
        }
        self.finish_list()
    }

    /// Reads one entry, and another after each comma.
    pub fn some(&mut self, mut entry: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        entry(self)?;
        while self.take(Kind::Mark(b',')).is_some() {
            entry(self)?;
        }
        Ok(())
    }

    /// An integer literal with its sign.
    pub fn integer(&mut self) -> Read<i128> {
        let start = self.at;
        self.take(Kind::Mark(b'-'));
        self.expect(Kind::Number, "a number")?;
        understood(self.tree.integer(start))
    }

    /// Takes a type, and gives its first token.
    pub fn ty(&mut self) -> Read<At> {
        let at = self.at;
        if at >= self.end || !self.tree.starts_type(at) {
            return self.fail("a type");
        }
        self.at = self.tree.type_at(at).end;
        Ok(at)
    }

    pub fn skip_location(&mut self) {
        if self.tree.kind(self.at + 1) == Kind::Open(b'(') && self.take_word("loc") {
            self.take(Kind::Open(b'('));
        }
    }

    /// Nothing may follow the last entry of a list.
    pub fn finish_list(&self) -> Read<()> {
        if self.kind() == Kind::Value { self.fail("`,`") } else { self.finish() }
    }

    /// Nothing may follow.
    pub fn finish(&self) -> Read<()> {
        require(self.at >= self.end)
    }
}

impl Tree {
    /// The integer literal, with its sign, that begins at `at`.
    pub fn integer(&self, at: At) -> Option<i128> {
        let is_negative = self.is_mark(at, b'-');
        let digits =
            Some(at + At::from(is_negative)).filter(|&at| self.kind(at) == Kind::Number)?;
        let magnitude = match self.word(digits).strip_prefix("0x") {
            Some(hexadecimal) => i128::from_str_radix(hexadecimal, 16).ok()?,
            None => self.word(digits).parse().ok()?,
        };
        Some(if is_negative { -magnitude } else { magnitude })
    }

    pub(super) fn operand(&self, tokens: Range<At>) -> Option<Operand> {
        match (self.kind(tokens.start), tokens.len()) {
            (Kind::Value, 1) => Some(Operand::Value(tokens.start)),
            (Kind::Number, 1) | (Kind::Mark(b'-'), 2) => {
                self.integer(tokens.start)?.try_into().ok().map(Operand::Literal)
            }
            _ => None,
        }
    }

    /// The value of `name` in a list of `key = value`; empty for a key alone.
    pub fn entry(&self, list: Range<At>, name: &str) -> Option<Range<At>> {
        let entry =
            self.list(list).find(|entry| self.word(entry.start).trim_matches('"') == name)?;
        Some(entry.end.min(entry.start + 2)..entry.end)
    }

    /// The value of one of an operation's attributes or properties.
    pub fn attribute(&self, id: OpId, name: &str) -> Option<Range<At>> {
        let op = self.op(id);
        let is_region = |at: At| op.regions.iter().any(|&r| self.region(r).content.start == at + 1);
        self.outermost(op.name..op.end).find_map(|at| {
            let open = at + At::from(self.is_generic(id) && self.kind(at) == Kind::Open(b'<'));
            let is_dictionary = self.kind(open) == Kind::Open(b'{') && !is_region(open);
            is_dictionary.then(|| self.entry(self.inside(open), name))?
        })
    }

    /// The lists of operand and result types of `: (a, b) -> c`.
    pub fn generic_types(&self, id: OpId) -> Option<(Range<At>, Range<At>)> {
        let op = self.op(id);
        let open = self.outermost(op.name..op.end).find(|&at| self.is_mark(at, b':'))? + 1;
        let arrow = self.after(open);
        (self.kind(open) == Kind::Open(b'(') && self.kind(arrow) == Kind::Arrow)
            .then(|| (self.inside(open), self.type_list(arrow + 1)))
    }

    pub fn starts_type(&self, at: At) -> bool {
        matches!(self.kind(at), Kind::Word | Kind::Type | Kind::Open(b'('))
    }

    /// One type, or the several between parentheses.
    pub fn type_list(&self, at: At) -> Range<At> {
        if self.kind(at) == Kind::Open(b'(') { self.inside(at) } else { self.type_at(at) }
    }

    /// The tokens of the type that begins at `at`.
    pub fn type_at(&self, at: At) -> Range<At> {
        let mut end = self.after(at);
        if self.kind(at) == Kind::Open(b'(') && self.kind(end) == Kind::Arrow {
            end = self.after(end + 1);
        }
        at..if self.kind(end) == Kind::Open(b'<') { self.after(end) } else { end }
    }
}
