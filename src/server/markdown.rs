//! Hovers as Markdown in which no name or string of the user's can act as markup.

use crate::report::{Block, Hover, Piece, Prose};

pub fn render(hover: &Hover, language: &str) -> String {
    let block = |block: &Block| match block {
        Block::Code(code) => fenced(code, language),
        Block::Paragraph(prose) => line(prose),
        Block::List(entries) => list(entries.iter()),
        Block::Reasons(reasons) => list(reasons.iter().map(|reason| &reason.text)),
        Block::Link { title, url } => format!("[{title}]({url})"),
        // Few editors draw Markdown's tables.
        Block::Table(_) => fenced(&block.to_string(), "text"),
    };
    let blocks: Vec<String> = hover.blocks.iter().map(block).filter(|b| !b.is_empty()).collect();
    blocks.join("\n\n")
}

fn list<'a>(entries: impl Iterator<Item = &'a Prose>) -> String {
    entries.map(|entry| format!("- {}", line(entry))).collect::<Vec<_>>().join("\n")
}

fn fenced(code: &str, language: &str) -> String {
    let fence = delimiter(code, 3);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end_matches(['\r', '\n']))
}

/// A run of backticks longer than any in `code`.
fn delimiter(code: &str, at_least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn line(prose: &Prose) -> String {
    let is_code = |piece: &Piece| matches!(piece, Piece::Code(_));
    let mut markdown = String::new();
    // Neighbours of one kind are joined, or markup could form across their seam.
    for run in prose.pieces().chunk_by(|a, b| is_code(a) == is_code(b)) {
        let text = run.iter().map(|(Piece::Words(text) | Piece::Code(text))| text.as_str());
        let text = text.collect::<String>().replace(['\r', '\n'], " ");
        if is_code(&run[0]) {
            let ticks = delimiter(&text, 1);
            let is_padded = text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
            let pad = if is_padded { " " } else { "" };
            markdown += &format!("{ticks}{pad}{text}{pad}{ticks}");
        } else {
            push_words(&mut markdown, &text);
        }
    }
    markdown
}

/// Escapes no more than could be markup, since some editors show the backslashes.
fn push_words(markdown: &mut String, words: &str) {
    let words = if markdown.is_empty() { words.trim_start() } else { words };
    for (at, character) in words.char_indices() {
        let (before, after) = (&words[..at], &words[at + character.len_utf8()..]);
        let is_markup = match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' | '@' => true,
            '<' | '&' => !after.starts_with([' ', '=']),
            '#' | '>' | '-' | '+' => markdown.is_empty(),
            ':' => after.starts_with("//"),
            '.' if before.ends_with("www") => true,
            '.' | ')' => !markdown.is_empty() && markdown.bytes().all(|b| b.is_ascii_digit()),
            _ => false,
        };
        if is_markup {
            markdown.push('\\');
        }
        markdown.push(character);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::prose;
    use crate::text::Span;

    #[test]
    fn ordinary_words_are_left_alone() {
        let sentence = prose!("Holds when `%x > 0`: 0 <= k < 8, k - 1 (line {}).", 3);
        assert_eq!(line(&sentence), "Holds when `%x > 0`: 0 <= k < 8, k - 1 (line 3).");
    }

    #[test]
    fn words_cannot_be_markup() {
        for (words, escaped) in [
            ("![a](b) *c* _d_ ~e~ `f` \\", r"!\[a\](b) \*c\* \_d\_ \~e\~ \`f\` \\"),
            ("<img src=x> &amp; $(bug)", r"\<img src=x> \&amp; \$(bug)"),
            ("http://a www.b c@d", r"http\://a www\.b c\@d"),
            ("    # a\n\n# b", r"\# a  # b"),
            ("12. a", r"12\. a"),
            ("> a", r"\> a"),
            ("---", r"\---"),
        ] {
            assert_eq!(line(&prose!("{}", words)), escaped);
        }
    }

    #[test]
    fn code_cannot_end_its_span() {
        assert_eq!(line(&prose!("`{}`", "%\"a``b\"")), "```%\"a``b\"```");
        assert_eq!(line(&prose!("`{}`", "`a\n\nb")), "`` `a  b ``");
        assert_eq!(line(&prose!("`a`").then(prose!("`*b*`"))), "`a*b*`");
    }

    #[test]
    fn code_cannot_end_its_block() {
        let blocks = vec![Block::Code("a\n```\nb".into()), Block::List(vec![prose!("c")])];
        let hover = Hover { span: Span::at(0), blocks };
        assert_eq!(render(&hover, "llvm"), "````llvm\na\n```\nb\n````\n\n- c");
    }
}
