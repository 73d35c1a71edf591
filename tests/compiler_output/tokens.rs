//! Hovers that decode the token under the cursor.

use expect_test::expect;

use crate::support::LLVM;
use crate::{first_parts, hover_at};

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
    hover_at(LLVM, text, at)
}

fn answers(places: &[&str]) -> String {
    first_parts(LLVM, MODULE, places)
}

#[test]
fn an_address_is_a_base_and_bytes() {
    expect![[r#"
            %field = %p + 2 * sext(%x) - 20

        The offset is in bytes. It points to element `%x` of field 1 of `%node`, which has type `i16`.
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
    assert_eq!(hover_in(MODULE, "0xL").trim(), "fp128 2.0");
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

#[test]
fn an_integer_shows_its_bits_where_digits_hide_them() {
    let text = "define i32 @f(i32 %x, i8 %c, [300 x i8] %all) {
  %a = and i32 %x, 1835008
  %b = and i32 %x, -16
  %d = xor i32 %x, -2147483648
  %e = icmp eq i8 %c, 48
  %small = add i32 %x, 12
  %index = extractvalue [300 x i8] %all, 299
  ret i32 4096
}";
    expect![[r#"
        i32 1835008 = 0x1C0000  ; bits 18 to 20
        i32 -16 = 0xFFFFFFF0 = 4294967280 unsigned  ; bits 4 and above
        i32 -2147483648 = 0x80000000 = 2147483648 unsigned  ; the least signed value
        i8 48 = 0x30 = '0'
        i32 4096 = 0x1000  ; 2^12
    "#]]
    .assert_eq(&first_parts(LLVM, text, &["1835008", "-16", "-2147", "48\n  %s", "4096"]));
    for at in ["12", "299", "300"] {
        assert!(!hover_at(LLVM, text, at).contains("0x"), "{at}");
    }
}

#[test]
fn an_access_has_its_size_and_its_address() {
    let text = "target datalayout = \"e-p:32:32-i64:64-q7\"
define i64 @f(ptr %p, i32 %i, i32 %n) {
  %pair = alloca {i8, i64}
  %many = alloca i64, i32 %n
  %at = getelementptr i64, ptr %p, i32 %i
  %v = load i16, ptr %at
  %w = load i64, ptr %p
  ret i64 %w
}";
    expect![[r#"
        It reserves 16 bytes on the stack.
        It reads 2 bytes at `%p + 8 * %i`.
        - `e`: little-endian
        - `p:32:32`: a pointer in address space 0 has 32 bits, aligned to 32 bits
        - `i64:64`: an integer of 64 bits is aligned to 64 bits
        - `q7`
    "#]]
    .assert_eq(&first_parts(LLVM, text, &["%pair", "%v", "e-p:32"]));
    expect![[r#"
            %many = alloca i64, i32 %n  ; type ptr

        No instruction uses it.
            %w = load i64, ptr %p  ; type i64

        - used by `ret i64 %w` (line 8)
    "#]]
    .assert_eq(&(hover_at(LLVM, text, "%many") + &hover_at(LLVM, text, "%w")));
}

#[test]
fn a_node_is_decoded_by_its_shape_and_its_users() {
    let text = r#"define void @f(ptr %p) {
  %v = load ptr, ptr %p, !tbaa !0, !noalias !5, !noundef !9
  ret void
}
!llvm.module.flags = !{!3}
!0 = !{!1, !1, i64 0}
!1 = !{!"p2 _ZTS4pair", !2, i64 0}
!2 = !{!"Simple C++ TBAA"}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"no flag", i32 2}
!5 = !{!6}
!6 = distinct !{!6, !7, !"_Z4copyPi: argument 0"}
!7 = distinct !{!7, !"_Z4copyPi"}
!8 = !{!"no type", !9, i64 0}
!9 = !{}
"#;
    let places = ["!0 =", "!1 =", "!3 =", "!4 =", "!5,", "!6 =", "!8 =", "!9\n"];
    expect![[r#"
        An access of type `pair**`.
        The type `pair**`, for type-based alias analysis.
        The module's flag `uwtable` is `i32 2`. Where another module has it too, linking takes the greater.
        !4 = !{i32 7, !"no flag", i32 2}
        - `!6`: `argument 0` of `copy(int*)`
        !6 = distinct !{!6, !7, !"_Z4copyPi: argument 0"}
        !8 = !{!"no type", !9, i64 0}
        `!noundef` makes it undefined behaviour to load a value that is `undef` or poison in any bit.
    "#]].assert_eq(&first_parts(LLVM, text, &places));
}

#[test]
fn the_words_of_globals_and_unwinding_have_meanings() {
    let text = r#"$g = comdat any
@g = external constant i32
declare void @may() "target-cpu"="x86-64" "own"="1"
define void @f(ptr %p) personality ptr @may {
  invoke void @may() to label %ok unwind label %pad
ok:
  %old = atomicrmw umax ptr %p, i32 1 monotonic
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}"#;
    let places = ["any", "constant", "\"x86", "unwind", "umax", "cleanup"];
    expect![[r#"
        `any` lets the linker keep any one of the groups with this name.
        `constant` promises that the contents never change, so a load may be replaced by what the initializer says.
        `"target-cpu"` names the processor whose instructions the function may use.
        `unwind` names the block to which control goes if the call throws.
        `umax` stores the greater or the lesser of the old value and the operand, read as unsigned. The result is the old value.
        `cleanup` makes every exception stop here, so that destructors can run before `resume` passes it on.
    "#]].assert_eq(&first_parts(LLVM, text, &places));
    assert_eq!(hover_at(LLVM, text, "\"own"), "");
}

#[test]
fn memory_effects_and_the_lines_of_a_module_are_explained() {
    let text = "target triple = \"x86_64\"\ndeclare void @f() memory(none)\n\
        attributes #0 = { memory(read, argmem: readwrite, errnomem: write) }\n!llvm.ident = !{}\n";
    let places = ["none", "argmem", "triple", "declare", "!llvm.ident"];
    expect![[r#"
        - It does not touch memory.
        - It may read and write what its pointer arguments point to.
        - It may only write `errno`.
        - It may only read other memory.
        `triple` names the processor, vendor and system for which code is made. LLVM's tools take the data layout from it if the module has none.
        `declare` gives the signature of a function whose body is elsewhere. Its attributes are promises on which callers may rely.
        `!llvm.ident` lists the compilers that made the module. They are recorded in the object file.
    "#]].assert_eq(&first_parts(LLVM, text, &places));
}

#[test]
fn a_type_outside_an_instruction_is_explained() {
    let text = "declare void @f(i24, bfloat)\n!0 = !{!\"Simple C/C++ TBAA\"}\n";
    assert!(hover_at(LLVM, text, "i24").starts_with("`i24` is an integer"));
    assert!(hover_at(LLVM, text, "bfloat").contains("8 bits of precision"));
    assert!(hover_at(LLVM, text, "!0").starts_with("The root of the types"));
}
