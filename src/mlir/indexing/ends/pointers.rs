//! The offsets of a Triton access from its base pointer, in one run.

use crate::formula::Op;
use crate::mlir::indexing::{Footprint, Formulas};

pub struct Offsets {
    /// The first and the last one, or twice the formula of each lane.
    pub ends: [String; 2],
    /// The lane indices in that formula.
    pub lanes: Vec<String>,
    /// Whether they leave out a wrapping that is not ruled out.
    pub may_wrap: bool,
}

impl Formulas<'_> {
    /// `None` if numbers bound them, or if they have a part without a name.
    pub fn offsets(&mut self, footprint: &Footprint) -> Option<Offsets> {
        footprint.pointer?;
        self.numeric_ends(footprint, 0)?.contains(&None).then_some(())?;
        let named = self.in_names_by_lane(footprint.id, footprint.axes[0].index)?;
        let wrapping = self.graph.without(named, &|op| matches!(op, Op::Fits(_) | Op::Within(_)));
        let index = self.unwrapped(named);
        let ends = self.sweep(index, false).zip(self.sweep(index, true));
        let ends = ends.map_or([index; 2], Into::into);
        let lanes = self.lane_names(footprint, &ends);
        Some(Offsets { ends: self.show_both(ends)?, lanes, may_wrap: index != wrapping })
    }
}
