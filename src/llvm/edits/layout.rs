//! Takes text out and puts text in, keeping comments, indentation and line ends.

use crate::llvm::read::{Kind, Lexer, after_line_break, line_end};
use crate::text::{Edit, Span};

const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    text: &'a str,
    document: &'a str,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str, document: &'a str) -> Self {
        Self { text, document }
    }

    /// That of the line at `offset`; else the document's first.
    fn line_break(&self, offset: u32) -> &'a str {
        let first = |text: &'a str| {
            let end = line_end(text.as_bytes(), 0);
            Some(&text[end..after_line_break(text.as_bytes(), end)]).filter(|it| !it.is_empty())
        };
        first(&self.text[offset as usize..]).or_else(|| first(self.document)).unwrap_or("\n")
    }

    /// The blanks before `offset`, if nothing else is before it on its line.
    fn indentation(&self, offset: u32) -> Option<&'a str> {
        let before = &self.text[..offset as usize];
        let code = before.trim_end_matches(BLANKS);
        (code.is_empty() || code.ends_with(['\n', '\r'])).then(|| &before[code.len()..])
    }

    /// What parts a new statement from the one at `offset`.
    pub fn separator(&self, offset: u32) -> String {
        self.indentation(offset)
            .map_or(" ".into(), |blanks| [self.line_break(offset), blanks].concat())
    }

    /// The comments in `span`, in a form that code may follow.
    fn comments(&self, span: Span) -> String {
        let mut lexer = Lexer::new(&self.text[..span.end as usize], span.start as usize);
        let mut kept = String::new();
        loop {
            let token = lexer.token_or_comment();
            match token.kind {
                Kind::End => return kept,
                Kind::Comment if self.text[token.span].starts_with(';') => {
                    let blanks = self.indentation(span.start).unwrap_or("  ");
                    kept.extend([&self.text[token.span], self.line_break(token.span.end), blanks]);
                }
                Kind::Comment => kept.extend([&self.text[token.span], " "]),
                _ => {}
            }
        }
    }

    pub fn replace(&self, span: Span, new: String) -> Edit {
        Edit::replace(span, self.comments(span) + &new)
    }

    /// Removes a statement, with its line if nothing else is on that.
    pub fn delete(&self, span: Span) -> Edit {
        let comments = self.comments(span);
        let end = self.text.len() - self.text[span.end as usize..].trim_start_matches(BLANKS).len();
        let after = after_line_break(self.text.as_bytes(), end);
        match self.indentation(span.start) {
            Some(blanks) if after > end => {
                let line = Span::from(span.start as usize - blanks.len()..after);
                match comments.trim_end() {
                    "" => Edit::delete(line),
                    comments => {
                        Edit::replace(line, [blanks, comments, &self.text[end..after]].concat())
                    }
                }
            }
            _ => Edit::replace(Span::new(span.start, end as u32), comments),
        }
    }

    /// Puts a label before the statement at `offset`.
    pub fn label(&self, offset: u32, name: &str) -> Edit {
        match self.indentation(offset) {
            Some(blanks) => Edit::insert(
                offset - blanks.len() as u32,
                [name, ":", self.line_break(offset)].concat(),
            ),
            None => Edit::insert(offset, format!("{name}: ")),
        }
    }

    /// Adds lines after the item, with a blank one before them.
    pub fn append(&self, lines: &[String]) -> Option<Edit> {
        let line_break = self.line_break(0);
        let joined = Some(lines.join(line_break)).filter(|joined| !joined.is_empty())?;
        let pieces = match self.text.ends_with(['\n', '\r']) {
            true => [line_break, &joined, line_break],
            false => [line_break, line_break, &joined],
        };
        Some(Edit::insert(self.text.len() as u32, pieces.concat()))
    }
}
