//! The ids and sizes of `gpu.launch`.

use crate::{MLIR, fires, function, strides};

/// `body` in a launch of `blocks` blocks of `threads` threads.
fn launch(blocks: &str, threads: &str, body: &str) -> String {
    format!(
        "gpu.launch blocks(%bx, %by, %bz) in (%gx = {blocks}, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = {threads}, %sy = %c2, %sz = %c1) {{\n{body}\ngpu.terminator\n}}"
    )
}

fn range(text: &str, name: &str) -> String {
    let facts = MLIR.facts(&function(text));
    let fact = facts.iter().find(|it| it["kind"] == "range" && it["value"] == name).unwrap();
    format!("{}..{}", fact["min"], fact["max"])
}

#[test]
fn an_id_counts_up_to_its_size() {
    let custom = launch(
        "%c4",
        "%c8",
        "%t = gpu.thread_id x\n%d = arith.subi %t, %tx : index\n%s = gpu.block_dim x",
    );
    let names = ["%bx", "%tx", "%ty", "%gx", "%t", "%d", "%s"];
    let expected = ["0..3", "0..7", "0..1", "4..4", "0..7", "0..0", "8..8"];
    assert_eq!(names.map(|it| range(&custom, it)), expected);

    let arguments = ["bx", "by", "bz", "tx", "ty", "tz", "gx", "gy", "gz", "sx", "sy", "sz"];
    let generic = format!(
        "%w = gpu.wait async\n%e = \"gpu.launch\"(%w, %c4, %c1, %c1, %c8, %c2, %c1) <{{operandSegmentSizes = array<i32: 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}}> ({{\n^bb0({}):\ngpu.terminator\n}}) : (!gpu.async.token, index, index, index, index, index, index) -> !gpu.async.token",
        arguments.map(|it| format!("%{it}: index")).join(", ")
    );
    assert_eq!(["%bx", "%tx", "%ty", "%gx"].map(|it| range(&generic, it)), expected[..4]);
    assert!(MLIR.hover(&function(&custom.replace("%tz", "$0%tz"))).contains("%tz : index"));
}

#[test]
fn an_id_is_below_a_dynamic_size() {
    let template = launch("%n", "%m", "%in = arith.cmpi slt, @@ : index");
    fires("compare-always-true", &template, "%bx, %n", "%bx, %m");
    fires("compare-always-true", &template, "%tx, %sx", "%tx, %gx");
}

#[test]
fn only_a_launch_of_known_sizes_is_sure_to_run() {
    let load = "%i = arith.addi %tx, %c1 : index\n%v = memref.load %A[%i] : memref<8xf32>";
    fires("out-of-bounds", &launch("%c2", "@@", load), "%c8", "%c4");
    fires("out-of-bounds", &launch("@@", "%c8", load), "%c2", "%n");
    assert!(MLIR.findings(&function(&launch("%c2", "%c8", load))).contains("index 8 at `%tx = 7`"));
    let lane = "%l = gpu.lane_id upper_bound 32\n%v = memref.load %A[@@] : memref<8xf32>";
    fires("out-of-bounds", &launch("%c1", "%c2", lane), "%c8", "%l");
}

#[test]
fn a_launch_has_strides_across_threads_and_blocks() {
    let of = |base: &str| {
        let body = format!(
            "%P = memref.alloca(%n) : memref<?x4xf32>\n%r = arith.addi %bx, %k : index\n%v = $0memref.load {base}[%r, %tx] : memref<?x4xf32>"
        );
        let before = "%k = a.unknown : index\n%H = memref.alloca(%n) : memref<?x4xf32>\n";
        strides(&function(&(before.to_owned() + &launch("%n", "%c4", &body))))
    };
    let shared = ["blocks (`%bx`): strided by 4 elements", "threads (`%tx`): contiguous"];
    assert_eq!([of("%D"), of("%H")], [shared; 2]);
    assert!(of("%P").contains(&"threads (`%tx`): each has its own buffer".into()));
}

#[test]
fn a_block_of_known_size_need_not_fill_its_subgroup() {
    let codes = |attributes: &str| {
        MLIR.codes(&format!(
            "func.func @f(%A: memref<4xf32>) attributes {{{attributes}}} {{
%l = gpu.lane_id upper_bound 32\n%v = memref.load %A[%l] : memref<4xf32>\nreturn\n}}"
        ))
    };
    assert_eq!(codes("a.b"), ["out-of-bounds"]);
    assert_eq!(codes("gpu.known_block_size = array<i32: 4, 1, 1>"), [""; 0]);
}

#[test]
fn a_static_bound_past_32_bits_may_wrap() {
    let never = "scf.forall (%i) = (@@) to (3) step (1) {\n\"a.use\"(%i) : (index) -> ()\n}";
    fires("loop-never-runs", never, "2147483647", "4294967296");
    let past = "scf.forall (%i) in (@@) {\n%v = memref.load %A[%i] : memref<8xf32>\n}";
    fires("out-of-bounds", past, "9", "4294967298");
}
