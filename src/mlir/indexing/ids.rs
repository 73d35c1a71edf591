//! GPU ids and counts. All operations of one kernel that read the same id are one variable.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Formulas, Source};
use crate::formula::{Bits, Interval, Node, Op};
use crate::mlir::dialect::{IdKind, Semantics};
use crate::mlir::syntax::OpId;

/// A bound this high is the limit of the hardware, and says nothing of how many are launched.
const THREAD_LIMIT: i128 = 1024;
const BLOCK_LIMIT: i128 = 65_535;
const LANE_LIMIT: i128 = 128;

/// For each operation of a kernel that reads an id, what all that read this id say of it.
pub(super) type Launch = FxHashMap<OpId, Id>;

#[derive(Clone, Copy)]
pub(super) struct Id {
    pub first: OpId,
    pub kind: IdKind,
    /// It holds the ranges that the operations declare.
    range: Interval,
    /// The ids that surely run; `None` for a count, of which no value is sure.
    pub launched: Option<Interval>,
}

impl Formulas<'_> {
    pub(super) fn id(&mut self, id: OpId, bits: Bits) -> Option<Node> {
        let Semantics::Id { range: own, .. } = self.body.semantics(id) else { return None };
        let Id { first, range, .. } = *self.launch(id)?.get(&id)?;
        let variable = self.variable(Source::Id(first), range.meet(bits.widest())?, bits, &[]);
        Some(self.graph.apply(Op::Within(Interval::new(own.least, own.greatest)), &[variable]))
    }

    /// The ids of the kernel around an operation.
    pub(super) fn launch(&mut self, id: OpId) -> Option<Rc<Launch>> {
        let tree = self.tree;
        let owner = tree.region(self.paths.scope(id)).owner;
        let is_kernel = |outer: OpId| outer == owner || tree.op_name(outer) == "gpu.launch";
        let kernel_of = |inner: OpId| tree.ancestors(inner).skip(1).find(|&it| is_kernel(it));
        let kernel = kernel_of(id)?;
        if let Some(known) = self.launches.get(&kernel) {
            return Some(Rc::clone(known));
        }
        let (mut by_name, mut readers) = (FxHashMap::default(), Vec::new());
        for reader in tree.op(kernel).regions.iter().flat_map(|&it| tree.region(it).ops.clone()) {
            let &Semantics::Id { range, kind, axis } = self.body.semantics(reader) else {
                continue;
            };
            if kernel_of(reader) != Some(kernel) || self.paths.scope(reader) != self.paths.scope(id)
            {
                continue;
            }
            let is_known_size = range.at != tree.op(reader).name;
            let (key, range) =
                ((tree.op_name(reader), axis), Interval::new(range.least, range.greatest));
            let launched = launched(kind, range, is_known_size);
            let all = by_name.entry(key).or_insert(Id { first: reader, kind, range, launched });
            all.range = all.range.join(range);
            all.launched = all.launched.zip(launched).and_then(|(a, b)| a.meet(b));
            readers.push((reader, key));
        }
        let launch =
            Rc::new(readers.into_iter().map(|(reader, key)| (reader, by_name[&key])).collect());
        self.launches.insert(kernel, Rc::clone(&launch));
        Some(launch)
    }
}

/// An `upper_bound` is taken for the size of the launch. Without one, only the first id is sure.
fn launched(kind: IdKind, range: Interval, is_known_size: bool) -> Option<Interval> {
    let limit = match kind {
        IdKind::Count => return None,
        _ if is_known_size => i128::MAX,
        IdKind::Thread => THREAD_LIMIT,
        IdKind::Block => BLOCK_LIMIT,
        IdKind::Lane => LANE_LIMIT,
        _ => 0,
    };
    Some(if range.high + 1 < limit { range } else { Interval::only(range.low) })
}
