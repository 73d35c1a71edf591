//! What the text calls the phis that promotion adds.
//!
//! Such a phi is `(*%i at %join)`, what the variable held when that block last began. A load that
//! reads the phi is a shorter name, but only at the places which it dominates. Elsewhere it has not
//! run since the phi was last computed: after a loop, a load in the body is one iteration behind.

use std::borrow::Cow;

use crate::llvm::ir::ValueId;
use crate::llvm::view::View;

/// The loads just before a place that are tried as a name, beside the first of all.
const NEAREST_LOADS: usize = 32;

impl<'a> View<'a> {
    /// A name that stands for `value` once the instruction `at` has run.
    pub fn name_at(&self, value: ValueId, at: ValueId) -> Cow<'a, str> {
        let loads = self.promotion.and_then(|it| it.readers.get(&value)).map_or(&[][..], |it| it);
        let before = &loads[..loads.partition_point(|&load| load <= at)];
        let mut nearest = before.iter().rev().take(NEAREST_LOADS).chain(loads.first());
        let holder = nearest.find(|&&load| load == at || self.is_available(load, at));
        self.function.name(holder.copied().unwrap_or(value))
    }

    /// A name that stands for `value` at the end of the block which defines it.
    pub fn name_in_own_block(&self, value: ValueId) -> Cow<'a, str> {
        match self.function.instruction(value) {
            Some(it) => self.name_at(value, self.function.terminator(it.block)),
            None => self.function.name(value),
        }
    }
}
