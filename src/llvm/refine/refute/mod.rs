//! Looks for a counterexample by running both functions.
//!
//! Only the choices of `undef` and `freeze` stay symbolic in a run. A counterexample has choices
//! for the target, and a proof that no choices of the source match them.

mod differences;
mod report;
mod run;
mod shrink;

use rustc_hash::FxHashMap;

use super::annotations;
use super::choices::Input as Argument;
use super::concrete::{Concrete, Hints, Setting, quiet_callees, redeclared_callees};
use super::value::{Scalar, ScalarType, Value};
use super::{Counterexample, Role, Side, terms};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{Input, Int, Term};
use crate::prove::{Cap, Steps, Verdict};
use differences::differences;
use run::Run;

const RUNS: Cap = Cap::new(400, "runs in search of a counterexample");
const ROUNDS: Cap = Cap::new(8, "choices of the target in one run");
const STEPS: u64 = 60_000;
/// What a question about choices costs, in instructions.
const QUESTION_STEPS: usize = 300;
/// So many runs try a suspected input, each in other surroundings.
const SUSPECT_RUNS: u64 = 32;
/// In so many of the first runs of a search, each argument is a number.
const PLAIN_RUNS: u64 = 60;

/// What one scalar of an argument is.
#[derive(Clone, Copy)]
enum Suspected {
    Poison,
    Undef,
    Number(Int),
}

/// The inputs on which a proof seemed to fail.
pub struct Suspect {
    arguments: Vec<Vec<Suspected>>,
    hints: Hints,
}

/// The scalars of each argument. `None` is `undef`.
type Arguments = Vec<Vec<Option<Scalar>>>;

pub struct Refuter<'a> {
    setting: Setting<'a>,
    shapes: &'a [Vec<ScalarType>],
}

impl Suspect {
    pub fn new(input: &Input, arguments: &[Vec<Argument>], taken: &[(ValueId, Value)]) -> Self {
        let suspected = |it: &Argument| match input.evaluate(&it.scalar.bits).int() {
            None => Suspected::Poison,
            Some(_) if it.is_undef.as_ref().is_some_and(|it| input.evaluate(it).holds()) => {
                Suspected::Undef
            }
            Some(number) => Suspected::Number(number),
        };
        let hint = |(id, value): &(ValueId, Value)| {
            (*id, value.iter().map(|it| input.evaluate(&it.bits).int()).collect())
        };
        Self {
            arguments: arguments.iter().map(|it| it.iter().map(suspected).collect()).collect(),
            hints: taken.iter().map(hint).collect(),
        }
    }
}

impl<'a> Refuter<'a> {
    pub fn new(sides: [&'a Side<'a>; 2], shapes: &'a [Vec<ScalarType>]) -> Self {
        let constants_of = |side: &'a Side<'a>| {
            let function = side.view.function;
            let operands = function.instructions().flat_map(move |id| function.operands(id));
            operands.filter_map(move |&id| function.constant(id)?.lane(0)?.to_bits())
        };
        let constants = sides.into_iter().flat_map(constants_of).collect();
        let (quiet_callees, redeclared_callees) = (quiet_callees(sides), redeclared_callees(sides));
        let calls_leaf = sides.iter().any(|side| {
            side.calls().any(|id| side.call_site(id).is_ok_and(|it| it.has("nocallback")))
        });
        let setting = Setting { sides, constants, quiet_callees, redeclared_callees, calls_leaf };
        Self { setting, shapes }
    }

    fn steps(&self, default: u64) -> Steps {
        Steps::new("running a pair", self.setting.sides[0].view.module.context.budget(), default)
    }

    /// Runs inputs that are like the suspected one, and less so with each try.
    pub fn confirm(&self, suspect: &Suspect) -> Option<Counterexample> {
        let steps = self.steps(STEPS / 3);
        let start = |seed: u64| {
            let mut world = Concrete::new(seed, &self.setting);
            let keeps = |world: &mut Concrete<'_>| world.random.u64(..2 * SUSPECT_RUNS) + 4 >= seed;
            let mut hints: Vec<_> = suspect.hints.iter().collect();
            hints.sort_by_key(|hint| hint.0);
            hints.retain(|_| keeps(&mut world));
            world.hints = hints.into_iter().map(|(id, hint)| (*id, hint.clone())).collect();
            let given = self.arguments(&mut world, |world, position, lane| {
                keeps(world).then(|| suspect.arguments[position][lane])
            });
            Some((world, given?))
        };
        let mut seeds = (0..SUSPECT_RUNS).take_while(|_| steps.left() > 0);
        seeds.find_map(|seed| self.smallest(|| start(seed), &steps))
    }

    pub fn search(&self) -> Option<Counterexample> {
        let steps = self.steps(STEPS);
        let start = |seed: u64| {
            let mut world = Concrete::new(SUSPECT_RUNS + seed, &self.setting);
            let given = self.arguments(&mut world, |world, _, _| match world.random.u8(..16) {
                0 if seed >= PLAIN_RUNS => Some(Suspected::Undef),
                1 if seed >= PLAIN_RUNS => Some(Suspected::Poison),
                _ => None,
            });
            Some((world, given?))
        };
        let mut seeds = RUNS.take(0..).take_while(|_| steps.left() > 0);
        seeds.find_map(|seed| self.smallest(|| start(seed), &steps))
    }

    /// Draws each scalar for which `wish` has nothing, given its parameter and its lane.
    fn arguments(
        &self,
        world: &mut Concrete<'_>,
        mut wish: impl FnMut(&mut Concrete<'_>, usize, usize) -> Option<Suspected>,
    ) -> Option<Arguments> {
        let mut all = Vec::new();
        for (position, shape) in self.shapes.iter().enumerate() {
            let words = &self.setting.sides[0].annotations;
            let is_exclusive = annotations::has(words, position + 2, "noalias");
            // It is disputed whether a pointer without an object can be captured.
            let is_never_captured = annotations::is_never_captured(words, position + 2);
            let needs_object = is_exclusive || is_never_captured;
            let mut give = |(lane, &ty): (usize, &ScalarType)| {
                let scalar = match wish(world, position, lane) {
                    Some(Suspected::Undef) if !is_never_captured => return Some(None),
                    Some(Suspected::Poison) => ty.poison(),
                    _ if needs_object && ty.is_pointer => {
                        world.draw_pointer(ty.width, is_exclusive)
                    }
                    Some(Suspected::Number(number)) => world.draw_like(ty, number),
                    _ => world.draw(ty),
                };
                world.as_argument(scalar, position).ok().map(Some)
            };
            all.push(shape.iter().enumerate().map(&mut give).collect::<Option<_>>()?);
        }
        Some(all)
    }

    /// Where a run cannot go on, an earlier callee ends the program, and both run once more.
    fn attempt(
        &self,
        world: &mut Concrete<'_>,
        given: &Arguments,
        steps: &Steps,
    ) -> Option<Counterexample> {
        let (sources, target) = match self.run_both(world, given, steps) {
            None if world.exit_earlier() => self.run_both(world, given, steps)?,
            runs => runs?,
        };
        let found: Vec<_> = sources
            .iter()
            .map(|source| differences(world, &source.record, &target.record))
            .collect();
        let fails_on = |(source, found): (&Run, &Vec<differences::Difference>)| {
            let is_defined = terms::all(source.record.required.iter().map(|it| it.1.clone()));
            let differs = terms::any(found.iter().map(|it| it.holds.clone()));
            terms::implies(&source.is_taken, &terms::and(&is_defined, &differs))
        };
        let fails =
            terms::and(&target.is_taken, &terms::all(sources.iter().zip(&found).map(fails_on)));
        let choices = self.choices_that_fail(world, &fails, steps)?;
        let holds = |term: &Term| choices.evaluate(term).holds();
        let (source, found) = sources.iter().zip(&found).find(|it| holds(&it.0.is_taken))?;
        let first = found.iter().find(|it| holds(&it.holds))?;
        let report = report::Report {
            sides: self.setting.sides,
            runs: [source, &target],
            choices: &choices,
        };
        Some(report.counterexample(world, given, first))
    }

    /// Choices of the target under which `fails` holds whatever the source chooses.
    fn choices_that_fail(
        &self,
        world: &Concrete<'_>,
        fails: &Term,
        steps: &Steps,
    ) -> Option<Input> {
        if let Some(outcome) = terms::truth(fails) {
            return outcome.then(Input::default);
        }
        let queries = self.setting.sides[0].view.module.context.queries();
        let fixed = |role, input: &Input| {
            let own = world.choices.among(role, [fails]);
            let values: FxHashMap<_, _> =
                own.into_iter().map(|var| (var, input.get(var))).collect();
            let value = |term: &Term| values.get(&term.as_variable()?)?.map(Term::constant);
            terms::substitute(std::slice::from_ref(fails), value).remove(0)
        };
        let mut wanted = fixed(Role::Source, &Input::default());
        for _ in ROUNDS.take(0..) {
            (terms::truth(&wanted) != Some(false)).then_some(())?;
            steps.spend(QUESTION_STEPS).ok()?;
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
}
