//! Masks that are decided, and the fixes that drop a mask or set `in_bounds`.

use expect_test::expect;

use crate::accesses::{COMPRESS, EXPAND, PAD};
use crate::{MLIR, fires, function};

/// The last operation of `body` after `fix`, with `PAD` and a full or an empty `%k` before it.
fn unmasked(size: &str, body: &str) -> String {
    let mask = format!("%k = vector.create_mask {size} : vector<4xi1>");
    let fixed = MLIR.fix(&function(&format!(
        "{PAD}{mask}\n\"a.start\"(%p, %z) : (f32, vector<4xf32>) -> ()\n{body}"
    )));
    let (_, rest) = fixed.split_once("vector<4xf32>) -> ()\n").unwrap();
    rest.trim_end_matches("return\n}\n").trim_end().to_owned()
}

#[test]
fn a_full_mask_is_dropped() {
    let cases = [
        (
            "%v = vector.maskedload %A[%n], %k, %z {alignment = 16 : i64} : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>",
            "%v = vector.load %A[%n] {alignment = 16 : i64} : memref<8xf32>, vector<4xf32>",
        ),
        (
            "vector.maskedstore %A[%n], %k, %z : memref<8xf32>, vector<4xi1>, vector<4xf32>",
            "vector.store %z, %A[%n] : memref<8xf32>, vector<4xf32>",
        ),
        (
            "%v = vector.transfer_read %A[%n], %p, %k : memref<8xf32>, vector<4xf32>",
            "%v = vector.transfer_read %A[%n], %p : memref<8xf32>, vector<4xf32>",
        ),
        (
            "%v = vector.mask %k { vector.reduction <add>, %z : vector<4xf32> into f32 } : vector<4xi1> -> f32",
            "%v = vector.reduction <add>, %z : vector<4xf32> into f32",
        ),
        (
            "%v = \"vector.maskedload\"(%A, %n, %k, %z) : (memref<8xf32>, index, vector<4xi1>, vector<4xf32>) -> vector<4xf32>",
            "%v = \"vector.load\"(%A, %n) : (memref<8xf32>, index) -> vector<4xf32>",
        ),
        (
            "\"vector.maskedstore\"(%A, %n, %k, %z) : (memref<8xf32>, index, vector<4xi1>, vector<4xf32>) -> ()",
            "\"vector.store\"(%z, %A, %n) : (vector<4xf32>, memref<8xf32>, index) -> ()",
        ),
        (
            "\"vector.transfer_write\"(%z, %A, %n, %k) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(d) -> (d)>}> : (vector<4xf32>, memref<8xf32>, index, vector<4xi1>) -> ()",
            "\"vector.transfer_write\"(%z, %A, %n) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(d) -> (d)>}> : (vector<4xf32>, memref<8xf32>, index) -> ()",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(unmasked("%c4", before), after);
        assert_eq!(unmasked("%c2", before), before);
    }
}

#[test]
fn a_strided_buffer_keeps_its_mask() {
    let body = "%B = \"a.get\"() : () -> memref<8xf32, strided<[2]>>\nvector.maskedstore %B[%n], %k, %z : memref<8xf32, strided<[2]>>, vector<4xi1>, vector<4xf32>";
    assert_eq!(unmasked("%c4", body), body);
}

#[test]
fn an_operation_under_an_empty_mask_goes() {
    let used = "\n\"a.use\"(%v) : (vector<4xf32>) -> ()";
    assert_eq!(
        unmasked(
            "%c0",
            "vector.maskedstore %A[%n], %k, %z : memref<8xf32>, vector<4xi1>, vector<4xf32>"
        ),
        ""
    );
    let load = "%v = vector.maskedload %A[%n], %k, %z : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>";
    assert_eq!(unmasked("%c0", &format!("{load}{used}")), used.trim().replace("%v", "%z"));
    // The padding is no vector.
    let read =
        format!("%v = vector.transfer_read %A[%n], %p, %k : memref<8xf32>, vector<4xf32>{used}");
    assert_eq!(unmasked("%c0", &read), read);
}

#[test]
fn a_mask_is_decided_by_all_iterations() {
    let template = "affine.for %i = 0 to 32 step 4 {\n%left = affine.apply affine_map<(d) -> (-d + @@)>(%i)\n%k = vector.create_mask %left : vector<4xi1>\n}";
    fires("mask-always-full", template, "32", "31");
    fires("mask-always-empty", &template.replace("+ @@", "@@"), "- 1", "+ 1");
    let dynamic = "%a = util.assume.int %n<umax = 9007199254740991, udiv = @@> : index\nscf.for %i = %c0 to %a step %c4 {\n%left = affine.apply affine_map<(d)[s] -> (s - d)>(%i)[%a]\n%k = vector.create_mask %left : vector<4xi1>\n}";
    fires("mask-always-full", dynamic, "4", "2");
}

#[test]
fn logic_on_masks_is_decided_by_its_operands() {
    let body = |end: u32| {
        format!(
            "%s = vector.step : vector<4xindex>\n%e = arith.constant dense<{end}> : vector<4xindex>\n%a = arith.cmpi ult, %s, %e : vector<4xindex>\n%k = vector.constant_mask [4] : vector<4xi1>\n%b = arith.andi %a, %k : vector<4xi1>"
        )
    };
    let findings = |end| MLIR.findings(&function(&body(end)));
    assert!(findings(4).contains("this condition is always true"), "{}", findings(4));
    assert!(!findings(3).contains("this condition is always"), "{}", findings(3));
}

#[test]
fn in_bounds_is_set_where_it_holds() {
    let write = |rest: &str| {
        format!(
            "%B = memref.alloc() : memref<8x8xf32>\n%v = vector.transfer_read %B[%c4, {rest} : memref<8x8xf32>, vector<4x4xf32>"
        )
    };
    let cases = [
        ("%c4], %p", "%c4], %p {in_bounds = [true, true]}"),
        ("%n], %p {a.b}", "%n], %p {in_bounds = [true, false], a.b}"),
        ("%n], %p {in_bounds = [false, true]}", "%n], %p {in_bounds = [true, true]}"),
        ("%c8], %p {in_bounds = [true, false]}", "%c8], %p {in_bounds = [true, false]}"),
    ];
    for (before, after) in cases {
        assert_eq!(unmasked("%n", &write(before)), write(after));
    }
}

const TRITON: &str = "tt.func @f(%in: !tt.ptr<f32>) {
  %rows = tt.make_range {end = 8 : i32, start = 0 : i32} : tensor<8xi32>
  %columns = tt.make_range {end = 16 : i32, start = 0 : i32} : tensor<16xi32>
  %column = tt.expand_dims %rows {axis = 1 : i32} : tensor<8xi32> -> tensor<8x1xi32>
  %row = tt.expand_dims %columns {axis = 0 : i32} : tensor<16xi32> -> tensor<1x16xi32>
  %down = tt.broadcast %column : tensor<8x1xi32> -> tensor<8x16xi32>
  %across = tt.broadcast %row : tensor<1x16xi32> -> tensor<8x16xi32>
  %pitch = arith.constant dense<16> : tensor<8x16xi32>
  %start = arith.muli %down, %pitch : tensor<8x16xi32>
  %at = arith.addi %start, %across : tensor<8x16xi32>
  %id = tt.get_program_id x : i32
  %tile = arith.constant 128 : i32
  %skipped = arith.muli %id, %tile : i32
  %base = tt.addptr %in, %skipped : !tt.ptr<f32>, i32
  %bases = tt.splat %base : !tt.ptr<f32> -> tensor<8x16x!tt.ptr<f32>>
  %pointers = tt.addptr %bases, %at : tensor<8x16x!tt.ptr<f32>>, tensor<8x16xi32>
  %end = arith.constant dense<END> : tensor<8x16xi32>
  %mask = arith.cmpi slt, %at, %end : tensor<8x16xi32>
  %other = arith.constant dense<0.0> : tensor<8x16xf32>
  %v = tt.load %pointers, %mask, %other : tensor<8x16x!tt.ptr<f32>>
  tt.return
}
";

#[test]
fn a_triton_mask_is_a_formula_in_its_lanes() {
    let full = TRITON.replace("END", "128");
    assert_eq!(MLIR.codes(&full), ["compare-always-true", "mask-always-full"]);
    assert!(MLIR.fix_unchecked(&full).contains("%v = tt.load %pointers : "));
    assert_eq!(MLIR.codes(&TRITON.replace("END", "127")), [""; 0]);
    let hover =
        |at: &str| MLIR.hover(&TRITON.replace("END", "127").replacen(at, &format!("$0{at}"), 1));
    expect![[r#"
            %at : tensor<8x16xi32>
            %at = %down * 16 + %across
            %at[i, j] = i * 16 + j

        `%at` is in `[0, 127]`.

        - `0 <= %down <= 7` (line 6)
        - `0 <= %across <= 15` (line 7)
        - `%start = %down * 16` (line 9)
        --
            %pointers : tensor<8x16x!tt.ptr<f32>>
            %pointers[i, j] = i * 16 + j + %base
        --
        `%in[%skipped..%skipped + 127]`, under a mask.

        - across lanes: contiguous
        - across blocks (`%id`): contiguous

        - `%id` is in `[0, 2147483646]` (line 11)

        `tt.load` reads through pointers, where a mask is true.
    "#]]
    .assert_eq(&["%at =", "%pointers =", "tt.load"].map(hover).join("--\n"));
}

#[test]
fn a_gather_under_two_masks_keeps_both() {
    let body = "%l = vector.constant_mask [2] : vector<4xi1>\n%o = vector.step : vector<4xindex>\n%v = vector.mask OUTER { vector.gather %A[%c0][%o], INNER, %z : memref<8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32> } : vector<4xi1> -> vector<4xf32>\n\"a.use\"(%v) : (vector<4xf32>) -> ()";
    for (size, outer, inner) in [("%c4", "%k", "%l"), ("%c0", "%k", "%l"), ("%c0", "%l", "%k")] {
        let body = body.replace("OUTER", outer).replace("INNER", inner);
        assert_eq!(unmasked(size, &body), body);
    }
}

#[test]
fn a_mask_stays_where_it_keeps_a_result_from_being_a_symbol() {
    let body = "%t = tensor.empty() : tensor<8xf32>\naffine.for %j = 0 to 8 {\n%s = affine.for %i = 0 to 4 iter_args(%q = %n) -> index {\n%v = vector.mask %k { vector.transfer_read %t[%n], %p : tensor<8xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>\naffine.yield %q : index\n}\n%a = affine.apply affine_map<(a, b) -> (a + b)>(%s, %j)\n%w = affine.apply affine_map<()[s] -> (s * 2)>()[%a]\n\"a.use\"(%w) : (index) -> ()\n}";
    assert!(unmasked("%c4", body).contains("vector.mask"));
    assert!(!unmasked("%c4", &body.replace("(%s, %j)", "(%n, %m)")).contains("vector.mask"));
}

#[test]
fn a_label_that_the_plain_load_would_check_keeps_the_mask() {
    let body = "%v = vector.maskedload %A[%n], %k, %z {nontemporal = 3 : i32} : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>";
    assert_eq!(unmasked("%c4", body), body);
}

#[test]
fn an_alias_may_stand_for_a_whole_vector() {
    let verdicts = |element: &str| {
        let store = format!(
            "%B = memref.alloca() : memref<2x{element}>\nvector.store %z, %B[%c1] : memref<2x{element}>, vector<4xf32>"
        );
        MLIR.codes(&format!("!v = vector<4xf32>\n{}", function(&format!("{PAD}{store}"))))
    };
    assert_eq!(verdicts("f32"), ["out-of-bounds"]);
    assert!(verdicts("!v").is_empty());
}

#[test]
fn packed_elements_keep_their_mask_and_their_padding() {
    let templates = [
        "%v = vector.maskedload %B[%n], %k, %w : memref<8xT>, vector<4xi1>, vector<4xT> into vector<4xT>",
        "vector.maskedstore %B[%n], %k, %w : memref<8xT>, vector<4xi1>, vector<4xT>",
        "vector.transfer_write %w, %B[%c0] : vector<4xT>, memref<8xT>",
        "vector.mask %k { vector.transfer_write %w, %B[%n] : vector<4xT>, memref<8xT> } : vector<4xi1>",
    ];
    let elements = [("i1", false), ("i4", false), ("i24", false), ("i8", true), ("index", true)];
    for template in templates {
        for (element, is_fixed) in elements {
            let body =
                format!("%B, %w = \"a.get\"() : () -> (memref<8xT>, vector<4xT>)\n{template}");
            let body = body.replace('T', element);
            assert_eq!(unmasked("%c4", &body) != body, is_fixed, "{body}");
        }
    }
}

#[test]
fn a_skipped_read_stays_where_its_stand_in_is_a_symbol() {
    let body = "%I, %w = \"a.get\"() : () -> (memref<8xindex>, vector<4xindex>)\n\"a.go\"() : () -> ()\naffine.for %j = 0 to 8 {\n%v = vector.maskedload %I[%n], %k, %w : memref<8xindex>, vector<4xi1>, vector<4xindex> into vector<4xindex>\n%s = vector.extract %v[0] : index from vector<4xindex>\n%a = affine.apply affine_map<(a, b) -> (a + b)>(%s, %j)\n%u = affine.apply affine_map<()[s] -> (s * 2)>()[%a]\n\"a.use\"(%u, %v) : (index, vector<4xindex>) -> ()\n}";
    assert!(unmasked("%c0", body).contains("vector.maskedload"));
    let unrelated = body.replace("(%s, %j)", "(%n, %m)");
    assert!(!unmasked("%c0", &unrelated).contains("vector.maskedload"));
}

#[test]
fn a_transfer_under_two_masks_keeps_both() {
    let body = "%l = vector.constant_mask [2] : vector<4xi1>\n%v = vector.mask %k { vector.transfer_read %A[%c0], %p, %l {in_bounds = [true]} : memref<8xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>\n\"a.use\"(%v, %l) : (vector<4xf32>, vector<4xi1>) -> ()";
    assert_eq!(unmasked("%c4", body), body);
    assert!(!unmasked("%c4", &body.replace("%p, %l", "%p")).contains("vector.mask"));
}

#[test]
fn an_access_has_one_finding_and_all_its_fixes() {
    let read = "vector.transfer_read %A[%c4], %p";
    let types = ": memref<8xf32>, vector<4xf32>";
    let codes = |lanes: u32, op: &str| {
        MLIR.codes(&function(&format!(
            "{PAD}%k = vector.constant_mask [{lanes}] : vector<4xi1>\n{op}"
        )))
    };
    let own = format!("%v = {read}, %k {types}");
    let around =
        format!("%v = vector.mask %k {{ {read} {types} }} : vector<4xi1> -> vector<4xf32>");
    for op in [&own, &around] {
        assert_eq!(codes(4, op), ["mask-always-full"]);
        assert_eq!(codes(0, op), ["mask-always-empty"]);
        assert_eq!(codes(2, op), ["access-in-bounds"]);
        assert_eq!(unmasked("%c4", op), format!("%v = {read} {{in_bounds = [true]}} {types}"));
        assert!(unmasked("%c0", op).contains("in_bounds = [true]"));
        let outside =
            op.replace("%c4", "%c8").replace(types, &format!("{{in_bounds = [true]}} {types}"));
        assert_eq!(codes(4, &outside), ["out-of-bounds"]);
        assert!(!unmasked("%c4", &outside).contains("%k"));
    }
    let plain = format!("{own}\n%w = {read} {types}");
    assert_eq!(codes(4, &plain), ["mask-always-full", "access-in-bounds"]);
}

#[test]
fn a_compressed_access_loses_a_decided_mask() {
    assert_eq!(unmasked("%c4", EXPAND), "%v = vector.load %A[%n] : memref<8xf32>, vector<4xf32>");
    assert_eq!(unmasked("%c4", COMPRESS), "vector.store %z, %A[%n] : memref<8xf32>, vector<4xf32>");
    for op in [EXPAND, COMPRESS] {
        assert_eq!(unmasked("%c0", op), "");
        assert_eq!(unmasked("%c2", op), op);
    }
}
