//! Builds formulas. Equal structure is one node, and sums are kept flat, so that terms cancel.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::interval::product;
use super::{Bits, Interval, Op};
use crate::prove::Cap;

/// Walks over a formula recurse about this deep.
const HEIGHT: Cap = Cap::new(64, "operators on one path through a formula");
const VARIABLES: Cap = Cap::new(24, "variables in one formula");
/// A small loop nest has about this many.
const USUAL_NODES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);

/// A constant, and nodes with their factors.
type Linear = (i128, SmallVec<[(Node, i128); 4]>);

struct Entry {
    op: Op,
    operands: SmallVec<[Node; 4]>,
    range: Interval,
    /// In order, each once. They include those that choose a variable's lane.
    variables: SmallVec<[Node; 4]>,
    height: usize,
    is_total: bool,
    /// The last node before it that has the same hash.
    collision: Option<Node>,
}

#[derive(Default)]
pub struct Graph {
    entries: Vec<Entry>,
    /// The last node with each hash of an operator and its operands.
    by_hash: FxHashMap<u64, Node>,
}

impl Graph {
    fn entry(&self, node: Node) -> &Entry {
        &self.entries[node.0 as usize]
    }

    pub fn op(&self, node: Node) -> &Op {
        &self.entry(node).op
    }

    pub fn operands(&self, node: Node) -> &[Node] {
        &self.entry(node).operands
    }

    /// It holds every value of the formula, under no condition.
    pub fn range(&self, node: Node) -> Interval {
        self.entry(node).range
    }

    pub fn as_constant(&self, node: Node) -> Option<i128> {
        if let Op::Constant(number) = *self.op(node) { Some(number) } else { None }
    }

    pub fn variables(&self, node: Node) -> &[Node] {
        &self.entry(node).variables
    }

    /// In order, each once.
    pub fn variables_of(&self, nodes: impl IntoIterator<Item = Node>) -> SmallVec<[Node; 4]> {
        let mut all = SmallVec::new();
        for node in nodes {
            for &variable in self.variables(node) {
                if let Err(place) = all.binary_search(&variable) {
                    all.insert(place, variable);
                }
            }
        }
        all
    }

    /// Whether it is surely defined at every point.
    pub fn is_total(&self, node: Node) -> bool {
        self.entry(node).is_total
    }

    /// Whether more may be built on it.
    pub fn is_small(&self, node: Node) -> bool {
        HEIGHT.admits(self.entry(node).height) && VARIABLES.admits(self.variables(node).len())
    }

    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    pub fn constant(&mut self, number: i128) -> Node {
        self.insert(Op::Constant(number), &[])
    }

    pub fn truth(&mut self, holds: bool) -> Node {
        self.constant(-i128::from(holds))
    }

    pub fn variable(&mut self, name: u32, range: Interval, bits: Bits, lane: &[Node]) -> Node {
        let bits = if range.is_within(bits.narrowest()) { Bits::UNLIMITED } else { bits };
        self.insert(Op::Variable { name, range, bits }, lane)
    }

    /// What has one value becomes a constant.
    fn insert(&mut self, op: Op, operands: &[Node]) -> Node {
        let hash = FxBuildHasher.hash_one((&op, operands));
        let collision = self.by_hash.get(&hash).copied();
        let mut candidates = std::iter::successors(collision, |&it| self.entry(it).collision);
        if let Some(node) =
            candidates.find(|&it| *self.op(it) == op && self.operands(it) == operands)
        {
            return node;
        }
        let range = op.evaluate(operands.len(), |index| Some(self.range(operands[index])));
        if let Some(number) = range.and_then(Interval::as_number)
            && !matches!(op, Op::Constant(_))
        {
            return self.constant(number);
        }
        let node = Node(self.entries.len() as u32);
        let mut variables = self.variables_of(operands.iter().copied());
        if matches!(op, Op::Variable { .. }) {
            variables.push(node);
        }
        let is_defined = match op {
            Op::FloorDiv | Op::Mod => self.range(operands[1]).low > 0,
            Op::Pick | Op::Fits(_) | Op::Within(_) => false,
            _ => true,
        };
        if self.entries.is_empty() {
            self.entries.reserve(USUAL_NODES);
            self.by_hash.reserve(USUAL_NODES);
        }
        self.entries.push(Entry {
            op,
            operands: SmallVec::from_slice(operands),
            collision,
            range: range.unwrap_or(Interval::ALL),
            variables,
            height: operands.iter().map(|&it| self.entry(it).height + 1).max().unwrap_or(0),
            is_total: is_defined && operands.iter().all(|&it| self.is_total(it)),
        });
        self.by_hash.insert(hash, node);
        node
    }

    /// The operator on these operands, in its simplest form at hand.
    pub fn apply(&mut self, op: Op, operands: &[Node]) -> Node {
        let range = |index: usize| self.range(operands[index]);
        let constant = |index: usize| self.as_constant(operands[index]);
        let kept = match op {
            Op::Sum(constant, factors) => {
                return self.sum(constant, operands.iter().copied().zip(factors));
            }
            Op::Mul | Op::And | Op::Or | Op::Xor
                if constant(0).is_some() && constant(1).is_none() =>
            {
                return self.apply(op, &[operands[1], operands[0]]);
            }
            Op::Mul if let Some(factor) = constant(1) => {
                return self.sum(0, [(operands[0], factor)]);
            }
            Op::FloorDiv | Op::Mod if let Some(divisor @ 1..) = constant(1) => {
                return self.divided(op, operands[0], divisor);
            }
            Op::Min | Op::Max if operands[0] == operands[1] => Some(0),
            Op::Min => (0..2).find(|&it| range(it).high <= range(1 - it).low),
            Op::Max => (0..2).find(|&it| range(it).low >= range(1 - it).high),
            Op::And => (constant(1) == Some(-1)).then_some(0),
            Op::Or | Op::Xor => (constant(1) == Some(0)).then_some(0),
            Op::Select | Op::Pick => {
                let mut arms = op.arms(operands.len(), range(0));
                arms.next().filter(|&first| arms.all(|other| operands[other] == operands[first]))
            }
            Op::Wrap(bits) | Op::Fits(bits) if range(0).is_within(bits.narrowest()) => Some(0),
            Op::Wrap(bits) => match self.as_remainder(operands[0], bits) {
                Some(remainder) => return self.apply(op, &[remainder]),
                None => None,
            },
            Op::Unsigned(bits) => {
                range(0).is_within(Interval::new(0, (1 << bits.0[0]) - 1)).then_some(0)
            }
            Op::Within(limits) => range(0).is_within(limits).then_some(0),
            _ => None,
        };
        match kept {
            Some(index) => operands[index],
            None => self.insert(op, operands),
        }
    }

    /// Takes the terms that `divisor` divides out of a quotient or a remainder.
    fn divided(&mut self, op: Op, dividend: Node, divisor: i128) -> Node {
        let (constant, terms) = self.linear(dividend);
        let (whole, rest): (Vec<_>, Vec<_>) = terms.into_iter().partition(|it| it.1 % divisor == 0);
        let rest = self.sum(constant.rem_euclid(divisor), rest);
        let operands = [rest, self.constant(divisor)];
        if op == Op::Mod {
            let is_reduced = self.range(rest).is_within(Interval::new(0, divisor - 1));
            return if is_reduced { rest } else { self.insert(op, &operands) };
        }
        let quotient = self.insert(op, &operands);
        let whole = whole.into_iter().map(|(node, factor)| (node, factor / divisor));
        self.sum(constant.div_euclid(divisor), whole.chain([(quotient, 1)]))
    }

    /// A formula as a sum.
    pub fn linear(&self, node: Node) -> Linear {
        match self.op(node) {
            Op::Constant(number) => (*number, SmallVec::new()),
            Op::Sum(constant, factors) => (
                *constant,
                self.operands(node).iter().copied().zip(factors.iter().copied()).collect(),
            ),
            _ => (0, smallvec![(node, 1)]),
        }
    }

    pub fn sum(&mut self, constant: i128, terms: impl IntoIterator<Item = (Node, i128)>) -> Node {
        let mut given: Linear = (constant, SmallVec::new());
        terms.into_iter().for_each(|term| given.1.push(term));
        let flat = self.flattened(&given);
        let (constant, terms) = flat.as_ref().unwrap_or(&given);
        match terms[..] {
            [] => self.constant(*constant),
            [(node, 1)] if *constant == 0 => node,
            _ => {
                let (mut operands, mut factors) = (SmallVec::<[Node; 4]>::new(), SmallVec::new());
                for &(node, factor) in terms {
                    operands.push(node);
                    factors.push(factor);
                }
                self.insert(Op::Sum(*constant, factors), &operands)
            }
        }
    }

    /// `None` if a number would grow past any that a machine word times another gives.
    fn flattened(&self, (constant, terms): &Linear) -> Option<Linear> {
        let product = |a, b| product(a, b).filter(|it| it.unsigned_abs() < 1 << 96);
        let mut flat: Linear = (*constant, SmallVec::new());
        for (node, factor) in terms {
            let (constant, nodes, factors) = match self.op(*node) {
                Op::Constant(number) => (*number, &[][..], &[][..]),
                Op::Sum(constant, factors) => (*constant, self.operands(*node), &factors[..]),
                _ => (0, std::slice::from_ref(node), &[1][..]),
            };
            flat.0 = flat.0.checked_add(product(constant, *factor)?)?;
            for (&node, &own) in nodes.iter().zip(factors) {
                let scaled = product(own, *factor)?;
                match flat.1.binary_search_by_key(&node, |term| term.0) {
                    Ok(index) => flat.1[index].1 += scaled,
                    Err(index) => flat.1.insert(index, (node, scaled)),
                }
            }
        }
        flat.1.retain(|term| term.1 != 0);
        Some(flat)
    }

    pub fn add(&mut self, a: Node, b: Node) -> Node {
        self.sum(0, [(a, 1), (b, 1)])
    }

    pub fn sub(&mut self, a: Node, b: Node) -> Node {
        self.sum(0, [(a, 1), (b, -1)])
    }

    pub fn offset(&mut self, node: Node, by: i128) -> Node {
        self.sum(by, [(node, 1)])
    }

    pub fn negated(&mut self, node: Node) -> Node {
        self.sum(0, [(node, -1)])
    }

    /// `start + count * stride`
    pub fn stepped(&mut self, start: Node, count: Node, stride: Node) -> Node {
        let travelled = self.apply(Op::Mul, &[count, stride]);
        self.add(start, travelled)
    }

    pub fn ceil_div(&mut self, dividend: Node, divisor: Node) -> Node {
        let raised = self.sum(-1, [(dividend, 1), (divisor, 1)]);
        self.apply(Op::FloorDiv, &[raised, divisor])
    }

    pub fn less(&mut self, a: Node, b: Node) -> Node {
        let difference = self.sub(a, b);
        self.apply(Op::IsNegative, &[difference])
    }

    pub fn equal(&mut self, a: Node, b: Node) -> Node {
        let difference = self.sub(a, b);
        self.apply(Op::IsZero, &[difference])
    }

    pub fn not(&mut self, condition: Node) -> Node {
        let all = self.truth(true);
        match (self.op(condition), self.operands(condition)) {
            (Op::IsNegative, &[number]) => self.less(all, number),
            (Op::Xor, &[denied, other]) if other == all => denied,
            _ => self.apply(Op::Xor, &[condition, all]),
        }
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Node>) -> Node {
        let first = self.truth(true);
        conditions.into_iter().fold(first, |all, next| self.apply(Op::And, &[all, next]))
    }

    /// Puts the second node of each pair in the place of the first, all at once.
    pub fn substitute(&mut self, node: Node, pairs: &[(Node, Node)]) -> Node {
        let mut done: FxHashMap<Node, Node> =
            pairs.iter().copied().filter(|pair| self.as_constant(pair.0).is_none()).collect();
        self.rebuild(node, &mut done, &|_| false)
    }

    /// The formula without the operators that `is_skipped` names, each of which has one operand.
    pub fn without(&mut self, node: Node, is_skipped: &dyn Fn(&Op) -> bool) -> Node {
        self.rebuild(node, &mut FxHashMap::default(), is_skipped)
    }

    fn rebuild(
        &mut self,
        node: Node,
        done: &mut FxHashMap<Node, Node>,
        is_skipped: &dyn Fn(&Op) -> bool,
    ) -> Node {
        if let Some(&new) = done.get(&node) {
            return new;
        }
        let (op, old) = (self.op(node).clone(), self.entry(node).operands.clone());
        let operands: SmallVec<[Node; 4]> =
            old.iter().map(|&operand| self.rebuild(operand, done, is_skipped)).collect();
        let new = match () {
            _ if is_skipped(&op) => operands[0],
            _ if operands == old => node,
            _ => self.apply(op, &operands),
        };
        done.insert(node, new);
        new
    }
}
