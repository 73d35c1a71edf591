//! Constant expressions: their values by the module's types and data layout.
//!
//! # Model
//!
//! A constant is a number, poison, `undef`, or an address: a global's name or null, plus an offset in
//! the index width. The address of a global is an unknown that is the same wherever its name is
//! written. An alias is a name like any other, and is never looked through.
//!
//! # Why it is sound
//!
//! A fold *refines*: wherever the original is not poison, the result is one of the values that it may
//! have. Each step replaces one operation by a refinement of it, and refinements compose. No prover
//! is asked. Integers are evaluated by the prover's own semantics, and the few identities on
//! addresses hold for every value of the unknown.
//!
//! - Two addresses are compared or subtracted only if they have one base. The exception is null, from
//!   which a variable or function differs unless it is `extern_weak` or absolute.
//! - A pointer has a stable integer only where the layout says that it is integral.
//! - A size or an offset needs the layout and each named type. If one is in doubt, nothing folds.
//!
//! Nothing is stored here. A fold asks the module for what it needs, so the item is analysed again
//! when one of those things changes.

mod address;
mod floats;
mod fold;
mod report;
mod scalars;

pub use address::{Address, address};
pub use fold::fold;
pub use report::{Folding, analyse, bytes, hover};
