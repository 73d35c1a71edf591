use expect_test::{Expect, expect};

use crate::accesses::nest;
use crate::support::LLVM;
use crate::{counter, function, looped};

/// With the cursor where `place` first occurs. What other analyses add at the end is left out.
fn check(text: &str, place: &str, expected: Expect) {
    let hover = LLVM.hover(&text.replacen(place, &format!("$0{place}"), 1));
    let others = [" in [", "has type", "reached from"];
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

            The loop takes its back edge `(-1 + %n)` times, and never more than 2147483646.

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

            The loop takes its back edge `(-1 + %n)` times.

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

            The loop takes its back edge `(0 smax %w)` times, and never more than 9223372036854775807. The header runs once more than that.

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
            `%loop` is the header of a loop. Its trip count is not known.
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

            `%w·k1 + k2` on iteration k1 of `%rows`, k2 of `%columns`; with k1 = 0: `0, 1, 2, ...`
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
                %last = (-3 + (4 * %n))

            `4·%n - 3`: the value of `{1,+,4}<%loop>` on exit from `%loop`.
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
                %x = (3 * %a)

            `4` divides `%y` exactly: the quotient is `3·%a`.
        "#]],
    );
}
