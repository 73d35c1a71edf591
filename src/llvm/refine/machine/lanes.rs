//! Operators on integers, vectors and aggregates.

use super::Machine;
use crate::llvm::ir::{ConstantKind, Detail, Opcode, Type, ValueId};
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::world::World;
use crate::llvm::refine::{Modelled, terms, unmodelled};
use crate::prove::bits::{BinOp, Flags, Int, MAX_WIDTH, Op, Pred, Sign, Term};

impl<W: World> Machine<'_, W> {
    pub fn lanewise(
        &mut self,
        op: Op,
        flags: Flags,
        operands: &[Value],
        shape: &[ScalarType],
    ) -> Modelled<Value> {
        let mut result = Vec::new();
        for (lane, ty) in shape.iter().enumerate() {
            let args: Vec<&Term> = operands.iter().map(|operand| &operand[lane].bits).collect();
            if let Op::Binary(op) = op
                && op.is_division()
            {
                self.require(terms::test_number(Pred::Ne, args[1], 0), "divides by zero or poison");
                if op.sign() == Sign::Signed {
                    let least = Term::constant(Int::least(ty.width, Sign::Signed));
                    let keeps_sign = terms::test_number(Pred::Ne, args[1], -1);
                    let fits = terms::or(&keeps_sign, &terms::test(Pred::Ne, args[0], &least));
                    self.require(fits, "overflows in a signed division");
                }
            }
            if let Op::Compare(pred) = op
                && operands[0][lane].provenance.is_some()
            {
                self.world.compare_addresses(pred, &operands[0][lane], &operands[1][lane])?;
            }
            let bits = as_exact_shift(op, flags, &args)
                .unwrap_or_else(|| terms::apply(op, flags, ty.width, &args));
            result.push(if ty.is_pointer {
                let (yes, no) = (&operands[1][lane], &operands[2][lane]);
                Scalar::choose(&terms::holds(args[0]), yes, no).with_bits(bits)
            } else {
                bits.into()
            });
        }
        Ok(result)
    }

    pub fn bitcast(&self, value: &[Scalar], shape: &[ScalarType]) -> Modelled<Value> {
        if value.len() == shape.len() {
            return Ok(value.into());
        }
        let layout = self.side.view.module.layout().ok_or("the data layout is not known")?;
        let (from, to) = (value[0].bits.width(), shape[0].width);
        if shape[0].is_pointer || from.max(to) > MAX_WIDTH {
            return Err(unmodelled("this `bitcast`"));
        }
        let mut lanes: Vec<&Term> = value.iter().map(|lane| &lane.bits).collect();
        if layout.is_big_endian {
            lanes.reverse();
        }
        // A lane is poison only if it overlaps one that is.
        let gather = |index: u32| {
            let (start, end) = (index * to, (index + 1) * to);
            let part = |lane: u32| {
                let (low, high) = (start.max(lane * from), end.min((lane + 1) * from));
                terms::slice(lanes[lane as usize], low - lane * from, high - low)
            };
            terms::concatenate(&(start / from..end.div_ceil(from)).map(part).collect::<Vec<_>>())
        };
        let mut result: Value = (0..shape.len() as u32).map(|index| gather(index).into()).collect();
        if layout.is_big_endian {
            result.reverse();
        }
        Ok(result)
    }

    pub fn shuffle(
        &mut self,
        mask: ValueId,
        operands: &[Value],
        shape: &[ScalarType],
    ) -> Modelled<Value> {
        let (lanes, mask) = (operands[..2].concat(), self.side.view.function.constant(mask));
        let pick = |(index, ty): (usize, &ScalarType)| match mask?.lane(index as u32)?.kind {
            ConstantKind::Int(lane) => lanes.get(usize::try_from(lane).ok()?).cloned(),
            ConstantKind::Undef | ConstantKind::Poison => Some(ty.poison()),
            _ => None,
        };
        let picked: Option<Value> = shape.iter().enumerate().map(pick).collect();
        let mut picked = picked.ok_or_else(|| unmodelled("this mask of a `shufflevector`"))?;
        // A lane that is copied again is another use of it, and may see another `undef`.
        for index in (0..picked.len()).rev() {
            if picked[..index].contains(&picked[index]) {
                picked[index] =
                    self.world.choices().resample(self.role, &picked[index..=index]).remove(0);
            }
        }
        Ok(picked)
    }

    /// `extractvalue` and `insertvalue`.
    pub fn member(&mut self, id: ValueId) -> Modelled<Value> {
        let (function, module) = (self.side.view.function, &self.side.view.module);
        let refuse = || unmodelled("this member of an aggregate");
        let Detail::Indices(indices) = &function[id].detail else { return Err(refuse()) };
        let (mut operands, mut start) = (self.operands(function.operands(id))?, 0);
        let mut ty = function.ty(function.operands(id)[0]);
        for index in indices.iter().map(|&index| index as usize) {
            match module.resolve(ty) {
                Some(Type::Struct(record)) if index < record.fields.len() => {
                    for field in &record.fields[..index] {
                        start += self.shape(field)?.len();
                    }
                    ty = &record.fields[index];
                }
                Some(Type::Array(array)) if (index as u64) < array.length => {
                    ty = &array.element;
                    start += index * self.shape(ty)?.len();
                }
                _ => return Err(refuse()),
            }
        }
        let shape = self.shape(ty)?;
        let place = start..start + shape.len();
        if function[id].opcode == Opcode::ExtractValue {
            let fits = [ty, &Type::Unknown].contains(&function.ty(id));
            return fits.then(|| operands[0][place].to_vec()).ok_or_else(refuse);
        }
        let member = operands.pop().filter(|it| it.iter().map(Scalar::ty).eq(shape));
        operands[0][place].clone_from_slice(&member.ok_or_else(refuse)?);
        Ok(operands.swap_remove(0))
    }
}

/// An `sdiv exact` by a power of two, which each difference of C pointers has, as the shift that it is.
fn as_exact_shift(op: Op, flags: Flags, args: &[&Term]) -> Option<Term> {
    (op == Op::Binary(BinOp::SDiv) && flags == Flags::EXACT).then_some(())?;
    let divisor = args[1].as_constant().filter(|it| it.is_power_of_two() && !it.is_negative())?;
    let amount = Term::int(divisor.width(), divisor.trailing_zeros().into());
    Some(terms::flagged(BinOp::AShr, flags, args[0], &amount))
}

/// Compares an index with a number that may not fit its type.
fn test_index(pred: Pred, index: &Term, number: usize) -> Term {
    let wide = terms::resize(index, Sign::Unsigned, index.width().max(16));
    terms::test_number(pred, &wide, number as i128)
}

pub fn extract(vector: &[Scalar], index: &Term) -> Scalar {
    vector.iter().enumerate().fold(vector[0].ty().poison(), |rest, (number, lane)| {
        Scalar::choose(&test_index(Pred::Eq, index, number), lane, &rest)
    })
}

pub fn insert(vector: &[Scalar], new: &Scalar, index: &Term) -> Value {
    let is_inside = test_index(Pred::Ult, index, vector.len());
    let lane = |(number, old)| {
        let lane = Scalar::choose(&test_index(Pred::Eq, index, number), new, old);
        lane.with_bits(terms::poison_unless(&lane.bits, &is_inside))
    };
    vector.iter().enumerate().map(lane).collect()
}
