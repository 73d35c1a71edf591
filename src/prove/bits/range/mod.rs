//! Ranges and known bits, carried from operands to results and back.
//!
//! # Model
//!
//! [`Bounds`] is a set of words: an interval in each sign half, and bits that are known to be 0 or 1.
//! `Ranges` has one for each node, which holds the node's value on every input that meets the goal.
//!
//! # Why it is sound
//!
//! At first only the goal and the constants are bounded. `forward` gives a superset of an operator's
//! results, and `backward` a superset of the operands that can give a result. Each step intersects a
//! node's bounds with such a set, so it never removes a value that occurs, and stopping early is safe.
//! If some node is left with no value, no input meets the goal.

mod backward;
mod forward;
mod propagate;
#[cfg(test)]
mod tests;
mod transfer;

pub(super) use propagate::Ranges;

use super::{Int, Sign};

/// The numbers from the first to the second, in unsigned order.
type Interval = (Int, Int);

/// What is known of a number: an unsigned range, a signed range and single bits. It is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The values without and with the sign bit. Within a half both orders agree. Its ends have the
    /// known bits.
    halves: [Option<Interval>; 2],
    zeros: Int,
    ones: Int,
}

impl Bounds {
    pub fn full(width: u32) -> Self {
        let (zero, least) = (Int::zero(width), Int::least(width, Sign::Signed));
        Self { halves: [Some((zero, !least)), Some((least, !zero))], zeros: zero, ones: zero }
    }

    pub fn constant(value: Int) -> Self {
        let mut halves = [None; 2];
        halves[usize::from(value.is_negative())] = Some((value, value));
        Self { halves, zeros: !value, ones: value }
    }

    pub fn width(&self) -> u32 {
        self.zeros.width()
    }

    pub fn min(&self, sign: Sign) -> Int {
        let lower = sign as usize;
        self.halves[lower].or(self.halves[1 - lower]).expect("bounds are not empty").0
    }

    pub fn max(&self, sign: Sign) -> Int {
        let lower = sign as usize;
        self.halves[1 - lower].or(self.halves[lower]).expect("bounds are not empty").1
    }

    /// The bits known to be 0.
    pub fn zeros(&self) -> Int {
        self.zeros
    }

    /// The bits known to be 1.
    pub fn ones(&self) -> Int {
        self.ones
    }

    pub(super) fn unknown_bits(&self) -> Int {
        !(self.zeros | self.ones)
    }

    pub fn as_constant(&self) -> Option<Int> {
        self.unknown_bits().is_zero().then_some(self.ones)
    }

    pub fn contains(&self, value: Int) -> bool {
        (value & self.zeros | !value & self.ones).is_zero()
            && self.pieces().any(|(low, high)| low <= value && value <= high)
    }

    fn pieces(&self) -> impl Iterator<Item = Interval> {
        self.halves.into_iter().flatten()
    }

    /// How many of the lowest bits are known.
    fn known_low_bits(&self) -> u32 {
        self.unknown_bits().trailing_zeros()
    }

    fn draft(&self) -> Draft {
        Draft { halves: self.halves, zeros: self.zeros, ones: self.ones }
    }

    /// What both this and `other` allow, if anything.
    fn within(&self, other: &Draft) -> Option<Self> {
        let mut both = self.draft().with_bits(other.zeros, other.ones);
        for (mine, theirs) in both.halves.iter_mut().zip(other.halves) {
            *mine = mine.zip(theirs).map(|(a, b)| (a.0.max(b.0), a.1.min(b.1)));
        }
        if both == self.draft() { Some(*self) } else { both.tighten() }
    }
}

/// Bounds in the making: they may be empty, and ranges and bits have not learnt from each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Draft {
    halves: [Option<Interval>; 2],
    zeros: Int,
    ones: Int,
}

impl Draft {
    fn empty(width: u32) -> Self {
        Self { halves: [None; 2], zeros: Int::zero(width), ones: Int::zero(width) }
    }

    fn full(width: u32) -> Self {
        Bounds::full(width).draft()
    }

    fn constant(value: Int) -> Self {
        Bounds::constant(value).draft()
    }

    /// From `low` upwards to `high`, around the top if need be.
    fn wrapped(low: Int, high: Int) -> Self {
        let mut draft = Self::empty(low.width());
        draft.include((low, high));
        draft
    }

    fn bits(zeros: Int, ones: Int) -> Self {
        Self::full(zeros.width()).with_bits(zeros, ones)
    }

    fn with_bits(self, zeros: Int, ones: Int) -> Self {
        Self { zeros: self.zeros | zeros, ones: self.ones | ones, ..self }
    }

    /// Widens the ranges by a wrapped one.
    fn include(&mut self, (low, high): Interval) {
        let width = low.width();
        if high < low {
            self.include((low, Int::all_ones(width)));
            self.include((Int::zero(width), high));
        } else if low.is_negative() != high.is_negative() {
            self.include((low, Int::greatest(width, Sign::Signed)));
            self.include((Int::least(width, Sign::Signed), high));
        } else {
            let half = &mut self.halves[usize::from(low.is_negative())];
            *half = Some(half.map_or((low, high), |old| (old.0.min(low), old.1.max(high))));
        }
    }

    fn either(a: &Bounds, b: &Bounds) -> Self {
        let mut draft = Self { halves: a.halves, zeros: a.zeros & b.zeros, ones: a.ones & b.ones };
        b.pieces().for_each(|piece| draft.include(piece));
        draft
    }

    fn tighten(self) -> Option<Bounds> {
        let Self { zeros, ones, .. } = self;
        if !(zeros & ones).is_zero() {
            return None;
        }
        let halves = self.halves.map(|half| {
            let (low, high) = half?;
            let (low, high) =
                (next_with_bits(low, zeros, ones)?, !next_with_bits(!high, ones, zeros)?);
            (low <= high).then_some((low, high))
        });
        // The numbers of an interval share the leading bits that its ends share.
        let width = zeros.width();
        let prefixes = halves.into_iter().flatten().map(|(low, high)| {
            let shared = !Int::low_mask(width, width - (low ^ high).leading_zeros());
            (shared & !low, shared & low)
        });
        let prefix = prefixes.reduce(|a, b| (a.0 & b.0, a.1 & b.1))?;
        Some(Bounds { halves, zeros: zeros | prefix.0, ones: ones | prefix.1 })
    }
}

/// The least number from `start` on that has these zeros and ones.
fn next_with_bits(start: Int, zeros: Int, ones: Int) -> Option<Int> {
    let width = start.width();
    let wrong = start & zeros | !start & ones;
    if wrong.is_zero() {
        return Some(start);
    }
    // Raise the lowest bit that may rise, from the highest wrong one up; below it take the least.
    let from = width - 1 - wrong.leading_zeros();
    let raised = (!start & !zeros & !Int::low_mask(width, from)).trailing_zeros();
    let below = Int::low_mask(width, raised);
    (raised < width).then(|| start & !below | Int::power_of_two(width, raised) | ones & below)
}
