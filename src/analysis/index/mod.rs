//! Which item defines each module-level name.

mod entanglement;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

pub use entanglement::repeats_a_name;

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
    has_markers: bool,
}

struct Scope {
    parent: Option<u32>,
    /// The item that opens it, and the one that closes it.
    opener: Option<usize>,
    closer: Option<usize>,
    chunk: u32,
    /// The item of each name's first definition, and whether there is another.
    first_definitions: FxHashMap<Arc<str>, (u32, bool)>,
    redefinitions: FxHashMap<Arc<str>, Vec<u32>>,
}

struct Chunk {
    items: Range<usize>,
    /// Its items and those of the chunks that it is entangled with, if there are any.
    entangled: Option<Range<usize>>,
    is_understood: bool,
    announced: FxHashMap<Arc<str>, u32>,
}

impl Index {
    /// The index with `new` in the place of the items in `old`. Most edits change no definition:
    /// they keep the scopes and the stamp, and touch no other item.
    pub fn spliced(mut self, old: Range<usize>, new: Vec<Arc<Outside>>) -> Self {
        static STAMPS: AtomicU64 = AtomicU64::new(1);
        let all = |alike: &dyn Fn(&Outside, &Outside) -> bool| {
            let mut pairs = self.items[old.clone()].iter().zip(&new);
            old.len() == new.len() && pairs.all(|(a, b)| Arc::ptr_eq(a, b) || alike(a, b))
        };
        let same_names = all(&define_alike) && (!self.scopes.has_parts() || all(&need_alike));
        let same_interfaces = same_names && all(&|a, b| a.interface == b.interface);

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
        let defined = self.scopes.definition(from, name);
        let announced = || Some((*self.chunk_of(from).announced.get(name)?, false));
        let (item, is_ambiguous) = defined.or_else(announced)?;
        Some(Resolved { item: item as usize, is_ambiguous })
    }

    pub fn redefinitions(&self, from: usize, name: &str) -> &[u32] {
        let scope = self.scopes.around(from).find(|it| it.first_definitions.contains_key(name));
        scope.and_then(|scope| scope.redefinitions.get(name)).map_or(&[], Vec::as_slice)
    }

    /// The item with the first definition.
    pub fn resolve(&self, from: usize, name: &str) -> Option<usize> {
        self.find(from, name).map(|found| found.item)
    }

    pub fn chunk(&self, index: usize) -> Range<usize> {
        self.chunk_of(index).items.clone()
    }

    pub fn extent(&self, index: usize) -> Range<usize> {
        self.chunk_of(index).entangled.clone().unwrap_or_else(|| self.chunk(index))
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
        &self.scopes.chunks[self.scopes.scope_of(index).chunk as usize]
    }
}

fn define_alike(a: &Outside, b: &Outside) -> bool {
    let (a, b) = (&a.summary, &b.summary);
    (a.nesting, a.hides_definitions, &a.announces) == (b.nesting, b.hides_definitions, &b.announces)
        && (&a.keys, a.entangles) == (&b.keys, b.entangles)
        && a.defines.iter().map(|d| &d.name).eq(b.defines.iter().map(|d| &d.name))
}

fn need_alike(a: &Outside, b: &Outside) -> bool {
    let (a, b) = (&a.summary, &b.summary);
    (&a.needs, &a.mentions, a.splits_at_markers) == (&b.needs, &b.mentions, b.splits_at_markers)
}

impl Scopes {
    fn new(items: &[Arc<Outside>]) -> Self {
        let split = Self::build(items, true);
        let mut all =
            if split.is_valid_only_whole(items) { Self::build(items, false) } else { split };
        all.entangle(items);
        all
    }

    fn has_parts(&self) -> bool {
        self.has_markers || self.chunks.len() > 1
    }

    /// `mlir-opt` splits at `// -----` only under `-split-input-file`. Where a text is valid both
    /// ways, it is read as split, since a fix that stays within its chunk suits both readings.
    fn is_valid_only_whole(&self, items: &[Arc<Outside>]) -> bool {
        if !self.has_markers || items.iter().any(|item| item.summary.splits_at_markers) {
            return false;
        }
        let is_outermost = |index: usize| self.scope_of(index).parent.is_none();
        let outermost = items.iter().enumerate().filter(|&(index, _)| is_outermost(index));
        let mut definitions = outermost.flat_map(|(_, item)| &item.summary.defines);
        let mut names = FxHashSet::default();
        definitions.all(|definition| names.insert(&definition.name))
            && items.iter().enumerate().any(|(index, item)| {
                let is_elsewhere = |name: &Arc<str>| {
                    names.contains(&name) && self.definition(index, name).is_none()
                };
                item.summary.needs.iter().any(is_elsewhere)
            })
    }

    fn scope_of(&self, index: usize) -> &Scope {
        &self.scopes[self.scope_of_item[index] as usize]
    }

    /// The scopes that item `from` is in, from the innermost out.
    fn around(&self, from: usize) -> impl Iterator<Item = &Scope> {
        let parent = |inner: &&Scope| inner.parent.map(|id| &self.scopes[id as usize]);
        std::iter::successors(Some(self.scope_of(from)), parent)
    }

    fn definition(&self, from: usize, name: &str) -> Option<(u32, bool)> {
        self.around(from).find_map(|scope| scope.first_definitions.get(name).copied())
    }

    fn build(items: &[Arc<Outside>], splits_at_markers: bool) -> Self {
        let mut all = Self::default();
        let mut current = 0;
        for (index, Outside { summary, .. }) in items.iter().map(Arc::as_ref).enumerate() {
            let is_marker = summary.nesting == Nesting::Marker;
            all.has_markers |= is_marker;
            if index == 0 || summary.nesting == Nesting::NewChunk || is_marker && splits_at_markers
            {
                all.chunks.push(Chunk {
                    items: index..index,
                    entangled: None,
                    is_understood: true,
                    announced: FxHashMap::default(),
                });
                current = all.open(None, None);
            }
            all.scope_of_item.push(current);
            let scope = &mut all.scopes[current as usize];
            for definition in &summary.defines {
                let first = scope.first_definitions.entry(definition.name.clone());
                if first.and_modify(|first| first.1 = true).or_insert((index as u32, false)).1 {
                    scope
                        .redefinitions
                        .entry(definition.name.clone())
                        .or_default()
                        .push(index as u32);
                }
            }
            for key in &summary.keys {
                scope.first_definitions.entry(key.clone()).or_insert((index as u32, false));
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
                Nesting::Same | Nesting::NewChunk | Nesting::Marker => current,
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
            redefinitions: FxHashMap::default(),
        });
        self.scopes.len() as u32 - 1
    }
}
