//! How a call is made, and what a run may assume of its callee.

use crate::{expect, expect_unknown, pair, verdicts};

fn calling(header: &str, source: &str, target: &str, declarations: &str) -> String {
    pair(header, &format!("{source}; ret void"), &format!("{target}; ret void")) + declarations
}

#[test]
fn a_call_has_the_convention_of_its_callee() {
    let text = |call| calling("void @f()", call, call, "declare coldcc void @other()\n");
    expect("proved", &text("call coldcc void @other()"));
    expect_unknown("another convention", &text("call void @other()"));
}

#[test]
fn a_convergent_call_is_not_modelled() {
    let text =
        |declaration| calling("void @f()", "call void @other()", "call void @other()", declaration);
    expect("proved", &text("declare void @other()\n"));
    expect_unknown("`convergent`", &text("declare void @other() convergent\n"));
}

#[test]
fn a_fixed_argument_is_not_a_variadic_one() {
    let source = "call void (i32, ...) @other(i32 1, i32 %x)";
    let text =
        |target| calling("void @f(i32 %x)", source, target, "declare void @other(i32, ...)\n");
    expect("proved", &text(source));
    let row = &verdicts(&text("call void (i32, i32, ...) @other(i32 1, i32 %x)"))[0];
    assert_ne!(row["verdict"], "proved");
}

#[test]
fn a_tail_call_may_not_reach_variadic_arguments() {
    let text = |header| {
        calling(
            header,
            "call void @other(ptr %p)",
            "tail call void @other(ptr %p)",
            "declare void @other(ptr)\n",
        )
    };
    expect("proved", &text("void @f(ptr %p)"));
    expect("unknown", &text("void @f(ptr %p, ...)"));
}

#[test]
fn a_run_does_not_guess_what_the_library_does() {
    let dropped = |name: &str, ty: &str| {
        let (header, call) = (format!("void @f({ty} %x)"), format!("call void {name}({ty} %x)"));
        pair(&header, &format!("{call}; ret void"), &format!("{call}; unreachable"))
            + &format!("declare void {name}({ty})\n")
    };
    expect("refuted", &dropped("@other", "i32"));
    expect("unknown", &dropped("@quick_exit", "i32"));
    expect("unknown", &dropped("@other", "double"));
}
