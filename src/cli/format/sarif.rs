use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Located, Region, write_json};
use crate::report::{Code, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_URIS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write(out: &mut impl Write, findings: &[Located]) -> io::Result<()> {
    let rules = Code::ALL.iter().map(|code| {
        json!({
            "id": code.name(),
            "shortDescription": {"text": code.summary()},
            "defaultConfiguration": {"level": level(code.default_severity())},
        })
    });
    let driver = json!({
        "name": "foldlens",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Vec<_>>(),
    });
    let run = json!({
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": findings.iter().map(result).collect::<Vec<_>>(),
    });
    write_json(out, &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn result(found: &Located) -> Value {
    let related = found.reasons.iter().enumerate().map(|(id, (region, text))| {
        json!({"id": id, "physicalLocation": location(found, *region), "message": message(text)})
    });
    json!({
        "ruleId": found.code.name(),
        "level": level(found.severity),
        "message": message(&found.message),
        "locations": [{"physicalLocation": location(found, found.region)}],
        "relatedLocations": related.collect::<Vec<_>>(),
    })
}

/// In SARIF's plain text, braces are placeholders and `[text](target)` is a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    let may_link = text.contains("](");
    json!({"text": if may_link { text.replace('[', "\\[").replace(']', "\\]") } else { text }})
}

fn location(found: &Located, region: Region) -> Value {
    let scheme = if Path::new(&*found.path).is_absolute() { "file://" } else { "" };
    json!({
        "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(&found.path, ESCAPED_IN_URIS))},
        "region": {
            "startLine": region.line,
            "startColumn": region.column,
            "endLine": region.end_line,
            "endColumn": region.end_column,
        },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information | Severity::Hint => "note",
    }
}
