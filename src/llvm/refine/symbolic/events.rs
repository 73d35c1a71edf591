//! Numbers the events of the source, and matches those of the target with them.

use std::rc::Rc;

use super::state::{Change, State};
use super::visible::{Footprint, Reach};
use super::{Goal, Implication, Symbolic};
use crate::llvm::ir::{Type, ValueId};
use crate::llvm::refine::annotations::{self, Annotation};
use crate::llvm::refine::choices::Input;
use crate::llvm::refine::value::{self, Scalar, ScalarType, Value};
use crate::llvm::refine::world::Insight;
use crate::llvm::refine::{Modelled, Role, terms};
use crate::prove::bits::{Pred, Term, Var};

pub const EVENT_WIDTH: u32 = 16;

/// Only actions of one kind can match.
#[derive(Clone, PartialEq, Eq)]
pub enum Kind {
    Store(Type),
    /// With its signature.
    Call(String),
    Return,
    /// The way into the header of the loop with this number, and the way back to it.
    Loop(usize),
    Iteration(usize),
    /// The birth or the death of a local object.
    Lifetime {
        local: usize,
        starts: bool,
    },
}

/// An event, as either side makes it.
pub struct Action {
    pub kind: Kind,
    pub annotations: Vec<Annotation>,
    pub arguments: Value,
    /// The type of each result, and whether it may be `undef`.
    pub results: Vec<(ScalarType, bool)>,
    pub(super) callee: Option<Callee>,
}

/// What only a call has.
pub struct Callee {
    pub name: Option<String>,
    pub address: Option<Term>,
    pub footprint: Rc<Footprint>,
    /// Whether it may write anything, also where the function cannot look.
    pub writes: bool,
    pub may_free: bool,
    pub surely_returns: bool,
}

pub struct Event {
    pub action: Action,
    pub reached: Term,
    /// What had happened before it.
    state: State,
    footprint: Rc<Footprint>,
    number: Term,
    results: Vec<Input>,
    returns: Term,
}

/// The source's events that an action may be, by their indices, each with the condition that it is.
type Cases = Vec<(Term, usize)>;

/// The results of an event, each with the condition that they count.
pub type Results = Vec<(Term, Vec<Input>)>;

impl Kind {
    fn word(&self) -> &'static str {
        match self {
            Self::Store(_) => "store",
            Self::Call(_) => "call",
            Self::Return => "return",
            Self::Loop(_) => "loop",
            Self::Iteration(_) => "iteration",
            Self::Lifetime { starts: true, .. } => "start of a lifetime",
            Self::Lifetime { starts: false, .. } => "end of a lifetime",
        }
    }
}

impl Action {
    pub fn new(kind: Kind, arguments: Value) -> Self {
        Self { kind, annotations: Vec::new(), arguments, results: Vec::new(), callee: None }
    }

    /// The condition that both call the same function, or neither calls any.
    fn same_callee(&self, other: &Self) -> Term {
        let (Some(a), Some(b)) = (&self.callee, &other.callee) else { return Term::bool(true) };
        match (&a.name, &b.name, &a.address, &b.address) {
            (Some(a), Some(b), ..) => Term::bool(a == b),
            (.., Some(a), Some(b)) => terms::same(a, b),
            _ => Term::bool(false),
        }
    }
}

/// That `new` refines `old` where `premise` holds. Where `is_loose` does, it may have another object.
pub fn refinement(premise: &Term, [old, new]: [&Scalar; 2], is_loose: &Term) -> Implication {
    let keeps_object = terms::or(is_loose, &terms::equal(&old.object(), &new.object()));
    Implication {
        premise: terms::and(premise, &terms::is_value(&old.bits)),
        claim: terms::and(&terms::test(Pred::Eq, &old.bits, &new.bits), &keeps_object),
    }
}

impl Symbolic<'_> {
    /// Makes an event, and gives one use of its results.
    pub fn act(&mut self, at: ValueId, action: Action) -> Modelled<Value> {
        let results = self.make_event(at, action)?;
        Ok(self.sample_results(&results))
    }

    pub(super) fn sample_results(&mut self, results: &Results) -> Value {
        value::merge(
            results.iter().map(|(is_it, inputs)| (is_it.clone(), self.sample(inputs))).collect(),
        )
    }

    pub(super) fn make_event(&mut self, at: ValueId, action: Action) -> Modelled<Results> {
        let cases = match self.role {
            Role::Source => vec![(Term::bool(true), self.record(action))],
            Role::Target => self.follow(at, &action)?,
        };
        let outcomes = cases.iter().map(|(is_it, index)| {
            let event = &self.events[*index];
            (is_it.clone(), vec![event.number.clone().into(), event.returns.clone().into()])
        });
        let outcome = value::merge(outcomes.collect());
        self.state.last_event = outcome[0].bits.clone();
        self.reached = terms::and(&self.reached, &outcome[1].bits);
        self.take_effect(&cases);
        Ok(cases
            .into_iter()
            .map(|(is_it, index)| (is_it, self.events[index].results.clone()))
            .collect())
    }

    /// Changes the state as the event does that has just been made.
    fn take_effect(&mut self, cases: &Cases) {
        let any = |holds: fn(&Callee) -> bool| {
            cases.iter().map(|case| &self.events[case.1].action).any(|action| {
                match &action.callee {
                    Some(callee) => holds(callee),
                    None => matches!(action.kind, Kind::Loop(_)),
                }
            })
        };
        let (writes, may_free) = (any(|callee| callee.writes), any(|callee| callee.may_free));
        let footprints: Vec<_> = cases
            .iter()
            .map(|(is_it, index)| (is_it.clone(), self.events[*index].footprint.clone()))
            .collect();
        self.forget_seen(&footprints);
        if may_free {
            self.state.last_free = self.state.last_event.clone();
            self.risk_heap(|world, object| {
                let reaches = |it: &Footprint| world.reaches(&it.writes, object, [it.escaped; 2]);
                terms::any(footprints.iter().map(|it| reaches(&it.1)))
            });
        }
        if writes {
            self.change_memory(Change::Reached(footprints));
        }
    }

    pub(super) fn fresh_results(&mut self, types: &[(ScalarType, bool)]) -> Vec<Input> {
        types.iter().map(|&(ty, may_be_undef)| self.input(ty, true, may_be_undef)).collect()
    }

    fn footprint(&mut self, action: &Action) -> Rc<Footprint> {
        if let Some(callee) = &action.callee {
            return callee.footprint.clone();
        }
        let (reads, writes) = match action.kind {
            Kind::Return => {
                action.arguments.iter().for_each(|scalar| self.escape(scalar));
                (Reach { locals: self.escaped_heap(), ..Reach::everything() }, Reach::default())
            }
            Kind::Lifetime { .. } => Default::default(),
            _ => (Reach::everything(), Reach::everything()),
        };
        Rc::new(Footprint { reads, writes, escaped: self.state.escaped })
    }

    fn record(&mut self, action: Action) -> usize {
        let number = Term::int(EVENT_WIDTH, self.events.len() as i128 + 1);
        let returns = match action.callee.as_ref().is_none_or(|callee| callee.surely_returns) {
            true => Term::bool(true),
            false => self.choices.variable(1, false),
        };
        let (mut results, mut footprint) =
            (self.fresh_results(&action.results), self.footprint(&action));
        if let [result] = &mut results[..]
            && self.insight == Insight::Lifetimes
            && annotations::has(&action.annotations, 1, "noalias")
            && action.callee.as_ref().is_some_and(|callee| callee.writes)
        {
            // What the new object holds is the callee's doing.
            Rc::make_mut(&mut footprint).writes.locals.add(self.locals.len());
            self.adopt(&mut result.scalar);
        }
        let (reached, state) = (self.reached.clone(), self.state.clone());
        self.events.push(Event { action, reached, state, footprint, number, results, returns });
        self.events.len() - 1
    }

    /// On any one path, only one event follows another, so the conditions exclude each other.
    fn counterparts(&self, action: &Action, doubt: &mut String) -> Cases {
        let mut found = Vec::new();
        for (index, event) in self.events[..self.source_events].iter().enumerate() {
            let is_alike = event.action.kind == action.kind
                && event.action.results == action.results
                && event
                    .action
                    .arguments
                    .iter()
                    .map(Scalar::ty)
                    .eq(action.arguments.iter().map(Scalar::ty));
            if !is_alike {
                continue;
            }
            let is_next = terms::equal(&event.state.last_event, &self.state.last_event);
            let is_it =
                terms::all([event.reached.clone(), is_next, event.action.same_callee(action)]);
            if terms::truth(&is_it) != Some(false) {
                match annotations::compare(&event.action.annotations, &action.annotations) {
                    Ok(()) => found.push((is_it, index)),
                    Err(difference) => *doubt = difference,
                }
            }
        }
        let is_same = |case: &&(Term, usize)| terms::is_part_of(&case.0, &self.reached);
        let is_sure =
            |case: &&(Term, usize)| found.len() > 1 && self.is_evident(&self.reached, &case.0);
        match found.iter().find(is_same).or_else(|| found.iter().find(is_sure)) {
            Some(sure) => vec![sure.clone()],
            None => found,
        }
    }

    fn follow(&mut self, at: ValueId, action: &Action) -> Modelled<Cases> {
        let word = action.kind.word();
        let effects = if self.insight == Insight::Accesses { "stores and calls" } else { "calls" };
        let mut doubt = format!("the source may not make the same {effects} up to this {word}");
        let cases = self.counterparts(action, &mut doubt);
        self.demand(at, terms::any(cases.iter().map(|case| case.0.clone())), doubt);
        if cases.is_empty() {
            // It must never be reached, so any event serves to go on from.
            let stand_in = Action {
                results: action.results.clone(),
                ..Action::new(Kind::Iteration(0), Vec::new())
            };
            return Ok(vec![(Term::bool(true), self.record(stand_in))]);
        }
        for (is_it, index) in &cases {
            let premise = if cases.len() > 1 {
                terms::and(&self.reached, is_it)
            } else {
                self.reached.clone()
            };
            let event = &self.events[*index];
            let (expected, state, footprint) =
                (event.action.arguments.clone(), event.state.clone(), event.footprint.clone());
            self.compare_arguments(at, &premise, &expected, action);
            if self.insight >= Insight::Bytes {
                self.compare_memory(at, &premise, &state, &footprint)?;
            }
        }
        Ok(cases)
    }

    /// Whether a value of the source holds a choice that is not one among the members of an input.
    pub(super) fn has_free_choices(&self, value: &[Scalar]) -> bool {
        let made = self.choices.among(Role::Source, value.iter().flat_map(Scalar::terms));
        made.iter().any(|&var: &Var| self.choices.get(var).is_some_and(|it| it.origin.is_none()))
    }

    fn compare_arguments(
        &mut self,
        at: ValueId,
        premise: &Term,
        expected: &[Scalar],
        action: &Action,
    ) {
        let word = action.kind.word();
        // A number in place of poison or `undef` could break a promise such as `captures(none)`.
        let must_be_same = self.has_opaque_promises
            || action.callee.is_some() && !action.annotations.iter().all(Annotation::is_harmless);
        // Where the two stand for the same set, the source can draw what the target does.
        let is_same = |choices: &mut super::Choices, old: &[Scalar], new: &[Scalar]| {
            choices.canonical(Role::Source, old) == choices.canonical(Role::Target, new)
        };
        if is_same(&mut self.choices, expected, &action.arguments) {
            return;
        }
        let pairs = || expected.iter().zip(&action.arguments);
        // In the place of null or `undef`, any object is as good as none.
        let refined = |(old, new): (&Scalar, &Scalar)| {
            let is_loose = match self.has_free_choices(std::slice::from_ref(old)) {
                true => old.has_no_object(),
                false => {
                    terms::and(&old.has_no_object(), &terms::test_number(Pred::Eq, &old.bits, 0))
                }
            };
            refinement(premise, [old, new], &is_loose)
        };
        let mut parts: Vec<_> = pairs().map(refined).collect();
        self.goals.push(Goal { at, parts, doubt: format!("the values of this {word} may differ") });
        if must_be_same {
            let is_fixed = Term::bool(!self.has_free_choices(expected));
            let adds_nothing = |(old, new): (&Scalar, &Scalar)| Implication {
                premise: terms::and(premise, &terms::is_value(&new.bits)),
                claim: terms::all([
                    is_fixed.clone(),
                    terms::is_value(&old.bits),
                    terms::equal(&old.object(), &new.object()),
                ]),
            };
            parts = pairs().map(adds_nothing).collect();
            let doubt =
                format!("this {word} may be more defined, under an attribute that is not modelled");
            self.goals.push(Goal { at, parts, doubt });
        }
    }
}
