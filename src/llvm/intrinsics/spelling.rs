//! The intrinsic that a mistyped name was meant to be.

use super::{PREFIX, all, stem};
use crate::report::{Code, Finding};
use crate::text::Span;

/// From this length on a name may have two slips. No other intrinsic of LLVM 14 to 22 is then near
/// one in the table, which lists only some.
const LONG_NAME: usize = 9;

/// The large families that the table leaves out, which are not worth a search.
const FAMILIES: [&str; 9] =
    ["dbg.", "experimental.", "vp.", "coro.", "x86.", "aarch64.", "amdgcn.", "nvvm.", "riscv."];

/// The warning for a callee that is `written` at `span`, if it is nearly a known intrinsic.
pub fn misspelling(written: &str, span: Span) -> Option<Finding> {
    let stem = stem(written).filter(|stem| !FAMILIES.iter().any(|it| stem.starts_with(it)))?;
    if super::with_stem(stem).is_some() {
        return None;
    }
    let most = if stem.len() < LONG_NAME { 1 } else { 2 };
    let near = all().map(|it| it.stem).filter(|known| {
        known.len().abs_diff(stem.len()) <= most && strsim::osa_distance(stem, known) <= most
    });
    let start = span.start + PREFIX.len() as u32;
    let message = format!("`{stem}` is not a known intrinsic");
    let finding =
        Finding::new(Code::UnknownWord, Span::new(start, start + stem.len() as u32), message);
    Some(finding.suggesting(stem, near)).filter(|it| it.repair.is_some())
}
