//! Fixes that are right as arithmetic, and that MLIR's verifier or a `linalg` loop would notice.

use crate::support::MLIR;

#[track_caller]
fn is_fixed(text: &str) -> bool {
    let is_changed = MLIR.fix(text) != text;
    let found = MLIR.check(text);
    assert!(!found.is_empty(), "no finding in {text}");
    assert_eq!(found.iter().any(|finding| finding["fixable"] == true), is_changed);
    is_changed
}

#[test]
fn a_layout_does_not_become_the_identity() {
    let allocation = |result| {
        let map = format!("affine_map<(d0)[s0] -> ({result})>");
        let body =
            "func.func @f(%s: index) {\n%m = memref.alloc()[%s] : memref<8xf32, @@>\nreturn\n}\n";
        [body.replace("@@", &map), format!("#layout = {map}\n{}", body.replace("@@", "#layout"))]
    };
    for text in allocation("(d0 floordiv 4) * 4 + d0 mod 4") {
        assert!(!is_fixed(&text));
    }
    for text in allocation("(d0 floordiv 4) * 4 + d0 mod 4 + s0") {
        assert!(is_fixed(&text));
    }
}

#[test]
fn no_result_of_an_indexing_map_becomes_a_bare_dimension() {
    let generic = |result| {
        format!(
            r#"func.func @f(%a: memref<10xf32>, %o: memref<4x4xf32>) {{
  linalg.generic {{indexing_maps = [affine_map<(d0, d1) -> ({result})>, affine_map<(d0, d1) -> (d0, d1)>],
      iterator_types = ["parallel", "parallel"]}} ins(%a : memref<10xf32>) outs(%o : memref<4x4xf32>) {{
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }}
  return
}}
"#
        )
    };
    assert!(!is_fixed(&generic("d0 + d1 - d1")));
    assert!(is_fixed(&generic("d0 + d1 - d1 + 1")));
}

#[test]
fn an_alias_is_not_merged_into_one_that_sizes_a_loop() {
    let text = |dialect| {
        format!(
            "#bare = affine_map<(d0, d1) -> (d0)>\n#sum = affine_map<(d0, d1) -> (d0 + d1 - d1)>\n\
             \"{dialect}.op\"() {{indexing_maps = [#bare, #sum]}} : () -> ()\n"
        )
    };
    assert!(!is_fixed(&text("linalg")));
    assert!(!is_fixed(&text("iree_linalg_ext")));
    assert!(is_fixed(&text("other").replace("indexing_maps", "maps")));
}

#[test]
fn a_branch_stays_nested_where_a_symbol_would_become_a_dimension() {
    let fixed = |operands| {
        MLIR.fix(&format!(
            "func.func @f(%n: index, %p: memref<index>, %m: memref<?xindex>) {{
  affine.if affine_set<()[s0] : (s0 mod 4 >= 0)>()[%n] {{
    %s = memref.load %p[] : memref<index>
    affine.for %i = 0 to 8 {{
      %t = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%s]
      %u = affine.apply {operands}
      memref.store %u, %m[%i] : memref<?xindex>
    }}
  }}
  return
}}
"
        ))
    };
    assert!(
        fixed("affine_map<()[s0] -> (s0 * 3)>()[%t]")
            .contains("affine.if affine_set<() : (0 == 0)>()")
    );
    assert!(!fixed("affine_map<(d0) -> (d0 * 3)>(%t)").contains("affine.if"));
}

#[test]
fn a_compare_keeps_to_the_types_of_its_dialect() {
    let fixed = |compare: &str| {
        MLIR.fix(&format!(
            "func.func @f(%a: index, %b: index) -> i1 {{\n%x = arith.index_cast %a : index to i64\n\
             %y = arith.index_cast %b : index to i64\n%c = {compare} %x, %y : i64\nreturn %c : i1\n}}\n"
        ))
    };
    assert!(fixed("arith.cmpi slt,").contains("arith.cmpi slt, %a, %b : index"));
    assert!(fixed("llvm.icmp \"slt\"").contains("llvm.icmp \"slt\" %x, %y : i64"));
}

const TWO_PARTS: &str = "#a = affine_map<(d0) -> (d0 + 1)>
#b = affine_map<(d0) -> (1 + d0)>
func.func @f(%x: index) -> index {
  %r = affine.apply #a(%x)
  return %r : index
}
// -----
func.func @g(%x: index) -> index {
  %r = affine.apply #b(%x)
  return %r : index
}
";

#[test]
fn a_marker_is_a_comment_where_the_text_is_valid_only_so() {
    assert_eq!(MLIR.codes(TWO_PARTS), ["alias-duplicate"]);
    let fixed = MLIR.fix(TWO_PARTS);
    assert!(!fixed.contains("#b") && fixed.matches("affine.apply #a").count() == 2, "{fixed}");
}

#[test]
fn a_marker_splits_where_the_text_says_so_or_repeats_a_name() {
    let told = format!("// RUN: mlir-opt -split-input-file %s\n{TWO_PARTS}");
    for text in [told, TWO_PARTS.replace("@g", "@f")] {
        assert_eq!(MLIR.codes(&text), ["alias-duplicate", "undefined-name"]);
    }
}

#[test]
fn aliases_of_two_parts_that_stand_alone_are_not_merged() {
    let alias = "#b = affine_map<(d0) -> (1 + d0)>\n";
    let text = TWO_PARTS.replace(alias, "").replace("// -----\n", &format!("// -----\n{alias}"));
    assert_eq!(MLIR.codes(&text), [""; 0]);
}

#[test]
fn an_alias_with_two_definitions_gives_no_fact_and_no_fix() {
    let text = |second| {
        format!(
            "#m = affine_map<(d0) -> (d0 mod 4 + 0)>\n{second} = affine_map<(d0) -> (d0 mod 64)>\n\
             func.func @f(%x: index) -> i1 {{\n%four = arith.constant 4 : index\n%r = affine.apply #m(%x)\n\
             %c = arith.cmpi slt, %r, %four : index\nreturn %c : i1\n}}\n"
        )
    };
    assert_eq!(MLIR.codes(&text("#m")), ["map-simplifies", "duplicate-name"]);
    assert!(!is_fixed(&text("#m")));
    assert_eq!(MLIR.codes(&text("#n")), ["map-simplifies", "compare-always-true"]);
}

#[test]
fn an_example_is_shown_only_where_a_call_reaches_it() {
    let hover = |before| {
        MLIR.hover(&format!(
            "func.func @f(%a: i32, %b: i32, %p: i1) -> i1 {{\n{before}\n\
             %c = arith.$0cmpi slt, %a, %b : i32\nreturn %c : i1\n}}\n"
        ))
    };
    assert!(hover("%s = arith.addi %a, %b : i32").contains("True for `"));
    for before in [
        "%q = arith.divsi %a, %b : i32",
        "%e = arith.cmpi eq, %a, %b : i32\ncf.assert %e, \"equal\"",
    ] {
        assert!(hover(before).contains("Not decided"), "{}", hover(before));
    }
}

#[test]
fn an_alias_stays_while_a_later_dump_uses_it() {
    let logged = TWO_PARTS.replace("// -----", "// -----// IR Dump After CSE (cse) //----- //");
    assert!(!is_fixed(&logged));
    assert!(is_fixed(&logged.replace("apply #b", "apply affine_map<(d0) -> (d0)>")));
}

#[test]
fn an_operand_does_not_become_a_constant_that_the_verifier_refuses() {
    let text = |user: &str| {
        format!(
            "func.func @f(%n: index, %t: tensor<8xf32>, %d: tensor<?x?xf32>) {{
  %zero = arith.subi %n, %n : index
  {user}
  return
}}\n"
        )
    };
    let parallel = |[from, by]: [&str; 2]| {
        text(&format!("scf.parallel (%i) = ({from}) to (%n) step ({by}) {{\n}}"))
    };
    let writes_constant = |text: String| MLIR.fix(&text).contains("arith.constant 0");
    assert!(!writes_constant(parallel(["%n", "%zero"])));
    assert!(writes_constant(
        parallel(["%zero", "%n"]).replace("to (%n)", "to (%m)").replace("(%n:", "(%m: index, %n:")
    ));
    let pack = "%p = linalg.pack %t inner_dims_pos = [0] inner_tiles = [%zero] into %d \
        : tensor<8xf32> -> tensor<?x?xf32>";
    assert!(!writes_constant(text(pack)));
}

#[test]
fn two_keys_of_a_data_layout_do_not_become_equal() {
    let text = |attribute: &str| {
        let ty = |result| format!("memref<8xf32, affine_map<(d0) -> ({result})>>");
        let (long, short) = (ty("(d0 floordiv 4) * 4 + d0 mod 4 + 1"), ty("d0 + 1"));
        let attribute = attribute.replace("LONG", &long).replace("SHORT", &short);
        format!("module attributes {{a.b = {attribute}}} {{\n}}\n")
    };
    assert!(!is_fixed(&text("#dlti.map<LONG = 1 : i32, SHORT = 2 : i32>")));
    assert!(is_fixed(&text("[LONG, SHORT]")));
}

#[test]
fn a_region_whose_result_is_a_symbol_gets_no_new_division() {
    let text = |bound: &str| {
        format!(
            "func.func @f(%n: index) {{
  %c3 = arith.constant 3 : index
  %c1023 = arith.constant 1023 : index
  %x = arith.andi %n, %c1023 : index
  affine.for %i = 0 to 8 {{
    %s = affine.if affine_set<(d0) : (d0 >= 0)>(%n) -> index {{
      %a = arith.divui %x, %c3 : index
      %d = arith.muli %a, %c3 : index
      %g = index.sub %x, %d
      affine.yield %g : index
    }} else {{
      affine.yield %n : index
    }}
    affine.for %j = 0 to {bound} {{
    }}
  }}
  return
}}\n"
        )
    };
    assert!(!MLIR.fix(&text("%s")).contains("index.remu"));
    assert!(MLIR.fix(&text("%n")).contains("index.remu"));
}

#[test]
fn a_divisor_does_not_become_a_constant_that_makes_a_loop_a_symbol() {
    let text = |operands: &str| {
        format!(
            "func.func @f(%n: index, %m: index) {{
  %c4 = arith.constant 4 : index
  %sum = arith.addi %m, %c4 : index
  %four = arith.subi %sum, %m : index
  affine.for %i = 0 to 8 {{
    %k = affine.for %j = 0 to 2 iter_args(%a = %n) -> index {{
      %q = arith.divui %a, %four : index
      affine.yield %q : index
    }}
    %u = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %k)
    %w = affine.apply affine_map<{operands}
    vector.print %w : index
  }}
  return
}}\n"
        )
    };
    assert!(MLIR.fix(&text("()[s0] -> (s0 * 3)>()[%u]")).contains("arith.subi"));
    assert!(!MLIR.fix(&text("(d0) -> (d0 * 3)>(%n)")).contains("arith.subi"));
}
