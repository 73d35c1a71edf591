//! Which values may be `undef`, in whole or in part, and so may differ at each use.
//!
//! The answer errs towards yes. It is no only if every path back through the operands ends in a
//! constant without `undef`, a `freeze`, an `alloca`, `vscale`, or a value for which `undef` would be
//! undefined behaviour. The operators on the way make no `undef` of their own, so by induction over a
//! run the value holds none, even round a loop. Parameters, loads and calls may be `undef` unless
//! they promise otherwise, and so may all that is not modelled.

use smallvec::{SmallVec, smallvec};

use super::Facts;
use super::operator::inputs;
use crate::llvm::ir::{Attribute, Constant, ConstantKind, Flags, Intrinsic, Opcode, ValueId};
use crate::prove::Cap;

/// The values that one question looks at, past which the answer is yes.
const VALUES: Cap = Cap::new(48, "values that are searched for undef");

impl Facts<'_> {
    /// Poison is not `undef`: a value for which this is false may still be poison.
    pub fn may_be_undef(&self, value: ValueId) -> bool {
        if let Some(&known) = self.undef.borrow().get(&value) {
            return known;
        }
        let answer = self.reaches_undef(value);
        self.undef.borrow_mut().insert(value, answer);
        answer
    }

    /// Whether an attribute or metadata makes it undefined behaviour for the value to be `undef` or poison.
    pub(super) fn is_noundef(&self, value: ValueId) -> bool {
        let instruction = self.view.function.instruction(value);
        if instruction.is_some_and(|it| it.call().is_none()) {
            return instruction.is_some_and(|it| it.flags.has(Flags::NOUNDEF));
        }
        let attributes = self.view.value_attributes(value);
        attributes.has(Attribute::NoUndef) || attributes.dereferenceable > 0
    }

    fn reaches_undef(&self, root: ValueId) -> bool {
        let function = self.view.function;
        let mut seen: SmallVec<[ValueId; 16]> = smallvec![root];
        let mut next = 0;
        while let Some(&value) = seen.get(next) {
            next += 1;
            let sources = match (function.constant(value), function.opcode(value)) {
                (Some(constant), _) if has_undef(constant) => return true,
                (Some(_), _) | (_, Some(Opcode::Freeze | Opcode::Alloca)) => continue,
                _ if self.is_noundef(value) => continue,
                // Up to LLVM 16, a poison lane of the mask gave `undef`.
                (_, Some(Opcode::ShuffleVector)) if self.has_open_mask(value) => return true,
                (_, Some(Opcode::Phi)) => function.operands(value),
                (_, Some(_)) if function[value].intrinsic() == Some(Intrinsic::VScale) => continue,
                _ => inputs(function, value),
            };
            if sources.is_empty() || !VALUES.admits(seen.len() + sources.len()) {
                return true;
            }
            for source in sources {
                if !seen.contains(source) {
                    seen.push(*source);
                }
            }
        }
        false
    }

    fn has_open_mask(&self, shuffle: ValueId) -> bool {
        let function = self.view.function;
        let is_poison = |lane: &Constant| lane.kind == ConstantKind::Poison;
        function.constant(function.operands(shuffle)[2]).is_none_or(|mask| mask.any(&is_poison))
    }
}

pub fn has_undef(constant: &Constant) -> bool {
    constant.any(&|part| part.kind == ConstantKind::Undef)
}
