//! Which threads surely run, and so may be named in an `out-of-bounds`.

use crate::accesses::bounds;
use crate::{MLIR, fires, function};

/// Whether a load at `%t` from 8 elements is reported, in a function with this header.
#[track_caller]
fn is_reported(header: &str, ops: &str) -> bool {
    let header = header.replace("@k", "@k(%A: memref<8xf32>)");
    let end = if header.contains("gpu.func") { "gpu.return" } else { "return" };
    let codes = MLIR.codes(&format!(
        "{header} {{\n{ops}\n%v = memref.load %A[%t] : memref<8xf32>\n{end}\n}}\n"
    ));
    assert!(codes.iter().all(|it| *it == "out-of-bounds"), "{codes:?}");
    !codes.is_empty()
}

const PLAIN: &str = "func.func @k";
const THREAD: &str = "%t = gpu.thread_id x upper_bound 64";
const LANE: &str = "%t = gpu.lane_id upper_bound 64";

#[test]
fn only_some_threads_may_call_a_helper() {
    assert!(is_reported(PLAIN, THREAD) && is_reported("gpu.func @k kernel", THREAD));
    assert!(!is_reported("func.func private @k", THREAD) && !is_reported("gpu.func @k", THREAD));
    assert!(is_reported("func.func private @k", "%t = arith.constant 8 : index"));
}

#[test]
fn a_stated_block_size_limits_threads_and_lanes() {
    let headers = [
        "func.func @k attributes {a.info = #a.info<pipeline = P workgroup_size = [@@, 1, 1] subgroup_size = 64>}",
        "#info = #a.info<workgroup_size = [@@, 1, 1]>\nfunc.func @k attributes {a.info = #info}",
        "func.func @k attributes {nvvm.maxntid = array<i32: @@, 1, 1>}",
        "func.func @k attributes {nvvm.maxntid = array<i32: 128>, \"nvvm.reqntid\" = array<i32: @@>}",
        "func.func @k attributes {a.max_workgroup_size = [256, 128, 64], a.workgroup_size = [@@ : index]}",
    ];
    for (header, id) in headers.into_iter().flat_map(|it| [(it, THREAD), (it, LANE)]) {
        let of = |size| is_reported(&header.replace("@@", size), id);
        assert_eq!([of("8"), of("9")], [false, true], "{header}: {id}");
    }
}

#[test]
fn the_bound_of_a_count_limits_its_id() {
    let cases = [
        (THREAD, "gpu.block_dim x upper_bound @@"),
        ("%t = gpu.block_id x upper_bound 64", "gpu.grid_dim x upper_bound @@"),
        (LANE, "gpu.subgroup_size upper_bound @@ : index"),
        (LANE, "gpu.thread_id x upper_bound @@"),
    ];
    for (id, other) in cases {
        let of = |size| is_reported(PLAIN, &format!("{id}\n%n = {}", other.replace("@@", size)));
        assert_eq!([of("8"), of("9")], [false, true], "{other}");
    }
    assert!(is_reported(PLAIN, &format!("{THREAD}\n%n = gpu.block_dim y upper_bound 8")));
}

#[test]
fn bounds_that_no_block_can_have_together_are_no_sizes() {
    let of =
        |rows| is_reported(PLAIN, &format!("{THREAD}\n%u = gpu.thread_id y upper_bound {rows}"));
    assert_eq!([of(16), of(17)], [true, false]);
}

#[test]
fn a_thread_may_exit_before_the_access() {
    let of = |op: &str| is_reported(PLAIN, &format!("{THREAD}\n%p = a.get : i1\n{op}"));
    let assembly = |text| format!("llvm.inline_asm has_side_effects \"{text}\", \"\" : () -> ()");
    assert!(!of("scf.if %p {\nnvvm.exit\n}") && of("scf.if %p {\nnvvm.barrier0\n}"));
    assert!(!of(&assembly("@p exit;")) && of(&assembly("membar.gl;")));
}

#[test]
fn a_mapping_may_be_an_alias() {
    let of = |kind: &str| {
        MLIR.codes(&format!(
            "#m = [#gpu.{kind}<x>]\nfunc.func @k(%A: memref<8xf32>) {{\n{THREAD}\nscf.forall (%u) in (8) {{\n%v = memref.load %A[%t] : memref<8xf32>\n}} {{mapping = #m}}\nreturn\n}}\n"
        ))
    };
    assert_eq!(of("thread"), [""; 0]);
    assert_eq!(of("block"), ["out-of-bounds"]);
}

#[test]
fn a_kernel_that_the_text_launches_has_only_its_known_sizes() {
    const HOST: &str = "func.func @main() {\n%n = a.get : index\ngpu.launch_func @m::@other blocks in (%n, %n, %n) threads in (%n, %n, %n)\nreturn\n}\n";
    let of = |header: &str| is_reported(&format!("{HOST}{header}"), THREAD);
    assert!(!of("gpu.func @k kernel"));
    assert!(of("gpu.func @k kernel attributes {known_block_size = array<i32: 64, 1, 1>}"));
    assert!(!of("func.func @k attributes {gpu.known_block_size = array<i32: 64, 1, 1>}"));
}

#[test]
fn an_axis_that_a_stated_size_leaves_out_has_one_thread() {
    let of = |sizes: &str| {
        let header = format!("func.func @k attributes {{nvvm.maxntid = array<i32: {sizes}>}}");
        is_reported(&header, "%t = gpu.thread_id y upper_bound 64")
    };
    assert_eq!([of("32"), of("32, 9")], [false, true]);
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
