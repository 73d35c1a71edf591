use std::fmt;

use super::{Prose, Reason};
use crate::text::Span;

/// What is known about a span: the answer first, in a code block, and then why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    /// Text in the document's language.
    Code(String),
    Paragraph(Prose),
    List(Vec<Prose>),
    /// A list in which each entry is shown with its line.
    Reasons(Vec<Reason>),
    /// Rows of plain cells; the first row is the heading.
    Table(Vec<Vec<String>>),
    /// To documentation. No part of it comes from the document.
    Link {
        title: &'static str,
        url: String,
    },
}

/// Plain text: code is indented, and a blank line parts the blocks.
impl fmt::Display for Hover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, block) in self.blocks.iter().enumerate() {
            write!(f, "{}{block}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => code.lines().try_for_each(|line| writeln!(f, "    {line}")),
            Self::Paragraph(prose) => writeln!(f, "{prose}"),
            Self::List(entries) => entries.iter().try_for_each(|entry| writeln!(f, "- {entry}")),
            Self::Reasons(reasons) => reasons.iter().try_for_each(|r| writeln!(f, "- {}", r.text)),
            Self::Link { title, url } => writeln!(f, "{title}: {url}"),
            Self::Table(rows) => rows.iter().try_for_each(|row| {
                for (column, cell) in row.iter().enumerate() {
                    let cells = rows.iter().filter_map(|row| row.get(column));
                    let width = cells.map(|cell| cell.chars().count()).max().unwrap_or(0);
                    write!(f, "  {cell:>width$}")?;
                }
                writeln!(f)
            }),
        }
    }
}
