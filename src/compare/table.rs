//! The sample points that a form must agree with, in one lane.

use std::borrow::Borrow;

use fastrand::Rng;
use smallvec::SmallVec;

use super::form::in_lane;
use super::points::{Page, Point, Program, members, singleton};
use super::{Cone, Form};
use crate::prove::bits::{Flags, Input, Int, Op, Samples, Sign, Term, Value};

/// A point at which the facts hold and the root is a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    page: u32,
    point: u8,
}

pub struct SampleTable<'a> {
    pub program: Program<'a>,
    lane: usize,
    root: usize,
    /// The value whose two outcomes the rows should both show: the root, or else its condition.
    pivot: Option<usize>,
    pages: Vec<Page>,
    /// Those most likely to refute a form come first.
    pub rows: Vec<Row>,
    /// The variables on which the root is seen to depend, so that every form must have them.
    pub essential: u64,
    rng: Rng,
}

impl<'a> SampleTable<'a> {
    pub fn new(cone: &'a Cone, lane: usize) -> Self {
        let program = Program::new(cone, lane);
        let root = cone.values.len() - 1;
        let term = |index: usize| cone.values[index].lanes.get(lane);
        let mut nearest = [root].into_iter().chain(cone.root().operands.iter().copied());
        let pivot = nearest.find(|&index| term(index).is_some_and(|term| term.width() == 1));

        let mut samples = Samples::new(&cone.facts, &cone.terms(lane).collect::<Vec<_>>());
        if let Some(condition) = pivot.and_then(term) {
            samples.seek(condition, true);
            samples.seek(condition, false);
        }
        let inputs = program.variables.iter().map(|&var| samples.column(&Term::variable(var)));
        let inputs = inputs.collect();
        let values = (0..=root).map(|index| Some(samples.column(term(index)?))).collect();
        let pages = vec![Page::new(inputs, values, samples.valid())];

        let (rows, rng) = (Vec::new(), Rng::with_seed(0));
        let mut table = Self { program, lane, root, pivot, pages, rows, essential: 0, rng };
        table.rows = table.balanced(0..1);
        let bases: SmallVec<[Row; 8]> = table.rows.iter().copied().take(8).collect();
        // With nothing to save there are few forms, and the first page tells them apart.
        if !bases.is_empty() && cone.cost() > 1 {
            let points: Vec<Point> = bases.iter().map(|row| table.point(*row)).collect();
            table.explore(&points, |base, _| bases[base]);
            table.rows = table.balanced(0..2);
        }
        table
    }

    /// The rows of some pages, with the two outcomes of the pivot taking turns.
    fn balanced(&self, pages: std::ops::Range<usize>) -> Vec<Row> {
        let rows = |outcome: bool| {
            pages.clone().flat_map(move |index| {
                let page = &self.pages[index];
                let pivot = self.pivot.and_then(|pivot| page.values[pivot].as_ref());
                let holds = pivot.map_or(0, |column| column.gives(true));
                let points = page.binding & if outcome { holds } else { !holds };
                // The first points are the simplest, and tell the least apart.
                let points = members(points.reverse_bits()).map(|bit| 63 - bit as u8);
                points.map(move |point| Row { page: index as u32, point })
            })
        };
        let (mut yes, mut no, mut all) = (rows(true).fuse(), rows(false).fuse(), Vec::new());
        while let pair @ ([Some(_), _] | [_, Some(_)]) = [yes.next(), no.next()] {
            all.extend(pair.into_iter().flatten());
        }
        all
    }

    /// Adds a page of neighbours, and returns its rows. `row_of` finds a base, given the new page.
    fn explore(&mut self, bases: &[Point], row_of: impl Fn(usize, u32) -> Row) -> Vec<Row> {
        let (new, changes) = self.program.neighbours(bases, &self.pages[0], &mut self.rng);
        let page = self.pages.len() as u32;
        let rows: Vec<Row> = members(new.binding).map(|at| Row { page, point: at as u8 }).collect();
        self.pages.push(new);
        for &row in &rows {
            let change = &changes[usize::from(row.point)];
            let base = row_of(change.base, page);
            if let [(variable, _)] = change.variables[..]
                && self.pages[base.page as usize].binding >> base.point & 1 == 1
                && self.outcome(row) != self.outcome(base)
            {
                self.essential |= singleton(variable);
            }
        }
        rows
    }

    /// Takes in an input on which `form` is wrong, with its neighbours on which it is wrong too.
    /// Tells whether there is a new row.
    pub fn learn(&mut self, input: &Input, form: &Form) -> bool {
        let base = self.program.variables.iter().map(|&var| input.get(var)).collect();
        let mut rows = self.explore(&[base], |_, page| Row { page, point: 0 });
        rows.retain(|&row| !self.agrees_at(form, row));
        // Rows that are alike tell few forms apart, so only two go first.
        let rest = rows.split_off(rows.len().min(2));
        let is_new = !rows.is_empty();
        self.rows.splice(..0, rows);
        self.rows.extend(rest);
        is_new
    }

    fn point(&self, row: Row) -> Point {
        self.pages[row.page as usize].point(row.point.into())
    }

    pub fn input(&self, row: Row) -> Input {
        self.program.variables.iter().copied().zip(self.point(row)).collect()
    }

    /// `None` is poison.
    #[inline]
    pub fn value(&self, index: usize, row: Row) -> Option<Int> {
        let column = self.pages[row.page as usize].values[index].as_ref()?;
        (column.values() >> row.point & 1 == 1).then(|| column.bits(row.point.into()))
    }

    #[inline]
    pub fn outcome(&self, row: Row) -> Int {
        self.value(self.root, row).expect("the root is a number in every row")
    }

    /// `None` if the rows have two outcomes, and `Some(None)` if there are no rows.
    pub fn sole_outcome(&self) -> Option<Option<Int>> {
        let first = self.rows.first().map(|&row| self.outcome(row));
        self.rows.iter().all(|&row| Some(self.outcome(row)) == first).then_some(first)
    }

    /// `None` is poison.
    pub fn evaluate(&self, form: &Form, row: Row) -> Option<Int> {
        match form {
            Form::Value(index) => self.value(*index, row),
            Form::Constant(lanes) => Some(in_lane(lanes, self.lane)),
            Form::Apply { op, width, operands } => self.apply(*op, *width, operands, row),
        }
    }

    fn apply(&self, op: Op, width: u32, operands: &[impl Borrow<Form>], row: Row) -> Option<Int> {
        let operand = |index: usize| self.evaluate(operands[index].borrow(), row);
        match op {
            Op::Binary(op) if !op.is_shift() => Some(operand(0)?.binary(op, operand(1)?)),
            Op::Compare(pred) => Some(Int::from_bool(operand(0)?.compare(pred, operand(1)?))),
            Op::Min(sign) => Some(operand(0)?.lesser(sign, operand(1)?)),
            Op::Max(sign) => Some(operand(0)?.greater(sign, operand(1)?)),
            Op::Trunc => Some(operand(0)?.resize(Sign::Unsigned, width)),
            Op::Extend(sign) => Some(operand(0)?.resize(sign, width)),
            Op::Select => operand(if operand(0)?.is_one() { 1 } else { 2 }),
            _ => {
                let argument = |index| operand(index).map(|it| (it.width(), Value::Int(it)));
                let arguments: Option<SmallVec<[_; 3]>> =
                    (0..operands.len()).map(argument).collect();
                Value::apply(op, Flags::NONE, width, &arguments?).int()
            }
        }
    }

    fn agrees_at(&self, form: &Form, row: Row) -> bool {
        self.evaluate(form, row) == Some(self.outcome(row))
    }

    /// Like `agrees`, for a form that need not be built, since most do not.
    pub fn would_agree(&self, op: Op, width: u32, operands: &[&Form]) -> bool {
        self.rows.iter().all(|&row| self.apply(op, width, operands, row) == Some(self.outcome(row)))
    }

    /// Whether each outcome is one that an extended condition can have.
    pub fn has_only_truth_values(&self) -> bool {
        let mut outcomes = self.rows.iter().map(|&row| self.outcome(row));
        outcomes.all(|it| it.is_zero() || it.is_one() || it.is_all_ones())
    }

    pub fn agrees(&self, form: &Form) -> bool {
        self.rows.iter().all(|&row| self.agrees_at(form, row))
    }
}
