//! Chooses the fixes that go together in one round, and gives their edits.

mod unused;

use std::collections::BTreeMap;

use super::Mlir;
use super::check::{Chunks, Fix, Reach};
use super::syntax::is_name_byte;
use super::write::Patch;
use crate::language::Module;
use crate::prove::checkpoint;
use crate::text::{Edit, Span, keep_tokens_apart};

/// The parts of the document that this round's fixes have taken: each start with its end.
#[derive(Default)]
struct Claims(BTreeMap<u32, u32>);

impl Claims {
    /// Takes all of the spans, or none.
    fn take(&mut self, spans: impl Iterator<Item = Span> + Clone) -> bool {
        let is_free = |span: Span| {
            self.0.range(..span.end).next_back().is_none_or(|(_, &end)| end <= span.start)
        };
        let is_taken = spans.clone().all(is_free);
        self.0.extend(spans.filter(|_| is_taken).map(|span| (span.start, span.end)));
        is_taken
    }
}

pub fn edits(module: &dyn Module<Mlir>, fixes: &[(usize, &Fix)]) -> Vec<Edit> {
    let mut edits = of_one_turn(module, fixes);
    edits.sort_by_key(|edit| edit.span);
    keep_tokens_apart(module.text(), edits, is_name_byte)
}

/// Changes to types, merges of aliases and all other fixes take turns. A merge gives an alias new
/// uses, which the other checks have not seen, and a local fix may remove text that the others edit.
fn of_one_turn(module: &dyn Module<Mlir>, fixes: &[(usize, &Fix)]) -> Vec<Edit> {
    let mut chunks = Chunks::new(module);
    for is_merge in [false, true] {
        let is_due = |fix: &Fix| fix.reach() == Reach::Chunk && fix.is_merge() == is_merge;
        let (mut claims, mut edits) = (Claims::default(), Vec::new());
        for &(index, fix) in fixes.iter().filter(|(_, fix)| is_due(fix)) {
            checkpoint();
            let own = chunks.edits(index, fix).unwrap_or_default();
            if claims.take(own.iter().map(|edit| edit.span)) {
                edits.extend(own);
            }
        }
        if !edits.is_empty() {
            return edits;
        }
    }
    let of_item = |fixes: &[(usize, &Fix)]| {
        checkpoint();
        let placed = module.item(fixes[0].0);
        let edits = unused::with_removals(&placed.item.body, &compatible(fixes));
        edits.into_iter().map(move |edit| edit.shifted(placed.start))
    };
    fixes.chunk_by(|a, b| a.0 == b.0).flat_map(of_item).collect()
}

/// The patches of those fixes of one item that need no text of an earlier one.
fn compatible<'f>(fixes: &[(usize, &'f Fix)]) -> Vec<&'f Patch> {
    let mut claims = Claims::default();
    let is_free = |fix: &&Fix| match fix.reach() {
        Reach::Within(span) => claims.take(std::iter::once(span)),
        Reach::Scattered => claims.take(fix.patch().edits.iter().map(|edit| edit.span)),
        Reach::Chunk => false,
    };
    fixes.iter().map(|&(_, fix)| fix).filter(is_free).map(Fix::patch).collect()
}
