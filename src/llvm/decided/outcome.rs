//! Decides one compare: by the facts at its place, then by ranges, by induction and by recurrences.

use smallvec::{SmallVec, smallvec};

use super::induction::Invariants;
use crate::llvm::facts::{Facts, Lane, Lowering, Premise, Proved, Purpose};
use crate::llvm::ir::ValueId;
use crate::llvm::scev::Implied;
use crate::prove::bits::{BinOp, Decision, Int, Op, Term, post_order};
use crate::report::Reason;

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
    /// The reasons, if they came with the result.
    pub told: Option<Vec<Reason>>,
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
    implied: impl FnOnce() -> Option<Implied>,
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
    ask(&mut question, compare, &terms)
        .or_else(|| by_ranges(facts, compare))
        .or_else(|| {
            invariants
                .strengthen(&mut question, compare)
                .then(|| ask(&mut question, compare, &terms))?
        })
        .or_else(|| {
            let Implied { result, proof, reasons } =
                function.ty(compare).vector().is_none().then(implied)??;
            let (proved, values) = (Proved { proof, premises: Vec::new() }, Vec::new());
            Some(Outcome::Decided(Box::new(Decided {
                result,
                proved,
                values,
                told: Some(reasons),
            })))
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
    ask(&mut question, compare, &[term])
}

/// `None` unless all lanes have one result.
fn ask(question: &mut Lowering<'_, '_>, compare: ValueId, lanes: &[Term]) -> Option<Outcome> {
    let (facts, premises) = (question.facts, question.premises());
    if lanes.iter().any(|lane| has_free_side(lane, &premises)) && facts.result(compare).is_none() {
        return None;
    }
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
            told: None,
        })));
    }
    // It has both results, so it never has any.
    Some(match facts.prove(&premises, &Term::bool(false)) {
        Some(proof) => Outcome::Unreachable(Box::new(Proved { proof, premises })),
        None => Outcome::Poison,
    })
}

/// Whether one side of a compare can be any number, whatever all else is. Nothing is then to be
/// proved, unless the other side of an order is the least or the greatest number.
fn has_free_side(compare: &Term, premises: &[Premise]) -> bool {
    let Op::Compare(pred) = compare.op() else { return false };
    let terms = post_order(premises.iter().map(|premise| &premise.term).chain([compare]));
    let is_used_once =
        |term: &Term| terms.iter().flat_map(|it| it.args()).filter(|&arg| arg == term).count() == 1;
    let is_free = |side: &Term| {
        let mut pending: SmallVec<[&Term; 4]> = smallvec![side];
        while let Some(term) = pending.pop() {
            match term.op() {
                _ if !term.flags().is_empty() || !is_used_once(term) => {}
                Op::Var(_) => return true,
                Op::Binary(BinOp::Mul)
                    if term.args()[1].as_constant().is_some_and(|it| it.bit(0)) =>
                {
                    pending.push(&term.args()[0]);
                }
                Op::Trunc | Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Xor) => {
                    pending.extend(term.args())
                }
                _ => {}
            }
        }
        false
    };
    // In a large question, only propagation looks for such an end.
    let is_large = terms.len() > 16;
    let is_inner = |side: &Term| {
        let is_end = |number: Int, sign| {
            [Int::least, Int::greatest].iter().any(|end| end(number.width(), sign) == number)
        };
        pred.sign().is_none_or(|sign| {
            side.as_constant().map_or_else(|| is_large || is_free(side), |it| !is_end(it, sign))
        })
    };
    let [left, right] = compare.args() else { return false };
    let is_asked_only = premises.iter().all(|premise| premise.term != *compare)
        && !terms.iter().any(|term| term.args().contains(compare));
    compare.flags().is_empty()
        && is_asked_only
        && (is_free(left) && is_inner(right) || is_free(right) && is_inner(left))
}
