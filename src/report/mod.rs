//! What the analyses say, as plain data. Knows neither how it is found nor how it is sent.

pub mod blocks;
mod code;
mod fact;
mod finding;
mod graph;
mod hover;
mod names;
mod prose;
mod provenance;
mod repair;
mod typing;

pub use code::{Code, Severity};
pub use fact::{BoundsResult, Fact, MaskResult};
pub use finding::{Finding, Hint, HintKind, Place, Reason};
pub use graph::{Graph, GraphEdge, GraphLoop, GraphNode};
pub use hover::{Block, Hover};
pub use names::{
    Names, Occurrence, Outline, Scope, Symbol, SymbolKind, SymbolPath, Token, TokenKind,
};
pub(crate) use prose::prose;
pub use prose::{Piece, Prose};
pub use provenance::{Provenance, SourcePlace};
pub use repair::{Repair, nearest};
pub use typing::{Callee, Fitting, Word};
