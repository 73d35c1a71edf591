//! Affine expressions, maps and sets: reading, printing, simplifying and proving.

mod expr;
mod map;
mod pending;
mod premise;
mod print;
mod syntax;

pub use expr::{Expr, Kind, Op, Var};
pub use map::{Constraint, Map};
pub use pending::*;
pub use premise::{Extremum, Point, Premise};
pub use print::Naming;
pub use syntax::{Form, Parsed, Part, parse};
