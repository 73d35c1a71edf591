//! `foldlens prove`, and the findings on `@src` and `@tgt`.

#[path = "../support/mod.rs"]
mod support;

mod annotations;
mod calls;
mod command;
mod disputes;
mod library;
mod lifetimes;
mod loops;
mod memory;
mod random;
mod random_memory;
mod values;

use serde_json::Value;

fn verdicts(text: &str) -> Vec<Value> {
    let output = support::run(&["prove", "--format", "json", "--language", "llvm", "-"], text);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(errors.is_empty(), "{errors}\n{text}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// How many random pairs to try: `FOLDLENS_SEEDS`, if that is a count.
fn pair_count(default: usize) -> usize {
    std::env::var("FOLDLENS_SEEDS").ok().and_then(|it| it.parse().ok()).unwrap_or(default)
}

/// A pair with one header, in which `@f` stands for the name. `;` separates the lines of a body.
fn pair(header: &str, source: &str, target: &str) -> String {
    function(header, "@src", source) + &function(header, "@tgt", target)
}

fn function(header: &str, name: &str, body: &str) -> String {
    format!("define {} {{\n{}\n}}\n", header.replace("@f", name), body.replace(';', "\n"))
}

#[track_caller]
fn expect(verdict: &str, text: &str) -> Value {
    let row = verdicts(text).remove(0);
    assert_eq!(row["verdict"], verdict, "{row}\n{text}");
    row
}

/// `refined` refines `loose`, and not the other way round.
#[track_caller]
fn expect_one_way(header: &str, loose: &str, refined: &str) {
    expect("proved", &pair(header, loose, refined));
    expect("refuted", &pair(header, refined, loose));
}

#[track_caller]
fn expect_unknown(cause: &str, text: &str) {
    let row = expect("unknown", text);
    assert!(row["reason"].as_str().unwrap().contains(cause), "{row}");
}
