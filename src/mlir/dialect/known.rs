//! The kinds of meaning that an operation can have.

use super::{Grammar, table};
use crate::affine::Extremum;
use crate::prove::bits::{BinOp, Sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Unknown,
    /// Not an operation: `#name = ...` or `!name = ...`.
    Alias,
    Module,
    Function,
    Global,
    /// Refers to a symbol of its module.
    Reference,
    /// Defines no name but its results, about which nothing is known.
    Ordinary,
    /// Its regions see the values around it as they are, and may or may not run.
    Transparent,
    Constant,
    Binary(Arithmetic),
    Compare,
    Cast(Cast),
    Select,
    Apply,
    ApplyIndexing,
    Extreme(Extremum),
    AffineAccess {
        is_store: bool,
    },
    MemrefAccess {
        is_store: bool,
    },
    /// Has affine subscripts, and is no load or store of one element.
    AffineTransfer,
    AffineFor,
    AffineParallel,
    AffineIf,
    ScfFor,
    ScfParallel,
    ScfForall,
    ScfIf,
    Linearize,
    Delinearize,
    Dim,
    Allocation,
    /// A GPU id, which counts from 0, or a count of them, which is at least 1.
    Id {
        least: u8,
    },
    Assume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Basic(BinOp),
    Extreme(Extremum, Sign),
    CeilDiv(Sign),
    FloorDiv,
}

/// Extends by this sign where the result is wider, and else truncates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cast(pub Sign);

impl Arithmetic {
    /// The operator's name in a dialect, after the dot.
    pub fn name_in(self, dialect: &str) -> Option<&'static str> {
        let mut same = table::all().filter(|entry| entry.meaning == Known::Binary(self));
        same.find_map(|entry| entry.name.strip_prefix(dialect)?.strip_prefix('.'))
    }
}

impl Known {
    /// The meaning of a name, and its grammar if the table has one.
    pub fn described(name: &str) -> (Self, Option<&'static Grammar>) {
        if let Some(entry) = table::find(name) {
            return (entry.meaning, entry.grammar.as_ref());
        }
        let dialect = name.bytes().position(|byte| byte == b'.').map(|dot| &name[..dot]);
        let known = match dialect {
            _ if name == "func" || name.ends_with(".func") => Self::Function,
            Some(dialect) if table::ORDINARY_DIALECTS.contains(&dialect) => Self::Ordinary,
            _ => Self::Unknown,
        };
        (known, None)
    }

    /// Whether the first braces of its custom form are a region, whatever they hold.
    pub fn has_body(self) -> bool {
        self.is_isolated()
            || matches!(
                self,
                Self::AffineFor
                    | Self::AffineParallel
                    | Self::AffineIf
                    | Self::ScfFor
                    | Self::ScfParallel
                    | Self::ScfForall
                    | Self::ScfIf
            )
    }

    /// Whether its region has an argument for each result, after the loop's variables.
    pub fn carries_results(self) -> bool {
        matches!(self, Self::AffineFor | Self::ScfFor | Self::ScfForall)
    }

    /// Whether its regions see no value from outside.
    pub fn is_isolated(self) -> bool {
        matches!(self, Self::Function | Self::Module)
    }

    /// Whether a new name between brackets in its header may be an argument of its region.
    pub fn may_name_arguments(self) -> bool {
        matches!(self, Self::Unknown | Self::Transparent | Self::Function)
    }

    /// Whether it may be removed once its results are unused.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Self::Constant
                | Self::Binary(_)
                | Self::Compare
                | Self::Cast(_)
                | Self::Select
                | Self::Apply
                | Self::ApplyIndexing
                | Self::Extreme(_)
                | Self::Linearize
                | Self::Delinearize
                | Self::Dim
                | Self::Id { .. }
        )
    }
}
