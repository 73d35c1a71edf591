//! The whole prover, and each tactic alone, against exhaustive evaluation.

use super::random::{Terms, on_every_input};
use crate::prove::bits::graph::Graph;
use crate::prove::bits::portfolio::{self, Portfolio, Tactic};
use crate::prove::bits::prover::failures;
use crate::prove::bits::range::Ranges;
use crate::prove::bits::{BinOp, Column, Decision, Flags, Input, Pred, Prover, Samples, Term};
use crate::prove::{Budget, Verdict};

/// More with `FOLDLENS_SEEDS=100000`, for a longer hunt.
fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("FOLDLENS_SEEDS").map_or(default, |count| count.parse().unwrap())
}

#[derive(Debug)]
struct Question {
    facts: Vec<Term>,
    source: Term,
    target: Term,
}

impl Question {
    /// Facts are added until few counterexamples are left or none: a wrong lemma shows only there.
    fn random(seed: u64) -> Self {
        let (width, variables) =
            [(1, 3), (2, 3), (3, 2), (3, 3), (4, 2), (4, 2), (5, 2), (7, 1)][seed as usize % 8];
        let mut terms = Terms::new(seed, width, variables);
        let (source, target) = match terms.rng.u8(..3) {
            0 => (terms.word(width, 2), terms.word(width, 1)),
            1 => (terms.condition(2), terms.condition(1)),
            _ => (terms.condition(2), Term::bool(terms.rng.bool())),
        };
        let mut question = Self { facts: Vec::new(), source, target };
        let mut left = question.counterexamples();
        for tries in 0..8 {
            if left > 2 && question.facts.len() < 3 {
                question.facts.push(terms.condition(tries % 2));
                match question.counterexamples() {
                    fewer if 2 * fewer <= left && (fewer > 0 || tries > 2) => left = fewer,
                    _ => drop(question.facts.pop()),
                }
            }
        }
        question
    }

    fn on_valid_inputs(&self, mut visit: impl FnMut(u64, &Column, &Column)) {
        let terms: Vec<&Term> =
            [&self.source, &self.target].into_iter().chain(&self.facts).collect();
        on_every_input(&terms, |columns| {
            let valid = columns[2..].iter().fold(u64::MAX, |valid, fact| valid & fact.gives(true));
            visit(valid, &columns[0], &columns[1]);
        });
    }

    fn counterexamples(&self) -> u32 {
        let mut count = 0;
        self.on_valid_inputs(|valid, source, target| {
            count += (valid & source.differs(target)).count_ones()
        });
        count
    }

    fn fails_on(&self, input: &Input) -> bool {
        let expected = input.evaluate(&self.source);
        self.facts.iter().all(|fact| input.evaluate(fact).holds())
            && expected.int().is_some()
            && input.evaluate(&self.target) != expected
    }

    /// Whether it holds by one tactic, if that decides it. `weakly` withholds most of what ranges know.
    fn by_tactic(&self, tactic: Tactic, weakly: bool) -> Option<bool> {
        let mut graph = Graph::new();
        let mut holds = Some(true);
        for goal in failures(&mut graph, &self.facts, &self.source, &self.target) {
            let ranges = if weakly {
                Ranges::unpropagated(&graph, goal, &[])
            } else {
                portfolio::narrow(&mut graph, goal)
            };
            let Some(ranges) = ranges else { continue };
            let (budget, confirms) = (Budget::default(), &|input: &Input| self.fails_on(input));
            let mut portfolio =
                Portfolio { graph: &mut graph, budget, confirms, hunt: &mut |_| None };
            match portfolio.run(&ranges, &[tactic]) {
                Verdict::Proved(()) => {}
                Verdict::Refuted(_) => return Some(false),
                Verdict::Unknown(_) => holds = None,
            }
        }
        holds
    }
}

#[test]
fn each_tactic_agrees_with_exhaustive_evaluation() {
    let (mut true_ones, mut by_linear) = (0, 0);
    for seed in seeds(1200) {
        let question = Question::random(seed);
        let holds = question.counterexamples() == 0;
        true_ones += u64::from(holds);
        for weakly in [false, true] {
            for tactic in [Tactic::Exhaust(1 << 20), Tactic::Diagram(1 << 20), Tactic::Sat(1 << 20)]
            {
                assert_eq!(
                    question.by_tactic(tactic, weakly),
                    Some(holds),
                    "{tactic:?} on {seed}: {question:?}"
                );
            }
            assert_ne!(
                question.by_tactic(Tactic::SplitOnAmount(8), weakly),
                Some(!holds),
                "cases on {seed}: {question:?}"
            );
            let answer = question.by_tactic(Tactic::Linear(20_000), weakly);
            assert_ne!(answer, Some(!holds), "linear on {seed}: {question:?}");
            by_linear += u64::from(weakly && answer == Some(true));
        }
    }
    assert!(true_ones * 4 > seeds(1200).end, "only {true_ones} questions are true");
    assert!(
        by_linear * 3 > true_ones * 2,
        "linear reasoning proves only {by_linear} of {true_ones}"
    );
}

#[test]
fn the_prover_decides_every_narrow_question_rightly() {
    for seed in seeds(1000).map(|seed| seed + (1 << 32)) {
        let question = Question::random(seed);
        let Question { facts, source, target } = &question;
        let prover = Prover::new(facts, Budget::default());
        match prover.refines(source, target) {
            Verdict::Proved(proof) => {
                let facts =
                    proof.needed_facts().iter().map(|&index| facts[index].clone()).collect();
                let fewer = Question { facts, source: source.clone(), target: target.clone() };
                assert_eq!(fewer.counterexamples(), 0, "{seed}: {question:?}");
            }
            Verdict::Refuted(input) => assert!(question.fails_on(&input), "{seed}: {question:?}"),
            Verdict::Unknown(_) => panic!("{seed}: {question:?}"),
        }
        let fails = |target, input| {
            Question { facts: facts.clone(), source: source.clone(), target }.fails_on(input)
        };
        match (source.width() == 1).then(|| prover.decide(source)) {
            Some(Decision::Always(outcome, _)) => question.on_valid_inputs(|valid, source, _| {
                assert_eq!(valid & source.gives(!outcome), 0, "{seed}: {question:?}");
            }),
            Some(Decision::Varies { when_true, when_false }) => {
                assert!(
                    fails(Term::bool(false), &when_true) && fails(Term::bool(true), &when_false)
                );
            }
            Some(Decision::Unknown(_)) => panic!("{seed}: {question:?}"),
            None => {}
        }
        let bounds = prover.bounds(source);
        question.on_valid_inputs(|valid, source, _| {
            for point in (0..64).filter(|point| (valid & source.values()) >> point & 1 == 1) {
                assert!(
                    bounds.is_some_and(|bounds| bounds.contains(source.bits(point))),
                    "{seed}: {question:?}"
                );
            }
        });
    }
}

/// No exhaustion is possible here, so each question is built around a known counterexample.
#[test]
fn no_tactic_proves_a_wide_question_that_has_a_counterexample() {
    let mut asked = 0;
    for seed in seeds(200) {
        let width = [16, 33, 64, 65, 128][seed as usize % 5];
        let mut terms = Terms::new(seed, width, 2);
        let conditions: Vec<Term> = (0..4).map(|index| terms.condition(1 + index % 2)).collect();
        let input = Samples::new(&[], &Vec::from_iter(&conditions)).input(terms.rng.usize(..64));
        let as_it_is =
            |c: &Term| Some(if input.evaluate(c).int()?.is_one() { c.clone() } else { c.not() });
        let mut facts: Vec<Term> = conditions.iter().filter_map(as_it_is).collect();
        // Pinning a variable leaves few counterexamples beside the known one.
        facts.extend(input.iter().take(seed as usize % 2).filter_map(|(var, value)| {
            let distance =
                Term::variable(var).binary(BinOp::Sub, Flags::NONE, &Term::constant(value?));
            Some(distance.compare(Pred::Ule, &Term::int(width, 2)))
        }));
        let Some(source) = facts.pop() else { continue };
        let question = Question { facts, source, target: Term::bool(false) };
        asked += 1;
        for (tactic, weakly) in [
            (Tactic::Linear(5000), true),
            (Tactic::Linear(5000), false),
            (Tactic::Diagram(2000), false),
        ] {
            assert_ne!(
                question.by_tactic(tactic, weakly),
                Some(true),
                "{tactic:?} on {seed}: {question:?}"
            );
        }
    }
    assert!(asked * 2 > seeds(200).end);
}
