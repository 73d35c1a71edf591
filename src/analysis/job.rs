//! Cancelling and failing. Both unwind, so no analysis has to pass either along, and nothing half
//! done is cached.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::prove::{Cancel, Cancelled};

/// Ends a cancellation's unwinding. A panic goes on.
pub fn cancellable<T>(cancel: &Cancel, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
    let work = || cancel.watching(work);
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<Cancelled>() {
        Ok(cancelled) => *cancelled,
        Err(panic) => resume_unwind(panic),
    })
}

/// Turns a panic into its message, so that it costs one item. A cancellation goes on.
pub(super) fn contained<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if payload.is::<Cancelled>() {
            resume_unwind(payload);
        }
        let message = format!("foldlens failed on this item: {}", panic_message(&*payload));
        tracing::error!("{message}");
        message
    })
}

pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}

/// How soon a job that waits for a turn notices that it is cancelled.
const CANCEL_LATENCY: Duration = Duration::from_millis(5);

/// A lock whose waiters can be cancelled, so that they give their threads back to the pool.
#[derive(Default)]
pub(super) struct Turn {
    is_taken: Mutex<bool>,
    returned: Condvar,
}

pub(super) struct Taken<'a>(&'a Turn);

impl Turn {
    pub fn take(&self, cancel: &Cancel) -> Taken<'_> {
        loop {
            cancel.stop_if_cancelled();
            let is_taken = self.is_taken.lock().unwrap_or_else(PoisonError::into_inner);
            let waited = self.returned.wait_timeout_while(is_taken, CANCEL_LATENCY, |it| *it);
            if !std::mem::replace(&mut *waited.unwrap_or_else(PoisonError::into_inner).0, true) {
                return Taken(self);
            }
        }
    }
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        *self.0.is_taken.lock().unwrap_or_else(PoisonError::into_inner) = false;
        self.0.returned.notify_all();
    }
}
