//! Cancelling and failing. Both unwind, so no analysis has to pass either along, and nothing half
//! done is cached.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::prove::{Cancel, Cancelled};

/// Ends a cancellation's unwinding. A panic goes on.
pub(super) fn cancellable<T>(cancel: &Cancel, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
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
