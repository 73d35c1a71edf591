//! Folds that look right and are not.

use expect_test::expect;

use super::{folds, stays};

#[test]
fn samesign_is_not_carried_over() {
    folds(
        "i8 %x",
        "%g = icmp sgt i8 %x, 3; %e = icmp samesign eq i8 %x, 9; %r = select i1 %g, i1 %e, i1 false",
        expect!["%r = icmp eq i8 %x, 9"],
    );
    folds(
        "i8 %x",
        "%h = lshr i8 %x, 6; %r = icmp samesign ne i8 %h, 0",
        expect!["%r = icmp ugt i8 %x, 63"],
    );
}

#[test]
fn a_shift_into_the_sign_bit_keeps_its_meaning() {
    folds(
        "i8 %x",
        "%s = shl nsw i8 %x, 7; %r = icmp slt i8 %s, 0",
        expect!["%r = icmp eq i8 %x, -1"],
    );
}

#[test]
fn a_value_that_may_be_undef_is_not_used_in_new_ways() {
    folds(
        "i8 noundef %x, i8 %y",
        "%m = mul nsw i8 %x, %x; %z = zext i8 %m to i16; %s = sext i8 %y to i16; %r = icmp slt i16 %s, %z",
        expect!["%m = mul nsw i8 %x, %x; %r = icmp slt i8 %y, %m"],
    );
    stays(
        "i8 %x, i8 %y",
        "%m = mul nsw i8 %x, %x; %z = zext i8 %m to i16; %s = sext i8 %y to i16; %r = icmp slt i16 %s, %z",
    );
}

#[test]
fn an_undef_arm_is_not_exposed() {
    stays(
        "i1 %c, i1 %d, i8 %y",
        "%z = zext i1 %d to i8; %v = select i1 %c, i8 %z, i8 undef; %m = call i8 @llvm.umin.i8(i8 %v, i8 1); %r = icmp ugt i8 %y, %m",
    );
}

#[test]
fn addresses_without_flags_wrap() {
    stays(
        "ptr %p, ptr %q",
        "%a = getelementptr i8, ptr %p, i64 16; %b = getelementptr i8, ptr %q, i64 16; %r = icmp ugt ptr %a, %b",
    );
}
