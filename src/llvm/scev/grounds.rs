//! What a result of scalar evolution rests on.

use super::expr::Expr;
use super::values::Values;
use crate::llvm::ir::ValueId;
use crate::prove::bits::Pred;
use crate::report::Reason;

/// A place, and values that may be taken not to be poison there.
#[derive(Clone)]
pub(super) struct Site {
    pub at: ValueId,
    pub roots: Values,
}

/// It is put into words only if the result is shown.
#[derive(Clone)]
pub(super) enum Ground {
    /// A side condition that holds at the site.
    Holds(Site, Pred, Expr, Expr),
    /// Two forms that are equal at the site.
    Equal(Site, Expr, Expr),
    Stated(Reason),
}

impl Site {
    pub fn new(at: ValueId, roots: &[ValueId]) -> Self {
        Self { at, roots: roots.into() }
    }
}
