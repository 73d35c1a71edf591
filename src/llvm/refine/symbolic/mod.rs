//! The world of a proof: events, memory, and what the target is left to show.
//!
//! A call, a return, and each way into a loop's header is an *event*. The source goes first and
//! numbers its events. The target must make one of these, after the same earlier event and with
//! arguments that refine the source's, and then takes its number and its results. That the source
//! may take the target's results is sound, since less defined arguments allow more.
//!
//! Memory is treated in one of two ways. In `whole`, each store is an event too, which is cheap, and
//! serves wherever both sides store alike. In `bytewise`, stores only change the state, and at each
//! event the target's bytes must refine the source's wherever the event can see them.

mod accesses;
mod bytewise;
mod calls;
mod events;
mod floats;
mod lifetimes;
mod objects;
mod reads;
mod state;
mod visible;
mod whole;

use rustc_hash::{FxHashMap, FxHashSet};

pub use events::{Action, Kind};
pub use state::State;

use super::choices::{Canonical, Choices, Input};
use super::value::{OBJECT_WIDTH, Provenance, Scalar, ScalarType, Value};
use super::world::{Access, Call, Data, Dispute, Insight, Object, World};
use super::{Modelled, Role, Side, terms};
use crate::llvm::ir::{Opcode, ValueId};
use crate::prove::Steps;
use crate::prove::bits::{BinOp, Pred, Term};
use crate::query::Queries;

/// A value with more samples than this is summarized, since each further use would copy them all.
const SAMPLES_IN_A_VALUE: usize = 24;
const BYTE_STEPS: u64 = 60_000;

/// `claim` holds wherever `premise` does.
#[derive(Clone)]
pub struct Implication {
    pub premise: Term,
    pub claim: Term,
}

impl Implication {
    pub fn condition(&self) -> Term {
        terms::implies(&self.premise, &self.claim)
    }
}

/// What must hold at one instruction of the target, all for the same choices of the source.
#[derive(Clone)]
pub struct Goal {
    pub at: ValueId,
    pub parts: Vec<Implication>,
    /// What may be wrong if it does not hold.
    pub doubt: String,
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
    /// What each load and call of the source gives.
    pub taken: Vec<(ValueId, Value)>,
    /// The pair of loops that is innermost around the running instruction.
    pub in_loop: Option<usize>,
    sides: [&'a Side<'a>; 2],
    insight: Insight,
    steps: Steps,
    is_big_endian: bool,
    has_indirect_calls: bool,
    has_unnoticed_calls: bool,
    /// Whether the target's header may forbid an access or a value that the source does not have.
    has_opaque_promises: bool,
    target_shows_lifetimes: bool,
    /// Where each claim of the source is required.
    required: FxHashMap<Canonical, Term>,
    summaries: FxHashMap<Canonical, Input>,
    readings: FxHashMap<Dispute, Term>,
    versions: Vec<state::Version>,
    events: Vec<events::Event>,
    /// How many of the versions and of the events are the source's.
    source_versions: usize,
    source_events: usize,
    repeatable: Vec<calls::Repeatable>,
    accesses: Vec<accesses::Made>,
    reads: FxHashMap<reads::Subject, Vec<reads::Read>>,
    floats: FxHashMap<String, Vec<floats::Operation>>,
    globals: FxHashMap<String, Scalar>,
    /// Ranges of addresses that do not overlap.
    apart: Vec<[Term; 2]>,
    locals: Vec<objects::Local>,
    /// The objects of the pointers that exist before any local object does.
    older_than_locals: FxHashSet<Term>,
}

impl<'a> Symbolic<'a> {
    pub fn new(sides: [&'a Side<'a>; 2], insight: Insight) -> Self {
        let module = &sides[0].view.module;
        let is_indirect =
            |side: &&Side<'_>| side.calls().any(|id| side.view.function.callee(id).is_none());
        Self {
            queries: module.context.queries(),
            role: Role::Source,
            choices: Choices::default(),
            reached: Term::bool(true),
            state: State::entry(),
            facts: Vec::new(),
            goals: Vec::new(),
            undef_flags: Vec::new(),
            taken: Vec::new(),
            in_loop: None,
            sides,
            insight,
            steps: Steps::new("following the bytes of a pair", module.context.budget(), BYTE_STEPS),
            is_big_endian: module.layout().is_some_and(|layout| layout.is_big_endian),
            has_indirect_calls: sides.iter().any(is_indirect),
            has_unnoticed_calls: false,
            has_opaque_promises: !sides[1].annotations.iter().all(|it| it.is_harmless()),
            target_shows_lifetimes: lifetimes::shows_lifetimes(sides[1]),
            required: FxHashMap::default(),
            summaries: FxHashMap::default(),
            readings: FxHashMap::default(),
            versions: vec![state::Version::entry()],
            events: Vec::new(),
            source_versions: 0,
            source_events: 0,
            repeatable: Vec::new(),
            accesses: Vec::new(),
            reads: FxHashMap::default(),
            floats: FxHashMap::default(),
            globals: FxHashMap::default(),
            apart: Vec::new(),
            locals: Vec::new(),
            older_than_locals: FxHashSet::default(),
        }
    }

    /// Stands at the start of one side.
    pub fn begin(&mut self, role: Role) {
        (self.role, self.reached, self.state) = (role, Term::bool(true), State::entry());
        (self.source_versions, self.source_events) = (self.versions.len(), self.events.len());
        // A phi may carry a pointer to any of them into a later iteration.
        if self.insight < Insight::Lifetimes {
            self.state.escaped = state::Locals::ALL;
        }
    }

    pub fn has_floats(&self) -> bool {
        !self.floats.is_empty()
    }

    /// Whether all that comes from outside is there from the start, whatever the source chooses.
    pub fn is_closed(&self) -> bool {
        let places = self.reads.values().flatten().flat_map(|read| read.place.terms());
        let asked = places.chain(self.locals.iter().map(|local| &local.object.size));
        self.floats.is_empty()
            && !self.has_unnoticed_calls
            && self.events.iter().all(|event| event.action.kind == Kind::Return)
            && self.choices.among(Role::Source, asked).is_empty()
    }

    /// The values that the source returns, each with the condition that it does.
    pub fn returned(&self) -> impl Iterator<Item = (&Term, &Value)> {
        let returns = self.events.iter().filter(|event| event.action.kind == Kind::Return);
        returns.map(|event| (&event.reached, &event.action.arguments))
    }

    fn has_opcode(&self, opcode: Opcode) -> bool {
        let mut functions = self.sides.iter().map(|side| side.view.function);
        functions.any(|function| function.instructions().any(|id| function[id].opcode == opcode))
    }

    fn allows_null(&self) -> bool {
        self.sides[0].has("null_pointer_is_valid")
    }

    pub fn assume(&mut self, claim: Term) {
        if terms::truth(&claim) != Some(true) {
            self.facts.push(Implication { premise: Term::bool(true), claim });
        }
    }

    /// That of a pointer of which nothing is known.
    fn provenance(&mut self, width: u32) -> Provenance {
        let [object, start, end] =
            [OBJECT_WIDTH, width, width].map(|width| self.choices.variable(width, false));
        // No object wraps around, and only the empty one of the null pointer is at zero.
        let is_elsewhere = terms::test_number(Pred::Ne, &start, 0);
        let is_empty = terms::test_number(Pred::Eq, &end, 0);
        let is_placed = terms::any([Term::bool(self.allows_null()), is_elsewhere, is_empty]);
        self.assume(terms::and(&terms::test(Pred::Ule, &start, &end), &is_placed));
        // Nor does one take more than half of the address space.
        self.assume(terms::test_number(Pred::Sge, &terms::binary(BinOp::Sub, &end, &start), 0));
        Provenance { object, start, end }
    }

    pub fn input(&mut self, ty: ScalarType, may_be_poison: bool, may_be_undef: bool) -> Input {
        let bits = self.choices.variable(ty.width, may_be_poison);
        let provenance = ty.is_pointer.then(|| self.provenance(ty.width));
        let is_undef = may_be_undef.then(|| self.choices.variable(1, false));
        self.undef_flags.extend(is_undef.clone());
        Input { scalar: Scalar { bits, provenance }, is_undef }
    }

    /// An argument of both sides. A loose one may be poison or `undef`.
    pub fn argument(&mut self, ty: ScalarType, is_loose: bool) -> Input {
        let input = self.input(ty, is_loose, is_loose);
        self.older_than_locals.insert(input.scalar.object());
        input
    }

    pub fn sample(&mut self, inputs: &[Input]) -> Value {
        inputs.iter().map(|input| self.choices.sample(self.role, input)).collect()
    }

    /// A quick try, which spares the later questions a case.
    fn is_evident(&self, premise: &Term, claim: &Term) -> bool {
        terms::is_part_of(claim, premise) || {
            let whole = terms::implies(premise, claim);
            terms::truth(&whole)
                .unwrap_or_else(|| self.queries.prove_side_condition(&[], &whole).is_some())
        }
    }

    fn demand(&mut self, at: ValueId, claim: Term, doubt: String) {
        if terms::truth(&claim) != Some(true) && !terms::is_part_of(&claim, &self.reached) {
            let parts = vec![Implication { premise: self.reached.clone(), claim }];
            self.goals.push(Goal { at, parts, doubt });
        }
    }

    fn note_taken(&mut self, at: ValueId, value: Value) -> Value {
        if self.role == Role::Source {
            self.taken.push((at, value.clone()));
        }
        value
    }
}

impl World for Symbolic<'_> {
    fn choices(&mut self) -> &mut Choices {
        &mut self.choices
    }

    fn insight(&self) -> Insight {
        self.insight
    }

    fn reads_loosely(&mut self, dispute: Dispute) -> Term {
        self.readings.entry(dispute).or_insert_with(|| self.choices.variable(1, false)).clone()
    }

    fn last_event(&self) -> Term {
        self.state.last_event.clone()
    }

    /// What the source requires for all of its samples holds for the target's too.
    fn require(&mut self, at: ValueId, claim: Term, breach: &'static str) {
        let key = self.choices.canonical(self.role, &[claim.clone().into()]);
        let places = self.required.get(&key).cloned().unwrap_or(Term::bool(false));
        match self.role {
            Role::Source if terms::is_part_of(&places, &self.reached) => {}
            Role::Source => {
                self.required.insert(key, terms::or(&places, &self.reached));
                self.facts.push(Implication { premise: self.reached.clone(), claim });
            }
            Role::Target
                if terms::truth(&places) != Some(false)
                    && self.is_evident(&self.reached, &places) => {}
            Role::Target => self.demand(at, claim, format!("it may be that the target {breach}")),
        }
    }

    /// The summary is an input whose set is the value's. Both sides share it if their sets are the same.
    fn summarize(&mut self, value: Value) -> Value {
        if !matches!(&value[..], [Scalar { provenance: None, .. }]) {
            return value;
        }
        let key = self.choices.canonical(self.role, &value);
        if key.origins.len() <= SAMPLES_IN_A_VALUE {
            return value;
        }
        let input = self.summaries.get(&key).cloned().unwrap_or_else(|| {
            let is_undef = self.choices.variable(1, false);
            let causes = key
                .origins
                .iter()
                .map(|it| it.as_ref().map_or(Term::bool(true), |it| it.is_undef.clone()));
            self.assume(terms::implies(&is_undef, &terms::any(causes)));
            self.undef_flags.push(is_undef.clone());
            Input {
                scalar: self.choices.member(self.role, &value).remove(0),
                is_undef: Some(is_undef),
            }
        });
        self.summaries.insert(key, input.clone());
        self.choices.target_sees_undef = true;
        vec![self.choices.draw(self.role, &input, true)]
    }

    fn allocate(&mut self, at: ValueId, object: Object) -> Modelled<Scalar> {
        self.place(at, object)
    }

    fn pointer_at(&mut self, address: &Term) -> Scalar {
        self.pointer_from(address)
    }

    fn needs_address(&mut self, _: &Scalar) -> Modelled<()> {
        Ok(())
    }

    fn expose(&mut self, pointer: &Scalar) -> Modelled<()> {
        self.escape(pointer);
        Ok(())
    }

    fn compare_addresses(&mut self, _: Pred, _: &Scalar, _: &Scalar) -> Modelled<()> {
        Ok(())
    }

    fn same_object(&mut self, a: &Scalar, b: &Scalar) -> Term {
        self.same_objects([&a.object(), &b.object()], [self.state.escaped; 2])
    }

    fn is_live(&mut self, provenance: &Provenance) -> Term {
        self.liveness(&provenance.object)
    }

    fn set_live(&mut self, at: ValueId, pointer: &Scalar, is_live: bool) -> Modelled<()> {
        self.mark_lifetime(at, pointer, is_live)
    }

    fn free(&mut self, at: ValueId, pointer: &Scalar) -> Modelled<bool> {
        self.free_local(at, pointer)
    }

    fn load(&mut self, at: ValueId, access: Access) -> Modelled<Value> {
        self.note_access(at, &access, None);
        let value = match self.insight {
            Insight::Accesses => self.load_whole(&access),
            _ => self.load_bytes(&access)?,
        };
        Ok(self.note_taken(at, value))
    }

    fn store(&mut self, at: ValueId, access: Access, value: Value) -> Modelled<()> {
        match self.insight {
            Insight::Accesses => self.store_whole(at, access, value),
            _ => self.store_bytes(at, &access, &value),
        }
    }

    fn write(&mut self, at: ValueId, pointer: &Scalar, size: &Term, data: Data) -> Modelled<()> {
        self.note_transfer(at, pointer, size, &data);
        self.write_bytes(at, pointer, size, data)
    }

    fn needs_callee_addresses(&self) -> bool {
        self.has_indirect_calls
    }

    fn call(&mut self, at: ValueId, call: Call<'_>) -> Modelled<Value> {
        let value = self.make_call(at, &call)?;
        Ok(self.note_taken(at, value))
    }

    fn float(&mut self, name: String, operands: Value, result: &[ScalarType]) -> Modelled<Value> {
        Ok(self.float_operation(name, &operands, result))
    }
}
