//! Hovers on blocks and on the targets of branches.

use expect_test::expect;

use crate::hover_at;
use crate::support::LLVM;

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
