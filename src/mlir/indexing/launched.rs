//! Which values of a GPU id surely run.
//!
//! An `upper_bound` is taken for the size of the launch, unless the kernel says that this is smaller.

use super::Formulas;
use super::ids::{Id, Launch};
use crate::formula::Interval;
use crate::mlir::dialect::IdKind;
use crate::mlir::item::LAUNCHES_KERNELS;
use crate::mlir::syntax::OpId;

/// A bound this high is the limit of the hardware, and says nothing of how many are launched.
const THREAD_LIMIT: i128 = 1024;
const BLOCK_LIMIT: i128 = 65_535;
const LANE_LIMIT: i128 = 128;

/// After one of these, IREE, SPIR-V, ROCDL and NVVM list the threads of a block along each axis.
const BLOCK_SIZE_WORDS: [&str; 4] =
    ["workgroup_size", "reqd_work_group_size", "maxntid", "reqntid"];

/// What one id says of itself. Without a bound, only its first value is sure.
pub(super) fn launched(kind: IdKind, range: Interval, is_known_size: bool) -> Option<Interval> {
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

impl Formulas<'_> {
    /// The values that an id surely takes in the kernel around an operation.
    pub(super) fn sure_ids(&mut self, id: OpId, own: Id) -> Option<Interval> {
        let (kernel, launch, declared) = (self.kernel(id)?, self.launch(id)?, own.launched?);
        if self.tree.op_name(kernel) == "gpu.launch" {
            return Some(declared);
        }
        let is_launched_here = self.context.lookup(LAUNCHES_KERNELS).is_some();
        (!self.is_helper(kernel, is_launched_here)).then_some(())?;
        let stated = self.stated_block_size(kernel);
        let threads_along = |axis: u8| {
            let ids =
                launch.values().filter(|it| (it.kind, it.axis) == (IdKind::Thread, Some(axis)));
            let read = ids.filter_map(|it| Some(it.launched?.high + 1)).min()?;
            let others = self.greatest_count(&launch, "gpu.block_dim", Some(axis));
            others.into_iter().chain(stated.map(|it| it[usize::from(axis)])).chain([read]).min()
        };
        let threads = (0..3).filter_map(threads_along).reduce(i128::saturating_mul);
        let count = match own.kind {
            _ if is_launched_here && !own.is_known_size => Some(1),
            IdKind::Thread if threads > Some(THREAD_LIMIT) => Some(1),
            IdKind::Thread => own.axis.and_then(threads_along),
            IdKind::Block => self.greatest_count(&launch, "gpu.grid_dim", own.axis),
            IdKind::Lane => {
                let in_block = stated.into_iter().flatten().reduce(i128::saturating_mul);
                let width = self.greatest_count(&launch, "gpu.subgroup_size", None);
                [threads, in_block, width].into_iter().flatten().min()
            }
            _ => None,
        };
        count.map_or(Some(declared), |count| declared.meet(Interval::new(0, count.max(1) - 1)))
    }

    /// Whether only other functions can call it, which they may do in some threads alone.
    fn is_helper(&self, function: OpId, are_kernels_marked: bool) -> bool {
        let tree = self.tree;
        let says = |words: &[&str]| {
            tree.own_tokens(function).any(|at| words.contains(&tree.word(at).trim_matches('"')))
        };
        match are_kernels_marked || tree.op_name(function) == "gpu.func" {
            true => !says(&["kernel", "gpu.kernel"]),
            false => says(&["private", "internal"]),
        }
    }

    fn greatest_count(&self, launch: &Launch, name: &str, axis: Option<u8>) -> Option<i128> {
        let is_named = |it: &&Id| {
            it.axis == axis
                && self.tree.op_at(it.first).is_some_and(|op| self.tree.op_name(op) == name)
        };
        launch.values().filter(is_named).map(|it| it.range.high).min()
    }

    /// The least size along each axis that the attributes of a function list.
    fn stated_block_size(&self, function: OpId) -> Option<[i128; 3]> {
        let words: Vec<&str> =
            self.tree.own_tokens(function).map(|at| self.tree.word(at)).collect();
        let header = words.join(" ");
        let text = self.without_aliases(&header).unwrap_or(header);
        let places = BLOCK_SIZE_WORDS.iter().flat_map(|word| text.match_indices(word));
        let lists = places.filter_map(|(at, word)| {
            let value = text[at + word.len()..].trim_start_matches(['"', ' ']).strip_prefix('=')?;
            Some(listed_sizes(value))
        });
        lists.reduce(|a, b| [0, 1, 2].map(|axis| a[axis].min(b[axis])))
    }
}

/// Reads `[64, 2]` or `array<i32: 64, 2>`. A size that is missing or no plain number counts as 1.
fn listed_sizes(text: &str) -> [i128; 3] {
    let list = text.split([']', '>']).next().and_then(|it| it.split_once(['[', ':']));
    let mut entries = list.map_or("", |it| it.1).split(',');
    [(); 3].map(|()| {
        let number = entries.next().and_then(|it| it.split(':').next()?.trim().parse().ok());
        number.unwrap_or(1)
    })
}
