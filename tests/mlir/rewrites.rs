//! Fixes in context.

use expect_test::expect;

use crate::{MLIR, findings, fixed, function};

#[test]
fn reasons_name_the_facts() {
    findings(
        r"
func.func @f(%n: index) {
  affine.for %i = 0 to %n step 8 {
    affine.for %j = 0 to 8 {
      %r = affine.apply affine_map<(d0, d1) -> ((d0 + d1) mod 8)>(%i, %j)
    }
  }
  return
}
",
        expect![[r#"
            4:49 map-simplifies-here: here `(%i + %j) mod 8` is `%j`
              line 2: `%i` steps by `8` from `0`
              line 3: `0 <= %j < 8`
        "#]],
    );
}

#[test]
fn a_shared_alias_stays() {
    fixed(
        r"
#tile = affine_map<(a, b) -> ((a * 8 + b) floordiv 8)>
func.func @f(%n: index) {
  affine.for %j = 0 to 8 {
    %in = affine.apply #tile(%n, %j)
  }
  %out = affine.apply #tile(%n, %n)
  %other = affine.apply #tile(%n, %out)
  return
}
",
        expect![[r#"
            #tile = affine_map<(a, b) -> (a + b floordiv 8)>
            func.func @f(%n: index) {
              affine.for %j = 0 to 8 {
                %in = affine.apply affine_map<(a) -> (a)>(%n)
              }
              %out = affine.apply #tile(%n, %n)
              %other = affine.apply #tile(%n, %out)
              return
            }
        "#]],
    );
}

#[test]
fn a_chain_goes_where_nothing_else_uses_it() {
    fixed(
        r"
func.func @f(%A: memref<?x?xf32>, %n: index) {
  %unused = arith.constant 1 : index
  affine.for %j = 0 to 8 {
    %flat = affine.apply affine_map<(d0)[s0] -> (s0 * 8 + d0)>(%j)[%n] // row-major
    %row = affine.apply affine_map<(d0) -> (d0 floordiv 8)>(%flat)
    %v = affine.load %A[%row, %flat mod 8] : memref<?x?xf32>
  }
  return
}
",
        expect![[r#"
            func.func @f(%A: memref<?x?xf32>, %n: index) {
              %unused = arith.constant 1 : index
              affine.for %j = 0 to 8 {
                // row-major
                %row = affine.apply affine_map<()[s0] -> (s0)>()[%n]
                %v = affine.load %A[%row, %j] : memref<?x?xf32>
              }
              return
            }
        "#]],
    );
}

#[test]
fn a_minimum_loses_a_result() {
    fixed(
        r"
func.func @f(%n: index) {
  affine.for %i = 0 to 32 step 8 {
    %size = affine.min affine_map<(d0) -> (32 - d0, 8)>(%i)
    affine.for %j = 0 to min affine_map<(d0)[s0] -> (s0, 40, d0 + 8)>(%i)[%n] {
    }
  }
  return
}
",
        expect![[r#"
            func.func @f(%n: index) {
              affine.for %i = 0 to 32 step 8 {
                %size = arith.constant 8 : index
                affine.for %j = 0 to min affine_map<(d0)[s0] -> (s0, d0 + 8)>(%i)[%n] {
                }
              }
              return
            }
        "#]],
    );
}

#[test]
fn a_symbol_does_not_become_a_dimension() {
    fixed(
        r"
func.func @f() {
  affine.for %i = 0 to 8 {
    %size = affine.min affine_map<(d0) -> (d0, 8)>(%i)
    %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%size]
  }
  return
}
",
        expect![[r#"
            func.func @f() {
              affine.for %i = 0 to 8 {
                %size = affine.min affine_map<(d0) -> (d0)>(%i)
                %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%size]
              }
              return
            }
        "#]],
    );
}

#[test]
fn only_the_branch_that_runs_stays() {
    fixed(
        r#"
func.func @f() {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (d0 >= 0)>(%i) { // always
      // kept
      "my.first"() : () -> ()
    } else {
      "my.second"() : () -> () // never
    }
    affine.for %j = 8 to affine_map<(d0) -> (d0)>(%i) {
      "my.third"() : () -> ()
    }
  }
  return
}
"#,
        expect![[r#"
            func.func @f() {
              affine.for %i = 0 to 8 {
                // always
                // kept
                "my.first"() : () -> ()
                // never
              }
              return
            }
        "#]],
    );
}

#[test]
fn a_branch_whose_names_would_clash_stays_in_place() {
    fixed(
        r#"
func.func @f() {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (d0 >= 0)>(%i) {
      %v = "my.first"() : () -> i32
    }
    %v = "my.second"() : () -> i32
  }
  return
}
"#,
        expect![[r#"
            func.func @f() {
              affine.for %i = 0 to 8 {
                affine.if affine_set<() : (0 == 0)>() {
                  %v = "my.first"() : () -> i32
                }
                %v = "my.second"() : () -> i32
              }
              return
            }
        "#]],
    );
}

#[test]
fn a_subscript_keeps_its_role() {
    fixed(
        r"
func.func @f(%A: memref<?x?xf32>, %s: index) {
  affine.for %i = 0 to 8 {
    %mixed = affine.load %A[(%i * symbol(%s)) floordiv symbol(%s), %i mod %s] : memref<?x?xf32>
    %a = affine.apply affine_map<(d0) -> (d0 * 2)>(%s)
    %b = affine.apply affine_map<(d0)[s0] -> (d0 * s0 * 2)>(%i)[%s]
    %both = affine.load %A[%a floordiv 2, %b floordiv 2] : memref<?x?xf32>
  }
  return
}
",
        expect![[r#"
            func.func @f(%A: memref<?x?xf32>, %s: index) {
              affine.for %i = 0 to 8 {
                %mixed = affine.load %A[(%i * symbol(%s)) floordiv symbol(%s), %i mod %s] : memref<?x?xf32>
                %b = affine.apply affine_map<(d0)[s0] -> (d0 * s0 * 2)>(%i)[%s]
                %both = affine.load %A[%s, %b floordiv 2] : memref<?x?xf32>
              }
              return
            }
        "#]],
    );
}

#[test]
fn a_symbol_does_not_become_a_dimension_through_its_digits() {
    fixed(
        r"
func.func @f() {
  affine.for %i = 0 to 8 {
    %a = affine.min affine_map<(d0) -> (d0, 100)>(%i)
    %d:2 = affine.delinearize_index %a into (2, 4) : index, index
    %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%d#1]
  }
  return
}
",
        expect![[r#"
            func.func @f() {
              affine.for %i = 0 to 8 {
                %a = affine.min affine_map<(d0) -> (d0)>(%i)
                %d:2 = affine.delinearize_index %a into (2, 4) : index, index
                %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%d#1]
              }
              return
            }
        "#]],
    );
}

#[test]
fn the_generic_form_gets_the_finding_that_needs_new_operands_but_no_fix() {
    let fixable = |second: &str| {
        let found = crate::support::MLIR.check(&format!(
            "func.func @f(%n: index) -> index {{\n%a = affine.apply affine_map<(d0) -> (d0 * 6)>(%n)\n\
             %b = {}\nreturn %b : index\n}}\n",
            second.replace("@@", "affine_map<(d0) -> (d0 floordiv 2)>")
        ));
        assert_eq!(found[0]["message"], "here `%a floordiv 2` is `%n * 3`");
        found[0]["fixable"] == true
    };
    assert!(fixable("affine.apply @@(%a)"));
    assert!(!fixable("\"affine.apply\"(%a) <{map = @@}> : (index) -> index"));
}

#[test]
fn a_symbol_does_not_become_a_dimension_through_an_identity() {
    let keeps = |identity: &str, map: &str| {
        let text = function(&format!(
            "affine.for %i = 0 to 4 {{\n%a = arith.addi %i, %c1 : index\n%h = {identity} : (index) -> index\n%back = arith.subi %h, %c1 : index\n%u = affine.apply {map}\n}}"
        ));
        MLIR.fix(&text).contains("%back")
    };
    for identity in [
        r#""iree_codegen.index_hint"(%a) <{hint = #iree_gpu.lane_constant<4>}>"#,
        r#""iree_tensor_ext.dispatch.workload.ordinal"(%a) <{ordinal = 0 : index}>"#,
    ] {
        assert!(keeps(identity, "affine_map<()[s0] -> (s0 * 2)>()[%back]"), "{identity}");
        assert!(!keeps(identity, "affine_map<(d0) -> (d0 * 2)>(%back)"), "{identity}");
    }
}
