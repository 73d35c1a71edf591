//! Decides many compares. Each result may make values constant and edges dead, and so decide others.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::{Outcome, Tactics, decide};
use super::samples::Samples;
use crate::llvm::facts::{Facts, is_compare, tested};
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::llvm::scev::Evolution;
use crate::prove::Cap;

const ROUNDS: Cap = Cap::new(4, "rounds in which one compare decides another");

/// The values that are searched for the compares on which one hover depends.
const NEAR_VALUES: Cap = Cap::new(96, "values that a hover searches for compares");
const NEAR_COMPARES: Cap = Cap::new(12, "compares that a hover decides");
const NEAR_BLOCKS: Cap = Cap::new(6, "blocks whose branches a hover decides");

pub struct Outcomes<'f, 'a> {
    first: &'f Facts<'a>,
    /// With the results that propagation did not find by itself.
    settled: Option<Facts<'a>>,
    /// In the order of the text. Those that vary in sample runs may be left out.
    outcomes: Vec<(ValueId, Outcome)>,
}

impl<'f, 'a> Outcomes<'f, 'a> {
    pub fn of_all(facts: &'f Facts<'a>, evolution: &Evolution<'_>) -> Self {
        let (function, flow) = (facts.view.function, facts.view.flow);
        let is_wanted =
            |&it: &ValueId| is_compare(function, it) && flow.is_reachable(function[it].block);
        let mut compares: Vec<ValueId> = function.instructions().filter(is_wanted).collect();
        let samples = (!compares.is_empty()).then(|| Samples::of(facts, &compares));
        compares.retain(|&it| !samples.as_ref().is_some_and(|samples| samples.varies(it)));
        Self::of(facts, evolution, samples.as_ref(), compares)
    }

    /// Of `compare`, and of those nearby on which it, or whether `block` runs, may depend.
    pub fn near(
        facts: &'f Facts<'a>,
        evolution: &Evolution<'_>,
        block: BlockId,
        compare: Option<ValueId>,
    ) -> Self {
        let (function, flow) = (facts.view.function, facts.view.flow);
        let above = |block| {
            let dominators = std::iter::successors(flow.immediate_dominator(block), |&it| {
                flow.immediate_dominator(it)
            });
            let sources = NEAR_BLOCKS.take(flow.predecessors(block).iter().copied());
            NEAR_BLOCKS.take(dominators).chain(sources).filter_map(|it| tested(function, it))
        };
        let mut queue: Vec<ValueId> = compare.into_iter().chain(above(block)).collect();
        let (mut seen, mut compares, mut next) = (FxHashSet::default(), Vec::new(), 0);
        while let Some(&value) = queue
            .get(next)
            .filter(|_| NEAR_VALUES.admits(next + 1) && NEAR_COMPARES.admits(compares.len() + 1))
        {
            next += 1;
            let Some(instruction) = function.instruction(value) else { continue };
            if !instruction.opcode.only_computes() && instruction.intrinsic().is_none()
                || !flow.is_reachable(instruction.block)
                || !seen.insert(value)
            {
                continue;
            }
            queue.extend(NEAR_VALUES.take(function.operands(value)));
            match instruction.opcode {
                _ if is_compare(function, value) => compares.push(value),
                Opcode::Phi => queue.extend(above(instruction.block)),
                _ => {}
            }
        }
        compares.sort_unstable();
        Self::of(facts, evolution, None, compares)
    }

    fn of(
        first: &'f Facts<'a>,
        evolution: &Evolution<'_>,
        samples: Option<&Samples>,
        compares: Vec<ValueId>,
    ) -> Self {
        let mut outcomes: Vec<_> =
            compares.into_iter().map(|compare| (compare, Outcome::Open)).collect();
        let mut settled: Option<Facts<'a>> = None;
        for round in ROUNDS.take(0..) {
            let facts = settled.as_ref().unwrap_or(first);
            let (mut tactics, evolution) =
                (Tactics::guided_by(samples), (round == 0).then_some(evolution));
            let mut has_news = false;
            for (compare, outcome) in
                outcomes.iter_mut().filter(|entry| matches!(entry.1, Outcome::Open))
            {
                *outcome =
                    decide(facts, &mut tactics, evolution, *compare).unwrap_or(Outcome::Open);
                has_news |= outcome.result().is_some()
                    && facts.result(*compare).is_none()
                    && has_consequences(facts, *compare);
            }
            if !has_news {
                break;
            }
            let results = outcomes
                .iter()
                .filter_map(|(compare, outcome)| Some((*compare, outcome.result()?)));
            settled = Some(first.with_settled(results.collect::<FxHashMap<_, _>>()));
        }
        Self { first, settled, outcomes }
    }

    /// All that is known, given the results.
    pub fn facts(&self) -> &Facts<'a> {
        self.settled.as_ref().unwrap_or(self.first)
    }

    pub fn iter(&self) -> impl Iterator<Item = (ValueId, &Outcome)> {
        self.outcomes.iter().map(|(compare, outcome)| (*compare, outcome))
    }
}

fn has_consequences(facts: &Facts<'_>, compare: ValueId) -> bool {
    let function = facts.view.function;
    let propagates = |&user: &ValueId| {
        let opcode = function[user].opcode;
        opcode.only_computes() || matches!(opcode, Opcode::Br | Opcode::Switch)
    };
    function.ty(compare).vector().is_none() && facts.view.users(compare).iter().any(propagates)
}
