//! Ranges and known bits, propagated over the edges that can be taken.

use super::Facts;
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::{Bounds, Int};

pub struct Ranges;

impl Ranges {
    pub fn new(_facts: &Facts<'_>) -> Self {
        Self
    }

    pub fn of(&self, _value: ValueId) -> Option<&Bounds> {
        None
    }

    pub fn constant(&self, value: ValueId) -> Option<Int> {
        self.of(value)?.as_constant()
    }

    pub fn at(&self, facts: &Facts<'_>, value: ValueId, at: ValueId) -> Option<Bounds> {
        let mut question = facts.at(at, super::Purpose::Decide);
        let term = question.value(value)?;
        question.bounds(&term)
    }

    pub fn is_live(&self, _block: BlockId) -> bool {
        true
    }

    pub fn is_edge_live(&self, _facts: &Facts<'_>, _from: BlockId, _to: BlockId) -> bool {
        true
    }
}
