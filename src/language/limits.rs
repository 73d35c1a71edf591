//! Input past one of these gets a `limit` diagnostic or an error that names it.

/// Bytes in one document.
pub const DOCUMENT_BYTES: usize = 256 << 20;

/// Levels of brackets, regions, types or operators inside one another. A flat sum is one level.
pub const NESTING: u32 = 256;

/// The stack of every thread that reads or analyses; ample for `NESTING` levels of recursion.
pub const STACK_BYTES: usize = 64 << 20;
