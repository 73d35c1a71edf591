//! Where clients come from. Each gets a thread and a runtime of its own, so none waits for another.

mod daemon;
#[cfg(unix)]
mod socket;
mod stdio;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

use super::wire::Ending;
use crate::analysis::Settings;
use crate::text::limits::STACK_BYTES;

/// Where editors reach the server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transport {
    /// One editor, on standard input and output.
    Stdio,
    /// Any number of editors, on a Unix socket that only its owner can open.
    Socket(PathBuf),
    /// Any number of editors, on a loopback port. Port 0 is any free one.
    Port(u16),
}

/// Serves until the editor leaves or a signal comes. An editor's settings are laid over `defaults`.
/// An error names why it could not start.
pub fn run(transport: Transport, defaults: Settings) -> io::Result<ExitCode> {
    let ending = new_runtime()?.block_on(async {
        // In place before anyone can connect, so that no signal finds a socket and leaves it behind.
        let termination = termination()?;
        let serving = async {
            match transport {
                Transport::Stdio => stdio::serve(defaults).await,
                Transport::Port(port) => daemon::serve_port(port, defaults).await,
                #[cfg(unix)]
                Transport::Socket(path) => socket::serve(&path, defaults).await,
                #[cfg(not(unix))]
                Transport::Socket(_) => Err(io::Error::other("`--socket` needs Unix")),
            }
        };
        tokio::select! {
            ending = serving => ending,
            () = termination => Ok(Ending::Orderly),
        }
    })?;
    Ok(match ending {
        Ending::Orderly => ExitCode::SUCCESS,
        Ending::Abrupt => ExitCode::FAILURE,
    })
}

#[cfg(unix)]
fn termination() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn termination() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

fn new_runtime() -> io::Result<Runtime> {
    Builder::new_current_thread()
        .enable_all()
        .thread_name("foldlens-worker")
        .thread_stack_size(STACK_BYTES)
        .build()
}

/// Runs one client's conversation on a new thread, and tells how it ended.
fn spawn_client(
    conversation: impl AsyncFnOnce() -> io::Result<Ending> + Send + 'static,
) -> io::Result<oneshot::Receiver<io::Result<Ending>>> {
    let (report, ending) = oneshot::channel();
    let thread = std::thread::Builder::new().name("foldlens-client".to_owned());
    thread.stack_size(STACK_BYTES).spawn(move || {
        let ending = new_runtime().and_then(|runtime| {
            let ending = runtime.block_on(conversation());
            // Drops every task, which cancels its work and frees its documents.
            runtime.shutdown_background();
            ending
        });
        if let Err(Err(error)) = report.send(ending) {
            tracing::warn!("cannot serve a client: {error}");
        }
        super::memory::release();
    })?;
    Ok(ending)
}
