//! The forms of a condition: a test of some expression, joined with other conditions.

use smallvec::SmallVec;

use super::Form;
use super::candidate::{self, Guard};
use super::fit::{Test, predicates};
use super::guards;
use super::points::members;
use super::pool::{Part, Pool, Use};
use super::search::Search;
use super::table::Row;
use crate::prove::bits::{BinOp, Int, Op, Pred, Sign};

/// How many rows a test must suit before all are looked at.
const FIRST_ROWS: usize = 10;
/// How many forms could be tried in the time that it takes to rank new guards.
const RANKING_COST: usize = 200;

/// Tries the forms with as many new instructions as the search asks for.
pub fn search(search: &mut Search<'_>, pool: &Pool<'_>) {
    let (goal, steps) = (candidate::goal(search.table()), search.steps);
    Conditions { search, pool, guards: &[], uses: Use::default(), goal }.all(steps);
}

/// The search for what follows some guards.
struct Conditions<'s, 'a> {
    search: &'s mut Search<'a>,
    pool: &'s Pool<'s>,
    guards: &'s [Guard],
    /// Those of the guards.
    uses: Use,
    goal: Vec<(Row, bool)>,
}

impl<'s> Conditions<'s, '_> {
    fn all(&mut self, steps: u32) {
        match steps {
            0 => self.pool.conditions().for_each(|condition| self.exactly(condition)),
            1 => self.one_compare(),
            2 if self.guards.is_empty() => self.two_steps(),
            2 => self.two_common_steps(),
            3 if self.guards.is_empty() => self.three_steps(),
            _ => {}
        }
        if steps >= 1 {
            self.after_existing_guards(steps - 1);
        }
        if steps >= 2 {
            self.after_new_guards(steps - 2);
        }
        if steps == 1 {
            self.other_single_steps();
        }
    }

    fn affords(&self, uses: Use) -> bool {
        self.search.affords(self.uses | uses)
    }

    fn suffices(&self, uses: Use) -> bool {
        self.search.suffices(self.uses | uses)
    }

    /// The affordable integers that are no conditions.
    fn numbers(&self) -> Vec<&'s Part> {
        self.pool.numbers().filter(|part| self.affords(part.uses)).collect()
    }

    /// The affordable pairs of values that can be compared, each once and in the order of the cone.
    fn pairs(&self) -> Vec<[&'s Part; 2]> {
        let values = &self.pool.values;
        let pairs = (0..values.len()).flat_map(|b| (0..b).map(move |a| [&values[a], &values[b]]));
        let is_useful =
            |[a, b]: &[&Part; 2]| a.width > 1 && a.is_like(b) && self.affords(a.uses | b.uses);
        let in_order = |[a, b]: [&'s Part; 2]| match (&a.form, &b.form) {
            (Form::Value(first), Form::Value(second)) if first > second => [b, a],
            _ => [a, b],
        };
        pairs.filter(is_useful).map(in_order).collect()
    }

    fn number_pairs(&self) -> Vec<[&'s Part; 2]> {
        self.pairs().into_iter().filter(|[a, _]| a.is_integer()).collect()
    }

    /// `a pred k`, `a pred b`.
    fn one_compare(&mut self) {
        for a in &self.pool.values {
            if a.is_integer() && a.width > 1 {
                self.test(a, &Test::ONE_STEP);
            } else if !a.is_integer() {
                self.relate(a, &null(a), 0b11);
            }
        }
        for [a, b] in self.pairs() {
            self.relate(a, b, u64::MAX);
        }
    }

    /// The lowest bit of a number, and a choice between two conditions.
    fn other_single_steps(&mut self) {
        for a in self.numbers() {
            self.exactly(&Part::apply(Op::Trunc, 1, [a]));
        }
        let conditions = self.pool.conditions();
        for c in conditions.clone() {
            for (a, b) in conditions.clone().flat_map(|a| conditions.clone().map(move |b| (a, b))) {
                if a.form != b.form && self.suffices(c.uses | a.uses | b.uses) {
                    self.exactly(&Part::apply(Op::Select, 1, [c, a, b]));
                }
            }
        }
    }

    /// A range or mask test, or a test of what one operator makes of two values.
    fn two_common_steps(&mut self) {
        for a in self.numbers() {
            self.test(a, &Test::TWO_STEPS);
        }
        for [a, b] in self.number_pairs() {
            if self.suffices(a.uses | b.uses) {
                self.pool.combinations(a, b).for_each(|it| self.test(&it, &Test::ONE_STEP));
            }
        }
    }

    /// Those, and any other operator that a compare follows.
    fn two_steps(&mut self) {
        self.two_common_steps();
        let (pool, numbers) = (self.pool, self.numbers());
        // Narrowing would lose the upper bits without saying so, so widening comes first.
        for is_widening in [true, false] {
            for (a, b) in pool.values.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
                let is_wanted = a.width != b.width && (a.width < b.width) == is_widening;
                if is_wanted && a.is_integer() && self.suffices(a.uses | b.uses) {
                    a.casts(b.width).for_each(|cast| self.relate(&cast, b, u64::MAX));
                }
            }
        }
        for [a, b] in self.number_pairs() {
            let others = self.completing(&numbers, a, a.uses | b.uses);
            if !others.is_empty() {
                pool.combinations(a, b).for_each(|subject| self.relate_to(&subject, &others));
            }
        }
        for [a, b] in self.number_pairs() {
            pool.overflows(a, b).for_each(|bit| self.exactly(&bit));
        }
        for a in &numbers {
            let others = self.completing(&numbers, a, a.uses);
            if others.is_empty() {
                continue;
            }
            let constants = pool.constants(a.width);
            for subject in pool.measures(a).chain(pool.with_constants(a, &constants.near)) {
                self.test(&subject, &Test::ONE_STEP);
                self.relate_to(&subject, &others);
            }
            // Two values of one input are seldom related through an odd constant.
            let is_apart = |b: &&Part| b.uses.support != a.uses.support;
            let others: Vec<_> = others.into_iter().filter(is_apart).collect();
            if !others.is_empty() {
                let far = pool.with_constants(a, &constants.all[constants.near.len()..]);
                far.for_each(|subject| self.relate_to(&subject, &others));
            }
        }
    }

    /// One operator and then a range or mask test, or two operators and then a compare.
    fn three_steps(&mut self) {
        let (pool, numbers) = (self.pool, self.numbers());
        let widths = || pool.widths().filter(|&width| width > 1);
        let casts: Vec<Part> =
            numbers.iter().flat_map(|a| widths().flat_map(|width| a.casts(width))).collect();
        let pairs = self.number_pairs();
        for bit in pairs.iter().flat_map(|[a, b]| pool.overflows(a, b)) {
            self.exactly(&Part::apply(Op::Binary(BinOp::Xor), 1, [&bit, &truth()]));
        }
        let of_two = pairs.iter().flat_map(|[a, b]| pool.combinations(a, b));
        let of_one =
            numbers.iter().flat_map(|a| pool.with_constants(a, &pool.constants(a.width).near));
        let inner: Vec<Part> = of_two.chain(of_one).collect();
        inner.iter().for_each(|subject| self.test(subject, &Test::TWO_STEPS));
        for cast in &casts {
            let others = self.completing(&numbers, cast, cast.uses);
            if others.iter().any(|b| b.uses.support != cast.uses.support) {
                let scaled = pool.with_constants(cast, &pool.constants(cast.width).all);
                scaled.for_each(|subject| self.relate_to(&subject, &others));
            }
        }
        for first in casts.iter().chain(&inner) {
            for b in self.completing(&numbers, first, first.uses) {
                if b.uses.support != first.uses.support && self.search.goes_on() {
                    let subjects = pool.combinations(first, b).filter(|it| pool.has_like(it));
                    subjects.for_each(|it| self.test(&it, &Test::ONE_STEP));
                }
            }
        }
    }

    /// The numbers of the type of `like` that a form with these uses may be compared with.
    fn completing(&self, numbers: &[&'s Part], like: &Part, uses: Use) -> Vec<&'s Part> {
        let completes = |b: &&Part| b.is_like(like) && self.suffices(uses | b.uses);
        numbers.iter().copied().filter(completes).collect()
    }

    fn relate_to(&mut self, subject: &Part, others: &[&Part]) {
        others.iter().for_each(|other| self.relate(subject, other, u64::MAX));
    }

    fn exactly(&mut self, condition: &Part) {
        let table = self.search.table();
        let suits = |&(row, wanted): &(Row, bool)| {
            table.evaluate(&condition.form, row) == Some(Int::from_bool(wanted))
        };
        if self.suffices(condition.uses) && self.search.goes_on() && self.goal.iter().all(suits) {
            self.attempt(&condition.form, None, condition.uses);
        }
    }

    fn test(&mut self, subject: &Part, tests: &[Test]) {
        if !self.suffices(subject.uses) || !self.search.goes_on() {
            return;
        }
        let (mut tests, mut samples) = (SmallVec::<[Test; 6]>::from(tests), Vec::new());
        for rows in [FIRST_ROWS.min(self.goal.len()), self.goal.len()] {
            match candidate::samples(self.search.table(), &subject.form, &self.goal[..rows]) {
                Some(found) => samples = found,
                None => return,
            }
            tests.retain(|test| test.fit(subject.width, &samples, 0).is_some());
            if tests.is_empty() {
                return;
            }
        }
        // Where both orders would do, a sign is tested as such, and otherwise as the user wrote it.
        let is_sign = |&(number, wanted): &(Int, bool)| number.is_negative() == wanted;
        let is_signed =
            |op, _| matches!(op, Op::Compare(pred) if pred.sign() == Some(Sign::Signed));
        if samples.iter().all(is_sign) || !samples.iter().any(is_sign) || self.pool.has(is_signed) {
            tests.sort_by_key(|test| matches!(test, Test::Against(Pred::Ult | Pred::Ugt)));
        }
        for test in tests {
            self.attempt(&subject.form, Some((test, subject.width)), subject.uses);
        }
    }

    /// `a pred b`, for a set of positions in `Pred::ALL`.
    fn relate(&mut self, a: &Part, b: &Part, allowed: u64) {
        let uses = a.uses | b.uses;
        if self.suffices(uses) && self.search.goes_on() {
            let table = self.search.table();
            let narrow = |set: u64, &(row, wanted): &(Row, bool)| {
                let (a, b) = (table.evaluate(&a.form, row)?, table.evaluate(&b.form, row)?);
                Some(set & predicates(a, b, wanted)).filter(|&set| set != 0)
            };
            for pred in members(self.goal.iter().try_fold(allowed, narrow).unwrap_or(0)) {
                self.attempt(&a.form.clone().compare(Pred::ALL[pred], b.form.clone()), None, uses);
            }
        }
    }

    fn attempt(&mut self, core: &Form, test: Option<(Test, u32)>, uses: Use) {
        let rows = self.search.table().rows.len();
        self.search.attempt(self.guards, core, test, self.uses | uses);
        if self.search.table().rows.len() != rows {
            // Nothing meets a goal that wants both outcomes in one row.
            let (table, (row, _)) = (self.search.table(), self.goal[0]);
            let narrow = |goal: Vec<_>, guard: &Guard| guard.narrow(table, &goal);
            let goal = self.guards.iter().try_fold(candidate::goal(table), narrow);
            self.goal = goal.unwrap_or_else(|| vec![(row, true), (row, false)]);
        }
    }

    /// `c and ...`, `c or ...`, `c xor ...` and `not ...`, where `steps` instructions follow.
    fn after_existing_guards(&mut self, steps: u32) {
        for condition in self.pool.conditions() {
            for op in [BinOp::And, BinOp::Or, BinOp::Xor] {
                self.after(op, condition, steps);
            }
        }
        // A compare is negated by its predicate, so only logic over conditions needs this.
        if steps <= 1 && self.guards.is_empty() && self.pool.conditions().next().is_some() {
            self.after(BinOp::Xor, &truth(), steps);
        }
    }

    /// The same with a guard of one new instruction: a negation, or a compare that the goal implies.
    fn after_new_guards(&mut self, steps: u32) {
        for op in [BinOp::And, BinOp::Or] {
            for condition in self.pool.conditions() {
                self.after(
                    op,
                    &Part::apply(Op::Binary(BinOp::Xor), 1, [condition, &truth()]),
                    steps,
                );
            }
        }
        // With no step left, the other operand is an existing condition, which was tried as guard.
        if steps == 0 || !self.search.spends(RANKING_COST) {
            return;
        }
        let rows = &self.goal[..self.goal.len().min(guards::ROWS)];
        let (table, pairs, numbers) = (self.search.table(), self.pairs(), self.numbers());
        let most = if self.guards.is_empty() { 4 } else { 1 };
        for (op, guard) in guards::likeliest(table, self.pool, rows, &pairs, &numbers, most) {
            self.after(op, &guard, steps);
        }
    }

    fn after(&mut self, op: BinOp, condition: &Part, steps: u32) {
        let is_repeated = self.guards.iter().any(|guard| guard.condition == condition.form);
        if is_repeated || !self.affords(condition.uses) || !self.search.goes_on() {
            return;
        }
        let guard = Guard { op, condition: condition.form.clone() };
        let Some(goal) = guard.narrow(self.search.table(), &self.goal) else { return };
        if goal.is_empty() || op != BinOp::Xor && goal.len() == self.goal.len() {
            return;
        }
        let guards = &[self.guards, &[guard]].concat();
        let (search, uses) = (&mut *self.search, self.uses | condition.uses);
        Conditions { search, pool: self.pool, guards, uses, goal }.all(steps);
    }
}

fn truth() -> Part {
    Part::constant(&[Int::from_bool(true)].into())
}

fn null(pointer: &Part) -> Part {
    Part::constant(&[Int::zero(pointer.width)].into())
}
