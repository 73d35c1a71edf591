//! What stands between two tokens, and what the next few tokens say about the text there. The
//! splitter asks this of raw bytes, before anything is lexed.

use memchr::{memchr2, memmem};

use super::{is_name_byte, is_word_byte, string_end};

/// What the text after a gap begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Alias,
    Function,
    Module,
    Operation,
    /// The comment that a pass manager prints before each dump.
    Banner,
    /// A message of the compiler, such as `a.mlir:1:2: error: ...`, which a log holds too.
    Message,
    Other,
    End,
}

/// Blanks, line breaks and comments. A banner is no part of one.
pub struct Gap {
    pub end: usize,
    /// Where the line in which the gap begins ends, if the gap gets that far.
    pub next_line: Option<usize>,
    /// The number of blanks before `end`.
    pub indent: usize,
    /// The end of its first `// -----` line.
    pub marker_end: Option<usize>,
    pub is_before_banner: bool,
}

impl Gap {
    pub fn at(text: &[u8], mut at: usize, starts_line: bool) -> Self {
        let (mut next_line, mut marker_end) = (None, None);
        loop {
            let indent = count(text, at, |byte| matches!(byte, b' ' | b'\t'));
            at += indent;
            match &text[at..] {
                [b'\n' | b'\r', ..] => {
                    at = past_line(text, at);
                    next_line.get_or_insert(at);
                }
                rest @ [b'/', b'/', ..] if !is_banner(rest) => {
                    let is_alone = starts_line || next_line.is_some();
                    if !is_alone && is_dialect_text(text, at) {
                        let is_before_banner = false;
                        return Self { end: at, next_line, indent, marker_end, is_before_banner };
                    }
                    let end = line_end(text, at);
                    if is_alone && text[at..end].trim_ascii_end() == b"// -----" {
                        marker_end.get_or_insert(past_line(text, end));
                    }
                    at = end;
                }
                rest => {
                    let is_before_banner = rest.starts_with(b"//");
                    return Self { end: at, next_line, indent, marker_end, is_before_banner };
                }
            }
        }
    }

    pub fn start(&self, text: &[u8]) -> Start {
        let at = self.end;
        let word = match text.get(at) {
            None => return Start::End,
            _ if self.is_before_banner => return Start::Banner,
            _ if self.indent == 0 && is_message(&text[at..]) => return Start::Message,
            Some(b'#' | b'!') if byte_after(text, name_end(text, at)) == Some(b'=') => {
                return Start::Alias;
            }
            Some(b'%') if starts_results(text, at) => return Start::Operation,
            Some(b'{') if text[at..].starts_with(b"{-#") => return Start::Operation,
            Some(b'"') => match string_end(text, at) {
                Ok(end) if byte_after(text, end) == Some(b'(') => &text[at + 1..end - 1],
                _ => return Start::Other,
            },
            Some(byte) if byte.is_ascii_alphabetic() => {
                let end = at + count(text, at, is_word_byte);
                if matches!(byte_after(text, end), Some(b'=' | b',')) {
                    return Start::Other;
                }
                &text[at..end]
            }
            Some(_) => return Start::Other,
        };
        match word {
            b"module" | b"builtin.module" | b"gpu.module" => Start::Module,
            _ if word == b"func" || word.ends_with(b".func") => Start::Function,
            _ if word.contains(&b'.') => Start::Operation,
            _ => Start::Other,
        }
    }
}

/// Whether the `//` at `at` begins no comment, as in `!my.url<http://x>`. MLIR counts the angle
/// brackets of a dialect's type or attribute through it, so it is text if its line closes them.
pub fn is_dialect_text(text: &[u8], at: usize) -> bool {
    let is_in_line = |&(_, byte): &(usize, &u8)| !matches!(byte, b'\n' | b'\r' | b'"');
    let nesting = |at: usize| match text[at] {
        b'<' => 1,
        b'>' if at == 0 || text[at - 1] != b'-' => -1,
        _ => 0,
    };
    let follows_name = |open: usize| {
        let sigil = text[..open].iter().rposition(|&byte| !is_name_byte(byte));
        sigil.is_some_and(|sigil| matches!(text[sigil], b'!' | b'#') && sigil + 1 < open)
    };
    let mut depth = 0;
    let is_open = text[..at].iter().enumerate().rev().take_while(is_in_line).any(|(at, _)| {
        depth = nesting(at) + depth.min(0);
        depth > 0 && follows_name(at)
    });
    let mut depth = 0;
    is_open
        && (at..).zip(&text[at..]).take_while(is_in_line).any(|(at, _)| {
            depth += nesting(at);
            depth < 0
        })
}

fn is_banner(comment: &[u8]) -> bool {
    [&b"// -----// IR Dump "[..], b"// *** IR Dump "].iter().any(|head| comment.starts_with(head))
}

/// Where the first banner from `from` on begins.
pub fn next_banner(text: &[u8], from: usize) -> Option<usize> {
    memmem::find_iter(&text[from..], b"// ").map(|at| from + at).find(|&at| is_banner(&text[at..]))
}

fn is_message(line: &[u8]) -> bool {
    let (place, rest) = line.split_at(count(line, 0, |byte| !byte.is_ascii_whitespace()));
    let kinds = [&b" error: "[..], b" warning: ", b" note: ", b" remark: "];
    let is_coloured = line.starts_with(b"\x1b[");
    // The reports of `--mlir-timing` and `--mlir-pass-statistics` begin with a rule.
    is_coloured
        || line.starts_with(b"===---")
        || place.ends_with(b":") && kinds.iter().any(|kind| rest.starts_with(kind))
}

/// Whether `%a, %b:2 = dialect.name` begins here, and no list of operands.
fn starts_results(text: &[u8], mut at: usize) -> bool {
    while text.get(at) == Some(&b'%') {
        at = token_from(text, name_end(text, at));
        if text.get(at) == Some(&b':') {
            at = token_from(text, at + 1);
            at = token_from(text, at + count(text, at, |byte| byte.is_ascii_digit()));
        }
        match text.get(at) {
            Some(b',') => at = token_from(text, at + 1),
            Some(b'=') => {
                let name = &text[token_from(text, at + 1)..];
                return name.starts_with(b"\"")
                    || name[..count(name, 0, is_word_byte)].contains(&b'.');
            }
            _ => break,
        }
    }
    false
}

fn name_end(text: &[u8], sigil: usize) -> usize {
    sigil + 1 + count(text, sigil + 1, is_name_byte)
}

fn token_from(text: &[u8], at: usize) -> usize {
    Gap::at(text, at, false).end
}

fn byte_after(text: &[u8], at: usize) -> Option<u8> {
    text.get(token_from(text, at)).copied()
}

pub fn count(text: &[u8], from: usize, holds: impl Fn(u8) -> bool) -> usize {
    text[from..].iter().position(|&byte| !holds(byte)).unwrap_or(text.len() - from)
}

fn line_end(text: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |found| from + found)
}

/// The start of the line after that of `at`.
pub fn past_line(text: &[u8], at: usize) -> usize {
    let end = if matches!(text.get(at), Some(b'\n' | b'\r')) { at } else { line_end(text, at) };
    text.len().min(end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 })
}
