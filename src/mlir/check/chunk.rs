//! Completes the fixes that reach across a chunk: maps inside types, and aliases that are merged.
//!
//! Two spellings of one map may be one type to MLIR, so a map in a type changes together with
//! every map in the chunk's types that may be the same function. Each of those changes is checked
//! like any other. If one is refused, none is made.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Fix;
use super::everywhere::check_text;
use super::spelling::is_in_type;
use crate::affine::{Expr, Notation};
use crate::language::Module;
use crate::mlir::Mlir;
use crate::mlir::body::{Body, Source, Stands};
use crate::mlir::rewrite::{Change, Rewrite};
use crate::mlir::syntax::{At, Kind};
use crate::mlir::write::everywhere;
use crate::prove::checkpoint;
use crate::query::Queries;
use crate::text::{Edit, Span};

/// The chunks that one round of fixes has looked through, by their first item.
pub struct Chunks<'a> {
    module: &'a dyn Module<Mlir>,
    read: FxHashMap<usize, Chunk>,
}

#[derive(Default)]
struct Chunk {
    /// The maps in types, each with its item's offset, by fingerprint.
    typed_maps: FxHashMap<u64, Vec<(u32, Source)>>,
    /// The fingerprints and positions of the results that this round has already changed.
    respelled: FxHashSet<(u64, usize)>,
    /// Where each attribute alias is used.
    uses: FxHashMap<Box<str>, Vec<Span>>,
}

impl<'a> Chunks<'a> {
    pub fn new(module: &'a dyn Module<Mlir>) -> Self {
        Self { module, read: FxHashMap::default() }
    }

    /// All edits of a fix of item `index`, at document offsets; `None` if it must wait or cannot be.
    pub fn edits(&mut self, index: usize, fix: &Fix) -> Option<Vec<Edit>> {
        let placed = self.module.item(index);
        match fix.rewrite {
            Rewrite::Everywhere { first, change: Change::Replace { index: result, ref by } } => {
                self.respell(index, &placed.item.body.inline(first)?, result, by, None)
            }
            Rewrite::MergeAlias { first, ref into } => {
                let own = placed.item.body.inline(first)?;
                let mut edits = self.merge(index, &own, into)?;
                edits.extend(fix.patch.edits.iter().map(|edit| edit.clone().shifted(placed.start)));
                Some(edits)
            }
            _ => None,
        }
    }

    fn merge(&mut self, index: usize, own: &Source, into: &str) -> Option<Vec<Edit>> {
        let module = self.module;
        let Stands::AsAlias(id) = own.written().stands else { return None };
        let uses = self.around(index).uses.get(own.body.tree.op_name(id)).into_iter().flatten();
        let mut edits: Vec<Edit> = uses.map(|&span| Edit::replace(span, into)).collect();
        if is_in_type(own, &|name| module.resolve(index, name).is_some()) {
            let definer = &module.item(module.resolve(index, into)?.item).item.body;
            let is_kept = |&id: &_| definer.tree.op_name(id) == into;
            let kept = definer
                .inline(definer.tree.op(definer.tree.children(0).find(is_kept)?).name + 2)?;
            let pairs = own.parsed().results.iter().zip(&kept.parsed().results).enumerate();
            for (result, (_, kept)) in pairs.filter(|(_, (own, kept))| own.expr != kept.expr) {
                let erased = own.written().span.shifted(module.item(index).start);
                edits.extend(self.respell(index, own, result, &kept.expr, Some(erased))?);
            }
        }
        Some(edits)
    }

    /// Gives one result of `own`, and of the maps like it, the form `by`.
    fn respell(
        &mut self,
        index: usize,
        own: &Source,
        result: usize,
        by: &Expr,
        except: Option<Span>,
    ) -> Option<Vec<Edit>> {
        let (module, fingerprint) = (self.module, own.parsed().map().fingerprint());
        let chunk = self.around(index);
        chunk.respelled.insert((fingerprint, result)).then_some(())?;
        let members = chunk.typed_maps.get(&fingerprint)?;
        // All must end alike, and none may get dearer.
        let written = members.iter().map(|(_, member)| &member.parsed().results[result].expr);
        let cheaper =
            written.filter(|it| except.is_none() && !it.has_division() && it.cost() < by.cost());
        let by = cheaper.min_by_key(|it| it.cost()).unwrap_or(by);
        let change = Change::Replace { index: result, by: by.clone() };
        let queries = Queries::new(module.memo(), module.budget());
        let is_announced = |name: &str| module.resolve(index, name).is_some();
        let mut edits = Vec::new();
        for (start, member) in members {
            let stays = member.parsed().results[result].expr == *by;
            if !stays && except != Some(member.written().span.shifted(*start)) {
                let patch = everywhere(member, &change)?;
                check_text(&queries, member, &patch, &is_announced).ok()?;
                edits.extend(patch.edits.into_iter().map(|edit| edit.shifted(*start)));
            }
        }
        Some(edits)
    }

    fn around(&mut self, index: usize) -> &mut Chunk {
        let (module, items) = (self.module, self.module.chunk(index));
        self.read.entry(items.start).or_insert_with(|| {
            let mut chunk = Chunk::default();
            for placed in items.map(|index| module.item(index)) {
                checkpoint();
                chunk.add(&placed.item.body, placed.start, &|it| {
                    module.resolve(index, it).is_some()
                });
            }
            chunk
        })
    }
}

impl Chunk {
    fn add(&mut self, body: &Arc<Body>, start: u32, is_announced: &dyn Fn(&str) -> bool) {
        let tree = &body.tree;
        for at in 0..tree.tokens.len() as At {
            let is_use = || tree.op_at(at).is_none_or(|id| tree.op(id).name != at);
            if tree.kind(at) == Kind::Attribute && tree.is_alias_name(at) && is_use() {
                self.uses
                    .entry(tree.word(at).into())
                    .or_default()
                    .push(tree.span(at).shifted(start));
            }
        }
        let maps = body.written.iter().filter(|written| written.parsed.notation == Notation::Map);
        for source in maps.filter_map(|written| body.inline(written.first)) {
            if is_in_type(&source, is_announced) {
                let fingerprint = source.parsed().map().fingerprint();
                self.typed_maps.entry(fingerprint).or_default().push((start, source));
            }
        }
    }
}
