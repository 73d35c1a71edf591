//! Decides one compare: by the facts at its place, then by ranges, by induction, by recurrences,
//! and by invariants that hold together.

use smallvec::{SmallVec, smallvec};

use super::induction::{Induction, Invariants};
use super::invariants::{Effort, Houdini};
use super::roles;
use super::samples::Samples;
use crate::llvm::checker::{self, Hints, Proved};
use crate::llvm::facts::{
    Conclusion, Facts, Lane, OperandRanges, Premise, Purpose, Question, Reach, Why,
};
use crate::llvm::ir::{Constant, Function, Opcode, ValueId};
use crate::llvm::rewrite::Rewrite;
use crate::llvm::scev::{self, Evolution};
use crate::prove::bits::{BinOp, Int, Op, Proof, Term, post_order};
use crate::query::Condition;
use crate::report::Reason;

/// The instructions of a compare's cone that are looked into.
const CONE: usize = 24;

pub enum Outcome {
    /// No result is proved.
    Open,
    Decided(Box<Decided>),
    /// The facts at its place contradict each other.
    Unreachable(Box<Conclusion>),
    Poison,
    /// It would have this result, if the supposition of the facts held.
    WouldBe(bool),
}

/// What the dearer tactics have found out, under one set of facts.
#[derive(Default)]
pub struct Tactics<'s> {
    samples: Option<&'s Samples>,
    induction: Induction,
    houdini: Houdini,
}

impl<'s> Tactics<'s> {
    pub fn guided_by(samples: Option<&'s Samples>) -> Self {
        Self { samples, ..Self::default() }
    }
}

pub struct Decided {
    pub result: bool,
    /// Replaces the compare by its result.
    pub rewrite: Proved<Rewrite>,
    pub conclusion: Conclusion,
    /// The values in the proof with their terms, each after its operands.
    pub values: Vec<(ValueId, Term)>,
    /// The reasons, if scalar evolution gave premises and so has to tell them.
    pub loop_reasons: Option<Vec<Reason>>,
}

impl Outcome {
    pub fn result(&self) -> Option<bool> {
        if let Self::Decided(decided) = self { Some(decided.result) } else { None }
    }
}

pub fn value_of(function: &Function, compare: ValueId, result: bool) -> Constant {
    Constant::int(function.ty(compare), result.into())
}

/// `evolution` is given if recurrences are to be tried. It rests on the same facts.
pub fn decide(
    facts: &Facts<'_>,
    tactics: &mut Tactics<'_>,
    evolution: Option<&Evolution<'_>>,
    compare: ValueId,
) -> Option<Outcome> {
    if !facts.is_live(facts.view.function[compare].block) {
        return None;
    }
    let mut question = Question::new(facts.at(compare, Purpose::Decide));
    let lowering = &mut question.lowering;
    lowering.open(compare, CONE, |_| true);
    let lanes = lowering.lanes(compare)?.into_iter().map(|lane| lowering.term(compare, lane));
    let lanes: Vec<Term> = lanes.collect::<Option<_>>()?;
    question.gather(Reach::Transitive, &mut []);
    ask(&mut question, &lanes)
        .or_else(|| by_ranges(facts, compare))
        .or_else(|| {
            let mut invariants = tactics.induction.invariants(&question.lowering)?;
            question.gather(Reach::Transitive, &mut [&mut invariants]);
            ask(&mut question, &lanes)
        })
        .or_else(|| by_recurrences(facts, evolution?, compare))
        .or_else(|| by_joint_invariants(tactics, question, &lanes))
}

/// The search is dear, so it is made only for what looks like a check.
fn by_joint_invariants(
    Tactics { samples, houdini, .. }: &mut Tactics<'_>,
    mut question: Question<'_, '_>,
    lanes: &[Term],
) -> Option<Outcome> {
    let (facts, compare) = (question.lowering.facts, question.lowering.place());
    let is_promising = samples.is_none_or(|samples| samples.is_steady(compare));
    let (results, effort) = match roles::check(facts.view, compare) {
        Some(check) => (&[check.passing][..], Effort::Thorough),
        None if roles::leaves_loop_early(facts.view, compare) && is_promising => {
            (&[true, false][..], Effort::Brief)
        }
        None => return None,
    };
    if reads_in_its_loop(&question) {
        return None;
    }
    let invariants =
        Some(houdini.invariants(&question.lowering, effort)).filter(|it| !it.is_empty())?;
    question.gather(Reach::Thorough, &mut [&mut Invariants(invariants)]);
    let goals =
        results.iter().map(|&result| if result { lanes[0].clone() } else { lanes[0].not() });
    let proof = goals.into_iter().find_map(|goal| question.prove_side_condition(&goal))?;
    // Few of the invariants are needed, and a small question gets more of the budget.
    let (needed, mut indices) = (facts.queries().needed_facts(&proof), 0..);
    question.retain(|premise| {
        indices.next().is_some_and(|it| needed.contains(&it)) || premise.is_always_told()
    });
    ask(&mut question, lanes)
}

/// Whether the compare depends on a load or call of its own loop, of which no invariant speaks.
fn reads_in_its_loop(question: &Question<'_, '_>) -> bool {
    let (view, compare) = (question.lowering.facts.view, question.lowering.place());
    let loop_of = |value: ValueId| view.flow.loops.innermost(view.function[value].block);
    let mut cone = question.lowering.lowered().take_while(|entry| entry.0 != compare);
    cone.any(|(value, _, term)| {
        matches!(view.function.opcode(value), Some(Opcode::Load | Opcode::Call | Opcode::Invoke))
            && term.as_variable().is_some()
            && loop_of(value).is_some_and(|id| loop_of(compare) == Some(id))
    })
}

/// Propagation sees further than one question. Its ranges of the two operands become the premises.
fn by_ranges(facts: &Facts<'_>, compare: ValueId) -> Option<Outcome> {
    facts.result(compare)?;
    let mut question = Question::new(facts.at(compare, Purpose::Decide));
    question.lowering.open(compare, 1, |_| true);
    let term = question.lowering.term(compare, Lane::Any)?;
    question.gather(Reach::Transitive, &mut [&mut OperandRanges]);
    ask(&mut question, &[term])
}

fn by_recurrences(
    facts: &Facts<'_>,
    evolution: &Evolution<'_>,
    compare: ValueId,
) -> Option<Outcome> {
    let mut invariants = scev::invariants_for(evolution, compare)?;
    let mut question = Question::new(facts.at(compare, Purpose::Decide));
    let term = question.lowering.value(compare)?;
    question.gather(Reach::Transitive, &mut [&mut invariants]);
    question.premises().iter().find(|premise| matches!(premise.why, Why::Recurrence(..)))?;
    let Condition::Always(result, proof) = question.decide(&term) else { return None };
    let mut outcome = decided(&mut question, result, proof)?;
    if let Outcome::Decided(decided) = &mut outcome {
        decided.loop_reasons = Some(scev::reasons(evolution, &decided.conclusion));
    }
    Some(outcome)
}

/// `None` unless all lanes of the compare at the question's place have one result.
fn ask(question: &mut Question<'_, '_>, lanes: &[Term]) -> Option<Outcome> {
    let (facts, compare) = (question.lowering.facts, question.lowering.place());
    let is_free = |lane: &Term| has_free_side(lane, question.premises());
    if lanes.iter().any(is_free) && facts.result(compare).is_none() {
        return None;
    }
    let all_give = |result: bool| {
        let gives = |lane: &Term| if result { lane.clone() } else { lane.not() };
        question.prove(&Term::all_of(lanes.iter().map(|it| Premise::true_or_poison(&gives(it)))))
    };
    let (result, proof) = match (question.decide(&lanes[0]), lanes) {
        (Condition::Open, _) => return None,
        (Condition::Unreachable(proof), _) => {
            return Some(Outcome::Unreachable(Box::new(question.conclusion(proof))));
        }
        (Condition::Poison, [_]) => return Some(Outcome::Poison),
        (Condition::Always(result, proof), [_]) => (result, proof),
        _ => match (all_give(true), all_give(false)) {
            (Some(_), Some(_)) => return Some(Outcome::Poison),
            (Some(proof), None) => (true, proof),
            (None, proof) => (false, proof?),
        },
    };
    decided(question, result, proof)
}

/// `None` if the checker does not confirm the result.
fn decided(question: &mut Question<'_, '_>, result: bool, proof: Proof) -> Option<Outcome> {
    if question.lowering.facts.supposition.is_some() {
        return Some(Outcome::WouldBe(result));
    }
    let (function, compare) = (question.lowering.facts.view.function, question.lowering.place());
    let rewrite = Rewrite::to_constant(compare, value_of(function, compare, result));
    let rewrite =
        checker::check(question, rewrite, &Hints { proofs: vec![&proof], ..Hints::default() })?;
    let values =
        question.lowering.lowered().map(|(value, _, term)| (value, term.clone())).collect();
    let conclusion = question.conclusion(proof);
    Some(Outcome::Decided(Box::new(Decided {
        result,
        rewrite,
        conclusion,
        values,
        loop_reasons: None,
    })))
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
