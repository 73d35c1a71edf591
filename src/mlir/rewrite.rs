//! What a fix does, apart from its text. Anyone may propose one; only [`check`](super::check)
//! turns it into a fix.

use std::sync::Arc;

use super::dialect::{Arithmetic, Width};
use super::site::Site;
use super::syntax::{At, OpId, Tree, Value};
use crate::affine::{Expr, Var};
use crate::compare::symbol;
use crate::prove::bits::{Int, Op, Sign};

#[derive(Clone, Debug)]
pub enum Rewrite {
    /// Changes the map, set or subscripts that begin at a token, for all operands. An expression
    /// in the change is over their own dimensions and symbols.
    Everywhere { first: At, change: Change },
    /// Changes them for one operation, and leaves an alias as it is. An expression in the change
    /// is over values. If `is_composed`, it also stands for the `affine.apply` behind its operands.
    AtSite { site: Site, change: Change, is_composed: bool },
    /// Turns an `affine.min` or `affine.max` into an `affine.apply` of the one other result.
    DropExtremum { op: OpId, losers: Vec<usize> },
    /// Replaces an `affine.if` by the branch for this outcome.
    KeepBranch { op: OpId, outcome: bool },
    /// Removes a loop, of whose counters this one takes no value.
    RemoveLoop { op: OpId, counter: usize },
    /// Computes an operation's result in another way.
    Compute { op: OpId, by: Computation },
    /// Computes each result of the root of a chain in another way. An unused one needs none.
    Results { op: OpId, by: Vec<Option<Computation>> },
    /// Promises that a transfer stays in bounds in these dimensions of its vector.
    SetInBounds { op: OpId, dimensions: Vec<usize> },
    /// Replaces an operation that makes a mask by a constant.
    ConstantMask { op: OpId, is_full: bool },
    /// Takes a full mask off an operation, or takes out the operation under an empty one.
    DropMask { op: OpId, is_full: bool },
    /// Replaces the alias whose map begins at a token by an earlier alias.
    MergeAlias { first: At, into: Arc<str> },
}

/// A change to a list of results or constraints.
#[derive(Clone, Debug)]
pub enum Change {
    /// For a constraint, `by` is the new left side, against 0 with the same relation.
    Replace {
        index: usize,
        by: Expr,
    },
    Remove {
        indices: Vec<usize>,
    },
    /// Makes a set hold every point, or none.
    Decide(bool),
}

/// Integer operations without flags. On vectors and tensors they have the shape of the result.
#[derive(Clone, Debug)]
pub enum Computation {
    Value(Value, Width),
    /// For `index`, the number is read as signed.
    Constant(Int, Width),
    Operation {
        op: Op,
        width: Width,
        operands: Vec<Computation>,
    },
    /// An operation that the bit-vector prover may have no operator for.
    Arithmetic {
        op: Arithmetic,
        width: Width,
        operands: Box<[Computation; 2]>,
    },
    /// An `affine.apply`, whose map has a dimension for each operand.
    Affine {
        map: Expr,
        operands: Vec<Value>,
    },
}

impl Computation {
    pub fn truth(value: bool) -> Self {
        Self::Constant(Int::from_bool(value), Width::Bits(1))
    }

    pub fn width(&self) -> Width {
        match *self {
            Self::Value(_, width) | Self::Constant(_, width) => width,
            Self::Operation { width, .. } | Self::Arithmetic { width, .. } => width,
            Self::Affine { .. } => Width::Index,
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Operation { operands, .. } => operands,
            Self::Arithmetic { operands, .. } => &operands[..],
            _ => &[],
        }
    }

    /// The values that it names, once for each time.
    pub fn values(&self) -> Vec<Value> {
        match self {
            Self::Value(value, _) => vec![*value],
            Self::Affine { operands, .. } => operands.clone(),
            _ => self.operands().iter().flat_map(Self::values).collect(),
        }
    }

    /// As a formula, with the operators that a compare's notation has.
    pub fn notation(&self, tree: &Tree) -> String {
        let part = |part: &Self| match part {
            Self::Arithmetic { .. } => format!("({})", part.notation(tree)),
            _ => part.notation(tree),
        };
        match self {
            Self::Value(value, _) => tree.name_of(*value),
            Self::Constant(number, _) => number.signed().to_string(),
            Self::Affine { map, operands } => {
                map.show(&|(Var::Dim(it) | Var::Symbol(it))| tree.name_of(operands[it as usize]))
            }
            Self::Arithmetic { op, operands, .. } => {
                let symbol = match *op {
                    Arithmetic::Basic(op) => symbol(op),
                    Arithmetic::FloorDiv => "floordiv",
                    Arithmetic::CeilDiv(Sign::Signed) => "ceildiv",
                    _ => op.name_in("arith").unwrap_or_default(),
                };
                format!("{} {symbol} {}", part(&operands[0]), part(&operands[1]))
            }
            Self::Operation { op, width, operands } => {
                let operands: Vec<String> = operands.iter().map(|it| it.notation(tree)).collect();
                format!("{op}({} to {})", operands.join(", "), width.name())
            }
        }
    }
}
