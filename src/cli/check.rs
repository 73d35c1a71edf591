use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::Renderer;
use anstream::{AutoStream, ColorChoice};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::arguments::ReadFlags;
use super::failure::{COULD_NOT_RUN, FOUND, Failure, Outcome};
use super::format::{self, Located};
use super::input::{self, Reader};
use super::terminal;
use crate::analysis::Cancel;
use crate::report::Severity;

/// A single file of more bytes gets a progress bar of its own.
const SLOW_BYTES: usize = 8 << 20;

/// Print the findings in files and folders
#[derive(Args)]
pub struct Check {
    /// Files, folders (searched for .mlir, .ttir, .ttgir and .ll, honouring .gitignore), or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Group the findings by pattern, the most valuable first, with a count and one example each
    #[arg(long)]
    summary: bool,

    /// Exit with 1 if a finding is at least this severe
    #[arg(long, value_name = "LEVEL", default_value = "warning")]
    #[arg(value_parser = PossibleValuesParser::new(["hint", "information", "warning", "error", "never"])
        .map(|name| FailOn(Severity::from_name(&name))))]
    fail_on: FailOn,

    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Clone, Copy)]
struct FailOn(Option<Severity>);

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// With source snippets
    Text,
    /// One array of findings
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Check {
    pub fn run(self) -> Outcome {
        if self.summary && matches!(self.format, Format::Sarif) {
            return Err(Failure::new("SARIF has no summary; use `--format text` or `json`"));
        }
        let reader = self.read.reader()?;
        let files = input::files(&self.paths)?;
        let (mut findings, mut checked) = (Vec::new(), 0);
        for result in
            terminal::with_progress(&files, |path| findings_in(&reader, path, files.len() == 1))
        {
            match result {
                Ok(found) => {
                    findings.extend(found);
                    checked += 1;
                }
                Err(failure) => _ = failure.report(),
            }
        }
        let status = if checked < files.len() {
            COULD_NOT_RUN
        } else if findings.iter().any(|f| self.fail_on.0.is_some_and(|least| f.severity >= least)) {
            FOUND
        } else {
            0
        };
        if checked > 0 || files.is_empty() {
            match self.print(&findings, checked) {
                // The status still tells a script what was found.
                Ok(()) | Err(Failure::ClosedPipe) => {}
                Err(failure) => return Err(failure),
            }
        }
        Ok(ExitCode::from(status))
    }

    fn print(&self, findings: &[Located], files: usize) -> Result<(), Failure> {
        let stdout = std::io::stdout().lock();
        let is_coloured = matches!(self.format, Format::Text)
            && AutoStream::choice(&stdout) != ColorChoice::Never;
        // A stream that strips colours would cost a system call for each line.
        let (stream, renderer): (Box<dyn Write>, _) = match is_coloured {
            true => (Box::new(AutoStream::auto(stdout)), Renderer::styled()),
            false => (Box::new(stdout), Renderer::plain()),
        };
        let mut out = BufWriter::new(stream);
        match self.format {
            Format::Text if self.summary => {
                format::summary::write_text(&mut out, &renderer, findings, files)?
            }
            Format::Json if self.summary => format::summary::write_rows(&mut out, findings)?,
            Format::Text => format::text::write(&mut out, &renderer, findings, files)?,
            Format::Json => format::json::write(&mut out, findings)?,
            Format::Sarif => format::sarif::write(&mut out, findings)?,
        }
        Ok(out.flush()?)
    }
}

fn findings_in(reader: &Reader, path: &Path, is_only: bool) -> Result<Vec<Located>, Failure> {
    let snapshot = reader.open(path)?;
    let is_slow = is_only && snapshot.source().text().len() > SLOW_BYTES;
    let bar = is_slow.then(|| terminal::progress_bar("items", 0));
    let diagnostics = snapshot.diagnostics(&Cancel::default(), &|_, total| {
        bar.iter().for_each(|bar| {
            bar.set_length(total as u64);
            bar.inc(1);
        });
    })?;
    let found = Located::all(path, &snapshot, diagnostics);
    if is_only {
        // The process is about to end, which frees a large document much sooner.
        std::mem::forget(snapshot);
    }
    Ok(found)
}
