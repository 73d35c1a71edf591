//! What a log holds beside its dumps, and what its dumps share.

use crate::support::{LLVM, MLIR, run};
use crate::{hover_at, printed};

const BANNER: &str = "; *** IR Dump After GVNPass on f ***\n";
const MLIR_BANNER: &str = "// -----// IR Dump After CSE (cse) //----- //\n";

fn whole_module(end: u8) -> String {
    format!(
        "{BANNER}; ModuleID = 'a.c'
define i1 @f(ptr %p) {{
  %v = load i8, ptr %p, !range !0
  %c = icmp ult i8 %v, 10
  ret i1 %c
}}
!0 = !{{i8 0, i8 {end}}}
"
    )
}

#[test]
fn what_the_compiler_says_before_the_first_dump_is_no_error() {
    let version = "Some clang version 22\nTarget: x86_64\n \"/bin/clang\" -cc1 -O2\n";
    assert_eq!(LLVM.findings(&format!("{version}{}", whole_module(99))), "");
    assert_eq!(MLIR.findings(&format!("Args: tool ( a.mlir\n{MLIR_BANNER}module {{\n}}\n")), "");
    assert!(LLVM.codes(version).contains(&"syntax".into()));
    let module = format!("@g = global i8 0\n{version}{}", whole_module(99));
    assert!(LLVM.codes(&module).contains(&"syntax".into()));
}

#[test]
fn the_output_of_mlir_opt_is_no_part_of_the_last_dump() {
    let module = "#a = loc(\"a\":1:1)\nmodule {\n  func.func @f() {\n    return loc(#a)\n  }\n}\n";
    let report =
        "===-------===\n ... Execution time report ...\n  0.1 (  5.9%)  'func.func' Pipeline\n";
    let log = format!("{MLIR_BANNER}{module}\n\n{MLIR_BANNER}{module}\n\n{module}\n{report}");
    for log in [log.replace('\n', "\r\n"), log] {
        assert_eq!(MLIR.findings(&log), "");
        assert!(printed("passes -", &log).ends_with("functions unchanged\n"));
    }
    assert_eq!(MLIR.codes(&format!("{MLIR_BANNER}{module}{module}")), ["duplicate-name"]);
    assert_eq!(MLIR.codes(&format!("{module}\n{module}")), ["duplicate-name"]);
}

#[test]
fn one_function_has_the_findings_of_each_of_its_dumps() {
    let ends = [10, 99, 10, 10, 99].into_iter().chain(1..50);
    let log: String = ends.clone().map(whole_module).collect();
    let decided = ends.zip((5..).step_by(8)).filter(|it| it.0 <= 10).map(|it| it.1);
    let found = LLVM.check(&log).into_iter().filter(|it| it["code"] == "compare-always-true");
    assert_eq!(
        Vec::from_iter(found.map(|it| it["line"].as_u64().unwrap())),
        Vec::from_iter(decided)
    );
}

#[test]
fn equal_dumps_are_analysed_once() {
    // Each analysis of this function logs that its chain is longer than a question may be.
    let chain: String =
        (1..80).map(|it| format!("  %v{it} = mul i8 %v{}, %v0\n", it - 1)).collect();
    let dump = |name: &str| {
        format!(
            "{BANNER}define i1 @{name}(i8 %v0) {{\n{chain}  %c = icmp ult i8 %v79, %v0\n  ret i1 %c\n}}\n"
        )
    };
    let give_ups = |names: &[&str]| {
        let log: String = names.iter().copied().map(dump).collect();
        let output = run(&["check", "--log", "debug", "-"], &log);
        String::from_utf8(output.stderr).unwrap().matches("too large").count()
    };
    assert_eq!(give_ups(&["f", "f", "f"]), give_ups(&["f"]));
    assert!(give_ups(&["f", "g"]) > give_ups(&["f"]));
}

#[test]
fn a_hover_sees_its_own_dump_and_counts_the_lines_of_the_log() {
    let log = whole_module(99) + &whole_module(9).replace("%c =", "%c  =") + &whole_module(99);
    let hover = hover_at(LLVM, &log, "%c  =");
    assert!(
        hover.contains("%c = true") && hover.contains("`[0, 8]`, by its `!range` (line 12)"),
        "{hover}"
    );
    assert!(!hover_at(LLVM, &log, "%c =").contains("Always"));
}
