//! Vectors lane by lane, and pointers as addresses.

use expect_test::expect;

use super::{folds, stays};

#[test]
fn each_lane_gets_its_own_constant() {
    folds(
        "<2 x i8> %x -> <2 x i1>",
        "%a = add <2 x i8> %x, <i8 1, i8 2>; %r = icmp eq <2 x i8> %a, zeroinitializer",
        expect!["%r = icmp eq <2 x i8> %x, <i8 -1, i8 -2>"],
    );
    folds(
        "<2 x i8> %x -> <2 x i1>",
        "%a = and <2 x i8> %x, <i8 1, i8 2>; %r = icmp ult <2 x i8> %a, <i8 5, i8 0>",
        expect!["ret <2 x i1> <i1 true, i1 false>"],
    );
    stays(
        "<2 x i8> %x -> <2 x i1>",
        "%a = mul <2 x i8> %x, <i8 3, i8 2>; %r = icmp eq <2 x i8> %a, <i8 6, i8 6>",
    );
}

#[test]
fn a_poison_or_undef_lane_may_be_anything() {
    folds(
        "<2 x i8> %x -> <2 x i1>",
        "%a = xor <2 x i8> %x, <i8 1, i8 poison>; %r = icmp eq <2 x i8> %a, <i8 4, i8 4>",
        expect!["%r = icmp eq <2 x i8> %x, <i8 5, i8 0>"],
    );
    folds(
        "<2 x i8> %x -> <2 x i1>",
        "%a = xor <2 x i8> %x, <i8 1, i8 undef>; %r = icmp eq <2 x i8> %a, <i8 4, i8 4>",
        expect!["%r = icmp eq <2 x i8> %x, <i8 5, i8 5>"],
    );
}

#[test]
fn a_scalable_vector_folds_as_one_lane() {
    folds(
        "<vscale x 2 x i8> %x -> <vscale x 2 x i1>",
        "%a = lshr <vscale x 2 x i8> %x, splat (i8 2); %r = icmp ult <vscale x 2 x i8> %a, splat (i8 3)",
        expect!["%r = icmp ult <vscale x 2 x i8> %x, splat (i8 12)"],
    );
}

#[test]
fn addresses_on_one_base_compare_as_indices() {
    folds(
        "ptr %p, i64 %i, i64 %j",
        "%a = getelementptr inbounds i32, ptr %p, i64 %i; %b = getelementptr inbounds i32, ptr %p, i64 %j; %r = icmp ult ptr %a, %b",
        expect!["%r = icmp slt i64 %i, %j"],
    );
    folds(
        "ptr %p, i64 %i, i64 %j",
        "%a = getelementptr nuw i32, ptr %p, i64 %i; %b = getelementptr nuw i32, ptr %p, i64 %j; %r = icmp ult ptr %a, %b",
        expect!["%r = icmp ult i64 %i, %j"],
    );
    stays(
        "ptr %p, i64 %i, i64 %j",
        "%a = getelementptr i32, ptr %p, i64 %i; %b = getelementptr i32, ptr %p, i64 %j; %r = icmp ult ptr %a, %b",
    );
    folds(
        "ptr %p, i64 %i",
        "%a = getelementptr inbounds { i32, [9 x i32] }, ptr %p, i64 0, i32 1, i64 %i; %r = icmp eq ptr %a, %p",
        expect!["%r = icmp eq i64 %i, -1"],
    );
}

#[test]
fn the_original_pointers_are_compared() {
    folds(
        "ptr %p, ptr %q",
        "%a = ptrtoaddr ptr %p to i64; %b = ptrtoaddr ptr %q to i64; %r = icmp ult i64 %a, %b",
        expect!["%r = icmp ult ptr %p, %q"],
    );
    stays(
        "ptr %p, ptr %q",
        "%a = ptrtoint ptr %p to i32; %b = ptrtoint ptr %q to i32; %r = icmp ult i32 %a, %b",
    );
    folds(
        "ptr %p, i64 %i",
        "%a = getelementptr inbounds i8, ptr %p, i64 %i; %r = icmp eq ptr %a, null",
        expect!["%r = icmp eq ptr %p, null"],
    );
    stays("ptr %p, i64 %i", "%a = getelementptr i8, ptr %p, i64 %i; %r = icmp eq ptr %a, null");
    folds(
        "i64 %x",
        "%a = inttoptr i64 %x to ptr; %r = icmp eq ptr %a, null",
        expect!["%r = icmp eq i64 %x, 0"],
    );
}

#[test]
fn a_pointer_never_stands_in_for_an_equal_one() {
    stays("ptr %p, ptr %q -> ptr", "%c = icmp eq ptr %p, %q; %r = select i1 %c, ptr %p, ptr %q");
}
