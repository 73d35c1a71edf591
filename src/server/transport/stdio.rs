//! One editor, which started the server and with which it ends.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::oneshot;

use crate::analysis::Settings;
use crate::server::backend;
use crate::server::wire::{self, Ending};

const EDITOR_CHECK_INTERVAL: Duration = Duration::from_millis(500);

type Input = Box<dyn AsyncRead + Unpin>;
type Output = Box<dyn AsyncWrite + Unpin>;

pub async fn serve(defaults: Settings) -> io::Result<Ending> {
    let ending = super::spawn_client(async || {
        let input = polled::input().unwrap_or_else(|| Box::new(tokio::io::stdin()));
        let output = polled::output().unwrap_or_else(|| Box::new(tokio::io::stdout()));
        let (tell_editor, editor) = oneshot::channel();
        let build = |outbox| backend::service(outbox, defaults, Some(tell_editor));
        Ok(tokio::select! {
            ending = wire::converse(input, output, build) => ending,
            () = outlive(editor) => Ending::Orderly,
        })
    })?;
    ending.await.unwrap_or(Ok(Ending::Abrupt))
}

/// Ends when the editor's process has; its children may keep the input open for longer.
async fn outlive(editor: oneshot::Receiver<u32>) {
    // A process that is not there at first is on another host, or outside the container.
    let Some(editor) = editor.await.ok().filter(|&id| exists(id)) else {
        return std::future::pending().await;
    };
    while exists(editor) {
        tokio::time::sleep(EDITOR_CHECK_INTERVAL).await;
    }
}

#[cfg(unix)]
fn exists(process: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};

    let id = i32::try_from(process).ok().and_then(Pid::from_raw);
    id.is_some_and(|id| test_kill_process(id) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn exists(_process: u32) -> bool {
    false
}

/// tokio's standard streams hand each read and write to another thread. Editors give a pipe or a
/// socket, which the runtime can poll itself.
#[cfg(unix)]
mod polled {
    use std::os::fd::{AsFd, OwnedFd};

    use rustix::fs::{FileType, fstat};
    use tokio::net::UnixStream;
    use tokio::net::unix::pipe;

    use super::{Input, Output, io};

    pub fn input() -> Option<Input> {
        Some(match duplicate(io::stdin())? {
            (FileType::Socket, end) => Box::new(socket(end)?),
            (_, end) => Box::new(pipe::Receiver::from_owned_fd(end).ok()?),
        })
    }

    pub fn output() -> Option<Output> {
        Some(match duplicate(io::stdout())? {
            (FileType::Socket, end) => Box::new(socket(end)?),
            (_, end) => Box::new(pipe::Sender::from_owned_fd(end).ok()?),
        })
    }

    fn duplicate(stream: impl AsFd) -> Option<(FileType, OwnedFd)> {
        let kind = FileType::from_raw_mode(fstat(&stream).ok()?.st_mode);
        Some((kind, stream.as_fd().try_clone_to_owned().ok()?))
    }

    fn socket(end: OwnedFd) -> Option<UnixStream> {
        let stream = std::os::unix::net::UnixStream::from(end);
        stream.set_nonblocking(true).ok()?;
        UnixStream::from_std(stream).ok()
    }
}

#[cfg(not(unix))]
mod polled {
    pub fn input() -> Option<super::Input> {
        None
    }

    pub fn output() -> Option<super::Output> {
        None
    }
}
