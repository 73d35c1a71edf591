use std::io::{self, Write};

use serde::Serialize;

use super::{Located, Region, write_json};

#[derive(Serialize)]
struct Finding<'a> {
    path: &'a str,
    #[serde(flatten)]
    region: Region,
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    fixable: bool,
    reasons: Vec<Reason<'a>>,
}

#[derive(Serialize)]
struct Reason<'a> {
    #[serde(flatten)]
    region: Region,
    message: &'a str,
}

pub fn write(out: &mut impl Write, findings: &[Located]) -> io::Result<()> {
    let rows = findings.iter().map(|found| Finding {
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
    });
    write_json(out, &rows.collect::<Vec<_>>())
}
