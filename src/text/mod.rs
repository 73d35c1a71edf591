//! Spans, lines and edits. Knows no language.

mod colour;
mod demangle;
mod edit;
pub mod limits;
mod lines;
mod spacing;
mod span;

pub use colour::after_colour_codes;
pub use demangle::{demangled, is_called};
pub use edit::{Edit, apply_edits};
pub use lines::{Encoding, Position, Source};
pub use spacing::keep_tokens_apart;
pub use span::Span;
