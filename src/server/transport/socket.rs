//! The daemon's Unix socket, from its creation to its removal.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::Mode;
use rustix::process::umask;
use tokio::net::{UnixListener, UnixStream};

use super::daemon;
use crate::analysis::Settings;
use crate::server::wire::Ending;

pub async fn serve(path: &Path, defaults: Settings) -> io::Result<Ending> {
    let socket =
        Socket::bind(path).await.map_err(|why| daemon::cannot_listen(path.display(), why))?;
    let accept = async || socket.listener.accept().await?.0.into_std();
    daemon::serve_clients(path.display(), accept, UnixStream::from_std, defaults).await
}

struct Socket<'a> {
    listener: UnixListener,
    path: &'a Path,
    identity: (u64, u64),
}

impl<'a> Socket<'a> {
    async fn bind(path: &'a Path) -> io::Result<Self> {
        remove_if_stale(path).await?;
        // Setting the mode afterwards would leave a moment in which anyone can connect.
        let usual_mask = umask(Mode::XUSR | Mode::RWXG | Mode::RWXO);
        let listener = UnixListener::bind(path);
        umask(usual_mask);
        Ok(Self { listener: listener?, path, identity: identity(path)? })
    }
}

impl Drop for Socket<'_> {
    fn drop(&mut self) {
        // Something else may have taken the name since.
        if identity(self.path).is_ok_and(|found| found == self.identity) {
            let _ = fs::remove_file(self.path);
        }
    }
}

fn identity(path: &Path) -> io::Result<(u64, u64)> {
    fs::symlink_metadata(path).map(|file| (file.dev(), file.ino()))
}

async fn remove_if_stale(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(file) if !file.file_type().is_socket() => {
            Err(io::Error::new(ErrorKind::AlreadyExists, "it exists and is not a socket"))
        }
        Ok(_) => match UnixStream::connect(path).await {
            Ok(_) => Err(io::Error::new(ErrorKind::AddrInUse, "another server is running there")),
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path),
            Err(error) => Err(error),
        },
    }
}
