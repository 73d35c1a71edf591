//! Logic over compares, and selects on them.

use expect_test::expect;

use super::{folds, stays};

#[test]
fn tests_of_unrelated_values_do_not_become_an_order_between_them() {
    stays("i1 %c, i64 %n", "%none = icmp eq i64 %n, 0; %r = or i1 %c, %none");
    stays(
        "i8 %x, i32 %y",
        "%a = and i8 %x, 32; %b = icmp ne i8 %a, 0; %c = and i32 %y, 16711680; %d = icmp eq i32 %c, 0; %r = and i1 %d, %b",
    );
    folds(
        "i8 %x, i16 %y",
        "%a = zext i8 %x to i32; %b = zext i16 %y to i32; %r = icmp ult i32 %a, %b",
        expect!["%r.zext = zext i8 %x to i16; %r = icmp ult i16 %r.zext, %y"],
    );
}

#[test]
fn compares_of_the_same_operands_merge() {
    folds(
        "i8 %x, i8 %y",
        "%a = icmp eq i8 %x, %y; %b = icmp ult i8 %x, %y; %r = or i1 %a, %b",
        expect!["%r = icmp ule i8 %x, %y"],
    );
    folds(
        "i8 %x, i8 %y",
        "%a = icmp sle i8 %x, %y; %b = icmp slt i8 %x, %y; %r = xor i1 %a, %b",
        expect!["%r = icmp eq i8 %x, %y"],
    );
    folds(
        "i8 %x, i8 %y",
        "%a = icmp ult i8 %x, %y; %r = xor i1 %a, true",
        expect!["%r = icmp uge i8 %x, %y"],
    );
    stays("i8 %x, i8 %y", "%a = icmp slt i8 %x, %y; %b = icmp ult i8 %x, %y; %r = and i1 %a, %b");
}

#[test]
fn bounds_merge_into_a_range_test() {
    folds(
        "i32 %x",
        "%a = icmp sge i32 %x, 48; %b = icmp sle i32 %x, 57; %r = select i1 %a, i1 %b, i1 false",
        expect!["%r.add = add i32 %x, -48; %r = icmp ult i32 %r.add, 10"],
    );
    folds(
        "i32 %x",
        "%a = icmp eq i32 %x, 13; %b = icmp eq i32 %x, 29; %r = or i1 %a, %b",
        expect!["%r.and = and i32 %x, -17; %r = icmp eq i32 %r.and, 13"],
    );
    stays("i32 %x", "%a = icmp eq i32 %x, 13; %b = icmp eq i32 %x, 30; %r = or i1 %a, %b");
}

#[test]
fn an_implied_compare_goes() {
    folds(
        "i8 %x, i8 %y",
        "%a = icmp ult i8 %y, %x; %b = icmp ne i8 %x, 0; %r = and i1 %a, %b",
        expect!["%a = icmp ult i8 %y, %x; ret i1 %a"],
    );
    folds(
        "i8 %x, i8 %y",
        "%a = icmp ule i8 %x, %y; %b = icmp ne i8 %x, 0; %r = or i1 %a, %b",
        expect!["ret i1 true"],
    );
    stays("i8 %x, i8 %y", "%a = icmp ule i8 %y, %x; %b = icmp ne i8 %x, 0; %r = and i1 %a, %b");
}

#[test]
fn compares_merge_across_another_condition() {
    folds(
        "i32 %x, i1 %c",
        "%a = icmp sgt i32 %x, -1; %b = icmp slt i32 %x, 128; %l = and i1 %a, %c; %r = and i1 %l, %b",
        expect!["%r.cmp = icmp ult i32 %x, 128; %r = and i1 %c, %r.cmp"],
    );
    folds(
        "i8 %a, i8 %b, i8 %c, i8 %d",
        "%x = xor i8 %a, %b; %y = xor i8 %c, %d; %o = or i8 %x, %y; %r = icmp eq i8 %o, 0",
        expect![
            "%r.cmp = icmp eq i8 %c, %d; %r.cmp1 = icmp eq i8 %a, %b; %r = and i1 %r.cmp, %r.cmp1"
        ],
    );
}

#[test]
fn a_select_keeps_poison_out() {
    folds(
        "i32 %x, i32 %y",
        "%a = icmp eq i32 %x, 0; %b = icmp eq i32 %y, 0; %r = and i1 %a, %b",
        expect!["%r.or = or i32 %x, %y; %r = icmp eq i32 %r.or, 0"],
    );
    stays(
        "i32 %x, i32 %y",
        "%a = icmp eq i32 %x, 0; %b = icmp eq i32 %y, 0; %r = select i1 %a, i1 %b, i1 false",
    );
    folds(
        "i32 %x, i32 noundef %y",
        "%a = icmp eq i32 %x, 0; %b = icmp eq i32 %y, 0; %r = select i1 %a, i1 %b, i1 false",
        expect!["%r.or = or i32 %x, %y; %r = icmp eq i32 %r.or, 0"],
    );
}

#[test]
fn a_select_becomes_an_intrinsic() {
    folds(
        "i32 %x, i32 %y -> i32",
        "%c = icmp sgt i32 %x, %y; %r = select i1 %c, i32 %y, i32 %x",
        expect!["%r = call i32 @llvm.smin.i32(i32 %x, i32 %y)"],
    );
    folds(
        "i32 %x -> i32",
        "%c = icmp ult i32 %x, 8; %r = select i1 %c, i32 7, i32 %x",
        expect!["%r = call i32 @llvm.umax.i32(i32 %x, i32 7)"],
    );
    stays("i32 %x -> i32", "%c = icmp ult i32 %x, 9; %r = select i1 %c, i32 7, i32 %x");
    folds(
        "i32 %x -> i32",
        "%n = sub i32 0, %x; %c = icmp slt i32 %x, 0; %r = select i1 %c, i32 %n, i32 %x",
        expect!["%r = call i32 @llvm.abs.i32(i32 %x, i1 false)"],
    );
    folds(
        "i32 %x, i32 %y -> i32",
        "%d = sub i32 %x, %y; %c = icmp ugt i32 %x, %y; %r = select i1 %c, i32 %d, i32 0",
        expect!["%r = call i32 @llvm.usub.sat.i32(i32 %x, i32 %y)"],
    );
}

#[test]
fn a_select_may_need_a_fact() {
    folds(
        "i8 %i, i8 range(i8 1, 0) %n -> i8",
        "%l = add i8 %n, -1; %c = icmp uge i8 %i, %n; %r = select i1 %c, i8 %l, i8 %i",
        expect!["%l = add i8 %n, -1; %r = call i8 @llvm.umin.i8(i8 %i, i8 %l)"],
    );
    stays(
        "i8 %i, i8 %n -> i8",
        "%l = add i8 %n, -1; %c = icmp uge i8 %i, %n; %r = select i1 %c, i8 %l, i8 %i",
    );
}

#[test]
fn a_three_way_compare_loses_a_common_addend() {
    folds(
        "i8 %a, i8 %b, i8 %k -> i8",
        "%p = add nuw i8 %a, %k; %q = add nuw i8 %b, %k; %r = call i8 @llvm.ucmp.i8.i8(i8 %p, i8 %q)",
        expect!["%r = call i8 @llvm.ucmp.i8.i8(i8 %a, i8 %b)"],
    );
    stays(
        "i8 %a, i8 %b, i8 %k -> i8",
        "%p = add nsw i8 %a, %k; %q = add nsw i8 %b, %k; %r = call i8 @llvm.ucmp.i8.i8(i8 %p, i8 %q)",
    );
}
