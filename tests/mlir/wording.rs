//! Hovers say each thing once, in the numbers and words that a reader expects.

use expect_test::expect;

use crate::{MLIR, function};

/// The hover at `$0`, without empty lines and without the description of the operation.
fn said(body: &str) -> String {
    let hover = MLIR.hover(&function(body));
    let is_reference = |line: &str| {
        let name = line.strip_prefix('`').and_then(|it| it.split('`').next());
        line.starts_with("MLIR reference") || name.is_some_and(|it| !it.starts_with('%'))
    };
    let lines = hover.lines().filter(|it| !it.is_empty() && !is_reference(it));
    lines.map(|it| format!("{}\n", it.trim_start())).collect()
}

#[test]
fn an_unsigned_loop_has_unsigned_bounds_and_a_trip_count() {
    let numbers = [0, 3, 100, 200].map(|n| format!("%b{n} = arith.constant {n} : i8\n")).concat();
    let loops = [
        "unsigned %j = %b0 to %b200 step %b3 : i8",
        "unsigned %j = %b200 to %b100 step %b3 : i8",
        "%j = %b200 to %b100 step %b3 : i8",
        "unsigned %j = %b200 to %e step %b3 : i8",
        "unsigned %j = %c0 to %n step %c1",
        "unsigned %j = %m to %n step %c4",
    ];
    let hover = |header| said(&format!("{numbers}%e = a.get : i8\n$0scf.for {header} {{\n}}"));
    expect![[r#"
        0 <=u %j <u 200, step 3
        The trip count of `%j` is 67.
        200 <=u %j <u 100, step 3
        The trip count of `%j` is 0.
        -56 <= %j < 100, step 3
        The trip count of `%j` is 52.
        200 <=u %j <u %e, step 3
        The trip count of `%j` is `max(0, (unsigned(%e) - 200) ceildiv 3)`.
        0 <=u %j <u %n, step 1
        The trip count of `%j` is `unsigned(%n)`.
        %m <=u %j <u %n, step 4
        The trip count of `%j` is `max(0, (unsigned(%n) - unsigned(%m)) ceildiv 4)`.
    "#]]
    .assert_eq(&loops.map(hover).concat());
}

#[test]
fn a_dividend_less_its_rounded_value_has_the_range_of_a_remainder() {
    let range = |rounded: &str| {
        let numbers =
            [4, 8, 16, -16].map(|n| format!("%k{n} = arith.constant {n} : i32\n")).concat();
        let text = function(&format!("{numbers}{rounded} : i32\n%f = arith.subi %x, %r : i32"));
        let fact = MLIR.facts(&text).into_iter().find(|it| it["value"] == "%f")?;
        fact["min"].as_i64().zip(fact["max"].as_i64()).filter(|it| it.1 - it.0 < 64)
    };
    let product = |quotient, by| range(&format!("%q = arith.{quotient} : i32\n%r = arith.{by}"));
    assert_eq!(product("divui %x, %k16", "muli %q, %k16"), Some((0, 15)));
    assert_eq!(product("divsi %x, %k16", "muli %q, %k16"), Some((-15, 15)));
    assert_eq!(product("shrui %x, %k4", "shli %q, %k4"), Some((0, 15)));
    assert_eq!(product("shrsi %x, %k4", "shli %q, %k4"), Some((0, 15)));
    assert_eq!(range("%r = arith.andi %x, %k-16"), Some((0, 15)));
    assert_eq!(product("divui %x, %k16", "muli %q, %k8"), None);
    assert_eq!(product("divsi %x, %k16", "muli %q, %k8"), None);
    assert_eq!(product("divui %y, %k16", "muli %q, %k16"), None);
    assert_eq!(range("%r = arith.andi %y, %k-16"), None);
}

#[test]
fn the_reason_for_a_full_mask_is_as_sharp_as_the_claim() {
    let text = "%e = util.assume.int %n<umin = 4, umax = 9007199254740991, udiv = @@> : index
scf.for %i = %c0 to %e step %c4 {
%l = affine.min affine_map<(i)[e] -> (4, e - i)>(%i)[%e]
%k = $0vector.create_mask %l : vector<4xi1>
}";
    assert!(said(&text.replace("@@", "4")).contains("- `%l` is always `4`"));
    assert!(!said(&text.replace("@@", "2")).contains("always"));
}

#[test]
fn a_range_has_each_reason_once_and_not_its_own_operation() {
    let ids = "%t = gpu.thread_id x upper_bound 64\n";
    let bodies = [
        "%r = $0arith.remui %t, %c8 : index",
        "%r = arith.remui %t, %c8 : index\n%s = $0arith.addi %r, %c1 : index",
        "%r = arith.remui %t, %c8 : index\n%s = arith.addi %r, %c8 : index\n%i = arith.remui %s, %c8 : index\n%v = $0memref.load %A[%i] : memref<8xf32>",
    ];
    expect![[r#"
        %r = %t mod 8
        `%r` is in `[0, 7]`.
        --
        %s = %t mod 8 + 1
        `%s` is in `[1, 8]`.
        - `%r = %t mod 8` (line 4)
        --
        `%A[0..7]` of `8`: in bounds.
        - across threads (`%t`): contiguous within each group of 8
        index[0] = %t mod 8
        - `%t` is in `[0, 63]` (line 3)
    "#]]
    .assert_eq(&bodies.map(|it| said(&format!("{ids}{it}"))).join("--\n"));
}

#[test]
fn a_bound_is_cited_once_but_beside_a_guard() {
    let id = "%t = memref.dim {xla.range = [0 : index, 63 : index]} %D, %c0 : memref<?x4xf32>";
    let product = "%o = $0arith.muli %t, %c8 : index";
    let guarded = format!("%g = arith.cmpi slt, %t, %c4 : index\nscf.if %g {{\n{product}\n}}");
    expect![[r#"
        %o = %t * 8
        `%o` is in `[0, 504]`, a multiple of 8.
        - `0 <= %t <= 63` (line 3)
        --
        %o = %t * 8
        `%o` is in `[0, 24]`, a multiple of 8.
        - `0 <= %t` (line 3)
        - `%t <s 4` in this branch (line 5)
    "#]]
    .assert_eq(&[product, &guarded].map(|it| said(&format!("{id}\n{it}"))).join("--\n"));
}

#[test]
fn the_name_of_an_operation_tells_what_is_known_of_its_result() {
    let bodies = [
        "%t = $0gpu.thread_id x upper_bound 64",
        "%d = $0memref.dim %D, %c1 : memref<?x4xf32>",
        "%d = $0memref.dim %D, %c0 : memref<?x4xf32>",
        "%k = $0arith.constant 3 : index",
    ];
    expect![[r#"
        `%t` is in `[0, 63]`.
        --
        `%d` is always `4`.
        --
        `%d` is at least `0`.
        --
    "#]]
    .assert_eq(&bodies.map(said).join("--\n"));
}

#[test]
fn a_range_that_ends_with_its_type_is_a_compare() {
    let truth = |compare| {
        let text =
            format!("%k = arith.constant 10 : i32\n%b = $0arith.cmpi {compare}, %x, %k : i32");
        said(&text).lines().last().unwrap().to_owned() + "\n"
    };
    expect![[r#"
        True exactly when `%x <= 10`.
        True exactly when `%x >= 11`.
        True exactly when `%x in [0, 9]`.
        True exactly when `%x >=u 11`.
        True exactly when `%x != 10`.
    "#]]
    .assert_eq(&["sle", "sgt", "ult", "ugt", "ne"].map(truth).concat());
}

#[test]
fn a_reason_says_where_it_comes_from() {
    let compares = "%k = arith.constant -56 : i32\n%l = arith.constant -50 : i32\n%g = arith.cmpi ult, %x, %k : i32";
    let decided = "%b = $0arith.cmpi ult, %x, %l : i32";
    let bodies = [
        format!("{compares}\nllvm.intr.assume %g : i1\n{decided}"),
        format!("{compares}\nscf.if %g {{\n{decided}\n}}"),
        "%l = affine.linearize_index disjoint [%n, %m] by (8, 16) : index\n%r = $0affine.apply affine_map<(d) -> (d mod 16)>(%l)".into(),
    ];
    expect![[r#"
        %b = true
        Proved here, since:
        - `%x <u 4294967240` is assumed (line 6)
        --
        %b = true
        Proved here, since:
        - `%x <u 4294967240` in this branch (line 6)
        --
        %r = %m
        = (%n * 16 + %m) mod 16
        - `%m >= 0` and `%m <= 15` (line 3)
    "#]]
    .assert_eq(&bodies.map(|it| said(&it)).join("--\n"));
}

#[test]
fn attributes_behind_an_alias_give_the_same_formula() {
    let traits = r##"{indexing_maps = [#row, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>], iterator_types = ["parallel", "reduction"]}"##;
    let hover = |alias: &str, written: &str| {
        MLIR.hover(&format!(
            "#row = affine_map<(m, k) -> (m, k)>
#traits = {alias}
func.func @f(%a: vector<2x4xf32>, %b: vector<4xf32>, %c: vector<2xf32>) {{
  %r = $0vector.contract {written} %a, %b, %c : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}}
"
        ))
    };
    let inline = hover("{}", traits);
    assert!(inline.contains("%c[m] += %a[m, k] * %b[k]"));
    assert_eq!(hover(traits, "#traits"), inline);
    assert!(!hover("{}", "#traits").contains("+="));
    assert!(!hover(traits, "#other").contains("+="));
}
