//! Each source of facts decides a compare, and does not once a bound is moved.

use crate::fires;

/// `%v < 8` is decided by what `template` puts around `PROBE`.
#[track_caller]
fn below_eight(template: &str, hit: &str, miss: &str) {
    let probe = "%b = arith.cmpi slt, %v, %c8 : index";
    let codes = |filling| {
        let text = crate::function(&template.replace("PROBE", probe).replace("@@", filling));
        crate::MLIR
            .codes(&text)
            .into_iter()
            .filter(|code| !code.ends_with("-simplifies"))
            .collect::<Vec<_>>()
    };
    assert_eq!(codes(hit), ["compare-always-true"], "with `{hit}`");
    assert_eq!(codes(miss), [""; 0], "with `{miss}`");
}

#[test]
fn affine_loops() {
    below_eight("affine.for %v = 0 to @@ {\nPROBE\n}", "8", "9");
    below_eight("affine.for %v = 0 to 10 step @@ {\nPROBE\n}", "5", "4");
    below_eight(
        "affine.for %v = 0 to min affine_map<()[s] -> (s, @@)>()[%n] {\nPROBE\n}",
        "8",
        "9",
    );
    below_eight(
        "affine.parallel (%u, %v) = (0, 0) to (99, min(symbol(%n), @@)) {\nPROBE\n}",
        "8",
        "9",
    );
}

#[test]
fn scf_loops() {
    below_eight("scf.for %v = %n to @@ step %c1 {\nPROBE\n}", "%c8", "%m");
    below_eight("scf.parallel (%v) = (%c0) to (@@) step (%c1) {\nPROBE\n}", "%c8", "%m");
    below_eight("scf.forall (%u, %v) in (99, @@) {\nPROBE\n}", "8", "9");
    below_eight("scf.forall (%v) = (1) to (10) step (@@) {\nPROBE\n}", "3", "4");
}

#[test]
fn an_unsigned_loop_compares_unsigned() {
    let template = "scf.for @@ %i = %n to %m step %c1 {\n%b = arith.cmpi sge, %i, %n : index\n}";
    fires("compare-always-true", template, "", "unsigned");
    fires("compare-always-true", &template.replace("sge", "uge"), "unsigned", "");
}

#[test]
fn generic_loops() {
    let body = "({\n^bb0(%v: index):\nPROBE\nscf.yield\n})";
    below_eight(
        &format!("\"scf.for\"(%c0, @@, %c1) {body} : (index, index, index) -> ()"),
        "%c8",
        "%n",
    );
    let bounds = "lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (@@)>";
    let rest = "operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index";
    let affine = body.replace("scf.", "affine.");
    below_eight(&format!("\"affine.for\"() <{{{bounds}, {rest}}}> {affine} : () -> ()"), "8", "9");
    let body = body.replace("scf.yield", "scf.forall.in_parallel {}");
    let arrays = "staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: @@>";
    below_eight(&format!("\"scf.forall\"() <{{{arrays}}}> {body} : () -> ()"), "8", "9");
}

#[test]
fn guards_and_their_else_branches() {
    let unknown = "%v = \"a.get\"() : () -> index\n";
    let guarded = |rest: &str, hit, miss| below_eight(&format!("{unknown}{rest}"), hit, miss);
    guarded("affine.if affine_set<(d) : (@@ - d >= 0)>(%v) {\nPROBE\n}", "7", "8");
    guarded(
        "affine.if affine_set<(d)[s] : (d >= 8@@)>(%v)[%n] {\n} else {\nPROBE\n}",
        "",
        ", s >= 0",
    );
    guarded("%g = arith.cmpi @@, %v, %c8 : index\nscf.if %g {\nPROBE\n}", "ult", "sle");
    guarded("%g = arith.cmpi @@, %v, %c8 : index\nscf.if %g {\n} else {\nPROBE\n}", "sge", "sgt");
    let both = "%g = arith.cmpi slt, %v, %n : index\n%h = arith.cmpi sle, %n, %c8 : index\n";
    guarded(&format!("{both}%k = arith.@@ %g, %h : i1\nscf.if %k {{\nPROBE\n}}"), "andi", "ori");
}

#[test]
fn affine_computations() {
    below_eight("%v = affine.apply affine_map<(d) -> (d mod @@)>(%n)\nPROBE", "8", "9");
    below_eight("%v = affine.@@ affine_map<(d) -> (d, 7)>(%n)\nPROBE", "min", "max");
    below_eight(
        "%u, %v = affine.delinearize_index %n into (4, @@) : index, index\nPROBE",
        "8",
        "9",
    );
    below_eight(
        "%v, %u = affine.delinearize_index %@@ into (4, 2) : index, index\nPROBE",
        "c8",
        "n",
    );
    let linear = "%v = affine.linearize_index [%i, %j] by (2, @@) : index";
    below_eight(
        &format!("affine.parallel (%i, %j) = (0, 0) to (2, 4) {{\n{linear}\nPROBE\n}}"),
        "4",
        "5",
    );
}

#[test]
fn arithmetic_needs_a_flag_or_a_range() {
    let template = "%s = arith.addi %n, %c1 @@ : index\n%b = arith.cmpi sgt, %s, %n : index";
    let codes = |flag| crate::MLIR.codes(&crate::function(&template.replace("@@", flag)));
    assert_eq!(codes("overflow<nsw>"), ["compare-always-true"]);
    assert_eq!(codes(""), [""; 0]);
    below_eight("affine.for %i = 0 to @@ {\n%v = index.mul %i, %c2\nPROBE\n}", "4", "5");
    below_eight("%v = arith.@@ %n, %c8 : index\nPROBE", "remui", "divui");
    below_eight("%v = arith.@@ %n, %c4 : index\nPROBE", "minsi", "maxsi");
    below_eight(
        "%t = arith.trunci %x : i32 to @@\n%v = arith.index_castui %t : @@ to index\nPROBE",
        "i3",
        "i4",
    );
    let bounded = "scf.for %i = %c0 to %n step %c1 {\n%s = arith.addi %i, @@ : index\n%b = arith.cmpi sgt, %s, %i : index\n}";
    fires("compare-always-true", bounded, "%c1", "%c2");
}

#[test]
fn a_result_on_index_holds_at_both_widths() {
    let template = "%k = arith.constant @@ : index\n%b = arith.cmpi sgt, %k, %c0 : index";
    fires("compare-always-true", template, "2147483647", "2147483648");
}

#[test]
fn sizes() {
    below_eight("%v = memref.dim %D, @@ : memref<?x4xf32>\nPROBE", "%c1", "%c0");
    below_eight(
        "%t = tensor.empty(@@) : tensor<9x?xf32>\n%v = tensor.dim %t, %c1 : tensor<9x?xf32>\nPROBE",
        "%c4",
        "%n",
    );
    let template = "%v = memref.dim %D, %c0 : memref<?x4xf32>\n%b = arith.cmpi sge, %v, @@ : index";
    fires("compare-always-true", template, "%c0", "%c1");
}

#[test]
fn declared_ranges() {
    below_eight("%v = gpu.thread_id x upper_bound @@\nPROBE", "8", "9");
    below_eight("%v = gpu.block_dim x upper_bound @@\nPROBE", "7", "8");
    below_eight(
        "%v = util.assume.int %n[<umin = 0, umax = 3>, <umax = @@>] : index\nPROBE",
        "7",
        "8",
    );
    below_eight("%v = gpu.block_id y {xla.range = [0 : index, @@ : index]}\nPROBE", "7", "8");
    let divisible = "%v = util.assume.int %n<udiv = @@> : index\n%r = affine.apply affine_map<(d) -> (d mod 4)>(%v)";
    fires("index-simplifies", divisible, "8", "6");
}

#[test]
fn no_fact_crosses_an_unknown_operation() {
    below_eight(
        "affine.for %v = 0 to 8 {\n@@ {\nPROBE\nscf.yield\n}\n}",
        "scf.execute_region",
        "my.region",
    );
}

#[test]
fn a_carried_value_is_unknown() {
    let template = "%r = affine.for %i = 0 to 8 iter_args(%j = %c0) -> index {\n%b = arith.cmpi slt, @@, %c8 : index\naffine.yield %n : index\n}";
    fires("compare-always-true", template, "%i", "%j");
}

#[test]
fn sets_and_loops_that_are_decided() {
    let guard = "affine.for %i = 0 to 8 {\naffine.if affine_set<(d)[s] : (@@)>(%i)[%n] {\n}\n}";
    fires("set-empty", guard, "d >= 8", "d >= 7");
    fires("set-always-true", guard, "d <= 7", "d <= 6");
    fires("constraint-redundant", guard, "s >= 0, d >= 0", "s >= 0, d >= 1");
    fires(
        "loop-never-runs",
        "affine.for %i = 0 to 8 {\naffine.for %j = @@ to affine_map<(d) -> (d)>(%i) {\n}\n}",
        "7",
        "6",
    );
    fires(
        "index-simplifies",
        "affine.for %i = 0 to @@ step 4 {\n%t = affine.min affine_map<(d) -> (4, @@ - d)>(%i)\n}",
        "16",
        "15",
    );
}

#[test]
fn an_access_out_of_bounds_needs_a_path_that_runs() {
    let load = "%e = affine.load %A[%i + 1] : memref<8xf32>";
    fires("out-of-bounds", &format!("affine.for %i = 0 to @@ {{\n{load}\n}}"), "8", "7");
    fires(
        "out-of-bounds",
        &format!("affine.for %k = 0 to @@ {{\naffine.for %i = 0 to 8 {{\n{load}\n}}\n}}"),
        "2",
        "%n",
    );
    let guarded = format!(
        "affine.for %i = 0 to 8 {{\naffine.if affine_set<(d)[s] : (@@)>(%i)[%n] {{\n{load}\n}}\n}}"
    );
    fires("out-of-bounds", &guarded, "d >= 3", "d <= 6");
    fires("out-of-bounds", &guarded, "d >= 3", "s >= 3");
    fires("out-of-bounds", "%e = memref.load %A[@@] : memref<8xf32>", "%c8", "%n");
    let findings =
        crate::MLIR.findings(&crate::function(&format!("affine.for %i = 0 to 8 {{\n{load}\n}}")));
    assert_eq!(
        findings,
        "4:6 out-of-bounds: out of bounds: index 8 at `%i = 7`, size 8\n  line 3: `0 <= %i < 8`\n"
    );
}

#[test]
fn a_long_chain_is_followed_without_recursion() {
    let step = |n: usize| format!("%v{} = arith.xori %v{n}, %c4 : index\n", n + 1);
    let chain: String = (0..5000).map(step).collect();
    let text = format!(
        "%v0 = arith.remui %n, %c8 : index\n{chain}%b = arith.cmpi slt, %v5000, %c8 : index"
    );
    assert_eq!(crate::MLIR.codes(&crate::function(&text)), ["compare-always-true"]);
}
