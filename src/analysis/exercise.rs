//! What must hold for any text at all. The fuzzers drive this, and so do quick seeded tests.

use std::sync::Arc;

use super::{Cancel, Diagnostic, Document, LanguageId, Settings, Snapshot};
use crate::prove::Budget;
use crate::report::{Code, Outline};
use crate::text::{Span, apply_edits};

fn open(language: LanguageId, text: &str) -> Document {
    Document::new(language, text.to_owned(), Arc::new(Settings::default()))
}

fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let found = snapshot.diagnostics(&Cancel::default(), &|_, _| {}).expect("nothing cancels");
    assert!(found.iter().all(|found| found.code != Code::Internal), "{found:?}");
    found
}

fn syntax_errors(snapshot: &Snapshot) -> usize {
    diagnostics(snapshot).iter().filter(|found| found.code.is_unreadable()).count()
}

/// No feature panics, every span lies in the text, and fixing keeps the syntax and settles.
pub fn every_feature(language: LanguageId, text: &str) {
    let (snapshot, never) = (open(language, text).snapshot(), Cancel::default());
    let check = |span: Span| assert!(text.get(span.range()).is_some(), "{span:?} is no span");
    let whole = Span::from(0..text.len());

    for found in diagnostics(&snapshot) {
        check(found.span);
        found.reasons.iter().for_each(|&(span, _)| check(span));
    }
    let tokens = snapshot.tokens(whole);
    tokens.iter().for_each(|token| check(token.span));
    assert!(tokens.is_sorted_by(|a, b| a.span.end <= b.span.start), "tokens overlap");
    snapshot.folds().into_iter().for_each(check);
    snapshot.outline().iter().for_each(|entry| check_outline(entry, whole));
    snapshot
        .hints(whole, &never)
        .into_iter()
        .flatten()
        .for_each(|hint| check(Span::at(hint.offset)));
    snapshot.facts();

    for offset in tokens.iter().step_by(tokens.len() / 12 + 1).map(|token| token.span.start) {
        snapshot.hover(offset, &never).into_iter().flatten().for_each(|hover| check(hover.span));
        snapshot.references(offset).iter().for_each(|reference| check(reference.span));
        check(snapshot.completions(offset).typed);
        if let Ok(edits) = snapshot.rename(offset, "renamed") {
            apply_edits(text, &edits);
        }
    }

    let errors = syntax_errors(&snapshot);
    for fix in snapshot.quick_fixes(whole, &never).into_iter().flatten().take(4) {
        let after = open(language, &apply_edits(text, &fix.edits)).snapshot();
        assert!(syntax_errors(&after) <= errors, "`{}` breaks the syntax", fix.title);
    }
    let fixed = apply_edits(text, &snapshot.fix_all(&never).expect("nothing cancels"));
    let left = diagnostics(&open(language, &fixed).snapshot());
    assert!(left.iter().all(|found| found.fix.is_none()), "still fixable: {left:?}\n{fixed}");
}

fn check_outline(entry: &Outline, parent: Span) {
    assert!(parent.encloses(entry.span) && entry.span.encloses(entry.name_span), "{entry:?}");
    entry.children.iter().for_each(|child| check_outline(child, entry.span));
}

/// After each edit the results equal those of a fresh start. An edit is a place, how many bytes
/// go, and what comes; places wrap around. Returns the last text.
pub fn edits(language: LanguageId, text: &str, edits: &[(u16, u8, &str)]) -> String {
    let mut document = open(language, text);
    let mut settings = Arc::new(Settings::default());
    let is_fresh = |edited: &Snapshot, settings: &Arc<Settings>| {
        let text = edited.source().text();
        let fresh = Document::new(language, text.to_owned(), Arc::clone(settings)).snapshot();
        let starts =
            |snapshot: &Snapshot| with_version!(snapshot, version => version.starts.clone());
        assert_eq!(starts(edited), starts(&fresh), "items differ in\n{text}");
        assert_eq!(diagnostics(edited), diagnostics(&fresh), "findings differ in\n{text}");
    };
    diagnostics(&document.snapshot());
    for &(place, removed, new) in edits {
        // A request may still hold the last version, and be answered after the edit.
        let held = (place % 3 == 0).then(|| (document.snapshot(), Arc::clone(&settings)));
        let text = document.source().text();
        let start = text.floor_char_boundary(usize::from(place) % (text.len() + 1));
        let end = text.floor_char_boundary(start + usize::from(removed));
        document.edit(Span::from(start..end), new);
        if place % 7 == 0 {
            let budget = Budget::percent(u32::from(place % 2) * Budget::DEFAULT_PERCENT);
            settings = Arc::new(Settings { budget, ..Settings::default() });
            document.set_settings(Arc::clone(&settings));
        }
        held.iter().for_each(|(snapshot, settings)| is_fresh(snapshot, settings));
        // While someone types, edits pile up unread, or their analyses are cancelled.
        match place % 4 {
            0 => {}
            1 => {
                let cancel = Cancel::default();
                let _ = document.snapshot().diagnostics(&cancel, &|_, _| cancel.cancel());
            }
            _ => is_fresh(&document.snapshot(), &settings),
        }
    }
    is_fresh(&document.snapshot(), &settings);
    document.source().text().to_owned()
}
