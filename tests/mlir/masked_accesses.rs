//! What a hover says of an access under a mask, and of one through Triton's pointers.

use expect_test::expect;

use crate::{MLIR, function, strides};

const VALUES: &str = "%B = a.get : memref<?xf32>\n%z = a.get : vector<4xf32>\n";
const LOAD: &str = "%v = $0vector.maskedload %B[%i], %k, %z : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>";

fn first_line(text: &str) -> String {
    format!("{}\n", MLIR.hover(text).lines().next().unwrap())
}

/// A masked load in a loop to `%n`, under the mask `%k`.
fn in_loop(mask: &str) -> String {
    first_line(&function(&format!(
        "{VALUES}scf.for %i = %c0 to %n step %c4 {{\n{mask}\n{LOAD}\n}}"
    )))
}

#[test]
fn a_mask_for_the_tail_ends_the_access_at_the_bound() {
    let masks = [
        "%r = arith.subi %n, %i : index\n%k = vector.create_mask %r : vector<4xi1>",
        "%r = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]\n%k = vector.create_mask %r : vector<4xi1>",
        "%s = vector.step : vector<4xindex>\n%r = arith.subi %n, %i : index\n%b = vector.broadcast %r : index to vector<4xindex>\n%k = arith.cmpi slt, %s, %b : vector<4xindex>",
    ];
    for mask in masks {
        assert_eq!(
            in_loop(mask),
            "`%B[0..%n - 1]` of `?`: in bounds if `%n <= dim(%B, 0)`; 4 contiguous `f32`, under a mask.\n"
        );
    }
}

#[test]
fn another_mask_does_not() {
    let masks = [
        "%k = vector.create_mask %m : vector<4xi1>",
        "%k = vector.create_mask %n : vector<4xi1>",
        // For a negative `%m` this wraps, and keeps all lanes.
        "%r = arith.subi %m, %i : index\n%k = vector.create_mask %r : vector<4xi1>",
        "%r = arith.subi %m, %i overflow<nsw> : index\n%k = vector.create_mask %r : vector<4xi1>",
        "%k = a.get : vector<4xi1>",
        "%g = arith.cmpi eq, %x, %y : i32\n%k = vector.broadcast %g : i1 to vector<4xi1>",
    ];
    expect![[r#"
        `%B[0..((%n + 3) floordiv 4) * 4 + min(%m, 4) - 5]` of `?`: in bounds if `((%n + 3) floordiv 4) * 4 + min(%m, 4) < dim(%B, 0) + 5`; 4 contiguous `f32`, under a mask.
        `%B[0..((%n + 3) floordiv 4) * 4 + min(%n, 4) - 5]` of `?`: in bounds if `((%n + 3) floordiv 4) * 4 + min(%n, 4) < dim(%B, 0) + 5`; 4 contiguous `f32`, under a mask.
        `%B[%i..%i + min(%r, 4) - 1]` of `?`: in bounds if `%i + min(%r, 4) <= dim(%B, 0)`; 4 contiguous `f32`, under a mask.
        `%B[0..min(%m, ((%n + 3) floordiv 4) * 4) - 1]` of `?`: in bounds if `min(%m, ((%n + 3) floordiv 4) * 4) <= dim(%B, 0)`; 4 contiguous `f32`, under a mask.
        `%B[%i..%i + 3]` of `?`: in bounds if `i + %i < dim(%B, 0)` in each lane `i` that is kept; 4 contiguous `f32`, under a mask.
        `%B[%i..%i + 3]` of `?`: in bounds if `%i + 3 < dim(%B, 0)`, or if the mask is empty; 4 contiguous `f32`, under a mask.
    "#]].assert_eq(&masks.map(in_loop).concat());
}

#[test]
fn a_mask_counts_where_numbers_bound_the_index() {
    let load = |mask: &str| {
        let text = format!(
            "{VALUES}%i = arith.constant 8 : index\n%k = vector.create_mask {mask} : vector<4xi1>\n{LOAD}"
        );
        first_line(&function(&text))
    };
    expect![[r#"
        `%B[8..11]` of `?`: in bounds if `min(%m, 4) + 7 < dim(%B, 0)`; 4 contiguous `f32`, under a mask.
        `%B[8..9]` of `?`: in bounds if `10 <= dim(%B, 0)`; 4 contiguous `f32`, under a mask.
        It touches no element. The mask is always empty.
    "#]].assert_eq(&["%m", "%c2", "%c0"].map(load).concat());
}

#[test]
fn each_dimension_of_a_mask_ends_its_own() {
    let text = "%E = a.get : memref<?x?xf32>\n%p = a.get : f32
scf.for %i = %c0 to %n step %c2 {
scf.for %j = %c0 to %m step %c4 {
%a = arith.subi %n, %i : index
%b = arith.subi %m, %j : index
%k = vector.create_mask @@ : vector<2x4xi1>
%v = vector.mask %k { $0vector.transfer_read %E[%i, %j], %p {in_bounds = [true, true]} : memref<?x?xf32>, vector<2x4xf32> } : vector<2x4xi1> -> vector<2x4xf32>
}
}";
    let hover = |sizes| first_line(&function(&text.replace("@@", sizes)));
    expect![[r#"
        `%E[0..%n - 1, 0..%m - 1]` of `?x?`: in bounds if `%n <= dim(%E, 0)` and `%m <= dim(%E, 1)`; 2 runs of 4 contiguous `f32`, under a mask.
        `%E[%i..%i + min(%b, 2) - 1, %j..%j + min(%a, 4) - 1]` of `?x?`: in bounds if `%i + min(%b, 2) <= dim(%E, 0)` and `%j + min(%a, 4) <= dim(%E, 1)`; 2 runs of 4 contiguous `f32`, under a mask.
    "#]].assert_eq(&["%a, %b", "%b, %a"].map(hover).concat());
}

#[test]
fn a_row_of_a_mask_protects_a_tile_whose_number_is_hard_to_follow() {
    let text = "%E = memref.alloc(%n, %m) : memref<?x?xf32>\n%z = a.get : vector<4xf32>
%w = gpu.block_id x
%tiles = arith.ceildivsi %m, %c8 : index
%q = arith.floordivsi %w, %tiles : index
%top = arith.muli %q, %c8 overflow<nsw> : index
%left = arith.subi @@, %top : index
%rows = arith.minsi %left, %c8 : index
scf.for %i = %c0 to %rows step %c2 {
%a = arith.subi %rows, %i : index
%both = vector.create_mask %a, %m : vector<2x4xi1>
%k = vector.extract %both[1] : vector<4xi1> from vector<2x4xi1>
%r = affine.apply affine_map<(a, b) -> (a + b + 1)>(%top, %i)
$0vector.maskedstore %E[%r, %c0], %k, %z : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
}";
    let hover = |rows| first_line(&function(&text.replace("@@", rows)));
    assert!(hover("%n").contains(": in bounds;"));
    assert!(hover("%m").contains(": in bounds if `%m <= %n`;"));
}

#[test]
fn a_gather_of_neighbours_is_contiguous_across_threads() {
    let text = "%t = gpu.thread_id x upper_bound 2\n%z = a.get : vector<4xf32>\n%k = a.get : vector<4xi1>
%o = arith.muli %t, %c4 : index
%s = arith.constant dense<@@> : vector<4xindex>
%v = $0vector.gather %A[%o] [%s], %k, %z : memref<8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>";
    let across = |lanes| strides(&function(&text.replace("@@", lanes)));
    assert_eq!(across("[0, 1, 2, 3]"), ["lanes: contiguous", "threads (`%t`): contiguous"]);
    assert_eq!(
        across("[0, 4, 8, 12]"),
        ["lanes: strided by 4 elements", "threads (`%t`): strided by 4 elements"]
    );
}

const KERNEL: &str = "tt.func @add(%x: !tt.ptr<f32>, %n: i32, %mask: tensor<64xi1>) {
%c0 = arith.constant 0 : i32
%c48 = arith.constant 48 : i32
%c64 = arith.constant 64 : i32
%id = tt.get_program_id x : i32
%first = arith.muli %id, BLOCK : i32
%lanes = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
%firsts = tt.splat %first : i32 -> tensor<64xi32>
%at = arith.addi %firsts, %lanes : tensor<64xi32>
%xs = tt.splat %x : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
%ps = tt.addptr %xs, %at : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
BODY
tt.return
}
";

#[test]
fn a_triton_access_has_the_offsets_of_one_program() {
    let load = "%v = $0tt.load %ps, %mask : tensor<64x!tt.ptr<f32>>";
    let cases = [
        ("%c64", load),
        // The last lanes of such a block may pass the end of `i32`.
        ("%c48", load),
        ("%c64", "%p = tt.addptr %x, %first : !tt.ptr<f32>, i32\n%v = $0tt.load %p : !tt.ptr<f32>"),
        (
            "%c64",
            "%ns = tt.splat %n : i32 -> tensor<64xi32>
%far = arith.muli %lanes, %ns : tensor<64xi32>
%qs = tt.addptr %xs, %far : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
%v = $0tt.load %qs : tensor<64x!tt.ptr<f32>>",
        ),
        (
            "%c64",
            "%by = arith.constant dense<128> : tensor<64xi32>
%r = scf.for %k = %c0 to %n step %c64 iter_args(%p = %ps) -> (tensor<64x!tt.ptr<f32>>) : i32 {
%v = $0tt.load %p : tensor<64x!tt.ptr<f32>>
%next = tt.addptr %p, %by : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
scf.yield %next : tensor<64x!tt.ptr<f32>>
}",
        ),
        (
            "%c64",
            "%loaded = a.get : tensor<64xi32>
%qs = tt.addptr %xs, %loaded : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
%v = $0tt.load %qs : tensor<64x!tt.ptr<f32>>",
        ),
    ];
    let hover = |(block, body)| first_line(&KERNEL.replace("BLOCK", block).replace("BODY", body));
    expect![[r#"
        `%x[%first..%first + 63]`, under a mask.
        `%x[%first..%first + 63]`, if no offset wraps, under a mask.
        `%x[%first]`.
        `%x[i * %n]` in each lane `i`, if no offset wraps.
        `%x[%first + (%k floordiv 64) * 128..%first + (%k floordiv 64) * 128 + 63]`.
        `%x[%loaded[i]]` in each lane `i`.
    "#]]
    .assert_eq(&cases.map(hover).concat());
}

#[test]
fn the_kept_lanes_of_an_expanding_load_are_not_its_places() {
    let of = |op: &str| {
        first_line(&function(&format!(
            "%B = a.get : memref<?xi8>\n%z = a.get : vector<64xi8>\n%s = vector.step : vector<64xindex>\n%b = vector.broadcast %m : index to vector<64xindex>\n%k = arith.cmpi sge, %s, %b : vector<64xindex>\n%v = $0vector.{op} %B[%n], %k, %z : memref<?xi8>, vector<64xi1>, vector<64xi8> into vector<64xi8>"
        )))
    };
    expect![[r#"
        `%B[%n..%n + 63]` of `?`: in bounds if `0 <= %n` and `%n + 63 < dim(%B, 0)`, or if the mask is empty, under a mask.
        `%B[%n..%n + 63]` of `?`: in bounds if `0 <= i + %n` and `i + %n < dim(%B, 0)` in each lane `i` that is kept; 64 contiguous `i8`, under a mask.
    "#]].assert_eq(&(of("expandload") + &of("maskedload")));
}
