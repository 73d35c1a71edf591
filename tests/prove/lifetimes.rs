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
    let moved = "%c = getelementptr i8, ptr %a, i64 4096; %d = getelementptr i8, ptr %b, i64 4096;
        %s = icmp eq ptr null, %c; %t = icmp eq ptr null, %d; %r = and i1 %s, %t";
    let text = text("null").replace("%r = icmp eq ptr null, %b", &moved.replace(';', "\n"));
    expect("unknown", &text);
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

#[test]
fn an_alloca_may_not_move_past_the_end_of_another_whose_address_is_seen() {
    let text = |place: usize| {
        let body = |place: usize| {
            let mut lines = vec![
                "%a = alloca i8",
                "call void @llvm.lifetime.start.p0(ptr %a); call void @llvm.lifetime.end.p0(ptr %a)",
                "%x = ptrtoint ptr %a to i64; %y = ptrtoint ptr %b to i64; %r = icmp eq i64 %x, %y",
                "ret i1 %r",
            ];
            lines.insert(place, "%b = alloca i16");
            lines.join(";")
        };
        pair("i1 @f()", &body(1), &body(place)) + DECLARED
    };
    expect("proved", &text(0));
    expect("unknown", &text(2));
}
