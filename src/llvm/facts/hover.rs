//! The hover's part on an integer's range and known bits.

use super::Facts;
use super::why::number_text;
use crate::llvm::view::Subject;
use crate::prove::bits::{Bounds, Sign};
use crate::report::Block;

/// An integer's range and known bits at a place.
pub fn hover(_facts: &Facts<'_>, _subject: Subject) -> Vec<Block> {
    Vec::new()
}

pub fn range_text(bounds: &Bounds) -> String {
    let sign = Sign::Signed;
    format!("[{}, {}]", number_text(bounds.min(sign), sign), number_text(bounds.max(sign), sign))
}
