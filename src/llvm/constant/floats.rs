//! `float` and `double` literals. A NaN never folds, since its bits are not fixed.

use crate::llvm::ir::{Constant, ConstantKind, FloatType, Opcode, Type};

fn value(constant: &Constant) -> Option<f64> {
    let value = match &constant.kind {
        ConstantKind::Zero => 0.0,
        ConstantKind::Other(text) => match text.strip_prefix("0x") {
            Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
            None => text.parse().ok()?,
        },
        _ => return None,
    };
    (rounded(&constant.ty, value)? == value).then_some(value)
}

fn rounded(ty: &Type, value: f64) -> Option<f64> {
    match ty {
        Type::Float(FloatType::Float) => Some(f64::from(value as f32)),
        Type::Float(FloatType::Double) => Some(value),
        _ => None,
    }
}

/// In decimal if six places say it exactly, as LLVM writes it.
fn literal(ty: &Type, value: f64) -> Option<Constant> {
    let value = rounded(ty, value).filter(|value| !value.is_nan())?;
    let short = format!("{value:.6e}");
    let text = match short.split_once('e') {
        Some((digits, exponent)) if short.parse() == Ok(value) => {
            format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?)
        }
        _ => format!("0x{:016X}", value.to_bits()),
    };
    Some(Constant { ty: ty.clone(), kind: ConstantKind::Other(text.into()) })
}

pub fn to_bits(constant: &Constant) -> Option<u128> {
    let value = value(constant)?;
    let is_single = constant.ty == Type::Float(FloatType::Float);
    Some(if is_single { (value as f32).to_bits().into() } else { value.to_bits().into() })
}

pub fn from_bits(kind: FloatType, bits: u128) -> Option<Constant> {
    let is_single = kind == FloatType::Float;
    let value =
        if is_single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) };
    literal(&Type::Float(kind), value)
}

/// A `double` has so many more bits than a `float` that rounding twice does no harm here.
pub fn binary(opcode: Opcode, left: &Constant, right: &Constant) -> Option<Constant> {
    let (a, b) = (value(left)?, value(right)?);
    let result = match opcode {
        Opcode::FAdd => a + b,
        Opcode::FSub => a - b,
        Opcode::FMul => a * b,
        Opcode::FDiv => a / b,
        _ => return None,
    };
    literal(&left.ty, result)
}

pub fn cast(opcode: Opcode, operand: &Constant, to: &Type) -> Option<Constant> {
    /// Up to here every integer is a `double`.
    const EXACT: i128 = 1 << 53;
    let from_integer =
        |number: i128| literal(to, (-EXACT..=EXACT).contains(&number).then_some(number as f64)?);
    match opcode {
        Opcode::FPExt | Opcode::FPTrunc => literal(to, value(operand)?),
        Opcode::SIToFP => from_integer(operand.as_signed()?),
        Opcode::UIToFP => from_integer(operand.as_int()?.try_into().ok()?),
        Opcode::FPToSI | Opcode::FPToUI => {
            let (width, number) =
                (to.width().filter(|width| *width <= 64)?, value(operand)? as i128);
            let least = if opcode == Opcode::FPToSI { -1 << (width - 1) } else { 0 };
            let fits = (least..least + (1 << width)).contains(&number);
            Some(if fits { Constant::int(to, number as u128) } else { Constant::poison(to) })
        }
        _ => None,
    }
}
