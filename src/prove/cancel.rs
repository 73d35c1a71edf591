//! Cancelling unwinds, so that no prover or analysis has to pass it along.

use std::cell::RefCell;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static WATCHED: RefCell<Option<Cancel>> = const { RefCell::new(None) };
}

/// Tells running work that its result is no longer wanted. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn stop_if_cancelled(&self) {
        if self.is_cancelled() {
            resume_unwind(Box::new(Cancelled));
        }
    }

    /// Runs `work`, whose proofs on this thread stop midway once this is cancelled.
    pub fn watching<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Cancel>);

        impl Drop for Restore {
            fn drop(&mut self) {
                WATCHED.set(self.0.take());
            }
        }

        let _outer = Restore(WATCHED.replace(Some(self.clone())));
        work()
    }
}

/// Unwinds if this thread's result is no longer wanted. Every loop that can run long calls it.
pub fn checkpoint() {
    WATCHED.with_borrow(|watched| watched.iter().for_each(Cancel::stop_if_cancelled));
}

/// A checkpoint once in some thousand steps, for a count that went from `before` to `after`.
#[inline]
pub(super) fn checkpoint_between(before: u64, after: u64) {
    if (before ^ after) >> 12 != 0 {
        checkpoint();
    }
}
