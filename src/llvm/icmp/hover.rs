use crate::llvm::facts::Facts;
use crate::llvm::view::Subject;
use crate::report::Block;

/// The simpler form of a value that is not decided, or when it holds.
pub fn hover(_facts: &Facts<'_>, _subject: Subject) -> Vec<Block> {
    Vec::new()
}
