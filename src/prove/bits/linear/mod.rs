//! Word-level reasoning, whose cost does not grow with the width: the goal as linear constraints on
//! integers, split into cases only where a solution so far breaks one.

mod formula;
mod lemmas;
mod problem;
mod translate;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use formula::Formula;
use translate::Translation;

use super::Input;
use super::graph::Graph;
use super::range::Ranges;
use crate::prove::integer::{Constraint, Model, Steps, System};
use crate::prove::{GaveUp, Verdict};

/// The translation recurses along the graph.
const MOST_NODES: usize = 600;
/// Lemmas about one value of a factor that has many. They help to find solutions, not proofs.
const MOST_GUESSES: u32 = 3;

/// A set of depths in the tree of cases. The root, which nothing was chosen for, is not in it.
type Depths = u128;

/// Proves that the goal of `ranges` never holds, or finds an input that `confirms` accepts.
pub fn decide(
    graph: &Graph,
    ranges: &Ranges,
    steps: Steps,
    confirms: &dyn Fn(&Input) -> bool,
) -> Verdict<(), Input> {
    if ranges.cone().len() > MOST_NODES {
        return Verdict::Unknown(GaveUp::OutOfBudget);
    }
    let translation = Translation::new(graph, ranges);
    let root = Formula::all(translation.problem.required.iter().cloned());
    let mut search = Search {
        translation,
        steps,
        confirms,
        choices: Vec::new(),
        lemmas: Vec::new(),
        guesses: 0,
    };
    match search.case(System::default(), &root, 0) {
        Ok(_) => Verdict::Proved(()),
        Err(Stop::Found(input)) => Verdict::Refuted(input),
        Err(Stop::GaveUp(why)) => Verdict::Unknown(why),
    }
}

enum Stop {
    Found(Input),
    GaveUp(GaveUp),
}

impl From<GaveUp> for Stop {
    fn from(why: GaveUp) -> Self {
        Self::GaveUp(why)
    }
}

/// Cases of which one must hold, and the depth that requires it.
type Choice = (Rc<[Formula]>, u32);

struct Search<'a> {
    translation: Translation<'a>,
    steps: Steps,
    confirms: &'a dyn Fn(&Input) -> bool,
    /// Those on the way to the current case.
    choices: Vec<Choice>,
    lemmas: Vec<Choice>,
    guesses: u32,
}

fn depth_set(depth: u32) -> Depths {
    1 << depth & !1
}

impl Search<'_> {
    /// Shows that `formula` has no solution in `system`, and tells which depths that rests on.
    fn case(&mut self, mut system: System, formula: &Formula, depth: u32) -> Result<Depths, Stop> {
        if depth >= Depths::BITS {
            return Err(GaveUp::OutOfBudget.into());
        }
        let outer_choices = self.choices.len();
        let closed = if self.assume(&mut system, formula, depth)? {
            self.close(&system, depth)?
        } else {
            depth_set(depth)
        };
        self.choices.truncate(outer_choices);
        Ok(closed)
    }

    /// False if `formula` is plainly so.
    fn assume(
        &mut self,
        system: &mut System,
        formula: &Formula,
        depth: u32,
    ) -> Result<bool, GaveUp> {
        self.steps.spend(1)?;
        match formula {
            Formula::Known(value) => return Ok(*value),
            Formula::Atom(constraint) => {
                system.require((**constraint).clone(), Some(depth).filter(|&depth| depth > 0))
            }
            Formula::Any(cases) => self.choices.push((cases.clone(), depth)),
            Formula::All(parts) => {
                for part in parts.iter() {
                    if !self.assume(system, part, depth)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn close(&mut self, system: &System, depth: u32) -> Result<Depths, Stop> {
        let model = match system.refute(&mut self.steps) {
            Verdict::Proved(conflict) => {
                return Ok(conflict.tags().iter().fold(0, |set, &tag| set | depth_set(tag)));
            }
            Verdict::Unknown(why) => return Err(why.into()),
            Verdict::Refuted(model) => model,
        };
        let (cases, required_at) = self.broken_choice(&model)?;
        let mut closed = depth_set(required_at);
        for case in cases.iter() {
            let rests_on = self.case(system.clone(), case, depth + 1)?;
            // A conflict that this case had no part in closes the others too.
            if rests_on & depth_set(depth + 1) == 0 {
                return Ok(rests_on);
            }
            closed |= rests_on & !depth_set(depth + 1);
        }
        Ok(closed)
    }

    fn broken_choice(&mut self, model: &Model) -> Result<Choice, Stop> {
        self.steps.spend(2 * (self.choices.len() + self.lemmas.len()))?;
        let mut seen = FxHashMap::default();
        let mut known = self.choices.iter().chain(&self.lemmas);
        if let Some(choice) =
            known.find(|(cases, _)| !cases.iter().any(|case| holds(case, model, &mut seen)))
        {
            return Ok(choice.clone());
        }
        let input = self.translation.input(model);
        if (self.confirms)(&input) {
            return Err(Stop::Found(input));
        }
        let problem = &self.translation.problem;
        self.steps.spend(50 + 20 * (problem.products.len() + problem.powers.len()).pow(2))?;
        let lemma = problem.broken_lemma(model, false).or_else(|| {
            self.guesses += 1;
            problem.broken_lemma(model, self.guesses <= MOST_GUESSES)
        });
        let cases = match lemma.ok_or(GaveUp::Unsupported)? {
            Formula::Any(cases) => cases,
            only => Rc::from([only]),
        };
        self.lemmas.push((cases.clone(), 0));
        Ok((cases, 0))
    }
}

/// `seen` keeps shared parts from being evaluated again.
fn holds(formula: &Formula, model: &Model, seen: &mut FxHashMap<*const Formula, bool>) -> bool {
    let parts = match formula {
        Formula::Known(value) => return *value,
        Formula::Atom(constraint) => {
            return match &**constraint {
                Constraint::AtLeastZero(form) => !model.evaluate(form).is_negative(),
                Constraint::Zero(form) => model.evaluate(form).is_zero(),
            };
        }
        Formula::All(parts) | Formula::Any(parts) => parts,
    };
    if let Some(&known) = seen.get(&parts.as_ptr()) {
        return known;
    }
    let is_all = matches!(formula, Formula::All(_));
    let result = parts.iter().all(|part| holds(part, model, seen) == is_all) == is_all;
    seen.insert(parts.as_ptr(), result);
    result
}
