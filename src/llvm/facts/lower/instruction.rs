//! The term of an opened instruction.

use smallvec::SmallVec;

use super::{Lane, Lowering};
use crate::llvm::facts::operator::{Operator, modelled_intrinsic};
use crate::llvm::ir::{Detail, Intrinsic, Opcode, Type, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Op, Sign, Term};

/// The `insertvalue` instructions that are searched for a field.
const INSERTIONS: Cap = Cap::new(16, "insertions that are searched for a field");

impl Lowering<'_, '_> {
    /// `None` if the value is to be a variable.
    pub(super) fn computed(&mut self, value: ValueId, lane: Lane, width: u32) -> Option<Term> {
        let function = self.function;
        let instruction = function.instruction(value)?;
        // A `!range` that is not understood may make poison anywhere.
        if instruction.range_metadata.is_some() && self.facts.view.range_metadata(value).is_empty()
        {
            return None;
        }
        let term = if instruction.intrinsic() == Some(Intrinsic::VScale) {
            self.vscale(width)
        } else if !self.opened.contains(&value) {
            return None;
        } else if let Some(operator) = Operator::of(function, value) {
            self.operator(value, operator, lane, width)?
        } else {
            self.other(value, lane, width)?
        };
        let term = Some(term).filter(|term| term.width() == width)?;
        Some(if instruction.call().is_some() { self.with_promises(value, term) } else { term })
    }

    fn operator(
        &mut self,
        value: ValueId,
        operator: Operator<'_>,
        lane: Lane,
        width: u32,
    ) -> Option<Term> {
        let Operator { op, flags, operands } = operator;
        let flags = flags.without(self.ignored_flags(value).unwrap_or_default());
        let args: Option<SmallVec<[Term; 3]>> =
            operands.iter().map(|&it| self.term(it, lane)).collect();
        self.applied(op, flags, width, &args?, self.function.ty(operands[0]))
    }

    /// An operator on terms. `first` is the type of its first operand.
    pub(super) fn applied(
        &mut self,
        op: Op,
        flags: Flags,
        width: u32,
        args: &[Term],
        first: &Type,
    ) -> Option<Term> {
        let whole = apply(op, flags, width, args)?;
        match self.facts.view.module.pointer(first) {
            // From LLVM 22 on only the address bits are compared, and before that all bits. What
            // is proved holds for both.
            Some(layout) if matches!(op, Op::Compare(_)) && layout.index_width < layout.width => {
                let addresses =
                    [0, 1].map(|side| args[side].trunc(layout.index_width, Flags::NONE));
                Some(self.fresh(1).select(&whole, &apply(op, flags, 1, &addresses)?))
            }
            _ => Some(whole),
        }
    }

    fn other(&mut self, value: ValueId, lane: Lane, width: u32) -> Option<Term> {
        let function = self.function;
        let operands = function.operands(value);
        match function[value].opcode {
            Opcode::Phi => self.phi(value, lane),
            Opcode::Load => self.loaded(value, lane, width),
            Opcode::GetElementPtr => self.element_address(value, lane),
            Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr => {
                let term = self.term(operands[0], lane)?;
                self.converted(&term, [function.ty(operands[0]), function.ty(value)], width)
            }
            Opcode::BitCast => self.bitcast(value, lane, width),
            Opcode::ExtractElement => self.extracted(value, width),
            Opcode::InsertElement => self.inserted(value, lane),
            Opcode::ShuffleVector => self.shuffled(value, lane, width),
            Opcode::ExtractValue => self.term(self.inserted_field(value)?, lane),
            // Each `freeze` of `undef` makes its own choice, which one term for the operand would hide.
            Opcode::Freeze if self.facts.may_be_undef(operands[0]) => None,
            Opcode::Freeze => {
                let operand = self.term(operands[0], lane)?;
                // A frozen poison is any number, not the one that a term has in its place.
                (!self.hides_poison).then(|| operand.freeze(&self.fresh(width)))
            }
            _ => match (modelled_intrinsic(function, value)?, function.arguments(value)) {
                (Intrinsic::Expect, &[tested, expected]) if function.int(expected).is_some() => {
                    self.term(tested, lane)
                }
                (Intrinsic::PtrMask, &[pointer, mask]) => {
                    let (pointer, mask) = (self.term(pointer, lane)?, self.term(mask, lane)?);
                    apply(Op::Binary(BinOp::And), Flags::NONE, width, &[pointer, mask])
                }
                _ => None,
            },
        }
    }

    /// The value that an `insertvalue` put where this `extractvalue` looks.
    fn inserted_field(&self, extract: ValueId) -> Option<ValueId> {
        let function = self.function;
        let indices = |value: ValueId| match &function[value].detail {
            Detail::Indices(indices) => &indices[..],
            _ => &[],
        };
        let mut aggregate = *function.operands(extract).first()?;
        for _ in INSERTIONS.take(0..) {
            let (Some(Opcode::InsertValue), &[rest, field]) =
                (function.opcode(aggregate), function.operands(aggregate))
            else {
                break;
            };
            if indices(aggregate).iter().zip(indices(extract)).all(|(a, b)| a == b) {
                let is_same = indices(aggregate) == indices(extract);
                return (is_same && function.ty(field) == function.ty(extract)).then_some(field);
            }
            aggregate = rest;
        }
        None
    }

    /// It is one number for the whole run, and poison in a type too narrow for it.
    fn vscale(&mut self, width: u32) -> Term {
        const WIDTH: u32 = 64;
        let vscale = self.vscale.clone().unwrap_or_else(|| self.fresh(WIDTH));
        self.vscale = Some(vscale.clone());
        if width < WIDTH {
            vscale.trunc(width, Flags::NUW)
        } else {
            vscale.resize(Sign::Unsigned, width)
        }
    }
}

/// `None` if the widths do not fit the operator.
pub fn apply(op: Op, flags: Flags, width: u32, args: &[Term]) -> Option<Term> {
    let widths: SmallVec<[u32; 3]> = args.iter().map(Term::width).collect();
    let args: SmallVec<[&Term; 3]> = args.iter().collect();
    op.accepts(width, &widths).then(|| Term::new(op, flags, width, &args))
}
