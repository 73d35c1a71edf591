//! How far an access moves from one thread, block, iteration or lane to the next.
//!
//! A stride is the difference of the address at two neighbouring numbers of one variable, in every
//! lane. Index arithmetic is taken not to wrap here unless it surely does, and a function's arguments
//! to be the same for all threads.

use rustc_hash::FxHashSet;

use super::buffers::Placement;
use super::threads::noun;
use super::{Axis, Footprint, Formulas, Source};
use crate::formula::{Effort, Interval, Node, Op};
use crate::mlir::dialect::{Extent, Semantics};
use crate::mlir::syntax::OpId;

pub struct Across {
    /// Such as "threads".
    pub noun: &'static str,
    /// The id or the loop variable.
    pub name: Option<String>,
    pub stride: Stride,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    /// So many elements in memory. With `group`, that holds within each aligned group of this size.
    Elements {
        by: i128,
        group: Option<i128>,
    },
    /// So many indices in one dimension, whose pitch in memory is not fixed.
    Along {
        dimension: usize,
        by: i128,
    },
    Varies,
    /// Each has a buffer of its own, so that no distance is known.
    Apart,
}

/// One term of an address.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub index: Node,
    pub pitch: Option<i64>,
    /// `None` for the offset of a view.
    pub dimension: Option<usize>,
}

impl Formulas<'_> {
    /// The stride across each id in the address, and across each loop around the access.
    pub fn strides(&mut self, footprint: &Footprint) -> Vec<Across> {
        let (id, mut all) = (footprint.id, Vec::new());
        let Some((placement, own)) = self.placed_terms(footprint) else { return all };
        let terms = [&own[..], &placement.offsets].concat();
        let variables = self.graph.variables_of(terms.iter().map(|it| it.index));
        all.extend(self.across_lanes(footprint));
        let around: Vec<Node> = (self.guards(id).0.iter())
            .filter_map(|it| it.iteration.filter(|_| !self.paths.has_ended(it.gate, id)))
            .collect();
        // How far a loop has got that has ended may depend on anything.
        let has_ended = |it: &Node| {
            matches!(self.source(*it), Some(Source::Iteration(_))) && !around.contains(it)
        };
        if !variables.iter().any(has_ended) {
            all.extend(self.across_ids(id, &placement, &terms, &variables));
        }
        let unmeasured = self.graph.variables_of(placement.unmeasured.iter().copied());
        for &iteration in &around {
            let Some(Source::Iteration(start)) = self.source(iteration) else { continue };
            let is_invariant = |it: &Node| !self.is_defined_from(*it, start);
            let is_steady = variables.iter().all(|it| around.contains(it) || is_invariant(it))
                && unmeasured.iter().all(is_invariant);
            let mapping = self.mapping(iteration);
            let is_steady = is_steady
                && mapping.is_none_or(|kind| {
                    !self.may_move_with(id, kind, &[&variables[..], &unmeasured].concat())
                });
            let noun = mapping.map_or("iterations", noun);
            // What a launched kernel defines before a mapped loop, each thread defines for itself.
            let launched = self.kernel(id).filter(|&it| {
                mapping.is_some() && matches!(self.tree.op_name(it), "gpu.launch" | "gpu.func")
            });
            let outside = launched.map_or(start, |it| self.tree.op(it).first);
            let stride = match self.is_shared(&placement, noun, outside) {
                Some(true) if is_steady => self.stride(id, &terms, iteration),
                Some(false) => Some(Stride::Apart),
                _ => None,
            };
            let name = self.counter(iteration).map(|it| self.tree.name_of(it));
            all.extend(stride.map(|stride| Across { noun, name, stride }));
        }
        all
    }

    /// The base, and the address in it of any lane. A slice moves as its first element does, whatever
    /// its size is, as long as its steps stay.
    fn placed_terms(&mut self, footprint: &Footprint) -> Option<(Placement, Vec<Term>)> {
        let mut placement = self.placement(footprint);
        if let Semantics::Access(access) = self.body.semantics(footprint.id)
            && let Extent::Slice { strides, .. } = &access.extent
        {
            placement.unmeasured.extend(self.steps(footprint.id, strides)?);
            return Some((placement, self.first_element(footprint)));
        }
        Some((placement, self.terms(footprint)))
    }

    fn terms(&mut self, footprint: &Footprint) -> Vec<Term> {
        let term = |(dimension, axis): (usize, &Axis)| Term {
            index: self.as_address(footprint.id, axis.index),
            pitch: axis.pitch,
            dimension: Some(dimension),
        };
        footprint.axes.iter().enumerate().map(term).collect()
    }

    pub(super) fn first_element(&mut self, footprint: &Footprint) -> Vec<Term> {
        let (zero, mut terms) = (self.graph.constant(0), self.terms(footprint));
        let to_first: Vec<(Node, Node)> = footprint.lane.iter().map(|&lane| (lane, zero)).collect();
        terms.iter_mut().for_each(|it| it.index = self.graph.substitute(it.index, &to_first));
        terms
    }

    /// The address of a gather or a Triton access, whose lanes have computed addresses.
    fn lane_terms(&mut self, footprint: &Footprint) -> Option<Vec<Term>> {
        match self.body.semantics(footprint.id) {
            Semantics::Access(access) if !matches!(access.extent, Extent::Gather { .. }) => {
                return None;
            }
            _ => {}
        }
        let terms = self.terms(footprint);
        let variables = self.graph.variables_of(terms.iter().map(|it| it.index));
        variables.iter().all(|&it| self.graph.operands(it).is_empty()).then_some(terms)
    }

    fn across_lanes(&mut self, footprint: &Footprint) -> Option<Across> {
        let terms = self.lane_terms(footprint)?;
        let stride = self.stride(footprint.id, &terms, *footprint.lane.last()?)?;
        Some(Across { noun: "lanes", name: None, stride })
    }

    /// How many lanes in a row have computed addresses that are neighbours in memory.
    pub fn contiguous_lanes(&mut self, footprint: &Footprint) -> Option<i128> {
        let (terms, mut length) = (self.lane_terms(footprint)?, 1_i128);
        for &lane in footprint.lane.iter().rev() {
            let adjoining = Stride::Elements { by: length, group: None };
            if self.stride(footprint.id, &terms, lane) == Some(adjoining) {
                length = length.checked_mul(self.graph.range(lane).high + 1)?;
            }
        }
        Some(length)
    }

    /// An index without its wrapping, unless that happens on a run that is sure.
    pub(super) fn as_address(&mut self, id: OpId, index: Node) -> Node {
        let (mut waiting, mut seen) = (vec![index], FxHashSet::default());
        while let Some(node) = waiting.pop() {
            if !seen.insert(node) {
                continue;
            }
            if self.surely_wraps(id, node) {
                return index;
            }
            waiting.extend(self.graph.operands(node));
        }
        self.unwrapped(index)
    }

    fn surely_wraps(&mut self, id: OpId, node: Node) -> bool {
        let (&Op::Wrap(bits), &[exact]) = (self.graph.op(node), self.graph.operands(node)) else {
            return false;
        };
        let is_swept = self.graph.variables(node).iter().all(|&it| self.is_swept(it));
        if !is_swept || self.graph.range(exact).is_within(bits.widest()) {
            return false;
        }
        let (zero, is_kept) = (self.graph.constant(0), self.graph.equal(node, exact));
        let wraps = self.graph.not(is_kept);
        self.witness(id, zero, &[wraps]).is_some()
    }

    pub(super) fn unwrapped(&mut self, node: Node) -> Node {
        self.graph.without(node, &|op| {
            matches!(op, Op::Wrap(bits) | Op::Fits(bits) if bits.0[0] >= 32)
                || matches!(op, Op::Within(_))
        })
    }

    /// `None` if no two neighbouring numbers of the variable both run.
    pub(super) fn stride(&mut self, id: OpId, terms: &[Term], variable: Node) -> Option<Stride> {
        let subjects: Vec<Node> = terms.iter().map(|it| it.index).chain([variable]).collect();
        let guards = self.guards_on(id, &subjects).into_iter().filter_map(|it| it.condition);
        let mut conditions: Vec<Node> = guards.collect();
        let count = conditions.len();
        let between_neighbours = self.stride_under(conditions.clone(), terms, variable)?;
        // Across a gap in the numbers that run, the address may jump by any distance.
        let own = self.guards(id).0.into_iter().find(|it| it.iteration == Some(variable));
        let runs = own.and_then(|it| it.condition);
        conditions.retain(|&it| Some(it) == runs || self.leaves_no_gap(it, variable));
        if conditions.len() == count || between_neighbours == Stride::Varies {
            return Some(between_neighbours);
        }
        self.stride_under(conditions, terms, variable).filter(|&it| it != Stride::Varies)
    }

    /// Whether a condition changes at most once as the variable counts up.
    fn leaves_no_gap(&mut self, condition: Node, variable: Node) -> bool {
        let variables = self.graph.variables(condition);
        if !variables.contains(&variable) {
            return true;
        }
        // Any other value may differ from one number to the next.
        let is_fixed = variables.iter().all(|&it| self.is_swept(it));
        let (next, has_next) = self.next_of(variable);
        let later = self.graph.substitute(condition, &[(variable, next)]);
        is_fixed
            && [[condition, later], [later, condition]].into_iter().any(|[holds, fails]| {
                let changes = [holds, self.graph.not(fails), has_next];
                self.greatest(next, &changes, Effort::Full).0.bound.is_none()
            })
    }

    /// The variable's next number, and the condition that it has one.
    fn next_of(&mut self, variable: Node) -> (Node, Node) {
        let last = self.graph.constant(self.graph.range(variable).high);
        (self.graph.offset(variable, 1), self.graph.less(variable, last))
    }

    /// The stride between two neighbouring numbers that both meet the conditions.
    fn stride_under(
        &mut self,
        mut conditions: Vec<Node>,
        terms: &[Term],
        variable: Node,
    ) -> Option<Stride> {
        let (next, has_next) = self.next_of(variable);
        let forward = [(variable, next)];
        conditions
            .extend(conditions.clone().into_iter().map(|it| self.graph.substitute(it, &forward)));
        conditions.push(has_next);
        let mut moves = Vec::new();
        for term in terms {
            let later = self.graph.substitute(term.index, &forward);
            let index = self.graph.sub(later, term.index);
            if self.interval(index, &conditions, Effort::Full)? != Interval::only(0) {
                moves.push(Term { index, ..*term });
            }
        }
        let in_memory = |term: &Term| Some((term.index, term.pitch?.into()));
        let Some(terms) = moves.iter().map(in_memory).collect::<Option<Vec<_>>>() else {
            let [Term { index, dimension: Some(dimension), .. }] = moves[..] else { return None };
            let by = self.interval(index, &conditions, Effort::Full)?.as_number()?;
            return Some(Stride::Along { dimension, by });
        };
        let distance = self.graph.sum(0, terms);
        match self.interval(distance, &conditions, Effort::Full)?.as_number() {
            Some(by) => Some(Stride::Elements { by, group: None }),
            None => self.stride_in_groups(distance, variable, conditions),
        }
    }

    /// Finds the first stride, and the first number after which it changes, and checks that it
    /// changes only after multiples of that. `None` where unknown values make the difference.
    fn stride_in_groups(
        &mut self,
        distance: Node,
        variable: Node,
        mut conditions: Vec<Node>,
    ) -> Option<Stride> {
        self.graph.variables(distance).iter().all(|&it| self.is_swept(it)).then_some(())?;
        let is_first = self.graph.apply(Op::IsZero, &[variable]);
        let at_first =
            self.interval(distance, &[&conditions[..], &[is_first]].concat(), Effort::Full);
        let negated = self.graph.negated(distance);
        let [most, least] =
            [distance, negated].map(|it| self.greatest(it, &conditions, Effort::Full).0);
        // Bounds that no point attains may hide a fixed stride.
        (most.point.is_some() && least.point.is_some()).then_some(())?;
        let Some(by) = at_first.and_then(Interval::as_number) else { return Some(Stride::Varies) };
        let excess = self.graph.offset(distance, -by);
        let is_kept = self.graph.apply(Op::IsZero, &[excess]);
        conditions.push(self.graph.not(is_kept));
        let group = self.interval(variable, &conditions, Effort::Full)?.low + 1;
        let [size, last] = [group, group - 1].map(|it| self.graph.constant(it));
        let place = self.graph.apply(Op::Mod, &[variable, size]);
        conditions.push(self.graph.less(place, last));
        let is_regular =
            group > 2 && self.greatest(size, &conditions, Effort::Full).0.bound.is_none();
        Some(if is_regular { Stride::Elements { by, group: Some(group) } } else { Stride::Varies })
    }
}
