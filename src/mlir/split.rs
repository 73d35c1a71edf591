//! Finds where items end, from brackets and the first words of operations alone.
//!
//! An item may hold several operations, so the splitter cuts only where it is sure: outside all
//! brackets, before something that can only begin an operation or an alias. Layout plays no part in
//! that. It also cuts inside open brackets, before a function or an alias that cannot stand there.
//! Such text has a syntax error, and indentation then tells where the missing bracket belongs.

use smallvec::SmallVec;

use super::dialect::Known;
use super::syntax::gap::{Gap, Start, is_dialect_text, next_banner, past_line};
use super::syntax::{At, Kind, parse, string_end};
use crate::language::Nesting;
use crate::text::limits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// How many wrapping modules are open.
    modules: u32,
    /// A banner has been seen, so the text is a log.
    pub is_log: bool,
    /// The dump's one outermost operation has begun.
    has_operation: bool,
}

impl State {
    pub fn after(self, item: &str, nesting: Nesting) -> Self {
        let modules = match nesting {
            Nesting::Same => self.modules,
            Nesting::Opens => self.modules + 1,
            Nesting::Closes => self.modules - 1,
            Nesting::NewChunk | Nesting::Marker => 0,
        };
        let is_alias = || Gap::at(item.as_bytes(), 0, true).start(item.as_bytes()) == Start::Alias;
        let has_operation =
            self.is_log && nesting != Nesting::NewChunk && (self.has_operation || !is_alias());
        Self { modules, is_log: self.is_log || nesting == Nesting::NewChunk, has_operation }
    }
}

/// The length of the item that begins `rest`, and what it does to the scope.
pub fn next_item(rest: &str, state: State) -> (usize, Nesting) {
    let text = rest.as_bytes();
    let first = Gap::at(text, if rest.starts_with('\u{feff}') { 3 } else { 0 }, true);
    let start = first.start(text);
    if matches!(start, Start::Banner | Start::Message) {
        // A compiler's messages quote pieces of IR, so they go with the banner that follows.
        return match next_banner(text, first.end) {
            Some(banner) => (past_line(text, banner), Nesting::NewChunk),
            None if state.is_log => (text.len(), Nesting::NewChunk),
            None => (text.len(), Nesting::Same),
        };
    }
    // The output of `mlir-opt` follows the last dump after blank lines, without a banner.
    if state.has_operation
        && state.modules == 0
        && first.next_line.is_some()
        && matches!(start, Start::Alias | Start::Module | Start::End)
        && text[..first.end].trim_ascii().is_empty()
    {
        return (first.end, Nesting::NewChunk);
    }
    if let Some(end) = first.marker_end {
        // Inside a module the marker is a mere comment, unless what follows cannot be inside.
        if state.modules == 0 || matches!(start, Start::Alias | Start::End) {
            return (end, Nesting::Marker);
        }
    }
    let closes = state.modules > 0 && text.get(first.end) == Some(&b'}');
    let scanner = Scanner {
        text: rest,
        state,
        start,
        indent: first.indent,
        braces: 0,
        brackets: SmallVec::new(),
        holds_symbols: false,
    };
    let (end, nesting) = scanner.run(first.end + usize::from(closes));
    (end, if closes { Nesting::Closes } else { nesting })
}

/// The second part of `next_item`, which needs no scan for most items.
pub fn nesting_of(item: &str, state: State) -> Nesting {
    let first = Gap::at(item.as_bytes(), 0, true);
    let is_ordinary = first.marker_end.is_none()
        && matches!(first.start(item.as_bytes()), Start::Alias | Start::Function);
    if is_ordinary { Nesting::Same } else { next_item(item, state).1 }
}

struct Scanner<'a> {
    text: &'a str,
    state: State,
    start: Start,
    indent: usize,
    braces: u32,
    /// The open parentheses, square and angle brackets outside all braces.
    brackets: SmallVec<[u8; 16]>,
    /// A function or a module has been found to be rightly inside the item.
    holds_symbols: bool,
}

impl Scanner<'_> {
    fn run(mut self, mut at: usize) -> (usize, Nesting) {
        let text = self.text.as_bytes();
        let (first, mut last_gap) = (at, at..at);
        loop {
            if self.braces > 0 {
                at += plain_length(&text[at..]);
            }
            let Some(&byte) = text.get(at) else { return (text.len(), Nesting::Same) };
            match byte {
                b'"' => at = string_end(text, at).unwrap_or_else(|end| end) - 1,
                b'/' if text.get(at + 1) != Some(&b'/') => {}
                b'/' if is_dialect_text(text, at) => {}
                b' ' | b'\t' if !self.brackets.is_empty() => {}
                b'/' | b'\n' | b'\r' | b' ' | b'\t' => {
                    let gap = Gap::at(text, at, false);
                    if self.ends_before(&gap, &self.text[first..at]) {
                        return (gap.next_line.unwrap_or(gap.end), Nesting::Same);
                    }
                    (last_gap, at) = (at..gap.end, gap.end);
                    continue;
                }
                b'{' if self.opens_module(
                    &text[first..if last_gap.end == at { last_gap.start } else { at }],
                ) =>
                {
                    let gap = Gap::at(text, at + 1, false);
                    return (gap.next_line.unwrap_or(gap.end), Nesting::Opens);
                }
                b'{' => self.braces += 1,
                b'}' if self.braces == 0 && self.state.modules > 0 => return (at, Nesting::Same),
                b'}' => self.braces = self.braces.saturating_sub(1),
                b'-' if text.get(at + 1) == Some(&b'>') => at += 1,
                b'<' if text.get(at + 1) == Some(&b'=') => {}
                b'(' | b'[' | b'<' => self.brackets.push(byte),
                b'>' if self.brackets.last() == Some(&b'<') => _ = self.brackets.pop(),
                // Any `<` that is still open inside these was an operator.
                b')' | b']' => while self.brackets.pop() == Some(b'<') {},
                _ => {}
            }
            at += 1;
        }
    }

    /// Whether `header`, the item so far, is a module's up to the brace of its body.
    fn opens_module(&self, header: &[u8]) -> bool {
        self.start == Start::Module
            && self.braces == 0
            && self.state.modules < limits::NESTING
            && match header[0] {
                b'"' => self.brackets[..] == *b"(",
                _ => self.brackets.is_empty() && !header.ends_with(b"attributes"),
            }
    }

    /// Whether the item ends at a gap, before which it has `code`.
    fn ends_before(&mut self, gap: &Gap, code: &str) -> bool {
        let is_open = self.braces > 0 || !self.brackets.is_empty();
        if is_open && gap.indent > self.indent {
            return gap.is_before_banner;
        }
        let text = self.text.as_bytes();
        let last = code.bytes().next_back();
        let wants_type = last == Some(b':') || code.ends_with("->");
        let wants_more = wants_type || matches!(last, Some(b',' | b'='));
        match gap.start(text) {
            Start::Banner | Start::End => true,
            Start::Message => self.state.is_log,
            Start::Alias => !wants_type,
            Start::Function | Start::Module if self.braces == 0 => {
                !(wants_more && code.starts_with('%'))
            }
            start @ (Start::Function | Start::Module) => {
                let is_cut_off = gap.marker_end.is_some() && self.start == Start::Function;
                self.holds_symbols = self.holds_symbols || !is_cut_off && may_hold(code, start);
                !self.holds_symbols
            }
            _ if is_open => false,
            Start::Other if wants_more && text[gap.end] != b'}' || text[gap.end] == b'{' => false,
            _ if gap.marker_end.is_some() || text[gap.end] == b'}' => true,
            // An operation may take a string and then parentheses, as `llvm.call_intrinsic` does.
            Start::Operation if text[gap.end] == b'"' && gap.next_line.is_none() => {
                matches!(last, None | Some(b')' | b'}' | b'>')) && !wants_more
            }
            Start::Operation => !wants_more,
            Start::Other => false,
        }
    }
}

/// Whether a function or a module may stand in the innermost braces that `code` leaves open. A
/// function needs a symbol table around it, which of the known operations only a module is.
fn may_hold(code: &str, start: Start) -> bool {
    let (tree, _) = parse(code.into(), Nesting::Opens, &Default::default());
    let is_left_open =
        |&at: &At| tree.kind(at) == Kind::Open(b'{') && tree.kind(tree.token(at).link) == Kind::End;
    let brace = (0..tree.tokens.len() as At).rfind(is_left_open);
    let region =
        tree.regions.iter().rfind(|region| Some(region.content.start) == brace.map(|at| at + 1));
    region.is_some_and(|region| {
        start == Start::Module
            || matches!(tree.op(region.owner).known, Known::Unknown | Known::Module)
    })
}

/// How many bytes come before the first that matters in braces. Most of a file is passed here, in
/// chunks that the compiler tests with vector instructions.
fn plain_length(text: &[u8]) -> usize {
    let matters = |byte: u8| b"\"/\n\r{}".iter().fold(false, |is_one, &it| is_one | (it == byte));
    let (chunks, tail) = text.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let marks = u128::from_le_bytes(chunk.map(|byte| if matters(byte) { 0xff } else { 0 }));
        if marks != 0 {
            return 16 * index + marks.trailing_zeros() as usize / 8;
        }
    }
    16 * chunks.len() + tail.iter().take_while(|&&byte| !matters(byte)).count()
}
