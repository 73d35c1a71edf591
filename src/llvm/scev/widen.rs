//! Extending a value to a greater width, with the extension moved as far inwards as it goes.
//!
//! `sext (add nsw a, b)` is `sext a + sext b` unless it is poison. That is a fact about one value,
//! so this works on values, and what it finds never passes to an equal expression elsewhere.

use super::Evolution;
use super::expr::{Atom, Expr};
use super::values::{Arithmetic, no_wrap};
use crate::llvm::facts::checked_operator;
use crate::llvm::ir::{BlockId, Detail, Flags, Opcode, ValueId};
use crate::llvm::view::GepStep;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Sign};

/// How many instructions an extension is moved through.
const DEPTH: Cap = Cap::new(12, "instructions through which an extension is moved");

/// The form in which a value is wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Widening {
    sign: Sign,
    width: u32,
}

/// A width in which no sum or product of two numbers of `width` bits overflows.
pub(super) fn ample(width: u32) -> u32 {
    (2 * width).max(64)
}

impl Evolution<'_> {
    /// The value truncated, extended or as it is.
    pub(super) fn resized(&self, value: ValueId, sign: Sign, width: u32) -> Option<Expr> {
        let expr = self.expr(value)?;
        if width <= expr.width() {
            return Some(expr.resized(sign, width));
        }
        self.widened(value, Widening { sign, width }, 0)
    }

    /// The result of a `zext`, at its own width or a greater one.
    pub(super) fn zero_extended(&self, cast: ValueId, width: u32) -> Option<Expr> {
        let operand = self.function.operands(cast)[0];
        let unsigned = self.resized(operand, Sign::Unsigned, width)?;
        if self.function[cast].flags.has(Flags::NNEG) && hides_a_loop(&unsigned) {
            let signed = self.resized(operand, Sign::Signed, width);
            return signed.filter(|it| !hides_a_loop(it)).or(Some(unsigned));
        }
        Some(unsigned)
    }

    fn widened(&self, value: ValueId, to: Widening, depth: u32) -> Option<Expr> {
        let narrow = self.expr(value)?;
        let outside = || Some(narrow.resized(to.sign, to.width));
        if narrow.as_constant().is_some() || narrow.as_atom() == Some(&Atom::Value(value)) {
            return outside();
        }
        let widen = || {
            let moved = (DEPTH.admits(depth as usize + 1) && self.spend(1))
                .then(|| self.moved_in(value, to, depth + 1));
            match moved.flatten().and_then(Expr::within_cap) {
                Some(wide) if !hides_a_loop(&wide) => Some(wide),
                moved => self.wraps().extended_in_range(&narrow, to.sign, to.width).or(moved),
            }
        };
        self.memo.guarded(&self.wide_exprs, (value, to), outside(), || widen().map(Some))
    }

    fn moved_in(&self, value: ValueId, to: Widening, depth: u32) -> Option<Expr> {
        let (instruction, operands) =
            (self.function.instruction(value)?, self.function.operands(value));
        let wide = |operand| self.widened(operand, to, depth);
        if let Some(Arithmetic { op, operands: [a, b], flags }) = self.arithmetic(value)
            && flags.has(no_wrap(to.sign))
        {
            return self.combined(op, &wide(a)?, b, wide);
        }
        let moved = match instruction.opcode {
            Opcode::Phi => match self.forwarded(value) {
                Some(operand) => wide(operand),
                None => self.widened_recurrence(value, to, depth),
            },
            Opcode::ZExt => self.zero_extended(value, to.width),
            Opcode::SExt if to.sign == Sign::Signed => wide(operands[0]),
            Opcode::Trunc if instruction.flags.has(no_wrap(to.sign)) => {
                self.resized(operands[0], to.sign, to.width)
            }
            Opcode::GetElementPtr => Some(wide(operands[0])?.plus(&self.wide_offset(value, to)?)),
            _ => None,
        };
        moved.or_else(|| {
            let is_alike = to.sign == Sign::Unsigned && self.is_non_negative(value, 0);
            is_alike.then(|| self.widened(value, Widening { sign: Sign::Signed, ..to }, depth))?
        })
    }

    /// The offset of a `getelementptr` whose unsigned address does not wrap.
    fn wide_offset(&self, gep: ValueId, to: Widening) -> Option<Expr> {
        let (flags, width) = (self.function[gep].flags, self.width(gep)?);
        let sign = match to.sign {
            Sign::Unsigned if flags.has(Flags::NUSW) => Sign::Signed,
            Sign::Unsigned if flags.has(Flags::NUW) => Sign::Unsigned,
            _ => return None,
        };
        // Neither flag lets a product or a sum of the offsets wrap.
        let is_huge = |&(GepStep::Stride(bytes) | GepStep::Field(bytes)): &GepStep| {
            u128::from(bytes) >> (width - 1) != 0
        };
        if self.view.gep_steps(gep)?.iter().any(is_huge) {
            return None;
        }
        self.gep_offset(gep, to.width, |index| match sign {
            Sign::Signed => {
                self.resized(index, sign, to.width).filter(|_| self.width(index) <= Some(width))
            }
            Sign::Unsigned => {
                Some(self.resized(index, Sign::Signed, width)?.resized(sign, to.width))
            }
        })
    }

    /// A phi that is not poison has come from its start by steps none of which was.
    fn widened_recurrence(&self, phi: ValueId, to: Widening, depth: u32) -> Option<Expr> {
        let header = self.header(self.loop_of_phi(phi)?);
        let (starts, nexts) = self.starts_and_nexts(phi);
        let (&[start], &[next]) = (&starts[..], &nexts[..]) else { return None };
        let step = self.wide_step(phi, next, to, depth).filter(|it| self.is_regular(it, header))?;
        Some(self.widened(start, to, depth)?.plus(&step.accumulated(header)?))
    }

    /// What is added to `phi`, without wrapping, to make `value`.
    fn wide_step(&self, phi: ValueId, value: ValueId, to: Widening, depth: u32) -> Option<Expr> {
        if value == phi {
            return Some(Expr::int(to.width, 0));
        }
        if !DEPTH.admits(depth as usize + 1) || !self.spend(1) {
            return None;
        }
        let from = |operand| self.wide_step(phi, operand, to, depth + 1);
        let wide = |operand| self.widened(operand, to, depth + 1);
        if self.function.opcode(value)? == Opcode::GetElementPtr {
            return Some(
                from(self.function.operands(value)[0])?.plus(&self.wide_offset(value, to)?),
            );
        }
        let Some(Arithmetic { op, operands: [a, b], flags }) = self.arithmetic(value) else {
            return from(self.forwarded(value)?);
        };
        match op {
            _ if !flags.has(no_wrap(to.sign)) => None,
            BinOp::Add | BinOp::Sub if let Some(step) = from(a) => {
                self.combined(op, &step, b, wide)
            }
            BinOp::Add => Some(from(b)?.plus(&wide(a)?)),
            _ => None,
        }
    }

    /// By the flags of its instructions, or by its range.
    pub(super) fn is_non_negative(&self, value: ValueId, depth: u32) -> bool {
        let is_so = |operand| depth < 4 && self.is_non_negative(operand, depth + 1);
        let by_flags = match (self.arithmetic(value), self.loop_of_phi(value)) {
            (Some(Arithmetic { op, operands, flags }), _) => {
                op != BinOp::Sub && flags.has(Flags::NSW) && operands.into_iter().all(is_so)
            }
            (_, Some(id)) => {
                let step = self.steady_step(value, self.header(id), Sign::Signed);
                step.and_then(|it| it.as_constant()).is_some_and(|it| !it.is_negative())
                    && self.poison().kept_start(value).is_some_and(is_so)
            }
            _ if self.function.opcode(value) == Some(Opcode::SExt) => {
                is_so(self.function.operands(value)[0])
            }
            _ => false,
        };
        by_flags
            || self.expr(value).is_some_and(|expr| {
                !self.intervals().range(&expr, Sign::Signed, None).0.is_negative()
            })
    }

    /// The exact amount, as a wide signed number, by which `value` differs between two neighbouring
    /// iterations on which it is not poison.
    pub(super) fn steady_step(&self, value: ValueId, header: BlockId, sign: Sign) -> Option<Expr> {
        let wide = self.resized(value, sign, ample(self.width(value)?))?;
        Some(self.affine(&wide, header)?.1)
    }

    pub(super) fn checked_operator(&self, call: ValueId) -> Option<(BinOp, Sign)> {
        checked_operator(self.function.instruction(call)?.intrinsic()?)
    }

    /// The call whose overflow bit this is.
    pub(super) fn overflow_of(&self, bit: ValueId) -> Option<ValueId> {
        let instruction =
            self.function.instruction(bit).filter(|it| it.opcode == Opcode::ExtractValue)?;
        let call = self.function.operands(bit)[0];
        let is_bit = matches!(&instruction.detail, Detail::Indices(indices) if **indices == [1]);
        self.checked_operator(call).filter(|_| is_bit).map(|_| call)
    }

    /// Whether `result`, which `call` computes, is used only after a branch has seen no overflow.
    pub(super) fn is_checked(&self, call: ValueId, result: ValueId) -> bool {
        const USERS: Cap = Cap::new(16, "users of a checked operation");
        let few_users = |value| Some(self.view.users(value)).filter(|it| USERS.admits(it.len()));
        let bits =
            few_users(call).into_iter().flatten().filter(|&&it| self.overflow_of(it).is_some());
        bits.flat_map(|&bit| few_users(bit)).flatten().any(|&user| {
            let from = self.function[user].block;
            let branch = self.branch(from).filter(|_| self.function.terminator(from) == user);
            branch.is_some_and(|(_, [_, fine])| {
                let is_after = |block| self.flow.edge_dominates(from, fine, block);
                let is_used_after = |&user: &ValueId| match self.function[user].opcode {
                    Opcode::Phi => self.function.incoming(user).all(|(value, block)| {
                        value != result
                            || is_after(block)
                            || (block, self.function[user].block) == (from, fine)
                    }),
                    _ => is_after(self.function[user].block),
                };
                few_users(result).is_some_and(|users| users.iter().all(is_used_after))
            })
        })
    }
}

/// Whether a recurrence is left inside an extension.
fn hides_a_loop(expr: &Expr) -> bool {
    let mut atoms = expr.terms().iter().flat_map(|term| &term.factors);
    atoms.any(|atom| matches!(atom, Atom::Extended(_, inner) if inner.has_loops()))
}
