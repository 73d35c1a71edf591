//! The threads that compute.
//!
//! The system's allocator keeps a heap for each thread, and never lends one's free memory to
//! another. If the jobs went round a pool, every heap would in time grow to hold the largest
//! document. So a job goes to the first idle one of a few threads that stay, and only the overflow
//! to the runtime's pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;

use tokio::sync::oneshot;

use crate::text::limits::STACK_BYTES;

type Task = Box<dyn FnOnce() + Send>;

static RESIDENTS: [Resident; 4] = [const { Resident::new() }; 4];

struct Resident {
    is_busy: AtomicBool,
    /// `None` if its thread could not be started.
    tasks: OnceLock<Option<mpsc::Sender<Task>>>,
}

impl Resident {
    const fn new() -> Self {
        Self { is_busy: AtomicBool::new(false), tasks: OnceLock::new() }
    }

    fn claim(&self) -> Option<&mpsc::Sender<Task>> {
        if self.is_busy.swap(true, Ordering::Acquire) {
            return None;
        }
        let start = || {
            let (tasks, queue) = mpsc::channel::<Task>();
            let thread = thread::Builder::new().name("foldlens-worker".into());
            let run = || queue.into_iter().for_each(|task| task());
            thread.stack_size(STACK_BYTES).spawn(run).ok().map(|_| tasks)
        };
        self.tasks.get_or_init(start).as_ref()
    }
}

/// Starts `job` without waiting for any other. The result is its value, or its panic.
pub fn run<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> oneshot::Receiver<thread::Result<T>> {
    let (report, outcome) = oneshot::channel();
    let claimed = RESIDENTS.iter().find_map(|resident| Some((resident, resident.claim()?)));
    let task = move || {
        let result = catch_unwind(AssertUnwindSafe(job));
        // Before the result is out, so that the job that follows from it finds this thread idle.
        if let Some((resident, _)) = claimed {
            resident.is_busy.store(false, Ordering::Release);
        }
        drop(report.send(result));
    };
    match claimed {
        Some((_, tasks)) => drop(tasks.send(Box::new(task))),
        None => drop(tokio::task::spawn_blocking(task)),
    }
    outcome
}
