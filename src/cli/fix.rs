use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use similar::TextDiff;
use tempfile::NamedTempFile;

use super::arguments::ReadFlags;
use super::failure::{COULD_NOT_RUN, FOUND, Failure, Outcome};
use super::input::{self, Reader};
use super::terminal::{self, counted};
use crate::analysis::Cancel;

/// Apply every proved fix, until none is left
///
/// Prints the fixed file, unless --write or --diff is given.
#[derive(Args)]
pub struct Fix {
    /// One file, or - for standard input; with --write or --diff, any files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Change the files in place
    #[arg(long, group = "mode")]
    write: bool,

    /// Print what --write would change, as a unified diff, and exit with 1 if there is something
    #[arg(long, group = "mode")]
    diff: bool,

    /// Also change files with a `RUN:` line, which are unsimplified on purpose
    #[arg(long)]
    include_tests: bool,

    #[command(flatten)]
    read: ReadFlags,
}

enum Plan {
    Unchanged,
    Skipped(&'static str),
    Change { before: String, after: String },
}

impl Fix {
    pub fn run(self) -> Outcome {
        let reader = self.read.reader()?;
        if !self.write && !self.diff {
            return self.print(&reader);
        }
        let files = input::files(&self.paths)?;
        if self.write && files.iter().any(|path| input::is_standard_input(path)) {
            return Err(Failure::new("standard input cannot be changed in place; drop --write"));
        }
        let plans = terminal::with_progress(&files, |path| self.plan(&reader, path));
        let (mut changed, mut has_failed) = (0, false);
        for (path, plan) in files.iter().zip(plans) {
            match plan.and_then(|plan| self.carry_out(path, plan)) {
                Ok(is_changed) => changed += usize::from(is_changed),
                Err(Failure::ClosedPipe) => return Err(Failure::ClosedPipe),
                Err(failure) => {
                    failure.report();
                    has_failed = true;
                }
            }
        }
        if self.write && (changed > 0 || !has_failed) {
            terminal::note(&format!("changed {changed} of {}", counted(files.len(), "file")));
        }
        Ok(ExitCode::from(match has_failed {
            true => COULD_NOT_RUN,
            false if self.diff && changed > 0 => FOUND,
            false => 0,
        }))
    }

    /// Tells whether the file has changed, or would.
    fn carry_out(&self, path: &Path, plan: Plan) -> Result<bool, Failure> {
        match &plan {
            Plan::Unchanged => {}
            Plan::Skipped(why) => terminal::note(&format!("{}: skipped, as {why}", path.display())),
            Plan::Change { before, after } if self.diff => print_diff(path, before, after)?,
            Plan::Change { before, after } => {
                replace(path, before, after).map_err(|error| Failure::in_file(path, error))?;
            }
        }
        Ok(matches!(plan, Plan::Change { .. }))
    }

    fn print(&self, reader: &Reader) -> Outcome {
        match &self.paths[..] {
            [path] if input::is_standard_input(path) || !path.is_dir() => {
                io::stdout().write_all(reader.open(path)?.fixed(&Cancel::default())?.as_bytes())?;
                io::stdout().flush()?;
                Ok(ExitCode::SUCCESS)
            }
            _ => Err(Failure::new("a folder or several files need --write or --diff")),
        }
    }

    fn plan(&self, reader: &Reader, path: &Path) -> Result<Plan, Failure> {
        let snapshot = reader.open(path)?;
        if snapshot.is_log() {
            return Ok(Plan::Skipped("it is the log of a pass pipeline"));
        }
        if snapshot.is_compiler_test() && !self.include_tests {
            return Ok(Plan::Skipped("it has a RUN: line; pass --include-tests to fix it"));
        }
        let (before, after) = (snapshot.source().text(), snapshot.fixed(&Cancel::default())?);
        Ok(if after == before {
            Plan::Unchanged
        } else {
            Plan::Change { before: before.into(), after }
        })
    }
}

fn print_diff(path: &Path, before: &str, after: &str) -> io::Result<()> {
    let name = path.to_string_lossy();
    let diff = TextDiff::from_lines(before, after).unified_diff().header(&name, &name).to_string();
    let mut out = io::stdout();
    // `patch` needs the exact bytes; a terminal must not obey them.
    if out.is_terminal() {
        out.write_all(terminal::harmless(&diff.replace("\r\n", "\n")).as_bytes())
    } else {
        out.write_all(diff.as_bytes())
    }
}

/// Writes beside the file and renames, so that no failure leaves it half written.
fn replace(path: &Path, before: &str, after: &str) -> io::Result<()> {
    // Through a symbolic link, which stays one.
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    // Renaming needs no right to write to the file, so the mode would not protect it.
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only, and is left as it is"));
    }
    let mut new = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    new.as_file_mut().write_all(after.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away; anyone else becomes its owner, as with `sed -i`.
        let _ = fchown(new.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    new.as_file().set_permissions(metadata.permissions())?;
    new.as_file().sync_all()?;
    let now = fs::read(&target)?;
    if now == after.as_bytes() {
        return Ok(());
    }
    if now != before.as_bytes() {
        return Err(io::Error::other("it changed while it was being fixed, and is left as it is"));
    }
    new.persist(&target)?;
    Ok(())
}
