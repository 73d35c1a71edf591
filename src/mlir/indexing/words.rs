//! Puts formulas, points and the facts behind them into the user's names.

use super::recurrences::Solution;
use super::witness::Point;
use super::{Formulas, Memo, Source};
use crate::formula::{Bits, Effort, Interval, Names, Node, Op};
use crate::mlir::dialect::{Semantics, Width};
use crate::mlir::paths::Gate;
use crate::mlir::syntax::{At, Kind, OpId, Origin, Value};
use crate::report::{Prose, Reason, prose};

/// Further operands are shown by name.
const MOST_OPERATIONS: usize = 24;

impl Names for Formulas<'_> {
    fn text(&self, name: u32) -> String {
        match self.sources[name as usize] {
            Source::Value(value) | Source::Name(value) => self.tree.name_of(value),
            Source::Size(value, dimension) => {
                format!("dim({}, {dimension})", self.tree.name_of(value))
            }
            Source::Lane(dimension) => lane_name(dimension),
            _ => "?".into(),
        }
    }

    fn bits(&self, name: u32) -> Option<Bits> {
        match self.sources[name as usize] {
            Source::Value(value) | Source::Name(value) => self.bits_of(value),
            _ => None,
        }
    }
}

impl Formulas<'_> {
    pub fn show(&self, number: Node) -> Option<String> {
        self.graph.show(number, self)
    }

    pub(super) fn show_condition(&self, condition: Node) -> Option<String> {
        self.graph.show_condition(condition, self)
    }

    /// Such as `%at[i] = %base + i`, for a vector or tensor. Scalars keep their names.
    pub fn lane_formula(&mut self, value: Value) -> Option<String> {
        let (tree, own) = (self.tree, self.unknown(value, Interval::ALL)?);
        let mut named = Memo::default();
        let (mut waiting, mut count) = (vec![value], 0);
        while let Some(next) = waiting.pop() {
            let Some(node) = self.value(next) else { continue };
            let definition = tree.definition(next);
            let is_composed = self.body.type_of(next)?.shaped().is_some()
                && matches!(definition.origin, Origin::Result(_))
                && tree.op(definition.op).regions.is_empty();
            if is_composed && count < MOST_OPERATIONS {
                count += 1;
                waiting.extend(
                    tree.own_tokens(definition.op)
                        .filter(|&at| tree.is_use(at))
                        .map(|at| tree.value(at)),
                );
            } else {
                let leaf = self.unknown(next, self.graph.range(node))?;
                named.values.insert(next, leaf);
            }
        }
        let whole = std::mem::replace(&mut self.memo, named);
        let formula = self.value(value);
        self.memo = whole;
        let mut formula = formula.filter(|&it| {
            self.graph.as_constant(it).is_none() && self.source(it) != self.source(own)
        })?;
        // The value's own type says how it wraps.
        let bits = self.bits_of(value)?;
        if *self.graph.op(formula) == Op::Wrap(bits) {
            formula = self.graph.operands(formula)[0];
        }
        let rank = self.shape(value).filter(|shape| !shape.is_empty())?.len();
        let indices: Vec<String> = (0..rank).map(lane_name).collect();
        let text = match bits.0 {
            [1, 1] => self.show_condition(formula),
            _ => self.show(formula),
        };
        Some(format!("{}[{}] = {}", tree.name_of(value), indices.join(", "), text?))
    }

    /// Such as "`%off` grows by `4` in each iteration", for a carried value or for its loop's result.
    pub fn progression(&mut self, value: Value) -> Option<Prose> {
        let (tree, definition) = (self.tree, self.tree.definition(value));
        let exit = match (definition.origin, self.body.semantics(definition.op)) {
            (Origin::Result(first), Semantics::Loop(nest)) => {
                Some(nest.carried.get((first + value.number) as usize)?)
            }
            (Origin::Argument, _) => None,
            _ => return None,
        };
        let argument = exit.map_or(definition.at, |it| it.argument);
        self.value(tree.value(argument))?;
        let mut systems = self.memo.solved.values().flatten().map(|it| &it.system);
        let own =
            systems.find_map(|it| it.recurrences.iter().find(|it| it.argument == argument))?;
        let Some(Solution::Progression { stride, .. }) = own.solution else { return None };
        let stride = match self.graph.as_constant(stride) {
            Some(number) => number.to_string(),
            None => {
                // It is named by the other operand of the operation that adds it.
                let users = tree.uses().swap_remove(tree.value(argument).definition as usize);
                let mut operands =
                    users.into_iter().filter_map(|at| tree.op_at(at)).flat_map(|id| {
                        tree.own_tokens(id).filter(|&at| tree.is_use(at)).map(move |at| (id, at))
                    });
                let (_, at) = operands.find(|&(id, at)| self.read(id, at) == Some(stride))?;
                tree.word(at).to_owned()
            }
        };
        let name = tree.name_of(value);
        Some(match exit {
            Some(it) => {
                prose!(
                    "`{}` is `{}`, plus `{}` for each iteration.",
                    name,
                    tree.word(it.init),
                    stride
                )
            }
            None => prose!("`{}` grows by `{}` in each iteration.", name, stride),
        })
    }

    /// The value that a reader knows a variable by: an id, or a variable of a loop.
    pub(super) fn counter(&mut self, variable: Node) -> Option<Value> {
        match self.source(variable)? {
            Source::Id(at) | Source::Iteration(at) if self.tree.kind(at) == Kind::Value => {
                Some(self.tree.value(at))
            }
            Source::Id(name) => self.tree.result(self.tree.op_at(name)?, 0),
            Source::Iteration(at) => {
                let solved = self.recall(|memo| memo.solved.get(&at))??;
                let is_counter = |it: &&(At, Node)| {
                    self.graph.variables(it.1).contains(&variable)
                        && self.shape(self.tree.value(it.0)) == Some(Vec::new())
                };
                solved.values.iter().find(is_counter).map(|it| self.tree.value(it.0))
            }
            _ => None,
        }
    }

    /// The variables of `nodes` and of the guards that bear on them, each once.
    fn variables_behind(&mut self, id: OpId, nodes: &[Node]) -> Vec<Node> {
        let guards = self.guards_on(id, nodes);
        let all = nodes.iter().copied().chain(guards.iter().filter_map(|guard| guard.condition));
        self.graph.variables_of(all).into_vec()
    }

    /// The ids and loop variables that `node` depends on, each as `%i = 7`, in the order of the text.
    pub(super) fn place(&mut self, id: OpId, node: Node, point: &Point) -> Vec<String> {
        let mut counters: Vec<Value> = self
            .variables_behind(id, &[node])
            .into_iter()
            .filter_map(|it| self.counter(it))
            .collect();
        counters.sort_by_key(|&value| self.tree.definition(value).at);
        let assigned = |value: Value| {
            let node = self.value(value)?;
            Some(format!("{} = {}", self.tree.name_of(value), self.number_at(node, point)?))
        };
        counters.into_iter().filter_map(assigned).collect()
    }

    /// What is known of the variables of `nodes` at an operation, in the order of the text.
    pub fn reasons(&mut self, id: OpId, nodes: &[Node]) -> Vec<Reason> {
        let tree = self.tree;
        let mut all: Vec<(At, Prose)> =
            self.variables_behind(id, nodes).into_iter().filter_map(|it| self.extent(it)).collect();
        for guard in self.guards_on(id, nodes).into_iter().filter(|guard| guard.iteration.is_none())
        {
            all.extend(match (self.paths.test(guard.gate), guard.gate) {
                (Some((op, at, outcome)), _) => {
                    Some((tree.op(op).name, prose!("`{}` is {} here", tree.word(at), outcome)))
                }
                (None, Gate::Region(region))
                    if let Semantics::Launch(_) =
                        self.body.semantics(tree.region(region).owner) =>
                {
                    let bound = guard.condition.and_then(|it| self.in_names(id, it));
                    let at = tree.op(tree.region(region).owner).name;
                    bound.and_then(|it| self.show_condition(it)).map(|it| (at, prose!("`{}`", it)))
                }
                (None, Gate::Region(region)) => {
                    let op = tree.region(region).owner;
                    Some((tree.op(op).name, prose!("this region of `{}` runs", tree.op_name(op))))
                }
                _ => None,
            });
        }
        all.sort_by_key(|it| it.0);
        all.dedup();
        all.into_iter().map(|(at, text)| Reason::at(tree.span(at), text)).collect()
    }

    /// The range of each computed operand of `id` where `user` runs, and the facts behind those.
    pub fn operand_reasons(&mut self, id: OpId, user: OpId) -> Vec<Reason> {
        let (tree, mut nodes, mut reasons) = (self.tree, Vec::new(), Vec::new());
        for at in tree.own_tokens(id).filter(|&at| tree.is_use(at)) {
            let is_plain = self
                .paths
                .definer(id, at)
                .is_some_and(|it| matches!(self.body.semantics(it), Semantics::Constant { .. }));
            let Some(node) = self.read(id, at).filter(|_| !is_plain) else { continue };
            nodes.push(node);
            let is_number =
                self.body.type_at(at).is_some_and(|ty| ty.width() != Some(Width::Bits(1)));
            let words = match is_number {
                true => self
                    .range_in_type(user, tree.value(at), node, Effort::Full)
                    .and_then(|range| range.describe()),
                false => self.graph.as_constant(node).map(|it| prose!("always {}", it != 0)),
            };
            let words = words.map(|it| prose!("`{}` is ", tree.word(at)).then(it));
            reasons
                .extend(words.map(|words| Reason::at(tree.span(tree.definition_of(at).at), words)));
        }
        let mut all = self.reasons(user, &nodes);
        all.retain(|general| reasons.iter().all(|own| own.place != general.place));
        all.extend(reasons);
        all
    }

    /// The numbers that a variable takes, with the token that says so.
    fn extent(&mut self, variable: Node) -> Option<(At, Prose)> {
        let value = match self.source(variable)? {
            Source::Value(value) => value,
            _ => self.counter(variable)?,
        };
        let (definition, name) = (self.tree.definition(value), self.tree.name_of(value));
        let counted = (definition.origin == Origin::Argument
            && (definition.op as usize) < self.tree.ops.len())
        .then(|| self.counted(definition.op))
        .flatten();
        let counting = counted
            .as_ref()
            .and_then(|it| it.counters.iter().find(|it| it.variable == definition.at));
        if let Some(it) = counting
            && let [Some(first), Some(end), Some(step)] =
                [it.first, it.end, it.step].map(|it| self.graph.as_constant(it))
        {
            let steps = if step == 1 { Prose::default() } else { prose!(", in steps of {}", step) };
            // Only the variable of an unsigned loop can read as less than its first value.
            let own = self.value(value)?;
            let sign = if self.graph.range(own).low < first.min(0) { "u" } else { "" };
            let bounds = prose!("`{} <={} {} <{} {}`", first, sign, name, sign, end);
            return Some((definition.at, bounds.then(steps)));
        }
        let words = self.own_range(value, Effort::Quick)?.describe()?;
        Some((definition.at, prose!("`{}` is ", name).then(words)))
    }
}

fn lane_name(dimension: usize) -> String {
    ["i", "j", "k", "l"].get(dimension).map_or(format!("i{dimension}"), |&it| it.into())
}
