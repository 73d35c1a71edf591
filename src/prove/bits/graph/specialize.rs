//! Rebuilds a goal with what it implies put in, which lets the identities fire anew.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Graph, Id, Kind};
use crate::prove::bits::Int;
use crate::prove::bits::range::Ranges;
use crate::prove::bits::semantics::Algebra;

impl Graph {
    /// A goal that holds on the same inputs, in which known constants and the earlier side of each
    /// known equation stand for the nodes that they equal. `None` if no word would change.
    pub fn specialize(&mut self, ranges: &Ranges) -> Option<Id> {
        let (cone, known) = (ranges.cone(), |id: Id| ranges[id].as_constant());
        let is_odd = |graph: &Self, id: Id| {
            let whole = if let Kind::Resize(_) = graph[id].kind { graph[id].args[0] } else { id };
            [id, whole]
                .into_iter()
                .filter_map(|id| ranges.get(id))
                .any(|bounds| bounds.ones().bit(0))
        };
        let mut cancelled = FxHashMap::default();
        let mut earlier = FxHashMap::default();
        let mut changes_a_word = false;
        for &id in cone {
            let node = self[id];
            let [a, b, _] = node.args;
            if node.kind == Kind::Equal
                && let Some(simpler) = self.without_odd_factor(a, b, is_odd)
            {
                cancelled.insert(id, simpler);
            }
            match node.kind {
                Kind::Const(_) => {}
                Kind::Equal if known(id).is_some_and(Int::is_one) && known(a).is_none() => {
                    earlier.insert(a.max(b), a.min(b));
                }
                Kind::Choose if known(a).is_some() => changes_a_word = true,
                _ => changes_a_word |= node.width > 1 && known(id).is_some(),
            }
        }
        if !changes_a_word && earlier.is_empty() && cancelled.is_empty() {
            return None;
        }
        let mut new = vec![Id::FALSE; self.len()];
        let mut goal = Id::TRUE;
        for &id in cone {
            let node = self[id];
            let args: SmallVec<[Id; 3]> =
                node.operands().iter().map(|arg| new[arg.index()]).collect();
            let rebuilt = if args[..] == *node.operands() { id } else { node.apply(self, &args) };
            new[id.index()] = match (known(id), earlier.get(&id)) {
                (Some(value), _) => self.constant(value),
                (None, Some(equal)) => new[equal.index()],
                (None, None) => rebuilt,
            };
            if let Some(simpler) = cancelled.get(&id) {
                let agrees = self.equal(simpler, &new[id.index()]);
                goal = self.and(&goal, &agrees);
            }
            // The node's own definition still binds its operands.
            if new[id.index()] != rebuilt {
                let agrees = self.equal(&rebuilt, &new[id.index()]);
                goal = self.and(&goal, &agrees);
            }
        }
        Some(goal)
    }
}
