//! Guesses at what would decide a compare. A bad guess only costs time.

use crate::llvm::facts::{Facts, Operator, Purpose, Question, Reach, Supposition, inputs, tested};
use crate::llvm::ir::{Flags, Opcode, ValueId};
use crate::llvm::view::View;
use crate::prove::Cap;
use crate::prove::bits::{Op, Pred, Sign};

const BEHIND_TESTS: Cap =
    Cap::new(32, "values behind the tests of a loop that are searched for its limit");

pub struct Candidates<'a> {
    facts: &'a Facts<'a>,
    pub view: &'a View<'a>,
    pub compare: ValueId,
    sign: Sign,
    /// What the compare and its guards are computed from.
    values: Vec<ValueId>,
}

impl<'a> Candidates<'a> {
    pub fn of(facts: &'a Facts<'a>, compare: ValueId) -> Self {
        let (view, function) = (facts.view, facts.view.function);
        let mut question = Question::new(facts.at(compare, Purpose::Decide));
        question.lowering.value(compare);
        question.gather(Reach::Transitive, &mut []);
        let mut values: Vec<ValueId> = question.lowering.lowered().map(|entry| entry.0).collect();
        values.retain(|&it| {
            it != compare && function.constant(it).is_none() && view.is_available(it, compare)
        });
        let sign = match Operator::of(function, compare).map(|it| it.op) {
            Some(Op::Compare(pred)) => pred.sign(),
            Some(Op::Overflows(_, sign)) => Some(sign),
            _ => None,
        };
        Self { facts, view, compare, sign: sign.unwrap_or(Sign::Unsigned), values }
    }

    pub fn reloads(&self) -> impl Iterator<Item = Supposition> {
        let is_reloaded = |&&it: &&ValueId| {
            self.view.function.opcode(it) == Some(Opcode::Load)
                && self.facts.earlier_access(it).is_some_and(|earlier| earlier.clobber.is_some())
        };
        self.values.iter().filter(is_reloaded).map(|&it| Supposition::Unchanged(it))
    }

    pub fn wraps(&self) -> impl Iterator<Item = Supposition> {
        let function = self.view.function;
        let flag = if self.sign == Sign::Signed { Flags::NSW } else { Flags::NUW };
        let may_wrap = move |&&it: &&ValueId| {
            matches!(function.opcode(it), Some(Opcode::Add | Opcode::Sub | Opcode::Mul))
                && !function[it].flags.has(flag)
        };
        self.values.iter().filter(may_wrap).map(|&it| Supposition::NoWrap(it, self.sign))
    }

    /// Between two inputs, or an input and the constant that the compare has.
    pub fn orders(&self) -> Vec<Supposition> {
        let (function, inputs) = (self.view.function, self.inputs());
        let operands = function.operands(self.compare);
        let constants = operands.iter().filter(|&&it| function.int(it).is_some_and(|it| it > 0));
        let limits: Vec<ValueId> = inputs.iter().chain(constants).copied().collect();
        let mut found = Vec::new();
        for pred in [Pred::at_most(self.sign), Pred::less(self.sign)] {
            for &left in &inputs {
                // The compare itself, as an assumption, would explain nothing.
                let fits = |&&right: &&ValueId| {
                    left != right
                        && function.ty(left) == function.ty(right)
                        && !(operands.contains(&left) && operands.contains(&right))
                };
                found.extend(
                    limits.iter().filter(fits).map(|&it| Supposition::Related(left, pred, it)),
                );
            }
        }
        found
    }

    /// The numbers from outside all loops on which the compare or its loop depends.
    pub fn inputs(&self) -> Vec<ValueId> {
        let (view, function) = (self.view, self.view.function);
        let is_input = |&it: &ValueId| {
            function.constant(it).is_none()
                && function.ty(it).width().is_some_and(|width| width > 1)
                && view.is_available(it, self.compare)
                && function
                    .instruction(it)
                    .is_none_or(|it| view.flow.loops.innermost(it.block).is_none())
        };
        // The limit of a loop is in its latch, which no guard of the compare names.
        let own_loop = view.flow.loops.innermost(function[self.compare].block);
        let blocks = own_loop.map_or(&[][..], |id| view.flow.loops.blocks(id));
        let mut behind: Vec<_> = blocks.iter().filter_map(|&it| tested(function, it)).collect();
        for next in BEHIND_TESTS.take(0..) {
            let Some(value) = behind.get(next) else { break };
            if !is_input(value) {
                behind.extend(inputs(function, *value));
            }
        }
        let mut found: Vec<_> =
            self.values.iter().copied().chain(behind).filter(is_input).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}
