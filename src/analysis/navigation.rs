//! Definition, references and rename, from the names that each language resolves within an item.

use super::paths::{Declared, Member, Paths};
use super::version::Version;
use super::view::View;
use super::{Cancel, Snapshot, parallel};
use crate::language::{ENTANGLED, Language};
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
            .min_by_key(|found| (found.span.len(), !found.span.contains(offset)));
        let Some(found) = found else { return Self::in_path(version, item, offset) };
        let (symbol, span) = (found.symbol as usize, found.span.shifted(start));
        Some(Self { version, item, names, symbol, span })
    }

    /// The symbol that a later part of a nested reference names. `offset` is within `item`.
    fn in_path(version: &'a Version<L>, item: usize, offset: u32) -> Option<Self> {
        let mut paths = Paths::new(version);
        let (span, Member::Found(Declared { item: definer, symbol })) =
            paths.part_at(item, offset)?
        else {
            return None;
        };
        let names = Names::clone(&paths.names(definer));
        Some(Self {
            version,
            item: definer,
            names,
            symbol,
            span: span.shifted(version.starts[item]),
        })
    }

    fn renamable(version: &'a Version<L>, offset: u32) -> Result<Self, String> {
        let target = Self::at(version, offset).filter(|t| t.symbol().kind != SymbolKind::Constant);
        let target = target.ok_or_else(|| {
            let part = |item| Paths::new(version).part_at(item, offset - version.starts[item]);
            match version.item_at(offset).and_then(part) {
                Some(_) => "this nested reference leads to no symbol in this file",
                None => "there is no name here",
            }
        })?;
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

    /// The later parts of nested references that name the symbol, or may: each with its item, its
    /// span there, and whether it surely does.
    fn nested_uses(&self) -> Vec<(usize, Span, bool)> {
        let Some(definer) = self.definer().filter(|_| self.symbol().kind.is_symbol()) else {
            return Vec::new();
        };
        let mut paths = Paths::new(self.version);
        let target = match self.symbol().scope {
            Scope::Local(_) => Some(Declared { item: definer, symbol: self.symbol }),
            Scope::Module => paths.declared_in(definer, &self.symbol().name),
        };
        target.map_or_else(Vec::new, |target| paths.uses_of(target))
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
        let nested = self.nested_uses().into_iter().filter(|&(.., is_sure)| is_sure);
        all.extend(nested.map(|(item, span, _)| Reference {
            span: span.shifted(self.version.starts[item]),
            is_definition: false,
        }));
        all.sort_by_key(|reference| reference.span);
        all
    }

    fn has_two_definitions(&self) -> bool {
        let Symbol { name, kind, scope, .. } = self.symbol();
        // LLVM's attribute groups and named metadata may be given in several parts.
        let may_repeat = matches!(kind, SymbolKind::AttributeGroup | SymbolKind::Metadata);
        !may_repeat
            && match scope {
                Scope::Module => self
                    .version
                    .index()
                    .find(self.item, name)
                    .is_some_and(|found| found.is_ambiguous),
                Scope::Local(_) => {
                    self.occurrences(&self.names).iter().filter(|found| found.is_definition).count()
                        > 1
                }
            }
    }

    fn rename(&self, typed: &str) -> Result<Vec<Edit>, String> {
        let symbol = self.symbol();
        let new_name = L::new_name(symbol, typed)?;
        if new_name == symbol.name {
            return Ok(Vec::new());
        }
        let index = self.version.index();
        if symbol.scope == Scope::Module && index.find(self.item, ENTANGLED).is_some() {
            return Err(format!(
                "`{}` may be used beyond a banner or a separator, where it cannot be followed",
                symbol.name
            ));
        }
        if self.has_two_definitions() {
            return Err(format!(
                "`{}` has two definitions, so its uses are ambiguous",
                symbol.name
            ));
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
        for (item, span, is_sure) in self.nested_uses() {
            let start = self.version.starts[item];
            if !is_sure {
                let line = self.version.source.line_of(start + span.start) + 1;
                return Err(format!(
                    "the nested reference on line {line} may name `{}`, but cannot be resolved",
                    symbol.name
                ));
            }
            let own = L::rename(self.version.items[item].tree(), symbol, &[span], &new_name);
            edits.extend(own.into_iter().map(|edit| edit.shifted(start)));
        }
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
