//! A question as a list of steps, apart from the graph that it came from.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Graph, Interval, Node, Op};
use crate::prove::Cap;

const STEPS: Cap = Cap::new(2048, "operators in one question on formulas");
/// A set of variables is one machine word.
const VARIABLES: Cap = Cap::new(64, "variables in one question on formulas");
/// Few questions have more.
const USUAL_STEPS: usize = 24;

/// The greatest value of a subject where some conditions hold. Variables are numbered by first use,
/// so that a shape that recurs is one question.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Question {
    /// Each after its operands.
    pub(super) steps: Vec<Step>,
    pub(super) subject: usize,
    pub(super) conditions: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub op: Op,
    pub operands: SmallVec<[usize; 2]>,
}

/// An interval for each variable.
pub(super) type Cell = SmallVec<[Interval; 4]>;

struct Listing<'g> {
    graph: &'g Graph,
    question: Question,
    positions: FxHashMap<Node, usize>,
    variables: Vec<Node>,
}

impl Question {
    /// The question, and its variables in the order of a point's numbers.
    pub fn new(graph: &Graph, subject: Node, conditions: &[Node]) -> Option<(Self, Vec<Node>)> {
        let question = Self { steps: Vec::with_capacity(USUAL_STEPS), ..Self::default() };
        let positions = FxHashMap::with_capacity_and_hasher(USUAL_STEPS, FxBuildHasher);
        let variables = Vec::new();
        let mut listing = Listing { graph, question, positions, variables };
        listing.question.subject = listing.step(subject)?;
        conditions.iter().try_for_each(|&condition| listing.condition(condition))?;
        VARIABLES.admits(listing.variables.len()).then_some((listing.question, listing.variables))
    }

    pub(super) fn on_target(&self, target: usize) -> Self {
        let step = |step: &Step| Step { op: step.op.on_target(target), ..step.clone() };
        Self { steps: self.steps.iter().map(step).collect(), ..self.clone() }
    }

    /// The cell of all points; `None` if there are none.
    pub(super) fn domain(&self) -> Option<Cell> {
        let variables = self.steps.iter().filter(|step| matches!(step.op, Op::Variable { .. }));
        variables.map(|step| step.op.evaluate(0, |_| None)).collect()
    }

    /// Fills `values` with the interval of each step on a cell.
    pub(super) fn evaluate(&self, cell: &[Interval], values: &mut Vec<Option<Interval>>) {
        values.clear();
        for Step { op, operands } in &self.steps {
            let value = match *op {
                Op::Variable { name, .. } => Some(cell[name as usize]),
                _ => op.evaluate(operands.len(), |index| values[operands[index]]),
            };
            values.push(value);
        }
    }

    /// The subject's value at a point of the domain, if the conditions hold there.
    pub(super) fn value_at(&self, point: &[i128]) -> Option<i128> {
        let cell: Cell = point.iter().map(|&number| Interval::only(number)).collect();
        let mut values = Vec::with_capacity(self.steps.len());
        self.evaluate(&cell, &mut values);
        let is_met = cell.iter().zip(self.domain()?).all(|(own, all)| own.is_within(all))
            && self.conditions.iter().all(|&it| values[it] == Some(Interval::only(-1)));
        values[self.subject].filter(|_| is_met)?.as_number()
    }

    /// A stride and an offset such that the subject is the offset plus a multiple of the stride.
    /// The stride of a constant is 0.
    pub fn congruence(&self) -> (i128, i128) {
        let mut known: Vec<(i128, i128)> = Vec::with_capacity(self.steps.len());
        for step in &self.steps[..=self.subject] {
            let found = congruence(&step.op, step.operands.iter().map(|&it| known[it]));
            known.push(match found {
                Some((stride @ 1.., offset)) => (stride, offset.rem_euclid(stride)),
                found => found.unwrap_or((1, 0)),
            });
        }
        known[self.subject]
    }
}

impl Listing<'_> {
    fn condition(&mut self, node: Node) -> Option<()> {
        let graph = self.graph;
        let is_truth = |&part: &Node| graph.range(part).is_within(Interval::TRUTH);
        if *graph.op(node) == Op::And && graph.operands(node).iter().all(is_truth) {
            STEPS.check(self.question.conditions.len()).ok()?;
            return graph.operands(node).iter().try_for_each(|&part| self.condition(part));
        }
        let position = self.step(node)?;
        self.question.conditions.push(position);
        Some(())
    }

    fn step(&mut self, node: Node) -> Option<usize> {
        if let Some(&position) = self.positions.get(&node) {
            return Some(position);
        }
        let step = match *self.graph.op(node) {
            Op::Variable { range, bits, .. } => {
                let name = self.variables.len() as u32;
                self.variables.push(node);
                Step { op: Op::Variable { name, range, bits }, operands: SmallVec::new() }
            }
            ref op => {
                let mut operands = SmallVec::new();
                for &operand in self.graph.operands(node) {
                    operands.push(self.step(operand)?);
                }
                Step { op: op.clone(), operands }
            }
        };
        let position = self.question.steps.len();
        self.question.steps.push(step);
        self.positions.insert(node, position);
        STEPS.admits(position).then_some(position)
    }
}

fn congruence(op: &Op, mut operands: impl Iterator<Item = (i128, i128)>) -> Option<(i128, i128)> {
    let either =
        |a: (i128, i128), b: (i128, i128)| Some((gcd(gcd(a.0, b.0)?, a.1.checked_sub(b.1)?)?, a.1));
    let reduced = |(stride, offset), modulus| Some((gcd(stride, modulus)?, offset));
    match *op {
        Op::Constant(number) => Some((0, number)),
        Op::Sum(constant, ref factors) => {
            operands.zip(factors).try_fold((0, constant), |sum, ((stride, offset), &factor)| {
                let stride = gcd(sum.0, stride.checked_mul(factor)?)?;
                Some((stride, sum.1.checked_add(offset.checked_mul(factor)?)?))
            })
        }
        Op::Mul => {
            let [a, b] = [operands.next()?, operands.next()?].map(|it| gcd(it.0, it.1));
            Some((a?.checked_mul(b?)?, 0))
        }
        Op::Mod => {
            let (dividend, divisor) = (operands.next()?, operands.next()?);
            reduced(dividend, gcd(divisor.0, divisor.1)?)
        }
        Op::Min | Op::Max => either(operands.next()?, operands.next()?),
        Op::Select | Op::Pick => {
            let first = operands.nth(1)?;
            operands.try_fold(first, either)
        }
        Op::Wrap(bits) | Op::Unsigned(bits) => reduced(operands.next()?, 1 << bits.0[0]),
        Op::Fits(_) | Op::Within(_) => operands.next(),
        _ => None,
    }
}

fn gcd(a: i128, b: i128) -> Option<i128> {
    if b == 0 { a.checked_abs() } else { gcd(b, a.checked_rem(b)?) }
}
