//! Where a mask ends an access.
//!
//! The mask `lane < %n - %i` limits the index `%i + lane` to `%n - 1`. Such a limit is only proposed
//! by adding the two without their wrapping. It counts once it is proved for each lane that is kept.

use rustc_hash::FxHashSet;

use crate::formula::{Bits, Effort, Interval, Node, Op};
use crate::mlir::indexing::{Footprint, Formulas};
use crate::mlir::syntax::OpId;
use crate::prove::Cap;

const PARTS: Cap = Cap::new(16, "conditions in one mask");

/// How much of a mask the ends of an access say.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Coverage {
    Whole,
    /// They leave out a condition that switches all lanes off at once.
    UnlessEmpty,
    /// They leave out a condition on the lanes.
    Partial,
}

impl Formulas<'_> {
    /// The conditions that a lane must all meet to be kept.
    pub(super) fn mask_parts(&self, footprint: &Footprint) -> Vec<Node> {
        self.mask_of(footprint.id).map_or(Vec::new(), |_| self.conjuncts(footprint.active.clone()))
    }

    fn conjuncts(&self, mut waiting: Vec<Node>) -> Vec<Node> {
        let mut parts = Vec::new();
        while let Some(next) = waiting.pop() {
            let operands = self.graph.operands(next);
            match self.graph.op(next) {
                Op::Constant(-1) => {}
                Op::And
                    if self.are_truths(operands) && PARTS.admits(parts.len() + waiting.len()) =>
                {
                    waiting.extend(operands)
                }
                _ => parts.push(next),
            }
        }
        parts
    }

    pub(super) fn coverage(&mut self, footprint: &Footprint) -> Coverage {
        let parts = self.mask_parts(footprint);
        let of_part = |part: Node| {
            if (0..footprint.axes.len()).any(|it| self.limits(footprint, it, part).is_some()) {
                Coverage::Whole
            } else if footprint.lane.iter().any(|it| self.graph.variables(part).contains(it)) {
                Coverage::Partial
            } else {
                Coverage::UnlessEmpty
            }
        };
        parts.into_iter().map(of_part).max().unwrap_or(Coverage::Whole)
    }

    /// The least of `unmasked`, which is the last index of all lanes, and of the mask's limits.
    pub(super) fn last_under_mask(
        &mut self,
        footprint: &Footprint,
        dimension: usize,
        unmasked: Option<Node>,
    ) -> Option<Node> {
        let (id, mut all) = (footprint.id, Vec::from_iter(unmasked));
        for part in self.mask_parts(footprint) {
            for limit in self.limits(footprint, dimension, part).unwrap_or_default() {
                all.extend(self.sweep(limit, true));
            }
        }
        all.retain(|&it| self.in_names(id, it).is_some());
        let mut needed = Vec::new();
        while !all.is_empty() {
            let next = all.remove(0);
            let is_needless = needed.iter().chain(&all).any(|&other| {
                let is_less = self.graph.less(next, other);
                self.rules_out_in_outline(id, &[is_less])
            });
            needed.extend((!is_needless).then_some(next));
        }
        self.least(&needed)
    }

    /// Such as `%i + min(%n, 16) - 1`, with what all have in common outside.
    fn least(&mut self, lasts: &[Node]) -> Option<Node> {
        let (constant, mut shared) = self.graph.linear(*lasts.last()?);
        shared.retain(|term| lasts.iter().all(|&it| self.graph.linear(it).1.contains(term)));
        let common = self.graph.sum(constant, shared);
        let counts: Vec<Node> = lasts.iter().rev().map(|&it| self.graph.sub(it, common)).collect();
        let least = counts.into_iter().reduce(|a, b| self.graph.apply(Op::Min, &[a, b]))?;
        Some(self.graph.add(common, least))
    }

    /// Formulas that no kept lane's index exceeds. `None` unless they say all that `part` does.
    fn limits(&mut self, footprint: &Footprint, dimension: usize, part: Node) -> Option<Vec<Node>> {
        (*self.graph.op(part) == Op::IsNegative).then_some(())?;
        let index = footprint.axes[dimension].index;
        let (open, exact) = (self.exact_in(index, Self::has_swept), self.exact(index));
        let (_, terms) = self.graph.linear(open);
        let sums = self.negative_sums(self.graph.operands(part)[0])?;
        let limit = |negative: Node| {
            let (_, mut swept) = self.graph.linear(negative);
            swept.retain(|it| self.has_swept(it.0));
            (!swept.is_empty() && swept.iter().all(|it| terms.contains(it))).then_some(())?;
            let limit = self.graph.sum(-1, [(open, 1), (negative, -1)]);
            let is_past = self.graph.less(limit, exact);
            self.rules_out_in_outline(footprint.id, &[is_past, part]).then_some(limit)
        };
        sums.into_iter().map(limit).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
    }

    /// Splits `x - min(a, b)` into `x - a` and `x - b`, which are both negative just if it is.
    fn negative_sums(&mut self, sum: Node) -> Option<Vec<Node>> {
        let (mut waiting, mut sums) = (vec![sum], Vec::new());
        for _ in PARTS.take(0..) {
            let Some(next) = waiting.pop() else { return Some(sums) };
            let next = self.exact_in(next, Self::has_swept);
            let is_split = |&(term, factor): &(Node, i128)| {
                *self.graph.op(term) == (if factor < 0 { Op::Min } else { Op::Max })
                    && self.has_swept(term)
            };
            match self.graph.linear(next).1.into_iter().find(is_split) {
                Some((term, factor)) => {
                    for arm in self.graph.operands(term).to_vec() {
                        waiting
                            .push(self.graph.sum(0, [(next, 1), (term, -factor), (arm, factor)]));
                    }
                }
                None => sums.extend((self.graph.range(next).high >= 0).then_some(next)),
            }
        }
        None
    }

    /// Like `rules_out`. It first takes each part that is not linear for any number in its range,
    /// and keeps only what then bears on the first condition. The way in which a tile's number is
    /// computed would often exhaust the prover.
    pub(super) fn rules_out_in_outline(&mut self, id: OpId, conditions: &[Node]) -> bool {
        let zero = self.graph.constant(0);
        let all = self.conditions_at(id, zero, conditions);
        let (mut waiting, mut seen, mut pairs) = (all.clone(), FxHashSet::default(), Vec::new());
        while let Some(node) = waiting.pop() {
            if !seen.insert(node) {
                continue;
            }
            if self.is_linear(node) {
                waiting.extend(self.graph.operands(node));
                continue;
            }
            let bits =
                if let Op::Wrap(bits) = *self.graph.op(node) { bits } else { Bits::UNLIMITED };
            // No source has such a name, and only the prover sees it.
            let (name, range) = (u32::MAX - pairs.len() as u32, self.graph.range(node));
            pairs.push((node, self.graph.variable(name, range, bits, &[])));
        }
        let outline: Vec<Node> = all.iter().map(|&it| self.graph.substitute(it, &pairs)).collect();
        let Some((&first, others)) = outline.split_first() else { return false };
        let mut outline =
            self.bearing_on(&[first], self.conjuncts(others.to_vec()), |&it| Some(it));
        outline.push(first);
        self.greatest(zero, &outline, Effort::Full).0.bound.is_none()
            || self.rules_out(id, conditions, Effort::Full)
    }

    fn is_linear(&self, node: Node) -> bool {
        let operands = self.graph.operands(node);
        match self.graph.op(node) {
            Op::Mul | Op::Pick => false,
            Op::And | Op::Or | Op::Xor | Op::Select => self.are_truths(operands),
            Op::FloorDiv | Op::Mod => self.graph.as_constant(operands[1]).is_some(),
            Op::Wrap(_) => matches!(self.graph.op(operands[0]), Op::Sum(..)),
            _ => true,
        }
    }

    fn are_truths(&self, nodes: &[Node]) -> bool {
        nodes.iter().all(|&it| self.graph.range(it).is_within(Interval::TRUTH))
    }
}
