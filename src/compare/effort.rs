//! What is left of the work that one search may do. It counts steps, never time.

use std::cell::Cell;

use super::lane::Claim;
use crate::prove::bits::post_order;
use crate::prove::{Budget, GaveUp};

/// Up to this many operators, a claim gets the prover's whole budget.
const SMALL_CLAIM: u64 = 12;

/// The forms that are tried of each size.
const FORMS: u64 = 4_000;
const FEWEST_FORMS: u64 = 500;
/// With more than these, a form is nearly always the root with one small part changed.
const FEW_VARIABLES: u32 = 4;

pub struct Effort {
    pub budget: Budget,
    forms: Cell<u64>,
    questions: Cell<u64>,
    /// For questions that samples and ranges do not settle. Each costs the square of its size.
    proving: Cell<u64>,
    /// Questions that end unknown are the dearest of all.
    unknowns: Cell<u64>,
    gave_up: Cell<Option<GaveUp>>,
}

impl Effort {
    pub fn new(budget: Budget, lanes: usize) -> Self {
        let left = |default, least| Cell::new(budget.scale(default).max(least));
        Self {
            budget,
            forms: left(FORMS, FEWEST_FORMS),
            questions: left(600 * lanes as u64, 20),
            proving: left(4_000 * lanes as u64, 1),
            unknowns: left(2, 2),
            gave_up: Cell::new(None),
        }
    }

    /// Begins the forms of another size, for a root that depends on so many variables.
    pub fn renew_forms(&self, variables: u32) {
        let share = FORMS / u64::from(variables.saturating_sub(FEW_VARIABLES) + 1);
        self.forms.set(self.budget.scale(share).max(FEWEST_FORMS));
    }

    /// Counts forms that are tried, and tells whether the search may go on.
    pub fn try_forms(&self, count: u64) -> bool {
        spend(&self.forms, count) && self.may_ask()
    }

    /// Counts a question to the prover, and tells whether it may be asked.
    pub fn ask(&self) -> bool {
        self.may_ask() && spend(&self.questions, 1)
    }

    fn may_ask(&self) -> bool {
        [&self.questions, &self.proving, &self.unknowns].iter().all(|left| left.get() > 0)
    }

    /// Counts a question that needs a real proof, and gives the budget for that.
    pub fn budget_for(&self, claim: &Claim) -> Budget {
        let size = post_order(claim.terms()).iter().filter(|term| term.depth() > 0).count() as u64;
        spend(&self.proving, size * size);
        let percent = u64::from(Budget::DEFAULT_PERCENT) * SMALL_CLAIM.pow(2);
        Budget::percent(self.budget.scale(percent / size.max(SMALL_CLAIM).pow(2)) as u32)
    }

    pub fn give_up(&self, why: GaveUp) {
        spend(&self.unknowns, 1);
        self.gave_up.set(Some(why));
    }

    /// Why a question has been left open.
    pub fn why_open(&self) -> GaveUp {
        self.gave_up.get().unwrap_or(GaveUp::OutOfBudget)
    }
}

fn spend(left: &Cell<u64>, amount: u64) -> bool {
    left.replace(left.get().saturating_sub(amount)) > 0
}
