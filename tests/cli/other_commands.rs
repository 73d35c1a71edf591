use serde_json::json;

use crate::folder::Folder;
use crate::support::{LLVM, run};
use crate::{DECIDED, NESTED};

fn simplify(text: &str) -> (Option<i32>, String, String) {
    let output = run(&["simplify", text], "");
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), out, errors)
}

#[test]
fn simplify_takes_a_map_a_set_or_an_expression() {
    for (text, simplest) in [
        ("affine_map<(i) -> (i * 4 mod 2, i)>", "affine_map<(i) -> (0, i)>\n"),
        ("affine_set<(i) : (i + 0 >= 0)>", "affine_set<(i) : (i >= 0)>\n"),
        ("-x + x + y", "y\n"),
    ] {
        assert_eq!(simplify(text), (Some(0), simplest.into(), String::new()));
    }
}

#[test]
fn simplify_notes_what_it_assumes() {
    let (_, out, errors) = simplify("(i)[n] -> ((i * n) floordiv n)");
    assert_eq!(out, "(i)[n] -> (i)\n");
    assert!(errors.contains("n > 0"), "{errors}");
}

#[test]
fn simplify_refuses_what_does_not_parse() {
    let (status, out, errors) = simplify("(i) -> (i +)");
    assert_eq!((status, out.as_str()), (Some(2), ""));
    assert!(errors.contains("expected"), "{errors}");
}

#[test]
fn explain_prints_the_answer_first() {
    let folder = Folder::with(&[("a:b.mlir", &format!("{NESTED}\n"))]);
    let out = folder.run("explain a:b.mlir:1:7").out;
    assert!(out.lines().next().unwrap().contains("d0 floordiv 32"), "{out}");
    let nothing = folder.run("explain a:b.mlir:2:1");
    assert!(nothing.status == 0 && nothing.out.is_empty() && nothing.errors.contains("nothing"));
}

#[test]
fn facts_are_one_object_a_line() {
    let compare =
        json!({"kind": "compare", "function": "@f", "value": "%small", "line": 3, "result": true});
    assert!(LLVM.facts(DECIDED).contains(&compare));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            Folder::with(&[]).run(&format!("completions {shell}")).out.contains("include-tests")
        );
    }
}

#[test]
fn the_debug_log_says_where_and_why_an_analysis_gave_up() {
    let text = "; A comment.\n\ndefine i1 @f(i32 %x, i32 %n) {\n  %r = urem i32 %x, %n\n  \
        %s = mul i32 %r, %r\n  %c = icmp ne i32 %s, 2\n  ret i1 %c\n}\n";
    let log = |level| {
        let output =
            run(&["check", "--budget", "1", "--log", level, "--language", "llvm", "-"], text);
        String::from_utf8(output.stderr).unwrap()
    };
    let is_reason =
        |line: &str| line.contains("item{line=3}") && line.contains("gave up, out of budget");
    assert!(log("debug").lines().any(is_reason), "{}", log("debug"));
    assert!(!log("warn").contains("gave up"));
}

#[test]
fn the_debug_log_says_why_a_finding_has_no_fix() {
    let text = "!t = memref<8xf32, affine_map<(d0) -> (d0 * 2 - d0)>>\n";
    let output = run(&["check", "--log", "debug", "--language", "mlir", "-"], text);
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(
        log.contains("refused a rewrite, since a result might become a bare dimension"),
        "{log}"
    );
}
