use fastrand::Rng;

use super::random::{VARS, disguise, expression, point, size};
use super::*;
use crate::affine::polynomial::Poly;
use crate::affine::proof::{Guide, Prover, Theory};
use crate::prove::Verdict;

fn assert_refines(rng: &mut Rng, before: &Expr, after: &Expr) {
    for _ in 0..60 {
        let point = point(rng);
        if let Some(value) = before.evaluate(&point) {
            assert_eq!(after.evaluate(&point), Some(value), "{before:?} became {after:?}");
        }
    }
}

#[test]
fn a_result_is_equal_cheaper_readable_and_final() {
    let (mut rng, mut simplified) = (Rng::with_seed(1), 0);
    for round in 0..2500 {
        let before = expression(&mut rng, 2 + round % 9);
        let Some(simpler) = simplify(&before, Budget::default()) else { continue };
        let after = simpler.expr();
        simplified += 1;
        assert_refines(&mut rng, &before, after);
        assert!(after.cost() < before.cost(), "{before:?} became {after:?}");
        let reread = expr(&format!("{after:?}"));
        assert_refines(&mut rng, after, &reread);
        assert_eq!(reread.cost(), after.cost(), "{after:?}");
        assert_eq!(simplify(&reread, Budget::default()), None, "{before:?} became {after:?}");
    }
    assert!(simplified > 600, "{simplified}");
}

#[test]
fn a_disguise_is_seen_through() {
    let mut rng = Rng::with_seed(2);
    let is_missed = |round: &usize| {
        let simple = expression(&mut rng, 1 + round % 4);
        let hidden = (0..=round % 2).fold(simple.clone(), |expr, _| disguise(&mut rng, &expr));
        let found = simplify(&hidden, Budget::default()).map_or(hidden.cost(), |s| s.expr().cost());
        found > simple.cost()
    };
    let missed = (0..1000).filter(is_missed).count();
    assert!(missed <= 10, "{missed}");
}

fn premise(rng: &mut Rng) -> Premise {
    let [var, other] = [(); 2].map(|()| Expr::from(VARS[rng.usize(..4)]));
    let low = if rng.bool() { other.clone() } else { rng.i64(-3..4).into() };
    let stride = if rng.u8(..5) == 0 { Expr::symbol(0) } else { size(rng).into() };
    match rng.u8(..6) {
        0 => Constraint::equal(Expr::binary(Op::Mod, var - low, stride), 0).into(),
        1 => Premise::any([Constraint::at_least(var, 2), Constraint::equal(other, low)]),
        2 => Constraint::at_least(expression(rng, 2), 0).into(),
        _ => Premise::all([
            Constraint::at_least(var.clone(), low.clone()),
            Constraint::at_least(low + stride - 1, var),
        ]),
    }
}

#[test]
fn answers_hold_wherever_the_premises_that_they_name_hold() {
    let (mut rng, mut checks) = (Rng::with_seed(3), 0);
    for round in 0..700 {
        let premises: Vec<Premise> = (0..1 + round % 3).map(|_| premise(&mut rng)).collect();
        let facts = Facts { premises, budget: Budget::default() };
        let subject = expression(&mut rng, 1 + round % 5);
        let goal = Constraint::at_least(subject.clone(), rng.i64(-2..3));
        let (simpler, range, verdict) =
            (facts.simplify(&subject, &VARS), facts.range(&subject), facts.prove(&goal));
        let hold = |indices: &[usize], value: &dyn Fn(Var) -> _| {
            indices.iter().map(|&index| &facts.premises[index]).all(|premise| {
                premise.constraints().all(|constraint| constraint.holds(&value).is_some())
                    && premise
                        .cases
                        .iter()
                        .any(|case| case.iter().all(|c| c.holds(&value) == Some(true)))
            })
        };
        if let Verdict::Refuted(witness) = &verdict {
            let all: Vec<usize> = (0..facts.premises.len()).collect();
            assert!(hold(&all, &|var| witness.value(var)), "{facts:?}");
            assert_eq!(goal.holds(&|var| witness.value(var)), Some(false), "{facts:?} {goal:?}");
        }
        for _ in 0..150 {
            let point = point(&mut rng);
            let Some(value) = subject.evaluate(&point) else { continue };
            if let Some(simpler) = simpler.as_ref().filter(|s| hold(s.proof().premises(), &point)) {
                checks += simpler.proof().premises().len();
                assert_eq!(
                    simpler.expr().evaluate(&point).as_ref(),
                    Some(&value),
                    "{facts:?} {subject:?}"
                );
            }
            if matches!(&verdict, Verdict::Proved(proof) if hold(proof.premises(), &point)) {
                assert_eq!(goal.holds(&point), Some(true), "{facts:?} {goal:?}");
            }
            let is_within = range.low.iter().all(|low| *low <= value)
                && range.high.iter().all(|high| *high >= value)
                && (&value - &range.offset).is_multiple_of(&range.stride);
            assert!(is_within || !hold(&range.premises, &point), "{facts:?} {subject:?} {range:?}");
        }
    }
    assert!(checks > 300, "{checks}");
}

/// Suggests that every quotient is 0.
#[derive(Default)]
struct Liar;

impl Guide for Liar {
    fn suggest(&mut self, _: &mut Theory, _: &Poly, _: &Poly) -> Option<Poly> {
        Some(Poly::default())
    }

    fn lemma_candidates(&self, _: &Theory, _: &Poly, _: &Poly) -> Vec<[Poly; 3]> {
        vec![[Poly::atom(0), Poly::constant(4), Poly::default()]]
    }

    fn reconsider(&mut self) {}
}

#[test]
fn the_prover_does_not_believe_its_guide() {
    let is_proved = |before, after| {
        let (before, after) = (expr(before), expr(after));
        let mut prover = Prover::<Liar>::new(&[], [&before], Budget::default()).unwrap();
        prover.prove_equal(&before, &after).is_some()
    };
    assert!(is_proved("(d0 floordiv 4) floordiv 8", "d0 floordiv 32"));
    assert!(!is_proved("d0 floordiv 4", "0"));
    assert!(!is_proved("(d0 - d0 mod s0) floordiv s0", "0"));
    assert!(!is_proved(
        "((d0 * s0) floordiv 2 + (d1 * s0) floordiv 2) floordiv s0",
        "d0 floordiv 2 + d1 floordiv 2"
    ));
    assert!(!is_proved("0", "0 floordiv s0"));
}
