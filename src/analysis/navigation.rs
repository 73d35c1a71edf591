//! Definition, references and rename, from the names that each language resolves within an item.

use super::version::Version;
use super::view::View;
use super::{Cancel, Snapshot, parallel};
use crate::language::Language;
use crate::report::{Names, Scope, Symbol, SymbolKind};
use crate::text::{Edit, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub span: Span,
    pub is_definition: bool,
}

impl Snapshot {
    pub fn definition(&self, offset: u32) -> Option<Span> {
        with_version!(self, version => Target::at(version, offset)?.definition())
    }

    /// Every occurrence of the name at `offset`, in order, its definition included.
    pub fn references(&self, offset: u32) -> Vec<Reference> {
        with_version!(self, version => Target::at(version, offset).map(|target| target.references()))
            .unwrap_or_default()
    }

    /// The name at `offset`, if it can be renamed; else why not.
    pub fn prepare_rename(&self, offset: u32) -> Result<Span, String> {
        with_version!(self, version => Ok(Target::renamable(version, offset)?.span))
    }

    pub fn rename(&self, offset: u32, typed: &str) -> Result<Vec<Edit>, String> {
        with_version!(self, version => Target::renamable(version, offset)?.rename(typed))
    }
}

/// The symbol under the cursor.
struct Target<'a, L: Language> {
    version: &'a Version<L>,
    item: usize,
    names: Names,
    symbol: usize,
    span: Span,
}

impl<'a, L: Language> Target<'a, L> {
    fn at(version: &'a Version<L>, offset: u32) -> Option<Self> {
        let item = version.item_at(offset)?;
        let start = version.starts[item];
        let names = L::names(version.items[item].tree());
        let offset = offset - start;
        // The innermost one: a global's name may stand inside a constant expression.
        let found = (names.occurrences.iter())
            .filter(|found| !found.span.is_empty() && found.span.touches(offset))
            .min_by_key(|found| (found.span.len(), !found.span.contains(offset)))?;
        let (symbol, span) = (found.symbol as usize, found.span.shifted(start));
        Some(Self { version, item, names, symbol, span })
    }

    fn renamable(version: &'a Version<L>, offset: u32) -> Result<Self, String> {
        let target = Self::at(version, offset).filter(|t| t.symbol().kind != SymbolKind::Constant);
        let target = target.ok_or("there is no name here")?;
        match target.definition() {
            Some(_) => Ok(target),
            None => Err(format!("`{}` is not defined in this file", target.symbol().name)),
        }
    }

    fn symbol(&self) -> &Symbol {
        &self.names.symbols[self.symbol]
    }

    /// The occurrences among the names of an item that sees the symbol, relative to that item.
    fn occurrences(&self, names: &Names) -> Vec<Reference> {
        let symbol = self.symbol();
        let is_same = |index: usize| match symbol.scope {
            Scope::Local(_) => index == self.symbol,
            Scope::Module => {
                let other = &names.symbols[index];
                other.scope == Scope::Module && other.name == symbol.name
            }
        };
        let same = names.occurrences.iter().filter(|found| is_same(found.symbol as usize));
        same.map(|found| Reference { span: found.span, is_definition: found.is_definition })
            .collect()
    }

    /// Runs `work` on each item that sees the symbol, with that item's names.
    fn in_each_item<T: Send>(&self, work: impl Fn(usize, &Names) -> T + Sync) -> Vec<T> {
        let Symbol { name, scope: Scope::Module, .. } = self.symbol() else {
            return vec![work(self.item, &self.names)];
        };
        let index = self.version.index();
        let definer = index.resolve(self.item, name);
        let sees = |&item: &usize| index.resolve(item, name) == definer;
        let items: Vec<usize> = index.chunk(self.item).filter(sees).collect();
        parallel::map(&items, |&item| work(item, &L::names(self.version.items[item].tree())))
    }

    /// The item that defines the symbol.
    fn definer(&self) -> Option<usize> {
        match self.symbol().scope {
            Scope::Local(_) => Some(self.item),
            Scope::Module => self.version.index().resolve(self.item, &self.symbol().name),
        }
    }

    fn definition(&self) -> Option<Span> {
        let item = self.definer()?;
        let elsewhere = (item != self.item).then(|| L::names(self.version.items[item].tree()));
        let all = self.occurrences(elsewhere.as_ref().unwrap_or(&self.names));
        let found = all.into_iter().find(|found| found.is_definition)?;
        Some(found.span.shifted(self.version.starts[item]))
    }

    fn references(&self) -> Vec<Reference> {
        let placed = self.in_each_item(|item, names| {
            let mut found = self.occurrences(names);
            for reference in &mut found {
                reference.span = reference.span.shifted(self.version.starts[item]);
            }
            found
        });
        let mut all: Vec<_> = placed.into_iter().flatten().filter(|r| !r.span.is_empty()).collect();
        all.sort_by_key(|reference| reference.span);
        all
    }

    fn rename(&self, typed: &str) -> Result<Vec<Edit>, String> {
        let symbol = self.symbol();
        let new_name = L::new_name(symbol, typed)?;
        if new_name == symbol.name {
            return Ok(Vec::new());
        }
        let per_item = self.in_each_item(|item, names| {
            let clashes =
                |other: &Symbol| other.name == new_name && overlap(other.scope, symbol.scope);
            if names.symbols.iter().any(clashes)
                || self.version.index().resolve(item, &new_name).is_some()
            {
                return Err(format!("`{new_name}` is already a name in this scope"));
            }
            let spans: Vec<Span> = self.occurrences(names).iter().map(|found| found.span).collect();
            if spans.is_empty() {
                return Ok(Vec::new());
            }
            let edits = L::rename(self.version.items[item].tree(), symbol, &spans, &new_name);
            Ok(edits.into_iter().map(|edit| edit.shifted(self.version.starts[item])).collect())
        });
        let mut edits = per_item.into_iter().collect::<Result<Vec<Vec<Edit>>, String>>()?.concat();
        let never = Cancel::default();
        let view = View::new(self.version, &never);
        let definer = self.definer().unwrap_or(self.item);
        edits.extend(L::rename_elsewhere(&view, definer, symbol, &new_name));
        edits.sort_by_key(|edit| edit.span);
        Ok(edits)
    }
}

fn overlap(a: Scope, b: Scope) -> bool {
    match (a, b) {
        (Scope::Local(a), Scope::Local(b)) => a.start < b.end && b.start < a.end,
        _ => true,
    }
}
