//! Intrinsics that compute a value, and `assume`.

use super::{Machine, x86};
use crate::llvm::facts::{checked_operator, of_intrinsic, operand_count};
use crate::llvm::ir::{Intrinsic, ValueId};
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::world::{Dispute, World};
use crate::llvm::refine::{Modelled, terms, unmodelled};
use crate::prove::bits::{BinOp, Flags, MAX_WIDTH, Op, Pred, Sign, Term};

fn reduction(name: &str) -> Option<Op> {
    let name = name.strip_prefix("experimental.").unwrap_or(name);
    Some(match name.strip_prefix("vector.reduce.")?.split('.').next()? {
        "add" => Op::Binary(BinOp::Add),
        "mul" => Op::Binary(BinOp::Mul),
        "and" => Op::Binary(BinOp::And),
        "or" => Op::Binary(BinOp::Or),
        "xor" => Op::Binary(BinOp::Xor),
        "smin" => Op::Min(Sign::Signed),
        "smax" => Op::Max(Sign::Signed),
        "umin" => Op::Min(Sign::Unsigned),
        "umax" => Op::Max(Sign::Unsigned),
        _ => return None,
    })
}

fn has_shape(value: &[Scalar], shape: &[ScalarType]) -> bool {
    value.iter().map(Scalar::ty).eq(shape.iter().copied())
}

impl<W: World> Machine<'_, W> {
    pub(super) fn intrinsic(
        &mut self,
        id: ValueId,
        name: &str,
        arguments: &[Value],
        shape: &[ScalarType],
    ) -> Modelled<Value> {
        let function = self.side.view.function;
        let refuse = || unmodelled(format_args!("`{name}`"));
        let Some(intrinsic) = function[id].intrinsic() else {
            let value = self.named_intrinsic(&name["@llvm.".len()..], arguments, shape);
            return value.filter(|value| has_shape(value, shape)).ok_or_else(refuse);
        };
        let flag = function.arguments(id).get(1).and_then(|&flag| function.int(flag));
        if let Some((op, flags)) = of_intrinsic(intrinsic, flag) {
            let operands = &arguments[..operand_count(op, arguments.len())];
            return self.lanewise(op, flags, operands, shape);
        }
        if let Some((op, sign)) = checked_operator(intrinsic) {
            let (results, bits) = shape.split_at(shape.len() / 2);
            let mut value = self.lanewise(Op::Binary(op), Flags::NONE, arguments, results)?;
            value.extend(self.lanewise(Op::Overflows(op, sign), Flags::NONE, arguments, bits)?);
            return Ok(value);
        }
        match intrinsic {
            Intrinsic::Expect => Ok(arguments[0].clone()),
            Intrinsic::PtrMask if arguments[1][0].bits.width() == shape[0].width => {
                let lane = |(pointer, mask): (&Scalar, &Scalar)| {
                    self.world.needs_address(pointer)?;
                    Ok(pointer.with_bits(terms::binary(BinOp::And, &pointer.bits, &mask.bits)))
                };
                arguments[0].iter().zip(&arguments[1]).map(lane).collect()
            }
            Intrinsic::Assume => self.assume(id, &arguments[0]).map(|()| Vec::new()),
            _ => Err(refuse()),
        }
    }

    /// One of those that the reader does not know.
    fn named_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Value],
        shape: &[ScalarType],
    ) -> Option<Value> {
        if arguments.iter().flatten().any(|it| it.provenance.is_some()) {
            return None;
        }
        let words: Vec<&str> = name.split('.').collect();
        match (&words[..], arguments) {
            (["donothing"], []) => Some(Vec::new()),
            (["x86", ..], _) => x86::compute(&words[1..], arguments, shape),
            (["vector", "reverse", ..], [lanes]) => Some(lanes.iter().rev().cloned().collect()),
            ([kind @ ("smul" | "umul"), "fix", rest @ ..], [a, b, scale])
                if has_shape(a, shape) =>
            {
                let sign = if *kind == "smul" { Sign::Signed } else { Sign::Unsigned };
                let scale = terms::as_number(&scale.first().filter(|_| has_shape(b, shape))?.bits)?;
                let saturates = rest.first() == Some(&"sat");
                let lane = |(a, b): (&Scalar, &Scalar)| {
                    self.fixed_point_product([&a.bits, &b.bits], sign, scale, saturates)
                };
                a.iter().zip(b).map(lane).collect()
            }
            (_, [lanes]) if lanes.iter().all(|lane| [lane.ty()] == shape) => {
                let (op, width) = (reduction(name)?, shape.first()?.width);
                let combine = |a: Scalar, b: Scalar| {
                    terms::apply(op, Flags::NONE, width, &[&a.bits, &b.bits]).into()
                };
                Some(vec![lanes.iter().cloned().reduce(combine)?])
            }
            _ => None,
        }
    }

    /// An inexact product may be rounded either way.
    fn fixed_point_product(
        &mut self,
        factors: [&Term; 2],
        sign: Sign,
        scale: u64,
        saturates: bool,
    ) -> Option<Scalar> {
        let width = factors[0].width();
        (2 * width <= MAX_WIDTH && scale <= width.into()).then_some(())?;
        let [a, b] = factors.map(|factor| terms::resize(factor, sign, 2 * width));
        let (product, scale) =
            (terms::binary(BinOp::Mul, &a, &b), Term::int(2 * width, scale.into()));
        let down = terms::binary(BinOp::right_shift(sign), &product, &scale);
        let is_inexact = terms::test(Pred::Ne, &terms::binary(BinOp::Shl, &down, &scale), &product);
        let may_rise = self.world.reads_loosely(Dispute::RoundsEitherWay);
        let step = terms::all([is_inexact, may_rise, self.unspecified(1)]);
        let rounded =
            terms::binary(BinOp::Add, &down, &terms::resize(&step, Sign::Unsigned, 2 * width));
        if saturates {
            return Some(terms::saturate(&rounded, sign, sign, width).into());
        }
        let result = terms::apply(Op::Trunc, Flags::no_wrap(sign), width, &[&rounded]);
        let must_fit = self.world.reads_loosely(Dispute::OverflowIsUndefined);
        let must_fit = terms::and(&must_fit, &terms::is_value(&rounded));
        self.require(terms::implies(&must_fit, &terms::is_value(&result)), "overflows a product");
        Some(result.into())
    }

    /// A number that the implementation chooses, once for all its uses.
    pub(super) fn unspecified(&mut self, width: u32) -> Term {
        let (poison, after) = (Term::poison(width).into(), self.world.last_event());
        self.world.choices().freeze(self.role, &[poison], &after).remove(0).bits
    }

    fn assume(&mut self, id: ValueId, condition: &[Scalar]) -> Modelled<()> {
        let function = self.side.view.function;
        let condition = self.well_defined(condition, "assumes poison or `undef`");
        self.require(terms::holds(&condition[0].bits), "assumes what is false");
        for bundle in function[id].call().into_iter().flat_map(|call| &call.bundles) {
            if !matches!(&*bundle.tag, "ignore" | "cold") {
                let operands = self.operands(&function.operands(id)[bundle.operands.range()])?;
                self.assume_bundle(&bundle.tag, &operands)?;
            }
        }
        Ok(())
    }

    fn assume_bundle(&mut self, tag: &str, operands: &[Value]) -> Modelled<()> {
        let refuse = || unmodelled(format_args!("this operand bundle `{tag}`"));
        let (subject, numbers) = operands.split_first().ok_or_else(refuse)?;
        if tag == "noundef" && numbers.is_empty() {
            self.well_defined(subject, "assumes that poison or `undef` is `noundef`");
            return Ok(());
        }
        let [pointer @ Scalar { provenance: Some(_), .. }] = &subject[..] else {
            return Err(refuse());
        };
        let number = |operand: &Value| match &operand[..] {
            [it] if it.bits.width() <= pointer.bits.width() => Some(it.bits.clone()),
            _ => None,
        };
        let numbers: Vec<Term> =
            numbers.iter().map(number).collect::<Option<_>>().ok_or_else(refuse)?;
        let wide = |number, sign| terms::resize(number, sign, pointer.bits.width());
        let condition = match (tag, &numbers[..]) {
            ("nonnull", []) => terms::test_number(Pred::Ne, &pointer.bits, 0),
            ("align", [align, offsets @ ..]) if offsets.len() <= 1 => {
                self.world.needs_address(pointer)?;
                let less = |address: Term, it| {
                    terms::binary(BinOp::Sub, &address, &wide(it, Sign::Signed))
                };
                let (address, align) =
                    (offsets.iter().fold(pointer.bits.clone(), less), wide(align, Sign::Unsigned));
                let mask = terms::binary(BinOp::Sub, &align, &Term::int(align.width(), 1));
                let misses_mask =
                    |it| terms::test_number(Pred::Eq, &terms::binary(BinOp::And, it, &mask), 0);
                // Only zero has an alignment that is no power of two.
                let is_zero = terms::test_number(Pred::Eq, &address, 0);
                terms::choose(&misses_mask(&align), &misses_mask(&address), &is_zero)
            }
            ("dereferenceable", [size]) if terms::as_number(size).is_some() => {
                self.accessible(subject, size);
                return Ok(());
            }
            _ => return Err(refuse()),
        };
        self.require(condition, "assumes what is false");
        Ok(())
    }
}
