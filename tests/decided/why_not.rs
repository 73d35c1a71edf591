//! The hover of a compare that stays says what would decide it.

use crate::support::LLVM;

/// The hover of `%q`, which guards a panic at the end of `body`.
fn hover(parameters: &str, body: &str) -> String {
    let text = format!(
        "declare void @panic() | declare void @opaque() | define void @f({parameters}) {{ | entry: | {body}
        fail: | call void @panic() | unreachable | end: | ret void | }}"
    );
    let text = text.replace(" | ", "\n");
    assert_eq!(LLVM.fix(&text), text, "a supposition must give no fix");
    LLVM.hover(&text.replace("%q = ", "%$0q = "))
}

#[test]
fn it_names_the_write_that_may_change_an_operand() {
    let body = |write: &str, pred: &str| {
        format!(
            "%len = load i64, ptr %p | %more = icmp ult i64 %i, %len | br i1 %more, label %body, label %end
            body: | {write} | %again = load i64, ptr %p | %q = icmp {pred} i64 %i, %again | br i1 %q, label %end, label %fail"
        )
    };
    let parameters = "ptr %p, ptr %r, i64 %i";
    let stored = hover(parameters, &body("store i64 0, ptr %r", "ult"));
    assert!(stored.contains("`%q` would be always true if `%again` were still `%len`"), "{stored}");
    assert!(stored.contains("the `store` may change it (line 9)"), "{stored}");
    assert!(
        hover(parameters, &body("call void @opaque()", "ult")).contains("the call of `@opaque`")
    );
    assert!(!hover(parameters, &body("store i64 0, ptr %r", "slt")).contains("would be"));
}

#[test]
fn it_names_the_wrap_that_makes_a_check_needed() {
    let body = |pred: &str| {
        format!(
            "%last = add i64 %i, %w | %fits = icmp {pred} i64 %last, %len | br i1 %fits, label %body, label %end
            body: | %q = icmp ult i64 %i, %len | br i1 %q, label %end, label %fail"
        )
    };
    let parameters = "i64 %i, i64 %w, i64 %len";
    assert!(
        hover(parameters, &body("ult")).contains("always true if `%last` had no unsigned wrap")
    );
    assert!(!hover(parameters, &body("ule")).contains("no unsigned wrap"));
}

#[test]
fn it_names_the_one_assumption_that_would_decide_a_check() {
    let body = |index: &str| {
        format!(
            "br label %loop | loop: | %i = phi i64 [0, %entry], [%next, %latch] | %more = icmp ult i64 %i, %a
            br i1 %more, label %body, label %end | body: | %twice = mul i64 %i, %i | %q = icmp ult i64 {index}, %b | br i1 %q, label %latch, label %fail
            latch: | %next = add i64 %i, 1 | br label %loop"
        )
    };
    assert!(
        hover("i64 %a, i64 %b", &body("%i")).contains("always true if `%a <=u %b` were assumed")
    );
    assert!(!hover("i64 %a, i64 %b", &body("%twice")).contains("would be"));
}

#[test]
fn a_range_uses_the_trip_count() {
    let text = |mask: u32| {
        format!(
            "define void @f(i32 %n) {{ | entry: | %rest = and i32 %n, {mask} | %none = icmp eq i32 %rest, 0
            br i1 %none, label %end, label %loop | loop: | %j = phi i32 [0, %entry], [%j.next, %loop]
            %$0i = phi i32 [0, %entry], [%i.next, %loop] | %i.next = add i32 %i, 4 | %j.next = add i32 %j, 1
            %done = icmp eq i32 %j.next, %rest | br i1 %done, label %end, label %loop | end: | ret void | }}"
        )
        .replace(" | ", "\n")
    };
    assert!(LLVM.hover(&text(3)).contains("%i in [0, 8]"));
    assert!(LLVM.hover(&text(7)).contains("%i in [0, 24]"));
}
