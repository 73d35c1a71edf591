//! One lane of a cone: fits a candidate to its samples and proves it, until one of them fails.

use super::candidate::Candidate;
use super::claim::Claim;
use super::effort::Effort;
use super::obligation::{Evidence, Obligation, Unmet};
use super::table::SampleTable;
use super::{Cone, Form};
use crate::prove::bits::Int;

pub struct Lane<'a> {
    cone: &'a Cone,
    index: usize,
    pub table: SampleTable<'a>,
}

/// The constants of a candidate in one lane, with the proof for them.
pub type Solution = ([Int; 2], Evidence);

impl<'a> Lane<'a> {
    pub fn new(cone: &'a Cone, index: usize) -> Self {
        Self { cone, index, table: SampleTable::new(cone, index) }
    }

    /// Constants with which the candidate refines this lane of the root.
    pub fn solve(&mut self, candidate: &Candidate<'_>, effort: &Effort) -> Option<Solution> {
        // Each failure settles at least one bit of one of the two constants.
        let most_failures = candidate.test.map_or(0, |(_, width)| 2 * width + 4);
        for failures in 0..=most_failures {
            let constants = candidate.fit(&self.table, failures)?;
            let form = candidate.form(constants.map(Form::splat));
            if !self.table.agrees(&form) || !effort.ask() {
                return None;
            }
            match self.obligation(&form).prove(effort.budget, &|claim| effort.budget_for(claim)) {
                Ok(evidence) => return Some((constants, evidence)),
                Err(Unmet::Refuted(input)) if self.table.learn(&input, &form) => {}
                Err(Unmet::Refuted(_) | Unmet::RepeatsUndef) => return None,
                Err(Unmet::Unknown(why)) => {
                    effort.give_up(why);
                    return None;
                }
            }
        }
        None
    }

    fn obligation(&self, form: &Form) -> Obligation {
        let (cone, lane) = (self.cone, self.index);
        let operand = |index: usize| cone.values[index].lanes[lane].clone();
        Obligation {
            claim: Claim {
                facts: cone.facts.clone(),
                source: cone.root().lanes[lane].clone(),
                target: form.lower(cone, lane),
            },
            operands: form.values().into_iter().map(operand).collect(),
            values: cone.terms(lane).cloned().collect(),
            undef: cone.undef.clone(),
        }
    }
}
