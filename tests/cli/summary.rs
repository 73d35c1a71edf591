use serde_json::{Value, json};

use crate::folder::Folder;
use crate::{DECIDED, NESTED};

const CHECKED: &str = "\
declare void @panic() noreturn
define void @g(i64 %n) {
  %i = urem i64 %n, 10
  %inside = icmp ult i64 %i, 10
  br i1 %inside, label %ok, label %fail
ok:
  ret void
fail:
  call void @panic()
  unreachable
}
";

fn folder() -> Folder {
    let renamed = DECIDED.replace("%low", "%bits").replace("i32", "i16").replace(", 8", ", 9");
    Folder::with(&[("a.mlir", NESTED), ("b.ll", DECIDED), ("c.ll", &renamed), ("d.ll", CHECKED)])
}

#[test]
fn findings_that_differ_in_names_and_numbers_are_one_pattern_and_a_spared_panic_comes_first() {
    let rows: Vec<Value> =
        serde_json::from_str(&folder().run("check --summary --format json .").out).unwrap();
    let brief = |row: &Value| json!([row["pattern"], row["count"], row["spares_panic"]]);
    let pattern = "`icmp ult iN %a, C` is always true";
    assert_eq!(brief(&rows[0]), json!([pattern, 1, true]));
    assert_eq!(brief(&rows[1]), json!([pattern, 2, false]));
    assert!(rows[1]["example"]["path"].as_str().unwrap().ends_with("b.ll"));
    assert!(rows[2..].iter().all(|row| row["example"]["severity"] == "hint"), "{rows:?}");
}

#[test]
fn the_text_has_one_example_of_each_pattern_and_the_totals_of_all() {
    let out = folder().run("check --summary .").out;
    let first = "1 finding: `icmp ult iN %a, C` is always true, so a panic or trap cannot happen\n";
    assert!(out.starts_with(first), "{out}");
    assert!(
        out.contains("2 findings: ") && out.contains("b.ll:3:") && !out.contains("c.ll"),
        "{out}"
    );
    assert!(out.contains("3 warnings"), "{out}");
}

#[test]
fn a_pattern_can_be_read_without_its_example() {
    let text = r#"define i1 @f(i8 %x, i8 %"odd name", i32 %wide, ptr %p) {
  %low = icmp sgt i8 %x, 2
  %high = icmp slt i8 %x, 11
  %both = and i1 %low, %high
  store i1 %both, ptr %p
  %half = lshr i8 %"odd name", 1
  %"is small" = icmp samesign ule i8 %half, 127
  store i1 %"is small", ptr %p
  %"a third" = udiv i32 %wide, 3
  %fits = icmp ule i32 %"a third", 2000000000
  store i1 %fits, ptr %p
  %sum = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %half, i8 5)
  %carry = extractvalue {i8, i1} %sum, 1
  br i1 %carry, label %one, label %end
one:
  store i8 0, ptr %p
  br label %end
end:
  ret i1 false
}"#;
    let out = Folder::with(&[("a.ll", text)]).run("check --summary .").out;
    let patterns: Vec<_> = out.lines().filter(|line| line.contains(" finding")).collect();
    let expected = [
        "2 findings: `icmp ule iN %a, C` is always true",
        "1 finding: `uadd.with.overflow(%a, C)` never overflows",
        "1 finding: `%a >s C1 && %a <s C2` simplifies to `%a - C3 <u C4`",
        "1 finding: code that never runs",
    ];
    assert_eq!(patterns, expected);
}

#[test]
fn sarif_has_no_summary() {
    let ran = folder().run("check --summary --format sarif .");
    assert!(ran.out.is_empty() && ran.errors.contains("SARIF has no summary"), "{}", ran.errors);
}
