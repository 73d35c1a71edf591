//! Which item defines each module-level name.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::item::Outside;
use super::quiet::Quiet;
use crate::language::{Nesting, Resolved};

#[derive(Clone, Default)]
pub struct Index {
    /// Two indices with one stamp answer every lookup alike, interfaces included.
    pub stamp: u64,
    pub items: Vec<Arc<Outside>>,
    /// The items with an error, a `RUN:` line or a silencing comment, in order.
    pub notable: Vec<usize>,
    pub quiet: Quiet,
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
    /// The item of each name's first definition, and whether there is another.
    first_definitions: FxHashMap<Arc<str>, (u32, bool)>,
}

struct Chunk {
    items: Range<usize>,
    is_understood: bool,
    announced: FxHashMap<Arc<str>, u32>,
}

impl Index {
    /// The index with `new` in the place of the items in `old`. Most edits change no definition:
    /// they keep the scopes and the stamp, and touch no other item.
    pub fn spliced(mut self, old: Range<usize>, new: Vec<Arc<Outside>>) -> Self {
        static STAMPS: AtomicU64 = AtomicU64::new(1);
        let all = |alike: fn(&Outside, &Outside) -> bool| {
            let mut pairs = self.items[old.clone()].iter().zip(&new);
            old.len() == new.len() && pairs.all(|(a, b)| Arc::ptr_eq(a, b) || alike(a, b))
        };
        let same_names = all(define_alike);
        let same_interfaces = same_names && all(|a, b| a.interface == b.interface);

        let [from, to] = [old.start, old.end].map(|end| self.notable.partition_point(|&i| i < end));
        self.notable[to..].iter_mut().for_each(|index| *index = *index - old.len() + new.len());
        let notable = (old.start..).zip(&new).filter(|(_, item)| item.is_notable());
        self.notable.splice(from..to, notable.map(|(index, _)| index));
        self.items.splice(old.clone(), new);

        if !same_names {
            self.scopes = Arc::new(Scopes::new(&self.items));
        }
        if same_interfaces {
            self.quiet.forget(old);
        } else {
            (self.stamp, self.quiet) = (STAMPS.fetch_add(1, Ordering::Relaxed), Quiet::default());
        }
        self
    }

    pub fn find(&self, from: usize, name: &str) -> Option<Resolved> {
        let defined = self.scopes_around(from).find_map(|scope| scope.first_definitions.get(name));
        let announced = || Some((*self.chunk_of(from).announced.get(name)?, false));
        let (item, is_ambiguous) = defined.copied().or_else(announced)?;
        Some(Resolved { item: item as usize, is_ambiguous })
    }

    /// The item with the first definition.
    pub fn resolve(&self, from: usize, name: &str) -> Option<usize> {
        self.find(from, name).map(|found| found.item)
    }

    pub fn chunk(&self, index: usize) -> Range<usize> {
        self.chunk_of(index).items.clone()
    }

    pub fn is_understood(&self, index: usize) -> bool {
        self.chunk_of(index).is_understood
    }

    pub fn has_run_line(&self) -> bool {
        self.notable.iter().any(|&index| self.items[index].has_run_line)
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
    (a.nesting, a.hides_definitions, &a.announces) == (b.nesting, b.hides_definitions, &b.announces)
        && a.defines.iter().map(|d| &d.name).eq(b.defines.iter().map(|d| &d.name))
}

impl Scopes {
    fn new(items: &[Arc<Outside>]) -> Self {
        let mut all = Self::default();
        let mut current = 0;
        for (index, Outside { summary, .. }) in items.iter().map(Arc::as_ref).enumerate() {
            if index == 0 || summary.nesting == Nesting::NewChunk {
                let announced = FxHashMap::default();
                all.chunks.push(Chunk { items: index..index, is_understood: true, announced });
                current = all.open(None, None);
            }
            all.scope_of_item.push(current);
            let scope = &mut all.scopes[current as usize];
            for definition in &summary.defines {
                let first = scope.first_definitions.entry(definition.name.clone());
                first.and_modify(|first| first.1 = true).or_insert((index as u32, false));
            }
            let chunk = &mut all.chunks[scope.chunk as usize];
            chunk.items.end = index + 1;
            chunk.is_understood &= !summary.hides_definitions;
            chunk
                .announced
                .extend(summary.announces.iter().map(|name| (name.clone(), index as u32)));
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
