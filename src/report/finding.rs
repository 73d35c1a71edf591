use std::sync::Arc;

use super::{Code, Prose, Repair, prose};
use crate::text::Span;

/// Something to tell the user about a span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub span: Span,
    /// One line of plain text, with code between backticks.
    pub message: String,
    pub reasons: Vec<Reason>,
    pub repair: Option<Repair>,
    /// Whether it shows that a panic or a trap cannot happen.
    pub spares_panic: bool,
    /// The message for a reader who does not see the code, if it has to be another.
    pub in_full: Option<Box<str>>,
}

impl Finding {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            code,
            span,
            message,
            reasons: Vec::new(),
            repair: None,
            spares_panic: false,
            in_full: None,
        }
    }

    /// Adds "did you mean", and its repair, if one of `known` is near the `word` at its span.
    pub fn suggesting(mut self, word: &str, known: impl IntoIterator<Item = &'static str>) -> Self {
        if let Some(nearest) = super::repair::nearest(word, known) {
            self.message += &format!("; did you mean `{nearest}`?");
            self.repair = Some(Repair::Respell(nearest));
        }
        self
    }

    pub fn because(mut self, reasons: impl IntoIterator<Item = Reason>) -> Self {
        self.reasons.extend(reasons);
        self
    }
}

/// A fact that a result rests on. It is shown with its line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub place: Place,
    pub text: Prose,
}

impl Reason {
    pub fn at(span: Span, text: Prose) -> Self {
        Self { place: Place::Span(span), text }
    }

    /// What the first error of the function whose name is at `name` adds.
    pub fn not_analysed(text: &str, name: Span) -> Self {
        Self::at(name, prose!("`{}` is not analysed while it has this error", &text[name]))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Span(Span),
    /// The first definition of a module-level name, which may be in another item.
    Definition(Arc<str>),
}

/// A result shown in the line, after `offset`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub kind: HintKind,
    pub offset: u32,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HintKind {
    Compare,
    Map,
    TripCount,
    Refinement,
}
