//! Keeps tokens apart that only a sigil or a bracket parted before an edit, as in `i1%c`.

use super::Edit;

/// Adds a space wherever one of `edits`, which are in order and do not overlap, would join two
/// tokens of `document`.
pub fn keep_tokens_apart(
    document: &str,
    mut edits: Vec<Edit>,
    is_name_byte: fn(u8) -> bool,
) -> Vec<Edit> {
    let is_in_word = |byte: Option<&u8>| byte.copied().is_some_and(is_name_byte);
    let (bytes, mut end, mut follows_word) = (document.as_bytes(), 0, false);
    for index in 0..edits.len() {
        let next_start = edits.get(index + 1).map(|next| next.span.start);
        let Edit { span, text } = &mut edits[index];
        if span.start > end {
            follows_word = is_in_word(bytes.get(span.start as usize - 1));
        }
        if follows_word && is_in_word(text.as_bytes().first()) {
            text.insert(0, ' ');
        }
        if !text.is_empty() {
            follows_word = is_in_word(text.as_bytes().last());
        }
        end = span.end;
        if follows_word && next_start != Some(end) && is_in_word(bytes.get(end as usize)) {
            text.push(' ');
        }
    }
    edits
}
