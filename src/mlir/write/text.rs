//! Edits that keep comments and layout.

use std::ops::Range;

use crate::mlir::syntax::{At, OpId, Tree};
use crate::text::{Edit, Span};

const BLANK: [char; 2] = [' ', '\t'];
const BREAK: [char; 2] = ['\n', '\r'];

/// The blanks that begin the line of `offset`.
fn indent(text: &str, offset: u32) -> Span {
    let start = text[..offset as usize].rfind(BREAK).map_or(0, |end| end + 1);
    (start..text.len() - text[start..].trim_start_matches(BLANK).len()).into()
}

/// The length of the line break that begins `text`.
fn break_length(text: &str) -> usize {
    if text.starts_with("\r\n") { 2 } else { usize::from(text.starts_with(BREAK)) }
}

/// A line break as the text has them, and the indentation of the line of `offset`.
pub fn line_break(text: &str, offset: u32) -> String {
    let found = text.find(BREAK).map(|at| &text[at..at + break_length(&text[at..])]);
    format!("{}{}", found.unwrap_or("\n"), &text[indent(text, offset)])
}

/// The comments in `span` stay, after the new text.
pub fn replace(tree: &Tree, span: Span, mut new: String) -> Edit {
    for &comment in tree.comments_in(span) {
        let gap = if new.is_empty() || new.ends_with([' ', '\t', '\n', '\r']) { "" } else { " " };
        new = format!(
            "{new}{gap}{}{}",
            &tree.text[comment.range()],
            line_break(&tree.text, span.start)
        );
    }
    Edit::replace(span, new)
}

/// Removes text, and its lines if nothing else is on them.
pub fn erase(tree: &Tree, span: Span) -> Edit {
    let text: &str = &tree.text;
    let rest = text[span.end as usize..].trim_start_matches(BLANK);
    let end = text.len() - rest.len();
    let blanks = indent(text, span.start);
    let mut edit = replace(tree, Span::new(span.start, end as u32), String::new());
    if rest.is_empty() || rest.starts_with(BREAK) {
        // The next item may go on in this line, so only a real line break can end a comment.
        if !rest.is_empty() {
            edit.text.truncate(edit.text.trim_end().len());
        }
        if edit.text.is_empty() && blanks.end == span.start {
            edit.span = Span::new(blanks.start, (end + break_length(rest)) as u32);
        }
    }
    edit
}

/// Removes some entries of a list, but not all, with their commas.
pub fn erase_entries(tree: &Tree, entries: &[Span], goes: impl Fn(usize) -> bool) -> Vec<Edit> {
    let first_kept = (0..entries.len()).find(|&index| !goes(index)).unwrap_or(0);
    let with_comma = |index: usize| match index < first_kept {
        true => Span::new(entries[index].start, entries[index + 1].start),
        false => Span::new(entries[index - 1].end, entries[index].end),
    };
    let gone = (0..entries.len()).filter(|&index| goes(index));
    gone.map(|index| replace(tree, with_comma(index), String::new())).collect()
}

/// Replaces an operation by some of the tokens inside it, which move left to its indentation.
pub fn unwrap(tree: &Tree, id: OpId, kept: Range<At>) -> Vec<Edit> {
    let (text, op): (&str, _) = (&tree.text, tree.op(id));
    if kept.is_empty() {
        return vec![erase(tree, tree.op_span(id))];
    }
    let (head, tail) = (tree.span_of(op.first..kept.start), tree.span_of(kept.end..op.end));
    let excess = indent(text, tree.span(kept.start).start)
        .len()
        .saturating_sub(indent(text, head.start).len());
    let tokens = kept.filter(|&at| tree.token(at).starts_line).map(|at| tree.span(at));
    let comments = tree.comments_in(Span::new(head.end, tail.start)).iter().copied();
    let dedent = |first: Span| {
        let blanks = Some(indent(text, first.start)).filter(|blanks| blanks.end == first.start)?;
        let removed = Span::new(blanks.start, blanks.start + excess.min(blanks.len()));
        (!removed.is_empty()).then(|| Edit::delete(removed))
    };
    tokens
        .chain(comments)
        .filter_map(dedent)
        .chain([erase(tree, head), erase(tree, tail)])
        .collect()
}
