//! An operation means the same in its custom and its generic form, and nothing if any part of it
//! is not modelled.

use crate::{MLIR, function};

fn codes(body: &str) -> Vec<String> {
    MLIR.codes(&function(body))
}

/// With `@@` as each of `hits` the last compare is always true, and with each of `misses` it is not
/// decided.
#[track_caller]
fn decides(template: &str, hits: &[&str], misses: &[&str]) {
    let outcomes = |filling: &str| {
        let facts = MLIR.facts(&function(&template.replace("@@", filling)));
        let own = facts.iter().filter(|fact| fact["value"] == "%b");
        own.map(|fact| fact["result"] == true).collect::<Vec<_>>()
    };
    hits.iter().for_each(|hit| assert_eq!(outcomes(hit), [true], "with `{hit}`"));
    misses.iter().for_each(|miss| assert_eq!(outcomes(miss), [true; 0], "with `{miss}`"));
}

#[test]
fn overflow_flags() {
    decides(
        "%s = @@\n%b = arith.cmpi uge, %s, %x : i32",
        &[
            "arith.addi %x, %y overflow<nsw, nuw> : i32",
            "arith.addi %x, %y {overflowFlags = #arith.overflow<nuw>} : i32",
            "arith.addi %x, %y overflow<nuw> {my.note} : i32 loc(unknown)",
            r#""arith.addi"(%x, %y) <{overflowFlags = #arith.overflow<nuw>}> : (i32, i32) -> i32"#,
            "llvm.add %x, %y overflow<nuw> : i32",
            r#""llvm.add"(%x, %y) <{overflowFlags = 2 : i32}> : (i32, i32) -> i32"#,
        ],
        &[
            "arith.addi %x, %y overflow<nuw, other> : i32",
            "arith.addi %x, %y overflow<nuw> saturate : i32",
            "arith.addi %x, %y overflow<nuw> {saturate} : i32",
            "arith.addi %x, %y overflow<nuw> {overflowFlags = #arith.overflow<none>} : i32",
            "llvm.add %x, %y {overflowFlags = #llvm.overflow<nuw>} : i32",
            r#""llvm.add"(%x, %y) <{overflowFlags = 1 : i32}> : (i32, i32) -> i32"#,
            r#""llvm.add"(%x, %y) <{overflowFlags = 2 : i32, my.mode}> : (i32, i32) -> i32"#,
            r#""llvm.add"(%x, %y) <{overflowFlags = 2 : i32}> : (i32, i8) -> i32"#,
        ],
    );
}

#[test]
fn flags_of_casts() {
    decides(
        "%t = @@\n%z = arith.extui %t : i8 to i32\n%b = arith.cmpi eq, %z, %x : i32",
        &[
            "arith.trunci %x overflow<nuw> : i32 to i8",
            r#""arith.trunci"(%x) <{overflowFlags = #arith.overflow<nuw>}> : (i32) -> i8"#,
            r#""llvm.trunc"(%x) <{overflowFlags = 2 : i32}> : (i32) -> i8"#,
        ],
        &["arith.trunci %x : i32 to i8", r#""llvm.trunc"(%x) : (i32) -> i8"#],
    );
    decides(
        "%z = @@\n%s = llvm.sext %x : i32 to i64\n%b = llvm.icmp \"eq\" %z, %s : i64",
        &["llvm.zext nneg %x : i32 to i64", r#""llvm.zext"(%x) <{nonNeg}> : (i32) -> i64"#],
        &["llvm.zext %x : i32 to i64", "llvm.sext nneg %x : i32 to i64"],
    );
}

#[test]
fn exact_and_disjoint() {
    decides(
        "%q = @@\n%p = arith.shli %q, %y : i32\n%b = arith.cmpi eq, %p, %x : i32",
        &[
            "arith.shrui %x, %y exact : i32",
            "llvm.lshr exact %x, %y : i32",
            r#""arith.shrui"(%x, %y) <{isExact}> : (i32, i32) -> i32"#,
        ],
        &["arith.shrui %x, %y : i32", "llvm.lshr %x, %y {isExact = false} : i32"],
    );
    decides(
        "%o = @@\n%e = llvm.xor %x, %y : i32\n%b = llvm.icmp \"eq\" %o, %e : i32",
        &[
            "llvm.or disjoint %x, %y : i32",
            r#""llvm.or"(%x, %y) <{isDisjoint}> : (i32, i32) -> i32"#,
        ],
        &["llvm.or %x, %y : i32", "arith.ori %x, %y {isDisjoint} : i32"],
    );
}

#[test]
fn a_disjoint_linearization() {
    let generic = |disjoint| {
        let rest = "operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 4>";
        format!(
            "\"affine.linearize_index\"(%n, %m) <{{{disjoint}{rest}}}> : (index, index) -> index"
        )
    };
    decides(
        "%l = @@\n%r = arith.remui %l, %c4 : index\n%b = arith.cmpi eq, %r, %m : index",
        &["affine.linearize_index disjoint [%n, %m] by (4) : index", &generic("disjoint, ")],
        &[
            "affine.linearize_index [%n, %m] by (4) {disjoint} : index",
            &generic("disjoint = false, "),
            &generic(""),
        ],
    );
}

#[test]
fn a_constant_is_the_number_that_its_result_holds() {
    decides(
        "%k = @@\n%j = arith.constant -56 : i32\n%b = arith.cmpi eq, %k, %j : i32",
        &[
            "arith.constant 0xFFFFFFC8 : i32",
            "llvm.mlir.constant(200 : i8) : i32",
            "llvm.mlir.constant(-56 : index) : i32",
            r#""llvm.mlir.constant"() <{value = 200 : i8}> : () -> i32"#,
        ],
        &[
            "llvm.mlir.constant(200 : ui8) : i32",
            "llvm.mlir.constant(true) : i32",
            "llvm.mlir.constant(8589934536 : i64) : i32",
            "arith.constant 8589934536 : i32",
            "arith.constant -56 : i64",
            r#""arith.constant"() <{value = -56 : i8}> : () -> i32"#,
        ],
    );
}

#[test]
fn an_unsigned_loop() {
    let body = "%b = arith.cmpi uge, %i, %n : index";
    decides(
        &format!(
            "\"scf.for\"(%n, %m, %c1) @@ ({{\n^bb0(%i: index):\n{body}\n}}) : (index, index, index) -> ()"
        ),
        &["<{unsignedCmp}>"],
        &["", "<{unsignedCmp = false}>"],
    );
    let custom = format!("scf.for unsigned %i = %n to %m step %c1 {{\n{body}\n}} @@");
    decides(&custom, &["", "{unrolled}"], &["{step = 2}"]);
}

#[test]
fn a_generic_parallel_loop_with_operands() {
    let lower =
        "lowerBoundsGroups = dense<1> : tensor<2xi32>, lowerBoundsMap = affine_map<(d) -> (d, 0)>";
    let upper = "upperBoundsGroups = dense<@@> : tensor<2xi32>, upperBoundsMap = affine_map<(d) -> (9, d, 8)>";
    let body = "^bb0(%i: index, %j: index):\n%b = arith.cmpi slt, %j, %c8 : index";
    decides(
        &format!(
            "\"affine.parallel\"(%n, %m) <{{{lower}, {upper}, steps = [1, 1]}}> ({{\n{body}\n}}) : (index, index) -> ()"
        ),
        &["[1, 2]"],
        &["1"],
    );
}

#[test]
fn a_malformed_operation_gives_no_fact() {
    decides(
        "@@\n%b = arith.cmpi slt, %v, %c8 : index",
        &["%v = affine.apply affine_map<(d) -> (d mod 8)>(%n)"],
        &[
            "%v = affine.apply affine_map<(d) -> (d mod 8, d)>(%n)",
            "%v = affine.apply affine_map<(d) -> (d mod 8)>()[%n]",
            "%v = affine.apply affine_map<(d) -> (d mod 8)>(%x)",
            "%v, %w = affine.apply affine_map<(d) -> (d mod 8)>(%n)",
            "%v = arith.remui %n, %c4#1 : index",
            "%v = llvm.urem %n, %c4 : index",
            "%v = util.assume.int %n<umax = 7, other = 1> : index",
        ],
    );
}

#[test]
fn nothing_follows_in_an_item_that_defines_a_name_twice() {
    let compare = "%b = arith.cmpi slt, %c1, %c8 : index";
    let region = "scf.execute_region {\n%t = arith.constant 1 : i8\nscf.yield\n}";
    assert_eq!(codes(&format!("{compare}\n{region}\n{region}")), ["compare-always-true"]);
    for twice in [
        "%c1 = arith.constant 9 : index",
        "\"my.op\"() ({\n%c1 = arith.constant 9 : index\n}) : () -> ()",
        "cf.br ^next\n^next:\ncf.br ^next\n^next:",
    ] {
        assert_eq!(codes(&format!("{compare}\n{twice}")), ["duplicate-name"], "with `{twice}`");
    }
}

#[test]
fn a_form_that_the_checker_refuses_is_no_finding_in_the_generic_form() {
    let codes = |divisor: i32| {
        crate::MLIR.codes(&crate::function(&format!(
            r#"%s = arith.constant {divisor} : index
            %v = "affine.load"(%D, %s) <{{map = affine_map<()[s0] -> (((s0 floordiv 6 + s0) ceildiv s0 floordiv 4 + s0) floordiv 2, 0)>}}> : (memref<?x4xf32>, index) -> f32"#
        )))
    };
    let is_reported = |divisor| codes(divisor).contains(&"map-simplifies-here".into());
    assert_eq!([7, -1].map(is_reported), [true, false]);
}

#[test]
fn the_order_of_a_map_s_operands_changes_no_finding() {
    let codes = |sum: &str, map: &str| {
        MLIR.codes(&function(&format!(
            "%s = arith.addi %n, {sum} : index\n%r = affine.apply affine_map<{map}[%s]"
        )))
    };
    for map in
        ["(a, b)[s] -> (a mod s mod 2 + b)>(%n, %m)", "(b, a)[s] -> (a mod s mod 2 + b)>(%m, %n)"]
    {
        assert_eq!(codes("%c0", map), ["map-simplifies-here"], "{map}");
        assert_eq!(codes("%m", map), [""; 0], "{map}");
    }
}
