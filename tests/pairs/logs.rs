//! `foldlens prove LOG`.

use expect_test::expect;
use serde_json::{Value, json};

use crate::function;
use crate::support::run;

fn dump(title: &str, instruction: &str) -> String {
    let body = format!("%r = {instruction}; ret i8 %r");
    format!("; *** IR Dump {title} ***\n{}", function("i8 @f(i8 noundef %x)", &body))
}

fn three_passes() -> String {
    [
        dump("After SROAPass on f", "mul i8 %x, 2"),
        dump("After EarlyCSEPass on f", "mul i8 %x, 2"),
        dump("After InstCombinePass on f", "shl i8 %x, 1"),
        dump("After GVNPass on f", "shl nsw i8 %x, 1"),
    ]
    .concat()
}

fn rows(log: &str) -> Vec<Value> {
    serde_json::from_slice(&run(&["prove", "--format", "json", "-"], log).stdout).unwrap()
}

fn verdicts(log: &str) -> Value {
    rows(log).iter().map(|row| json!([row["pass"], row["line"], row["verdict"]])).collect()
}

fn error(arguments: &[&str], log: &str) -> String {
    let output = run(&[&["prove", "-"], arguments].concat(), log);
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_change_is_a_pair_and_the_first_wrong_pass_is_named() {
    let expected = json!([["InstCombinePass", 11, "proved"], ["GVNPass", 16, "refuted"]]);
    assert_eq!(verdicts(&three_passes()), expected);
    assert_eq!(verdicts(&format!("\u{feff}{}", three_passes().replace('\n', "\r\n"))), expected);
    let output = run(&["prove", "-"], &three_passes());
    assert_eq!(output.status.code(), Some(1));
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.starts_with("@f after InstCombinePass (line 11): proved\n"), "{text}");
    let summary = text.split_once("\n\n").unwrap().1;
    assert!(summary.starts_with("The first pass found to go wrong is GVNPass (line 16), on `@f`"));
    assert!(summary.ends_with("\nChanges: 1 proved, 1 refuted, 0 unknown.\n"), "{summary}");
}

#[test]
fn a_log_of_right_passes_is_a_success() {
    let output = run(&["prove", "-"], &three_passes().replace(" nsw i8 %x, 1", " i8 %x, 1 "));
    assert_eq!(output.status.code(), Some(0));
    expect![[r#"
        @f after InstCombinePass (line 11): proved

        No pass is found to go wrong.
        Changes: 1 proved, 0 refuted, 0 unknown.
    "#]]
    .assert_eq(&String::from_utf8(output.stdout).unwrap());
}

#[test]
fn a_dump_before_a_pass_shows_the_work_of_the_one_before() {
    let log = three_passes().replace("After", "Before");
    let expected = json!([["EarlyCSEPass", 6, "proved"], ["InstCombinePass", 11, "refuted"]]);
    assert_eq!(verdicts(&log), expected);

    let unseen = dump("After A on f", "add i8 %x, 1") + &dump("Before B on f", "add i8 %x, 2");
    let row = &rows(&unseen)[0];
    assert_eq!([&row["pass"], &row["when"], &row["verdict"]], ["B", "before", "unknown"]);
}

#[test]
fn a_pass_that_sees_the_callers_is_not_blamed() {
    for unit in ["[module]", "(f)"] {
        let log = dump("After SROAPass on f", "add i8 %x, 1")
            + &dump(&format!("After IPSCCPPass on {unit}"), "add i8 4, 1");
        let row = &rows(&log)[0];
        assert_eq!(row["verdict"], "unknown");
        assert!(row["reason"].as_str().unwrap().contains("may know the callers"), "{row}");
    }
}

#[test]
fn a_loop_pass_in_between_shares_the_blame() {
    let log = dump("After SROAPass on f", "add i8 %x, 1")
        + "; *** IR Dump After LICMPass on loop %l in function f ***\n\n; Loop:\nl:\n  br label %l\n"
        + &dump("After GVNPass on f", "add i8 %x, 2");
    let text = String::from_utf8(run(&["prove", "-"], &log).stdout).unwrap();
    assert!(text.contains("GVNPass (line 11) or a loop pass before it, on `@f`"), "{text}");
}

#[test]
fn a_dump_that_cannot_be_compared_costs_one_pair() {
    let log = dump("After A on f", "add i8 %x, 0").replace("%x)", "%x, i8 %unused)")
        + &dump("After B on f", "add i8 %x, 0")
        + &dump("After C on f", "or i8 %x, 0")
        + &dump("After D on f", "or i8 %gone, 0");
    let rows = rows(&log);
    let verdicts: Vec<_> = rows.iter().map(|row| &row["verdict"]).collect();
    assert_eq!(verdicts, ["unknown", "proved", "unknown"]);
    assert!(rows[0]["reason"].as_str().unwrap().contains("signatures differ"));
    assert!(rows[2]["reason"].as_str().unwrap().starts_with("line 18: `@f` is not valid"));
}

#[test]
fn a_function_borrows_the_layout_and_the_types_of_its_module() {
    let loads = |address| {
        function(
            "i8 @f(ptr noundef %p)",
            &format!("%q = {address}; %v = load i8, ptr %q; ret i8 %v"),
        )
    };
    let by_field = loads("getelementptr %s, ptr %p, i64 0, i32 1");
    let start = |layout| {
        format!(
            "*** IR Dump At Start ***\n; ModuleID = 'm'\ntarget datalayout = \"{layout}\"\n\
             %s = type {{ i8, i64 }}\n{by_field}"
        )
    };
    let after =
        format!("*** IR Dump After A on f ***\n{}", loads("getelementptr i8, ptr %p, i64 8"));
    assert_eq!(rows(&(start("i64:64") + &after))[0]["verdict"], "proved");
    assert_eq!(rows(&(start("i64:32") + &after))[0]["verdict"], "refuted");

    let alone = format!("*** IR Dump After B on f ***\n{by_field}{after}");
    assert_eq!(rows(&alone)[0]["verdict"], "unknown");
    let text = String::from_utf8(run(&["prove", "-"], &alone).stdout).unwrap();
    assert!(text.contains("`-print-module-scope`"), "{text}");
}

#[test]
fn the_attributes_of_a_function_are_read_from_its_comment() {
    let log = |comment| {
        let with_group = three_passes().replace("%x) {", "%x) #0 {");
        with_group.replace("define", &format!("; {comment}\ndefine"))
    };
    let words =
        |log: String| -> Value { rows(&log).iter().map(|row| row["verdict"].clone()).collect() };
    assert_eq!(words(log("Function Attrs: nounwind uwtable")), json!(["proved", "refuted"]));
    assert_eq!(words(log("Some other comment")), json!(["unknown", "unknown"]));
    let added = log("Function Attrs: nounwind").replacen("Attrs: nounwind", "Attrs: cold", 2);
    assert_ne!(words(added.replace("nounwind", "noreturn"))[0], "proved");
}

#[test]
fn metadata_is_not_borrowed_since_each_dump_numbers_it_anew() {
    let loads =
        |result| function("i1 @f(ptr %p)", &format!("%v = load i8, ptr %p, !range !0; {result}"));
    let log = format!(
        "*** IR Dump At Start ***\n; ModuleID = 'm'\n{}!0 = !{{i8 0, i8 2}}\n\
         *** IR Dump After A on f ***\n{}*** IR Dump After B on f ***\n{}",
        loads("ret i1 true"),
        loads("%c = icmp ult i8 %v, 2; ret i1 %c"),
        loads("ret i1 true"),
    );
    assert_eq!(rows(&log)[1]["verdict"], "unknown");
}

#[test]
fn one_function_can_be_chosen() {
    let log = three_passes() + &three_passes().replace("@f", "@g").replace(" on f", " on g");
    assert_eq!(rows(&log).len(), 4);
    let chosen = run(&["prove", "--function", "g", "-"], &log).stdout;
    assert!(!String::from_utf8(chosen).unwrap().contains("@f"));
    assert!(error(&["--function", "h"], &log).contains("does not show `@h`"));
}

#[test]
fn a_log_without_a_change_or_of_mlir_is_an_error() {
    let same = dump("After A on f", "add i8 %x, 1") + &dump("After B on f", "add i8 %x, 1");
    assert!(error(&[], &same).contains("no pair"));
    let mlir = "// -----// IR Dump After CSE (cse) //----- //\nmodule {}\n".repeat(2);
    assert!(error(&[], &mlir).contains("takes LLVM IR"));
}
