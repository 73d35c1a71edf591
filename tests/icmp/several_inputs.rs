//! Compares of two or more values.

use expect_test::expect;

use super::{folds, stays};

#[test]
fn a_common_operand_cancels() {
    folds(
        "i64 %x, i64 %y, i64 %z",
        "%a = add nsw i64 %x, %z; %b = add nsw i64 %y, %z; %r = icmp slt i64 %a, %b",
        expect!["%r = icmp slt i64 %x, %y"],
    );
    stays(
        "i64 %x, i64 %y, i64 %z",
        "%a = add nsw i64 %x, %z; %b = add i64 %y, %z; %r = icmp slt i64 %a, %b",
    );
    folds(
        "i32 %x, i32 %y",
        "%a = mul i32 %x, 12345; %b = mul i32 %y, 12345; %r = icmp eq i32 %a, %b",
        expect!["%r = icmp eq i32 %x, %y"],
    );
    folds(
        "i8 %b, i8 %k",
        "%a = add nuw i8 %b, %k; %e = add nuw i8 %a, 2; %l = add nuw i8 %b, 20; %r = icmp ule i8 %e, %l",
        expect!["%r = icmp ult i8 %k, 19"],
    );
}

#[test]
fn constants_on_both_sides_merge() {
    folds(
        "i8 %x, i8 %y",
        "%a = add i8 %x, 37; %b = add i8 %y, 35; %r = icmp eq i8 %a, %b",
        expect!["%r.sub = sub i8 %x, %y; %r = icmp eq i8 %r.sub, -2"],
    );
    stays("i8 %x, i8 %y", "%a = add i8 %x, 37; %b = add i8 %y, 35; %r = icmp ult i8 %a, %b");
}

#[test]
fn extensions_narrow() {
    folds(
        "i8 %x, i8 %y",
        "%a = zext i8 %x to i32; %b = zext i8 %y to i32; %r = icmp slt i32 %a, %b",
        expect!["%r = icmp ult i8 %x, %y"],
    );
    folds(
        "i8 %x, i16 %y",
        "%a = sext i8 %x to i32; %b = sext i16 %y to i32; %r = icmp sge i32 %a, %b",
        expect!["%r.sext = sext i8 %x to i16; %r = icmp sge i16 %r.sext, %y"],
    );
    stays(
        "i8 %x, i8 %y",
        "%a = zext i8 %x to i32; %b = sext i8 %y to i32; %r = icmp slt i32 %a, %b",
    );
}

#[test]
fn intrinsics_are_seen_through() {
    folds(
        "i32 %x, i32 %y",
        "%a = call i32 @llvm.smin.i32(i32 %x, i32 %y); %r = icmp eq i32 %a, %x",
        expect!["%r = icmp sle i32 %x, %y"],
    );
    folds(
        "i32 %x, i32 %y",
        "%a = call i32 @llvm.usub.sat.i32(i32 %x, i32 %y); %r = icmp eq i32 %a, 0",
        expect!["%r = icmp ule i32 %x, %y"],
    );
    folds(
        "i32 %x, i32 %y",
        "%a = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y); %r = icmp sgt i8 %a, -1",
        expect!["%r = icmp sge i32 %x, %y"],
    );
    folds(
        "i32 %x, i32 %n",
        "%a = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %n); %r = icmp eq i32 %a, -1",
        expect!["%r = icmp eq i32 %x, -1"],
    );
    stays(
        "i32 %x, i32 %n",
        "%a = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %n); %r = icmp eq i32 %a, 1",
    );
    folds(
        "i32 %x, i32 %y",
        "%p = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %x, i32 %y); %a = extractvalue { i32, i1 } %p, 0; %r = icmp eq i32 %a, 0",
        expect!["%r = icmp eq i32 %x, %y"],
    );
}

#[test]
fn a_division_by_a_variable_is_seen_through() {
    folds(
        "i64 %x, i64 %y",
        "%a = udiv i64 %x, %y; %r = icmp eq i64 %a, 0",
        expect!["%r = icmp ult i64 %x, %y"],
    );
    stays("i64 %x, i64 %y", "%a = sdiv i64 %x, %y; %r = icmp eq i64 %a, 0");
}

#[test]
fn new_operators_are_found() {
    folds(
        "i32 %x",
        "%a = add i32 %x, -1; %b = and i32 %a, %x; %r = icmp eq i32 %b, 0",
        expect!["%r.ctpop = call i32 @llvm.ctpop.i32(i32 %x); %r = icmp ult i32 %r.ctpop, 2"],
    );
    folds(
        "i32 %x, i32 %y, i32 %m",
        "%a = and i32 %x, %m; %b = and i32 %y, %m; %c = xor i32 %a, %b; %r = icmp eq i32 %c, 0",
        expect!["%a = and i32 %x, %m; %b = and i32 %y, %m; %r = icmp eq i32 %a, %b"],
    );
    folds(
        "i8 %x, i8 %n",
        "%a = shl i8 -1, %n; %b = xor i8 %a, -1; %r = icmp uge i8 %b, %x",
        expect!["%r.lshr = lshr i8 %x, %n; %r = icmp eq i8 %r.lshr, 0"],
    );
}

#[test]
fn an_overflow_check_becomes_the_intrinsic() {
    folds(
        "i8 %x, i8 %y",
        "%m = mul i8 %x, %y; %q = udiv i8 %m, %x; %r = icmp ne i8 %q, %y",
        expect![
            "%r.checked = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 %y); %r = extractvalue { i8, i1 } %r.checked, 1"
        ],
    );
    let product = "%a = zext i32 %x to i64; %b = zext i32 %y to i64; %m = mul i64 %a, %b";
    folds(
        "i32 %x, i32 %y",
        &format!("{product}; %r = icmp ugt i64 %m, 4294967295"),
        expect![
            "%r.checked = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 %y); %r = extractvalue { i32, i1 } %r.checked, 1"
        ],
    );
    stays("i32 %x, i32 %y", &format!("{product}; %r = icmp ugt i64 %m, 4294967294"));
}

#[test]
fn a_choice_among_constants_becomes_its_condition() {
    folds(
        "i1 %c",
        "%a = select i1 %c, i32 4, i32 9; %r = icmp ult i32 %a, 5",
        expect!["ret i1 %c"],
    );
    folds(
        "i1 %c",
        "br i1 %c, label %t, label %j; t:; br label %j; j:; %a = phi i32 [ 1, %t ], [ 2, %0 ]; %r = icmp eq i32 %a, 2",
        expect!["br i1 %c, label %t, label %j; t:; br label %j; j:; %r = xor i1 %c, true"],
    );
    folds(
        "i1 %a, i1 %b",
        "%h = select i1 %a, i8 16, i8 0; %l = zext i1 %b to i8; %o = or disjoint i8 %h, %l; %r = icmp eq i8 %o, 17",
        expect!["%r = and i1 %a, %b"],
    );
}

#[test]
fn arithmetic_that_only_a_compare_uses_merges() {
    folds(
        "i32 %x, i32 %y, i32 %z",
        "%a = add i32 %x, 3; %b = add i32 %a, 4; %c = mul i32 %b, %y; %r = icmp ult i32 %c, %z",
        expect!["%b = add i32 %x, 7; %c = mul i32 %b, %y; %r = icmp ult i32 %c, %z"],
    );
    stays("i32 %x -> i32", "%a = add i32 %x, 3; %r = add i32 %a, 4");
}

#[test]
fn an_operand_with_other_users_stays() {
    folds(
        "i8 %x, ptr %p",
        "%a = xor i8 %x, 5; store i8 %a, ptr %p; %r = icmp eq i8 %a, 1",
        expect!["%a = xor i8 %x, 5; store i8 %a, ptr %p; %r = icmp eq i8 %x, 4"],
    );
    stays("i8 %x, ptr %p", "%a = lshr i8 %x, 2; store i8 %a, ptr %p; %r = icmp eq i8 %a, 1");
}
