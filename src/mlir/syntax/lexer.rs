//! Tokens, with each bracket linked to its partner.

use memchr::{memchr2, memmem};

use super::NONE;
use super::gap::{Gap, is_dialect_text};
use crate::report::{Code, Finding};
use crate::text::Span;
use crate::text::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    String,
    /// `%x`, or `%x#1`.
    Value,
    /// `^bb0`
    Label,
    /// `@f`
    Symbol,
    /// `#map`
    Attribute,
    /// `!type`
    Type,
    /// The first byte of a bracket that has a partner.
    Open(u8),
    Close(u8),
    Arrow,
    /// Any other byte, an unmatched bracket too.
    Mark(u8),
    /// `{-# ... #-}`
    Resources,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub span: Span,
    /// For a bracket its partner, and for a value its definition.
    pub link: u32,
    pub kind: Kind,
    pub starts_line: bool,
    /// Whether it is a value with a `#1`.
    pub is_numbered: bool,
}

#[derive(Default)]
pub struct Lexed {
    /// The last is `Kind::End`.
    pub tokens: Vec<Lexeme>,
    pub comments: Vec<Span>,
    pub errors: Vec<Finding>,
}

const WORD: u8 = 1;
const NAME: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'.' => WORD | NAME,
            b'-' => NAME,
            _ => 0,
        };
        byte += 1;
    }
    table
};

pub fn is_word_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & WORD != 0
}

/// Whether `byte` may stand in a name after `%`, `^`, `#` or `!`.
pub fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & NAME != 0
}

/// The end of the string that opens at `quote`; as an error, the end of its line.
pub fn string_end(text: &[u8], quote: usize) -> Result<usize, usize> {
    let mut at = quote + 1;
    loop {
        match text.get(at) {
            Some(b'"') => return Ok(at + 1),
            None | Some(b'\n' | b'\r') => return Err(at),
            Some(b'\\') if matches!(text.get(at + 1), Some(b'"' | b'\\')) => at += 2,
            Some(_) => at += 1,
        }
    }
}

/// Reads `text` from `start`. With `leaves_open`, brackets may stay open at the end.
pub fn lex(text: &str, start: usize, leaves_open: bool) -> Lexed {
    let lexed =
        Lexed { tokens: Vec::with_capacity(text.len().min(1 << 20) / 4), ..Lexed::default() };
    let mut lexer = Lexer { text, at: start, open: Vec::new(), lexed };
    if lexer.run().is_none() {
        lexer.lexed.tokens.clear();
        lexer.open.clear();
    }
    lexer.finish(leaves_open)
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    open: Vec<u32>,
    lexed: Lexed,
}

impl Lexer<'_> {
    /// Fails past the nesting limit.
    fn run(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        let mut starts_line = true;
        while let Some(&byte) = bytes.get(self.at) {
            let start = self.at;
            self.at += 1;
            let (mut link, mut is_numbered) = (NONE, false);
            let kind = match byte {
                b' ' | b'\t' | 0 => {
                    self.skip(|byte| byte == b' ');
                    continue;
                }
                b'\n' | b'\r' => {
                    starts_line = true;
                    continue;
                }
                b'/' if self.peek() == b'/' && (starts_line || !is_dialect_text(bytes, start)) => {
                    self.at = memchr2(b'\n', b'\r', &bytes[start..])
                        .map_or(bytes.len(), |length| start + length);
                    self.lexed.comments.push((start..self.at).into());
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    self.skip(is_word_byte);
                    Kind::Word
                }
                b'0'..=b'9' => self.number(byte),
                b'"' => self.string(start),
                b'%' | b'^' | b'#' | b'!' | b'@' => {
                    let kind = self.name(byte);
                    is_numbered = kind == Kind::Value && self.result_number();
                    kind
                }
                b'-' if self.peek() == b'>' => {
                    self.at += 1;
                    Kind::Arrow
                }
                b'{' if bytes[self.at..].starts_with(b"-#") => self.resources(start),
                b'<' if self.is_less_than() => Kind::Mark(byte),
                b'(' | b'[' | b'{' | b'<' => self.opening(byte)?,
                b')' | b']' | b'}' | b'>' => {
                    link = self.closing(byte).unwrap_or(NONE);
                    if link == NONE { Kind::Mark(byte) } else { Kind::Close(byte) }
                }
                b',' | b':' | b'=' | b'+' | b'-' | b'*' | b'?' | b'|' | b'.' | b'/' => {
                    Kind::Mark(byte)
                }
                _ => {
                    self.skip(|byte| byte & 0xc0 == 0x80);
                    let found = &self.text[start..self.at];
                    self.stray(
                        start,
                        format!("expected MLIR text, found `{}`", found.escape_debug()),
                    );
                    Kind::Mark(byte)
                }
            };
            self.lexed.tokens.push(Lexeme {
                span: (start..self.at).into(),
                link,
                kind,
                starts_line,
                is_numbered,
            });
            starts_line = false;
            // One blank follows most tokens, and needs no round of its own.
            self.at += usize::from(self.peek() == b' ');
        }
        Some(())
    }

    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// Whether the `<` just read is an operator, as in `d0 <= 3` or `%a < %b`.
    fn is_less_than(&self) -> bool {
        let rest = &self.text.as_bytes()[self.at..];
        self.peek() == b'='
            || self.peek().is_ascii_whitespace() && rest.trim_ascii_start().starts_with(b"%")
    }

    fn skip(&mut self, holds: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|&byte| !holds(byte)).unwrap_or(rest.len());
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.lexed.errors.push(Finding::new(Code::Syntax, span, message));
    }

    /// An error, except between angle brackets, where a dialect may write what it likes.
    fn stray(&mut self, start: usize, message: String) {
        if !self.open.iter().any(|&open| self.kind(open) == Kind::Open(b'<')) {
            self.error((start..self.at).into(), message);
        }
    }

    fn kind(&self, token: u32) -> Kind {
        self.lexed.tokens[token as usize].kind
    }

    fn number(&mut self, first: u8) -> Kind {
        let rest = &self.text.as_bytes()[self.at..];
        if first == b'0' && matches!(rest, [b'x', digit, ..] if digit.is_ascii_hexdigit()) {
            self.at += 1;
            self.skip(|byte| byte.is_ascii_hexdigit());
            return Kind::Number;
        }
        self.skip(|byte| byte.is_ascii_digit());
        if self.peek() == b'.' {
            self.at += 1;
            self.skip(|byte| byte.is_ascii_digit());
            if let [b'e' | b'E', b'+' | b'-' | b'0'..=b'9', ..] = self.text.as_bytes()[self.at..] {
                self.at += 2;
                self.skip(|byte| byte.is_ascii_digit());
            }
        }
        Kind::Number
    }

    fn string(&mut self, quote: usize) -> Kind {
        self.at = string_end(self.text.as_bytes(), quote).unwrap_or_else(|end| {
            self.error((quote..end).into(), "expected `\"` to end this string");
            end
        });
        Kind::String
    }

    fn name(&mut self, sigil: u8) -> Kind {
        let start = self.at;
        match (sigil, self.peek()) {
            (b'@', b'"') => _ = self.string(start),
            (b'@', _) => self.skip(is_word_byte),
            (_, b'0'..=b'9') => self.skip(|byte| byte.is_ascii_digit()),
            _ => self.skip(is_name_byte),
        }
        if self.at == start {
            self.stray(start - 1, format!("expected a name after `{}`", char::from(sigil)));
            return Kind::Mark(sigil);
        }
        match sigil {
            b'%' => Kind::Value,
            b'^' => Kind::Label,
            b'#' => Kind::Attribute,
            b'!' => Kind::Type,
            _ => Kind::Symbol,
        }
    }

    /// Takes a value's `#1`, if any. To MLIR it is a token of its own, so any gap may come before it.
    fn result_number(&mut self) -> bool {
        let bytes = self.text.as_bytes();
        let next = match bytes[self.at..] {
            [b'#', ..] => self.at,
            [b',' | b']' | b')', ..] | [b' ', b':' | b'=', ..] => return false,
            _ => Gap::at(bytes, self.at, false).end,
        };
        let [b'#', b'0'..=b'9', ..] = bytes[next..] else { return false };
        if next > self.at {
            self.lexed.comments.extend(lex(&self.text[..next], self.at, false).comments);
        }
        self.at = next + 1;
        self.skip(|byte| byte.is_ascii_digit());
        true
    }

    fn resources(&mut self, start: usize) -> Kind {
        let length = memmem::find(&self.text.as_bytes()[start..], b"#-}");
        self.at = length.map_or(self.text.len(), |length| start + length + 3);
        if length.is_none() {
            self.error((start..start + 3).into(), "expected `#-}` to close this `{-#`");
        }
        Kind::Resources
    }

    fn opening(&mut self, bracket: u8) -> Option<Kind> {
        if self.open.len() >= limits::NESTING as usize {
            let message = format!("brackets nest deeper than the limit of {}", limits::NESTING);
            let span = (self.at - 1..self.at).into();
            self.lexed.errors = vec![Finding::new(Code::Limit, span, message)];
            return None;
        }
        self.open.push(self.lexed.tokens.len() as u32);
        Some(Kind::Open(bracket))
    }

    /// The partner of a closing bracket. Weaker brackets that are still open inside it are given up.
    fn closing(&mut self, bracket: u8) -> Option<u32> {
        let stops = |kind: Kind| match (bracket, kind) {
            (b'>', _) | (_, Kind::Open(b'{')) => true,
            (_, Kind::Open(open)) => closer(open) == bracket,
            _ => false,
        };
        let depth = self.open.iter().rposition(|&open| stops(self.kind(open))).filter(
            |&depth| matches!(self.kind(self.open[depth]), Kind::Open(open) if closer(open) == bracket),
        );
        let Some(depth) = depth else {
            if bracket != b'>' {
                let message =
                    format!("expected an opening bracket for this `{}`", char::from(bracket));
                self.error((self.at - 1..self.at).into(), message);
            }
            return None;
        };
        while self.open.len() > depth + 1 {
            let unclosed = self.open.pop()?;
            self.give_up(unclosed);
        }
        let partner = self.open.pop()?;
        self.lexed.tokens[partner as usize].link = self.lexed.tokens.len() as u32;
        Some(partner)
    }

    fn give_up(&mut self, open: u32) {
        let Lexeme { span, kind: Kind::Open(bracket), .. } = self.lexed.tokens[open as usize]
        else {
            return;
        };
        self.lexed.tokens[open as usize].kind = Kind::Mark(bracket);
        // An operation may use `<` as an operator, but not straight after a name.
        let follows_name = self.lexed.tokens[..open as usize].last().is_some_and(|before| {
            before.span.end == span.start
                && matches!(before.kind, Kind::Word | Kind::Attribute | Kind::Type)
        });
        if bracket != b'<' || follows_name {
            self.unclosed(span, bracket);
        }
    }

    fn unclosed(&mut self, span: Span, bracket: u8) {
        let (open, close) = (char::from(bracket), char::from(closer(bracket)));
        self.error(span, format!("expected `{close}` to close this `{open}`"));
    }

    fn finish(mut self, leaves_open: bool) -> Lexed {
        let end = self.lexed.tokens.len() as u32;
        while let Some(open) = self.open.pop() {
            let Lexeme { span, kind, .. } = self.lexed.tokens[open as usize];
            if !leaves_open && kind != Kind::Open(b'{') {
                self.give_up(open);
                continue;
            }
            // The rest of the item is read as its content.
            self.lexed.tokens[open as usize].link = end;
            if !leaves_open {
                self.unclosed(span, b'{');
            }
        }
        let span = Span::at(self.text.trim_end().len() as u32);
        self.lexed.tokens.push(Lexeme {
            span,
            link: NONE,
            kind: Kind::End,
            starts_line: true,
            is_numbered: false,
        });
        self.lexed.tokens.shrink_to_fit();
        self.lexed
    }
}

pub fn closer(open: u8) -> u8 {
    match open {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        _ => b'>',
    }
}
