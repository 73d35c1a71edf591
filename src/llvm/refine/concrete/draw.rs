//! Draws the numbers and pointers that come from outside.

use super::Concrete;
use super::objects::{Kind, SPACING};
use crate::llvm::ir::ValueId;
use crate::llvm::refine::Role;
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::prove::bits::{Int, Sign, Term};

/// The leanings of one run. Real functions get far only in mild surroundings, and many slips show only
/// in harsh ones. Each chance is one in so many.
#[derive(Clone, Copy)]
pub struct Temper {
    null: u32,
    alias: u32,
    small_object: u32,
    wild_number: u32,
    /// That a callee does more than return.
    pub meddling: u32,
    /// That memory or a callee gives poison.
    poison: u32,
    /// Whether they do so where a hint asks for it.
    heeds_poison: bool,
}

impl Temper {
    pub fn new(random: &mut fastrand::Rng) -> Self {
        let mut chance = |often| if random.u8(..3) == 0 { often } else { 1000 };
        Self {
            null: chance(4).min(24),
            alias: chance(1),
            small_object: chance(2),
            wild_number: chance(2).min(12),
            meddling: chance(2),
            poison: chance(8),
            heeds_poison: random.u8(..4) == 0,
        }
    }
}

impl Concrete<'_> {
    pub(super) fn happens(&mut self, one_in: u32) -> bool {
        self.random.u32(..one_in) == 0
    }

    fn draw_number(&mut self, width: u32) -> Int {
        let is_wild = self.happens(self.temper.wild_number);
        let random = &mut self.random;
        let near = match (random.u8(..6), random.choice(&self.setting.constants)) {
            (0..3, _) if is_wild => Int::least(width, Sign::Signed),
            _ if is_wild => Int::from_i128(width, random.i128(..)),
            (0 | 1, Some(constant)) => constant.resize(Sign::Signed, width),
            (2 | 3, _) => Int::from_i128(width, random.i128(0..32)),
            _ => Int::zero(width),
        };
        near.offset([0, 0, 0, 1, 1, -1][random.usize(..6)])
    }

    /// A pointer that is not null. With `is_exclusive`, no other points into its object.
    pub fn draw_pointer(&mut self, width: u32, is_exclusive: bool) -> Scalar {
        let mut shared: Vec<usize> =
            (0..self.objects.len()).filter(|&it| self.objects[it].kind == Kind::Outside).collect();
        if is_exclusive || !self.happens(self.temper.alias) || self.happens(4) {
            shared.clear();
        }
        let is_small = self.happens(self.temper.small_object);
        let index = self.random.choice(shared).or_else(|| {
            let size =
                if is_small { [64, 16, 8, 4, 1][self.random.usize(..5)] } else { SPACING / 2 };
            let is_constant = is_small && self.happens(4);
            let kind = if is_exclusive { Kind::Exclusive } else { Kind::Outside };
            self.add_object(kind, size, width, is_constant).ok()
        });
        let Some(index) = index else { return ScalarType { width, is_pointer: true }.zero() };
        let size = self.objects[index].size;
        let offsets = if is_small { [0, 1, size / 2, size] } else { [0, 0, 0, size / 2] };
        self.pointer_to(index, width).after(offsets[self.random.usize(..4)])
    }

    pub fn draw(&mut self, ty: ScalarType) -> Scalar {
        if !ty.is_pointer {
            Term::constant(self.draw_number(ty.width)).into()
        } else if self.happens(self.temper.null) {
            self.pointer_from(&Term::int(ty.width, 0))
        } else {
            self.draw_pointer(ty.width, false)
        }
    }

    /// A scalar like `hint`. Of a pointer, only whether it is null is taken over.
    pub fn draw_like(&mut self, ty: ScalarType, hint: Int) -> Scalar {
        match (ty.is_pointer, hint.is_zero()) {
            (false, _) => Term::constant(hint).into(),
            (true, true) => self.pointer_from(&Term::int(ty.width, 0)),
            (true, false) => self.draw_pointer(ty.width, false),
        }
    }

    /// What a load or a call gives. A hint serves once, so that a loop does not go on for ever.
    pub(super) fn draw_result(&mut self, at: ValueId, shape: &[ScalarType]) -> Value {
        let hints = if self.role == Role::Source { self.hints.remove(&at) } else { None };
        let hints = hints.filter(|hints| hints.len() == shape.len());
        let lane = |(index, &ty): (usize, &ScalarType)| match hints.as_ref().map(|it| it[index]) {
            Some(Some(hint)) if hint.width() == ty.width => self.draw_like(ty, hint),
            Some(None) if self.temper.heeds_poison => ty.poison(),
            _ if self.happens(self.temper.poison) => ty.poison(),
            _ => self.draw(ty),
        };
        shape.iter().enumerate().map(lane).collect()
    }
}
