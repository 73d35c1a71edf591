//! The meaning of a program's instructions.

use super::program::{Instruction, Operand};

#[derive(Clone, Copy, Default)]
pub struct Word {
    pub bits: i128,
    pub is_poison: bool,
}

pub fn unsigned(number: i128, width: u32) -> i128 {
    number & ((1 << width) - 1)
}

pub fn signed(number: i128, width: u32) -> i128 {
    number << (128 - width) >> (128 - width)
}

pub fn read(operand: Operand, width: u32, values: &[Word]) -> Word {
    match operand {
        Operand::Value(value) => values[value],
        Operand::Number(number) => Word { bits: unsigned(number.into(), width), is_poison: false },
    }
}

/// `None` is undefined behaviour.
pub fn execute(instruction: &Instruction, values: &[Word]) -> Option<Word> {
    let Instruction { op, flags, operands, widths: (width, to), .. } = instruction;
    let operand =
        |at: usize| operands.get(at).map_or(Word::default(), |&it| read(it, *width, values));
    let (first, second) = (operand(0), operand(1));
    if *op == "select" {
        let chosen = operand(if first.bits == 1 { 1 } else { 2 });
        return Some(Word { is_poison: chosen.is_poison || first.is_poison, ..chosen });
    }
    let as_unsigned = (first.bits, second.bits);
    let as_signed = (signed(first.bits, *width), signed(second.bits, *width));
    let divides = op.ends_with("div") || op.ends_with("rem");
    if divides
        && (second.is_poison || second.bits == 0 || op.starts_with('s') && as_signed == (-128, -1))
    {
        return None;
    }
    let exactly = |(a, b): (i128, i128)| match *op {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "shl" => a << b,
        "lshr" | "ashr" => a >> b,
        "udiv" | "sdiv" => a / b,
        "urem" | "srem" => a % b,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "zext" | "sext" | "trunc" => a,
        "eq" => (a == b).into(),
        "ne" => (a != b).into(),
        "ult" | "slt" => (a < b).into(),
        "ule" | "sle" => (a <= b).into(),
        "ugt" | "sgt" => (a > b).into(),
        "uge" | "sge" => (a >= b).into(),
        _ => unreachable!("{op}"),
    };
    let is_signed = op.starts_with('s') || *op == "ashr";
    let bits = unsigned(exactly(if is_signed { as_signed } else { as_unsigned }), *to);
    let is_broken = |flag| match flag {
        "nuw" => exactly(as_unsigned) != bits,
        "nsw" => exactly(as_signed) != signed(bits, *to),
        "nneg" => as_signed.0 < 0,
        _ => (as_signed.0 < 0) != (as_signed.1 < 0),
    };
    Some(Word {
        bits,
        is_poison: first.is_poison || second.is_poison || flags.split_whitespace().any(is_broken),
    })
}
