//! Tells which instructions' flags a proof rests on.

use super::Facts;
use crate::llvm::ir::{Opcode, ValueId};
use crate::prove::bits::{Flags, Term, post_order};
use crate::report::{Reason, prose};

/// `values` are those of the question with their terms, each after its operands.
pub fn flag_reasons(
    facts: &Facts<'_>,
    values: &[(ValueId, Term)],
    needed: Vec<(Term, Flags)>,
) -> Vec<Reason> {
    let mut flagged: Vec<(ValueId, Flags)> = Vec::new();
    for (term, flags) in needed {
        let Some(value) = holder(values, &term) else { continue };
        match flagged.iter_mut().find(|entry| entry.0 == value) {
            Some(entry) => entry.1 = entry.1 | flags,
            None => flagged.push((value, flags)),
        }
    }
    flagged.into_iter().filter_map(|(value, flags)| flag_reason(facts, value, flags)).collect()
}

/// The first value whose term has `part` in it.
fn holder(values: &[(ValueId, Term)], part: &Term) -> Option<ValueId> {
    let holds = |term: &Term| term.depth() >= part.depth() && post_order([term]).contains(&part);
    Some(values.iter().find(|entry| holds(&entry.1))?.0)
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
    Some(Reason::at(instruction.body, text.then(prose!("; without that, this would not follow"))))
}
