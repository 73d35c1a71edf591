//! What becomes of each instruction when several rewrites are applied at once.

use smallvec::SmallVec;

use crate::llvm::ir::{
    Call, Constant, Flags, Function, Instruction, Intrinsic, Item, Local, Opcode, ValueId,
};
use crate::llvm::rewrite::{Rewrite, Source};
use crate::llvm::view::is_pure;
use crate::text::Span;

pub struct Plan<'a> {
    function: &'a Function,
    fates: Vec<Fate<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Fate<'a> {
    /// New instructions take its place.
    rebuilt: Option<&'a Rewrite>,
    /// Its uses get this instead.
    substitute: Option<&'a Source>,
    uses_before: u32,
    uses: u32,
    is_removed: bool,
}

fn is_simple_load(instruction: &Instruction) -> bool {
    let ordered = instruction.flags.among(Flags::VOLATILE | Flags::ATOMIC);
    instruction.opcode == Opcode::Load && ordered == Flags::NONE
}

impl<'a> Plan<'a> {
    /// Of two rewrites of one instruction, the first counts.
    pub fn new(function: &'a Function, rewrites: &[&'a Rewrite]) -> Self {
        Self::keeping(function, rewrites, |_| false)
    }

    /// The instructions that are `kept` stay, even if they are left unused.
    pub fn keeping(
        function: &'a Function,
        rewrites: &[&'a Rewrite],
        is_kept: impl Fn(ValueId) -> bool,
    ) -> Self {
        let mut plan = Self { function, fates: vec![Fate::default(); function.value_count()] };
        for rewrite in rewrites.iter().rev() {
            let fate = &mut plan.fates[rewrite.target.index()];
            (fate.rebuilt, fate.substitute) = match rewrite.steps[..] {
                [] => (None, Some(&rewrite.result)),
                _ => (Some(*rewrite), None),
            };
        }
        plan.shorten_chains(rewrites);
        plan.remove_unused(is_kept);
        plan
    }

    /// A substitute dominates what it stands for, so every chain of them ends.
    fn shorten_chains(&mut self, rewrites: &[&'a Rewrite]) {
        let mut chain = Vec::new();
        for rewrite in rewrites {
            let (mut value, mut end) = (rewrite.target, None);
            while let Some(source) = self.substitute(value) {
                chain.push(value);
                end = Some(source);
                let Source::Value(next) = source else { break };
                value = *next;
            }
            chain.drain(..).for_each(|value| self.fates[value.index()].substitute = end);
        }
    }

    /// The values that an instruction uses afterwards.
    fn operands(&self, user: ValueId) -> SmallVec<[ValueId; 4]> {
        let of_source = |source: &Source| match source {
            Source::Value(value) => Some(*value),
            _ => None,
        };
        let resolved = |value| self.substitute(value).map_or(Some(value), of_source);
        match self.rebuilt(user) {
            Some(rewrite) => rewrite.sources().filter_map(of_source).filter_map(resolved).collect(),
            None => self.function.operands(user).iter().copied().filter_map(resolved).collect(),
        }
    }

    fn remove_unused(&mut self, is_kept: impl Fn(ValueId) -> bool) {
        let function = self.function;
        for user in function.instructions() {
            function.operands(user).iter().for_each(|it| self.fates[it.index()].uses_before += 1);
            if !self.assumes_true(user) {
                self.operands(user).iter().for_each(|it| self.fates[it.index()].uses += 1);
            }
        }
        let is_left_unused = |value: &ValueId| {
            let fate = &self.fates[value.index()];
            fate.uses == 0 && (fate.uses_before > 0 || fate.substitute.is_some())
        };
        let mut unused: Vec<ValueId> = function.instructions().filter(is_left_unused).collect();
        for value in function.instructions() {
            self.fates[value.index()].is_removed = self.assumes_true(value);
        }
        while let Some(value) = unused.pop() {
            let is_idle =
                is_pure(function, value) || function.instruction(value).is_some_and(is_simple_load);
            if !is_idle || is_kept(value) {
                continue;
            }
            self.fates[value.index()].is_removed = true;
            for operand in self.operands(value) {
                let fate = &mut self.fates[operand.index()];
                fate.uses -= 1;
                if fate.uses == 0 && fate.uses_before > 0 {
                    unused.push(operand);
                }
            }
        }
    }

    /// Whether a fix turns it into `llvm.assume(i1 true)`, which says nothing without a bundle.
    fn assumes_true(&self, value: ValueId) -> bool {
        let is_bare =
            |call: &Call| call.intrinsic == Some(Intrinsic::Assume) && call.bundles.is_empty();
        self.function[value].call().is_some_and(is_bare)
            && match self.substitute(self.function.arguments(value)[0]) {
                Some(Source::Constant(constant)) => constant.as_int() == Some(1),
                _ => false,
            }
    }

    /// It has no substitute of its own.
    pub fn substitute(&self, value: ValueId) -> Option<&'a Source> {
        self.fates[value.index()].substitute
    }

    pub fn rebuilt(&self, value: ValueId) -> Option<&'a Rewrite> {
        self.fates[value.index()].rebuilt
    }

    pub fn removes(&self, local: Local) -> bool {
        matches!(local, Local::Value(value) if self.fates[value.index()].is_removed)
    }

    fn changes_uses(&self, value: ValueId) -> bool {
        let fate = &self.fates[value.index()];
        fate.is_removed || fate.uses != fate.uses_before
    }

    /// The constants that may gain or lose a use.
    pub fn changed_constants(&self) -> impl Iterator<Item = &'a Constant> {
        let function = self.function;
        let values = (0..function.value_count() as u32).map(ValueId);
        let old = values.filter(|&it| self.changes_uses(it)).filter_map(|it| function.constant(it));
        let sources = self.fates.iter().flat_map(|fate| {
            fate.substitute.into_iter().chain(fate.rebuilt.into_iter().flat_map(Rewrite::sources))
        });
        old.chain(sources.filter_map(|source| match source {
            Source::Constant(constant) => Some(constant),
            _ => None,
        }))
    }

    /// Each `uselistorder` of a local value whose uses are no longer as many.
    pub fn stale_directives(&self, item: &Item) -> impl Iterator<Item = Span> {
        let mentions = &self.function.mentions;
        item.use_orders.iter().map(|directive| directive.span).filter(move |span| {
            let first = mentions.partition_point(|mention| mention.span.start < span.start);
            mentions.get(first).filter(|mention| span.encloses(mention.span)).is_some_and(
                |mention| matches!(mention.local, Local::Value(it) if self.changes_uses(it)),
            )
        })
    }
}
