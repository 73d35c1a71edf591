//! Hovers that decode the token under the cursor.

use expect_test::expect;

use crate::support::LLVM;

const MODULE: &str = r#"target datalayout = "e-i64:64"
%node = type { i32, [4 x i16], ptr }
@text = constant [5 x i8] c"\C3\A9\22\0A\00", align 1
declare noalias align 8 ptr @_ZN3geo4areaEjPKc(ptr noalias readonly captures(none)) readonly
declare void @_ZN4core3fmt5write17h0123456789abcdefE()
declare void @_RNvCs1234_7mycrate3run()
declare void @_Zbroken()
define float @f(ptr %p, i32 %x, i32 %y, <2 x i32> %a, <2 x i32> %b, float %z) {
entry:
  %field = getelementptr inbounds %node, ptr %p, i64 -1, i32 1, i32 %x
  %turned = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 39)
  %joined = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 7)
  %mixed = shufflevector <2 x i32> %a, <2 x i32> %b, <3 x i32> <i32 1, i32 2, i32 poison>
  %sum = add nsw i32 %x, 1, !dbg !6
  %shifted = shl nsw i32 %x, 1
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %small = fadd half 0xHC100, 0xH0001
  %wide = fadd fp128 0xL00000000000000004000000000000000, 0xL00000000000000004000000000000000
  %byte = load i8, ptr %p, align 2, !tbaa !10, !range !13
  br label %loop
loop:
  %less = fcmp ult float %z, 0x40091EB860000000
  br i1 %less, label %side, label %latch, !prof !14
side:
  br label %latch
latch:
  %below = icmp ult i32 %x, %y
  br i1 %below, label %loop, label %end, !llvm.loop !15
end:
  ret float %z
}
!1 = !DIFile(filename: "walk.c", directory: ".")
!2 = !DIFile(filename: "pick.h", directory: ".")
!3 = distinct !DILexicalBlock(scope: !5, file: !2, line: 4)
!4 = distinct !DISubprogram(name: "run", scope: !1, file: !1, line: 20)
!5 = distinct !DISubprogram(name: "pick", scope: !2, file: !2, line: 3)
!6 = !DILocation(line: 5, column: 9, scope: !3, inlinedAt: !7)
!7 = distinct !DILocation(line: 22, column: 3, scope: !4)
!10 = !{!11, !12, i64 4}
!11 = !{!"_ZTS4pair", !12, i64 0, !12, i64 4}
!12 = !{!"short"}
!13 = !{i8 0, i8 10, i8 100, i8 -56}
!14 = !{!"branch_weights", !"expected", i32 3, i32 1}
!15 = distinct !{!15, !7, !16, !17}
!16 = !{!"llvm.loop.unroll.count", i32 4}
!17 = !{!"my.own", i32 1}
"#;

fn hover_in(text: &str, at: &str) -> String {
    assert!(text.contains(at), "{at}");
    LLVM.hover(&text.replacen(at, &format!("$0{at}"), 1))
}

/// The first part of each hover.
fn answers(places: &[&str]) -> String {
    let answer = |at: &&str| {
        let hover = hover_in(MODULE, at);
        format!("{}\n", hover.split("\n\n").next().unwrap().trim())
    };
    places.iter().map(answer).collect()
}

#[test]
fn an_address_is_a_base_and_bytes() {
    expect![[r#"
            %field = %p + 2 * sext(%x) - 20

        The offset is in bytes. It points to element `%x` of field 1 of `%node`, which has type `i16`.

        `%field` has type `ptr`.
    "#]].assert_eq(&hover_in(MODULE, "%field"));
    let unknown = MODULE.replace("target datalayout = \"e-i64:64\"", "target triple = \"x\"");
    assert!(!hover_in(&unknown, "%field").contains("%p +"));
}

#[test]
fn shuffles_and_rotates_are_spelled_out() {
    expect![[r#"
        %mixed = <%a[1], %b[0], poison>
        %turned = %x rotated left by 7
    "#]]
    .assert_eq(&answers(&["shufflevector", "@llvm.fshl"]));
    assert!(!hover_in(MODULE, "%joined").contains("rotated"));
}

#[test]
fn a_word_means_what_its_place_makes_it() {
    expect![[r#"
        `nsw` means no signed wrap: the result is poison if the exact result of the signed operands does not fit the type.

        Language Reference: https://llvm.org/docs/LangRef.html#i-add
    "#]].assert_eq(&hover_in(MODULE, "nsw"));
    expect![[r#"
        `add` adds two integers. The sum wraps around, unless `nuw` or `nsw` makes that poison.
        `nsw` means no signed wrap: the result is poison if a bit is shifted out that differs from the result's sign bit.
        `ult` holds if the first operand is less than the second, or if either is a NaN.
        `ult` holds if the first operand is less than the second, with both read as unsigned.
        `align` promises that the address is a multiple of this many bytes. If it is not, the behaviour is undefined.
        `align` turns the pointer into poison unless it is a multiple of this many bytes.
        `noalias` promises, on a result, memory that no other pointer of the caller reaches, as from `malloc`.
        `noalias` is like C's `restrict`. If memory changes during the call and is accessed through this pointer, any access to it through an unrelated pointer is undefined behaviour.
        `readonly` makes a write through this pointer undefined behaviour. The memory may still change through other pointers.
        `readonly` is, on a function, the older spelling of `memory(read)`.
        `captures` lists all that the callee may keep or reveal of this pointer: `none`; its `address`, or only `address_is_null`; its `provenance`, which is the right to access the memory after the call, or only `read_provenance`. What follows `ret:` is for the result alone.
    "#]].assert_eq(&answers(&[
        "add nsw",
        "nsw i32 %x, 1\n",
        "ult float",
        "ult i32",
        "align 2",
        "align 8",
        "noalias align",
        "noalias readonly",
        "readonly captures",
        "readonly\n",
        "none",
    ]));
    assert_eq!(hover_in(MODULE, "align 1"), "");
    assert!(!hover_in(MODULE, "add ptr").contains("adds two integers"));
}

#[test]
fn literals_are_decoded() {
    expect![[r#"
        float 3.14
        half -2.5
        half 5.960464477539063e-8
        "é\"\n"
    "#]]
    .assert_eq(&answers(&["0x4009", "0xHC100", "0xH0001", "c\"\\C3"]));
    assert!(hover_in(MODULE, "0xL").trim_start().starts_with("%wide = fadd"));
}

#[test]
fn names_are_demangled() {
    expect![[r#"
        geo::area(unsigned int, char const*)
        core::fmt::write
        mycrate::run
        declare void @_Zbroken()
    "#]]
    .assert_eq(&answers(&["@_ZN3geo", "@_ZN4core", "@_RNv", "@_Zbroken"]));
}

#[test]
fn metadata_is_put_into_words() {
    expect![[r#"
        pick.h:5:9 in pick
            inlined at walk.c:22:3 in run
        function run at walk.c:20
        An access of type `short`, at offset 4 in `pair`.
        The value is in `[0, 9]` or in `[100, 199]` unsigned, or else poison.
        - `%side`: 75.00%, with weight 3
        - `%latch`: 25.00%, with weight 1
        - The loop begins at `walk.c:22:3 in run`.
        - It is to be unrolled by a factor of 4.
        - `!"my.own", i32 1`
    "#]]
    .assert_eq(&answers(&["!dbg", "!4 =", "!tbaa", "!13", "!prof", "!llvm.loop"]));
}

#[test]
fn metadata_in_doubt_is_not_decoded() {
    let twice = format!("{MODULE}!13 = !{{i8 0, i8 2}}\n");
    assert!(!hover_in(&twice, "!range").contains("The value is"));
    let too_few = MODULE.replace("i32 3, i32 1}", "i32 3}");
    assert!(!hover_in(&too_few, "!prof").contains("weight"));
    let circular = MODULE.replace("scope: !4)", "scope: !4, inlinedAt: !7)");
    assert!(hover_in(&circular, "!dbg").contains("pick.h:5:9"));
}

#[test]
fn a_block_has_its_dominator_and_loop() {
    expect![[r#"
            latch:  ; reached from %loop, %side

        Its immediate dominator is `%loop`. It is in the loop of `%loop`, at depth 1.
    "#]]
    .assert_eq(&hover_in(MODULE, "latch:"));
    assert!(hover_in(MODULE, "loop:").contains("header of a loop at depth 1"));
    assert!(!hover_in(MODULE, "end:").contains("depth"));
}
