//! Hovers on blocks and on the targets of branches.

use expect_test::expect;

use crate::hover_at;
use crate::support::{LLVM, MLIR};

const FUNCTION: &str = "define void @f(i32 %x, i32 %y, i1 %c, ptr %p) {
entry:
  %small = icmp ult i32 %x, 10
  %both = and i1 %small, %c
  br i1 %both, label %yes, label %_Z3getv.exit
yes:
  %some = icmp ne i32 %y, 0
  call void @llvm.assume(i1 %some)
  switch i32 %y, label %_Z3getv.exit [ i32 1, label %case i32 2, label %case ]
case:
  store volatile i32 1, ptr %p, !nontemporal !0
  store volatile i32 2, ptr %p
  store volatile i32 3, ptr %p
  store volatile i32 4, ptr %p
  store volatile i32 5, ptr %p
  store volatile i32 6, ptr %p
  br label %_Z3getv.exit
_Z3getv.exit:
  ret void
}
!0 = !{i32 1}
";

#[test]
fn a_target_shows_its_code_and_what_is_known_there() {
    expect![[r#"
            case:  ; reached from %yes
              store volatile i32 1, ptr %p
              store volatile i32 2, ptr %p
              store volatile i32 3, ptr %p
              store volatile i32 4, ptr %p
              ; 2 more instructions
              br label %_Z3getv.exit

        Known on entry:

        - `%y` is one of `1, 2`, by the switch to `%case` (line 9)
        - `%y != 0`, by `@llvm.assume` (line 8)
        - `%x <u 10`, by the branch to `%yes` (line 5)
        - `%c` is true, by the branch to `%yes` (line 5)
    "#]]
    .assert_eq(&hover_at(LLVM, FUNCTION, "%case"));
}

#[test]
fn only_what_holds_on_every_way_in_is_known() {
    expect![[r#"
            _Z3getv.exit:  ; reached from %entry, %yes, %case

        By its name, an inlined call of `get()` has returned here. Its immediate dominator is `%entry`.
    "#]].assert_eq(&hover_at(LLVM, FUNCTION, "_Z3getv.exit:"));
    assert!(!hover_at(LLVM, FUNCTION, "yes:").contains("%y != 0"));
    let either = FUNCTION.replace("and i1", "or i1");
    assert!(!hover_at(LLVM, &either, "yes:").contains("%x <u 10"));
}

const KERNEL: &str = "func.func @f(%n: i32, %c: i1) {
  %zero = arith.constant 0 : i32
  %some = arith.cmpi sgt, %n, %zero : i32
  %both = arith.andi %some, %c : i1
  cf.cond_br %both, ^head(%zero : i32), ^end
^head(%i: i32):
  %done = arith.cmpi uge, %i, %n : i32
  cf.cond_br %done, ^end, ^body
^body:
  %next = arith.addi %i, %n : i32 loc(unknown)
  scf.if %c {
    cf.assert %c, \"c\"
  }
  cf.br ^head(%next : i32)
^end:
  return
^lost:
  cf.br ^end
}
";

#[test]
fn an_mlir_block_has_its_place_and_its_conditions() {
    let shown = ["^body\n", "^head(%i", "^end:", "^lost"].map(|at| hover_at(MLIR, KERNEL, at));
    expect![[r#"
            ^body:  // reached from ^head
              %next = arith.addi %i, %n : i32
              scf.if %c { ... }
              cf.br ^head(%next : i32)

        It is in the loop of `^head`, at depth 1. Known on entry:

        - `%i <u %n`, by `cf.cond_br` (line 8)
        - `%n >s %zero`, by `cf.cond_br` (line 5)
        - `%c` is true, by `cf.cond_br` (line 5)
        ---
            ^head(%i: i32):  // reached from entry, ^body

        Its immediate dominator is `entry`. It is the header of a loop at depth 1. Known on entry:

        - `%n >s %zero`, by `cf.cond_br` (line 5)
        - `%c` is true, by `cf.cond_br` (line 5)
        ---
            ^end:  // reached from entry, ^head

        Its immediate dominator is `entry`.
        ---
            ^lost:

        No path from the entry leads here.
    "#]]
    .assert_eq(&shown.join("---\n"));
    let either = KERNEL.replace("andi", "ori");
    assert!(!hover_at(MLIR, &either, "^body:").contains("%n >s"));
    let twice = KERNEL.replace("%done, ^end, ^body", "%done, ^body, ^body");
    assert!(!hover_at(MLIR, &twice, "^body:").contains("%i <u"));
}
