//! Finds where items end, from brackets and the first words of lines alone.
//!
//! An item may hold several operations, so the splitter cuts only where it is sure. It also cuts
//! inside open brackets, before a line that can only be the next function or alias: that keeps a
//! missing bracket from swallowing the rest of the file.

use memchr::memchr2;

use super::syntax::{is_name_byte, is_word_byte, string_end};
use crate::language::{Nesting, limits};

/// How many wrapping modules are open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub modules: u32,
}

impl State {
    pub fn after(self, nesting: Nesting) -> Self {
        let modules = match nesting {
            Nesting::Same => self.modules,
            Nesting::Opens => self.modules + 1,
            Nesting::Closes => self.modules - 1,
            Nesting::NewChunk | Nesting::Marker => 0,
        };
        Self { modules }
    }
}

/// The length of the item that begins `rest`, and what it does to the scope.
pub fn next_item(rest: &str, state: State) -> (usize, Nesting) {
    let text = rest.as_bytes();
    let first = Line::after_trivia(text, if rest.starts_with('\u{feff}') { 3 } else { 0 });
    if let Some(end) = first.marker_end {
        // Inside a module the marker is a mere comment, unless what follows cannot be inside.
        let is_outside = matches!(first.start(text), Start::Alias | Start::End)
            || first.indent == 0 && first.start(text) == Start::Module;
        if state.modules == 0 || is_outside {
            return (end, Nesting::Marker);
        }
    }
    let start = first.start(text);
    let closes = state.modules > 0 && text.get(first.at) == Some(&b'}');
    let scanner = Scanner {
        text,
        state,
        start,
        indent: first.indent,
        braces: 0,
        others: 0,
        has_body: false,
        has_module: false,
    };
    let (end, nesting) = scanner.run(first.at + usize::from(closes));
    (end, if closes { Nesting::Closes } else { nesting })
}

/// The second part of `next_item`, which needs no scan for most items.
pub fn nesting_of(item: &str, state: State) -> Nesting {
    let first = Line::after_trivia(item.as_bytes(), 0);
    let is_plain = first.marker_end.is_none()
        && matches!(first.start(item.as_bytes()), Start::Alias | Start::Function);
    if is_plain { Nesting::Same } else { next_item(item, state).1 }
}

/// What the first words of a line say about it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Alias,
    Function,
    Module,
    Operation,
    Other,
    End,
}

/// A line that is neither blank nor a comment.
struct Line {
    at: usize,
    indent: usize,
    /// The end of the first `// -----` line before it.
    marker_end: Option<usize>,
}

impl Line {
    fn after_trivia(text: &[u8], mut at: usize) -> Self {
        let mut marker_end = None;
        loop {
            let indent = count(text, at, |byte| matches!(byte, b' ' | b'\t'));
            at += indent;
            match &text[at..] {
                [b'\n' | b'\r', ..] => at += 1,
                [b'/', b'/', ..] => {
                    let end = line_end(text, at);
                    if marker_end.is_none() && text[at..end].trim_ascii_end() == b"// -----" {
                        marker_end = Some(past_line_break(text, end));
                    }
                    at = end;
                }
                _ => return Self { at, indent, marker_end },
            }
        }
    }

    fn start(&self, text: &[u8]) -> Start {
        let next = |at: usize| text.get(at + count(text, at, |byte| byte == b' ' || byte == b'\t'));
        let name_end = || self.at + 1 + count(text, self.at + 1, is_name_byte);
        let word = match text.get(self.at) {
            None => return Start::End,
            Some(b'#' | b'!') if next(name_end()) == Some(&b'=') => return Start::Alias,
            Some(b'%') if matches!(next(name_end()), Some(b'=' | b',' | b':')) => {
                return Start::Operation;
            }
            Some(b'{') if text[self.at..].starts_with(b"{-#") => return Start::Operation,
            Some(b'"') => match string_end(text, self.at) {
                Ok(end) if next(end) == Some(&b'(') => &text[self.at + 1..end - 1],
                _ => return Start::Other,
            },
            Some(byte) if byte.is_ascii_alphabetic() => {
                let end = self.at + count(text, self.at, is_word_byte);
                if matches!(next(end), Some(b'=' | b',')) {
                    return Start::Other;
                }
                &text[self.at..end]
            }
            Some(_) => return Start::Other,
        };
        match word {
            b"module" | b"builtin.module" | b"gpu.module" => Start::Module,
            _ if word == b"func" || word.ends_with(b".func") => Start::Function,
            _ if word.contains(&b'.') || text[self.at] == b'"' => Start::Operation,
            _ => Start::Other,
        }
    }
}

struct Scanner<'a> {
    text: &'a [u8],
    state: State,
    start: Start,
    indent: usize,
    braces: u32,
    /// Open parentheses, square and angle brackets outside all braces.
    others: u32,
    /// Some line ends with a brace, so the item may hold functions.
    has_body: bool,
    has_module: bool,
}

impl Scanner<'_> {
    fn run(mut self, mut at: usize) -> (usize, Nesting) {
        let text = self.text;
        let first = at;
        loop {
            if self.braces > 0 {
                at += count(text, at, |byte| !MATTERS_IN_BRACES[usize::from(byte)]);
            }
            let Some(&byte) = text.get(at) else { return (text.len(), Nesting::Same) };
            match byte {
                b'"' => at = string_end(text, at).unwrap_or_else(|end| end) - 1,
                b'/' if text.get(at + 1) != Some(&b'/') => {}
                b'/' | b'\n' | b'\r' => {
                    let code = text[first..at].trim_ascii_end();
                    let end = past_line_break(text, line_end(text, at));
                    if self.opens_module(code) {
                        return (end, Nesting::Opens);
                    }
                    let next = Line::after_trivia(text, end);
                    if self.ends_before(&next, code) {
                        return (end, Nesting::Same);
                    }
                    at = next.at;
                    continue;
                }
                b'{' => self.braces += 1,
                b'}' if self.braces == 0 && self.state.modules > 0 => return (at, Nesting::Same),
                b'}' => self.braces = self.braces.saturating_sub(1),
                b'(' | b'[' | b'<' => self.others += 1,
                b'>' if at > 0 && text[at - 1] == b'-' || text.get(at + 1) == Some(&b'=') => {}
                b')' | b']' | b'>' => self.others = self.others.saturating_sub(1),
                _ => {}
            }
            at += 1;
        }
    }

    /// Whether `code`, the item so far, is a module's header up to the brace of its body.
    fn opens_module(&self, code: &[u8]) -> bool {
        let is_candidate = self.start == Start::Module && self.braces == 1;
        let Some(header) = code.strip_suffix(b"{").filter(|_| is_candidate) else { return false };
        let header = header.trim_ascii_end();
        let is_body = match code[0] {
            b'"' => header.ends_with(b"("),
            _ => self.others == 0 && !header.ends_with(b"attributes"),
        };
        is_body && self.state.modules < limits::NESTING
    }

    fn ends_before(&mut self, next: &Line, code: &[u8]) -> bool {
        self.has_body |= code.ends_with(b"{");
        let is_open = self.braces > 0 || self.others > 0;
        if is_open && next.indent > self.indent {
            let word = &self.text[next.at..];
            self.has_module |= word.starts_with(b"module") || word.starts_with(b"builtin.module");
            return false;
        }
        let start = next.start(self.text);
        let is_after_marker = next.marker_end.is_some();
        match start {
            Start::Alias | Start::End => true,
            Start::Function | Start::Module if !is_open || is_after_marker => true,
            Start::Module if self.has_body => {
                self.has_module = true;
                false
            }
            Start::Function | Start::Module => {
                !self.has_module && (self.start == Start::Function || !self.has_body)
            }
            _ if is_open => false,
            _ if is_after_marker || self.text[next.at] == b'}' => true,
            Start::Operation => {
                !matches!(code, [.., b',' | b':' | b'='] | [.., b'-', b'>']) || code.is_empty()
            }
            Start::Other => false,
        }
    }
}

const MATTERS_IN_BRACES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'"' | b'/' | b'\n' | b'\r' | b'{' | b'}');
        byte += 1;
    }
    table
};

fn count(text: &[u8], from: usize, holds: impl Fn(u8) -> bool) -> usize {
    text[from..].iter().position(|&byte| !holds(byte)).unwrap_or(text.len() - from)
}

fn line_end(text: &[u8], from: usize) -> usize {
    memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |found| from + found)
}

fn past_line_break(text: &[u8], end: usize) -> usize {
    text.len().min(end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 })
}
