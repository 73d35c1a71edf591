//! Library functions and intrinsics whose meaning is known.

use crate::{expect, pair, verdicts};

/// `source` gives `%r`, which must be `right` and cannot be `wrong`.
#[track_caller]
fn expect_result(ty: &str, source: &str, [right, wrong]: [&str; 2], around: &str) {
    for (verdict, result) in [("proved", right), ("refuted", wrong)] {
        let (source, target) = (format!("{source}; ret {ty} %r"), format!("ret {ty} {result}"));
        expect(verdict, &(pair(&format!("{ty} @f()"), &source, &target) + around));
    }
}

#[test]
fn functions_of_numbers_and_strings_are_computed() {
    expect_result("i32", "%r = call i32 @ffs(i32 12)", ["3", "2"], "declare i32 @ffs(i32)\n");
    expect_result("i32", "%r = call i32 @abs(i32 -4)", ["4", "-4"], "declare i32 @abs(i32)\n");
    let around = "@s = constant [4 x i8] c\"ab\\00d\"\n@t = constant [2 x i8] c\"ac\"
        declare i64 @strlen(ptr)\ndeclare i32 @memcmp(ptr, ptr, i64)\n";
    expect_result("i64", "%r = call i64 @strlen(ptr @s)", ["2", "3"], around);
    expect_result("i32", "%r = call i32 @memcmp(ptr @s, ptr @t, i64 2)", ["-1", "1"], around);
}

#[test]
fn a_call_that_is_no_builtin_is_any_call() {
    let text = pair("i32 @f()", "%r = call i32 @ffs(i32 12) nobuiltin; ret i32 %r", "ret i32 3");
    assert_ne!(verdicts(&(text + "declare i32 @ffs(i32)\n"))[0]["verdict"], "proved");
}

#[test]
fn an_allocation_that_stays_private_may_go() {
    let source =
        "%p = call ptr @calloc(i64 1, i64 4); %r = load i8, ptr %p; call void @free(ptr %p)";
    expect_result(
        "i8",
        source,
        ["0", "1"],
        "declare ptr @calloc(i64, i64)\ndeclare void @free(ptr)\n",
    );
}

#[test]
fn an_x86_shift_by_the_width_or_more_gives_zero() {
    let source = "%r = call <2 x i64> @llvm.x86.sse2.psrli.q(<2 x i64> splat (i64 5), i32 64)";
    let around = "declare <2 x i64> @llvm.x86.sse2.psrli.q(<2 x i64>, i32)\n";
    expect_result("<2 x i64>", source, ["zeroinitializer", "splat (i64 5)"], around);
}

#[test]
fn a_search_needs_its_pointer_unless_its_count_is_zero() {
    let text = |count: u32| {
        let call = |promise| {
            format!("%r = call ptr @memchr(ptr {promise} %p, i32 0, i64 {count}); ret ptr %r")
        };
        pair("ptr @f(ptr %p)", &call(""), &call("dereferenceable(1)"))
            + "declare ptr @memchr(ptr, i32, i64)\n"
    };
    expect("proved", &text(4));
    expect("unknown", &text(0));
}

#[test]
fn an_allocator_that_says_what_is_not_so_is_any_call() {
    let text = |attribute: &str| {
        let body =
            |attribute| format!("%p = call ptr @calloc(i64 2, i64 4) {attribute}; ret ptr %p");
        pair(
            "ptr @f()",
            &format!("%a = alloca i8; %v = load i8, ptr %a; {}", body("")),
            &body(attribute),
        ) + "declare ptr @calloc(i64, i64)\n"
    };
    expect("proved", &text("allocsize(0, 1)"));
    expect("unknown", &text("allocsize(0)"));
}
