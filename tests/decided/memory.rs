//! Loads that repeat an earlier access, and variables that live in an `alloca`.

use crate::support::LLVM;
use crate::{decides, result};

/// Loads `%p` twice, in two blocks, with `between` on one of the paths.
fn reloaded(parameters: &str, before: &str, between: &str) -> Option<bool> {
    let text = format!(
        "declare void @any(ptr) | declare void @reads(ptr) memory(read) | declare void @keeps_out(ptr captures(none))
        declare void @fills(ptr captures(none)) memory(argmem: write) | @g = global i32 0 | @h = global i32 0
        define void @f({parameters}, i1 %t) {{ | entry: | {before} | %a = load i32, ptr %p | br i1 %t, label %side, label %end
        side: | {between} | br label %end | end: | %b = load i32, ptr %p | %q = icmp eq i32 %a, %b | ret void | }}"
    );
    result("", &text)
}

#[test]
fn a_load_sees_an_earlier_one_unless_something_may_write_there() {
    let field =
        |offset| format!("%f = getelementptr i8, ptr %p, i64 {offset} | store i16 0, ptr %f");
    let (shared, apart) = ("ptr %p, ptr %r", "ptr noalias %p, ptr %r");
    for (parameters, between, is_kept) in [
        (shared, "", true),
        (shared, "store i32 0, ptr %r", false),
        (apart, "store i32 0, ptr %r", true),
        ("ptr %p, ptr noalias %r", "store i32 0, ptr %r", true),
        (shared, &field(4), true),
        (shared, &field(-2), true),
        (shared, &field(3), false),
        (shared, &field(-1), false),
        (shared, "call void @reads(ptr %p)", true),
        (shared, "call void @any(ptr %r)", false),
        (apart, "call void @any(ptr %r)", true),
        (apart, "call void @keeps_out(ptr %p)", false),
        (apart, "call void @fills(ptr %r)", true),
        (shared, "call void @fills(ptr %r)", false),
        (shared, "fence acquire", false),
        (shared, "%x = load atomic i32, ptr %r acquire, align 4", false),
        (apart, "%s = select i1 %t, ptr %p, ptr %r | store i32 0, ptr %s", false),
    ] {
        let expected = is_kept.then_some(true);
        assert_eq!(reloaded(parameters, "", between), expected, "{parameters}: {between}");
    }
}

#[test]
fn an_object_that_escapes_may_be_written_by_anything() {
    let local = "%p = alloca [2 x i32] | call void @keeps_out(ptr %p)";
    let through_memory = "%s = load ptr, ptr %r | store i32 0, ptr %s";
    for between in ["call void @any(ptr %r)", through_memory] {
        assert_eq!(reloaded("ptr %r", local, between), Some(true));
        assert_eq!(reloaded("ptr %r", &local.replace("keeps_out", "any"), between), None);
        assert_eq!(reloaded("ptr noalias %p, ptr %r", "store ptr %p, ptr %r", between), None);
    }
    // The call may wait for a thread that was given the pointer.
    let (apart, handed_on) = ("ptr noalias %p, ptr %r", "call void @any(ptr %p)");
    assert_eq!(
        reloaded(apart, handed_on, "call void @any(ptr %r) memory(argmem: readwrite)"),
        None
    );
    assert_eq!(reloaded(apart, handed_on, "call void @fills(ptr %r)"), Some(true));
}

#[test]
fn two_globals_are_apart_and_an_invariant_load_never_changes() {
    let global = "%p = getelementptr i8, ptr @g, i64 0";
    assert_eq!(reloaded("ptr %r", global, "store i32 1, ptr @h"), Some(true));
    assert_eq!(reloaded("ptr %r", global, "store i32 1, ptr %r"), None);
    let body = "%a = load i32, ptr %p | call void @use(i1 true) | %b = load i32, ptr %p, !invariant.load !{}
        %q = icmp eq i32 %a, %b";
    decides(
        "ptr %p",
        body,
        true,
        &[(", !invariant.load !{}", ""), ("%a = load", "%a = load volatile")],
    );
}

#[test]
fn a_write_later_in_a_loop_reaches_the_next_round() {
    let body = "store i32 7, ptr %p | br label %loop | loop: | %b = load i32, ptr %p | %q = icmp eq i32 %b, 7
        store i32 0, ptr %r | br i1 %t, label %loop, label %end | end:";
    decides(
        "ptr noalias %p, ptr %r, i1 %t",
        body,
        true,
        &[("noalias ", ""), ("0, ptr %r", "0, ptr %p")],
    );
}

#[test]
fn a_load_that_may_be_poison_says_nothing_of_the_next() {
    let body = "%a = load i8, ptr %p, !range !{i8 0, i8 2}, !noundef !{} | %b = load i8, ptr %p | %q = icmp ult i8 %b, 2";
    let text = format!(
        "define void @f(ptr %p) {{ | {} | ret void | }} | !0 = !{{i8 0, i8 2}}",
        body.replace("!{i8 0, i8 2}", "!0")
    );
    decides("", &text, true, &[(", !noundef !{}", "")]);
}

const UNOPTIMISED: &str = "declare void @escape(ptr) | declare i32 @jump() returns_twice
    define void @f(i32 %n) { | entry: | %i = alloca i32 | store i32 0, ptr %i | br label %test
    test: | %0 = load i32, ptr %i | %more = icmp slt i32 %0, %n | br i1 %more, label %body, label %end
    body: | call void @use(i1 true) | %1 = load i32, ptr %i | %q = icmp sge i32 %1, 0
    %2 = load i32, ptr %i | %up = add nsw i32 %2, 1 | store i32 %up, ptr %i | br label %test
    end: | ret void | }";

#[test]
fn a_variable_that_does_not_escape_is_a_value() {
    let slips = [
        ("store i32 0, ptr %i", "store i32 0, ptr %i | call void @escape(ptr %i)"),
        ("store i32 0, ptr %i", "store i32 -1, ptr %i"),
        ("store i32 0, ptr %i | ", ""),
        ("store i32 %up", "store volatile i32 %up"),
        ("store i32 %up, ptr %i", "store i32 %up, ptr %i | store i8 -1, ptr %i"),
        ("call void @use(i1 true)", "%again = call i32 @jump()"),
        ("call void @use(i1 true)", "call void @llvm.lifetime.start.p0(ptr %i)"),
    ];
    decides("", UNOPTIMISED, true, &slips);
    decides("", &UNOPTIMISED.replace("alloca i32", "alloca [4 x i8]"), true, &slips);
}

#[test]
fn such_a_variable_has_its_recurrence_its_count_and_its_fix() {
    let text = UNOPTIMISED.replace(" | ", "\n").replace("@use(i1 true)", "@escape(ptr null)");
    let facts = LLVM.facts(&text);
    let has = |key: &str, value: &str| facts.iter().any(|fact| fact[key] == value);
    assert!(
        has("backedge_taken", "(0 smax %n)") && has("scev", "{0,+,1}<nuw><nsw><%test>"),
        "{facts:?}"
    );
    assert!(!has("value", "%i"));
    assert!(LLVM.hover(&text.replace("%2 = ", "%$02 = ")).contains("%2 = {0,+,1}"));
    let fixed = LLVM.fix(&text.replace("%2 = load", "store i1 %q, ptr null\n%2 = load"));
    assert!(fixed.contains("store i1 true, ptr null\n%1 = load i32, ptr %i"), "{fixed}");
}

#[test]
fn every_way_to_call_what_returns_twice_keeps_a_variable_in_memory() {
    let text = "declare i32 @once() | declare i32 @twice() returns_twice | declare i32 @llvm.eh.sjlj.setjmp(ptr)
        define void @f(ptr %p) { | %x = alloca i32 | store i32 0, ptr %x | call i32 @once()
        %v = load i32, ptr %x | %q = icmp eq i32 %v, 0 | store i32 1, ptr %x | ret void | }";
    let calls = [
        "call i32 @twice()",
        "call void @twice()",
        "call i32 @twice() [ \"deopt\"() ]",
        "call i32 @llvm.eh.sjlj.setjmp(ptr %p)",
    ];
    decides("", text, true, &calls.map(|call| ("call i32 @once()", call)));
}

#[test]
fn another_spelling_of_a_pointer_hides_no_write() {
    let text = "%P = type ptr | @g = global i32 0 | @h = global i32 0 | declare void @set(...) memory(argmem: write)
        define void @f(%P %p) { | store i32 0, ptr @g | store i32 1, ptr @h | call void (...) @set(i32 0)
        %v = load i32, ptr @g | %q = icmp eq i32 %v, 0 | ret void | }";
    let slips = [("1, ptr @h", "1, ptr addrspace(\"G\") @g"), ("@set(i32 0)", "@set(%P %p)")];
    decides("", text, true, &slips);
}

#[test]
fn a_call_that_may_wait_for_another_thread_or_mixes_its_attributes_may_write() {
    let text = "@g = global i32 0 | @h = global i32 0 | declare void @wait(ptr) memory(argmem: readwrite) nosync
        declare void @look() memory(read) | define void @f() { | store i32 0, ptr @g | call void @wait(ptr @h)
        call void @look() | %v = load i32, ptr @g | %q = icmp eq i32 %v, 0 | ret void | }";
    let mixed =
        ["memory(read) writeonly", "memory(read) argmemonly"].map(|it| ("memory(read)", it));
    decides("", text, true, &[(" nosync", ""), mixed[0], mixed[1]]);
}
