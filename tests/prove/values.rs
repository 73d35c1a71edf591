//! Poison, `undef`, undefined behaviour and control flow.

use crate::{expect, expect_one_way, expect_unknown, pair};

#[test]
fn a_flag_may_go_but_not_come() {
    let [flagged, plain] = ["%r = add nsw i8 %x, 1; ret i8 %r", "%r = add i8 %x, 1; ret i8 %r"];
    expect_one_way("i8 @f(i8 %x)", flagged, plain);
    assert_eq!(expect("refuted", &pair("i8 @f(i8 %x)", plain, flagged))["inputs"]["%x"], "127");
}

#[test]
fn a_select_hides_poison() {
    let and = "%r = and i1 %a, %b; ret i1 %r";
    expect_one_way("i1 @f(i1 %a, i1 %b)", and, "%r = select i1 %a, i1 %b, i1 false; ret i1 %r");
}

#[test]
fn a_second_use_matters_only_if_the_argument_may_be_undef() {
    let [twice, once] = ["%r = add i8 %x, %x; ret i8 %r", "%r = shl i8 %x, 1; ret i8 %r"];
    expect_one_way("i8 @f(i8 %x)", twice, once);
    expect("proved", &pair("i8 @f(i8 noundef %x)", once, twice));
}

#[test]
fn poison_is_refined_by_undef_then_by_a_frozen_value_then_by_a_number() {
    let steps = ["ret i8 poison", "ret i8 undef", "%r = freeze i8 undef; ret i8 %r", "ret i8 7"];
    steps.windows(2).for_each(|step| expect_one_way("i8 @f()", step[0], step[1]));
}

#[test]
fn a_division_may_not_leave_its_guard() {
    let guard = "e: %z = icmp eq i8 %y, 0; br i1 %z, label %j, label %d";
    let join = "br label %j; j: %r = phi i8 [0, %e], [%q, %d]; ret i8 %r";
    let guarded = format!("{guard}; d: %q = udiv i8 %x, %y; {join}");
    let hoisted = "%q = udiv i8 %x, %y; ret i8 %q";
    expect_one_way("i8 @f(i8 %x, i8 noundef %y)", hoisted, &guarded);
}

#[test]
fn a_branch_on_poison_is_undefined() {
    let branch = "br i1 %c, label %a, label %b; a: ret i8 1; b: ret i8 2";
    expect_one_way("i8 @f(i1 %c)", branch, "%r = select i1 %c, i8 1, i8 2; ret i8 %r");
}

#[test]
fn assumptions_and_unreachable_cases_are_facts() {
    let assume = "%c = icmp ult i8 %x, 2; call void @llvm.assume(i1 %c); ret i8 %x";
    let switch =
        "switch i8 %x, label %u [i8 0, label %a i8 1, label %a]; u: unreachable; a: ret i8 %x";
    for source in [assume, switch] {
        expect_one_way("i8 @f(i8 %x)", source, "%r = and i8 %x, 1; ret i8 %r");
    }
}

#[test]
fn lanes_and_fields_keep_their_places() {
    let cast = "%w = bitcast <2 x i8> %v to i16; %r = trunc i16 %w to i8; ret i8 %r";
    let text = pair("i8 @f(<2 x i8> %v)", cast, "%r = extractelement <2 x i8> %v, i1 0; ret i8 %r");
    expect("proved", &text);
    expect("refuted", &format!("target datalayout = \"E\"\n{text}"));
    let checked = "%p = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 9); %r = extractvalue {i8, i1} %p, 1; ret i1 %r";
    expect("proved", &pair("i1 @f(i8 %x)", checked, "%r = icmp ugt i8 %x, 246; ret i1 %r"));
    expect("refuted", &pair("i1 @f(i8 %x)", checked, "%r = icmp ugt i8 %x, 245; ret i1 %r"));
}

#[test]
fn floating_point_is_only_matched() {
    let body = |int: &str, float: &str| {
        format!("%i = {int}; %g = sitofp i8 %i to float; %r = {float} float %g, %y; ret float %r")
    };
    let (header, source) = ("float @f(i8 noundef %x, float %y)", body("mul i8 %x, 2", "fadd"));
    expect("proved", &pair(header, &source, &body("shl i8 %x, 1", "fadd")));
    expect_unknown("floating-point", &pair(header, &source, &body("shl i8 %x, 2", "fadd")));
    expect_unknown("floating-point", &pair(header, &source, &body("shl i8 %x, 1", "fadd nnan")));
}

#[test]
fn a_source_that_anything_refines_is_pointed_out() {
    let reason =
        |source| expect("proved", &pair("i8 @f(i8 %x)", source, "ret i8 %x"))["reason"].to_string();
    assert!(reason("%r = udiv i8 %x, 0; ret i8 %r").contains("always has undefined behaviour"));
    assert!(reason("%r = shl i8 %x, 8; ret i8 %r").contains("always returns poison"));
    assert_eq!(reason("ret i8 %x"), "null");
}

#[test]
fn each_lane_of_a_splat_is_a_use() {
    let first = "%v = insertelement <2 x i8> poison, i8 %x, i8 0";
    let splat = format!(
        "{first}; %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer; ret <2 x i8> %r"
    );
    let inserts = format!("{first}; %r = insertelement <2 x i8> %v, i8 %x, i8 1; ret <2 x i8> %r");
    expect("proved", &pair("<2 x i8> @f(i8 %x)", &splat, &inserts));
    expect("proved", &pair("<2 x i8> @f(i8 %x)", &inserts, &splat));
}

#[test]
fn an_exact_division_is_a_shift_unless_its_divisor_is_negative() {
    let text = |divisor, amount| {
        let source = format!("%r = sdiv exact i64 %x, {divisor}; ret i64 %r");
        pair("i64 @f(i64 %x)", &source, &format!("%r = ashr exact i64 %x, {amount}; ret i64 %r"))
    };
    expect("proved", &text(16, 4));
    expect("refuted", &text(16, 3));
    expect("refuted", &text(i64::MIN, 63));
}
