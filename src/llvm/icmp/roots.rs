//! Which instructions are worth a search. Most are not, and this must tell so at next to no cost.

use smallvec::{SmallVec, smallvec};

use crate::llvm::ir::{Function, Intrinsic, Opcode, ValueId};
use crate::llvm::view::{View, is_pure};

/// How many values back a `select` is searched for what its operands have in common.
const NEARBY: usize = 8;

/// Whether it is a compare, or built on one, and something in it could be saved.
pub fn may_simplify(view: &View<'_>, value: ValueId) -> bool {
    let function = view.function;
    let operands = function.operands(value);
    match function[value].opcode {
        Opcode::ICmp => {
            // Lanes that are each constant, and `icmp eq i1 %c, true`, need no instruction before.
            let ty = function.ty(operands[0]);
            ty.vector().is_some()
                || ty.width() == Some(1)
                || operands.iter().any(|&operand| is_computed(view, operand))
        }
        Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Select | Opcode::Phi
            if is_condition(function, value) =>
        {
            function[value].opcode != Opcode::Phi || is_computed(view, value)
        }
        Opcode::Trunc => is_condition(function, value) && is_computed(view, operands[0]),
        Opcode::Select => {
            function.ty(value).scalar().width().is_some() && is_interwoven(function, operands)
        }
        Opcode::ZExt | Opcode::SExt => function.opcode(operands[0]) == Some(Opcode::ICmp),
        Opcode::Call => {
            matches!(function[value].intrinsic(), Some(Intrinsic::SCmp | Intrinsic::UCmp))
        }
        _ => false,
    }
}

pub fn is_condition(function: &Function, value: ValueId) -> bool {
    function.ty(value).scalar().width() == Some(1)
}

/// Whether the prover may be told how the value comes about.
fn is_computed(view: &View<'_>, value: ValueId) -> bool {
    let function = view.function;
    match function.opcode(value) {
        Some(Opcode::Phi) => {
            let block = function[value].block;
            function.targets(value).iter().all(|&source| !view.flow.dominates(block, source))
        }
        Some(Opcode::Load) => {
            let address = function.operands(value)[0];
            function.opcode(address) == Some(Opcode::GetElementPtr)
                && function.constant(function.operands(address)[0]).is_some()
        }
        _ => is_pure(function, value),
    }
}

/// Whether each arm of a `select` on a compare has something in common with another operand.
fn is_interwoven(function: &Function, operands: &[ValueId]) -> bool {
    let is_constant = |value: ValueId| function.constant(value).is_some();
    if is_constant(operands[0]) {
        return true;
    }
    let sources = [0, 1, 2].map(|index| nearby(function, operands[index]));
    let meet = |a: usize, b: usize| sources[a].iter().any(|value| sources[b].contains(value));
    sources[0].iter().any(|&value| function.opcode(value) == Some(Opcode::ICmp))
        && [1, 2].into_iter().all(|arm| is_constant(operands[arm]) || meet(arm, 0) || meet(1, 2))
}

/// A value and the nearest of those that it is computed from, constants aside.
fn nearby(function: &Function, value: ValueId) -> SmallVec<[ValueId; 12]> {
    let mut found: SmallVec<[ValueId; 12]> = smallvec![value];
    let mut next = 0;
    while let Some(&value) = found.get(next).filter(|_| found.len() < NEARBY) {
        next += 1;
        if is_pure(function, value) && function[value].opcode != Opcode::Phi {
            found.extend(
                function
                    .operands(value)
                    .iter()
                    .filter(|&&it| function.constant(it).is_none())
                    .copied(),
            );
        }
    }
    found
}
