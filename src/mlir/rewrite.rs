//! What a fix does, apart from its text. Anyone may propose one; only [`check`](super::check)
//! turns it into a fix.

use std::sync::Arc;

use super::dialect::Width;
use super::site::Site;
use super::syntax::{At, OpId, Value};
use crate::affine::Expr;
use crate::prove::bits::{Int, Op};

#[derive(Clone, Debug)]
pub enum Rewrite {
    /// Changes the map, set or subscripts that begin at a token, for all operands. An expression
    /// in the change is over their own dimensions and symbols.
    Everywhere { first: At, change: Change },
    /// Changes them for one operation, and leaves an alias as it is. An expression in the change
    /// is over values. If `is_composed`, it also stands for the `affine.apply` behind its operands.
    AtSite { site: Site, change: Change, is_composed: bool },
    /// Turns an `affine.min` or `affine.max` of two results into an `affine.apply` of one.
    DropExtremum { op: OpId, loser: usize },
    /// Replaces an `affine.if` by the branch for this outcome.
    KeepBranch { op: OpId, outcome: bool },
    /// Removes a loop, of whose counters this one takes no value.
    RemoveLoop { op: OpId, counter: usize },
    /// Computes an operation's result in another way.
    Compute { op: OpId, by: Computation },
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
        index: usize,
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
}

impl Computation {
    pub fn truth(value: bool) -> Self {
        Self::Constant(Int::from_bool(value), Width::Bits(1))
    }

    pub fn width(&self) -> Width {
        match *self {
            Self::Value(_, width) | Self::Constant(_, width) | Self::Operation { width, .. } => {
                width
            }
        }
    }
}
