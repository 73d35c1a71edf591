//! Strides through views and loops, and the buffers that threads or iterations do not share.

use crate::{function, strides};

const VIEW: &str = "memref<4xf32, strided<[1], offset: ?>>";
const NONE: [&str; 0] = [];

#[test]
fn a_thread_has_its_own_private_buffer() {
    let of = |made: &str, space: &str, index: &str| {
        let ty = format!("memref<8xf32{space}>");
        strides(&format!(
            "#own = #gpu.address_space<private>\nmemref.global @g : {ty}\n{}",
            function(&format!(
                "%t = gpu.thread_id x upper_bound 8\n%b = gpu.block_id x upper_bound 8\n%B = {made} : {ty}\n%v = $0memref.load %B[{index}] : {ty}"
            ))
        ))
    };
    let (own, same) = ("threads: each has its own buffer", "threads: the same for all");
    let (workgroup, global) = (", #gpu.address_space<workgroup>", "memref.get_global @g");
    assert_eq!(of("memref.alloca()", "", "%c0"), [own]);
    assert_eq!(of("memref.alloca()", "", "%t"), ["threads (`%t`): each has its own buffer"]);
    assert_eq!(of(global, "", "%c0"), [same]);
    for private in [", #gpu.address_space<private>", ", 5", ", #own"] {
        assert_eq!(of(global, private, "%c0"), [own], "{private}");
    }
    assert_eq!(of("memref.alloc()", workgroup, "%t"), ["threads (`%t`): contiguous"]);
    assert_eq!(of("memref.alloc()", ", 3", "%b"), [same, "blocks (`%b`): each has its own buffer"]);
    assert_eq!(of("a.get", "", "%c0"), NONE);
}

#[test]
fn only_the_parameters_of_a_kernel_are_surely_shared() {
    let of = |base: &str| {
        strides(&format!(
            "gpu.func @k(%A: memref<8xf32>) private(%P: memref<8xf32>) kernel {{\n%t = gpu.thread_id x upper_bound 8\n%v = $0memref.load {base}[%t] : memref<8xf32>\ngpu.return\n}}"
        ))
    };
    assert_eq!(of("%A"), ["threads (`%t`): contiguous"]);
    assert_eq!(of("%P"), NONE);
}

#[test]
fn an_allocation_in_a_loop_is_new_in_each_iteration() {
    let body = "scf.for %i = %c0 to %c4 step %c1 {\n%B = memref.alloca() : memref<8xf32>\nscf.for %j = %c0 to %c4 step %c1 {\n%v = $0memref.load %B[%j] : memref<8xf32>\n}\n}";
    assert_eq!(
        strides(&function(body)),
        ["iterations (`%j`): contiguous", "iterations (`%i`): each has its own buffer"]
    );
}

/// The strides of a load from `%C`, which a loop carries. It starts as `first`, and then is `next`.
fn carried(first: &str, next: &str) -> Vec<String> {
    strides(&function(&format!(
        "%F = {first} to {VIEW}\n%r:2 = scf.for %i = %c0 to %c8 step %c1 iter_args(%C = %F, %at = %c0) -> ({VIEW}, index) {{\n%v = $0memref.load %C[%c0] : {VIEW}\n%on = arith.addi %at, %c4 : index\n%u = a.unknown : index\n%N = {next} to {VIEW}\nscf.yield %N, %on : {VIEW}, index\n}}"
    )))
}

#[test]
fn a_carried_memref_moves_as_its_loop_moves_it() {
    let part = "memref.subview %A[%c0] [4] [1] : memref<8xf32>";
    let moved = |by: &str| carried(part, &format!("memref.subview %C[{by}] [4] [1] : {VIEW}"));
    assert_eq!(
        carried(part, &format!("memref.cast %C : {VIEW}")),
        ["iterations (`%i`): the same for all"]
    );
    assert_eq!(moved("%c2"), ["iterations (`%i`): strided by 2 elements"]);
    assert_eq!([moved("%i"), moved("%u")], [NONE; 2]);

    let at = |base: &str, offset: &str, ty: &str| {
        format!(
            "memref.reinterpret_cast {base} to offset: [{offset}], sizes: [4], strides: [1] : {ty}"
        )
    };
    let first = at("%A", "%c0", "memref<8xf32>");
    let by_four = ["iterations (`%i`): strided by 4 elements"];
    assert_eq!(carried(&first, &at("%A", "%on", "memref<8xf32>")), by_four);
    assert_eq!(carried(&first, &at("%C", "%on", VIEW)), by_four);
    assert_eq!(carried(&first, &at("%C", "%c4", VIEW)), ["iterations (`%i`): no fixed stride"]);
    assert_eq!(carried(&first, &at("%D", "%on", "memref<?x4xf32>")), NONE);
    assert_eq!(carried(&first, &at("%A", "%u", "memref<8xf32>")), NONE);
}

#[test]
fn nested_loops_that_pass_a_memref_on_keep_its_strides() {
    let body = "%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%C = %D) -> memref<?x4xf32> {\n%s = scf.for %j = %c0 to %c4 step %c1 iter_args(%E = %C) -> memref<?x4xf32> {\n%v = $0memref.load %E[%i, %j] : memref<?x4xf32>\nscf.yield %E : memref<?x4xf32>\n}\nscf.yield %s : memref<?x4xf32>\n}";
    assert_eq!(
        strides(&function(body)),
        ["iterations (`%j`): contiguous", "iterations (`%i`): strided by 4 elements"]
    );
}

#[test]
fn a_reinterpreted_view_counts_from_the_start_of_the_allocation() {
    let of = |offset: &str| {
        strides(&function(&format!(
            "%t = gpu.thread_id x upper_bound 2\n%o = arith.muli %t, %c4 : index\n%S = memref.subview %A[%t] [4] [1] : memref<8xf32> to {VIEW}\n%R = memref.reinterpret_cast %S to offset: [{offset}], sizes: [4], strides: [1] : {VIEW} to {VIEW}\n%v = $0vector.load %R[%c0] : {VIEW}, vector<4xf32>"
        )))
    };
    assert_eq!(of("%o"), ["threads (`%t`): contiguous"]);
    assert_eq!(of("%c2"), ["threads: the same for all"]);
}

/// The strides in a loop over `%i` from 0 to 8.
fn in_loop(body: &str) -> Vec<String> {
    strides(&function(&format!("scf.for %i = %c0 to %c8 step %c1 {{\n{body}\n}}")))
}

#[test]
fn a_guard_that_leaves_gaps_hides_no_jump() {
    let of = |guard: &str, index: &str| {
        strides(&function(&format!(
            "affine.for %i = 0 to 8 {{\naffine.if affine_set<(d) : ({guard} >= 0)>(%i) {{\n%v = $0affine.load %A[{index}] : memref<8xf32>\n}}\n}}"
        )))
    };
    let in_groups = ["iterations (`%i`): the same within each group of 4"];
    assert_eq!(of("1 - d mod 4", "%i floordiv 4"), in_groups);
    assert_eq!(of("1 - d mod 4", "%i"), ["iterations (`%i`): contiguous"]);
    assert_eq!(of("3 - d", "%i floordiv 4"), ["iterations (`%i`): the same for all"]);
    assert_eq!(of("d - 4", "%i mod 4"), ["iterations (`%i`): contiguous"]);
}

#[test]
fn a_pitch_that_changes_leaves_no_stride() {
    let stepped = "memref<2xf32, strided<[?]>>";
    let sliced = |step: &str| {
        in_loop(&format!(
            "%S = memref.subview %A[0] [2] [{step}] : memref<8xf32> to {stepped}\n%v = $0memref.load %S[%c1] : {stepped}"
        ))
    };
    let reinterpreted = |size: &str, pitch: &str| {
        in_loop(&format!(
            "%S = memref.reinterpret_cast %A to offset: [0], sizes: [{size}], strides: [{pitch}] : memref<8xf32> to memref<?xf32, strided<[?]>>\n%v = $0memref.load %S[%c1] : memref<?xf32, strided<[?]>>"
        ))
    };
    let expanded = |sizes: &str| {
        in_loop(&format!(
            "%B = memref.cast %A : memref<8xf32> to memref<?xf32>\n%S = memref.expand_shape %B [[0, 1]] output_shape [{sizes}] : memref<?xf32> into memref<?x?xf32>\n%v = $0memref.load %S[%c1, %c0] : memref<?x?xf32>"
        ))
    };
    let same = ["iterations (`%i`): the same for all"];
    assert_eq!([sliced("%n"), reinterpreted("%i", "%n"), expanded("%i, %n")], [same; 3]);
    assert_eq!([sliced("%i"), reinterpreted("%n", "%i"), expanded("%n, %i")], [NONE; 3]);

    let carried = |step: u32| {
        strides(&function(&format!(
            "%F = memref.subview %A[0] [2] [%n] : memref<8xf32> to {stepped}\n%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%C = %F) -> {stepped} {{\n%v = $0memref.load %C[%c1] : {stepped}\n%N = memref.subview %C[0] [2] [{step}] : {stepped} to {stepped}\nscf.yield %N : {stepped}\n}}"
        )))
    };
    assert_eq!(carried(1), same);
    assert_eq!(carried(2), NONE);
}

#[test]
fn a_base_that_moves_leaves_no_stride() {
    let bound = |offset: &str| {
        in_loop(&format!(
            "%B = hal.interface.binding.subspan layout(#l) binding(0) offset({offset}) : {VIEW}\n%v = $0memref.load %B[%c0] : {VIEW}"
        ))
    };
    let rebased = |offset: &str| {
        let fat = "memref<4xf32, #amdgpu.address_space<fat_raw_buffer>>";
        in_loop(&format!(
            "%S = memref.subview %A[{offset}] [4] [1] : memref<8xf32> to {VIEW}\n%F = amdgpu.fat_raw_buffer_cast %S resetOffset : {VIEW} to {fat}\n%R = memref.reinterpret_cast %F to offset: [0], sizes: [4], strides: [1] : {fat} to {fat}\n%v = $0memref.load %R[%c0] : {fat}"
        ))
    };
    let same = ["iterations (`%i`): the same for all"];
    assert_eq!([bound("%n"), rebased("%n")], [same; 2]);
    assert_eq!([bound("%i"), rebased("%i")], [NONE; 2]);
}

#[test]
fn a_pointer_that_moves_unseen_leaves_no_stride() {
    let of = |pointer: &str| {
        strides(&format!(
            "tt.func @f(%P: !tt.ptr<i8>, %n: i32) {{\n%c0 = arith.constant 0 : i32\n%c1 = arith.constant 1 : i32\n%b = tt.get_program_id x : i32\n%r = scf.for %i = %c0 to %n step %c1 iter_args(%p = %P) -> !tt.ptr<i8> : i32 {{\n%q = tt.addptr %p, %i : !tt.ptr<i8>, i32\n%own = tt.addptr {pointer}, %b : !tt.ptr<i8>, i32\n%v = $0tt.load %own : !tt.ptr<i8>\nscf.yield %q : !tt.ptr<i8>\n}}\ntt.return\n}}"
        ))
    };
    assert_eq!(of("%P"), ["blocks (`%b`): contiguous", "iterations (`%i`): the same for all"]);
    assert_eq!(of("%p"), NONE);
}

#[test]
fn a_global_id_does_not_vary_apart_from_the_block() {
    let of = |id: &str| {
        strides(&function(&format!(
            "%t = gpu.{id} x upper_bound 8\n%b = gpu.block_id x upper_bound 2\n%v = $0affine.load %A[symbol(%t) - symbol(%b) * 4] : memref<8xf32>"
        )))
    };
    assert_eq!(
        of("thread_id"),
        ["threads (`%t`): contiguous", "blocks (`%b`): strided by -4 elements"]
    );
    assert_eq!(of("global_id"), NONE);
}

#[test]
fn only_a_run_of_known_length_is_contiguous() {
    let of = |size: &str, ty: &str| {
        in_loop(&format!(
            "%S = $0memref.subview %A[%i] [{size}] [1] : memref<8xf32> to memref<{ty}xf32, strided<[1], offset: ?>>"
        ))
    };
    assert_eq!(of("1", "1"), ["iterations (`%i`): contiguous"]);
    assert_eq!(of("%n", "?"), ["iterations (`%i`): strided by 1 element"]);
}

#[test]
fn all_lanes_must_move_alike() {
    let gather = |counter: &str, op: &str| {
        let mut all = in_loop(&format!(
            "%t = gpu.thread_id x upper_bound 4\n%k = a.get : vector<4xi1>\n%z = a.get : vector<4xf32>\n%s = vector.step : vector<4xindex>\n%b = vector.broadcast {counter} : index to vector<4xindex>\n%o = arith.{op} %s, %b : vector<4xindex>\n%v = $0vector.gather %A[%c0] [%o], %k, %z : memref<8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>"
        ));
        all.retain(|it| it.contains(counter));
        all
    };
    assert_eq!(gather("%i", "muli"), ["iterations (`%i`): no fixed stride"]);
    assert_eq!(gather("%t", "muli"), ["threads (`%t`): no fixed stride"]);
    assert_eq!(gather("%i", "addi"), ["iterations (`%i`): strided by 1 element"]);
    assert_eq!(gather("%t", "addi"), ["threads (`%t`): strided by 1 element"]);
}

#[test]
fn a_slice_may_change_its_size_but_not_its_step() {
    let of = |size: &str, step: &str| {
        in_loop(&format!(
            "%S = $0memref.subview %A[0] [{size}] [{step}] : memref<8xf32> to memref<?xf32, strided<[?]>>"
        ))
    };
    assert_eq!(of("%c2", "%i"), NONE);
    assert_eq!(of("%i", "%n"), ["iterations (`%i`): the same for all"]);
}

#[test]
fn a_wrapping_that_surely_happens_counts() {
    let of = |end: &str| {
        strides(&function(&format!(
            "%by = arith.constant 30 : i32\nscf.for %i = %c0 to {end} step %c1 {{\n%t = arith.index_cast %i : index to i32\n%h = arith.shli %t, %by : i32\n%l = arith.shrsi %h, %by : i32\n%j = arith.index_cast %l : i32 to index\n%v = $0memref.load %A[%j] : memref<8xf32>\n}}"
        )))
    };
    assert_eq!(of("%c8"), ["iterations (`%i`): no fixed stride"]);
    assert_eq!(of("%c2"), ["iterations (`%i`): contiguous"]);
}

#[test]
fn the_pitches_of_a_tensor_do_not_add_to_those_of_its_buffer() {
    let part = "memref<4x2xf32, strided<[4, 1], offset: ?>>";
    let of = |row: &str| {
        in_loop(&format!(
            "%S = memref.subview %D[{row}, 0] [4, 2] [1, 1] : memref<?x4xf32> to {part}\n%T = iree_codegen.load_from_buffer %S : {part} -> tensor<4x2xf32>\n%v = $0tensor.extract %T[%i, %c0] : tensor<4x2xf32>"
        ))
    };
    assert_eq!(of("%i"), NONE);
    assert_eq!(of("%n"), ["iterations (`%i`): strided by 2 elements"]);
}

#[test]
fn a_tensor_whose_rows_change_their_length_has_no_stride() {
    let of = |sizes: &str| {
        in_loop(&format!(
            "%T = tensor.empty() : tensor<8x8xf32>\n%S = tensor.extract_slice %T[0, 0] [{sizes}] [1, 1] : tensor<8x8xf32> to tensor<?x?xf32>\n%C = tensor.collapse_shape %S [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>\n%v = $0tensor.extract %C[%c4] : tensor<?xf32>"
        ))
    };
    assert_eq!(of("%n, %i"), NONE);
    assert_eq!(of("%i, %n"), ["iterations (`%i`): the same for all"]);
}

#[test]
fn an_unknown_region_may_cut_a_tile_but_a_function_does_not() {
    let of = |made: &str| {
        in_loop(&format!(
            "%T = {made} : tensor<8xf32>\n%v = $0tensor.extract %T[%c0] : tensor<8xf32>"
        ))
    };
    assert_eq!(of("a.tile {\na.yield %i : index\n}"), NONE);
    assert_eq!(of("a.get"), ["iterations (`%i`): the same for all"]);
    assert_eq!(
        strides(
            "func.func @f(%T: tensor<8xf32>) {\n%t = gpu.thread_id x upper_bound 8\n%v = $0tensor.extract %T[%t] : tensor<8xf32>\nreturn\n}"
        ),
        ["threads (`%t`): contiguous"]
    );
}

#[test]
fn a_guard_on_another_variable_may_fix_the_stride() {
    let of = |predicate: &str| {
        in_loop(&format!(
            "%g = arith.cmpi {predicate}, %i, %c2 : index\nscf.if %g {{\nscf.for %j = %c0 to %c2 step %c1 {{\n%at = arith.muli %i, %j : index\n%v = $0memref.load %A[%at] : memref<8xf32>\n}}\n}}"
        ))
        .remove(0)
    };
    assert_eq!(of("eq"), "iterations (`%j`): strided by 2 elements");
    assert_eq!(of("sle"), "iterations (`%j`, `%i`): no fixed stride");
}

#[test]
fn ids_of_different_levels_vary_apart_unless_one_is_made_of_the_other() {
    let of = |inner: &str, outer: &str| {
        strides(&function(&format!(
            "%a = gpu.{inner} upper_bound 4\n%b = gpu.{outer}\n%v = $0affine.load %A[symbol(%a) + symbol(%b) * 4] : memref<8xf32>"
        )))
    };
    assert_eq!(
        of("cluster_block_id x", "cluster_id x upper_bound 2"),
        ["blocks (`%a`): contiguous", "clusters (`%b`): strided by 4 elements"]
    );
    assert_eq!(
        of("lane_id", "subgroup_id upper_bound 2 : index"),
        ["threads (`%a`): contiguous", "subgroups (`%b`): strided by 4 elements"]
    );
    assert_eq!(of("cluster_block_id x", "block_id x upper_bound 2"), NONE);
    assert_eq!(of("lane_id", "thread_id x upper_bound 2"), NONE);
}

#[test]
fn the_variable_of_a_mapped_loop_is_an_id_too() {
    let of = |mapping: &str, index: &str| {
        strides(&function(&format!(
            "%t = gpu.thread_id x upper_bound 4\n%own = a.get %t : index\nscf.forall (%u) in (4) {{\n%sum = arith.addi %t, %u : index\n%v = $0memref.load %A[{index}] : memref<8xf32>\n}} {{mapping = [#gpu.{mapping}<x>]}}"
        )))
    };
    assert_eq!(of("warp", "%u"), ["subgroups (`%u`): contiguous"]);
    assert_eq!(of("warpgroup", "%u"), ["warpgroups (`%u`): contiguous"]);
    assert_eq!(of("block", "%u"), ["threads: the same for all", "blocks (`%u`): contiguous"]);
    assert_eq!(of("thread", "%t"), ["threads (`%t`): contiguous"]);
    assert_eq!([of("thread", "%sum"), of("warp", "%sum"), of("thread", "%own")], [NONE; 3]);
    assert_eq!(of("block", "%sum"), ["threads (`%t`): contiguous", "blocks (`%u`): contiguous"]);
}

#[test]
fn a_compressed_access_is_as_long_as_its_mask_has_true_lanes() {
    let of = |mask: &str, step: &str| {
        strides(&function(&format!(
            "%z = a.get : vector<4xf32>\n%k = {mask} : vector<4xi1>\nscf.for %i = %c0 to %c8 step {step} {{\n$0vector.compressstore %A[%i], %k, %z : memref<8xf32>, vector<4xi1>, vector<4xf32>\n}}"
        )))
    };
    let two = "arith.constant dense<[true, false, true, false]>";
    assert_eq!(of(two, "%c2"), ["iterations (`%i`): contiguous"]);
    assert_eq!(
        [of(two, "%c4"), of("a.get", "%c4")],
        [["iterations (`%i`): strided by 4 elements"]; 2]
    );
}

#[test]
fn a_kernel_allocates_for_each_thread_also_before_a_mapped_loop() {
    let of = |base: &str| {
        strides(&format!(
            "gpu.func @k(%A: memref<4xf32>) kernel {{\n%P = memref.alloca() : memref<4xf32>\nscf.forall (%u) in (4) {{\n%v = $0memref.load {base}[%u] : memref<4xf32>\n}} {{mapping = [#gpu.thread<x>]}}\ngpu.return\n}}"
        ))
    };
    assert_eq!(of("%P"), ["threads (`%u`): each has its own buffer"]);
    assert_eq!(of("%A"), ["threads (`%u`): contiguous"]);
}
