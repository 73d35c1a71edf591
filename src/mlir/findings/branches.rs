//! Sets that are decided where they are used, and loops that never run.

use std::ops::Range;

use super::alone::judged;
use super::site::{Rewrite, entries, entry_text};
use super::{Finder, quoted};
use crate::affine::{Change, Constraint, Expr, Proof, SetVerdict};
use crate::mlir::dialect::Application;
use crate::mlir::facts::{Applied, Bounds, Question, holds};
use crate::mlir::fix::{Fix, replace, unwrap};
use crate::mlir::syntax::{At, OpId, RegionId};
use crate::prove::bits::Pred;
use crate::report::{Code, Finding, Reason};

impl Finder<'_> {
    fn judged_here(&mut self, id: OpId, applied: &Applied) -> (Question, SetVerdict) {
        let question = self.knowledge.question(id, &applied.exprs);
        let inward = |constraint: Constraint| Constraint {
            expr: question.inward(&constraint.expr),
            ..constraint
        };
        let constraints: Vec<Constraint> = applied.constraints().into_iter().map(inward).collect();
        let asked = (self.knowledge.facts(&question, &[]), constraints);
        (question, self.context.cached(asked, |(facts, constraints)| facts.judge_set(constraints)))
    }

    /// Whether the condition of an `affine.if` is decided, and why.
    pub fn set_outcome(
        &mut self,
        id: OpId,
        used: &Application,
    ) -> Option<(Option<bool>, Vec<Reason>)> {
        let applied = self.knowledge.application(id, used)?;
        let (question, verdict) = self.judged_here(id, &applied);
        Some(match &verdict {
            SetVerdict::Empty(proof) | SetVerdict::AlwaysTrue(proof)
                if proof.assumptions().is_empty() =>
            {
                (
                    Some(matches!(verdict, SetVerdict::AlwaysTrue(_))),
                    self.set_reasons(&applied, &question, proof),
                )
            }
            _ => (None, Vec::new()),
        })
    }

    pub(super) fn condition(&mut self, id: OpId, used: &Application) -> Option<()> {
        let applied = self.knowledge.application(id, used)?;
        let source = applied.source.as_ref()?;
        let alone = judged(source.parsed(), self.context)?;
        let is_inline = self.is_inline(&applied);
        let (question, verdict) = self.judged_here(id, &applied);
        let (outcome, proof) = match (verdict, alone) {
            (SetVerdict::Open(changes), SetVerdict::Open(alone)) => {
                // What holds without context is told at the set itself, and comes first.
                if alone.iter().all(Option::is_none) {
                    self.constraints_here(id, &applied, &question, changes);
                }
                return None;
            }
            (_, SetVerdict::Empty(_) | SetVerdict::AlwaysTrue(_)) if !is_inline => return None,
            (SetVerdict::Open(_), _) => return None,
            (SetVerdict::Empty(proof), _) => (false, proof),
            (SetVerdict::AlwaysTrue(proof), _) => (true, proof),
        };
        proof.assumptions().is_empty().then_some(())?;
        let tree = &self.body.tree;
        let span = tree.span_of(tree.type_at(used.map));
        self.covered.insert(span.start);
        let (code, message) = match outcome {
            true => (Code::SetAlwaysTrue, "this condition always holds"),
            false => (Code::SetEmpty, "this condition never holds"),
        };
        let finding = Finding::new(code, span, message)
            .because(self.set_reasons(&applied, &question, &proof));
        let (title, (edits, uses)) = self.decided(id, &applied, outcome)?;
        self.analysis.offer(finding, title, Fix::local(&proof, edits, uses));
        Some(())
    }

    fn set_reasons(&self, applied: &Applied, question: &Question, proof: &Proof) -> Vec<Reason> {
        let all = Expr::sum(entries(applied).into_iter().map(|entry| entry.0));
        [self.constant_operands(applied, &all), self.knowledge.reasons(question, proof.premises())]
            .concat()
    }

    fn constraints_here(
        &mut self,
        id: OpId,
        applied: &Applied,
        question: &Question,
        changes: Vec<Option<Change>>,
    ) {
        let written = entries(applied);
        for (index, change) in changes.into_iter().enumerate() {
            let shown =
                |expr| quoted(&entry_text(applied, index, expr, &|var| self.knowledge.name(var)));
            let before = shown(applied.exprs[index].clone());
            let (code, message, title, proof, rewrite) = match &change {
                Some(Change::Redundant { proof, others }) if proof.assumptions().is_empty() => {
                    let why = if others.is_empty() {
                        "always holds here"
                    } else {
                        "follows here from the other constraints"
                    };
                    let title = "Remove the constraint".to_owned();
                    (
                        Code::ConstraintRedundant,
                        format!("`{before}` {why}"),
                        title,
                        proof,
                        self.without(applied, index),
                    )
                }
                Some(Change::Simpler(simpler))
                    if simpler.expr().cost() < written[index].0.cost()
                        && !simpler.is_quiet()
                        && simpler.proof().assumptions().is_empty() =>
                {
                    let expr = question.outward(simpler.expr());
                    let (rewrite, after) = (self.with(id, applied, index, &expr, &[]), shown(expr));
                    (
                        Code::MapSimplifiesHere,
                        format!("here `{before}` is `{after}`"),
                        format!("Simplify to `{after}`"),
                        simpler.proof(),
                        rewrite,
                    )
                }
                _ => continue,
            };
            let Some((edits, uses)) = rewrite else { continue };
            let reasons = self
                .constant_operands(applied, &written[index].0)
                .into_iter()
                .chain(self.knowledge.reasons(question, proof.premises()));
            let finding = Finding::new(code, self.place(applied, index), message).because(reasons);
            self.analysis.offer(finding, title, Fix::local(proof, edits, uses));
        }
    }

    /// Leaves only the branch that runs; where that cannot be done, makes the set a constant.
    fn decided(
        &self,
        id: OpId,
        applied: &Applied,
        outcome: bool,
    ) -> Option<(&'static str, Rewrite)> {
        let tree = &self.body.tree;
        let taken = tree.op(id).regions.get(usize::from(!outcome));
        if let Some(kept) =
            taken.map_or(Some(0..0), |&region| self.movable(id, region)).filter(|_| self.may_go(id))
        {
            let title = if kept.is_empty() {
                "Remove the `affine.if`"
            } else {
                "Keep only the branch that runs"
            };
            return Some((title, (unwrap(tree, id, kept), Vec::new())));
        }
        let (used, constant) =
            (applied.application.as_ref()?, if outcome { "0 == 0" } else { "1 == 0" });
        let edit = match &used.list {
            Some(list) => replace(
                tree,
                tree.span_of(used.map..list.end),
                format!("affine_set<() : ({constant})>()"),
            ),
            None => {
                let dims: Vec<String> =
                    (0..used.operands.len()).map(|number| format!("d{number}")).collect();
                replace(
                    tree,
                    tree.span_of(tree.type_at(used.map)),
                    format!("affine_set<({}) : ({constant})>", dims.join(", ")),
                )
            }
        };
        Some(("Make the condition a constant", (vec![edit], Vec::new())))
    }

    /// Whether an operation can be taken out: it has no result, and its region may be left empty.
    fn may_go(&self, id: OpId) -> bool {
        let tree = &self.body.tree;
        let is_followed = tree.op(id).end < tree.region(tree.op(id).region).content.end;
        let has_terminator = |outer| !tree.is_generic(outer) && tree.op(outer).known.has_body();
        let has_result = tree.results(id).next().is_some()
            || !tree.is_generic(id)
                && tree.outermost(tree.header(id)).any(|at| tree.word(at) == "->");
        !has_result && tree.parent(id).is_some_and(|outer| is_followed || has_terminator(outer))
    }

    /// The tokens of a branch without its terminator, unless a name in it is defined again later.
    fn movable(&self, id: OpId, region: RegionId) -> Option<Range<At>> {
        let tree = &self.body.tree;
        let ops: Vec<OpId> =
            tree.children(region).filter(|&inner| tree.op_name(inner) != "affine.yield").collect();
        let (Some(&first), Some(&last)) = (ops.first(), ops.last()) else { return Some(0..0) };
        let later = tree.op(id).end..tree.region(tree.op(id).region).content.end;
        let names = self.definitions_by_name();
        let clashes = |at: At| {
            let same = &names[tree.bare_name(at)];
            same.get(same.partition_point(|&other| other < later.start))
                .is_some_and(|other| later.contains(other))
        };
        let is_free = ops
            .iter()
            .all(|&inner| tree.op(inner).is_in_entry_block && !tree.results(inner).any(clashes));
        is_free.then(|| tree.op(first).first..tree.op(last).end)
    }

    /// Reports a loop whose variable takes no value, and tells whether it did.
    pub(super) fn never_runs(&mut self, id: OpId, variable: At, bounds: &Bounds) -> bool {
        if self.knowledge.ends(bounds).is_some_and(|(first, end)| first.high() < end.low()) {
            return false;
        }
        let question = self.knowledge.question(id, bounds.lower.iter().chain(&bounds.upper));
        let pairs = bounds
            .lower
            .iter()
            .flat_map(|lower| bounds.upper.iter().map(move |upper| (lower, upper)));
        let runs: Vec<_> =
            pairs.map(|(lower, upper)| holds(lower, Pred::less(bounds.sign), upper)).collect();
        let Some(proof) = self.knowledge.rules_out(&question, &runs) else { return false };
        let tree = &self.body.tree;
        let message = format!(
            "this loop never runs: `{}` cannot hold{}",
            quoted(&self.knowledge.show_bounds(tree.word(variable), bounds)),
            self.knowledge.provisos(bounds.lower.iter().chain(&bounds.upper))
        );
        let finding = Finding::new(Code::LoopNeverRuns, tree.span(tree.op(id).name), message)
            .because(self.knowledge.reasons(&question, proof.premises()));
        match self.may_go(id) {
            true => self.analysis.offer(
                finding,
                "Remove the loop",
                Fix::local(&proof, unwrap(tree, id, 0..0), Vec::new()),
            ),
            false => self.analysis.report(finding),
        }
        true
    }
}
