//! The outline, the folds and the tokens of a whole document.

use rustc_hash::FxHashMap;

use super::version::Version;
use super::{Snapshot, log, parallel};
use crate::language::Language;
use crate::report::{Outline, Scope, Symbol, SymbolKind, Token, TokenKind};
use crate::text::{Span, demangled};

impl Snapshot {
    /// With mangled names demangled, and in a log with one entry for each dump.
    pub fn outline(&self) -> Vec<Outline> {
        let mut entries = self.written_outline();
        if self.is_log() {
            entries = by_pass(self.source().text(), entries);
        }
        entries.iter_mut().for_each(demangle);
        entries
    }

    /// What the text defines, by the names that it uses.
    pub(super) fn written_outline(&self) -> Vec<Outline> {
        with_version!(self, version => outline(version))
    }

    /// In order of their starts. A span may lie within one line.
    pub fn folds(&self) -> Vec<Span> {
        let mut folds = with_version!(self, version => folds(version));
        if self.is_log() {
            folds.extend(log::spans(self.source().text()).into_iter().map(|(_, span)| span));
        }
        folds.sort_unstable();
        folds
    }

    /// The tokens that meet `span`, in order. A token may cover several lines.
    pub fn tokens(&self, span: Span) -> Vec<Token> {
        with_version!(self, version => tokens(version, span))
    }
}

/// For each item that opens a scope: its index, that of the scope's last item, and where it ends.
fn wrappers<L: Language>(version: &Version<L>) -> FxHashMap<usize, (usize, u32)> {
    let end_of =
        |index: usize| version.starts[index] + version.items[index].text.trim_end().len() as u32;
    let closed = version.index().wrappers().filter_map(|(first, last)| Some((first, last?)));
    closed.map(|(first, last)| (first, (last, end_of(last)))).collect()
}

fn outline<L: Language>(version: &Version<L>) -> Vec<Outline> {
    let wrappers = wrappers(version);
    let mut top = Vec::new();
    // The wrappers that are open, each with the index of its last item.
    let mut open: Vec<(Outline, usize)> = Vec::new();
    for (index, item) in version.items.iter().enumerate() {
        let mut entries = L::outline(item.tree());
        entries.iter_mut().for_each(|entry| shift(entry, version.starts[index]));
        let wrapper = wrappers.get(&index).and_then(|&(last, end)| {
            let mut entry = entries.pop()?;
            entry.span.end = entry.span.end.max(end);
            Some((entry, last))
        });
        open.last_mut().map_or(&mut top, |(parent, _)| &mut parent.children).extend(entries);
        open.extend(wrapper);
        if let Some((done, _)) = open.pop_if(|(_, last)| *last == index) {
            open.last_mut().map_or(&mut top, |(parent, _)| &mut parent.children).push(done);
        }
    }
    top
}

/// Puts the entries of each dump under its pass.
fn by_pass(text: &str, entries: Vec<Outline>) -> Vec<Outline> {
    let dumps = log::dumps(text, &entries);
    let (mut entries, mut grouped) = (entries.into_iter().peekable(), Vec::new());
    for dump in dumps {
        let mut before = |end: u32| -> Vec<Outline> {
            std::iter::from_fn(|| entries.next_if(|entry| entry.name_span.start < end)).collect()
        };
        grouped.extend(before(dump.span.start));
        let children = before(dump.span.end);
        grouped.push(Outline {
            name: dump.title(),
            detail: dump.outcome(),
            kind: SymbolKind::Module,
            span: children.iter().fold(dump.span, |span, child| span.join(child.span)),
            name_span: dump.banner.span,
            children,
        });
    }
    grouped.extend(entries);
    grouped
}

/// The symbol as written becomes the detail.
fn demangle(entry: &mut Outline) {
    if let Some(name) = demangled(&entry.name) {
        entry.detail = std::mem::replace(&mut entry.name, name);
    }
    entry.children.iter_mut().for_each(demangle);
}

fn shift(entry: &mut Outline, by: u32) {
    entry.span = entry.span.shifted(by);
    entry.name_span = entry.name_span.shifted(by);
    entry.children.iter_mut().for_each(|child| shift(child, by));
}

fn folds<L: Language>(version: &Version<L>) -> Vec<Span> {
    let of_wrappers = wrappers(version).into_iter().map(|(first, (_, end))| {
        let tokens = L::tokens(version.items[first].tree());
        let code = tokens.iter().find(|token| token.kind != TokenKind::Comment);
        Span::new(version.starts[first] + code.map_or(0, |token| token.span.start), end)
    });
    let of_items = version.items.iter().zip(&version.starts).flat_map(|(item, &start)| {
        L::folds(item.tree()).into_iter().map(move |span| span.shifted(start))
    });
    of_wrappers.chain(of_items).collect()
}

fn tokens<L: Language>(version: &Version<L>, span: Span) -> Vec<Token> {
    let of_item = |&index: &usize| {
        let tree = version.items[index].tree();
        let (names, start) = (L::outer_names(tree), version.starts[index]);
        let kinds: Vec<_> =
            names.symbols.iter().map(|symbol| kind(version, index, symbol)).collect();
        let kind_at: FxHashMap<Span, SymbolKind> = names
            .occurrences
            .iter()
            .map(|found| (found.span, kinds[found.symbol as usize]))
            .collect();
        let mut tokens = L::tokens_meeting(tree, span.relative_to(start));
        for token in &mut tokens {
            if let Some(&kind) = kind_at.get(&token.span).filter(|&&k| k != SymbolKind::Constant) {
                token.kind = TokenKind::Name(kind);
            }
            token.span = token.span.shifted(start);
        }
        tokens
    };
    parallel::map(&version.items_meeting(span).collect::<Vec<_>>(), of_item).concat()
}

/// A use of `@name` does not say whether it is a function; its definition does.
fn kind<L: Language>(version: &Version<L>, user: usize, symbol: &Symbol) -> SymbolKind {
    let defined = || {
        let definer = &version.items[version.index().resolve(user, &symbol.name)?];
        definer.exported().iter().find(|other| other.name == symbol.name)
    };
    match symbol.scope {
        Scope::Module => defined().unwrap_or(symbol).kind,
        Scope::Local(_) => symbol.kind,
    }
}
