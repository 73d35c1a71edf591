//! Text for the places where an editor shows no Markdown.

/// Writes quotes for the backticks around code. Those in a string or a quoted name are the user's.
pub fn plain(mut text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some(at) = text.find(['`', '"']) {
        let (before, sign, rest) = (&text[..at], &text[at..=at], &text[at + 1..]);
        let close =
            rest.find(['"', '\n']).filter(|&end| sign == "\"" && rest[end..].starts_with('"'));
        let (string, after) = rest.split_at(close.map_or(0, |end| end + 1));
        plain.extend([before, if sign == "`" { "'" } else { sign }, string]);
        text = after;
    }
    plain + text
}
