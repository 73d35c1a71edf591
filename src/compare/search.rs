//! The search itself: which forms can still be afforded, and the best one so far.

use super::candidate::{Candidate, Guard, Joining};
use super::effort::Effort;
use super::fit::Test;
use super::form::compact;
use super::lane::{Lane, Solution};
use super::obligation::Evidence;
use super::points::{members, singleton};
use super::pool::{Pool, Use};
use super::table::SampleTable;
use super::{Cone, Form, VALUES, conditions, independent, numbers, undef};
use crate::prove::bits::{BinOp, Int};
use crate::prove::{Budget, Cap};

/// The most new instructions in a form.
const NEW_INSTRUCTIONS: Cap = Cap::new(9, "new instructions in a form");

/// A form that is proved to refine a cone's root, and is simpler.
#[derive(Clone, Debug)]
pub struct Simplified {
    form: Form,
    saved: u32,
    /// The set of the cone's values that are no longer needed.
    dropped: u64,
    /// For each lane.
    evidence: Vec<Evidence>,
}

/// The form that leaves the fewest instructions alive, as far as the budget allows. Where none
/// saves any, one with a shorter chain.
pub fn simplify(cone: &Cone, budget: Budget) -> Option<Simplified> {
    assert!(cone.values.len() <= VALUES.most(), "sets of values are words");
    if independent::is_joined(cone) {
        return None;
    }
    let mut search = Search::new(cone, budget);
    search.try_constant();
    if search.best.is_none() && search.choose_lead() {
        let pool = Pool::new(cone, &search.table().program.supports());
        search.root = pool.root;
        for steps in (0..).take_while(|&steps| NEW_INSTRUCTIONS.admits(steps as usize)) {
            search.steps = steps;
            let variables = search.table().essential.count_ones();
            search.effort.renew_forms(variables);
            if !search.affords(Use::default()) {
                break;
            } else if cone.width() == 1 {
                conditions::search(&mut search, &pool);
            } else {
                numbers::search(&mut search, &pool);
            }
        }
    }
    search.best
}

impl Simplified {
    pub fn form(&self) -> &Form {
        &self.form
    }

    /// How many fewer instructions stay alive. If none, the chain is shorter.
    pub fn saved(&self) -> u32 {
        self.saved
    }

    /// The cone's values that are no longer needed, the root among them.
    pub fn dropped(&self) -> impl Iterator<Item = usize> + use<> {
        members(self.dropped)
    }

    /// The evidence for each lane.
    pub fn evidence(&self) -> &[Evidence] {
        &self.evidence
    }
}

pub struct Search<'a> {
    pub cone: &'a Cone,
    lanes: Vec<Lane<'a>>,
    /// The lane whose samples choose the forms that are tried.
    lead: usize,
    effort: Effort,
    root: Use,
    /// How many instructions the root keeps alive, itself too.
    cost: u32,
    /// The number of new instructions in the forms that are tried now.
    pub steps: u32,
    best: Option<Simplified>,
}

impl<'a> Search<'a> {
    fn new(cone: &'a Cone, budget: Budget) -> Self {
        Self {
            cone,
            lanes: (0..cone.lane_count()).map(|lane| Lane::new(cone, lane)).collect(),
            lead: 0,
            effort: Effort::new(budget, cone.lane_count()),
            root: Use::default(),
            cost: cone.cost(),
            steps: 0,
            best: None,
        }
    }

    pub fn table(&self) -> &SampleTable<'a> {
        &self.lanes[self.lead].table
    }

    /// Lets a lane with two outcomes lead. Without one, the prover has given up on a constant.
    fn choose_lead(&mut self) -> bool {
        let lead = self.lanes.iter().position(|lane| lane.table.sole_outcome().is_none());
        lead.inspect(|&lead| self.lead = lead).is_some()
    }

    /// Also gives each lane whose samples have one outcome a sample of another, if there is any.
    fn try_constant(&mut self) {
        let zero = Int::zero(self.cone.width());
        let filler = self.lanes.iter().find_map(|it| it.table.sole_outcome()?).unwrap_or(zero);
        let mut solutions = Vec::new();
        for lane in &mut self.lanes {
            // A lane without rows gets its first from the first counterexample.
            for _ in 0..1 + usize::from(lane.table.rows.is_empty()) {
                let Some(outcome) = lane.table.sole_outcome() else { break };
                let number = outcome.unwrap_or(filler);
                let core = &Form::splat(number);
                let candidate =
                    Candidate { guards: &[], core, test: None, joining: Joining::Bitwise };
                if let Some((_, evidence)) = lane.solve(&candidate, &self.effort) {
                    solutions.push(([number; 2], evidence));
                    break;
                }
            }
        }
        if solutions.len() == self.lanes.len() {
            self.accept(lanewise(&solutions, 0), solutions, Use::default());
        }
    }

    /// Whether a form of `steps` instructions with these uses would be the simplest so far.
    /// Once the effort is spent none is, so that no more forms are even built.
    pub fn affords(&self, uses: Use) -> bool {
        let cost = self.steps + uses.keeps.count_ones();
        match &self.best {
            _ if !self.effort.has_forms_left() => false,
            Some(best) => cost < self.cost - best.saved,
            None if cost == self.cost => self.steps <= 1 && uses.depth + 1 < self.root.depth,
            None => cost < self.cost,
        }
    }

    /// Whether these could be all the uses of the simplest form.
    pub fn suffices(&self, uses: Use) -> bool {
        self.missing(uses) == 0 && self.affords(uses)
    }

    /// The variables that a form needs beside these uses.
    pub fn missing(&self, uses: Use) -> u64 {
        self.table().essential & !uses.support
    }

    /// Counts a form that is tried, and tells whether the search may go on.
    pub fn goes_on(&self) -> bool {
        self.spends(1)
    }

    /// The same for the work of several forms.
    pub fn spends(&self, forms: usize) -> bool {
        self.effort.try_forms(forms)
    }

    /// Proves a form, with `test` applied to its core if there is one, and keeps it.
    pub fn attempt(&mut self, guards: &[Guard], core: &Form, test: Option<(Test, u32)>, uses: Use) {
        let can_select = guards.iter().any(|guard| guard.op != BinOp::Xor);
        let joinings = [Joining::Bitwise, Joining::GuardFirst, Joining::GuardLast];
        for joining in joinings.into_iter().take(if can_select { 3 } else { 1 }) {
            if !self.affords(uses) || !self.spends(4) {
                return;
            }
            let candidate = Candidate { guards, core, test, joining };
            if self.lanes.iter().any(|lane| candidate.fit(&lane.table, 0).is_none()) {
                return;
            }
            let solve = |lane: &mut Lane<'_>| lane.solve(&candidate, &self.effort);
            if let Some(solutions) = self.lanes.iter_mut().map(solve).collect::<Option<Vec<_>>>() {
                let form = candidate.form([0, 1].map(|nth| lanewise(&solutions, nth)));
                if undef::survives_across_lanes(self.cone, &form) {
                    self.accept(form, solutions, uses);
                }
            }
        }
    }

    fn accept(&mut self, form: Form, solutions: Vec<Solution>, uses: Use) {
        let is_freed = |index: &usize| self.cone.values[*index].is_freed;
        let freed: u64 = (0..self.cone.values.len()).filter(is_freed).map(singleton).sum();
        self.best = Some(Simplified {
            form,
            saved: self.cost - self.steps - uses.keeps.count_ones(),
            dropped: freed & !uses.keeps,
            evidence: solutions.into_iter().map(|solution| solution.1).collect(),
        });
    }
}

/// One of the constants that each lane found.
fn lanewise(solutions: &[Solution], nth: usize) -> Form {
    Form::Constant(compact(solutions.iter().map(|solution| solution.0[nth]).collect()))
}
