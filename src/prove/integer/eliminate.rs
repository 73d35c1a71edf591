//! Decides a conjunction by eliminating one variable after another (Pugh's Omega test).

use super::row::{Origins, Row, merge_parallel, tighten_all};
use super::{Int, Linear, Model, Variable};
use crate::prove::{Cap, GaveUp, Steps};

pub(super) const SPLITS: Cap = Cap::new(200, "nested case splits in linear reasoning");

/// Past this many cases, it pays to look for a variable with a narrower range.
const FEW_CASES: i64 = 12;

pub(super) enum Outcome {
    Feasible(Model),
    Infeasible(Origins),
}

/// How to find the value of a variable once those that outlived it have theirs.
enum Eliminated {
    /// The variable was replaced by itself plus this expression.
    Shifted(Variable, Linear),
    Between(Bounds),
}

pub(super) fn solve(mut rows: Vec<Row>, steps: &Steps, depth: usize) -> Result<Outcome, GaveUp> {
    SPLITS.check(depth)?;
    let mut trail = Vec::with_capacity(rows.len());
    let mut model = loop {
        if let Some(origins) = remove_equalities(&mut rows, &mut trail, steps)? {
            return Ok(Outcome::Infeasible(origins));
        }
        let Some((variable, is_exact)) = cheapest_variable(&rows, None) else {
            break Model::default();
        };
        if !is_exact {
            match solve_inexact(rows, variable, steps, depth + 1)? {
                Outcome::Feasible(model) => break model,
                infeasible => return Ok(infeasible),
            }
        }
        let bounds = Bounds::take(&mut rows, variable);
        bounds.project(&mut rows, Shadow::Real, steps)?;
        trail.push(Eliminated::Between(bounds));
    };
    for eliminated in trail.iter().rev() {
        match eliminated {
            Eliminated::Shifted(variable, change) => {
                model.set(*variable, model.value(*variable) + model.evaluate(change));
            }
            Eliminated::Between(bounds) => {
                let fits = bounds.extend(&mut model);
                debug_assert!(fits, "an exact elimination leaves room for an integer");
            }
        }
    }
    Ok(Outcome::Feasible(model))
}

/// A lower bound of `objective`, which is not always reached. Without one, the objective is
/// unbounded or the rows are infeasible.
pub(super) fn relaxed_minimum(
    mut rows: Vec<Row>,
    objective: &Linear,
    steps: &Steps,
) -> Result<Option<(Int, Origins)>, GaveUp> {
    let last = rows.iter().map(|row| &row.linear).chain([objective]).filter_map(|l| l.terms.last());
    let ceiling = last.map(|term| term.0 + 1).max().unwrap_or(0);
    rows.push(Row::inequality(Linear::variable(ceiling) - objective, Origins::default()));
    while remove_equalities(&mut rows, &mut Vec::new(), steps)?.is_none() {
        let Some((variable, _)) = cheapest_variable(&rows, Some(ceiling)) else {
            return Ok(rows.pop().map(|row| (-row.linear.constant, row.origins)));
        };
        Bounds::take(&mut rows, variable).project(&mut rows, Shadow::Real, steps)?;
    }
    Ok(None)
}

/// Leaves tight inequalities only, or returns a conflict.
fn remove_equalities(
    rows: &mut Vec<Row>,
    trail: &mut Vec<Eliminated>,
    steps: &Steps,
) -> Result<Option<Origins>, GaveUp> {
    loop {
        steps.spend(rows.len())?;
        let mut tidied = tighten_all(rows);
        if tidied.is_ok() && !rows.iter().any(|row| row.is_equality) {
            tidied = merge_parallel(rows);
        }
        if let Err(origins) = tidied {
            return Ok(Some(origins));
        }
        let Some((row, variable, factor)) = pivot(rows) else { return Ok(None) };
        // With a factor of 1 or -1 this solves the equality. With another it is a change of
        // variable, true without any premise, that leaves smaller factors as in Euclid's algorithm.
        let terms = row.linear.terms.iter().filter(|term| term.0 != variable || factor.is_unit());
        let change = Linear::new(
            terms.map(|(other, coefficient)| (*other, -coefficient.round_div(factor))),
            -row.linear.constant.round_div(factor),
        );
        let origins = if factor.is_unit() { row.origins.clone() } else { Origins::default() };
        for row in rows.iter_mut() {
            if let Some(coefficient) = row.linear.coefficient(variable) {
                row.linear = row.linear.combine(&Int::ONE, &change, coefficient);
                row.origins.add(&origins);
                steps.spend(row.linear.size())?;
            }
        }
        trail.push(Eliminated::Shifted(variable, change));
    }
}

/// The first term with the smallest factor in any equality.
fn pivot(rows: &[Row]) -> Option<(&Row, Variable, &Int)> {
    let mut best: Option<(&Row, Variable, &Int)> = None;
    for row in rows.iter().filter(|row| row.is_equality) {
        for (variable, factor) in &row.linear.terms {
            if factor.is_unit() {
                return Some((row, *variable, factor));
            }
            if best.is_none_or(|(.., least)| factor.abs() < least.abs()) {
                best = Some((row, *variable, factor));
            }
        }
    }
    best
}

/// The variable to eliminate next, and whether that loses nothing.
fn cheapest_variable(rows: &[Row], except: Option<Variable>) -> Option<(Variable, bool)> {
    let mut uses: Vec<(Variable, bool, u64)> = Vec::with_capacity(rows.len() * 3);
    for (variable, factor) in rows.iter().flat_map(|row| &row.linear.terms) {
        let size = factor.to_i64().map_or(u64::MAX, i64::unsigned_abs);
        if Some(*variable) != except {
            uses.push((*variable, factor.is_negative(), size));
        }
    }
    uses.sort_unstable();
    let priced = uses.chunk_by(|a, b| a.0 == b.0).map(|uses| {
        let (lower, upper) = uses.split_at(uses.partition_point(|used| !used.1));
        let largest = |side: &[(Variable, bool, u64)]| side.last().map_or(1, |used| used.2);
        let growth = (lower.len() * upper.len()) as i64 - uses.len() as i64;
        (largest(lower).min(largest(upper)), growth, uses[0].0)
    });
    priced.min().map(|(factor, _, variable)| (variable, factor == 1))
}

#[derive(Clone, Copy, PartialEq)]
enum Shadow {
    /// Holds wherever a rational value fits between the bounds.
    Real,
    /// Holds only where the bounds are so far apart that an integer fits.
    Dark,
}

/// The rows that hold one variable, each with the size of its factor there.
struct Bounds {
    variable: Variable,
    lower: Vec<(Int, Row)>,
    upper: Vec<(Int, Row)>,
}

impl Bounds {
    fn take(rows: &mut Vec<Row>, variable: Variable) -> Self {
        let mut bounds = Self { variable, lower: Vec::new(), upper: Vec::new() };
        for row in rows.extract_if(.., |row| row.linear.coefficient(variable).is_some()) {
            let factor = row.linear.coefficient(variable).cloned().unwrap_or_default();
            let side = if factor.is_negative() { &mut bounds.upper } else { &mut bounds.lower };
            side.push((factor.abs(), row));
        }
        bounds
    }

    fn project(&self, rows: &mut Vec<Row>, shadow: Shadow, steps: &Steps) -> Result<(), GaveUp> {
        for (a, lower) in &self.lower {
            for (b, upper) in &self.upper {
                let mut linear = lower.linear.combine(b, &upper.linear, a);
                if shadow == Shadow::Dark {
                    linear = linear.plus((Int::ONE - a) * (b - Int::ONE));
                }
                steps.spend(linear.size())?;
                rows.push(Row::inequality(linear, lower.origins.with(&upper.origins)));
            }
        }
        Ok(())
    }

    /// Gives the variable the value nearest to 0 that fits, if one does.
    fn extend(&self, model: &mut Model) -> bool {
        model.set(self.variable, Int::ZERO);
        let slack = |(factor, row): &(Int, Row)| model.evaluate(&row.linear).floor_div(factor);
        let low = self.lower.iter().map(slack).min().map(|slack| -slack);
        let high = self.upper.iter().map(slack).min();
        let value = low.map_or(Int::ZERO, |low| low.max(Int::ZERO));
        let value = high.map_or(value.clone(), |high| high.min(value));
        model.set(self.variable, value);
        self.lower.iter().all(|(_, row)| !model.evaluate(&row.linear).is_negative())
    }

    /// An integer point outside the dark shadow lies close to a bound, on whichever side we look.
    fn splinters(&self) -> Vec<Cases> {
        let near = |side: &[(Int, Row)], other: &[(Int, Row)]| -> Vec<Cases> {
            let most = other.iter().map(|bound| &bound.0).max().unwrap_or(&Int::ONE).clone();
            let count = |factor: &Int| (factor * &most - factor).floor_div(&most);
            side.iter()
                .map(|(factor, row)| Cases { row: row.clone(), count: count(factor) })
                .collect()
        };
        let (low, high) = (near(&self.lower, &self.upper), near(&self.upper, &self.lower));
        if total(&low) <= total(&high) { low } else { high }
    }
}

/// The equalities `row == 0`, `row == 1` and so on, `count` of them.
struct Cases {
    row: Row,
    count: Int,
}

fn total(cases: &[Cases]) -> Int {
    cases.iter().fold(Int::ZERO, |sum, cases| sum + &cases.count)
}

fn solve_inexact(
    rows: Vec<Row>,
    variable: Variable,
    steps: &Steps,
    depth: usize,
) -> Result<Outcome, GaveUp> {
    let mut others = rows.clone();
    let bounds = Bounds::take(&mut others, variable);
    let solve_shadow = |shadow| {
        let mut projected = others.clone();
        bounds.project(&mut projected, shadow, steps)?;
        solve(projected, steps, depth)
    };
    let mut origins = Origins::default();
    for shadow in [Shadow::Real, Shadow::Dark] {
        match solve_shadow(shadow)? {
            Outcome::Feasible(mut model) => {
                if bounds.extend(&mut model) {
                    return Ok(Outcome::Feasible(model));
                }
            }
            Outcome::Infeasible(dark) if shadow == Shadow::Dark => origins = dark,
            infeasible => return Ok(infeasible),
        }
    }
    let mut all_cases = bounds.splinters();
    if let Some(band) = narrowest_band(&rows, &total(&all_cases), steps)? {
        origins = band.row.origins.clone();
        all_cases = vec![band];
    }
    for Cases { row, count } in all_cases {
        let mut value = Int::ZERO;
        while value < count {
            let mut case = rows.clone();
            let linear = row.linear.clone().plus(-&value);
            case.push(Row { linear, is_equality: true, origins: row.origins.clone() });
            match solve(case, steps, depth)? {
                Outcome::Infeasible(more) => origins.add(&more),
                feasible => return Ok(feasible),
            }
            value += &Int::ONE;
        }
    }
    Ok(Outcome::Infeasible(origins))
}

/// A linear form with fewer than `limit` possible values.
fn narrowest_band(rows: &[Row], limit: &Int, steps: &Steps) -> Result<Option<Cases>, GaveUp> {
    let band = |linear: Linear, width: Int, origins| Cases {
        row: Row::inequality(linear, origins),
        count: width + Int::ONE,
    };
    let mut bands: Vec<Cases> = (rows.windows(2))
        .filter_map(|pair| {
            let width = pair[0].width_to(&pair[1])?;
            Some(band(pair[0].linear.clone(), width, pair[0].origins.with(&pair[1].origins)))
        })
        .collect();
    if bands.iter().map(|band| &band.count).chain([limit]).all(|n| *n > Int::from(FEW_CASES)) {
        let mut variables: Vec<Variable> =
            rows.iter().flat_map(|row| &row.linear.terms).map(|term| term.0).collect();
        variables.sort_unstable();
        variables.dedup();
        for linear in variables.into_iter().map(Linear::variable) {
            if let Some((low, below)) = relaxed_minimum(rows.to_vec(), &linear, steps)?
                && let Some((negated_high, above)) =
                    relaxed_minimum(rows.to_vec(), &-&linear, steps)?
            {
                bands.push(band(linear.plus(-&low), -negated_high - low, below.with(&above)));
            }
        }
    }
    Ok(bands.into_iter().filter(|band| band.count < *limit).min_by(|a, b| a.count.cmp(&b.count)))
}
