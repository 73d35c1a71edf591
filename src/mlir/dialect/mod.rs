//! The operations whose grammar and meaning are known. Every other one is opaque.
//!
//! # Model
//!
//! `table` describes each known operation once. `custom` and `generic` decode its two forms into
//! one `Record` of operands, types and attributes, `verify` applies the type rule to that record,
//! and `meaning` turns it into a [`Semantics`], which is all that the analyses see.
//!
//! # Why it is sound
//!
//! It must say all that the operation does, since a fix may exchange two values that have the same
//! one. So the decoders account for every token: a keyword, property or attribute that the
//! table does not list makes the operation [`Semantics::Opaque`], and so does a wrong count or type. The
//! results of an opaque operation are unknown values, and no fact enters its regions. Only locations
//! and discardable attributes are skipped, which MLIR itself may drop at any time.

mod attributes;
mod cursor;
mod custom;
mod description;
mod generic;
mod known;
mod meaning;
mod ranges;
mod record;
mod table;
mod types;
mod verify;

use std::ops::Range;

use smallvec::SmallVec;

pub use description::Grammar;
pub use known::{Arithmetic, Cast, Known};
pub use ranges::{Declared, declared_range};
pub use types::{IntegerType, Width, shape_of, type_of};
pub use verify::ValueTypes;

use super::syntax::{At, OpId, Tree};
use crate::affine::Extremum;
use crate::prove::bits::{Flags, Pred};
use crate::report::Finding;
use cursor::{Mismatch, Read};
use record::Record;

/// What an operation says, in its custom or its generic form. Values are their tokens.
pub enum Semantics {
    Opaque,
    Constant {
        value: i128,
        ty: IntegerType,
    },
    Binary {
        op: Arithmetic,
        flags: Flags,
        operands: [At; 2],
        ty: IntegerType,
    },
    Compare {
        pred: Pred,
        operands: [At; 2],
        ty: IntegerType,
    },
    Cast {
        op: Cast,
        flags: Flags,
        operand: At,
        from: IntegerType,
        to: IntegerType,
    },
    Select {
        operands: [At; 3],
        ty: IntegerType,
    },
    /// Each result of the map is one of the operation.
    Apply(Box<Application>),
    Extreme(Extremum, Box<Application>),
    Access(Box<Access>),
    Loop(Box<Loop>),
    AffineIf(Box<Application>),
    If {
        condition: At,
    },
    Linearize {
        indices: Vec<At>,
        basis: Vec<Operand>,
        is_disjoint: bool,
    },
    Delinearize {
        index: At,
        basis: Vec<Operand>,
    },
    Dim {
        source: At,
        index: At,
        ty: At,
    },
    Allocation {
        sizes: Vec<At>,
        ty: At,
    },
    /// A value that is known by its range alone.
    Id(Declared),
    /// Each result is its operand, with a promise.
    Assume(Vec<(At, Declared, Width)>),
}

#[derive(Clone, Copy)]
pub enum Operand {
    Value(At),
    Literal(i64),
}

/// A map or a set, with its operands.
#[derive(Clone)]
pub struct Application {
    /// The first token of the map, or its alias.
    pub map: At,
    pub operands: SmallVec<[At; 6]>,
    /// `(dimensions)[symbols]`, in the custom form.
    pub list: Option<Range<At>>,
}

/// Expressions over values.
#[derive(Clone)]
pub enum Expressions {
    Applied(Application),
    /// Written over the values' names, and separated by commas.
    Named(Range<At>),
    Bare(SmallVec<[Operand; 2]>),
}

pub struct Access {
    /// `None` unless the operation touches just the one element.
    pub element_of: Option<At>,
    pub subscripts: SmallVec<[Expressions; 1]>,
}

pub struct Loop {
    pub counters: Vec<Counter>,
    pub width: Width,
    pub is_unsigned: bool,
}

/// It runs from the greatest of `lower` to below the least of `upper`.
pub struct Counter {
    pub variable: At,
    pub lower: Expressions,
    pub upper: Expressions,
    pub step: Operand,
    /// Its results of the lower and of the upper map, where several counters share these. Both maps
    /// then list all the operands, of which the lower map takes the first and the upper the rest.
    pub shared: Option<[Range<usize>; 2]>,
}

impl Expressions {
    fn single(operand: Operand) -> Self {
        Self::Bare(std::iter::once(operand).collect())
    }
}

impl Semantics {
    /// The form, or the syntax error. Grammars differ between releases, so text that merely goes on
    /// in another way is opaque; text that stops early is an error.
    pub fn read(tree: &Tree, id: OpId, types: &mut ValueTypes) -> Result<Self, Finding> {
        let Some(grammar) = tree.op(id).grammar else { return Ok(Self::Opaque) };
        let end = tree.op(id).end;
        match Self::decode(Record::new(tree, id, grammar), types) {
            Ok(form) => Ok(form),
            Err(Mismatch::Expected { what, at, is_certain }) if is_certain || at >= end => {
                Err(tree.expected(what, at, end))
            }
            Err(_) => Ok(Self::Opaque),
        }
    }

    fn decode(mut record: Record<'_>, types: &mut ValueTypes) -> Read<Self> {
        match record.is_generic() {
            true => generic::decode(&mut record)?,
            false => custom::decode(&mut record)?,
        }
        verify::verify(&mut record, types)?;
        meaning::of(&record)
    }

    /// Every list of expressions in the operation.
    pub fn expressions(&self) -> SmallVec<[&Expressions; 4]> {
        match self {
            Self::Access(access) => access.subscripts.iter().collect(),
            Self::Loop(nest) => nest.counters.iter().flat_map(|c| [&c.lower, &c.upper]).collect(),
            _ => SmallVec::new(),
        }
    }
}
