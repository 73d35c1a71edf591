//! Which item defines each module-level name.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::item::Outside;
use crate::language::Nesting;

pub struct Index {
    /// Two indices with one stamp answer every lookup alike, interfaces included.
    pub stamp: u64,
    pub items: Vec<Arc<Outside>>,
    scopes: Arc<Scopes>,
}

#[derive(Default)]
struct Scopes {
    scopes: Vec<Scope>,
    scope_of_item: Vec<u32>,
    chunks: Vec<Chunk>,
}

struct Scope {
    parent: Option<u32>,
    /// The item that opens it, and the one that closes it.
    opener: Option<usize>,
    closer: Option<usize>,
    chunk: u32,
    first_definitions: FxHashMap<Arc<str>, u32>,
}

struct Chunk {
    items: Range<usize>,
    is_understood: bool,
}

impl Index {
    /// Most edits change no definition, and keep the scopes and the stamp of the previous index.
    pub fn new(items: Vec<Arc<Outside>>, previous: Option<&Self>) -> Self {
        static STAMPS: AtomicU64 = AtomicU64::new(0);
        let still = |alike: fn(&Outside, &Outside) -> bool| {
            move |old: &&Self, items: &[Arc<Outside>]| {
                old.items.len() == items.len()
                    && old.items.iter().zip(items).all(|(a, b)| Arc::ptr_eq(a, b) || alike(a, b))
            }
        };
        let same_names = previous.filter(|old| still(define_alike)(old, &items));
        let unchanged =
            same_names.filter(|old| still(|a, b| a.interface == b.interface)(old, &items));
        Self {
            stamp: unchanged
                .map_or_else(|| STAMPS.fetch_add(1, Ordering::Relaxed), |old| old.stamp),
            scopes: same_names
                .map_or_else(|| Arc::new(Scopes::new(&items)), |old| old.scopes.clone()),
            items,
        }
    }

    pub fn resolve(&self, from: usize, name: &str) -> Option<usize> {
        let found = self.scopes_around(from).find_map(|scope| scope.first_definitions.get(name));
        found.map(|&index| index as usize)
    }

    pub fn chunk(&self, index: usize) -> Range<usize> {
        self.chunk_of(index).items.clone()
    }

    pub fn is_understood(&self, index: usize) -> bool {
        self.chunk_of(index).is_understood
    }

    pub fn has_run_line(&self) -> bool {
        self.items.iter().any(|item| item.has_run_line)
    }

    /// Each item that opens a scope, with the item that closes it.
    pub fn wrappers(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        self.scopes.scopes.iter().filter_map(|scope| Some((scope.opener?, scope.closer)))
    }

    fn chunk_of(&self, index: usize) -> &Chunk {
        let scope = &self.scopes.scopes[self.scopes.scope_of_item[index] as usize];
        &self.scopes.chunks[scope.chunk as usize]
    }

    fn scopes_around(&self, index: usize) -> impl Iterator<Item = &Scope> {
        let scope = |id: u32| &self.scopes.scopes[id as usize];
        let innermost = scope(self.scopes.scope_of_item[index]);
        std::iter::successors(Some(innermost), move |inner| inner.parent.map(scope))
    }
}

fn define_alike(a: &Outside, b: &Outside) -> bool {
    let (a, b) = (&a.summary, &b.summary);
    (a.nesting, a.hides_definitions) == (b.nesting, b.hides_definitions)
        && a.defines.iter().map(|d| &d.name).eq(b.defines.iter().map(|d| &d.name))
}

impl Scopes {
    fn new(items: &[Arc<Outside>]) -> Self {
        let mut all = Self::default();
        let mut current = 0;
        for (index, Outside { summary, .. }) in items.iter().map(Arc::as_ref).enumerate() {
            if index == 0 || summary.nesting == Nesting::NewChunk {
                all.chunks.push(Chunk { items: index..index, is_understood: true });
                current = all.open(None, None);
            }
            all.scope_of_item.push(current);
            let scope = &mut all.scopes[current as usize];
            for definition in &summary.defines {
                scope.first_definitions.entry(definition.name.clone()).or_insert(index as u32);
            }
            let chunk = &mut all.chunks[scope.chunk as usize];
            chunk.items.end = index + 1;
            chunk.is_understood &= !summary.hides_definitions;
            current = match summary.nesting {
                Nesting::Opens => all.open(Some(current), Some(index)),
                Nesting::Closes => {
                    scope.closer = Some(index);
                    scope.parent.unwrap_or(current)
                }
                Nesting::Same | Nesting::NewChunk => current,
            };
        }
        all
    }

    fn open(&mut self, parent: Option<u32>, opener: Option<usize>) -> u32 {
        let chunk = self.chunks.len() as u32 - 1;
        self.scopes.push(Scope {
            parent,
            opener,
            closer: None,
            chunk,
            first_definitions: FxHashMap::default(),
        });
        self.scopes.len() as u32 - 1
    }
}
