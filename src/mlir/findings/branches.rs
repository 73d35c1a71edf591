//! The findings on the set of an `affine.if` that hold for the operands that it is given.
//!
//! ```mlir
//! affine.for %i = 0 to 8 {
//!   affine.if affine_set<(d0) : (d0 >= 0)>(%i) { ... }   // always holds
//! }
//! ```
//!
//! The fix keeps only the branch that runs. Where that cannot be done, it makes the set a constant.

use super::{Findings, constant_operands, place, quoted, sets, written_at};
use crate::affine::{self, Constraint, Expr, Proof, SetVerdict};
use crate::mlir::check::check;
use crate::mlir::facts::{Applied, PremiseSet};
use crate::mlir::rewrite::{Change, Rewrite};
use crate::mlir::site::{Site, is_inline};
use crate::mlir::syntax::OpId;
use crate::mlir::view::View;
use crate::mlir::write::{branch, entry_text};
use crate::report::{Code, Finding, HintKind, Reason};

/// The outcome of an `affine.if` that has only one, and why.
pub fn decided_branch(view: &mut View<'_>, id: OpId) -> Option<(bool, Vec<Reason>)> {
    let applied = Site::only(id).applied(view)?;
    let (question, verdict) = judged_here(view, id, &applied);
    let (outcome, proof) = outcome(&verdict)?;
    Some((outcome, reasons(view, &applied, &question, proof)))
}

pub(super) fn find(view: &mut View<'_>, found: &mut Findings, id: OpId) -> Option<()> {
    let applied = Site::only(id).applied(view)?;
    let alone = sets::judged(view, applied.source.as_ref()?.parsed())?;
    let (question, verdict) = judged_here(view, id, &applied);
    // What holds without context is told at the set itself, and comes first.
    match (&verdict, alone) {
        (SetVerdict::Open(changes), SetVerdict::Open(alone))
            if alone.iter().all(Option::is_none) =>
        {
            for (index, change) in changes.iter().enumerate() {
                change
                    .as_ref()
                    .and_then(|it| constraint(view, found, id, &applied, &question, index, it));
            }
            return None;
        }
        (_, SetVerdict::Empty(_) | SetVerdict::AlwaysTrue(_)) if !is_inline(view, &applied) => {
            return None;
        }
        _ => {}
    }
    let ((outcome, proof), tree) = (outcome(&verdict)?, view.tree);
    let span = tree.span_of(tree.type_at(applied.application.as_ref()?.map));
    found.covered.insert(span.start);
    let (code, message) = match outcome {
        true => (Code::SetAlwaysTrue, "this condition always holds"),
        false => (Code::SetEmpty, "this condition never holds"),
    };
    let finding =
        Finding::new(code, span, message).because(reasons(view, &applied, &question, proof));
    let (title, fix) = match check(view, Rewrite::KeepBranch { op: id, outcome }) {
        fix @ Some(_) if branch(tree, id, outcome).is_empty() => ("Remove the `affine.if`", fix),
        fix @ Some(_) => ("Keep only the branch that runs", fix),
        None => ("Make the condition a constant", check(view, at(id, Change::Decide(outcome)))),
    };
    found.offer(finding, title, fix);
    found.hint(HintKind::Compare, span.end, outcome.to_string());
    Some(())
}

fn at(id: OpId, change: Change) -> Rewrite {
    Rewrite::AtSite { site: Site::only(id), change, is_composed: false }
}

fn judged_here(view: &mut View<'_>, id: OpId, applied: &Applied) -> (PremiseSet, SetVerdict) {
    let question = view.knowledge.premises_at(id, &applied.exprs);
    let inward = |it: Constraint| Constraint { expr: question.inward(&it.expr), ..it };
    let constraints: Vec<Constraint> = applied.constraints().into_iter().map(inward).collect();
    let verdict = view.queries().judge_set(&view.knowledge.premises(&question, &[]), &constraints);
    (question, verdict)
}

fn outcome(verdict: &SetVerdict) -> Option<(bool, &Proof)> {
    let decided = match verdict {
        SetVerdict::Empty(proof) => (false, proof),
        SetVerdict::AlwaysTrue(proof) => (true, proof),
        SetVerdict::Open(_) => return None,
    };
    decided.1.assumptions().is_empty().then_some(decided)
}

fn reasons(
    view: &View<'_>,
    applied: &Applied,
    question: &PremiseSet,
    proof: &Proof,
) -> Vec<Reason> {
    let constants = constant_operands(view, applied, written_at(applied).iter().map(|it| &it.0));
    [constants, view.knowledge.reasons(question, proof.premises())].concat()
}

/// Reports one constraint that is redundant, or simpler, for these operands.
fn constraint(
    view: &mut View<'_>,
    found: &mut Findings,
    id: OpId,
    applied: &Applied,
    question: &PremiseSet,
    index: usize,
    change: &affine::Change,
) -> Option<()> {
    let (parsed, written) = (applied.source.as_ref()?.parsed(), &written_at(applied)[index].0);
    let shown =
        |expr: &Expr| quoted(&entry_text(parsed, index, expr, &|var| view.knowledge.name(var)));
    let before = shown(&applied.exprs[index]);
    let mut hint = None;
    let (code, message, title, proof, change) = match change {
        affine::Change::Redundant { proof, others } => {
            let why = match others.is_empty() {
                true => "always holds here",
                false => "follows here from the other constraints",
            };
            let (message, title) = (format!("`{before}` {why}"), "Remove the constraint".into());
            (
                Code::ConstraintRedundant,
                message,
                title,
                proof,
                Change::Remove { indices: vec![index] },
            )
        }
        affine::Change::Simpler(simpler) => {
            (simpler.expr().cost() < written.cost() && !simpler.is_quiet()).then_some(())?;
            let by = question.outward(simpler.expr());
            let after = shown(&by);
            hint = Some(format!("= ({after})"));
            let (message, title) =
                (format!("here `{before}` is `{after}`"), format!("Simplify to `{after}`"));
            (
                Code::MapSimplifiesHere,
                message,
                title,
                simpler.proof(),
                Change::Replace { index, by },
            )
        }
    };
    let fix = proof.assumptions().is_empty().then(|| check(view, at(id, change)))??;
    let finding = Finding::new(code, place(view, applied, index), message)
        .because(constant_operands(view, applied, [written]))
        .because(view.knowledge.reasons(question, proof.premises()));
    hint.into_iter().for_each(|label| found.hint(HintKind::Map, finding.span.end, label));
    found.offer(finding, title, Some(fix));
    Some(())
}
