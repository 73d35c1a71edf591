//! What is known of a function's values at each place: guards, assumptions and ranges.

use super::view::{Subject, View};
use crate::report::Block;

pub struct Facts<'a> {
    pub view: &'a View<'a>,
}

impl<'a> Facts<'a> {
    /// Does no work until something is asked.
    pub fn new(view: &'a View<'a>) -> Self {
        Self { view }
    }
}

/// An integer's range and known bits at a place.
pub fn hover(_facts: &Facts<'_>, _subject: Subject) -> Vec<Block> {
    Vec::new()
}
