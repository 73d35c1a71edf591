//! Ranges and known bits.

use super::{Int, Sign};

/// What is known of a number: an unsigned range, a signed range and single bits. It is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The least and the greatest value, by `Sign`.
    ranges: [(Int, Int); 2],
    zeros: Int,
    ones: Int,
}

impl Bounds {
    pub fn full(width: u32) -> Self {
        let ranges = Sign::BOTH.map(|sign| (Int::least(width, sign), Int::greatest(width, sign)));
        Self { ranges, zeros: Int::zero(width), ones: Int::zero(width) }
    }

    pub fn min(&self, sign: Sign) -> Int {
        self.ranges[sign as usize].0
    }

    pub fn max(&self, sign: Sign) -> Int {
        self.ranges[sign as usize].1
    }

    /// The bits known to be 0.
    pub fn zeros(&self) -> Int {
        self.zeros
    }

    /// The bits known to be 1.
    pub fn ones(&self) -> Int {
        self.ones
    }

    pub fn as_constant(&self) -> Option<Int> {
        (self.ranges[0].0 == self.ranges[0].1).then_some(self.ranges[0].0)
    }
}
