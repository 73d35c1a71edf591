//! A function with its local variables as values, as `mem2reg` would leave it.
//!
//! # Model
//!
//! A *variable* is an `alloca` of the entry block that is only loaded and stored, always with one
//! type. The promoted function has the same blocks and instructions, with two changes. Phis are added
//! where the values of a variable meet. Each load of one becomes a copy of the value that reaches it,
//! and its uses get that value itself.
//!
//! # Why it is sound
//!
//! Nothing else has a variable's address, so only its stores change it. It is `undef` at first, and
//! again after a lifetime marker. Every instruction thus has the same value in both functions, in
//! every run. A call that returns twice adds paths that the blocks do not show, so a function with
//! one is not promoted.

mod names;
mod rebuild;
mod variables;

use rustc_hash::FxHashMap;

use super::{Subject, View};
use crate::llvm::flow::{Flow, Lists};
use crate::llvm::ir::{Function, ValueId};

#[derive(Debug)]
pub struct Promotion {
    pub(super) function: Function,
    pub(super) users: Lists<ValueId>,
    /// For each parameter and instruction as written, its place in the promoted function.
    places: Vec<ValueId>,
    /// For each added phi, the loads that read it, in the order of the text.
    readers: FxHashMap<ValueId, Vec<ValueId>>,
}

impl Promotion {
    /// `None` if the function has no variable.
    pub(super) fn of(function: &Function, flow: &Flow, users: &Lists<ValueId>) -> Option<Self> {
        let values = variables::Values::of(function, flow, users)?;
        Some(rebuild::promoted(function, flow, &values))
    }
}

impl View<'_> {
    pub fn is_promoted(&self) -> bool {
        self.promotion.is_some()
    }

    /// This view's name for a parameter or an instruction of the text.
    pub fn place_of(&self, written: ValueId) -> ValueId {
        self.promotion.map_or(written, |it| it.places[written.index()])
    }

    pub fn subject(&self, written: Subject) -> Subject {
        match written {
            Subject::Value { value, at } => {
                Subject::Value { value: self.place_of(value), at: self.place_of(at) }
            }
            Subject::Block(_) => written,
        }
    }

    /// The reverse of `place_of`. `None` for a phi that the text does not have.
    pub fn written(&self, value: ValueId) -> Option<ValueId> {
        let Some(promotion) = self.promotion else { return Some(value) };
        promotion.places.binary_search(&value).ok().map(|index| ValueId(index as u32))
    }
}
