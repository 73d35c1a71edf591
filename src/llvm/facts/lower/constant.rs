//! The terms of constants.

use std::sync::Arc;

use smallvec::SmallVec;

use super::instruction::apply;
use super::{Lane, Lowering, Origin};
use crate::llvm::facts::operator::of_opcode;
use crate::llvm::facts::undef::has_undef;
use crate::llvm::ir::{Compound, Constant, ConstantKind, Form, GlobalKind, Opcode, UnnamedAddr};
use crate::prove::Cap;
use crate::prove::bits::{Flags, Int, Op, Term};

/// The constants other than numbers that one question looks into.
const CONSTANTS: Cap = Cap::new(64, "constant expressions in one question");

impl Lowering<'_, '_> {
    pub(super) fn constant(&mut self, constant: &Constant, lane: Lane) -> Option<Term> {
        let width = self.facts.width(&constant.ty)?;
        match constant.kind {
            _ if let Some(bits) = constant.to_bits() => return Some(Term::constant(bits)),
            ConstantKind::Zero => return Some(Term::constant(Int::zero(width))),
            ConstantKind::Poison => return Some(Term::poison(width)),
            ConstantKind::Undef => return Some(self.variable(Origin::Undef, width, false)),
            _ => {}
        }
        if constant.ty.vector().is_some() {
            return match constant.splat().or_else(|| constant.lane(self.position(lane)?)) {
                Some(scalar) => self.constant(&scalar, Lane::Any),
                None => Some(self.unknown(constant, width)),
            };
        }
        if let Some((_, term)) = self.constants.iter().find(|known| known.0 == *constant) {
            return Some(term.clone());
        }
        // An alias that leads back to itself finds this entry.
        let (index, has_room) = (self.constants.len(), CONSTANTS.admits(self.constants.len() + 1));
        self.constants.push((constant.clone(), Term::poison(width)));
        let term = match &constant.kind {
            ConstantKind::Global(name) if has_room => self.global(name, width),
            ConstantKind::Compound(node) if has_room => self.expression(node, width),
            _ => None,
        };
        let term = term.filter(|term| term.width() == width);
        let term = term.unwrap_or_else(|| self.unknown(constant, width));
        self.constants[index].1 = term.clone();
        if has_undef(constant) {
            self.constants[index].0 = Constant::poison(&constant.ty);
        }
        Some(term)
    }

    fn unknown(&mut self, constant: &Constant, width: u32) -> Term {
        self.variable(if has_undef(constant) { Origin::Undef } else { Origin::Hidden }, width, true)
    }

    fn global(&mut self, name: &Arc<str>, width: u32) -> Option<Term> {
        // An alias has its aliasee's address, unless it may be replaced or only its contents count.
        let alias = self.facts.view.module.global(name).filter(|global| {
            matches!(global.kind, GlobalKind::Alias)
                && !global.is_replaceable()
                && global.unnamed_addr == UnnamedAddr::No
        });
        if let Some(aliasee) = alias.and_then(|alias| alias.initializer.as_ref())
            && !aliasee.any(&|part| self.is_replaceable(part))
        {
            return self.constant(aliasee, Lane::Any);
        }
        let address = self.variable(Origin::Global(name.clone()), width, false);
        if let Some(object) = self.facts.global_object(name) {
            self.objects.push((object, address.clone()));
        }
        Some(address)
    }

    /// An alias of such a global keeps pointing at this module's copy of it.
    fn is_replaceable(&self, constant: &Constant) -> bool {
        let ConstantKind::Global(name) = &constant.kind else { return false };
        self.facts.view.module.global(name).is_none_or(|global| global.is_replaceable())
    }

    fn expression(&mut self, node: &Compound, width: u32) -> Option<Term> {
        let (op, flags) = match node.form {
            Form::GetElementPtr { ref source, flags, in_range: None } => {
                return self.constant_address(node, source, flags);
            }
            Form::Operation(Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr, _) => {
                let operand = node.operands.first()?;
                let term = self.constant(operand, Lane::Any)?;
                return self.converted(&term, [&operand.ty, &node.ty], width);
            }
            Form::Operation(Opcode::BitCast, _) => {
                let operand = node.operands.first().filter(|it| it.ty == node.ty)?;
                return self.constant(operand, Lane::Any);
            }
            // Nothing says that a division in a constant is carried out before its value is needed.
            Form::Operation(opcode, _) if opcode.bin_op().is_some_and(|op| op.is_division()) => {
                return None;
            }
            Form::Operation(opcode, flags) => (of_opcode(opcode)?, flags.to_bits()),
            Form::ICmp(pred) if node.operands.first()?.ty.width().is_some() => {
                (Op::Compare(pred), Flags::NONE)
            }
            _ => return None,
        };
        let args = node.operands.iter().map(|operand| self.constant(operand, Lane::Any));
        apply(op, flags, width, &args.collect::<Option<SmallVec<[Term; 3]>>>()?)
    }
}
