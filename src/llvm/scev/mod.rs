//! Scalar evolution: recurrences, trip counts and subscripts.

use super::facts::Facts;
use super::rewrite::Analysis;
use super::view::Subject;
use crate::report::{Block, Fact};

pub struct Evolution<'a> {
    pub facts: &'a Facts<'a>,
}

impl<'a> Evolution<'a> {
    /// Does no work until something is asked.
    pub fn new(facts: &'a Facts<'a>) -> Self {
        Self { facts }
    }
}

/// Adds the hints for trip counts.
pub fn analyse(_evolution: &Evolution<'_>, _analysis: &mut Analysis) {}

pub fn hover(_evolution: &Evolution<'_>, _subject: Subject) -> Vec<Block> {
    Vec::new()
}

pub fn facts(_evolution: &Evolution<'_>) -> Vec<Fact> {
    Vec::new()
}
