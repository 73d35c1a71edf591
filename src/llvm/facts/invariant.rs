//! A relation that holds of a block's phis each time that they have been computed.

use smallvec::{SmallVec, smallvec};

use super::{Lowering, Premise, relation};
use crate::compare;
use crate::llvm::ir::ValueId;
use crate::llvm::view::View;
use crate::prove::bits::{BinOp, Flags, Op, Pred, Term};

/// Its other values are phis of the same block, or are computed before that block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Invariant {
    /// `phi pred other` is true or poison.
    Order {
        phi: ValueId,
        pred: Pred,
        other: ValueId,
    },
    /// `phi + addend pred other` is true or poison. Under an order, the sum does not wrap.
    Sum {
        phi: ValueId,
        addend: ValueId,
        pred: Pred,
        other: ValueId,
    },
    NotPoison {
        phi: ValueId,
    },
}

impl Invariant {
    pub fn phi(self) -> ValueId {
        match self {
            Self::Order { phi, .. } | Self::Sum { phi, .. } | Self::NotPoison { phi } => phi,
        }
    }

    pub fn values(self) -> SmallVec<[ValueId; 3]> {
        match self {
            Self::Order { phi, other, .. } => smallvec![phi, other],
            Self::Sum { phi, addend, other, .. } => smallvec![phi, addend, other],
            Self::NotPoison { phi } => smallvec![phi],
        }
    }

    /// Never poison. Each value is read as the one that `stands_for` gives.
    pub fn term(
        self,
        lowering: &mut Lowering<'_, '_>,
        stands_for: impl Fn(ValueId) -> Option<ValueId>,
    ) -> Option<Term> {
        let terms = self.values().into_iter().map(|value| lowering.value(stands_for(value)?));
        let terms: SmallVec<[Term; 3]> = terms.collect::<Option<_>>()?;
        let condition = match self {
            Self::NotPoison { .. } => return Some(terms[0].is_not_poison()),
            Self::Order { pred, .. } => terms[0].compare(pred, &terms[1]),
            Self::Sum { pred, .. } => {
                let sum = terms[0].binary(BinOp::Add, Flags::NONE, &terms[1]);
                let fits = pred.sign().map(|sign| {
                    let wraps = Op::Overflows(BinOp::Add, sign);
                    Term::new(wraps, Flags::NONE, 1, &[&terms[0], &terms[1]]).not()
                });
                Term::all_of(fits.into_iter().chain([sum.compare(pred, &terms[2])]))
            }
        };
        Some(Premise::true_or_poison(&condition))
    }

    /// Such as `%i + %j <=u %n`. `None` if it is no relation.
    pub fn formula(self, view: &View<'_>) -> Option<String> {
        let end = view.function.terminator(view.function[self.phi()].block);
        match self {
            Self::Order { phi, pred, other } => Some(relation(view, pred, [phi, other], end)),
            Self::Sum { phi, addend, pred, other } => {
                let [phi, addend, other] = [phi, addend, other].map(|it| view.name_at(it, end));
                Some(format!("{phi} + {addend} {} {other}", compare::relation(pred)))
            }
            Self::NotPoison { .. } => None,
        }
    }
}
