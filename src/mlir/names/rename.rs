//! The edits that give something a new name.

use crate::mlir::syntax::{Label, Tree, is_name_byte};
use crate::text::{Edit, Span, keep_tokens_apart};

pub fn rename(tree: &Tree, spans: &[Span], new_name: &str) -> Vec<Edit> {
    let edit = |span: Span| match tree.text[span].starts_with('"') {
        // The generic form defines a symbol by a string.
        true => Edit::replace(span, format!("\"{}\"", new_name[1..].trim_matches('"'))),
        false => Edit::replace(span, new_name),
    };
    let is_renamed = |label: &&Label| spans.contains(&tree.span(label.tokens.start));
    let block = new_name.starts_with('^').then(|| tree.labels.iter().find(is_renamed)).flatten();
    let in_comments = block.into_iter().flat_map(|label| {
        let listed = tree.labels_of(label.region).flat_map(|peer| listed_predecessors(tree, peer));
        listed.filter(|&span| tree.text[span] == *tree.word(label.tokens.start))
    });
    let mut edits: Vec<Edit> = spans.iter().copied().chain(in_comments).map(edit).collect();
    edits.sort_by_key(|edit| edit.span);
    keep_tokens_apart(&tree.text, edits, is_name_byte)
}

/// The names in the comment that MLIR prints after a label: `// pred: ^a` or `// 2 preds: ^a, ^b`.
fn listed_predecessors(tree: &Tree, label: &Label) -> Vec<Span> {
    let end = tree.span(label.tokens.end - 1).end;
    let comment = tree.comments.get(tree.comments.partition_point(|it| it.start < end));
    let is_beside =
        |it: &&Span| tree.text[Span::new(end, it.start)].trim_matches([' ', '\t']).is_empty();
    let Some(&comment) = comment.filter(is_beside) else { return Vec::new() };
    let text = &tree.text[comment];
    let title = text[2..].trim_start_matches(|it: char| it == ' ' || it.is_ascii_digit());
    if !title.starts_with("pred:") && !title.starts_with("preds:") {
        return Vec::new();
    }
    let name_at = |(start, _): (usize, &str)| {
        let end = text[start..].find([',', ' ', '\t', '\r']).map_or(text.len(), |it| start + it);
        Span::from(start..end).shifted(comment.start)
    };
    text.match_indices('^').map(name_at).collect()
}
