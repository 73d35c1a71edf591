//! The way of one function through a log, as seen from a place in it.

use std::mem::take;

use super::{Change, DiffLine, Dump, FunctionDump};
use crate::analysis::Snapshot;
use crate::text::Span;

pub struct FunctionHistory<'a> {
    /// Without `@` and quotes.
    pub name: &'a str,
    /// The nearest earlier dump that changed it, or else its first.
    pub previous: Option<FunctionVersion>,
    /// The nearest later dump that changed it.
    pub next: Option<FunctionVersion>,
    /// The last one up to this dump, between two dumps that show the whole function.
    pub last_change: Option<LastChange<'a>>,
}

/// The function in one dump.
pub struct FunctionVersion {
    /// Such as `after SROAPass`.
    pub title: String,
    /// Of its header; the banner if the dump does not hold it whole.
    pub offset: u32,
}

pub struct LastChange<'a> {
    pub old: FunctionVersion,
    pub new: FunctionVersion,
    pub lines: Vec<DiffLine<'a>>,
}

impl Snapshot {
    /// Of the function at `offset`, or of the only one that the dump there is about.
    pub fn function_history(&self, offset: u32) -> Option<FunctionHistory<'_>> {
        let (source, mut dumps) = (self.source(), self.dumps());
        let (text, line) = (source.text(), source.line_span(source.line_of(offset)));
        let here = dumps.partition_point(|dump| dump.span.start <= line.end).checked_sub(1)?;
        let (name, namesakes) = function_on(text, &dumps[here], line)?;
        let here = dumps[here].span.start;
        dumps.retain_mut(|dump| dump.narrow_to(|it| it == name));
        for dump in &mut dumps {
            dump.functions = Vec::from_iter(take(&mut dump.functions).into_iter().nth(namesakes));
        }

        let version = |dump: &Dump<'_>| {
            let span = dump.functions.first().and_then(|function| span_in(text, function));
            let offset = span.map_or(dump.span.start, |span| header_of(text, span));
            FunctionVersion { title: dump.banner.title(), offset }
        };
        let is_new = |dump: &&Dump<'_>| dump.change() >= Change::FirstSeen;
        let before = |end: u32| dumps.iter().rev().filter(move |dump| dump.span.start < end);
        let last_change = before(here + 1).find_map(|dump| {
            let function = dump.functions.first().filter(|it| it.change == Change::Changed)?;
            let old = match dumps.iter().find(|old| Some(old.banner.span) == function.since) {
                Some(old) => version(old),
                None => {
                    FunctionVersion { title: "absent".to_owned(), offset: function.since?.start }
                }
            };
            Some(LastChange { old, new: version(dump), lines: function.diff() })
        });
        let previous = before(here).find(is_new).map(version);
        let next = dumps.iter().filter(|dump| dump.span.start > here).find(is_new).map(version);
        Some(FunctionHistory { name, previous, next, last_change })
    }
}

/// Its name, and how many functions of that name stand before it, as in modules side by side.
fn function_on<'a>(text: &str, dump: &Dump<'a>, line: Span) -> Option<(&'a str, usize)> {
    let functions = &dump.functions;
    let is_on_line = |it: &FunctionDump<'_>| span_in(text, it).is_some_and(|it| it.meets(line));
    if let Some(index) = functions.iter().position(is_on_line) {
        let name = functions[index].name;
        return Some((name, functions[..index].iter().filter(|it| it.name == name).count()));
    }
    match (&dump.banner.functions().collect::<Vec<_>>()[..], &functions[..]) {
        (&[name], _) | (_, &[FunctionDump { name, .. }]) => Some((name, 0)),
        _ => None,
    }
}

/// LLVM prints a function's attributes in a comment above it.
fn header_of(text: &str, function: Span) -> u32 {
    let comments = text[function].split_inclusive('\n').take_while(|line| line.starts_with(';'));
    function.start + comments.map(str::len).sum::<usize>() as u32
}

/// `None` for a function that its dump lacks. Otherwise its text is a slice of the log's.
fn span_in(text: &str, function: &FunctionDump<'_>) -> Option<Span> {
    let printed = function.new.as_ref()?.text.trim_start();
    let start = printed.as_ptr().addr() - text.as_ptr().addr();
    Some(Span::from(start..start + printed.len()))
}
