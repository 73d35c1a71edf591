use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use super::terminal;
use crate::analysis::Cancelled;

pub type Outcome = Result<ExitCode, Failure>;

pub const FOUND: u8 = 1;
pub const COULD_NOT_RUN: u8 = 2;

/// Why a command could not run.
#[derive(Debug)]
pub enum Failure {
    Cause(String),
    /// Whoever read the output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub fn new(cause: impl Into<String>) -> Self {
        Self::Cause(cause.into())
    }

    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(format!("{}: {cause}", path.display()))
    }

    pub fn report(&self) -> ExitCode {
        match self {
            Self::Cause(cause) => {
                terminal::note(cause);
                ExitCode::from(COULD_NOT_RUN)
            }
            Self::ClosedPipe => ExitCode::SUCCESS,
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::new(error.to_string()),
        }
    }
}

impl From<Cancelled> for Failure {
    fn from(_: Cancelled) -> Self {
        Self::new("cancelled")
    }
}
