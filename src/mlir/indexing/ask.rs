//! Questions on formulas at an operation, for the query service.

use super::Formulas;
use super::guards::Guard;
use crate::affine;
use crate::formula::{Effort, Greatest, Interval, Node, Question};
use crate::mlir::paths::Gate;
use crate::mlir::syntax::{OpId, Origin, Value};
use crate::prove::integer::Int;
use crate::report::Prose;

/// The values of a formula.
#[derive(Clone, Copy)]
pub struct Range {
    pub interval: Interval,
    /// Every value is `offset` plus a multiple of `stride`.
    pub stride: i128,
    pub offset: i128,
}

impl Formulas<'_> {
    /// The answer, and the variables that its point speaks of.
    pub(super) fn greatest(
        &self,
        subject: Node,
        conditions: &[Node],
        effort: Effort,
    ) -> (Greatest, Vec<Node>) {
        let open = Greatest { bound: Some(self.graph.range(subject).high), point: None };
        if conditions.iter().any(|&it| self.graph.as_constant(it) == Some(0)) {
            return Default::default();
        }
        match Question::new(&self.graph, subject, conditions) {
            Some((question, variables)) => {
                (self.context.queries().greatest(question, effort), variables)
            }
            None => (open, Vec::new()),
        }
    }

    /// `None` if the conditions never hold where the subject is defined.
    pub(super) fn interval(
        &mut self,
        subject: Node,
        conditions: &[Node],
        effort: Effort,
    ) -> Option<Interval> {
        if conditions.is_empty() && self.graph.operands(subject).is_empty() {
            return Some(self.graph.range(subject));
        }
        let negated = self.graph.negated(subject);
        let high = self.greatest(subject, conditions, effort).0.bound?;
        let low = self.greatest(negated, conditions, effort).0.bound?;
        Interval::new(if low == i128::MAX { i128::MIN } else { -low }, high)
            .meet(self.graph.range(subject))
    }

    /// Those of `others` whose condition shares a variable with `nodes`, or with another of those.
    /// The rest would only make a search longer.
    pub(super) fn bearing_on<T>(
        &self,
        nodes: &[Node],
        mut others: Vec<T>,
        condition: impl Fn(&T) -> Option<Node>,
    ) -> Vec<T> {
        let mut variables = self.graph.variables_of(nodes.iter().copied());
        let own = |other: &T| condition(other).map_or(&[][..], |it| self.graph.variables(it));
        let mut found = Vec::new();
        while let Some(index) =
            others.iter().position(|it| own(it).iter().any(|it| variables.contains(it)))
        {
            variables.extend_from_slice(own(&others[index]));
            found.push(others.remove(index));
        }
        found
    }

    /// The guards of an operation that bear on `nodes`.
    pub(super) fn guards_on(&mut self, id: OpId, nodes: &[Node]) -> Vec<Guard> {
        if nodes.iter().all(|&it| self.graph.variables(it).is_empty()) {
            return Vec::new();
        }
        let guards = self.guards(id).0;
        self.bearing_on(nodes, guards, |guard| guard.condition)
    }

    /// `conditions`, and the guards that bear on them or on `subject`.
    pub(super) fn conditions_at(
        &mut self,
        id: OpId,
        subject: Node,
        conditions: &[Node],
    ) -> Vec<Node> {
        let guards = self.guards_on(id, &[&[subject], conditions].concat());
        let all =
            conditions.iter().copied().chain(guards.into_iter().filter_map(|it| it.condition));
        all.filter(|&it| self.graph.as_constant(it) != Some(-1)).collect()
    }

    /// Whether it is proved that no run of the operation meets all the conditions.
    pub fn rules_out(&mut self, id: OpId, conditions: &[Node], effort: Effort) -> bool {
        let zero = self.graph.constant(0);
        if conditions.contains(&zero) {
            return true;
        }
        let conditions = self.conditions_at(id, zero, conditions);
        self.greatest(zero, &conditions, effort).0.bound.is_none()
    }

    /// The outcome that a condition has in every lane and every run of an operation. Guards that
    /// contradict each other give none.
    pub fn outcome(&mut self, id: OpId, condition: Node, effort: Effort) -> Option<bool> {
        let denial = self.graph.not(condition);
        let [is_never, is_always] = [condition, denial].map(|it| self.rules_out(id, &[it], effort));
        (is_never != is_always).then_some(is_always)
    }

    /// The values of `node` in the runs of an operation that meet the conditions.
    pub fn range(
        &mut self,
        id: OpId,
        node: Node,
        conditions: &[Node],
        effort: Effort,
    ) -> Option<Range> {
        let conditions = self.conditions_at(id, node, conditions);
        let interval = self.interval(node, &conditions, effort)?;
        let (stride, offset) =
            Question::new(&self.graph, node, &[]).map_or((1, 0), |it| it.0.congruence());
        Some(Range { interval, stride, offset })
    }

    /// The values that a value takes where it is defined, as far as they say more than its type.
    pub fn own_range(&mut self, value: Value, effort: Effort) -> Option<Range> {
        let (tree, definition) = (self.tree, self.tree.definition(value));
        let id = match definition.origin {
            Origin::Result(_) => definition.op,
            // An argument is defined where the first operation of its block runs.
            Origin::Argument => {
                let next = tree.ops.partition_point(|op| op.first < definition.at) as OpId;
                let ops = &tree.regions.get(definition.region as usize)?.ops;
                if ops.is_empty() {
                    return self.range_in_empty_loop(value, effort);
                }
                Some(next.max(ops.start)).filter(|it| ops.contains(it))?
            }
            Origin::Guessed | Origin::Free => return None,
        };
        let node = self.value(value)?;
        self.range_in_type(id, value, node, effort)
    }

    /// The custom form leaves out a terminator, which may be all that a body has.
    fn range_in_empty_loop(&mut self, variable: Value, effort: Effort) -> Option<Range> {
        let definition = self.tree.definition(variable);
        self.tree.ops.get(definition.op as usize)?;
        self.counted(definition.op)?;
        let guards = self.guards_of(Gate::Region(definition.region));
        let conditions: Vec<Node> = guards.iter().filter_map(|it| it.condition).collect();
        let node = self.value(variable)?;
        let range = self.range(definition.op, node, &conditions, effort)?;
        self.within_type(variable, range)
    }

    /// Like `range` for `node`, which is `value`. An end that only its type sets is left open.
    pub fn range_in_type(
        &mut self,
        id: OpId,
        value: Value,
        node: Node,
        effort: Effort,
    ) -> Option<Range> {
        let range = (!self.is_pointer(value)).then(|| self.range(id, node, &[], effort))??;
        self.within_type(value, range)
    }

    fn within_type(&self, value: Value, range: Range) -> Option<Range> {
        let whole = self.bits_of(value)?.widest();
        let interval = range.interval.meet(whole)?;
        let Range { interval, stride, offset } = Range { interval, ..range }.opened(whole);
        Some(Range { interval: interval.in_steps(stride, offset)?, stride, offset })
    }
}

impl Range {
    /// Opens the ends that only a type sets. Near the ends of 64 bits, a bound is such an accident too.
    fn opened(self, of_type: Interval) -> Self {
        let (Interval { low, high }, telling) = (self.interval, Interval::signed(62));
        let interval = Interval::new(
            if low <= of_type.low.max(telling.low) { i128::MIN } else { low },
            if high >= of_type.high.min(telling.high) { i128::MAX } else { high },
        );
        if low == high { self } else { Self { interval, ..self } }
    }

    pub fn as_index(self) -> Self {
        self.opened(Interval::ALL)
    }

    /// Opens the ends that are too far out to tell a reader anything.
    pub fn as_readable(self) -> Self {
        self.opened(Interval::signed(30))
    }

    /// The ends that are bounds.
    pub fn ends(self) -> [Option<i64>; 2] {
        [self.interval.low, self.interval.high].map(|end| end.try_into().ok())
    }

    /// Whether it lies within `other` with an end to spare.
    pub fn is_narrower_than(self, other: &affine::Range) -> bool {
        let end =
            |end: &Option<Int>, open| end.as_ref().and_then(Int::to_i64).map_or(open, i128::from);
        let other = Interval::new(end(&other.low, i128::MIN), end(&other.high, i128::MAX));
        self.interval.is_within(other) && self.interval != other
    }

    /// Such as "in `[0, 28]`, a multiple of 4"; `None` if nothing is known.
    pub fn describe(self) -> Option<Prose> {
        let [low, high] = self.ends();
        let (stride, offset) =
            match (low.filter(|_| low == high), self.stride.try_into(), self.offset.try_into()) {
                (Some(only), ..) => (0, only),
                (_, Ok(stride @ 1..), Ok(offset)) => (stride, offset),
                _ => (1_i64, 0),
            };
        let [low, high] = [low, high].map(|end| end.map(Into::into));
        affine::Range {
            low,
            high,
            stride: stride.into(),
            offset: offset.into(),
            premises: Vec::new(),
        }
        .describe()
    }
}
