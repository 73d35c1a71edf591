//! The dump of a function, with what an earlier dump of its whole module adds.
//!
//! Only what no pass takes back is borrowed: the target, the types and the declarations of functions.
//! Attribute groups and metadata are numbered anew in each dump, so they stay unknown.

use std::ops::Range;

use crate::language::{Conventions, Module, Placed, Resolved};
use crate::llvm::Llvm;
use crate::llvm::ir::{DATA_LAYOUT, Entity, FRAGMENT, INTERPOSITION, TRIPLE};
use crate::prove::Budget;
use crate::query::Memo;

pub struct Completed<'a> {
    pub document: &'a dyn Module<Llvm>,
    /// An item of the whole module. With `None`, nothing is added.
    pub whole: Option<usize>,
}

/// Whether item `index` is in a chunk that may leave out the rest of its module.
pub fn is_fragment(document: &dyn Module<Llvm>, index: usize) -> bool {
    document.resolve(index, FRAGMENT).is_some()
}

impl Completed<'_> {
    fn borrow(&self, name: &str) -> Option<Resolved> {
        let found = self.document.resolve(self.whole?, name)?;
        let lasts = match &self.document.item(found.item).item.item.entity {
            _ if [DATA_LAYOUT, TRIPLE, INTERPOSITION].contains(&name) => true,
            Entity::Type(_) => true,
            Entity::Global(global, None) => global.signature().is_some(),
            _ => false,
        };
        (lasts && !found.is_ambiguous).then_some(found)
    }
}

impl Module<Llvm> for Completed<'_> {
    fn resolve(&self, from: usize, name: &str) -> Option<Resolved> {
        if name == FRAGMENT && self.whole.is_some() {
            return None;
        }
        self.document.resolve(from, name).or_else(|| self.borrow(name))
    }

    fn text(&self) -> &str {
        self.document.text()
    }

    fn item(&self, index: usize) -> Placed<'_, Llvm> {
        self.document.item(index)
    }

    fn chunk(&self, index: usize) -> Range<usize> {
        self.document.chunk(index)
    }

    fn redefinitions(&self, from: usize, name: &str) -> &[u32] {
        self.document.redefinitions(from, name)
    }

    fn is_understood(&self, index: usize) -> bool {
        self.document.is_understood(index)
    }

    fn budget(&self) -> Budget {
        self.document.budget()
    }

    fn conventions(&self) -> &Conventions {
        self.document.conventions()
    }

    fn memo(&self) -> &Memo {
        self.document.memo()
    }
}
