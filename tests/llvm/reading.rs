use expect_test::expect;

use crate::support::LLVM;

const DECIDED: &str = "define i1 @good(i8 %x) {\n  %c = icmp ule i8 %x, -1\n  ret i1 %c\n}\n";

#[track_caller]
fn reads(text: &str) {
    let errors: Vec<_> =
        LLVM.check(text).into_iter().filter(|it| it["severity"] == "error").collect();
    assert!(errors.is_empty(), "{errors:?}");
}

#[test]
fn top_level_entities() {
    reads(
        r#"source_filename = "a;b.c"
target datalayout = "e-p:32:32-i64:64-ni:3"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"
%pair = type <{ i8, [2 x <vscale x 4 x i1>] }>
%"hidden type" = type opaque
$group = comdat largest
@0 = private unnamed_addr addrspace(1) constant [2 x i8] c"}\00", section "s", align 1
@tls = external thread_local(initialexec) global target("spirv.Image", float, 1), !note !0
@wide = global i300 -1, comdat($group) #0 @next = global half 0xH3C00
@other = weak alias i8, getelementptr (i8, ptr @wide, i32 1)
declare !note !0 cc 10 noundef range(i8 0, 4) i8 @f(ptr captures(none) align(8), ...) memory(argmem: read)
attributes #0 = { alignstack=8 "key"="value" }
!all = !{!0, !1}
!0 = distinct !{null, !"text", i32 u0xFF, !{!0}}
!1 = !DIFile(filename: "a.c",
             directory: "/")
^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
"#,
    );
}

#[test]
fn instructions() {
    reads(
        r#"declare i32 @may_throw(...)
define { i8, i1 } @f(ptr, i8 %"a b") prefix { i8 } { i8 1 } personality ptr @may_throw
{
  %2 = alloca i8, i32 4, align 2, addrspace(5) /* } */
  load atomic volatile i8, ptr %0 syncscope("agent") acquire, align 1
    #dbg_value(!DIArgList(i8 %3, i8 1), !{}, !DIExpression(DW_OP_LLVM_arg, 0), !{})
  %pair = cmpxchg weak ptr %0, i8 %3, i8 %"a\20b" seq_cst monotonic
  %old = atomicrmw umax ptr %0, i8 1 release
  %float = tail call fast float asm sideeffect "nop", "=r"() nounwind [ "tag"(i8 %old) ]
  %n = invoke i32 (...) @may_throw(double -1.5e+3)
          to label %"next block" unwind label %pad
"next block":
  switch i32 %n, label %7 [ i32 1, label %7
                            i32 2, label %7 ]
7: ret { i8, i1 } %pair
pad:
  %caught = landingpad { ptr, i32 } cleanup
          catch ptr null
  resume { ptr, i32 } %caught
}
"#,
    );
}

#[test]
fn typed_pointers_and_removed_expressions() {
    reads(
        "@g = global i32 0
@p = global i8 addrspace(2)* addrspacecast (i8* bitcast (i32* @g to i8*) to i8 addrspace(2)*)
@q = global i1 fcmp olt (float 1.0, float bitcast (i32 ptrtoint (i32* @g to i32) to float))
define void (i32)* @f(void (i32)** %slot) {
  %callee = load void (i32)*, void (i32)** %slot
  call void %callee(i32 udiv (i32 7, i32 ptrtoint (i32* @g to i32)))
  ret void (i32)* %callee
}",
    );
}

#[test]
fn what_is_unknown_is_opaque() {
    let text = "define future(1) i1 @f(i8 shiny %x) newer {
  %y = frobnicate i8 %x,
         [ i8 1 ]
  %z = add nfancy i8 %y, 1
  %c = icmp ule i8 %z, -1
  ret i1 %c
}";
    assert_eq!(LLVM.codes(text), [&["unknown-word"; 5][..], &["compare-always-true"]].concat());
}

#[test]
fn errors_say_what_was_expected() {
    let lines = [
        "%a = add i8 %x,",
        "%a = add i8 %x 1",
        "%a = icmp i8 %x, 1",
        "%a = zext i8 %x to",
        "%a =",
        "%a",
        "%a = add i8 %x, null",
        "%a = add <2 x i8> <i8 1>, zeroinitializer",
        "call void @f(i8 %x",
        "call void @f(i8",
        "%a = load i8, ptr null, align",
        "%a = add i8 %\"x, 1",
        "switch i8 %x, label %b [ i8 1, label\n    i8 2, label %b\n  ]",
        "%a = add i8 %x, 1\nb:",
    ];
    let errors =
        |line| LLVM.findings(&format!("define void @f(i8 %x) {{\n  {line}\n  ret void\n}}"));
    let note = "  line 1: `@f` is not analysed while it has this error\n";
    let errors = |line| errors(line).strip_suffix(note).expect(line).to_owned();
    expect![[r#"
        2:17 syntax: expected a value after `,`
        2:18 syntax: expected `,`, found `1`
        2:13 syntax: expected a predicate such as `eq` or `ult`, found `i8`
        2:19 syntax: expected a type after `to`
        2:3 syntax: expected an instruction with a result after `%a =`
        2:3 syntax: expected `=` after `%a`
        2:19 invalid: expected a value of type `i8`, found `null`
        2:21 invalid: expected a value of type `<2 x i8>`, found `<i8 1>`
        2:19 syntax: expected `,` or `)` after `%x`
        2:16 syntax: expected a value after `i8`
        2:27 syntax: expected an alignment after `align`
        2:15 syntax: expected a closing `"`
        2:34 syntax: expected a block after `label`
        2:8 invalid: expected a terminator such as `br` or `ret` at the end of `%0`
    "#]]
    .assert_eq(&lines.map(errors).concat());
}

#[test]
fn an_error_costs_only_its_own_item() {
    let halves = [
        "define i8 @f(i8 %x) {\n  ret i8 %x",
        "define i8 @f(i8 %x) {\n  %a = insertvalue { i8",
        "define i8 @f(i8 %x",
        "define",
        "defi",
        "@g = global [2 x i8] [i8 1,",
        "@g = global [2 x i8] c\"a",
        "@g",
        "%t = type {",
        "!0 = !DIFile(filename: ",
        "attributes #0 = {",
        "}",
    ];
    for half in halves {
        let text = format!("{DECIDED}{half}\n{}", DECIDED.replace("good", "fine"));
        assert_eq!(
            LLVM.codes(&text),
            ["compare-always-true", "syntax", "compare-always-true"],
            "{half}"
        );
        let fixed = LLVM.fix(&text);
        assert!(fixed.contains(half) && !fixed.contains("icmp"), "{fixed}");
    }
}

#[test]
fn a_function_in_a_comment_is_not_read() {
    assert!(LLVM.codes(&format!("/*\n{DECIDED}*/\n")).is_empty());
    assert_eq!(LLVM.codes(&format!("/*\n{DECIDED}")), ["syntax"]);
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth: usize| {
        let around = |open: &str, inner: &str, close: &str| {
            open.repeat(depth) + inner + &close.repeat(depth)
        };
        [
            format!("@g = external global {}", around("[1 x ", "i8", "]")),
            format!("@g = external global i8{}*", "()".repeat(depth)),
            format!("@g = global i8 {}", around("add (i8 undef, i8 ", "undef", ")")),
            format!("!0 = {}", around("!{", "", "}")),
            format!("!0 = {}", around("!DILocation(scope: ", "null", ")")),
        ]
    };
    nested(200).iter().for_each(|text| reads(text));
    nested(50_000).iter().for_each(|text| assert_eq!(LLVM.codes(text), ["limit"]));
}

#[test]
fn line_ends_do_not_matter() {
    let text = format!("; a comment\n@g = global i8\n{DECIDED}");
    assert_eq!(LLVM.codes(&text), ["syntax", "compare-always-true"]);
    for end in ["\r\n", "\r"] {
        assert_eq!(LLVM.findings(&text.replace('\n', end)), LLVM.findings(&text));
    }
}

#[test]
fn integer_literals_wrap_and_may_be_hexadecimal() {
    for (a, b) in [("255", "-1"), ("u0x80", "-128"), ("s0x0F", "-1"), ("s0x4", "-4"), ("257", "1")]
    {
        let text = format!("define i1 @f() {{\n  %c = icmp eq i8 {a}, {b}\n  ret i1 %c\n}}");
        assert_eq!(LLVM.codes(&text), ["compare-always-true"], "{a}");
    }
}

#[test]
fn a_call_through_a_named_function_type_may_take_no_number() {
    let text = |ty: &str| {
        format!(
            "%F = type void ()\ndeclare void @g()\ndefine i1 @f(i32 %x) {{\n  call {ty} @g()
  and i32 %x, 1\n  or i32 %x, 8\n  %c = icmp ult i32 %2, 2\n  ret i1 %c\n}}\n"
        )
    };
    assert_eq!(LLVM.fix(&text("%F")), text("%F"));
    assert!(LLVM.fix(&text("void")).contains("ret i1 false"));
}

#[test]
fn valid_text_is_not_taken_for_a_demangled_name() {
    let texts = [
        "@operator=global i8 0\n@p = global ptr addrspace(1) addrspacecast (ptr @operator to ptr addrspace(1))\n",
        "declare void @g (ptr /* a::*/)\n@p = global ptr @g\n",
    ];
    for text in texts {
        assert_eq!(LLVM.findings(text), "", "{text}");
    }
}
