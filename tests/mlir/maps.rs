//! Maps wherever they stand, without context.

use expect_test::expect;

use crate::{findings, fixed};

#[test]
fn only_the_changed_result_is_rewritten() {
    fixed(
        r"
// affine_map<(d0) -> (d0 + 0)>
#m = affine_map<(row, col) -> (row+col, (row floordiv 2) // half
                                 floordiv 4)>
func.func @f(%A: memref<?xf32>, %i: index, %n: index) {
  %v = affine.load %A[(%i * 4 + symbol(%n) * 4) floordiv 4] : memref<?xf32>
  return
}
",
        expect![[r#"
            // affine_map<(d0) -> (d0 + 0)>
            #m = affine_map<(row, col) -> (row+col, row floordiv 8 // half
            )>
            func.func @f(%A: memref<?xf32>, %i: index, %n: index) {
              %v = affine.load %A[%i + symbol(%n)] : memref<?xf32>
              return
            }
        "#]],
    );
}

#[test]
fn equal_types_stay_equal() {
    fixed(
        r"
#layout = affine_map<(i) -> ((i floordiv 2) floordiv 2)>
func.func private @g(memref<8xf32, affine_map<(d0) -> ((d0 floordiv 2) floordiv 2)>>)
func.func @f(%A: memref<8xf32, #layout>) {
  call @g(%A) : (memref<8xf32, affine_map<(x) -> ((x floordiv 2 + 0) floordiv 2)>>) -> () // foldlens: off
  return
}
",
        expect![[r#"
            #layout = affine_map<(i) -> (i floordiv 4)>
            func.func private @g(memref<8xf32, affine_map<(d0) -> (d0 floordiv 4)>>)
            func.func @f(%A: memref<8xf32, #layout>) {
              call @g(%A) : (memref<8xf32, affine_map<(x) -> (x floordiv 4)>>) -> () // foldlens: off
              return
            }
        "#]],
    );
}

#[test]
fn bad_expressions() {
    findings(
        r"
#a = affine_map<(d0, d1) -> (d0 * d1)>
#b = affine_map<(d0) -> (d1)>
#c = affine_map<(d0) -> (d0 mod 0)>
",
        expect![[r#"
            1:30 non-affine: not affine: one side of `*` must hold only symbols and constants
            2:26 undefined-name: `d1` is not declared as a dimension or a symbol
            3:26 divisor-not-positive: this `mod` is undefined: its divisor `0` is never positive
        "#]],
    );
}

#[test]
fn sets() {
    fixed(
        r"
#empty = affine_set<(d0) : (d0 * 2 - 1 == 0)>
#all = affine_set<(d0) : (d0 mod 4 >= 0)>
#redundant = affine_set<(d0) : (d0 >= 0, d0 - 3 >= 0)>
#open = affine_set<(d0) : (d0 >= 0, 3 - d0 >= 0)>
",
        expect![[r#"
            #empty = affine_set<(d0) : (1 == 0)>
            #all = affine_set<(d0) : (0 == 0)>
            #redundant = affine_set<(d0) : (d0 - 3 >= 0)>
            #open = affine_set<(d0) : (d0 >= 0, 3 - d0 >= 0)>
        "#]],
    );
}

#[test]
fn aliases_that_are_one_function_merge() {
    fixed(
        r#"
#a = affine_map<(i, j) -> (i + j * 2)>
#b = affine_map<(x, y) -> (2 * y + x)> // the same
#c = affine_map<(i, j) -> (j + i * 2)>
"my.op"() {maps = [#a, #b, #c]} : () -> ()
"#,
        expect![[r##"
            #a = affine_map<(i, j) -> (i + j * 2)>
            // the same
            #c = affine_map<(i, j) -> (j + i * 2)>
            "my.op"() {maps = [#a, #a, #c]} : () -> ()
        "##]],
    );
}

#[test]
fn an_indexing_map_simplifies_within_its_domain() {
    findings(
        r#"
#in = #xla.indexing_map<"(d0) -> (d0 mod 42),"
                        "domain: d0 in [53, 71]">
#across = #xla.indexing_map<"(d0) -> (d0 mod 42), domain: d0 in [53, 84]">
"#,
        expect![[r#"
            1:35 map-simplifies: this simplifies to `d0 - 42` within the domain
              line 2: `d0 in [53, 71]`
        "#]],
    );
}

#[test]
fn a_linalg_loop_keeps_its_size() {
    fixed(
        r"
#in = affine_map<(d0) -> ((d0 + 1) floordiv 2 + d0 floordiv 2)>
linalg.generic {indexing_maps = [#in, affine_map<(d0) -> (d0 ceildiv 2 + d0 floordiv 2, d0 * 1)>]} {}
my.generic {indexing_maps = [affine_map<(d0) -> (d0 ceildiv 2 + d0 floordiv 2)>]}
",
        expect![[r#"
            #in = affine_map<(d0) -> ((d0 + 1) floordiv 2 + d0 floordiv 2)>
            linalg.generic {indexing_maps = [#in, affine_map<(d0) -> (d0 ceildiv 2 + d0 floordiv 2, d0)>]} {}
            my.generic {indexing_maps = [affine_map<(d0) -> (d0)>]}
        "#]],
    );
}

#[test]
fn a_map_that_may_size_a_linalg_loop_has_no_fix() {
    let halves = "affine_map<(d0) -> (d0 ceildiv 2 + d0 floordiv 2)>";
    let is_fixed = |text: String| {
        let findings = crate::support::MLIR.check(&text);
        let is_offered = findings.iter().any(|finding| finding["fixable"] == true);
        assert!(!findings.is_empty(), "in\n{text}");
        assert_eq!(is_offered, crate::support::MLIR.fix(&text) != text, "in\n{text}");
        is_offered
    };
    let used = |op: &str, maps: &str| format!("{op}.generic {{indexing_maps = {maps}}} {{}}\n");
    assert!(!is_fixed(format!("#in = {halves}\n{}", used("linalg", "[#in]"))));
    assert!(!is_fixed(format!("#all = [{halves}]\n{}", used("linalg", "#all"))));
    assert!(!is_fixed(format!("#in = {halves}\n#all = [#in]\n{}", used("linalg", "#all"))));
    assert!(is_fixed(format!("#in = {halves}\n{}", used("my", "[#in]"))));
    let twins = format!("#other = {halves}\n#in = {halves}\n{}", used("linalg", "[#in]"));
    let merged = format!("#other = {halves}\n{}", used("linalg", "[#other]"));
    assert_eq!(crate::support::MLIR.fix(&twins), merged);
}

#[test]
fn a_result_in_context_keeps_what_the_step_before_it_assumed() {
    let nest = |size: u32| {
        format!(
            "func.func @f(%n: index) {{\n  affine.for %i = 0 to {size} {{\n    \
             %x = affine.apply affine_map<(d0)[s0] -> (((d0 * s0) floordiv s0) mod 8)>(%i)[%n]\n    \
             \"my.use\"(%x) : (index) -> ()\n  }}\n  return\n}}\n"
        )
    };
    let found = crate::support::MLIR.findings(&nest(8));
    assert!(found.contains("is `%i`; assumes `%n > 0`"), "{found}");
    assert_eq!(crate::support::MLIR.codes(&nest(9)), ["map-simplifies"]);
}

fn fixable(text: &str) -> Vec<bool> {
    crate::MLIR.check(text).iter().map(|found| found["fixable"] == true).collect()
}

#[test]
fn an_alias_sees_a_linalg_operation_inside_a_module() {
    let text = "#a = affine_map<(d0) -> ((d0 floordiv 4) * 4 + d0 mod 4)>
        module {\nfunc.func @f() {\nlinalg.elementwise {indexing_maps = [#a]}\nreturn\n}\n}\n";
    assert_eq!(fixable(text), [false]);
    assert_eq!(fixable(&text.replace("linalg.", "other.")), [true]);
}

#[test]
fn a_set_that_a_type_holds_through_an_alias_keeps_its_spelling() {
    let text = "#s = affine_set<(d0) : (d0 >= 0, d0 + 1 >= 0)>
        module {\nfunc.func private @g(tensor<4xf32, #s>)\n}\n";
    assert_eq!(fixable(text), [false]);
    assert_eq!(fixable(&text.replace(", #s>)", ">) attributes {a = #s}")), [true]);
}

#[test]
fn no_fix_brings_overflow_nearer() {
    fixed(
        r"
#numerator = affine_map<(d0) -> (d0 * 2 * 2 + d0 floordiv 128)>
#divisor = affine_map<(d0) -> ((d0 floordiv 65536) floordiv 65536)>
#narrow = affine_map<(d0) -> ((d0 floordiv 65536) floordiv 16384)>
#scaled = affine_set<(d0, d1) : (d0 floordiv 16 - d1 >= 0)>
#shifted = affine_set<(d0) : (d0 floordiv 16 - 2 >= 0)>
",
        expect![[r#"
            #numerator = affine_map<(d0) -> (d0 * 4 + d0 floordiv 128)>
            #divisor = affine_map<(d0) -> ((d0 floordiv 65536) floordiv 65536)>
            #narrow = affine_map<(d0) -> (d0 floordiv 1073741824)>
            #scaled = affine_set<(d0, d1) : (d0 floordiv 16 - d1 >= 0)>
            #shifted = affine_set<(d0) : (d0 - 32 >= 0)>
        "#]],
    );
}

#[test]
fn a_loop_bound_lets_a_numerator_grow() {
    let nest = |size: &str| {
        crate::support::MLIR.fix(&format!(
            "func.func @f(%x: index, %n: index) {{\n  affine.for %i = 0 to {size} {{\n    \
             %r = affine.apply affine_map<(d0, d1) -> ((d0 floordiv 16 + d1) floordiv 3)>(%x, %i)\n    \
             \"my.use\"(%r) : (index) -> ()\n  }}\n  return\n}}\n"
        ))
    };
    assert!(nest("100").contains("(d0 + d1 * 16) floordiv 48"), "{}", nest("100"));
    assert!(nest("%n").contains("(d0 floordiv 16 + d1) floordiv 3"), "{}", nest("%n"));
}

#[test]
fn a_form_that_is_harder_to_read_is_not_applied_unseen() {
    findings(
        r"
#shares = affine_map<(d0) -> ((d0 mod 4) * 16 + d0 floordiv 4)>
#factors = affine_map<(d0, d1) -> (d0 * 4 + d1 * 4)>
",
        expect![[r#"
            1:31 map-simplifies: this simplifies to `d0 * 16 - (d0 floordiv 4) * 63`
        "#]],
    );
}
