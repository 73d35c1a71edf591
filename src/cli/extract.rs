use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;

use super::explain::PlaceInFile;
use super::failure::{Failure, Outcome};
use super::terminal;
use crate::analysis::Cancel;

/// Print the finding at a place in LLVM IR as a small @src and @tgt
///
/// The facts that the finding needs become assumptions. The pair is proved before it is printed.
#[derive(Args)]
pub struct Extract {
    #[command(flatten)]
    at: PlaceInFile,
}

impl Extract {
    pub fn run(self) -> Outcome {
        let (snapshot, offset) = self.at.open()?;
        let pair = snapshot.extract(offset, &Cancel::default())?;
        let pair = pair.map_err(|cause| Failure::new(format!("{}: {cause}", self.at.place)))?;
        io::stdout().write_all(terminal::harmless(&pair).as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
