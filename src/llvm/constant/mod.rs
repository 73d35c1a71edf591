//! Constant expressions: their values by the module's types and data layout.
//!
//! Nothing is stored here. A fold asks the module for what it needs, so the item is analysed again
//! when one of those things changes.

mod address;
mod floats;
mod fold;
mod report;
mod scalars;

pub use address::{Address, address};
pub use fold::fold;
pub use report::{analyse, bytes, hover};
