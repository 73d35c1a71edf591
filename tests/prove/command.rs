//! Pairing, errors, output, and the finding in `check`.

use crate::support::{LLVM, run};
use crate::{function, pair, verdicts};

const SAMPLE: &str = include_str!("../samples/pair.ll");

fn error(text: &str) -> String {
    let output = run(&["prove", "--language", "llvm", "-"], text);
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let source = function("i8 @f()", "@src", "ret i8 0");
    assert!(error("").contains("no pair"));
    assert!(error(&source).contains("`@src` has no `@tgt`"));
    assert!(
        error(&(source + &function("i9 @f()", "@tgt", "ret i9 0"))).contains("signatures differ")
    );
    assert!(error(&pair("i8 @f()", "ret i8 0", "ret i8")).contains("line 5"));
    assert!(
        error(&pair("i8 @f()", "ret i8 0", "ret i8 %y")).contains("line 5: `@tgt` is not valid")
    );
    let calls = pair("void @f()", "call void @g(); ret void", "ret void");
    assert!(error(&calls).contains("line 2: `@src` is not valid: `@g` is not defined"));
}

#[test]
fn names_pair_by_their_endings() {
    let named = |name, body| function("i8 @f()", name, body);
    let text = [
        named("@tgt_b", "ret i8 2"),
        named("@src_b", "ret i8 1"),
        named("@src2", "ret i8 3"),
        named("@tgt2", "ret i8 3"),
    ];
    let rows: Vec<_> = verdicts(&text.concat())
        .iter()
        .map(|it| format!("{} {}", it["target"], it["verdict"]))
        .collect();
    assert_eq!(rows, [r#""@tgt_b" "refuted""#, r#""@tgt2" "proved""#]);
}

#[test]
fn two_files_must_agree_on_what_surrounds_a_function() {
    let folder = tempfile::tempdir().unwrap();
    let status = |source: &str, target: &str| {
        let paths = [("a.ll", source), ("b.ll", target)].map(|(name, around)| {
            let body = "call void @h(); %v = load i8, ptr @g; ret i8 %v";
            std::fs::write(
                folder.path().join(name),
                around.to_owned() + &function("i8 @f()", "@f", body),
            )
            .unwrap();
            folder.path().join(name).to_str().unwrap().to_owned()
        });
        run(&["prove", &paths[0], &paths[1]], "").status.code()
    };
    let around = "@g = constant i8 1\ndeclare void @h()\n";
    assert_eq!(status(around, around), Some(0));
    assert_eq!(status(around, &around.replace("i8 1", "i8 2")), Some(1));
    assert_eq!(status(around, &around.replace("@h()", "@h() noreturn")), Some(1));
    assert_eq!(status(around, &format!("target datalayout = \"E\"\n{around}")), Some(1));
}

#[test]
fn a_callee_that_the_target_declares_otherwise_is_not_run() {
    let folder = tempfile::tempdir().unwrap();
    let verdict = |declared: &str, called: &str| {
        let paths =
            [("a.ll", "", ""), ("b.ll", declared, called)].map(|(name, declared, called)| {
                let body = function(
                    "void @f(i8 %x)",
                    "@f",
                    &format!("call void @h(i8 {called} %x); ret void"),
                );
                let path = folder.path().join(name);
                std::fs::write(&path, format!("declare void @h(i8 {declared})\n{body}")).unwrap();
                path.to_str().unwrap().to_owned()
            });
        String::from_utf8(run(&["prove", &paths[0], &paths[1]], "").stdout).unwrap()
    };
    assert!(verdict("noundef", "").starts_with("@f: unknown"));
    assert!(verdict("", "noundef").starts_with("@f: refuted"));
}

#[test]
fn the_manual_shows_what_the_sample_prints() {
    let output = run(&["prove", "--language", "llvm", "-"], SAMPLE);
    assert_eq!(output.status.code(), Some(1));
    let shown = format!("```text\n{}```", String::from_utf8(output.stdout).unwrap());
    assert!(include_str!("../../docs/refinement.md").contains(&shown), "{shown}");
    assert!(include_str!("../../README.md").contains(&shown), "{shown}");
}

#[test]
fn check_marks_the_instruction_that_makes_the_poison() {
    let text = |flag| {
        pair(
            "i8 @f(i8 %x)",
            "%a = add i8 %x, 1; %r = xor i8 %a, 5; ret i8 %r",
            &format!("%a = add {flag} i8 %x, 1; %r = xor i8 %a, 5; ret i8 %r"),
        )
    };
    assert_eq!(
        LLVM.findings(&text("nuw")),
        "7:6 refinement-fails: this does not refine `@src`: the target is poison for `%x = -1`\n"
    );
    assert_eq!(LLVM.findings(&text("")), "");
}
