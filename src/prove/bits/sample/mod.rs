//! Sample points, which refute nearly every wrong claim before a prover sees it.
//!
//! Samples prove nothing. Steering only guesses where to move a point, and what the point then gives
//! is evaluated, so a bad guess costs time and never an answer.

mod draw;
mod steer;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Column, Input, Int, POINTS, Term, Var};

/// Rounds of steering towards the facts, and how many points are enough to stop early.
const FACT_ROUNDS: u32 = 6;
const ENOUGH_VALID: u32 = 44;

/// The points that `seek` may move, at most, and its rounds.
const SEEKERS: u32 = 16;
const SEEK_ROUNDS: u32 = 8;

/// How many points `simplest` looks at.
const COMPARED_POINTS: usize = 6;

/// `POINTS` inputs, steered so that the facts hold at most of them.
pub struct Samples {
    /// Every subterm seen, after its operands.
    steps: Vec<Step>,
    places: FxHashMap<Term, usize>,
    facts: Vec<usize>,
    constants: Vec<Int>,
    rng: Rng,
}

struct Step {
    term: Term,
    args: SmallVec<[usize; 3]>,
    column: Column,
    is_stale: bool,
}

/// A step that should be a number, and which one if it matters.
type Aim = (usize, Option<Int>);

impl Samples {
    /// Points for the variables of `terms` and `facts`: edge values, the constants in sight and
    /// their neighbours, equal and adjacent variables. The same arguments give the same points.
    pub fn new(facts: &[Term], terms: &[&Term]) -> Self {
        let mut samples = Self::drawn(facts, terms);
        let aims = samples.aims(&[]);
        for _ in 0..FACT_ROUNDS {
            let valid = samples.valid();
            if valid.count_ones() >= ENOUGH_VALID {
                break;
            }
            samples.steer(&aims, !valid);
        }
        samples
    }

    /// As `new`, but not steered.
    pub(super) fn drawn(facts: &[Term], terms: &[&Term]) -> Self {
        let mut samples = Self {
            steps: Vec::with_capacity(28),
            places: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            facts: Vec::new(),
            constants: Vec::new(),
            rng: Rng::with_seed(1),
        };
        samples.facts = facts.iter().map(|fact| samples.place(fact)).collect();
        for term in terms {
            samples.place(term);
        }
        let constants = samples.steps.iter().filter_map(|step| step.term.as_constant());
        samples.constants = constants.filter(|constant| constant.width() > 1).collect();
        samples.draw();
        samples.refresh();
        samples
    }

    /// The points where all facts hold. Only these say anything.
    pub fn valid(&self) -> u64 {
        self.facts.iter().fold(u64::MAX, |valid, &fact| valid & self.steps[fact].column.gives(true))
    }

    /// The values of any term; those of its subterms are kept too. A variable that `new` did not
    /// see is 0.
    pub fn column(&mut self, term: &Term) -> Column {
        let place = self.evaluated(term);
        self.steps[place].column.clone()
    }

    pub fn input(&self, point: usize) -> Input {
        self.variables().map(|(var, step)| (var, step.column.get(point).int())).collect()
    }

    /// The input at one of `points` that is easy to read: no poison, and small numbers.
    pub fn simplest(&self, points: u64) -> Option<Input> {
        let length = |step: &Step, point| match step.column.get(point).int() {
            Some(value) => {
                2 * (value.width() - value.abs().leading_zeros()) + u32::from(value.is_negative())
            }
            None => 1 << 12,
        };
        let total =
            |&point: &usize| self.variables().map(|(_, step)| length(step, point)).sum::<u32>();
        // The first points start small, so they are the likely ones.
        each(points).take(COMPARED_POINTS).min_by_key(total).map(|point| self.input(point))
    }

    /// A valid point at which `target` does not refine `source`.
    pub fn refute(&mut self, source: &Term, target: &Term) -> Option<Input> {
        let points = self.column(source).differs(&self.column(target));
        self.simplest(points & self.valid())
    }

    /// The valid points where `condition` gives `outcome`. If there are none, it moves some points
    /// until there are, and older columns are stale.
    pub fn seek(&mut self, condition: &Term, outcome: bool) -> u64 {
        self.pursue(&[(condition, Some(outcome))], SEEK_ROUNDS)
    }

    /// As `seek`, for points where each term is a number, and where given that outcome.
    pub(super) fn pursue(&mut self, wishes: &[(&Term, Option<bool>)], rounds: u32) -> u64 {
        let aims = self.aims(wishes);
        let mut seekers = 0;
        for round in 0..rounds {
            if self.reached(&aims) != 0 {
                break;
            }
            // A few points get several steps each; then others get their turn.
            if round % SEEK_ROUNDS == 0 {
                seekers = (u64::MAX / ((1 << (POINTS as u32 / SEEKERS)) - 1))
                    .rotate_left(self.rng.u32(..4));
            }
            self.steer(&aims, seekers);
        }
        self.reached(&aims)
    }

    fn aims(&mut self, wishes: &[(&Term, Option<bool>)]) -> Vec<Aim> {
        let mut aims: Vec<Aim> =
            self.facts.iter().map(|&fact| (fact, Some(Int::from_bool(true)))).collect();
        aims.extend(
            wishes
                .iter()
                .map(|&(term, outcome)| (self.evaluated(term), outcome.map(Int::from_bool))),
        );
        aims
    }

    fn reached(&self, aims: &[Aim]) -> u64 {
        aims.iter().fold(u64::MAX, |points, &(place, outcome)| {
            let column = &self.steps[place].column;
            points & outcome.map_or(column.values(), |outcome| column.gives(outcome.is_one()))
        })
    }

    fn variables(&self) -> impl Iterator<Item = (Var, &Step)> {
        self.steps.iter().filter_map(|step| Some((step.term.as_variable()?, step)))
    }

    /// Adds the steps that `term` lacks, as stale ones.
    fn place(&mut self, term: &Term) -> usize {
        term.fold(
            &mut self.places,
            |_| None,
            |term, args| {
                let width = if term.as_variable().is_some() { term.width() } else { 1 };
                let column = Column::constant(Int::zero(width));
                self.steps.push(Step {
                    term: term.clone(),
                    args: args.into(),
                    column,
                    is_stale: true,
                });
                self.steps.len() - 1
            },
        )
    }

    fn evaluated(&mut self, term: &Term) -> usize {
        let first_new = self.steps.len();
        let place = self.place(term);
        self.refresh_from(first_new);
        place
    }

    fn refresh(&mut self) {
        self.refresh_from(0);
    }

    /// Evaluates the stale steps, and those that depend on them.
    fn refresh_from(&mut self, first: usize) {
        for place in first..self.steps.len() {
            let Step { term, args, is_stale, .. } = &self.steps[place];
            if term.as_variable().is_none()
                && (*is_stale || args.iter().any(|&arg| self.steps[arg].is_stale))
            {
                let columns: SmallVec<[_; 3]> =
                    args.iter().map(|&arg| &self.steps[arg].column).collect();
                let column = Column::apply(term.op(), term.flags(), term.width(), &columns);
                drop(columns);
                (self.steps[place].column, self.steps[place].is_stale) = (column, true);
            }
        }
        self.steps[first..].iter_mut().for_each(|step| step.is_stale = false);
    }
}

/// The points of a set.
fn each(mut points: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let point = points.trailing_zeros() as usize;
        points &= points.checked_sub(1)?;
        Some(point)
    })
}
