//! Loops are proved for every iteration, or not at all.

use crate::{expect, expect_unknown, pair};

/// A loop that passes `%v` to a call on each iteration.
fn counting(start: &str, value: &str) -> String {
    format!(
        "entry: br label %loop; loop: %i = phi i32 [{start}, %entry], [%next, %loop]; %v = {value};
        call void @use(i32 %v); %next = add i32 %i, 1; %more = icmp ult i32 %next, %n;
        br i1 %more, label %loop, label %done; done: ret i32 %i"
    )
}

fn text(source: &str, target: &str) -> String {
    pair("i32 @f(i32 noundef %n)", source, target) + "declare void @use(i32)\n"
}

#[test]
fn a_body_that_is_the_same_on_every_iteration_is_proved() {
    expect("proved", &text(&counting("0", "urem i32 %i, 8"), &counting("0", "and i32 %i, 7")));
}

#[test]
fn a_run_finds_another_start_or_a_later_difference() {
    let source = counting("0", "urem i32 %i, 8");
    expect("refuted", &text(&source, &counting("8", "and i32 %i, 7")));
    expect("refuted", &text(&source, &counting("0", "and i32 %i, 15")));
}

#[test]
fn a_difference_past_any_run_is_not_proved_away() {
    expect(
        "unknown",
        &text(&counting("0", "or i32 %i, 0"), &counting("0", "and i32 %i, 16777215")),
    );
}

#[test]
fn a_phi_may_be_undef() {
    let invariant = |value| {
        counting("undef", value).replace("[%next,", "[%i,").replace("add i32 %i, 1", "add i32 0, 1")
    };
    let (twice, once) = (invariant("add i32 %i, %i"), invariant("shl i32 %i, 1"));
    expect("proved", &text(&twice, &once));
    expect("refuted", &text(&once, &twice));
}

#[test]
fn a_loop_may_not_vanish_or_promise_to_end() {
    let endless = "br label %loop; loop: br label %loop";
    expect_unknown("do not correspond", &text(endless, "ret i32 0"));
    let nodes = "!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.mustprogress\"}\n";
    expect_unknown("!llvm.loop", &(text(endless, &format!("{endless}, !llvm.loop !0")) + nodes));
}

#[test]
fn an_operation_on_floats_may_leave_a_loop_but_not_enter_it() {
    let (add, rest) = (
        "%y = fadd float %x, 1.0",
        "%c = call i1 @more(float %y); br i1 %c, label %loop, label %end; end: ret void",
    );
    let (outside, inside) = (
        format!("{add}; br label %loop; loop: {rest}"),
        format!("br label %loop; loop: {add}; {rest}"),
    );
    let text = |source, target| {
        pair("void @f(float noundef %x)", source, target) + "declare i1 @more(float)\n"
    };
    expect("proved", &text(&inside, &outside));
    expect("unknown", &text(&outside, &inside));
}

#[test]
fn a_counter_is_not_negative_only_if_it_cannot_wrap() {
    let counter = |start, flag: &str, extend: &str| {
        counting(start, &format!("{extend} i32 %i, 31"))
            .replace("add i32", &format!("add {flag} i32"))
    };
    let both = |start, flag| text(&counter(start, flag, "ashr"), &counter(start, flag, "lshr"));
    expect("proved", &both("0", "nsw"));
    expect("refuted", &both("-1", "nsw"));
    expect("unknown", &both("0", ""));
}

#[test]
fn a_counterexample_is_small_and_names_the_round_in_which_the_sides_part() {
    let text = text(&counting("0", "urem i32 %i, 8"), &counting("0", "and i32 %i, 15"));
    let bound: i64 = expect("refuted", &text)["inputs"]["%n"].as_str().unwrap().parse().unwrap();
    assert!(bound.abs() <= 16, "{bound}");
    let output = crate::support::run(&["prove", "--language", "llvm", "-"], &text).stdout;
    let output = String::from_utf8(output).unwrap();
    assert!(output.contains("in round 9, %v is 0 in the source and 8 in the target"), "{output}");
}

#[test]
fn a_counter_that_is_not_negative_in_the_target_may_be_in_the_source() {
    let body = |start: i32| {
        format!(
            "entry: br label %loop; loop: %i = phi i32 [{start}, %entry], [%next, %loop];
            %next = add nsw i32 %i, 1; %more = icmp samesign ult i32 %i, -1;
            br i1 %more, label %loop, label %done; done: ret i32 %i"
        )
    };
    expect("refuted", &text(&body(-3), &body(0).replace("samesign ult", "slt")));
}

#[test]
fn the_lanes_of_a_phi_may_share_one_undef() {
    let text = |start: &str| {
        let body = |result: &str| {
            format!(
                "entry: %u = zext i8 undef to i16; %w = mul i16 %u, 257; %v = {start};
                br label %loop; loop: %p = phi <2 x i8> [%v, %entry], [%p, %loop];
                %c = call i1 @more(); br i1 %c, label %loop, label %done;
                done: %s = shufflevector <2 x i8> %p, <2 x i8> %p, <2 x i32> <i32 0, i32 3>;
                ret <2 x i8> {result}"
            )
        };
        pair("<2 x i8> @f()", &body("%p"), &body("%s")) + "declare i1 @more()\n"
    };
    expect("proved", &text("add <2 x i8> undef, splat (i8 1)"));
    assert_ne!(crate::verdicts(&text("bitcast i16 %w to <2 x i8>"))[0]["verdict"], "proved");
}
