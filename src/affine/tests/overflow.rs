use fastrand::Rng;

use super::facts::facts;
use super::random::{VARS, disguise, expression};
use super::*;
use crate::affine::proof::overflow::greatest_with_spare_bits;

fn refines(premises: &str, original: &str, replacement: &str) -> bool {
    facts(premises).refines(&expr(original), &expr(replacement)).is_some()
}

fn same_points(premises: &str, original: &str, replacement: &str) -> bool {
    facts(premises).same_points(&constraints(original), &constraints(replacement)).is_some()
}

#[test]
fn a_replacement_must_be_defined_and_equal() {
    assert!(refines("", "(d0 floordiv 4) floordiv 8", "d0 floordiv 32"));
    assert!(!refines("", "(d0 floordiv 4) floordiv 8", "d0 floordiv 31"));
    assert!(refines("", "(d0 * s0) floordiv s0", "d0"));
    assert!(!refines("", "d0", "d0 + 0 mod s0"));
    assert!(refines("d0 >= 0, d0 <= 3", "d0 mod 4", "d0"));
    assert!(!refines("d0 >= 0, d0 <= 4", "d0 mod 4", "d0"));
    assert!(!refines("d0 >= 1, d0 <= 0", "d0 mod 4", "d0"));
}

#[test]
fn a_proof_serves_no_other_claim() {
    let (facts, original) = (facts("d0 >= 0, d0 <= 3"), expr("d0 mod 4"));
    let simpler = facts.simplify(&original, &[]).unwrap();
    let claim = |text| Statement::Refines { original: original.clone(), replacement: expr(text) };
    assert!(simpler.proof().proves(&facts.premises, &claim("d0")));
    assert!(!simpler.proof().proves(&facts.premises, &claim("d1")));
    assert!(!simpler.proof().proves(&facts.premises[1..], &claim("d0")));
}

#[test]
fn a_larger_numerator_needs_a_range() {
    let (original, merged) = ("d0 * 4 + d0 floordiv 128", "(d0 * 513) floordiv 128");
    assert!(!refines("", original, merged));
    assert!(!refines("d0 >= 0, d0 <= 5000000", original, merged));
    let bounded = facts("d1 >= 0, d0 >= 0, d0 <= 4000000");
    assert_eq!(bounded.refines(&expr(original), &expr(merged)).unwrap().premises(), [1, 2]);
    // The two spare bits allow a factor of 4, and no more.
    assert!(refines("", "d0 mod 3", "(d0 * 4) mod 3"));
    assert!(!refines("", "(-d0) mod 3", "(d0 * 5) mod 3"));
    assert!(!refines("", "(d0 floordiv 5 + d1) floordiv 3", "(d0 + d1 * 5) floordiv 15"));
    // Wrapping keeps the low bits.
    assert!(refines("", "d0 mod 8", "(d0 * 9) mod 8"));
    assert!(!refines("", "d0 mod 7", "(d0 * 8) mod 7"));
}

#[test]
fn a_larger_divisor_needs_a_range() {
    let (original, merged) = ("(d0 floordiv s0) floordiv 8", "d0 floordiv (s0 * 8)");
    assert!(!refines("", original, merged));
    assert!(refines("s0 <= 1000", original, merged));
    assert!(refines("", "(d0 floordiv 65536) floordiv 16384", "d0 floordiv 1073741824"));
    assert!(!refines("", "(d0 floordiv 65536) floordiv 32768", "d0 floordiv 2147483648"));
    assert!(refines("", "(d0 floordiv 4294967296) floordiv 2", "d0 floordiv 8589934592"));
}

#[test]
fn a_numerator_that_mlir_splits_must_fit_term_by_term() {
    let spread = |premises, op: &str| {
        let original = format!("((d0 - d1) * 9 + d2) {op} 3");
        refines(premises, &original, &format!("(d0 * 9 - d1 * 9 + d2) {op} 3"))
    };
    assert!(!spread("", "floordiv"));
    assert!(spread("d0 >= 0, d0 <= 9, d1 >= 0, d1 <= 9", "floordiv"));
    assert!(spread("", "ceildiv"));
}

#[test]
fn terms_whose_sum_is_small_cannot_all_pull_one_way() {
    let original = "(d0 + d1 + d2 + s0 * 3 + 44 + 1) floordiv 3";
    assert!(refines("", original, "(s0 * 3 + d0 + d1 + d2 + 45) floordiv 3"));
    assert!(!refines("", "((d0 - d1) * 5 + d2) floordiv 5", "(d0 * 5 - d1 * 5 + d2) floordiv 5"));
}

#[test]
fn a_variable_that_the_original_lacks_may_be_any_index() {
    let far = "d1 - s0 * 3 == d0";
    assert!(refines(far, "d0 mod 3", "d1 mod 3"));
    assert!(!refines(far, "(d0 + 1) mod 3", "(d1 + 1) mod 3"));
    assert!(refines("d1 - 3 == d0", "(d0 + 1) mod 3", "(d1 + 1) mod 3"));
}

#[test]
fn the_sign_of_a_left_side_must_survive() {
    let (original, scaled) = ("d0 floordiv 16 - d1 >= 0", "d0 - d1 * 16 >= 0");
    assert!(!same_points("", original, scaled));
    assert!(same_points("d1 >= 0, d1 <= 99", original, scaled));
    assert!(same_points("", "d0 floordiv 16 >= 2", "d0 >= 32"));
    assert!(!same_points("", "d0 floordiv 16 >= 2", "d0 >= 31"));
    assert!(!same_points("", "d0 floordiv 65536 >= 65536", "d0 >= 4294967296"));
    assert!(same_points("", "d0 >= 3, d0 >= 0", "d0 >= 3"));
    assert!(!same_points("", "d0 >= 3, d0 >= 0", "d0 >= 0"));
    assert!(same_points("d0 >= 0", "d0 >= -1", ""));
    assert!(same_points("d0 >= 0", "d0 <= -1", "1 == 0"));
    assert!(!same_points("d0 >= 0", "d0 <= 0", "1 == 0"));
    assert!(!same_points("d0 >= 1, d0 <= 0", "d0 <= -1", "1 == 0"));
}

#[test]
fn the_search_finds_the_cheapest_safe_form() {
    assert_eq!(simplest("d0 * 2 * 2 + d0 floordiv 128"), "d0 * 4 + d0 floordiv 128");
    assert_eq!(
        simplest("(((d0 floordiv 65536) floordiv 65536) * 6) floordiv 6"),
        "(d0 floordiv 65536) floordiv 65536"
    );
    assert_eq!(
        simplest("((d0 floordiv 2) floordiv 8 + d1) floordiv 3"),
        "(d0 floordiv 16 + d1) floordiv 3"
    );
    let nested = expr("(d0 floordiv 16 + d1) floordiv 3");
    let merged = facts("d1 >= 0, d1 <= 99").simplify(&nested, &[]).unwrap();
    assert_eq!(format!("{:?}", merged.expr()), "(d0 + d1 * 16) floordiv 48");
}

#[test]
fn a_multiple_leaves_a_remainder_before_it_merges_with_another_term() {
    let kept = "((d2 * 2 + d0) floordiv 4) * 8 + (s0 * 9 + d2 + d0 * 16)";
    let lean = |factor: u32| simplest(&format!("({kept} + (d1 * 16 + d0 * 3) * {factor}) mod 6"));
    assert!(!lean(384).contains("d1"), "{}", lean(384));
    assert!(lean(385).contains("d1"), "{}", lean(385));
}

#[test]
fn an_operand_may_be_bounded_by_a_value_with_other_quotients() {
    let original = "(((s0 mod 2) * 64 + d1 * 7 + ((d0 * 2) mod 3) floordiv 192) * 8) floordiv 64";
    assert!(refines("", original, "((s0 mod 2) * 512 + d1 * 56) floordiv 64"));
    assert!(!refines("", original, "((s0 mod 2) * 4096 + d1 * 448) floordiv 512"));
}

#[test]
fn a_variable_is_as_small_as_its_largest_multiple_shows() {
    let spread = |factor: u32| {
        let original = format!("(d0 * {factor}) floordiv 7 + (d0 + d1) mod 3");
        refines("", &original, &format!("(d0 * {factor}) floordiv 7 + (d0 * 31 + d1) mod 3"))
    };
    assert!(spread(16));
    assert!(!spread(8));
}

#[test]
fn a_search_whose_end_is_not_safe_stops_on_the_way() {
    let sum = "((d0 * 9 + d1 * 7 + d2 + 2) ceildiv 5) * 12 + (d1 * 16 + d0)";
    let scaled = |part: &str| format!("((({part}) * 4) floordiv 2) floordiv 4");
    let stop = simplest(&scaled(&format!("(({sum}) floordiv s0) * s0 + ({sum}) mod s0")));
    assert_eq!(stop, scaled(sum));
    assert_eq!(simplest(&stop), stop);
}

/// The value with wrapping, by the operations that `--lower-affine` emits.
fn on_machine(expr: &Expr, point: &impl Fn(Var) -> Int, width: u32) -> Option<i128> {
    let wrap = |value: i128| value << (128 - width) >> (128 - width);
    let operands = expr.operands().iter().map(|operand| on_machine(operand, point, width));
    let operands: Vec<i128> = operands.collect::<Option<_>>()?;
    Some(wrap(match (expr.kind(), &operands[..]) {
        (Kind::Constant(value), _) => value.into(),
        (Kind::Var(var), _) => point(var).to_i64()?.into(),
        (Kind::Negation(_), &[a]) => -a,
        (Kind::Binary(Op::Mul, ..), &[a, b]) => a * b,
        (Kind::Binary(..), &[_, ..=0]) => return None,
        (Kind::Binary(Op::FloorDiv, ..), &[a, b]) => a.div_euclid(b),
        (Kind::Binary(Op::CeilDiv, ..), &[a @ ..=0, b]) => -(wrap(-a) / b),
        (Kind::Binary(Op::CeilDiv, ..), &[a, b]) => (a - 1) / b + 1,
        (Kind::Binary(Op::Mod, ..), &[a, b]) => a.rem_euclid(b),
        _ => operands.iter().sum(),
    }))
}

fn has_bits_to_spare(expr: &Expr, point: &impl Fn(Var) -> Int, width: u32) -> bool {
    let most = greatest_with_spare_bits(width);
    let is_small = |value: Option<Int>| value.is_some_and(|value| value.abs() <= most);
    let mut all = true;
    expr.walk(&mut |part| {
        all &= is_small(part.evaluate(point));
        if let Kind::Sum(terms) = part.kind() {
            let partial = |end| Expr::sum(terms[..end].to_vec()).evaluate(point);
            all &= (2..terms.len()).map(partial).all(is_small);
        }
    });
    all
}

/// Points of every magnitude at which `expr` has two bits to spare, each with its width.
fn large_points(rng: &mut Rng, expr: &Expr) -> Vec<(impl Fn(Var) -> Int + use<>, u32)> {
    let draw = |width: u32| {
        let size = width - 3 - rng.u32(..14);
        let values = VARS.map(|var| {
            let reach = 1i64 << if rng.u8(..3) == 0 { 3 } else { size };
            rng.i64(if var < Var::Symbol(0) { -reach } else { 1 }..reach)
        });
        let point = move |var| Int::from(values[VARS.iter().position(|&own| own == var).unwrap()]);
        has_bits_to_spare(expr, &point, width).then_some((point, width))
    };
    [32, 64].repeat(30).into_iter().filter_map(draw).collect()
}

#[test]
fn a_simplified_map_has_its_value_on_the_machine() {
    let (mut rng, mut checks) = (Rng::with_seed(4), 0);
    for round in 0..1500 {
        let mut before = expression(&mut rng, 2 + round % 7);
        if round % 4 == 0 {
            before = disguise(&mut rng, &before);
        }
        let Some(simpler) = simplify(&before, Budget::default()) else { continue };
        let after = expr(&format!("{:?}", simpler.expr()));
        assert!(facts("").refines(&before, &after).is_some(), "{before:?} became {after:?}");
        for (point, width) in large_points(&mut rng, &before) {
            checks += 1;
            let [old, new] = [&before, &after].map(|expr| on_machine(expr, &point, width));
            assert_eq!(old, new, "{before:?} became {after:?} at {:?}", VARS.map(&point));
        }
    }
    assert!(checks > 10_000, "{checks}");
}

#[test]
fn a_simplified_set_has_its_points_on_the_machine() {
    let (mut rng, mut checks) = (Rng::with_seed(5), 0);
    for round in 0..500 {
        let left = expression(&mut rng, 1 + round % 3) - Expr::dim(1) * rng.i64(-2..3);
        let before = [Constraint { expr: left, is_equality: round % 5 == 0 }];
        let SetVerdict::Open(changes) = facts("").judge_set(&before) else { continue };
        let Some(Change::Simpler(simpler)) = &changes[0] else { continue };
        let after = [Constraint { expr: simpler.expr().clone(), ..before[0] }];
        assert!(facts("").same_points(&before, &after).is_some(), "{before:?} became {after:?}");
        for (point, width) in large_points(&mut rng, &before[0].expr) {
            checks += 1;
            let [old, new] = [&before, &after].map(|[constraint]| {
                let value = on_machine(&constraint.expr, &point, width);
                value.map(|value| if constraint.is_equality { value == 0 } else { value >= 0 })
            });
            assert_eq!(old, new, "{before:?} became {after:?} at {:?}", VARS.map(&point));
        }
    }
    assert!(checks > 2_000, "{checks}");
}

#[test]
fn a_cheapest_form_that_is_unsafe_does_not_hide_a_part_that_is_the_whole() {
    let part = "(((d0 * 2 + d1 * 3) ceildiv 2) * 128 + d1 + d2 * 7 + 8) ceildiv 2 * 16 + d0 * 2";
    let before = expr(&format!("(({part}) floordiv 12) * 12 + ({part}) mod 12"));
    let simpler = simplify(&before, Budget::default()).unwrap();
    assert!(simpler.expr().cost() <= expr(part).cost());
    assert!(facts("").refines(&before, simpler.expr()).is_some());
    assert!(simplify(simpler.expr(), Budget::default()).is_none());
}

#[test]
fn a_numerator_that_is_multiplied_out_loses_the_factor_of_its_divisor() {
    let sum = "d0 * 5 + d1 * 12 + 14";
    let digits = format!("(({sum}) floordiv 96) * 96 + ({sum}) mod 96");
    assert_eq!(
        simplest(&format!("((({digits}) * 64) floordiv 2) floordiv 64")),
        format!("({sum}) floordiv 2")
    );
    assert_eq!(simplest("(d0 * 6 + d1 * 9) floordiv 12 + 0"), "(d0 * 6 + d1 * 9) floordiv 12");
}

#[test]
fn a_symbolic_factor_cancels_though_the_cheapest_form_is_unsafe() {
    let part = "((d0 * 16 + d1 * 9 + 7) mod 128) * 4 + d1 + 20";
    let before = expr(&format!("((({part}) * s0) ceildiv 16) ceildiv s0"));
    let simpler = simplify(&before, Budget::default()).unwrap();
    assert!(!simpler.expr().mentions(Var::Symbol(0)));
    assert!(facts("").refines(&before, simpler.expr()).is_some());
    assert!(simplify(simpler.expr(), Budget::default()).is_none());
}

#[test]
fn a_remainder_that_is_spelled_out_is_found_though_the_cheapest_form_is_unsafe() {
    let sum = "((d0 + d2) mod 2) * 5 + (d1 + d0) + (s0 * 7 + d2) * 96";
    let before = expr(&format!("{sum} - (({sum}) floordiv 3) * 3"));
    let simpler = simplify(&before, Budget::default()).unwrap();
    assert!(simpler.expr().cost() <= expr("(((d0 + d2) mod 2) * 5 + d1 + d0) mod 3").cost());
    assert!(simplify(simpler.expr(), Budget::default()).is_none());
    let other = expr(&format!("{sum} - (({sum}) floordiv 3) * 4"));
    assert!(
        simplify(&other, Budget::default()).is_none_or(|it| it.expr().mentions(Var::Symbol(0)))
    );
}

#[test]
fn a_form_on_the_way_is_a_result_only_if_no_other_way_leads_on() {
    let inner = "d0 * 16 ceildiv 5 * s0 floordiv 5 * s1 floordiv 3 floordiv s1 * s0 floordiv 3 * s1 floordiv s1";
    let before = expr(&format!(
        "((((({inner} + d0 * -128) floordiv 96) * 16 ceildiv 3) * s1 ceildiv 8) ceildiv s1) * s0 mod 12"
    ));
    let simpler = simplify(&before, Budget::default()).unwrap();
    assert!(simplify(simpler.expr(), Budget::default()).is_none());
}
