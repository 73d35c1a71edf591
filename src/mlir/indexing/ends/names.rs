//! Puts the values that are visible at an access in the place of their formulas.

use std::collections::VecDeque;

use crate::formula::{Bits, Interval, Node, Op, Question};
use crate::mlir::dialect::{Type, Width};
use crate::mlir::indexing::{Footprint, Formulas, Memo, Source};
use crate::mlir::syntax::{At, OpId, Origin, Value};
use crate::prove::Cap;

const OPERATIONS: Cap = Cap::new(24, "operations that make the lanes of one access");

impl Formulas<'_> {
    /// The access in one run, by the names of the scalars from which its operands are made.
    pub(super) fn own_footprint(&mut self, id: OpId) -> Option<Footprint> {
        let (tree, mut named, mut count) = (self.tree, Memo::default(), 0);
        let uses = |id| tree.own_tokens(id).filter(|&at| tree.is_use(at)).map(move |at| (id, at));
        let mut waiting: VecDeque<(OpId, At)> = uses(id).chain(self.mask_of(id)).collect();
        while let Some((user, at)) = waiting.pop_front() {
            let (value, Some(node)) = (tree.value(at), self.read(user, at)) else { continue };
            let maker = self.paths.definer(user, at).filter(|&it| tree.op(it).regions.is_empty());
            match maker {
                _ if self.is_scalar(value) => {
                    _ = named.values.insert(value, self.name(value, node))
                }
                Some(maker) if OPERATIONS.admits(count) => {
                    count += 1;
                    waiting.extend(uses(maker));
                }
                // A loop is not solved again, since it would take a name for an invariant.
                _ => _ = named.values.insert(value, node),
            }
        }
        let whole = std::mem::replace(&mut self.memo, named);
        let own = self.footprint(id);
        self.memo = whole;
        own
    }

    /// A formula to show, in which the values that are visible at an operation stand for their own
    /// formulas. `None` if it has a part without a name.
    pub(in crate::mlir::indexing) fn in_names(&mut self, id: OpId, node: Node) -> Option<Node> {
        let named = self.renamed(id, node);
        self.graph.variables(named).iter().all(|&it| self.has_name(it)).then_some(named)
    }

    /// Like `in_names`, for one lane in one iteration.
    pub(super) fn in_names_by_lane(&mut self, id: OpId, node: Node) -> Option<Node> {
        let named = self.renamed(id, node);
        let variables = self.graph.variables(named).to_vec();
        let counted = |variable| Some((variable, self.iteration_by_name(id, variable)?));
        let pairs: Vec<(Node, Node)> = variables.into_iter().filter_map(counted).collect();
        let named = self.graph.substitute(named, &pairs);
        let has_name = |&variable: &Node| match self.source(variable) {
            Some(Source::Lane(_)) => true,
            Some(Source::Value(value)) => {
                !self.graph.operands(variable).is_empty() && self.is_visible(value, id)
            }
            _ => self.has_name(variable),
        };
        self.graph.variables(named).iter().all(has_name).then_some(named)
    }

    /// The inverse of `in_names`. `size` is the label of a size, and its formula.
    pub(super) fn without_names(&mut self, all: &[Node], size: (Node, Node)) -> Option<Vec<Node>> {
        let mut pairs = vec![size];
        for variable in self.graph.variables_of(all.iter().copied()) {
            if let Some(Source::Name(value)) = self.source(variable) {
                pairs.push((variable, self.value(value)?));
            }
        }
        Some(all.iter().map(|&it| self.graph.substitute(it, &pairs)).collect())
    }

    /// The names of the lane indices that these formulas have.
    pub(super) fn lane_names(&self, footprint: &Footprint, nodes: &[Node]) -> Vec<String> {
        let variables = self.graph.variables_of(nodes.iter().copied());
        let used = footprint.lane.iter().filter(|it| variables.contains(it));
        used.filter_map(|&it| self.show(it)).collect()
    }

    fn renamed(&mut self, id: OpId, node: Node) -> Node {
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
        let pair = |(value, own)| (own, self.name(value, own));
        let pairs: Vec<(Node, Node)> = parts.into_iter().map(pair).collect();
        self.graph.substitute(node, &pairs)
    }

    /// The number of an iteration, from the variable of its loop.
    fn iteration_by_name(&mut self, id: OpId, iteration: Node) -> Option<Node> {
        let Source::Iteration(at) = self.source(iteration)? else { return None };
        let counted = self.counted(self.tree.op_at(at)?)?;
        let counting = counted.counters.iter().find(|it| it.variable == at)?;
        let value = Some(self.tree.value(at)).filter(|&it| self.is_visible(it, id))?;
        // The variable of an unsigned loop may read as a negative number.
        let own = self.value(value).filter(|&it| !matches!(self.graph.op(it), Op::Wrap(_)))?;
        let (first, step) = (self.in_names(id, counting.first)?, self.in_names(id, counting.step)?);
        let name = self.name(value, own);
        let travelled = self.graph.sub(name, first);
        Some(self.graph.apply(Op::FloorDiv, &[travelled, step]))
    }

    /// Its range ends on values that `own` can take, which may show that a sum does not wrap.
    fn name(&mut self, value: Value, own: Node) -> Node {
        let (stride, offset) =
            Question::new(&self.graph, own, &[]).map_or((1, 0), |it| it.0.congruence());
        let range = self.graph.range(own);
        self.label(Source::Name(value), range.in_steps(stride, offset).unwrap_or(range))
    }

    pub(super) fn label(&mut self, source: Source, range: Interval) -> Node {
        self.variable(source, range, Bits::UNLIMITED, &[])
    }

    fn has_name(&self, variable: Node) -> bool {
        matches!(self.source(variable), Some(Source::Name(_) | Source::Size(..)))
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
