//! The faults that no input to the real server provokes, with a backend that has them on purpose.

use std::io;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::sync::mpsc;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{InitializeParams, InitializeResult};
use tower_lsp::{LanguageServer, LspService};

use super::{converse, frame};
use crate::server::work;
use crate::server::workers::Lane;

/// Tells when a worker begins and when it stops.
struct Faulty(mpsc::UnboundedSender<&'static str>);

#[tower_lsp::async_trait]
impl LanguageServer for Faulty {
    async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
        Ok(InitializeResult::default())
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }
}

impl Faulty {
    async fn panic_at_once(&self) -> Result<()> {
        panic!("at once");
    }

    async fn panic_later(&self) -> Result<()> {
        tokio::task::yield_now().await;
        panic!("later");
    }

    async fn panic_in_worker(&self) -> Result<()> {
        work::run(Lane::Request, |_| panic!("in a worker")).await
    }

    async fn work_forever(&self) -> Result<()> {
        let events = self.0.clone();
        let endless = work::run(Lane::Request, move |cancel| {
            events.send("began").unwrap();
            while !cancel.is_cancelled() {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            events.send("stopped").unwrap();
            Ok(())
        });
        endless.await
    }
}

struct Editor {
    stream: BufReader<DuplexStream>,
    events: mpsc::UnboundedReceiver<&'static str>,
}

impl Editor {
    async fn start() -> Self {
        let (near, far) = duplex(1 << 16);
        let (report, events) = mpsc::unbounded_channel();
        let (input, output) = tokio::io::split(far);
        tokio::spawn(converse(input, output, |_| {
            LspService::build(|_| Faulty(report))
                .custom_method("atOnce", Faulty::panic_at_once)
                .custom_method("later", Faulty::panic_later)
                .custom_method("inWorker", Faulty::panic_in_worker)
                .custom_method("forever", Faulty::work_forever)
                .finish()
        }));
        let mut editor = Self { stream: BufReader::new(near), events };
        editor.send(json!({"id": 0, "method": "initialize", "params": {"capabilities": {}}})).await;
        editor.receive().await;
        editor
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.stream.write_all(frame.as_bytes()).await.unwrap();
    }

    async fn receive(&mut self) -> Value {
        serde_json::from_slice(&frame::read(&mut self.stream).await.unwrap().unwrap()).unwrap()
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::Write::write(&mut *self.0.lock().unwrap(), bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn a_panic_costs_one_request_and_is_logged() {
    let log = Log::default();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt().with_writer(move || writer.clone()).finish();
    let _logging = tracing::subscriber::set_default(subscriber);
    let mut editor = Editor::start().await;
    for (method, cause) in [("atOnce", "at once"), ("later", "later"), ("inWorker", "in a worker")]
    {
        editor.send(json!({"id": method, "method": method})).await;
        let answer = editor.receive().await;
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(method), &json!(-32603)));
        let message = answer["error"]["message"].as_str().unwrap();
        assert!(message.ends_with(cause), "{message}");
        assert!(String::from_utf8_lossy(&log.0.lock().unwrap()).contains(message));
    }
    editor.send(json!({"id": 1, "method": "shutdown"})).await;
    assert_eq!(editor.receive().await, json!({"jsonrpc": "2.0", "id": 1, "result": null}));
}

#[tokio::test]
async fn many_slow_requests_can_be_cancelled_and_their_workers_stop() {
    let mut editor = Editor::start().await;
    for id in 1..=10 {
        editor.send(json!({"id": id, "method": "forever"})).await;
    }
    // So many have a thread on any machine. The others may still wait for their turn.
    let mut running = 5;
    for _ in 0..running {
        assert_eq!(editor.events.recv().await, Some("began"));
    }
    for id in 1..=10 {
        editor.send(json!({"method": "$/cancelRequest", "params": {"id": id}})).await;
        let answer = editor.receive().await;
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(id), &json!(-32800)));
    }
    while running > 0 {
        running += if editor.events.recv().await.unwrap() == "began" { 1 } else { -1 };
    }
}

#[tokio::test]
async fn the_workers_of_a_client_that_is_gone_stop() {
    let mut editor = Editor::start().await;
    editor.send(json!({"id": 1, "method": "forever"})).await;
    assert_eq!(editor.events.recv().await, Some("began"));
    drop(editor.stream);
    assert_eq!(editor.events.recv().await, Some("stopped"));
}
