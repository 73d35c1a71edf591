//! Looks for a counterexample by running both functions.
//!
//! Only the choices of `undef` and `freeze` stay symbolic in a run. A counterexample has choices
//! for the target, and a proof that no choices of the source match them.

use rustc_hash::FxHashMap;

use super::choices::Input as Argument;
use super::concrete::{Concrete, Observation, Record};
use super::machine::Machine;
use super::value::{Scalar, Value};
use super::{Counterexample, Modelled, Role, Side, terms};
use crate::llvm::ir::{BlockId, Opcode, Type, ValueId};
use crate::prove::bits::{Input, Int, Term};
use crate::prove::{Cap, Steps, Verdict};

const RUN_LENGTH: Cap = Cap::new(1500, "instructions in one run");
const RUNS: Cap = Cap::new(300, "runs in search of a counterexample");
const ROUNDS: Cap = Cap::new(8, "choices of the target in one run");
const STEPS: u64 = 40_000;
/// What a question about choices costs, in instructions.
const QUESTION_STEPS: usize = 1000;
/// So many runs try a suspected input, each in other surroundings.
const SUSPECT_RUNS: u64 = 24;
/// A counterexample shows the last so many values of each side.
const SHOWN_VALUES: usize = 40;

/// One side's run.
struct Run {
    record: Record,
    /// Each instruction that ran, with its value.
    trace: Vec<(ValueId, Value)>,
}

/// One way in which the target may have gone wrong.
struct Difference {
    at: ValueId,
    holds: Term,
    kind: DifferenceKind,
}

enum DifferenceKind {
    Undefined(&'static str),
    /// With the target's term, and what has it.
    Value(Term, &'static str),
    Event,
}

pub struct Refuter<'a> {
    sides: [&'a Side<'a>; 2],
    steps: Steps,
    constants: Vec<Int>,
}

impl<'a> Refuter<'a> {
    pub fn new(source: &'a Side<'a>, target: &'a Side<'a>) -> Self {
        let constants_of = |side: &'a Side<'a>| {
            let function = side.view.function;
            let operands = function.instructions().flat_map(move |id| function.operands(id));
            operands.filter_map(move |&id| function.constant(id)?.lane(0)?.to_bits())
        };
        Self {
            sides: [source, target],
            steps: Steps::new("running a pair", source.view.module.context.budget(), STEPS),
            constants: constants_of(source).chain(constants_of(target)).collect(),
        }
    }

    /// `suspect` gives values to `arguments`.
    pub fn refute(
        &self,
        arguments: &[Vec<Argument>],
        suspect: Option<&Input>,
    ) -> Option<Counterexample> {
        let mut headers = self.sides.iter().flat_map(|side| &side.annotations);
        if !headers.all(|it| it.is_kept_by_runs()) {
            return None;
        }
        let is_big_endian = self.sides[0].view.module.layout().is_some_and(|it| it.is_big_endian);
        RUNS.take(0..).take_while(|_| self.steps.left() > 0).find_map(|seed: u64| {
            let mut world = Concrete::new(seed, &self.constants, is_big_endian);
            let mut random = fastrand::Rng::with_seed(!seed);
            let suspect =
                suspect.filter(|_| seed < SUSPECT_RUNS && (seed < 4 || seed.is_multiple_of(2)));
            // `None` is `undef`.
            let mut give = |argument: &Argument| {
                let (ty, bits) = (argument.scalar.ty(), &argument.scalar.bits);
                let Some(suspect) = suspect else {
                    return match random.u8(..16).max(u8::from(seed < 100) * 2) {
                        0 if argument.is_undef.is_some() => None,
                        1 if argument.is_undef.is_some() => Some(ty.poison()),
                        _ => Some(world.draw(ty)),
                    };
                };
                let is_undef =
                    argument.is_undef.as_ref().is_some_and(|it| suspect.evaluate(it).holds());
                match suspect.evaluate(bits).int() {
                    None => Some(ty.poison()),
                    Some(_) if is_undef => None,
                    Some(number) if ty.is_pointer && (seed > 0 || !number.is_zero()) => {
                        Some(world.draw(ty))
                    }
                    Some(number) => Some(ty.with_bits(Term::constant(number))),
                }
            };
            let given: Vec<Vec<_>> =
                arguments.iter().map(|it| it.iter().map(&mut give).collect()).collect();
            self.attempt(&mut world, arguments, &given)
        })
    }

    fn attempt(
        &self,
        world: &mut Concrete<'_>,
        arguments: &[Vec<Argument>],
        given: &[Vec<Option<Scalar>>],
    ) -> Option<Counterexample> {
        let mut run = |role| {
            let mut scalar = |(argument, given): (&Argument, &Option<Scalar>)| {
                let ty = argument.scalar.ty();
                given.clone().unwrap_or_else(|| ty.with_bits(world.choices.undef(role, ty.width)))
            };
            let values = arguments
                .iter()
                .zip(given)
                .map(|(a, b)| a.iter().zip(b).map(&mut scalar).collect());
            let values = values.collect();
            self.run(world, role, values).ok()
        };
        let is_undefined =
            |run: &Run| run.record.required.iter().any(|it| terms::truth(&it.1) == Some(false));
        let source = run(Role::Source).filter(|source| !is_undefined(source))?;
        let target = run(Role::Target)?;
        let differences = differences(world, &source.record, &target.record);
        let is_defined = terms::all(source.record.required.iter().map(|it| it.1.clone()));
        let fails =
            terms::and(&is_defined, &terms::any(differences.iter().map(|it| it.holds.clone())));
        let choices = self.choices_that_fail(world, &fails)?;
        let found = differences.iter().find(|it| choices.evaluate(&it.holds).holds())?;
        let (at, reason) = self.blame(found, &target, &choices);

        let function = self.sides[0].view.function;
        let show = |scalar: &Scalar| match choices.evaluate(&scalar.bits).int() {
            None => "poison".into(),
            Some(address) if scalar.provenance.is_some() && address.is_zero() => "null".into(),
            Some(address) if scalar.provenance.is_some() => format!("{:#x}", address.low_word()),
            Some(number) => number.to_string(),
        };
        let argument = |(id, given): (ValueId, &Vec<Option<Scalar>>)| {
            let parts = given.iter().map(|it| it.as_ref().map_or("undef".into(), show));
            (function.name(id).into(), joined(function.ty(id), parts.collect()))
        };
        let outside = |(name, value): &(String, Value)| {
            (name.clone(), joined(&Type::Void, value.iter().map(show).collect()))
        };
        let values = [(self.sides[0], &source), (self.sides[1], &target)].map(|(side, run)| {
            let function = side.view.function;
            let shown = |(id, value): &(ValueId, Value)| {
                let name = if function[*id].opcode == Opcode::Ret {
                    "ret".into()
                } else {
                    function.name(*id)
                };
                (name.into(), joined(function.ty(*id), value.iter().map(show).collect()))
            };
            run.trace[run.trace.len().saturating_sub(SHOWN_VALUES)..].iter().map(shown).collect()
        });
        Some(Counterexample {
            at: self.sides[1]
                .view
                .function
                .instruction(at)
                .map_or(self.sides[1].view.function.definition_span(at), |it| it.body),
            reason,
            inputs: function.parameters().zip(given).map(argument).collect(),
            surroundings: world.surroundings.iter().map(outside).collect(),
            values,
        })
    }

    fn run(&self, world: &mut Concrete<'_>, role: Role, arguments: Vec<Value>) -> Modelled<Run> {
        let side = self.sides[role as usize];
        let (function, mut trace) = (side.view.function, Vec::new());
        (world.role, world.record) = (role, Record::default());
        let mut machine = Machine::enter(side, role, world, arguments)?;
        let (mut block, mut length) = (BlockId::ENTRY, 0);
        'run: while !machine.world.has_stopped() {
            let (ids, last) = (function.instructions_in(block), function.terminator(block));
            length += ids.len();
            self.steps
                .spend(ids.len())
                .and(RUN_LENGTH.check(length))
                .map_err(|why| why.to_string())?;
            for id in ids.filter(|&id| id != last) {
                if function[id].opcode != Opcode::Phi {
                    machine.step(id)?;
                }
                if machine.world.has_stopped() {
                    break 'run;
                }
                trace.extend(
                    machine.peek(id).filter(|it| !it.is_empty()).map(|it| (id, it.clone())),
                );
            }
            if function[last].opcode == Opcode::Ret {
                // Two looks at the result tell `undef` from a number that is frozen.
                let value = machine.returned(last)?;
                let again = machine.world.choices.resample(role, &value);
                trace.extend((!value.is_empty()).then(|| (last, value.clone())));
                machine.world.observe(last, String::new(), [value, again].concat());
                break;
            }
            let successors = machine.successors(last)?;
            if machine.world.has_stopped() {
                break;
            }
            let next = successors.iter().find(|edge| terms::truth(&edge.1) == Some(true));
            let next = next.ok_or("a branch depends on a choice")?.0;
            let phis = function.phis(next).map(|phi| Ok((phi, machine.incoming(phi, block)?)));
            for (phi, value) in phis.collect::<Modelled<Vec<_>>>()? {
                machine.define(phi, value);
            }
            block = next;
        }
        Ok(Run { record: std::mem::take(&mut world.record), trace })
    }

    /// Choices of the target under which `fails` holds whatever the source chooses.
    fn choices_that_fail(&self, world: &Concrete<'_>, fails: &Term) -> Option<Input> {
        if let Some(outcome) = terms::truth(fails) {
            return outcome.then(Input::default);
        }
        let queries = self.sides[0].view.module.context.queries();
        let fixed = |role, input: &Input| {
            let own = world.choices.among(role, [fails]);
            let values: FxHashMap<_, _> =
                own.into_iter().map(|var| (var, input.get(var))).collect();
            let value = |term: &Term| values.get(&term.as_variable()?)?.map(Term::constant);
            terms::substitute(std::slice::from_ref(fails), value).remove(0)
        };
        let mut wanted = fixed(Role::Source, &Input::default());
        for _ in ROUNDS.take(0..) {
            self.steps.spend(QUESTION_STEPS).ok()?;
            let Verdict::Refuted(of_target) = queries.refines(&[], &wanted, &Term::bool(false))
            else {
                return None;
            };
            match queries.refines(&[], &fixed(Role::Target, &of_target), &Term::bool(true)) {
                Verdict::Proved(_) => return Some(of_target),
                Verdict::Refuted(of_source) => {
                    wanted = terms::and(&wanted, &fixed(Role::Source, &of_source))
                }
                Verdict::Unknown(_) => return None,
            }
        }
        None
    }

    /// The instruction of the target that goes wrong, and how.
    fn blame(&self, found: &Difference, target: &Run, choices: &Input) -> (ValueId, String) {
        let function = self.sides[1].view.function;
        let is_poison = |term: &Term| choices.evaluate(term).int().is_none();
        match &found.kind {
            DifferenceKind::Undefined(breach) => (found.at, format!("the target {breach}")),
            DifferenceKind::Event => (found.at, "the target does not make the same calls".into()),
            DifferenceKind::Value(term, "result") if is_poison(term) => {
                let mut at = found.at;
                for (id, value) in target.trace.iter().rev() {
                    if function.operands(at).contains(id)
                        && value.iter().any(|it| is_poison(&it.bits))
                    {
                        at = *id;
                    }
                }
                (at, "the target is poison".into())
            }
            DifferenceKind::Value(_, "result") => {
                let result = function.operands(found.at).first();
                let at = result.copied().filter(|&id| function.instruction(id).is_some());
                (at.unwrap_or(found.at), "the target returns another value".into())
            }
            DifferenceKind::Value(term, holder) => {
                let what = if is_poison(term) { "poison" } else { "another value" };
                (found.at, format!("the target has {what} in {holder}"))
            }
        }
    }
}

fn joined(ty: &Type, parts: Vec<String>) -> String {
    match &parts[..] {
        _ if ty.vector().is_some() => format!("<{}>", parts.join(", ")),
        [only] => only.clone(),
        _ => format!("{{{}}}", parts.join(", ")),
    }
}

fn differences(world: &mut Concrete<'_>, source: &Record, target: &Record) -> Vec<Difference> {
    let undefined = |(at, condition, breach): &(ValueId, Term, &'static str)| Difference {
        at: *at,
        holds: terms::not(condition),
        kind: DifferenceKind::Undefined(breach),
    };
    let mut all: Vec<Difference> = target.required.iter().map(undefined).collect();
    for (old, new) in source.observed.iter().zip(&target.observed) {
        let at = new.at;
        if old.label != new.label || old.values.len() != new.values.len() {
            all.push(Difference { at, holds: Term::bool(true), kind: DifferenceKind::Event });
            break;
        }
        let mut compare = |old: &Term, new: &Term, holder| {
            if old.width() == new.width() {
                let holds = terms::not(&terms::refines(old, new));
                all.push(Difference {
                    at,
                    holds,
                    kind: DifferenceKind::Value(new.clone(), holder),
                });
            }
        };
        let holder = if new.label.is_empty() { "result" } else { "an argument" };
        old.values
            .iter()
            .zip(&new.values)
            .for_each(|(old, new)| compare(&old.bits, &new.bits, holder));
        for &address in old.written.keys().chain(new.written.keys()) {
            let mut byte = |side: &Observation| match side.written.get(&address) {
                Some(byte) => byte.bits.clone(),
                None => world.initial_byte(address),
            };
            compare(&byte(old), &byte(new), "memory");
        }
    }
    all
}
