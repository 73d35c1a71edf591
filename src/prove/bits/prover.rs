//! Refinement, as the unsatisfiability of a few goals.
//!
//! The target fails to refine the source on an input where the facts hold, the source is a number,
//! and the target is either no number or another one. [`failures`] splits that condition into goals
//! that together cover it, so the claim is proved once each goal is shown never to hold.
//!
//! A proof is as sound as the tactic that gave it, and nothing checks it again. A counterexample does
//! not depend on any tactic, since it is evaluated on the original terms before it is returned.

use std::sync::Arc;

use super::graph::{Graph, Id};
use super::portfolio::{self, Portfolio};
use super::range::Ranges;
use super::semantics::Algebra;
use super::{Bounds, Input, Pred, Proof, Samples, Term};
use crate::prove::{Budget, GaveUp, Verdict};

/// Rounds of steering samples before any solver is asked.
const FIRST_ROUNDS: u32 = 2;

/// A counterexample is an input that the evaluator has confirmed.
pub type Answer = Verdict<Proof, Input>;

/// What a condition can be, where it is defined and not poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Always(bool, Proof),
    Varies { when_true: Input, when_false: Input },
    Unknown(GaveUp),
}

/// Answers questions about the inputs on which every fact is defined, not poison and true.
/// Making one costs next to nothing.
pub struct Prover {
    facts: Arc<[Term]>,
    budget: Budget,
}

impl Prover {
    pub fn new(facts: &[Term], budget: Budget) -> Self {
        Self { facts: facts.into(), budget }
    }

    /// Wherever `source` is defined and not poison, is `target` so too, and equal to it?
    pub fn refines(&self, source: &Term, target: &Term) -> Answer {
        let mut samples = Samples::drawn(&self.facts, &[source, target]);
        match samples.refute(source, target) {
            Some(input) => Verdict::Refuted(input),
            None => self.prove(source, target, &mut samples, FIRST_ROUNDS),
        }
    }

    /// Is `condition` never true? The counterexample is an input on which it is defined, not poison
    /// and true, so this also finds such an input.
    pub fn never(&self, condition: &Term) -> Answer {
        self.refines(condition, &Term::bool(false))
    }

    /// Whether a constant refines `condition`.
    pub fn decide(&self, condition: &Term) -> Decision {
        let mut samples = Samples::drawn(&self.facts, &[condition]);
        let mut inputs = [None, None];
        for rounds in [0, FIRST_ROUNDS] {
            for (input, outcome) in
                inputs.iter_mut().zip([false, true]).filter(|(input, _)| input.is_none())
            {
                let points = samples.pursue(&[(condition, Some(outcome))], rounds);
                *input = samples.simplest(points);
            }
        }
        let mut gave_up = GaveUp::OutOfBudget;
        for (input, outcome) in
            inputs.iter_mut().zip([false, true]).rev().filter(|(input, _)| input.is_none())
        {
            match self.prove(condition, &Term::bool(!outcome), &mut samples, 0) {
                Verdict::Proved(proof) => return Decision::Always(!outcome, proof),
                Verdict::Refuted(found) => *input = Some(found),
                Verdict::Unknown(why) => gave_up = why,
            }
        }
        match inputs {
            [Some(when_false), Some(when_true)] => Decision::Varies { when_true, when_false },
            _ => Decision::Unknown(gave_up),
        }
    }

    /// Cheap bounds on `term` where it is defined and not poison. `None` if it never is.
    pub fn bounds(&self, term: &Term) -> Option<Bounds> {
        let mut graph = Graph::new();
        let (facts, meaning) = (graph.lower_facts(&self.facts), graph.lower(term));
        let is_value = meaning.is_value(&mut graph);
        let goal = graph.and(&facts, &is_value);
        Ranges::assuming(&graph, goal, &[meaning.bits]).map(|ranges| ranges[meaning.bits])
    }

    /// Decides whether `target` refines `source`, once a glance at the samples has not. If ranges do
    /// not either, the samples are steered for so many `rounds` before anything dearer.
    fn prove(&self, source: &Term, target: &Term, samples: &mut Samples, rounds: u32) -> Answer {
        let mut graph = Graph::new();
        let goals = failures(&mut graph, &self.facts, source, target);
        let open: Vec<Ranges> =
            goals.into_iter().filter_map(|goal| portfolio::narrow(&mut graph, goal)).collect();
        let confirms = |input: &Input| {
            let expected = input.evaluate(source);
            expected.int().is_some()
                && input.evaluate(target) != expected
                && self.facts.iter().all(|fact| input.evaluate(fact).holds())
        };
        let hunt = &mut |rounds| hunt(samples, source, target, rounds);
        if !open.is_empty()
            && let Some(input) = hunt(rounds).filter(confirms)
        {
            return Verdict::Refuted(input);
        }
        let mut portfolio =
            Portfolio { graph: &mut graph, budget: self.budget, confirms: &confirms, hunt };
        for ranges in &open {
            let schedule = portfolio::schedule(portfolio.graph, ranges);
            match portfolio.run(ranges, schedule) {
                Verdict::Proved(()) => {}
                Verdict::Refuted(input) => return Verdict::Refuted(input),
                Verdict::Unknown(why) => return Verdict::Unknown(why),
            }
        }
        let (source, target) = (source.clone(), target.clone());
        Verdict::Proved(Proof { facts: self.facts.clone(), source, target, budget: self.budget })
    }
}

/// The ways in which `target` can fail to refine `source`. Apart, each tells the ranges more.
pub(super) fn failures(graph: &mut Graph, facts: &[Term], source: &Term, target: &Term) -> Vec<Id> {
    assert_eq!(source.width(), target.width(), "only terms of one width refine each other");
    let facts = graph.lower_facts(facts);
    let (source, target) = (graph.lower(source), graph.lower(target));
    let [is_asked, is_answered] = [source, target].map(|meaning| meaning.is_value(graph));
    let is_asked = graph.and(&facts, &is_asked);
    let differ = graph.compare(Pred::Ne, &source.bits, &target.bits);
    let differ = graph.and(&is_answered, &differ);
    let mut ways = vec![differ, graph.not(&is_answered)];
    if graph[source.bits].width == 1
        && [source, target].iter().all(|side| graph.as_constant(side.bits).is_none())
    {
        let is_false = graph.not(&source.bits);
        ways.splice(..1, [source.bits, is_false].map(|outcome| graph.and(&differ, &outcome)));
    }
    ways.iter().map(|way| graph.and(&is_asked, way)).filter(|&goal| goal != Id::FALSE).collect()
}

/// Steers samples towards a counterexample.
fn hunt(samples: &mut Samples, source: &Term, target: &Term, rounds: u32) -> Option<Input> {
    let outcomes: &[_] = if source.width() == 1 { &[Some(true), Some(false)] } else { &[None] };
    outcomes.iter().find_map(|&outcome| {
        let wishes = [(source, outcome), (target, outcome.map(|outcome| !outcome))];
        let is_futile = |&(term, outcome): &(&Term, Option<bool>)| {
            term.as_constant()
                .zip(outcome)
                .is_some_and(|(value, outcome)| value.is_one() != outcome)
        };
        if wishes.iter().any(is_futile) {
            return None;
        }
        samples.pursue(&wishes, rounds);
        samples.refute(source, target)
    })
}
