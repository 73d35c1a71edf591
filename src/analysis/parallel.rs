//! Parallel loops in which the caller always works too.
//!
//! A shared pool would queue a small document behind a large one. Here each loop has at least its
//! own thread, and the others inherit that thread's priority.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::text::limits::STACK_BYTES;

/// Fewer inputs than this are not worth starting a thread for.
const INPUTS_PER_THREAD: usize = 2;

static IDLE_CORES: LazyLock<AtomicUsize> = LazyLock::new(|| AtomicUsize::new(cores() - 1));

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

struct Core;

impl Core {
    fn claim() -> Option<Self> {
        IDLE_CORES.fetch_update(Relaxed, Relaxed, |idle| idle.checked_sub(1)).ok().map(|_| Self)
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        IDLE_CORES.fetch_add(1, Relaxed);
    }
}

/// The results of `work`, in the order of `inputs`.
pub fn map<I: Sync, T: Send>(inputs: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let drain = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indices.map_while(|index| Some((index, work(inputs.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..inputs.len() / INPUTS_PER_THREAD)
            .map_while(|_| {
                let core = Core::claim()?;
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                let run = || {
                    let _held = core;
                    drain()
                };
                builder.spawn_scoped(scope, run).ok()
            })
            .collect();
        let mut results = drain();
        for other in others {
            results.extend(other.join().unwrap_or_else(|payload| resume_unwind(payload)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
