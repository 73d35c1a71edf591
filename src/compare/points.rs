//! Evaluation of one lane of a cone on pages of sample points, and new points beside known ones.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Cone;
use crate::prove::bits::{Column, Int, POINTS, Term, Var, post_order};

/// The terms of one lane and the facts, flattened so that they are quick to evaluate again.
pub struct Program<'a> {
    nodes: Vec<(&'a Term, SmallVec<[usize; 3]>)>,
    /// Those of the values first, and then those that only facts have.
    pub variables: Vec<Var>,
    /// How many variables the values have.
    own_count: usize,
    facts: Vec<usize>,
    values: Vec<Option<usize>>,
}

/// `POINTS` inputs, with the cone's values there.
pub struct Page {
    /// One for each of the program's variables.
    pub inputs: Vec<Column>,
    pub values: Vec<Option<Column>>,
    /// The points where the facts hold and the root is a number. Only these bind a form.
    pub binding: u64,
}

/// A number or poison for each of the program's variables.
pub type Point = SmallVec<[Option<Int>; 4]>;

/// How one neighbour differs from its base.
#[derive(Clone, Default)]
pub struct Change {
    pub base: usize,
    pub variables: SmallVec<[(usize, Int); 2]>,
}

impl<'a> Program<'a> {
    pub fn new(cone: &'a Cone, lane: usize) -> Self {
        let order = post_order(cone.terms(lane).chain(&cone.facts));
        let position: FxHashMap<&Term, usize> = order.iter().copied().zip(0..).collect();
        let values: Vec<_> =
            cone.values.iter().map(|value| Some(position[value.lanes.get(lane)?])).collect();
        let own = &order[..=values.iter().flatten().copied().max().unwrap_or(0)];
        let operands = |term: &Term| term.args().iter().map(|arg| position[arg]).collect();
        Self {
            nodes: order.iter().map(|&term| (term, operands(term))).collect(),
            variables: order.iter().filter_map(|term| term.as_variable()).collect(),
            own_count: own.iter().filter(|term| term.as_variable().is_some()).count(),
            facts: cone.facts.iter().map(|fact| position[fact]).collect(),
            values,
        }
    }

    /// For each value, the set of variables that it has.
    pub fn supports(&self) -> Vec<u64> {
        let mut variables = 0..;
        let mut supports: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for (term, operands) in &self.nodes {
            let own = term.as_variable().and_then(|_| variables.next()).map_or(0, singleton);
            supports.push(operands.iter().fold(own, |set, &operand| set | supports[operand]));
        }
        self.values.iter().map(|node| node.map_or(0, |node| supports[node])).collect()
    }

    pub fn run(&self, inputs: Vec<Column>) -> Page {
        let mut unread = inputs.iter();
        let mut columns: Vec<Column> = Vec::with_capacity(self.nodes.len());
        for (term, operands) in &self.nodes {
            let input = term.as_variable().and_then(|_| unread.next()).cloned();
            let column = input.unwrap_or_else(|| {
                let args: SmallVec<[_; 3]> = operands.iter().map(|&at| &columns[at]).collect();
                Column::apply(term.op(), term.flags(), term.width(), &args)
            });
            columns.push(column);
        }
        let valid = self.facts.iter().fold(u64::MAX, |set, &at| set & columns[at].gives(true));
        let values = self.values.iter().map(|node| Some(columns[(*node)?].clone())).collect();
        Page::new(inputs, values, valid)
    }

    /// A page of points that differ from one of `bases` in one or two variables. The first is the
    /// first base itself.
    pub fn neighbours(&self, bases: &[Point], seen: &Page, rng: &mut Rng) -> (Page, Vec<Change>) {
        let change = |point: usize| {
            let (base, round) = (point % bases.len(), point / bases.len());
            let variables = match self.own_count {
                count if count > 0 && point > 0 => {
                    self.change(&bases[base], round % count, seen, rng)
                }
                _ => SmallVec::new(),
            };
            Change { base, variables }
        };
        let changes: Vec<Change> = (0..POINTS).map(change).collect();
        let column = |(index, var): (usize, &Var)| {
            Column::from_fn(var.width, |point| {
                let Change { base, variables } = &changes[point];
                let changed = variables.iter().find(|entry| entry.0 == index);
                changed.map_or(bases[*base][index], |entry| Some(entry.1))
            })
        };
        (self.run(self.variables.iter().enumerate().map(column).collect()), changes)
    }

    fn change(
        &self,
        base: &Point,
        index: usize,
        seen: &Page,
        rng: &mut Rng,
    ) -> SmallVec<[(usize, Int); 2]> {
        let width = self.variables[index].width;
        let value = base[index].unwrap_or(Int::zero(width));
        let step = Int::power_of_two(width, if rng.u8(..4) == 0 { 0 } else { rng.u32(..width) });
        let other = rng.usize(..self.own_count);
        let partner = base[other].filter(|partner| other != index && partner.width() == width);
        // Moving two variables in step keeps their sum, their difference or their `xor`.
        let (value, partner) = match (rng.u8(..12), partner) {
            (0, Some(partner)) => (value + step, Some(partner + step)),
            (1, Some(partner)) => (value + step, Some(partner - step)),
            (2, Some(partner)) => (value ^ step, Some(partner ^ step)),
            (3, Some(partner)) => (partner, Some(value)),
            (4, Some(partner)) => (partner, None),
            (0 | 5, _) => (value + step, None),
            (1 | 6, _) => (value - step, None),
            (2 | 3 | 7 | 8, _) => (value ^ step, None),
            _ => (seen.inputs[index].bits(rng.usize(..POINTS)), None),
        };
        [(index, value)].into_iter().chain(partner.map(|partner| (other, partner))).collect()
    }
}

impl Page {
    pub fn new(inputs: Vec<Column>, values: Vec<Option<Column>>, valid: u64) -> Self {
        let root = values.last().and_then(Option::as_ref).map_or(0, Column::values);
        Self { inputs, values, binding: valid & root }
    }

    pub fn point(&self, point: usize) -> Point {
        self.inputs.iter().map(|column| column.get(point).int()).collect()
    }
}

/// The set of one variable. Those past the last bit are in no set, and so are never missed.
pub fn singleton(variable: usize) -> u64 {
    1u64.checked_shl(variable as u32).unwrap_or(0)
}

/// The members of a set, from the least up.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let least = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        least
    })
}
