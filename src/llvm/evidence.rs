//! The evidence for results that no prover checks.
//!
//! Constant folds, ranges, dead blocks, recurrences and trip counts are *derived* by abstract
//! arithmetic. They are right if its operations are, and those are tested against exhaustive
//! evaluation and interpreted runs. A rewrite of instructions is *proved* instead: see `checker`.

use std::marker::PhantomData;
use std::ops::Deref;

/// A result of the arithmetic `By`. Each arithmetic has a token type that only it can construct,
/// so no other code can pass off a result as its work, or change one.
#[derive(Clone, Debug)]
pub struct Derived<T, By>(T, PhantomData<By>);

impl<T, By> Derived<T, By> {
    pub fn new(result: T, _: By) -> Self {
        Self(result, PhantomData)
    }
}

impl<T, By> Deref for Derived<T, By> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
