//! The provers. Everything else only proposes; a result is shown once one of these has proved it.

pub mod bits;
mod budget;
mod cancel;
pub mod integer;
mod verdict;

pub use budget::Budget;
pub use cancel::{Cancel, Cancelled};
pub use verdict::{GaveUp, Verdict};
