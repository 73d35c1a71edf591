//! Steps through the tokens of one operation.

use std::ops::Range;

use super::Operand;
use crate::mlir::syntax::{At, Kind, OpId, Tree};

pub enum Mismatch {
    Expected {
        what: &'static str,
        at: At,
    },
    /// It may well be valid, but nothing is known of it.
    NotUnderstood,
}

pub type Read<T> = Result<T, Mismatch>;

pub fn understood<T>(option: Option<T>) -> Read<T> {
    option.ok_or(Mismatch::NotUnderstood)
}

pub struct Cursor<'a> {
    pub tree: &'a Tree,
    pub id: OpId,
    pub at: At,
    pub end: At,
    /// From here on the grammar is the same in every release, so any mismatch is an error.
    pub is_strict: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(tree: &'a Tree, id: OpId) -> Self {
        Self { tree, id, at: tree.op(id).name + 1, end: tree.op(id).end, is_strict: false }
    }

    pub fn is_generic(&self) -> bool {
        self.tree.is_generic(self.id)
    }

    pub fn is_in(&self, dialect: &str) -> bool {
        self.tree.op_name(self.id).starts_with(dialect)
    }

    pub fn kind(&self) -> Kind {
        if self.at < self.end { self.tree.kind(self.at) } else { Kind::End }
    }

    pub fn fail<T>(&self, what: &'static str) -> Read<T> {
        Err(Mismatch::Expected { what, at: self.at })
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
        if self.take_word(quoted.trim_matches('`')) { Ok(()) } else { self.fail(quoted) }
    }

    pub fn value(&mut self) -> Read<At> {
        self.expect(Kind::Value, "an operand")
    }

    /// `%a, %b`
    pub fn values<const N: usize>(&mut self) -> Read<[At; N]> {
        let mut values = [0; N];
        for (index, value) in values.iter_mut().enumerate() {
            if index > 0 {
                self.expect(Kind::Mark(b','), "`,` and another operand")?;
            }
            *value = self.value()?;
        }
        Ok(values)
    }

    /// The tokens between the next brackets.
    pub fn group(&mut self, bracket: u8) -> Read<Range<At>> {
        let what = if bracket == b'(' { "`(`" } else { "`[`" };
        Ok(self.tree.inside(self.expect(Kind::Open(bracket), what)?))
    }

    pub fn operand(&mut self) -> Read<Operand> {
        if let Some(at) = self.take(Kind::Value) {
            return Ok(Operand::Value(at));
        }
        let start = self.at;
        self.take(Kind::Mark(b'-'));
        self.expect(Kind::Number, "a number or an operand")?;
        understood(self.tree.operand(start..self.at))
    }

    pub fn operands_in(&self, list: Range<At>) -> Read<Vec<Operand>> {
        understood(self.tree.list(list).map(|part| self.tree.operand(part)).collect())
    }

    pub fn values_in<C: FromIterator<At>>(&self, list: Range<At>) -> Read<C> {
        let value = |part: Range<At>| {
            (part.len() == 1 && self.tree.kind(part.start) == Kind::Value).then_some(part.start)
        };
        understood(self.tree.list(list).map(value).collect())
    }

    /// `{attributes} : type`, giving the type's first token.
    pub fn colon_type(&mut self) -> Read<At> {
        self.take(Kind::Open(b'{'));
        self.expect(Kind::Mark(b':'), "`:` and a type")?;
        self.ty()
    }

    pub fn ty(&mut self) -> Read<At> {
        let at = self.take(Kind::Type).map_or_else(|| self.expect(Kind::Word, "a type"), Ok)?;
        self.take(Kind::Open(b'<'));
        Ok(at)
    }

    /// Nothing may follow but attributes and a location.
    pub fn finish<T>(&mut self, result: T) -> Read<T> {
        self.take(Kind::Open(b'{'));
        if self.take_word("loc") {
            self.take(Kind::Open(b'('));
        }
        understood((self.at >= self.end).then_some(result))
    }

    pub fn attribute(&self, name: &str) -> Read<Range<At>> {
        understood(self.tree.attribute(self.id, name))
    }

    /// The operands of the generic form.
    pub fn generic_operands(&mut self) -> Read<Vec<At>> {
        let list = self.group(b'(')?;
        self.values_in(list)
    }

    pub fn exactly<const N: usize>(&mut self) -> Read<[At; N]> {
        understood(self.generic_operands()?.try_into().ok())
    }

    /// The first token of a type in the generic form: of an operand, or with `None` of the result.
    pub fn generic_type(&self, operand: Option<usize>) -> Read<At> {
        let (operands, results) = understood(self.tree.generic_types(self.id))?;
        let list = if operand.is_some() { operands } else { results };
        Ok(understood(self.tree.list(list).nth(operand.unwrap_or(0)))?.start)
    }

    /// The numbers of `array<i32: 1, 2>` or `[1, 2]`.
    pub fn array(&self, name: &str) -> Read<Vec<i64>> {
        let value = self.attribute(name)?;
        let open = value.clone().find(|&at| matches!(self.tree.kind(at), Kind::Open(_)));
        let mut inside = self.tree.inside(understood(open)?);
        if self.tree.is_word(value.start, "array") {
            inside.start += 2;
        }
        let number = |part: Range<At>| self.tree.integer(part.start)?.try_into().ok();
        understood(self.tree.list(inside).map(number).collect())
    }

    /// An array in which the least number stands for the next of `dynamic`.
    pub fn mixed(&self, name: &str, dynamic: &mut impl Iterator<Item = At>) -> Read<Vec<Operand>> {
        let operand = |number| match number {
            i64::MIN => dynamic.next().map(Operand::Value),
            _ => Some(Operand::Literal(number)),
        };
        understood(self.array(name)?.into_iter().map(operand).collect())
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

    fn operand(&self, tokens: Range<At>) -> Option<Operand> {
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
