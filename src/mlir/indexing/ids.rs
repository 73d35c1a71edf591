//! GPU ids and counts. All operations of one kernel that read the same id are one variable.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::launched::launched;
use super::{Formulas, Source};
use crate::formula::{Bits, Interval, Node, Op};
use crate::mlir::dialect::{IdKind, LaunchAxis, Semantics};
use crate::mlir::syntax::{At, OpId, RegionId};

/// What is known of each id of a kernel, by each token that gives it: the name of an operation that
/// reads it, or an argument of `gpu.launch`.
pub(super) type Launch = FxHashMap<At, Id>;

#[derive(Clone, Copy)]
pub(super) struct Id {
    pub first: At,
    pub kind: IdKind,
    pub axis: Option<u8>,
    /// It holds the ranges that the operations declare.
    pub range: Interval,
    /// The ids that run by their own bounds; `None` for a count, of which no value is sure.
    pub launched: Option<Interval>,
    /// Whether the kernel's `known_block_size` or `known_grid_size` gives those.
    pub is_known_size: bool,
    /// The `gpu.launch` that gives its axis a size, and that operand.
    size: Option<(OpId, At)>,
}

impl Formulas<'_> {
    pub(super) fn id(&mut self, id: OpId, bits: Bits) -> Option<Node> {
        let Semantics::Id { range: own, .. } = self.body.semantics(id) else { return None };
        let shared = *self.launch(id)?.get(&self.tree.op(id).name)?;
        let node = self.id_formula(shared, bits)?;
        Some(self.graph.apply(Op::Within(Interval::new(own.least, own.greatest)), &[node]))
    }

    pub(super) fn launch_argument(&mut self, launch: OpId, at: At) -> Option<Node> {
        let own = *self.ids_of(launch, self.paths.scope(launch)).get(&at)?;
        self.id_formula(own, self.index_bits())
    }

    /// That each id of a launch is below its size. Only this says which ids run.
    pub(super) fn launch_conditions(
        &mut self,
        launch: OpId,
        axes: &[LaunchAxis],
    ) -> Option<Vec<Node>> {
        let condition = |axis: &LaunchAxis| {
            let (id, size) =
                (self.launch_argument(launch, axis.id)?, self.read(launch, axis.size)?);
            Some(self.graph.less(id, size))
        };
        axes.iter().map(condition).collect()
    }

    fn id_formula(
        &mut self,
        Id { first, kind, mut range, size, .. }: Id,
        bits: Bits,
    ) -> Option<Node> {
        if let Some((launch, size)) = size {
            let size = self.read(launch, size)?;
            if kind == IdKind::Count {
                return Some(size);
            }
            range.high = self.graph.range(size).high.checked_sub(1).filter(|&it| it >= 0)?;
        }
        Some(self.variable(Source::Id(first), range.meet(bits.widest())?, bits, &[]))
    }

    /// The launch, or else the function, whose threads run an operation.
    pub(super) fn kernel(&self, id: OpId) -> Option<OpId> {
        let (tree, scope) = (self.tree, self.paths.scope(id));
        let is_kernel =
            |&it: &OpId| it == tree.region(scope).owner || tree.op_name(it) == "gpu.launch";
        tree.ancestors(id).skip(1).find(is_kernel)
    }

    /// The ids of the kernel around an operation.
    pub(super) fn launch(&mut self, id: OpId) -> Option<Rc<Launch>> {
        Some(self.ids_of(self.kernel(id)?, self.paths.scope(id)))
    }

    fn ids_of(&mut self, kernel: OpId, scope: RegionId) -> Rc<Launch> {
        if let Some(known) = self.launches.get(&kernel) {
            return Rc::clone(known);
        }
        let (tree, mut by_name, mut tokens) = (self.tree, FxHashMap::default(), Vec::new());
        let axes = match self.body.semantics(kernel) {
            Semantics::Launch(axes) => &axes[..],
            _ => &[],
        };
        for (position, axis) in (0_u8..).zip(axes) {
            let (kind, names) = match position < 3 {
                true => (IdKind::Block, ["gpu.block_id", "gpu.grid_dim"]),
                false => (IdKind::Thread, ["gpu.thread_id", "gpu.block_dim"]),
            };
            for (name, (first, kind)) in
                names.into_iter().zip([(axis.id, kind), (axis.count, IdKind::Count)])
            {
                let (key, range) = ((name, Some(position % 3)), Interval::NOT_NEGATIVE);
                let size = Some((kernel, axis.size));
                by_name.insert(
                    key,
                    Id {
                        first,
                        kind,
                        axis: key.1,
                        range,
                        launched: Some(range),
                        is_known_size: false,
                        size,
                    },
                );
                tokens.push((first, key));
            }
        }
        for reader in tree.op(kernel).regions.iter().flat_map(|&it| tree.region(it).ops.clone()) {
            let &Semantics::Id { range, kind, axis } = self.body.semantics(reader) else {
                continue;
            };
            if self.paths.scope(reader) != scope || self.kernel(reader) != Some(kernel) {
                continue;
            }
            let (first, key) = (tree.op(reader).name, (tree.op_name(reader), axis));
            let (is_known_size, range) =
                (range.at != first, Interval::new(range.least, range.greatest));
            // Where a launch has sizes, an `upper_bound` tells nothing of how many run.
            let has_block_size = || {
                let names = ["known_block_size", "gpu.known_block_size"];
                names.into_iter().any(|name| tree.attribute(kernel, name).is_some())
            };
            let has_sizes = !axes.is_empty() || kind == IdKind::Lane && has_block_size();
            let sure = if has_sizes { Interval::only(range.low) } else { range };
            let launched = launched(kind, sure, is_known_size);
            let all = by_name.entry(key).or_insert(Id {
                first,
                kind,
                axis,
                range,
                launched,
                is_known_size,
                size: None,
            });
            if all.size.is_none() {
                all.range = all.range.join(range);
                all.launched = all.launched.zip(launched).and_then(|(a, b)| a.meet(b));
            }
            tokens.push((first, key));
        }
        let launch = Rc::new(tokens.into_iter().map(|(at, key)| (at, by_name[&key])).collect());
        self.launches.insert(kernel, Rc::clone(&launch));
        launch
    }
}
