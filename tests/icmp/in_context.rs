//! Folds that need what is known at the place.

use expect_test::expect;

use super::{folds, stays};

#[test]
fn a_bound_on_a_fraction_bounds_the_whole() {
    folds(
        "i8 %i, i8 %n",
        "%t = udiv i8 %n, 3; %g = icmp ult i8 %i, %t; call void @llvm.assume(i1 %g); %r = icmp ult i8 %i, %n",
        expect![
            "%t = udiv i8 %n, 3; %g = icmp ult i8 %i, %t; call void @llvm.assume(i1 %g); ret i1 true"
        ],
    );
    stays(
        "i8 %i, i8 %n",
        "%t = ashr exact i8 %n, 1; %g = icmp ult i8 %i, %t; call void @llvm.assume(i1 %g); %r = icmp ult i8 %i, %n",
    );
}

#[test]
fn a_midpoint_is_below_the_end() {
    folds(
        "i8 %lo, i8 %hi, i8 %n",
        "%a = icmp ult i8 %lo, %hi; call void @llvm.assume(i1 %a); %b = icmp ule i8 %hi, %n; call void @llvm.assume(i1 %b); %s = add nuw i8 %lo, %hi; %m = lshr i8 %s, 1; %r = icmp ult i8 %m, %n",
        expect![
            "%a = icmp ult i8 %lo, %hi; call void @llvm.assume(i1 %a); %b = icmp ule i8 %hi, %n; call void @llvm.assume(i1 %b); ret i1 true"
        ],
    );
}

#[test]
fn a_doubled_size_does_not_wrap() {
    folds(
        "i8 %n",
        "%p = icmp sgt i8 %n, -1; call void @llvm.assume(i1 %p); %g = call i8 @llvm.umax.i8(i8 %n, i8 4); %s = add nsw i8 %g, %n; %r = icmp ult i8 %s, %n",
        expect!["%p = icmp sgt i8 %n, -1; call void @llvm.assume(i1 %p); ret i1 false"],
    );
}

#[test]
fn a_mask_on_an_edge_rules_out_a_number() {
    folds(
        "i8 %n",
        "%l = and i8 %n, 7; %a = icmp eq i8 %l, 0; br i1 %a, label %out, label %odd; out:; ret i1 false; odd:; %r = icmp eq i8 %n, 24",
        expect![
            "%l = and i8 %n, 7; %a = icmp eq i8 %l, 0; br i1 %a, label %out, label %odd; out:; ret i1 false; odd:; ret i1 false"
        ],
    );
    stays(
        "i8 %n",
        "%l = and i8 %n, 7; %a = icmp eq i8 %l, 0; br i1 %a, label %out, label %odd; out:; ret i1 false; odd:; %r = icmp eq i8 %n, 25",
    );
}

#[test]
fn a_phi_is_bounded_on_each_edge() {
    folds(
        "i1 %c, i8 %a, i8 %n",
        "br i1 %c, label %test, label %join; test:; %o = icmp ugt i8 %a, %n; br i1 %o, label %out, label %join; out:; ret i1 false; join:; %v = phi i8 [ %n, %0 ], [ %a, %test ]; %r = icmp ule i8 %v, %n",
        expect![
            "br i1 %c, label %test, label %join; test:; %o = icmp ugt i8 %a, %n; br i1 %o, label %out, label %join; out:; ret i1 false; join:; ret i1 true"
        ],
    );
}

#[test]
fn an_assumption_makes_a_clamp_a_minimum() {
    folds(
        "i8 %i, i8 %n -> i8",
        "%z = icmp ne i8 %n, 0; call void @llvm.assume(i1 %z); %l = add i8 %n, -1; %c = icmp uge i8 %i, %n; %r = select i1 %c, i8 %l, i8 %i",
        expect![
            "%z = icmp ne i8 %n, 0; call void @llvm.assume(i1 %z); %l = add i8 %n, -1; %r = call i8 @llvm.umin.i8(i8 %i, i8 %l)"
        ],
    );
}

#[test]
fn a_branch_makes_a_truncation_needless() {
    folds(
        "i32 %w",
        "%c = icmp ugt i32 %w, 9; br i1 %c, label %out, label %small; out:; ret i1 false; small:; %t = trunc i32 %w to i8; %r = icmp eq i8 %t, 3",
        expect![
            "%c = icmp ugt i32 %w, 9; br i1 %c, label %out, label %small; out:; ret i1 false; small:; %r = icmp eq i32 %w, 3"
        ],
    );
    stays(
        "i32 %w",
        "%c = icmp ult i32 %w, 9; br i1 %c, label %out, label %large; out:; ret i1 false; large:; %t = trunc i32 %w to i8; %r = icmp eq i8 %t, 3",
    );
}
