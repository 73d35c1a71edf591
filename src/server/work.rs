//! Computing off the thread that reads a client's messages.

use std::any::Any;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tower_lsp::jsonrpc::{Error, ErrorCode, Result};

use super::workers::{self, Lane};
use crate::analysis::{Cancel, Cancelled, cancellable, panic_message};

/// How long a request keeps the cores to itself. One that takes longer is proving too.
const HEAD_START: Duration = Duration::from_millis(50);

/// Runs `job` on a thread of the pool. Dropping the future cancels it.
pub async fn run<T: Send + 'static>(
    lane: Lane,
    job: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
) -> Result<T> {
    struct CancelOnDrop(Cancel);

    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.cancel();
        }
    }

    let cancel = Cancel::default();
    let _guard = CancelOnDrop(cancel.clone());
    let outcome = workers::run(lane, move || cancellable(&cancel, || job(&cancel))?).await;
    let outcome = outcome.map_err(|error| failure("starting a thread", &error.to_string()))?;
    outcome.unwrap_or_else(|panic| Err(failure("a computation", &*panic)))
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::request_cancelled()
    }
}

/// Logs a panic, and gives the error for the request that it cost.
pub fn failure(place: &str, panic: &(dyn Any + Send)) -> Error {
    let message = format!("foldlens failed in {place}: {}", panic_message(panic));
    tracing::error!("{message}");
    Error { code: ErrorCode::InternalError, message: message.into(), data: None }
}

/// Lets requests go before background proofs. The proofs pause between items, where they hold no
/// lock; a lower thread priority would also slow the requests that wait for their locks.
#[derive(Default)]
pub struct Precedence {
    /// When each running request began.
    requests: Mutex<Vec<Instant>>,
    finished: Condvar,
}

/// Held while a request is computed.
pub struct Urgent(Arc<Precedence>, Instant);

impl Precedence {
    pub fn claim(self: &Arc<Self>) -> Urgent {
        let now = Instant::now();
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).push(now);
        Urgent(Arc::clone(self), now)
    }

    /// Waits while a young request runs, for `HEAD_START` at most.
    pub fn give_way(&self) {
        let requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        drop(self.finished.wait_timeout_while(requests, HEAD_START, |requests| {
            requests.iter().any(|began| began.elapsed() < HEAD_START)
        }));
    }
}

impl Drop for Urgent {
    fn drop(&mut self) {
        let mut requests = self.0.requests.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = requests.iter().position(|&began| began == self.1) {
            requests.swap_remove(index);
        }
        self.0.finished.notify_all();
    }
}
