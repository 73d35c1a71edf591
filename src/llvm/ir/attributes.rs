use smallvec::SmallVec;

use super::Constant;

/// The attributes without a value that mean something here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    NoUndef,
    NonNull,
    NoAlias,
    Returned,
    /// `byval`, `inalloca` or `preallocated`: the callee sees the address of a copy.
    ByValue,
    NoReturn,
    NoUnwind,
    WillReturn,
    MustProgress,
    ReturnsTwice,
    NullPointerIsValid,
    /// `readnone` or `memory(none)`.
    ReadNone,
    /// `readonly`, or a `memory(...)` that writes nothing. `ReadNone` sets it too.
    ReadOnly,
    /// A `memory(...)` that writes. On the same function or call it may override `ReadOnly`.
    MayWrite,
    /// `argmemonly`, or a `memory(...)` that writes only through arguments, or where no load reaches.
    WritesOnlyArguments,
    /// Any other `memory(...)` that writes. It may override `WritesOnlyArguments`.
    MayWriteElsewhere,
    /// Any `memory(...)`.
    Memory,
    /// One of the words that `memory(...)` has replaced. Together, the two mean neither's promise.
    OlderMemoryWord,
    /// `nosync`, or a `memory(...)` that reads nothing. It lets no other thread's write be seen.
    NoAcquire,
    /// `nocapture` or `captures(none)`.
    NoCapture,
    /// A word that LLVM 22 does not have as an attribute, such as a calling convention.
    Unknown,
    /// `nofpclass`, or a `range` that is empty or too wide to keep.
    OpaquePromise,
}

/// The integers from `start` up to, and without, `end`. It may wrap around, and is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WrappedRange {
    pub width: u32,
    pub start: u128,
    pub end: u128,
}

/// The attributes of a function, a result or a parameter. Those not listed here are ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    valueless: u32,
    pub range: Option<Box<WrappedRange>>,
    /// In bytes, like the next two; 0 where it is absent.
    pub align: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// The least and the greatest `vscale`; 0 for no bound. Merging leaves it as it is.
    pub vscale_range: (u32, u32),
    /// The numbers of the `#groups` that it names. The module's view merges them in.
    pub groups: SmallVec<[u32; 2]>,
}

impl WrappedRange {
    pub fn between(start: &Constant, end: &Constant) -> Option<Self> {
        let range = Self { width: start.ty.width()?, start: start.as_int()?, end: end.as_int()? };
        (start.ty == end.ty && start != end).then_some(range)
    }
}

impl Attributes {
    pub fn has(&self, attribute: Attribute) -> bool {
        self.valueless >> attribute as u32 & 1 == 1
    }

    pub fn add(&mut self, attribute: Attribute) {
        self.valueless |= 1 << attribute as u32;
    }

    pub fn remove(&mut self, attribute: Attribute) {
        self.valueless &= !(1 << attribute as u32);
    }

    /// Adds the promises of `other`. Of two ranges the first stays.
    pub fn merge(&mut self, other: &Self) {
        self.valueless |= other.valueless;
        self.range = self.range.take().or_else(|| other.range.clone());
        self.align = self.align.max(other.align);
        self.dereferenceable = self.dereferenceable.max(other.dereferenceable);
        self.dereferenceable_or_null =
            self.dereferenceable_or_null.max(other.dereferenceable_or_null);
    }
}
