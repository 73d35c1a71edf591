//! The names and words that fit a place, and the function that is being called there.

use rustc_hash::FxHashSet;

use super::version::Version;
use super::view::View;
use super::{Cancel, Snapshot, parallel};
use crate::language::{Context, Language};
use crate::report::{Callee, Fitting, Scope, Symbol, SymbolKind, Token, TokenKind, Word};
use crate::text::Span;

const SIGILS: [char; 6] = ['%', '@', '#', '!', '^', '$'];

#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// What is typed so far, sigil included; a chosen name replaces it.
    pub typed: Span,
    /// Local names first.
    pub symbols: Vec<Symbol>,
    pub words: Vec<Word>,
}

impl Snapshot {
    pub fn completions(&self, offset: u32) -> Completions {
        with_version!(self, version => completions(version, offset)).unwrap_or_default()
    }

    pub fn callee(&self, offset: u32) -> Option<Callee> {
        with_version!(self, version => callee(version, offset))
    }
}

fn callee<L: Language>(version: &Version<L>, offset: u32) -> Option<Callee> {
    let (item, never) = (version.item_at(offset)?, Cancel::default());
    let view = View::new(version, &never);
    L::callee(version.items[item].tree(), &Context::new(&view, item), offset - version.starts[item])
}

fn completions<L: Language>(version: &Version<L>, offset: u32) -> Option<Completions> {
    let item = version.item_at(offset)?;
    let (tree, start) = (version.items[item].tree(), version.starts[item]);
    let at = offset - start;
    let is_prose = |token: &Token| match token.kind {
        TokenKind::Comment => token.span.start < at && at <= token.span.end,
        TokenKind::String => token.span.start < at && at < token.span.end,
        _ => false,
    };
    if L::tokens_meeting(tree, Span::at(at)).iter().any(is_prose) {
        return None;
    }
    let before = &version.source.text()[..offset as usize];
    let word = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.-".contains(c));
    let sigil = word.chars().next_back().filter(|last| SIGILS.contains(last));
    let typed = Span::from(word.len() - usize::from(sigil.is_some())..before.len());
    let never = Cancel::default();
    let view = View::new(version, &never);
    let Fitting { mut words, names: fits_place } =
        L::fitting(tree, &Context::new(&view, item), typed.start.saturating_sub(start));
    let fits = |symbol: &Symbol| match sigil {
        _ if !fits_place(symbol) => false,
        Some(sigil) => symbol.name.starts_with(sigil),
        // Debug information has tens of thousands of nodes.
        None => symbol.kind != SymbolKind::Metadata,
    };

    let names = L::names(tree);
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
        .filter(|symbol| fits(symbol) && offered.insert(&*symbol.name))
        .cloned()
        .collect();
    words.retain(|word| {
        sigil.is_none_or(|it| word.text.starts_with(it)) && !offered.contains(&*word.text)
    });
    Some(Completions { typed, symbols, words })
}
