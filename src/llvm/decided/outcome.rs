//! Decides one compare: by the facts at its place, then by ranges, by induction and by recurrences.

use super::induction::Invariants;
use crate::llvm::facts::{Facts, Lane, Lowering, Premise, Proved, Purpose};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{Decision, Term};

/// The instructions of a compare's cone that are looked into.
const CONE: usize = 24;

pub enum Outcome {
    /// It may have either result, as far as is known.
    Open,
    Decided(Box<Decided>),
    /// The facts at its place contradict each other.
    Unreachable(Box<Proved>),
    Poison,
}

pub struct Decided {
    pub result: bool,
    pub proved: Proved,
    /// The values in the proof with their terms, each after its operands.
    pub values: Vec<(ValueId, Term)>,
}

impl Outcome {
    pub fn result(&self) -> Option<bool> {
        if let Self::Decided(decided) = self { Some(decided.result) } else { None }
    }
}

pub fn decide(
    facts: &Facts<'_>,
    invariants: &mut Invariants,
    compare: ValueId,
    implied: impl FnOnce() -> Option<(bool, Proved)>,
) -> Outcome {
    let function = facts.view.function;
    if !facts.is_live(function[compare].block) {
        return Outcome::Open;
    }
    let mut question = facts.at(compare, Purpose::Decide);
    question.open(compare, CONE, |_| true);
    let Some(lanes) = question.lanes(compare) else { return Outcome::Open };
    let terms: Option<Vec<_>> = lanes.iter().map(|&lane| question.term(compare, lane)).collect();
    let Some(terms) = terms else { return Outcome::Open };
    ask(&mut question, &terms)
        .or_else(|| by_ranges(facts, compare))
        .or_else(|| {
            invariants.strengthen(&mut question, compare).then(|| ask(&mut question, &terms))?
        })
        .or_else(|| {
            let (result, proved) = function.ty(compare).vector().is_none().then(implied)??;
            Some(if proved.proof.has_contradictory_facts() {
                Outcome::Unreachable(Box::new(proved))
            } else {
                Outcome::Decided(Box::new(Decided { result, proved, values: Vec::new() }))
            })
        })
        .unwrap_or(Outcome::Open)
}

/// Propagation sees further than one question. Its ranges of the two operands become the premises.
fn by_ranges(facts: &Facts<'_>, compare: ValueId) -> Option<Outcome> {
    facts.result(compare)?;
    let mut question = facts.at(compare, Purpose::Decide);
    question.open(compare, 1, |_| true);
    let term = question.term(compare, Lane::Any)?;
    for (&operand, side) in facts.view.function.operands(compare).iter().zip(term.args()) {
        question.assume_within(operand, side, &facts.bounds(operand, compare)?);
    }
    ask(&mut question, &[term])
}

/// `None` unless all lanes have one result.
fn ask(question: &mut Lowering<'_, '_>, lanes: &[Term]) -> Option<Outcome> {
    let (facts, premises) = (question.facts, question.premises());
    let all_give = |result: bool| {
        let gives = |lane: &Term| if result { lane.clone() } else { lane.not() };
        match lanes {
            [lane] => gives(lane),
            _ => Term::all_of(lanes.iter().map(|lane| Premise::true_or_poison(&gives(lane)))),
        }
    };
    let (result, proof) = match (facts.decide(&premises, &lanes[0]), lanes) {
        (Decision::Always(result, proof), [_]) => (result, proof),
        (Decision::Always(..), _) => [true, false]
            .into_iter()
            .find_map(|it| Some((it, facts.prove(&premises, &all_give(it))?)))?,
        _ => return None,
    };
    if facts.prove(&premises, &all_give(!result)).is_none() {
        let values = question.lowered().map(|(value, _, term)| (value, term.clone())).collect();
        return Some(Outcome::Decided(Box::new(Decided {
            result,
            proved: Proved { proof, premises },
            values,
        })));
    }
    // It has both results, so it never has any.
    Some(match facts.prove(&premises, &Term::bool(false)) {
        Some(proof) => Outcome::Unreachable(Box::new(Proved { proof, premises })),
        None => Outcome::Poison,
    })
}
