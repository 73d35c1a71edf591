//! Addresses: `getelementptr`, casts, and what it takes to be dereferenceable.

use super::Machine;
use crate::llvm::ir::{Flags, Type};
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::world::{Dispute, World};
use crate::llvm::refine::{Modelled, terms, unmodelled};
use crate::llvm::view::GepStep;
use crate::prove::bits::{self, BinOp, Op, Pred, Sign, Term};

pub fn is_aligned(address: &Term, align: u64) -> Term {
    if align <= 1 {
        return Term::bool(true);
    }
    let mask = Term::int(address.width(), i128::from(align) - 1);
    terms::test_number(Pred::Eq, &terms::binary(BinOp::And, address, &mask), 0)
}

fn is_in_bounds(pointer: &Scalar) -> Term {
    let Some(object) = &pointer.provenance else { return Term::bool(false) };
    if pointer.room().is_some() {
        return Term::bool(true);
    }
    let at_most = |a, b| terms::test(Pred::Ule, a, b);
    terms::and(&at_most(&object.start, pointer.address()), &at_most(pointer.address(), &object.end))
}

/// One lane of a `getelementptr`.
fn element_pointer(base: &Scalar, flags: Flags, steps: &[(GepStep, &Term)]) -> Scalar {
    let width = base.bits.width();
    let flag = |own, flag| if flags.has(own) { flag } else { bits::Flags::NONE };
    let no_wrap = flag(Flags::NUSW, bits::Flags::NSW) | flag(Flags::NUW, bits::Flags::NUW);
    let (mut pointer, mut total) = (base.clone(), None::<Term>);
    let (mut kept, mut inside) = (vec![terms::is_value(&base.bits)], vec![is_in_bounds(base)]);
    let is_zero = |index| terms::test_number(Pred::Eq, index, 0);
    for &(step, index) in steps.iter().filter(|step| terms::truth(&is_zero(step.1)) != Some(true)) {
        let offset = match step {
            GepStep::Field(bytes) => Term::int(width, bytes.into()),
            GepStep::Stride(bytes) => {
                let index = match index.width() > width {
                    true => terms::apply(Op::Trunc, no_wrap, width, &[index]),
                    false => terms::resize(index, Sign::Signed, width),
                };
                let stride = Term::int(width, bytes.into());
                if bytes == 1 {
                    index
                } else {
                    terms::flagged(BinOp::Mul, no_wrap, &index, &stride)
                }
            }
        };
        let sum =
            total.map_or(offset.clone(), |sum| terms::flagged(BinOp::Add, no_wrap, &sum, &offset));
        kept.push(terms::is_value(&sum));
        total = Some(sum);
        let next = pointer.moved(&offset);
        let rises = terms::test(Pred::Uge, next.address(), pointer.address());
        // No object wraps around, so neither does a step forwards inside one.
        let is_safe = pointer.room().zip(terms::as_number(&offset)).is_some_and(|it| it.1 <= it.0);
        if flags.has(Flags::NUSW) && !is_safe {
            kept.push(terms::test(Pred::Eq, &rises, &terms::test_number(Pred::Sge, &offset, 0)));
        }
        if flags.has(Flags::NUW) && !is_safe {
            kept.push(rises);
        }
        inside.push(is_in_bounds(&next));
        pointer = next;
    }
    if flags.has(Flags::INBOUNDS) {
        let stays = terms::all(steps.iter().map(|step| is_zero(step.1)));
        kept.push(terms::or(&stays, &terms::all(inside)));
    }
    if total.is_none() {
        return base.clone();
    }
    pointer.with_bits(terms::poison_unless(pointer.address(), &terms::all(kept)))
}

impl<W: World> Machine<'_, W> {
    pub(super) fn element_pointers(
        &mut self,
        source: &Type,
        flags: Flags,
        operands: &[Value],
        lanes: usize,
    ) -> Modelled<Value> {
        let operands: Vec<Value> = operands.iter().map(|it| self.splat(it, lanes)).collect();
        let pointer = |lane: usize| {
            let mut parts = operands.iter().map(|operand| &operand[lane]);
            let (base, indices) = (parts.next()?, parts.map(|index| &index.bits));
            let number = |index: &Term| terms::as_number(index).map(u128::from);
            let steps = self.side.view.module.gep_steps(source, indices.clone().map(number))?;
            let fits = |step: &GepStep| {
                let (GepStep::Stride(bytes) | GepStep::Field(bytes)) = step;
                bytes >> (base.bits.width() - 1) == 0
            };
            let are_small = steps.iter().all(fits);
            let steps: Vec<_> = steps.into_iter().zip(indices).collect();
            are_small.then(|| element_pointer(base, flags, &steps))
        };
        let pointers: Option<Value> = (0..lanes).map(pointer).collect();
        pointers.ok_or_else(|| unmodelled(format_args!("a `getelementptr` over `{source}`")))
    }

    /// An operand of a `getelementptr` in each of its lanes.
    fn splat(&mut self, operand: &[Scalar], lanes: usize) -> Value {
        let mut splat = operand.to_vec();
        while splat.len() < lanes {
            let again = self.world.choices().resample(self.role, operand);
            let is_apart = self.world.reads_loosely(Dispute::LanesUseApart);
            splat.push(Scalar::choose(&is_apart, &again[0], &operand[0]));
        }
        splat
    }

    pub(super) fn addresses(
        &mut self,
        pointers: &[Scalar],
        shape: &[ScalarType],
    ) -> Modelled<Value> {
        let lane = |(pointer, ty): (&Scalar, &ScalarType)| {
            self.world.expose(pointer)?;
            Ok(terms::resize(&pointer.bits, Sign::Unsigned, ty.width).into())
        };
        pointers.iter().zip(shape).map(lane).collect()
    }

    pub(super) fn pointers_at(&mut self, addresses: &[Scalar], shape: &[ScalarType]) -> Value {
        let lane = |(address, ty): (&Scalar, &ScalarType)| {
            self.world.pointer_at(&terms::resize(&address.bits, Sign::Unsigned, ty.width))
        };
        addresses.iter().zip(shape).map(lane).collect()
    }

    /// Wherever `condition` holds, `size` bytes from the pointer on must lie in a live object.
    pub(super) fn require_dereferenceable(
        &mut self,
        pointer: &Scalar,
        size: &Term,
        condition: &Term,
    ) {
        let breach = "needs memory that is not dereferenceable";
        let Some(object) = &pointer.provenance else { return };
        let width = size.width().max(object.end.width());
        let room = match pointer.room() {
            Some(room) => Term::int(width, room.into()),
            None => terms::binary(BinOp::Sub, &object.end, pointer.address()),
        };
        let [room, size] = [&room, size].map(|it| terms::resize(it, Sign::Unsigned, width));
        let fits = terms::and(&is_in_bounds(pointer), &terms::test(Pred::Uge, &room, &size));
        self.require(terms::implies(condition, &fits), breach);
        let is_live = self.world.is_live(object);
        self.require(terms::implies(condition, &is_live), breach);
    }

    /// The pointer, which must be well defined and dereferenceable unless `size` is zero.
    pub(super) fn accessible(&mut self, pointer: &[Scalar], size: &Term) -> Scalar {
        let is_used = terms::test_number(Pred::Ne, size, 0);
        let (mut pointer, is_defined) = self.world.choices().well_defined(self.role, pointer);
        for condition in is_defined {
            self.require(
                terms::implies(&is_used, &condition),
                "accesses memory at poison or `undef`",
            );
        }
        self.require_dereferenceable(&pointer[0], size, &is_used);
        pointer.remove(0)
    }
}
