//! The verdict on an access, with its finding and its hover.

use expect_test::expect;

use crate::{MLIR, function};

pub const PAD: &str =
    "%p = arith.constant 0.0 : f32\n%z = arith.constant dense<0.0> : vector<4xf32>\n";

/// The verdict on the last access of `template`, for each filling of `@@`.
#[track_caller]
pub fn bounds(template: &str, cases: &[(&str, &str)]) {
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

pub const EXPAND: &str = "%v = vector.expandload %A[%n], %k, %z : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>";
pub const COMPRESS: &str =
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
