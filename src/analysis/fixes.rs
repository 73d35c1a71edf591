//! One fix, or all of them until none is left.

use similar::{DiffTag, TextDiff};

use super::diagnostics::Grader;
use super::item::Item;
use super::job::cancellable;
use super::version::Version;
use super::view::{Analysed, View};
use super::{Cancel, Cancelled, Diagnostic, Snapshot};
use crate::language::Language;
use crate::report::{Finding, Repair, Severity};
use crate::text::{Edit, Span, apply_edits};

/// Making a fix's edits takes a pass over its item, and no menu shows more than this.
const MOST_QUICK_FIXES: usize = 64;

/// Every fix makes the text simpler, so only a bug could reach this.
const MOST_ROUNDS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuickFix {
    pub title: String,
    pub diagnostic: Diagnostic,
    pub edits: Vec<Edit>,
    /// Else it is a `Repair`, which only guesses.
    pub is_proved: bool,
}

impl Snapshot {
    /// The fixes of the diagnostics that meet `span`.
    pub fn quick_fixes(&self, span: Span, cancel: &Cancel) -> Result<Vec<QuickFix>, Cancelled> {
        with_version!(self, version => cancellable(cancel, || quick_fixes(&View::new(version, cancel), span)))
    }

    /// The text with every fix applied, until none is left.
    pub fn fixed(&self, cancel: &Cancel) -> Result<String, Cancelled> {
        with_version!(self, version => cancellable(cancel, || fixed(version, cancel)))
    }

    /// The edits that give the text of `fixed`. They leave other lines alone, and so the cursor.
    pub fn fix_all(&self, cancel: &Cancel) -> Result<Vec<Edit>, Cancelled> {
        Ok(line_edits(self.source().text(), &self.fixed(cancel)?))
    }
}

fn quick_fixes<L: Language>(view: &View<'_, L>, span: Span) -> Vec<QuickFix> {
    let grader = Grader::new(view);
    let items = view.version.items_meeting(span);
    let analyses = view.analyses(items.clone(), &|_, _| {});
    let entries = items
        .clone()
        .zip(&analyses)
        .flat_map(|(i, found)| found.entries.iter().map(move |e| (i, e)));
    let errors = items.flat_map(|i| view.index.items[i].summary.errors.iter().map(move |e| (i, e)));
    let repairs = (errors.chain(entries.clone().map(|(index, entry)| (index, &entry.finding))))
        .filter(|(index, finding)| finding.span.shifted(view.version.starts[*index]).meets(span))
        .filter_map(|(index, finding)| repair(view, &grader, index, finding));
    entries
        .filter(|(index, entry)| {
            !entry.is_quiet && entry.finding.span.shifted(view.version.starts[*index]).meets(span)
        })
        .filter_map(|(index, entry)| {
            let (title, fix) = grader.fix(index, entry)?;
            let diagnostic = grader.diagnostic(index, &entry.finding, Some(title))?;
            let title = title.clone();
            let mut edits = L::edits(view, &[(index, fix)]);
            edits.sort_by_key(|edit| edit.span);
            (!edits.is_empty()).then_some(QuickFix { title, diagnostic, edits, is_proved: true })
        })
        .chain(repairs)
        .take(MOST_QUICK_FIXES)
        .collect()
}

fn repair<L: Language>(
    view: &View<'_, L>,
    grader: &Grader<'_, L>,
    index: usize,
    finding: &Finding,
) -> Option<QuickFix> {
    let (repair, diagnostic) = (finding.repair?, grader.diagnostic(index, finding, None)?);
    let mut edits = match repair {
        Repair::Respell(word) => vec![Edit::replace(diagnostic.span, word)],
        Repair::Renumber => L::renumber(view, index),
    };
    edits.sort_by_key(|edit| edit.span);
    let is_useful = !edits.is_empty() && !adds_syntax_error(view.version, index, &edits);
    is_useful.then(|| QuickFix { title: repair.title(), diagnostic, edits, is_proved: false })
}

/// The nearest word is a poor guess if the rest of its line does not go with it.
fn adds_syntax_error<L: Language>(version: &Version<L>, index: usize, edits: &[Edit]) -> bool {
    let count =
        |item: &Item<L>| item.summary().errors.iter().filter(|e| e.code.is_unreadable()).count();
    let (item, start) = (&version.items[index], version.starts[index]);
    let extent = Span::from(0..item.text.len()).shifted(start);
    let inside = edits.iter().filter(|edit| extent.encloses(edit.span)).map(|edit| {
        Edit::replace(Span::new(edit.span.start - start, edit.span.end - start), &edit.text)
    });
    let after = apply_edits(&item.text, &inside.collect::<Vec<_>>());
    count(&Item::new(&after, item.state, &item.conventions)) > count(item)
}

fn fixed<L: Language>(original: &Version<L>, cancel: &Cancel) -> String {
    let mut version = original.clone();
    let mut accepted = (version.source.text().to_owned(), usize::MAX);
    for _ in 0..MOST_ROUNDS {
        let view = View::new(&version, cancel);
        let analyses = view.findings(&|_, _| {});
        // The checker has read each edit back alone. This reads them all together, in their place.
        let errors = error_count(&view, &analyses);
        if errors > accepted.1 {
            tracing::error!("a fix would add an error, so fixing stopped early");
            return accepted.0;
        }
        accepted = (version.source.text().to_owned(), errors);
        let after = apply_edits(&accepted.0, &round_of_edits(&view, &analyses));
        if after == accepted.0 {
            return after;
        }
        version.edit(Span::from(0..accepted.0.len()), &after);
    }
    tracing::error!("the fixes did not settle in {MOST_ROUNDS} rounds");
    accepted.0
}

/// Errors count whatever the settings say of them.
fn error_count<L: Language>(view: &View<'_, L>, analyses: &[(usize, Analysed<L>)]) -> usize {
    let entries = analyses.iter().flat_map(|(_, analysis)| &analysis.entries);
    let errors = entries.filter(|entry| entry.finding.code.default_severity() == Severity::Error);
    view.version.unreadable().count() + errors.count()
}

fn round_of_edits<L: Language>(view: &View<'_, L>, analyses: &[(usize, Analysed<L>)]) -> Vec<Edit> {
    let grader = Grader::new(view);
    let mut fixes = Vec::new();
    for &(index, ref analysis) in analyses {
        let wanted =
            analysis.entries.iter().filter(|e| grader.severity(index, &e.finding).is_some());
        fixes.extend(wanted.filter_map(|entry| Some((index, &grader.fix(index, entry)?.1))));
    }
    if fixes.is_empty() { Vec::new() } else { L::edits(view, &fixes) }
}

fn line_edits(before: &str, after: &str) -> Vec<Edit> {
    let diff = TextDiff::from_lines(before, after);
    let bytes = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let (mut old_at, mut new_at, mut edits) = (0, 0, Vec::new());
    for operation in diff.ops() {
        let (tag, old, new) = operation.as_tag_tuple();
        let old_end = old_at + bytes(&diff.old_slices()[old]);
        let new_end = new_at + bytes(&diff.new_slices()[new]);
        if tag != DiffTag::Equal {
            edits.push(Edit::replace(Span::from(old_at..old_end), &after[new_at..new_end]));
        }
        (old_at, new_at) = (old_end, new_end);
    }
    edits
}
