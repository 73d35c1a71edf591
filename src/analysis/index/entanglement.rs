//! Chunks that may be one module, because what parts them may be a mere comment.
//!
//! # Model
//!
//! A banner or a separator begins a chunk for one reader, and is a comment for `llvm-as` or
//! `mlir-opt`. A run of chunks may be one module unless it defines an outermost name twice. Its
//! chunks are then *entangled* if one names what only another defines, or if the language lets items
//! affect each other without a name, as LLVM's attribute groups and `uselistorder` directives do.
//!
//! # Why it is sound
//!
//! Entangled chunks still see nothing of each other, so no fact of one dump reaches another. They
//! are also told that they may not be whole, so no fact rests on what a chunk lacks. A fix is either
//! withheld, or mends all that it touches in any of them. Each result thus suits both readings.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Outside, Scopes};
use crate::language::{ENTANGLED, Nesting, Summary};

/// Whether the items, if all are in one scope, cannot be a valid module. Stops at the first repeat.
pub fn repeats_a_name<'a>(items: impl Iterator<Item = &'a Summary>) -> bool {
    let mut names = FxHashSet::default();
    let mut definitions = items.filter(|item| !item.may_repeat).flat_map(|item| &item.defines);
    definitions.any(|definition| !names.insert(&definition.name))
}

impl Scopes {
    pub(super) fn entangle(&mut self, items: &[Arc<Outside>]) {
        if self.chunks.len() < 2 || self.entangle_run(items, 0..items.len()) || !self.has_markers {
            return;
        }
        // The markers do split the text, and a banner between two of them may still be a comment.
        let mut start = 0;
        for part in items.chunk_by(|_, next| next.summary.nesting != Nesting::Marker) {
            self.entangle_run(items, start..start + part.len());
            start += part.len();
        }
    }

    /// Tells whether the chunks of these items are entangled.
    fn entangle_run(&mut self, items: &[Arc<Outside>], run: Range<usize>) -> bool {
        let [first, last] = [run.start, run.end - 1].map(|it| self.scope_of(it).chunk as usize);
        let is_entangled = first < last
            && self.may_be_one_module(items, run.clone())
            && self.affect_each_other(items, run.clone());
        if is_entangled {
            // What a part lacks is an error all the same where the text says that it is split.
            let is_split = items[run.clone()].iter().any(|item| item.summary.splits_at_markers);
            for chunk in &mut self.chunks[first..=last] {
                chunk.announced.insert(ENTANGLED.into(), chunk.items.start as u32);
                chunk.entangled = Some(run.clone());
                chunk.is_understood &= is_split;
            }
        }
        is_entangled
    }

    fn may_be_one_module(&self, items: &[Arc<Outside>], run: Range<usize>) -> bool {
        // After a chunk that leaves a module open, what looks outermost may be inside that module.
        let is_left_open = |&index: &usize| {
            let scope = self.scope_of(index);
            scope.opener.is_some() && scope.closer.is_none()
        };
        let outermost = run.take_while(|index| !is_left_open(index));
        let outermost = outermost.filter(|&index| self.scope_of(index).parent.is_none());
        !repeats_a_name(outermost.map(|index| &items[index].summary))
    }

    fn affect_each_other(&self, items: &[Arc<Outside>], run: Range<usize>) -> bool {
        let summaries = || items[run.clone()].iter().map(|item| &item.summary);
        let is_idle = |item: &&Summary| item.defines.is_empty() && item.announces.is_empty();
        if summaries().skip_while(is_idle).skip(1).any(|item| item.entangles) {
            return true;
        }
        let unmet: FxHashSet<_> = (run.clone().zip(summaries()))
            .flat_map(|(index, item)| {
                let names = item.needs.iter().chain(&item.mentions);
                names.filter(move |name| self.definition(index, name).is_none())
            })
            .collect();
        summaries().flat_map(|item| &item.defines).any(|defined| unmet.contains(&defined.name))
    }
}
