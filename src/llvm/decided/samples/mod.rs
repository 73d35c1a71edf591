//! Runs a function on sample inputs, to find the compares that take both results.
//!
//! Most compares do, and a few runs show that for all of them at once, where the prover would be
//! asked about each. A run keeps to every rule from which a premise is drawn, so the prover could not
//! have decided what varies here. A flaw in that would cost a result, and could never add one.
//!
//! A run stops at the first rule that it breaks. Each place where it could have gone otherwise leaves
//! a [`Lead`], and a later run repeats it with one drawn value changed.

mod machine;
mod notable;
mod program;

use std::collections::VecDeque;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::llvm::facts::Facts;
use crate::llvm::ir::ValueId;
use machine::{Draws, Lead, Machine, Observer};
use program::{GoalId, Program};

/// How often one goal is pursued.
const TRIES: u8 = 10;
/// The steps of all runs, for each step of the program.
const STEPS_PER_STEP: usize = 80;
/// The steps that all runs get, however small the program.
const FEWEST_STEPS: usize = 2_000;
/// The steps of a run that wanders on from a place.
const WANDERING: usize = 200;
/// The runs from the entry with nothing but random values.
const FRESH_RUNS: u64 = 4;

/// What is known of each goal: a compare, the ways out of a block, or a rule that must be kept.
struct Progress {
    /// The set of the outcomes that have been seen.
    seen: u64,
    wanted: u64,
    tries: u8,
    lead: Option<Lead>,
}

pub struct Samples {
    compares: FxHashMap<ValueId, GoalId>,
    goals: Vec<Progress>,
    /// The goals that have a lead, in the order in which they are pursued.
    queue: VecDeque<GoalId>,
}

impl Samples {
    pub fn of(facts: &Facts<'_>, compares: &[ValueId]) -> Self {
        let (program, goals_of_compares) = Program::of(facts, compares);
        let progress = |&wanted| Progress { seen: 0, wanted, tries: 0, lead: None };
        let goals = program.wanted.iter().map(progress).collect();
        let mut samples = Self { compares: goals_of_compares, goals, queue: VecDeque::new() };
        samples.explore(&program);
        tracing::debug!(
            "sample runs give both results of {} of {} compares",
            compares.iter().filter(|&&it| samples.varies(it)).count(),
            compares.len()
        );
        samples
    }

    /// Whether the compare was true in one run and false in one.
    pub fn varies(&self, compare: ValueId) -> bool {
        self.compares.get(&compare).is_some_and(|&goal| !self.goals[goal].is_open())
    }

    /// Whether runs have reached the compare, and it has kept its result through every try.
    pub fn is_steady(&self, compare: ValueId) -> bool {
        let goal = self.compares.get(&compare).map(|&goal| &self.goals[goal]);
        goal.is_some_and(|goal| goal.seen.count_ones() == 1 && goal.tries == TRIES)
    }

    fn explore(&mut self, program: &Program) {
        let (mut machine, mut rng) = (Machine::new(program), Rng::with_seed(0));
        let (mut left, mut fresh) = (STEPS_PER_STEP * program.size() + FEWEST_STEPS, 0..FRESH_RUNS);
        while left > 0 {
            crate::prove::checkpoint();
            let Some((draws, steps)) = self
                .next_change(&mut rng)
                .or_else(|| Some((Draws::new(fresh.next()?), program.size())))
            else {
                break;
            };
            left = left.saturating_sub(machine.run(&draws, steps, self) + 1);
        }
    }

    /// The draws of a run that may reach a goal, and about how many steps lead there.
    fn next_change(&mut self, rng: &mut Rng) -> Option<(Draws, usize)> {
        while let Some(id) = self.queue.pop_front() {
            let goal = &mut self.goals[id];
            let Some(lead) = goal.lead.as_ref().filter(|_| goal.is_open() && goal.tries < TRIES)
            else {
                continue;
            };
            // Every other late try wanders on instead, since a result may depend on the path alone.
            let wanders = goal.tries >= TRIES / 2 && goal.tries % 2 == 1;
            let changed = lead.changed(goal.tries, rng).filter(|_| !wanders);
            let change = changed.map_or_else(
                || (lead.continued(rng), lead.steps + WANDERING),
                |it| (it, lead.steps),
            );
            goal.tries += 1;
            self.queue.push_back(id);
            return Some(change);
        }
        None
    }
}

impl Progress {
    fn is_open(&self) -> bool {
        self.wanted & !self.seen != 0
    }
}

impl Observer for Samples {
    fn is_news(&mut self, goal: GoalId, outcome: u32) -> bool {
        let (goal, bit) = (&mut self.goals[goal], 1 << outcome.min(u64::BITS - 1));
        let is_news = goal.seen & bit == 0;
        if is_news {
            // A switch gets its tries anew for each case.
            (goal.seen, goal.tries) = (goal.seen | bit, 0);
        }
        is_news
    }

    fn missing(&self, goal: GoalId) -> u64 {
        let goal = &self.goals[goal];
        if goal.tries < TRIES { goal.wanted & !goal.seen } else { 0 }
    }

    fn lead(&mut self, id: GoalId, steps: usize, lead: impl FnOnce() -> Lead) {
        let kept = &mut self.goals[id].lead;
        if kept.is_none() {
            self.queue.push_back(id);
        }
        if kept.as_ref().is_none_or(|it| steps <= 2 * it.steps) {
            *kept = Some(lead());
        }
    }
}
