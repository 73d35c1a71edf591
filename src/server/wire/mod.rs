//! One client's stream of messages, carried to and from a tower-lsp service.
//!
//! This stands in for `tower_lsp::Server`, which ends at the first malformed frame, runs four
//! handlers at a time, dies with a handler that panics, and waits for the input to close after
//! `exit`.

mod frame;
mod message;
mod outbox;
#[cfg(test)]
mod tests;
mod uri;

use std::panic::AssertUnwindSafe;
use std::task::Poll;
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::task::JoinSet;
use tower::Service;
use tower_lsp::jsonrpc::{Error, ErrorCode, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use message::Incoming;
pub use outbox::{Frame, Outbox};

pub const STATUS_METHOD: &str = "foldlens/status";

const INPUT_BUFFER_BYTES: usize = 64 << 10;

/// How long the last answers may take once the client has said all.
const GRACE: Duration = Duration::from_secs(1);

/// How a client left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `shutdown` and `exit`, or a closed connection.
    Orderly,
    /// `exit` without `shutdown`, or output that could not be written.
    Abrupt,
}

/// Serves one client until it leaves.
pub async fn converse<S: LanguageServer>(
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
    build: impl FnOnce(Outbox) -> (LspService<S>, ClientSocket),
) -> Ending {
    let (outbox, writer) = Outbox::new(output);
    let (service, socket) = build(outbox.clone());
    let (mut calls_out, mut replies_in) = socket.split();
    let mut dispatcher = Dispatcher {
        service,
        outbox: outbox.clone(),
        running: JoinSet::new(),
        is_shut_down: false,
    };

    let reader = async {
        let mut input = BufReader::with_capacity(INPUT_BUFFER_BYTES, input);
        let ending = loop {
            let incoming = match frame::read(&mut input).await {
                Ok(Ok(body)) => Incoming::decode(body),
                Ok(Err(why)) => Incoming::malformed(Id::Null, ErrorCode::ParseError, why),
                Err(_) => break Ending::Orderly,
            };
            match incoming {
                Incoming::Call(call) if call.method() == "exit" => break dispatcher.ending(),
                Incoming::Call(call) => dispatcher.dispatch(call).await,
                Incoming::Reply(reply) => drop(replies_in.send(reply).await),
                Incoming::Malformed(answer) => outbox.send(Frame::new(&answer)),
            }
            // Lets answers out between the messages of a long burst.
            tokio::task::coop::consume_budget().await;
        };
        let _ = tokio::time::timeout(GRACE, dispatcher.finish()).await;
        ending
    };
    let forwarder = async {
        while let Some(call) = calls_out.next().await {
            outbox.send(call_frame(call));
        }
        std::future::pending().await
    };
    tokio::select! {
        ending = reader => ending,
        ending = forwarder => ending,
        Err(error) = writer => {
            tracing::warn!("lost a client: {error}");
            Ending::Abrupt
        }
    }
}

/// tower-lsp writes `"params": null`, which JSON-RPC does not allow.
fn call_frame(call: Request) -> Frame {
    match call.params() {
        Some(Value::Null) => {
            Frame::new(&json!({"jsonrpc": "2.0", "id": call.id(), "method": call.method()}))
        }
        _ => Frame::new(&call),
    }
}

struct Dispatcher<S> {
    service: LspService<S>,
    outbox: Outbox,
    running: JoinSet<()>,
    is_shut_down: bool,
}

impl<S: LanguageServer> Dispatcher<S> {
    /// Runs the handler up to its first wait before the next message is read. So edits apply in
    /// order, and a request sees exactly the edits sent before it.
    async fn dispatch(&mut self, call: Request) {
        self.is_shut_down |= call.method() == "shutdown";
        let (id, method) = (call.id().cloned(), call.method().to_owned());
        let handler = AssertUnwindSafe(self.service.call(call)).catch_unwind();
        let outbox = self.outbox.clone();
        let mut answering = Box::pin(async move {
            let error = match handler.await {
                Ok(Ok(Some(answer))) => return outbox.send(Frame::new(&answer)),
                // tower-lsp leaves an unknown request that begins with `$/` unanswered.
                Ok(_) => Error::method_not_found(),
                Err(panic) => super::work::failure(&method, &*panic),
            };
            if let Some(id) = id {
                outbox.send(Frame::new(&Response::from_error(id, error)));
            }
        });
        if futures::poll!(&mut answering) == Poll::Pending {
            self.running.spawn(answering);
        }
        while self.running.try_join_next().is_some() {}
    }

    fn ending(&self) -> Ending {
        if self.is_shut_down { Ending::Orderly } else { Ending::Abrupt }
    }

    async fn finish(&mut self) {
        while self.running.join_next().await.is_some() {}
        self.outbox.drained().await;
    }
}
