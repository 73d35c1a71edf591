//! The language server.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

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

/// Serves until the editor leaves or a signal comes. An error names why it could not start.
pub fn serve(transport: Transport) -> io::Result<ExitCode> {
    Err(io::Error::other(format!("cannot serve on {transport:?} yet")))
}
