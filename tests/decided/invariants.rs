//! Relations between a loop's variables that hold only together.

use crate::decides;

const PARAMETERS: &str = "i64 noundef range(i64 0, 4096) %len, i64 noundef %other, ptr %p";

/// A rotated loop over `phis`, whose body checks `%q` and then computes `%more`.
fn checked_loop(phis: &str, check: &str, rest: &str) -> String {
    format!(
        "%any = icmp ugt i64 %len, 1 | br i1 %any, label %loop, label %end
        loop: | {phis} | %t = load volatile i1, ptr %p, !noundef !{{}} | {check} | br i1 %q, label %body, label %fail
        body: | {rest} | br i1 %more, label %loop, label %end
        fail: | call void @use(i1 false) | unreachable | end:"
    )
}

#[test]
fn a_writer_stays_behind_its_reader() {
    let body = checked_loop(
        "%read = phi i64 [0, %entry], [%read.next, %body] | %write = phi i64 [0, %entry], [%write.next, %body]",
        "%q = icmp ult i64 %write, %len",
        "%moved = add i64 %write, 1 | %write.next = select i1 %t, i64 %moved, i64 %write
        %read.next = add i64 %read, 1 | %more = icmp ne i64 %read.next, %len",
    );
    let slips = [("%write, 1", "%write, 2"), ("[0, %entry], [%write", "[1, %entry], [%write")];
    decides(PARAMETERS, &body, true, &slips);
}

#[test]
fn a_search_stays_between_its_ends() {
    let body = checked_loop(
        "%lo = phi i64 [0, %entry], [%lo.next, %body] | %hi = phi i64 [%len, %entry], [%hi.next, %body]",
        "%span = sub i64 %hi, %lo | %half = lshr i64 %span, 1 | %mid = add i64 %lo, %half | %q = icmp ult i64 %mid, %len",
        "%above = add i64 %mid, 1 | %lo.next = select i1 %t, i64 %above, i64 %lo
        %hi.next = select i1 %t, i64 %hi, i64 %mid | %more = icmp ult i64 %lo.next, %hi.next",
    );
    decides(
        PARAMETERS,
        &body,
        true,
        &[("ult i64 %lo.next", "ule i64 %lo.next"), ("[%len,", "[%other,")],
    );
}

#[test]
fn a_check_that_returns_early_is_decided_like_one_that_panics() {
    let body = checked_loop(
        "%lo = phi i64 [0, %entry], [%lo.next, %body] | %hi = phi i64 [%len, %entry], [%hi.next, %body]",
        "br label %check | check: | %q = icmp ult i64 %lo, %len",
        "%up = add i64 %lo, 1 | %down = add i64 %hi, -1 | %lo.next = select i1 %t, i64 %up, i64 %lo
        %hi.next = select i1 %t, i64 %hi, i64 %down | %more = icmp ult i64 %lo.next, %hi.next",
    );
    let body = body.replace("unreachable", "br label %end");
    decides(PARAMETERS, &body, true, &[("[%len,", "[%other,")]);
}

#[test]
fn one_counter_is_the_sum_of_two() {
    let body = checked_loop(
        "%i = phi i64 [0, %entry], [%i.next, %body] | %j = phi i64 [0, %entry], [%j.next, %body]
        %k = phi i64 [0, %entry], [%k.next, %body]",
        "%q = icmp ult i64 %k, %both",
        "%i.up = add i64 %i, 1 | %j.up = add i64 %j, 1 | %k.next = add i64 %k, 1
        %i.next = select i1 %t, i64 %i.up, i64 %i | %j.next = select i1 %t, i64 %j, i64 %j.up
        %left = icmp ult i64 %i.next, %len | %right = icmp ult i64 %j.next, %len | %more = and i1 %left, %right",
    );
    let body = format!("%both = add i64 %len, %len | {body}");
    decides(
        PARAMETERS,
        &body,
        true,
        &[("%k, 1", "%k, 2"), ("i64 %j, i64 %j.up", "i64 %j, i64 %j")],
    );
}

#[test]
fn an_index_that_remembers_an_earlier_one_is_in_bounds_after_the_loop() {
    let body = "%any = icmp ne i64 %len, 0 | br i1 %any, label %start, label %end
        start: | %one = icmp eq i64 %len, 1 | br i1 %one, label %after, label %loop
        loop: | %i = phi i64 [1, %start], [%next, %loop] | %best = phi i64 [0, %start], [%chosen, %loop]
        %t = load volatile i1, ptr %p, !noundef !{} | %chosen = select i1 %t, i64 %i, i64 %best
        %seen = icmp ult i64 %best, %len | call void @use(i1 %seen)
        %next = add i64 %i, 1 | %done = icmp eq i64 %next, %len | br i1 %done, label %after, label %loop
        after: | %found = phi i64 [0, %start], [%chosen, %loop] | %q = icmp ult i64 %found, %len | br i1 %q, label %end, label %fail
        fail: | call void @use(i1 false) | unreachable | end:";
    let slips = [
        ("%found = phi i64 [0,", "%found = phi i64 [1,"),
        ("i64 %i, i64 %best", "i64 %other, i64 %best"),
    ];
    decides(PARAMETERS, body, true, &slips);
}

#[test]
fn an_overflow_bit_is_decided_like_a_compare() {
    let body = "%small = icmp ult i64 %other, %len | br i1 %small, label %sum, label %end
        sum: | %pair = call {i64, i1} @llvm.uadd.with.overflow.i64(i64 %other, i64 24)
        %q = extractvalue {i64, i1} %pair, 1 | br label %end | end:";
    decides(PARAMETERS, body, false, &[("ult", "ugt"), ("i64 24", "i64 -24")]);
}

#[test]
fn a_phi_is_free_of_poison_only_if_no_step_to_it_may_leave_its_object() {
    let body = "%from = ptrtoint ptr %s to i64 | %room = icmp ult i64 %from, %end | br i1 %room, label %start, label %out
        start: | %second = getelementptr i8, ptr %s, i64 1 | %first = ptrtoint ptr %second to i64 | br label %loop
        loop: | %at = phi i64 [%first, %start], [%at, %again] | %frozen = freeze i64 %at | br label %check
        check: | %q = icmp ule i64 %frozen, %end | br i1 %q, label %again, label %out
        again: | %other = icmp ule i64 %at, %end | br i1 %t, label %loop, label %out | out:";
    let parameters = "ptr noundef nonnull %s, i64 noundef %end, i1 noundef %t";
    decides(parameters, body, true, &[("getelementptr", "getelementptr inbounds")]);
}
