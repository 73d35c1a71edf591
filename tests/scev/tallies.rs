//! Counters that move only on some iterations.

use crate::support::LLVM;
use crate::{fact, function};

/// `for (i = 0; i < n; i++) if (p[i]) count++;` as it is before rotation.
const TESTED_FIRST: &str = "br label %loop
    loop: | %i = phi i32 [0, %entry], [%next, %latch] | %count = phi i32 [0, %entry], [%kept, %latch]
    %more = icmp ult i32 %i, %n | br i1 %more, label %body, label %exit
    body: | %behind = icmp ule i32 %count, %i | %room = icmp ult i32 %count, %n
    %hit = load volatile i1, ptr %p | br i1 %hit, label %then, label %latch
    then: | %up = add i32 %count, 1 | br label %latch
    latch: | %kept = phi i32 [%up, %then], [%count, %body] | %next = add i32 %i, 1 | br label %loop
    exit: | %fits = icmp ule i32 %count, %n | %short = icmp ult i32 %count, %n | ret void";

/// The same after rotation, with a wider counter and no branch.
const ROTATED: &str =
    "%go = icmp sgt i32 %n, 0 | %wide = zext i32 %n to i64 | br i1 %go, label %loop, label %end
    loop: | %i = phi i64 [0, %entry], [%next, %loop] | %count = phi i32 [0, %entry], [%kept, %loop]
    %hit = load volatile i1, ptr %p | %one = zext i1 %hit to i32 | %kept = add i32 %count, %one
    %next = add i64 %i, 1 | %done = icmp eq i64 %next, %wide | br i1 %done, label %exit, label %loop
    exit: | %fits = icmp sle i32 %kept, %n | %short = icmp slt i32 %kept, %n | br label %end
    end: | %total = phi i32 [0, %entry], [%kept, %exit] | ret void";

fn is_true(body: &str, compare: &str) -> bool {
    fact(&function(body), "compare", compare).is_some_and(|it| it["result"] == true)
}

#[test]
fn a_tally_stays_behind_the_counter_and_the_trip_count() {
    let results = |body: &str| ["%behind", "%room", "%fits", "%short"].map(|it| is_true(body, it));
    assert_eq!(results(TESTED_FIRST), [true, true, true, false]);
    let slips = [
        ("%count, 1", "%count, 2"),
        ("%count, 1", "%count, -1"),
        ("%count, 1", "%count, %a"),
        ("%count = phi i32 [0", "%count = phi i32 [1"),
        ("[%count, %body]", "[%a, %body]"),
    ];
    for (right, wrong) in slips {
        assert_eq!(results(&TESTED_FIRST.replace(right, wrong)), [false; 4], "{wrong}");
    }
}

#[test]
fn a_tally_may_be_narrower_than_the_counter() {
    assert!(is_true(ROTATED, "%fits") && !is_true(ROTATED, "%short"));
    assert!(!is_true(&ROTATED.replace("zext i1", "sext i1").replace("sle", "ule"), "%fits"));
    let hover = LLVM.hover(&function(&ROTATED.replace("%fits =", "%$0fits =")));
    let reason = "`%count` starts at `0` and grows by at most 1 on each iteration of `%loop`";
    assert!(hover.contains(reason), "{hover}");
}

#[test]
fn a_loop_over_pointers_bounds_a_tally_too() {
    let body = "%stop = getelementptr inbounds i8, ptr %p, i64 %w | %go = icmp sgt i64 %w, 0 | br i1 %go, label %loop, label %exit
        loop: | %at = phi ptr [%p, %entry], [%next, %loop] | %count = phi i64 [0, %entry], [%kept, %loop]
        %room = icmp ult i64 %count, %w | %hit = load i1, ptr %at | %up = add i64 %count, 1
        %kept = select i1 %hit, i64 %up, i64 %count | %next = getelementptr inbounds i8, ptr %at, i64 1
        %done = icmp eq ptr %next, %stop | br i1 %done, label %exit, label %loop | exit: | ret void";
    assert!(is_true(body, "%room"));
    assert!(!is_true(&body.replace("i8, ptr %p", "i16, ptr %p"), "%room"));
}

#[test]
fn the_range_of_a_tally_uses_the_trip_count() {
    let hover = |count: &str, step: &str, value: &str| {
        let body =
            ROTATED.replace("%next, %wide", &format!("%next, {count}")).replace("add i32", step);
        LLVM.hover(&function(&body.replace(&format!("%{value} ="), &format!("%$0{value} ="))))
    };
    assert!(hover("100", "add i32", "count").contains("%count in [0, 99]"));
    assert!(hover("100", "add i32", "total").contains("%total in [0, 100]"));
    assert!(hover("100", "sub i32", "kept").contains("%kept in [-100, 0]"));
    assert!(!hover("%w", "add i32", "count").contains("%count in"));
}
