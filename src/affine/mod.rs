//! Affine expressions, maps and sets: reading, printing, simplifying and proving.
//!
//! `propose` searches for simpler forms, and `proof` decides. Both work on polynomials in
//! variables and quotients. Analyses reach them through the query service.

mod expr;
mod facts;
mod flatten;
mod hover;
mod map;
mod meaning;
mod monomial;
mod outline;
mod polynomial;
mod premise;
mod print;
mod proof;
mod propose;
mod range;
mod refinement;
mod sameness;
mod simplify;
mod syntax;
#[cfg(test)]
mod tests;
mod theorem;
mod written;

pub use expr::{Expr, Kind, Op, Var};
pub use facts::{Change, Facts, SetVerdict};
pub use map::{Constraint, Map};
pub use premise::{Extremum, Point, Premise};
pub use print::Naming;
pub use propose::stays_irreducible;
pub use range::Range;
pub use simplify::{Simplified, simplify};
pub use syntax::{Notation, Parsed, Part, parse};
pub use theorem::{Proof, Statement};
pub use written::simplify_text;
