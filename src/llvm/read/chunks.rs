//! What a file holds beside IR: the lines that part it into chunks, and text that is not read.
//!
//! Each banner of a log begins a chunk. A dump is a whole module only if it begins with `; ModuleID`,
//! which LLVM prints exactly then. Any other is a *fragment*, whose module is not known.
//!
//! A line `;--- name.ll` begins a chunk too. Unless a `RUN:` line calls `split-file`, it may be a mere
//! comment in one module, so the chunks on both sides of it are fragments.

use super::demangled::is_bare_comdat;
use super::lexer::{after_comment, after_line_break, after_trivia, after_white_space, line_end};
use super::split::begins_item;
use crate::text::after_colour_codes;

/// What kind of text an item is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Module,
    /// After the first banner.
    Log,
    /// After a `RUN:` line that calls `split-file`.
    SplitFile,
    /// Directly after a `Marker::EndsFragment`. The item begins the next fragment.
    AfterFragment,
}

/// An item that is no IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    BeginsModule,
    BeginsFragment,
    EndsFragment,
    CallsSplitFile,
    /// The blocks of a loop, machine IR, a diff, or a message of the compiler.
    Foreign,
}

impl Mode {
    /// The mode after an item, which may be a marker.
    pub fn after(self, marker: Option<Marker>) -> Self {
        match (self, marker) {
            (Self::SplitFile, Some(Marker::BeginsModule)) => self,
            (_, Some(Marker::BeginsModule | Marker::BeginsFragment)) => Self::Log,
            (_, Some(Marker::EndsFragment)) => Self::AfterFragment,
            (_, Some(Marker::CallsSplitFile)) => Self::SplitFile,
            (Self::AfterFragment, _) => Self::Module,
            _ => self,
        }
    }
}

const MODULE_ID: &[u8] = b"; ModuleID = ";

/// How the lines of `-print-pass-numbers`, `-debug-pass-manager` and `-opt-bisect-limit` begin.
const PROGRESS_MESSAGES: [&str; 7] = [
    "Running pass",
    "Running analysis",
    "Skipping pass",
    "Invalidating analysis",
    "Clearing all analysis",
    "BISECT: running pass",
    "BISECT: NOT running pass",
];

/// The marker that begins `text`, and its length with the comments before it.
pub fn marker(text: &str, mode: Mode) -> Option<(Marker, usize)> {
    let bytes = text.as_bytes();
    let next_line = |at| after_line_break(bytes, line_end(bytes, at));
    let mut at = after_white_space(bytes, 0);
    loop {
        let rest = &bytes[at..];
        if is_banner(rest) {
            let below = after_white_space(bytes, next_line(at));
            return Some(match bytes[below..].starts_with(MODULE_ID) {
                true => (Marker::BeginsModule, next_line(below)),
                false => (Marker::BeginsFragment, next_line(at)),
            });
        }
        // The output of `opt -S` follows the last dump without a banner.
        if mode == Mode::Log && rest.starts_with(MODULE_ID) {
            return Some((Marker::BeginsModule, next_line(at)));
        }
        let Some(end) = after_comment(bytes, at) else { break };
        let is_line_comment = rest.starts_with(b";");
        if mode != Mode::Log
            && is_line_comment
            && let Some(marker) = split_file_marker(&text[at..end], mode)
        {
            return Some((marker, next_line(at)));
        }
        at = after_white_space(bytes, end);
    }
    let rest = Some(&bytes[at..]).filter(|rest| !rest.is_empty())?;
    let is_entity = || begins_item(rest) || rest.starts_with(b"uselistorder");
    let is_foreign = is_progress_message(rest) || is_diagnostic(rest) || begins_bare_comdat(rest);
    if !is_foreign && (mode != Mode::Log || is_entity()) {
        return None;
    }
    let ends_foreign_text = |line: &[u8]| {
        line.is_empty()
            || begins_item(line)
            || line.starts_with(MODULE_ID)
            || is_banner(line.trim_ascii_start())
    };
    // A coloured message resets the colour after its last line break.
    let uncoloured = after_colour_codes(bytes, at);
    if uncoloured > at && ends_foreign_text(&bytes[uncoloured..]) {
        return Some((Marker::Foreign, uncoloured));
    }
    let next_line = |at| after_colour_codes(bytes, next_line(at));
    let mut lines = std::iter::successors(Some(next_line(at)), |&at| Some(next_line(at)));
    let is_blank = |at: usize| matches!(bytes.get(at), Some(b'\n' | b'\r'));
    Some((Marker::Foreign, lines.find(|&at| !is_blank(at) && ends_foreign_text(&bytes[at..]))?))
}

#[inline]
pub fn begins_bare_comdat(rest: &[u8]) -> bool {
    rest.first().is_some_and(|&first| first.is_ascii_alphabetic() || b"_(".contains(&first))
        && is_bare_comdat(&rest[..line_end(rest, 0)])
}

/// Whether the item that begins a chunk means nothing to `llvm-as`, nor to a `split-file` before it.
pub fn may_be_comment(item: &str, mode: Mode) -> bool {
    let is_split = |line| {
        mode == Mode::SplitFile && split_file_marker(line, mode) == Some(Marker::BeginsModule)
    };
    after_trivia(item.as_bytes(), 0) == item.len()
        && !item.lines().map(str::trim_start).any(is_split)
}

fn split_file_marker(comment: &str, mode: Mode) -> Option<Marker> {
    match comment.strip_prefix(";--- ") {
        Some(name) if name.ends_with(".ll") && !name.contains(' ') => {
            Some(if mode == Mode::SplitFile { Marker::BeginsModule } else { Marker::EndsFragment })
        }
        _ => {
            let command = comment.trim_start_matches([';', ' ']).strip_prefix("RUN:")?;
            let mut words =
                command.split(['&', ';', '|']).filter_map(|it| it.split_whitespace().next());
            words.any(|word| word == "split-file").then_some(Marker::CallsSplitFile)
        }
    }
}

/// Whether a banner of either pass manager begins here: bare, or after `;` or machine IR's `#`.
#[inline]
pub fn is_banner(rest: &[u8]) -> bool {
    match rest {
        [b';' | b'#', b' ', title @ ..] => title.starts_with(b"*** ") && is_title(title),
        // A diff names each function in a line of this form, which a comment might have too.
        [b'*', ..] => is_title(rest) || rest.starts_with(b"*** IR for function "),
        _ => false,
    }
}

fn is_title(rest: &[u8]) -> bool {
    const OF_DUMPS: [&str; 6] = [
        "IR Dump After",
        "IR Dump Before",
        "IR Dump At Start",
        "IR Deleted After",
        "Dump of IR Before",
        "Dump of Module IR Before",
    ];
    const OF_SKIPPED_PASSES: [&str; 3] = [" ignored ***", " invalidated ***", " filtered out ***"];
    let Some(title) = rest.strip_prefix(b"*** ") else { return false };
    let line = || title[..line_end(title, 0)].trim_ascii_end();
    OF_DUMPS.iter().any(|start| title.starts_with(start.as_bytes()))
        || title.starts_with(b"IR Pass ")
            && OF_SKIPPED_PASSES.iter().any(|end| line().ends_with(end.as_bytes()))
}

#[inline]
pub fn is_progress_message(rest: &[u8]) -> bool {
    rest.first().is_some_and(u8::is_ascii_uppercase)
        && PROGRESS_MESSAGES.iter().any(|start| rest.starts_with(start.as_bytes()))
}

/// Whether a compiler's diagnostic begins here, such as `a.c:1:2: warning: ...`. A label does not.
pub fn is_diagnostic(rest: &[u8]) -> bool {
    const KINDS: [&[u8]; 4] = [b"warning: ", b"remark: ", b"note: ", b"error: "];
    let place = rest.iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
    match rest.split_at(place) {
        ([0x1b, b'[', ..], _) => true,
        (b"warning:" | b"remark:", [b' ', first, ..]) => {
            first.is_ascii_alphabetic() || b"<./".contains(first)
        }
        ([.., b':'], [b' ', kind @ ..]) => KINDS.iter().any(|it| kind.starts_with(it)),
        _ => rest.starts_with(b"In file included from "),
    }
}
