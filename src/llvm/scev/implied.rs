//! Compares that follow from recurrences, trip counts and guards.

use super::Evolution;
use super::question::{Premises, Question};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{Decision, Proof};
use crate::report::Reason;

pub struct Implied {
    pub result: bool,
    /// That the compare's term is `result`, under the guards and the loop invariants.
    pub proof: Proof,
    pub reasons: Vec<Reason>,
}

/// The result that a scalar `icmp`, in or after a loop, has whenever it runs and is not poison.
pub fn implied(evolution: &Evolution<'_>, compare: ValueId) -> Option<Implied> {
    evolution.flow.loops.ids().next()?;
    evolution.width(*evolution.compared(compare).first()?)?;
    let has_counter =
        evolution.sources_in_iteration(compare).into_iter().any(|it| evolution.is_counter(it));
    if !has_counter || evolution.goes_both_ways(compare) {
        return None;
    }
    let premises = Premises::at(compare, &[compare]);
    let mut question = Question::new(evolution, &premises);
    let goal = question.lowering.value(compare)?;
    let given = Some(question.given(Vec::new())).filter(|given| given.has_invariants())?;
    let Decision::Always(result, proof) = evolution.facts.decide(&given.premises, &goal) else {
        return None;
    };
    (!proof.has_contradictory_facts()).then(|| Implied {
        result,
        reasons: given.reasons(evolution, &proof),
        proof,
    })
}

impl Evolution<'_> {
    /// Whether it is all that ends a loop which may repeat.
    fn goes_both_ways(&self, compare: ValueId) -> bool {
        self.flow.loops.innermost(self.function[compare].block).is_some_and(|id| {
            let (exits, trips) = (self.exits(id), self.trips(id));
            trips.exits.first().is_some_and(|exit| {
                exit.test.condition == compare && exits.is_only(&exit.test) && !exit.count.is_zero()
            })
        })
    }
}
