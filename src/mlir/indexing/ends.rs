//! The first and the last index of an access in the user's names, where no numbers bound them, and the
//! conditions on those under which it is in bounds.
//!
//! An end is computed without the wrapping of `index`. If both ends lie within a size, then so does
//! each exact index between them, which therefore has not wrapped.

use super::{Axis, Footprint, Formulas, Memo, Source};
use crate::formula::{Bits, Effort, Interval, Node, Op};
use crate::mlir::dialect::{Extent, Semantics, Type, Width};
use crate::mlir::syntax::{At, OpId, Origin, Value};
use crate::prove::Cap;

const TERMS: Cap = Cap::new(32, "ids, iterations and lanes in one end of an access");
/// A greater number is the limit of a type or of the hardware, and tells a reader nothing.
const READABLE: Interval = Interval { low: -(1 << 30), high: 1 << 30 };

type Ends = [Node; 2];

impl Formulas<'_> {
    /// The first and the last index in one dimension, with `?` for one that is not known. `None` if
    /// the access touches no element.
    pub fn show_ends(&mut self, footprint: &Footprint, dimension: usize) -> Option<[String; 2]> {
        let numbers = self.numeric_ends(footprint, dimension)?;
        let ends =
            self.overall_ends(footprint, dimension).or_else(|| self.own_ends(footprint, dimension));
        let shown = ends.and_then(|[first, last]| Some([self.show(first)?, self.show(last)?]));
        Some(shown.unwrap_or(numbers.map(|end| end.map_or("?".into(), |it| it.to_string()))))
    }

    /// Conditions that together keep an access in bounds, such as `%n <= dim(%A, 0)`.
    pub fn requirements(&mut self, footprint: &Footprint) -> Option<Vec<String>> {
        let mut all = Vec::new();
        for (dimension, axis) in footprint.axes.iter().enumerate() {
            if !self.stays_inside(footprint.id, axis, &footprint.active) {
                all.extend(self.requirements_in(footprint, dimension)?);
            }
        }
        Some(all).filter(|all| !all.is_empty())
    }

    fn requirements_in(&mut self, footprint: &Footprint, dimension: usize) -> Option<Vec<String>> {
        let (id, axis) = (footprint.id, &footprint.axes[dimension]);
        let Semantics::Access(access) = self.body.semantics(id) else { return None };
        let exact = Axis { index: self.exact(axis.index), ..*axis };
        let [may_pass, may_precede] = self.escapes(&exact)?.map(|escape| {
            !self.rules_out(id, &[&[escape], &footprint.active[..]].concat(), Effort::Full)
        });
        let own = self.label(Source::Size(self.tree.value(access.base), dimension), Interval::ALL);
        let is_steady = !self.has_swept(axis.size?);
        let size = self.in_names(id, axis.size?).filter(|_| is_steady).unwrap_or(own);
        let overall = self.overall_ends(footprint, dimension).filter(|_| is_steady);
        [overall, self.own_ends(footprint, dimension)].into_iter().flatten().find_map(
            |[first, last]| {
                let is_negative = self.graph.apply(Op::IsNegative, &[first]);
                let conditions = [
                    (may_precede, self.graph.not(is_negative)),
                    (may_pass, self.graph.less(last, size)),
                ];
                let needed = conditions.into_iter().filter(|it| it.0).map(|it| it.1);
                needed
                    .map(|it| self.show(it).filter(|_| self.graph.as_constant(it).is_none()))
                    .collect()
            },
        )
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
        // A branch or a mask would cut off some of what the loops reach.
        let is_whole = self.mask_of(id).is_none()
            && self.guards_on(id, &[index]).iter().all(|it| it.iteration.is_some());
        let is_wanted = is_whole && numbers.contains(&None);
        let [first, last] = [0, 1].map(|end| {
            let formula = is_wanted.then(|| self.end(footprint, dimension, end == 1)).flatten();
            formula.or_else(|| Some(self.graph.constant(numbers[end]?.into())))
        });
        Some([first?, last?])
    }

    /// In one run, by the names of the operation's own operands.
    fn own_ends(&mut self, footprint: &Footprint, dimension: usize) -> Option<Ends> {
        let (id, tree, mut named) = (footprint.id, self.tree, Memo::default());
        for at in tree.own_tokens(id).filter(|&at| tree.is_use(at)) {
            let value = tree.value(at);
            if let Some(node) = self.read(id, at).filter(|_| self.is_scalar(value)) {
                let name = self.label(Source::Name(value), self.graph.range(node));
                named.values.insert(value, name);
            }
        }
        let whole = std::mem::replace(&mut self.memo, named);
        let own = self.footprint(id);
        self.memo = whole;
        let [first, last] =
            [false, true].map(|is_last| self.end(own.as_ref()?, dimension, is_last));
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
        index = self.exact(index);
        for _ in TERMS.take(0..) {
            // The bounds of a loop may depend on the loops around it, and on ids.
            let nesting = |term: &(Node, i128)| match self.source(term.0) {
                Some(Source::Iteration(at)) => at,
                _ => 0,
            };
            let swept = self.graph.linear(index).1.into_iter().filter(|it| self.has_swept(it.0));
            let Some((term, factor)) = swept.max_by_key(nesting) else {
                return self.in_names(footprint.id, index);
            };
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
        let (constant, mut terms) = self.graph.linear(node);
        for (term, _) in &mut terms {
            let is_kept = match *self.graph.op(*term) {
                Op::Wrap(bits) => bits != self.index_bits(),
                Op::Fits(_) | Op::Within(_) => false,
                _ => true,
            };
            if !is_kept {
                *term = self.exact(self.graph.operands(*term)[0]);
            }
        }
        self.graph.sum(constant, terms)
    }

    /// A formula to show, in which the values that are visible at an operation stand for their own
    /// formulas. `None` if it has a part without a name.
    pub(super) fn in_names(&mut self, id: OpId, node: Node) -> Option<Node> {
        let is_part = |own: Node| {
            let variables = self.graph.variables(own);
            !variables.is_empty()
                && !matches!(self.graph.op(own), Op::Sum(..))
                && variables.iter().all(|it| self.graph.variables(node).contains(it))
        };
        let known = self.memo.values.iter().map(|(&value, &own)| (value, own));
        let mut parts: Vec<(Value, Node)> = known
            .filter(|&(value, own)| {
                is_part(own) && self.is_scalar(value) && self.is_visible(value, id)
            })
            .collect();
        // Of several names for one formula, the first counts.
        parts.sort_unstable_by_key(|&(value, _)| {
            std::cmp::Reverse((self.tree.definition(value).at, value))
        });
        let pair = |(value, own)| (own, self.label(Source::Name(value), self.graph.range(own)));
        let pairs: Vec<(Node, Node)> = parts.into_iter().map(pair).collect();
        let named = self.graph.substitute(node, &pairs);
        let has_name =
            |&it: &Node| matches!(self.source(it), Some(Source::Name(_) | Source::Size(..)));
        self.graph.variables(named).iter().all(has_name).then_some(named)
    }

    fn label(&mut self, source: Source, range: Interval) -> Node {
        self.variable(source, range, Bits::UNLIMITED, &[])
    }

    fn has_swept(&self, node: Node) -> bool {
        self.graph.variables(node).iter().any(|&it| self.is_swept(it))
    }

    /// Whether a value is one number, and no truth.
    fn is_scalar(&self, value: Value) -> bool {
        matches!(self.body.type_of(value), Some(Type::Integer(width)) if *width != Width::Bits(1))
    }

    fn is_visible(&self, value: Value, id: OpId) -> bool {
        let (tree, definition) = (self.tree, self.tree.definition(value));
        let end = match definition.origin {
            Origin::Result(_) => tree.op(definition.op).end,
            _ => definition.at,
        };
        end <= tree.op(id).first
            && tree.ancestors(id).any(|it| tree.op(it).region == definition.region)
    }
}
