//! Bounds on every node of a graph, on the inputs where a goal holds.

use std::ops::Index;

use super::{Bounds, Draft, backward, forward};
use crate::prove::Cap;
use crate::prove::bits::graph::{Graph, Id, Kind, Node};
use crate::prove::bits::{BinOp, Int, Pred};

/// Ranges can shrink by one a round for ever, as in `x < y, y < x`.
const ROUNDS: Cap = Cap::new(6, "rounds of narrowing ranges");

#[derive(Clone)]
pub struct Ranges {
    goal: Id,
    cone: Vec<Id>,
    /// Each node's place in `cone` and `entries`.
    places: Vec<u32>,
    entries: Vec<Entry>,
    clock: u32,
}

#[derive(Clone)]
struct Entry {
    bounds: Bounds,
    /// When the bounds last shrank, and when they were last carried each way.
    changed: u32,
    carried_forward: u32,
    carried_back: u32,
}

impl Ranges {
    /// Bounds on `goal`, on `others`, and on all below them. `None` if the goal cannot hold.
    pub fn assuming(graph: &Graph, goal: Id, others: &[Id]) -> Option<Self> {
        Self::unpropagated(graph, goal, others)?.propagate(graph)
    }

    /// Knows only the constants, and that the goal holds.
    pub fn unpropagated(graph: &Graph, goal: Id, others: &[Id]) -> Option<Self> {
        let cone = graph.cone(&[others, &[goal]].concat());
        let mut places = vec![u32::MAX; graph.len()];
        let entries = (cone.iter().zip(0..))
            .map(|(&id, place)| {
                places[id.index()] = place;
                let bounds = graph
                    .as_constant(id)
                    .map_or_else(|| Bounds::full(graph[id].width), Bounds::constant);
                Entry { bounds, changed: 1, carried_forward: 0, carried_back: 0 }
            })
            .collect();
        let mut ranges = Self { goal, cone, places, entries, clock: 1 };
        ranges.settle(goal, Some(true))?;
        Some(ranges)
    }

    fn propagate(mut self, graph: &Graph) -> Option<Self> {
        for _ in ROUNDS.take(0..) {
            let before = self.clock;
            for place in (0..self.cone.len()).rev() {
                let id = self.cone[place];
                if self.last_change(graph, id) > self.entries[place].carried_back {
                    self.entries[place].carried_back = self.clock;
                    self.carry_back(id, &graph[id])?;
                }
            }
            for place in 0..self.cone.len() {
                let id = self.cone[place];
                if self.last_change(graph, id) > self.entries[place].carried_forward {
                    self.carry_forward(graph, id)?;
                    self.entries[place].carried_forward = self.clock;
                }
            }
            if self.clock == before {
                break;
            }
        }
        Some(self)
    }

    pub fn goal(&self) -> Id {
        self.goal
    }

    /// The nodes that have bounds, each after its operands.
    pub fn cone(&self) -> &[Id] {
        &self.cone
    }

    /// `None` for a node outside the cone.
    pub fn get(&self, id: Id) -> Option<&Bounds> {
        Some(&self.entries.get(*self.places.get(id.index())? as usize)?.bounds)
    }

    pub fn truth(&self, condition: Id) -> Option<bool> {
        match self[condition].halves {
            [Some(_), Some(_)] => None,
            [_, set] => Some(set.is_some()),
        }
    }

    fn entry(&self, id: Id) -> &Entry {
        &self.entries[self.places[id.index()] as usize]
    }

    fn last_change(&self, graph: &Graph, id: Id) -> u32 {
        graph[id]
            .operands()
            .iter()
            .fold(self.entry(id).changed, |last, &arg| last.max(self.entry(arg).changed))
    }

    fn narrow(&mut self, id: Id, to: impl Into<Option<Draft>>) -> Option<()> {
        let Some(to) = to.into() else { return Some(()) };
        let entry = &mut self.entries[self.places[id.index()] as usize];
        let bounds = entry.bounds.within(&to)?;
        if bounds != entry.bounds {
            self.clock += 1;
            (entry.bounds, entry.changed) = (bounds, self.clock);
        }
        Some(())
    }

    fn settle(&mut self, condition: Id, outcome: Option<bool>) -> Option<()> {
        match (self.truth(condition), outcome) {
            (Some(known), Some(outcome)) => (known == outcome).then_some(()),
            (None, Some(outcome)) => {
                self.clock += 1;
                let entry = &mut self.entries[self.places[condition.index()] as usize];
                (entry.bounds, entry.changed) =
                    (Bounds::constant(Int::from_bool(outcome)), self.clock);
                Some(())
            }
            (_, None) => Some(()),
        }
    }

    fn carry_forward(&mut self, graph: &Graph, id: Id) -> Option<()> {
        let node = &graph[id];
        let [a, b, c] = node.args;
        match node.kind {
            Kind::Const(_) | Kind::Bits(_) | Kind::IsPoison(_) => Some(()),
            Kind::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)) if node.width == 1 => {
                self.connect(op, id, a, b)
            }
            Kind::Binary(op) => self.narrow(id, forward::binary(op, &self[a], &self[b])),
            Kind::Unary(op) => self.narrow(id, forward::unary(op, &self[a])),
            Kind::Resize(sign) => self.narrow(id, forward::resize(sign, node.width, &self[a])),
            Kind::Equal => self.settle(id, forward::equal(&self[a], &self[b])),
            Kind::Less(sign) => self.settle(id, forward::less(sign, &self[a], &self[b])),
            Kind::Overflows(op, sign) => {
                let (fitting, all_fit) = forward::exact(op, sign, &self[a], &self[b]);
                let none_fits = self[c].within(&fitting).is_none();
                self.settle(id, (all_fit || none_fits).then_some(!all_fit))?;
                self.narrow(c, (self.truth(id) == Some(false)).then_some(fitting))
            }
            Kind::Choose => match self.truth(a) {
                Some(outcome) => self.narrow(id, self[if outcome { b } else { c }].draft()),
                None => match (self.arm(graph, a, true, b), self.arm(graph, a, false, c)) {
                    (Some(yes), Some(no)) => self.narrow(id, Draft::either(&yes, &no)),
                    (yes, _) => self.settle(a, Some(yes.is_some())),
                },
            },
        }
    }

    /// An arm's bounds where it is chosen. The compare that chooses it often bounds it or its
    /// operand, as in `min` and `abs`.
    fn arm(&self, graph: &Graph, condition: Id, outcome: bool, arm: Id) -> Option<Bounds> {
        let Node { kind, args: [left, right, _], .. } = graph[condition];
        let pred = match kind {
            Kind::Equal => Pred::Eq,
            Kind::Less(sign) => Pred::less(sign),
            _ => return Some(self[arm]),
        };
        let pred = if outcome { pred } else { pred.inverse() };
        let chosen = |id: Id| match id {
            _ if id == left => self[id].given(pred, &self[right]),
            _ if id == right => self[id].given(pred.swapped(), &self[left]),
            _ => Some(self[id]),
        };
        match graph[arm] {
            Node { kind: Kind::Binary(op), args: [a, b, _], .. } => {
                chosen(arm)?.within(&forward::binary(op, &chosen(a)?, &chosen(b)?))
            }
            _ => chosen(arm),
        }
    }

    /// Carries truth both ways through a connective.
    fn connect(&mut self, op: BinOp, id: Id, a: Id, b: Id) -> Option<()> {
        let [result, x, y] = [id, a, b].map(|id| self.truth(id));
        if op == BinOp::Xor {
            let xor = |p: Option<bool>, q: Option<bool>| Some(p? != q?);
            self.settle(id, xor(x, y))?;
            self.settle(a, xor(result, y))?;
            return self.settle(b, xor(result, x));
        }
        let (dominant, neutral) = (Some(op == BinOp::Or), Some(op == BinOp::And));
        if x == dominant || y == dominant {
            self.settle(id, dominant)
        } else if result == neutral || (x, y) == (neutral, neutral) {
            [id, a, b].into_iter().try_for_each(|id| self.settle(id, neutral))
        } else if result == dominant && (x == neutral || y == neutral) {
            self.settle(if x == neutral { b } else { a }, dominant)
        } else {
            Some(())
        }
    }

    fn carry_back(&mut self, id: Id, node: &Node) -> Option<()> {
        let [a, b, c] = node.args;
        let outcome = if node.width == 1 { self.truth(id) } else { None };
        match (node.kind, outcome) {
            (Kind::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)), _) if node.width == 1 => {
                self.connect(op, id, a, b)
            }
            // Until something has narrowed the result, it tells nothing.
            _ if self.entry(id).changed == 1 => Some(()),
            (Kind::Binary(op), _) => {
                self.narrow_unless_constant(a, |r| backward::left(op, &r[id], &r[b]))?;
                self.narrow_unless_constant(b, |r| backward::right(op, &r[id], &r[a]))
            }
            (Kind::Unary(op), _) => self.narrow(a, backward::unary(op, &self[id])),
            (Kind::Resize(_), _) => self.narrow(a, backward::resize(&self[id], &self[a])),
            (Kind::Equal, Some(true)) => {
                self.narrow(a, self[b].draft())?;
                self.narrow(b, self[a].draft())
            }
            (Kind::Equal, Some(false)) => {
                self.narrow(a, backward::unequal(&self[a], &self[b]))?;
                self.narrow(b, backward::unequal(&self[b], &self[a]))
            }
            (Kind::Less(sign), Some(is_less)) => {
                let (low, high) = if is_less { (a, b) } else { (b, a) };
                let [below, above] = backward::ordered(sign, is_less, &self[low], &self[high]);
                self.narrow(low, below)?;
                self.narrow(high, above)
            }
            (Kind::Overflows(op, sign), Some(false)) => {
                self.narrow_unless_constant(a, |r| backward::exact(op, sign, &r[c], &r[b]))?;
                self.narrow_unless_constant(b, |r| match op {
                    BinOp::Sub => Some(forward::exact(op, sign, &r[a], &r[c]).0),
                    BinOp::Shl => None,
                    _ => backward::exact(op, sign, &r[c], &r[a]),
                })
            }
            (Kind::Choose, _) => {
                let result = self[id].draft();
                if let Some(outcome) = self.truth(a) {
                    return self.narrow(if outcome { b } else { c }, result);
                }
                self.settle(a, self[b].within(&result).is_none().then_some(false))?;
                self.settle(a, self[c].within(&result).is_none().then_some(true))
            }
            _ => Some(()),
        }
    }

    fn narrow_unless_constant(
        &mut self,
        id: Id,
        to: impl Fn(&Self) -> Option<Draft>,
    ) -> Option<()> {
        if self[id].as_constant().is_some() { Some(()) } else { self.narrow(id, to(self)) }
    }
}

impl Index<Id> for Ranges {
    type Output = Bounds;

    fn index(&self, id: Id) -> &Bounds {
        &self.entry(id).bounds
    }
}
