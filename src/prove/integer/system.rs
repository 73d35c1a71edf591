use super::eliminate::{self, Outcome, SPLITS};
use super::row::{Origins, Row};
use super::{Int, Linear, Model};
use crate::prove::{GaveUp, Steps, Verdict};

/// The caller's name for a constraint. Several may share one.
pub type Tag = u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    AtLeastZero(Linear),
    Zero(Linear),
}

/// The proof that a system has no integer solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict(Vec<Tag>);

impl Conflict {
    /// Sorted. These constraints and the untagged ones cannot all hold.
    pub fn tags(&self) -> &[Tag] {
        &self.0
    }
}

/// A proved bound. That of a minimum or a maximum is the best one, unless the steps ran out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub value: Int,
    pub tags: Vec<Tag>,
}

/// Linear constraints on integer variables, all of which must hold.
#[derive(Clone, Debug, Default)]
pub struct System {
    rows: Vec<Row>,
    choices: Vec<Choice>,
    tags: Vec<Tag>,
}

/// All rows of at least one case hold.
#[derive(Clone, Debug)]
struct Choice {
    cases: Vec<Vec<Row>>,
    origins: Origins,
}

impl System {
    /// A constraint without a tag, such as a definition, is never named in an answer.
    pub fn require(&mut self, constraint: Constraint, tag: Option<Tag>) {
        let origins = self.origins(tag);
        self.rows.push(row(constraint, origins));
    }

    /// Requires all constraints of at least one case.
    pub fn require_any(&mut self, cases: Vec<Vec<Constraint>>, tag: Option<Tag>) {
        let origins = self.origins(tag);
        let rows =
            |case: Vec<Constraint>| case.into_iter().map(|c| row(c, origins.clone())).collect();
        let cases = cases.into_iter().map(rows).collect();
        self.choices.push(Choice { cases, origins });
    }

    /// Proves that there is no solution, or gives one, with values near 0.
    pub fn refute(&self, steps: &Steps) -> Verdict<Conflict, Model> {
        match self.solve(self.rows.clone(), steps, 0) {
            Ok(Outcome::Feasible(model)) => Verdict::Refuted(model),
            Ok(Outcome::Infeasible(origins)) => Verdict::Proved(Conflict(self.tags_of(&origins))),
            Err(reason) => Verdict::Unknown(reason),
        }
    }

    /// The least value of `objective`. `None` if it has none, if there is no solution at all, or if
    /// no bound was found in time.
    pub fn minimum(&self, objective: &Linear, steps: &Steps) -> Option<Bound> {
        let Verdict::Refuted(model) = self.refute(steps) else { return None };
        self.minimum_from(&model, objective, steps)
    }

    /// Like `minimum`, where `model` is known to be a solution.
    pub fn minimum_from(&self, model: &Model, objective: &Linear, steps: &Steps) -> Option<Bound> {
        let (low, mut origins) = self.relaxed_minimum(self.rows.clone(), 0, objective, steps)?;
        let (mut low, mut reached) = (low?, model.evaluate(objective));
        // The relaxed bound is nearly always reached, so it is tried before any halving.
        let mut probe = low.clone();
        while low < reached {
            let mut rows = self.rows.clone();
            rows.push(Row::inequality((-objective).plus(probe.clone()), Origins::default()));
            match self.solve(rows, steps, 0) {
                Ok(Outcome::Feasible(model)) => reached = model.evaluate(objective),
                Ok(Outcome::Infeasible(more)) => (low, origins) = (probe + Int::ONE, more),
                Err(_) => break,
            }
            probe = (&low + &reached).floor_div(&Int::from(2));
        }
        Some(Bound { value: low, tags: self.tags_of(&origins) })
    }

    /// Some lower bound of `objective`, found without a search for integer solutions.
    pub fn lower_bound(&self, objective: &Linear, steps: &Steps) -> Option<Bound> {
        let (low, origins) = self.relaxed_minimum(self.rows.clone(), 0, objective, steps)?;
        Some(Bound { value: low?, tags: self.tags_of(&origins) })
    }

    pub fn maximum_from(&self, model: &Model, objective: &Linear, steps: &Steps) -> Option<Bound> {
        let bound = self.minimum_from(model, &-objective, steps)?;
        Some(Bound { value: -bound.value, ..bound })
    }

    /// Splits only on a choice that the solution so far breaks.
    fn solve(&self, rows: Vec<Row>, steps: &Steps, depth: usize) -> Result<Outcome, GaveUp> {
        if self.choices.is_empty() {
            return eliminate::solve(rows, steps, depth);
        }
        steps.spend(self.choices.len())?;
        let outcome = eliminate::solve(rows.clone(), steps, depth)?;
        let Outcome::Feasible(model) = &outcome else { return Ok(outcome) };
        let holds =
            |case: &Vec<Row>| case.iter().all(|row| row.holds_at(&model.evaluate(&row.linear)));
        let Some(broken) = self.choices.iter().find(|choice| !choice.cases.iter().any(holds))
        else {
            return Ok(outcome);
        };
        let mut origins = broken.origins.clone();
        for case in &broken.cases {
            match self.solve([&rows[..], case].concat(), steps, depth + 1)? {
                Outcome::Infeasible(more) => origins.add(&more),
                feasible => return Ok(feasible),
            }
        }
        Ok(Outcome::Infeasible(origins))
    }

    /// Some lower bound, for which it splits on the choices from `next` on until there is one. The
    /// inner `None` is the bound of no solution at all.
    fn relaxed_minimum(
        &self,
        rows: Vec<Row>,
        next: usize,
        objective: &Linear,
        steps: &Steps,
    ) -> Option<(Option<Int>, Origins)> {
        if let Some((low, origins)) =
            eliminate::relaxed_minimum(rows.clone(), objective, steps).ok()?
        {
            return Some((Some(low), origins));
        }
        if next > 0
            && let Outcome::Infeasible(origins) = eliminate::solve(rows.clone(), steps, 0).ok()?
        {
            return Some((None, origins));
        }
        let choice = self.choices.get(next).filter(|_| SPLITS.admits(next + 1))?;
        let (mut least, mut origins) = (None, choice.origins.clone());
        for case in &choice.cases {
            let rows = [&rows[..], case].concat();
            let (low, more) = self.relaxed_minimum(rows, next + 1, objective, steps)?;
            least = least.into_iter().chain(low).min();
            origins.add(&more);
        }
        Some((least, origins))
    }

    fn origins(&mut self, tag: Option<Tag>) -> Origins {
        let Some(tag) = tag else { return Origins::default() };
        if self.tags.last() != Some(&tag) {
            self.tags.push(tag);
        }
        Origins::of(self.tags.len() - 1)
    }

    fn tags_of(&self, origins: &Origins) -> Vec<Tag> {
        let used = self.tags.iter().enumerate().filter(|(index, _)| origins.contains(*index));
        let mut tags: Vec<Tag> = used.map(|(_, tag)| *tag).collect();
        tags.sort_unstable();
        tags.dedup();
        tags
    }
}

fn row(constraint: Constraint, origins: Origins) -> Row {
    match constraint {
        Constraint::AtLeastZero(linear) => Row::inequality(linear, origins),
        Constraint::Zero(linear) => Row { linear, is_equality: true, origins },
    }
}
