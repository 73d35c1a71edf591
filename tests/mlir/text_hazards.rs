//! Valid text on which a sound rewrite, written carelessly, would be read as something else.

use crate::support::MLIR;

#[track_caller]
fn stays(text: &str) {
    assert_eq!(MLIR.fix(text), text);
    assert!(MLIR.check(text).iter().all(|it| it["fixable"] == false && it["severity"] != "error"));
}

#[track_caller]
fn gives(text: &str, part: &str) {
    let fixed = MLIR.fix(text);
    assert!(fixed != text && fixed.contains(part), "{fixed}");
}

#[test]
fn two_results_of_one_name_do_not_meet_in_subscripts() {
    let load = |results: &str, [first, second]: [&str; 2], subscripts: &str| {
        format!(
            "func.func @f(%n: index, %A: memref<?x?xf32>) -> f32 {{
  {results} = affine.delinearize_index %n into (4, 8) : index, index
  %a = affine.apply affine_map<(d0) -> (d0 * 2)>({second})
  %v = affine.load %A[{}] : memref<?x?xf32>
  return %v : f32
}}
",
            subscripts.replace("@0", first).replace("@1", second)
        )
    };
    stays(&load("%r:2", ["%r", "%r#1"], "%a floordiv 2, @0"));
    stays(&load("%r:2", ["%r", "%r#1"], "@1, @0 mod 4"));
    gives(&load("%p, %q", ["%p", "%q"], "%a floordiv 2, @0"), "%A[%q, %p]");
}

#[test]
fn an_alias_is_not_merged_into_a_less_simple_one() {
    let text = |comment| {
        format!(
            "#a = affine_map<(d0) -> ((d0 floordiv 4) * 4 + d0 mod 4)>{comment}
#b = affine_map<(d0) -> (d0)>
func.func @f(%B: memref<8xf32>, %i: index, %p: f32) -> vector<4xf32> {{
  %v = vector.transfer_read %B[%i], %p {{permutation_map = #b}} : memref<8xf32>, vector<4xf32>
  return %v : vector<4xf32>
}}
"
        )
    };
    stays(&text(" // foldlens: off"));
    gives(&text(""), "permutation_map = #a");
}

#[test]
fn an_alias_may_be_a_number() {
    let text = "#0 = affine_map<(d0) -> (d0 + 1)>\n#1 = affine_map<(d0) -> (1 + d0)>
func.func @f(%n: index) -> index {\n  %a = affine.apply #1(%n)\n  return %a : index\n}\n";
    gives(text, "affine.apply #0(%n)");
}

#[test]
fn a_forwarded_value_is_not_captured() {
    let text = |[first, second]: [&str; 2]| {
        format!(
            "func.func @f(%a: i32, %b: i32, %k: i1) -> i1 {{\n  cf.br ^def\n{first}{second}}}\n"
        )
    };
    let def =
        "^def:\n  %x = arith.cmpi sgt, %a, %b : i32\n  %c = arith.andi %x, %x : i1\n  cf.br ^use\n";
    let used =
        "^use:\n  %r = scf.if %k -> i1 {\n    %x = arith.constant false\n    scf.yield %c : i1
  } else {\n    scf.yield %k : i1\n  }\n  return %r : i1\n";
    stays(&text([used, def]));
    gives(&text([def, &used.replace("%x", "%y")]), "scf.yield %x");
}

#[test]
fn a_hoisted_value_captures_no_use() {
    let text = "func.func @f(%m: memref<i32>) {
  cf.br ^def
^use:
  affine.for %i = 0 to 4 {
    affine.if affine_set<(d0) : (d0 >= 0)>(%i) {
      %x = arith.constant 1 : i32
      memref.store %x, %m[] : memref<i32>
    }
    memref.store %x, %m[] : memref<i32>
  }
  return
^def:
  %x = arith.constant 2 : i32
  cf.br ^use
}
";
    gives(text, "affine.if affine_set<() : (0 == 0)>()");
    assert!(!MLIR.fix(&text.replacen("%x", "%y", 2)).contains("affine.if"));
}

#[test]
fn a_constant_stays_while_anything_may_use_it() {
    let text = |user: &str| {
        format!(
            "func.func @f(%a: i32, %o: tensor<4xi32>) -> i1 {{\n  cf.br ^def\n^use:\n{user}\n  return %c : i1
^def:\n  %z = arith.constant 0 : i32\n  %c = arith.cmpi uge, %a, %z : i32\n  cf.br ^use\n}}\n"
        )
    };
    let generic = r#"  %r = linalg.generic {indexing_maps = [affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>],
      iterator_types = ["parallel"]} ins(%z : i32) outs(%o : tensor<4xi32>) {
  ^bb0(%p: i32, %q: i32):
    linalg.yield %p : i32
  } -> tensor<4xi32>"#;
    for user in [generic, r#"  "my.func"() ({ "my.use"(%z) : (i32) -> () }) : () -> ()"#] {
        gives(&text(user), "%z = arith.constant 0");
    }
    assert!(!MLIR.fix(&text("")).contains("%z"));
}

#[test]
fn a_comment_that_stays_swallows_nothing() {
    let text = "#a = affine_map<(d0) -> (d0 * 4)>\n#b = affine_map<(d0) -> (d0 * // c\n4)> func.func private @g()\n";
    gives(text, "// c\nfunc.func private @g()");
}

#[test]
fn a_removal_gives_no_operand_to_the_operation_before() {
    let text = |before| {
        format!(
            "func.func @f(%a: i32) {{\n  {before}\n  affine.for %i = 0 to 0 {{\n  }}\n  \
             %d = arith.addi %a, %a : i32\n  return\n}}\n"
        )
    };
    stays(&text("vector.print"));
    gives(&text("vector.print %a : i32"), "i32\n  %d = ");
}

#[test]
fn an_operand_that_cancels_promises_nothing() {
    let text = |term| {
        format!(
            "func.func @f(%a: index, %b: index) -> index {{
  %l = affine.linearize_index disjoint [%a, %b] by (4, 8) : index
  %r = affine.apply affine_map<(d0, d1) -> (d0 mod 8 + {term})>(%b, %l)
  return %r : index
}}
"
        )
    };
    gives(&text("d1 * 0"), "(d0 mod 8)");
    gives(&text("d1"), "(d0 + d1)");
}

#[test]
fn a_counter_that_surely_wraps_gives_no_fact() {
    let codes = |step| {
        MLIR.codes(&format!(
            "func.func @f() {{\n%c0 = arith.constant 0 : i8\n%end = arith.constant 120 : i8
%step = arith.constant {step} : i8\nscf.for %i = %c0 to %end step %step : i8 {{
%c = arith.cmpi slt, %i, %c0 : i8\n}}\nreturn\n}}\n"
        ))
    };
    assert_eq!(codes(100), [""; 0]);
    assert_eq!(codes(60), ["compare-always-false"]);
}

#[test]
fn a_guarded_call_may_end_the_run_before_an_access() {
    let codes = |body| {
        MLIR.codes(&format!(
            "func.func private @exit()\nfunc.func @f(%m: memref<4xf32>, %c: i1) {{
affine.for %i = 0 to 8 {{\nscf.if %c {{ {body} }}\n%v = affine.load %m[%i] : memref<4xf32>\n}}\nreturn\n}}\n"
        ))
    };
    assert_eq!(codes("func.call @exit() : () -> ()"), [""; 0]);
    assert_eq!(codes(""), ["out-of-bounds"]);
}

#[test]
fn odd_but_valid_text_has_no_error() {
    for text in [
        "module attributes // note\n{a.b} {\n  func.func private @f()\n}\n",
        "\"builtin.module\"() ({\n  func.func private @f()\n} // end\n) : () -> ()\n",
        "#a =\n// -----\naffine_map<(d0) -> (d0)>\n",
        "module\n// -----\n{\n  func.func private @f()\n}\n",
        "%0 = \"t.a\"() : () -> i32\n// -----\n\"t.b\"(%0) : (i32) -> ()\n",
        "func.func private @g(!foo.x<affine_map<(d0) -> (hello)>>)\n",
        "func.func @k() {\n\"func.call\"() {b = @nosuch, callee = @k} : () -> ()\nreturn\n}\n",
        "func.func @f() {\n%r:2 = \"t.two\"() : () -> (i32, i32)\n%c = arith.addi %r #0, %r #1 : i32\nreturn\n}\n",
    ] {
        assert_eq!(MLIR.codes(text), [""; 0], "{text}");
    }
}

#[test]
fn an_unused_division_stays_where_it_keeps_a_value_from_being_a_symbol() {
    let keeps_division = |operand: &str| {
        let fixed = MLIR.fix(&format!(
            "func.func @f(%n: index, %a: i32, %b: i32) {{
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 8 {{
    %r = affine.for %j = 0 to 4 iter_args(%acc = %c0) -> index {{
      %q = arith.divui %a, %b : i32
      %c = arith.cmpi ule, %q, %a : i32
      %s = arith.select %c, %n, %acc : index
      affine.yield %s : index
    }}
    %x = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%r]
    %y = affine.apply affine_map<()[s0] -> (s0 * 3)>()[{operand}]
    vector.print %y : index
  }}
  return
}}
"
        ));
        assert!(!fixed.contains("arith.cmpi"), "{fixed}");
        fixed.contains("arith.divui")
    };
    assert!(keeps_division("%x") && !keeps_division("%n"));
}

#[test]
fn an_escaped_name_may_be_that_of_a_terminator() {
    let text = |name: &str| {
        format!(
            "func.func @f() {{
  affine.for %i = 0 to 4 {{
    affine.if affine_set<(d0) : (d0 >= 0)>(%i) {{
      vector.print %i : index
      \"{name}\"() : () -> ()
    }}
    vector.print %i : index
  }}
  return
}}
"
        )
    };
    assert!(!MLIR.fix(&text("affine.yield")).contains("affine.if"));
    stays(&text("affine\\2Eyield"));
}

#[test]
fn a_layout_keeps_the_spelling_that_its_strides_come_from() {
    let view = |layout: &str| {
        format!(
            "#l = affine_map<(d0, d1)[s0, s1] -> ({layout})>
func.func private @f(memref<8x8xf32, #l>)\n"
        )
    };
    stays(&view("d0 * s1 + d1 + (s0 floordiv 4) * s1"));
    gives(&view("d0 * 4 + d0 * 4 + d1 + s0"), "d0 * 8 + d1 + s0");
}

#[test]
fn an_unused_operation_does_not_take_the_next_one_with_it() {
    let text = |next: &str| {
        format!(
            "emitc.func @f(%a: index, %b: index) -> index {{\n%t = index.mul %b, %b\n{next}
%x = arith.addi %a, %t : index\n%y = arith.subi %x, %t : index\nreturn %y : index\n}}\n"
        )
    };
    gives(&text("verbatim \"f();\""), "verbatim \"f();\"\nreturn %a");
    gives(&text("emitc.verbatim \"f();\""), "{\nemitc.verbatim \"f();\"\nreturn %a");
}

/// A load with these subscripts, in which `%1` is `%n`.
fn load_at(subscripts: &str) -> String {
    format!(
        "func.func @f(%k: index, %A: memref<?x?xf32>) -> f32 {{\n%n = arith.muli %k, %k : index
%0 = arith.addi %n, %k : index\n%1 = arith.subi %0, %k : index
%v = affine.load %A[{subscripts}] : memref<?x?xf32>\nreturn %v : f32\n}}\n"
    )
}

#[test]
fn a_new_name_does_not_run_into_a_minus_sign() {
    gives(&load_at("%1-1, 0"), "[%n -1, 0]");
    gives(&load_at("%1 - 1, 0"), "[%n - 1, 0]");
}

#[test]
fn a_new_name_does_not_meet_its_numbered_spelling() {
    stays(&load_at("%1, %n#0"));
    gives(&load_at("%1, %n"), "[%n, %n]");
}

#[test]
fn tokens_that_only_a_bracket_parted_stay_apart() {
    let text = |body: &str| {
        format!(
            "func.func @f(%x: index, %p: i8) {{\naffine.for %i = 0 to 4 {{\n{body}\n}}\nreturn\n}}\n"
        )
    };
    let branch = "affine.if affine_set<(d) : (d >= 0)>(%i) {vector.print %p : i8} gpu.barrier";
    gives(&text(branch), "i8 gpu.barrier");
    gives(&text("%c = index.cmp ule(%x, %x)vector.print %c : i1"), "true vector.print");
}
