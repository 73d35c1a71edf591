//! The search for the simplest form of a compare, or of a value that is built on compares.
//!
//! Forms are enumerated from the cheapest up, over the values that the compare is computed from.
//! Sample points sort out nearly all of them and suggest the constants of the rest; the prover
//! decides, and each of its counterexamples becomes a sample.

mod candidate;
mod claim;
mod conditions;
mod cone;
mod constants;
mod effort;
mod fit;
mod form;
mod guards;
mod independent;
mod lane;
mod notation;
mod numbers;
mod obligation;
mod points;
mod pool;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod truth;
mod undef;

pub use claim::Claim;
pub use cone::{Cone, Lanes, VALUES, Value, Vocabulary};
pub use form::{Form, Operand, Step};
pub use notation::{notation, relation, symbol};
pub use obligation::{Obligation, Unmet};
pub use search::{Simplified, simplify};
pub use truth::{Set, Truth, truth};
