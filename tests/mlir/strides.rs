//! Strides through views and loops, and the buffers that threads or iterations do not share.

use crate::{function, strides};

const VIEW: &str = "memref<4xf32, strided<[1], offset: ?>>";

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
    assert_eq!(of("a.get", "", "%c0"), [""; 0]);
}

#[test]
fn only_the_parameters_of_a_kernel_are_surely_shared() {
    let of = |base: &str| {
        strides(&format!(
            "gpu.func @k(%A: memref<8xf32>) private(%P: memref<8xf32>) kernel {{\n%t = gpu.thread_id x upper_bound 8\n%v = $0memref.load {base}[%t] : memref<8xf32>\ngpu.return\n}}"
        ))
    };
    assert_eq!(of("%A"), ["threads (`%t`): contiguous"]);
    assert_eq!(of("%P"), [""; 0]);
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
    assert_eq!([moved("%i"), moved("%u")], [[""; 0]; 2]);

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
    assert_eq!(carried(&first, &at("%D", "%on", "memref<?x4xf32>")), [""; 0]);
    assert_eq!(carried(&first, &at("%A", "%u", "memref<8xf32>")), [""; 0]);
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
