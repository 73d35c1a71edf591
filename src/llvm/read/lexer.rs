//! Tokens, on demand and without allocation.

use memchr::{memchr2, memchr3, memmem};

use super::demangled::demangled_end;
use super::split::begins_item;
use crate::llvm::ir::name::is_name_byte;
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Integer,
    Float,
    String,
    /// `c"..."`.
    Bytes,
    /// A name or string before `:`. Its span leaves the colon out.
    Label,
    /// `%x`.
    Local,
    /// `%x` before `=`.
    Assigned,
    /// `@g`.
    Global,
    /// `$c`.
    Comdat,
    /// `!0`.
    Node,
    /// `!dbg`.
    MetadataName,
    /// `#0`.
    Group,
    /// `#dbg_value`.
    Record,
    /// `^0`.
    Summary,
    Sign(u8),
    Comment,
    /// A string or comment that never ends.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

#[derive(Clone)]
pub struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
}

static IS_NAME_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = is_name_byte(byte as u8);
        byte += 1;
    }
    table
};

static IS_KEYWORD_BYTE: [bool; 256] = {
    let mut table = IS_NAME_BYTE;
    (table[b'-' as usize], table[b'$' as usize], table[b'.' as usize]) = (false, false, false);
    table
};

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { bytes: text.as_bytes(), at }
    }

    /// The next token that is not a comment.
    #[inline]
    pub fn token(&mut self) -> Token {
        let mut token = self.token_or_comment();
        while token.kind == Kind::Comment {
            let next = self.token_or_comment();
            token = Token { starts_line: token.starts_line || next.starts_line, ..next };
        }
        token
    }

    /// The rest, comments included.
    pub fn all(mut self) -> impl Iterator<Item = Token> {
        std::iter::from_fn(move || Some(self.token_or_comment()).filter(|it| it.kind != Kind::End))
    }

    pub fn token_or_comment(&mut self) -> Token {
        let mut start = self.at;
        let mut starts_line = start == 0;
        let first = loop {
            match self.bytes.get(start) {
                Some(b' ' | b'\t' | 0) => {}
                Some(b'\n' | b'\r') => starts_line = true,
                Some(&byte) => break byte,
                None => {
                    return Token {
                        kind: Kind::End,
                        span: (start..start).into(),
                        starts_line: true,
                    };
                }
            }
            start += 1;
        };
        let (mut kind, mut end) = match first {
            b'%' => match self.name(Kind::Local, start) {
                (Kind::Local, end) if self.byte(after_trivia(self.bytes, end)) == b'=' => {
                    (Kind::Assigned, end)
                }
                other => other,
            },
            b'@' => self.symbol(Kind::Global, start),
            b'$' if !self.is_label(start) => self.symbol(Kind::Comdat, start),
            b'!' => self.metadata(start),
            b'#' | b'^' => match (first, self.byte(start + 1)) {
                (b'#', b'0'..=b'9') => (Kind::Group, self.digits_end(start + 1)),
                (b'#', b'a'..=b'z') => (Kind::Record, self.name_end(start + 1)),
                (b'#', _)
                    if let word = after_trivia(self.bytes, start + 1)
                        && self.bytes[word..].starts_with(b"dbg_") =>
                {
                    (Kind::Record, self.name_end(word))
                }
                (b'^', b'0'..=b'9') => (Kind::Summary, self.digits_end(start + 1)),
                _ => (Kind::Sign(first), start + 1),
            },
            b'"' => self.string(Kind::String, start),
            b'c' if self.byte(start + 1) == b'"' => self.string(Kind::Bytes, start + 1),
            b';' => (Kind::Comment, line_end(self.bytes, start)),
            b'/' if self.byte(start + 1) == b'*' => {
                match memmem::find(&self.bytes[start + 2..], b"*/") {
                    Some(length) => (Kind::Comment, start + length + 4),
                    None => (Kind::Unclosed, self.bytes.len()),
                }
            }
            b'a'..=b'z' => (Kind::Word, self.keyword_end(start)),
            _ if IS_NAME_BYTE[first as usize] => (Kind::Word, self.name_end(start)),
            b'+' if self.byte(start + 1).is_ascii_digit() => (Kind::Word, self.name_end(start + 1)),
            0x80.. => (Kind::Sign(b'?'), self.end_of(start, |byte| byte >= 0x80)),
            _ => (Kind::Sign(first), start + 1),
        };
        if matches!(kind, Kind::Word | Kind::String) && self.byte(end) == b':' {
            self.at = end + 1;
            return Token { kind: Kind::Label, span: (start..end).into(), starts_line };
        }
        if kind == Kind::Word {
            (kind, end) = self.word_or_number(start, end);
        }
        self.at = end;
        Token { kind, span: (start..end).into(), starts_line }
    }

    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn end_of(&self, mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
        while at < self.bytes.len() && belongs(self.bytes[at]) {
            at += 1;
        }
        at
    }

    fn name_end(&self, at: usize) -> usize {
        self.end_of(at, |byte| IS_NAME_BYTE[byte as usize])
    }

    /// A label may hold `-`, `$` and `.`, but they end a keyword: `double-1.0` is two tokens.
    #[inline(always)]
    fn keyword_end(&self, start: usize) -> usize {
        let end = self.end_of(start, |byte| IS_KEYWORD_BYTE[byte as usize]);
        if !IS_NAME_BYTE[self.byte(end) as usize] {
            return end;
        }
        Some(self.name_end(end)).filter(|&label_end| self.byte(label_end) == b':').unwrap_or(end)
    }

    fn digits_end(&self, at: usize) -> usize {
        self.end_of(at, |byte| byte.is_ascii_digit())
    }

    fn after_blanks(&self, at: usize) -> usize {
        self.end_of(at, |byte| byte == b' ' || byte == b'\t')
    }

    fn name(&self, kind: Kind, sigil: usize) -> (Kind, usize) {
        match self.byte(sigil + 1) {
            b'"' => self.string(kind, sigil + 1),
            b'0'..=b'9' => (kind, self.digits_end(sigil + 1)),
            byte if IS_NAME_BYTE[byte as usize] => (kind, self.name_end(sigil + 1)),
            _ => (Kind::Sign(self.byte(sigil)), sigil + 1),
        }
    }

    fn symbol(&self, kind: Kind, sigil: usize) -> (Kind, usize) {
        let (found, end) = self.name(kind, sigil);
        let is_bare = !matches!(self.byte(sigil + 1), b'"' | b'0'..=b'9');
        match is_bare.then(|| demangled_end(self.bytes, sigil, end)) {
            Some(Some(end)) => (kind, end),
            _ => (found, end),
        }
    }

    fn is_label(&self, start: usize) -> bool {
        let end = self.name_end(start);
        self.byte(end) == b':' && self.byte(end + 1) != b':'
    }

    fn metadata(&self, sigil: usize) -> (Kind, usize) {
        if self.byte(sigil + 1).is_ascii_digit() {
            return (Kind::Node, self.digits_end(sigil + 1));
        }
        let end = self.end_of(sigil + 1, |byte| IS_NAME_BYTE[byte as usize] || byte == b'\\');
        if end > sigil + 1 {
            return (Kind::MetadataName, end);
        }
        // To LLVM the sign and the number are two tokens.
        match after_trivia(self.bytes, end) {
            number if self.byte(number).is_ascii_digit() => (Kind::Node, self.digits_end(number)),
            _ => (Kind::Sign(b'!'), end),
        }
    }

    /// A string may span lines, but one that is left open must not swallow the items after it. So
    /// once it has passed a line that looks like an item, its quote must look like a closing one
    /// and come before the next such line. A quoted name is held to that from its first line break.
    fn string(&self, kind: Kind, quote: usize) -> (Kind, usize) {
        let is_name = !matches!(kind, Kind::String | Kind::Bytes);
        let (mut at, mut is_doubtful, mut has_passed_item) = (quote + 1, false, false);
        while let Some(length) = memchr3(b'"', b'\n', b'\r', &self.bytes[at..]) {
            at += length + 1;
            if self.bytes[at - 1] == b'"' {
                if is_doubtful && !self.looks_like_closing_quote(at - 1) {
                    break;
                }
                return (kind, at);
            }
            let line = &self.bytes[self.after_blanks(at)..];
            let is_item = begins_item(line);
            if has_passed_item && (is_item || line.starts_with(b";")) {
                break;
            }
            has_passed_item |= is_item;
            is_doubtful |= is_item || is_name;
        }
        (Kind::Unclosed, line_end(self.bytes, quote))
    }

    fn looks_like_closing_quote(&self, quote: usize) -> bool {
        let next = self.byte(quote + 1);
        (next.is_ascii_whitespace() || b",:=()]}".contains(&next))
            && !matches!(self.bytes[..quote], [.., b'!' | b'@' | b'%' | b'='] | [.., b' ', b'c'])
    }

    fn word_or_number(&self, start: usize, end: usize) -> (Kind, usize) {
        let digits = match self.bytes[start..end] {
            [b'0', b'x', _, ..] => return (Kind::Float, end),
            [b'u' | b's', b'0', b'x', _, ..] => return (Kind::Integer, end),
            [b'i', b'0'..=b'9', ..] => return (Kind::Word, self.digits_end(start + 1)),
            [b'0'..=b'9', ..] => start,
            [b'-' | b'+', b'0'..=b'9', ..] => start + 1,
            _ => return (Kind::Word, end),
        };
        let whole = self.digits_end(digits);
        if self.byte(whole) != b'.' {
            return (Kind::Integer, whole);
        }
        let fraction = self.digits_end(whole + 1);
        let end = match self.bytes[fraction..] {
            [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                self.digits_end(fraction + 2)
            }
            _ => fraction,
        };
        (Kind::Float, end)
    }
}

#[inline]
pub fn after_white_space(bytes: &[u8], mut at: usize) -> usize {
    while matches!(bytes.get(at), Some(b' ' | b'\t' | b'\n' | b'\r' | 0)) {
        at += 1;
    }
    at
}

/// Past the comment that begins at `at`, if one does and it is closed.
#[inline]
pub fn after_comment(bytes: &[u8], at: usize) -> Option<usize> {
    match &bytes[at..] {
        [b';', ..] => Some(line_end(bytes, at)),
        [b'/', b'*', rest @ ..] => Some(at + memmem::find(rest, b"*/")? + 4),
        _ => None,
    }
}

/// Past white space and comments: where the next token begins.
#[inline]
pub fn after_trivia(bytes: &[u8], at: usize) -> usize {
    let mut at = after_white_space(bytes, at);
    while let Some(end) = after_comment(bytes, at) {
        at = after_white_space(bytes, end);
    }
    at
}

/// The tokens of `text`, spaced in one way and without comments.
pub fn respaced(text: &str) -> String {
    let (mut lexer, mut spaced) = (Lexer::new(text, 0), String::with_capacity(text.len()));
    loop {
        let Token { kind, span, .. } = lexer.token();
        let is_tight = matches!(kind, Kind::Sign(b'(' | b')' | b']' | b'>' | b',' | b'*'))
            || spaced.is_empty()
            || spaced.ends_with(['(', '[', '<']);
        match kind {
            Kind::End => return spaced,
            _ if is_tight => spaced.push_str(&text[span]),
            _ => spaced.extend([" ", &text[span]]),
        }
    }
}

/// Where the line that holds `at` ends, before its line break.
pub fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

/// Past the line break at `end`, if there is one.
pub fn after_line_break(bytes: &[u8], end: usize) -> usize {
    match bytes[end..] {
        [b'\r', b'\n', ..] => end + 2,
        [b'\r' | b'\n', ..] => end + 1,
        _ => end,
    }
}
