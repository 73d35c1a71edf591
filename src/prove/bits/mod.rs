//! Bit-vector terms with poison and undefined behaviour, and their prover.

mod circuit;
mod eval;
mod graph;
mod int;
mod ladder;
mod linear;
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
