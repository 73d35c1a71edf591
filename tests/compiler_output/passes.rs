use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{LLVM, MLIR, run};
use crate::{printed, refusal};

/// The lines of `body` are parted by `|`.
fn dump(pass: &str, body: &str) -> String {
    let body = body.replace(" | ", "\n  ");
    format!("; *** IR Dump After {pass} on f ***\ndefine i8 @f(i8 %0, i8 %1) {{\n  {body}\n}}\n")
}

fn mlir_dump(text: &str) -> String {
    format!("// -----// IR Dump After CSE (cse) //----- //\n{text}\n\n")
}

fn rows(log: &str) -> Vec<Value> {
    serde_json::from_str(&printed("passes --format json -", log)).unwrap()
}

fn is_changed(log: &str) -> bool {
    rows(log).last().unwrap()["changed"].as_bool().unwrap()
}

#[test]
fn each_banner_gives_its_pass_and_unit() {
    for (banner, pass, unit) in [
        ("; *** IR Dump After SROAPass on f ***", "SROAPass", Some("f")),
        ("; *** IR Dump After 12-SROAPass on f ***", "SROAPass", Some("f")),
        ("*** IR Dump After Two-Address pass (two) ***", "Two-Address pass (two)", None),
        ("\u{feff}; *** IR Dump Before InlinerPass on (f, g) ***", "InlinerPass", Some("(f, g)")),
        ("*** IR Dump After GVNPass on f omitted because no change ***", "GVNPass", Some("f")),
        ("*** IR Dump After Work on loops (work) ***", "Work on loops (work)", None),
        ("# *** IR Dump After Sinking (machine-sink) ***:", "Sinking (machine-sink)", None),
        ("// -----// IR Dump After CSE (cse) //----- //", "CSE", None),
        ("// -----// IR Dump After CSEPass: cse{a=1} //----- //", "CSEPass", None),
        ("// -----// IR Dump After CSE Failed (cse) //----- //", "CSE", None),
        ("// -----// IR Dump Before A (a) ('func.func' operation: @g) //----- //", "A", Some("g")),
        ("// *** IR Dump After Inliner ***", "Inliner", None),
    ] {
        let [row] = &rows(&format!("{banner}\r\n"))[..] else { panic!("{banner}") };
        assert_eq!([&row["pass"], &row["unit"]], [&json!(pass), &json!(unit)], "{banner}");
    }
}

#[test]
fn what_is_no_log_is_refused() {
    for text in ["", "; CHECK: *** IR Dump After X ***\n", "; *** IR Pass ideas ***\n"] {
        assert!(refusal("passes -", text).contains("no `IR Dump` banner"));
    }
    assert!(refusal("passes --function g -", &dump("A", "ret i8 0")).contains("`@g`"));
}

#[test]
fn renumbering_is_no_change_but_another_operand_is() {
    let first =
        dump("A", "%3 = add i8 %0, 1, !a !7 | %4 = add i8 %0, 2 | %5 = sub i8 %3, %4 | ret i8 %5");
    for (body, changes) in [
        ("%6 = add i8 %0, 1, !a !9 | %7 = add i8 %0, 2 | %8 = sub i8 %6, %7 | ret i8 %8", false),
        ("%3 = add i8 %0, 1, !a !7 | %4 = add i8 %0, 2 | %5 = sub i8 %4, %3 | ret i8 %5", true),
        ("%3 = add i8 %1, 1, !a !7 | %4 = add i8 %1, 2 | %5 = sub i8 %3, %4 | ret i8 %5", true),
        ("%3 = add i8 %0, 1 | %4 = add i8 %0, 2 | %5 = sub i8 %3, %4 | ret i8 %5", true),
    ] {
        let log = first.clone() + &dump("B", body);
        assert_eq!(is_changed(&log), changes, "{body}");
        assert_eq!(printed("passes --diff -", &log).contains("\n+  %"), changes, "{body}");
    }
    assert!(!is_changed(&first));
}

#[test]
fn a_diff_shows_only_the_lines_that_changed() {
    let log = dump(
        "A",
        "%3 = add i8 %0, 0 | %4 = mul i8 %3, 2 | br label %5 | 5: | %6 = xor i8 %4, %1 | ret i8 %6",
    ) + &dump(
        "B",
        "%3 = shl i8 %0, 1 | br label %4 | 4: | %5 = xor i8 %3, %1 | ret i8 %5",
    );
    let diff = printed("passes --diff -", &log);
    expect![[r#"
        10  after B on f: changed
        @@ @f, since line 1 @@
         define i8 @f(i8 %0, i8 %1) {
        -  %3 = add i8 %0, 0
        -  %4 = mul i8 %3, 2
        +  %3 = shl i8 %0, 1
           br label %4
           4:
           %5 = xor i8 %3, %1

    "#]]
    .assert_eq(&diff);
    assert_eq!(printed("passes --diff -", &log.replace('\n', "\r\n")), diff);
}

#[test]
fn mlir_is_compared_through_its_aliases_and_without_locations() {
    let function = |map: &str, name: &str| {
        format!(
            "func.func @f(%arg0: index) -> index {{\n  %{name} = affine.apply {map}(%arg0) loc(\"{name}\":1:2)\n  return %{name} : index\n}}"
        )
    };
    let first = mlir_dump(&function("affine_map<(d0) -> (d0 + 1)>", "x_1"));
    for (step, changes) in [(1, false), (2, true)] {
        let module = format!(
            "#map = affine_map<(d0) -> (d0 + {step})>\nmodule {{\n{}\n}}",
            function("#map", "x")
        );
        assert_eq!(is_changed(&(first.clone() + &mlir_dump(&module))), changes);
    }
}

#[test]
fn the_list_says_what_it_cannot_tell() {
    let module = |pass: &str, names: &[&str]| {
        let functions: String = names
            .iter()
            .map(|it| format!("define i8 @{it}(i8 %0, i8 %1) {{\n  ret i8 1\n}}\n"))
            .collect();
        format!("; *** IR Dump After {pass} on [module] ***\n; ModuleID = 'a'\n{functions}")
    };
    let log = dump("A", "ret i8 0")
        + "; *** IR Dump After LICMPass on loop %l in function f ***\n\n; Loop:\nl:\n  br label %l\n"
        + &dump("B", "ret i8 1")
        + &module("C", &["f", "g"])
        + &module("D", &["f", "g"])
        + &module("E", &["f", "h"]);
    expect![[r#"
         1  after A on f: first dump
         5  after LICMPass on loop %l in function f: not compared
        10  after B on f: changed, here or in 1 earlier pass
        14  after C on [module]: first dump of @g
        22  after D on [module]: functions unchanged
        30  after E on [module]: changed @h, @g
    "#]]
    .assert_eq(&printed("passes -", &log));
    expect![[r#"
        14  after C on [module]: first dump of @g
        22  after D on [module]: functions unchanged
        30  after E on [module]: changed @g
    "#]]
    .assert_eq(&printed("passes --function @g -", &log));
}

#[test]
fn a_printed_diff_is_a_change() {
    let banner = "*** IR Dump After A on f ***\n";
    assert!(is_changed(&format!("{banner} \n\x1b[31m-  %a = add i8 %x, 0\x1b[0m\n   ret i8 %x\n")));
    assert!(!is_changed(&format!("{banner}\n; Loop:\nl:\n  br label %l\n")));
}

#[test]
fn a_log_names_its_language_and_is_not_fixed_in_place() {
    let text = "#m = affine_map<(d0) -> ((d0 floordiv 4) floordiv 8)>";
    let folder = tempfile::tempdir().unwrap();
    for (name, text, is_log) in [("a.ll", mlir_dump(text), true), ("a.mlir", text.into(), false)] {
        let path = folder.path().join(name);
        std::fs::write(&path, &text).unwrap();
        let path = path.to_str().unwrap();
        assert!(String::from_utf8(run(&["fix", path], "").stdout).unwrap().contains("floordiv 32"));
        let notes = String::from_utf8(run(&["fix", "--write", path], "").stderr).unwrap();
        assert_eq!(notes.contains("skipped, as it is the log"), is_log, "{notes}");
        assert_eq!(std::fs::read_to_string(path).unwrap() == text, is_log);
    }
}

#[test]
fn messages_give_no_error_wherever_they_stand() {
    let llvm = dump("A", "%3 = icmp ule i8 %0, -1 | ret i8 0") + "declare void @g()\n";
    let mlir = mlir_dump("#m = affine_map<(d0) -> ((d0 floordiv 4) floordiv 8)>");
    for message in [
        "/src/a.c:1:2: warning: unused\n    1 | int f() {\n      |     ^\n",
        "a.c:1:2: remark: inlined\n",
        "\x1b[1ma.c:1:2: \x1b[0m\x1b[0;1;35mwarning: \x1b[0munused\n\x1b[0;1;32m  ^\n\x1b[0m",
    ] {
        let log = |dump: &str| [message, dump, message, dump, message].concat();
        assert_eq!(LLVM.codes(&log(&llvm)), ["compare-always-true"; 2], "{message}");
        assert_eq!(MLIR.codes(&log(&mlir)), ["map-simplifies"; 2], "{message}");
        assert_eq!([rows(&log(&llvm)).len(), rows(&log(&mlir)).len()], [2, 2]);
    }
    assert_eq!(LLVM.codes(&format!("@h = global i8 0\nwarning:\n  ret void\n{llvm}"))[0], "syntax");
}

#[test]
fn the_diff_of_a_printed_diff_is_its_changed_lines() {
    let far = "   call void @far()\n".repeat(5);
    let log = format!(
        "*** IR Dump After A on f ***\n{far}\x1b[31m-  ret i8 %a\x1b[0m\n\x1b[32m+  ret i8 %x\x1b[0m\n"
    );
    expect![[r#"
        1  after A on f: changed
        @@ as the compiler printed it @@
           call void @far()
           call void @far()
           call void @far()
        -  ret i8 %a
        +  ret i8 %x

    "#]]
    .assert_eq(&printed("passes --diff -", &log));
}

#[test]
fn a_function_goes_by_its_demangled_name() {
    let log = (dump("A", "ret i8 0") + &dump("B", "ret i8 1"))
        .replace("on f", "on (_ZN3geo4areaEcc)")
        .replace("@f", "@_ZN3geo4areaEcc");
    expect![[r#"
        5  after B on (geo::area(char, char)): changed geo::area(char, char)
        @@ geo::area(char, char), since line 1 @@
         define i8 @_ZN3geo4areaEcc(i8 %0, i8 %1) {
        -  ret i8 0
        +  ret i8 1
         }

    "#]]
    .assert_eq(&printed("passes --diff --function geo::area -", &log));
    assert!(refusal("passes --function geo::are -", &log).contains("no dump has a function"));
    assert!(printed("graph --function geo::area --language llvm -", &log).contains("ret i8 1"));
}
