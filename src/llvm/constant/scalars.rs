//! Operators and casts on one lane. Integers are evaluated by the prover's semantics.

use super::address::{self, Address};
use super::{floats, fold::by_lanes};
use crate::llvm::ir::{Constant, ConstantKind, Form, Opcode, Type};
use crate::llvm::view::ModuleView;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Int, MAX_WIDTH, Op, Pred, Sign, Value};

const BITCAST_BITS: Cap = Cap::new(1 << 16, "bits in a constant `bitcast`");

pub fn apply(
    module: &ModuleView<'_>,
    form: &Form,
    ty: &Type,
    operands: &[Constant],
) -> Option<Constant> {
    match (form, operands) {
        (Form::Operation(Opcode::Select, _), [condition, yes, no]) => select(condition, yes, no),
        _ if operands.iter().any(|it| it.kind == ConstantKind::Poison) => {
            Some(Constant::poison(ty))
        }
        (Form::Operation(opcode, _), [operand]) => cast(module, *opcode, operand, ty),
        (Form::Operation(opcode, _), [left, right]) => match opcode.bin_op() {
            Some(op) => {
                evaluate(Op::Binary(op), ty, operands).or_else(|| symbolic(module, op, left, right))
            }
            None => floats::binary(*opcode, left, right),
        },
        (Form::ICmp(pred), [left, right]) => evaluate(Op::Compare(*pred), ty, operands)
            .or_else(|| compare_addresses(module, *pred, left, right)),
        _ => None,
    }
}

pub fn select(condition: &Constant, yes: &Constant, no: &Constant) -> Option<Constant> {
    match condition.kind {
        ConstantKind::Int(bit) => Some(if bit == 1 { yes } else { no }.clone()),
        ConstantKind::Poison => Some(Constant::poison(&yes.ty)),
        _ => (yes == no).then(|| yes.clone()),
    }
}

/// Flags are ignored, as LLVM's own reader does: the wrapped value may stand for poison.
fn evaluate(op: Op, ty: &Type, operands: &[Constant]) -> Option<Constant> {
    let width = ty.width().filter(|width| *width <= MAX_WIDTH)?;
    let value = |operand: &Constant| operand.to_bits().map(|bits| (bits.width(), Value::Int(bits)));
    let values: Vec<_> = operands.iter().map(value).collect::<Option<_>>()?;
    match Value::apply(op, Flags::NONE, width, &values) {
        Value::Int(bits) => Some(Constant::from_bits(bits)),
        Value::Poison => Some(Constant::poison(ty)),
        Value::Undefined => None,
    }
}

fn symbolic(
    module: &ModuleView<'_>,
    op: BinOp,
    left: &Constant,
    right: &Constant,
) -> Option<Constant> {
    use BinOp::*;
    // (g + a) - (g + b) = a - b
    if op == Sub
        && let Some((base, a)) = address::of_integer(module, left)
        && let Some((other, b)) = address::of_integer(module, right)
        && base == other
    {
        return Some(Constant::from_bits(a - b));
    }
    // x - x = x ^ x = 0
    if left == right && matches!(op, Sub | Xor) && !left.any(&|part| is_unstable(module, part)) {
        return Some(Constant::zero(&left.ty));
    }
    let (x, number) = match left.to_bits() {
        Some(number) if op.is_commutative() => (right, number),
        _ => (left, right.to_bits()?),
    };
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr if number.is_zero() => Some(x.clone()),
        Mul | UDiv if number.is_one() => Some(x.clone()),
        And if number.is_all_ones() => Some(x.clone()),
        Mul | And if number.is_zero() => Some(Constant::from_bits(number)),
        Or if number.is_all_ones() => Some(Constant::from_bits(number)),
        _ => None,
    }
}

/// Whether it converts a pointer that may be non-integral, and so may differ each time. No layout
/// can make address space 0 so.
fn is_unstable(module: &ModuleView<'_>, constant: &Constant) -> bool {
    let converts = constant.as_compound().is_some_and(|node| {
        matches!(
            node.form,
            Form::Operation(Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr, _)
        )
    });
    let may_be_non_integral = |it: &Constant| {
        it.ty.scalar().address_space().is_some_and(|space| space != 0)
            && !module.pointer(&it.ty).is_some_and(|layout| layout.is_integral)
    };
    converts && constant.parts().iter().chain([constant]).any(may_be_non_integral)
}

fn compare_addresses(
    module: &ModuleView<'_>,
    pred: Pred,
    left: &Constant,
    right: &Constant,
) -> Option<Constant> {
    let (a, b) = (address::of_folded(module, left)?, address::of_folded(module, right)?);
    let is_object = |it: &Address| {
        let global = it.base.as_deref().and_then(|name| module.global(name));
        it.offset == 0
            && left.ty.address_space() == Some(0)
            && global.is_some_and(|global| global.is_never_null())
    };
    let is_null = |it: &Address| it.base.is_none() && it.offset == 0;
    let are_equal = match pred {
        Pred::Eq | Pred::Ne if a.base == b.base => a.offset == b.offset,
        Pred::Eq | Pred::Ne if is_object(&a) && is_null(&b) || is_null(&a) && is_object(&b) => {
            false
        }
        _ => return None,
    };
    Some(Constant::from_bits(Int::from_bool(are_equal == (pred == Pred::Eq))))
}

fn cast(
    module: &ModuleView<'_>,
    opcode: Opcode,
    operand: &Constant,
    to: &Type,
) -> Option<Constant> {
    let resize = |op| evaluate(op, to, std::slice::from_ref(operand));
    match opcode {
        _ if !opcode.can_cast(&operand.ty, to) => None,
        Opcode::Trunc => resize(Op::Trunc),
        Opcode::ZExt => resize(Op::Extend(Sign::Unsigned)),
        Opcode::SExt => resize(Op::Extend(Sign::Signed)),
        Opcode::IntToPtr => {
            let is_null = operand.as_int() == Some(0) && module.pointer(to)?.is_integral;
            is_null.then(|| Constant::zero(to))
        }
        Opcode::PtrToInt | Opcode::PtrToAddr => {
            let width = to.width().filter(|width| *width <= MAX_WIDTH)?;
            Some(Constant::from_bits(pointer_bits(module, operand)?.resize(Sign::Unsigned, width)))
        }
        _ => floats::cast(opcode, operand, to),
    }
}

/// The bits of a pointer that is made of numbers alone.
fn pointer_bits(module: &ModuleView<'_>, pointer: &Constant) -> Option<Int> {
    let layout = module.pointer(&pointer.ty).filter(|it| it.is_integral && it.width <= 128)?;
    if pointer.kind == ConstantKind::Zero {
        return Some(Int::zero(layout.width));
    }
    let (form, first) = (&pointer.as_compound()?.form, pointer.parts().first()?);
    if let Form::Operation(Opcode::IntToPtr, _) = form {
        return Some(first.to_bits()?.resize(Sign::Unsigned, layout.width));
    }
    // An offset changes only the bits of the index.
    let (offset, base) = (address::offset(module, pointer)?, pointer_bits(module, first)?);
    let low = Int::low_mask(layout.width, layout.index_width);
    Some(base & !low | (base + offset.resize(Sign::Unsigned, layout.width)) & low)
}

/// A `bitcast` between numbers and vectors of them. Lane 0 is at the lowest address.
pub fn reinterpret(module: &ModuleView<'_>, operand: &Constant, to: &Type) -> Option<Constant> {
    match operand.kind {
        ConstantKind::Poison => return Some(Constant::poison(to)),
        _ if !matches!(to.scalar(), Type::Int(_) | Type::Float(_)) => return None,
        ConstantKind::Zero | ConstantKind::Int(0) => return Some(Constant::zero(to)),
        _ => {}
    }
    let total = module.bits(to).filter(|&bits| {
        BITCAST_BITS.admits(bits as usize) && Some(bits) == module.bits(&operand.ty)
    })?;
    let lane_width = |ty: &Type| module.bits(ty.scalar()).filter(|width| *width <= 128);
    let (from_width, to_width) = (lane_width(&operand.ty)?, lane_width(to)?);
    let is_big_endian = module.layout()?.is_big_endian;
    let place = |lane: u64, width: u64| if is_big_endian { total / width - 1 - lane } else { lane };
    let lane_bits = |lane: u64| {
        let lane = operand.lane(place(lane, from_width) as u32)?;
        lane.as_int().or_else(|| floats::to_bits(&lane))
    };
    let lanes: Vec<u128> = (0..total / from_width).map(lane_bits).collect::<Option<_>>()?;
    let bit = |at: u64| lanes[(at / from_width) as usize] >> (at % from_width) & 1;
    let new_lane = |lane: u32| {
        let start = place(lane.into(), to_width) * to_width;
        let bits = (0..to_width).fold(0, |bits, at| bits | bit(start + at) << at);
        match to.scalar() {
            Type::Float(kind) => floats::from_bits(*kind, bits),
            integer => Some(Constant::int(integer, bits)),
        }
    };
    if to.vector().is_some() { by_lanes(to, new_lane) } else { new_lane(0) }
}
