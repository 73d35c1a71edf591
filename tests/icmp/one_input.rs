//! A compare of what is computed from one value with a constant.

use expect_test::expect;

use super::{folds, stays};

#[test]
fn an_invertible_operator_moves_to_the_constant() {
    folds(
        "i64 %x",
        "%a = mul i64 %x, 12345; %b = xor i64 %a, 77; %r = icmp eq i64 %b, 1000",
        expect!["%r = icmp eq i64 %x, 8624917520733214413"],
    );
    folds(
        "i32 %x",
        "%a = call i32 @llvm.bswap.i32(i32 %x); %r = icmp ne i32 %a, 1",
        expect!["%r = icmp ne i32 %x, 16777216"],
    );
    stays("i64 %x", "%a = mul i64 %x, 12345; %r = icmp ult i64 %a, 1000");
}

#[test]
fn a_monotone_operator_moves_the_threshold() {
    folds(
        "i128 %x",
        "%a = udiv i128 %x, 1000003; %r = icmp ugt i128 %a, 999",
        expect!["%r = icmp ugt i128 %x, 1000002999"],
    );
    folds(
        "i32 %x",
        "%a = sdiv i32 %x, -7; %r = icmp slt i32 %a, 5",
        expect!["%r = icmp sgt i32 %x, -35"],
    );
    folds(
        "i16 %x",
        "%a = call i16 @llvm.ctlz.i16(i16 %x, i1 false); %r = icmp ugt i16 %a, 3",
        expect!["%r = icmp ult i16 %x, 4096"],
    );
    folds(
        "i32 %x",
        "%a = shl i32 1, %x; %r = icmp ult i32 %a, 100",
        expect!["%r = icmp ult i32 %x, 7"],
    );
    folds(
        "i64 %x",
        "%a = sext i64 %x to i192; %r = icmp sgt i192 %a, -5",
        expect!["%r = icmp sgt i64 %x, -5"],
    );
    stays("i32 %x", "%a = urem i32 %x, 7; %r = icmp ult i32 %a, 5");
}

#[test]
fn a_flag_leaves_out_the_inputs_that_break_it() {
    folds(
        "i32 %x",
        "%a = add nsw i32 %x, 5; %r = icmp slt i32 %a, 10",
        expect!["%r = icmp slt i32 %x, 5"],
    );
    stays("i32 %x", "%a = add i32 %x, 5; %r = icmp slt i32 %a, 10");
    folds(
        "i32 %x",
        "%a = lshr exact i32 %x, 4; %r = icmp eq i32 %a, 3",
        expect!["%r = icmp eq i32 %x, 48"],
    );
    stays("i32 %x", "%a = lshr i32 %x, 4; %r = icmp eq i32 %a, 3");
    folds(
        "i32 %x",
        "%a = trunc nuw i32 %x to i8; %r = icmp eq i8 %a, 3",
        expect!["%r = icmp eq i32 %x, 3"],
    );
    stays("i32 %x", "%a = trunc i32 %x to i8; %r = icmp eq i8 %a, 3");
}

#[test]
fn a_set_becomes_a_range_test_or_a_mask_test() {
    folds(
        "i32 %x",
        "%a = add i32 %x, 3; %b = udiv i32 %a, 10; %r = icmp eq i32 %b, 4",
        expect!["%r.add = add i32 %x, -37; %r = icmp ult i32 %r.add, 10"],
    );
    folds(
        "i32 %x",
        "%a = lshr i32 %x, 12; %b = and i32 %a, 15; %r = icmp eq i32 %b, 5",
        expect!["%r.and = and i32 %x, 61440; %r = icmp eq i32 %r.and, 20480"],
    );
    stays("i32 %x", "%a = mul i32 %x, 3; %b = and i32 %a, 240; %r = icmp eq i32 %b, 80");
}

#[test]
fn a_set_may_be_one_of_an_inner_value() {
    folds(
        "i32 %x, i32 %y",
        "%q = udiv i32 %x, %y; %a = xor i32 %q, 9; %r = icmp eq i32 %a, 1",
        expect!["%q = udiv i32 %x, %y; %r = icmp eq i32 %q, 8"],
    );
}

#[test]
fn a_fact_leaves_out_the_inputs_that_cannot_occur() {
    folds(
        "i32 range(i32 0, 200) %x",
        "%a = trunc i32 %x to i8; %r = icmp ugt i8 %a, 3",
        expect!["%r = icmp ugt i32 %x, 3"],
    );
    stays("i32 range(i32 0, 300) %x", "%a = trunc i32 %x to i8; %r = icmp ugt i8 %a, 3");
}

#[test]
fn a_compare_is_not_just_written_another_way() {
    stays("i8 %x", "%r = icmp ule i8 %x, 0");
    stays("i8 %x", "%a = sub i8 %x, 3; %r = icmp ule i8 %a, 7");
}
