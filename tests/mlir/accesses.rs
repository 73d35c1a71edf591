//! Accesses and masks: their verdicts, findings, fixes and hovers.

use expect_test::expect;

use crate::{MLIR, fires, function};

const PAD: &str = "%p = arith.constant 0.0 : f32\n%z = arith.constant dense<0.0> : vector<4xf32>\n";

/// The verdict on the last access of `template`, for each filling of `@@`.
#[track_caller]
fn bounds(template: &str, cases: &[(&str, &str)]) {
    for (filling, expected) in cases {
        let text = function(&format!("{PAD}{}", template.replace("@@", filling)));
        let facts = MLIR.facts(&text);
        let verdict = facts
            .iter()
            .rfind(|it| it["kind"] == "bounds")
            .map_or("", |it| it["result"].as_str().unwrap());
        assert_eq!(verdict, *expected, "with `{filling}`");
        let is_reported = MLIR.codes(&text).contains(&"out-of-bounds".into());
        assert_eq!(is_reported, verdict == "outside", "with `{filling}`");
    }
}

#[test]
fn each_lane_counts() {
    let cases = [("%c4", "inside"), ("%c8", "outside"), ("%n", "")];
    bounds("%v = vector.load %A[@@] : memref<8xf32>, vector<4xf32>", &cases);
    bounds("vector.store %z, %A[@@] : memref<8xf32>, vector<4xf32>", &cases);
    bounds(
        "%v = vector.transfer_read %A[@@], %p {in_bounds = [true]} : memref<8xf32>, vector<4xf32>",
        &cases,
    );
    bounds(
        "%v = vector.transfer_read %A[@@], %p : memref<8xf32>, vector<4xf32>",
        &[("%c4", "inside"), ("%c8", "padded"), ("%n", "")],
    );
}

#[test]
fn a_slice_has_a_size_and_a_stride() {
    let slice = "%t = tensor.empty() : tensor<8xf32>\n%s = tensor.extract_slice %t@@ : tensor<8xf32> to tensor<?xf32>";
    bounds(
        slice,
        &[
            ("[%c1] [%c4] [2]", "inside"),
            ("[%c2] [%c4] [2]", "outside"),
            ("[%c8] [%c0] [1]", "inside"),
        ],
    );
}

#[test]
fn a_tile_of_a_dynamic_shape() {
    let tile = "%d = memref.dim %D, %c0 : memref<?x4xf32>\nscf.for %i = %c0 to @@ step %c8 {\n%t = affine.min affine_map<(d)[s] -> (s - d, 8)>(%i)[@@]\n%s = memref.subview %D[%i, 0] [%t, 4] [1, 1] : memref<?x4xf32> to memref<?x4xf32, strided<[4, 1], offset: ?>>\n}";
    bounds(tile, &[("%d", "inside"), ("%n", "")]);
}

#[test]
fn a_lane_that_is_masked_off_does_not_count() {
    let mask = "%i = arith.constant 6 : index\n%k = vector.create_mask @@ : vector<4xi1>\n";
    let cases = [("%c2", "inside"), ("%c4", "outside"), ("%n", "")];
    bounds(
        &format!(
            "{mask}vector.maskedstore %A[%i], %k, %z : memref<8xf32>, vector<4xi1>, vector<4xf32>"
        ),
        &cases,
    );
    bounds(
        &format!(
            "{mask}vector.mask %k {{ vector.transfer_write %z, %A[%i] {{in_bounds = [true]}} : vector<4xf32>, memref<8xf32> }} : vector<4xi1>"
        ),
        &cases,
    );
}

#[test]
fn the_mask_of_a_permuted_transfer_follows_the_base() {
    let template = "%B = memref.alloc() : memref<2x4xf32>\n%k = vector.create_mask @@ : vector<8x8xi1>\n%v = vector.transfer_read %B[%c0, %c0], %p, %k {in_bounds = [true, true], permutation_map = affine_map<(a, b) -> (b, a)>} : memref<2x4xf32>, vector<8x8xf32>";
    bounds(template, &[("%c2, %c4", "inside"), ("%c4, %c2", "outside")]);
}

#[test]
fn a_gather_has_an_offset_in_each_lane() {
    let lanes = "%k = vector.constant_mask [3] : vector<4xi1>\n%o = arith.constant dense<@@> : vector<4xi32>\n";
    let gather = "%v = vector.gather %A[%c0][%o], %k, %z : memref<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>";
    bounds(&format!("{lanes}{gather}"), &[("[7, 0, 3, 9]", "inside"), ("[7, 8, 3, 0]", "outside")]);
    let rows = gather.replace("%A[%c0]", "%B[%c0, %c0]").replace("<8xf32", "<4x4xf32");
    bounds(
        &format!("%B = memref.alloc() : memref<4x4xf32>\n{lanes}{rows}"),
        &[("[3, 0, 1, 9]", "inside"), ("[7, 8, 3, 0]", "")],
    );
}

#[test]
fn a_buffer_that_checks_addresses_is_no_error() {
    let template = "%B = \"a.get\"() : () -> memref<8xf32, @@>\n%v = vector.load %B[%c8] : memref<8xf32, @@>, vector<4xf32>";
    bounds(
        template,
        &[
            ("#amdgpu.address_space<fat_raw_buffer>", "padded"),
            ("#gpu.address_space<global>", "outside"),
        ],
    );
}

#[test]
fn only_an_id_that_is_launched_is_a_witness() {
    let cases = [
        ("gpu.thread_id x upper_bound 8", "inside"),
        ("gpu.thread_id x upper_bound 9", "outside"),
        ("gpu.thread_id x upper_bound 1024", ""),
        ("gpu.block_id x", ""),
        ("gpu.block_dim x upper_bound 64", ""),
    ];
    bounds("%t = @@\n%v = memref.load %A[%t] : memref<8xf32>", &cases);
    let related = "%t = gpu.thread_id x upper_bound 8\n%u = @@ upper_bound 8\n%i = arith.subi %t, %u : index\n%v = memref.load %A[%i] : memref<8xf32>";
    bounds(related, &[("gpu.thread_id y", "outside"), ("gpu.lane_id", "")]);
}

#[test]
fn a_loop_of_blocks_is_a_witness_unless_it_may_end_early() {
    let template = "cf.br ^head(%c0 : index)\n^head(%i: index):\n%b = arith.cmpi sle, %i, %c8 : index\ncf.cond_br %b, ^body, ^done\n^body:\n%v = memref.load %A[%i] : memref<8xf32>\n%next = arith.addi %i, %c1 : index\n%g = arith.cmpi eq, %x, %y : i32\n@@\n^done:";
    let (on, back) = ("cf.br ^head(%next : index)", "cf.cond_br %g, ^done, ^head(%next : index)");
    let (fork, leaving) = (
        format!("cf.cond_br %g, ^a, ^z\n^a:\ncf.br ^z\n^z:\n{on}"),
        format!("cf.cond_br %g, ^a, ^z\n^a:\ncf.cond_br %g, ^z, ^done\n^z:\n{on}"),
    );
    bounds(template, &[(on, "outside"), (back, ""), (&fork, "outside"), (&leaving, "")]);
}

#[test]
fn no_iteration_is_a_witness_where_the_exits_of_a_loop_join() {
    let template = "cf.br ^head(%c0 : index)\n^head(%i: index):\n%b = arith.cmpi slt, %i, %c4 : index\ncf.cond_br %b, ^body, ^done\n^body:\n%next = arith.addi %i, %c1 : index\n%g = arith.cmpi slt, %i, %c2 : index\n@@\n^done:\n%j = arith.subi %i, %c1 : index\n%v = memref.load %A[%j] : memref<8xf32>";
    let (on, out) = ("cf.br ^head(%next : index)", "cf.cond_br %g, ^head(%next : index), ^done");
    bounds(template, &[(on, "inside"), (out, "")]);
}

#[test]
fn a_gather_under_two_masks_has_no_verdict() {
    let template = "%k = vector.constant_mask [4] : vector<4xi1>\n%l = vector.constant_mask [1] : vector<4xi1>\n%o = arith.constant dense<[7, 8, 3, 0]> : vector<4xi32>\n%v = @@";
    let gather = "vector.gather %A[%c0][%o], %k, %z : memref<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>";
    let masked = format!("vector.mask %l {{ {gather} }} : vector<4xi1> -> vector<4xf32>");
    bounds(template, &[(gather, "outside"), (&masked, "")]);
}

#[test]
fn a_block_outside_any_operation_has_unknown_arguments() {
    let text = "^bb0(%D: memref<?xf32>, %i: index):\n%v = memref.load %D[%i] : memref<?xf32>\n";
    assert!(!MLIR.codes(text).contains(&"internal-error".into()));
    assert!(MLIR.hover(&text.replace("%D[", "$0%D[")).contains("memref<?xf32>"));
}

#[test]
fn a_call_in_a_branch_may_be_a_check() {
    let load = "%v = memref.load %A[%i] : memref<8xf32>";
    let call = |name| format!("scf.if %g {{\nfunc.call @{name}(%i) : (index) -> ()\n}}");
    let template = "%g = arith.cmpi eq, %x, %y : i32\naffine.for %i = 0 to 9 {\n@@\n}";
    let cases = [
        (&*format!("{load}\n{}", call("log")), "outside"),
        (&*format!("{}\n{load}", call("log")), ""),
        (&*format!("{load}\n{}", call("exit")), ""),
    ];
    bounds(template, &cases);
}

#[test]
fn a_stride_counts_the_views_that_an_access_goes_through() {
    let hover = |view: &str| {
        MLIR.hover(&function(&format!(
            "%t = gpu.thread_id x upper_bound 4\n%s = {view} memref<2xf32, strided<[1], offset: ?>>\n%v = $0vector.load %s[%c0] : memref<2xf32, strided<[1], offset: ?>>, vector<2xf32>"
        )))
    };
    let known = hover("memref.subview %A[%t] [2] [1] : memref<8xf32> to");
    assert!(known.contains("across threads (`%t`): strided by 1 element"), "{known}");
    let unknown = hover("\"a.view\"(%A, %t) : (memref<8xf32>, index) ->");
    assert!(unknown.contains("in bounds") && !unknown.contains("across"), "{unknown}");
}

#[test]
fn the_finding_names_the_thread_and_the_iteration() {
    let body = "%t = gpu.thread_id x upper_bound 2\nscf.for %i = %c0 to %c8 step %c4 {\n%j = arith.addi %i, %t : index\n%v = vector.load %A[%j] : memref<8xf32>, vector<4xf32>\n}";
    expect![[r#"
        6:6 out-of-bounds: out of bounds: index 8 at `%t = 1`, `%i = 4`, size 8
          line 3: `%t` is in `[0, 1]`
          line 4: `0 <= %i < 8`, in steps of 4
    "#]]
    .assert_eq(&MLIR.findings(&function(body)));
}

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
fn an_access_shows_its_elements_and_strides() {
    let text = "func.func @f(%A: memref<127x255xf32>, %D: memref<?x?xf32>, %p: f32) {
  %t = gpu.thread_id x upper_bound 256
  %row, %chunk = affine.delinearize_index %t into (16, 16) : index, index
  %column = affine.apply affine_map<(d) -> (d * 4)>(%chunk)
  affine.for %k = 0 to 80 step 16 {
    %r = affine.apply affine_map<(a, b) -> (a + b)>(%row, %k)
    %v = vector.transfer_read %A[%r, %column], %p : memref<127x255xf32>, vector<4xf32>
    %s = memref.load %D[%k, %k] : memref<?x?xf32>
    %u = tensor.empty() : tensor<300x8xf32>
    %w = tensor.extract_slice %u[%t, 0] [2, 4] [1, 1] : tensor<300x8xf32> to tensor<2x4xf32>
  }
  return
}
";
    let hover = |at: &str| MLIR.hover(&text.replacen(at, &format!("$0{at}"), 1));
    expect![[r#"
        `%A[0..79, 0..63]` of `127x255`: in bounds; 4 contiguous `f32` a thread.

        - across threads (`%t`): contiguous within each group of 16
        - across iterations (`%k`): strided by 4080 elements

            index[0] = %t floordiv 16 + %k
            index[1] = (%t mod 16) * 4

        - `%t` is in `[0, 255]` (line 2)
        - `0 <= %k < 80`, in steps of 16 (line 5)

        `vector.transfer_read` reads a vector from a buffer or a tensor, and pads the lanes that fall outside it. `in_bounds` promises that no lane of a dimension does.

        MLIR reference: https://mlir.llvm.org/docs/Dialects/Vector/#vectortransfer_read-vectortransferreadop
        --
        `%D[0..64, 0..64]` of `?x?`: in bounds if `65 <= dim(%D, 0)` and `65 <= dim(%D, 1)`.

        - across threads: the same for all

        - `0 <= %k < 80`, in steps of 16 (line 5)

        `memref.load` reads one element of a buffer. An index outside its shape is undefined behaviour.

        MLIR reference: https://mlir.llvm.org/docs/Dialects/MemRef/#memrefload-memrefloadop
        --
        `%u[0..256, 0..3]` of `300x8`: in bounds; 2 runs of 4 contiguous `f32` a thread.

        - across threads (`%t`): strided by 8 elements
        - across iterations (`%k`): the same for all

        - `%t` is in `[0, 255]` (line 2)

        `tensor.extract_slice` gives a part of a tensor, by an offset, a size and a stride in each dimension. Dimensions of size 1 may be dropped. The part must lie inside the tensor.

        MLIR reference: https://mlir.llvm.org/docs/Dialects/TensorOps/#tensorextract_slice-tensorextractsliceop
    "#]]
    .assert_eq(
        &["vector.transfer_read", "memref.load", "tensor.extract_slice"].map(hover).join("--\n"),
    );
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
fn a_base_that_may_move_has_no_stride() {
    let is_same_for_all = |base: &str| {
        let body = format!(
            "%bytes = memref.alloc() : memref<64xi8>\n%t = arith.cmpi eq, %n, %m : index\n%r = scf.for %i = %c0 to %c8 step %c1 iter_args(%C = %A) -> memref<8xf32> {{\n%V = memref.view %bytes[%i][] : memref<64xi8> to memref<8xf32>\n%S = scf.if %t -> memref<8xf32> {{ scf.yield %V : memref<8xf32> }} else {{ scf.yield %A : memref<8xf32> }}\n%v = $0memref.load {base}[%c0] : memref<8xf32>\nscf.yield %V : memref<8xf32>\n}}"
        );
        MLIR.hover(&function(&body)).contains("the same for all")
    };
    assert_eq!(["%A", "%V", "%S", "%C"].map(is_same_for_all), [true, false, false, false]);
}

#[test]
fn the_end_of_an_inner_loop_is_not_the_same_in_each_outer_iteration() {
    let body = "cf.br ^outer(%c0 : index)\n^outer(%i: index):\n%half = arith.divui %i, %c2 : index\ncf.br ^inner(%c0 : index)\n^inner(%j: index):\n%up = arith.addi %j, %c1 : index\n%more = arith.cmpi slt, %j, %half : index\ncf.cond_br %more, ^inner(%up : index), ^after\n^after:\n%v = $0memref.load %A[@@] : memref<8xf32>\n%next = arith.addi %i, %c1 : index\n%again = arith.cmpi slt, %next, %c8 : index\ncf.cond_br %again, ^outer(%next : index), ^end\n^end:";
    let is_same =
        |index| MLIR.hover(&function(&body.replace("@@", index))).contains("the same for all");
    assert_eq!(["%c0", "%j"].map(is_same), [true, false]);
}

#[test]
fn elements_are_called_separate_only_where_their_pitch_is_known() {
    let hover = |layout: &str| {
        let ty = format!("memref<8xf32, {layout}>");
        MLIR.hover(&function(&format!(
            "{PAD}%B = \"a.get\"() : () -> {ty}\n%v = $0vector.transfer_read %B[%c0], %p : {ty}, vector<4xf32>"
        )))
    };
    assert!(hover("strided<[2]>").contains("4 separate"));
    assert!(!hover("strided<[?]>").contains("4 separate"));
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
fn an_atomic_update_is_an_access() {
    let cases = [("%c4", "inside"), ("%c8", "outside"), ("%n", "")];
    for op in [
        "memref.atomic_rmw addf %p, %A[@@] : (f32, memref<8xf32>) -> f32",
        "\"memref.atomic_rmw\"(%p, %A, @@) <{kind = 0 : i64}> : (f32, memref<8xf32>, index) -> f32",
        "memref.generic_atomic_rmw %A[@@] : memref<8xf32> {\n^bb0(%old: f32):\nmemref.atomic_yield %p : f32\n}",
    ] {
        bounds(&format!("%v = {op}"), &cases);
    }
}

const EXPAND: &str = "%v = vector.expandload %A[%n], %k, %z : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>";
const COMPRESS: &str =
    "vector.compressstore %A[%n], %k, %z : memref<8xf32>, vector<4xi1>, vector<4xf32>";

#[test]
fn a_compressed_access_touches_one_element_for_each_true_lane() {
    let start = "%i = arith.constant 6 : index\n%k = arith.constant dense<[@@]> : vector<4xi1>\n";
    let cases = [("false, false, true, true", "inside"), ("true, true, false, true", "outside")];
    for op in [EXPAND, COMPRESS] {
        bounds(&format!("{start}{}", op.replace("%n", "%i")), &cases);
    }
}

#[test]
fn what_mlir_does_not_check_of_an_access_is_no_error() {
    let update = "%v = @@ : memref<?x4xi32> {\n^bb0(%old: i32):\nmemref.atomic_yield %old : i32\n}";
    let codes = |op: &str| {
        MLIR.codes(&format!(
            "func.func @f(%B: memref<?x4xi32>, %A: memref<8xf32>, %n: index, %k: vector<4xi1>, %z: vector<[4]xf32>, %w: vector<8xf32>) {{\n{op}\nreturn\n}}\n"
        ))
    };
    assert_eq!(codes(&update.replace("@@", "memref.generic_atomic_rmw %B[%n]")), [""; 0]);
    assert_eq!(codes("%v = memref.load %B[%n] : memref<?x4xi32>"), ["invalid"]);
    assert_eq!(codes(&COMPRESS.replace("<4xf32>", "<[4]xf32>")), [""; 0]);
    assert_eq!(codes(&COMPRESS.replace("<4xf32>", "<8xf32>").replace("%z", "%w")), ["invalid"]);
}

#[test]
fn each_write_under_one_mask_is_out_of_bounds() {
    let write =
        "vector.transfer_write %z, %A[%c8] {in_bounds = [true]} : vector<4xf32>, memref<8xf32>";
    let body = format!(
        "%z = arith.constant dense<0.0> : vector<4xf32>\n%k = arith.constant dense<true> : vector<4xi1>\nvector.mask %k {{\n{write}\n{write}\n}} : vector<4xi1>"
    );
    assert_eq!(MLIR.codes(&function(&body)), ["out-of-bounds"; 2]);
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

#[test]
fn the_range_that_xla_gives_an_id_is_its_launch() {
    let load = "%t = @@\n%v = memref.load %A[%t] : memref<8xf32>";
    let ranged = |op: &str, least: u32, greatest: u32| {
        format!("{op} {{xla.range = [{least} : index, {greatest} : index]}}")
    };
    let (thread, block) = ("gpu.thread_id x", "gpu.block_id y");
    let cases = [
        (&*ranged(thread, 0, 7), "inside"),
        (&ranged(thread, 0, 8), "outside"),
        (&ranged(block, 0, 8), "outside"),
        (&ranged(thread, 0, 1023), ""),
        (&ranged(thread, 1, 8), ""),
        (&ranged("affine.apply affine_map<(d) -> (d)>(%n)", 0, 8), ""),
    ];
    bounds(load, &cases);
    for (op, greatest, noun) in [(thread, 1023, "threads"), (block, 1 << 25, "blocks")] {
        let body =
            load.replace("@@", &ranged(op, 0, greatest)).replace("memref.load", "$0memref.load");
        assert_eq!(crate::strides(&function(&body)), [format!("{noun} (`%t`): contiguous")]);
    }
}

#[test]
fn two_names_for_one_id_do_not_vary_apart() {
    let template = "%b = gpu.block_id x upper_bound 8\n%w = @@\n%i = arith.subi %b, %w : index\n%v = memref.load %A[%i] : memref<8xf32>";
    let cases = [
        ("gpu.block_id y upper_bound 8", "outside"),
        ("hal.interface.workgroup.id[0] upper_bound 8 : index", ""),
    ];
    bounds(template, &cases);
}

#[test]
fn a_mapped_loop_does_not_vary_apart_from_its_id() {
    let launch = |body: &str| {
        format!(
            "%c64 = arith.constant 64 : index\ngpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {{\n{body}\ngpu.terminator\n}}"
        )
    };
    let mapped = |trips: &str, index: &str, mapping: &str| {
        launch(&format!(
            "scf.forall (%u) in ({trips}) {{\n%v = memref.load %A[{index}] : memref<8xf32>\n}} {{mapping = [#gpu.{mapping}<x>]}}"
        ))
    };
    fires("out-of-bounds", &mapped("1", "%t", "@@"), "block", "thread");
    fires("out-of-bounds", &mapped("@@", "%u", "thread"), "9", "8");
}

#[test]
fn a_known_block_size_holds_in_a_scope() {
    let of = |size: u32| {
        MLIR.codes(&format!(
            "func.func @k(%A: memref<8xf32>) attributes {{gpu.known_block_size = array<i32: {size}, 1, 1>}} {{\nmemref.alloca_scope {{\n%t = gpu.thread_id x upper_bound 64\n%v = memref.load %A[%t] : memref<8xf32>\n}}\nreturn\n}}"
        ))
    };
    assert_eq!(of(8), [""; 0]);
    assert_eq!(of(9), ["out-of-bounds"]);
}
