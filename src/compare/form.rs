//! The answer of the search: a few new operators over a cone's values.

use smallvec::{SmallVec, smallvec};

use super::{Cone, Lanes};
use crate::prove::bits::{BinOp, Flags, Int, Op, Pred, Term};

/// No operator in it has a flag or can be undefined behaviour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// An index into the cone's values.
    Value(usize),
    /// Beside a pointer it is null.
    Constant(Lanes<Int>),
    Apply {
        op: Op,
        width: u32,
        operands: Vec<Form>,
    },
}

/// One new instruction; two for an overflow bit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub op: Op,
    pub width: u32,
    pub operands: SmallVec<[Operand; 3]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Value(usize),
    Constant(Lanes<Int>),
    /// The result of an earlier step.
    Step(usize),
}

impl Form {
    pub(super) fn splat(value: Int) -> Self {
        Self::Constant(smallvec![value])
    }

    pub(super) fn apply<const N: usize>(op: Op, width: u32, operands: [Self; N]) -> Self {
        Self::Apply { op, width, operands: operands.into() }
    }

    pub(super) fn binary(self, op: BinOp, width: u32, other: Self) -> Self {
        Self::apply(Op::Binary(op), width, [self, other])
    }

    pub(super) fn compare(self, pred: Pred, other: Self) -> Self {
        Self::apply(Op::Compare(pred), 1, [self, other])
    }

    /// The new instructions in the order in which they run, and the result.
    pub fn steps(&self) -> (Vec<Step>, Operand) {
        let mut steps = Vec::new();
        let result = self.flatten(&mut steps);
        (steps, result)
    }

    fn flatten(&self, steps: &mut Vec<Step>) -> Operand {
        match self {
            Self::Value(index) => Operand::Value(*index),
            Self::Constant(lanes) => Operand::Constant(lanes.clone()),
            Self::Apply { op, width, operands } => {
                let operands = operands.iter().map(|operand| operand.flatten(steps)).collect();
                steps.push(Step { op: *op, width: *width, operands });
                Operand::Step(steps.len() - 1)
            }
        }
    }

    /// One lane of it, over the terms of the cone.
    pub fn lower(&self, cone: &Cone, lane: usize) -> Term {
        match self {
            Self::Value(index) => cone.values[*index].lanes[lane].clone(),
            Self::Constant(lanes) => Term::constant(in_lane(lanes, lane)),
            Self::Apply { op, width, operands } => {
                let terms: SmallVec<[Term; 3]> =
                    operands.iter().map(|operand| operand.lower(cone, lane)).collect();
                Term::new(*op, Flags::NONE, *width, &terms.iter().collect::<SmallVec<[_; 3]>>())
            }
        }
    }

    /// The cone's values that it uses, once for each use.
    pub fn values(&self) -> SmallVec<[usize; 4]> {
        match self {
            Self::Value(index) => smallvec![*index],
            Self::Constant(_) => SmallVec::new(),
            Self::Apply { operands, .. } => operands.iter().flat_map(Self::values).collect(),
        }
    }
}

pub(super) fn in_lane(lanes: &Lanes<Int>, lane: usize) -> Int {
    lanes[lane.min(lanes.len() - 1)]
}

/// One number if all lanes have it.
pub(super) fn compact(mut lanes: Lanes<Int>) -> Lanes<Int> {
    if lanes.iter().all(|&lane| lane == lanes[0]) {
        lanes.truncate(1);
    }
    lanes
}
