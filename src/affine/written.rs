//! The simplifier and its warnings, for affine text that stands on its own.

use super::propose::Identity;
use super::refinement::Kept;
use super::simplify::Derivation;
use super::{
    Change, Constraint, Expr, Facts, Notation, Parsed, Premise, SetVerdict, Simplified, Var, parse,
};
use crate::prove::Budget;
use crate::report::{Code, Finding, Prose};
use crate::text::Span;

/// What `foldlens simplify` prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimplestText {
    pub text: String,
    pub assumptions: Vec<Prose>,
    pub warnings: Vec<Finding>,
}

/// Takes a map or a set, with or without its wrapper, or a bare expression.
pub fn simplify_text(text: &str, budget: Budget) -> Result<SimplestText, Finding> {
    let form = match text.trim_start() {
        start if start.starts_with("affine_set") => Notation::Set,
        start if start.starts_with("affine_map") || text.contains("->") => Notation::Map,
        _ if text.contains(':') => Notation::Set,
        _ => Notation::Bare,
    };
    let parsed = parse(text, (0..text.len()).into(), form)?;
    let (simplest, found) = parsed.simplest(text, budget);
    let name = |var| parsed.name(text, var);
    let assumptions = distinct(found.iter().flat_map(|simpler| simpler.conditions(&name)));
    let mut warnings = parsed.warnings(text, budget);
    warnings.sort_by_key(|warning| warning.span);
    Ok(SimplestText { text: simplest.trim().to_owned(), assumptions, warnings })
}

pub(super) fn distinct(lines: impl IntoIterator<Item = Prose>) -> Vec<Prose> {
    let mut seen = rustc_hash::FxHashSet::default();
    lines.into_iter().filter(|line| seen.insert(line.clone())).collect()
}

impl Parsed {
    /// The divisors that are never positive.
    pub fn warnings(&self, text: &str, budget: Budget) -> Vec<Finding> {
        let facts = Facts { premises: Vec::new(), budget };
        let is_never_positive = |divisor: &Expr| match divisor {
            Expr::Constant(value) => *value <= 0,
            Expr::Var(_) => false,
            _ => facts.prove(&Constraint::at_least(Expr::ZERO, divisor.clone())).is_proved(),
        };
        let warning = |part: &super::Part| {
            let division =
                part.expr.as_division().filter(|division| is_never_positive(division.divisor))?;
            let (word, divisor) = (division.op.word(), self.show(text, division.divisor));
            let message =
                format!("this `{word}` is undefined: its divisor `{divisor}` is never positive");
            Some(Finding::new(Code::DivisorNotPositive, part.span, message))
        };
        self.parts.iter().filter_map(warning).collect()
    }

    /// XLA's domain; premise `i` is `constraints[i]` for as far as those go.
    pub fn domain_premises(&self) -> Vec<Premise> {
        let mut premises: Vec<Premise> = Vec::new();
        if self.notation == Notation::Xla {
            premises.extend(self.constraints.iter().map(|written| written.0.clone().into()));
            for (var, extremum, operands) in &self.calls {
                premises.extend(Premise::extremum(&(*var).into(), *extremum, operands));
            }
        }
        premises
    }

    pub(super) fn domain(&self, budget: Budget) -> Facts {
        Facts { premises: self.domain_premises(), budget }
    }

    /// Simplifies a result or a part; for XLA, within the domain.
    pub fn simplify(&self, expr: &Expr, budget: Budget) -> Option<Simplified> {
        let facts = self.domain(budget);
        let last = match self.decide_calls(expr, &facts) {
            None => facts.derive(expr, &[])?,
            Some(decided) => {
                let last = match facts.derive(&decided.expr, &[]) {
                    Some(simpler) => simpler.after(Some(decided)),
                    None => decided,
                };
                facts.if_safe(expr, last, Kept::Value)?
            }
        };
        Some(last.conclude(|simpler, grounds| facts.refinement(expr, simpler, grounds)))
    }

    /// Replaces each `min` and `max` that the domain decides by the operand that wins.
    fn decide_calls(&self, expr: &Expr, facts: &Facts) -> Option<Derivation> {
        let mut result: Option<Derivation> = None;
        for (call, extremum, operands) in self.calls.iter().rev() {
            let current = result.as_ref().map_or(expr, |step| &step.expr);
            if !current.mentions(*call) {
                continue;
            }
            let Some((loser, proof)) = facts.never_winning(*extremum, operands).pop() else {
                continue;
            };
            let value =
                |var: Var| if var == *call { operands[1 - loser].clone() } else { var.into() };
            let decided = current.substitute(&mut { value });
            result =
                Some(Derivation::new(decided, proof.grounds(), Identity::Extremum).after(result));
        }
        result
    }

    /// `text[within]` with each result or constraint in its simplest form, and what was found.
    pub(super) fn simplest(&self, text: &str, budget: Budget) -> (String, Vec<Simplified>) {
        let mut found = Vec::new();
        let mut changes: Vec<(Span, String)> = Vec::new();
        for result in &self.results {
            if let Some(simpler) = self.simplify(&result.expr, budget) {
                changes.push((result.span, self.show(text, simpler.expr())));
                found.push(simpler);
            }
        }
        if let (Notation::Set, Some(first), Some(last)) =
            (self.notation, self.constraints.first(), self.constraints.last())
        {
            changes.push((first.1.join(last.1), self.simplest_set(text, budget, &mut found)));
        }
        let (mut simplest, mut copied) = (String::new(), self.span.start);
        for (span, replacement) in changes {
            simplest += &text[Span::new(copied, span.start)];
            simplest += &replacement;
            copied = span.end;
        }
        (simplest + &text[Span::new(copied, self.span.end)], found)
    }

    fn simplest_set(&self, text: &str, budget: Budget, found: &mut Vec<Simplified>) -> String {
        let constraints: Vec<Constraint> =
            self.constraints.iter().map(|written| written.0.clone()).collect();
        let mut decided = |value: i64, proof, identity| {
            found.push(Simplified::new(value.into(), proof, identity));
            format!("{value} == 0")
        };
        let changes = match self.domain(budget).judge_set(&constraints) {
            SetVerdict::Empty(proof) => return decided(1, proof, Identity::Empty),
            SetVerdict::AlwaysTrue(proof) => return decided(0, proof, Identity::Implied),
            SetVerdict::Open(changes) => changes,
        };
        let mut kept = Vec::new();
        for ((constraint, span), change) in self.constraints.iter().zip(changes) {
            match change {
                None => kept.push(text[*span].to_owned()),
                Some(Change::Redundant { proof, .. }) => {
                    found.push(Simplified::new(Expr::ZERO, proof, Identity::Implied));
                }
                Some(Change::Simpler(simpler)) => {
                    let constraint = Constraint { expr: simpler.expr().clone(), ..*constraint };
                    kept.push(constraint.show(&|var| self.name(text, var)));
                    found.push(simpler);
                }
            }
        }
        kept.join(", ")
    }
}
