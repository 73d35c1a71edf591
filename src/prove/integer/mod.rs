//! Exact reasoning over unbounded integers: linear constraints, with divisibility and cases.

mod eliminate;
mod int;
mod linear;
mod row;
mod system;
#[cfg(test)]
mod tests;

pub use int::Int;
pub use linear::{Linear, Model, Variable};
pub use system::{Constraint, System, Tag};
