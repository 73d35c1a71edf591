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
}
