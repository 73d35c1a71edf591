use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Message, Origin, Renderer, Snippet};

use super::{Excerpt, Located};
use crate::analysis::parallel;
use crate::cli::terminal::{counted, harmless};
use crate::report::{Provenance, Severity, SourcePlace};
use crate::text::demangled;

/// So many findings are rendered together, and held until they are written.
const BATCH: usize = 2048;

pub fn write(
    out: &mut impl Write,
    renderer: &Renderer,
    findings: &[Located],
    files: usize,
) -> io::Result<()> {
    let render = |found: &Located| render(renderer, found);
    for rendered in findings.chunks(BATCH).flat_map(|batch| parallel::map(batch, render)) {
        writeln!(out, "{rendered}\n")?;
    }
    writeln!(out, "{}", totals(findings, files))
}

pub(super) fn render(renderer: &Renderer, found: &Located) -> String {
    let level = match found.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let Excerpt { text, marked, is_clipped } = &found.excerpt;
    let (path, line) = (harmless(&found.path), found.region.line as usize);
    // One character for another, so that the column stays.
    let shown = |c: char| if c.is_control() && !c.is_ascii() { '¤' } else { c };
    let snippet = Snippet::source(text.chars().map(shown).collect::<String>())
        .line_start(line)
        .annotation(AnnotationKind::Primary.span(marked.clone()));
    // The renderer counts the column from the start of the snippet.
    let (origin, snippet) = match is_clipped {
        true => {
            (Some(Origin::path(path).line(line).char_column(found.region.column as usize)), snippet)
        }
        false => (None, snippet.path(path)),
    };
    let reasons = found.reasons.iter().map(|(region, text)| {
        Level::NOTE.message(format!("{} (line {})", harmless(text), region.line))
    });
    let fix = found.fix.iter().map(|title| Level::HELP.with_name("fix").message(harmless(title)));
    let title = level.primary_title(harmless(&found.message)).id(found.code.name());
    let provenance = provenance(&found.provenance);
    let place = Group::with_title(title).elements(origin).element(snippet);
    renderer.render(&[place.elements(provenance).elements(reasons).elements(fix)])
}

fn provenance(Provenance { function, places }: &Provenance) -> impl Iterator<Item = Message<'_>> {
    let function = function.as_ref().map(|name| demangled(name).unwrap_or_else(|| name.clone()));
    let places = SourcePlace::lines(places).reduce(|above, line| above + "\n" + &line);
    [("function", function), ("source", places)].into_iter().filter_map(|(label, text)| {
        Some(Level::NOTE.with_name(label).message(harmless(&text?).into_owned()))
    })
}

pub(super) fn totals(findings: &[Located], files: usize) -> String {
    let files = counted(files, "file");
    let kinds = Severity::ALL.into_iter().rev().filter_map(|severity| {
        let count = findings.iter().filter(|found| found.severity == severity).count();
        let noun = if severity == Severity::Information { "note" } else { severity.name() };
        (count > 0).then(|| counted(count, noun))
    });
    let kinds = kinds.collect::<Vec<_>>().join(", ");
    match findings.iter().filter(|found| found.fix.is_some()).count() {
        _ if findings.is_empty() => format!("No findings in {files}."),
        0 => format!("{kinds} in {files}."),
        fixable => format!("{kinds} in {files}; `foldlens fix` can fix {fixable}."),
    }
}
