//! Compares of the `arith`, `index` and `llvm` dialects.

use expect_test::expect;

use crate::{MLIR, findings, fixed, function};

#[test]
fn a_decided_compare_becomes_a_constant_of_its_dialect() {
    fixed(
        r#"
func.func @f(%x: i8, %n: index, %v: vector<4xi8>) -> (i1, i1, i1, vector<4xi1>) {
  %c7 = arith.constant 7 : i8
  %low = arith.andi %x, %c7 : i8
  %a = arith.cmpi ule, %low, %c7 : i8 loc("here")
  %b = index.cmp slt(%n, %n)
  %c = llvm.icmp "uge" %x, %x : i8
  %zero = arith.constant dense<0> : vector<4xi8>
  %d = arith.cmpi ult, %v, %zero : vector<4xi8>
  return %a, %b, %c, %d : i1, i1, i1, vector<4xi1>
}
"#,
        expect![[r#"
            func.func @f(%x: i8, %n: index, %v: vector<4xi8>) -> (i1, i1, i1, vector<4xi1>) {
              %a = arith.constant true loc("here")
              %b = index.bool.constant false
              %c = llvm.mlir.constant(true) : i1
              %d = arith.constant dense<false> : vector<4xi1>
              return %a, %b, %c, %d : i1, i1, i1, vector<4xi1>
            }
        "#]],
    );
}

#[test]
fn a_compare_of_a_sum_becomes_one_of_the_input() {
    fixed(
        r"
func.func @f(%n: index) -> i1 {
  %c5 = arith.constant 5 : index
  %c12 = arith.constant 12 : index
  %0 = arith.addi %n, %c5 : index
  %1 = arith.cmpi eq, %0, %c12 : index
  return %1 : i1
}
",
        expect![[r#"
            func.func @f(%n: index) -> i1 {
              %v1_0 = arith.constant 7 : index
              %1 = arith.cmpi eq, %n, %v1_0 : index
              return %1 : i1
            }
        "#]],
    );
}

#[test]
fn logic_that_adds_nothing_goes() {
    fixed(
        r"
func.func @f(%x: i8, %y: i8) -> i1 {
  %a = arith.cmpi slt, %x, %y : i8
  %b = arith.cmpi ne, %x, %y : i8
  %both = arith.andi %a, %b : i1
  return %both : i1
}
",
        expect![[r#"
            func.func @f(%x: i8, %y: i8) -> i1 {
              %a = arith.cmpi slt, %x, %y : i8
              return %a : i1
            }
        "#]],
    );
}

#[test]
fn a_flag_is_named() {
    findings(
        r"
func.func @f(%x: i8, %y: i8) -> i1 {
  %s = arith.addi %x, %y overflow<nuw> : i8
  %b = arith.cmpi uge, %s, %x : i8
  return %b : i1
}
",
        expect![[r#"
            3:8 compare-always-true: this compare is always true
              line 2: `%s` has the flag `nuw`
        "#]],
    );
}

#[test]
fn facts_list_the_decided_compares() {
    let text =
        function("%a = arith.cmpi ult, %n, %c0 : index\n%b = arith.cmpi slt, %n, %c0 : index");
    let expected = serde_json::json!({"kind": "compare", "function": "@f", "value": "%a", "line": 3, "result": false});
    assert_eq!(MLIR.facts(&text), [expected]);
}
