//! Integer formulas over bounded variables, and the greatest value that one takes.
//!
//! # Model
//!
//! A formula is a graph of operators over the unbounded integers. A machine's arithmetic is spelled
//! out with [`Op::Wrap`] and [`Op::Unsigned`], and a condition is -1 where it holds and 0 elsewhere,
//! as an `i1` reads when signed. A formula may be undefined at a point, as poison is, and only the
//! arms that a choice passes over may be undefined without effect.
//!
//! There is one question: the greatest value of a *subject*, over the points at which it is defined
//! and some conditions hold. With a constant subject, that asks whether there is any such point.
//!
//! # Why it is sound
//!
//! `op` gives each operator an interval that holds all its results on a *cell*, which is a box of points, and that is
//! exact on a single point. `search` keeps a set of cells that cover all points, and splits the one
//! with the highest bound. So that bound holds whenever the search stops, and on a small domain the
//! search ends as an enumeration. `linear` hands a weaker form of the question to the affine prover.
//! A point is an answer only after it has been evaluated. The rewriting in `graph` keeps a formula's
//! value wherever it was defined, and so can only add points.

mod graph;
mod interval;
mod linear;
mod op;
mod print;
mod question;
mod remainder;
mod search;
#[cfg(test)]
mod tests;

pub use graph::{Graph, Node};
pub use interval::Interval;
pub use op::{Bits, Op};
pub use print::Names;
pub use question::Question;
pub use search::{Effort, Greatest};
