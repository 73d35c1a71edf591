use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::failure::{Failure, Outcome};
use super::format::write_json;
use super::input;
use super::terminal::harmless;
use crate::analysis::log::{Change, DiffLine, Dump, FunctionDump, Moment, bare_name};
use crate::analysis::{Document, LanguageId};
use crate::text::{Source, Span, is_called};

/// The unchanged lines that are shown on each side of a change.
const CONTEXT_LINES: usize = 3;

/// List the dumps in the log of a pass pipeline, and what each pass changed
///
/// A log is what -print-after-all, -print-changed, --mlir-print-ir-after-all or their kin print.
#[derive(Args)]
pub struct Passes {
    /// The log, or - for standard input
    #[arg(value_name = "LOG")]
    file: PathBuf,

    /// How to print the dumps
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// List only the dumps of this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    /// Show the lines that changed, but not those that were only renumbered
    #[arg(long)]
    diff: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One line for each dump
    Text,
    /// One array of dumps
    Json,
}

#[derive(Serialize)]
struct Row<'a> {
    line: u32,
    pass: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'a str>,
    changed: bool,
    compared: bool,
    when: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

impl Passes {
    pub fn run(self) -> Outcome {
        let failure = |cause: &str| Failure::in_file(&self.file, cause);
        let text = input::text(&self.file)?;
        let language = LanguageId::of_log(&text).ok_or_else(|| {
            failure("this is no log, as it has no `IR Dump` banner; make one with -print-after-all or --mlir-print-ir-after-all")
        })?;
        let snapshot = Document::new(language, text, Default::default()).snapshot();
        let mut dumps = snapshot.dumps();
        if let Some(name) = self.function.as_deref().map(bare_name) {
            dumps.retain_mut(|dump| dump.narrow_to(|it| is_called(it, name)));
            if dumps.is_empty() {
                return Err(failure(&format!("no dump has a function `@{name}`")));
            }
        }
        let (source, mut out) = (snapshot.source(), BufWriter::new(io::stdout().lock()));
        match self.format {
            Format::Text => self.write_text(&mut out, source, &dumps)?,
            Format::Json => {
                let rows: Vec<_> = dumps.iter().map(|dump| self.row(source, dump)).collect();
                write_json(&mut out, &rows)?;
            }
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }

    fn row<'a>(&self, source: &Source, dump: &Dump<'a>) -> Row<'a> {
        Row {
            line: line(source, dump.span),
            pass: dump.banner.pass,
            unit: dump.unit(),
            changed: dump.change() == Change::Changed,
            compared: matches!(dump.change(), Change::Changed | Change::Unchanged),
            when: match dump.banner.moment {
                Moment::Start => "start",
                Moment::Before => "before",
                Moment::After => "after",
            },
            diff: self.diff.then(|| differences(source, dump)),
        }
    }

    fn write_text(&self, out: &mut impl Write, source: &Source, dumps: &[Dump]) -> io::Result<()> {
        let width = dumps.last().map_or(0, |last| line(source, last.span).to_string().len());
        for dump in dumps.iter().filter(|dump| !self.diff || dump.change() == Change::Changed) {
            let (line, title) = (line(source, dump.span), dump.title());
            let mut text = format!("{line:>width$}  {title}: {}\n", dump.outcome());
            if self.diff {
                text += &differences(source, dump);
                text += "\n";
            }
            out.write_all(harmless(&text).as_bytes())?;
        }
        Ok(())
    }
}

fn line(source: &Source, span: Span) -> u32 {
    source.line_of(span.start) + 1
}

fn differences(source: &Source, dump: &Dump<'_>) -> String {
    let changed = dump.functions.iter().filter(|function| function.change == Change::Changed);
    let of_function = |function: &FunctionDump<'_>| {
        let since = function.since.map_or(0, |banner| line(source, banner));
        hunks(&format!("{}, since line {since}", function.title()), &function.diff())
    };
    let printed = hunks("as the compiler printed it", &dump.printed_diff(source.text()));
    changed.map(of_function).chain([printed]).collect()
}

fn hunks(heading: &str, lines: &[DiffLine<'_>]) -> String {
    let (mut text, mut was_shown) = (String::new(), false);
    for (index, line) in lines.iter().enumerate() {
        let mut near = lines[index.saturating_sub(CONTEXT_LINES)..=index]
            .iter()
            .chain(lines[index + 1..].iter().take(CONTEXT_LINES));
        let is_shown = near.any(|line| !matches!(line, DiffLine::Kept(_)));
        if is_shown && !was_shown {
            text += &format!("@@ {heading} @@\n");
        }
        was_shown = is_shown;
        let (sign, line) = match *line {
            _ if !is_shown => continue,
            DiffLine::Kept(line) => (" ", line),
            DiffLine::Removed(line) => ("-", line),
            DiffLine::Added(line) => ("+", line),
        };
        text.extend([sign, line, "\n"]);
    }
    text
}
