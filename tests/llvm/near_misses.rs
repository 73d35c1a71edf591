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
@offset = global i64 ptrtoint (ptr getelementptr ({ i8, i32 }, ptr null, i32 0, i32 1) to i64)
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

#[test]
fn a_constant_that_is_partly_undef_is_not_any_number() {
    let text = "define i1 @f(i1 %b) {
  %a = select i1 %b, i16 HOLE, i16 5
  %c = icmp eq i16 %a, 5
  ret i1 %c
}
";
    let fixed = |value| LLVM.fix(&text.replace("HOLE", value));
    assert!(fixed("undef").contains("ret i1 true"));
    assert!(!fixed("bitcast (<2 x i8> <i8 undef, i8 1> to i16)").contains("ret i1 true"));
}

#[test]
fn an_undef_condition_chooses_for_all_lanes_at_once() {
    let text = "declare void @use(<2 x i1>, <2 x i1>)
define <2 x i1> @f(i1 HOLE %x, <2 x i1> noundef %a, <2 x i1> noundef %b) {
  %s = select i1 %x, <2 x i1> splat (i1 true), <2 x i1> zeroinitializer
  %first = and <2 x i1> %s, %a
  %second = and <2 x i1> %s, %b
  call void @use(<2 x i1> %first, <2 x i1> %second)
  %either = or <2 x i1> %a, %b
  %any = and <2 x i1> %s, %either
  %both = and <2 x i1> %first, %second
  %c = or <2 x i1> %any, %both
  ret <2 x i1> %c
}
";
    let splits = |attribute| {
        LLVM.fix(&text.replace("HOLE", attribute)).contains("or <2 x i1> %first, %second")
    };
    assert!(splits("noundef"));
    assert!(!splits(""));
}

#[test]
fn a_replaceable_alias_has_no_known_address() {
    let text = "HOLE\ndefine i1 @f() {\n  %c = icmp eq ptr @a, @t\n  ret i1 %c\n}\n";
    let chain = |[a, b, t]: [&str; 3]| {
        format!("@t = {t} global i8 0\n@b = {b} alias i8, ptr @t\n@a = {a} alias i8, ptr @b")
    };
    let fixed = chain(["", "private", "internal"]);
    for linkage in ["weak", "weak_odr", "linkonce", "linkonce_odr", "available_externally"] {
        for linkages in [[linkage, "", ""], ["", linkage, ""], ["", "", linkage]] {
            depends(text, &fixed, &chain(linkages));
        }
    }
    let flag =
        |value| format!("{fixed}\n!0 = !{{i32 1, ! \"SemanticInterposition\", i32 {value} }}");
    depends(text, &flag(0), &flag(1));
    depends(text, &fixed, "define ptr @t() {\n  ret ptr null\n}\n@a = ifunc void (), ptr @t");
}

#[test]
fn a_non_integral_pointer_has_no_stable_integer() {
    let address = "i64 ptrtoint (ptr addrspace(1) @g to i64)";
    for operator in ["sub", "xor"] {
        let text = format!(
            "target datalayout = \"HOLE\"\n@g = addrspace(1) global i8 0\n@d = global i64 {operator} ({address}, {address})\n"
        );
        depends(&text, "ni:2", "ni:1");
    }
}

#[test]
fn an_empty_layout_undoes_an_earlier_one() {
    let text = "target triple = \"x86_64\"\ntarget datalayout = \"p:32:32\"\nHOLE
@size = global i64 ptrtoint (ptr getelementptr (ptr, ptr null, i32 1) to i64)\n";
    depends(text, "", "target datalayout = \"\"");
}

#[test]
fn attribute_groups_of_one_number_add_up() {
    let text = "define i1 @f() #0 {\n  %p = alloca i8\n  %c = icmp eq ptr %p, null\n  ret i1 %c\n}
attributes #0 = { cold }\nattributes #0 = { HOLE }\nattributes #0 = { nounwind }\n";
    depends(text, "nofree", "null_pointer_is_valid");
}

#[test]
fn what_is_not_modelled_is_opaque() {
    let text = "define i1 @f(ptr noundef %p, ptr %slot) {
  store ptr %p, ptr %slot
  %q = HOLE
  %c = icmp eq ptr %q, %p
  ret i1 %c
}
!0 = !{i64 8}
";
    depends(text, "load ptr, ptr %slot", "load ptr, ptr %slot, !align !0");
    depends(text, "load ptr, ptr %slot, !other !0", "load ptr, ptr %slot, !alig\\6E !0");
    let call = |attribute| format!("call ptr @llvm.ptrmask.p0.i64(ptr {attribute} %p, i64 -1)");
    assert_eq!(LLVM.codes(&text.replace("HOLE", &call("nofree"))), ["compare-always-true"]);
    assert_eq!(LLVM.codes(&text.replace("HOLE", &call("novel"))), ["unknown-word"]);
    depends(text, &call(""), &(call("") + " [ \"tag\"() ]"));
}
