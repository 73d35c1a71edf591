//! The threads that compute.
//!
//! The system's allocator keeps a heap for each thread, and never lends one's free memory to
//! another. If the jobs went round a pool, every heap would in time grow to hold the largest
//! document. So a job goes to the first idle thread, and waits in its lane if that has no thread left.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use tokio::sync::{Semaphore, oneshot};

use crate::analysis::parallel::cores;
use crate::text::limits::STACK_BYTES;

type Task = Box<dyn FnOnce() + Send>;

/// Each has its own share of the threads, so that no request waits behind an analysis.
#[derive(Clone, Copy)]
pub enum Lane {
    Request,
    Background,
}

/// A lane has more threads than there are cores, so that a short job passes a few long ones.
static TURNS: LazyLock<[Semaphore; 2]> =
    LazyLock::new(|| [4, 2].map(|spare| Semaphore::new(cores() + spare)));

static WORKERS: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

struct Worker {
    is_busy: bool,
    tasks: mpsc::Sender<Task>,
}

fn workers() -> MutexGuard<'static, Vec<Worker>> {
    WORKERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The number of a worker that was idle, and its queue.
fn claim() -> io::Result<(usize, mpsc::Sender<Task>)> {
    let mut workers = workers();
    let index = workers.iter().position(|worker| !worker.is_busy).unwrap_or(workers.len());
    if index == workers.len() {
        let (tasks, queue) = mpsc::channel::<Task>();
        let thread = thread::Builder::new().name("foldlens-worker".into());
        thread.stack_size(STACK_BYTES).spawn(|| queue.into_iter().for_each(|task| task()))?;
        workers.push(Worker { is_busy: false, tasks });
    }
    workers[index].is_busy = true;
    Ok((index, workers[index].tasks.clone()))
}

/// The value of `job`, or its panic. A job whose future is dropped before its turn never starts.
pub async fn run<T: Send + 'static>(
    lane: Lane,
    job: impl FnOnce() -> T + Send + 'static,
) -> io::Result<thread::Result<T>> {
    let turn = TURNS[lane as usize].acquire().await;
    let (report, outcome) = oneshot::channel();
    let (index, tasks) = claim()?;
    let task = move || {
        let result = catch_unwind(AssertUnwindSafe(job));
        // Before the result is out, so that the job that follows from it finds this thread idle.
        workers()[index].is_busy = false;
        drop(turn);
        drop(report.send(result));
    };
    drop(tasks.send(Box::new(task)));
    outcome.await.map_err(io::Error::other)
}
