use expect_test::expect;

use crate::support::LLVM;
use crate::{counter, fact, function, looped};

fn result(text: &str) -> Option<bool> {
    fact(text, "compare", "%x").and_then(|fact| fact["result"].as_bool())
}

fn checking(before: &str, step: &str, check: &str, test: &str) -> String {
    let lines = format!("{check} | call void @use(i1 %x) | %more = icmp {test}");
    looped(before, &format!("{} | {lines}", counter("0", step)))
}

#[test]
fn the_bound_of_a_guarded_loop() {
    let halved = |floor: &str| {
        let before = format!(
            "%half = sdiv i32 %n, 2 | %end = add nsw i32 %half, 1 | %go = icmp sgt i32 %n, {floor}"
        );
        checking(&before, "add nsw i32 %i, 1", "%x = icmp slt i32 %i, %end", "slt i32 %next, %end")
    };
    assert_eq!(result(&halved("-2")), Some(true));
    assert_eq!(result(&halved("-3")), None);
}

#[test]
fn the_trip_count_bounds_a_counter() {
    let until_n =
        |guard| checking(guard, "add i32 %i, 1", "%x = icmp uge i32 %i, %n", "ne i32 %next, %n");
    assert_eq!(result(&until_n("%go = icmp ne i32 %n, 0")), Some(false));
    assert_eq!(result(&until_n("")), None);
}

fn second_counter(limit: u32) -> String {
    let lines = format!(
        "%k = add i32 %j, 3 | %x = icmp ule i32 %j, {limit} | call void @use(i1 %x) | %more = icmp ne i32 %next, 10"
    );
    looped(
        "",
        &format!(
            "%j = phi i32 [5, %entry], [%k, %loop] | {} | {lines}",
            counter("0", "add i32 %i, 1")
        ),
    )
}

#[test]
fn the_trip_count_bounds_another_counter() {
    assert_eq!(result(&second_counter(32)), Some(true));
    assert_eq!(result(&second_counter(31)), None);
}

#[test]
fn it_has_a_diagnostic_with_reasons_and_a_fix() {
    expect![[r#"
        10:6 compare-always-true: `%x` is always true
          line 6: `%j` goes from `5` no further than `32`
          line 13: the loop goes on only while `%next != 10`
    "#]]
    .assert_eq(&LLVM.findings(&second_counter(32)));
    assert!(LLVM.fix(&second_counter(32)).contains("call void @use(i1 true)"));
}

#[test]
fn two_counters_move_together() {
    let twice = |step: u32| {
        let lines = format!(
            "%k = add i32 %j, {step} | %y = shl i32 %i, 1 | %x = icmp eq i32 %j, %y | %more = load volatile i1, ptr %p"
        );
        looped(
            "",
            &format!(
                "%j = phi i32 [0, %entry], [%k, %loop] | {} | {lines}",
                counter("0", "add i32 %i, 1")
            ),
        )
    };
    assert_eq!(result(&twice(2)), Some(true));
    assert_eq!(result(&twice(3)), None);
}

#[test]
fn a_value_on_exit() {
    let after = |second_exit: &str| {
        function(&format!(
            "br label %loop | loop: | {} | %less = icmp ult i32 %i, %n | %more = and i1 %less, {second_exit} \
             | br i1 %more, label %loop, label %exit | exit: | %x = icmp eq i32 %i, %n | ret void",
            counter("0", "add i32 %i, 1") + " | %c = load volatile i1, ptr %p"
        ))
    };
    assert_eq!(result(&after("true")), Some(true));
    assert_eq!(result(&after("%c")), None);
}

/// The call may end the program before the branch sees that `%end` is poison.
#[test]
fn a_flag_that_only_the_exit_test_relies_on_decides_nothing() {
    let check = "%y = add i32 %n, %i | %x = icmp ne i32 %y, 2147483647";
    let before = "%end = add nsw i32 %n, 1";
    let text = looped(
        before,
        &format!(
            "{} | {check} | call void @use(i1 %x) | %more = icmp slt i32 %end, %i",
            counter("0", "add i32 %i, -1")
        ),
    );
    assert_eq!(result(&text), None);
}
