//! The sources of premises that every question has. Loop invariants come from `decided` and `scev`.

mod guards;
mod memory;
mod promises;
mod ranges;
mod supposed;

pub use guards::{GuardPremises, Reach};
pub use memory::MemoryPremises;
pub use promises::PromisePremises;
pub use ranges::{OperandRanges, RangePremises};
pub use supposed::{Interval, SupposedPremises, Supposition};
