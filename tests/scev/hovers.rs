use expect_test::{Expect, expect};

use crate::accesses::nest;
use crate::support::LLVM;
use crate::{counter, function, looped};

/// With the cursor where `place` first occurs. What other analyses add at the end is left out.
fn check(text: &str, place: &str, expected: Expect) {
    let hover = LLVM.hover(&text.replacen(place, &format!("$0{place}"), 1));
    let others = [" in [", "is a multiple", "bits ", "is not written", "has type", "reached from"];
    // On an opcode, its meaning comes first and ends in a link.
    let below_link = hover.split_once("LangRef.html").and_then(|(_, rest)| rest.split_once("\n\n"));
    let hover = below_link.map_or(&*hover, |(_, rest)| rest);
    let own = hover.split("\n\n").take_while(|part| !others.iter().any(|it| part.contains(it)));
    expected.assert_eq(&(own.collect::<Vec<_>>().join("\n\n").trim_end().to_owned() + "\n"));
}

fn up_to_n(guard: &str) -> String {
    let lines = "%x = shl nuw i32 %i, 2 | %more = icmp ne i32 %next, %n";
    looped(guard, &format!("{} | {lines}", counter("0", "add nuw i32 %i, 1")))
}

#[test]
fn a_recurrence() {
    check(
        &up_to_n("%go = icmp ult i32 %n, 100"),
        "%x =",
        expect![[r#"
                %x = {0,+,4}<%loop>

            `4·k` on iteration k of `%loop`: `0, 4, 8, ...`. When the loop ends it is `4·%n - 4`.
        "#]],
    );
}

#[test]
fn a_header() {
    check(
        &up_to_n("%go = icmp sgt i32 %n, 0"),
        "loop:",
        expect![[r#"
                %loop: %n iterations

            - the loop goes on only while `%next != %n` (line 10)
            - `%n >s 0`, by the branch to `%loop` (line 4)
        "#]],
    );
}

#[test]
fn a_count_that_may_go_all_the_way_round() {
    check(
        &up_to_n(""),
        "loop:",
        expect![[r#"
                %loop: %n iterations (2^32 if that is 0)

            - the loop goes on only while `%next != %n` (line 10)
        "#]],
    );
}

#[test]
fn a_loop_that_is_tested_first() {
    check(
        &nest(""),
        "columns:",
        expect![[r#"
                %columns: smax(0, %w) iterations

            The header runs once more, for the last test.

            - the loop goes on only while `%j <s %w` (line 12)
        "#]],
    );
}

#[test]
fn a_loop_without_a_count() {
    check(
        &looped("", "%more = load i1, ptr %p"),
        "loop:",
        expect![[r#"
            The trip count of `%loop` is not known.
        "#]],
    );
}

#[test]
fn the_branch_that_ends_a_loop() {
    check(
        &up_to_n("%go = icmp sgt i32 %n, 0"),
        "br i1 %more",
        expect![[r#"
            This is an exit test of the loop `%loop`, which runs `%n iterations`.
        "#]],
    );
}

#[test]
fn a_nested_recurrence() {
    check(
        &nest("%y = mul i64 %i, %w | %x = add i64 %y, %j"),
        "%x =",
        expect![[r#"
                %x = {{0,+,%w}<%rows>,+,1}<%columns>

            `%w·k1 + k2` on iteration k1 of `%rows`, k2 of `%columns`; with k1 = 0: `0, 1, 2, ...`.
        "#]],
    );
}

#[test]
fn a_value_on_exit() {
    let text = up_to_n("").replace("ret void", "%last = add i32 %x, 1\nret void");
    check(
        &text,
        "%last =",
        expect![[r#"
                %last = 4·%n - 3

            It is the value of `{1,+,4}<%loop>` on exit from `%loop`.
        "#]],
    );
}

fn loading(column: &str) -> String {
    nest(&format!(
        "%c = add i64 %j, {column} | %y = mul i64 %i, %w | %x = add i64 %y, %c \
         | %at = getelementptr double, ptr %p, i64 %x | %v = load double, ptr %at"
    ))
}

#[test]
fn an_element_within_its_row() {
    check(
        &loading("0"),
        "load double",
        expect![[r#"
                %p[%i][%j]

            An element of `[?][%w]`, with 8-byte elements.

            - `%j` stays in its dimension: `0 <= %j < %w`
        "#]],
    );
}

#[test]
fn an_element_that_may_leave_its_row() {
    check(
        &loading("1"),
        "load double",
        expect![[r#"
                %p[%i][%j + 1]

            An element of `[?][%w]`, with 8-byte elements.

            - `%j + 1` is not proved to stay in its dimension of `%w`
        "#]],
    );
}

#[test]
fn an_exact_quotient() {
    check(
        &function("%y = mul nsw i32 %a, 12 | %x = sdiv i32 %y, 4 | ret void"),
        "%x =",
        expect![[r#"
                %x = 3·%a

            `4` divides `%y` exactly.
        "#]],
    );
}

/// An unrolled loop, whose counter goes by `step` up to `%n` with its low bits masked.
fn unrolled(guard: &str, mask: &str, step: u8) -> String {
    let before = format!("%wide = zext i32 %n to i64 | %end = and i64 %wide, {mask} | {guard}");
    let counter = format!("%i = phi i64 [0, %entry], [%next, %loop] | %next = add i64 %i, {step}");
    looped(&before, &format!("{counter} | %more = icmp ne i64 %next, %end"))
}

fn count(text: &str) -> String {
    LLVM.hover(&text.replacen("loop:", "$0loop:", 1)).lines().next().unwrap().trim().to_owned()
}

#[test]
fn a_count_is_as_simple_as_the_guards_allow() {
    let guarded = unrolled("%go = icmp ugt i32 %n, 3", "4294967292", 4);
    check(
        &guarded,
        "loop:",
        expect![[r#"
            %loop: %n /u 4 iterations

        - the loop goes on only while `%next != %end` (line 11)
        - `%n >u 3`, by the branch to `%loop` (line 6)
    "#]],
    );
    check(
        &guarded,
        "%next =",
        expect![[r#"
            %next = {4,+,4}<nuw><nsw><%loop>

        `4·k + 4` on iteration k of `%loop`: `4, 8, 12, ...`. When the loop ends it is `4·(zext(%n) /u 4)`.
    "#]],
    );
    let rest = unrolled("%go = icmp ne i64 %end, 0", "3", 1);
    check(
        &rest,
        "loop:",
        expect![[r#"
                %loop: %n mod 4 iterations

            That is never more than 3.

            - the loop goes on only while `%next != %end` (line 11)
            - `%end != 0`, by the branch to `%loop` (line 6)
        "#]],
    );
}

#[test]
fn a_form_that_the_guards_do_not_prove_is_not_taken() {
    // With `%n` at 3 the counter goes all the way round.
    expect!["%loop: ((4·(zext(%n) /u 4) - 4) /u 4) + 1 iterations"].assert_eq(&count(&unrolled(
        "%go = icmp ugt i32 %n, 2",
        "4294967292",
        4,
    )));
    // The mask drops the top bit of `%n`, unless the guard has ruled it out.
    expect!["%loop: zext(trunc(%n /u 4 to i29)) iterations"].assert_eq(&count(&unrolled(
        "%go = icmp ugt i64 %end, 0",
        "2147483644",
        4,
    )));
    assert_eq!(
        count(&unrolled("%go = icmp sgt i32 %n, 3", "2147483644", 4)),
        "%loop: %n /u 4 iterations"
    );
}

#[test]
fn a_guard_inside_a_loop_does_not_simplify_a_recurrence() {
    let text = function(
        "%start = call i32 @llvm.smax.i32(i32 %n, i32 0) | br label %loop | loop: \
         | %i = phi i32 [%start, %entry], [%next, %loop], [%next, %then] | %next = add i32 %i, 1 \
         | %some = icmp sgt i32 %n, 0 | br i1 %some, label %then, label %loop \
         | then: | %x = add i32 %i, 2 | br label %loop",
    );
    assert!(LLVM.hover(&text.replace("%x =", "$0%x =")).contains("smax"));
    let before = text.replacen(
        "br label %loop",
        "%ok = icmp sgt i32 %n, 0\ncall void @llvm.assume(i1 %ok)\nbr label %loop",
        1,
    );
    assert!(LLVM.hover(&before.replace("%x =", "$0%x =")).contains("%x = {(2 + %n),+,1}"));
}

#[test]
fn a_guard_on_a_minimum_simplifies_the_count() {
    let count = |least: u8| {
        let before = format!(
            "%min = call i32 @llvm.umin.i32(i32 range(i32 0, 9999) %n, i32 %a) \
             | %end = and i32 %min, -4 | %go = icmp uge i32 %min, {least}"
        );
        let body = counter("0", "add i32 %i, 4") + " | %more = icmp ne i32 %next, %end";
        let text = looped(&before, &body);
        LLVM.hover(&text.replace("loop:", "$0loop:")).lines().next().unwrap().trim().to_owned()
    };
    assert_eq!(count(4), "%loop: umin(%a, %n) /u 4 iterations");
    assert_ne!(count(3), count(4));
}

#[test]
fn the_flag_of_a_limit_that_may_never_be_tested_shortens_no_count() {
    let hover = LLVM.hover(
        "define void @f(i32 noundef %n, i32 noundef %x) {
entry:
  %rest = sub nuw i32 %n, %x
  br label %loop
$0loop:
  %i = phi i32 [ 0, %entry ], [ %up, %step ]
  %below = icmp ult i32 %i, %n
  br i1 %below, label %also, label %end
also:
  %within = icmp ult i32 %i, %rest
  br i1 %within, label %step, label %end
step:
  %up = add i32 %i, 1
  br label %loop
end:
  ret void
}
",
    );
    assert!(hover.contains("umin(") && hover.contains("iterations"), "{hover}");
}
