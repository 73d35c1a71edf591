use std::any::Any;
use std::sync::{Arc, LazyLock, Weak};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Node, Structure};

type AnyNode = dyn Any + Send + Sync;
type Bucket = SmallVec<[Weak<AnyNode>; 1]>;

/// Nodes of every type, by structural hash. No node may be dropped while a guard is held, since a
/// drop comes back into the map.
static TABLE: LazyLock<DashMap<u64, Bucket, FxBuildHasher>> =
    LazyLock::new(|| DashMap::with_hasher_and_shard_amount(FxBuildHasher, 64));

/// How many nodes are alive in the whole process.
pub fn live_nodes() -> usize {
    TABLE.iter().map(|bucket| bucket.len()).sum()
}

pub(super) fn get_or_create<T: Structure>(hash: u64, value: T) -> Arc<Node<T>> {
    // Declared before the guard, so dropped after it, as is `value`.
    let mut others: Vec<Arc<AnyNode>> = Vec::new();
    let mut bucket = TABLE.entry(hash).or_default();
    for candidate in bucket.iter().filter_map(Weak::upgrade) {
        match candidate.downcast::<Node<T>>() {
            Ok(node) if node.value.as_ref() == Some(&value) => return node,
            Ok(node) => others.push(node),
            Err(node) => others.push(node),
        }
    }
    let node = Arc::new(Node { hash, value: Some(value) });
    bucket.push(Arc::downgrade(&node) as Weak<AnyNode>);
    node
}

pub(super) fn forget<T: Structure>(node: &Node<T>) {
    TABLE.remove_if_mut(&node.hash, |_, bucket| {
        bucket.retain(|entry| !std::ptr::addr_eq(entry.as_ptr(), node));
        bucket.is_empty()
    });
}
