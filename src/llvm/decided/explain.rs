//! Says why a compare is decided.

use super::outcome::Decided;
use crate::llvm::facts::{Facts, Why, flag_reasons};
use crate::llvm::ir::ValueId;
use crate::prove::bits::Bounds;
use crate::report::{Prose, Reason, prose};

/// The inputs that a sentence lists.
const MOST_LISTED: usize = 4;

/// The facts and flags that the proof needs; failing those, the ranges that suffice.
pub fn reasons(facts: &Facts<'_>, compare: ValueId, decided: &Decided) -> Vec<Reason> {
    if let Some(reasons) = &decided.told {
        return reasons.clone();
    }
    let mut reasons = decided.proved.reasons(facts);
    if reasons.is_empty() {
        reasons = operand_ranges(facts, compare).unwrap_or_default();
    }
    reasons.extend(flag_reasons(facts, &decided.values, decided.proved.needed_flags(facts)));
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
