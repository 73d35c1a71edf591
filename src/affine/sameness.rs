//! Whether two maps are the same function.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::proof::Grounds;
use super::propose::GuidedProver;
use super::{Expr, Map, Proof, Statement};
use crate::prove::Budget;
use crate::prove::integer::Int;

impl Map {
    /// Equal for maps that are the same function, and seldom for others.
    pub fn fingerprint(&self) -> u64 {
        let values = [7, 251, 1_000_003].map(|reach: u64| {
            let value = |var| Int::from(1 + (FxBuildHasher.hash_one((reach, var)) >> 7) % reach);
            self.results.iter().map(|result| result.evaluate(&value)).collect::<Vec<_>>()
        });
        FxBuildHasher.hash_one((self.dims, self.symbols, values))
    }

    /// A proof that both are defined at the same points, and agree there.
    pub fn same_function(&self, other: &Self, budget: Budget) -> Option<Proof> {
        let signature = |map: &Self| (map.dims, map.symbols, map.results.len());
        if signature(self) != signature(other) {
            return None;
        }
        let refines = |a: &Expr, b: &Expr| GuidedProver::new(&[], [a], budget)?.prove_equal(a, b);
        let mut differing = self.results.iter().zip(&other.results).filter(|(a, b)| a != b);
        let grounds = differing.try_fold(Grounds::default(), |all, (a, b)| {
            Some(all.and(refines(a, b)?).and(refines(b, a)?))
        })?;
        Some(Proof::new(&[], Statement::SameFunction(self.clone(), other.clone()), grounds))
    }
}
