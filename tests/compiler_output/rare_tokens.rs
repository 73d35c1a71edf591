//! Hovers on inline assembly, wide floats, and the words between operands.

use expect_test::expect;

use crate::support::LLVM;
use crate::{first_parts, hover_at};

const FUNCTION: &str = r#"define range(i8 -1, 5) i8 @f(i32 range(i32 1, 0) %x, i1 %c, <vscale x 2 x i8> %v, ptr %p) {
  %t = call i32 asm sideeffect "inc $1\0A\09add $1, $2", "=&r,{ax},0,*m,q,~{memory},~{flags}"(i32 %x, i32 %x, ptr elementtype(i8) %p, i8 1), !srcloc !0
  call void asm "", ""()
  %low = trunc i32 %t to i8
  %sum = call <vscale x 2 x i8> @llvm.vp.add.nxv2i8(<vscale x 2 x i8> %v, <vscale x 2 x i8> %v, <vscale x 2 x i1> splat (i1 true), i32 %x)
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  %frame = call ptr @llvm.coro.frame()
  br i1 %c, label %end, label %end
end:
  ret i8 %low
}
!0 = !{i64 77}
"#;

#[test]
fn inline_assembly_is_decoded() {
    let places = ["asm", "sideeffect", "\"inc", "\"=&r", "\"\", ", "\"\"()", "!srcloc"];
    expect![[r#"
        `asm` calls inline assembly. The first string is its text, in which `$0` is the first operand, and the second says where each operand is.
        `sideeffect` says that the assembly has effects that its constraints do not show, so it stays even if its result is unused.
        inc $1
            add $1, $2
        - `$0` is an output in a general register, which may be written before the inputs are read
        - `$1` is an input in `ax`
        - `$2` is an input in the same place as `$0`
        - `$3` is an input in memory, whose address is passed
        - `$4` is an input under the constraint `q`
        - It may change any memory, `flags`
        The assembly has no instructions. It matters only to the optimiser, by its constraints and effects.
        The assembly has no operands and no clobbers.
        `!srcloc` gives numbers that the front end maps back to the source of this call, so that an error of the assembler or the code generator can name its line. They are no line numbers.
    "#]].assert_eq(&first_parts(LLVM, FUNCTION, &places));
}

#[test]
fn the_words_between_operands_and_families_of_intrinsics_are_explained() {
    let places = [
        "range(i8",
        "5) i8",
        "i32 1, 0",
        "vscale",
        "void",
        "to i8",
        "i1 %c, label",
        "label",
        "@llvm.vp",
        "@llvm.coro.suspend",
        "@llvm.coro.frame",
    ];
    expect![[r#"
        The value is in `[-1, 4]`, or else poison.
        The value is in `[-1, 4]`, or else poison.
        The value is in `[1, 4294967295]` unsigned, or else poison.
        `vscale` makes the vector scalable: its lanes are the number that follows, times a positive factor that the hardware fixes while the program runs.
        `void` stands for no value.
        `to` names the type of the result. `trunc` keeps the low bits of an integer.
        `i1` is a truth value: `true` or `false`. Read as signed, `true` is -1.
        `label` says that the name after it is a block of this function.
        `llvm.vp.add` is a vector-predicated operation: it acts only on the lanes whose mask bit is set and whose index is below its explicit vector length.
        `llvm.coro.suspend` suspends the coroutine. It gives -1 on suspending, 0 when it is resumed and 1 when it is destroyed.
        `llvm.coro.frame` is a step in the life of a coroutine, which the coroutine passes turn into plain code.
    "#]].assert_eq(&first_parts(LLVM, FUNCTION, &places));
    let empty = FUNCTION.replace("-1, 5", "0, 0");
    assert!(!hover_at(LLVM, &empty, "range(i8").contains("The value is"));
}

#[test]
fn a_wide_float_is_shown_in_decimal() {
    let literals = [
        "x86_fp80 0xK4000A000000000000000",
        "x86_fp80 0xKBFFBCCCCCCCCCCCCCCCD",
        "x86_fp80 0xK7FFEFFFFFFFFFFFFFFFF",
        "x86_fp80 0xK7FFF8000000000000000",
        "x86_fp80 0xK7FFFC000000000000000",
        "x86_fp80 0xK80000000000000000000",
        "fp128 0xL00000000000000004000400000000000",
        "ppc_fp128 0xM40040000000000000000000000000000",
    ];
    let shown =
        |it| hover_at(LLVM, &format!("@g = global {it}"), "0x").trim_start().replace("\n\n", "  ");
    expect![[r#"
            x86_fp80 2.5
            x86_fp80 -0.1  That is rounded: the type has more digits.
            x86_fp80 1.189731e4932  That is rounded: the type has more digits.
            x86_fp80 inf
            x86_fp80 NaN
            x86_fp80 -0.0
            fp128 2.5
            ppc_fp128 2.5
    "#]]
    .assert_eq(&literals.map(shown).concat());
}
