//! What the reader makes of an operation that is still being typed. It is the first of its tree.

use super::cursor::{Mismatch, Read};
use super::description::{Class, Constraint};
use super::record::Record;
use super::typing::{Stated, Typing};
use super::{Type, custom, verify};
use crate::mlir::syntax::{At, Tree};
use crate::report::Code;

/// What an operand must be.
pub enum Wanted {
    Type(Type),
    Class(Class),
}

impl Wanted {
    pub fn admits(&self, ty: &Type) -> bool {
        match self {
            Self::Type(wanted) => wanted.agrees(ty),
            Self::Class(class) => verify::is_in(ty, *class),
        }
    }
}

fn decode(tree: &Tree) -> Option<(Record<'_>, Read<()>)> {
    let mut record = Record::new(tree, 0, tree.ops.first()?.grammar?);
    let read = custom::decode(&mut record, &mut Typing::new(tree));
    Some((record, read))
}

/// Whether the grammar has a place for all tokens up to and with the one at `last`.
pub fn reads_past(tree: &Tree, last: At) -> bool {
    decode(tree).is_some_and(|(_, read)| match read {
        _ if tree.op(0).end <= last => false,
        Ok(()) => true,
        Err(Mismatch::Expected { at, .. }) => at > last,
        Err(Mismatch::Flaw(flaw)) => flaw.code != Code::UnknownWord,
        Err(Mismatch::NotUnderstood) => false,
    })
}

/// What the value at `at` must be, if it is an operand. `type_of` gives the other operands' types.
pub fn wanted_operand(tree: &Tree, at: At, type_of: &dyn Fn(At) -> Option<Type>) -> Option<Wanted> {
    let (mut record, _) = decode(tree)?;
    let index = record.operands.iter().position(|operand| operand.at == at)?;
    for other in record.operands.iter_mut().filter(|it| it.at != at && it.ty.is_none()) {
        other.ty = type_of(other.at).map(|ty| Stated { ty, at: other.at });
    }
    verify::bind_variables(&mut record);
    let (operand, signature) = (&record.operands[index], &record.grammar.signature);
    let position = record.operands[..index].iter().filter(|it| it.group == operand.group).count();
    let constraint = signature.operands[operand.group].2;
    Some(match (verify::resolve(&record, constraint, operand.ty.clone(), position), constraint) {
        (Ok(Some(stated)), _) => Wanted::Type(stated.ty),
        (_, Constraint::Is(variable)) => {
            Wanted::Class(*signature.classes.get(variable as usize).unwrap_or(&Class::Any))
        }
        _ => Wanted::Class(Class::Any),
    })
}
