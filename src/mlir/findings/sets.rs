//! `set-empty`, `set-always-true`, `constraint-redundant` and `map-simplifies` for an integer set,
//! whatever its operands are.
//!
//! ```mlir
//! affine_set<(d0) : (d0 - 4 >= 0, d0 >= 0)>   // the second constraint follows from the first
//! ```
//!
//! Each fix leaves a set with the same points.

use super::{Findings, quoted};
use crate::affine::{self, Constraint, Parsed, Proof, SetVerdict};
use crate::mlir::body::Written;
use crate::mlir::check::check;
use crate::mlir::rewrite::{Change, Rewrite};
use crate::mlir::view::View;
use crate::mlir::write::entry_text;
use crate::report::{Code, Finding, HintKind, Reason, prose};
use crate::text::Span;

/// The verdict on a set without context; `None` for one without variables, which is meant so.
pub(super) fn judged(view: &View<'_>, parsed: &Parsed) -> Option<SetVerdict> {
    let constraints: Vec<Constraint> = parsed.constraints.iter().map(|it| it.0.clone()).collect();
    let has_variables = constraints.iter().any(|constraint| !constraint.expr.vars().is_empty());
    has_variables.then(|| view.queries().judge_set(&[], &constraints))
}

struct Proposal<'p> {
    finding: Finding,
    title: String,
    change: Change,
    hint: Option<String>,
    proof: &'p Proof,
    is_quiet: bool,
}

pub(super) fn find(view: &mut View<'_>, found: &mut Findings, written: &Written) {
    let (text, parsed) = (&*view.tree.text, &written.parsed);
    let verdict = (!found.covered.contains(&written.span.start)).then(|| judged(view, parsed));
    let proposals = match &verdict {
        Some(Some(SetVerdict::Empty(proof))) => vec![decided(written, false, proof)],
        Some(Some(SetVerdict::AlwaysTrue(proof))) => vec![decided(written, true, proof)],
        Some(Some(SetVerdict::Open(changes))) => {
            let changes = changes.iter().enumerate();
            changes
                .filter_map(|(index, it)| Some(changed(text, parsed, index, it.as_ref()?)))
                .collect()
        }
        _ => return,
    };
    for Proposal { mut finding, title, change, hint, proof, is_quiet } in proposals {
        for divisor in proof.assumptions() {
            let divisor = divisor.show(&|var| parsed.name(text, var));
            finding.message += &format!("; assumes `{divisor} > 0`");
        }
        let fix = check(view, Rewrite::Everywhere { first: written.first, change });
        if let Some(label) = hint.filter(|_| !is_quiet) {
            found.hint(HintKind::Map, finding.span.end, label);
        }
        found.offer_as(is_quiet, finding, title, fix);
    }
}

fn decided<'p>(written: &Written, outcome: bool, proof: &'p Proof) -> Proposal<'p> {
    let all = written.parsed.constraints.iter().map(|it| it.1).reduce(Span::join);
    let (code, message, constant) = match outcome {
        true => (Code::SetAlwaysTrue, "this set holds every point", "0 == 0"),
        false => (Code::SetEmpty, "this set is empty", "1 == 0"),
    };
    let finding = Finding::new(code, all.unwrap_or(written.span), message);
    let title = format!("Replace by `{constant}`");
    let hint = Some(outcome.to_string());
    Proposal { finding, title, change: Change::Decide(outcome), hint, proof, is_quiet: false }
}

fn changed<'p>(
    text: &str,
    parsed: &Parsed,
    index: usize,
    change: &'p affine::Change,
) -> Proposal<'p> {
    let span = parsed.constraints[index].1;
    match change {
        affine::Change::Redundant { proof, others } => {
            let why = if others.is_empty() { "always holds" } else { "follows from the others" };
            let reason = |&other: &usize| {
                let span = parsed.constraints[other].1;
                Reason::at(span, prose!("the set also has `{}`", quoted(&text[span])))
            };
            let finding =
                Finding::new(Code::ConstraintRedundant, span, format!("this constraint {why}"))
                    .because(others.iter().map(reason));
            let (title, change) =
                ("Remove the constraint".into(), Change::Remove { indices: vec![index] });
            Proposal { finding, title, change, hint: None, proof, is_quiet: false }
        }
        affine::Change::Simpler(simpler) => {
            let new =
                quoted(&entry_text(parsed, index, simpler.expr(), &|var| parsed.name(text, var)));
            Proposal {
                finding: Finding::new(
                    Code::MapSimplifies,
                    span,
                    format!("this simplifies to `{new}`"),
                ),
                title: format!("Simplify to `{new}`"),
                change: Change::Replace { index, by: simpler.expr().clone() },
                hint: Some(format!("= ({new})")),
                proof: simpler.proof(),
                is_quiet: simpler.is_quiet(),
            }
        }
    }
}
