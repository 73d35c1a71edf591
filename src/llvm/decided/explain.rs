//! Says why a compare is decided.

use super::outcome::Decided;
use crate::llvm::facts::{Facts, FlagUse, Why, can_make_poison, flag_uses};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{Bounds, post_order};
use crate::report::{Prose, Reason, prose};

/// The inputs that a sentence lists.
const MOST_LISTED: usize = 4;

/// The premises that the proof needs; failing those, the ranges that suffice.
pub fn premises(facts: &Facts<'_>, compare: ValueId, decided: &Decided) -> Vec<Reason> {
    if let Some(reasons) = &decided.loop_reasons {
        return reasons.clone();
    }
    let reasons = decided.conclusion.reasons(facts);
    if reasons.is_empty() { operand_ranges(facts, compare).unwrap_or_default() } else { reasons }
}

/// The flags that the proof uses. The reasons of a loop tell its flags themselves.
pub fn flags(facts: &Facts<'_>, decided: &Decided) -> Vec<FlagUse> {
    if decided.loop_reasons.as_ref().is_some_and(|reasons| !reasons.is_empty()) {
        return Vec::new();
    }
    flag_uses(facts, &decided.values, facts.queries().needed_flags(&decided.conclusion.proof))
}

fn operand_ranges(facts: &Facts<'_>, compare: ValueId) -> Option<Vec<Reason>> {
    let function = facts.view.function;
    let (pred, &[left, right]) = (function[compare].predicate()?, function.operands(compare))
    else {
        return None;
    };
    let sides = [facts.range(left, compare)?, facts.range(right, compare)?];
    sides[0].bounds.decide(pred, &sides[1].bounds)?;
    let telling = sides.into_iter().filter(|side| {
        function.constant(side.value).is_none() && side.bounds != Bounds::full(side.bounds.width())
    });
    Some(telling.map(|side| Why::Range(Box::new(side)).reason(facts)).collect())
}

/// For a compare that has no reason to show.
pub fn identity(facts: &Facts<'_>, compare: ValueId, decided: &Decided) -> Prose {
    let function = facts.view.function;
    let last = decided.values.iter().rposition(|entry| entry.0 == compare).unwrap_or(0);
    let cone = &decided.values[..=last];
    let mut inputs: Vec<ValueId> = Vec::new();
    for (value, _) in cone.iter().filter(|entry| entry.1.as_variable().is_some()) {
        if !inputs.contains(value) {
            inputs.push(*value);
        }
    }
    let is_constant = |&operand: &ValueId| function.constant(operand).is_some();
    let scope = match inputs.len() {
        _ if function.operands(compare).iter().all(is_constant) => {
            prose!(": its operands are constant")
        }
        0 => Prose::default(),
        1..=MOST_LISTED => {
            let names =
                inputs.iter().map(|&input| prose!("`{}`", facts.view.name_at(input, compare)));
            prose!(", for every value of ").then(Prose::join(names, ", "))
        }
        _ => prose!(", whatever its inputs are"),
    };
    let may_rest_on_poison =
        post_order(cone.iter().map(|entry| &entry.1)).into_iter().any(can_make_poison)
            || !facts.queries().needed_flags(&decided.conclusion.proof).is_empty();
    let proviso = if may_rest_on_poison { ", wherever it is defined and not poison" } else { "" };
    prose!("Always {}", decided.result).then(scope).then(prose!("{}.", proviso))
}
