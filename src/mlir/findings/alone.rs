//! Findings on affine text that need no context.

use super::{Finder, quoted};
use crate::affine::{Change, Constraint, Expr, Facts, Form, Parsed, Proof, SetVerdict, Simplified};
use crate::mlir::Context;
use crate::mlir::body::{Stands, Written};
use crate::mlir::fix::{Fix, erase_entries, replace, sizes_another_loop};
use crate::mlir::item::{indexing_name, typed_name};
use crate::mlir::syntax::Value;
use crate::report::{Code, Finding, Reason, prose};
use crate::text::{Edit, Span};

/// The simplest form of one of the results of `parsed`.
pub fn simplified(parsed: &Parsed, expr: &Expr, context: &Context<'_>) -> Option<Simplified> {
    let budget = context.budget();
    match parsed.form == Form::Xla || !expr.has_division() {
        true => parsed.simplify(expr, budget),
        false => context.cached((expr.clone(), budget), |_| parsed.simplify(expr, budget)),
    }
}

/// The verdict on a set without context; `None` for one without variables, which is meant so.
pub fn judged(parsed: &Parsed, context: &Context<'_>) -> Option<SetVerdict> {
    let constraints: Vec<Constraint> =
        parsed.constraints.iter().map(|(written, _)| written.clone()).collect();
    let facts = Facts { premises: Vec::new(), budget: context.budget() };
    let has_variables = constraints.iter().any(|constraint| !constraint.expr.vars().is_empty());
    has_variables.then(|| {
        context.cached((facts, constraints), |(facts, constraints)| facts.judge_set(constraints))
    })
}

impl Finder<'_> {
    pub(super) fn alone(&mut self, written: &Written) {
        crate::prove::checkpoint();
        let parsed = &written.parsed;
        for warning in parsed.warnings(&self.body.tree.text, self.context.budget()) {
            self.analysis.report(warning);
        }
        match parsed.form {
            Form::Set if self.covered.contains(&written.span.start) => {}
            Form::Set => self.set_alone(written),
            _ => self.results_alone(written),
        }
    }

    fn results_alone(&mut self, written: &Written) {
        let (tree, parsed) = (&self.body.tree, &written.parsed);
        for (index, result) in parsed.results.iter().enumerate() {
            if self.covered.contains(&result.span.start) {
                continue;
            }
            let Some(simpler) = simplified(parsed, &result.expr, self.context) else { continue };
            let text = parsed.show(&tree.text, simpler.expr());
            let within = if parsed.form == Form::Xla { " within the domain" } else { "" };
            let mut message = format!("this simplifies to `{}`{within}", quoted(&text));
            for assumption in simpler.assumptions(&|var| parsed.name(&tree.text, var)) {
                message += &format!("; {assumption}");
            }
            let title = format!("Simplify to `{}`", quoted(&text));
            let fix = if written.stands == Stands::InOperation || parsed.form != Form::Map {
                let uses = self.named_values(parsed, simpler.expr());
                Fix::local(simpler.proof(), vec![replace(tree, result.span, text)], uses)
            } else {
                let mut map = parsed.map();
                map.results[index] = simpler.expr().clone();
                Fix::shared(simpler.proof(), written.span, map)
            };
            let finding = Finding::new(Code::MapSimplifies, result.span, message)
                .because(self.domain_reasons(parsed, simpler.proof()));
            match self.would_resize(written, &result.expr, simpler.expr()) {
                true => self.analysis.report(finding),
                false => self.offer(finding, title, fix, simpler.is_quiet()),
            }
        }
    }

    /// Whether the change may give a `linalg` loop another size.
    pub(super) fn would_resize(&self, written: &Written, before: &Expr, after: &Expr) -> bool {
        sizes_another_loop(before, after)
            && match written.stands {
                Stands::AsAlias(id) => {
                    self.context.lookup(&indexing_name(self.body.tree.op_name(id))).is_some()
                }
                _ => written.may_index,
            }
    }

    pub(super) fn offer(&mut self, finding: Finding, title: String, fix: Fix, is_quiet: bool) {
        match is_quiet {
            true => self.analysis.offer_quietly(finding, title, fix),
            false => self.analysis.offer(finding, title, fix),
        }
    }

    /// The values that an expression over subscripts names.
    fn named_values(&self, parsed: &Parsed, expr: &Expr) -> Vec<Value> {
        let tree = &self.body.tree;
        let vars = if parsed.form == Form::Subscripts { expr.vars() } else { Vec::new() };
        vars.into_iter()
            .map(|var| tree.value(tree.first_token_from(parsed.declaration(var).start)))
            .collect()
    }

    fn domain_reasons(&self, parsed: &Parsed, proof: &Proof) -> Vec<Reason> {
        let mut spans: Vec<Span> = proof
            .premises()
            .iter()
            .filter_map(|&index| Some(parsed.constraints.get(index)?.1))
            .collect();
        spans.dedup();
        spans
            .into_iter()
            .map(|span| {
                Reason::at(span, prose!("`{}`", quoted(&self.body.tree.text[span.range()])))
            })
            .collect()
    }

    fn set_alone(&mut self, written: &Written) {
        let (tree, parsed) = (&self.body.tree, &written.parsed);
        // Another spelling of a set inside a type would be another type.
        let is_fixable = match written.stands {
            Stands::AsAlias(id) => self.context.lookup(&typed_name(tree.op_name(id))).is_none(),
            stands => stands != Stands::InType,
        };
        let offer = |finder: &mut Self,
                     mut finding: Finding,
                     title: String,
                     proof: &Proof,
                     edits: Vec<Edit>,
                     is_quiet| {
            for divisor in proof.assumptions() {
                let divisor = divisor.show(&|var| parsed.name(&tree.text, var));
                finding.message += &format!("; assumes `{divisor} > 0`");
            }
            match is_fixable {
                true => {
                    finder.offer(finding, title, Fix::local(proof, edits, Vec::new()), is_quiet)
                }
                false if is_quiet => {}
                false => finder.analysis.report(finding),
            }
        };
        let spans: Vec<Span> = parsed.constraints.iter().map(|(_, span)| *span).collect();
        let (code, message, constant, proof) = match judged(parsed, self.context) {
            None => return,
            Some(SetVerdict::Empty(proof)) => {
                (Code::SetEmpty, "this set is empty", "1 == 0", proof)
            }
            Some(SetVerdict::AlwaysTrue(proof)) => {
                (Code::SetAlwaysTrue, "this set holds every point", "0 == 0", proof)
            }
            Some(SetVerdict::Open(changes)) => {
                for (index, change) in changes.iter().enumerate() {
                    match change {
                        None => {}
                        Some(Change::Redundant { proof, others }) => {
                            let finding = redundant(spans[index], others.is_empty())
                                .because(self.constraint_reasons(&spans, others));
                            let edits = erase_entries(tree, &spans, |other| other == index);
                            offer(
                                self,
                                finding,
                                "Remove the constraint".into(),
                                proof,
                                edits,
                                false,
                            );
                        }
                        Some(Change::Simpler(simpler)) => {
                            let constraint = Constraint {
                                expr: simpler.expr().clone(),
                                ..parsed.constraints[index].0
                            };
                            let text = constraint.show(&|var| parsed.name(&tree.text, var));
                            let finding = Finding::new(
                                Code::MapSimplifies,
                                spans[index],
                                format!("this simplifies to `{}`", quoted(&text)),
                            );
                            let title = format!("Simplify to `{}`", quoted(&text));
                            offer(
                                self,
                                finding,
                                title,
                                simpler.proof(),
                                vec![replace(tree, spans[index], text)],
                                simpler.is_quiet(),
                            );
                        }
                    }
                }
                return;
            }
        };
        let all = spans.iter().copied().reduce(Span::join).unwrap_or(written.span);
        let edits = vec![replace(tree, all, constant.into())];
        offer(
            self,
            Finding::new(code, all, message),
            format!("Replace by `{constant}`"),
            &proof,
            edits,
            false,
        );
    }

    pub(super) fn constraint_reasons(&self, spans: &[Span], indices: &[usize]) -> Vec<Reason> {
        let reason = |span: Span| {
            Reason::at(
                span,
                prose!("the set also has `{}`", quoted(&self.body.tree.text[span.range()])),
            )
        };
        indices.iter().map(|&index| reason(spans[index])).collect()
    }
}

fn redundant(span: Span, is_always_true: bool) -> Finding {
    let message = if is_always_true {
        "this constraint always holds"
    } else {
        "this constraint follows from the others"
    };
    Finding::new(Code::ConstraintRedundant, span, message)
}
