//! Propagation around cycles, and induction.

use crate::{decides, result};

const PARAMETERS: &str = "i32 %start, i32 %n, i1 %t, ptr %p";

#[test]
fn a_value_that_only_dead_code_changes_is_constant() {
    let body = "br label %loop | loop: | %x = phi i32 [1, %entry], [%y, %latch] | %odd = icmp ne i32 %x, 1
        br i1 %odd, label %change, label %latch | change: | br label %latch
        latch: | %y = phi i32 [%n, %change], [%x, %loop] | br i1 %t, label %loop, label %end | end: | %q = icmp eq i32 %y, 1";
    decides(PARAMETERS, body, true, &[("[1, %entry]", "[2, %entry]")]);
}

#[test]
fn a_counter_stays_between_its_start_and_its_limit() {
    let body = "br label %loop | loop: | %i = phi i32 [0, %entry], [%next, %loop] | %q = icmp ult i32 %i, 10
        %next = add i32 %i, 1 | %done = icmp eq i32 %next, 10 | br i1 %done, label %end, label %loop | end:";
    decides(PARAMETERS, body, true, &[("%i, 1 ", "%i, 3 "), ("%next, 10", "%next, 11")]);
}

#[test]
fn low_bits_survive_a_loop() {
    let body = "br label %loop | loop: | %i = phi i32 [1, %entry], [%next, %loop] | %q = icmp eq i32 %i, 42
        %next = add i32 %i, 4 | br i1 %t, label %loop, label %end | end:";
    decides(PARAMETERS, body, false, &[("%i, 4 ", "%i, 41 ")]);
}

#[test]
fn ranges_go_around_an_irreducible_cycle() {
    let body = "br i1 %t, label %left, label %right
        left: | %x = phi i32 [1, %entry], [%y, %right] | %q = icmp ult i32 %x, 3 | br label %right
        right: | %y = phi i32 [2, %entry], [%x, %left] | br i1 %t, label %left, label %end | end:";
    decides(
        PARAMETERS,
        body,
        true,
        &[("[2, %entry]", "[3, %entry]"), ("[1, %entry]", "[3, %entry]")],
    );
}

#[test]
fn a_phi_that_cannot_wrap_never_falls_below_its_start() {
    let body = "br label %loop | loop: | %i = phi i32 [%start, %entry], [%next, %loop] | %q = icmp sge i32 %i, %start
        %step = load i8, ptr %p | %wide = zext i8 %step to i32 | %next = add nsw i32 %i, %wide
        br i1 %t, label %loop, label %end | end:";
    decides(PARAMETERS, body, true, &[("nsw", ""), ("zext", "sext")]);
}

#[test]
fn a_limit_keeps_a_counter_from_wrapping() {
    let body = "%g = icmp sge i32 %n, %start | call void @llvm.assume(i1 %g) | br label %loop
        loop: | %i = phi i32 [%start, %entry], [%next, %body] | %done = icmp eq i32 %i, %n | br i1 %done, label %end, label %body
        body: | %q = icmp sge i32 %i, %start | %next = add i32 %i, 1 | br label %loop | end:";
    decides(
        PARAMETERS,
        body,
        true,
        &[("icmp sge i32 %n", "icmp uge i32 %n"), ("%i, 1 ", "%i, 2 ")],
    );
}

#[test]
fn two_phis_keep_their_order() {
    let body = "br label %loop | loop: | %low = phi i32 [0, %entry], [%half, %loop] | %high = phi i32 [%n, %entry], [%or, %loop]
        %q = icmp ule i32 %low, %high | %half = lshr i32 %high, 1 | %or = or i32 %high, %start
        br i1 %t, label %loop, label %end | end:";
    decides(PARAMETERS, body, true, &[("[0, %entry]", "[1, %entry]"), ("= or", "= and")]);
}

#[test]
fn a_pointer_that_walks_an_object_is_not_null() {
    let body = "%first = alloca [64 x i8] | br label %loop | loop: | %at = phi ptr [%first, %entry], [%next, %loop]
        %q = icmp eq ptr %at, null | %next = getelementptr inbounds i8, ptr %at, i32 %n | br i1 %t, label %loop, label %end | end:";
    decides(PARAMETERS, body, false, &[("inbounds", ""), ("[%first,", "[%p,")]);
}

#[test]
fn a_guard_speaks_of_this_iteration_only() {
    let body = "br label %loop | loop: | %old = phi i32 [0, %entry], [%v, %loop] | %v = load i32, ptr %p
        %g = icmp sgt i32 %v, 0 | br i1 %g, label %end, label %loop | end: | %q = icmp slt i32 %old, 0";
    assert_eq!(result(PARAMETERS, body), None);
    assert_eq!(result(PARAMETERS, &body.replace("slt i32 %old", "sgt i32 %old")), Some(false));
}

#[test]
fn a_back_edge_says_nothing_of_the_first_iteration() {
    let body = "br label %loop | loop: | %q = icmp ult i32 %n, 9 | %g = icmp ult i32 %n, 5
        br i1 %g, label %loop, label %end | end:";
    assert_eq!(result(PARAMETERS, body), None);
}

#[test]
fn a_limit_that_no_test_has_used_may_be_poison() {
    let body = "%less = sub nuw i32 %n, 1 | %limit = or i32 %less, 1 | br label %first
        first: | %i = phi i32 [0, %entry], [%up, %step] | %below = icmp ult i32 %i, %n | br i1 %below, label %also, label %second
        also: | %within = icmp ult i32 %i, %limit | br i1 %within, label %step, label %second
        step: | %up = add i32 %i, 1 | br label %first
        second: | br label %again
        again: | %j = phi i32 [0, %second], [%next, %count] | %moved = icmp ne i32 %i, 0 | br i1 %moved, label %count, label %end
        count: | %next = add i32 %j, 1 | %more = icmp ult i32 %next, 10 | br i1 %more, label %again, label %end
        end: | %q = icmp eq i32 %j, 9";
    decides("i32 noundef range(i32 1, 0) %n", body, true, &[(" range(i32 1, 0)", "")]);
}
