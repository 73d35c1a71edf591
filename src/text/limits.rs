//! Input past one of these gets a `limit` diagnostic or an error that names it.

/// Bytes in one document. The IR of this crate has a quarter of that. Unit tests have a lower limit,
/// so that passing it takes little memory.
pub const DOCUMENT_BYTES: usize = if cfg!(test) { 32 << 20 } else { 1 << 30 };

/// Levels of brackets, regions, types or operators inside one another. A flat sum is one level.
pub const NESTING: u32 = 256;

/// The stack of every thread that reads or analyses; ample for `NESTING` levels of recursion.
pub const STACK_BYTES: usize = 64 << 20;
