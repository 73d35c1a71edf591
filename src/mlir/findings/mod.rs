//! What is worth telling about an item, with its fixes and inlay hints.

mod aliases;
mod alone;
mod undefined;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use alone::simplified;

use super::Context;
use super::body::Body;
use super::fix::Fix;
use crate::language::Analysis;
use crate::report::Fact;

struct Finder<'a> {
    body: &'a Arc<Body>,
    context: &'a Context<'a>,
    analysis: Analysis<Fix>,
    /// The starts of the results and sets that have a finding in context, which says more.
    covered: FxHashSet<u32>,
}

pub fn analyse(body: &Arc<Body>, context: &Context<'_>) -> Analysis<Fix> {
    let mut finder =
        Finder { body, context, analysis: Analysis::default(), covered: FxHashSet::default() };
    for error in body.errors.iter().filter(|error| !error.code.is_unreadable()) {
        finder.analysis.report(error.clone());
    }
    if body.is_readable() {
        finder.names();
    }
    for written in &body.written {
        finder.alone(written);
        finder.duplicate_alias(written);
    }
    finder.analysis.entries.sort_by_key(|entry| entry.finding.span.start);
    finder.analysis
}

pub fn decided_compares(_: &Arc<Body>, _: &Context<'_>) -> Vec<Fact> {
    Vec::new()
}

/// An expression as a message quotes it.
fn quoted(text: &str) -> String {
    super::names::shorten(text.split_whitespace().collect::<Vec<_>>().join(" "), false)
}
