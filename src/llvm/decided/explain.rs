//! Says why a compare is decided.

use super::outcome::Decided;
use crate::llvm::facts::{Facts, Why};
use crate::llvm::ir::{Opcode, ValueId};
use crate::prove::bits::{Bounds, Flags, Term, post_order};
use crate::report::{Prose, Reason, prose};

/// The inputs that a sentence lists.
const MOST_LISTED: usize = 4;

/// The facts and flags that the proof needs; failing those, the ranges that suffice.
pub fn reasons(facts: &Facts<'_>, compare: ValueId, decided: &Decided) -> Vec<Reason> {
    let mut reasons = decided.proved.reasons(facts);
    if reasons.is_empty() {
        reasons = operand_ranges(facts, compare).unwrap_or_default();
    }
    let mut flagged: Vec<(ValueId, Flags)> = Vec::new();
    for (term, flags) in decided.proved.needed_flags(facts) {
        let Some(value) = holder(decided, &term) else { continue };
        match flagged.iter_mut().find(|entry| entry.0 == value) {
            Some(entry) => entry.1 = entry.1 | flags,
            None => flagged.push((value, flags)),
        }
    }
    reasons
        .extend(flagged.into_iter().filter_map(|(value, flags)| flag_reason(facts, value, flags)));
    reasons
}

fn operand_ranges(facts: &Facts<'_>, compare: ValueId) -> Option<Vec<Reason>> {
    let function = facts.view.function;
    let (pred, &[left, right]) = (function[compare].predicate()?, function.operands(compare))
    else {
        return None;
    };
    let sides = [(left, facts.bounds(left, compare)?), (right, facts.bounds(right, compare)?)];
    sides[0].1.decide(pred, &sides[1].1)?;
    let is_telling = |side: &(ValueId, Bounds)| {
        function.constant(side.0).is_none() && side.1 != Bounds::full(side.1.width())
    };
    let reason = |(value, bounds)| Why::Range(value, Box::new(bounds)).reason(facts);
    Some(sides.into_iter().filter(is_telling).map(reason).collect())
}

/// The first value whose term has `part` in it.
fn holder(decided: &Decided, part: &Term) -> Option<ValueId> {
    let holds = |term: &Term| term.depth() >= part.depth() && post_order([term]).contains(&part);
    Some(decided.values.iter().find(|entry| holds(&entry.1))?.0)
}

fn flag_reason(facts: &Facts<'_>, value: ValueId, flags: Flags) -> Option<Reason> {
    let function = facts.view.function;
    let (instruction, name) = (function.instruction(value)?, function.name(value));
    let text = match instruction.opcode {
        Opcode::GetElementPtr => prose!("`{}` is `{}`", name, instruction.flags.to_string().trim()),
        _ if flags.to_string().starts_with("is_") => {
            prose!("`{}` is computed with `{}`", name, flags)
        }
        _ if !instruction.flags.to_bits().is_empty() => prose!("`{}` is `{}`", name, flags),
        Opcode::Call if flags.is_empty() => prose!("`{}` has a `range`", name),
        _ => return None,
    };
    Some(Reason::at(instruction.body, text.then(prose!(", so it is poison where that is broken"))))
}

/// For a compare that needs no fact.
pub fn identity(facts: &Facts<'_>, compare: ValueId, decided: &Decided) -> Prose {
    let function = facts.view.function;
    let last = decided.values.iter().position(|entry| entry.0 == compare).unwrap_or(0);
    let inputs = decided.values[..last].iter().filter(|entry| entry.1.as_variable().is_some());
    let names: Vec<_> = inputs.map(|entry| prose!("`{}`", function.name(entry.0))).collect();
    match names.len() {
        0 => prose!("Always {}: its operands are constant.", decided.result),
        1..=MOST_LISTED => prose!("Always {}, for every value of ", decided.result)
            .then(Prose::join(names, ", "))
            .then(prose!(".")),
        _ => prose!("Always {}, whatever its inputs are.", decided.result),
    }
}
