//! Proved simplification of MLIR and LLVM IR, as a language server and a command line.
//!
//! The stable interfaces are the command line and the protocol; the library only starts them.

mod affine;
mod analysis;
mod cli;
#[allow(clippy::disallowed_methods, reason = "the search is itself one query")]
mod compare;
mod flow;
#[allow(clippy::disallowed_methods, reason = "its search is itself one query")]
mod formula;
mod intern;
mod language;
mod llvm;
mod mlir;
#[allow(clippy::disallowed_methods, reason = "it defines the provers")]
mod prove;
#[allow(clippy::disallowed_methods, reason = "it is the way to the provers")]
mod query;
mod report;
mod server;
mod text;

pub use cli::run;

/// Entry points for `tests/fuzz`, in no ordinary build.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::analysis::LanguageId;
    pub use crate::analysis::exercise::{edits, every_feature};
}
