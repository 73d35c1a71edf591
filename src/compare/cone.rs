//! The question that the search is asked.

use smallvec::SmallVec;

use crate::prove::Cap;
use crate::prove::bits::{Op, Term, Var};

/// One entry for each lane of a vector, or a single one for a scalar or for lanes that are alike.
pub type Lanes<T> = SmallVec<[T; 1]>;

/// A set of a cone's values is one word.
pub const VALUES: Cap = Cap::new(64, "values in a cone");

/// A value, with those that it is computed from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cone {
    /// Each after its operands; the root is the last. Constants are not listed.
    pub values: Vec<Value>,
    /// Conditions that hold wherever the root is computed.
    pub facts: Vec<Term>,
    /// The variables that may be another number at each use. None of them is under a `freeze`.
    pub undef: Vec<Var>,
    pub vocabulary: Vocabulary,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    /// As many as the root has, or none if a form cannot use this value.
    pub lanes: Lanes<Term>,
    /// Indices of earlier values.
    pub operands: SmallVec<[usize; 3]>,
    /// Whether it is an instruction that only the root keeps alive, or the root itself.
    pub is_freed: bool,
    /// Set for a pointer, which can only be compared: with null, or with one of the same space.
    pub address_space: Option<u32>,
}

/// The operators that a form may use. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Vocabulary {
    /// Binary operators other than divisions, compares, casts and `select`.
    Basic,
    MinMax,
    /// `abs`, `ctpop`, saturating arithmetic and overflow bits.
    Intrinsics,
    ThreeWay,
}

impl Cone {
    pub(super) fn root(&self) -> &Value {
        self.values.last().expect("a cone has a root")
    }

    pub fn lane_count(&self) -> usize {
        self.root().lanes.len()
    }

    /// How many instructions the root keeps alive, itself too.
    pub(super) fn cost(&self) -> u32 {
        self.values.iter().filter(|value| value.is_freed).count() as u32
    }

    pub(super) fn width(&self) -> u32 {
        self.root().lanes[0].width()
    }

    /// One lane of each value that has lanes.
    pub(super) fn terms(&self, lane: usize) -> impl Iterator<Item = &Term> {
        self.values.iter().filter_map(move |value| value.lanes.get(lane))
    }
}

impl Vocabulary {
    pub(super) fn has(self, op: Op) -> bool {
        self >= match op {
            Op::Binary(_) | Op::Compare(_) | Op::Trunc | Op::Extend(_) | Op::Select => Self::Basic,
            Op::Min(_) | Op::Max(_) => Self::MinMax,
            Op::ThreeWay(_) => Self::ThreeWay,
            _ => Self::Intrinsics,
        }
    }
}
