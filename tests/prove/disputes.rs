//! Where readings of LLVM IR differ, a verdict must hold under each of them.

use crate::{expect, expect_unknown, pair};

#[test]
fn a_load_or_a_call_may_give_undef() {
    for origin in ["load i8, ptr %p", "call i8 @other()"] {
        let text = |origin: &str, source: &str, target: &str| {
            let body = |double| format!("%v = {origin}; %r = {double}; ret i8 %r");
            pair("i8 @f(ptr %p)", &body(source), &body(target)) + "declare i8 @other()\n!0 = !{}\n"
        };
        let (once, twice) = ("shl i8 %v, 1", "add i8 %v, %v");
        expect("proved", &text(origin, twice, once));
        expect_unknown("`undef`", &text(origin, once, twice));
        let defined = origin.replace("%p", "%p, !noundef !0").replace("call", "call noundef");
        expect("proved", &text(&defined, once, twice));
    }
}

#[test]
fn memory_that_nothing_has_written_is_undef_or_poison() {
    for pointer in ["%a", "%b"] {
        let blank = format!(
            "%a = alloca i16; %b = getelementptr i8, ptr %a, i64 1; %v = load i8, ptr {pointer}; ret i8 %v"
        );
        expect("proved", &pair("i8 @f()", &blank, "ret i8 undef"));
        expect("unknown", &pair("i8 @f()", &blank, "ret i8 poison"));
        expect("unknown", &pair("i8 @f()", "ret i8 undef", &blank));
        expect("refuted", &pair("i8 @f()", "ret i8 0", &blank));
    }
}

#[test]
fn a_pointer_that_is_loaded_as_an_integer_is_its_address_or_poison() {
    let cast = "%r = ptrtoint ptr %p to i64; ret i64 %r";
    let punned = "%a = alloca ptr; store ptr %p, ptr %a; %r = load i64, ptr %a; ret i64 %r";
    expect("proved", &pair("i64 @f(ptr noundef %p)", punned, cast));
    expect("unknown", &pair("i64 @f(ptr noundef %p)", cast, punned));
}

#[test]
fn the_lanes_of_a_getelementptr_use_a_scalar_once_or_each_anew() {
    let spread = "%r = getelementptr i8, ptr %p, <2 x i64> zeroinitializer; ret <2 x ptr> %r";
    let inserts = "%v = insertelement <2 x ptr> poison, ptr %p, i8 0;
        %r = insertelement <2 x ptr> %v, ptr %p, i8 1; ret <2 x ptr> %r";
    expect("proved", &pair("<2 x ptr> @f(ptr %p)", inserts, spread));
    expect("unknown", &pair("<2 x ptr> @f(ptr %p)", spread, inserts));
    expect("proved", &pair("<2 x ptr> @f(ptr noundef %p)", spread, inserts));
}

#[test]
fn a_fixed_point_product_may_or_may_not_round_up() {
    let half = "%r = call i8 @llvm.umul.fix.i8(i8 1, i8 1, i32 1); ret i8 %r";
    for (verdict, target) in
        [("proved", "ret i8 0"), ("unknown", "ret i8 1"), ("refuted", "ret i8 2")]
    {
        expect(
            verdict,
            &(pair("i8 @f()", half, target) + "declare i8 @llvm.umul.fix.i8(i8, i8, i32)\n"),
        );
    }
}

#[test]
fn null_may_or_may_not_be_captured() {
    let text = |parameter: &str| {
        let call = |pointer| format!("call void @other(ptr {pointer}); ret void");
        pair("void @f(ptr captures(none) %p)", &call("%p"), &call("poison"))
            + &format!("declare void @other({parameter})\n")
    };
    expect("unknown", &text("ptr"));
    expect("refuted", &text("ptr captures(none)"));
}

#[test]
fn a_load_from_a_dead_alloca_is_poison_or_undefined() {
    let dead = "%a = alloca i8; call void @llvm.lifetime.end.p0(ptr %a)";
    let text = |source: &str, target: &str| {
        pair("i8 @f()", &format!("{dead}; {source}"), &format!("{dead}; {target}"))
            + "declare void @llvm.lifetime.end.p0(ptr)\n"
    };
    let load = "%v = load i8, ptr %a; ret i8 1";
    expect("proved", &text(load, "ret i8 1"));
    expect("unknown", &text(load, "ret i8 2"));
    expect("unknown", &text("ret i8 1", load));
    expect("refuted", &text("ret i8 1", "store i8 0, ptr %a; ret i8 1"));
}

#[test]
fn the_bytes_of_a_pointer_do_not_replace_those_of_its_address() {
    let text = |source: &str, target: &str| {
        let body =
            |store| format!("%i = ptrtoint ptr %p to i64; {store}, ptr %q, align 8; ret void");
        pair("void @f(ptr noundef %p, ptr %q)", &body(source), &body(target))
    };
    let bare = "%n = getelementptr i8, ptr null, i64 %i; store ptr %n";
    expect("unknown", &text("store i64 %i", "store ptr %p"));
    expect("unknown", &text("store i64 %i", bare));
    expect("unknown", &text(bare, "store ptr %p"));
    expect("proved", &text("store i64 0", "store ptr null"));
}

#[test]
fn an_exposed_address_is_more_than_an_address() {
    let cast = |opcode| format!("%r = {opcode} ptr %p to i64; ret i64 %r");
    expect_unknown("ptrtoaddr", &pair("i64 @f(ptr %p)", &cast("ptrtoint"), &cast("ptrtoaddr")));
    expect("proved", &pair("i64 @f(ptr %p)", &cast("ptrtoaddr"), &cast("ptrtoaddr")));
}

#[test]
fn a_fixed_point_product_that_does_not_fit_is_undefined_or_poison() {
    let text = |factor: u32| {
        let product = format!("%m = call i8 @llvm.smul.fix.i8(i8 {factor}, i8 {factor}, i32 0)");
        pair("i8 @f()", "ret i8 0", &format!("{product}; ret i8 0"))
            + "declare i8 @llvm.smul.fix.i8(i8, i8, i32)\n"
    };
    expect("proved", &text(11));
    expect("unknown", &text(12));
}
