//! The instructions that move values between lanes.

use super::{Lane, Lowering, Origin};
use crate::llvm::ir::{ConstantKind, Type, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Int, MAX_WIDTH, Pred, Sign, Term};

pub const LANES: Cap = Cap::new(64, "lanes that differ");

const CAST_LANES: Cap = Cap::new(4_096, "lanes in a `bitcast`");

/// The lanes among which a variable index may choose.
const CHOICES: Cap = Cap::new(16, "lanes among which an index chooses");

impl Lowering<'_, '_> {
    /// The lane's number. `None` for any lane, which is then noted as too vague.
    pub(super) fn position(&mut self, lane: Lane) -> Option<u32> {
        self.has_distinct_lanes |= lane == Lane::Any;
        if let Lane::At(position) = lane { Some(position) } else { None }
    }

    pub(super) fn extracted(&mut self, value: ValueId, width: u32) -> Option<Term> {
        let &[vector, index] = self.function.operands(value) else { return None };
        let shape = self.function.ty(vector).vector()?;
        match self.function.int(index) {
            Some(index) if index < u128::from(shape.lanes) => {
                self.term(vector, Lane::At(index as u32))
            }
            _ if shape.is_scalable => None,
            Some(_) => Some(Term::poison(width)),
            None if !CHOICES.admits(shape.lanes as usize) => None,
            None => {
                let index = self.lane_index(index)?;
                (0..shape.lanes).try_rfold(Term::poison(width), |rest, position| {
                    let lane = self.term(vector, Lane::At(position))?;
                    Some(is_number(&index, Pred::Eq, position).select(&lane, &rest))
                })
            }
        }
    }

    pub(super) fn inserted(&mut self, value: ValueId, lane: Lane) -> Option<Term> {
        let &[vector, element, index] = self.function.operands(value) else { return None };
        let shape = self.function.ty(vector).vector()?;
        let position = self.position(lane)?;
        match self.function.int(index) {
            Some(index) if index == u128::from(position) => self.term(element, Lane::Any),
            Some(index) if index < u128::from(shape.lanes) => self.term(vector, lane),
            _ if shape.is_scalable => None,
            _ => {
                let index = self.lane_index(index)?;
                let (new, old) = (self.term(element, Lane::Any)?, self.term(vector, lane)?);
                let chosen = is_number(&index, Pred::Eq, position).select(&new, &old);
                Some(chosen.poison_unless(&is_number(&index, Pred::Ult, shape.lanes)))
            }
        }
    }

    /// Wide enough to be compared with the number of any lane.
    fn lane_index(&mut self, index: ValueId) -> Option<Term> {
        let index = self.term(index, Lane::Any)?;
        Some(index.resize(Sign::Unsigned, index.width().max(32)))
    }

    pub(super) fn shuffled(&mut self, value: ValueId, lane: Lane, width: u32) -> Option<Term> {
        let &[first, second, mask] = self.function.operands(value) else { return None };
        let (mask, count) =
            (self.function.constant(mask)?, self.function.ty(first).vector()?.lanes);
        let pick = mask.splat().or_else(|| mask.lane(self.position(lane)?))?;
        match pick.kind {
            ConstantKind::Poison => Some(Term::poison(width)),
            ConstantKind::Undef => Some(self.variable(Origin::Undef, width, true)),
            ConstantKind::Int(pick) if pick < u128::from(count) => {
                self.term(first, Lane::At(pick as u32))
            }
            ConstantKind::Int(pick) if pick < 2 * u128::from(count) => {
                self.term(second, Lane::At(pick as u32 - count))
            }
            _ => None,
        }
    }

    /// A lane of the result is poison if any lane that it takes bits from is.
    pub(super) fn bitcast(&mut self, value: ValueId, lane: Lane, width: u32) -> Option<Term> {
        let source = self.function.operands(value)[0];
        let (from, to) = (self.function.ty(source), self.function.ty(value));
        let old = self.facts.width(from)?;
        if from.has_shape_of(to) {
            return self.term(source, lane);
        }
        let count = |ty: &Type| match ty.vector() {
            Some(vector) => (!vector.is_scalable && CAST_LANES.admits(vector.lanes as usize))
                .then_some(vector.lanes),
            None => Some(1),
        };
        let (sources, results) = (count(from)?, count(to)?);
        let is_big_endian = self.facts.view.module.layout()?.is_big_endian;
        let rank = |position, count| if is_big_endian { count - 1 - position } else { position };
        let position = if results == 1 { 0 } else { self.position(lane)? };
        let low = rank(position, results) * width;
        let ranks = low / old..=(low + width - 1) / old;
        let span = old * (ranks.end() - ranks.start() + 1);
        if span > MAX_WIDTH || !LANES.admits((span / old) as usize) || *ranks.end() >= sources {
            return None;
        }
        let shift = |term: Term, op, flags, by: u32| match by {
            0 => term,
            _ => term.binary(op, flags, &Term::constant(Int::new(span, by.into()))),
        };
        let mut whole: Option<Term> = None;
        for (index, part) in ranks.enumerate() {
            let part =
                self.term(source, Lane::At(rank(part, sources)))?.resize(Sign::Unsigned, span);
            let part = shift(part, BinOp::Shl, Flags::NUW, index as u32 * old);
            whole =
                Some(whole.map_or(part.clone(), |it| it.binary(BinOp::Or, Flags::DISJOINT, &part)));
        }
        Some(shift(whole?, BinOp::LShr, Flags::NONE, low % old).resize(Sign::Unsigned, width))
    }
}

fn is_number(index: &Term, pred: Pred, number: u32) -> Term {
    index.compare(pred, &Term::int(index.width(), number.into()))
}
