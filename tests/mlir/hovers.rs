//! What a hover says.

use expect_test::{Expect, expect};

use crate::MLIR;

const NEST: &str = r"
#flat = affine_map<(d0, d1) -> (d0 * 32 + d1)>
func.func @f(%A: memref<?xf32>, %n: index, %x: i8) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 32 step 8 {
      %k = affine.apply #flat(%i, %j)
      %q = affine.apply affine_map<(d0) -> (d0 floordiv 8)>(%k)
      %t = affine.min affine_map<(d0) -> (8, 32 - d0)>(%j)
      %v = affine.load %A[%k mod 32] : memref<?xf32>
      %w = arith.addf %v, %v : f32
      %b = arith.cmpi slt, %i, %n : index
      %o = arith.cmpi slt, %j, %n : index
    }
  }
  return
}
";

#[track_caller]
fn hover(at: &str, expected: Expect) {
    expected.assert_eq(&MLIR.hover(&NEST.replacen(at, &format!("$0{at}"), 1)));
}

#[test]
fn an_alias_shows_its_map() {
    hover(
        "#flat(%i",
        expect![[r#"
            affine_map<(d0, d1) -> (d0 * 32 + d1)>

        The row-major linearization of `? x 32`.

        Its inverse is `(r0) -> (r0 floordiv 32, r0 mod 32)`, where `0 <= d1 < 32`.

          d0 ↓ d1 →   0   1   2   3
                  0   0   1   2   3
                  1  32  33  34  35
                  2  64  65  66  67
                  3  96  97  98  99
    "#]],
    );
}

#[test]
fn an_apply_is_composed() {
    hover(
        "affine.apply affine_map",
        expect![[r#"
                %q = (%i * 32 + %j) floordiv 8

            `%q` is at least `0`.

            - `0 <= %i < %n` (line 4)
            - `0 <= %j < 32` (line 5)
            - `%j` steps by `8` from `0` (line 5)

            `affine.apply` gives the one result of an affine map. The dimensions stand in `(...)`, and the symbols in `[...]`.

            MLIR reference: https://mlir.llvm.org/docs/Dialects/Affine/#affineapply-affineaffineapplyop
        "#]],
    );
}

#[test]
fn a_part_speaks_of_itself() {
    hover(
        "mod 32",
        expect![[r#"
                %k mod 32 = %j
                          = (%i * 32 + %j) mod 32

            `%k mod 32` is in `[0, 24]`, a multiple of 8.

            - `0 <= %j < 32` (line 5)
            - `%j` steps by `8` from `0` (line 5)
        "#]],
    );
}

#[test]
fn a_minimum() {
    hover(
        "affine.min",
        expect![[r#"
                %t = 8
                   = min(8, 32 - %j)

            `%t` is always `8`.

            - `0 <= %j < 32` (line 5)
            - `%j` steps by `8` from `0` (line 5)

            `affine.min` gives the least result of an affine map.

            MLIR reference: https://mlir.llvm.org/docs/Dialects/Affine/#affinemin-affineaffineminop
        "#]],
    );
}

#[test]
fn a_subscript() {
    hover(
        "affine.load",
        expect![[r#"
            `%A[0..24]` of `?`: in bounds if `25 <= dim(%A, 0)`.

            - across iterations (`%j`): strided by 8 elements
            - across iterations (`%i`): the same for all

                index[0] = %j

            - `0 <= %j < 32`, in steps of 8 (line 5)

            `affine.load` reads one element of a buffer, at affine subscripts. One outside its shape is undefined behaviour.

            MLIR reference: https://mlir.llvm.org/docs/Dialects/Affine/#affineload-affineaffineloadop
        "#]],
    );
}

#[test]
fn a_loop_variable() {
    hover(
        "%j = 0",
        expect![[r#"
                %j : index
                0 <= %j < 32, step 8

            The trip count of `%j` is 4. `%j` is in `[0, 24]`, a multiple of 8.
        "#]],
    );
}

#[test]
fn a_symbolic_loop() {
    hover(
        "affine.for %i",
        expect![[r#"
                0 <= %i < %n, step 1

            The trip count of `%i` is `max(0, %n)`.

            `affine.for` runs its region from the greatest lower bound to below the least upper bound, by a positive constant step.

            MLIR reference: https://mlir.llvm.org/docs/Dialects/Affine/#affinefor-affineaffineforop
        "#]],
    );
}

#[test]
fn a_value_has_its_type_and_definition() {
    hover(
        "%v, %v",
        expect![[r#"
            %v : f32

        - defined by `%v = affine.load %A[%k mod 32] : memref<?xf32>` (line 9)
    "#]],
    );
}

#[test]
fn an_index_has_its_range() {
    hover(
        "%k)",
        expect![[r#"
                %k : index

            `%k` is at least `0`, a multiple of 8.

            - defined by `%k = affine.apply #flat(%i, %j)` (line 6)
            - `0 <= %i < %n` (line 4)
            - `0 <= %j < 32` (line 5)
            - `%j` steps by `8` from `0` (line 5)
        "#]],
    );
}

#[test]
fn a_decided_compare() {
    hover(
        "arith.cmpi slt, %i",
        expect![[r#"
                %b = true

            Proved here, since:

            - `0 <= %i < %n` (line 4)

            `arith.cmpi` compares two integers. A predicate that begins with `s` reads them as signed, and one with `u` as unsigned.

            MLIR reference: https://mlir.llvm.org/docs/Dialects/ArithOps/#arithcmpi-arithcmpiop
        "#]],
    );
}

#[test]
fn an_open_compare() {
    hover(
        "arith.cmpi slt, %j",
        expect![[r#"
                %o = %j <s %n

            Not decided: nothing that is known here rules out true or false.

            `arith.cmpi` compares two integers. A predicate that begins with `s` reads them as signed, and one with `u` as unsigned.

            MLIR reference: https://mlir.llvm.org/docs/Dialects/ArithOps/#arithcmpi-arithcmpiop
        "#]],
    );
}
