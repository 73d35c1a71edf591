use crate::report::{Code, Finding};
use crate::text::Span;

/// Reads tokens, of which it holds the next. A token is a word, a number, a value or one character.
pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub token: &'a str,
    pub span: Span,
    /// Where the token before this one ended.
    pub last_end: u32,
    end: usize,
    skips_quotes: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, within: Span, skips_quotes: bool) -> Self {
        let (span, end) = (Span::at(within.start), within.end as usize);
        let mut scanner = Self { text, token: "", span, last_end: 0, end, skips_quotes };
        scanner.advance();
        scanner
    }

    /// Returns the span of the token that it leaves behind.
    pub fn advance(&mut self) -> Span {
        let bytes = &self.text.as_bytes()[..self.end];
        let past = |from: usize, belongs: fn(u8) -> bool| {
            from + bytes[from..].iter().take_while(|&&byte| belongs(byte)).count()
        };
        let mut start = self.span.end as usize;
        let end = loop {
            match bytes[start..] {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => start += 1,
                [b'"', ..] if self.skips_quotes => start += 1,
                [b'/', b'/', ..] => start = past(start, |byte| !matches!(byte, b'\r' | b'\n')),
                [] => break start,
                [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                    break past(start + 2, |byte| byte.is_ascii_hexdigit());
                }
                [b'0'..=b'9', ..] => break past(start, |byte| byte.is_ascii_digit()),
                [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => break past(start, is_in_name),
                [b'%', first, ..] => {
                    let end = match first {
                        b'0'..=b'9' => past(start + 1, |byte| byte.is_ascii_digit()),
                        _ => past(start + 1, |byte| is_in_name(byte) || byte == b'-'),
                    };
                    break match bytes[end..] {
                        [b'#', b'0'..=b'9', ..] => past(end + 1, |byte| byte.is_ascii_digit()),
                        _ => end,
                    };
                }
                [b'-', b'>', ..] => break start + 2,
                _ => break self.text.ceil_char_boundary(start + 1),
            }
        };
        self.last_end = self.span.end;
        self.token = &self.text[start..end];
        std::mem::replace(&mut self.span, (start..end).into())
    }

    pub fn is_at_name(&self) -> bool {
        self.token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn take(&mut self, token: &str) -> bool {
        let is_there = self.token == token;
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Finding> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expected(&self, what: &str) -> Finding {
        match self.token {
            "" => Finding::new(Code::Syntax, Span::at(self.last_end), format!("expected {what}")),
            found => {
                let found = &found[..found.floor_char_boundary(40)];
                Finding::new(Code::Syntax, self.span, format!("expected {what}, found `{found}`"))
            }
        }
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: u32) -> Span {
        Span::new(start, self.last_end)
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}
