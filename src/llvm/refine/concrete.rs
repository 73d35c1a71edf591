//! The world of a run: one possible caller, memory and set of callees, drawn from a seed.
//!
//! Callees only return a value. A run stops with an error at anything of which this world cannot be
//! sure that it is real, so that a difference between two runs is a real one.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::annotations::{Annotation, is_listed};
use super::choices::Choices;
use super::machine::{Access, Call, Object, World};
use super::value::{OBJECT_WIDTH, Provenance, Scalar, ScalarType, Value};
use super::{Modelled, Role, terms, unmodelled};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{Int, Sign, Term};

/// Object `n` starts at `n` times this.
const SPACING: u64 = 1 << 16;
/// The objects that arguments and loaded pointers point into. Globals follow them.
const OUTSIDE_OBJECTS: u64 = 3;

/// LLVM knows what library functions do, so they are not free to do anything. These begin the names
/// of such functions.
const LIBRARY_STEMS: &str = "_ llvm. str stp mem wcs wmem bcmp bcopy bzero malloc calloc realloc valloc \
    pvalloc vec_ aligned_alloc posix_ free abs labs llabs ato ffs fls is to put get print sprint snprint \
    iprint siprint fiprint vprint vsprint vsnprint vfprint fprint fput fget fwrite fread scan sscan \
    fscan exit abort cxa hton ntoh qsort longjmp siglongjmp quick_exit pthread_exit";

#[derive(Clone, PartialEq, Eq)]
pub struct Byte {
    pub bits: Term,
    provenance: Option<Provenance>,
}

/// A call or a return, with the bytes that have been written before it.
pub struct Observation {
    pub at: ValueId,
    /// The callee with its types; empty for a return.
    pub label: String,
    pub values: Value,
    pub written: BTreeMap<u64, Byte>,
}

/// What one side has done.
#[derive(Default)]
pub struct Record {
    /// Where the behaviour is undefined unless a condition holds, and how.
    pub required: Vec<(ValueId, Term, &'static str)>,
    pub observed: Vec<Observation>,
    written: BTreeMap<u64, Byte>,
}

pub struct Concrete<'a> {
    pub choices: Choices,
    pub role: Role,
    pub record: Record,
    /// What the run has taken from outside, other than the arguments, in words.
    pub surroundings: Vec<(String, Value)>,
    random: fastrand::Rng,
    /// The constants of the two functions, near which they are likely to part.
    constants: &'a [Int],
    is_big_endian: bool,
    sizes: [u64; OUTSIDE_OBJECTS as usize],
    globals: Vec<String>,
    initial: BTreeMap<u64, Byte>,
    results: FxHashMap<(usize, String), Value>,
}

fn pointer_into(object: u64, bytes: u64, offset: u64, width: u32) -> Scalar {
    let at = |offset: u64| Term::int(width, (object * SPACING + offset).into());
    let object = Term::int(OBJECT_WIDTH, object.into());
    Scalar {
        bits: at(offset),
        provenance: Some(Provenance { object, start: at(0), end: at(bytes) }),
    }
}

fn refuse_unmodelled(annotations: &[Annotation]) -> Modelled<()> {
    match annotations.iter().find(|it| !it.is_kept_by_runs()) {
        Some(it) => Err(unmodelled(format_args!("`{}`", it.name()))),
        None => Ok(()),
    }
}

impl<'a> Concrete<'a> {
    pub fn new(seed: u64, constants: &'a [Int], is_big_endian: bool) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let sizes = std::array::from_fn(|_| [4096, 4096, 4096, 64, 16, 8, 4, 1][random.usize(..8)]);
        Self {
            choices: Choices::default(),
            role: Role::Source,
            record: Record::default(),
            surroundings: Vec::new(),
            random,
            constants,
            is_big_endian,
            sizes,
            globals: Vec::new(),
            initial: BTreeMap::new(),
            results: FxHashMap::default(),
        }
    }

    pub fn draw(&mut self, ty: ScalarType) -> Scalar {
        let (random, width) = (&mut self.random, ty.width);
        if ty.is_pointer {
            let object = random.u64(1..=OUTSIDE_OBJECTS);
            let bytes = self.sizes[object as usize - 1];
            let offset = [0, 0, 0, 0, bytes / 2, bytes / 2, 1, bytes][random.usize(..8)];
            let is_null = width < 32 || random.u8(..8) == 0;
            return if is_null { ty.zero() } else { pointer_into(object, bytes, offset, width) };
        }
        let near = match (random.u8(..8), random.choice(self.constants)) {
            (0 | 1, Some(constant)) => constant.resize(Sign::Signed, width),
            (2, _) => Int::least(width, Sign::Signed),
            (3, _) => Int::from_i128(width, random.i128(..)),
            (4 | 5, _) => Int::from_i128(width, random.i128(0..32)),
            _ => Int::zero(width),
        };
        Term::constant(near.offset([0, 0, 1, -1][random.usize(..4)])).into()
    }

    pub fn observe(&mut self, at: ValueId, label: String, values: Value) {
        let mut written = self.record.written.clone();
        for byte in written.values_mut().filter(|byte| terms::literal(&byte.bits).is_none()) {
            byte.bits =
                self.choices.resample(self.role, &[byte.bits.clone().into()]).remove(0).bits;
        }
        self.record.observed.push(Observation { at, label, values, written });
    }

    /// What a byte held when the function began.
    pub fn initial_byte(&mut self, address: u64) -> Term {
        let fresh = || Byte { bits: Term::int(8, 90), provenance: None };
        self.initial.entry(address).or_insert_with(fresh).bits.clone()
    }

    fn bytes_of(&self, scalar: &Scalar) -> Vec<Byte> {
        let byte = |index| Byte {
            bits: terms::slice(&scalar.bits, 8 * index, 8),
            provenance: scalar.provenance.clone(),
        };
        let mut bytes: Vec<Byte> = (0..scalar.bits.width() / 8).map(byte).collect();
        if self.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    fn address(access: &Access) -> Modelled<u64> {
        refuse_unmodelled(&access.annotations)?;
        let address = access.pointer.bits.as_constant().and_then(|it| it.to_u64());
        let address = address.ok_or_else(|| unmodelled("an address that depends on a choice"))?;
        let is_whole = access.shape.iter().all(|ty| ty.width.is_multiple_of(8));
        is_whole.then_some(address).ok_or_else(|| unmodelled("an access to a part of a byte"))
    }

    pub fn has_stopped(&self) -> bool {
        self.record.required.last().is_some_and(|it| terms::truth(&it.1) == Some(false))
    }

    fn load_scalar(&mut self, address: u64, ty: ScalarType) -> Modelled<Scalar> {
        let places = address..address + u64::from(ty.width / 8);
        let is_new =
            |at: &u64| !self.record.written.contains_key(at) && !self.initial.contains_key(at);
        if places.clone().all(|at| is_new(&at)) {
            let drawn = self.draw(ty);
            self.initial.extend(places.clone().zip(self.bytes_of(&drawn)));
            self.surroundings.push((format!("memory at {address:#x}"), vec![drawn]));
        }
        let mut bytes = Vec::new();
        for at in places {
            self.initial_byte(at);
            bytes.push(self.record.written.get(&at).unwrap_or(&self.initial[&at]).clone());
        }
        let provenance = bytes[0].provenance.clone();
        if provenance.is_some() != ty.is_pointer
            || bytes.iter().any(|it| it.provenance != provenance)
        {
            return Err(unmodelled("a pointer that is read as an integer, or the reverse,"));
        }
        let mut parts: Vec<Term> = bytes.into_iter().map(|byte| byte.bits).collect();
        if self.is_big_endian {
            parts.reverse();
        }
        Ok(Scalar { bits: terms::concatenate(&parts), provenance })
    }
}

impl World for Concrete<'_> {
    fn choices(&mut self) -> &mut Choices {
        &mut self.choices
    }

    fn last_event(&self) -> Term {
        Term::int(64, self.record.observed.len() as i128)
    }

    fn require(&mut self, at: ValueId, condition: Term, breach: &'static str) {
        if !self.has_stopped() {
            self.record.required.push((at, condition, breach));
        }
    }

    fn address_of(&mut self, object: Object, width: u32) -> Modelled<Scalar> {
        // Where an `alloca` lies is a choice, and so is whether two constants share an address.
        let is_plain = object.is_mutable_global && !object.name.contains("unnamed_addr");
        if !is_plain
            || width < 32
            || !(1..SPACING / 2).contains(&object.bytes)
            || object.align > SPACING
        {
            return Err(unmodelled("the address of an `alloca`, a constant or a function"));
        }
        let name = object.name.split(' ').next().unwrap_or_default();
        let known = self.globals.iter().position(|it| *it == object.name);
        let number = OUTSIDE_OBJECTS + 1 + known.unwrap_or(self.globals.len()) as u64;
        let pointer = pointer_into(number, object.bytes, 0, width);
        if known.is_none() {
            if self.surroundings.iter().any(|it| it.0 == name) {
                return Err(format!("`{name}` is not defined alike on the two sides"));
            }
            self.surroundings.push((name.into(), vec![pointer.clone()]));
            self.globals.push(object.name);
        }
        Ok(pointer)
    }

    fn is_live(&mut self, _: &Provenance) -> Term {
        Term::bool(true)
    }

    fn load(&mut self, _: ValueId, access: Access) -> Modelled<Value> {
        if self.has_stopped() {
            return Ok(access.shape.iter().map(|ty| ty.poison()).collect());
        }
        let address = Self::address(&access)?;
        let lane = |(index, ty): (u64, &ScalarType)| {
            self.load_scalar(address + index * u64::from(ty.width / 8), *ty)
        };
        (0..).zip(&access.shape).map(lane).collect()
    }

    fn store(&mut self, _: ValueId, access: Access, value: Value) -> Modelled<()> {
        if !self.has_stopped() {
            let bytes: Vec<Byte> = value.iter().flat_map(|scalar| self.bytes_of(scalar)).collect();
            let address = Self::address(&access)?;
            self.record.written.extend((address..).zip(bytes));
        }
        Ok(())
    }

    fn call(&mut self, at: ValueId, call: Call) -> Modelled<Value> {
        refuse_unmodelled(&call.annotations)?;
        let name = call.callee.ok_or_else(|| unmodelled("an indirect call"))?;
        let mut stems = (1..name.len()).filter_map(|end| name.get(1..=end));
        // The functions of the mathematics library have no stem in common.
        let has_floats =
            ["float", "double", "fp128", "fp80"].iter().any(|it| call.signature.contains(it));
        if call.is_defined || has_floats || stems.any(|stem| is_listed(LIBRARY_STEMS, stem)) {
            return Err(unmodelled(format_args!("what `{name}` does")));
        }
        let label = format!("{name} {}", call.signature);
        let key = (self.record.observed.len(), label.clone());
        if !self.results.contains_key(&key) {
            let result: Value = call.result.iter().map(|&ty| self.draw(ty)).collect();
            if !result.is_empty() {
                self.surroundings.push((format!("call {}, of {name}", key.0 + 1), result.clone()));
            }
            self.results.insert(key.clone(), result);
        }
        self.observe(at, label, call.arguments);
        Ok(self.results[&key].clone())
    }

    fn float(&mut self, _: String, _: Value, _: &[ScalarType]) -> Modelled<Value> {
        Err(unmodelled("floating-point arithmetic"))
    }
}
