//! Simpler forms of compares, and of logic over them.

mod cone;
mod examples;
mod hover;
mod roots;
mod steps;
mod walk;

use rustc_hash::FxHashSet;

pub use hover::hover;

use super::checker::Proved;
use super::decided::roles;
use super::facts::{Facts, Question};
use super::fix::{Analysis, Fix};
use super::ir::{Opcode, ValueId};
use super::rewrite::Rewrite;
use crate::compare::Form;
use crate::prove::Share;
use crate::prove::bits::Op;
use crate::report::{Code, Finding, Hint, HintKind, prose};
use cone::{RootCone, Simpler};
use roots::Kind;

pub fn analyse(facts: &Facts<'_>, decided: &FxHashSet<ValueId>, analysis: &mut Analysis) {
    let function = facts.view.function;
    // Users come first, so that nothing is said of what their fixes remove.
    let mut settled = FxHashSet::default();
    let open = function.instructions().rev().filter(|root| !decided.contains(root));
    let roots: Vec<_> = open.filter_map(|it| Some((it, roots::kind(facts.view, it)?))).collect();
    let mut failures = 0;
    for &(root, kind) in &roots {
        if settled.contains(&root) {
            continue;
        }
        let Some(mut cone) = RootCone::new(facts, root, kind) else { continue };
        let Some(simpler) = cone.simplify(Share::Search { searches: roots.len(), failures }) else {
            failures += 1;
            continue;
        };
        settled.extend(simpler.simplified.dropped().map(|index| cone.values[index]));

        let (name, formula) = (function.name(root), cone.formula_of(&simpler));
        let message = prose!("`{}` simplifies to `{}`", name, formula);
        let title = prose!("Replace with `{}`", formula);
        let reasons = cone.reasons(&simpler);
        let proviso = if reasons.is_empty() { "" } else { ", given what is known there" };
        let in_full = hover::original(&cone, &simpler)
            .map(|original| format!("`{original}` simplifies to `{formula}`{proviso}").into());
        let finding =
            Finding::new(Code::CompareSimplifies, function[root].body, message.to_string());
        let finding = Finding { in_full, ..finding.because(reasons) };
        // Later passes count on the form that a loop's exit test has.
        let is_unwanted = kind == Kind::Arithmetic || roles::is_exit_test(facts.view, root);
        if !is_unwanted {
            let (offset, label) = (function[root].body.end, format!("= {formula}"));
            analysis.hints.push(Hint { kind: HintKind::Compare, offset, label });
        }
        if is_unwanted || is_slight(&cone, &simpler) {
            analysis.offer_quietly(finding, title.to_string(), Fix::Rewrite(simpler.rewrite));
        } else {
            analysis.offer(finding, title.to_string(), Fix::Rewrite(simpler.rewrite));
        }
    }
}

/// The question about `root`, its simpler form, and the indices of the premises that this needs.
pub fn simplified<'f, 'a>(
    facts: &'f Facts<'a>,
    root: ValueId,
) -> Option<(Question<'f, 'a>, Proved<Rewrite>, Vec<usize>)> {
    let mut cone = RootCone::new(facts, root, roots::kind(facts.view, root)?)?;
    let Simpler { simplified, rewrite } = cone.simplify(Share::Whole)?;
    Some((cone.question, rewrite, facts.queries().facts_needed_by(&simplified)))
}

/// Whether the longer form is too usual, or the gain too small, to be worth a diagnostic.
fn is_slight(cone: &RootCone<'_, '_>, simpler: &Simpler) -> bool {
    let simplified = &simpler.simplified;
    let dropped = simplified.dropped().map(|index| cone.values[index]);
    let opcodes: Vec<_> = dropped.filter_map(|value| cone.function.opcode(value)).collect();
    // Compilers test the lowest bit with a mask.
    let is_bit_test = matches!(simplified.form(), Form::Apply { op: Op::Trunc, .. })
        && opcodes == [Opcode::And, Opcode::ICmp];
    simplified.saved() == 0 || is_bit_test
}
