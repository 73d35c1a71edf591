//! The names in scope at a place.

use rustc_hash::FxHashSet;

use super::version::Version;
use super::{Snapshot, parallel};
use crate::language::Language;
use crate::report::{Scope, Symbol, SymbolKind};
use crate::text::Span;

const SIGILS: [char; 6] = ['%', '@', '#', '!', '^', '$'];

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// What is typed so far, sigil included; a chosen name replaces it.
    pub typed: Span,
    /// Local names first.
    pub symbols: Vec<Symbol>,
}

impl Snapshot {
    pub fn completions(&self, offset: u32) -> Completions {
        with_version!(self, version => completions(version, offset)).unwrap_or_default()
    }
}

fn completions<L: Language>(version: &Version<L>, offset: u32) -> Option<Completions> {
    let item = version.item_at(offset)?;
    let before = &version.source.text()[..offset as usize];
    let word = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.-".contains(c));
    let sigil = word.chars().next_back().filter(|last| SIGILS.contains(last));
    let typed = Span::from(word.len() - usize::from(sigil.is_some())..before.len());
    let fits = |symbol: &Symbol| match sigil {
        Some(sigil) => symbol.name.starts_with(sigil),
        // Debug information has tens of thousands of nodes.
        None => symbol.kind != SymbolKind::Metadata,
    };

    let names = L::names(version.items[item].tree());
    let at = offset - version.starts[item];
    let definitions = names.occurrences.iter().filter(|found| found.is_definition);
    let locals = (definitions.filter(|found| !found.span.touches(at) || found.span.is_empty()))
        .map(|found| &names.symbols[found.symbol as usize])
        .filter(|symbol| matches!(symbol.scope, Scope::Local(span) if span.touches(at)));

    let index = version.index();
    let chunk: Vec<usize> = index.chunk(item).collect();
    let visible = parallel::map(&chunk, |&other| {
        let is_seen = |symbol: &&Symbol| index.resolve(item, &symbol.name) == Some(other);
        version.items[other].exported().iter().filter(is_seen).collect::<Vec<_>>()
    });

    let mut offered = FxHashSet::default();
    let symbols = (locals.chain(visible.into_iter().flatten()))
        .filter(|symbol| fits(symbol) && offered.insert(&symbol.name))
        .cloned()
        .collect();
    Some(Completions { typed, symbols })
}
