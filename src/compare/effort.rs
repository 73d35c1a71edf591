//! What is left of the work that one search may do. It counts steps, never time.

use std::cell::Cell;

use super::claim::Claim;
use crate::prove::bits::post_order;
use crate::prove::{Budget, GaveUp, Share, Steps};

/// The forms that are tried of each size.
const FORMS: u64 = 4_000;
const FEWEST_FORMS: u64 = 150;
/// With more than these, a form is nearly always the root with one small part changed.
const FEW_VARIABLES: u32 = 4;

pub struct Effort {
    pub budget: Budget,
    forms: Steps,
    queries: Steps,
    /// For claims that samples and ranges do not settle. Each costs the square of its size.
    proving: Steps,
    /// Claims that end unknown are the dearest of all.
    unknowns: Steps,
    gave_up: Cell<Option<GaveUp>>,
}

impl Effort {
    pub fn new(budget: Budget, lanes: usize) -> Self {
        let lanes = lanes as u64;
        Self {
            budget,
            forms: forms(budget, 0),
            queries: Steps::at_least("asking about candidate forms", budget, 600 * lanes, 20),
            proving: Steps::at_least("proving candidate forms", budget, 4_000 * lanes, 1),
            unknowns: Steps::at_least("candidate forms that stay unknown", budget, 2, 2),
            gave_up: Cell::new(None),
        }
    }

    /// Begins the forms of another size, for a root that depends on so many variables.
    pub fn renew_forms(&mut self, variables: u32) {
        self.forms = forms(self.budget, variables);
    }

    /// Counts forms that are tried, and tells whether the search may go on.
    pub fn try_forms(&self, count: usize) -> bool {
        overdraw(&self.forms, count) && self.may_ask()
    }

    pub fn has_forms_left(&self) -> bool {
        self.forms.left() > 0
    }

    /// Counts a query to the prover, and tells whether it may be asked.
    pub fn ask(&self) -> bool {
        self.may_ask() && overdraw(&self.queries, 1)
    }

    fn may_ask(&self) -> bool {
        // Spending from a counter that is empty fails, and logs which one it was.
        let has_some = |steps: &Steps| steps.left() > 0 || steps.spend(1).is_ok();
        [&self.queries, &self.proving, &self.unknowns].into_iter().all(has_some)
    }

    /// Counts a claim that needs a real proof, and gives the budget for that.
    pub fn budget_for(&self, claim: &Claim) -> Budget {
        let operators = post_order(claim.terms()).iter().filter(|term| term.depth() > 0).count();
        overdraw(&self.proving, operators * operators);
        self.budget.share(Share::Candidate { operators })
    }

    pub fn give_up(&self, why: GaveUp) {
        overdraw(&self.unknowns, 1);
        self.gave_up.set(Some(why));
    }

    /// Why a claim has been left open.
    pub fn why_open(&self) -> GaveUp {
        self.gave_up.get().unwrap_or(GaveUp::OutOfBudget)
    }
}

fn forms(budget: Budget, variables: u32) -> Steps {
    let count = FORMS / u64::from(variables.saturating_sub(FEW_VARIABLES) + 1);
    Steps::at_least("trying the forms of one size", budget, count, FEWEST_FORMS)
}

/// Spends `amount`, and allows it if any step at all was left.
fn overdraw(steps: &Steps, amount: usize) -> bool {
    let had_some = steps.left() > 0;
    steps.spend(amount).is_ok() || had_some
}
