use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Located, Region, write_json};
use crate::report::{Code, Severity, SourcePlace};
use crate::server::plain;
use crate::text::demangled;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ESCAPED_IN_URIS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Its section on each code is that rule's help.
const MANUAL: &str = include_str!("../../../docs/codes.md");

pub fn write(out: &mut impl Write, findings: &[Located]) -> io::Result<()> {
    let rules = Code::ALL.iter().map(|code| {
        let help = help(*code);
        let paragraph = help.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        let lines: Vec<_> = help.lines().filter(|line| !line.starts_with("```")).collect();
        json!({
            "id": code.name(),
            "shortDescription": message(code.summary()),
            "fullDescription": message(&paragraph),
            "help": {"text": message(&lines.join("\n"))["text"], "markdown": literal_braces(&help)},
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

/// The code's section of the manual, after its severity, and without links into other pages.
fn help(code: Code) -> String {
    let manual = MANUAL.replace('\r', "");
    let section =
        manual.split("\n## ").find_map(|it| it.strip_prefix(&format!("`{}`\n", code.name())));
    let mut rest =
        section.and_then(|it| it.split_once(". ")).map_or(code.summary(), |it| it.1.trim());
    let mut help = String::new();
    while let Some((before, link)) = rest.split_once("](")
        && let Some((before, words)) = before.rsplit_once('[')
        && let Some((target, after)) = link.split_once(')')
        && (target.contains(".md") || target.starts_with('#'))
    {
        help.extend([before, words]);
        rest = after;
    }
    help + rest
}

fn literal_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn result(found: &Located) -> Value {
    let related = found.reasons.iter().enumerate().map(|(id, (region, text))| {
        json!({"id": id, "physicalLocation": location(found, *region), "message": message(text)})
    });
    let places = &found.provenance.places;
    let sources = SourcePlace::lines(places).zip(places).enumerate();
    let sources = sources.filter_map(|(depth, (text, place))| {
        let (id, location) = (found.reasons.len() + depth, source_location(place)?);
        let text = if depth == 0 { format!("compiled from {text}") } else { text };
        Some(json!({"id": id, "physicalLocation": location, "message": message(&text)}))
    });
    let mut own = json!({"physicalLocation": location(found, found.region)});
    if let Some(symbol) = &found.provenance.function {
        let name = demangled(symbol).unwrap_or_else(|| symbol.clone());
        own["logicalLocations"] =
            json!([{"name": name, "decoratedName": symbol, "kind": "function"}]);
    }
    json!({
        "ruleId": found.code.name(),
        "level": level(found.severity),
        "message": message(&found.message),
        "locations": [own],
        "relatedLocations": related.chain(sources).collect::<Vec<_>>(),
    })
}

fn source_location(place: &SourcePlace) -> Option<Value> {
    let path = place.path()?;
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    let mut location = json!({"artifactLocation": {"uri": uri(&path, has_drive)}});
    if let Some(line) = place.line {
        location["region"] = json!({"startLine": line, "startColumn": place.column.unwrap_or(1)});
    }
    Some(location)
}

/// In SARIF's plain text, braces are placeholders and `[text](target)` is a link.
fn message(text: &str) -> Value {
    let text = literal_braces(&plain(text));
    let may_link = text.contains("](");
    json!({"text": if may_link { text.replace('[', "\\[").replace(']', "\\]") } else { text }})
}

fn location(found: &Located, region: Region) -> Value {
    json!({
        "artifactLocation": {"uri": uri(&found.path, cfg!(windows))},
        "region": {
            "startLine": region.line,
            "startColumn": region.column,
            "endLine": region.end_line,
            "endColumn": region.end_column,
        },
    })
}

/// A relative path gives a relative reference.
fn uri(path: &str, is_windows: bool) -> String {
    let escaped = |path: &str| utf8_percent_encode(path, ESCAPED_IN_URIS).to_string();
    if !is_windows {
        return format!("{}{}", if path.starts_with('/') { "file://" } else { "" }, escaped(path));
    }
    let path = path.replace('\\', "/").replace("//?/UNC/", "//").replace("//?/", "");
    match path.as_bytes() {
        [drive, b':', b'/', ..] => {
            format!("file:///{}:{}", char::from(*drive), escaped(&path[2..]))
        }
        [b'/', b'/', ..] => format!("file:{}", escaped(&path)),
        _ => escaped(&path),
    }
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information | Severity::Hint => "note",
    }
}

#[cfg(test)]
mod tests {
    use super::uri;

    #[test]
    fn backslashes_and_drives_have_a_meaning_only_on_windows() {
        for (path, on_windows) in [
            (r"C:\my dir\a.ll", "file:///C:/my%20dir/a.ll"),
            (r"\\?\C:\a.ll", "file:///C:/a.ll"),
            (r"\\host\share\a.ll", "file://host/share/a.ll"),
            (r"\\?\UNC\host\share\a.ll", "file://host/share/a.ll"),
            (r"tests\a.ll", "tests/a.ll"),
        ] {
            assert_eq!(uri(path, true), on_windows);
        }
        assert_eq!(uri(r"C:\a.ll", false), "C%3A%5Ca.ll");
        assert_eq!(uri("/my dir/a.ll", false), "file:///my%20dir/a.ll");
    }
}
