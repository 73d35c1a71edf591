//! Finds a run of the function that reaches an instruction and makes a condition true there.
//!
//! # Model
//!
//! The premises of a place allow more than any run does, so an input that meets them may never
//! occur. This search errs the other way. It executes paths from the entry, symbolically and with
//! loops unrolled, and asks the prover for an input that takes the path.
//!
//! The caller of the function may pass any arguments and provide any memory that the attributes
//! allow. A function that is only declared is taken to return, with any result that its attributes
//! allow. A witness lists the calls for which it took that.
//!
//! # Why a witness is real
//!
//! Each value in a [`Run`] is an exact term, or is marked as unknown. A path ends at the first
//! instruction whose behaviour depends on something unknown. The conditions of a path say that its
//! branches are taken, that no value on it is poison, and that no instruction is undefined. The
//! prover's evaluator confirms the input against all of them. Failing to find a run proves nothing.

mod calls;
mod flags;
mod memory;
mod run;

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

pub use flags::flag_reasons;
pub use run::Run;

use super::facts::{Facts, Ignored};
use super::ir::{BlockId, Intrinsic, Opcode, ValueId};
use crate::prove::bits::{Input, Int, Term, variables};
use crate::prove::{Cap, GaveUp, Steps};
use run::Stop;

/// The instructions that one search executes, over all its paths.
const STEPS: u64 = 6_000;
const FEWEST_STEPS: u64 = 500;
/// What a query and a branch on an input cost, in instructions.
const QUERY_STEPS: usize = 150;
const FORK_STEPS: usize = 8;
const BLOCKS: Cap = Cap::new(4_096, "blocks that lead to a place for which a run is sought");
/// The instructions after the place that are searched for an assumption.
const LOOK_AHEAD: usize = 16;
/// The variables of a witness for which a simpler number is sought.
const MOST_SIMPLIFIED: usize = 12;

/// A run that has just executed the instruction, with the input that makes it so.
pub struct Witness<'f, 'a> {
    run: Run<'f, 'a>,
    input: Input,
}

/// Why no run was found.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NotFound {
    /// Every path that the search can express was tried.
    Exhausted,
    /// A path ended at this instruction, which the search cannot execute.
    Unsupported(ValueId),
    OutOfBudget,
}

/// The condition that is to hold after the instruction. `None` if the run does not know it.
pub type Goal<'g> = &'g dyn Fn(&Run<'_, '_>) -> Option<Term>;

struct Search<'g> {
    at: ValueId,
    goal: Goal<'g>,
    steps: Steps,
    why: NotFound,
}

impl<'f, 'a> Witness<'f, 'a> {
    /// Tries the paths with the fewest choices first. The function is read without `ignored`.
    pub fn find(
        facts: &'f Facts<'a>,
        at: ValueId,
        ignored: Option<Ignored>,
        goal: Goal<'_>,
    ) -> Result<Self, NotFound> {
        let (function, budget) = (facts.view.function, facts.view.module.context.budget());
        let steps = Steps::at_least("the search for a run", budget, STEPS, FEWEST_STEPS);
        let mut search = Search { at, goal, steps, why: NotFound::Exhausted };
        let distances = distances(facts, function[at].block);
        if !distances.contains_key(&BlockId::ENTRY) {
            return Err(NotFound::Unsupported(at));
        }
        // Among equals the latest comes first, so that one path is followed to its end.
        let (mut pending, mut count) = (BTreeMap::new(), 0usize);
        let first = Run::begin(facts, ignored).map_err(|_| NotFound::Unsupported(at))?;
        pending.insert((0, Reverse(0)), (first, 0));
        while let Some((_, (mut run, choices))) = pending.pop_first() {
            if let Some(witness) = search.run_block(&mut run).transpose() {
                match witness {
                    Ok(witness) => return Ok(witness),
                    Err(Stop::OutOfBudget) => return Err(NotFound::OutOfBudget),
                    Err(stop) => search.note(stop),
                }
                continue;
            }
            let ways = run.ways_on().inspect_err(|&stop| search.note(stop)).unwrap_or_default();
            let choices = choices + usize::from(ways.len() > 1);
            for (condition, target) in ways {
                let Some(distance) = distances.get(&target) else { continue };
                let cost = if condition.as_constant().is_some() { 0 } else { FORK_STEPS };
                search.steps.spend(cost).map_err(|_| NotFound::OutOfBudget)?;
                let mut next = run.clone();
                count += 1;
                match next.enter(condition, target) {
                    Ok(()) => {
                        drop(pending.insert((choices + distance, Reverse(count)), (next, choices)))
                    }
                    Err(stop) => search.note(stop),
                }
            }
        }
        Err(search.why)
    }

    /// The first lane of a value, or its address, as it was last computed. `None` if the run does
    /// not fix it.
    pub fn value(&self, value: ValueId) -> Option<Int> {
        self.input.evaluate(self.run.lanes(value)?.first()?).int()
    }

    /// The calls to declared functions that the run takes to return.
    pub fn calls(&self) -> &[ValueId] {
        &self.run.calls
    }
}

impl Search<'_> {
    /// Executes the run's block up to its terminator, or until the goal is met.
    fn run_block<'f, 'a>(
        &mut self,
        run: &mut Run<'f, 'a>,
    ) -> Result<Option<Witness<'f, 'a>>, Stop> {
        let function = run.facts.view.function;
        for instruction in function.instructions_in(run.block) {
            self.steps.spend(1).map_err(|_| Stop::OutOfBudget)?;
            run.execute(instruction)?;
            if instruction == self.at
                && let Some(input) = self.meet_goal(run)?
            {
                return Ok(Some(Witness { run: run.clone(), input }));
            }
        }
        Ok(None)
    }

    fn meet_goal(&mut self, run: &Run<'_, '_>) -> Result<Option<Input>, Stop> {
        let goal = run::folded((self.goal)(run).ok_or(Stop::Unsupported(self.at))?);
        if goal == Term::bool(false) {
            return Ok(None);
        }
        // An input that also keeps the assumptions just after the place is the better example.
        for run in self.past_assumptions(run).iter().chain([run]) {
            self.steps.spend(QUERY_STEPS).map_err(|_| Stop::OutOfBudget)?;
            match run.facts.queries().satisfy(&run.conditions, &goal) {
                Ok(Some(input)) => return Ok(Some(simplified(input, &run.conditions, &goal))),
                Ok(None) => {}
                Err(GaveUp::OutOfBudget) => self.note(Stop::OutOfBudget),
                Err(_) => self.note(Stop::Unsupported(self.at)),
            }
        }
        Ok(None)
    }

    fn past_assumptions<'f, 'a>(&self, run: &Run<'f, 'a>) -> Option<Run<'f, 'a>> {
        let function = run.facts.view.function;
        let ahead = (self.at.0 + 1..function.terminator(run.block).0).take(LOOK_AHEAD).map(ValueId);
        let is_assume = |&it: &ValueId| {
            function[it].opcode == Opcode::Call
                && function[it].intrinsic() == Some(Intrinsic::Assume)
        };
        let last = ahead.clone().rfind(is_assume)?;
        let mut run = run.clone();
        ahead.take_while(|&it| it <= last).try_for_each(|it| run.execute(it)).ok()?;
        Some(run)
    }

    fn note(&mut self, stop: Stop) {
        self.why = self.why.max(match stop {
            Stop::Infeasible => NotFound::Exhausted,
            Stop::Unsupported(at) => NotFound::Unsupported(at),
            Stop::OutOfBudget => NotFound::OutOfBudget,
        });
    }
}

/// The same input with small or round numbers, wherever those meet the conditions and the goal too.
fn simplified(mut input: Input, conditions: &[Term], goal: &Term) -> Input {
    const SIMPLEST: [i128; 9] = [0, 1, -1, 2, 3, 4, 0x10, 0x100, 0x1000];
    let all = Term::all_of(conditions.iter().chain([goal]).cloned());
    let bound = variables([&all]);
    input = bound.iter().map(|&var| (var, input.get(var))).collect();
    // One variable may have room to shrink only after a later one has.
    for &var in bound.iter().take(MOST_SIMPLIFIED).chain(bound.iter().take(MOST_SIMPLIFIED)) {
        let known = input.get(var);
        let simpler = SIMPLEST.into_iter().map(|number| Some(Int::from_i128(var.width, number)));
        let fits = |&number: &Option<Int>| {
            input.set(var, number);
            input.evaluate(&all).holds()
        };
        let chosen = simpler.take_while(|&number| number != known).find(fits);
        input.set(var, chosen.unwrap_or(known));
    }
    input
}

/// For each block that may lead to `goal`, the fewest edges on the way.
fn distances(facts: &Facts<'_>, goal: BlockId) -> FxHashMap<BlockId, usize> {
    let mut distances = FxHashMap::from_iter([(goal, 0)]);
    let mut queue = VecDeque::from([(goal, 0)]);
    while let Some((block, distance)) = queue.pop_front().filter(|_| BLOCKS.admits(distances.len()))
    {
        for &from in facts.view.flow.predecessors(block) {
            distances.entry(from).or_insert_with(|| {
                queue.push_back((from, distance + 1));
                distance + 1
            });
        }
    }
    distances
}
