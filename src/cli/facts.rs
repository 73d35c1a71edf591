use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::arguments::ReadFlags;
use super::failure::Outcome;
use super::format::write_json;

/// Print what the analyses know, one JSON object a line
#[derive(Args)]
pub struct Facts {
    /// A file, or - for standard input
    file: PathBuf,

    #[command(flatten)]
    read: ReadFlags,
}

impl Facts {
    pub fn run(self) -> Outcome {
        let facts = self.read.reader()?.open(&self.file)?.facts();
        let mut out = BufWriter::new(io::stdout().lock());
        facts.iter().try_for_each(|fact| write_json(&mut out, fact))?;
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}
