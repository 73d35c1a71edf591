use crate::report::{Code, Finding, Reason};
use crate::text::Span;

/// A reason for which a function is not analysed.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub span: Span,
    /// The words that follow "it" to say what kind of thing is wrong.
    pub cause: &'static str,
    /// `None` where LLVM may accept the text, or where the reader has reported it.
    pub error: Option<Finding>,
    /// It is an error only if types that are written differently are different types.
    pub compares_types: bool,
}

impl Flaw {
    pub fn doubt(span: Span, cause: &'static str) -> Self {
        Self { span, cause, error: None, compares_types: false }
    }

    pub fn error(cause: &'static str, error: Finding) -> Self {
        Self { span: error.span, cause, error: Some(error), compares_types: false }
    }

    pub fn invalid(span: Span, cause: &'static str, message: String) -> Self {
        Self::error(cause, Finding::new(Code::Invalid, span, message))
    }

    pub fn mistyped(span: Span, message: String) -> Self {
        let cause = "has an instruction whose operands do not fit it";
        Self { compares_types: true, ..Self::invalid(span, cause, message) }
    }

    pub fn because(self, reason: Reason) -> Self {
        Self { error: self.error.map(|error| error.because([reason])), ..self }
    }
}
