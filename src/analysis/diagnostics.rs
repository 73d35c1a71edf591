//! Findings as the user gets them: placed, graded by the settings, and silenced by comments.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::item::Item;
use super::job::{cancellable, contained};
use super::view::{Analysed, View};
use super::{Cancel, Cancelled, Snapshot};
use crate::language::{Context, Entry, Language};
use crate::report::{Code, Finding, Hint, Reason, Severity, TokenKind};
use crate::text::Span;
use crate::text::limits::DOCUMENT_BYTES;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub reasons: Vec<(Span, String)>,
    /// The title of its quick fix.
    pub fix: Option<String>,
    pub spares_panic: bool,
    pub in_full: Option<Box<str>>,
}

impl Snapshot {
    /// The complete set, in the order of the text. `progress` hears of items done and items to do.
    pub fn diagnostics(
        &self,
        cancel: &Cancel,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Vec<Diagnostic>, Cancelled> {
        with_version!(self, version => cancellable(cancel, || {
            let view = View::new(version, cancel);
            Grader::new(&view).diagnostics(view.findings(progress))
        }))
    }

    /// The syntax errors, and the findings of the items that are analysed already.
    pub fn diagnostics_so_far(&self) -> Vec<Diagnostic> {
        let never = Cancel::default();
        with_version!(self, version => {
            let view = View::new(version, &never);
            let known = |index| Some((index, view.known_analysis(index)?));
            Grader::new(&view).diagnostics(view.unquiet().into_iter().filter_map(known))
        })
    }

    /// The findings at `offset`. There are none until its item is analysed.
    pub fn known_findings_at(&self, offset: u32) -> Vec<Diagnostic> {
        let never = Cancel::default();
        with_version!(self, version => known_findings_at(&View::new(version, &never), offset))
            .unwrap_or_default()
    }

    /// The inlay hints in `span`, in order.
    pub fn hints(&self, span: Span, cancel: &Cancel) -> Result<Vec<Hint>, Cancelled> {
        with_version!(self, version => cancellable(cancel, || hints(&View::new(version, cancel), span)))
    }
}

fn known_findings_at<L: Language>(view: &View<'_, L>, offset: u32) -> Option<Vec<Diagnostic>> {
    let index = view.version.item_at(offset)?;
    let (analysis, grader) = (view.known_analysis(index)?, Grader::new(view));
    let at = offset - view.version.starts[index];
    let here = analysis.entries.iter().filter(|it| !it.is_quiet && it.finding.span.touches(at));
    Some(here.filter_map(|entry| grader.diagnostic(index, &entry.finding, None)).collect())
}

fn hints<L: Language>(view: &View<'_, L>, span: Span) -> Vec<Hint> {
    let items = view.version.items_meeting(span);
    let grader = Grader::new(view);
    let mut hints = Vec::new();
    for (index, analysis) in items.clone().zip(view.analyses(items, &|_, _| {})) {
        let start = view.version.starts[index];
        let (tree, context) = (view.version.items[index].tree(), Context::new(view, index));
        let dear = contained(|| L::dear_hints(tree, &context, span.relative_to(start)));
        let own = analysis.hints.iter().cloned().chain(dear.unwrap_or_default());
        let placed = own.map(|hint| Hint { offset: hint.offset + start, ..hint });
        hints.extend(placed.filter(|h| span.touches(h.offset) && !grader.is_silenced(h.offset)));
    }
    hints.retain(|hint| !view.version.settings.hidden_hints.contains(&hint.kind));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

/// Decides how loud each finding is.
pub(super) struct Grader<'a, L: Language> {
    view: &'a View<'a, L>,
    is_test: bool,
    is_file_silenced: bool,
    silenced_lines: FxHashSet<u32>,
    /// The items with a syntax error, in order.
    unreadable: Vec<usize>,
}

impl<'a, L: Language> Grader<'a, L> {
    pub fn new(view: &'a View<'a, L>) -> Self {
        let version = view.version;
        let placed = || version.starts.iter().copied();
        let silences_of = |&index: &usize| {
            view.index.items[index].silences.iter().map(move |at| version.starts[index] + at)
        };
        let silences: Vec<u32> = view.index.notable.iter().flat_map(silences_of).collect();
        let first_code = || {
            version.items.iter().zip(placed()).find_map(|(item, start)| {
                let tokens = L::tokens(item.tree());
                Some(start + tokens.iter().find(|t| t.kind != TokenKind::Comment)?.span.start)
            })
        };
        let is_on_top = |&offset: &u32| first_code().is_none_or(|code| offset < code);
        Self {
            view,
            unreadable: version.unreadable().collect(),
            is_test: view.index.has_run_line(),
            is_file_silenced: silences.first().is_some_and(is_on_top),
            silenced_lines: silences.iter().map(|&at| version.source.line_of(at)).collect(),
        }
    }

    fn is_silenced(&self, offset: u32) -> bool {
        self.is_file_silenced
            || !self.silenced_lines.is_empty()
                && self.silenced_lines.contains(&self.view.version.source.line_of(offset))
    }

    /// `None` for a finding of item `index` that the user has turned off.
    pub fn severity(&self, index: usize, finding: &Finding) -> Option<Severity> {
        let version = self.view.version;
        let is_silenced = self.is_silenced(version.starts[index] + finding.span.start);
        version.settings.severity(finding.code, self.is_test).filter(|_| !is_silenced)
    }

    /// The fix of an entry of item `index`, unless a syntax error stands in its way.
    pub fn fix<'e>(&self, index: usize, entry: &'e Entry<L::Fix>) -> Option<&'e (String, L::Fix)> {
        entry.fix.as_ref().filter(|(_, fix)| {
            // Among entangled chunks, a comment may have cut an item in two and hidden its rest.
            let extent = self.view.index.extent(index);
            let is_wide = L::needs_whole_chunk(fix) || extent != self.view.index.chunk(index);
            let touched = if is_wide { extent } else { index..index + 1 };
            let next_unreadable = self.unreadable.partition_point(|&item| item < touched.start);
            self.unreadable.get(next_unreadable).is_none_or(|item| !touched.contains(item))
        })
    }

    pub fn diagnostic(
        &self,
        index: usize,
        finding: &Finding,
        fix: Option<&str>,
    ) -> Option<Diagnostic> {
        let version = self.view.version;
        let place = |reason: &Reason| {
            Some((self.view.locate(index, &reason.place)?, reason.text.to_string()))
        };
        Some(Diagnostic {
            code: finding.code,
            severity: self.severity(index, finding)?,
            span: finding.span.shifted(version.starts[index]),
            message: finding.message.clone(),
            reasons: finding.reasons.iter().filter_map(place).collect(),
            fix: fix.map(str::to_owned),
            spares_panic: finding.spares_panic,
            in_full: finding.in_full.clone(),
        })
    }

    /// How many items come before the first banner of a log and define nothing. They are what the
    /// compiler has printed first, such as its version.
    fn preamble(&self) -> usize {
        let (items, index) = (&self.view.version.items, self.view.index);
        let is_log = items.last().is_some_and(|last| L::is_in_log(last.state));
        let end = if is_log { index.chunk(0).end } else { 0 };
        let is_prose =
            |item: &Arc<Item<L>>| !L::is_in_log(item.state) && item.summary().defines.is_empty();
        if items[..end].iter().all(is_prose) { end } else { 0 }
    }

    fn diagnostics(
        &self,
        analyses: impl IntoIterator<Item = (usize, Analysed<L>)>,
    ) -> Vec<Diagnostic> {
        if self.view.version.is_too_large() {
            return vec![too_large()];
        }
        let mut found = Vec::new();
        let preamble = self.preamble();
        for &index in self.view.index.notable.iter().filter(|&&index| index >= preamble) {
            let errors = &self.view.index.items[index].summary.errors;
            found.extend(errors.iter().filter_map(|error| self.diagnostic(index, error, None)));
        }
        for (index, analysis) in analyses {
            found.extend(analysis.entries.iter().filter(|entry| !entry.is_quiet).filter_map(
                |entry| {
                    let title = self.fix(index, entry).map(|(title, _)| title.as_str());
                    self.diagnostic(index, &entry.finding, title)
                },
            ));
        }
        for (opener, _) in self.view.index.wrappers().filter(|(_, closer)| closer.is_none()) {
            let header = self.view.index.items[opener].summary.interface;
            let unclosed = Finding::new(Code::Syntax, header, "expected `}` to close this module");
            found.extend(self.diagnostic(opener, &unclosed, None));
        }
        found.sort_by_key(|diagnostic| (diagnostic.span, diagnostic.code));
        found
    }
}

fn too_large() -> Diagnostic {
    Diagnostic {
        code: Code::Limit,
        severity: Severity::Error,
        span: Span::at(0),
        message: format!("the file is larger than the limit of {} MiB", DOCUMENT_BYTES >> 20),
        reasons: Vec::new(),
        fix: None,
        spares_panic: false,
        in_full: None,
    }
}
