//! The bytes that a load or store touches, as a pointer plus a sum of offsets.

use smallvec::SmallVec;

use crate::llvm::ir::{Function, Opcode, ValueId};
use crate::llvm::view::{GepStep, View};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Int, Sign};

const STEPS: Cap = Cap::new(8, "steps from a pointer to an address");

#[derive(PartialEq, Eq)]
pub struct Address {
    /// The pointer on which it is based.
    pub root: ValueId,
    /// Each index that is no constant with its stride, in order.
    indices: SmallVec<[(ValueId, u64); 2]>,
    /// In the index width, at which it wraps.
    offset: Int,
    bytes: Int,
}

/// The address of a load or store, and each pointer behind it, back to its root.
fn chain(function: &Function, pointer: ValueId) -> impl Iterator<Item = ValueId> {
    STEPS.take(std::iter::successors(Some(pointer), |&it| {
        (function.opcode(it)? == Opcode::GetElementPtr).then(|| function.operands(it)[0])
    }))
}

pub fn pointer(function: &Function, access: ValueId) -> ValueId {
    function.operands(access)[usize::from(function[access].opcode == Opcode::Store)]
}

pub fn root_of_pointer(function: &Function, pointer: ValueId) -> ValueId {
    chain(function, pointer).last().unwrap_or(pointer)
}

pub fn root(function: &Function, access: ValueId) -> ValueId {
    root_of_pointer(function, pointer(function, access))
}

impl Address {
    /// `None` where the layout or a size is not known.
    pub fn of(view: &View<'_>, access: ValueId) -> Option<Self> {
        let (function, root) = (view.function, root(view.function, access));
        let width = view.module.pointer(function.ty(root))?.index_width;
        let stored = view.module.size(function[access].element_type()?)?.stored;
        let bytes = Some(Int::new(width, stored)).filter(|it| it.to_u64() == Some(stored))?;
        let mut address = Self { root, indices: SmallVec::new(), offset: Int::zero(width), bytes };
        for gep in chain(function, pointer(function, access)).take_while(|&it| it != root) {
            for (step, &index) in view.gep_steps(gep)?.iter().zip(&function.operands(gep)[1..]) {
                address.add(function, step, index)?;
            }
        }
        address.indices.sort_unstable();
        Some(address)
    }

    fn add(&mut self, function: &Function, step: &GepStep, index: ValueId) -> Option<()> {
        let width = self.offset.width();
        match (step, function.constant(index)) {
            (&GepStep::Field(bytes), _) => self.offset = self.offset + Int::new(width, bytes),
            (&GepStep::Stride(bytes), None) => self.indices.push((index, bytes)),
            (&GepStep::Stride(bytes), Some(count)) => {
                let count = count.to_bits()?.resize(Sign::Signed, width);
                self.offset = self.offset + count.binary(BinOp::Mul, Int::new(width, bytes));
            }
        }
        Some(())
    }

    /// Whether the two differ by a constant that keeps their bytes apart.
    pub fn is_beside(&self, other: &Self) -> bool {
        let ends_before = |a: &Self, b: &Self| !(b.offset - a.offset).less(Sign::Unsigned, a.bytes);
        self.root == other.root
            && self.indices == other.indices
            && ends_before(self, other)
            && ends_before(other, self)
    }
}
