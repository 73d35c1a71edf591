//! The provers, and the limits on their work. Everything else only proposes.

pub mod bits;
mod budget;
mod cancel;
mod cap;
pub mod integer;
mod steps;
mod verdict;

pub use budget::{Budget, Share};
pub use cancel::{Cancel, Cancelled, checkpoint};
pub use cap::Cap;
pub use steps::Steps;
pub use verdict::{GaveUp, Verdict};
