//! Speed and memory beside LLVM's own tools: `cargo bench --bench latency [-- FILE.ll ...]`.
//!
//! `MLIR_LSP_SERVER` and `OPT` name the peers, where they are not `mlir-lsp-server-22` and `opt-22`.

// The benchmark needs only part of the tests' client.
#[allow(dead_code)]
#[path = "../lsp/client.rs"]
mod client;
#[allow(dead_code)]
#[path = "../lsp/document.rs"]
mod document;
mod session;
#[path = "../support/mod.rs"]
mod support;
mod workload;

use std::process::{Command, Stdio};
use std::{env, fs};

use session::milliseconds;
use support::BINARY;

const LINES: usize = 100_000;
const CHECK: [&str; 3] = ["check", "--format", "json"];
const COMPARE_PASSES: &str = "-passes=function(instcombine<no-verify-fixpoint>,\
    correlated-propagation,constraint-elimination,loop(indvars))";

fn main() {
    println!("| input | figure | foldlens | peer | ratio |\n| --- | --- | --- | --- | --- |");
    let mlir = workload::mlir(LINES);
    beside_mlir_lsp_server("`.mlir`", &mlir);
    beside_mlir_lsp_server("`.mlir` in one module", &format!("module {{\n{mlir}}}\n"));
    let once = beside_opt("`.ll`", &workload::llvm(LINES));
    let tenfold = best_of_three(BINARY, &CHECK, &workload::llvm(10 * LINES));
    row("`.ll`, ten times the lines", "`check`, against itself", "ms", tenfold, once);
    for (name, text) in [
        ("long.mlir", workload::one_mlir_function(LINES / 2)),
        ("long.ll", workload::one_llvm_function(LINES / 2)),
    ] {
        let (hover, all) = session::first_hover(name, &text, "%c5000 =");
        let input = format!("`{name}`, one function of 50,000 lines");
        row(&input, "open to hover, against all findings", "ms", hover, all);
    }
    for path in env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
        beside_opt(&format!("{path}, {} lines", text.lines().count()), &text);
    }
}

fn row(input: &str, figure: &str, unit: &str, ours: f64, peer: f64) {
    println!("| {input} | {figure} | {ours:.1} {unit} | {peer:.1} {unit} | {:.3} |", ours / peer);
}

fn beside_mlir_lsp_server(input: &str, text: &str) {
    let program = env::var("MLIR_LSP_SERVER").unwrap_or("mlir-lsp-server-22".into());
    let peer = session::edit(&program, "large.mlir", text, 5);
    let ours = session::edit(BINARY, "large.mlir", text, 30);
    row(input, "open to findings", "ms", ours.open, peer.open);
    row(input, "edit to fresh findings", "ms", ours.edit, peer.edit);
    row(input, "a new declaration", "ms", ours.declare, peer.declare);
    row(input, "hover", "ms", ours.hover, peer.hover);
    row(input, "peak memory", "MB", ours.memory, peer.memory);
}

/// Returns the time of `check`.
fn beside_opt(input: &str, text: &str) -> f64 {
    let program = env::var("OPT").unwrap_or("opt-22".into());
    let peer = best_of_three(&program, &["-disable-output", COMPARE_PASSES], text);
    let ours = session::edit(BINARY, "large.ll", text, 30);
    row(input, "edit to fresh findings", "ms", ours.edit, peer);
    row(input, "a new declaration", "ms", ours.declare, peer);
    let check = best_of_three(BINARY, &CHECK, text);
    row(input, "`check`", "ms", check, peer);
    check
}

fn best_of_three(program: &str, arguments: &[&str], text: &str) -> f64 {
    let file = tempfile::Builder::new().suffix(".ll").tempfile().unwrap();
    fs::write(&file, text).unwrap();
    let run = || {
        let mut command = Command::new(program);
        let status = command.args(arguments).arg(file.path()).stdout(Stdio::null()).status();
        let status = status.unwrap_or_else(|error| panic!("{program}: {error}"));
        let found_something = program == BINARY && status.code() == Some(1);
        assert!(status.success() || found_something, "{program}: {status}");
    };
    (0..3).map(|_| milliseconds(run)).fold(f64::INFINITY, f64::min)
}
