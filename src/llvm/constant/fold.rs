//! Folds from the inside out: addresses, vectors, and operators lane by lane.

use super::{address, scalars};
use crate::llvm::ir::{Constant, ConstantKind, Flags, Form, Opcode, Type};
use crate::llvm::view::ModuleView;
use crate::prove::Cap;

/// A vector of more lanes folds only if it is a splat.
const LANES: Cap = Cap::new(4096, "lanes in a constant");

/// The simplest constant that may stand for `constant`: the same wherever that is not poison.
pub fn fold(module: &ModuleView<'_>, constant: &Constant) -> Constant {
    let Some(node) = constant.as_compound().filter(|_| constant.expression_count() > 0) else {
        return constant.clone();
    };
    let parts: Vec<_> = node.operands.iter().map(|part| fold(module, part)).collect();
    let rebuilt = match parts == node.operands {
        true => constant.clone(),
        false => Constant::compound(node.ty.clone(), node.form.clone(), parts),
    };
    step(module, &node.form, &rebuilt).unwrap_or(rebuilt)
}

/// Folds the outermost operation, whose operands are folded.
fn step(module: &ModuleView<'_>, form: &Form, whole: &Constant) -> Option<Constant> {
    let (ty, parts) = (&whole.ty, whole.parts());
    match (form, parts) {
        (Form::GetElementPtr { flags, in_range: None, .. }, _) => {
            element_address(module, whole, *flags)
        }
        (Form::Operation(Opcode::BitCast, _), [operand]) if operand.ty == *ty => {
            Some(operand.clone())
        }
        (Form::Operation(Opcode::BitCast, _), [operand]) => {
            scalars::reinterpret(module, operand, ty)
        }
        (Form::Operation(Opcode::Select, _), [condition, yes, no])
            if condition.ty == Type::BOOL =>
        {
            scalars::select(condition, yes, no)
        }
        (Form::Operation(Opcode::ExtractElement, _), [vector, index]) => {
            match position(vector, index)? {
                Some(index) => vector.lane(index),
                None => Some(Constant::poison(ty)),
            }
        }
        (Form::Operation(Opcode::InsertElement, _), [vector, new, index]) => {
            match position(vector, index)? {
                Some(index) => {
                    by_lanes(ty, |at| if at == index { Some(new.clone()) } else { vector.lane(at) })
                }
                None => Some(Constant::poison(ty)),
            }
        }
        (Form::Operation(Opcode::ShuffleVector, _), [left, right, mask]) => {
            shuffle(ty, left, right, mask)
        }
        (Form::Operation(..) | Form::ICmp(_), _) => {
            let of_lanes =
                |lanes: Option<Vec<Constant>>| scalars::apply(module, form, ty.scalar(), &lanes?);
            match parts.iter().map(Constant::splat).collect() {
                Some(lanes) => Some(Constant::splat_of(ty, of_lanes(Some(lanes))?)),
                None => by_lanes(ty, |at| of_lanes(parts.iter().map(|it| it.lane(at)).collect())),
            }
        }
        _ => None,
    }
}

pub(super) fn by_lanes(ty: &Type, lane: impl FnMut(u32) -> Option<Constant>) -> Option<Constant> {
    let vector =
        ty.vector().filter(|vector| !vector.is_scalable && LANES.admits(vector.lanes as usize))?;
    Some(Constant::from_lanes(ty, (0..vector.lanes).map(lane).collect::<Option<_>>()?))
}

/// The lane that `index` names; `Some(None)` if it surely names none.
fn position(vector: &Constant, index: &Constant) -> Option<Option<u32>> {
    let shape = vector.ty.vector()?;
    if index.kind == ConstantKind::Poison {
        return Some(None);
    }
    let lane = u32::try_from(index.as_int()?).ok().filter(|&lane| lane < shape.lanes);
    (lane.is_some() || !shape.is_scalable).then_some(lane)
}

fn shuffle(ty: &Type, left: &Constant, right: &Constant, mask: &Constant) -> Option<Constant> {
    if mask.kind == ConstantKind::Zero {
        return Some(Constant::splat_of(ty, first_lane(left)?));
    }
    let count = left.ty.vector()?.lanes;
    by_lanes(ty, |at| match mask.lane(at)?.kind {
        ConstantKind::Int(index) if index < u128::from(count) => left.lane(index as u32),
        ConstantKind::Int(index) if index < 2 * u128::from(count) => {
            right.lane(index as u32 - count)
        }
        // `undef` may stand for poison, and is what older versions mean.
        ConstantKind::Undef | ConstantKind::Poison => {
            Some(Constant { ty: ty.scalar().clone(), kind: ConstantKind::Undef })
        }
        _ => None,
    })
}

/// Also of a scalable vector, which cannot be spelled out.
fn first_lane(vector: &Constant) -> Option<Constant> {
    match (vector.as_compound().map(|node| &node.form), vector.parts()) {
        (Some(Form::Operation(Opcode::InsertElement, _)), [_, lane, index]) => {
            (index.as_int() == Some(0)).then(|| lane.clone())
        }
        _ => vector.lane(0),
    }
}

fn element_address(module: &ModuleView<'_>, gep: &Constant, flags: Flags) -> Option<Constant> {
    let (base, indices) = gep.parts().split_first()?;
    if gep.parts().iter().any(|part| part.kind == ConstantKind::Poison) {
        return Some(Constant::poison(&gep.ty));
    }
    // p + 0 = p
    if indices.iter().all(|index| index.splat().is_some_and(|lane| lane.as_int() == Some(0))) {
        let is_spread = base.ty != gep.ty;
        return Some(if is_spread {
            Constant::splat_of(&gep.ty, base.clone())
        } else {
            base.clone()
        });
    }
    let outer = address::offset(module, gep)?;
    if outer.is_zero() {
        return Some(base.clone());
    }
    // (p + a) + b = p + (a + b), and stays in bounds, or does not wrap, if both steps do.
    let Form::GetElementPtr { flags: inner, in_range: None, .. } = base.as_compound()?.form else {
        return None;
    };
    let (root, sum) = (base.parts()[0].clone(), address::offset(module, base)? + outer);
    if sum.is_zero() {
        return Some(root);
    }
    let both = flags.among(inner);
    let flags = if both.has(Flags::INBOUNDS) { both } else { both.without(Flags::NUSW) };
    let form = Form::GetElementPtr { source: Type::Int(8), flags, in_range: None };
    Some(Constant::compound(gep.ty.clone(), form, vec![root, Constant::from_bits(sum)]))
}
