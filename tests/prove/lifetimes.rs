//! Objects that are not live together may have one address.

use crate::{expect, expect_unknown, pair};

const DECLARED: &str = "declare ptr @malloc(i64)\ndeclare void @free(ptr)\ndeclare void @use(ptr)
    declare void @llvm.lifetime.start.p0(ptr)\ndeclare void @llvm.lifetime.end.p0(ptr)\n";

#[test]
fn a_free_may_pass_an_allocation_only_if_no_address_is_seen() {
    let (first, second, free) =
        ("%a = call ptr @malloc(i64 4)", "%b = call ptr @malloc(i64 4)", "call void @free(ptr %a)");
    let text = |other: &str| {
        let end = format!("%r = icmp eq ptr {other}, %b; ret i1 %r");
        let (late, early) = (
            format!("{first}; {second}; {free}; {end}"),
            format!("{first}; {free}; {second}; {end}"),
        );
        pair("i1 @f()", &late, &early) + DECLARED
    };
    expect("unknown", &text("%a"));
    expect("proved", &text("null"));
}

#[test]
fn lifetimes_that_overlap_stay_so_where_a_callee_sees_the_addresses() {
    let body = |middle: [&str; 2], stores: &str| {
        format!(
            "%a = alloca i8; %b = alloca i8; call void @llvm.lifetime.start.p0(ptr %a);
            call void @use(ptr %a); {}; {}; {stores}; call void @use(ptr %b); ret void",
            middle[0], middle[1]
        )
    };
    let (start, end) =
        ("call void @llvm.lifetime.start.p0(ptr %b)", "call void @llvm.lifetime.end.p0(ptr %a)");
    let source = body([start, end], "store i8 1, ptr %b; store i8 2, ptr %b");
    let text = |middle| pair("void @f()", &source, &body(middle, "store i8 2, ptr %b")) + DECLARED;
    expect("proved", &text([start, end]));
    expect_unknown("lifetime", &text([end, start]));
}
