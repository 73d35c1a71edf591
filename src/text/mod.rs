//! Spans, lines and edits. Knows no language.

mod edit;
pub mod limits;
mod lines;
mod span;

pub use edit::{Edit, apply_edits};
pub use lines::{Encoding, Position, Source};
pub use span::Span;
