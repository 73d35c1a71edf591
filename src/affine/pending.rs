//! Signatures whose bodies are on their way; each answers "unknown".
#![allow(unused_variables)]

use super::*;
use crate::prove::integer::Int;
use crate::prove::{Budget, GaveUp, Verdict};
use crate::report::{Block, Finding, Prose};

/// What a result rests on. Only the prover makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof(Vec<usize>, Vec<Expr>);

impl Proof {
    /// Sorted indices into `Facts::premises`.
    pub fn premises(&self) -> &[usize] {
        &self.0
    }
    /// Symbolic divisors that are taken as positive.
    pub fn assumptions(&self) -> &[Expr] {
        &self.1
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simplified(Expr, Proof);

impl Simplified {
    pub fn expr(&self) -> &Expr {
        &self.0
    }
    pub fn proof(&self) -> &Proof {
        &self.1
    }
    /// Only reordered, or a constant factored out.
    pub fn is_quiet(&self) -> bool {
        false
    }
    /// The identities, then the assumptions, a line each.
    pub fn why(&self, name: Naming<'_>) -> Vec<Prose> {
        Vec::new()
    }
}

pub fn simplify(expr: &Expr, budget: Budget) -> Option<Simplified> {
    None
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: Option<Int>,
    pub high: Option<Int>,
    /// Every value is `offset` plus a multiple of `stride`; 0 for a constant.
    pub stride: Int,
    pub offset: Int,
    pub premises: Vec<usize>,
}

impl Range {
    /// "in `[0, 28]`, a multiple of 4"; `None` if nothing is known.
    pub fn describe(&self) -> Option<Prose> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetVerdict {
    Empty(Proof),
    AlwaysTrue(Proof),
    /// One for each constraint. All the changes can be made together, or any of them.
    Open(Vec<Option<Change>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// It follows from the premises of the proof and these other constraints, which stay.
    Redundant { proof: Proof, others: Vec<usize> },
    /// The new left side, against 0 with the same relation.
    Simpler(Simplified),
}

/// What is known, and how hard to try. With the arguments of a method it is the whole question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Facts {
    pub premises: Vec<Premise>,
    pub budget: Budget,
}

impl Facts {
    /// The result holds only variables of `expr` and of `usable`. `None` under contradictory premises.
    pub fn simplify(&self, expr: &Expr, usable: &[Var]) -> Option<Simplified> {
        None
    }
    /// Contradictory premises prove anything: ask `refute` too.
    pub fn prove(&self, goal: &Constraint) -> Verdict<Proof, Point> {
        Verdict::Unknown(GaveUp::Unsupported)
    }
    /// Proves the premises contradictory, or gives a point at which all hold.
    pub fn refute(&self) -> Verdict<Proof, Point> {
        Verdict::Unknown(GaveUp::Unsupported)
    }
    pub fn range(&self, expr: &Expr) -> Range {
        Range { low: None, high: None, stride: Int::ONE, offset: Int::ZERO, premises: Vec::new() }
    }
    /// Results that can all be dropped together. Empty under contradictory premises.
    pub fn never_winning(&self, extremum: Extremum, results: &[Expr]) -> Vec<(usize, Proof)> {
        Vec::new()
    }
    pub fn judge_set(&self, constraints: &[Constraint]) -> SetVerdict {
        SetVerdict::Open(vec![None; constraints.len()])
    }
}

impl Parsed {
    /// The divisors that are never positive.
    pub fn warnings(&self, text: &str, budget: Budget) -> Vec<Finding> {
        Vec::new()
    }
    /// XLA's domain; premise `i` is `constraints[i]` for as far as those go.
    pub fn domain(&self, budget: Budget) -> Facts {
        Facts::default()
    }
    /// `simplify` for a result or a part, which for XLA is within the domain.
    pub fn simplify(&self, expr: &Expr, budget: Budget) -> Option<Simplified> {
        None
    }
    /// The whole hover of a map or a set on its own.
    pub fn hover(&self, text: &str, budget: Budget) -> Vec<Block> {
        Vec::new()
    }
    /// The whole hover of one part.
    pub fn hover_part(&self, text: &str, part: &Part, budget: Budget) -> Vec<Block> {
        Vec::new()
    }
}

impl Map {
    /// Equal for maps that are the same function, and seldom for others.
    pub fn fingerprint(&self) -> u64 {
        0
    }
    /// A proof that both are defined at the same points, and agree there.
    pub fn same_function(&self, other: &Self, budget: Budget) -> Option<Proof> {
        None
    }
    /// What it is, its inverse and a table of first values.
    pub fn meaning(&self, name: Naming<'_>, budget: Budget) -> Vec<Block> {
        Vec::new()
    }
}

/// What `foldlens simplify` prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimplestText {
    pub text: String,
    pub assumptions: Vec<Prose>,
    pub warnings: Vec<Finding>,
}

pub fn simplify_text(text: &str, budget: Budget) -> Result<SimplestText, Finding> {
    parse(text, (0..text.len()).into(), Form::Map)?;
    Ok(SimplestText { text: text.into(), assumptions: Vec::new(), warnings: Vec::new() })
}
