//! Findings, fixes and hovers as a user reads them.

use expect_test::expect;

use crate::support::LLVM;

const CHAIN: &str = "\
define i32 @f(i32 %i, i32 %n, i32 %size, i32 %other) {
entry:
  %some = icmp sgt i32 %other, %n
  call void @llvm.assume(i1 %some)
  %fits = icmp sle i32 %n, %size
  call void @llvm.assume(i1 %fits)
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %check, label %done
check:
  %next = add nsw i32 %i, 1
  %over = icmp sgt i32 %next, %size
  br i1 %over, label %fail, label %done
fail:
  ret i32 -1
done:
  ret i32 0
}
declare void @llvm.assume(i1)
";

fn hover_at(text: &str, start: &str) -> String {
    LLVM.hover(&text.replacen(start, &format!("$0{start}"), 1))
}

#[test]
fn a_finding_names_only_the_facts_that_it_needs() {
    expect![[r#"
        11:11 compare-always-false: `%over` is always false
          line 8: `%i <s %n`, by the branch to `%check`
          line 6: `%n <=s %size`, by `@llvm.assume`
        13:1 dead-block: `%fail` never runs
          line 12: `%over` is always `false`, so `%check` never leads to `%fail`
    "#]]
    .assert_eq(&LLVM.findings(CHAIN));
}

#[test]
fn the_fix_replaces_the_uses() {
    let fixed =
        CHAIN.replace("  %next = add nsw i32 %i, 1\n  %over = icmp sgt i32 %next, %size\n", "");
    assert_eq!(LLVM.fix(CHAIN), fixed.replace("br i1 %over", "br i1 false"));
}

#[test]
fn the_hover_gives_the_answer_and_then_why() {
    expect![[r#"
            %over = false

        Always false, because:

        - `%i <s %n`, by the branch to `%check` (line 8)
        - `%n <=s %size`, by `@llvm.assume` (line 6)
    "#]]
    .assert_eq(&hover_at(CHAIN, "%over ="));
    expect![[r#"
            unreachable

        This code never runs.

        - `%over` is always `false`, so `%check` never leads to `%fail` (line 12)

            fail:  ; reached from %check
    "#]]
    .assert_eq(&hover_at(CHAIN, "fail:"));
}

#[test]
fn a_flag_that_the_result_rests_on_is_named() {
    let text = "define i1 @f(i8 %x) {\n  %y = add nuw nsw i8 %x, 1\n  %q = icmp sgt i8 %y, %x\n  ret i1 %q\n}\n";
    expect![[r#"
            %q = true

        Always true, because:

        - `%y` is `nsw`; without that, this would not follow (line 2)
    "#]]
    .assert_eq(&hover_at(text, "%q ="));
}

#[test]
fn a_result_that_needs_no_fact_is_told_by_ranges_or_as_an_identity() {
    let text = "define i1 @f(i8 %x, i8 %y) {\n  %v = and i8 %x, 12\n  %q = icmp ult i8 %v, 13\n  ret i1 %q\n}\n";
    expect![[r#"
            %q = true

        Always true, because:

        - `%v in [0, 12]` and is a multiple of 4 (line 2)
    "#]]
    .assert_eq(&hover_at(text, "%q ="));
    let text = text.replace("12", "%y").replace("ult i8 %v, 13", "ule i8 %v, %x");
    expect![[r#"
            %q = true

        Always true, for every value of `%x`, `%y`.
    "#]]
    .assert_eq(&hover_at(&text, "%q ="));
}

#[test]
fn objects_are_named_with_their_lines() {
    let text = "@g = global i32 0\ndefine i1 @f() {\n  %a = alloca i32\n  %q = icmp eq ptr %a, @g\n  ret i1 %q\n}\n";
    expect![[r#"
        4:8 compare-always-false: `%q` is always false
          line 1: `%a` and `@g` are distinct objects
    "#]]
    .assert_eq(&LLVM.findings(text));
}

#[test]
fn contradictory_facts_are_unreachable_code_and_no_result() {
    let text = "\
define i1 @f(i1 %t, i8 %x) {
  call void @llvm.assume(i1 %t)
  %not = xor i1 %t, true
  call void @llvm.assume(i1 %not)
  %v = select i1 %t, i8 %x, i8 1
  %q = icmp eq i8 %v, 3
  ret i1 %q
}
";
    expect![[r#"
        3:10 compare-simplifies: `%not` simplifies to `false`
          line 2: `%t` is true, by `@llvm.assume`
        6:3 dead-block: the facts here contradict each other, so this code never runs
          line 4: `%t` is false, by `@llvm.assume`
          line 2: `%t` is true, by `@llvm.assume`
    "#]]
    .assert_eq(&LLVM.findings(text));
    assert!(LLVM.facts(text).iter().all(|fact| fact["kind"] != "compare"));
}

#[test]
fn a_use_shows_the_range_that_holds_there() {
    let text = "\
define i32 @f(i32 %x) {
  %small = icmp ult i32 %x, 100
  br i1 %small, label %yes, label %no
yes:
  %scaled = shl i32 %x, 2
  %moved = sub i32 %x, 7
  ret i32 %scaled
no:
  ret i32 %x
}
";
    expect![[r#"
            %scaled in [0, 396], a multiple of 4

        - `%x <u 100`, by the branch to `%yes` (line 3)

        `nuw nsw` holds, and is not written.
    "#]]
    .assert_eq(&hover_at(text, "%scaled ="));
    expect![[r#"
            %moved in [-7, 92]

        - `%x <u 100`, by the branch to `%yes` (line 3)

        `nsw` holds, and is not written.
    "#]]
    .assert_eq(&hover_at(text, "%moved ="));
    expect![[r#"
            %x in [100, 4294967295]  ; unsigned

        - `%x >=u 100`, by the branch to `%no` (line 3)

            i32 %x  ; parameter 1 of @f
    "#]]
    .assert_eq(&hover_at(text, "%x\n}"));
    expect![[r#"
        i32 %x  ; parameter 1 of @f
    "#]]
    .assert_eq(hover_at(text, "%x)").trim_start());
}
