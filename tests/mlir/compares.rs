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
              %v1.0 = arith.constant 7 : index
              %1 = arith.cmpi eq, %n, %v1.0 : index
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
    let compares = MLIR.facts(&text).into_iter().filter(|it| it["kind"] == "compare");
    assert_eq!(compares.collect::<Vec<_>>(), [expected]);
}

#[test]
fn new_names_do_not_clash() {
    fixed(
        r"
func.func @f(%x: i8, %y: i8) -> (i1, i1) {
  %k = arith.constant 5 : i8
  %a = arith.xori %x, %k : i8
  %b = arith.xori %y, %k : i8
  %0 = arith.cmpi eq, %a, %k : i8
  %v0 = arith.cmpi eq, %b, %k : i8
  return %0, %v0 : i1, i1
}
",
        expect![[r#"
            func.func @f(%x: i8, %y: i8) -> (i1, i1) {
              %v0.0 = arith.constant 0 : i8
              %0 = arith.cmpi eq, %x, %v0.0 : i8
              %v0_0 = arith.constant 0 : i8
              %v0 = arith.cmpi eq, %y, %v0_0 : i8
              return %0, %v0 : i1, i1
            }
        "#]],
    );
}

#[test]
fn no_result_rests_on_a_positive_divisor_without_saying_so() {
    let said = |body: &str| crate::MLIR.findings(&crate::function(body));
    let never = "affine.for %i = %m to affine_map<()[a, b] -> (a mod b)>()[%n, %m] {\n}";
    assert!(said(never).contains("cannot hold, with `%m` taken as positive"));

    let mut chain = "%v0 = affine.apply affine_map<()[a, b] -> (a mod b)>()[%n, %m]\n".to_owned();
    for step in 0..6 {
        let op = ["addi", "subi"][step % 2];
        chain += &format!("%v{} = arith.{op} %v{step}, %c1 overflow<nsw> : index\n", step + 1);
    }
    chain += "%b = arith.cmpi slt, %v6, %m : index";
    assert!(said(&chain).contains("with `%m` taken as positive"));

    let unwrapped = "affine.for %i = 0 to affine_map<()[a, b] -> (@@)>()[%n, %m] {
        %t = arith.subi %m, %c1 : index\n%b = arith.cmpi slt, %t, %m : index\n}";
    let is_decided = |bound| said(&unwrapped.replace("@@", bound)).contains("always true");
    assert_eq!([is_decided("b"), is_decided("a floordiv b")], [true, false]);
}

#[test]
fn a_divisor_taken_as_positive_is_named() {
    findings(
        r"
#all = affine_set<(d0)[s0] : (s0 - 1 - d0 mod s0 >= 0)>
func.func @f(%x: index, %s: index) -> i1 {
  %r = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%x)[%s]
  %b = arith.cmpi slt, %r, %s : index
  return %b : i1
}
",
        expect![[r#"
            1:31 set-always-true: this set holds every point; assumes `s0 > 0`
            4:8 compare-always-true: this compare is always true
              line 3: `%r = %x mod %s`, with `%s` taken as positive
        "#]],
    );
}

#[test]
fn a_compare_is_not_traded_for_one_of_distant_values() {
    let body = |more: &str| {
        function(&format!(
            "%d = arith.subi %n, %m : index\n%z = arith.cmpi eq, %d, %c0 : index\n\"a.use\"(%z) : (i1) -> ()\n{more}"
        ))
    };
    assert!(MLIR.fix(&body("")).contains("%z = arith.cmpi eq, %n, %m"));
    let shared = body("\"a.use\"(%d) : (index) -> ()");
    assert_eq!(MLIR.fix(&shared), shared);

    // By the ranges, this is `%rows != %t`. The operations that explain that would stay.
    let clamped = function(
        "%t = gpu.thread_id x upper_bound 8\n%b = gpu.block_id x upper_bound 2
        %k = arith.constant -8 : index\n%all = arith.constant 15 : index
        %done = arith.muli %b, %k : index\n%rows = arith.addi %done, %all : index
        %tile = arith.minui %rows, %c8 : index\n%start = arith.minui %tile, %t : index
        %left = arith.subi %tile, %start : index\n%own = arith.minui %left, %c1 : index
        %any = arith.cmpi sgt, %own, %c0 : index
        \"a.use\"(%any, %tile, %start) : (i1, index, index) -> ()",
    );
    let fixed = MLIR.fix(&clamped);
    let compare = fixed.lines().find(|line| line.contains("%any =")).unwrap();
    assert!(!compare.contains("%rows"), "{compare}");
}
