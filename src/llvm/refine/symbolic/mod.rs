//! The world of a proof: events, memory, and what the target is left to show.
//!
//! A store, a call, a return, and each way into a loop's header is an *event*. The source goes
//! first and numbers its events. The target must make one of these, after the same earlier event
//! and with arguments that refine the source's, and then takes its number and its results. That the
//! source may take the target's results is sound, since less defined arguments allow more.
//!
//! Memory is a function of the last event.

mod events;
mod loads;

use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::Annotation;
use super::choices::{Choices, Input};
use super::machine::{Access, Call, Object, World};
use super::value::{OBJECT_WIDTH, Provenance, Scalar, ScalarType, Value};
use super::{Modelled, Role, terms};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{BinOp, Pred, Term};
use crate::query::Queries;

const EVENT_WIDTH: u32 = 16;

/// `claim` holds wherever `premise` does.
#[derive(Clone)]
pub struct Implication {
    pub premise: Term,
    pub claim: Term,
}

/// What must hold at one instruction of the target, all for the same choices of the source.
#[derive(Clone)]
pub struct Goal {
    pub at: ValueId,
    pub parts: Vec<Implication>,
    /// What may be wrong if it does not hold.
    pub doubt: String,
}

/// An event, as either side makes it.
pub struct Action {
    /// Only actions of one kind can match. It begins with a word for the user.
    pub kind: String,
    pub annotations: Vec<Annotation>,
    pub arguments: Value,
    /// The type of each result, and whether it may be `undef`.
    pub results: Vec<(ScalarType, bool)>,
    pub may_not_return: bool,
}

struct Event {
    action: Action,
    reached: Term,
    after: Term,
    number: Term,
    results: Vec<Input>,
    returns: Term,
}

/// An index into `Symbolic::states`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State(usize);

struct Memory {
    last_event: Term,
    /// The last event that may have freed an object.
    last_call: Term,
    contents: Contents,
}

enum Contents {
    Unknown,
    Stored { before: State, access: Access, value: Value },
    Joined { condition: Term, yes: State, no: State },
}

/// One look at memory that no known store explains.
struct Read {
    after: Term,
    pointer: Scalar,
    fresh: Value,
    value: Value,
}

struct FloatOperation {
    operands: (Value, Vec<Option<Term>>),
    results: Vec<Input>,
    is_matched: bool,
    in_loop: Option<usize>,
}

pub struct Symbolic<'a> {
    pub queries: &'a Queries<'a>,
    pub role: Role,
    pub choices: Choices,
    /// The condition that the running instruction is reached.
    pub reached: Term,
    pub state: State,
    /// What holds unless the source is undefined.
    pub facts: Vec<Implication>,
    pub goals: Vec<Goal>,
    /// The conditions that an input is `undef`.
    pub undef_flags: Vec<Term>,
    /// Whether the target's header may forbid a load or a value that the source does not have.
    pub has_opaque_promises: bool,
    /// The pair of loops that is innermost around the running instruction.
    pub in_loop: Option<usize>,
    /// Whether the target stores a value that may be `undef`.
    stores_undef: bool,
    /// Whether the target looks at unknown memory after a store or a call.
    reads_after_event: bool,
    states: Vec<Memory>,
    events: Vec<Event>,
    loads: Vec<(Term, Term, Access)>,
    reads: FxHashMap<String, Vec<Read>>,
    floats: FxHashMap<String, Vec<FloatOperation>>,
    objects: FxHashMap<String, Scalar>,
    always_live: FxHashSet<Term>,
}

impl State {
    pub const ENTRY: Self = Self(0);
}

fn object_of(pointer: &Scalar) -> Term {
    pointer.provenance.as_ref().map_or(Term::int(OBJECT_WIDTH, 0), |it| it.object.clone())
}

/// For terms that are never poison.
fn equal(a: &Term, b: &Term) -> Term {
    if a == b { Term::bool(true) } else { terms::test(Pred::Eq, a, b) }
}

impl<'a> Symbolic<'a> {
    pub fn new(queries: &'a Queries<'a>) -> Self {
        let start = Term::int(EVENT_WIDTH, 0);
        let entry =
            Memory { last_event: start.clone(), last_call: start, contents: Contents::Unknown };
        Self {
            queries,
            role: Role::Source,
            choices: Choices::default(),
            reached: Term::bool(true),
            state: State::ENTRY,
            facts: Vec::new(),
            goals: Vec::new(),
            undef_flags: Vec::new(),
            has_opaque_promises: false,
            in_loop: None,
            stores_undef: false,
            reads_after_event: false,
            states: vec![entry],
            events: Vec::new(),
            loads: Vec::new(),
            reads: FxHashMap::default(),
            floats: FxHashMap::default(),
            objects: FxHashMap::default(),
            always_live: FxHashSet::default(),
        }
    }

    pub fn has_floats(&self) -> bool {
        !self.floats.is_empty()
    }

    /// Unknown memory is taken to hold no `undef`, which is false once the target has put one there.
    pub fn may_reload_undef(&self) -> bool {
        self.stores_undef && self.reads_after_event
    }

    /// Whether nothing comes from outside but the arguments.
    pub fn is_closed(&self) -> bool {
        self.reads.is_empty()
            && self.floats.is_empty()
            && self.events.iter().all(|event| event.action.kind == "return")
    }

    /// The values that the source returns, each with the condition that it does.
    pub fn returned(&self) -> impl Iterator<Item = (&Term, &Value)> {
        let returns = self.events.iter().filter(|event| event.action.kind == "return");
        returns.map(|event| (&event.reached, &event.action.arguments))
    }

    fn assume(&mut self, claim: Term) {
        self.facts.push(Implication { premise: Term::bool(true), claim });
    }

    pub fn input(&mut self, ty: ScalarType, may_be_poison: bool, may_be_undef: bool) -> Input {
        let bits = self.choices.variable(ty.width, may_be_poison);
        let provenance = ty.is_pointer.then(|| {
            let [object, start, end] =
                [OBJECT_WIDTH, ty.width, ty.width].map(|width| self.choices.variable(width, false));
            // No object wraps around, and only the empty one of the null pointer is at zero.
            let is_elsewhere = terms::test_number(Pred::Ne, &start, 0);
            let is_empty = terms::test_number(Pred::Eq, &end, 0);
            let is_ordered = terms::test(Pred::Ule, &start, &end);
            self.assume(terms::and(&is_ordered, &terms::or(&is_elsewhere, &is_empty)));
            Provenance { object, start, end }
        });
        let is_undef = may_be_undef.then(|| self.choices.variable(1, false));
        self.undef_flags.extend(is_undef.clone());
        Input { scalar: Scalar { bits, provenance }, is_undef }
    }

    pub fn sample(&mut self, inputs: &[Input]) -> Value {
        inputs.iter().map(|input| self.choices.sample(self.role, input)).collect()
    }

    fn push_state(&mut self, memory: Memory) -> State {
        self.states.push(memory);
        State(self.states.len() - 1)
    }

    /// The state where edges meet, each with the condition that it is taken.
    pub fn join(&mut self, mut edges: Vec<(Term, State)>) -> State {
        let mut no = edges.pop().map_or(State::ENTRY, |edge| edge.1);
        for (condition, yes) in edges.into_iter().rev() {
            if yes != no {
                let (a, b) = (&self.states[yes.0], &self.states[no.0]);
                let last_event = terms::choose(&condition, &a.last_event, &b.last_event);
                let last_call = terms::choose(&condition, &a.last_call, &b.last_call);
                let contents = Contents::Joined { condition, yes, no };
                no = self.push_state(Memory { last_event, last_call, contents });
            }
        }
        no
    }

    /// A quick try, which spares the later questions a case.
    fn is_evident(&self, premise: &Term, claim: &Term) -> bool {
        let whole = terms::implies(premise, claim);
        terms::truth(&whole)
            .unwrap_or_else(|| self.queries.prove_side_condition(&[], &whole).is_some())
    }

    fn demand(&mut self, at: ValueId, claim: Term, doubt: String) {
        let parts = vec![Implication { premise: self.reached.clone(), claim }];
        self.goals.push(Goal { at, parts, doubt });
    }
}

impl World for Symbolic<'_> {
    fn choices(&mut self) -> &mut Choices {
        &mut self.choices
    }

    fn last_event(&self) -> Term {
        self.states[self.state.0].last_event.clone()
    }

    fn require(&mut self, at: ValueId, claim: Term, breach: &'static str) {
        match self.role {
            Role::Source => self.facts.push(Implication { premise: self.reached.clone(), claim }),
            Role::Target => self.demand(at, claim, format!("it may be that the target {breach}")),
        }
    }

    fn address_of(&mut self, object: Object, width: u32) -> Modelled<Scalar> {
        if let Some(known) = self.objects.get(&object.name) {
            return Ok(known.clone());
        }
        let number = Term::int(OBJECT_WIDTH, self.objects.len() as i128 + 1);
        let start = self.choices.variable(width, false);
        let least = terms::binary(BinOp::Add, &start, &Term::int(width, object.bytes.into()));
        let end =
            if object.may_be_larger { self.choices.variable(width, false) } else { least.clone() };
        self.assume(terms::all([
            terms::test_number(Pred::Ne, &start, 0),
            terms::test(Pred::Ule, &start, &least),
            terms::test(Pred::Ule, &least, &end),
            super::memory::is_aligned(&start, object.align),
        ]));
        self.always_live.extend(object.is_always_live.then(|| number.clone()));
        let pointer = Scalar {
            bits: start.clone(),
            provenance: Some(Provenance { object: number, start, end }),
        };
        self.objects.insert(object.name, pointer.clone());
        Ok(pointer)
    }

    fn is_live(&mut self, provenance: &Provenance) -> Term {
        if self.always_live.contains(&provenance.object) {
            return Term::bool(true);
        }
        let object = Scalar { bits: Term::bool(false), provenance: Some(provenance.clone()) };
        let after = self.states[self.state.0].last_call.clone();
        let fresh = |world: &mut Self| vec![world.choices.variable(1, false).into()];
        self.read("live".into(), after, &object, fresh).remove(0).bits
    }

    fn load(&mut self, at: ValueId, access: Access) -> Modelled<Value> {
        let value = self.contents(self.state, &access, &mut FxHashMap::default());
        if self.role == Role::Source {
            self.loads.push((self.reached.clone(), self.last_event(), access));
        } else if self.has_opaque_promises || !access.annotations.is_empty() {
            self.demand_same_load(at, &access);
        }
        Ok(value)
    }

    fn store(&mut self, at: ValueId, access: Access, value: Value) -> Modelled<()> {
        let before = self.state;
        let made = self.choices.among(Role::Target, value.iter().flat_map(Scalar::terms));
        let is_loose =
            |&choice| self.choices.get(choice).is_some_and(|it| it.frozen_after.is_none());
        self.stores_undef |= made.iter().any(is_loose);
        self.act(
            at,
            Action {
                kind: format!("store {}", access.ty),
                annotations: access.annotations.clone(),
                arguments: [value.clone(), vec![access.pointer.clone()]].concat(),
                results: Vec::new(),
                may_not_return: false,
            },
        );
        let last_call = self.states[before.0].last_call.clone();
        let memory = &mut self.states[self.state.0];
        (memory.last_call, memory.contents) =
            (last_call, Contents::Stored { before, access, value });
        Ok(())
    }

    fn call(&mut self, at: ValueId, call: Call) -> Modelled<Value> {
        let Call { callee, signature, arguments, result, annotations, .. } = call;
        let kind = format!("call {} {signature}", callee.unwrap_or_default());
        let results = result.into_iter().map(|ty| (ty, false)).collect();
        Ok(self.act(at, Action { kind, annotations, arguments, results, may_not_return: true }))
    }

    /// The bits of a NaN are a free choice, so two operations of the target never share a result.
    fn float(&mut self, name: String, operands: Value, result: &[ScalarType]) -> Modelled<Value> {
        let is_target = self.role == Role::Target && !operands.is_empty();
        let (operands, has_samples) = self.choices.canonical(self.role, &operands);
        let is_it = |known: &FloatOperation| {
            let pairs = known.operands.0.iter().zip(&operands.0);
            let are_same = || terms::all(pairs.map(|(a, b)| terms::same(&a.bits, &b.bits)));
            // An operation that is moved into a loop makes that choice again on each iteration.
            let is_as_rare = known.in_loop == self.in_loop || is_target && self.in_loop.is_none();
            !(is_target && known.is_matched)
                && (operands.0.is_empty() || is_as_rare)
                && known.operands.1 == operands.1
                && (known.operands.0 == operands.0
                    || is_target && self.is_evident(&Term::bool(true), &are_same()))
        };
        let found = self.floats.get(&name).and_then(|known| known.iter().position(is_it));
        let results = match found.zip(self.floats.get_mut(&name)) {
            Some((index, known)) => {
                known[index].is_matched = is_target;
                known[index].results.clone()
            }
            None => {
                let may_be_poison = !operands.0.is_empty();
                let results: Vec<_> =
                    result.iter().map(|&ty| self.input(ty, may_be_poison, has_samples)).collect();
                let operation = FloatOperation {
                    operands,
                    results: results.clone(),
                    is_matched: is_target,
                    in_loop: self.in_loop,
                };
                self.floats.entry(name).or_default().push(operation);
                results
            }
        };
        Ok(self.sample(&results))
    }
}
