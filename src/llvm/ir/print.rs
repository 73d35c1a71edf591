//! Constants as LLVM writes them.

use std::fmt::{self, Display, Formatter};

use super::{Compound, Constant, ConstantKind, Flags, Form, Opcode, Type};

/// A splat of more lanes than this is not spelled out.
const MOST_LANES: u32 = 256;

impl Constant {
    /// The same constant, without `splat (...)` unless that may be written.
    pub fn portable(&self, has_splats: bool) -> Self {
        let Some(node) = self.as_compound().filter(|_| !has_splats) else { return self.clone() };
        let parts: Vec<_> = node.operands.iter().map(|part| part.portable(false)).collect();
        let of = |form, parts| Self::compound(self.ty.clone(), form, parts);
        match self.ty.vector().filter(|_| node.form == Form::Splat) {
            None => of(node.form.clone(), parts),
            Some(vector) if !vector.is_scalable && vector.lanes <= MOST_LANES => {
                of(Form::Aggregate, vec![parts[0].clone(); vector.lanes as usize])
            }
            Some(_) => {
                let operation = |opcode, parts| of(Form::Operation(opcode, Flags::NONE), parts);
                let (poison, index) = (Self::poison(&self.ty), Type::Int(32));
                let parts = vec![poison.clone(), parts[0].clone(), Self::zero(&index)];
                let mask = Self::zero(&self.ty.with_scalar(index));
                operation(
                    Opcode::ShuffleVector,
                    vec![operation(Opcode::InsertElement, parts), poison, mask],
                )
            }
        }
    }

    /// Whether it prints as valid text anywhere in its module. With typed pointers no pointer's type
    /// is known, and the block of a `blockaddress` may be renumbered in the same round.
    pub fn is_printable(&self, has_typed_pointers: bool) -> bool {
        let is_pointer = |part: &Self| part.ty.scalar().address_space().is_some();
        !self.has_block_address()
            && (!has_typed_pointers || self.kind == ConstantKind::Zero || !self.any(&is_pointer))
    }

    pub fn has_block_address(&self) -> bool {
        self.any(
            &|part| matches!(&part.kind, ConstantKind::Other(it) if it.starts_with("blockaddress")),
        )
    }
}

/// The start of some text: at most its first line, and `longest` bytes of that.
pub fn excerpt(text: &str, longest: usize) -> String {
    let shown =
        text[..text.floor_char_boundary(longest)].split(['\n', '\r']).next().unwrap_or_default();
    format!("{shown}{}", if shown.len() < text.len() { " ..." } else { "" })
}

impl Compound {
    /// A text that only equal compounds have.
    pub fn canonical_text(&self) -> String {
        match (&self.form, &self.spelling) {
            (_, Some(spelling)) => spelling.to_string(),
            (Form::InlineAsm { signature, .. }, _) => format!("{signature} {self}"),
            _ => self.to_string(),
        }
    }
}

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
