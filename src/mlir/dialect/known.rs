//! The kinds of meaning that an operation can have.

use super::{Grammar, IdKind, table};
use crate::affine::Extremum;
use crate::mlir::syntax::{OpId, Tree};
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
    /// Defines no name but its results.
    Ordinary,
    /// Like `Ordinary`, and it may be removed once its results are unused.
    Pure,
    /// Like `Ordinary`, and it must be the last of its block.
    Terminator,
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
    /// Has affine subscripts.
    AffineAccess,
    AffineFor,
    AffineParallel,
    AffineIf,
    ScfFor,
    ScfParallel,
    ScfForall,
    ScfIf,
    IndexingLoop,
    Linearize,
    Delinearize,
    Dim,
    Allocation,
    /// A GPU id, or a count of them.
    Id(IdKind),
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
    pub fn is_division(self) -> bool {
        match self {
            Self::Basic(op) => op.is_division(),
            Self::Extreme(..) => false,
            Self::CeilDiv(_) | Self::FloorDiv => true,
        }
    }

    /// The operator's name in a dialect, after the dot.
    pub fn name_in(self, dialect: &str) -> Option<&'static str> {
        let mut same = table::all().filter(|entry| entry.known == Known::Binary(self));
        same.find_map(|entry| entry.name.strip_prefix(dialect)?.strip_prefix('.'))
    }
}

impl Known {
    /// The meaning of a name, and its grammar if the table has one.
    pub fn described(name: &str) -> (Self, Option<&'static Grammar>) {
        if let Some(entry) = table::find(name) {
            return (entry.known, entry.grammar.as_ref());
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
                    | Self::IndexingLoop
            )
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
                | Self::Id(_)
                | Self::Pure
        )
    }
}

impl Tree {
    /// An operation's name with its dialect, which a `func.func` lets its own operations leave out.
    pub fn qualified_name(&self, id: OpId) -> &str {
        let is_in_function = || self.parent(id).is_some_and(|it| self.op_name(it) == "func.func");
        match self.op_name(id) {
            "return" if is_in_function() => "func.return",
            "call" if is_in_function() => "func.call",
            name => name,
        }
    }

    /// Whether the operation is of a dialect that comes with MLIR, and whose rules are known.
    pub fn is_core(&self, id: OpId) -> bool {
        !self.op(id).is_own && has_core_dialect(self.qualified_name(id))
    }
}

pub(super) fn has_core_dialect(name: &str) -> bool {
    let dialect = name.split('.').next().unwrap_or_default();
    table::ORDINARY_DIALECTS.contains(&dialect)
        || matches!(dialect, "affine" | "scf" | "gpu" | "llvm" | "ub")
}
