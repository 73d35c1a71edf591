//! The checker: the only way from a proposed [`Rewrite`] to a fix.
//!
//! # Model
//!
//! A replacement *refines* an instruction if, lane by lane, it is the same number wherever the
//! instruction runs and is not poison. It must add no undefined behaviour, even where the
//! instruction is poison. A value that may be `undef` can be another number at each use.
//!
//! # Why a checked rewrite is right
//!
//! The checker believes nothing that the proposer concluded. It settles which flags will be written,
//! verifies that the rewrite is valid IR, and lowers the replacement with the code that lowers the
//! function's own instructions. It then proves each lane under the premises of the place, each of
//! which comes from a provider. What it returns is what `edits` writes.
//!
//! Terms leave out three things, so the checker rules these out beforehand:
//!
//! - A term says nothing where the original is poison, so no step may divide.
//! - Equal addresses may differ in provenance, so only integers are replaced.
//! - A lowering that only decides may hide poison in an operand, so it admits constants alone.
//!
//! [`Hints`] only save work. A wrong hint can lose a fix, but cannot make one.

mod flags;
#[cfg(test)]
mod tests;
mod undef;
mod validity;

use std::fmt;
use std::ops::Deref;

pub use flags::{AddedFlag, check_flag};

use super::facts::{Lane, Lowering, Purpose, Question};
use super::ir::{Function, ValueId};
use super::rewrite::{Operation, Rewrite, Source, Step};
use super::view::View;
use crate::compare::{Claim, Obligation, Unmet};
use crate::prove::GaveUp;
use crate::prove::bits::{Proof, Term};
use undef::Undef;

/// Something that the checker has proved. It cannot be made or changed elsewhere.
#[derive(Clone, Debug)]
pub struct Proved<T>(T);

/// What the proposer knows of how its rewrite can be proved.
#[derive(Default)]
pub struct Hints<'h> {
    /// For each lane, a proof that is used if it is of the claim that the checker arrives at.
    pub proofs: Vec<&'h Proof>,
    /// Uses of the constant `undef` in the original, each with a number that it may be taken for.
    pub undef_choices: &'h [(Term, Term)],
}

#[derive(Debug, PartialEq, Eq)]
enum Refusal {
    Invalid(&'static str),
    /// The terms would not show whether it is right.
    Unmodelled(&'static str),
    Refuted,
    RepeatsUndef,
    Unknown(GaveUp),
}

/// Proves a rewrite of the instruction at whose place `question` is asked. A refusal is logged.
pub fn check(
    question: &mut Question<'_, '_>,
    rewrite: Rewrite,
    hints: &Hints<'_>,
) -> Option<Proved<Rewrite>> {
    let (view, target) = (question.lowering.facts.view, rewrite.target);
    let log = |refusal: &Refusal| {
        let (name, function) = (view.function.name(target), view.name);
        tracing::debug!(target: "foldlens", "refused a rewrite of {name} in {function}: {refusal}");
    };
    proved(question, rewrite, hints).inspect_err(log).ok()
}

impl Proved<Rewrite> {
    /// The rewrite for the text, of one that was proved in `view`. A promoted function computes the
    /// same values, but only its constants can be written.
    pub fn as_written(&self, view: &View<'_>) -> Option<Self> {
        let is_constant = matches!(self.result, Source::Constant(_));
        let target = view.written(self.target).filter(|_| is_constant)?;
        Some(Self(Rewrite { target, ..self.0.clone() }))
    }
}

fn proved(
    question: &mut Question<'_, '_>,
    mut rewrite: Rewrite,
    hints: &Hints<'_>,
) -> Result<Proved<Rewrite>, Refusal> {
    let view = question.lowering.facts.view;
    if question.lowering.facts.supposition.is_some() {
        return Err(Refusal::Unmodelled("its facts are only supposed"));
    }
    for step in &mut rewrite.steps {
        step.flags = validity::writable_flags(view.function, step);
    }
    validity::verify(view, &rewrite).map_err(Refusal::Invalid)?;
    check_model(view.function, &question.lowering, &rewrite).map_err(Refusal::Unmodelled)?;

    let no_term = || Refusal::Unmodelled("it has no term");
    let lanes = question.lowering.lanes(rewrite.target).ok_or_else(no_term)?;
    let mut claims = Vec::with_capacity(lanes.len());
    for &lane in &lanes {
        let source = question.lowering.term(rewrite.target, lane).ok_or_else(no_term)?;
        let target = question.lowering.replacement(&rewrite, lane).ok_or_else(no_term)?;
        claims.push(Claim { facts: question.facts().to_vec(), source, target });
    }
    let lowering = &mut question.lowering;
    undef::choose(lowering, &mut claims, hints.undef_choices)?;
    let (used, undef) = (rewrite.values(), Undef::of(lowering, &claims));
    undef.check_across_lanes(lowering, &rewrite, &claims)?;

    for (index, (claim, &lane)) in claims.into_iter().zip(&lanes).enumerate() {
        let variable = |&&value: &&ValueId| view.function.constant(value).is_none();
        let operands = used.iter().filter(variable).map(|&value| lowering.term(value, lane));
        let operands: Vec<Term> = operands.collect::<Option<_>>().ok_or_else(no_term)?;
        let values = if operands.is_empty() { Vec::new() } else { values(lowering, lane) };
        let obligation = Obligation { claim, operands, values, undef: undef.variables() };
        view.module.context.queries().discharge(obligation, hints.proofs.get(index).copied())?;
    }
    Ok(Proved(rewrite))
}

/// Rules out the rewrites whose correctness the terms would not show.
fn check_model(
    function: &Function,
    lowering: &Lowering<'_, '_>,
    rewrite: &Rewrite,
) -> Result<(), &'static str> {
    let divides = |step: &Step| match step.operation {
        Operation::Opcode(opcode) => opcode.bin_op().is_some_and(|op| op.is_division()),
        _ => false,
    };
    let is_constant = matches!(rewrite.result, Source::Constant(_));
    if !lowering.is_at(rewrite.target) {
        Err("the premises are those of another place")
    } else if function.ty(rewrite.target).scalar().width().is_none() {
        Err("its target is no integer")
    } else if rewrite.steps.iter().any(divides) {
        Err("a new division may be undefined behaviour")
    } else if lowering.purpose() != Purpose::Rewrite && !is_constant {
        Err("the terms of its operands may hide poison")
    } else {
        Ok(())
    }
}

/// One lane of each value that the place can use, and of the place itself.
fn values(lowering: &Lowering<'_, '_>, lane: Lane) -> Vec<Term> {
    let (view, at) = (lowering.facts.view, lowering.place());
    let is_usable = |value| {
        view.function.constant(value).is_none()
            && view.function.ty(value).has_shape_of(view.function.ty(at))
            && (value == at || view.is_available(value, at))
    };
    let usable = lowering.lowered().filter(|entry| entry.1 == lane && is_usable(entry.0));
    usable.map(|entry| entry.2.clone()).collect()
}

impl<T> Deref for Proved<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl From<Unmet> for Refusal {
    fn from(unmet: Unmet) -> Self {
        match unmet {
            Unmet::Refuted(_) => Self::Refuted,
            Unmet::RepeatsUndef => Self::RepeatsUndef,
            Unmet::Unknown(why) => Self::Unknown(why),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(flaw) => write!(f, "it is not valid IR, since {flaw}"),
            Self::Unmodelled(flaw) => write!(f, "it cannot be proved, since {flaw}"),
            Self::Refuted => f.write_str("it has a counterexample"),
            Self::RepeatsUndef => f.write_str("it uses a value that may be undef once more"),
            Self::Unknown(why) => write!(f, "the prover gave up, since {why}"),
        }
    }
}
