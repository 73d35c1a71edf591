//! The conditions that keep an access in bounds, where it has no verdict.
//!
//! # Why it is sound
//!
//! The ends of an access only propose conditions. Those count once it is proved that no lane which
//! meets them escapes on either side. One index serves for both sides: the real one, or the exact
//! one. They differ by a multiple of the type's period, so an exact index within the size is the one
//! that the machine computes. The last resort, a condition for each lane, bounds that index itself.

use super::Ends;
use super::masks::Coverage;
use crate::formula::{Effort, Interval, Node, Op};
use crate::mlir::dialect::{Extent, Semantics};
use crate::mlir::indexing::{Axis, Footprint, Formulas, Source};

pub struct Requirements {
    /// Such as `%n <= dim(%A, 0)`. Together they keep the access in bounds.
    pub conditions: Vec<String>,
    /// Whether they need to hold only where the mask keeps a lane.
    pub are_for_kept_lanes: bool,
    /// The lane indices that they name.
    pub lanes: Vec<String>,
}

impl Formulas<'_> {
    pub fn requirements(&mut self, footprint: &Footprint) -> Option<Requirements> {
        let (mut all, mut are_for_kept_lanes) = (Vec::new(), false);
        for (dimension, axis) in footprint.axes.iter().enumerate() {
            if !self.stays_inside(footprint.id, axis, &footprint.active) {
                let (conditions, coverage) = self.requirements_in(footprint, dimension)?;
                are_for_kept_lanes |= coverage != Coverage::Whole && !conditions.is_empty();
                all.extend(conditions);
            }
        }
        let conditions = all.iter().map(|&it| self.show_condition(it)).collect::<Option<_>>()?;
        Some(Requirements {
            conditions,
            are_for_kept_lanes,
            lanes: self.lane_names(footprint, &all),
        })
    }

    fn requirements_in(
        &mut self,
        footprint: &Footprint,
        dimension: usize,
    ) -> Option<(Vec<Node>, Coverage)> {
        let (id, axis) = (footprint.id, &footprint.axes[dimension]);
        let Semantics::Access(access) = self.body.semantics(id) else { return None };
        let dim = self.label(Source::Size(self.tree.value(access.base), dimension), Interval::ALL);
        let is_steady = !self.has_swept(axis.size?);
        let size = self.in_names(id, axis.size?).filter(|_| is_steady).unwrap_or(dim);
        if let Some(ends) = self.overall_ends(footprint, dimension).filter(|_| is_steady) {
            let exact = Axis { index: self.exact(axis.index), ..*axis };
            let may_escape = self.may_escape(footprint, &exact)?;
            if let Some(all) = self.conditions(ends, size, may_escape) {
                let real = self.without_names(&all, (dim, axis.size?))?;
                let suffices = |axis: &Axis| {
                    let sides = self.may_escape(footprint, axis);
                    sides.is_some_and(|sides| self.excludes(footprint, axis, sides, &real))
                };
                if [&exact, axis].into_iter().any(suffices) {
                    return Some((all, Coverage::Whole));
                }
            }
        }
        let own = self.own_footprint(id)?;
        let (coverage, index) = (self.coverage(&own), own.axes[dimension].index);
        // A name stands for what is left after wrapping. Where lanes wrap later, both ends count.
        let exact = self.exact(index);
        let is_exact =
            exact == self.exact_in(index, |this, it| !matches!(this.graph.op(it), Op::Wrap(_)));
        let may_escape = if is_exact { self.may_escape(footprint, axis)? } else { [true; 2] };
        let ends = self.own_ends(&own, dimension).filter(|_| coverage != Coverage::Partial);
        let named = Axis { index: exact, size: Some(size), ..*axis };
        if let Some(all) = ends.and_then(|ends| self.conditions(ends, size, may_escape))
            && self.excludes(&own, &named, may_escape, &all)
        {
            return Some((all, coverage));
        }
        if matches!(access.extent, Extent::Compressed(_)) {
            // Its elements are packed, so the number of a kept lane is not its place in memory.
            let [first, last] = [false, true]
                .map(|is_last| self.sweep(exact, is_last).and_then(|it| self.in_names(id, it)));
            let all = self.conditions([first?, last?], size, may_escape)?;
            return Some((all, Coverage::UnlessEmpty));
        }
        let lane = self.mask_of(id).and_then(|_| self.in_names_by_lane(id, exact))?;
        Some((self.conditions([lane; 2], size, may_escape)?, Coverage::Partial))
    }

    /// Whether an index may be past the end, and whether it may be before the start.
    fn may_escape(&mut self, footprint: &Footprint, axis: &Axis) -> Option<[bool; 2]> {
        let id = footprint.id;
        let is_negative = self.graph.apply(Op::IsNegative, &[axis.size?]);
        let is_size = self.graph.not(is_negative);
        Some(self.escapes(axis)?.map(|escape| {
            let conditions = [&[escape], &footprint.active[..]].concat();
            !match self.mask_of(id) {
                // The length of a tail is a difference, which a negative size could make wrap.
                Some(_) => self.rules_out_in_outline(id, &[&conditions[..], &[is_size]].concat()),
                None => self.rules_out(id, &conditions, Effort::Full),
            }
        }))
    }

    /// Whether it is proved that the conditions leave no escape on the sides that are still open.
    fn excludes(
        &mut self,
        footprint: &Footprint,
        axis: &Axis,
        may_escape: [bool; 2],
        conditions: &[Node],
    ) -> bool {
        self.escapes(axis).is_some_and(|escapes| {
            escapes.into_iter().zip(may_escape).filter(|it| it.1).all(|(escape, _)| {
                let all = [&[escape], conditions, &footprint.active].concat();
                self.rules_out_in_outline(footprint.id, &all)
            })
        })
    }

    /// `None` if one of them would tell a reader nothing.
    fn conditions(
        &mut self,
        [first, last]: Ends,
        size: Node,
        [may_pass, may_precede]: [bool; 2],
    ) -> Option<Vec<Node>> {
        let is_negative = self.graph.apply(Op::IsNegative, &[first]);
        let all =
            [(may_precede, self.graph.not(is_negative)), (may_pass, self.graph.less(last, size))];
        let is_telling =
            |it: &Node| self.graph.as_constant(*it).is_none() && self.show_condition(*it).is_some();
        all.into_iter()
            .filter(|it| it.0 && self.graph.as_constant(it.1) != Some(-1))
            .map(|it| Some(it.1).filter(is_telling))
            .collect()
    }
}
