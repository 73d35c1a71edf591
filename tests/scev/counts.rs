use crate::{counter, field, function, looped};

const CALL: &str = "call void @use(i1 true)";

#[track_caller]
fn assert_count(text: &str, expected: &str) {
    assert_eq!(field(text, "loop", "%loop", "backedge_taken"), expected, "in\n{text}");
}

fn most(text: &str) -> String {
    field(text, "loop", "%loop", "max_backedge_taken")
}

/// The loop repeats while `icmp {test}`.
fn counting(before: &str, start: &str, step: &str, test: &str) -> String {
    looped(before, &format!("{} | %more = icmp {test}", counter(start, step)))
}

fn with_progress(text: &str) -> String {
    text.replace(
        "br i1 %more, label %loop, label %exit",
        "br i1 %more, label %loop, label %exit, !llvm.loop !0",
    )
}

fn with_call(text: &str) -> String {
    text.replace("%more =", &format!("{CALL}\n%more ="))
}

#[test]
fn unit_steps_up_and_down() {
    assert_count(&counting("", "%a", "add i32 %i, 1", "ne i32 %next, %n"), "(-1 + (-1 * %a) + %n)");
    assert_count(
        &counting("", "%a", "add i32 %i, 1", "slt i32 %i, %n"),
        "((-1 * %a) + (%a smax %n))",
    );
    assert_count(
        &counting("", "%a", "add i32 %i, -1", "ult i32 %n, %i"),
        "(%a + (-1 * (%a umin %n)))",
    );
    assert_count(&counting("", "%a", "add i32 %i, -1", "slt i32 %i, %n"), "");
}

#[test]
fn a_guard_removes_the_maximum() {
    let guarded = |guard| counting(guard, "0", "add i32 %i, 1", "slt i32 %next, %n");
    assert_count(&guarded("%go = icmp sgt i32 %n, 0"), "(-1 + %n)");
    assert_count(&guarded("%go = icmp sgt i32 %n, -1"), "(-1 + (1 smax %n))");
    assert_eq!(most(&guarded("")), "2147483646");
    assert_eq!(most(&guarded("%go = icmp slt i32 %n, 100")), "98");
}

#[test]
fn a_stride_must_not_step_over_the_edge() {
    let guard = "%go = icmp slt i32 %a, %n";
    let by_three =
        |flags: &str| counting(guard, "%a", &format!("add {flags} i32 %i, 3"), "slt i32 %next, %n");
    assert_count(&by_three("nsw"), "((-1 + (-1 * %a) + %n) /u 3)");
    assert_count(&by_three("nuw"), "");
    let below = |limit: &str| {
        counting(&format!("%go = icmp ule i32 %n, {limit}"), "0", "add i32 %i, 3", "ult i32 %i, %n")
    };
    assert_count(&below("-3"), "((2 + %n) /u 3)");
    assert_count(&below("-2"), "");
}

#[test]
fn a_loop_that_has_to_end_meets_its_bound() {
    let by = |stride: &str, test| counting("", "0", &format!("add i32 %i, {stride}"), test);
    let even = by("2", "ne i32 %i, %n");
    assert_count(&with_progress(&even), "(%n /u 2)");
    assert_count(&even, "");
    assert_count(&with_call(&with_progress(&even)), "");
    assert_count(&with_progress(&by("1", "ule i32 %i, %n")), "(1 + %n)");
    assert_count(&by("1", "ule i32 %i, %n"), "");
    assert_count(&with_progress(&by("3", "ult i32 %i, %n")), "");
}

#[test]
fn at_most_is_counted_in_more_bits_if_a_call_may_end_it() {
    let text = counting("", "0", "add nsw i32 %i, 1", "sle i32 %i, %n");
    assert_count(&text, "(0 smax (1 + %n))");
    assert_count(&with_call(&text), "(0 smax (1 + (sext i32 %n to i64)))");
}

#[test]
fn not_equal_is_solved_modulo_the_width() {
    assert_count(&counting("", "0", "add i32 %i, 3", "ne i32 %i, 1"), "2863311531");
    assert_count(&counting("", "0", "add nsw i32 %i, 3", "ne i32 %i, 1"), "");
    assert_count(&counting("", "0", "add i32 %i, 2", "ne i32 %i, 1"), "");
    assert_count(
        &counting("%e = shl i32 %n, 1", "0", "add i32 %i, 2", "ne i32 %i, %e"),
        "((2 * %n) /u 2)",
    );
}

#[test]
fn symbolic_strides() {
    let by_m = |guard, flags: &str| {
        counting(guard, "0", &format!("add {flags} i32 %i, %m"), "ne i32 %i, %n")
    };
    assert_count(&by_m("%go = icmp sgt i32 %m, 0", "nsw"), "(%n /u %m)");
    assert_count(&by_m("%go = icmp slt i32 %m, 0", "nsw"), "((-1 * %n) /u (-1 * %m))");
    assert_count(&by_m("", "nsw"), "");
    let shifted = |bits: &str| {
        counting(&format!("%s = shl nuw i32 {bits}, %m"), "0", "add i32 %i, %s", "ne i32 %i, %n")
    };
    assert_count(&with_progress(&shifted("1")), "(%n /u %s)");
    assert_count(&with_progress(&shifted("3")), "");
}

#[test]
fn while_equal() {
    assert_count(&counting("", "0", "add i32 %i, 1", "eq i32 %i, %n"), "(1 + (-1 * (1 umin %n)))");
    assert_count(&counting("", "0", "add i32 %i, %m", "eq i32 %i, %n"), "");
}

#[test]
fn two_counters_that_meet() {
    let meeting = |flags: &str| {
        let down = format!(
            "%j = phi i32 [100, %entry], [%down, %loop] | {} | %down = add {flags} i32 %j, -1",
            counter("%a", "add nsw i32 %i, 1")
        );
        looped("%go = icmp ult i32 %a, 100", &format!("{down} | %more = icmp slt i32 %i, %j"))
    };
    assert_count(&meeting("nsw"), "((101 + (-1 * %a)) /u 2)");
    assert_count(&meeting(""), "");
}

#[test]
fn pointers_between_two_addresses() {
    let walking = |flags: &str| {
        let body = format!(
            "%r = phi ptr [%p, %entry], [%s, %loop] | %s = getelementptr {flags} i32, ptr %r, i64 1"
        );
        looped("%go = icmp ult ptr %p, %q", &format!("{body} | %more = icmp ult ptr %s, %q"))
    };
    assert_count(
        &walking("inbounds"),
        "((-1 + (-1 * (ptrtoint ptr %p to i64)) + (ptrtoint ptr %q to i64)) /u 4)",
    );
    assert_count(&walking(""), "");
    let non_integral = walking("inbounds").replace(" ptr ", " ptr addrspace(1) ");
    assert_ne!(field(&non_integral, "loop", "%loop", "backedge_taken"), "");
    assert_count(&format!("target datalayout = \"ni:1\"\n{non_integral}"), "");
}

#[test]
fn a_narrow_counter_against_a_wide_bound() {
    let below = |bound: &str| {
        let body = format!(
            "{} | %z = zext i32 %i to i64 | %more = icmp ult i64 %z, {bound}",
            counter("0", "add i32 %i, 1")
        );
        looped("%v = zext i32 %n to i64", &body)
    };
    assert_count(&below("%v"), "%n");
    assert_count(&below("%w"), "");
}

#[test]
fn samesign_lets_either_flag_serve() {
    let tested =
        |flag: &str| counting("", "0", "add nuw i32 %i, 4", &format!("{flag} slt i32 %i, %n"));
    assert_ne!(field(&tested("samesign"), "loop", "%loop", "backedge_taken"), "");
    assert_count(&tested(""), "");
}

#[test]
fn the_first_of_several_exits_counts() {
    let both = |second: &str, join: &str| {
        let tests = format!("%x = icmp ult i32 %i, %n | %y = {second} | %more = {join}");
        looped("", &format!("{} | {tests}", counter("0", "add i32 %i, 1")))
    };
    assert_count(&both("icmp ne i32 %i, %m", "and i1 %x, %y"), "(%n umin %m)");
    assert_count(&both("icmp ne i32 %i, %m", "select i1 %x, i1 %y, i1 false"), "(%n umin %m)");
    assert_count(&both("icmp ne i32 %i, %m", "or i1 %x, %y"), "");
    let unknown = both("load i1, ptr %p", "and i1 %x, %y").replace("%i, %n", "%i, 9");
    assert_count(&unknown, "");
    assert_eq!(most(&unknown), "9");
}

#[test]
fn an_exit_that_may_be_skipped_bounds_nothing() {
    let text = |otherwise: &str| {
        function(&format!(
            "br label %loop | loop: | %i = phi i32 [0, %entry], [%next, %latch] | %c = load i1, ptr %p \
             | br i1 %c, label %test, label {otherwise} | skip: | br label %test \
             | test: | switch i32 %i, label %latch [i32 7, label %exit] \
             | latch: | %next = add i32 %i, 1 | br label %loop | exit: | ret void"
        ))
    };
    assert_count(&text("%skip"), "7");
    assert_eq!(most(&text("%latch")), "");
}

#[test]
fn an_overflow_bit_ends_a_loop() {
    let adding = |by: &str| {
        let sum =
            format!("%both = call {{i32, i1}} @llvm.sadd.with.overflow.i32(i32 %i, i32 {by})");
        let test = "%over = extractvalue {i32, i1} %both, 1 | %more = xor i1 %over, true";
        looped("", &format!("{} | {sum} | {test}", counter("0", "add i32 %i, 1")))
    };
    assert_count(&adding("7"), "2147483641");
    assert_count(&adding("%n"), "");
}

#[test]
fn constant_loops_are_run() {
    assert_count(&counting("", "1", "mul i32 %i, 3", "ult i32 %i, 100"), "5");
    assert_count(&counting("", "%a", "mul i32 %i, 3", "ult i32 %i, 100"), "");
    assert_count(&counting("", "0", "mul i32 %i, 3", "ult i32 %i, 100"), "");
}
