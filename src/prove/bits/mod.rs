//! Bit-vector terms with poison and undefined behaviour, and their prover.
//!
//! `semantics` defines the operators. `prover` turns a claim into *goals*, the conditions under which
//! it would fail, as nodes of a `graph`. `range` narrows each goal, and `portfolio` runs the tactics
//! that show it unsatisfiable: `linear` and those of `circuit`. `sample` only looks for
//! counterexamples, and `eval` confirms each one.

mod circuit;
mod eval;
mod graph;
mod int;
mod linear;
mod portfolio;
mod proof;
mod prover;
mod range;
mod sample;
mod semantics;
mod term;
#[cfg(test)]
mod tests;

pub use eval::{Column, Input, POINTS, Value};
pub use int::{Int, MAX_WIDTH};
pub use proof::Proof;
pub use prover::{Decision, Prover};
pub use range::Bounds;
pub use sample::Samples;
pub use term::{BinOp, Flags, Op, Pred, Rewriter, Sign, Term, UnOp, Var, post_order, variables};
