use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Conventions, Language, Summary};
use crate::prove::Budget;
use crate::query::{Held, Memo, Queries};

/// A whole document, for work that is done on demand and not cached.
pub trait Module<L: Language> {
    fn text(&self) -> &str;

    fn item(&self, index: usize) -> Placed<'_, L>;

    /// The indices of the items in the same chunk as item `index`.
    fn chunk(&self, index: usize) -> std::ops::Range<usize>;

    /// The same with the chunks that are entangled with that one. An edit must keep all of them valid.
    fn extent(&self, index: usize) -> std::ops::Range<usize> {
        self.chunk(index)
    }

    /// The first item that defines `name` in the nearest scope around item `from`; else the last
    /// that announces it.
    fn resolve(&self, from: usize, name: &str) -> Option<Resolved>;

    /// The items after the first that define `name` in that scope, in order.
    fn redefinitions(&self, from: usize, name: &str) -> &[u32];

    /// Whether no item in the chunk of item `index` hides definitions.
    fn is_understood(&self, index: usize) -> bool;

    fn budget(&self) -> Budget;

    fn conventions(&self) -> &Conventions;

    fn memo(&self) -> &Memo;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resolved {
    pub item: usize,
    /// The scope has another definition of the name.
    pub is_ambiguous: bool,
}

pub struct Placed<'a, L: Language> {
    pub item: &'a L::Item,
    pub summary: &'a Summary,
    /// The item's offset in the document.
    pub start: u32,
}

/// The item that defines a name. Only its `Summary::interface` may decide an analysis.
pub struct Found<'a, L: Language> {
    pub item: &'a L::Item,
    /// Its place relative to the item that asked: `Less` is earlier, `Equal` is that item itself.
    pub order: Ordering,
}

/// One item's view of its document. It records what the item asked, which decides when the item's
/// analysis is stale.
pub struct Context<'a, L: Language> {
    module: &'a dyn Module<L>,
    index: usize,
    record: RefCell<Record>,
    queries: Queries<'a>,
}

/// What an analysis asked of its document.
#[derive(Default)]
pub struct Record {
    pub names: FxHashSet<Arc<str>>,
    /// Whether the chunk was understood, if that mattered.
    pub understood: Option<bool>,
    pub answers: Vec<Held>,
}

impl<'a, L: Language> Context<'a, L> {
    pub fn new(module: &'a dyn Module<L>, index: usize) -> Self {
        let queries = Queries::new(module.memo(), module.budget());
        Self { module, index, record: RefCell::default(), queries }
    }

    /// The one definition of `name`. Nothing follows from a name with two, so `None` does not
    /// mean that the name is undefined.
    pub fn lookup(&self, name: &str) -> Option<Found<'a, L>> {
        self.resolve(name).filter(|found| !found.is_ambiguous).map(|found| self.found(found))
    }

    /// The first of the definitions of `name`, for reporting the others. It is no source of facts.
    pub fn first_definition(&self, name: &str) -> Option<Found<'a, L>> {
        self.resolve(name).map(|found| self.found(found))
    }

    /// Every definition of `name`, in order, for names whose definitions add up.
    pub fn definitions(&self, name: &str) -> impl Iterator<Item = &'a L::Item> + use<'a, L> {
        let (module, first) = (self.module, self.resolve(name).map(|found| found.item));
        let later = module.redefinitions(self.index, name).iter().map(|&item| item as usize);
        first.into_iter().chain(later).map(move |item| module.item(item).item)
    }

    /// Whether `name` is surely undefined: nothing defines it, and every item is understood.
    pub fn is_undefined(&self, name: &str) -> bool {
        self.resolve(name).is_none()
            && *self.record.borrow_mut().understood.insert(self.module.is_understood(self.index))
    }

    fn resolve(&self, name: &str) -> Option<Resolved> {
        let asked = &mut self.record.borrow_mut().names;
        if !asked.contains(name) {
            asked.insert(name.into());
        }
        self.module.resolve(self.index, name)
    }

    fn found(&self, Resolved { item, .. }: Resolved) -> Found<'a, L> {
        Found { item: self.module.item(item).item, order: item.cmp(&self.index) }
    }

    pub fn budget(&self) -> Budget {
        self.module.budget()
    }

    /// The narrowest and the widest `index` at which a result must hold. They may be equal.
    pub fn index_widths(&self) -> [u32; 2] {
        self.module.conventions().index_bits.widths()
    }

    pub fn queries(&self) -> &Queries<'a> {
        &self.queries
    }

    /// The whole document and this item's index. Nothing is recorded, so it is for hovers only.
    pub fn unrecorded(&self) -> (&'a dyn Module<L>, usize) {
        (self.module, self.index)
    }

    pub fn into_record(self) -> Record {
        Record { answers: self.queries.into_held(), ..self.record.into_inner() }
    }
}
