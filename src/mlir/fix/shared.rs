//! Fixes that reach across a chunk: maps inside types, and aliases that are merged.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{erase, replace};
use crate::affine::{Expr, Form, Map, Var};
use crate::language::Module;
use crate::mlir::Mlir;
use crate::mlir::body::{Body, Source, Stands};
use crate::mlir::syntax::{At, Kind};
use crate::text::{Edit, Span};

/// In a `linalg` operation, a result that is a bare dimension gives that loop its size. MLIR
/// itself folds what has no division before it looks.
pub fn sizes_another_loop(before: &Expr, after: &Expr) -> bool {
    let is_bare = |expr: &Expr| matches!(expr.as_var(), Some(Var::Dim(_)));
    is_bare(before) && after.has_division() || is_bare(after) && before.has_division()
}

/// Edits at document offsets, and the spans that no other fix of the round may touch.
#[derive(Default)]
pub struct Wide {
    pub edits: Vec<Edit>,
    pub claimed: Vec<Span>,
}

/// The chunks that this round has looked through, by their first item.
pub struct Chunks<'a> {
    module: &'a dyn Module<Mlir>,
    read: FxHashMap<usize, Chunk>,
}

#[derive(Default)]
struct Chunk {
    /// The maps in aliases and types, each with its item's offset, by fingerprint.
    maps: FxHashMap<u64, Vec<(u32, Source)>>,
    /// The fingerprints of the maps that this round has already rewritten together.
    aligned: FxHashSet<u64>,
    typed_aliases: FxHashSet<Box<str>>,
    linalg_aliases: FxHashSet<Box<str>>,
    /// Where each attribute alias is named; `None` in an item that must stay as it is.
    mentions: FxHashMap<Box<str>, Vec<Option<Span>>>,
}

impl<'a> Chunks<'a> {
    pub fn new(module: &'a dyn Module<Mlir>) -> Self {
        Self { module, read: FxHashMap::default() }
    }

    fn around(&mut self, index: usize) -> &mut Chunk {
        let (module, items) = (self.module, self.module.chunk(index));
        self.read.entry(items.start).or_insert_with(|| {
            let mut chunk = Chunk::default();
            for placed in items.map(|index| module.item(index)) {
                crate::prove::checkpoint();
                chunk.add(&placed.item.body, placed.start);
            }
            chunk
        })
    }

    fn find(&self, index: usize, map: Span) -> Option<(u32, Source)> {
        let placed = self.module.item(index);
        let body = &placed.item.body;
        Some((placed.start, body.inline(body.tree.first_token_from(map.start))?))
    }

    pub fn rewrite(&mut self, index: usize, map: Span, simpler: &Map) -> Wide {
        let mut wide = Wide::default();
        let Some(own) = self.find(index, map) else { return wide };
        let members = self.members(index, own, simpler);
        // All must end alike, and none may get dearer.
        let mut target = simpler.clone();
        for (_, member) in &members {
            for (best, written) in target.results.iter_mut().zip(&member.parsed().results) {
                if written.expr.cost() < best.cost() && !written.expr.has_division() {
                    *best = written.expr.clone();
                }
            }
        }
        for (start, member) in &members {
            wide.align(*start, member, &target);
        }
        wide
    }

    pub fn merge(&mut self, index: usize, map: Span, into: &str, kept: &Map) -> Wide {
        let mut wide = Wide::default();
        let Some((start, own)) = self.find(index, map) else { return wide };
        let Stands::AsAlias(id) = own.written().stands else { return wide };
        let tree = &own.body.tree;
        let name = tree.op(id).name;
        let mentions =
            self.around(index).mentions.get(tree.word(name)).cloned().unwrap_or_default();
        let Some(mentions) = mentions.into_iter().collect::<Option<Vec<Span>>>() else {
            return wide;
        };
        let uses = mentions.into_iter().filter(|&span| span != tree.span(name).shifted(start));
        wide.edits.extend(uses.map(|span| Edit::replace(span, into)));
        wide.edits.push(erase(tree, tree.op_span(id)).shifted(start));
        wide.claimed.extend(wide.edits.iter().map(|edit| edit.span));
        if own.parsed().map() != *kept {
            let members = self.members(index, (start, own.clone()), kept);
            if members.is_empty() {
                return Wide::default();
            }
            for (other, member) in members {
                if (other, member.written().span) != (start, map) {
                    wide.align(other, &member, kept);
                }
            }
        }
        wide
    }

    /// The maps that must change along with `own`, itself included. Where a type holds one of
    /// them, that is all those that are the same function; none if it must stay for now.
    fn members(&mut self, index: usize, own: (u32, Source), target: &Map) -> Vec<(u32, Source)> {
        let budget = self.module.budget();
        let chunk = self.around(index);
        if chunk.would_resize(&own.1, target) {
            return Vec::new();
        }
        if !chunk.is_typed(&own.1) {
            return vec![own];
        }
        let before = own.1.parsed().map();
        let fingerprint = before.fingerprint();
        if !chunk.aligned.insert(fingerprint) {
            return Vec::new();
        }
        let mut known = FxHashMap::from_iter([(before.clone(), true)]);
        let is_same = |a: &Map, b: &Map| a.same_function(b, budget).is_some();
        let is_member = |(_, other): &&(u32, Source)| {
            chunk.is_typed(other)
                && *known
                    .entry(other.parsed().map())
                    .or_insert_with_key(|map| is_same(map, &before) || is_same(map, target))
        };
        chunk.maps.get(&fingerprint).into_iter().flatten().filter(is_member).cloned().collect()
    }
}

impl Chunk {
    fn add(&mut self, body: &Arc<Body>, start: u32) {
        let (tree, is_readable) = (&body.tree, body.is_readable());
        for at in 0..tree.tokens.len() as At {
            if tree.kind(at) == Kind::Attribute && tree.is_alias_name(at) {
                let span = is_readable.then(|| tree.span(at).shifted(start));
                if tree.op_at(at).is_some_and(|id| tree.is_linalg(id)) {
                    self.linalg_aliases.insert(tree.word(at).into());
                }
                self.mentions.entry(tree.word(at).into()).or_default().push(span);
            }
        }
        self.typed_aliases.extend(body.typed_aliases.iter().map(|&at| tree.word(at).into()));
        for written in body.written.iter().filter(|_| is_readable) {
            if written.stands != Stands::InOperation && written.parsed.form == Form::Map {
                let equal = self.maps.entry(written.parsed.map().fingerprint()).or_default();
                equal.extend(body.inline(written.first).map(|source| (start, source)));
            }
        }
    }

    fn would_resize(&self, source: &Source, target: &Map) -> bool {
        let (tree, mut pairs) =
            (&source.body.tree, source.parsed().results.iter().zip(&target.results));
        matches!(source.written().stands, Stands::AsAlias(id) if self.linalg_aliases.contains(tree.op_name(id)))
            && pairs.any(|(before, after)| sizes_another_loop(&before.expr, after))
    }

    fn is_typed(&self, source: &Source) -> bool {
        let tree = &source.body.tree;
        match source.written().stands {
            Stands::AsAlias(id) => self.typed_aliases.contains(tree.word(tree.op(id).name)),
            stands => stands == Stands::InType,
        }
    }
}

impl Wide {
    /// Gives `source` the results of `target`, in its own names.
    fn align(&mut self, start: u32, source: &Source, target: &Map) {
        let parsed = source.parsed();
        for (written, result) in parsed.results.iter().zip(&target.results) {
            self.claimed.push(written.span.shifted(start));
            if written.expr != *result {
                let text = parsed.show(source.text(), result);
                self.edits.push(replace(&source.body.tree, written.span, text).shifted(start));
            }
        }
    }
}
