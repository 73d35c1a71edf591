//! The strides across the ids of a kernel, and which ids can vary while the others stay.
//!
//! The variable of an `scf.forall` with a `mapping` is an id as well.

use super::buffers::Placement;
use super::strides::{Across, Stride, Term};
use super::{Formulas, Source};
use crate::formula::Node;
use crate::mlir::dialect::{IdKind, Known, Semantics};
use crate::mlir::syntax::{At, OpId, Origin, Value};

/// What an id counts.
pub(super) fn noun(kind: IdKind) -> &'static str {
    match kind {
        IdKind::Block | IdKind::BlockInCluster => "blocks",
        IdKind::Cluster => "clusters",
        IdKind::Subgroup => "subgroups",
        IdKind::Warpgroup => "warpgroups",
        _ => "threads",
    }
}

fn is_same_in_a_block(kind: IdKind) -> bool {
    matches!(kind, IdKind::Block | IdKind::Cluster | IdKind::BlockInCluster | IdKind::Count)
}

/// Whether one id is made of the other, so that they do not vary apart. Two axes of one id do.
fn overlap(a: IdKind, b: IdKind) -> bool {
    let contains = |whole: IdKind, part: IdKind| match whole {
        IdKind::Global => !matches!(part, IdKind::Global | IdKind::Count),
        IdKind::Thread => matches!(part, IdKind::Warpgroup | IdKind::Subgroup | IdKind::Lane),
        IdKind::Subgroup => part == IdKind::Warpgroup,
        IdKind::Block => matches!(part, IdKind::Cluster | IdKind::BlockInCluster),
        _ => false,
    };
    contains(a, b) || contains(b, a)
}

/// A mapping may use any axis of its id.
fn overlaps_mapping(id: IdKind, mapping: IdKind) -> bool {
    id == mapping || overlap(id, mapping)
}

impl Formulas<'_> {
    pub(super) fn across_ids(
        &mut self,
        id: OpId,
        placement: &Placement,
        terms: &[Term],
        variables: &[Node],
    ) -> Vec<Across> {
        let Some((kernel, launch)) = self.kernel(id).zip(self.launch(id)) else {
            return Vec::new();
        };
        let start = self.tree.op(kernel).first;
        let id_of = |&variable: &Node| match self.source(variable)? {
            Source::Id(first) => Some((variable, launch.get(&first)?.kind)),
            _ => None,
        };
        let ids: Vec<_> =
            variables.iter().filter_map(id_of).filter(|it| it.1 != IdKind::Count).collect();
        let unmeasured = self.graph.variables_of(placement.unmeasured.iter().copied());
        let mapped: Vec<IdKind> = variables.iter().filter_map(|&it| self.mapping(it)).collect();
        let is_tied = |&(_, a): &(Node, IdKind)| {
            ids.iter().any(|b| overlap(a, b.1)) || mapped.iter().any(|&b| overlaps_mapping(a, b))
        };
        let is_regular = !ids.iter().any(is_tied)
            && variables.iter().all(|&it| self.is_uniform(it, start, 0))
            && unmeasured.iter().all(|&it| self.is_uniform(it, start, 1));
        let loops = self.guards(id).0.into_iter().filter_map(|it| it.iteration);
        let ignores_threads = ids.iter().all(|it| is_same_in_a_block(it.1))
            && launch.values().any(|it| it.kind == IdKind::Thread)
            && loops.filter_map(|it| self.mapping(it)).all(is_same_in_a_block);
        let own = ids.into_iter().map(|(variable, kind)| (noun(kind), Some(variable)));
        let across = |(noun, variable): (&'static str, Option<Node>)| {
            let stride = match (self.is_shared(placement, noun, start)?, variable) {
                (false, _) => Stride::Apart,
                _ if !is_regular => return None,
                (true, Some(variable)) => self.stride(id, terms, variable)?,
                (true, None) => Stride::Elements { by: 0, group: None },
            };
            let name = variable.and_then(|it| self.counter(it)).map(|it| self.tree.name_of(it));
            Some(Across { noun, name, stride })
        };
        ignores_threads
            .then_some(("threads", None))
            .into_iter()
            .chain(own)
            .filter_map(across)
            .collect()
    }

    /// Whether one of the variables may change between the iterations of a loop with this mapping,
    /// since it is, or may be computed from, an id that the mapping uses.
    pub(super) fn may_move_with(&mut self, id: OpId, mapping: IdKind, variables: &[Node]) -> bool {
        let Some((kernel, launch)) = self.kernel(id).zip(self.launch(id)) else { return false };
        let start = self.tree.op(kernel).first;
        launch.values().any(|it| overlaps_mapping(it.kind, mapping))
            && variables.iter().any(|&variable| match self.source(variable) {
                Some(Source::Id(first)) => {
                    launch.get(&first).is_none_or(|it| overlaps_mapping(it.kind, mapping))
                }
                _ => !self.is_uniform(variable, start, 0),
            })
    }

    /// Whether a mapped loop around an operation is tied to another one, or to an id among the
    /// variables, so that some of their combinations never run.
    pub(super) fn has_tied_mapping(&mut self, id: OpId, variables: &[Node]) -> bool {
        let launch = self.launch(id);
        let kind = |&variable: &Node| match self.source(variable)? {
            Source::Id(first) => Some(launch.as_ref()?.get(&first)?.kind),
            _ => None,
        };
        let mut kinds: Vec<IdKind> = variables.iter().filter_map(kind).collect();
        self.tree.ancestors(id).filter_map(|it| self.mapping_of(it)).any(|mapping| {
            let is_tied = kinds.iter().any(|&it| overlaps_mapping(it, mapping));
            kinds.push(mapping);
            is_tied
        })
    }

    /// The id over which the loop with this iteration number is spread.
    pub(super) fn mapping(&self, iteration: Node) -> Option<IdKind> {
        let Source::Iteration(at) = self.source(iteration)? else { return None };
        self.mapping_of(self.tree.op_at(at)?)
    }

    fn mapping_of(&self, id: OpId) -> Option<IdKind> {
        let tree = self.tree;
        (tree.op(id).known == Known::ScfForall).then_some(())?;
        let written = tree.text_of(tree.attribute(id, "mapping")?);
        let text = self.without_aliases(written).unwrap_or_else(|| written.into());
        let kinds = [
            ("thread", IdKind::Thread),
            ("lane", IdKind::Lane),
            ("warpgroup", IdKind::Warpgroup),
            ("warp", IdKind::Subgroup),
            ("block", IdKind::Block),
            ("workgroup", IdKind::Block),
        ];
        kinds.into_iter().find(|it| text.contains(it.0)).map(|it| it.1)
    }

    /// Whether a variable is surely the same for all threads, whose kernel begins at `start`. At
    /// `depth` 0 it may also be an id, an iteration or a lane.
    fn is_uniform(&mut self, variable: Node, start: At, depth: usize) -> bool {
        let value = match self.source(variable) {
            Some(Source::Value(value) | Source::Size(value, _)) => value,
            Some(Source::Id(_) | Source::Iteration(_) | Source::Lane(_)) => return depth == 0,
            _ => return false,
        };
        let definition = self.tree.definition(value);
        if self.tree.ops.get(definition.op as usize).is_none() {
            return false;
        }
        match (definition.origin, self.body.semantics(definition.op)) {
            (Origin::Argument | Origin::Result(_), _) if definition.at < start => true,
            (Origin::Argument, _) => self.is_parameter(value),
            (Origin::Result(first), Semantics::Assume(all)) if depth < 2 => {
                let operand = self.read(definition.op, all[(first + value.number) as usize].0);
                operand.is_some_and(|node| {
                    self.graph
                        .variables(node)
                        .to_vec()
                        .into_iter()
                        .all(|it| self.is_uniform(it, start, depth + 1))
                })
            }
            _ => self.tree.op_name(definition.op).starts_with("hal.interface."),
        }
    }

    fn is_parameter(&self, value: Value) -> bool {
        let (tree, definition) = (self.tree, self.tree.definition(value));
        tree.ops.get(definition.op as usize).is_some_and(|op| op.known == Known::Function)
            && tree.entry_arguments(definition.region).contains(&definition.at)
    }
}
