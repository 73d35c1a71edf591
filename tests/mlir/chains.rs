//! Chains of integer operations, and `linearize_index` against `delinearize_index`.

use expect_test::expect;

use crate::support::MLIR;
use crate::{findings, fixed};

/// `ops` over `%t` in `[0, 256)`, and `%n` and `%m` of any value. `%r` is returned.
fn chain(ops: &str) -> String {
    let mut text = "func.func @f(%n: index, %m: index) -> index {\n".to_owned();
    text += "%t = gpu.thread_id x upper_bound 256\n";
    for number in [0, 1, 2, 3, 4, 6, 8, 12, 15, 16, 64, 255, 256, -16] {
        if ops.split([' ', ',', ';']).any(|word| word == format!("%c{number}")) {
            text += &format!("%c{number} = arith.constant {number} : index\n");
        }
    }
    for op in ops.split("; ") {
        let is_typed = op.contains(" : ") || !op.contains("arith.");
        text += &format!("{op}{}\n", if is_typed { "" } else { " : index" });
    }
    text + "return %r : index\n}\n"
}

/// The messages of the findings, each of which has a fix that settles.
fn said(ops: &str) -> String {
    let (text, mut messages) = (chain(ops), Vec::new());
    for found in MLIR.check(&text) {
        assert_eq!(found["fixable"], true, "{found}");
        messages.push(found["message"].as_str().unwrap().to_owned());
    }
    assert_eq!(MLIR.fix(&text) == text, messages.is_empty(), "{text}");
    messages.join("; ")
}

#[track_caller]
fn is(form: &str, template: &str, hit: &str, miss: &str) {
    let said_of = |filling| said(&template.replace("@@", filling));
    let is_number = form.parse::<i64>().is_ok();
    let opening = if is_number { "this is always" } else { "this simplifies to" };
    assert_eq!(said_of(hit), format!("{opening} `{form}`"), "with `{hit}`");
    assert_eq!(said_of(miss), "", "with `{miss}`");
}

#[test]
fn a_quotient_and_its_remainder_join() {
    for (value, div, rem) in
        [("%t", "divui", "remui"), ("%n", "divui", "remui"), ("%n", "divsi", "remsi")]
    {
        let ops = format!(
            "%q = arith.{div} {value}, %c12; %p = arith.muli %q, %c12; \
             %l = arith.{rem} {value}, @@; %r = arith.addi %p, %l"
        );
        is(value, &ops, "%c12", "%c6");
    }
    let ops = "%q = index.divu %n, %c16; %p = index.mul %q, @@; %l = index.remu %n, %c16; \
               %r = index.add %l, %p";
    is("%n", ops, "%c16", "%c8");
}

#[test]
fn divisions_of_two_signs_join_only_where_the_value_is_not_negative() {
    let ops = "%q = arith.divsi @@, %c16; %p = arith.muli %q, %c16; %l = arith.remui @@, %c16; \
               %r = arith.addi %p, %l";
    is("%t", ops, "%t", "%n");
}

#[test]
fn shifts_and_masks_join() {
    let ops = "%q = arith.shrui %n, %c4; %p = arith.shli %q, %c4; %l = arith.andi %n, @@; \
               %r = arith.ori %p, %l";
    is("%n", ops, "%c15", "%c3");
    let ops = "%p = arith.andi %n, %c-16; %l = arith.andi %n, @@; %r = arith.addi %p, %l";
    is("%n", ops, "%c15", "%c255");
}

#[test]
fn a_product_that_may_wrap_is_not_divided_back() {
    is("%t", "%p = arith.muli @@, %c4; %r = arith.divui %p, %c4", "%t", "%n");
    let ops = "%p = arith.muli %n, %c4 @@; %r = arith.floordivsi %p, %c4";
    is("%n", ops, "overflow<nsw>", "");
}

#[test]
fn ranges_decide_divisions_and_minima() {
    is("0", "%r = arith.divui %t, @@", "%c256", "%c255");
    is("%t", "%r = arith.remui %t, @@", "%c256", "%c255");
    is("%t", "%r = arith.minui %t, @@", "%c255", "%c64");
    is("%t", "%low = arith.subi %t, %c256; %r = arith.@@ %t, %low", "maxsi", "maxui");
}

#[test]
fn a_chain_goes_through_decided_minima_and_casts() {
    let ops = "%x = arith.index_castui %t : index to @@; %r = arith.index_cast %x : @@ to index";
    is("%t", ops, "i16", "i8");
    let ops = "%q = arith.divui %t, %c16; %b = arith.minui %q, @@; %p = arith.muli %b, %c16; \
               %l = arith.remui %t, %c16; %r = arith.addi %p, %l";
    is("%t", ops, "%c15", "%c12");
}

#[test]
fn a_select_with_a_decided_condition_is_its_arm() {
    let ops = "%b = arith.cmpi slt, %t, %c256; %r = arith.select %b, %n, %m";
    assert_eq!(said(ops), "this compare is always true; this simplifies to `%n`");
    assert_eq!(said(&ops.replace("%c256", "%c255")), "");
}

#[test]
fn what_any_folder_removes_is_no_finding() {
    for ops in ["%r = arith.addi %c0, %n", "%r = arith.muli %n, %c1", "%r = arith.shrui %t, %c0"] {
        assert_eq!(said(ops), "");
    }
    let apply = "%r = affine.apply affine_map<(d0, d1) -> (d0 + d1)>( %c0, %n)";
    assert_eq!(MLIR.codes(&chain(apply)), [""; 0]);
}

#[test]
fn a_finding_stands_where_the_chain_cancels() {
    let ops = "%p = arith.addi %n, %m; %d = arith.subi %p, %m; %e = arith.muli %d, %c3; \
               %r = arith.remui %e, %c16";
    assert_eq!(said(ops), "this simplifies to `%n`");
}

#[test]
fn a_constant_leaves_no_dead_operand() {
    fixed(
        &chain("%p = arith.muli %n, %c16; %s = arith.addi %p, %c3; %r = arith.remui %s, %c8"),
        expect![[r#"
            func.func @f(%n: index, %m: index) -> index {
            %t = gpu.thread_id x upper_bound 256
            %r = arith.constant 3 : index
            return %r : index
            }
        "#]],
    );
}

#[test]
fn new_operations_are_in_the_manner_of_the_old() {
    fixed(
        &chain("%q = arith.shrui %n, %c2; %r = arith.shrui %q, %c4"),
        expect![[r#"
        func.func @f(%n: index, %m: index) -> index {
        %t = gpu.thread_id x upper_bound 256
        %r_0 = arith.constant 6 : index
        %r = arith.shrui %n, %r_0 : index
        return %r : index
        }
    "#]],
    );
    fixed(
        &chain("%q = index.remu %n, %c64; %r = index.remu %q, %c16"),
        expect![[r#"
        func.func @f(%n: index, %m: index) -> index {
        %t = gpu.thread_id x upper_bound 256
        %c16 = arith.constant 16 : index
        %r = index.remu %n, %c16
        return %r : index
        }
    "#]],
    );
    fixed(
        &chain("%q = arith.floordivsi %n, %c3; %r = arith.floordivsi %q, %c4"),
        expect![[r#"
        func.func @f(%n: index, %m: index) -> index {
        %t = gpu.thread_id x upper_bound 256
        %r_0 = arith.constant 12 : index
        %r = arith.floordivsi %n, %r_0 : index
        return %r : index
        }
    "#]],
    );
}

#[test]
fn the_generic_form_and_vectors_are_fixed_too() {
    fixed(
        r#"
func.func @f(%v: vector<4xi32>) -> vector<4xi32> {
  %k = "arith.constant"() <{value = dense<8> : vector<4xi32>}> : () -> vector<4xi32>
  %q = "arith.divui"(%v, %k) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  %r = "arith.divui"(%q, %k) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32> // stays
  return %r : vector<4xi32>
}
"#,
        expect![[r#"
            func.func @f(%v: vector<4xi32>) -> vector<4xi32> {
              %r_0 = arith.constant dense<64> : vector<4xi32>
              %r = arith.divui %v, %r_0 : vector<4xi32> // stays
              return %r : vector<4xi32>
            }
        "#]],
    );
}

const JOIN_AND_SPLIT: &str = "
func.func @f(%a: index, %b: index, %c: index, %d: index, %n: index) -> (index, index, index) {
  %flat = affine.linearize_index disjoint [%a, %b, %c, %d] by (%n, 6, 2, 4) : index
  %parts:3 = affine.delinearize_index %flat into (%n, 6, 8) : index, index, index
  return %parts#0, %parts#1, %parts#2 : index, index, index
}
";

#[test]
fn a_split_undoes_a_join_by_what_disjoint_promises() {
    findings(
        JOIN_AND_SPLIT,
        expect![[r#"
            3:14 index-simplifies: these results are `%a, %b, %c * 4 + %d`
              line 2: `%b >= 0` and `%b <= 5` and `%c >= 0` and `%c <= 1` and `%d >= 0` and `%d <= 3`
        "#]],
    );
    fixed(
        JOIN_AND_SPLIT,
        expect![[r#"
        func.func @f(%a: index, %b: index, %c: index, %d: index, %n: index) -> (index, index, index) {
          %parts_0 = affine.apply affine_map<(d0, d1) -> (d0 * 4 + d1)>(%c, %d)
          return %a, %b, %parts_0 : index, index, index
        }
    "#]],
    );
    assert_eq!(MLIR.codes(&JOIN_AND_SPLIT.replace("disjoint ", "")), [""; 0]);
    assert_eq!(MLIR.codes(&JOIN_AND_SPLIT.replace("6, 8)", "8, 6)")), [""; 0]);
}

#[test]
fn sizes_may_be_values() {
    let ops = "%j = affine.linearize_index @@ [%t, %m] by (256, %n) : index; \
               %p:2 = affine.delinearize_index %j into (256, %n) : index, index; \
               %r = arith.xori %p#0, %p#1";
    assert_eq!(said(&ops.replace("@@", "disjoint")), "these results are `%t, %m`");
    assert_eq!(said(&ops.replace("@@", "")), "");
}

#[test]
fn a_join_undoes_a_split() {
    let ops = "%p:3 = affine.delinearize_index %n into (%m, 4, 6) : index, index, index; \
               %r = affine.linearize_index [%p#0, %p#1, %p#2] by (%m, @@) : index";
    is("%n", ops, "4, 6", "5, 7");
    let ops = "%p:2 = affine.delinearize_index %n into (%m, 4) : index, index; \
               %r = affine.apply affine_map<(d0, d1) -> (d0 * @@ + d1)>(%p#0, %p#1)";
    is("%n", ops, "4", "5");
}

#[test]
fn a_fix_keeps_the_class_of_an_affine_operand() {
    let nest = |user: &str| {
        format!(
            "func.func @f(%A: memref<?xf32>, %n: index) {{\naffine.for %i = 0 to 8 {{\n\
             %p = arith.addi %i, %n : index\n%r = arith.subi %p, %n : index\n\
             %u = {user}\n\"my.use\"(%u) : (index) -> ()\n}}\nreturn\n}}\n"
        )
    };
    let as_symbol = nest("affine.apply affine_map<()[s0] -> (s0 * 2)>()[%r]");
    assert_eq!(MLIR.fix(&as_symbol), as_symbol);
    assert!(MLIR.fix(&nest("affine.apply affine_map<(d0) -> (d0 * 2)>(%r)")).contains(">(%i)"));
}

#[test]
fn an_operation_has_one_finding() {
    let tile = |map: &str| {
        format!(
            "func.func @f(%n: index) {{\n  affine.for %i = 0 to 32 step 4 {{\n    \
             %s = affine.min affine_map<(d0)[s0] -> ({map})>(%i)[%n]\n    \
             \"my.use\"(%s) : (index) -> ()\n  }}\n  return\n}}\n"
        )
    };
    findings(
        &tile("32 - d0, 4, 8, 64 - d0 mod 32"),
        expect![[r#"
        3:10 index-simplifies: this is always `4`
          line 2: `0 <= %i < 32`
          line 2: `%i` steps by `4` from `0`
    "#]],
    );
    fixed(
        &tile("32 - d0, 4, 8"),
        expect![[r#"
        func.func @f(%n: index) {
          affine.for %i = 0 to 32 step 4 {
            %s = arith.constant 4 : index
            "my.use"(%s) : (index) -> ()
          }
          return
        }
    "#]],
    );
    findings(
        &tile("32 - d0, 4, s0, 8"),
        expect![[r#"
        3:45 bound-never-wins: `32 - %i` and `8` never decide this minimum
          line 2: `0 <= %i < 32`
          line 2: `%i` steps by `4` from `0`
    "#]],
    );
}

#[test]
fn no_compare_gets_harder_to_read() {
    let text = "func.func @f() -> i1 {
  %zero = arith.constant 0 : i32
  %size = arith.constant 64 : i32
  %id = gpu.thread_id x upper_bound 1024
  %t = arith.index_castui %id : index to i32
  %lane = arith.remui %t, %size : i32
  %first = arith.cmpi eq, %lane, %zero : i32
  return %first : i1
}
";
    assert_eq!(MLIR.fix(text), text);
}

#[test]
fn a_step_must_be_positive() {
    let fires = |template, hit, miss| crate::fires("step-not-positive", template, hit, miss);
    let constant = "%s = arith.constant @@ : index\nscf.for %i = %n to %m step %s {\n}";
    fires(constant, "0", "1");
    fires(constant, "-1", "2");
    fires(
        "%s = arith.constant @@ : i32\nscf.for unsigned %i = %x to %y step %s : i32 {\n}",
        "0",
        "-1",
    );
    fires("%s = arith.@@ %n, %c0 : index\nscf.for %i = %c0 to %m step %s {\n}", "minsi", "maxsi");
}

#[test]
fn an_exclusive_or_of_separate_bits_is_a_sum() {
    let ops = "%p = arith.andi %n, %c-16; %l = arith.andi %n, @@; %r = arith.xori %p, %l";
    is("%n", ops, "%c15", "%c255");
}

#[test]
fn a_minimum_that_an_operand_always_wins_is_that_operand() {
    is("%t", "%r = affine.min affine_map<(d0) -> (d0, @@)>(%t)", "255", "254");
    let ops = "%d:2 = affine.delinearize_index %t into (16, 16) : index, index; \
               %s = affine.min affine_map<(d0) -> (d0, @@)>(%d#1); \
               %r = affine.min affine_map<(d0, d1) -> (d0, d1)>(%s, %n)";
    is("%d#1", ops, "15", "14");
}

#[test]
fn a_simpler_map_keeps_no_dead_operand() {
    let ops = "%q = arith.remui %n, %c4; %p = arith.addi %q, %c255; \
               %r = affine.min affine_map<(d0)[s0] -> (d0 * 2, s0 * 2)>(%t)[%p]";
    fixed(
        &chain(ops),
        expect![[r#"
        func.func @f(%n: index, %m: index) -> index {
        %t = gpu.thread_id x upper_bound 256
        %r = affine.apply affine_map<(d0) -> (d0 * 2)>(%t)
        return %r : index
        }
    "#]],
    );
    fixed(
        &chain(
            "%z = arith.constant 0; %r = affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%n)[%z]",
        ),
        expect![[r#"
            func.func @f(%n: index, %m: index) -> index {
            %t = gpu.thread_id x upper_bound 256
            %r = affine.apply affine_map<(d0) -> (d0 * 2)>(%n)
            return %r : index
            }
        "#]],
    );
}

#[test]
fn a_hint_is_its_operand() {
    let hover =
        MLIR.hover(&chain("%$0r = iree_codegen.index_hint %t(#iree_gpu.lane_constant<4>) : index"));
    assert!(hover.contains("%r = %t\n") && hover.contains("`[0, 255]`"), "{hover}");
}

#[test]
fn a_result_is_named_where_others_are_unused() {
    let text = crate::function(
        "%j = affine.linearize_index disjoint [%m, %n] by (8) : index
        %row, %column = affine.delinearize_index %j into (8) : index, index
        \"a.use\"(%column) : (index) -> ()",
    );
    let findings = MLIR.findings(&text);
    assert!(findings.contains("this simplifies to `%column = %n`"), "{findings}");
}

const IDENTITIES: [&str; 2] = [
    "iree_tensor_ext.dispatch.workload.ordinal @, 0 : index",
    "iree_codegen.index_hint @(#iree_gpu.lane_constant<16>) : index",
];

#[test]
fn a_promise_holds_behind_an_identity() {
    for identity in IDENTITIES {
        let start = format!(
            "%a = util.assume.int %n<umin = 16, umax = 9007199254740991, udiv = @@> : index; %h = {}",
            identity.replace('@', "%a")
        );
        is("0", &format!("{start}; %r = arith.remui %h, %c16"), "16", "8");
        is(
            "%h",
            &format!("{start}; %q = arith.divui %h, %c16; %r = arith.muli %q, %c16"),
            "16",
            "8",
        );
        let apply =
            |map: &str| format!("{start}; %r = affine.apply affine_map<(d) -> ({map})>(%h)");
        is("0", &apply("d mod 16"), "16", "8");
        let said_of = |map, divisor| said(&apply(map).replace("@@", divisor));
        assert_eq!(said_of("(d floordiv 16) * 16", "16"), "here `(%h floordiv 16) * 16` is `%h`");
        assert_eq!(said_of("(d floordiv 16) * 16", "8"), "");
    }
}

#[test]
fn a_chain_goes_through_an_identity() {
    for identity in IDENTITIES {
        let ops = format!(
            "%q = arith.divui %n, %c16; %h = {}; %p = arith.muli %h, %c16; \
             %l = arith.remui %n, @@; %r = arith.addi %p, %l",
            identity.replace('@', "%q")
        );
        is("%n", &ops, "%c16", "%c8");
    }
}

#[test]
fn control_flow_may_fix_an_operand() {
    let counting = "cf.br ^head(%c0 : index); ^head(%i: index):; %b = arith.cmpi sle, %i, @@; \
        cf.cond_br %b, ^body, ^end; ^body:; %j = arith.addi %i, %c1; cf.br ^head(%j : index); \
        ^end:; %r = arith.addi %i, %c1";
    is("10", &counting.replace("(%c0 ", "( %c0 "), "%c8", "%n");
    let tested = "%b = arith.cmpi @@, %n, %c4; %r = scf.if %b -> index {; %s = arith.addi %n, %c2; \
        scf.yield %s : index; } else {; scf.yield %m : index; }";
    is("6", tested, "eq", "ne");
    let summed = "%s = scf.for %i = %c0 to @@ step %c1 iter_args(%a = %c0) -> index {; \
        %b = arith.addi %a, %c2; scf.yield %b : index; }; %r = arith.muli %s, %c3";
    is("24", summed, "%c4", "%t");
}

#[test]
fn a_split_gives_back_indices_that_are_computed() {
    for digit in [
        "arith.remui %m, %c16",
        "arith.remui %t, %c16",
        "arith.remui %m, %c12",
        "arith.divui %t, %c16",
        "arith.addi %t, %c3",
        "affine.apply affine_map<(d) -> (d floordiv 4 + d mod 3)>(%m)",
    ] {
        for indices in ["%n, %d", "%d, %n"] {
            let ops = format!(
                "%d = {digit}; %j = affine.linearize_index disjoint [{indices}] by (64, 16) : index; \
                 %p:2 = affine.delinearize_index %j into (@@) : index, index; %r = arith.xori %p#0, %p#1"
            );
            let said_of = |basis| said(&ops.replace("@@", basis));
            assert_eq!(said_of("64, 16"), format!("these results are `{indices}`"), "{ops}");
            assert_eq!(said_of("80, 13"), "", "{ops}");
        }
    }
}

#[test]
fn subscripts_with_both_roles_keep_their_names() {
    let is_fixable = |subscripts: &str| {
        let found = MLIR.check(&crate::function(&format!(
            "%s = arith.addi %n, %m : index\n%r = arith.subi %s, %m : index\n\
             %v = affine.load %D[{subscripts}] : memref<?x4xf32>"
        )));
        assert!(found.len() == 1 && found[0]["code"] == "index-simplifies", "{found:?}");
        found[0]["fixable"] == true
    };
    assert!(is_fixable("symbol(%r), 2") && is_fixable("symbol(%r), symbol(%n)"));
    assert!(!is_fixable("symbol(%r), %n"));
}
