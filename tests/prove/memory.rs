//! Pointers, loads, stores and calls.

use crate::{expect, expect_one_way, pair, verdicts};

#[test]
fn inbounds_may_go_but_not_come() {
    let gep = |flag| format!("%r = getelementptr {flag} i32, ptr %p, i64 %i; ret ptr %r");
    expect_one_way("ptr @f(ptr %p, i64 %i)", &gep("inbounds"), &gep(""));
}

#[test]
fn a_load_may_go_but_not_come() {
    expect_one_way("void @f(ptr %p)", "%v = load i8, ptr %p; ret void", "ret void");
    let load = |align| format!("%v = load i32, ptr %p, align {align}; ret i32 %v");
    expect_one_way("i32 @f(ptr %p)", &load(4), &load(1));
}

#[test]
fn a_load_sees_past_a_store_only_if_that_misses_it() {
    let text = |offset| {
        let stores = format!(
            "%q = getelementptr i8, ptr %p, i64 {offset}; store i16 1, ptr %p, align 1; store i16 2, ptr %q, align 1"
        );
        let source = format!("{stores}; %r = load i16, ptr %p, align 1; ret i16 %r");
        pair("i16 @f(ptr %p)", &source, &format!("{stores}; ret i16 1"))
    };
    expect("proved", &text(2));
    expect("refuted", &text(1));
    expect("refuted", &text(-1));
}

#[test]
fn a_store_may_not_be_lost() {
    let text = |target| {
        pair("void @f(i8 %x)", "%y = mul i8 %x, 2; store i8 %y, ptr @g; ret void", target)
            + "@g = global i8 0\n"
    };
    expect("proved", &text("%y = shl i8 %x, 1; store i8 %y, ptr @g; ret void"));
    expect("refuted", &text("ret void"));
}

#[test]
fn an_alloca_that_is_only_loaded_and_stored_is_a_register() {
    let source = "%a = alloca i8; store i8 1, ptr %a; br i1 %c, label %t, label %j; t: store i8 2, ptr %a; br label %j; j: %r = load i8, ptr %a; ret i8 %r";
    expect("proved", &pair("i8 @f(i1 %c)", source, "%r = select i1 %c, i8 2, i8 1; ret i8 %r"));
    expect("refuted", &pair("i8 @f(i1 %c)", source, "%r = select i1 %c, i8 1, i8 2; ret i8 %r"));
}

#[test]
fn a_call_may_write_free_or_never_return() {
    let text =
        |source, target| pair("i8 @f(ptr %p, i8 %x)", source, target) + "declare void @other()\n";
    let before = "%r = load i8, ptr %p; call void @other(); ret i8 %r";
    let after = "call void @other(); %r = load i8, ptr %p; ret i8 %r";
    expect("proved", &text(before, before));
    expect("refuted", &text(before, after));
    expect("refuted", &text(after, before));
    let late = "call void @other(); %r = udiv i8 1, %x; ret i8 %r";
    expect("refuted", &text(late, "%r = udiv i8 1, %x; call void @other(); ret i8 %r"));
    expect("refuted", &text(before, "%r = load i8, ptr %p; ret i8 %r"));
}

#[test]
fn a_stored_undef_is_not_forgotten_behind_another_store() {
    let text = |header, double: &str| {
        let body = |double: &str| {
            format!(
                "store i8 %x, ptr %p; store i8 0, ptr %q; %v = load i8, ptr %p; %r = {double}; ret i8 %r"
            )
        };
        pair(header, &body("mul i8 %v, 2"), &body(double))
    };
    expect("proved", &text("i8 @f(ptr %p, ptr %q, i8 noundef %x)", "add i8 %v, %v"));
    let row = &verdicts(&text("i8 @f(ptr %p, ptr %q, i8 %x)", "add i8 %v, %v"))[0];
    assert_ne!(row["verdict"], "proved");
}

#[test]
fn a_lifetime_marker_on_poison_is_not_one_on_an_alloca() {
    let body = |pointer: &str| {
        format!(
            "%a = alloca i8; store i8 1, ptr %a; call void @llvm.lifetime.end.p0(ptr {pointer}); %r = load i8, ptr %a; ret i8 %r"
        )
    };
    let text = |source| {
        pair("i8 @f()", &body(source), &body("%a")) + "declare void @llvm.lifetime.end.p0(ptr)\n"
    };
    expect("proved", &text("%a"));
    expect("refuted", &text("poison"));
}

#[test]
fn the_address_of_a_function_may_be_odd() {
    let text = |global: &str| {
        pair("i64 @f()", "%i = ptrtoint ptr @g to i64; %r = and i64 %i, 1; ret i64 %r", "ret i64 0")
            + global
    };
    expect("proved", &text("@g = global i32 0, align 4\n"));
    assert_ne!(verdicts(&text("declare void @g() align 4\n"))[0]["verdict"], "proved");
}

#[test]
fn a_store_may_go_if_nothing_reads_it() {
    let text = |between: &str| {
        let rest = format!("{between}; store i8 2, ptr %p; ret void");
        pair("void @f(ptr %p)", &format!("store i8 1, ptr %p; {rest}"), &rest)
            + "declare void @other()\n"
    };
    expect("proved", &text(""));
    expect("refuted", &text("call void @other()"));
}

#[test]
fn stores_merge_in_the_order_of_the_bytes() {
    let bytes =
        "%q = getelementptr i8, ptr %p, i64 1; store i8 1, ptr %p; store i8 2, ptr %q; ret void";
    let text = pair("void @f(ptr %p)", bytes, "store i16 513, ptr %p, align 1; ret void");
    expect("proved", &text);
    expect("refuted", &format!("target datalayout = \"E\"\n{text}"));
}

#[test]
fn a_callee_reaches_an_alloca_only_after_it_has_escaped() {
    let text = |passed: &str| {
        let start = format!("%a = alloca i8; store i8 1, ptr %a; call void @other(ptr {passed})");
        let source = format!("{start}; %r = load i8, ptr %a; ret i8 %r");
        pair("i8 @f()", &source, &format!("{start}; ret i8 1")) + "declare void @other(ptr)\n"
    };
    expect("proved", &text("null"));
    assert_ne!(verdicts(&text("%a"))[0]["verdict"], "proved");
}

#[test]
fn memory_may_hold_poison() {
    let text = |join: &str| {
        format!("%v = load i8, ptr %p; %b = trunc i8 %v to i1; %r = {join}; ret i1 %r")
    };
    let [and, select] = ["and i1 %a, %b", "select i1 %a, i1 %b, i1 false"].map(text);
    expect_one_way("i1 @f(i1 %a, ptr %p)", &and, &select);
}

#[test]
fn a_table_may_stand_for_arithmetic() {
    let lookup = "%i = zext i1 %c to i64; %p = getelementptr i8, ptr @table, i64 %i; %r = load i8, ptr %p; ret i8 %r";
    let text = |second| {
        pair("i8 @f(i1 noundef %c)", "%r = select i1 %c, i8 7, i8 3; ret i8 %r", lookup)
            + &format!("@table = constant [2 x i8] [i8 3, i8 {second}]\n")
    };
    expect("proved", &text(7));
    expect("refuted", &text(8));
}

#[test]
fn nothing_else_reaches_the_result_of_a_noalias_call() {
    let text = |promise: &str| {
        let start = "%p = call ptr @make(); store i8 1, ptr %p; call void @other()";
        let source = format!("{start}; %r = load i8, ptr %p; ret i8 %r");
        pair("i8 @f()", &source, &format!("{start}; ret i8 1"))
            + &format!("declare {promise} ptr @make()\ndeclare void @other()\n")
    };
    expect("proved", &text("noalias"));
    expect("refuted", &text(""));
}

#[test]
fn an_address_is_in_bounds_if_both_it_and_its_base_are_accessed() {
    let text = |first: &str| {
        let body = |flag| {
            format!(
                "{first}; %q = getelementptr {flag} i8, ptr %p, i64 9; store i8 0, ptr %q; ret void"
            )
        };
        pair("void @f(ptr %p)", &body(""), &body("inbounds"))
    };
    expect("proved", &text("store i8 0, ptr %p"));
    assert_ne!(verdicts(&text(""))[0]["verdict"], "proved");
}

#[test]
fn an_address_shows_that_an_index_is_a_number_only_if_all_its_bits_count() {
    let text = |index: &str| {
        let start = format!(
            "%i = {index}; %q = getelementptr inbounds i32, ptr %p, i8 %i; store i32 0, ptr %q"
        );
        let body = |double| format!("{start}; %r = {double}; ret i8 %r");
        pair("i8 @f(ptr %p, i8 %x)", &body("shl i8 %x, 1"), &body("add i8 %x, %x"))
    };
    expect("proved", &text("xor i8 %x, 5"));
    expect("unknown", &text("and i8 %x, 5"));
}

#[test]
fn a_store_of_one_bit_may_not_be_lost() {
    expect("refuted", &pair("void @f(ptr %p)", "store i1 true, ptr %p; ret void", "ret void"));
}

#[test]
fn a_load_of_part_of_a_byte_reads_no_other_type() {
    let text = |ty: &str| {
        let source = format!("store i8 3, ptr %p; %r = load {ty}, ptr %p; ret {ty} %r");
        pair(&format!("{ty} @f(ptr %p)"), &format!("store i8 3, ptr %p; ret {ty} 3"), &source)
    };
    expect("proved", &text("i8"));
    expect("unknown", &text("i4"));
}

#[test]
fn the_padding_after_a_zero_member_is_not_known() {
    let text = |offset: u32| {
        let load = format!("%r = load i8, ptr getelementptr (i8, ptr @c, i64 {offset}); ret i8 %r");
        pair("i8 @f()", "ret i8 0", &load)
            + "@c = constant { [1 x i8], i32 } { [1 x i8] zeroinitializer, i32 7 }\n"
    };
    expect("proved", &text(0));
    expect("unknown", &text(1));
}

#[test]
fn what_is_frozen_cannot_follow_what_is_then_read_with_it() {
    let text = |read: &str| {
        let source = format!(
            "%f = freeze i1 poison; %z = zext i1 %f to i64; %q = getelementptr i8, ptr %p, i64 %z;
            %v = {read}; %t = trunc i8 %v to i1; %r = xor i1 %f, %t; ret i1 %r"
        );
        pair("i1 @f(ptr noundef %p)", &source, "ret i1 false")
            + "declare noundef i8 @pure(i1) memory(none) nounwind willreturn\n!0 = !{}\n"
    };
    expect("proved", &text("load i8, ptr %p, !noundef !0"));
    for read in ["load i8, ptr %q, !noundef !0", "call i8 @pure(i1 %f)"] {
        assert_ne!(verdicts(&text(read))[0]["verdict"], "proved", "{read}");
    }
}
