//! Folds that one detail makes wrong, each beside the text on which it is right.

use crate::support::LLVM;

/// `text` has a fix with `right` in the place of `HOLE`, and no finding with `wrong`.
#[track_caller]
fn depends(text: &str, right: &str, wrong: &str) {
    let [right, wrong] = [right, wrong].map(|part| text.replace("HOLE", part));
    assert_ne!(LLVM.fix(&right), right);
    assert_eq!(LLVM.findings(&wrong), "");
}

#[test]
fn a_triple_brings_its_own_layout() {
    let text = "HOLE
@offset = global i64 ptrtoint (ptr getelementptr ({ i32, i64 }, ptr null, i32 0, i32 1) to i64)
";
    let triple = "target triple = \"x86_64-unknown-linux-gnu\"";
    depends(text, "", triple);
    let with_layout = |layout| format!("{triple}\ntarget datalayout = \"{layout}\"");
    depends(text, &with_layout("i64:64"), &with_layout(""));
}

#[test]
fn a_function_may_be_at_zero_in_the_space_of_code() {
    let text = "declare void @g()\nHOLE @g, null\n  ret i1 %c\n}\n";
    let start = "define i1 @f() {\n  %c = icmp eq ptr";
    depends(text, start, &format!("target datalayout = \"P1\"\n{start} addrspace(1)"));
}

#[test]
fn a_frozen_address_out_of_bounds_is_any_address() {
    let text = "define i1 @f(ptr noundef nonnull align 16 %p, ptr %out) {
  %q = getelementptr HOLE i8, ptr %p, i64 8
  %frozen = freeze ptr %q
  store ptr %frozen, ptr %out
  %c = icmp eq ptr %frozen, %p
  ret i1 %c
}
";
    depends(text, "", "inbounds");
}

#[test]
fn a_frozen_call_that_breaks_a_promise_is_any_value() {
    let text = "define i1 @f(i8 noundef %x, ptr %out) {
  %m = call HOLE
  %frozen = freeze i8 %m
  store i8 %frozen, ptr %out
  %c = icmp eq i8 %frozen, 0
  ret i1 %c
}
";
    let call = "i8 @llvm.umax.i8(i8 %x, i8 3)";
    depends(text, call, &format!("{call}, !range !{{i8 0, i8 9}}"));
    depends(text, call, &format!("range(i8 0, 0) {call}"));
    let text = "define i1 @f(ptr noundef %p, ptr %out) {
  %q = call ptr @llvm.ptrmask.p0.i64(ptr HOLE %p, i64 -1)
  %frozen = freeze ptr %q
  store ptr %frozen, ptr %out
  %c = icmp eq ptr %frozen, %p
  ret i1 %c
}
";
    depends(text, "", "nonnull");
}

#[test]
fn the_values_of_a_phi_for_one_block_stay_equal() {
    let size = "ptrtoint (ptr getelementptr (i32, ptr null, i32 1) to i64)";
    let text = "define i64 @f(i1 %c) {\nentry:\n  br HOLE\n  ret i64 %p\n}\n";
    let once = format!("label %join\njoin:\n  %p = phi i64 [ {size}, %entry ]");
    depends(text, &once, &format!("i1 %c, label %join, {once}, [ {size}, %entry ]"));
}
