//! The first and the last index of an access in the user's names, where no numbers bound them, and the
//! conditions on those under which it is in bounds.
//!
//! An end that is a formula is computed without the wrapping of `index`, and one that is a number
//! with it. So the ends alone prove nothing, and `requirements` checks what it takes from them.

mod masks;
mod names;
mod pointers;
mod requirements;

pub use pointers::Offsets;
pub use requirements::Requirements;

use super::{Footprint, Formulas, Source};
use crate::formula::{Effort, Interval, Node, Op};
use crate::mlir::dialect::{Extent, Semantics};
use crate::mlir::syntax::At;
use crate::prove::Cap;
use masks::Coverage;

const TERMS: Cap = Cap::new(32, "ids, iterations and lanes in one end of an access");
/// A greater number is the limit of a type or of the hardware, and tells a reader nothing.
const READABLE: Interval = Interval { low: -(1 << 30), high: 1 << 30 };

type Ends = [Node; 2];

impl Formulas<'_> {
    /// The first and the last index in one dimension, with `?` for one that is not known. `None` if
    /// the access touches no element.
    pub fn show_ends(&mut self, footprint: &Footprint, dimension: usize) -> Option<[String; 2]> {
        let numbers = self.numeric_ends(footprint, dimension)?;
        let ends = numbers.contains(&None).then(|| {
            self.overall_ends(footprint, dimension).or_else(|| {
                let own = self.own_footprint(footprint.id)?;
                self.own_ends(&own, dimension)
            })
        });
        let shown = ends.flatten().and_then(|ends| self.show_both(ends));
        Some(shown.unwrap_or(numbers.map(|end| end.map_or("?".into(), |it| it.to_string()))))
    }

    fn show_both(&self, [first, last]: Ends) -> Option<[String; 2]> {
        Some([self.show(first)?, self.show(last)?])
    }

    fn numeric_ends(
        &mut self,
        footprint: &Footprint,
        dimension: usize,
    ) -> Option<[Option<i64>; 2]> {
        let (id, axis) = (footprint.id, &footprint.axes[dimension]);
        let range = self.range(id, axis.index, &footprint.active, Effort::Full)?;
        let is_huge = axis.size.and_then(|it| self.graph.as_constant(it)) > Some(READABLE.high);
        Some(if is_huge { range.as_index() } else { range.as_readable() }.ends())
    }

    /// Over all threads, iterations and lanes.
    fn overall_ends(&mut self, footprint: &Footprint, dimension: usize) -> Option<Ends> {
        let (id, index) = (footprint.id, footprint.axes[dimension].index);
        let numbers = self.numeric_ends(footprint, dimension)?;
        let mask = self.mask_parts(footprint);
        // A number would be the last index under the longest mask that unknown values allow.
        let is_mask_counted = self.graph.variables_of(mask).iter().all(|&it| self.is_swept(it));
        let numbers = [numbers[0], numbers[1].filter(|_| is_mask_counted)];
        // A branch would cut off some of what the loops reach, and so may a mask.
        let is_wanted = numbers.contains(&None)
            && self.guards_on(id, &[index]).iter().all(|it| it.iteration.is_some())
            && self.coverage(footprint) == Coverage::Whole;
        let [first, last] = [0, 1].map(|end| {
            let formula = is_wanted.then(|| self.end(footprint, dimension, end == 1)).flatten();
            formula.or_else(|| Some(self.graph.constant(numbers[end]?.into())))
        });
        Some([first?, last?])
    }

    /// In one run, for what `own_footprint` gives.
    fn own_ends(&mut self, own: &Footprint, dimension: usize) -> Option<Ends> {
        let [first, last] = [false, true].map(|is_last| self.end(own, dimension, is_last));
        Some([first?, last?])
    }

    fn end(&mut self, footprint: &Footprint, dimension: usize, is_last: bool) -> Option<Node> {
        let Semantics::Access(access) = self.body.semantics(footprint.id) else { return None };
        let mut index = footprint.axes[dimension].index;
        if let Extent::Slice { strides, .. } = &access.extent {
            let stride = self.operand(footprint.id, strides[dimension])?;
            (self.graph.range(stride).low >= 0).then_some(())?;
            let lane = self.graph.constant(is_last.into());
            index = self.graph.substitute(index, &[(footprint.lane[dimension], lane)]);
        }
        let exact = self.exact(index);
        let mut end = self.sweep(exact, is_last);
        if is_last {
            end = self.last_under_mask(footprint, dimension, end);
        }
        self.in_names(footprint.id, end?)
    }

    /// The least or the greatest value of a sum, over all ids, iterations and lanes.
    fn sweep(&mut self, mut index: Node, is_last: bool) -> Option<Node> {
        for _ in TERMS.take(0..) {
            // The bounds of a loop may depend on the loops around it, and on ids.
            let nesting = |term: &(Node, i128)| match self.source(term.0) {
                Some(Source::Iteration(at)) => at,
                _ => 0,
            };
            let swept = self.graph.linear(index).1.into_iter().filter(|it| self.has_swept(it.0));
            let Some((term, factor)) = swept.max_by_key(nesting) else { return Some(index) };
            let end = self.end_of_term(term, (factor > 0) == is_last)?;
            index = self.graph.sum(0, [(index, 1), (term, -factor), (end, factor)]);
        }
        None
    }

    fn end_of_term(&mut self, term: Node, is_greatest: bool) -> Option<Node> {
        if let Some(Source::Iteration(at)) = self.source(term).filter(|_| is_greatest)
            && let Some(last) = self.final_iteration(at)
        {
            return Some(last);
        }
        let (range, variables) = (self.graph.range(term), self.graph.variables(term));
        let end = if is_greatest { range.high } else { range.low };
        (variables.iter().all(|&it| self.is_swept(it)) && Interval::only(end).is_within(READABLE))
            .then(|| self.graph.constant(end))
    }

    fn final_iteration(&mut self, variable: At) -> Option<Node> {
        let counted = self.counted(self.tree.op_at(variable)?)?;
        let counting = counted.counters.iter().find(|it| it.variable == variable)?;
        let distance = self.graph.sum(-1, [(counting.end, 1), (counting.first, -1)]);
        Some(match self.graph.as_constant(counting.step) {
            Some(1) => distance,
            _ => self.graph.apply(Op::FloorDiv, &[distance, counting.step]),
        })
    }

    /// The sum that an `index` is before it wraps.
    pub(super) fn exact(&mut self, node: Node) -> Node {
        self.exact_in(node, |_, _| true)
    }

    /// Like `exact`, in the terms that `is_opened` chooses.
    fn exact_in(&mut self, node: Node, is_opened: fn(&Self, Node) -> bool) -> Node {
        let (constant, mut terms) = self.graph.linear(node);
        for (term, _) in &mut terms {
            let is_kept = match *self.graph.op(*term) {
                Op::Wrap(bits) => bits != self.index_bits(),
                Op::Fits(_) | Op::Within(_) => false,
                _ => true,
            };
            if !is_kept && is_opened(self, *term) {
                *term = self.exact_in(self.graph.operands(*term)[0], is_opened);
            }
        }
        self.graph.sum(constant, terms)
    }

    fn has_swept(&self, node: Node) -> bool {
        self.graph.variables(node).iter().any(|&it| self.is_swept(it))
    }
}
