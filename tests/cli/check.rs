use std::process::Stdio;

use serde_json::{Value, json};

use crate::folder::{Folder, Ran};
use crate::support::{BINARY, LLVM};
use crate::{DECIDED, FLAT, NESTED};

#[test]
fn text_shows_the_line_the_fix_and_a_summary() {
    let out = Folder::with(&[("a.ll", DECIDED)]).run("check a.ll").out;
    for part in ["warning[compare-always-true]", "--> a.ll:3:", "3 |   %small = icmp", "= fix: "] {
        assert!(out.contains(part), "no {part} in\n{out}");
    }
    assert!(out.ends_with("1 warning in 1 file; `foldlens fix` can fix 1.\n"), "{out}");
}

#[test]
fn json_counts_characters_from_one() {
    let found = &LLVM.check(&DECIDED.replace("%small", "%\"𝛼\""))[0];
    let fields = ["path", "line", "end_line", "end_column", "severity", "code", "fixable"];
    assert_eq!(
        json!(fields.map(|field| &found[field])),
        json!(["-", 3, 3, 30, "warning", "compare-always-true", true])
    );
}

#[test]
fn sarif_has_rules_uris_and_regions() {
    let out = Folder::with(&[("a b/ü.ll", DECIDED)]).run("check --format sarif .").out;
    let log: Value = serde_json::from_str(&out).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        json!([
            log["version"],
            result["level"],
            place["artifactLocation"]["uri"],
            place["region"]["startLine"]
        ]),
        json!(["2.1.0", "warning", "a%20b/%C3%BC.ll", 3])
    );
    assert_eq!(result["message"]["text"], "'%small' is always true");
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
}

#[test]
fn the_status_follows_the_severity() {
    let folder = Folder::with(&[("warn.ll", DECIDED), ("hint.mlir", NESTED), ("clean.mlir", FLAT)]);
    for (words, status) in [
        ("warn.ll", 1),
        ("hint.mlir", 0),
        ("--fail-on hint hint.mlir", 1),
        ("--fail-on hint clean.mlir", 0),
        ("--fail-on error warn.ll", 0),
        ("--fail-on never warn.ll", 0),
        ("--severity map-simplifies=error hint.mlir", 1),
        ("--severity compare-always-true=off warn.ll", 0),
    ] {
        assert_eq!(folder.run(&format!("check {words}")).status, status, "{words}");
    }
}

#[test]
fn folders_are_searched_in_order_without_what_git_ignores() {
    let folder = Folder::with(&[
        (".gitignore", "build/\n"),
        ("b/deep/c.mlir", NESTED),
        ("a.ll", DECIDED),
        ("build/d.ll", DECIDED),
        ("notes.txt", DECIDED),
    ]);
    let found: Vec<Value> =
        serde_json::from_str(&folder.run("check --format json . a.ll").out).unwrap();
    assert_eq!(found.iter().map(|f| &f["path"]).collect::<Vec<_>>(), ["a.ll", "b/deep/c.mlir"]);
}

#[test]
fn no_color_wins_over_forced_colours() {
    let folder = Folder::with(&[("a.ll", DECIDED)]);
    let is_coloured = |variables: &[&str]| {
        let mut command = folder.command(BINARY);
        command.args(["check", "a.ll"]).envs(variables.iter().map(|name| (name, "1")));
        Ran::from(&mut command).out.contains('\x1b')
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]) && !is_coloured(&[]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(&[("a.mlir", NESTED)]);
    for command in ["check", "fix"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran =
            Ran::from(folder.command(BINARY).args([command, "a.mlir"]).stdout(Stdio::from(writer)));
        assert_eq!((ran.status, ran.errors.as_str()), (0, ""));
    }
}

#[test]
fn a_long_line_is_cut_around_each_finding_and_keeps_its_columns() {
    let text =
        format!("@t = constant [201 x i32] [{}i32 add (i32 40, i32 2)]\n", "i32 7, ".repeat(200));
    let out = Folder::with(&[("a.ll", &text)]).run("check a.ll").out;
    let column = &LLVM.check(&text)[0]["column"];
    assert!(
        column.as_u64() > Some(1400) && out.contains(&format!("--> a.ll:1:{column}\n")),
        "{out}"
    );
    assert!(out.contains("add (i32 40, i32 2)") && out.len() < 1000, "{out}");
}
