//! Times what an editor does to a server.

use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::client::{Client, Process};
use crate::document::{Document, PUBLISH, list};
use crate::support::BINARY;

/// LSP's `TextDocumentSyncKind.Incremental`.
const INCREMENTAL: u8 = 2;

const OPENINGS: usize = 7;
const DECLARATIONS: usize = 5;

/// Milliseconds, and megabytes.
pub struct Figures {
    pub open: f64,
    pub edit: f64,
    /// An edit that adds a name to the module, so that every item must be checked again.
    pub declare: f64,
    pub hover: f64,
    pub memory: f64,
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1000.0
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Lines that give one finding, to go before a function's return.
fn probe(is_mlir: bool, number: usize) -> String {
    let size = number + 2;
    if is_mlir {
        let map = format!("affine_map<()[s0] -> ((s0 mod {size}) floordiv {size})>");
        format!("  %probe{number} = affine.apply {map}()[%n]\n")
    } else {
        format!(
            "  %any{number} = load volatile i32, ptr null\n  \
             %rest{number} = urem i32 %any{number}, {size}\n  \
             %probe{number} = icmp ult i32 %rest{number}, {size}\n"
        )
    }
}

fn start(program: &str) -> (Process, Client) {
    let mut command = Command::new(program);
    let spawned =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("{program}: {error}"));
    let client = Client::over(child.stdout.take().unwrap(), child.stdin.take().unwrap());
    (Process(child), client.initialized(json!({"capabilities": {}})))
}

/// Waits for the diagnostics of the present version, with at least `least` entries.
fn wait_for(client: &mut Client, document: &Document, least: usize) {
    client.take(|message: &Value| {
        message["method"] == PUBLISH
            && message["params"]["version"] == document.version
            && list(&message["params"]["diagnostics"]).len() >= least
    });
}

/// Opens `text`, then adds a finding at `edits` places and hovers over each. foldlens is done only
/// once it has published every finding.
pub fn edit(program: &str, name: &str, text: &str, edits: usize) -> Figures {
    let is_mlir = name.ends_with(".mlir");
    let language = if is_mlir { crate::support::MLIR } else { crate::support::LLVM };
    let findings = (program == BINARY).then(|| language.check(text).len());
    let least = |added: usize| findings.map_or(0, |findings| findings + added);

    let open = || {
        let (process, mut client) = start(program);
        let began = Instant::now();
        let document = Document::open(&mut client, name, text);
        wait_for(&mut client, &document, least(0));
        (began.elapsed().as_secs_f64() * 1000.0, process, client, document)
    };
    let opened = median((0..OPENINGS).map(|_| open().0).collect());
    let (_, process, mut client, mut document) = open();

    let returns = text.match_indices(if is_mlir { "\n  return" } else { "\n  ret " });
    let returns: Vec<usize> = returns.map(|(at, _)| at + 1).collect();
    let (mut typed, mut hovered) = (Vec::new(), Vec::new());
    for (number, &at) in returns.iter().rev().step_by(returns.len().div_ceil(edits)).enumerate() {
        let lines = probe(is_mlir, number);
        typed.push(insert(&mut client, &mut document, at, &lines, least(number + 1)));
        let place = document.at(&format!("%probe{number} "), json!({}));
        hovered.push(milliseconds(|| _ = client.request("textDocument/hover", place)));
    }
    let declare = |number| {
        let keyword = if is_mlir { "func.func private" } else { "declare void" };
        let (end, line) = (document.text.len(), format!("{keyword} @added{number}()\n"));
        insert(&mut client, &mut document, end, &line, least(typed.len()))
    };
    let declare = median((0..DECLARATIONS).map(declare).collect());
    let (edit, hover) = (median(typed), median(hovered));
    Figures { open: opened, edit, declare, hover, memory: peak_memory(&process) }
}

/// The time until at least `least` diagnostics of the new version have come.
fn insert(client: &mut Client, document: &mut Document, at: usize, new: &str, least: usize) -> f64 {
    let mut change = document.splice(at..at, new);
    if client.offered["textDocumentSync"]["change"] != INCREMENTAL {
        change = json!({"text": document.text});
    }
    milliseconds(|| {
        document.send_changes(client, json!([change]));
        wait_for(client, document, least);
    })
}

/// From opening to the answer of a hover that is sent at once, and to all findings.
pub fn first_hover(name: &str, text: &str, needle: &str) -> (f64, f64) {
    let (_process, mut client) = start(BINARY);
    let began = Instant::now();
    let document = Document::open(&mut client, name, text);
    assert!(!document.ask(&mut client, "hover", needle).is_null());
    let hover = began.elapsed();
    document.pulled(&mut client);
    (hover.as_secs_f64() * 1000.0, began.elapsed().as_secs_f64() * 1000.0)
}

/// Linux only; elsewhere it is not a number.
fn peak_memory(process: &Process) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.0.id()));
    let kilobytes = status.ok().and_then(|status| {
        status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    });
    kilobytes.map_or(f64::NAN, |kilobytes| kilobytes / 1024.0)
}
