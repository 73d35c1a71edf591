//! Constants as LLVM writes them.

use std::fmt::{self, Display, Formatter};

use super::{Compound, Constant, ConstantKind, Form, Type};

/// Without its type.
impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ConstantKind::Int(bits) if self.ty == Type::BOOL => (*bits == 1).fmt(f),
            ConstantKind::Int(bits) => self.as_signed().unwrap_or(*bits as i128).fmt(f),
            ConstantKind::Zero => f.write_str(match self.ty {
                Type::Pointer(_) => "null",
                Type::Int(_) => "0",
                _ => "zeroinitializer",
            }),
            ConstantKind::Undef => f.write_str("undef"),
            ConstantKind::Poison => f.write_str("poison"),
            ConstantKind::Global(text) | ConstantKind::Other(text) => f.write_str(text),
            ConstantKind::Compound(node) => node.fmt(f),
        }
    }
}

impl Display for Compound {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let operands = fmt::from_fn(|f| {
            self.operands.iter().enumerate().try_for_each(|(index, operand)| {
                write!(f, "{}{} {operand}", if index == 0 { "" } else { ", " }, operand.ty)
            })
        });
        match &self.form {
            Form::Aggregate => match &self.ty {
                Type::Vector(_) => write!(f, "<{operands}>"),
                Type::Array(_) => write!(f, "[{operands}]"),
                Type::Struct(record) if record.is_packed => write!(f, "<{{ {operands} }}>"),
                _ => write!(f, "{{ {operands} }}"),
            },
            Form::Splat => write!(f, "splat ({operands})"),
            Form::Operation(opcode, flags) if opcode.is_cast() => {
                write!(f, "{}{flags} ({operands} to {})", opcode.word(), self.ty)
            }
            Form::Operation(opcode, flags) => write!(f, "{}{flags} ({operands})", opcode.word()),
            Form::ICmp(predicate) => write!(f, "icmp {} ({operands})", predicate.name()),
            Form::GetElementPtr { source, flags, in_range } => {
                let in_range = in_range.as_ref().map(|text| format!(" {text}")).unwrap_or_default();
                write!(f, "getelementptr{flags}{in_range} ({source}, {operands})")
            }
            Form::Other { head, indices } => {
                write!(f, "{head} ({operands}")?;
                indices.iter().try_for_each(|index| write!(f, ", {index}"))?;
                f.write_str(")")
            }
            Form::PtrAuth => write!(f, "ptrauth ({operands})"),
            Form::InlineAsm { text, .. } => f.write_str(text),
        }
    }
}
