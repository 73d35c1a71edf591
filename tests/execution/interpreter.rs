//! The interpreter and the judge themselves: they must notice planted faults, and only those.

use serde_json::json;

use crate::generate::{Program, generate};
use crate::inputs::inputs;
use crate::judge::{Check, Judge, Tally, file};
use crate::machine::{Overflow, run};
use crate::print::{FORMS, Form, print};
use crate::program::{INTEGER_OPS, SHAPED_OPS};
use crate::read::read;

fn function(body: &str) -> String {
    let constants = "%zero = arith.constant 0 : i8\n%one = arith.constant 1 : i8";
    let parameters = "%n: index, %m: index, %x: i8, %y: i8, %A: memref<?x?xi32>";
    format!("func.func @f({parameters}) {{\n{constants}\n{body}\nreturn\n}}\n")
}

fn program(body: &str) -> [Program; 1] {
    let function = read(&function(body)).unwrap().remove(0);
    [Program { seed: 0, function, numbers: vec![0, 4], index_bits: None, is_downstream: false }]
}

/// The checks that fail if `fix` changes `before` to `after` at the `@@` of `template`.
fn failed(template: &str, before: &str, after: &str) -> Vec<Check> {
    let (programs, mut tally) = (program(&template.replace("@@", before)), Tally::default());
    let mut judge = Judge::new(&programs, &mut tally);
    judge.fixed_text(Form::Custom, &function(&template.replace("@@", after)));
    assert!(!judge.failures.is_empty() || judge.tally.defined_runs > 0);
    judge.failures.iter().map(|failure| failure.check).collect()
}

#[track_caller]
fn tells_apart(template: &str, before: &str, right: &str, wrong: &str) {
    assert_eq!(failed(template, before, right), [], "`{before}` to `{right}`");
    assert_eq!(failed(template, before, wrong), [Check::Refines(Form::Custom)], "`{wrong}`");
}

const APPLY: &str =
    "%r = affine.apply affine_map<(d0)[s0] -> (@@)>(%n)[%m]\nvector.print %r : index";

#[test]
fn a_wrong_affine_fix_is_noticed() {
    tells_apart(APPLY, "(d0 + 7) floordiv 8", "d0 ceildiv 8", "(d0 + 8) floordiv 8");
    tells_apart(APPLY, "-d0 floordiv 2", "-(d0 ceildiv 2)", "-(d0 floordiv 2)");
    tells_apart(APPLY, "d0 - (d0 floordiv s0) * s0", "d0 mod s0", "d0 mod 4");
}

#[test]
fn a_fix_that_brings_overflow_nearer_is_noticed() {
    let before = "d0 * 4 + d0 floordiv 128";
    tells_apart(APPLY, before, "d0 floordiv 128 + d0 * 4", "(d0 * 513) floordiv 128");
    let before = "(d0 floordiv 65536) floordiv 65536";
    tells_apart(APPLY, before, "(d0 floordiv 256) floordiv 16777216", "d0 floordiv 4294967296");
}

#[test]
fn a_flag_may_be_dropped_but_not_added() {
    for (ty, plain, flagged) in [
        ("i8", "arith.addi %x, %y : i8", "arith.addi %x, %y overflow<nsw> : i8"),
        ("i8", "arith.subi %x, %y : i8", "arith.subi %x, %y overflow<nuw> : i8"),
        ("i8", "llvm.shl %x, %one : i8", "llvm.shl %x, %one overflow<nuw> : i8"),
        ("i8", "arith.shrsi %x, %one : i8", "arith.shrsi %x, %one exact : i8"),
        ("i8", "llvm.udiv %x, %y : i8", "llvm.udiv exact %x, %y : i8"),
        ("i8", "llvm.or %x, %y : i8", "llvm.or disjoint %x, %y : i8"),
        ("i16", "llvm.zext %x : i8 to i16", "llvm.zext nneg %x : i8 to i16"),
        ("i4", "arith.trunci %x : i8 to i4", "arith.trunci %x overflow<nsw> : i8 to i4"),
    ] {
        let template = format!("%r = @@\nvector.print %r : {ty}");
        assert_eq!(failed(&template, flagged, plain), [], "{flagged}");
        assert_eq!(failed(&template, plain, flagged), [Check::Refines(Form::Custom)], "{flagged}");
    }
}

#[test]
fn a_select_stops_poison_and_an_and_does_not() {
    let template = "%c = arith.cmpi ule, %y, %one : i8\n%s = arith.shli %x, %y : i8
        %d = arith.cmpi eq, %s, %zero : i8\n%no = arith.constant false
        %r = @@ : i1\nvector.print %r : i1";
    tells_apart(
        template,
        "arith.select %c, %d, %c",
        "arith.select %c, %d, %no",
        "arith.andi %c, %d",
    );
}

#[test]
fn new_undefined_behaviour_is_noticed_even_where_its_value_is_unused() {
    tells_apart("%r = @@ : i8", "arith.addi %x, %y", "arith.divui %x, %one", "arith.divui %x, %y");
}

#[test]
fn a_fix_must_hold_at_both_widths() {
    let template = "%w = index.casts %n : index to @@\n%r = index.casts %w : @@ to index
        vector.print %r : index";
    assert_eq!(failed(template, "i64", "i32"), [Check::Refines(Form::Custom)]);
    let template = "%k = index.constant 4294967296\n%r = index.cmp @@\nvector.print %r : i1";
    tells_apart(template, "ugt(%k, %n)", "ult(%n, %k)", "ne(%n, %n)");
    let template = "%k = index.constant 4294967296\n%z = index.constant 0
        %r = index.cmp @@\nvector.print %r : i1";
    tells_apart(template, "eq(%k, %z)", "ule(%k, %z)", "ne(%n, %n)");
}

#[test]
fn wrong_loops_branches_and_addresses_are_noticed() {
    let template = "affine.for %i = @@ { vector.print %i : index }";
    tells_apart(template, "0 to 8 step 4", "0 to 5 step 4", "0 to 4 step 4");
    let template = "scf.for @@ step %one : i8 { vector.print %i : i8 }";
    tells_apart(template, "%i = %zero to %x", "%i = %zero to %x", "unsigned %i = %zero to %x");
    let template = "affine.if affine_set<(d0) : (@@)>(%n) { vector.print %n : index }";
    tells_apart(template, "d0 floordiv 4 >= 1", "d0 - 4 >= 0", "d0 - 5 >= 0");
    let template = "%v = arith.constant 1 : i32\naffine.store %v, %A[@@] : memref<?x?xi32>";
    tells_apart(template, "%n + %m - %n, 0", "symbol(%m), 0", "0, %m");
}

#[test]
fn a_fix_that_does_not_verify_is_noticed() {
    let before = "%r = index.cmp slt(%n, %m)";
    for after in [
        "%r = llvm.icmp \"slt\" %n, %m : index",
        "%r = index.cmp slt(%n, %gone)",
        "%r = arith.cmpi slt, %n, %x : i8",
        "%r = affine.apply #gone(%n)",
        "%x = arith.constant true",
    ] {
        assert_eq!(failed("@@", before, after), [Check::Valid(Form::Custom)], "{after}");
    }
}

#[test]
fn a_false_fact_is_noticed() {
    for (flags, failures) in [("overflow<nsw>", 0), ("", 1)] {
        let body =
            format!("%s = arith.addi %x, %one {flags} : i8\n%c = arith.cmpi sgt, %s, %x : i8");
        let (mut programs, mut tally) = (program(&body), Tally::default());
        programs[0].numbers = vec![127];
        let mut judge = Judge::new(&programs, &mut tally);
        let fact = json!({"kind": "compare", "function": "@f", "value": "%c", "result": true});
        judge.facts(Form::Custom, &[fact]);
        assert_eq!(judge.failures.len(), failures, "{body}");
    }
}

#[test]
fn each_text_runs_as_its_description_does() {
    for program in (0..100).map(generate) {
        let [custom, generic] =
            FORMS.map(|form| read(&print(&program.function, form)).unwrap().remove(0));
        for input in inputs(&program).iter().step_by(7) {
            let [described, custom, generic] = [&program.function, &custom, &generic]
                .map(|function| run(function, input, Overflow::Stops).map(|it| it.events));
            assert_eq!([&custom, &generic], [&described; 2], "seed {}", program.seed);
        }
    }
}

#[test]
fn the_programs_use_every_operation() {
    let text = file(&Vec::from_iter((0..1000).map(generate)), Form::Generic);
    let names = INTEGER_OPS.iter().map(|op| op.name).chain(SHAPED_OPS.iter().map(|op| op.name));
    let with_regions = [
        "gpu.launch",
        "scf.execute_region",
        "scf.forall",
        "scf.parallel",
        "scf.while",
        "vector.mask",
        "xla.loop",
    ];
    for name in names.chain(["cf.br", "cf.cond_br"]).chain(with_regions) {
        assert!(text.contains(&format!("\"{name}\"")), "{name}");
    }
}

/// Thread `%t` of 4 takes the elements from `4 * %t` on.
const TILE: &str = "%t = gpu.thread_id x upper_bound 4\n%four = arith.constant 4 : index
    %i = arith.muli %t, %four : index\n%pad = arith.constant 7 : i32
    %B = memref.alloc() : memref<14xi32>\n%mask = vector.create_mask %i : vector<4xi1>";

#[test]
fn a_wrong_promise_or_a_dropped_mask_is_noticed() {
    let read = format!(
        "{TILE}\n%v = vector.transfer_read %B[%i], %pad@@ : memref<14xi32>, vector<4xi32>
        vector.print %v : vector<4xi32>"
    );
    tells_apart(&read, "", " {in_bounds = [false]}", " {in_bounds = [true]}");
    tells_apart(&read, ", %mask", ", %mask {in_bounds = [false]}", "");
}

#[test]
fn a_wrong_branch_is_noticed() {
    let template = "%c = arith.cmpi slt, %x, %y : i8\ncf.cond_br %c, @@
        ^b1(%v: i8):\nvector.print %v : i8";
    let [own, swapped] = ["^b1(%x : i8), ^b1(%y : i8)", "^b1(%y : i8), ^b1(%x : i8)"];
    tells_apart(template, own, own, swapped);
}

#[test]
fn a_false_range_bound_or_mask_is_noticed() {
    let programs = program(&format!(
        "{TILE}\n%a = memref.load %B[%i] : memref<14xi32>
        %b = vector.load %B[%i] : memref<14xi32>, vector<4xi32>
        %c = vector.transfer_read %B[%i], %pad : memref<14xi32>, vector<4xi32>
        %all = vector.create_mask %four : vector<4xi1>"
    ));
    let bounds = |line: u32, result| json!({"kind": "bounds", "line": line, "result": result});
    let range = |max: u32| json!({"kind": "range", "value": "%i", "min": 0, "max": max});
    let full = |value| json!({"kind": "mask", "value": value, "result": "full"});
    for (right, wrong) in [
        (range(12), range(11)),
        (full("%all"), full("%mask")),
        (bounds(10, "inside"), bounds(11, "inside")),
        (bounds(11, "outside"), bounds(10, "outside")),
        (bounds(12, "padded"), bounds(12, "outside")),
    ] {
        for (mut fact, failures) in [(right, 0), (wrong, 1)] {
            fact["function"] = json!("@f");
            let mut tally = Tally::default();
            let mut judge = Judge::new(&programs, &mut tally);
            judge.facts(Form::Custom, std::slice::from_ref(&fact));
            assert_eq!(judge.failures.len(), failures, "{fact}");
            assert_eq!(tally.confirmed.len(), 1 - failures, "{fact}");
        }
    }
}

#[test]
fn a_write_gives_a_new_tensor_and_leaves_the_old_one() {
    let template = "%i = arith.constant 3 : index\n%v = arith.constant 77 : i32
        %T = tensor.empty() : tensor<8xi32>\n%P = tensor.empty() : tensor<2xi32>
        %U = tensor.insert %v into %T[%i] : tensor<8xi32>
        %V = tensor.insert_slice %P into %U[0] [2] [1] : tensor<2xi32> into tensor<8xi32>
        %W = tensor.insert_slice %P into %U[2] [2] [1] : tensor<2xi32> into tensor<8xi32>
        %X = scf.forall (%j) in (2) shared_outs(%S = %U) -> (tensor<8xi32>) {
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %P into %S[2] [2] [1] : tensor<2xi32> into tensor<8xi32>
          }
        }
        %r = tensor.extract @@[%i] : tensor<8xi32>\nvector.print %r : i32";
    tells_apart(template, "%U", "%V", "%T");
    tells_apart(template, "%W", "%X", "%U");
}

#[test]
fn wrong_parallel_loops_and_launches_are_noticed() {
    let template = "scf.forall (%i, %j) @@ { vector.print %j : index }";
    tells_apart(template, "in (2, 3)", "= (1, 0) to (4, 3) step (2, 1)", "in (3, 2)");
    let template = "%a = arith.constant 1 : index\n%b = arith.constant 3 : index
        gpu.launch blocks(%bx, %by, %bz) in (%gx = %b, %gy = %a, %gz = %a)
            threads(%tx, %ty, %tz) in (%sx = %b, %sy = %a, %sz = %a) {
          %t = gpu.thread_id x upper_bound 4\nvector.print @@ : index\ngpu.terminator
        }";
    tells_apart(template, "%t", "%tx", "%bx");
}
