//! Reading what compilers print: logs, the tokens of optimised code, and control-flow graphs.

#[path = "../support/mod.rs"]
mod support;

mod graph;
mod passes;
mod tokens;

/// The standard output of a command that succeeds without a note.
fn printed(words: &str, input: &str) -> String {
    let output = support::run(&words.split(' ').collect::<Vec<_>>(), input);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{errors}");
    String::from_utf8(output.stdout).unwrap()
}

/// The one line with which a command refuses its input.
fn refusal(words: &str, input: &str) -> String {
    let output = support::run(&words.split(' ').collect::<Vec<_>>(), input);
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), errors.lines().count()), (Some(2), 1), "{errors}");
    errors
}
