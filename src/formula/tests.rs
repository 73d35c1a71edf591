//! Random formulas against their values at every point, on a target of 3 bits and one of 4.

mod printing;

use fastrand::Rng;

use super::{Bits, Effort, Graph, Interval, Node, Op, Question, linear};
use crate::prove::Budget;

const BITS: Bits = Bits([3, 4]);
const RANGE: Interval = Interval::new(-4, 5);

/// A formula, with its value at each point of each target as it was written, before any rewriting.
#[derive(Clone)]
struct Tabulated {
    node: Node,
    values: Vec<Option<i128>>,
}

/// Each target with the numbers of both variables.
fn points() -> impl Iterator<Item = (usize, [i128; 2])> {
    let numbers = || RANGE.low..=RANGE.high;
    (0..2).flat_map(move |it| numbers().flat_map(move |x| numbers().map(move |y| (it, [x, y]))))
}

fn apply(graph: &mut Graph, op: Op, operands: &[&Tabulated]) -> Tabulated {
    let at = |(index, (target, _))| {
        let operand = |it: usize| Option::map(operands[it].values[index], Interval::only);
        op.on_target(target).evaluate(operands.len(), operand)?.as_number()
    };
    let values = points().enumerate().map(at).collect();
    let nodes: Vec<Node> = operands.iter().map(|it| it.node).collect();
    Tabulated { node: graph.apply(op, &nodes), values }
}

/// Some numbers and some conditions, over two variables.
fn random_formulas(graph: &mut Graph, random: &mut Rng) -> [Vec<Tabulated>; 2] {
    let variable = |name: u32| Tabulated {
        node: graph.variable(name, RANGE, Bits::UNLIMITED, &[]),
        values: points().map(|it| Some(it.1[name as usize])).collect(),
    };
    let mut numbers = Vec::from([0, 1].map(variable));
    numbers.push(apply(graph, Op::Constant(random.i128(-2..7)), &[]));
    let mut conditions = vec![apply(graph, Op::IsNegative, &[&numbers[0]])];
    for _ in 0..10 {
        let [a, b] = [(); 2].map(|()| random.choice(&numbers).unwrap().clone());
        let [p, q] = [(); 2].map(|()| random.choice(&conditions).unwrap().clone());
        let sum = Op::Sum(random.i128(-3..4), [(); 2].map(|()| random.i128(-2..5)).into());
        let logic = random.choice([Op::And, Op::Or, Op::Xor]).unwrap();
        let binary = [sum, Op::Mul, Op::FloorDiv, Op::Mod, Op::Min, Op::Max, logic.clone()];
        let within = Op::Within(Interval::new(-1, 3));
        let unary = [Op::Wrap(BITS), Op::Unsigned(BITS), Op::Fits(BITS), within];
        let test = random.choice([Op::IsNegative, Op::IsZero]).unwrap();
        match random.u8(..10) {
            0..4 => numbers.push(apply(graph, random.choice(binary).unwrap(), &[&a, &b])),
            4 | 5 => numbers.push(apply(graph, random.choice(unary).unwrap(), &[&a])),
            6 => numbers.push(apply(graph, Op::Select, &[&p, &a, &b])),
            7 => numbers.push(apply(graph, Op::Pick, &[&a, &b, &p, &a])),
            8 => conditions.push(apply(graph, test, &[&a])),
            _ => conditions.push(apply(graph, logic, &[&p, &q])),
        }
    }
    [numbers, conditions]
}

#[test]
fn no_point_exceeds_the_bound_and_a_total_formula_attains_it() {
    for seed in 0..400 {
        let (mut graph, mut random) = (Graph::default(), Rng::with_seed(seed));
        let [mut numbers, mut conditions] = random_formulas(&mut graph, &mut random);
        let (number, condition) = (numbers.pop().unwrap(), conditions.pop().unwrap());
        for subject in [number, apply(&mut graph, Op::Constant(0), &[])] {
            let met = subject.values.iter().zip(&condition.values).filter(|it| *it.1 == Some(-1));
            let truth = met.filter_map(|it| *it.0).max();
            let (question, _) = Question::new(&graph, subject.node, &[condition.node]).unwrap();
            let found = question.greatest(Effort::Full, Budget::default()).bound;
            let linear = [0, 1].map(|target| {
                linear::sharpen(&question.on_target(target), i128::MAX, Budget::default()).bound
            });
            assert!(found >= truth && linear[0].max(linear[1]) >= truth, "seed {seed}");
            let is_total = |it: &Tabulated| it.values.iter().all(Option::is_some);
            assert!(found == truth || !is_total(&subject) || !is_total(&condition), "seed {seed}");
            let (stride, offset) = question.congruence();
            let keeps_step =
                |value: &i128| (value - offset).checked_rem(stride).unwrap_or(value - offset) == 0;
            assert!(subject.values.iter().flatten().all(keeps_step), "seed {seed}");
        }
    }
}
