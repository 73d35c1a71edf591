//! The text that fixes write. `icmp ult (and x, 7), 8` stands for any decided compare.

use expect_test::{Expect, expect};

use crate::support::LLVM;

fn check(text: &str, expected: Expect) {
    let fixed = LLVM.fix(text);
    assert_ne!(fixed, text);
    expected.assert_eq(&fixed);
    for end in ["\r\n", "\r"] {
        assert_eq!(LLVM.fix(&text.replace('\n', end)), fixed.replace('\n', end));
    }
}

#[test]
fn comments_stay_when_their_line_goes() {
    check(
        "define i1 @f(i8 %x) {
  %low = and i8 %x, ; first
\t7 /* second */
  %c = icmp ult i8 %low, 8 ; third
  ret i1 %c ; fourth
}
",
        expect![[r#"
            define i1 @f(i8 %x) {
              ; first
              /* second */
              ; third
              ret i1 true ; fourth
            }
        "#]],
    );
}

#[test]
fn only_what_the_fix_left_unused_goes() {
    check(
        "declare i8 @effect()
define i1 @f(i8 %x, ptr %p) {
  %never_used = add i8 %x, 1
  %called = call i8 @effect()
  %volatile = load volatile i8, ptr %p
  %plain = load i8, ptr %p
  %shared = xor i8 %called, %volatile
  %mixed = xor i8 %shared, %plain
  %low = and i8 %mixed, 7
  %c = icmp ult i8 %low, 8
  store i8 %x, ptr %p
  ret i1 %c
}
",
        expect![[r#"
            declare i8 @effect()
            define i1 @f(i8 %x, ptr %p) {
              %never_used = add i8 %x, 1
              %called = call i8 @effect()
              %volatile = load volatile i8, ptr %p
              store i8 %x, ptr %p
              ret i1 true
            }
        "#]],
    );
}

#[test]
fn a_function_on_one_line() {
    check(
        "define i1 @f(i8 %x) { %low = and i8 %x, 7 %c = icmp ult i8 %low, 8 ret i1 %c } declare void @g()",
        expect!["define i1 @f(i8 %x) { ret i1 true } declare void @g()"],
    );
}

#[test]
fn numbers_close_up() {
    check(
        "@address = global ptr blockaddress(@f, %5)
define i8 @f(i8 %0, ptr %p) {
  %2 = and i8 %0, 7
  icmp ult i8 %2, 8
  store i1 %3, ptr %p
  add i8 %0, 1
  br label %5
5:
  %6 = phi i8 [ %4, %1 ]
  store ptr blockaddress(@f, %5), ptr %p
  %9 = add i8 %6, 1
  ret i8 %9
}
",
        expect![[r#"
            @address = global ptr blockaddress(@f, %3)
            define i8 @f(i8 %0, ptr %p) {
              store i1 true, ptr %p
              add i8 %0, 1
              br label %3
            3:
              %4 = phi i8 [ %2, %1 ]
              store ptr blockaddress(@f, %3), ptr %p
              %7 = add i8 %4, 1
              ret i8 %7
            }
        "#]],
    );
}

#[test]
fn an_implicit_number_after_a_gap() {
    check(
        "define i8 @f(i8 %x, ptr %p) {
  %5 = icmp ule i8 %x, -1
  add i8 %x, 1
  store i1 %5, ptr %p
  ret i8 %6
}
",
        expect![[r#"
            define i8 @f(i8 %x, ptr %p) {
              add i8 %x, 1
              store i1 true, ptr %p
              ret i8 %1
            }
        "#]],
    );
}

#[test]
fn debug_uses_get_the_new_value_or_poison() {
    check(
        "define i1 @f(i8 %x) {
  %low = and i8 %x, 7
    #dbg_value(!DIArgList(i8 %low, i8 %x), !0, !DIExpression(), !0)
  %c = icmp ult i8 %low, 8
  call void @llvm.dbg.value(metadata i1 %c, metadata !0, metadata !DIExpression())
  ret i1 %c
}
!0 = !{}
",
        expect![[r#"
            define i1 @f(i8 %x) {
                #dbg_value(!DIArgList(i8 poison, i8 %x), !0, !DIExpression(), !0)
              call void @llvm.dbg.value(metadata i1 true, metadata !0, metadata !DIExpression())
              ret i1 true
            }
            !0 = !{}
        "#]],
    );
}

#[test]
fn use_list_orders_go_when_their_counts_change() {
    check(
        "@g = global i8 0
define i1 @f(i8 %x, i8 %y) {
  store i8 %x, ptr @g
  store i8 %y, ptr @g
  store i8 %y, ptr @g
  %loaded = load i8, ptr @g
  %mixed = xor i8 %x, %loaded
  %c = icmp ule i8 %mixed, -1
  ret i1 %c
  uselistorder i8 %x, { 1, 0 }
  uselistorder i8 %y, { 1, 0 }
}
uselistorder ptr @g, { 3, 2, 1, 0 }
",
        expect![[r#"
            @g = global i8 0
            define i1 @f(i8 %x, i8 %y) {
              store i8 %x, ptr @g
              store i8 %y, ptr @g
              store i8 %y, ptr @g
              ret i1 true
              uselistorder i8 %y, { 1, 0 }
            }
        "#]],
    );
}

#[test]
fn new_instructions_get_fresh_names_and_the_location() {
    check(
        "define i1 @f(i8 %x, i8 %c.add) {
\t%above = icmp ugt i8 %x, 9
\t%below = icmp ult i8 %x, 21
\t%c = select i1 %above, i1 %below, i1 false, !prof !0, !dbg !1, !note !0 ; in range
\tret i1 %c
}
!0 = !{}
!1 = !{}
",
        expect![[r#"
            define i1 @f(i8 %x, i8 %c.add) {
            	%c.add1 = add i8 %x, -10, !dbg !1
            	%c = icmp ult i8 %c.add1, 11, !dbg !1, !note !0 ; in range
            	ret i1 %c
            }
            !0 = !{}
            !1 = !{}
        "#]],
    );
}

#[test]
fn an_intrinsic_is_declared_once() {
    let function = |name: &str, ty: &str| {
        let condition = ty.replace("i8", "i1");
        format!(
            "define {ty} @{name}({ty} %x, {ty} %y) {{
  %c = icmp ult {ty} %x, %y
  %m = select {condition} %c, {ty} %x, {ty} %y
  ret {ty} %m
}}"
        )
    };
    let text = [function("f", "i8"), function("g", "i8"), function("h", "<2 x i8>")].join("\n");
    check(
        &text,
        expect![[r#"
        define i8 @f(i8 %x, i8 %y) {
          %m = call i8 @llvm.umin.i8(i8 %x, i8 %y)
          ret i8 %m
        }

        declare i8 @llvm.umin.i8(i8, i8)
        define i8 @g(i8 %x, i8 %y) {
          %m = call i8 @llvm.umin.i8(i8 %x, i8 %y)
          ret i8 %m
        }
        define <2 x i8> @h(<2 x i8> %x, <2 x i8> %y) {
          %m = call <2 x i8> @llvm.umin.v2i8(<2 x i8> %x, <2 x i8> %y)
          ret <2 x i8> %m
        }

        declare <2 x i8> @llvm.umin.v2i8(<2 x i8>, <2 x i8>)"#]],
    );
    let declared = format!("{}\ndeclare i8 @llvm.umin.i8(i8, i8)", function("f", "i8"));
    assert_eq!(LLVM.fix(&declared).matches("@llvm.umin.i8").count(), 2);
}

#[test]
fn splats_are_written_as_the_function_writes_them() {
    check(
        "define <2 x i1> @old(<2 x i8> %x) {
  %c = icmp ule <2 x i8> %x, <i8 -1, i8 -1>
  ret <2 x i1> %c
}
define <2 x i1> @new(<2 x i8> %x) {
  %c = icmp ule <2 x i8> %x, splat (i8 -1)
  ret <2 x i1> %c
}
define <vscale x 2 x i1> @scalable(<vscale x 2 x i8> %x) {
  %c = icmp uge <vscale x 2 x i8> %x, zeroinitializer
  ret <vscale x 2 x i1> %c
}
",
        expect![[r#"
            define <2 x i1> @old(<2 x i8> %x) {
              ret <2 x i1> <i1 true, i1 true>
            }
            define <2 x i1> @new(<2 x i8> %x) {
              ret <2 x i1> splat (i1 true)
            }
            define <vscale x 2 x i1> @scalable(<vscale x 2 x i8> %x) {
              ret <vscale x 2 x i1> shufflevector (<vscale x 2 x i1> insertelement (<vscale x 2 x i1> poison, i1 true, i32 0), <vscale x 2 x i1> poison, <vscale x 2 x i32> zeroinitializer)
            }
        "#]],
    );
}

#[test]
fn a_long_chain_of_fixes() {
    let link = |n: usize| format!("  %{} = icmp ne i1 %{n}, false\n", n + 1);
    let chain: String = (0..1000).map(link).collect();
    let fixed = LLVM.fix(&format!("define i1 @f(i1 %0) {{\nentry:\n{chain}  ret i1 %1000\n}}\n"));
    assert_eq!(fixed, "define i1 @f(i1 %0) {\nentry:\n  ret i1 %0\n}\n");
}

#[test]
fn comments_that_list_predecessors_stay_true() {
    let function = "define i1 @f(i8 %0) {
  %2 = and i8 %0, 7
  %3 = icmp ult i8 %2, 8
  br label %4
4: ; preds = %1
  br label %5 ; after %4
5: ; preds = %4
  ret i1 %3
}
";
    let made_by = |release| {
        LLVM.fix(&format!(
            "{function}!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version {release}\"}}\n"
        ))
    };
    let closed = "2: ; preds = %1\n  br label %3 ; after %4\n3: ; preds = %2\n  ret i1 true\n";
    let kept = "4: ; preds = %1\n  br label %5 ; after %4\n5: ; preds = %4\n  ret i1 true\n";
    for (fixed, expected) in
        [(LLVM.fix(function), closed), (made_by("17.0.6"), kept), (made_by("20.1.0"), kept)]
    {
        assert!(fixed.contains(expected), "{fixed}");
    }
    assert!(made_by("17.0.6").contains("%3 = icmp") && !made_by("20.1.0").contains("%3 = icmp"));
}

#[test]
fn no_gap_is_left_where_no_comment_would_change() {
    let text = "define i1 @f(i8 %0) {
  %2 = and i8 %0, 7
  %3 = icmp ult i8 %2, 8
  br label %4
4: ; preds = %1
  ret i1 %3
}
!0 = !{!\"clang version 20.1.0\"}
";
    assert!(LLVM.fix(text).contains("2: ; preds = %1\n"));
}
