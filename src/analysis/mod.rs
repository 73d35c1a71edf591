//! Documents, their caches, and the facade that the server and the command line share.
//!
//! Everything here is plain data on the document's byte offsets. Call it on a thread with
//! `limits::STACK_BYTES` of stack.

/// Runs `$body` on the snapshot's `Version`, whichever its language.
macro_rules! with_version {
    ($snapshot:expr, $version:ident => $body:expr) => {
        match $snapshot {
            $crate::analysis::Snapshot::Mlir($version) => $body,
            $crate::analysis::Snapshot::Llvm($version) => $body,
        }
    };
}

mod completion;
mod diagnostics;
mod document;
#[cfg(any(test, fuzzing))]
pub mod exercise;
mod fixes;
mod graph;
mod hover;
mod index;
mod item;
mod job;
pub mod log;
mod navigation;
pub mod parallel;
mod paths;
mod proofs;
mod provenance;
mod quiet;
mod refinement;
mod settings;
mod structure;
#[cfg(test)]
mod tests;
mod transitions;
mod version;
mod view;

pub use completion::Completions;
pub use diagnostics::Diagnostic;
pub use document::{Document, LanguageId, Snapshot};
pub use fixes::QuickFix;
pub use job::{cancellable, panic_message};
pub use navigation::Reference;
pub use proofs::FlagChange;
pub use refinement::{Counterexample, Pair, Refinement};
pub use settings::{Choices, SECTION, Settings};
pub use transitions::summary_of_log;

pub use crate::prove::{Cancel, Cancelled};
