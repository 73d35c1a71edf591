//! `foldlens extract`.

use std::process::Output;

use expect_test::expect;

use crate::function;
use crate::support::{LLVM, run, verifier};

/// At `$0`.
fn extract(fixture: &str) -> Output {
    let (before, after) = fixture.split_once("$0").unwrap();
    let (line, column) =
        (before.split('\n').count(), before.rsplit('\n').next().unwrap().len() + 1);
    run(
        &["extract", "--language", "llvm", "--", &format!("-:{line}:{column}")],
        &[before, after].concat(),
    )
}

/// The pair, which must be valid and proved.
fn pair(fixture: &str) -> String {
    let output = extract(fixture);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let pair = String::from_utf8(output.stdout).unwrap();
    assert!(run(&["prove", "--language", "llvm", "-"], &pair).status.success(), "{pair}");
    if verifier::is_wanted() {
        verifier::verify(LLVM, &pair).unwrap();
    }
    pair
}

const GUARDED: &str = "%n = load i32, ptr %p, !tbaa !0; %k = mul i32 %n, %n;
    %small = icmp uge i32 %k, 10; br i1 %small, label %out, label %in; in:;
    %other = icmp eq i32 %n, 77; br i1 %other, label %out, label %on; on:;
    %1 = add i32 %k, 5; $0%c = icmp ult i32 %1, 20; ret i1 %c; out:; ret i1 false";

#[test]
fn a_guard_becomes_an_assumption_and_all_else_is_left_out() {
    let text = function("i1 @f(ptr %p)", GUARDED) + "!0 = !{}\n";
    expect![[r#"
        ; In `@f`, on line 11, `%c` is always true.

        define i1 @src(i32 noundef %k) {
          %t = icmp ult i32 %k, 10
          call void @llvm.assume(i1 %t) ; `%k <u 10`, by the branch to `%in`
          %v1 = add i32 %k, 5
          %c = icmp ult i32 %v1, 20
          ret i1 %c
        }

        define i1 @tgt(i32 noundef %k) {
          ret i1 true
        }

        declare void @llvm.assume(i1)
    "#]]
    .assert_eq(&pair(&text));
    assert_eq!(pair(&text.replace('\n', "\r\n")), pair(&text));
}

#[test]
fn a_simpler_form_is_the_target() {
    let body = "%x = call i32 %g(); %a = icmp sgt i32 %x, 4; %b = icmp slt i32 %x, 6;
        $0%c = and i1 %a, %b; ret i1 %c";
    expect![[r#"
        ; In `@f`, on line 5, `%c` simplifies to `%x == 5`.

        define i1 @src(i32 noundef %x) {
          %a = icmp sgt i32 %x, 4
          %b = icmp slt i32 %x, 6
          %c = and i1 %a, %b
          ret i1 %c
        }

        define i1 @tgt(i32 noundef %x) {
          %c = icmp eq i32 %x, 5
          ret i1 %c
        }
    "#]]
    .assert_eq(&pair(&function("i1 @f(ptr %g)", body)));
}

#[test]
fn a_phi_a_stored_value_and_a_promise_need_no_branch_or_memory() {
    let phi = "br i1 %b, label %l, label %j; l:; %m = and i8 %x, 6; br label %j;
        j:; %v = phi i8 [%m, %l], [8, %0]; $0%c = icmp eq i8 %v, 3; ret i1 %c";
    let stored = "%m = or i8 %x, 1; store i8 %m, ptr %p; %v = load i8, ptr %p;
        $0%c = icmp eq i8 %v, 0; ret i1 %c";
    let promised = "%v = load i8, ptr %p, !range !0; $0%c = icmp ult i8 %v, 9; ret i1 %c";
    for (body, kept) in [(phi, "select"), (stored, "or i8"), (promised, "@llvm.assume")] {
        let pair = pair(&(function("i1 @f(i1 %b, i8 %x, ptr %p)", body) + "!0 = !{i8 0, i8 5}\n"));
        assert!(pair.contains(kept), "{pair}");
        assert!(!["br ", "phi ", "load ", "ptr "].iter().any(|it| pair.contains(it)), "{pair}");
    }
}

#[test]
fn an_invariant_of_a_loop_becomes_an_assumption() {
    let body = "entry:; br label %head; head:; %i = phi i32 [%s, %entry], [%next, %head];
        %next = add nsw i32 %i, 1; $0%c = icmp slt i32 %i, %s; call void %g(i1 %c);
        %on = icmp ne i32 %next, %n; br i1 %on, label %head, label %out; out:; ret void";
    let pair = pair(&function("void @f(i32 noundef %s, i32 %n, ptr %g)", body));
    assert!(pair.contains("icmp sge i32 %i, %s") && pair.contains("ret i1 false"), "{pair}");
}

#[test]
fn pointers_bring_the_layout_and_need_no_types_or_globals() {
    let around =
        "target datalayout = \"p:32:32\"\n%s = type { i32, [4 x i16] }\n@g = global i8 0\n";
    let body = "%a = getelementptr inbounds %s, ptr %p, i32 0, i32 1, i32 %i;
        %b = getelementptr inbounds %s, ptr %p, i32 0, i32 1, i32 %j;
        $0%c = icmp eq ptr %a, %b; ret i1 %c";
    let steps = pair(&(function("i1 @f(ptr %p, i32 %i, i32 %j)", body) + around));
    assert!(steps.contains("p:32:32") && !steps.contains("%s"), "{steps}");
    let global = pair(&(function("i1 @f()", "$0%c = icmp eq ptr @g, null; ret i1 %c") + around));
    assert!(global.contains("icmp eq ptr %g, null"), "{global}");
}

#[test]
fn vectors_intrinsics_and_odd_names_are_written_validly() {
    let vector = "%m = call <2 x i8> @llvm.umin.v2i8(<2 x i8> %\"a b\", <2 x i8> <i8 3, i8 5>);
        $0%\"c\\0A\" = icmp ult <2 x i8> %m, <i8 4, i8 6>; ret <2 x i1> %\"c\\0A\"";
    let pair = pair(&function("<2 x i1> @f(<2 x i8> %\"a b\")", vector));
    assert!(pair.contains("declare <2 x i8> @llvm.umin.v2i8(<2 x i8>, <2 x i8>)"), "{pair}");
}

#[test]
fn poison_is_the_target_of_what_is_always_poison() {
    let body = "%a = or i8 %x, -128; $0%r = add nuw i8 %a, -128; ret i8 %r";
    assert!(pair(&function("i8 @f(i8 %x)", body)).contains("ret i8 poison"));
}

#[test]
fn a_place_without_such_a_finding_is_an_error() {
    let open = extract(&function("i1 @f(i8 %x)", "$0%c = icmp eq i8 %x, 1; ret i1 %c"));
    assert_eq!(open.status.code(), Some(2));
    assert!(
        String::from_utf8(open.stderr).unwrap().contains("-:2:3: no decided or simpler compare")
    );
    let mlir = run(&["extract", "--language", "mlir", "--", "-:1:1"], "module {}\n");
    assert!(String::from_utf8(mlir.stderr).unwrap().contains("`extract` takes LLVM IR"));
}

#[test]
fn the_manual_shows_what_its_command_prints() {
    let printed = run(&["extract", "tests/samples/compares.ll:14:13"], "").stdout;
    let shown = format!("```llvm\n{}```", String::from_utf8(printed).unwrap());
    assert!(include_str!("../../docs/extract.md").contains(&shown), "{shown}");
}

#[test]
fn unoptimised_code_needs_no_local_variables() {
    let guarded = "%v = alloca i32; store i32 %x, ptr %v; %a = load i32, ptr %v;
        %low = icmp ult i32 %a, 4; br i1 %low, label %in, label %out; in:; %b = load i32, ptr %v;
        $0%c = icmp ugt i32 %b, 9; ret i1 %c; out:; ret i1 false";
    let counted = "%v = alloca i32; store i32 0, ptr %v; br label %head; head:;
        %a = load i32, ptr %v; %next = add nsw i32 %a, 1; store i32 %next, ptr %v;
        %on = icmp slt i32 %next, %x; br i1 %on, label %head, label %out; out:;
        %b = load i32, ptr %v; $0%c = icmp slt i32 %b, 0; ret i1 %c";
    for body in [guarded, counted] {
        let pair = pair(&function("i1 @f(i32 noundef %x)", body));
        assert!(pair.contains("@llvm.assume") && !pair.contains("ptr"), "{pair}");
    }
}
