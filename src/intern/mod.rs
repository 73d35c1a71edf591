//! Hash-consing: equal structure is one node, shared by all documents and threads.
//!
//! The table holds nodes weakly, and a node takes itself out when its last handle goes. So the
//! table has exactly what some document or running request still holds.

mod release;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

pub use table::live_nodes;

/// What can be interned. Children are `Interned` themselves, which keeps `Eq` and `Hash` shallow.
pub trait Structure: Eq + Hash + Send + Sync + 'static {}

impl<T: Eq + Hash + Send + Sync + 'static> Structure for T {}

/// A handle on the one node with its structure. Comparing and hashing take constant time.
///
/// It has no order on purpose: an address would make output differ from run to run.
pub struct Interned<T: Structure>(Arc<Node<T>>);

struct Node<T: Structure> {
    hash: u64,
    /// Empty only while the node is dropped.
    value: Option<T>,
}

impl<T: Structure> Interned<T> {
    /// Gets the node for `value`, or creates it.
    pub fn new(value: T) -> Self {
        Self(table::get_or_create(FxBuildHasher.hash_one(&value), value))
    }
}

impl<T: Structure> Drop for Node<T> {
    fn drop(&mut self) {
        table::forget(self);
        release::without_recursion(self.value.take());
    }
}

impl<T: Structure> Deref for Interned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.value.as_ref().expect("a held node has its value")
    }
}

impl<T: Structure> Clone for Interned<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: Structure> PartialEq for Interned<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Structure> Eq for Interned<T> {}

/// Hashes the structure, not the address, so hash maps iterate alike in every run.
impl<T: Structure> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl<T: Structure + fmt::Debug> fmt::Debug for Interned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
