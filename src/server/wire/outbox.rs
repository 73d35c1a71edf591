//! The messages on their way to one client. Sending never waits, so a client that does not read
//! cannot stop its edits from being applied.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{Notify, mpsc, oneshot};
use tower_lsp::lsp_types::notification::Notification;

/// A client that lets this many bytes wait behind the message in transit has stopped reading.
const BACKLOG_BYTES: usize = 128 << 20;

/// A message with its header.
#[derive(Clone, PartialEq, Eq)]
pub struct Frame(Vec<u8>);

impl Frame {
    pub fn new(message: &impl Serialize) -> Self {
        let json = serde_json::to_vec(message).expect("messages have only string keys");
        let mut bytes = super::uri::restore(json);
        bytes.splice(..0, format!("Content-Length: {}\r\n\r\n", bytes.len()).into_bytes());
        Self(bytes)
    }

    /// Goes straight to bytes, where tower-lsp would build a tree of JSON values first.
    pub fn notification<N: Notification>(params: N::Params) -> Self {
        #[derive(Serialize)]
        struct Message<P> {
            jsonrpc: &'static str,
            method: &'static str,
            params: P,
        }
        Self::new(&Message { jsonrpc: "2.0", method: N::METHOD, params })
    }
}

enum Entry {
    Frame(Frame),
    /// Dropped when all before it is written.
    Mark(oneshot::Sender<()>),
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    overflowed: Notify,
}

#[derive(Clone)]
pub struct Outbox {
    queue: mpsc::UnboundedSender<Entry>,
    backlog: Arc<Backlog>,
}

impl Outbox {
    /// The outbox, and the future that writes it out. That ends only if the client is lost.
    pub fn new(
        mut output: impl AsyncWrite + Unpin,
    ) -> (Self, impl Future<Output = io::Result<()>>) {
        let (queue, mut entries) = mpsc::unbounded_channel();
        let backlog = Arc::new(Backlog::default());
        let outbox = Self { queue, backlog: backlog.clone() };
        let writer = async move {
            let write_all = async {
                while let Some(entry) = entries.recv().await {
                    match entry {
                        Entry::Frame(Frame(bytes)) => {
                            backlog.bytes.fetch_sub(bytes.len(), Ordering::Relaxed);
                            output.write_all(&bytes).await?;
                            output.flush().await?;
                        }
                        Entry::Mark(mark) => drop(mark),
                    }
                }
                Ok(())
            };
            tokio::select! {
                written = write_all => written,
                () = backlog.overflowed.notified() => Err(io::Error::other(format!(
                    "it left more than the limit of {BACKLOG_BYTES} bytes unread"
                ))),
            }
        };
        (outbox, writer)
    }

    pub fn send(&self, frame: Frame) {
        if self.backlog.bytes.fetch_add(frame.0.len(), Ordering::Relaxed) > BACKLOG_BYTES {
            self.backlog.overflowed.notify_one();
        }
        // The queue closes only when the connection is over.
        let _ = self.queue.send(Entry::Frame(frame));
    }

    /// Waits until all that was sent so far is written.
    pub async fn drained(&self) {
        let (mark, reached) = oneshot::channel();
        let _ = self.queue.send(Entry::Mark(mark));
        let _ = reached.await;
    }
}
