//! Word-level reasoning, whose cost does not grow with the width: the goal as linear constraints on
//! integers, split into cases only where a solution so far breaks one.
//!
//! # Model
//!
//! A word is an integer within the range of its width, read as unsigned or as signed. Wrapping
//! subtracts a multiple of 2^width, and a division has a quotient and a remainder variable. A product
//! of variables, a power of two and a bitwise `and` are fresh variables, bound only by lemmas.
//!
//! # Why it is sound
//!
//! Every input that meets the goal gives a solution of the problem, in which each fresh variable has
//! the true value of what it stands for; each lemma holds of those true values. So a problem without
//! solutions shows that the goal never holds. The search closes a choice only when the exact integer
//! solver has refuted each of its cases, or has refuted one without using it. The problem may have
//! further solutions, so a solution counts as a counterexample only once it has been evaluated.

mod bitwise;
mod formula;
mod lemmas;
mod problem;
mod translate;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use formula::Formula;
use translate::Translation;

use super::Input;
use super::graph::Graph;
use super::range::Ranges;
use crate::prove::integer::{Constraint, Model, System};
use crate::prove::{Cap, GaveUp, Steps, Verdict};

/// The translation recurses along the graph.
const NODES: Cap = Cap::new(600, "operators in linear reasoning");
/// Lemmas about one value of a factor that has many. They help to find solutions, not proofs.
const GUESSES: Cap = Cap::new(3, "guesses at the value of a factor");
/// Each depth is a bit of `Depths`.
const DEPTH: Cap = Cap::new(Depths::BITS as usize - 2, "nested cases in linear reasoning");

/// Longer ones seldom recur.
const LONGEST_DEAD_END: usize = 5;

/// A set of depths in the tree of cases. The root, which nothing was chosen for, is not in it.
type Depths = u128;

/// Proves that the goal of `ranges` never holds, or finds an input that `confirms` accepts.
pub fn decide(
    graph: &Graph,
    ranges: &Ranges,
    steps: Steps,
    confirms: &dyn Fn(&Input) -> bool,
) -> Verdict<(), Input> {
    if let Err(why) = NODES.check(ranges.cone().len()) {
        return Verdict::Unknown(why);
    }
    let translation = Translation::new(graph, ranges);
    let root = Formula::all(translation.problem.required.iter().cloned());
    let mut search = Search {
        translation,
        steps,
        confirms,
        awake: System::default(),
        dormant: Vec::new(),
        assumed: Vec::new(),
        choices: Vec::new(),
        lemmas: Vec::new(),
        path: Vec::new(),
        dead_ends: FxHashMap::default(),
        guesses: 0,
    };
    match search.case(&root, 0) {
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

/// A case by its place in a choice, which lives as long as the search.
type Case = *const Formula;

struct Search<'a> {
    translation: Translation<'a>,
    steps: Steps,
    confirms: &'a dyn Fn(&Input) -> bool,
    /// The constraints of the root that have mattered so far, and the others.
    awake: System,
    dormant: Vec<Rc<Constraint>>,
    /// The constraints and the choices on the way to the current case.
    assumed: Vec<(Rc<Constraint>, u32)>,
    choices: Vec<Choice>,
    lemmas: Vec<Choice>,
    guesses: usize,
    /// The cases taken, from depth 1 on.
    path: Vec<Case>,
    /// For a case, the sets of other cases with which it has no solution.
    dead_ends: FxHashMap<Case, Vec<SmallVec<[Case; 4]>>>,
}

fn depth_set(depth: u32) -> Depths {
    1 << depth & !1
}

impl Search<'_> {
    /// Shows that `formula` has no solution in the current case, and tells which depths that rests on.
    fn case(&mut self, formula: &Formula, depth: u32) -> Result<Depths, Stop> {
        DEPTH.check(depth as usize)?;
        let (outer_choices, outer_constraints) = (self.choices.len(), self.assumed.len());
        let closed =
            if self.assume(formula, depth)? { self.close(depth)? } else { depth_set(depth) };
        self.choices.truncate(outer_choices);
        self.assumed.truncate(outer_constraints);
        Ok(closed)
    }

    /// False if `formula` is, or requires, the constant false.
    fn assume(&mut self, formula: &Formula, depth: u32) -> Result<bool, GaveUp> {
        self.steps.spend(1)?;
        match formula {
            Formula::Known(value) => return Ok(*value),
            Formula::Atom(constraint) if depth == 0 => self.dormant.push(constraint.clone()),
            Formula::Atom(constraint) => self.assumed.push((constraint.clone(), depth)),
            Formula::Any(cases) => self.choices.push((cases.clone(), depth)),
            Formula::All(parts) => {
                for part in parts.iter() {
                    if !self.assume(part, depth)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    /// Solves the constraints of the current case. Most bounds never matter, and each makes elimination
    /// dearer, so a constraint of the root joins in only once a solution has broken it.
    fn solve(&mut self) -> Result<Result<Model, Depths>, GaveUp> {
        loop {
            let mut system = self.awake.clone();
            for (constraint, depth) in &self.assumed {
                system.require((**constraint).clone(), Some(*depth));
            }
            let model = match system.refute(&self.steps) {
                Verdict::Proved(conflict) => {
                    return Ok(Err(conflict
                        .tags()
                        .iter()
                        .fold(0, |set, &tag| set | depth_set(tag))));
                }
                Verdict::Unknown(why) => return Err(why),
                Verdict::Refuted(model) => model,
            };
            let count = self.dormant.len();
            self.steps.spend(count)?;
            for broken in self.dormant.extract_if(.., |constraint| !is_met(constraint, &model)) {
                self.awake.require((*broken).clone(), None);
            }
            if self.dormant.len() == count {
                return Ok(Ok(model));
            }
        }
    }

    fn close(&mut self, depth: u32) -> Result<Depths, Stop> {
        let model = match self.solve()? {
            Ok(model) => model,
            Err(conflict) => return Ok(conflict),
        };
        let (cases, required_at) = self.broken_choice(&model)?;
        let mut closed = depth_set(required_at);
        for case in cases.iter() {
            let rests_on = match self.dead_end(case) {
                Some(others) => others | depth_set(depth + 1),
                None => {
                    self.path.push(case);
                    let rests_on = self.case(case, depth + 1)?;
                    self.learn(rests_on);
                    self.path.pop();
                    rests_on
                }
            };
            // A conflict that this case had no part in closes the others too.
            if rests_on & depth_set(depth + 1) == 0 {
                return Ok(rests_on);
            }
            closed |= rests_on & !depth_set(depth + 1);
        }
        Ok(closed)
    }

    fn learn(&mut self, rests_on: Depths) {
        let taken =
            self.path.iter().zip(1..).filter(|&(_, depth)| rests_on & depth_set(depth) != 0);
        let cases: SmallVec<[Case; 4]> = taken.map(|(&case, _)| case).collect();
        for &case in cases.iter().filter(|_| cases.len() <= LONGEST_DEAD_END) {
            let others = cases.iter().copied().filter(|&other| other != case).collect();
            let known = self.dead_ends.entry(case).or_default();
            if !known.contains(&others) {
                known.push(others);
            }
        }
    }

    /// The depths whose cases are known to leave `case` no solution.
    fn dead_end(&self, case: Case) -> Option<Depths> {
        let depth =
            |other| Some(depth_set(self.path.iter().position(|taken| taken == other)? as u32 + 1));
        self.dead_ends
            .get(&case)?
            .iter()
            .find_map(|others| others.iter().try_fold(0, |set, other| Some(set | depth(other)?)))
    }

    /// Of the choices that `model` breaks, one with the fewest cases left; or else a new lemma.
    fn broken_choice(&mut self, model: &Model) -> Result<Choice, Stop> {
        self.steps.spend(2 * (self.choices.len() + self.lemmas.len()))?;
        let mut seen = FxHashMap::default();
        let is_made =
            |cases: &[Formula]| self.path.iter().any(|taken| cases.as_ptr_range().contains(taken));
        let known =
            self.choices.iter().rev().chain(&self.lemmas).filter(|(cases, _)| !is_made(cases));
        let broken =
            known.filter(|(cases, _)| !cases.iter().any(|case| holds(case, model, &mut seen)));
        let cases_left = |(cases, _): &&Choice| {
            cases.iter().filter(|&case| self.dead_end(case).is_none()).count().min(2)
        };
        if let Some(choice) = broken.min_by_key(cases_left) {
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
            problem.broken_lemma(model, GUESSES.admits(self.guesses))
        });
        let cases =
            match lemma.ok_or_else(|| GaveUp::Unsupported.log("a goal that is not linear"))? {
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
        Formula::Atom(constraint) => return is_met(constraint, model),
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

fn is_met(constraint: &Constraint, model: &Model) -> bool {
    match constraint {
        Constraint::AtLeastZero(form) => !model.evaluate(form).is_negative(),
        Constraint::Zero(form) => model.evaluate(form).is_zero(),
    }
}
