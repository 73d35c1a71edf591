//! What a proof proves, and what it rests on.

use std::sync::Arc;

use super::proof::Grounds;
use super::{Constraint, Expr, Extremum, Map, Premise};

/// Each holds wherever the premises of its proof do, and the divisors of the original are positive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// The replacement is defined and equal, and brings overflow no nearer.
    Refines { original: Expr, replacement: Expr },
    /// Both conjunctions hold at the same points, and the replacement brings overflow no nearer.
    SamePoints { original: Vec<Constraint>, replacement: Vec<Constraint> },
    /// It never holds. If it is always true, the premises contradict each other.
    Impossible(Premise),
    /// Some rival is always at least as extreme as the loser.
    NeverWins { extremum: Extremum, loser: Expr, rivals: Vec<Expr> },
    /// Both maps are defined at the same points, and agree there.
    SameFunction(Map, Map),
}

/// A statement that the prover has shown under a list of premises.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof(Arc<Theorem>);

#[derive(Debug, PartialEq, Eq)]
struct Theorem {
    given: Vec<Premise>,
    statement: Statement,
    grounds: Grounds,
}

impl Proof {
    /// `grounds` are what the prover gave for `statement`.
    pub(super) fn new(given: &[Premise], statement: Statement, grounds: Grounds) -> Self {
        Self(Arc::new(Theorem { given: given.into(), statement, grounds }))
    }

    /// Whether it is a proof of just this statement, under just these premises.
    pub fn proves(&self, premises: &[Premise], statement: &Statement) -> bool {
        self.0.statement == *statement && self.0.given == premises
    }

    /// The sorted indices of the premises that it needs.
    pub fn premises(&self) -> &[usize] {
        self.0.grounds.premises()
    }

    /// Symbolic divisors that are taken as positive.
    pub fn assumptions(&self) -> &[Expr] {
        self.0.grounds.assumptions()
    }

    pub(super) fn grounds(&self) -> Grounds {
        self.0.grounds.clone()
    }
}
