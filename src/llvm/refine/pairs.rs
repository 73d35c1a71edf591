//! The pairs of one file: `@src` with `@tgt`, and so for any ending of the two names.

use std::borrow::Cow;

use super::{Refinement, check};
use crate::language::Context;
use crate::llvm::Llvm;
use crate::llvm::fix::Analysis;
use crate::llvm::view::Unit;
use crate::report::{Code, Finding, Hint, HintKind};

/// The name of the function whose body an item holds.
pub fn defined_function(unit: &Unit) -> Option<Cow<'_, str>> {
    unit.item.function().map(|_| unit.item.name_at(unit.item.name))
}

/// `name` with the start `to` in place of `from`.
pub fn counterpart(name: &str, from: &str, to: &str) -> Option<String> {
    Some(format!("{to}{}", name.strip_prefix(from)?))
}

/// Checks a target against its source.
pub fn analyse(unit: &Unit, context: &Context<'_, Llvm>, analysis: &mut Analysis) {
    let Some(function) = unit.item.function() else { return };
    let name = counterpart(&unit.item.name_at(unit.item.name), "@tgt", "@src");
    let Some((source, name)) = name.and_then(|name| Some((context.lookup(&name)?.item, name)))
    else {
        return;
    };
    match check((source, context), (unit, context)) {
        Ok(Refinement::Proved(remark)) => {
            let label =
                format!("refines {name}{}", remark.map(|it| format!(": {it}")).unwrap_or_default());
            analysis.hints.push(Hint {
                kind: HintKind::Refinement,
                offset: function.header.end,
                label,
            });
        }
        Ok(Refinement::Refuted(found)) => {
            let inputs: Vec<_> =
                found.inputs.iter().map(|(name, value)| format!("`{name} = {value}`")).collect();
            let inputs = if inputs.is_empty() {
                String::new()
            } else {
                format!(" for {}", inputs.join(", "))
            };
            let message = format!("this does not refine `{name}`: {}{inputs}", found.reason);
            analysis.report(Finding::new(Code::RefinementFails, found.at, message));
        }
        Ok(Refinement::Unknown(_)) | Err(_) => {}
    }
}
