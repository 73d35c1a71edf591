//! The `range` facts: exact on small domains, and through loops, branches, lanes and sizes.

use crate::{MLIR, fires, function};

/// The range of `%v` in `body`, with `?` for an end that is not known.
fn range(body: &str) -> String {
    let facts = MLIR.facts(&function(body));
    let fact = facts.iter().find(|it| it["kind"] == "range" && it["value"] == "%v");
    let end = |key| fact.and_then(|it| it[key].as_i64()).map_or("?".into(), |it| it.to_string());
    format!("{}..{}", end("min"), end("max"))
}

/// Each filling of `@@` gives `%v` its range.
#[track_caller]
fn ranges(template: &str, cases: &[(&str, &str)]) {
    for (filling, expected) in cases {
        assert_eq!(range(&template.replace("@@", filling)), *expected, "with `{filling}`");
    }
}

#[test]
fn values_that_move_together_are_enumerated() {
    let template = "%t = gpu.thread_id x upper_bound 64\n%r = arith.remui %t, %c8 : index\n%v = arith.subi %t, @@ : index";
    ranges(template, &[("%r", "0..56"), ("%c8", "-8..55"), ("%n", "?..?")]);
}

#[test]
fn a_global_id_may_pass_the_limit_of_one_dimension() {
    let template =
        "%t = gpu.@@ x\n%k = arith.constant 1073741824 : index\n%v = arith.divui %t, %k : index";
    ranges(template, &[("block_id", "0..3"), ("global_id", "0..8589934591")]);
}

#[test]
fn two_reads_of_one_id_are_one_value() {
    let template = "%a = gpu.thread_id x upper_bound 8\n%b = gpu.thread_id @@ upper_bound 8\n%v = arith.subi %a, %b : index";
    ranges(template, &[("x", "0..0"), ("y", "-7..7")]);
}

#[test]
fn the_axes_of_other_dialects_are_apart() {
    let template = "%a = hal.interface.workgroup.id[0] upper_bound 8 : index\n%b = hal.interface.workgroup.id[@@] upper_bound 8 : index\n%v = arith.subi %a, %b : index";
    ranges(template, &[("0", "0..0"), ("1", "-7..7")]);
    let template = "%a = tt.get_program_id x : i32\n%b = tt.get_program_id @@ : i32\n%v = arith.subi %a, %b : i32";
    let apart = "-2147483646..2147483646";
    ranges(template, &[("x", "0..0"), ("y", apart), ("{axis = 1 : i32}", apart)]);
}

#[test]
fn a_known_block_size_bounds_the_ids() {
    let text = "func.func @f() attributes {gpu.known_block_size = array<i32: 64, 2, 1>} {\n%v = gpu.thread_id y\n%w = gpu.lane_id\nreturn\n}";
    let most: Vec<_> = MLIR.facts(text).iter().map(|it| it["max"].clone()).collect();
    assert_eq!(most, [1, 127]);
}

#[test]
fn a_range_holds_at_both_widths() {
    ranges(
        "%v = arith.constant @@ : index",
        &[("2147483647", "2147483647..2147483647"), ("4294967296", "0..4294967296")],
    );
}

#[test]
fn a_wide_assumption_keeps_its_other_parts() {
    let assumed = "%a = util.assume.int %n<umin = 20, @@udiv = 12> : index\n";
    let template = format!("{assumed}%v = arith.minsi %a, %c8 : index");
    ranges(&template, &[("umax = 9007199254740991, ", "8..8"), ("", "?..8")]);
    let template = format!("{assumed}%r = affine.apply affine_map<(d) -> (d mod 3)>(%a)");
    fires("index-simplifies", &template, "umax = 9007199254740991, ", "");
}

const LOOP: &str = "%e = scf.for %i = %c0 to END step %c1 iter_args(%s = %c1) -> index {\n%in = arith.addi %s, %c0 : index\n%next = @@ : index\nscf.yield %next : index\n}";

#[test]
fn a_carried_value_in_a_short_loop_is_exact() {
    let short = LOOP.replace("END", "%c4");
    let cases = [
        ("arith.addi %s, %c8", "1..25"),
        ("arith.muli %s, %c2", "1..8"),
        ("arith.addi %s, %i", "1..4"),
        ("arith.addi %s, %n", "?..?"),
    ];
    ranges(&short.replace("%in =", "%v ="), &cases);
    let cases = [
        ("arith.addi %s, %c8", "33..33"),
        ("arith.muli %s, %c2", "16..16"),
        ("arith.addi %s, %i", "7..7"),
    ];
    ranges(&short.replace("%e =", "%v ="), &cases);
}

#[test]
fn a_progression_names_its_step() {
    let hover = |name: &str, next: &str| {
        let body = LOOP.replace("END", "%n").replace("@@", next);
        MLIR.hover(&function(&body.replace(name, &format!("$0{name}"))))
    };
    assert!(hover("%s =", "arith.addi %s, %c4").contains("`%s` grows by `4` in each iteration."));
    let exit = hover("%e =", "arith.addi %m, %s");
    assert!(exit.contains("`%e` is `%c1`, plus `%m` for each iteration."), "{exit}");
    assert!(!hover("%s =", "arith.addi %s, %i").contains("grows"));
}

#[test]
fn a_loop_that_never_runs_gives_its_first_value() {
    ranges(&LOOP.replace("END", "%c0").replace("%e =", "%v ="), &[("arith.addi %s, %c8", "1..1")]);
}

#[test]
fn a_value_of_the_body_is_no_stride() {
    let template = "%t = gpu.thread_id x upper_bound 4\n%v = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %c0) -> index {\n%u = \"a.get\"() : () -> index\n%b = arith.andi @@, %c1 : index\n%next = arith.xori %s, %b : index\nscf.yield %next : index\n}";
    ranges(template, &[("%t", "0..0"), ("%u", "0..1")]);
}

#[test]
fn a_lane_that_the_loop_chooses_is_no_stride() {
    let template = "%u = \"a.get\"() : () -> vector<2xindex>\n%e = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %c0) -> index {\n%l = vector.extract %u[@@] : index from vector<2xindex>\n%next = arith.addi %s, %l : index\nscf.yield %next : index\n}\n%v = affine.apply affine_map<(d) -> (d mod 2)>(%e)";
    ranges(template, &[("1", "0..0"), ("%i", "0..1")]);
}

#[test]
fn a_carried_value_in_a_long_loop_is_bounded_by_induction() {
    let template = "%e = scf.for %i = %c0 to %n step %c1 iter_args(%v = %c0) -> index {\n%up = arith.addi %v, %c1 : index\n%b = arith.cmpi @@, %up, %c4 : index\n%next = arith.select %b, %up, %c0 : index\nscf.yield %next : index\n}";
    ranges(template, &[("slt", "0..3"), ("sle", "0..4"), ("eq", "0..0")]);
}

#[test]
fn narrow_and_unsigned_loops() {
    let template = "%a = arith.constant 100 : i8\n%b = arith.constant @@ : i8\n%s = arith.constant 10 : i8\nscf.for KIND %v = %a to %b step %s : i8 {\n%w = arith.extui %v : i8 to i32\n}";
    ranges(&template.replace("KIND", ""), &[("120", "100..110"), ("127", "?..?")]);
    let unsigned = template.replace("KIND", "unsigned").replace("%v", "%i").replace("%w", "%v");
    ranges(&unsigned, &[("200", "100..190"), ("255", "0..255")]);
}

#[test]
fn a_branch_yields_each_value_under_its_condition() {
    let template = "%t = gpu.thread_id x upper_bound 64\n%b = arith.cmpi @@, %t, %c8 : index\n%v = scf.if %b -> index {\nscf.yield %t : index\n} else {\nscf.yield %c2 : index\n}";
    ranges(template, &[("slt", "0..7"), ("sgt", "2..63")]);
}

#[test]
fn blocks_join_and_loop() {
    let template = "%b = arith.cmpi @@, %n, %c8 : index\ncf.cond_br %b, ^join(%n : index), ^other\n^other:\ncf.br ^join(%c8 : index)\n^join(%v: index):";
    ranges(template, &[("slt", "?..8"), ("sgt", "8..?")]);
    let cycle = "cf.br ^head(%c0 : index)\n^head(%i: index):\n%b = arith.cmpi @@, %i, %c8 : index\ncf.cond_br %b, ^body, ^done\n^body:\n%next = arith.addi %i, %c2 : index\ncf.br ^head(%next : index)\n^done:\n%last = arith.addi %i, %c0 : index";
    ranges(&cycle.replace("%next", "%v"), &[("slt", "2..8"), ("sle", "2..10"), ("ne", "2..8")]);
    ranges(&cycle.replace("%last", "%v"), &[("slt", "8..8"), ("sle", "10..10")]);
}

#[test]
fn a_loop_of_blocks_with_an_unknown_end_does_not_wrap_by_single_steps() {
    let template = "cf.br ^head(%c0 : index)\n^head(%v: index):\n%b = arith.cmpi slt, %v, %n : index\ncf.cond_br %b, ^body, ^done\n^body:\n%next = arith.addi %v, @@ : index\ncf.br ^head(%next : index)\n^done:";
    ranges(template, &[("%c1", "0..?"), ("%c2", "?..?")]);
}

#[test]
fn a_while_loop() {
    let template = "%v = scf.while (%i = %c0) : (index) -> index {\n%b = arith.cmpi slt, %i, %c8 : index\nscf.condition(%b) %i : index\n} do {\n^bb0(%j: index):\n%next = arith.addi %j, @@ : index\nscf.yield %next : index\n}";
    ranges(template, &[("%c4", "8..8"), ("%n", "8..?")]);
}

#[test]
fn an_assumption_holds_after_it() {
    let template = "%b = arith.cmpi ult, %n, %c8 : index\n@@\n%v = arith.addi %n, %c1 : index";
    let elsewhere = "%g = arith.cmpi eq, %x, %y : i32\nscf.if %g {\nllvm.intr.assume %b : i1\n}";
    ranges(template, &[("llvm.intr.assume %b : i1", "1..8"), (elsewhere, "?..?")]);
}

#[test]
fn branches_and_carried_values_simplify_maps() {
    let guarded = "%b = arith.cmpi ult, %n, %c8 : index\ncf.cond_br %b, @@\n^small:\n%r = affine.apply affine_map<(d) -> (d mod 8)>(%n)\ncf.br ^done\n^done:";
    fires("map-simplifies-here", guarded, "^small, ^done", "^done, ^small");
    let carried = "%e = scf.for %i = %c0 to %c8 step %c1 iter_args(%s = %c0) -> index {\n%r = affine.apply affine_map<(d) -> (d mod 4)>(%s)\n%next = arith.addi %s, @@ : index\nscf.yield %next : index\n}";
    fires("index-simplifies", carried, "%c4", "%c1");
}

#[test]
fn an_xla_loop_runs_over_its_domain() {
    let template = "%e = xla.loop (%n)[%i] -> (%v) in #xla.indexing_map<\"(d0)[s0] -> (d0 * 4 + s0), domain: d0 in [0, 7], s0 in [0, 3]@@\"> iter_args(%s = %x) -> (i32) {\nxla.yield %s : i32\n}";
    ranges(template, &[("", "0..31"), (", s0 mod 2 in [0, 0]", "0..30")]);
}

#[test]
fn lanes_move_with_their_operations() {
    let template = "%s = vector.step : vector<6xindex>\n%m2 = vector.shape_cast %s : vector<6xindex> to vector<2x3xindex>\n%t = vector.transpose %m2, [1, 0] : vector<2x3xindex> to vector<3x2xindex>\n%v = vector.extract %t[@@] : index from vector<3x2xindex>";
    ranges(template, &[("2, 0", "2..2"), ("0, 1", "3..3"), ("%n, 1", "3..5")]);
    let template = "%u = \"a.get\"() : () -> vector<2xi8>\n%a = vector.extract %u[0] : i8 from vector<2xi8>\n%b = vector.extract %u[@@] : i8 from vector<2xi8>\n%v = arith.subi %a, %b : i8";
    ranges(template, &[("0", "0..0"), ("1", "?..?")]);
}

#[test]
fn a_size_is_followed_through_views_and_loops() {
    let template = "%s = memref.subview %D[0, 0] [%c2, 4] [1, 1] : memref<?x4xf32> to memref<?x4xf32, strided<[4, 1]>>\n%c = memref.cast %s : memref<?x4xf32, strided<[4, 1]>> to memref<?x?xf32, strided<[4, 1]>>\n%v = memref.dim %c, @@ : memref<?x?xf32, strided<[4, 1]>>";
    ranges(template, &[("%c0", "2..2"), ("%c1", "4..4"), ("%n", "0..?")]);
    let template = "%t = tensor.empty(%c4) : tensor<?xf32>\n%o = tensor.empty(%c8) : tensor<?xf32>\n%e = scf.for %i = %c0 to %n step %c1 iter_args(%s = %t) -> tensor<?xf32> {\nscf.yield @@ : tensor<?xf32>\n}\n%v = tensor.dim %e, %c0 : tensor<?xf32>";
    ranges(template, &[("%s", "4..4"), ("%o", "0..?")]);
}

/// An operation on `i8`; `None` where it is undefined.
type Operation = (&'static str, fn(i8, i8) -> Option<i8>);

const OPERATIONS: [Operation; 19] = [
    ("addi", |a, b| Some(a.wrapping_add(b))),
    ("subi", |a, b| Some(a.wrapping_sub(b))),
    ("muli", |a, b| Some(a.wrapping_mul(b))),
    ("divsi", i8::checked_div),
    ("remsi", i8::checked_rem),
    ("divui", |a, b| (a as u8).checked_div(b as u8).map(|it| it as i8)),
    ("remui", |a, b| (a as u8).checked_rem(b as u8).map(|it| it as i8)),
    ("floordivsi", |a, b| a.checked_div(b).map(|_| (f32::from(a) / f32::from(b)).floor() as i8)),
    ("ceildivsi", |a, b| a.checked_div(b).map(|_| (f32::from(a) / f32::from(b)).ceil() as i8)),
    ("ceildivui", |a, b| (b != 0).then(|| (a as u8).div_ceil(b as u8) as i8)),
    ("shli", |a, b| a.checked_shl(b as u32)),
    ("shrsi", |a, b| a.checked_shr(b as u32)),
    ("shrui", |a, b| (a as u8).checked_shr(b as u32).map(|it| it as i8)),
    ("andi", |a, b| Some(a & b)),
    ("ori", |a, b| Some(a | b)),
    ("xori", |a, b| Some(a ^ b)),
    ("minsi", |a, b| Some(a.min(b))),
    ("maxui", |a, b| Some((a as u8).max(b as u8) as i8)),
    ("minui", |a, b| Some((a as u8).min(b as u8) as i8)),
];

#[test]
fn random_arithmetic_has_the_ranges_of_its_runs() {
    let (mut random, mut text, mut truths) =
        (fastrand::Rng::with_seed(12), String::new(), Vec::new());
    for number in 0..60 {
        text += &format!(
            "func.func @f{number}() {{\n%x = gpu.thread_id x upper_bound 12\n%y = gpu.thread_id y upper_bound 5\n%v0 = arith.index_cast %x : index to i8\n%v1 = arith.index_cast %y : index to i8\n"
        );
        let mut columns: Vec<Vec<i8>> =
            vec![(0..60).map(|it| it % 12).collect(), (0..60).map(|it| it / 12).collect()];
        for constant in [random.i8(..), random.i8(-3..8)] {
            text += &format!("%v{} = arith.constant {constant} : i8\n", columns.len());
            columns.push(vec![constant; 60]);
        }
        while columns.len() < 14 {
            let (name, apply) = random.choice(OPERATIONS).unwrap();
            let [a, b] = [(); 2].map(|()| random.usize(..columns.len()));
            let column: Option<Vec<i8>> =
                columns[a].iter().zip(&columns[b]).map(|(&a, &b)| apply(a, b)).collect();
            let Some(column) = column else { continue };
            text += &format!("%v{} = arith.{name} %v{a}, %v{b} : i8\n", columns.len());
            truths.push((format!("@f{number}"), format!("%v{}", columns.len()), column.clone()));
            columns.push(column);
        }
        text += "return\n}\n";
    }
    let facts = MLIR.facts(&text);
    for (function, value, column) in truths {
        let fact = facts.iter().find(|it| it["function"] == function && it["value"] == value);
        let end =
            |key, of_type: i8| fact.and_then(|it| it[key].as_i64()).map_or(of_type, |it| it as i8);
        let truth = (*column.iter().min().unwrap(), *column.iter().max().unwrap());
        assert_eq!(
            (end("min", i8::MIN), end("max", i8::MAX)),
            truth,
            "{value} of {function} in\n{text}"
        );
    }
}

#[test]
fn the_variable_of_an_empty_loop_has_a_range() {
    let range = |header: &str| {
        let facts = MLIR.facts(&function(&format!("{header} {{\n}}")));
        facts
            .iter()
            .find(|it| it["value"] == "%i")
            .map(|it| format!("{}..{}", it["min"], it["max"]))
    };
    assert_eq!(range("scf.for %i = %c1 to %c8 step %c4").unwrap(), "1..5");
    assert_eq!(range("affine.for %i = 2 to %n").unwrap(), "2..null");
    assert_eq!(range("scf.for %i = %c8 to %c1 step %c4"), None);
}

#[test]
fn a_step_may_be_wrong_by_what_it_computes() {
    let with = |ops: &str| format!("{ops}\nscf.for %i = %c0 to %m step %s {{\n}}");
    let is_reported =
        |ops: &str| MLIR.codes(&function(&with(ops))).contains(&"step-not-positive".into());
    let cases = [
        ("%s = arith.subi %n, @@ : index", "%n", "%m"),
        ("%a = arith.addi %n, %c1 : index\n%s = arith.subi @@ : index", "%n, %a", "%a, %n"),
        ("%k = arith.constant @@ : index\n%s = arith.ori %n, %k : index", "-2", "2"),
    ];
    for (ops, hit, miss) in cases {
        assert!(is_reported(&ops.replace("@@", hit)), "{ops}");
        assert!(!is_reported(&ops.replace("@@", miss)), "{ops}");
    }
    let unsigned = with(cases[1].0).replace("@@", "%n, %a").replace("scf.for", "scf.for unsigned");
    assert!(!MLIR.codes(&function(&unsigned)).contains(&"step-not-positive".into()));
}

#[test]
fn a_loop_that_wraps_at_either_width_gives_no_facts() {
    let codes = |end: i32| {
        MLIR.codes(&function(&format!(
            "%end = arith.constant {end} : index\n%step = arith.constant 1073741824 : index\nscf.for %i = %c0 to %end step %step {{\n%c = arith.cmpi sge, %i, %c0 : index\n}}"
        )))
    };
    assert_eq!(codes(1 << 30), ["compare-always-true"]);
    assert_eq!(codes(i32::MAX), [""; 0]);
}
