//! Simpler forms of compares in LLVM IR, through the command line.

mod examples;
mod hovers;
mod in_context;
mod logic;
mod one_input;
mod reports;
mod several_inputs;
#[path = "../support/mod.rs"]
mod support;
mod traps;
mod vectors_and_pointers;

use expect_test::Expect;
use support::LLVM;

/// A function that returns `%r`, an `i1` unless `parameters` ends in `-> type`. In `body`, `; `
/// parts the lines.
fn function(parameters: &str, body: &str) -> String {
    let (parameters, result) = parameters.split_once(" -> ").unwrap_or((parameters, "i1"));
    let lines: String = body.split("; ").map(|line| format!("  {line}\n")).collect();
    format!("define {result} @f({parameters}) {{\n{lines}  ret {result} %r\n}}\n")
}

/// The lines of the function after `fix`, without a last `ret` of `%r`.
fn fixed(parameters: &str, body: &str) -> String {
    let text = LLVM.fix(&function(parameters, body));
    let lines = text.lines().filter(|line| line.starts_with("  ")).map(str::trim);
    let is_usual = |line: &&str| line.starts_with("ret ") && line.ends_with(" %r");
    lines.filter(|line| !is_usual(line)).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn folds(parameters: &str, body: &str, expected: Expect) {
    let fixed = fixed(parameters, body);
    assert_ne!(fixed, body, "it does not fold");
    expected.assert_eq(&fixed);
}

#[track_caller]
fn stays(parameters: &str, body: &str) {
    assert_eq!(fixed(parameters, body), body);
}
