//! Pointers, and integers made from them, as a base and an offset.

use std::sync::Arc;

use crate::llvm::ir::{Constant, ConstantKind, Flags, Form, Opcode, Type};
use crate::llvm::view::{GepStep, ModuleView};
use crate::prove::bits::{Int, Sign};

use super::fold;

/// Where a constant pointer points, unless it is poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// A global's name with `@`; `None` for an offset from null. An alias is not looked through.
    pub base: Option<Arc<str>>,
    /// In bytes, sign-extended from the index width.
    pub offset: i128,
    /// Whether every step on the way is `inbounds`.
    pub is_inbounds: bool,
}

/// A scalar pointer as a global, or null, plus an offset.
pub fn address(module: &ModuleView<'_>, constant: &Constant) -> Option<Address> {
    of_folded(module, &fold(module, constant))
}

/// `address` of what is folded already.
pub(super) fn of_folded(module: &ModuleView<'_>, pointer: &Constant) -> Option<Address> {
    pointer.ty.address_space()?;
    let root = |base| Some(Address { base, offset: 0, is_inbounds: true });
    let node = match &pointer.kind {
        ConstantKind::Global(name) => return root(Some(name.clone())),
        ConstantKind::Zero => return root(None),
        _ => pointer.as_compound()?,
    };
    let Form::GetElementPtr { flags, .. } = node.form else { return None };
    let (inner, added) = (of_folded(module, &node.operands[0])?, offset(module, pointer)?);
    Some(Address {
        base: inner.base,
        offset: (added + Int::from_i128(added.width(), inner.offset)).to_i128(Sign::Signed)?,
        is_inbounds: inner.is_inbounds && flags.has(Flags::INBOUNDS),
    })
}

/// What one scalar `getelementptr` adds to its base, in the index width.
pub(super) fn offset(module: &ModuleView<'_>, gep: &Constant) -> Option<Int> {
    let Form::GetElementPtr { source, .. } = &gep.as_compound()?.form else { return None };
    gep.ty.address_space()?;
    let width = Some(module.pointer(&gep.ty)?.index_width).filter(|width| *width <= 128)?;
    let indices = &gep.parts()[1..];
    let steps = module.gep_steps(source, indices.iter().map(Constant::as_int))?;
    steps.iter().zip(indices).try_fold(Int::zero(width), |sum, (step, index)| {
        Some(match *step {
            GepStep::Field(bytes) => sum + Int::new(width, bytes),
            GepStep::Stride(bytes) => {
                sum + index.to_bits()?.resize(Sign::Signed, width) * Int::new(width, bytes)
            }
        })
    })
}

/// A folded integer as the low bits of a global's address, plus a number.
pub(super) fn of_integer(module: &ModuleView<'_>, integer: &Constant) -> Option<(Arc<str>, Int)> {
    let Type::Int(width @ ..=128) = integer.ty else { return None };
    let Form::Operation(opcode, _) = integer.as_compound()?.form else { return None };
    let moved =
        |inner, by: Int| of_integer(module, inner).map(|(base, offset)| (base, offset + by));
    match (opcode, integer.parts()) {
        (Opcode::PtrToInt | Opcode::PtrToAddr, [pointer]) => {
            // An offset wraps at the index width, so it is no sum in more bits than that.
            module.pointer(&pointer.ty).filter(|it| it.is_integral && width <= it.index_width)?;
            let Address { base, offset, .. } = of_folded(module, pointer)?;
            Some((base?, Int::from_i128(width, offset)))
        }
        (Opcode::Trunc, [wider]) => of_integer(module, wider)
            .map(|(base, offset)| (base, offset.resize(Sign::Signed, width))),
        (Opcode::Add, [left, right]) => match left.to_bits() {
            Some(number) => moved(right, number),
            None => moved(left, right.to_bits()?),
        },
        (Opcode::Sub, [left, right]) => moved(left, -right.to_bits()?),
        _ => None,
    }
}
