//! A small LSP client. It reads only while a test waits for something.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::BINARY;

/// Only a test that fails waits this long.
const DEADLINE: Duration = Duration::from_secs(120);

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < DEADLINE, "timed out waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// A process that does not outlive its test.
pub struct Process(pub Child);

impl Process {
    pub fn foldlens(arguments: &[&str]) -> Self {
        let mut command = Command::new(BINARY);
        Self(command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    pub fn wait(&mut self) -> ExitStatus {
        wait_until("the process ends", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap()
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Client {
    output: Box<dyn Write>,
    incoming: Receiver<Value>,
    /// The messages that came while a test waited for another.
    pub unclaimed: VecDeque<Value>,
    last_id: u64,
    /// The server's capabilities.
    pub offered: Value,
    process: Option<Process>,
}

impl Client {
    pub fn over(input: impl Read + Send + 'static, output: impl Write + 'static) -> Self {
        let (deliver, incoming) = sync_channel(0);
        thread::spawn(move || {
            let mut input = BufReader::new(input);
            std::iter::from_fn(|| read_message(&mut input)).try_for_each(|read| deliver.send(read))
        });
        Self {
            output: Box::new(output),
            incoming,
            unclaimed: VecDeque::new(),
            last_id: 0,
            offered: Value::Null,
            process: None,
        }
    }

    /// A server that has not been initialized.
    pub fn spawn(arguments: &[&str]) -> Self {
        let mut process = Process::foldlens(arguments);
        let client = Self::over(process.0.stdout.take().unwrap(), process.0.stdin.take().unwrap());
        Self { process: Some(process), ..client }
    }

    pub fn new() -> Self {
        Self::with(json!({}))
    }

    /// Like every editor of today, it also takes code actions as literals.
    pub fn with(mut capabilities: Value) -> Self {
        capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"] =
            json!({"codeActionKind": {"valueSet": ["quickfix", "source"]}});
        Self::with_only(capabilities)
    }

    pub fn with_only(capabilities: Value) -> Self {
        Self::spawn(&[]).initialized(json!({"capabilities": capabilities}))
    }

    pub fn initialized(mut self, params: Value) -> Self {
        self.offered = self.request("initialize", params)["capabilities"].take();
        self.notify("initialized", json!({}));
        self
    }

    pub fn process(&mut self) -> &mut Process {
        self.process.as_mut().unwrap()
    }

    pub fn close_input(&mut self) {
        self.output = Box::new(std::io::sink());
    }

    /// A server that is gone shows in the next wait.
    pub fn send_bytes(&mut self, bytes: &[u8]) {
        let _ = self.output.write_all(bytes);
    }

    pub fn send_body(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.send_bytes(&[header.as_bytes(), body].concat());
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_body(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Sends a request, and gives its id.
    pub fn begin(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        json!(self.last_id)
    }

    pub fn response(&mut self, id: &Value) -> Value {
        self.take(|message| message.get("id") == Some(id) && message.get("method").is_none())
    }

    pub fn result(&mut self, id: &Value) -> Value {
        let mut response = self.response(id);
        assert_eq!(response.get("error"), None);
        response["result"].take()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.result(&id)
    }

    /// The error that a request gets.
    pub fn refusal(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let response = self.response(&id);
        response.get("error").unwrap_or_else(|| panic!("no error: {response}")).clone()
    }

    pub fn status(&mut self) -> Value {
        self.request("foldlens/status", Value::Null)
    }

    pub fn configure(&mut self, settings: Value) {
        self.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    }

    /// The server's next call of `method`.
    pub fn call(&mut self, method: &str) -> Value {
        self.take(|message| message["method"] == method)
    }

    /// Answers the server's next request for `method`, and gives that request.
    pub fn answer(&mut self, method: &str, result: Value) -> Value {
        let request = self.call(method);
        self.send(json!({"id": request["id"], "result": result}));
        request
    }

    pub fn has_heard(&self, method: &str) -> bool {
        self.unclaimed.iter().any(|message| message["method"] == method)
    }

    pub fn take(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unclaimed.iter().position(&is_wanted) {
            return self.unclaimed.remove(index).unwrap();
        }
        let end = Instant::now() + DEADLINE;
        loop {
            match self.incoming.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(message) if is_wanted(&message) => return message,
                Ok(message) => self.unclaimed.push_back(message),
                Err(why) => panic!("{why}; the last message: {:?}", self.unclaimed.back()),
            }
        }
    }

    pub fn wait_for_hangup(&mut self) {
        loop {
            match self.incoming.recv_timeout(DEADLINE) {
                Ok(message) => self.unclaimed.push_back(message),
                Err(why) => return assert_eq!(why, RecvTimeoutError::Disconnected),
            }
        }
    }
}

fn read_message(input: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        input.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.trim_end().strip_prefix("Content-Length: ").expect("only a length");
    let mut body = vec![0; length.parse().unwrap()];
    input.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
