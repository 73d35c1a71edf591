//! What compilers write on purpose gets no diagnostic.

use crate::support::LLVM;

fn assumed(call: &str) -> String {
    format!(
        "declare void @use(i1)
define void @f(i8 %x, ptr %p) {{
  %low = and i8 %x, 7
  %c = icmp ult i8 %low, 8
  {call}
  ret void
}}
"
    )
}

#[test]
fn a_compare_that_is_only_assumed_is_quiet_and_goes_with_its_assumption() {
    let assumption = "call void @llvm.assume(i1 %c)";
    assert!(LLVM.codes(&assumed(assumption)).is_empty());
    assert!(LLVM.fix(&assumed(assumption)).ends_with("{\n  ret void\n}\n"));
    let also_used = assumed(&format!("{assumption}\n  call void @use(i1 %c)"));
    assert_eq!(LLVM.codes(&also_used), ["compare-always-true"]);
    assert!(!LLVM.fix(&also_used).contains("assume"));
    let with_bundle = LLVM.fix(&assumed(&format!("{assumption} [\"nonnull\"(ptr %p)]")));
    assert!(with_bundle.contains("@llvm.assume(i1 true) [\"nonnull\""), "{with_bundle}");
}

#[test]
fn the_exit_test_of_a_loop_gets_no_hint() {
    let text = |targets: &str| {
        format!(
            "define void @f(ptr %p) {{
entry:
  br label %loop
loop:
  %x = load volatile i8, ptr %p
  %y = xor i8 %x, 5
  %c = icmp eq i8 %y, 9
  br i1 %c, {targets}
side:
  br label %loop
end:
  ret void
}}
"
        )
    };
    assert!(LLVM.codes(&text("label %end, label %loop")).is_empty());
    assert_eq!(LLVM.codes(&text("label %side, label %loop")), ["compare-simplifies"]);
}
