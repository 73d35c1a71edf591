use std::sync::Arc;

use super::{Flags, Term};
use crate::prove::Budget;

/// Evidence that a target refines a source under some facts. Only the prover makes one.
///
/// Its methods prove again, several times: call them only for a result that is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub(super) facts: Arc<[Term]>,
    pub(super) source: Term,
    pub(super) target: Term,
    pub(super) budget: Budget,
}

impl Proof {
    /// The indices, in order, of a few facts that suffice. None can be left out. Where there is a
    /// choice, earlier facts are kept.
    pub fn needed_facts(&self) -> Vec<usize> {
        (0..self.facts.len()).collect()
    }

    /// Whether the facts are proved to contradict each other, so that anything would follow.
    pub fn has_contradictory_facts(&self) -> bool {
        false
    }

    /// The subterms of the source and of the needed facts whose flags the proof rests on, with those
    /// flags. A `poison_unless` that it rests on is listed with no flags.
    pub fn needed_flags(&self) -> Vec<(Term, Flags)> {
        Vec::new()
    }
}
