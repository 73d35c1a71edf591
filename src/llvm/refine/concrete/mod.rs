//! The world of a run: one possible caller, memory and set of callees, drawn from a seed.
//!
//! A run stops with an error at anything of which this world cannot be sure that it is real, so that a
//! difference between two runs is a real one. A promise that only the target makes may be ignored, since
//! the target can do all the more without it. One that the source makes is kept, or the run stops.

mod calls;
mod draw;
mod memory;
mod objects;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use calls::{quiet_callees, redeclared_callees};
pub use memory::Cell;

use super::annotations::{Annotation, is_listed};
use super::choices::Choices;
use super::value::{Provenance, Scalar, ScalarType, Value};
use super::world::{Access, Call, Data, Dispute, Insight, Object, World};
use super::{Modelled, Role, Side, terms, unmodelled};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{Int, Pred, Term};

/// The promises on a header or a call that a run of the source takes care to keep.
const KEPT: &str = "memory argmemonly readonly readnone writeonly captures nocapture noalias returned noundef tail";

/// A call or a return.
pub struct Observation {
    pub at: ValueId,
    /// The callee with its types; empty for a return.
    pub label: String,
    /// Two uses of each argument, which tell `undef` from a number that is frozen.
    pub values: Vec<[Value; 2]>,
    /// The bytes that have been written and that it can see, unless it reads no memory.
    pub written: Option<BTreeMap<u64, Cell>>,
    /// How often callees have rewritten memory before it.
    pub epoch: u32,
    pub freed: FxHashSet<usize>,
}

/// What one side has done.
#[derive(Default)]
pub struct Record {
    /// Where the behaviour is undefined unless a condition holds, and how.
    pub required: Vec<(ValueId, Term, &'static str)>,
    pub observed: Vec<Observation>,
    /// Whether a callee has ended the program.
    pub has_exited: bool,
    /// Whether it has gone on from something that may not be real.
    pub is_unreal: bool,
    written: BTreeMap<u64, Cell>,
    epoch: u32,
    /// The indices of the objects that are not live.
    dead: FxHashSet<usize>,
    /// The aliasing metadata with which each byte has been accessed.
    aliasing: FxHashMap<u64, Vec<Annotation>>,
    /// The pointers that callees have been free to keep.
    captured: Vec<Scalar>,
}

/// What is the same for all runs of a pair.
pub struct Setting<'a> {
    pub sides: [&'a Side<'a>; 2],
    /// The constants of the two functions, near which they are likely to part.
    pub constants: Vec<Int>,
    pub quiet_callees: FxHashSet<String>,
    pub redeclared_callees: FxHashSet<String>,
    /// Whether either side calls a `nocallback` function.
    pub calls_leaf: bool,
}

/// For a load or a call of the source, the numbers that it should give where it is free to.
/// `None` is poison.
pub type Hints = FxHashMap<ValueId, Vec<Option<Int>>>;

pub struct Concrete<'a> {
    pub choices: Choices,
    pub role: Role,
    pub record: Record,
    pub random: fastrand::Rng,
    pub hints: Hints,
    /// What the runs have taken from outside, other than the arguments, in words.
    pub surroundings: Vec<(String, Value)>,
    setting: &'a Setting<'a>,
    temper: draw::Temper,
    objects: Vec<objects::Placed>,
    /// What each byte holds at the start of each epoch.
    initial: FxHashMap<(u32, u64), Cell>,
    behaviours: FxHashMap<(usize, String), calls::Behaviour>,
    quiet_results: FxHashMap<(String, Vec<Term>), Value>,
}

impl<'a> Concrete<'a> {
    pub fn new(seed: u64, setting: &'a Setting<'a>) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            choices: Choices::default(),
            role: Role::Source,
            record: Record::default(),
            temper: draw::Temper::new(&mut random),
            random,
            hints: Hints::default(),
            surroundings: Vec::new(),
            setting,
            objects: Vec::new(),
            initial: FxHashMap::default(),
            behaviours: FxHashMap::default(),
            quiet_results: FxHashMap::default(),
        }
    }

    fn side(&self) -> &'a Side<'a> {
        self.setting.sides[self.role as usize]
    }

    fn source(&self) -> &'a Side<'a> {
        self.setting.sides[0]
    }

    /// Stands at the start of one side.
    pub fn begin(&mut self, role: Role) -> Modelled<()> {
        (self.role, self.record) = (role, Record::default());
        let allows_null = self.setting.sides.map(|side| side.has("null_pointer_is_valid"));
        if allows_null[0] != allows_null[1] {
            return Err(unmodelled("`null_pointer_is_valid` on one side"));
        }
        self.refuse_unkept(&self.side().annotations)
    }

    fn refuse_unkept(&self, annotations: &[Annotation]) -> Modelled<()> {
        let is_fine = |it: &&Annotation| {
            let is_fresh_result = it.position == 1 && it.name() == "noalias";
            it.is_harmless()
                || is_listed(KEPT, it.name()) && !is_fresh_result
                || self.role == Role::Target && it.is_promise()
        };
        match annotations.iter().find(|it| !is_fine(it)) {
            Some(it) => Err(unmodelled(format_args!("`{}`", it.name()))),
            None => Ok(()),
        }
    }

    pub fn is_undefined(&self) -> bool {
        self.record.required.last().is_some_and(|it| terms::truth(&it.1) == Some(false))
    }

    pub fn has_stopped(&self) -> bool {
        self.record.has_exited || self.is_undefined()
    }

    fn observe(&mut self, at: ValueId, label: String, values: &[Value], reads_memory: bool) {
        let twice = |value: &Value| [value.clone(), self.choices.resample(self.role, value)];
        let values = values.iter().map(twice).collect();
        let written = reads_memory.then(|| self.visible_bytes(label.is_empty()));
        let (epoch, freed) = (self.record.epoch, self.record.dead.clone());
        self.record.observed.push(Observation { at, label, values, written, epoch, freed });
    }

    /// Ends the run with a `ret`.
    pub fn finish(&mut self, at: ValueId, value: &Value, arguments: &[Value]) -> Modelled<()> {
        let annotations = &self.side().annotations;
        let is_promised =
            |it: &(usize, &Value)| super::annotations::has(annotations, it.0 + 2, "returned");
        for (_, argument) in arguments.iter().enumerate().filter(is_promised) {
            let pairs = argument.iter().zip(value).filter(|it| it.0.ty() == it.1.ty());
            for (argument, result) in pairs {
                match (argument.bits.as_constant(), result.bits.as_constant()) {
                    (Some(a), Some(b)) => self.require(
                        at,
                        Term::bool(a == b),
                        "does not return its `returned` argument",
                    ),
                    _ if self.role == Role::Source => return Err(unmodelled("`returned`")),
                    _ => {}
                }
            }
        }
        for pointer in value {
            self.capture(pointer)?;
            if self.role == Role::Target
                && self.is_never_captured(pointer)
                && pointer.bits.as_constant().is_some()
            {
                self.require(
                    at,
                    Term::bool(false),
                    "returns a pointer that it promises not to capture",
                );
            }
        }
        if !self.has_stopped() {
            self.observe(at, String::new(), std::slice::from_ref(value), true);
        }
        Ok(())
    }
}

impl World for Concrete<'_> {
    fn choices(&mut self) -> &mut Choices {
        &mut self.choices
    }

    fn insight(&self) -> Insight {
        Insight::Lifetimes
    }

    /// Each side gets the reading under which a difference is the least likely.
    fn reads_loosely(&mut self, _: Dispute) -> Term {
        Term::bool(self.role == Role::Source)
    }

    fn last_event(&self) -> Term {
        Term::int(64, self.record.observed.len() as i128)
    }

    fn require(&mut self, at: ValueId, condition: Term, breach: &'static str) {
        if !self.has_stopped() && terms::truth(&condition) != Some(true) {
            self.record.required.push((at, condition, breach));
        }
    }

    fn summarize(&mut self, value: Value) -> Value {
        value
    }

    fn allocate(&mut self, _: ValueId, object: Object) -> Modelled<Scalar> {
        self.place(object)
    }

    fn pointer_at(&mut self, address: &Term) -> Scalar {
        self.pointer_from(address)
    }

    fn needs_address(&mut self, pointer: &Scalar) -> Modelled<()> {
        match self.is_placed_freely(pointer) {
            true => Err(unmodelled("the address of a local object")),
            false => Ok(()),
        }
    }

    fn expose(&mut self, pointer: &Scalar) -> Modelled<()> {
        self.needs_address(pointer).and_then(|()| self.capture(pointer))
    }

    fn compare_addresses(&mut self, pred: Pred, a: &Scalar, b: &Scalar) -> Modelled<()> {
        self.refuse_unsure_compare(pred, [a, b])
    }

    fn same_object(&mut self, a: &Scalar, b: &Scalar) -> Term {
        Term::bool(self.index_of(a) == self.index_of(b))
    }

    /// A load from a dead `alloca` may be mere poison, so only a store is held against the target.
    fn is_live(&mut self, provenance: &Provenance) -> Term {
        let is_usable = |index: usize| {
            !self.record.dead.contains(&index)
                || self.role == Role::Target && self.objects[index].kind == objects::Kind::Stack
        };
        terms::on_each_case(&provenance.object, &mut |object| {
            Term::bool(objects::index_in(object).is_some_and(is_usable))
        })
    }

    fn set_live(&mut self, _: ValueId, pointer: &Scalar, is_live: bool) -> Modelled<()> {
        self.mark_lifetime(pointer, is_live)
    }

    fn free(&mut self, at: ValueId, pointer: &Scalar) -> Modelled<bool> {
        self.free_object(at, pointer).map(|()| true)
    }

    fn load(&mut self, at: ValueId, access: Access) -> Modelled<Value> {
        self.load_value(at, &access)
    }

    fn store(&mut self, at: ValueId, access: Access, value: Value) -> Modelled<()> {
        self.store_value(at, &access, &value)
    }

    fn write(&mut self, at: ValueId, pointer: &Scalar, size: &Term, data: Data) -> Modelled<()> {
        self.write_bytes(at, pointer, size, data)
    }

    fn needs_callee_addresses(&self) -> bool {
        false
    }

    fn call(&mut self, at: ValueId, call: Call<'_>) -> Modelled<Value> {
        self.make_call(at, &call)
    }

    fn float(&mut self, _: String, _: Value, _: &[ScalarType]) -> Modelled<Value> {
        Err(unmodelled("floating-point arithmetic"))
    }
}
