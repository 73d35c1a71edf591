//! Simpler forms of compares, and of logic over them.

use rustc_hash::FxHashSet;

use super::facts::Facts;
use super::ir::ValueId;
use super::rewrite::Analysis;
use super::view::Subject;
use crate::report::Block;

pub fn analyse(_facts: &Facts<'_>, _decided: &FxHashSet<ValueId>, _analysis: &mut Analysis) {}

/// The simpler form of a value that is not decided, or when it holds.
pub fn hover(_facts: &Facts<'_>, _subject: Subject) -> Vec<Block> {
    Vec::new()
}
