//! Many editors in one process. They share the interning table and nothing else.

use std::fmt::Display;
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};

use crate::analysis::Settings;
use crate::server::backend;
use crate::server::wire::{self, Ending};

/// The pause after a failed `accept`, as when the process is out of file descriptors.
const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub async fn serve_port(port: u16, defaults: Settings) -> io::Result<Ending> {
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let listener = TcpListener::bind(address).await.map_err(|why| cannot_listen(address, why))?;
    let accept = async || {
        let (stream, _) = listener.accept().await?;
        stream.set_nodelay(true)?;
        stream.into_std()
    };
    serve_clients(listener.local_addr()?, accept, TcpStream::from_std, defaults).await
}

pub fn cannot_listen(address: impl Display, why: io::Error) -> io::Error {
    io::Error::new(why.kind(), format!("cannot listen on {address}: {why}"))
}

/// Never ends. `accept` gives a stream that belongs to no runtime; `adopt` gives it to the client's.
pub async fn serve_clients<Loose, Stream>(
    address: impl Display,
    accept: impl AsyncFn() -> io::Result<Loose>,
    adopt: fn(Loose) -> io::Result<Stream>,
    defaults: Settings,
) -> io::Result<Ending>
where
    Loose: Send + 'static,
    Stream: AsyncRead + AsyncWrite + 'static,
{
    // Whoever started the daemon need not be listening.
    let _ = writeln!(io::stdout(), "listening on {address}");
    loop {
        let started = accept().await.and_then(|stream| {
            let defaults = defaults.clone();
            super::spawn_client(async move || {
                let (input, output) = tokio::io::split(adopt(stream)?);
                let build = |outbox| backend::service(outbox, defaults, None);
                Ok(wire::converse(input, output, build).await)
            })
        });
        if let Err(error) = started {
            tracing::warn!("cannot accept a client: {error}");
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }
}
