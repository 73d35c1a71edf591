//! MLIR through the command line: tiny fixtures, each with a near miss where a rule could be wrong.

mod accesses;
mod chains;
mod compares;
mod dynamic_sizes;
mod facts;
mod forms;
mod hovers;
mod lane_formulas;
mod launches;
mod layout;
mod maps;
mod mask_fixes;
mod masked_accesses;
mod names;
mod ranges;
mod reading;
mod result_types;
mod rewrites;
mod strides;
mod structured;
#[path = "../support/mod.rs"]
mod support;
mod sure_threads;
mod text_hazards;
mod verifier_rules;
mod verifying;
mod wording;

use expect_test::Expect;
use support::MLIR;

#[track_caller]
fn findings(text: &str, expected: Expect) {
    expected.assert_eq(&MLIR.findings(text.trim_start()));
}

#[track_caller]
fn fixed(text: &str, expected: Expect) {
    expected.assert_eq(&MLIR.fix(text.trim_start()));
}

/// `body` in a function, after some constants. Its first line is line 3.
fn function(body: &str) -> String {
    let constants = [0, 1, 2, 4, 8].map(|n| format!("%c{n} = arith.constant {n} : index"));
    let parameters =
        "%n: index, %m: index, %x: i32, %y: i32, %A: memref<8xf32>, %D: memref<?x4xf32>";
    format!("func.func @f({parameters}) {{\n{}\n{body}\nreturn\n}}\n", constants.join(" "))
}

/// What the hover at `$0` says of the strides of an access.
fn strides(text: &str) -> Vec<String> {
    MLIR.hover(text)
        .lines()
        .filter_map(|line| line.strip_prefix("- across "))
        .map(String::from)
        .collect()
}

/// `template` gives the finding `code` with `hit` in the place of `@@`, and none with `miss`.
#[track_caller]
fn fires(code: &str, template: &str, hit: &str, miss: &str) {
    let codes = |filling| MLIR.codes(&function(&template.replace("@@", filling)));
    assert_eq!(codes(hit), [code], "with `{hit}`");
    assert_eq!(codes(miss), [""; 0], "with `{miss}`");
}
