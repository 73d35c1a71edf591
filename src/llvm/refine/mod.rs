//! Whether one function refines another.
//!
//! # Model
//!
//! The target refines the source if, wherever the source has no undefined behaviour, all that the
//! target can do the source can do too. Arguments may be poison or `undef`. What is loaded from
//! unknown memory, or returned by a call, may be poison but is not `undef`.
//!
//! # Why it is sound
//!
//! - `machine` gives each instruction its meaning, and fails on whatever it does not list. Words that
//!   it does not model are compared by `annotations`.
//! - `encode` turns both functions into goals in the `symbolic` world, and only `solve` says "proved".
//! - Only `refute` says "refuted", after it has run both functions in a `concrete` world.

mod annotations;
mod calls;
mod choices;
mod concrete;
mod encode;
mod lanes;
mod loops;
mod machine;
mod memory;
mod refute;
mod solve;
mod symbolic;
mod terms;
mod value;

use std::fmt::Display;

use super::Llvm;
use super::ir::{BlockId, Opcode, excerpt};
use super::view::{Unit, View};
use crate::language::Context;
use crate::text::Span;
use annotations::{Annotation, Promises};
use choices::Input;
use solve::Doubt;
use symbolic::Symbolic;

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
}

/// One function of a pair.
struct Side<'a> {
    view: View<'a>,
    parameters: Vec<Promises>,
    result: Promises,
    /// What else its header says.
    annotations: Vec<Annotation>,
    has_allocas: bool,
    has_lifetime_markers: bool,
}

impl<'a> Side<'a> {
    fn new(unit: &'a Unit, view: View<'a>) -> Modelled<Self> {
        let mut annotations = annotations::of_header(&view.module, &unit.item)?;
        let function = view.function;
        let mut take = |position| annotations::take_promises(&mut annotations, position);
        let result = take(1);
        let parameters = function.parameters().map(|id| take(id.index() + 2)).collect();
        let has_allocas = function.instructions().any(|id| function[id].opcode == Opcode::Alloca);
        let mut callees = function.instructions().filter_map(|id| function.callee(id));
        let has_lifetime_markers = callees.any(|name| name.starts_with("@llvm.lifetime."));
        Ok(Self { view, parameters, result, annotations, has_allocas, has_lifetime_markers })
    }

    fn is_header(&self, block: BlockId) -> bool {
        let flow = self.view.flow;
        flow.is_reachable(block)
            && flow.predecessors(block).iter().any(|&it| flow.dominates(block, it))
    }

    fn has_loops(&self) -> bool {
        self.view.flow.loops.ids().len() > 0
    }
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
    let decide = || decide(&Side::new(source.0, old)?, &Side::new(target.0, new)?);
    Ok(decide().unwrap_or_else(Refinement::Unknown))
}

fn decide<'a>(source: &'a Side<'a>, target: &'a Side<'a>) -> Modelled<Refinement> {
    let (old, new) = (&source.view.module, &target.view.module);
    if old.layout() != new.layout() {
        return Err("the data layouts differ".into());
    }
    let shape = |ty| {
        let shape = value::shape(old, ty)?;
        (shape == value::shape(new, ty)?)
            .then_some(shape)
            .ok_or(format!("`{ty}` differs between the sides"))
    };
    shape(&source.view.signature.result.ty)?;
    let mut world = Symbolic::new(old.context.queries());
    let mut arguments = Vec::new();
    for (parameter, promises) in source.view.signature.parameters.iter().zip(&source.parameters) {
        let is_loose = !promises.is_noundef && promises.dereferenceable == 0;
        arguments.push(
            shape(&parameter.ty)?
                .into_iter()
                .map(|ty| world.input(ty, is_loose, is_loose))
                .collect(),
        );
    }
    let (reason, suspect) = match prove(source, target, &mut world, &arguments) {
        Ok(Ok(())) => return Ok(Refinement::Proved(solve::vacuity(&world))),
        Ok(Err(doubt)) => (describe(&doubt, target, &world), doubt.suspect.ok()),
        Err(obstacle) => (obstacle, None),
    };
    let found = refute::Refuter::new(source, target).refute(&arguments, suspect.as_ref());
    found.map(Refinement::Refuted).ok_or(reason)
}

fn prove<'a>(
    source: &'a Side<'a>,
    target: &'a Side<'a>,
    world: &mut Symbolic<'_>,
    arguments: &[Vec<Input>],
) -> Modelled<Result<(), Doubt>> {
    annotations::compare(&source.annotations, &target.annotations)?;
    let loops = loops::correspond(source, target)?;
    world.has_opaque_promises = !target.annotations.iter().all(Annotation::is_harmless);
    encode::encode(source, Role::Source, world, arguments, &loops)?;
    encode::encode(target, Role::Target, world, arguments, &loops)?;
    if world.may_reload_undef() {
        return Err("the target may load an `undef` that it has stored; `noundef` on the arguments would help".into());
    }
    Ok(solve::solve(world, !loops.is_empty()))
}

fn describe(doubt: &Doubt, target: &Side<'_>, world: &Symbolic<'_>) -> String {
    let function = target.view.function;
    let place = excerpt(&function.text[function.definition_span(doubt.at)], 60);
    let cause = match &doubt.suspect {
        Err(why) => format!("the prover gave up, as {why}"),
        Ok(_) if world.has_floats() => "floating-point operations are only matched".into(),
        Ok(_) => "no run confirms it".into(),
    };
    format!("at `{place}`, {}; {cause}", doubt.text)
}
