use super::*;
use crate::affine::propose::stays_irreducible;
use crate::prove::Verdict;

/// Each constraint is a premise of its own.
pub fn facts(text: &str) -> Facts {
    Facts {
        premises: constraints(text).into_iter().map(Premise::from).collect(),
        budget: Budget::default(),
    }
}

fn under(premises: &str, text: &str) -> String {
    let simpler = facts(premises).simplify(&expr(text), &[Var::Dim(0), Var::Dim(1)]);
    simpler.map_or("stays".into(), |simpler| {
        format!("{:?} by {:?}", simpler.expr(), simpler.proof().premises())
    })
}

fn proves(premises: &str, goal: &str) -> bool {
    let (facts, goal) = (facts(premises), constraints(goal).remove(0));
    match facts.prove(&goal) {
        Verdict::Proved(_) => true,
        Verdict::Refuted(point) => {
            let holds = |constraint: &Constraint| constraint.holds(&|var| point.value(var));
            assert!(constraints(premises).iter().all(|premise| holds(premise) == Some(true)));
            assert_eq!(holds(&goal), Some(false));
            false
        }
        Verdict::Unknown(reason) => panic!("{reason}"),
    }
}

#[test]
fn bounds_decide_a_quotient() {
    assert_eq!(under("d0 >= 53, d0 <= 71", "d0 mod 42"), "d0 - 42 by [0, 1]");
    assert_eq!(under("d0 >= 0, d1 >= 0, d1 <= 7", "(d0 * 8 + d1) floordiv 8"), "d0 by [1, 2]");
    assert_eq!(under("d1 >= 0, d1 <= 7", "(d0 * 8 + d1) floordiv 32"), "d0 floordiv 4 by [0, 1]");
    assert_eq!(under("d1 >= 0, d1 <= 7", "(d1 + 1) ceildiv 8"), "1 by [0, 1]");
    assert_eq!(
        under("d0 >= 0, d0 <= 2, d1 >= 0, d1 <= 7", "(d0 * 8 + d1) mod 24"),
        "d0 * 8 + d1 by [0, 1, 2, 3]"
    );
    assert_eq!(under("d0 >= 53, d0 <= 84", "d0 mod 42"), "stays");
    assert_eq!(under("d1 >= 0, d1 <= 8", "(d0 * 8 + d1) floordiv 32"), "stays");
}

#[test]
fn a_symbolic_bound_decides_a_symbolic_quotient() {
    let row = "d1 >= 0, d1 <= s0 - 1";
    assert_eq!(under(row, "(d0 * s0 + d1) floordiv s0"), "d0 by [0, 1]");
    assert_eq!(under(row, "(d0 * s0 + d1) mod s0"), "d1 by [0, 1]");
    assert_eq!(facts(row).simplify(&expr("d1 mod s0"), &[]).unwrap().proof().assumptions(), []);
    assert_eq!(under("d1 >= 0, d1 <= s0", "d1 mod s0"), "stays");
}

#[test]
fn a_search_is_spared_only_where_the_premises_leave_room() {
    let is_spared = |premises: &str, text: &str| {
        let facts = facts(premises);
        let premises: Vec<&Premise> = facts.premises.iter().collect();
        let is_spared = stays_irreducible(&expr(text), &premises, &|_| 0);
        assert!(!is_spared || facts.simplify(&expr(text), &[]).is_none());
        is_spared
    };
    let tile = "d0 >= 0, d0 mod 8 == 0, d1 >= 0, d1 <= 7";
    assert!(is_spared(tile, "(d0 + d1) mod 7 + d2"));
    assert!(!is_spared(tile, "(d0 + d1) mod 4"), "a multiple of the divisor");
    assert!(!is_spared(tile, "(d0 + d1) floordiv 16"), "no whole period");
    assert!(!is_spared(tile, "(d1 + d1) mod 3"), "reducible");
    assert!(!is_spared("d2 == 0", "d1 mod 3 + d2"), "a constant");
    assert!(!is_spared("d2 == d1 mod 3", "d1 mod 3"), "equal to another");
    assert!(!is_spared("d1 >= 1, d1 <= 2", "d1 mod 2"), "no start");
}

#[test]
fn strides_count() {
    assert_eq!(under("d0 mod 8 == 0", "d0 mod 4 + d1"), "d1 by [0]");
    assert_eq!(under("(d0 - 3) mod 8 == 0", "d0 mod 4"), "3 by [0]");
    assert_eq!(under("d0 mod s0 == 0", "(d0 + d1) mod s0"), "d1 mod s0 by [0]");
    assert_eq!(under("(d1 - d0) mod 8 == 0, d0 mod 32 == 0", "d1 mod 8"), "0 by [0, 1]");
    let tile = "d0 mod 8 == 0, d1 >= 0, d1 <= 7";
    assert_eq!(under(tile, "(d0 + d1) mod 8"), "d1 by [0, 1, 2]");
    assert_eq!(under(tile, "((d0 + d1) floordiv 8) * 8"), "d0 by [0, 1, 2]");
    assert_eq!(under(tile, "(d0 + d1) floordiv 16"), "d0 floordiv 16 by [0, 1, 2]");
    assert_eq!(under("d0 mod 9 == 0", "d0 mod 8 + d1"), "stays");
}

#[test]
fn a_point_finds_its_tile() {
    let points = "d0 mod 8 == 0, d1 >= d0, d1 <= d0 + 7";
    assert_eq!(under(points, "(d1 floordiv 8) * 8"), "d0 by [0, 1, 2]");
    assert_eq!(under(points, "(d1 - d0) mod 8"), "d1 - d0 by [0, 1, 2]");
    assert_eq!(facts(points).simplify(&expr("(d1 floordiv 8) * 8"), &[]), None);
    assert_eq!(under("d0 mod 8 == 0, d1 >= d0, d1 <= d0 + 8", "(d1 floordiv 8) * 8"), "stays");
}

#[test]
fn contradictory_premises_simplify_nothing() {
    assert!(facts("d0 >= 1, d0 <= 0").refute().is_proved());
    assert_eq!(under("d0 >= 1, d0 <= 0", "d0 mod 4"), "stays");
    assert_eq!(
        facts("d0 >= 1, d0 <= 0").never_winning(Extremum::Min, &[expr("d0"), expr("d1")]),
        []
    );
}

#[test]
fn products_are_reasoned_about() {
    let matrix = "d0 >= 0, d0 <= s1 - 1, d1 >= 0, d1 <= s0 - 1";
    assert!(proves(matrix, "d0 * s0 + d1 <= s0 * s1 - 1"));
    assert!(proves(matrix, "d0 * s0 + d1 >= 0"));
    assert!(!proves(matrix, "d0 * s0 + d1 <= s0 * s1 - 2"));
    assert!(!proves(matrix, "d0 * s0 + d1 <= 40"));
}

#[test]
fn cases_are_split() {
    let mut facts = facts("d0 >= 0");
    facts.premises.push(Premise::any(constraints("d0 <= -1, d1 >= 5")));
    assert_eq!(facts.prove(&constraints("d1 >= 5")[0]).proof().unwrap().premises(), [0, 1]);
    assert!(!facts.prove(&constraints("d1 >= 6")[0]).is_proved());
}

#[test]
fn ranges_have_bounds_and_a_stride() {
    let range =
        |premises, text| facts(premises).range(&expr(text)).describe().map(|p| p.to_string());
    assert_eq!(range("", "(d0 mod 8) * 4").unwrap(), "in `[0, 28]`, a multiple of 4");
    assert_eq!(
        range("d0 >= 0, d0 <= 30, d0 mod 8 == 0", "d0 + 1").unwrap(),
        "in `[1, 25]`, of the form `8k + 1`"
    );
    assert_eq!(range("", "d0 mod s0").unwrap(), "at least `0`");
    assert_eq!(range("d0 >= 8, d0 <= 15", "d0 floordiv 8").unwrap(), "always `1`");
    assert_eq!(range("", "d0 * 4 + d1"), None);
}

#[test]
fn a_result_that_never_wins_can_go() {
    let losers = |premises, results: &[&str]| {
        let results: Vec<Expr> = results.iter().map(|text| expr(text)).collect();
        facts(premises)
            .never_winning(Extremum::Min, &results)
            .iter()
            .map(|loser| loser.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(losers("d0 <= 31, d0 mod 8 == 0", &["8", "32 - d0"]), [1]);
    assert_eq!(losers("d0 <= 32, d0 mod 8 == 0", &["8", "33 - d0"]), [0; 0]);
    assert_eq!(losers("", &["d0", "d0", "d0 + 1"]), [1, 2]);
    assert_eq!(losers("", &["d0", "0", "-d0"]), [1]);
}

#[test]
fn a_set_is_judged_in_its_context() {
    let judge = |premises, set| facts(premises).judge_set(&constraints(set));
    assert!(matches!(judge("d0 <= 7", "d0 >= 8"), SetVerdict::Empty(_)));
    assert!(matches!(judge("d0 >= 8", "d0 >= 8, d0 >= 1"), SetVerdict::AlwaysTrue(_)));
    assert_eq!(judge("d0 <= 8", "d0 >= 8"), SetVerdict::Open(vec![None]));
    let SetVerdict::Open(changes) = judge("d0 >= d1", "d1 >= 5, d0 >= 5") else {
        panic!("it is open")
    };
    let [None, Some(Change::Redundant { proof, others })] = &changes[..] else {
        panic!("{changes:?}")
    };
    assert_eq!((proof.premises(), &others[..]), (&[0][..], &[0][..]));
}

#[test]
fn an_indexing_map_simplifies_within_its_domain() {
    let simplest = |text: &str| parsed(text, Notation::Xla).simplest(text, Budget::default()).0;
    assert_eq!(
        simplest(
            "\"(d0, d1) -> (d0 mod 42, (d1 / 2) / 4),\"\n \"domain: d0 in [53, 71], d1 in [-9, 99]\""
        ),
        "\"(d0, d1) -> (d0 - 42, d1 / 8),\"\n \"domain: d0 in [53, 71], d1 in [-9, 99]\""
    );
    assert_eq!(
        simplest("\"()[s0] -> (max(s0, 5) + 1), domain: s0 in [0, 5]\""),
        "\"()[s0] -> (6), domain: s0 in [0, 5]\""
    );
    let open = "\"()[s0] -> (max(s0, 5), s0 mod 6), domain: s0 in [0, 6]\"";
    assert_eq!(simplest(open), open);
}

#[test]
fn the_same_function_must_be_defined_at_the_same_points() {
    let same = |a: &str, b: &str| {
        let [a, b] = [a, b].map(|text| Map { dims: 3, symbols: 2, results: vec![expr(text)] });
        let is_same = a.same_function(&b, Budget::default()).is_some();
        assert!(!is_same || a.fingerprint() == b.fingerprint());
        is_same
    };
    assert!(same("(d0 floordiv 4) mod 8", "(d0 mod 32) floordiv 4"));
    assert!(!same("(d0 floordiv 4) mod 8", "(d0 mod 36) floordiv 4"));
    assert!(!same("d0", "(d0 * s0) floordiv s0"));
}
