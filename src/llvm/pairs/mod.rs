//! The pairs of one file: `@src` with `@tgt`, and so for any ending of the two names.
//!
//! `refine` gives the verdict. This folder shows it, and asks again about variants of the pair.

mod fragment;
mod hover;
mod variants;

use std::borrow::Cow;

pub use fragment::{Completed, check_fragments, is_fragment};
pub use hover::add_to_hover;
pub use variants::without_flags;

use super::fix::Analysis;
use super::ir::Item;
use super::refine::{self, Counterexample, Refinement};
use super::view::{Unit, View};
use super::{Llvm, names, verify};
use crate::language::Context;
use crate::report::{Code, Finding, Hint, HintKind, Prose, Severity, prose};

const SOURCE: &str = "@src";
const TARGET: &str = "@tgt";

/// A pair, as one of its two functions sees it.
struct Pair<'a> {
    source: &'a Unit,
    target: &'a Unit,
    context: &'a Context<'a, Llvm>,
    is_seen_from_target: bool,
}

/// The name of the function whose body an item holds.
pub fn defined_function(unit: &Unit) -> Option<Cow<'_, str>> {
    unit.item.function().map(|_| unit.item.name_at(unit.item.name))
}

pub fn target_of(name: &str) -> Option<String> {
    Some(format!("{TARGET}{}", name.strip_prefix(SOURCE)?))
}

pub fn source_of(name: &str) -> Option<String> {
    Some(format!("{SOURCE}{}", name.strip_prefix(TARGET)?))
}

/// The name of the other function of the item's pair.
pub fn partner(item: &Item) -> Option<String> {
    let name = item.function().map(|_| item.name_at(item.name))?;
    source_of(&name).or_else(|| target_of(&name))
}

/// The first thing for which LLVM would refuse a function that parses.
pub fn first_error(unit: &Unit, context: &Context<'_, Llvm>) -> Option<Finding> {
    let mut analysis = Analysis::default();
    names::analyse(&unit.item, context, &mut analysis);
    verify::analyse(unit, context, &mut analysis);
    let findings = analysis.entries.into_iter().map(|entry| entry.finding);
    findings.filter(|it| it.code.default_severity() == Severity::Error).min_by_key(|it| it.span)
}

/// Like `refine::check`, but a function that may be valid and cannot be analysed is no error.
pub fn check<'a>(
    source: refine::Placed<'a>,
    target: refine::Placed<'a>,
) -> Result<Refinement, String> {
    match [source.0, target.0].into_iter().find_map(|unit| Some((unit, unit.flaw()?.1))) {
        Some((unit, cause)) => {
            Ok(Refinement::Unknown(format!("`{}` is not analysed: it {cause}", name(unit))))
        }
        None => Ok(match refine::check(source, target)? {
            Refinement::Unknown(reason) => {
                Refinement::Unknown(slip([source.0, target.0]).unwrap_or(reason))
            }
            verdict => verdict,
        }),
    }
}

/// A word that is nearly a known one, which is the likeliest cause of an unknown verdict.
fn slip(units: [&Unit; 2]) -> Option<String> {
    units.into_iter().find_map(|unit| {
        let mut remarks = unit.item.remarks.iter();
        let slip = remarks.find(|it| it.code == Code::UnknownWord && it.repair.is_some())?;
        Some(format!("in `{}`, {}", name(unit), slip.message))
    })
}

/// What goes wrong, and for which arguments.
pub fn failure(found: &Counterexample) -> Prose {
    let inputs = found.inputs.iter().map(|(name, value)| prose!("`{} = {}`", name, value));
    let lead = if found.inputs.is_empty() { "" } else { " for " };
    with_code(&found.reason).then(prose!("{}", lead)).then(Prose::join(inputs, ", "))
}

/// A reason, in which backticks mark code.
fn with_code(reason: &str) -> Prose {
    let piece = |(index, part): (usize, &str)| match index % 2 {
        0 => prose!("{}", part),
        _ => prose!("`{}`", part),
    };
    Prose::join(reason.split('`').enumerate().map(piece), "")
}

fn name(unit: &Unit) -> &str {
    &unit.item.text[unit.item.name]
}

impl<'a> Pair<'a> {
    /// `None` unless each of the two names has one definition, which is a function.
    fn of(unit: &'a Unit, context: &'a Context<'a, Llvm>) -> Option<Self> {
        let other = context.lookup(&partner(&unit.item)?)?.item;
        let own = unit.item.name_at(unit.item.name);
        other.item.function().and(context.lookup(&own))?;
        let is_seen_from_target = own.starts_with(TARGET);
        let (source, target) = if is_seen_from_target { (other, unit) } else { (unit, other) };
        Some(Self { source, target, context, is_seen_from_target })
    }

    fn signatures_differ(&self) -> bool {
        let ty = |unit: &Unit| Some(unit.item.global()?.signature()?.ty());
        ty(self.source) != ty(self.target)
    }

    fn check(&self) -> Refinement {
        self.check_with(self.source, self.target)
    }

    /// Checks two other functions in the place of its own.
    fn check_with(&self, source: &Unit, target: &Unit) -> Refinement {
        check((source, self.context), (target, self.context)).unwrap_or_else(Refinement::Unknown)
    }
}

/// Reports the verdict on a target, and the values of a counterexample on both functions.
pub fn analyse(unit: &Unit, view: &View<'_>, analysis: &mut Analysis) {
    let Some(pair) = Pair::of(unit, view.module.context) else { return };
    let source = name(pair.source);
    let label = match pair.check() {
        Refinement::Refuted(found) => {
            let values = &found.values[usize::from(pair.is_seen_from_target)];
            analysis.hints.extend(value_hints(view, &found.inputs, values));
            if pair.is_seen_from_target {
                let message = format!("this does not refine `{source}`: {}", failure(&found));
                analysis.report(Finding::new(Code::RefinementFails, found.at, message));
            }
            return;
        }
        _ if !pair.is_seen_from_target => return,
        Refinement::Proved(None) => format!("refines {source}"),
        Refinement::Proved(Some(remark)) => format!("refines {source}: {remark}"),
        Refinement::Unknown(_) if pair.signatures_differ() => {
            format!("its signature is not that of {source}")
        }
        Refinement::Unknown(_) => format!("not known to refine {source}"),
    };
    let offset = view.function.header.end;
    analysis.hints.push(Hint { kind: HintKind::Refinement, offset, label });
}

/// Arguments go by position, since the target may have other names for them.
fn value_hints(
    view: &View<'_>,
    inputs: &[(String, String)],
    values: &[(String, String)],
) -> Vec<Hint> {
    let function = view.function;
    let hint = |offset, label| Hint { kind: HintKind::Refinement, offset, label };
    let arguments = view.signature.parameters.iter().zip(inputs);
    let arguments = arguments.map(|(it, (_, value))| hint(it.span.end, format!("= {value}")));
    let results = function.instructions().filter_map(|id| {
        let name = function.name(id);
        let (_, value) = values.iter().rfind(|entry| entry.0 == name)?;
        let is_in_loop = view.flow.loops.innermost(function[id].block).is_some();
        let when = if is_in_loop { " (the last time)" } else { "" };
        Some(hint(function[id].body.end, format!("= {value}{when}")))
    });
    arguments.chain(results).collect()
}
