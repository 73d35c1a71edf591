//! Branch and bound: splits the cell with the highest bound, until a point attains that bound.

use std::collections::BinaryHeap;

use super::question::Cell;
use super::{Interval, Op, Question, linear};
use crate::prove::{Budget, Share, Steps};

/// A domain of at most this many points is worth a search to its end.
const SMALL_DOMAIN: u128 = 1 << 17;
/// Each step evaluates one operator.
const STEPS_ON_SMALL_DOMAIN: u64 = 1_000_000;
const STEPS_ON_LARGE_DOMAIN: u64 = 10_000;
/// All corners are tried first, where there are no more variables than this.
const MOST_CORNER_VARIABLES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// A short search, for a fact that only sharpens other results.
    Quick,
    /// The whole budget, and the affine prover where the search does not end.
    Full,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Greatest {
    /// The subject is at most this. `None` is a proof that no point meets the conditions.
    pub bound: Option<i128>,
    /// A point that meets the conditions and attains the bound, on both targets.
    pub point: Option<Vec<i128>>,
}

struct Search<'q> {
    question: &'q Question,
    steps: Steps,
    values: Vec<Option<Interval>>,
    /// For each step, the set of variables whose splitting may narrow it.
    causes: Vec<u64>,
    /// Each cell with the variables that are worth splitting.
    cells: Vec<(Cell, u64)>,
    /// The bound of a cell, and its place in `cells`. Among equals the latest comes first.
    waiting: BinaryHeap<(i128, usize)>,
}

impl Question {
    pub fn greatest(&self, effort: Effort, budget: Budget) -> Greatest {
        let [narrow, wide] = [0, 1].map(|target| self.on_target(target));
        let first = narrow.greatest_on_target(effort, budget);
        if narrow == wide {
            return first;
        }
        let is_settled = first.bound.is_some() && self.asks_for_any_point();
        let second =
            if is_settled { first.clone() } else { wide.greatest_on_target(effort, budget) };
        let bound = first.bound.max(second.bound);
        let attains =
            |point: &Vec<i128>| [&narrow, &wide].iter().all(|it| it.value_at(point) == bound);
        Greatest { bound, point: first.point.into_iter().chain(second.point).find(attains) }
    }

    pub(super) fn asks_for_any_point(&self) -> bool {
        matches!(self.steps[self.subject].op, Op::Constant(_))
    }

    fn greatest_on_target(&self, effort: Effort, budget: Budget) -> Greatest {
        let Some(domain) = self.domain() else { return Greatest::default() };
        let points = domain.iter().map(|range| range.length().saturating_add(1));
        let is_small = points.fold(1, u128::saturating_mul) <= SMALL_DOMAIN;
        let steps = Steps::new(
            "the search through a formula's domain",
            budget.share(if effort == Effort::Quick { Share::SideCondition } else { Share::Whole }),
            if is_small { STEPS_ON_SMALL_DOMAIN } else { STEPS_ON_LARGE_DOMAIN },
        );
        let (values, causes, cells, waiting) = Default::default();
        let found = Search { question: self, steps, values, causes, cells, waiting }.run(domain);
        match found {
            Greatest { bound: Some(bound), point: None } if effort == Effort::Full => {
                linear::sharpen(self, bound, budget)
            }
            _ => found,
        }
    }
}

impl Search<'_> {
    fn run(mut self, domain: Cell) -> Greatest {
        self.add(domain.clone());
        let Some(&(bound, _)) = self.waiting.peek() else { return Greatest::default() };
        if let Some(point) = corners(&domain).find(|it| self.question.value_at(it) == Some(bound)) {
            return Greatest { bound: Some(bound), point: Some(point) };
        }
        while let Some((bound, index)) = self.waiting.pop() {
            let (cell, mut open) = std::mem::take(&mut self.cells[index]);
            if open == 0 {
                // The cell has one value wherever it is defined, which may still be nowhere.
                let point: Vec<i128> = cell.iter().map(|range| range.low).collect();
                if self.question.value_at(&point) == Some(bound) {
                    return Greatest { bound: Some(bound), point: Some(point) };
                }
                open = u64::MAX;
            }
            let is_open =
                |&variable: &usize| open >> variable & 1 == 1 && cell[variable].length() > 0;
            let widest = (0..cell.len()).filter(is_open).max_by_key(|&it| cell[it].length());
            let Some(variable) = widest.filter(|_| self.steps.spend(2 * self.values.len()).is_ok())
            else {
                return Greatest { bound: Some(bound), point: None };
            };
            for half in halves(cell[variable]) {
                let mut part = cell.clone();
                part[variable] = half;
                self.add(part);
            }
        }
        Greatest::default()
    }

    /// Keeps a cell, unless it evidently has no point that meets the conditions.
    fn add(&mut self, cell: Cell) {
        let Self { question, values, causes, .. } = self;
        question.evaluate(&cell, values);
        let may_hold = |&condition: &usize| values[condition].is_some_and(|truth| truth.low < 0);
        let Some(subject) = values[question.subject] else { return };
        if !question.conditions.iter().all(may_hold) {
            return;
        }
        causes.clear();
        for (step, value) in question.steps.iter().zip(&*values) {
            let of = |position: usize| causes[step.operands[position]];
            let (count, chooser) = (step.operands.len(), step.operands.first());
            let own = match (&step.op, chooser.and_then(|&it| values[it])) {
                _ if value.is_none_or(|range| range.length() == 0) => 0,
                (Op::Variable { name, .. }, _) => 1 << name,
                (op, Some(chooser)) if op.is_choice() => {
                    op.arms(count, chooser).fold(of(0), |all, arm| all | of(arm))
                }
                _ => (0..count).fold(0, |all, position| all | of(position)),
            };
            causes.push(own);
        }
        let open =
            question.conditions.iter().fold(causes[question.subject], |all, &it| all | causes[it]);
        self.waiting.push((subject.high, self.cells.len()));
        self.cells.push((cell, open));
    }
}

fn corners(domain: &Cell) -> impl Iterator<Item = Vec<i128>> {
    let choices = match domain.len() {
        count @ ..=MOST_CORNER_VARIABLES => (0..1 << count).collect(),
        _ => vec![0, u64::MAX],
    };
    choices.into_iter().map(|highs: u64| {
        let end =
            |(at, range): (usize, &Interval)| [range.low, range.high][(highs >> at & 1) as usize];
        domain.iter().enumerate().map(end).collect()
    })
}

/// The half that is nearer to zero comes last. Programs deal in small numbers, so a range over many
/// magnitudes is split by magnitude.
fn halves(range: Interval) -> [Interval; 2] {
    let Interval { low, high } = range;
    if low < 0 && high >= 0 {
        return [Interval::new(low, -1), Interval::new(0, high)];
    }
    if low < 0 {
        return halves(range.not()).map(Interval::not);
    }
    let [least, most] = [low, high].map(|end| 128 - end.leading_zeros());
    let middle = if most - least > 12 { 1 << ((least + most) / 2) } else { low + (high - low) / 2 };
    [Interval::new(middle + 1, high), Interval::new(low, middle)]
}
