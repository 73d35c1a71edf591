//! Points at which the facts of a question hold. They refute most claims without a prover.
//!
//! A point is guessed by running the definitions in the order of the text. It counts only once
//! every fact has been evaluated there, so a bad guess costs a proof and nothing else.

use smallvec::SmallVec;

use super::{Fact, Knowledge, PremiseSet, Wording};
use crate::affine::{Expr, Premise, Var};
use crate::prove::integer::Int;

#[derive(Default)]
pub struct Sample(SmallVec<[(Var, i64); 8]>);

/// The two runs are far apart, so that a compare has a chance to differ between them.
#[derive(Clone, Copy, PartialEq)]
enum Run {
    /// The first thread and iteration, with large unknown values.
    First,
    /// The last thread and iteration, with small unknown values.
    Last,
}

impl Sample {
    pub fn meets(&self, premise: &Premise) -> bool {
        premise.holds(&|var| self.value(var))
    }

    fn value(&self, var: Var) -> Int {
        self.0.iter().find(|known| known.0 == var).map_or(0, |known| known.1).into()
    }

    fn evaluate(&self, expr: &Expr) -> Option<i64> {
        expr.evaluate(&|var| self.value(var))?.to_i64()
    }

    fn extreme(&self, exprs: &[Expr], pick: fn(i64, i64) -> i64) -> Option<i64> {
        exprs.iter().map(|expr| self.evaluate(expr)).reduce(|a, b| Some(pick(a?, b?)))?
    }

    /// A number for the value that `fact` is about.
    fn guess(&self, fact: &Fact, run: Run) -> Option<i64> {
        match &fact.wording {
            Wording::Equals { formula, .. } => self.evaluate(formula),
            Wording::Extreme { word: "min", operands, .. } => self.extreme(operands, i64::min),
            Wording::Extreme { operands, .. } => self.extreme(operands, i64::max),
            Wording::Counts { bounds, .. } => {
                let first = self.extreme(&bounds.lower, i64::max)?;
                if run == Run::First {
                    return Some(first);
                }
                let last = self.extreme(&bounds.upper, i64::min)?.checked_sub(1)?;
                let step = self.evaluate(&bounds.step)?;
                last.checked_sub(last.checked_sub(first)?.checked_rem_euclid(step)?)
            }
            &Wording::Within { low: Some(low), high: Some(high), .. } => {
                Some(if run == Run::First { low } else { high })
            }
            _ => None,
        }
    }
}

impl Knowledge<'_> {
    pub fn samples(&self, question: &PremiseSet) -> SmallVec<[Sample; 2]> {
        let mut vars: SmallVec<[Var; 8]> = question.vars().into();
        vars.sort_by_key(|&var| self.tree.definition(self.number(var).value).at);
        let sample = |(run, unknown)| {
            let mut sample = Sample::default();
            for &var in &vars {
                let guess = self.number(var).facts.iter().find_map(|it| sample.guess(it, run));
                sample.0.push((var, guess.unwrap_or(unknown)));
            }
            question.facts.iter().all(|fact| sample.meets(&fact.premise)).then_some(sample)
        };
        [(Run::First, 1 << 16), (Run::Last, 1)].into_iter().filter_map(sample).collect()
    }
}
