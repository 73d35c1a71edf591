//! Which items are known to have no finding. A compiler's output has tens of thousands of those,
//! and merely looking at each would take longer than a keystroke.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::prove::Budget;

/// Holds for one stamp of the index.
#[derive(Default)]
pub struct Quiet(Mutex<Option<AllBut>>);

#[derive(Clone)]
struct AllBut {
    budget: Budget,
    /// In order.
    others: Vec<usize>,
}

impl Quiet {
    /// Of `count` items, those that may have a finding under `budget`, in order.
    pub fn others(&self, count: usize, budget: Budget) -> Vec<usize> {
        match &*self.known() {
            Some(known) if known.budget == budget => known.others.clone(),
            _ => (0..count).collect(),
        }
    }

    pub fn record(&self, budget: Budget, others: Vec<usize>) {
        *self.known() = Some(AllBut { budget, others });
    }

    /// For items that have changed.
    pub fn forget(&mut self, items: Range<usize>) {
        if let Some(AllBut { others, .. }) = &mut *self.known() {
            let [from, to] =
                [items.start, items.end].map(|end| others.partition_point(|&i| i < end));
            others.splice(from..to, items);
        }
    }

    fn known(&self) -> MutexGuard<'_, Option<AllBut>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Quiet {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.known().clone()))
    }
}
