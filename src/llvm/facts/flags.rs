//! Tells which instructions' flags a proof rests on.

use super::{Facts, Ignored};
use crate::llvm::ir::{self, Opcode, ValueId};
use crate::prove::bits::{Flags, Op, Term, post_order};
use crate::report::{Reason, prose};

/// Flags of one instruction that a proof used. Another proof might do without them.
pub struct FlagUse {
    pub reason: Reason,
    /// Each way to take away one of the things that the reason names.
    pub removals: Vec<Ignored>,
}

/// `values` are those of the question with their terms, each after its operands.
pub fn flag_uses(
    facts: &Facts<'_>,
    values: &[(ValueId, Term)],
    needed: Vec<(Term, Flags)>,
) -> Vec<FlagUse> {
    let mut flagged: Vec<(ValueId, Flags)> = Vec::new();
    for (term, flags) in needed {
        let Some(value) = holder(values, &term) else { continue };
        match flagged.iter_mut().find(|entry| entry.0 == value) {
            Some(entry) => entry.1 = entry.1 | flags,
            None => flagged.push((value, flags)),
        }
    }
    flagged.into_iter().filter_map(|(value, flags)| flag_use(facts, value, flags)).collect()
}

/// The first value whose term has `part` in it.
fn holder(values: &[(ValueId, Term)], part: &Term) -> Option<ValueId> {
    let holds = |term: &Term| term.depth() >= part.depth() && post_order([term]).contains(&part);
    Some(values.iter().find(|entry| holds(&entry.1))?.0)
}

fn flag_use(facts: &Facts<'_>, value: ValueId, flags: Flags) -> Option<FlagUse> {
    let function = facts.view.function;
    let (instruction, name) = (function.instruction(value)?, function.name(value));
    let whole = vec![Ignored { value, flags: Flags::NONE }];
    let each = || flags.iter().map(|flags| Ignored { value, flags }).collect();
    let has_range = || {
        facts.view.value_attributes(value).range.is_some() || instruction.range_metadata.is_some()
    };
    let (text, removals) = match instruction.opcode {
        Opcode::GetElementPtr if instruction.flags != ir::Flags::NONE => {
            (prose!("`{}` is `{}`", name, instruction.flags.to_string().trim()), whole)
        }
        Opcode::Call if flags.is_empty() && has_range() => {
            (prose!("`{}` has a `range`", name), whole)
        }
        _ if flags.is_empty() => return None,
        _ if flags.to_string().starts_with("is_") => {
            (prose!("`{}` is computed with `{}`", name, flags), each())
        }
        _ if instruction.flags.to_bits().contains(flags) => {
            (prose!("`{}` is `{}`", name, flags), each())
        }
        _ => return None,
    };
    Some(FlagUse { reason: Reason::at(instruction.body, text), removals })
}

/// Whether the outermost operator may be poison or undefined on numbers, apart from its flags.
pub fn can_make_poison(term: &Term) -> bool {
    let last = term.args().last().and_then(Term::as_constant);
    match term.op() {
        Op::Binary(op) | Op::Saturating(op, _) if op.is_shift() => {
            last.is_none_or(|amount| amount.shift_amount() >= term.width())
        }
        Op::Binary(op) if op.is_division() => {
            last.is_none_or(|by| by.is_zero() || by.is_all_ones())
        }
        op => op == Op::Poison,
    }
}
