//! Accesses whose indices or sizes no numbers bound.

use expect_test::expect;

use crate::{MLIR, fires, function};

const SIZED: &str = "%B = a.get : memref<?xf32>\n%d = memref.dim %B, %c0 : memref<?xf32>\n";

/// The sentence on the elements of the access at `$0`.
fn elements(body: &str) -> String {
    let hover = MLIR.hover(&function(&format!("{SIZED}{body}")));
    format!("{}\n", hover.lines().find(|line| line.starts_with("`%")).unwrap())
}

#[test]
fn a_hover_says_what_would_keep_an_access_in_bounds() {
    let load =
        |index: &str| format!("%v = $0vector.load %B[{index}] : memref<?xf32>, vector<4xf32>");
    let bodies = [
        load("%c4"),
        load("%n"),
        "%v = $0memref.load %A[%n] : memref<8xf32>".into(),
        "%v = $0memref.load %D[%n, %m] : memref<?x4xf32>".into(),
        "scf.for %i = %c0 to %n step %c1 {\n%v = $0memref.load %B[%i] : memref<?xf32>\n}".into(),
        "scf.for %i = %c0 to %d step %c1 {\n%v = $0memref.load %B[%i] : memref<?xf32>\n}".into(),
        "scf.for %i = %c0 to %d step %c1 {\n%j = arith.addi %i, %c1 : index\n%v = $0memref.load %B[%j] : memref<?xf32>\n}".into(),
        format!("scf.for %i = %c0 to %n step %c4 {{\n{}\n}}", load("%i")),
        format!("scf.for %i = %c0 to %n step %c1 {{\n%j = arith.muli %i, %m : index\n{}\n}}", load("%j")),
        "%s = $0memref.subview %B[%c2] [%n] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>".into(),
        "%a = util.assume.int %n<umin = 0, umax = 9007199254740991, udiv = 4> : index\n%v = $0memref.load %B[%a] : memref<?xf32>".into(),
        "%k = vector.create_mask %m : vector<4xi1>\n%z = a.get : vector<4xf32>\n$0vector.maskedstore %B[%n], %k, %z : memref<?xf32>, vector<4xi1>, vector<4xf32>".into(),
        format!("%g = arith.cmpi eq, %x, %y : i32\nscf.if %g {{\n{}\n}}", load("%d")),
    ];
    expect![[r#"
        `%B[4..7]` of `?`: in bounds if `8 <= dim(%B, 0)`; 4 contiguous `f32`.
        `%B[%n..%n + 3]` of `?`: in bounds if `0 <= %n` and `%n + 3 < dim(%B, 0)`; 4 contiguous `f32`.
        `%A[%n]` of `8`: in bounds if `0 <= %n` and `%n < 8`.
        `%D[%n, %m]` of `?x4`: in bounds if `0 <= %n`, `%n < dim(%D, 0)`, `0 <= %m` and `%m < 4`.
        `%B[0..%n - 1]` of `?`: in bounds if `%n <= dim(%B, 0)`.
        `%B[0..%d - 1]` of `?`: in bounds.
        `%B[1..%d]` of `?`: in bounds if `%j < %d`.
        `%B[0..((%n + 3) floordiv 4) * 4 - 1]` of `?`: in bounds if `((%n + 3) floordiv 4) * 4 <= dim(%B, 0)`; 4 contiguous `f32`.
        `%B[%j..%j + 3]` of `?`: in bounds if `0 <= %j` and `%j + 3 < dim(%B, 0)`; 4 contiguous `f32`.
        `%B[2..%n + 1]` of `?`: in bounds if `%n + 1 < dim(%B, 0)`.
        `%B[%a]` of `?`: in bounds if `%a < dim(%B, 0)`.
        `%B[%n..%n + min(%m, 4) - 1]` of `?`: in bounds if `0 <= %n` and `%n + min(%m, 4) <= dim(%B, 0)`; 4 contiguous `f32`, under a mask.
        `%B[%d..%d + 3]` of `?`: out of bounds whenever it runs; 4 contiguous `f32`.
    "#]].assert_eq(&bodies.map(|it| elements(&it)).concat());
}

#[test]
fn a_condition_on_a_name_allows_for_its_wrapping() {
    let load = |flags: &str| {
        elements(&format!(
            "%a = arith.maxsi %n, %c0 : index\nscf.for %i = %c0 to %n step %c1 {{\n%b = arith.muli %i, %a {flags} : index\n%v = $0memref.load %B[%b] : memref<?xf32>\n}}"
        ))
    };
    assert_eq!(load(""), "`%B[%b]` of `?`: in bounds if `0 <= %b` and `%b < dim(%B, 0)`.\n");
    assert_eq!(load("overflow<nsw>"), "`%B[%b]` of `?`: in bounds if `%b < dim(%B, 0)`.\n");
}

#[test]
fn an_index_that_is_outside_for_every_size_is_reported() {
    let load = format!("{SIZED}%v = memref.load %B[@@] : memref<?xf32>");
    fires("out-of-bounds", &load, "%d", "%n");
    expect![[r#"
        5:6 out-of-bounds: out of bounds: index `%d`, size `%d`
    "#]]
    .assert_eq(&MLIR.findings(&function(&load.replace("@@", "%d"))));
    let near = format!("{SIZED}%i = arith.@@ : index\n%v = memref.load %B[%i] : memref<?xf32>");
    fires("out-of-bounds", &near, "addi %d, %c1", "subi %d, %c1");
    fires("out-of-bounds", &near, "maxsi %d, %n", "minsi %d, %n");
    let lanes = format!(
        "{SIZED}%i = arith.subi %d, @@ : index\n%v = vector.load %B[%i] : memref<?xf32>, vector<4xf32>"
    );
    fires("out-of-bounds", &lanes, "%c2", "%c4");
    let backwards = format!(
        "{SIZED}scf.for %k = @@ to %c4 step %c1 {{\n%i = arith.subi %d, %k : index\n%v = memref.load %B[%i] : memref<?xf32>\n}}"
    );
    fires("out-of-bounds", &backwards, "%c0", "%c1");
    let negative =
        format!("{SIZED}%i = arith.constant @@ : index\n%v = memref.load %B[%i] : memref<?xf32>");
    fires("out-of-bounds", &negative, "-1", "1000");
}

#[test]
fn it_is_not_reported_where_no_run_is_sure_or_the_access_is_padded() {
    let looped = format!(
        "{SIZED}scf.for %k = %c0 to @@ step %c1 {{\n%v = memref.load %B[%d] : memref<?xf32>\n}}"
    );
    fires("out-of-bounds", &looped, "%c2", "%n");
    let read = format!(
        "{SIZED}%p = a.get : f32\n%v = vector.transfer_read %B[%d], %p @@ : memref<?xf32>, vector<4xf32>"
    );
    fires("out-of-bounds", &read, "{in_bounds = [true]}", "");
    let slice = format!(
        "{SIZED}%s = memref.subview %B[%d] [@@] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>"
    );
    fires("out-of-bounds", &slice, "%c1", "%n");
}

#[test]
fn a_reinterpreted_view_has_the_sizes_that_it_lists() {
    let view = "%B = memref.reinterpret_cast %A to offset: [0], sizes: [%c4], strides: [1] : memref<8xf32> to memref<?xf32>\n%v = memref.load %B[@@] : memref<?xf32>";
    fires("out-of-bounds", view, "%c4", "%c2");
}

#[test]
fn a_side_that_only_wrapping_reaches_keeps_its_condition() {
    let load = |flags: &str| {
        elements(&format!(
            "%a = arith.maxsi %n, %c0 : index\n%i = arith.muli %a, %c4 {flags} : index\n%g = arith.cmpi sle, %i, %c4 : index\n%low = arith.constant -4 : index\n%h = arith.cmpi sge, %i, %low : index\nscf.if %g {{\nscf.if %h {{\n%v = $0memref.load %A[%i] : memref<8xf32>\n}}\n}}"
        ))
    };
    assert_eq!(load(""), "`%A[-4..4]` of `8`: in bounds if `0 <= %i`.\n");
    assert_eq!(load("overflow<nsw>"), "`%A[0..4]` of `8`: in bounds.\n");
}

#[test]
fn a_slice_whose_size_may_wrap_is_bounded_by_that_size() {
    let slice = |flags: &str| {
        elements(&format!(
            "%s = arith.subi %n, %m {flags} : index\n%v = $0memref.subview %B[%m] [%s] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>"
        ))
    };
    assert!(slice("").ends_with("in bounds if `0 <= %m` and `%m + %s <= dim(%B, 0)`.\n"));
    assert!(slice("overflow<nsw>").ends_with("in bounds if `0 <= %m` and `%n <= dim(%B, 0)`.\n"));
}

#[test]
fn the_bounds_of_an_unsigned_loop_are_marked_where_its_variable_may_read_as_negative() {
    let hover = |end: i8| {
        MLIR.hover(&function(&format!(
            "%a = arith.constant 0 : i8\n%b = arith.constant {end} : i8\n%s = arith.constant 1 : i8\nscf.for unsigned %i = %a to %b step %s : i8 {{\n%j = arith.index_cast %i : i8 to index\n%v = $0memref.load %A[%j] : memref<8xf32>\n}}"
        )))
    };
    assert!(hover(-56).contains("`0 <=u %i <u 200`"));
    assert!(hover(100).contains("`0 <= %i < 100`"));
}
