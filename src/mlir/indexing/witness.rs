//! Points that are runs.
//!
//! A point is a run if it meets every guard, if nothing but those stands in the way, and if each
//! variable surely takes its value there whatever the others are. That holds for a lane, for an id
//! within the launch, and for the iteration number of a loop around the operation. It never holds
//! for an unknown value, so what is claimed of such a run is proved for all of those. Calls are taken to return, and loops to end.

use super::guards::Guard;
use super::{Formulas, Source};
use crate::formula::{Effort, Interval, Node, Op};
use crate::mlir::dialect::{IdKind, Semantics};
use crate::mlir::paths::Gate;
use crate::mlir::syntax::OpId;

/// Each variable with its number, as a constant.
pub(super) type Point = Vec<(Node, Node)>;

impl<'a> Formulas<'a> {
    /// A run of the operation that meets the conditions, with `subject` as great as it can be.
    pub(super) fn witness(
        &mut self,
        id: OpId,
        subject: Node,
        conditions: &[Node],
    ) -> Option<Point> {
        let is_open = |&node: &Node| {
            self.graph.as_constant(node) != Some(0)
                && self.graph.variables(node).iter().all(|&it| self.is_swept(it))
        };
        conditions.iter().all(is_open).then_some(())?;
        // Most accesses are in bounds, and that question recurs more often.
        (!self.rules_out(id, conditions, Effort::Full) && self.paths.has_only_gates(id))
            .then_some(())?;
        let (guards, is_whole) = self.guards(id);
        let passed: Vec<Node> =
            guards.iter().map(|it| it.condition.filter(|_| is_whole)).collect::<Option<_>>()?;
        let mut all = [conditions, &passed].concat();
        let variables = self.graph.variables_of(all.iter().copied().chain([subject]));
        // The guards of a launch name every id, also those that nothing reads.
        let own = guards.iter().filter(|it| !self.is_launch(it.gate));
        let own = own.filter_map(|it| it.condition);
        let read = self.graph.variables_of(own.chain([subject]).chain(conditions.iter().copied()));
        (!self.has_tied_mapping(id, &read)).then_some(())?;
        let mut kinds = Vec::new();
        for variable in variables {
            let sure = self.sure_values(id, variable, &guards, &mut kinds)?;
            let limit = self.graph.constant(sure.high.min(self.graph.range(variable).high) + 1);
            all.push(self.graph.less(variable, limit));
        }
        // Other kinds of id are made of one another, and do not vary apart.
        let are_all = |kind| kinds.iter().all(|it| it.0 == kind || it.0 == IdKind::Block);
        (kinds.len() < 2 || are_all(IdKind::Thread) || are_all(IdKind::Lane)).then_some(())?;
        // Two dialects may have a name each for one id.
        kinds.iter().all(|a| kinds.iter().all(|b| a.0 != b.0 || a.1 == b.1)).then_some(())?;
        let (found, variables) = self.greatest(subject, &all, Effort::Full);
        Some(
            variables
                .into_iter()
                .zip(found.point?)
                .map(|(it, number)| (it, self.graph.constant(number)))
                .collect(),
        )
    }

    fn is_launch(&self, gate: Gate) -> bool {
        let Gate::Region(region) = gate else { return false };
        matches!(self.body.semantics(self.tree.region(region).owner), Semantics::Launch(_))
    }

    /// The first values of a variable, which it surely takes. The kind and the dialect of an id join `kinds`.
    fn sure_values(
        &mut self,
        id: OpId,
        variable: Node,
        guards: &[Guard],
        kinds: &mut Vec<(IdKind, &'a str)>,
    ) -> Option<Interval> {
        let whole = self.graph.range(variable);
        match self.source(variable)? {
            Source::Lane(_) => Some(whole),
            Source::Id(first) => {
                let own = *self.launch(id)?.get(&first)?;
                kinds.push((
                    own.kind,
                    self.tree.op_name(self.tree.op_at(first)?).split('.').next()?,
                ));
                self.sure_ids(id, own)
            }
            Source::Iteration(at) => {
                guards.iter().find(|guard| guard.iteration == Some(variable))?;
                let Some(solved) = self.recall(|memo| memo.solved.get(&at)) else {
                    return Some(whole);
                };
                let is_sure = solved?.continues.is_some_and(|it| self.stays_false(it, variable));
                Some(if is_sure { whole } else { Interval::only(0) })
            }
            _ => None,
        }
    }

    /// Whether a loop's condition, once false, is false in all later iterations. Then an iteration
    /// takes place whenever the condition holds in the one before it.
    fn stays_false(&mut self, goes_on: Node, iteration: Node) -> bool {
        let (zero, next) = (self.graph.constant(0), self.graph.offset(iteration, 1));
        let next = self.graph.apply(Op::Within(self.graph.range(iteration)), &[next]);
        let conditions =
            [self.graph.not(goes_on), self.graph.substitute(goes_on, &[(iteration, next)])];
        self.greatest(zero, &conditions, Effort::Full).0.bound.is_none()
    }

    pub(super) fn number_at(&mut self, node: Node, point: &Point) -> Option<i128> {
        let there = self.graph.substitute(node, point);
        self.graph.as_constant(there)
    }
}
