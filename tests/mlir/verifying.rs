//! Slips that MLIR refuses, each beside the text that was meant.

use expect_test::{Expect, expect};

use crate::support::{MLIR, verifier};
use crate::{findings, function};

/// Each case is a function's body with `[[slip|meant]]` in it. The slip must give an error or
/// `unknown-word`, and what was meant neither. Where MLIR is at hand, it must agree.
#[track_caller]
fn slips(preamble: &str, cases: &[&str], expected: Expect) {
    let mut shown = String::new();
    for case in cases {
        let (before, rest) = case.split_once("[[").expect("a slip");
        let (choice, after) = rest.split_once("]]").expect("its end");
        let (slip, meant) = choice.split_once('|').expect("what was meant");
        let [slipped, valid] =
            [slip, meant].map(|it| function(&[before, it, after].concat()) + preamble);
        let [slipped, valid] = [slipped, valid].map(|text| format!("{ALIASES}{text}"));
        assert_eq!(complaints(&valid), "", "in\n{valid}");
        assert_ne!(complaints(&slipped), "", "in\n{slipped}");
        if verifier::is_wanted() {
            assert_eq!(verifier::verify(MLIR, &valid), Ok(()));
            assert!(verifier::verify(MLIR, &slipped).is_err(), "MLIR accepts\n{slipped}");
        }
        shown += &complaints(&slipped);
    }
    expected.assert_eq(&shown);
}

const ALIASES: &str = "#two = affine_map<(d0, d1) -> (d0, d1)> #one = affine_map<(d0) -> (d0)>\n";

/// Each error or unknown word, with the text that it marks.
fn complaints(text: &str) -> String {
    let mut shown = String::new();
    for found in MLIR.check(text) {
        if found["severity"] == "error" || found["code"] == "unknown-word" {
            let number = |key: &str| found[key].as_u64().unwrap() as usize - 1;
            let line = text.lines().nth(number("line")).unwrap();
            let marked = &line[number("column")..number("end_column")];
            let [code, message] = ["code", "message"].map(|key| found[key].as_str().unwrap());
            shown += &format!("{marked} => {code}: {message}\n");
        }
    }
    shown
}

#[test]
fn types_ranks_and_counts() {
    slips(
        "",
        &[
            "%r = arith.addi %x, [[%n|%y]] : i32",
            "%r = arith.[[addf|addi]] %x, %y : i32",
            "%r = arith.addi %x[[|, %y]] : i32",
            "%r = arith.addi %x, %y [[|:]] i32",
            "%r = index.add %n, %m[[ : index|]]",
            "%r = arith.extsi %x : i32 to [[i16|i64]]",
            "%r = arith.constant [[1|1.0]] : f32",
            "%r = memref.load %D[%n[[|, %m]]] : memref<?x4xf32>",
            "%r = memref.load %A[%n] : memref<[[9|8]]xf32>",
            "%r = memref.alloc([[|%n]]) : memref<?xf32>",
            "%r = \"arith.addi\"(%x[[) : (i32|, %y) : (i32, i32]]) -> i32",
        ],
        expect![[r#"
            %n => invalid: expected `i32`, but `%n` is `index`
            i32 => invalid: expected a floating-point type, or a vector or tensor of one, found `i32`
            : => syntax: expected `,` and another operand, found `:`
            i32 => syntax: expected `:` and a type, found `i32`
            : => syntax: expected the end of the operation, found `:`
            i16 => invalid: expected a type wider than `i32`, found `i16`
            1 => invalid: expected a number with a point for `f32`, such as `1.0`
            [ => invalid: expected 2 indices for `memref<?x4xf32>`, found 1
            %A => invalid: expected `memref<9xf32>`, but `%A` is `memref<8xf32>`
            memref<?xf32> => invalid: expected 1 size, one for each `?` of `memref<?xf32>`, found 0
            "arith.addi" => invalid: expected 2 operands, found 1
        "#]],
    );
}

#[test]
fn the_generic_form_of_any_dialect_and_parameters() {
    slips(
        "",
        &[
            "\"my.use\"(%x[[|, %y]]) : (i32, i32) -> ()",
            "%a[[, %b|]] = \"my.get\"() : () -> i32",
            "\"my.op\"() {a = [[5|5.0]] : f32} : () -> ()",
            "\"my.op\"() {a = 1[[|,]] b = 2} : () -> ()",
            "\"my.op\"() {a = 1, [[a|b]] = 2} : () -> ()",
            "\"my.op\"() {a = 1[[,|]]} : () -> ()",
            "builtin.module {\nfunc.func private @g(%a: i8[[|, %b]]: i8)\n}",
        ],
        expect![[r#"
            (i32, i32) -> () => invalid: expected 1 type, one for each operand, found 2
            %a => invalid: the type lists 1 result, but 2 are named
            5 => invalid: expected a number with a point for `f32`, such as `5.0`
            b => syntax: expected `,`, found `b`
            a => invalid: `a` is given twice
            } => syntax: expected another attribute, found `}`
            : => syntax: expected `,` or `)`, found `:`
        "#]],
    );
}

#[test]
fn static_slices() {
    let subview = "%r = memref.subview %A[4] [4] [1] : memref<8xf32> to";
    slips(
        "",
        &[
            &format!("{subview} memref<[[5|4]]xf32, strided<[1], offset: 4>>"),
            &format!("{subview} memref<4xf32[[|, strided<[1], offset: 4>]]>"),
            &format!("{subview} memref<4xf32, strided<[ [[2|1]] ], offset: 4>>"),
            "%t = tensor.empty() : tensor<8xf32>
             %r = tensor.extract_slice %t[ [[2|1]] ] [4] [2] : tensor<8xf32> to tensor<4xf32>",
        ],
        expect![[r#"
            memref<5xf32, strided<[1], offset: 4>> => invalid: expected the slice's sizes, 4, found `memref<5xf32, strided<[1], offset: 4>>`
            memref<4xf32> => invalid: expected a layout with `offset: 4`, found `memref<4xf32>`
            memref<4xf32, strided<[ 2 ], offset: 4>> => invalid: expected the stride 1 in dimension 0, found 2
            tensor<8xf32> => invalid: expected a slice inside `tensor<8xf32>`, but it reaches 8 in dimension 0
        "#]],
    );
}

#[test]
fn unknown_words() {
    slips(
        "",
        &[
            "%r = arith.[[adid|addi]] %x, %y : i32",
            "%r = \"arith.[[frobnicate|addi]]\"(%x, %y) : (i32, i32) -> i32",
            "%r = [[artih|arith]].addi %x, %y : i32",
            "[[sfc|scf]].for %i = %c0 to %n step %c1 {}",
            "vector.[[pritn|print]] %x : i32",
            "%r = arith.cmpi [[stl|slt]], %x, %y : i32",
            "%r = arith.addi %x, %y [[overflwo|overflow]]<nsw> : i32",
            "%r = arith.addi %x, %y [[nsw|overflow<nsw>]] : i32",
            "%r = arith.[[andi|addi]] %x, %y overflow<nsw> : i32",
            "scf.for %i = %c0 to %n [[stpe|step]] %c1 {}",
            "%r = arith.constant 0 : [[indx|index]]",
            "%r = memref.alloc() : memref<4x[[f33|f32]]>",
            "%r = memref.alloc() : [[memerf|memref]]<4xf32>",
        ],
        expect![[r#"
            arith.adid => unknown-word: `arith.adid` is not a known operation; did you mean `arith.addi`?
            arith.frobnicate => unknown-word: `arith.frobnicate` is not a known operation
            artih.addi => unknown-word: `artih.addi` is not a known operation; did you mean `arith.addi`?
            sfc.for => unknown-word: `sfc.for` is not a known operation; did you mean `scf.for`?
            vector.pritn => unknown-word: `vector.pritn` is not a known operation; did you mean `vector.print`?
            stl => unknown-word: `stl` is not known as a predicate here; did you mean `slt`?
            overflwo => unknown-word: `overflwo` is not known in `arith.addi`; did you mean `overflow`?
            nsw => unknown-word: expected `overflow<nsw>`, found `nsw`
            overflow => unknown-word: `overflow` is not known in `arith.andi`
            stpe => unknown-word: `stpe` is not known in `scf.for`; did you mean `step`?
            indx => unknown-word: `indx` is not a known type; did you mean `index`?
            f33 => unknown-word: `f33` is not a known type; did you mean `f32`?
            memerf => unknown-word: `memerf` is not a known type; did you mean `memref`?
        "#]],
    );
}

#[test]
fn older_and_foreign_operations_are_no_slips() {
    let body = "%a = arith.constant 1.0 : f32\n%b = arith.maxf %a, %a : f32
                %c = hwarith.addd %x, %n : i32\n%d = llvm.brand_new %x : i32
                tpu.barrier\n%e = cmath.sqrt %a : f32\n%f = arith2.addi %x, %x : i32
                %g = \"artih.addi\"(%x) : (i32) -> i32";
    assert_eq!(complaints(&function(body)), "");
}

#[test]
fn an_unknown_word_hides_no_other_error() {
    findings(
        "func.func @f(%x: i32) {\n%a = arith.adid %x, %x : i32\n%b = arith.addi %x, %x : i64\nretrun\n}",
        expect![[r#"
            2:6 unknown-word: `arith.adid` is not a known operation; did you mean `arith.addi`?
            3:17 invalid: expected `i64`, but `%x` is `i32`
              line 1: `%x` is defined as `i32`
            4:1 unknown-word: `retrun` is not a known operation; did you mean `return`?
        "#]],
    );
}

#[test]
fn maps_against_their_operands() {
    slips(
        "",
        &[
            "%r = affine.apply #one(%n[[, %m|]])",
            "%r = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%n[[, %m)|)[%m] ]]",
            "%r = affine.[[apply|min]] #two(%n, %m)",
            "affine.for %i = 0 to [[|min]] #two(%n, %m) {}",
            "affine.if [[#one|affine_set<(d0) : (d0 >= 0)>]](%n) {}",
            "%r = \"affine.load\"(%D, %n[[) <{map = #one}> : (memref<?x4xf32>|, %m) <{map = #two}> \
             : (memref<?x4xf32>, index]], index) -> f32",
            "%r = memref.alloc() : memref<4xf32, [[#two|#one]]>",
            "%p = arith.constant 0.0 : f32
             %r = vector.transfer_read %A[%n], %p {permutation_map = [[#two|#one]]} : memref<8xf32>, vector<4xf32>",
        ],
        expect![[r#"
            #one => invalid: expected operands for 1 dimension and 0 symbols, found 2 and 0
            affine_map => invalid: expected operands for 1 dimension and 1 symbol, found 2 and 0
            #two => invalid: expected a map of one result, found 2 results
            #two => invalid: expected `min`, or a map of one result, found 2 results
            #one => invalid: expected an integer set, found a map
            #one => invalid: expected a map of 2 results for `memref<?x4xf32>`, found 1
            #two => invalid: expected a map of 1 dimension for `memref<4xf32, #two>`, found 2
            #two => invalid: expected a map of 1 dimension for `memref<8xf32>`, found 2
        "#]],
    );
}

#[test]
fn dimensions_and_symbols() {
    slips(
        "",
        &[
            "affine.for %i = 0 to 8 { affine.for %j = 0 to [[%i|#one(%i)]] {} }",
            "scf.for %i = %c0 to %n step %c1 { %r = affine.load %A[ [[%i|%n]] ] : memref<8xf32> }",
            "affine.for %i = 0 to 4 { %j = arith.addi [[%i|%n]], %c1 : index
               %r = affine.load %A[%j + 1] : memref<8xf32> }",
            "affine.for %i = 0 to 4 { %j = affine.apply #one(%i)
               affine.if affine_set<[[()[s] : (s >= 2)>()[%j] |(s) : (s >= 2)>(%j)]] {} }",
        ],
        expect![[r#"
            %i => invalid: expected a valid affine symbol, but `%i` is only a dimension
            %i => invalid: expected a valid affine dimension or symbol, but `%i` is not one
            %j => invalid: expected a valid affine dimension or symbol, but `%j` is not one
            %j => invalid: expected a valid affine symbol, but `%j` is only a dimension
        "#]],
    );
}

#[test]
fn terminators() {
    let for_loop = "scf.for %i = %c0 to %n step %c1";
    slips(
        "",
        &[
            "[[return|]]",
            &format!("%r = {for_loop} iter_args(%a = %x) -> i32 {{ [[|scf.yield %a : i32]] }}"),
            &format!(
                "%r = {for_loop} iter_args(%a = %x) -> i32 {{ scf.yield [[%i : index|%a : i32]] }}"
            ),
            &format!("{for_loop} {{ [[affine|scf]].yield }}"),
            &format!("{for_loop} {{ [[cf.br ^next\n^next:|]] scf.yield }}"),
            "%r = arith.addi %x, %y : i32 [[|cf.br ^next]]\n^next:",
            "[[scf.yield|cf.br ^next]]\n^next:",
            "return [[%x : i32|]]\n^next:",
            "cf.br ^next[[|(%x : i32)]]\n^next(%a: i32):",
            "scf.execute_region { ^top: cf.br [[^top|^end]]\n^end: scf.yield }",
        ],
        expect![[r#"
            return => invalid: `return` must be the last operation of its block
            } => invalid: expected `scf.yield` to end the block before this
            %i => invalid: expected `i32` for `scf.for`, found `index`
            affine.yield => invalid: expected `scf.yield` in `scf.for`, found `affine.yield`
            ^next => invalid: expected one block in `scf.for`
            ^next => invalid: expected `func.return` or a branch to end the block before this
            scf.yield => invalid: expected `func.return` or a branch in `func.func`, found `scf.yield`
            return => invalid: expected 0 values for `@f`, found 1
            ^next => invalid: expected 1 value for `^next`, found 0
            ^top => invalid: `^top` is the entry block, which no branch may go to
        "#]],
    );
}

#[test]
fn definitions_come_before_their_uses() {
    slips(
        "",
        &[
            "%a = arith.addi %x, [[%b|%y]] : i32\n%b = arith.addi %x, %y : i32",
            "%a = arith.addi %x, [[%a|%y]] : i32",
            "%t = arith.cmpi eq, %x, %y : i32\ncf.cond_br %t, ^left, [[^join|^left]]
             ^join:\n%b = arith.addi %a, %y : i32\nreturn
             ^left:\n%a = arith.addi %x, %y : i32\ncf.br ^join\n^dead:",
        ],
        expect![[r#"
            %b => invalid: `%b` is used before its definition
            %a => invalid: `%a` is used by the operation that defines it
            %a => invalid: `%a` is not defined on every path to this use
        "#]],
    );
    // A block that is never reached, a module and another dialect's region have no order.
    let unordered = "%a = arith.addi %b, %b : i32\n%b = arith.constant 1 : i32";
    assert_eq!(complaints(&function(&format!("return\n^dead:\n{unordered}"))), "");
    assert_eq!(complaints(&function(&format!("my.graph {{\n{unordered}\n}}"))), "");
    assert_eq!(complaints(unordered), "");
}

#[test]
fn calls() {
    slips(
        "func.func private @g(i32) -> index\nmemref.global @table : memref<4xi8>\n",
        &[
            "%r = call @g([[%n) : (index|%x) : (i32]]) -> index",
            "%r = func.call @g([[) : (|%x) : (i32]]) -> index",
            "%r = call @g(%x) : (i32) -> [[i32|index]]",
            "call @g(%x) : (i32) -> [[()|index]]",
            "%r = memref.get_global @table : memref<[[8|4]]xi8>",
        ],
        expect![[r#"
            index => invalid: expected `i32` for `@g`, found `index`
            @g => invalid: expected 1 argument for `@g`, found 0
            i32 => invalid: expected `index` for `@g`, found `i32`
            -> => invalid: expected 1 result for `@g`, found 0
            memref<8xi8> => invalid: expected `memref<4xi8>` for `@table`, found `memref<8xi8>`
        "#]],
    );
}

#[test]
fn linalg_shapes() {
    let generic = |maps: &str, iterator: &str, element: &str| {
        format!(
            "linalg.generic {{indexing_maps = [ {maps} ], iterator_types = [\"{iterator}\"]}}
             ins(%A : memref<8xf32>) outs(%A : memref<8xf32>) {{
             ^bb0(%a: f32, %b: {element}): linalg.yield %a : f32 }}"
        )
    };
    slips(
        "",
        &[
            &generic("#one[[|, #one]]", "parallel", "f32"),
            &generic("#one, [[#two|#one]]", "parallel", "f32"),
            &generic("#one, #one", "[[paralel|parallel]]", "f32"),
            &generic("#one, #one", "parallel", "[[f64|f32]]"),
            "%v = memref.alloc() : memref<4xf32>
             linalg.copy ins([[%v : memref<4|%A : memref<8]]xf32>) outs(%A : memref<8xf32>)",
        ],
        expect![[r#"
            #one => invalid: expected 2 indexing maps, one for each operand, found 1
            #two => invalid: expected a map of 1 dimension, one for each loop, found 2
            paralel => unknown-word: `paralel` is not known as a keyword here; did you mean `parallel`?
            f64 => invalid: expected `f32`, found `f64`
            %A => invalid: expected the size 4 in dimension 0 of `%A`, found 8
        "#]],
    );
}

#[test]
fn a_malformed_operation_gives_no_fact_and_no_fix() {
    let uses = |operand: &str| {
        let compare = format!("%t = arith.cmpi ult, {operand}, %c0 : index");
        function(&format!("{compare}\n%late = arith.addi %n, %m : index\nmy.use %t"))
    };
    assert_eq!(MLIR.codes(&uses("%n")), ["compare-always-false"]);
    for malformed in [uses("%late"), uses("%x")] {
        assert_eq!(MLIR.codes(&malformed), ["invalid"]);
        assert!(MLIR.facts(&malformed).iter().all(|fact| fact["value"] != "%t"));
        assert_eq!(MLIR.fix(&malformed), malformed);
    }
}

#[test]
fn a_function_that_is_not_analysed_says_so() {
    findings(
        r#"
func.func @twice(%x: i32) {
  %x = arith.constant 1 : i32
  return
}
func.func @escaped() {
  "func.r\65turn"() : () -> ()
}
func.func @open(%A: memref<f32>) {
  %x = memref.load %A[ : memref<f32>
  return
}
"#,
        expect![[r#"
            2:3 duplicate-name: `%x` is already defined
              line 1: `%x` is first defined here
              line 1: `@twice` is not analysed while it has this error
            6:3 not-analysed: the code around this operation is not analysed: its name has an escape
            9:22 syntax: expected `]` to close this `[`
              line 8: `@open` is not analysed while it has this error
        "#]],
    );
}

#[test]
fn a_result_number_may_follow_a_gap() {
    for gap in ["", " ", "\n", " // the second\n"] {
        let pair = "%p:2 = \"my.pair\"() : () -> (i32, i64)";
        let text = |ty| function(&format!("{pair}\n%r = arith.addi %p{gap}#1, %p#1 : {ty}"));
        assert_eq!(MLIR.codes(&text("i64")), [""; 0]);
        assert_eq!(MLIR.codes(&text("i32")), ["invalid"]);
    }
}

#[test]
fn slashes_in_a_dialect_type_begin_no_comment() {
    let map = "affine_map<(d0) -> (d0 + d0 floordiv 1)>";
    for ty in ["!my.url<http://x>", "!my.url<a<b //c>>", "!my.pair<a, // a comment\nb>"] {
        let text = format!("func.func @f(%u: {ty}) {{\nreturn\n}}\n!t = {ty}\n#map = {map}\n");
        assert_eq!(MLIR.codes(&text), ["map-simplifies"], "with {ty}");
    }
    assert_eq!(MLIR.codes(&function("%r = memref.alloc() : memref<4xf32 // >")), ["syntax"]);
}

#[test]
fn an_empty_list_of_results_needs_no_terminator() {
    let body = "%t = arith.cmpi eq, %n, %m : index\nscf.if %t -> @@ {\n} else {\n}";
    assert_eq!(complaints(&function(&body.replace("@@", "()"))), "");
    assert_ne!(complaints(&function(&body.replace("@@", "(index)"))), "");
}
