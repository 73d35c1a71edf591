use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;
use std::process::ExitCode;

use clap::Args;

use super::arguments::ReadFlags;
use super::failure::{Failure, Outcome};
use super::terminal;
use crate::analysis::Cancel;
use crate::text::{Encoding, Position};

/// Print the hover for a place in a file
#[derive(Args)]
pub struct Explain {
    /// The place; lines and columns count characters from 1
    #[arg(value_name = "FILE:LINE:COLUMN", allow_hyphen_values = true)]
    place: String,

    #[command(flatten)]
    read: ReadFlags,
}

impl Explain {
    pub fn run(self) -> Outcome {
        let (path, position) = parse_place(&self.place).ok_or_else(|| {
            Failure::new(format!("{}: expected FILE:LINE:COLUMN, counted from 1", self.place))
        })?;
        let snapshot = self.read.reader()?.open(path)?;
        let source = snapshot.source();
        if position.line >= source.line_count() {
            return Err(Failure::in_file(path, format!("there is no line {}", position.line + 1)));
        }
        match snapshot.hover(source.offset(position, Encoding::Characters), &Cancel::default())? {
            Some(hover) => write!(io::stdout(), "{}", terminal::harmless(&hover.to_string()))?,
            None => terminal::note(&format!("{}: nothing is known about this place", self.place)),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn parse_place(place: &str) -> Option<(&Path, Position)> {
    let mut parts = place.rsplitn(3, ':');
    let mut number = || Some(parts.next()?.parse::<NonZeroU32>().ok()?.get() - 1);
    let (column, line) = (number()?, number()?);
    Some((Path::new(parts.next()?), Position { line, column }))
}
