//! Whether one function refines another.
//!
//! # Model
//!
//! The target refines the source if, wherever the source has no undefined behaviour, all that the
//! target can do the source can do too. Arguments, unknown memory and the results of calls may be
//! poison, `undef` or partly `undef`.
//!
//! # Why it is sound
//!
//! - `machine` gives each instruction its meaning, and fails on whatever it does not list. Words that
//!   it does not model are compared by `annotations`.
//! - `encode` turns both functions into goals in the `symbolic` world, and only `solve` says "proved".
//! - Only `refute` says "refuted", after it has run both functions in a `concrete` world.

mod annotations;
mod bytes;
mod call_site;
mod choices;
mod concrete;
mod effects;
mod encode;
mod entail;
mod loops;
mod machine;
mod refute;
mod side;
mod solve;
mod symbolic;
mod terms;
mod value;
mod world;

use std::cell::LazyCell;
use std::fmt::Display;

use super::Llvm;
use super::ir::{Opcode, excerpt};
use super::view::{Unit, View};
use crate::language::Context;
use crate::text::Span;
use refute::{Refuter, Suspect};
use side::Side;
use solve::Doubt;
use symbolic::Symbolic;
use value::ScalarType;
use world::Insight;

/// The error says what stood in the way.
type Modelled<T> = Result<T, String>;

fn unmodelled(what: impl Display) -> String {
    format!("{} is not modelled", excerpt(&what.to_string(), 100))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Source,
    Target,
}

pub enum Refinement {
    /// With a remark, if the source makes it trivial.
    Proved(Option<&'static str>),
    Refuted(Counterexample),
    Unknown(String),
}

/// Each list has names with their values.
pub struct Counterexample {
    /// The instruction of the target that goes wrong.
    pub at: Span,
    pub reason: String,
    pub inputs: Vec<(String, String)>,
    /// The globals, the memory and the results of calls that the runs saw.
    pub surroundings: Vec<(String, String)>,
    /// What the source computed, and what the target did.
    pub values: [Vec<(String, String)>; 2],
    /// Whether those lists leave out earlier values.
    pub are_cut: [bool; 2],
    /// Where the values of a loop first differ, in words.
    pub parting: Option<String>,
}

/// A function with its module.
pub type Placed<'a> = (&'a Unit, &'a Context<'a, Llvm>);

fn view<'a>((unit, context): Placed<'a>) -> Result<View<'a>, String> {
    View::new(unit, context).ok_or_else(|| {
        let cause = unit.flaw().map_or("is no function", |flaw| flaw.1);
        format!("`{}` is not valid: it {cause}", &unit.item.text[unit.item.name])
    })
}

/// Fails if the two cannot be compared at all.
pub fn check<'a>(source: Placed<'a>, target: Placed<'a>) -> Result<Refinement, String> {
    let (old, new) = (view(source)?, view(target)?);
    let (expected, found) = (old.signature.ty(), new.signature.ty());
    if expected != found {
        let (old, new) = (old.name, new.name);
        return Err(format!(
            "the signatures differ: the source `{old}` is `{expected}`, and the target `{new}` is `{found}`"
        ));
    }
    let decide = || {
        decide([&Side::new(Role::Source, source.0, old)?, &Side::new(Role::Target, target.0, new)?])
    };
    Ok(decide().unwrap_or_else(Refinement::Unknown))
}

/// Why one way to prove a pair has failed, and on which input it seemed to.
type Failure = (String, Option<Suspect>);

fn decide<'a>(sides: [&'a Side<'a>; 2]) -> Modelled<Refinement> {
    let [old, new] = sides.map(|side| &side.view.module);
    if old.layout() != new.layout() {
        return Err("the data layouts differ".into());
    }
    let [source, target] = sides.map(|side| &side.view.function.text);
    if source.contains("ptrtoint") && target.contains("ptrtoaddr") {
        return Err(unmodelled("that `ptrtoaddr` exposes less than `ptrtoint`"));
    }
    let shape = |ty| {
        let shape = value::shape(old, ty)?;
        (shape == value::shape(new, ty)?)
            .then_some(shape)
            .ok_or(format!("`{ty}` differs between the sides"))
    };
    let signature = sides[0].view.signature;
    shape(&signature.result.ty)?;
    let shapes: Vec<_> =
        signature.parameters.iter().map(|it| shape(&it.ty)).collect::<Modelled<_>>()?;
    // A pair that is proved at once needs no runs.
    let (refuter, mut reasons) = (LazyCell::new(|| Refuter::new(sides, &shapes)), Vec::new());
    for insight in insights(sides) {
        let (reason, suspect) = match prove(sides, &shapes, insight) {
            Ok(remark) => return Ok(Refinement::Proved(remark)),
            Err(failure) => failure,
        };
        if let Some(found) = suspect.as_ref().and_then(|suspect| refuter.confirm(suspect)) {
            return Ok(Refinement::Refuted(found));
        }
        reasons.push((suspect.is_some(), reason));
    }
    // A doubt with an input says more than a give-up, and a later one has looked closer.
    let reason = reasons.iter().rfind(|it| it.0).unwrap_or(&reasons[0]).1.clone();
    refuter.search().map(Refinement::Refuted).ok_or(reason)
}

/// The ways in which to treat memory, the cheapest first.
fn insights(sides: [&Side<'_>; 2]) -> Vec<Insight> {
    let touches_memory = |side: &&Side<'_>| {
        let function = side.view.function;
        function.instructions().any(|id| match function[id].opcode {
            Opcode::Call => function[id].intrinsic().is_none(),
            opcode => matches!(opcode, Opcode::Load | Opcode::Store),
        })
    };
    let closer = if sides[0].has_loops() { Insight::Bytes } else { Insight::Lifetimes };
    [Insight::Accesses]
        .into_iter()
        .chain(sides.iter().any(touches_memory).then_some(closer))
        .collect()
}

/// A proof comes with a remark if the source makes it trivial.
fn prove<'a>(
    sides: [&'a Side<'a>; 2],
    shapes: &[Vec<ScalarType>],
    insight: Insight,
) -> Result<Option<&'static str>, Failure> {
    let ([source, target], mut world) = (sides, Symbolic::new(sides, insight));
    let argument = |(shape, promises): (&Vec<ScalarType>, &annotations::Promises)| {
        shape.iter().map(|&ty| world.argument(ty, !promises.need_defined_value())).collect()
    };
    let arguments: Vec<Vec<_>> = shapes.iter().zip(&source.parameters).map(argument).collect();
    let encoded = annotations::compare(&source.annotations, &target.annotations).and_then(|()| {
        let loops = loops::correspond(source, target)?;
        sides.iter().try_for_each(|side| encode::encode(side, &mut world, &arguments, &loops))
    });
    encoded.map_err(|obstacle| (obstacle, None))?;
    match solve::solve(&world, source.has_loops()) {
        Ok(()) => Ok(solve::vacuity(&world)),
        Err(doubt) => {
            let suspect = doubt
                .suspect
                .as_ref()
                .ok()
                .map(|input| Suspect::new(input, &arguments, &world.taken));
            Err((describe(&doubt, sides, &world), suspect))
        }
    }
}

fn describe(doubt: &Doubt, [source, target]: [&Side<'_>; 2], world: &Symbolic<'_>) -> String {
    let function = target.view.function;
    let place = excerpt(&function.text[function.definition_span(doubt.at)], 60);
    let cause = match &doubt.suspect {
        Err(why) => format!("the prover gave up, as {why}"),
        Ok(_) if world.has_floats() => "floating-point operations are only matched".into(),
        Ok(_) if source.annotations.iter().any(|it| it.position > 1 && it.name() == "noalias") => {
            "no run confirms it, and the proof does not use `noalias` on parameters".into()
        }
        Ok(_) if source.has_loops() => {
            "no run confirms it, and of a loop the proof knows only that paired phis are equal"
                .into()
        }
        Ok(_) => "no run confirms it".into(),
    };
    format!("at `{place}`, {}; {cause}", doubt.text)
}
