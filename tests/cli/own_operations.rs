//! The setting `operations`.

use crate::folder::Folder;

const SETTINGS: &str = r#"{"foldlens.operations": {
  "my.add": {"sameAs": "arith.addi"},
  "my.rem": {"sameAs": "arith.remui"},
  "my.cmp": {"sameAs": "arith.cmpi"},
  "my.thread": {"sameAs": "gpu.thread_id"},
  "my.read": {"sameAs": "vector.transfer_read"},
  "my.load": {"sameAs": "affine.load"},
  "my.for": {"sameAs": "scf.for"},
  "my.hint": {"passesOperand": 1}
}}"#;

/// `ops` over `%t` in `[0, 8)`.
fn function(ops: &str) -> String {
    format!(
        "func.func @f(%n: index, %A: memref<16xf32>, %pad: f32) {{
%c0 = arith.constant 0 : index
%c8 = arith.constant 8 : index
%t = my.thread x upper_bound 8
{ops}
my.use %c0, %c8, %t
return
}}
"
    )
}

fn output(command: &str, ops: &str) -> String {
    let folder = Folder::with(&[("a.mlir", &function(ops)), ("s.json", SETTINGS)]);
    let ran = folder.run(&format!("{command} a.mlir"));
    assert!(ran.status < 2, "{}", ran.errors);
    ran.out
}

/// The code of each finding, with a star if it has a fix.
fn codes(ops: &str) -> Vec<String> {
    let findings = output("check --format json --settings s.json", ops);
    let findings: Vec<serde_json::Value> = serde_json::from_str(&findings).unwrap();
    let star = |found: &serde_json::Value| if found["fixable"] == true { "*" } else { "" };
    findings.iter().map(|it| format!("{}{}", it["code"].as_str().unwrap(), star(it))).collect()
}

const COMPARE: &str = "%b = arith.cmpi ult, %x, %c8 : index\nmy.use %b";

fn is_below_8(definition: &str) -> bool {
    let codes = codes(&format!("{definition}\n{COMPARE}"));
    assert!(codes.iter().all(|code| code == "compare-always-true*"), "{codes:?}");
    !codes.is_empty()
}

#[test]
fn an_operation_gives_the_facts_of_the_one_that_it_is_the_same_as() {
    let definition = "%x = my.rem %n, %c8 : index";
    assert!(is_below_8(definition));
    assert!(is_below_8("%x = \"my.rem\"(%n, %c8) : (index, index) -> index"));
    assert!(!is_below_8("%x = my.add %n, %t : index"));
    assert_eq!(output("check --format json", &format!("{definition}\n{COMPARE}")).trim(), "[]");
    let in_loop = format!("my.for %x = %c0 to %c8 step %n {{\n{COMPARE}\n}}");
    assert_eq!(codes(&in_loop), ["compare-always-true*"]);
}

#[test]
fn one_that_does_not_fit_is_opaque_and_no_error() {
    assert!(!is_below_8("%x = my.rem %n, %c8 signed : index"));
    assert!(!is_below_8("%x = my.rem(%n, %c8) : index"));
    assert!(!is_below_8("%x = \"my.rem\"(%n, %c8, %c8) : (index, index, index) -> index"));
}

#[test]
fn an_operand_is_passed_through_whatever_the_syntax() {
    assert!(is_below_8("%x = my.hint [%n] fast(%t) : index"));
    assert!(is_below_8("%y = my.hint %n, %t\n%x = my.hint %n, %y"));
    assert!(is_below_8("%x = \"my.hint\"(%n, %t) : (index, index) -> index"));
    assert!(!is_below_8("%x = my.hint %t, %n : index"));
    assert!(!is_below_8("%x = my.hint %t : index"));
    assert!(!is_below_8("%x, %y = my.hint %n, %t : index"));
    assert!(!is_below_8("%i = arith.constant 1 : i8\n%x = my.hint %n, %i : i8 to index"));
}

#[test]
fn a_finding_that_needs_new_text_has_no_fix() {
    for (ops, code) in [
        ("%b = my.cmp ult, %t, %c8 : index\nmy.use %b", "compare-always-true"),
        ("%x = my.rem %c8, %c8 : index\nmy.use %x", "index-simplifies"),
        ("%v = my.read %A[%t], %pad : memref<16xf32>, vector<4xf32>", "access-in-bounds"),
    ] {
        assert_eq!(codes(ops), [code]);
        assert_eq!(output("fix --settings s.json", ops), function(ops));
    }
    let subscripts = "%v = my.load %A[%n + %n - %n] : memref<16xf32>";
    assert_eq!(output("fix --settings s.json", subscripts), function(subscripts));
}

#[test]
fn a_fix_may_remove_one_and_give_another_a_new_operand() {
    let fixed =
        output("fix --settings s.json", "%x = my.rem %t, %c8 : index\n%y = my.add %x, %n : index");
    assert_eq!(fixed, function("%y = my.add %t, %n : index"));
}

#[test]
fn one_that_passes_an_operand_stays() {
    let fixed = output("fix --settings s.json", &format!("%x = my.hint %n, %t\n{COMPARE}"));
    assert_eq!(fixed, function("%x = my.hint %n, %t\n%b = arith.constant true\nmy.use %b"));
}

#[test]
fn a_bad_entry_names_its_cause() {
    for (entry, cause) in [
        (r#""my.add": {"sameAs": "arith.add"}"#, "`arith.add` is no known operation; did you mean"),
        (r#""my.fn": {"sameAs": "func.func"}"#, "too little is known of `func.func`"),
        (r#""arith.addi": {"sameAs": "arith.subi"}"#, "its dialect comes with MLIR"),
        (r#""tt.splat": {"passesOperand": 0}"#, "it has a meaning already"),
        (r#""add": {"sameAs": "arith.addi"}"#, "with its dialect"),
        (r#""my.add": "arith.addi""#, "`my.add` in `operations`: expected `{\"sameAs\""),
        (r#""my.hint": {"passesOperand": -1}"#, "POSITION"),
    ] {
        let json = format!("{{\"operations\": {{{entry}}}}}");
        let ran = Folder::with(&[("a.mlir", ""), ("s.json", &json)])
            .run("check --settings s.json a.mlir");
        assert!(ran.status == 2 && ran.errors.contains(cause), "{}", ran.errors);
    }
}

#[test]
fn its_hover_names_the_setting() {
    let folder = Folder::with(&[("a.mlir", &function("")), ("s.json", SETTINGS)]);
    let hover = folder.run("explain --settings s.json a.mlir:4:7").out;
    assert!(hover.contains("`my.thread` is the same as `gpu.thread_id`"), "{hover}");
}
