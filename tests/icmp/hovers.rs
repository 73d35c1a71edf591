//! What a hover on a compare says.

use expect_test::{Expect, expect};

use super::function;
use super::support::{LLVM, run};

/// The hover on the definition of `%r`, up to what is said of every value.
#[track_caller]
fn check(parameters: &str, body: &str, expected: Expect) {
    let hover = LLVM.hover(&function(parameters, &body.replace("%r =", "%$0r =")));
    let is_general = |part: &&str| part.contains("has type");
    let parts: Vec<&str> =
        hover.trim_end().split("\n\n").take_while(|it| !is_general(it)).collect();
    expected.assert_eq(&(parts.join("\n\n") + "\n"));
}

#[test]
fn a_simpler_form_comes_first_and_then_its_identity() {
    check(
        "i8 %y",
        "%l = icmp sgt i8 %y, 2; %h = icmp slt i8 %y, 11; %r = and i1 %l, %h",
        expect![[r#"
                %r.add = add i8 %y, -3
                %r = icmp ult i8 %r.add, 8

            `%y >s 2 && %y <s 11` is `%y - 3 <u 8` for every input: one instruction fewer. It holds exactly when `%y in [3, 10]`.
        "#]],
    );
    check(
        "i8 %x, i8 %y -> i8",
        "%c = icmp ult i8 %x, %y; %r = select i1 %c, i8 %x, i8 %y",
        expect![[r#"
                %r = call i8 @llvm.umin.i8(i8 %x, i8 %y)

            `%x <u %y ? %x : %y` is `umin(%x, %y)` for every input: one instruction fewer.
        "#]],
    );
}

#[test]
fn a_simpler_form_names_the_flag_that_it_rests_on() {
    check(
        "i8 %x",
        "%a = add nuw nsw i8 %x, 5; %b = xor i8 %a, -1; %r = icmp ult i8 %b, -10",
        expect![[r#"
                %r = icmp ugt i8 %x, 4

            `~(%x + 5) <u -10` is `%x >u 4` wherever it is not poison: 2 instructions fewer.

            - `%a` is `nuw`; without that, this would not follow (line 2)
        "#]],
    );
    check(
        "ptr %p, i64 %i",
        "%g = getelementptr inbounds i32, ptr %p, i64 %i; %r = icmp ult ptr %g, %p",
        expect![[r#"
                %r = icmp slt i64 %i, 0

            `%g <u %p` is `%i <s 0` wherever it is not poison: one instruction fewer.

            - `%g` is `inbounds`; without that, this would not follow (line 2)
        "#]],
    );
}

#[test]
fn a_simpler_form_names_the_fact_that_it_rests_on() {
    check(
        "i32 %w",
        "%c = icmp ult i32 %w, 200; call void @llvm.assume(i1 %c); %t = trunc i32 %w to i8; %r = icmp ugt i8 %t, 3",
        expect![[r#"
                %r = icmp ugt i32 %w, 3

            `trunc(%w to i8) >u 3` is `%w >u 3` here: one instruction fewer.

            - `%w <u 200`, by `@llvm.assume` (line 3)
        "#]],
    );
}

#[test]
fn a_compare_that_stays_says_exactly_when_it_holds() {
    check(
        "i8 %x",
        "%a = add i8 %x, -3; %r = icmp ult i8 %a, 8",
        expect![[r#"
            `%r` holds exactly when `%x in [3, 10]`.
        "#]],
    );
    check(
        "i8 %x",
        "%a = add i8 %x, 3; %r = icmp ugt i8 %a, 8",
        expect![[r#"
            `%r` holds exactly when `%x not in [-3, 5]`.
        "#]],
    );
    check(
        "i32 %x",
        "%a = and i32 %x, 240; %r = icmp eq i32 %a, 48",
        expect![[r#"
            `%r` holds exactly when `(%x & 0xf0) == 0x30`.

            `samesign` holds, and is not written.
        "#]],
    );
    check(
        "i8 %x",
        "%r = icmp sle i8 %x, 8",
        expect![[r#"
            `%r` holds exactly when `%x in [-128, 8]`.
        "#]],
    );
    check(
        "<2 x i8> %x -> <2 x i1>",
        "%r = icmp ult <2 x i8> %x, <i8 8, i8 9>",
        expect![[r#"
            Lane 0 of `%r` holds exactly when `%x in [0, 7]`.
        "#]],
    );
}

#[test]
fn otherwise_it_gives_an_input_for_each_outcome() {
    check(
        "i8 %x, i8 %y",
        "%r = icmp slt i8 %x, %y",
        expect![[r#"
            %r = true  ; at %x = 0, %y = 1
            %r = false ; at %x = 0, %y = 0

        `%r` can be either.
    "#]],
    );
    check(
        "ptr %p, ptr %q",
        "%r = icmp ult ptr %p, %q",
        expect![[r#"
            %r = true  ; at %p = null, %q = 0x1
            %r = false ; at %p = null, %q = null

        `%r` can be either.
    "#]],
    );
}

#[test]
fn failing_that_it_says_that_the_prover_gave_up() {
    // Only the two prime factors of the constant make it true.
    let body = "%a = zext i64 %x to i128; %b = zext i64 %y to i128; %m = mul i128 %a, %b; \
                %r = icmp eq i128 %m, 340282366920938460843936948965011886881";
    let text = function("i64 %x, i64 %y", body);
    let output = run(&["explain", "--budget", "1", "--language", "llvm", "--", "-:5:4"], &text);
    let hover = String::from_utf8(output.stdout).unwrap();
    assert!(hover.contains("The prover gave up on `%r`"), "{hover}");
    check(
        "i300 %x, i300 %y",
        "%r = icmp slt i300 %x, %y",
        expect![[r#"
        The prover gave up on `%r`: the question is outside what it decides.
    "#]],
    );
}
