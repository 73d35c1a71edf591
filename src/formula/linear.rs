//! Hands a question to the affine prover, which sees how variables are related where intervals do not.
//!
//! Every point of the question meets the premises. An operator that is not linear becomes a new
//! variable within its interval. An arm that a choice passes over may be undefined, so what holds
//! only because a step is defined is stated for the *needed* steps alone, which no choice guards.

use super::{Greatest, Interval, Op, Question};
use crate::affine::{self, Constraint, Expr, Extremum, Facts, Premise, Var};
use crate::prove::{Budget, Cap, Verdict};

const STEPS: Cap = Cap::new(96, "operators in a formula for the affine prover");
const CASES: Cap = Cap::new(16, "cases of one condition");
/// A larger expression gets a variable, so that shared parts are not repeated.
const MOST_NODES: u32 = 32;

/// At least one of the cases holds in full.
type Cases = Vec<Vec<Constraint>>;

struct Translation<'q> {
    question: &'q Question,
    ranges: Vec<Option<Interval>>,
    exprs: Vec<Option<Expr>>,
    /// For each step, where it is false and where it is true.
    cases: Vec<[Option<Cases>; 2]>,
    premises: Vec<Premise>,
}

/// Improves on a search that ended with this bound and no point.
pub(super) fn sharpen(question: &Question, bound: i128, budget: Budget) -> Greatest {
    let open = Greatest { bound: Some(bound), point: None };
    let Some(mut translation) = Translation::new(question) else { return open };
    let subject = translation.expr(question.subject);
    let facts = Facts { premises: translation.premises, budget };
    if !question.asks_for_any_point() {
        let high = facts.range(&subject).high.and_then(|high| high.to_i64());
        return Greatest { bound: Some(high.map_or(bound, |high| bound.min(high.into()))), ..open };
    }
    match facts.refute() {
        Verdict::Proved(_) => Greatest::default(),
        Verdict::Refuted(found) => {
            let steps = question.steps.iter().enumerate();
            let variables = steps.filter(|(_, step)| matches!(step.op, Op::Variable { .. }));
            let number = |(step, _)| found.value(Var::Dim(step as u32)).to_i64().map(i128::from);
            let point: Option<Vec<i128>> = variables.map(number).collect();
            Greatest { point: point.filter(|it| question.value_at(it).is_some()), ..open }
        }
        Verdict::Unknown(_) => open,
    }
}

impl<'q> Translation<'q> {
    fn new(question: &'q Question) -> Option<Self> {
        let (count, mut ranges) = (question.steps.len(), Vec::new());
        STEPS.check(count).ok()?;
        question.evaluate(&question.domain()?, &mut ranges);
        let (exprs, cases) = (vec![None; count], vec![[None, None]; count]);
        let mut translation = Self { question, ranges, exprs, cases, premises: Vec::new() };
        let mut is_needed = vec![false; count];
        is_needed[question.subject] = true;
        for &condition in &question.conditions {
            is_needed[condition] = true;
            let cases = translation.cases(condition, true);
            translation.premises.push(Premise::cases(cases));
        }
        for (position, step) in question.steps.iter().enumerate().rev() {
            if is_needed[position] {
                let needed = if step.op.is_choice() { 1 } else { step.operands.len() };
                step.operands[..needed].iter().for_each(|&operand| is_needed[operand] = true);
                translation.state_defined(position);
            }
        }
        Some(translation)
    }

    fn state_defined(&mut self, position: usize) {
        let step = &self.question.steps[position];
        match step.op {
            Op::Fits(_) | Op::Within(_) => {
                let expr = self.expr(position);
                self.state_range(position, &expr);
            }
            Op::Mod => {
                let (rest, divisor) = (self.expr(position), self.expr(step.operands[1]));
                if divisor.as_constant().is_none() {
                    self.premises.push(Constraint::at_least(divisor - 1, rest).into());
                }
            }
            _ => {}
        }
    }

    fn state_range(&mut self, position: usize, expr: &Expr) {
        let Interval { low, high } = self.ranges[position].unwrap_or(Interval::ALL);
        let above = (low != i128::MIN).then(|| Constraint::at_least(expr.clone(), literal(low)));
        let below = (high != i128::MAX).then(|| Constraint::at_least(literal(high), expr.clone()));
        self.premises.push(Premise::all(above.into_iter().chain(below)));
    }

    fn is_condition(&self, position: usize) -> bool {
        self.ranges[position].is_some_and(|range| range.is_within(Interval::TRUTH))
    }

    fn expr(&mut self, position: usize) -> Expr {
        if let Some(known) = &self.exprs[position] {
            return known.clone();
        }
        let own = Expr::dim(position as u32);
        let expr = match self.inline(position) {
            Some(expr) if expr.size() <= MOST_NODES => expr,
            Some(expr) => {
                self.premises.push(Constraint::equal(own.clone(), expr).into());
                own
            }
            None => {
                self.define(position, &own);
                own
            }
        };
        self.exprs[position].insert(expr).clone()
    }

    /// The step as an affine expression, if it is one.
    fn inline(&mut self, position: usize) -> Option<Expr> {
        let steps = &self.question.steps;
        let operands = &steps[position].operands;
        Some(match steps[position].op {
            Op::Constant(number) => literal(number),
            Op::Sum(constant, ref factors) => {
                let terms =
                    operands.iter().zip(factors).map(|(&it, &by)| self.expr(it) * literal(by));
                Expr::sum(terms.chain([literal(constant)]))
            }
            ref op @ (Op::FloorDiv | Op::Mod) => {
                let Op::Constant(divisor @ 1..) = steps[operands[1]].op else { return None };
                let op = if *op == Op::Mod { affine::Op::Mod } else { affine::Op::FloorDiv };
                let divisor = i64::try_from(divisor).ok()?;
                Expr::binary(op, self.expr(operands[0]), divisor.into())
            }
            Op::Fits(_) | Op::Within(_) => self.expr(operands[0]),
            _ => return None,
        })
    }

    /// States what `own`, the variable of a step, is.
    fn define(&mut self, position: usize, own: &Expr) {
        let step = &self.question.steps[position];
        let is = |expr: Expr| Constraint::equal(own.clone(), expr);
        let cases = match step.op {
            Op::Min | Op::Max => {
                let which = if step.op == Op::Min { Extremum::Min } else { Extremum::Max };
                let operands = [0, 1].map(|it| self.expr(step.operands[it]));
                return self.premises.extend(Premise::extremum(own, which, &operands));
            }
            Op::Select => {
                let arms = [1, 2].map(|it| self.expr(step.operands[it]));
                self.choice(step.operands[0], arms.map(|arm| vec![vec![is(arm)]]))
            }
            Op::IsNegative | Op::IsZero => {
                self.choice(position, [-1, 0].map(|truth| vec![vec![is(truth.into())]]))
            }
            Op::Wrap(bits) => {
                let (exact, Interval { low, high }) = (self.expr(step.operands[0]), bits.widest());
                let [least, most] = [low, high].map(literal);
                let fits = [
                    Constraint::at_least(own.clone(), least.clone()),
                    Constraint::at_least(most.clone(), own.clone()),
                ];
                self.premises.push(Premise::all(fits));
                vec![
                    vec![is(exact.clone())],
                    vec![Constraint::at_least(exact.clone() - 1, most)],
                    vec![Constraint::at_least(least - 1, exact)],
                ]
            }
            Op::Unsigned(bits) => {
                let (signed, period) = (self.expr(step.operands[0]), literal(1 << bits.0[1]));
                let fits = [
                    Constraint::at_least(own.clone(), 0),
                    Constraint::at_least(period.clone() - 1, own.clone()),
                ];
                self.premises.push(Premise::all(fits));
                vec![
                    vec![is(signed.clone())],
                    vec![is(signed.clone() + period.clone())],
                    vec![Constraint::at_least(signed.clone(), period.clone())],
                    vec![Constraint::at_least(-period - 1, signed)],
                ]
            }
            _ => return self.state_range(position, own),
        };
        self.premises.push(Premise::cases(cases));
    }

    /// The first of `arms` where a condition holds, and else the second.
    fn choice(&mut self, condition: usize, [yes, no]: [Cases; 2]) -> Cases {
        either(both(self.cases(condition, true), &yes), both(self.cases(condition, false), &no))
    }

    /// Cases of which one holds wherever the step has this outcome.
    fn cases(&mut self, position: usize, outcome: bool) -> Cases {
        if let Some(known) = &self.cases[position][usize::from(outcome)] {
            return known.clone();
        }
        let step = &self.question.steps[position];
        let is_logic = step.operands.iter().all(|&operand| self.is_condition(operand));
        let negative = |expr: Expr| match outcome {
            true => vec![vec![Constraint::at_least(-expr, 1)]],
            false => vec![vec![Constraint::at_least(expr, 0)]],
        };
        let cases = match (&step.op, &step.operands[..]) {
            (Op::IsNegative, &[number]) => negative(self.expr(number)),
            (Op::IsZero, &[number]) => match Constraint::equal(self.expr(number), 0) {
                is_zero if outcome => vec![vec![is_zero]],
                is_zero => is_zero.denials().map(|denial| vec![denial]).collect(),
            },
            (Op::Constant(truth), _) => vec![Vec::new(); usize::from((*truth != 0) == outcome)],
            (op @ (Op::And | Op::Or), &[a, b]) if is_logic => {
                let (a, b) = (self.cases(a, outcome), self.cases(b, outcome));
                if (*op == Op::And) == outcome { both(a, &b) } else { either(a, b) }
            }
            (Op::Xor, &[a, b]) if is_logic => {
                let arms = [!outcome, outcome].map(|wanted| self.cases(a, wanted));
                self.choice(b, arms)
            }
            (Op::Select, &[condition, yes, no]) if is_logic => {
                let arms = [yes, no].map(|arm| self.cases(arm, outcome));
                self.choice(condition, arms)
            }
            _ => negative(self.expr(position)),
        };
        self.cases[position][usize::from(outcome)].insert(cases).clone()
    }
}

/// With too many cases it leaves `second` out, which says less.
fn both(first: Cases, second: &Cases) -> Cases {
    if !CASES.admits(first.len() * second.len()) {
        return first;
    }
    first.iter().flat_map(|a| second.iter().map(move |b| [&a[..], b].concat())).collect()
}

/// With too many cases it says nothing.
fn either(first: Cases, second: Cases) -> Cases {
    if CASES.admits(first.len() + second.len()) {
        [first, second].concat()
    } else {
        vec![Vec::new()]
    }
}

fn literal(number: i128) -> Expr {
    match i64::try_from(number) {
        Ok(small) if small != i64::MIN => small.into(),
        _ => literal(number >> 32) * (1 << 32) + i64::from(number as u32),
    }
}
