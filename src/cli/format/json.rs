use std::io::{self, Write};

use serde::Serialize;

use super::{Located, Region, write_json};
use crate::report::SourcePlace;

#[derive(Serialize)]
pub(super) struct Finding<'a> {
    path: &'a str,
    #[serde(flatten)]
    region: Region,
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    fixable: bool,
    reasons: Vec<Reason<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    source: Vec<Place<'a>>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    directory: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
}

impl<'a> Place<'a> {
    fn new(SourcePlace { file, directory, line, column, name }: &'a SourcePlace) -> Self {
        let (directory, name) = (directory.as_deref(), name.as_deref());
        Self { file, directory, line: *line, column: *column, name }
    }
}

#[derive(Serialize)]
struct Reason<'a> {
    #[serde(flatten)]
    region: Region,
    message: &'a str,
}

impl<'a> Finding<'a> {
    pub fn new(found: &'a Located) -> Self {
        Self {
            path: &found.path,
            region: found.region,
            severity: found.severity.name(),
            code: found.code.name(),
            message: &found.message,
            fixable: found.fix.is_some(),
            reasons: found
                .reasons
                .iter()
                .map(|(at, message)| Reason { region: *at, message })
                .collect(),
            function: found.provenance.function.as_deref(),
            source: found.provenance.places.iter().map(Place::new).collect(),
        }
    }
}

pub fn write(out: &mut impl Write, findings: &[Located]) -> io::Result<()> {
    write_json(out, &findings.iter().map(Finding::new).collect::<Vec<_>>())
}
