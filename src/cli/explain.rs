use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;
use std::process::ExitCode;

use clap::Args;

use super::arguments::ReadFlags;
use super::failure::{Failure, Outcome};
use super::terminal;
use crate::analysis::{Cancel, Snapshot};
use crate::text::{Encoding, Position};

/// Print the hover for a place in a file
#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    at: PlaceInFile,
}

#[derive(Args)]
pub struct PlaceInFile {
    /// The place; lines and columns count characters from 1
    #[arg(value_name = "FILE:LINE:COLUMN", allow_hyphen_values = true)]
    pub place: String,

    #[command(flatten)]
    read: ReadFlags,
}

impl Explain {
    pub fn run(self) -> Outcome {
        let (snapshot, offset) = self.at.open()?;
        match snapshot.hover(offset, &Cancel::default())? {
            Some(hover) => write!(io::stdout(), "{}", terminal::harmless(&hover.to_string()))?,
            None => {
                terminal::note(&format!("{}: nothing is known about this place", self.at.place))
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl PlaceInFile {
    /// The file, and the offset of the place in it.
    pub fn open(&self) -> Result<(Snapshot, u32), Failure> {
        let (path, position) = parse_place(&self.place).ok_or_else(|| {
            Failure::new(format!("{}: expected FILE:LINE:COLUMN, counted from 1", self.place))
        })?;
        let snapshot = self.read.reader()?.open(path)?;
        let source = snapshot.source();
        if position.line >= source.line_count() {
            return Err(Failure::in_file(path, format!("there is no line {}", position.line + 1)));
        }
        let offset = source.offset(position, Encoding::Characters);
        Ok((snapshot, offset))
    }
}

fn parse_place(place: &str) -> Option<(&Path, Position)> {
    let mut parts = place.rsplitn(3, ':');
    let mut number = || Some(parts.next()?.parse::<NonZeroU32>().ok()?.get() - 1);
    let (column, line) = (number()?, number()?);
    Some((Path::new(parts.next()?), Position { line, column }))
}
