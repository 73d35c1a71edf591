//! Reading what compilers print: logs, the tokens of optimised code, and control-flow graphs.

#[path = "../support/mod.rs"]
mod support;

mod blocks;
mod chatter;
mod demangled;
mod entangled;
mod graph;
mod passes;
mod rare_tokens;
mod sources;
mod tokens;

/// The standard output of a command that succeeds without a note.
fn printed(words: &str, input: &str) -> String {
    let output = support::run(&words.split(' ').collect::<Vec<_>>(), input);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{errors}");
    String::from_utf8(output.stdout).unwrap()
}

/// The hover with the cursor where `at` first occurs.
fn hover_at(language: support::Language, text: &str, at: &str) -> String {
    assert!(text.contains(at), "{at}");
    language.hover(&text.replacen(at, &format!("$0{at}"), 1))
}

/// The first part of each hover.
fn first_parts(language: support::Language, text: &str, places: &[&str]) -> String {
    let first = |at: &&str| {
        format!("{}\n", hover_at(language, text, at).split("\n\n").next().unwrap().trim())
    };
    places.iter().map(first).collect()
}

/// The one line with which a command refuses its input.
fn refusal(words: &str, input: &str) -> String {
    let output = support::run(&words.split(' ').collect::<Vec<_>>(), input);
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), errors.lines().count()), (Some(2), 1), "{errors}");
    errors
}
