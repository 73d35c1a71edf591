//! All that lies outside the registers of a function, as the machine sees it.

use super::annotations::Annotation;
use super::call_site::CallSite;
use super::choices::Choices;
use super::value::{Provenance, Scalar, ScalarType, Value};
use super::{Modelled, bytes, terms};
use crate::llvm::ir::{Type, ValueId};
use crate::prove::bits::{Pred, Term};

/// How much of memory a world follows. What it does not follow reaches it as a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Insight {
    /// Whole loads and stores.
    Accesses,
    /// Also single bytes, and so `memcpy` and its kin.
    Bytes,
    /// Also `malloc`, `free` and lifetime markers.
    Lifetimes,
}

/// A point on which the readings of LLVM IR that are in use differ. A proof holds under each of
/// them, and so does a counterexample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dispute {
    /// Memory that nothing has written is poison, or only `undef`.
    BlankIsPoison,
    /// Each lane of a `getelementptr` is another use of a scalar operand, or all are one.
    LanesUseApart,
    /// A library function needs defined arguments, or passes poison on.
    LibraryNeedsDefined,
    /// To load the bytes of a pointer as an integer, or the reverse, is poison, or a cast.
    PunningIsPoison,
    /// A fixed-point product is rounded either way, or always down.
    RoundsEitherWay,
    /// A fixed-point product that does not fit is undefined behaviour, or poison.
    OverflowIsUndefined,
}

/// A load or a store of a scalar or a vector, whose address is well defined.
#[derive(Clone)]
pub struct Access {
    pub pointer: Scalar,
    pub ty: Type,
    pub shape: Vec<ScalarType>,
    pub bytes: u64,
    pub align: u64,
    pub annotations: Vec<Annotation>,
}

/// What is written to a range of bytes.
#[derive(Clone)]
pub enum Data {
    Bytes(Vec<Scalar>),
    Fill(Scalar),
    /// What lay at this pointer before.
    Copy(Scalar),
    /// Nothing, as in a new `alloca`.
    Blank,
}

/// A call whose callee may do all that its attributes allow.
pub struct Call<'a> {
    pub site: &'a CallSite,
    pub arguments: Vec<Value>,
    /// The callee's address, if the call is indirect, or may correspond to one that is.
    pub address: Option<Scalar>,
    pub result: Vec<ScalarType>,
}

pub struct Object {
    /// For a global, its name and definition, so that one that has changed is another object.
    pub name: String,
    pub size: Term,
    pub align: u64,
    pub kind: ObjectKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    Global(GlobalTraits),
    /// With lifetime markers, it is dead until it starts.
    Stack {
        has_markers: bool,
        starts_dead: bool,
    },
    Heap {
        is_zeroed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlobalTraits {
    pub is_constant: bool,
    /// Whether only its own module can name it.
    pub is_internal: bool,
    /// Whether its initializer says what it holds.
    pub has_fixed_contents: bool,
    pub may_be_larger: bool,
    pub may_share_address: bool,
}

pub trait World {
    fn choices(&mut self) -> &mut Choices;
    fn insight(&self) -> Insight;
    /// The condition that the first reading counts, which is the one that allows a function more.
    fn reads_loosely(&mut self, dispute: Dispute) -> Term;
    /// Stands for all that has happened so far.
    fn last_event(&self) -> Term;
    /// The behaviour is undefined here unless `condition` holds. `breach` completes "the target".
    fn require(&mut self, at: ValueId, condition: Term, breach: &'static str);
    /// A value that serves for this one, and is cheaper to use many times.
    fn summarize(&mut self, value: Value) -> Value;

    /// The start of an object. The heap may give null.
    fn allocate(&mut self, at: ValueId, object: Object) -> Modelled<Scalar>;
    /// The pointer that an integer stands for.
    fn pointer_at(&mut self, address: &Term) -> Scalar;
    /// Fails if the pointer's address is not known.
    fn needs_address(&mut self, pointer: &Scalar) -> Modelled<()>;
    /// Notes that a pointer becomes an integer.
    fn expose(&mut self, pointer: &Scalar) -> Modelled<()>;
    /// Fails if the outcome is not known.
    fn compare_addresses(&mut self, pred: Pred, a: &Scalar, b: &Scalar) -> Modelled<()>;
    fn same_object(&mut self, a: &Scalar, b: &Scalar) -> Term;
    fn is_live(&mut self, provenance: &Provenance) -> Term;
    /// Starts or ends the lifetime of an `alloca`.
    fn set_live(&mut self, at: ValueId, pointer: &Scalar, is_live: bool) -> Modelled<()>;
    /// Gives `false` if that is left to a call of `free`.
    fn free(&mut self, at: ValueId, pointer: &Scalar) -> Modelled<bool>;

    /// The value is one use of what the memory holds.
    fn load(&mut self, at: ValueId, access: Access) -> Modelled<Value>;
    fn store(&mut self, at: ValueId, access: Access, value: Value) -> Modelled<()>;
    fn write(&mut self, at: ValueId, pointer: &Scalar, size: &Term, data: Data) -> Modelled<()>;
    /// Whether a direct call may correspond to an indirect one.
    fn needs_callee_addresses(&self) -> bool;
    fn call(&mut self, at: ValueId, call: Call<'_>) -> Modelled<Value>;
    fn float(&mut self, name: String, operands: Value, result: &[ScalarType]) -> Modelled<Value>;

    /// One use of memory that nothing has written.
    fn blank(&mut self, role: super::Role, width: u32) -> Term {
        let undef = self.choices().undef(role, width);
        self.unless_blank_is_poison(&undef)
    }

    /// The scalars of this shape that the bytes make up.
    fn assemble(
        &mut self,
        bytes: &[Scalar],
        shape: &[ScalarType],
        is_big_endian: bool,
    ) -> Modelled<Value> {
        let mut value = bytes::from_bytes(bytes, shape, is_big_endian)?;
        let is_poison = self.reads_loosely(Dispute::PunningIsPoison);
        for (lane, bytes) in value.iter_mut().zip(bytes.chunks(bytes.len().div_ceil(shape.len()))) {
            let is_kept = terms::implies(&is_poison, &bytes::are_of_kind(bytes, lane));
            lane.bits = terms::poison_unless(&lane.bits, &is_kept);
        }
        Ok(value)
    }

    fn unless_blank_is_poison(&mut self, bits: &Term) -> Term {
        let is_poison = self.reads_loosely(Dispute::BlankIsPoison);
        terms::poison_unless(bits, &terms::not(&is_poison))
    }
}
