use fastrand::Rng;

use super::Constraint::{AtLeastZero, Zero};
use super::system::Bound;
use super::*;
use crate::prove::Steps;
use crate::prove::{Budget, GaveUp, Verdict};

const REACH: i64 = 4;

fn steps() -> Steps {
    Steps::new("a test", Budget::default(), 1_000_000)
}

fn linear(factors: &[i64], constant: i64) -> Linear {
    Linear::new((0..).zip(factors.iter().map(|&factor| factor.into())), constant.into())
}

fn system(constraints: impl IntoIterator<Item = Constraint>) -> System {
    let mut system = System::default();
    (0..).zip(constraints).for_each(|(tag, constraint)| system.require(constraint, Some(tag)));
    system
}

fn conflict(system: &System) -> Option<Vec<Tag>> {
    match system.refute(&steps()) {
        Verdict::Proved(conflict) => Some(conflict.tags().to_vec()),
        Verdict::Refuted(_) => None,
        Verdict::Unknown(reason) => panic!("{reason}"),
    }
}

fn holds(constraint: &Constraint, point: &Model) -> bool {
    match constraint {
        AtLeastZero(linear) => !point.evaluate(linear).is_negative(),
        Zero(linear) => point.evaluate(linear).is_zero(),
    }
}

fn random_linear(rng: &mut Rng) -> Linear {
    let most = [1, 3, 9, 40][rng.usize(..4)];
    linear(&[(); 3].map(|()| rng.i64(-most..=most)), rng.i64(-2 * most..=2 * most))
}

fn random_cases(rng: &mut Rng) -> Vec<Vec<Constraint>> {
    let case = |rng: &mut Rng| match (rng.u8(..6), random_linear(rng)) {
        (0, linear) => vec![Zero(linear)],
        (1 | 2, linear) => vec![AtLeastZero((-&linear).plus(rng.i64(0..20))), AtLeastZero(linear)],
        (_, linear) => vec![AtLeastZero(linear)],
    };
    (0..1 + rng.usize(..5) / 4).map(|_| case(rng)).collect()
}

fn points_of_the_box() -> Vec<Model> {
    let side = 2 * REACH + 1;
    let point = |index: i64| {
        let mut model = Model::default();
        (0..3).for_each(|axis| model.set(axis, (index / side.pow(axis) % side - REACH).into()));
        model
    };
    (0..side.pow(3)).map(point).collect()
}

#[test]
fn agrees_with_brute_force() {
    let (mut rng, points) = (Rng::with_seed(1), points_of_the_box());
    let mut infeasible = 0;
    for _ in 0..1500 {
        let mut system = System::default();
        for variable in (0..3).map(Linear::variable) {
            system.require(AtLeastZero((-&variable).plus(REACH)), None);
            system.require(AtLeastZero(variable.plus(REACH)), None);
        }
        let premises: Vec<_> = (0..rng.usize(1..6)).map(|_| random_cases(&mut rng)).collect();
        for (tag, cases) in (0..).zip(&premises) {
            match &cases[..] {
                [only] => only.iter().for_each(|c| system.require(c.clone(), Some(tag))),
                _ => system.require_any(cases.clone(), Some(tag)),
            }
        }
        let all: Vec<Tag> = (0..premises.len() as Tag).collect();
        let satisfies = |tags: &[Tag], point: &Model| {
            let case_holds = |case: &Vec<Constraint>| case.iter().all(|c| holds(c, point));
            tags.iter().all(|&tag| premises[tag as usize].iter().any(case_holds))
        };
        let objective = random_linear(&mut rng);
        let least = |tags: &[Tag]| {
            points.iter().filter(|p| satisfies(tags, p)).map(|p| p.evaluate(&objective)).min()
        };
        match system.refute(&steps()) {
            Verdict::Proved(conflict) => {
                infeasible += 1;
                assert_eq!(least(conflict.tags()), None, "{premises:?}");
            }
            Verdict::Refuted(model) => {
                assert!(satisfies(&all, &model), "{premises:?}");
                let bound = system.minimum(&objective, &steps()).expect("the box bounds it");
                assert_eq!(least(&all).as_ref(), Some(&bound.value), "{premises:?}");
                assert_eq!(least(&bound.tags), Some(bound.value), "{premises:?}");
            }
            Verdict::Unknown(reason) => panic!("{reason}: {premises:?}"),
        }
    }
    assert!((200..1300).contains(&infeasible), "{infeasible}");
}

#[test]
fn without_a_box_finds_a_solution_whenever_the_box_holds_one() {
    let (mut rng, points) = (Rng::with_seed(2), points_of_the_box());
    for _ in 0..1000 {
        let all: Vec<_> =
            (0..rng.usize(1..5)).flat_map(|_| random_cases(&mut rng).remove(0)).collect();
        match system(all.clone()).refute(&steps()) {
            Verdict::Proved(_) => assert!(!points.iter().any(|p| all.iter().all(|c| holds(c, p)))),
            Verdict::Refuted(model) => assert!(all.iter().all(|c| holds(c, &model)), "{all:?}"),
            Verdict::Unknown(reason) => panic!("{reason}: {all:?}"),
        }
    }
}

#[test]
fn a_thin_strip_holds_no_integer() {
    let strip = |top| {
        let (a, b) = (linear(&[11, 13], -27), linear(&[7, -9], 10));
        system([(-&a).plus(top), a, (-&b).plus(14), b].map(AtLeastZero))
    };
    assert_eq!(conflict(&strip(18)), Some(vec![0, 1, 2, 3]));
    assert_eq!(conflict(&strip(21)), None);
}

#[test]
fn a_conflict_names_only_what_it_used() {
    let chain = [linear(&[1, -1], -1), linear(&[0, 0, 1], 5), linear(&[-1, 1], 0)];
    assert_eq!(conflict(&system(chain.map(AtLeastZero))), Some(vec![0, 2]));
}

#[test]
fn a_conflict_names_constraints_past_the_first_word_of_a_set() {
    let bounded = |tag: Tag| match tag {
        3 => Linear::variable(1) - Linear::variable(0),
        70 => Linear::variable(2) - Linear::variable(1),
        140 => (Linear::variable(0) - Linear::variable(2)).plus(-1),
        _ => Linear::variable(tag + 3),
    };
    assert_eq!(conflict(&system((0..150).map(bounded).map(AtLeastZero))), Some(vec![3, 70, 140]));
}

#[test]
fn coefficients_past_128_bits_are_exact() {
    // `factor * x` wraps to 0 for some x in (0, 2^128) only if the factor is even.
    let wraps_to_zero = |factor: i64| {
        let modulus = Int::power_of_two(128);
        system([
            Zero(Linear::new([(0, factor.into()), (1, -&modulus)], Int::ZERO)),
            AtLeastZero(linear(&[1], -1)),
            AtLeastZero(linear(&[-1], -1).plus(modulus)),
        ])
    };
    assert_eq!(conflict(&wraps_to_zero(12345)), Some(vec![0, 1, 2]));
    let least = wraps_to_zero(12346).minimum(&Linear::variable(0), &steps());
    assert_eq!(least.map(|bound| bound.value), Some(Int::power_of_two(127)));
}

#[test]
fn an_unbounded_objective_has_no_bound() {
    let half_line = system([AtLeastZero(linear(&[3], -4))]);
    let x = Linear::variable(0);
    assert_eq!(half_line.minimum(&x, &steps()), Some(Bound { value: 2.into(), tags: vec![0] }));
    let Verdict::Refuted(model) = half_line.refute(&steps()) else { panic!("no solution") };
    assert_eq!(half_line.maximum_from(&model, &x, &steps()), None);
}

#[test]
fn a_dense_system_runs_out_of_steps() {
    let mut rng = Rng::with_seed(3);
    let rows = (0..60).map(|_| AtLeastZero(linear(&[(); 12].map(|()| rng.i64(-50..50)), 7)));
    assert_eq!(system(rows).refute(&steps()), Verdict::Unknown(GaveUp::OutOfBudget));
}

#[test]
fn arithmetic_crosses_the_word_boundary() {
    let edges = [i64::MIN, i64::MIN + 1, -7, -2, -1, 1, 2, 7, i64::MAX].map(i128::from);
    for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
        let (x, y) = (Int::from(a), Int::from(b));
        assert_eq!([&x + &y, &x - &y, &x * &y], [a + b, a - b, a * b].map(Int::from));
        assert_eq!(x.floor_div(&y), (a * b.signum()).div_euclid(b.abs()).into());
        assert_eq!((&x * &y).gcd(&y), b.abs().into());
    }
}
