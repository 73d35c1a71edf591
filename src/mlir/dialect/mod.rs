//! The operations whose grammar and meaning are known. Every other one is opaque.

mod cursor;
mod integers;
mod loops;
mod maps;
mod names;
mod ranges;
mod types;

use std::ops::Range;

use smallvec::SmallVec;

pub use names::{Arithmetic, Cast, Known};
pub use ranges::{Declared, declared_range};
pub use types::{IntegerType, Width, shape_of, type_of};

use super::syntax::{At, OpId, Tree};
use crate::affine::Extremum;
use crate::prove::bits::{Flags, Pred};
use crate::report::Finding;
use cursor::{Cursor, Mismatch};

/// What an operation says, in its custom or its generic form. Values are their tokens.
pub enum Form {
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
    Plain(SmallVec<[Operand; 2]>),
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
    /// Its place among the results of both bounds, where several counters share them.
    pub shared: Option<usize>,
}

impl Expressions {
    fn single(operand: Operand) -> Self {
        Self::Plain(std::iter::once(operand).collect())
    }
}

impl Form {
    /// The form, or the syntax error. Grammars differ between releases, so text that merely goes on
    /// in another way is opaque; text that stops early is an error.
    pub fn read(tree: &Tree, id: OpId) -> Result<Self, Finding> {
        let mut cursor = Cursor::new(tree, id);
        match cursor.form(tree.op(id).known) {
            Ok(form) => Ok(form),
            Err(Mismatch::Expected { what, at }) if at >= tree.op(id).end || cursor.is_strict => {
                Err(tree.expected(what, at, tree.op(id).end))
            }
            Err(_) => Ok(Self::Opaque),
        }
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

impl Cursor<'_> {
    fn form(&mut self, known: Known) -> Result<Form, Mismatch> {
        match known {
            Known::Constant => self.constant(),
            Known::Binary(op) => self.binary(op),
            Known::Compare => self.compare(),
            Known::Cast(op) => self.cast(op),
            Known::Select => self.select(),
            Known::Apply | Known::ApplyIndexing => Ok(Form::Apply(self.only_application()?)),
            Known::Extreme(which) => Ok(Form::Extreme(which, self.only_application()?)),
            Known::AffineAccess { is_store } => self.access(is_store, true),
            Known::MemrefAccess { is_store } => self.access(is_store, false),
            Known::AffineTransfer => self.transfer(),
            Known::AffineFor => self.affine_for(),
            Known::AffineParallel => self.affine_parallel(),
            Known::AffineIf => self.affine_if(),
            Known::ScfFor => self.scf_for(),
            Known::ScfParallel | Known::ScfForall => self.scf_parallel(),
            Known::ScfIf => self.scf_if(),
            Known::Linearize => self.linearize(),
            Known::Delinearize => self.delinearize(),
            Known::Dim => self.dim(),
            Known::Allocation => self.allocation(),
            Known::Id { least } => self.id(least),
            Known::Assume => self.assume(),
            _ => Ok(Form::Opaque),
        }
    }
}
