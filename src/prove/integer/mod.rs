//! Exact reasoning over unbounded integers: linear constraints, with divisibility and cases.
//!
//! # The model
//!
//! A [`System`] is a conjunction of linear equalities and inequalities, and of choices between such
//! conjunctions. Coefficients are [`Int`]s, so nothing here overflows.
//!
//! # Why it is sound
//!
//! Variables are eliminated as in Pugh's Omega test. Each derived row is a combination of others in
//! which inequalities have positive factors, divided by the common factor of its coefficients and
//! rounded. So it holds at every integer solution, and a false row is a conflict. Where that
//! elimination is inexact, the solutions lie in the dark shadow or on finitely many planes close to
//! a bound; a conflict is reported only once each of these cases has one, and likewise each case of
//! a choice. Every row carries the constraints that it came from, and a conflict names their union.
//! Running out of steps gives no verdict.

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
