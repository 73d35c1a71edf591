//! Valid text that LLVM reads otherwise than it looks, or on which a careless edit is refused.

use crate::support::LLVM;

#[test]
fn the_declaration_of_an_intrinsic_promises_nothing() {
    let codes = |callee: &str| {
        LLVM.codes(&format!(
            "declare range(i8 0, 10) i8 {callee}(i8, i8)\ndefine i1 @f(i8 %x, i8 %y) {{
  %m = call i8 {callee}(i8 %x, i8 %y)\n  %g = icmp ult i8 %m, 20\n  ret i1 %g\n}}\n"
        ))
    };
    assert!(!codes("@llvm.umax.i8").contains(&"compare-always-true".to_owned()));
    assert_eq!(codes("@own"), ["compare-always-true"]);
}

#[test]
fn only_an_intrinsic_that_is_known_to_return_lets_a_later_assumption_count() {
    let codes = |callee: &str| {
        LLVM.codes(&format!(
            "declare void {callee}(ptr, i8, i64, i1) nounwind willreturn\ndeclare void @llvm.assume(i1)
define i1 @f(ptr %p, i8 %x) {{\n  %c = icmp ult i8 %x, 20\n  call void {callee}(ptr %p, i8 0, i64 4, i1 false)
  %small = icmp ult i8 %x, 10\n  call void @llvm.assume(i1 %small)\n  ret i1 %c\n}}\n"
        ))
    };
    assert_eq!(codes("@llvm.memset.p0.i64"), ["compare-always-true"]);
    assert_eq!(codes("@llvm.other"), [""; 0]);
}

#[test]
fn a_rebuilt_instruction_keeps_only_metadata_that_suits_any() {
    let fixed = LLVM.fix(
        "define i8 @m(i1 %x) {\n  %a = zext i1 %x to i16
  %s = call i8 @llvm.ucmp.i8.i16(i16 %a, i16 0), !\\74baa !2, !mine !0\n  ret i8 %s\n}
!0 = !{!\"r\"}\n!1 = !{!\"c\", !0, i64 0}\n!2 = !{!1, !1, i64 0}\n",
    );
    assert!(fixed.contains("%s = zext i1 %x to i8, !mine !0\n"), "{fixed}");
}

#[test]
fn a_new_call_needs_its_name_to_mean_the_intrinsic() {
    let is_called = |existing: &str| {
        let text = format!(
            "{existing}\ndefine i8 @f(i8 %x, i8 %y) {{\n  %c = icmp ult i8 %x, %y
  %m = select i1 %c, i8 %x, i8 %y\n  ret i8 %m\n}}\n"
        );
        LLVM.fix(&text).contains("call i8 @llvm.umin.i8")
    };
    assert!(is_called("declare i8 @llvm.umin.i8(i8, i8)"));
    assert!(!is_called("declare i16 @llvm.umin.i8(i16, i16)"));
    assert!(!is_called("@llvm.umin.i8 = global i8 0"));
}

#[test]
fn a_symbolic_address_space_is_not_written_again() {
    let codes = |space: &str| {
        LLVM.codes(&format!(
            "target datalayout = \"G1\"\n@v = addrspace(1) global i8 0
@z = global i64 add (i64 ptrtoint (ptr addrspace({space}) @v to i64), i64 0)\n"
        ))
    };
    assert_eq!(codes("\"G\""), [""; 0]);
    assert_eq!(codes("1"), ["constant-folds"]);
}

#[test]
fn a_callee_is_not_folded() {
    let address = "getelementptr (i8, ptr getelementptr (i8, ptr @g, i64 1), i64 -1)";
    let codes = |call: String| {
        LLVM.codes(&format!(
            "declare void @g(ptr)\ndefine void @f() {{\n  {call}\n  ret void\n}}\n"
        ))
    };
    assert_eq!(codes(format!("call void {address}(ptr null)")), [""; 0]);
    assert_eq!(codes(format!("call void @g(ptr {address})")), ["constant-folds"]);
}

#[test]
fn an_example_breaks_no_promise_on_its_way() {
    let has_example = |header: &str, before: &str| {
        let hover = LLVM.hover(&format!(
            "declare void @g(float)\ndefine i1 @f(i8 %x, i8 %y, {header} {{\n  {before}
  %c = $0icmp eq i8 %x, %y\n  ret i1 %c\n}}\n"
        ));
        hover.contains("; at ")
    };
    assert!(has_example("ptr %p)", "store i8 1, ptr %p"));
    assert!(!has_example("ptr readonly %p)", "store i8 1, ptr %p"));
    assert!(!has_example("ptr %p) memory(none)", "store i8 1, ptr %p"));
    assert!(has_example("ptr %p)", "call void @g(float 0.0)"));
    assert!(!has_example("ptr %p)", "call fastcc void @g(float 0.0)"));
    assert!(!has_example("ptr %p)", "call void @g(float nofpclass(zero) noundef 0.0)"));
}

#[test]
fn an_older_layout_leaves_open_what_llvm_upgrades() {
    let folds = |layout: &str, field: &str| {
        let text = format!(
            "target datalayout = \"e-i64:64{layout}\"\ntarget triple = \"x86_64-unknown-linux-gnu\"
@offset = global i64 ptrtoint (ptr getelementptr ({{i8, {field}}}, ptr null, i32 0, i32 1) to i64)\n"
        );
        !LLVM.fix(&text).contains("getelementptr")
    };
    assert!(
        folds("", "i64")
            && folds("-i128:128", "i128")
            && folds("-p270:32:32", "ptr addrspace(270)")
    );
    assert!(!folds("", "i128") && !folds("", "ptr addrspace(270)"));
}

#[test]
fn a_use_inside_an_opaque_constant_counts_for_a_use_list() {
    let fix = |constant: &str, inner: &str, outer: &str| {
        LLVM.fix(&format!(
            "declare void @h()\n@a = global ptr @h\n@b = global ptr @h
define i1 @f(i1 %x) {{\n  br i1 %x, label %b, label %b\nb:\n  %i = ptrtoint ptr {constant} to i64
  %m = and i64 %i, 7\n  %c = icmp ult i64 %m, 8\n  ret i1 %c\n  {inner}\n}}\n{outer}\n"
        ))
    };
    for fixed in [
        fix("no_cfi @h", "", "uselistorder ptr @h, {2, 1, 0}"),
        fix("blockaddress(@f, %b)", "uselistorder label %b, {2, 1, 0}", ""),
        fix("blockaddress(@f, %b)", "", "uselistorder_bb @f, %b, {2, 1, 0}"),
    ] {
        assert!(fixed.contains("ret i1 true") && !fixed.contains("uselistorder"), "{fixed}");
    }
    assert!(fix("@a", "", "uselistorder ptr @h, {1, 0}").contains("uselistorder"));
}

#[test]
fn a_new_name_is_not_one_that_llvm_would_cut() {
    let is_derived = |length| {
        let name = "n".repeat(length);
        let fixed = LLVM.fix(&format!(
            "define i1 @f(i8 %x) {{\n  %a = icmp sgt i8 %x, 4\n  %b = icmp slt i8 %x, 10
  %{name} = and i1 %a, %b\n  ret i1 %{name}\n}}\n"
        ));
        assert!(!fixed.contains("and i1"), "{fixed}");
        fixed.contains(&format!("%{name}."))
    };
    assert!(is_derived(10) && !is_derived(1023));
}

#[test]
fn a_global_is_not_made_to_be_associated_with_itself() {
    let itself = "ptr getelementptr (i8, ptr getelementptr (i8, ptr @y, i64 1), i64 -1)";
    assert_eq!(LLVM.fix(&format!("@y = global {itself}\n")), "@y = global ptr @y\n");
    let fixed = LLVM.fix(&format!("@y = global i32 0, !associated !{{{itself}}}\n"));
    assert!(fixed.contains("getelementptr"), "{fixed}");
}

#[test]
fn a_size_folds_only_where_all_of_llvms_tools_agree() {
    let folds = |header: &str, ty: &str| {
        let size = format!("ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i32)");
        !LLVM.fix(&format!("{header}@size = global i32 {size}\n")).contains("getelementptr")
    };
    let target = |layout: &str, triple: &str| {
        format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n")
    };
    assert!(folds("", "{i64, i64}") && folds("", "<{i32, i64}>") && folds("", "[3 x i64]"));
    assert!(!folds("", "{i32, i64}") && !folds("", "{i64, i32}") && !folds("", "{i8, [1 x i64]}"));
    let aix = |layout| target(layout, "powerpc64-ibm-aix");
    assert!(folds(&aix("E-m:a-i64:64-f64:32:64"), "{i32, double}"));
    assert!(!folds(&aix("E-m:a-i64:64"), "{i32, double}"));
    let windows = |layout| target(layout, "i686-pc-windows-msvc");
    assert!(folds(&windows("e-m:x-p:32:32-i64:64-f80:128"), "x86_fp80"));
    assert!(!folds(&windows("e-m:x-p:32:32-i64:64-f80:32"), "x86_fp80"));
}

#[test]
fn an_unknown_intrinsic_gets_no_constant_that_it_might_refuse() {
    let fixed = |call: &str| {
        LLVM.fix(&format!(
            "declare <4 x float> @load(ptr, i64, i1, i32, i32)
define <4 x float> @f(ptr %p, i64 %x) {{
  %never = icmp ult i64 %x, 0
  %stride = select i1 %never, i64 2, i64 1
  %m = call <4 x float> @{call}(ptr %p, i64 %stride, i1 false, i32 2, i32 2)
  ret <4 x float> %m
}}\n"
        ))
    };
    assert!(fixed("load").contains("ptr %p, i64 1,"));
    assert!(fixed("llvm.matrix.column.major.load.v4f32.i64").contains("ptr %p, i64 %stride,"));
}

#[test]
fn no_part_of_a_constant_folds_where_the_whole_may_not() {
    let zero = "i64 sub (i64 1, i64 1)";
    let moved = format!("getelementptr (i8, ptr @y, {zero})");
    let stays = |text: String| assert_eq!(LLVM.fix(&text), text);
    stays(format!("@y = global i32 0, !associated !{{ptr {moved}}}\n"));
    stays(format!("define void @y() {{\n  call void {moved}()\n  ret void\n}}\n"));
    assert_eq!(LLVM.fix(&format!("@y = global ptr {moved}\n")), "@y = global ptr @y\n");
}

#[test]
fn a_stride_of_any_width_does_not_become_a_number() {
    let fixed = |callee: &str, ty: &str, stride: &str| {
        LLVM.fix(&format!(
            "declare <4 x float> @{callee}.{ty}(ptr, {ty}, i1, i32, i32)
define <4 x float> @f(ptr %p, i8 %x) {{\n  %c = icmp ule i8 %x, 255
  %m = call <4 x float> @{callee}.{ty}(ptr %p, {ty} {stride}, i1 false, i32 2, i32 2)
  ret <4 x float> %m\n}}\n"
        ))
    };
    let one = "ptrtoint (ptr getelementptr (i8, ptr null, i64 1) to i64)";
    for (ty, stride) in [("i1", "%c"), ("i64", one)] {
        let kept = format!("{ty} {stride},");
        assert!(fixed("llvm.matrix.column.major.load.v4f32", ty, stride).contains(&kept));
        assert!(!fixed("load", ty, stride).contains(&kept));
    }
}
