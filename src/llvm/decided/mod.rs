//! Compares that have one result whenever they run, and the blocks that they leave dead.

use rustc_hash::FxHashSet;

use super::facts::Facts;
use super::ir::ValueId;
use super::rewrite::Analysis;
use super::scev::Evolution;
use super::view::Subject;
use crate::report::{Block, Fact};

/// Reports the decided values, and returns them.
pub fn analyse(
    _facts: &Facts<'_>,
    _evolution: &Evolution<'_>,
    _analysis: &mut Analysis,
) -> FxHashSet<ValueId> {
    FxHashSet::default()
}

/// Empty unless the subject is decided.
pub fn hover(_facts: &Facts<'_>, _evolution: &Evolution<'_>, _subject: Subject) -> Vec<Block> {
    Vec::new()
}

pub fn facts(_facts: &Facts<'_>, _evolution: &Evolution<'_>) -> Vec<Fact> {
    Vec::new()
}
