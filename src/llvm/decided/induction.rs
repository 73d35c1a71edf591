//! Relations between a loop's phi and another value that hold on entry and that each iteration keeps.
//!
//! Candidates are guessed from the phi's start and from what it is compared with, so a bad guess only
//! costs time. A candidate is kept if the prover shows it on every live edge into the header, for the
//! values that arrive along that edge. On a back edge the proof may assume the candidate itself.
//!
//! That is induction over the visits to the header. The assumption is about the previous visit, since
//! it is made only on edges that the header dominates. The other value is fixed before the loop, or is
//! a phi of the same header and so changes in step. Earlier invariants may help a later one, but never
//! the other way round. Each says "true or poison", so it holds after a step that broke its flag.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::llvm::facts::{
    Facts, Invariant, Lowering, Premise, PremiseProvider, Purpose, Question, Reach, Why,
};
use crate::llvm::ir::{BlockId, Function, Opcode, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{Pred, Sign};

const PHIS: Cap = Cap::new(3, "loop phis behind a compare");
const CANDIDATES: Cap = Cap::new(12, "candidate invariants of a phi");
const EDGES: Cap = Cap::new(8, "edges into a phi whose invariants are sought");

/// Whether each relation was proved, when it was tried with the help of so many others.
#[derive(Default)]
pub struct Induction(FxHashMap<(Invariant, usize), bool>);

/// Relations that are proved, or that are the hypothesis of an inductive step.
pub struct Invariants(pub Vec<Invariant>);

impl Induction {
    /// The invariants of the loop phis behind the compare at the lowering's place, if it has any.
    pub fn invariants(&mut self, lowering: &Lowering<'_, '_>) -> Option<Invariants> {
        let (facts, compare) = (lowering.facts, lowering.place());
        let (function, flow) = (facts.view.function, facts.view.flow);
        let is_loop_phi = |&value: &ValueId| {
            function.instruction(value).is_some_and(|it| {
                it.opcode == Opcode::Phi
                    && function.ty(value).vector().is_none()
                    && flow.loops.with_header(it.block).is_some()
                    && flow.dominates(it.block, function[compare].block)
                    && EDGES.admits(function.operands(value).len())
            })
        };
        let values: Vec<_> = lowering.lowered().map(|entry| entry.0).collect();
        let cone = values.iter().copied().take_while(|&value| value != compare);
        let phis: SmallVec<[_; 4]> = PHIS.take(cone.filter(is_loop_phi)).collect();
        let mut proved = Vec::new();
        for phi in phis {
            for candidate in CANDIDATES.take(candidates(facts, phi, &values, compare)) {
                if *self
                    .0
                    .entry((candidate, proved.len()))
                    .or_insert_with(|| is_inductive(facts, candidate, &proved))
                {
                    proved.push(candidate);
                }
            }
        }
        (!proved.is_empty()).then_some(Invariants(proved))
    }
}

impl PremiseProvider for Invariants {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        let premise = |&it: &Invariant| {
            Some(Premise { term: it.term(lowering, Some)?, why: Why::Invariant(it) })
        };
        self.0.iter().filter_map(premise).collect()
    }
}

/// What a value is just after the edge, in terms of those before it.
pub fn arriving(function: &Function, value: ValueId, edge: (BlockId, BlockId)) -> Option<ValueId> {
    match function.instruction(value) {
        Some(it) if it.block == edge.1 => {
            Some(function.incoming(value).find(|it| it.1 == edge.0)?.0)
        }
        _ => Some(value),
    }
}

/// A phi against its start and against what it is compared with, where `values`, those of the
/// question, hold them.
fn candidates(
    facts: &Facts<'_>,
    phi: ValueId,
    values: &[ValueId],
    goal: ValueId,
) -> Vec<Invariant> {
    let (function, flow) = (facts.view.function, facts.view.flow);
    let header = function[phi].block;
    let is_fixed = |&value: &ValueId| {
        function.instruction(value).is_none_or(|it| {
            flow.dominates(it.block, header)
                && (it.block != header || it.opcode == Opcode::Phi && value != phi)
        })
    };
    let edges = |is_back| {
        let live = function.incoming(phi).filter(|it| facts.is_edge_live(it.1, header));
        live.filter(move |it| flow.dominates(header, it.1) == is_back)
    };
    let rises = edges(true).next().and_then(|(next, _)| rises(function, next));
    // The orders in which the phi may stay below a limit that it moves towards.
    let towards = |pred: Pred| match rises {
        Some(true) => smallvec![pred],
        Some(false) => smallvec![pred.swapped()],
        None => SmallVec::from([pred, pred.swapped()]),
    };
    let mut found = Vec::new();
    let mut add = |pred, other| {
        let relation = Invariant::Order { phi, pred, other };
        if !found.contains(&relation) {
            found.push(relation);
        }
    };
    let limit =
        |test: ValueId| match (function.instruction(test)?.predicate()?, function.operands(test)) {
            (pred, &[left, right]) if left == phi && is_fixed(&right) => Some((pred, right)),
            (pred, &[left, right]) if right == phi && is_fixed(&left) => {
                Some((pred.swapped(), left))
            }
            _ => None,
        };
    // Limits come first, since they keep a step from wrapping. A test by order says as much itself.
    for (pred, other) in values.iter().filter(|&&it| it != goal).filter_map(|&it| limit(it)) {
        if let (None, Some(sign)) = (pred.sign(), function[goal].predicate().and_then(Pred::sign)) {
            towards(Pred::at_most(sign)).into_iter().for_each(|pred| add(pred, other));
        }
    }
    // Propagation has the range of an integer that starts at a constant.
    for start in edges(false)
        .map(|edge| edge.0)
        .filter(is_fixed)
        .filter(|it| function.int(*it).is_none() && values.contains(it))
        .take(1)
    {
        let sign = function[goal].predicate().and_then(Pred::sign);
        let signs = Sign::BOTH.into_iter().filter(|&it| sign.is_none_or(|sign| sign == it));
        let orders = signs.flat_map(|sign| towards(Pred::at_most(sign))).map(Pred::swapped);
        rises
            .is_none()
            .then_some(Pred::Eq)
            .into_iter()
            .chain(orders)
            .for_each(|pred| add(pred, start));
    }
    if let Some((pred, other)) = limit(goal) {
        let may_hold = |&pred: &Pred| pred != Pred::Eq || rises.is_none();
        [pred, pred.inverse()].into_iter().filter(may_hold).for_each(|pred| add(pred, other));
    }
    found
}

/// A guess at the direction in which `next` moves a phi.
fn rises(function: &Function, next: ValueId) -> Option<bool> {
    let is_forward = || {
        let step = function.constant(*function.operands(next).last()?)?;
        Some(step.as_signed()? >= 0)
    };
    match function.opcode(next)? {
        Opcode::Add | Opcode::GetElementPtr => is_forward().or(Some(true)),
        Opcode::Sub => Some(is_forward() == Some(false)),
        Opcode::Mul | Opcode::Shl | Opcode::Or => Some(true),
        Opcode::UDiv | Opcode::LShr | Opcode::And | Opcode::URem => Some(false),
        _ => None,
    }
}

fn is_inductive(facts: &Facts<'_>, relation: Invariant, known: &[Invariant]) -> bool {
    let (function, flow) = (facts.view.function, facts.view.flow);
    let header = function[relation.phi()].block;
    let holds_along = |from: BlockId| {
        let mut lowering = facts.at(function.terminator(from), Purpose::Decide).on_edge_to(header);
        let goal =
            relation.term(&mut lowering, |value| arriving(function, value, (from, header)))?;
        let has_run = |it: &&Invariant| flow.dominates(function[it.phi()].block, from);
        let mut assumed =
            Invariants(known.iter().chain([&relation]).filter(has_run).copied().collect());
        let mut question = Question::new(lowering);
        question.gather(Reach::Transitive, &mut [&mut assumed]);
        question.prove(&goal)
    };
    // Most candidates fail on entry, where the question is smaller.
    let mut sources: SmallVec<[BlockId; 4]> = flow.predecessors(header).into();
    sources.sort_by_key(|&from| flow.dominates(header, from));
    sources.into_iter().all(|from| !facts.is_edge_live(from, header) || holds_along(from).is_some())
}
