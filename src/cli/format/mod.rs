//! The ways in which `check` prints findings, and `graph` its graphs.

pub mod dot;
pub mod json;
pub mod sarif;
pub mod summary;
pub mod text;

use std::io::{self, Write};
use std::iter::zip;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::analysis::{Diagnostic, Snapshot, parallel};
use crate::report::{Code, Provenance, Severity};
use crate::text::{Encoding, Source, Span};

/// A finding with all that printing needs of its file.
pub struct Located {
    pub severity: Severity,
    path: Arc<str>,
    code: Code,
    message: String,
    region: Region,
    reasons: Vec<(Region, String)>,
    fix: Option<String>,
    provenance: Provenance,
    spares_panic: bool,
    in_full: Option<Box<str>>,
    excerpt: Excerpt,
}

/// A finding's first line, or of a long line the part around its start.
struct Excerpt {
    text: String,
    /// The finding's bytes in that text.
    marked: Range<usize>,
    /// Whether the line's start is left out.
    is_clipped: bool,
}

impl Excerpt {
    /// More than a terminal shows, so that only the renderer's own cuts are seen.
    const BYTES_AROUND: usize = 400;

    fn new(source: &Source, span: Span) -> Self {
        let mut line = source.line_span(source.line_of(span.start));
        line.start = line.start.max(source.content_start());
        let [start, end] =
            [span.start, span.end].map(|at| (at.clamp(line.start, line.end) - line.start) as usize);
        let line = &source.text()[line];
        let from = line.floor_char_boundary(start.saturating_sub(Self::BYTES_AROUND));
        let to = line.ceil_char_boundary(start + Self::BYTES_AROUND);
        let marked = start - from..end.min(to) - from;
        Self { text: line[from..to].to_owned(), marked, is_clipped: from > 0 }
    }
}

/// Lines and characters from 1; the end is exclusive.
#[derive(Clone, Copy, Serialize)]
struct Region {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

impl Region {
    fn new(source: &Source, span: Span) -> Self {
        let [start, end] =
            [span.start, span.end].map(|at| source.position(at, Encoding::Characters));
        Self {
            line: start.line + 1,
            column: start.column + 1,
            end_line: end.line + 1,
            end_column: end.column + 1,
        }
    }
}

impl Located {
    pub fn all(path: &Path, snapshot: &Snapshot, diagnostics: Vec<Diagnostic>) -> Vec<Self> {
        let source = snapshot.source();
        let path: Arc<str> = path.to_string_lossy().into();
        let places = parallel::map(&diagnostics, |Diagnostic { span, reasons, .. }| {
            let regions: Vec<Region> = reasons.iter().map(|it| Region::new(source, it.0)).collect();
            (regions, snapshot.provenance(span.start))
        });
        let locate = |(diagnostic, (regions, provenance))| {
            let Diagnostic { code, severity, span, message, reasons, fix, spares_panic, in_full } =
                diagnostic;
            Self {
                severity,
                path: path.clone(),
                code,
                message,
                region: Region::new(source, span),
                reasons: zip(regions, reasons).map(|(region, (_, text))| (region, text)).collect(),
                fix,
                provenance,
                spares_panic,
                in_full,
                excerpt: Excerpt::new(source, span),
            }
        };
        zip(diagnostics, places).map(locate).collect()
    }
}

/// One value on one line.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
