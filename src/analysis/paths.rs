//! Resolves nested symbol references, such as `@kernels::@fill`, across items.
//!
//! A symbol table is either an operation within one item, whose `Names` list its members, or a
//! module that wraps other items, whose members are the names that the index has in its scope.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::parallel;
use super::version::Version;
use crate::language::Language;
use crate::report::{Names, Scope, SymbolPath};
use crate::text::Span;

/// A symbol among the names of the item that defines it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Declared {
    pub item: usize,
    pub symbol: usize,
}

/// What one part of a nested reference names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Member {
    Found(Declared),
    /// Its table is known, and defines no such symbol that can be seen.
    Missing,
    /// Its table is not known, so it may be any symbol of that name.
    Unresolved,
}

pub struct Paths<'a, L: Language> {
    version: &'a Version<L>,
    names: FxHashMap<usize, Rc<Names>>,
    /// For each item that opens a wrapping module, the last item inside.
    wrappers: FxHashMap<usize, usize>,
}

impl<'a, L: Language> Paths<'a, L> {
    pub fn new(version: &'a Version<L>) -> Self {
        let index = version.index();
        let wrappers = index
            .wrappers()
            .map(|(opener, closer)| (opener, closer.unwrap_or(index.chunk(opener).end - 1)));
        Self { version, names: FxHashMap::default(), wrappers: wrappers.collect() }
    }

    pub fn names(&mut self, item: usize) -> Rc<Names> {
        let read = || Rc::new(L::names(self.version.items[item].tree()));
        Rc::clone(self.names.entry(item).or_insert_with(read))
    }

    /// The module-level symbol `name` of the item that defines it.
    pub fn declared_in(&mut self, item: usize, name: &str) -> Option<Declared> {
        let names = self.names(item);
        let mut symbols = names.symbols.iter();
        let symbol = symbols.position(|one| one.scope == Scope::Module && *one.name == *name)?;
        Some(Declared { item, symbol })
    }

    /// The span and the meaning of the part, other than a root, at an offset within an item.
    pub fn part_at(&mut self, item: usize, offset: u32) -> Option<(Span, Member)> {
        self.names(item).paths.iter().find_map(|path| {
            let position = path.parts.iter().position(|(_, span)| span.touches(offset))?;
            Some((path.parts[position].1, self.resolve(item, path)[position]))
        })
    }

    /// The parts that name `target` or may: each with its item, its span, and whether it is sure.
    pub fn uses_of(&mut self, target: Declared) -> Vec<(usize, Span, bool)> {
        let (version, own) = (self.version, self.names(target.item));
        let name = &own.symbols[target.symbol].name;
        let is_member = own.members.iter().any(|&(_, member)| member as usize == target.symbol)
            || self
                .wrappers
                .iter()
                .any(|(&opener, &last)| (opener + 1..=last).contains(&target.item));
        let items: Vec<usize> = version.index().chunk(target.item).filter(|_| is_member).collect();
        let paths = parallel::map(&items, |&item| L::names(version.items[item].tree()).paths);
        let mut uses = Vec::new();
        for (item, paths) in items.into_iter().zip(paths) {
            for path in paths.iter().filter(|path| path.parts.iter().any(|part| part.0 == *name)) {
                for ((part, span), member) in path.parts.iter().zip(self.resolve(item, path)) {
                    let is_sure = member == Member::Found(target);
                    if is_sure || member == Member::Unresolved && part == name {
                        uses.push((item, *span, is_sure));
                    }
                }
            }
        }
        uses
    }

    /// What each part after the root names.
    fn resolve(&mut self, item: usize, path: &SymbolPath) -> Vec<Member> {
        let mut table = path.root.and_then(|root| self.root(item, root as usize));
        let step = |(name, _): &(std::sync::Arc<str>, Span)| {
            let member = table.map_or(Member::Unresolved, |table| self.member(table, name));
            table = if let Member::Found(inner) = member { Some(inner) } else { None };
            member
        };
        path.parts.iter().map(step).collect()
    }

    fn root(&mut self, item: usize, symbol: usize) -> Option<Declared> {
        let names = self.names(item);
        let root = &names.symbols[symbol];
        if root.scope != Scope::Module {
            return Some(Declared { item, symbol });
        }
        let found = self.version.index().find(item, &root.name).filter(|it| !it.is_ambiguous)?;
        self.declared_in(found.item, &root.name)
    }

    fn member(&mut self, table: Declared, name: &str) -> Member {
        let names = self.names(table.item);
        let mut members = names.members.iter().map(|&(table, one)| (table as usize, one as usize));
        let own =
            members.find(|&(of, one)| of == table.symbol && *names.symbols[one].name == *name);
        if let Some((_, symbol)) = own {
            return Member::Found(Declared { symbol, ..table });
        }
        let inside = table.item + 1..=self.wrappers.get(&table.item).copied().unwrap_or(table.item);
        let found = (!inside.is_empty()).then(|| self.version.index().find(table.item + 1, name));
        match found.flatten().filter(|found| inside.contains(&found.item)) {
            Some(found) if found.is_ambiguous => Member::Unresolved,
            Some(found) => {
                self.declared_in(found.item, name).map_or(Member::Missing, Member::Found)
            }
            None => Member::Missing,
        }
    }
}
