//! Loops whose bounds are known when they start. A variable is its first value plus a number of
//! steps, which takes the step to be positive and the last increment not to overflow.

use std::rc::Rc;

use super::{Formulas, Source};
use crate::affine::{Constraint, Extremum, Notation, Parsed, Var};
use crate::formula::{Bits, Interval, Node, Op};
use crate::mlir::dialect::{Counter, Expressions, IndexingLoop, Loop, Semantics};
use crate::mlir::facts::shared_bounds;
use crate::mlir::syntax::{At, OpId};
use crate::prove::bits::Sign;

#[derive(Default)]
pub(super) struct Counted {
    pub counters: Vec<Counting>,
    /// The arguments of the body that follow from the iteration numbers.
    pub arguments: Vec<(At, Node)>,
    /// What else must hold for the body to run.
    pub conditions: Vec<Node>,
}

pub(super) struct Counting {
    pub variable: At,
    pub iteration: Node,
    /// That this iteration takes place.
    pub runs: Node,
    pub first: Node,
    pub end: Node,
    pub step: Node,
}

impl Formulas<'_> {
    pub(super) fn counted(&mut self, id: OpId) -> Option<Rc<Counted>> {
        if let Some(known) = self.recall(|memo| memo.counted.get(&id)) {
            return known;
        }
        let counted = match self.body.semantics(id) {
            Semantics::Loop(nest) => self.nest(id, nest),
            Semantics::IndexingLoop(indexing) => self.over_domain(id, indexing),
            _ => None,
        };
        self.latest().counted.entry(id).insert_entry(counted.map(Rc::new)).get().clone()
    }

    fn nest(&mut self, id: OpId, nest: &Loop) -> Option<Counted> {
        let (mut counted, bits) = (Counted::default(), self.bits(nest.width)?);
        let sign = if nest.is_unsigned { Sign::Unsigned } else { Sign::Signed };
        for counter in &nest.counters {
            (!counter.has_literal_past(self.context.index_widths()[0])).then_some(())?;
            let [lower, upper] = self.sides(id, counter)?;
            let (first, end) =
                (self.extremum(Extremum::Max, &lower)?, self.extremum(Extremum::Min, &upper)?);
            let parts = [first, end, self.operand(id, counter.step)?];
            let [first, end, step] = parts.map(|part| self.reading(sign, part, bits));
            let most = if nest.is_unsigned { (1 << bits.0[0]) - 1 } else { bits.narrowest().high };
            let number = self.count(&mut counted, counter.variable, [first, end, step], most)?;
            let value =
                if nest.is_unsigned { self.graph.apply(Op::Wrap(bits), &[number]) } else { number };
            counted.arguments.push((counter.variable, value));
        }
        Some(counted)
    }

    /// The results of the lower and of the upper map.
    fn sides(&mut self, id: OpId, counter: &Counter) -> Option<[Vec<Node>; 2]> {
        let (Some(results), Expressions::Applied(lower), Expressions::Applied(upper)) =
            (&counter.shared, &counter.lower, &counter.upper)
        else {
            return Some([
                self.expressions(id, &counter.lower)?,
                self.expressions(id, &counter.upper)?,
            ]);
        };
        let sides = shared_bounds(self.body, self.context, [lower, upper])?;
        let mut side =
            |it: usize| Some(self.application(id, &sides[it])?.get(results[it].clone())?.to_vec());
        Some([side(0)?, side(1)?])
    }

    /// Adds a counter, and gives its number. No number in its type is above `most`.
    fn count(
        &mut self,
        counted: &mut Counted,
        variable: At,
        [first, end, step]: [Node; 3],
        most: i128,
    ) -> Option<Node> {
        let positive = self.graph.range(step).meet(Interval::POSITIVE)?;
        let distance = self.graph.sub(end, first);
        let last = (self.graph.range(distance).high.clamp(1, 1 << 65) - 1) / positive.low;
        if let [Some(first), Some(end), Some(step)] =
            [first, end, step].map(|it| self.graph.as_constant(it))
            && first < end
            && step.checked_mul(last + 1)?.checked_add(first)? > most
        {
            return None;
        }
        let step = self.graph.apply(Op::Within(positive), &[step]);
        let iteration = self.variable(
            Source::Iteration(variable),
            Interval::new(0, last),
            Bits::UNLIMITED,
            &[],
        );
        let number = self.graph.stepped(first, iteration, step);
        let runs = self.graph.less(number, end);
        counted.counters.push(Counting { variable, iteration, runs, first, end, step });
        let range = Interval::new(
            self.graph.range(first).low,
            self.graph.range(end).high.saturating_sub(1),
        );
        Some(self.graph.apply(Op::Within(range), &[number]))
    }

    /// How often the body runs.
    pub(super) fn trips(&mut self, counting: &Counting) -> Node {
        let (distance, zero) =
            (self.graph.sub(counting.end, counting.first), self.graph.constant(0));
        let steps = self.graph.ceil_div(distance, counting.step);
        self.graph.apply(Op::Max, &[steps, zero])
    }

    /// `xla.loop` runs its body at each point of its map's domain.
    fn over_domain(&mut self, id: OpId, indexing: &IndexingLoop) -> Option<Counted> {
        let source = self.body.source(indexing.map, self.context)?;
        let (parsed, mut counted) = (source.parsed(), Counted::default());
        let (symbols, results) = indexing.variables.split_at_checked(parsed.symbols.len())?;
        let counts = [indexing.dimensions.len(), results.len()];
        let own = [parsed.dims.len(), parsed.results.len()];
        (parsed.notation == Notation::Xla && counts == own).then_some(())?;
        let mut operands = self.read_all(id, &indexing.dimensions)?;
        for (position, &at) in symbols.iter().enumerate() {
            let range = declared_interval(parsed, Var::Symbol(position as u32))?;
            let parts = [range.low, range.high + 1, 1].map(|it| self.graph.constant(it));
            operands.push(self.count(
                &mut counted,
                at,
                parts,
                self.index_bits().narrowest().high,
            )?);
        }
        let symbols = symbols.iter().copied().zip(operands[counts[0]..].iter().copied());
        let results = results.iter().copied().zip(self.entries(parsed, &operands)?);
        counted.arguments.extend(symbols.chain(results));
        for (constraint, _) in &parsed.constraints {
            let left = self.affine(parsed, &constraint.expr, &operands)?;
            counted.conditions.push(self.meets(constraint, left));
        }
        Some(counted)
    }

    /// That a constraint holds, whose left side is `left`.
    pub(super) fn meets(&mut self, constraint: &Constraint, left: Node) -> Node {
        if constraint.is_equality {
            return self.graph.apply(Op::IsZero, &[left]);
        }
        let is_negative = self.graph.apply(Op::IsNegative, &[left]);
        self.graph.not(is_negative)
    }
}

/// The range that a domain gives a variable. Its constraints are those of a bare `var in [a, b]`.
fn declared_interval(parsed: &Parsed, var: Var) -> Option<Interval> {
    let own = parsed.constraints.iter().map(|it| &it.0);
    let mut range = Interval::ALL;
    for constraint in own.filter(|it| it.expr.vars()[..] == [var] && it.expr.cost() <= 1) {
        let at =
            |number: i64| constraint.expr.evaluate(&|_| number.into())?.to_i64().map(i128::from);
        let (constant, factor) = (at(0)?, at(1)? - at(0)?);
        range = range.meet(match factor {
            1 | -1 if constraint.is_equality => Interval::only(-constant * factor),
            1 => Interval::new(-constant, i128::MAX),
            -1 => Interval::new(i128::MIN, constant),
            _ => Interval::ALL,
        })?;
    }
    range.is_within(Interval::signed(64)).then_some(range)
}
