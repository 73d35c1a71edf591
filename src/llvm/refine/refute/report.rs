//! Puts a difference between two runs into words.

use rustc_hash::FxHashMap;

use super::Arguments;
use super::differences::{Difference, DifferenceKind, Holder};
use super::run::{Run, Step};
use crate::llvm::ir::{Opcode, Type, ValueId, name};
use crate::llvm::refine::concrete::Concrete;
use crate::llvm::refine::value::{Scalar, Value};
use crate::llvm::refine::{Counterexample, Side};
use crate::prove::bits::Input;

/// A counterexample shows so many values of each side, up to where they part.
const SHOWN_VALUES: usize = 40;

/// Each array has the source's first, and then the target's.
pub struct Report<'a> {
    pub sides: [&'a Side<'a>; 2],
    pub runs: [&'a Run; 2],
    pub choices: &'a Input,
}

fn joined(ty: &Type, parts: Vec<String>) -> String {
    match &parts[..] {
        _ if ty.vector().is_some() => format!("<{}>", parts.join(", ")),
        [only] => only.clone(),
        _ => format!("{{{}}}", parts.join(", ")),
    }
}

impl Report<'_> {
    fn is_poison(&self, scalar: &Scalar) -> bool {
        self.choices.evaluate(&scalar.bits).int().is_none()
    }

    fn show(&self, scalar: &Scalar) -> String {
        match self.choices.evaluate(&scalar.bits).int() {
            None => "poison".into(),
            Some(address) if scalar.provenance.is_some() && address.is_zero() => "null".into(),
            Some(address) if scalar.provenance.is_some() => format!("{:#x}", address.low_word()),
            Some(number) => number.to_string(),
        }
    }

    fn show_value(&self, ty: &Type, value: &[Scalar]) -> String {
        joined(ty, value.iter().map(|it| self.show(it)).collect())
    }

    /// The steps of each side up to the difference.
    fn steps(&self, found: &Difference) -> [&[Step]; 2] {
        let [source, target] = self.runs.map(|run| &run.trace[..]);
        let up_to = |steps: &[Step], index| steps.partition_point(|it| it.before.0 <= index);
        if !matches!(found.kind, DifferenceKind::Undefined(_)) {
            return [source, target].map(|steps| &steps[..up_to(steps, found.index)]);
        }
        // The instruction that is undefined has no value.
        let end = target.partition_point(|it| it.before.1 <= found.index).saturating_sub(1);
        [&source[..up_to(source, target.get(end).map_or(0, |it| it.before.0))], &target[..end]]
    }

    fn values(&self, side: usize, steps: &[Step], found: &Difference) -> Vec<(String, String)> {
        let (function, record) = (self.sides[side].view.function, &self.runs[side].record);
        // A call at which the sides part has not given its result yet.
        let is_pending = |step: &Step| {
            function[step.id].opcode == Opcode::Call
                && steps.last().is_some_and(|last| std::ptr::eq(last, step))
                && record.observed.get(step.before.0).is_some_and(|it| it.at == step.id)
        };
        let shown = |step: &Step| match function[step.id].opcode {
            Opcode::Ret => (
                "ret".into(),
                self.show_value(&self.sides[side].view.signature.result.ty, &step.value),
            ),
            _ => {
                (function.name(step.id).into(), self.show_value(function.ty(step.id), &step.value))
            }
        };
        let with_values = steps.iter().rev().filter(|it| !it.value.is_empty() && !is_pending(it));
        let mut values: Vec<_> = with_values.take(SHOWN_VALUES).map(shown).collect();
        values.reverse();
        let observed = record.observed.get(found.index);
        let callee = observed.and_then(|it| function.callee(it.at)).unwrap_or("the call");
        values.extend(match &found.kind {
            DifferenceKind::Value(Holder::Argument(position), both) => {
                Some((format!("argument {} of {callee}", position + 1), self.show(&both[side])))
            }
            DifferenceKind::Value(Holder::Byte(address), both) => {
                Some((format!("byte at {address:#x}"), self.show(&both[side].bits.clone().into())))
            }
            DifferenceKind::Event => {
                let is_return = observed.is_some_and(|it| it.label.is_empty());
                Some(("next call".into(), if is_return { "none" } else { callee }.into()))
            }
            _ => None,
        });
        values
    }

    /// The first time that a named value of a loop is not what the source's of that name was.
    fn parting(&self, steps: [&[Step]; 2]) -> Option<String> {
        let [source, target] = self.sides.map(|side| side.view.function);
        let mut rounds: FxHashMap<_, Vec<&Step>> = FxHashMap::default();
        for step in steps[0].iter().filter(|it| !it.value.is_empty()) {
            rounds.entry(source.name(step.id)).or_default().push(step);
        }
        let mut counts: FxHashMap<ValueId, usize> = FxHashMap::default();
        steps[1].iter().filter(|it| !it.value.is_empty()).find_map(|new| {
            let (name, count) = (target.name(new.id), counts.entry(new.id).or_default());
            *count += 1;
            let all = rounds.get(&name).filter(|all| all.len() > 1)?;
            let (old, ty) = (all.get(*count - 1)?, target.ty(new.id));
            let is_comparable = name::number(name.get(1..)?).is_none()
                && source.ty(old.id) == ty
                && old.value.iter().all(|it| it.provenance.is_none() && !self.is_poison(it));
            let [old, new] = [old, new].map(|it| self.show_value(ty, &it.value));
            (is_comparable && old != new).then(|| {
                format!("in round {count}, {name} is {old} in the source and {new} in the target")
            })
        })
    }

    /// The first instruction of the chain that hands poison on to `at`.
    fn origin_of_poison(&self, mut at: ValueId, steps: &[Step]) -> ValueId {
        let function = self.sides[1].view.function;
        for step in steps.iter().rev() {
            if function.operands(at).contains(&step.id)
                && step.value.iter().any(|it| self.is_poison(it))
            {
                at = step.id;
            }
        }
        at
    }

    /// The instruction of the target that goes wrong, and how.
    fn blame(&self, found: &Difference, steps: &[Step]) -> (ValueId, String) {
        let function = self.sides[1].view.function;
        let (holder, new) = match &found.kind {
            DifferenceKind::Undefined(breach) => return (found.at, format!("the target {breach}")),
            DifferenceKind::Event => {
                return (found.at, "the target does not make the same calls".into());
            }
            DifferenceKind::Value(holder, [_, new]) => (*holder, new),
        };
        let place = if matches!(holder, Holder::Byte(_)) { "memory" } else { "an argument" };
        match (holder, self.is_poison(new)) {
            (Holder::Result, true) => {
                (self.origin_of_poison(found.at, steps), "the target is poison".into())
            }
            (Holder::Result, false) => {
                let result = function.operands(found.at).first();
                let at = result.copied().filter(|&id| function.instruction(id).is_some());
                (at.unwrap_or(found.at), "the target returns another value".into())
            }
            (_, true) => (
                self.origin_of_poison(found.at, steps),
                format!("the target has poison in {place}"),
            ),
            (_, false) => (found.at, format!("the target has another value in {place}")),
        }
    }

    pub fn counterexample(
        &self,
        world: &Concrete<'_>,
        given: &Arguments,
        found: &Difference,
    ) -> Counterexample {
        let [source, target] = self.sides.map(|side| side.view.function);
        let steps = self.steps(found);
        let (at, reason) = self.blame(found, steps[1]);
        let argument = |(id, given): (ValueId, &Vec<Option<Scalar>>)| {
            let parts =
                given.iter().map(|it| it.as_ref().map_or("undef".into(), |it| self.show(it)));
            (source.name(id).into(), joined(source.ty(id), parts.collect()))
        };
        let outside =
            |(name, value): &(String, Value)| (name.clone(), self.show_value(&Type::Void, value));
        let mut surroundings: Vec<_> = world.surroundings.iter().map(outside).collect();
        surroundings.extend(world.deeds(&self.runs[0].record.observed));
        Counterexample {
            at: target.instruction(at).map_or(target.definition_span(at), |it| it.body),
            reason,
            inputs: source.parameters().zip(given).map(argument).collect(),
            surroundings,
            parting: self.parting(steps),
            are_cut: steps
                .map(|it| it.iter().filter(|it| !it.value.is_empty()).count() > SHOWN_VALUES),
            values: [0, 1].map(|side| self.values(side, steps[side], found)),
        }
    }
}
