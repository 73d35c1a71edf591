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

#[test]
fn a_callee_may_throw_the_allocation_that_it_is_given() {
    let text = |attributes: &str| {
        let (new, store, call) =
            ("%p = call ptr @malloc(i64 1)", "store i8 1, ptr %p", "call void @leave(ptr %p)");
        let source = format!("{new}; {store}; {call}; store i8 2, ptr %p; ret void");
        let target = format!("{new}; {call}; store i8 2, ptr %p; ret void");
        pair("void @f()", &source, &target)
            + &format!(
                "declare ptr @malloc(i64)\ndeclare void @leave(ptr) memory(none) {attributes}\n"
            )
    };
    expect("proved", &text("nounwind"));
    expect("unknown", &text(""));
}

#[test]
fn a_callee_need_not_tell_a_constant_from_its_copy() {
    let read = |pointer| format!("%r = call i8 @read(ptr {pointer}); ret i8 %r");
    let source = format!("%a = alloca i8; store i8 7, ptr %a; {}", read("%a"));
    let around = "@c = constant i8 7\ndeclare i8 @read(ptr captures(none)) memory(argmem: read)\n";
    expect("unknown", &(pair("i8 @f()", &source, &read("@c")) + around));
    expect("refuted", &(pair("i8 @f()", &source, "ret i8 7") + around));
}

#[test]
fn a_callee_that_never_calls_back_may_not_reach_an_internal_global() {
    let text = |linkage: &str| {
        let call = "store i8 1, ptr @g; call void @leaf()";
        pair(
            "i8 @f()",
            &format!("{call}; %r = load i8, ptr @g; ret i8 %r"),
            &format!("{call}; ret i8 1"),
        ) + &format!("@g = {linkage} global i8 0\ndeclare void @leaf() nocallback\n")
    };
    expect("unknown", &text("internal"));
    expect("refuted", &text(""));
}

#[test]
fn a_callee_does_not_free_an_argument_that_is_nofree() {
    let text = |attribute: &str| {
        let (call, load) = ("call void @use(ptr %p)", "%v = load i8, ptr %p");
        pair(
            "void @f(ptr %p)",
            &format!("{load}; {call}; ret void"),
            &format!("{call}; {load}; ret void"),
        ) + &format!("declare void @use(ptr {attribute})\n")
    };
    expect("unknown", &text("nofree"));
    expect("refuted", &text(""));
}
