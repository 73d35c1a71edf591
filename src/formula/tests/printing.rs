//! The text of random formulas, evaluated as a reader who knows C would.

use fastrand::Rng;

use super::BITS;
use crate::formula::{Bits, Graph, Interval, Names, Node, Op, Question};

/// A truth, a narrow number, a number that looks like a truth, and an `index`.
const VARIABLES: [(&str, Bits, Interval); 4] = [
    ("m", Bits([1; 2]), Interval::TRUTH),
    ("b", Bits([2; 2]), Interval::new(-2, 1)),
    ("s", Bits([3; 2]), Interval::TRUTH),
    ("n", BITS, Interval::new(-4, 3)),
];

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 7] =
    [&["|"], &["^"], &["&"], &["==", "!="], &["<=", "<"], &["+", "-"], &["*", "floordiv", "mod"]];

struct Variables;

impl Names for Variables {
    fn text(&self, name: u32) -> String {
        format!("%{}", VARIABLES[name as usize].0)
    }

    fn bits(&self, name: u32) -> Option<Bits> {
        Some(VARIABLES[name as usize].1)
    }
}

struct Reader<'t> {
    rest: &'t str,
    point: [i128; 4],
    target: usize,
    /// The width of the name or the wrapping that was read last.
    width: u32,
}

impl Reader<'_> {
    fn eat(&mut self, word: &str) -> bool {
        self.rest.trim_start().strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self) -> u32 {
        let length = self.rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(self.rest.len());
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        digits.parse().unwrap()
    }

    fn choice(&mut self) -> i128 {
        let condition = self.binary(0);
        if !self.eat("?") {
            return condition;
        }
        let yes = self.choice();
        assert!(self.eat(":"));
        let no = self.choice();
        if condition != 0 { yes } else { no }
    }

    fn binary(&mut self, level: usize) -> i128 {
        let Some(words) = OPERATORS.get(level) else { return self.atom() };
        let mut left = self.binary(level + 1);
        while let Some(&word) = words.iter().find(|it| self.eat(it)) {
            let right = self.binary(level + 1);
            left = match word {
                "|" => left | right,
                "^" => left ^ right,
                "&" => left & right,
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<=" => (left <= right).into(),
                "<" => (left < right).into(),
                "+" => left + right,
                "-" => left - right,
                "*" => left * right,
                // Only an arm that is passed over may be undefined.
                "floordiv" => left.div_euclid(right.max(1)),
                _ => left.rem_euclid(right.max(1)),
            };
        }
        left
    }

    fn list(&mut self, close: &str) -> Vec<i128> {
        let mut all = vec![self.choice()];
        while !self.eat(close) {
            assert!(self.eat(","));
            all.push(self.choice());
        }
        all
    }

    /// A value of one bit is 1 or 0.
    fn signed(&mut self, number: i128, width: u32) -> i128 {
        self.width = width;
        if width == 1 { number & 1 } else { number << (128 - width) >> (128 - width) }
    }

    fn atom(&mut self) -> i128 {
        let words = ["-", "!", "~", "(", "[", "%", "min(", "max(", "unsigned(", "index(", "i", "u"];
        let Some(word) = words.into_iter().find(|it| self.eat(it)) else {
            self.rest = self.rest.trim_start();
            return self.digits().into();
        };
        match word {
            "-" => -self.atom(),
            "!" => (self.atom() == 0).into(),
            "~" => !self.atom(),
            "(" => self.list(")")[0],
            "[" => {
                let arms = self.list("]");
                assert!(self.eat("["));
                arms.get(self.list("]")[0] as usize).copied().unwrap_or_default()
            }
            "%" => {
                let name = VARIABLES.iter().position(|it| self.eat(it.0)).unwrap();
                self.signed(self.point[name], VARIABLES[name].1.0[self.target])
            }
            "min(" => self.list(")").into_iter().min().unwrap(),
            "max(" => self.list(")").into_iter().max().unwrap(),
            "unsigned(" => self.list(")")[0].rem_euclid(1 << self.width),
            _ => {
                let width = if word == "index(" { BITS.0[self.target] } else { self.digits() };
                assert!(word == "index(" || self.eat("("));
                let number = self.list(")")[0];
                if word == "u" { number.rem_euclid(1 << width) } else { self.signed(number, width) }
            }
        }
    }
}

fn random_formulas(graph: &mut Graph, random: &mut Rng) -> Vec<Node> {
    let variable = |(name, (_, _, range))| graph.variable(name, range, Bits::UNLIMITED, &[]);
    let mut all: Vec<Node> = (0..).zip(VARIABLES).map(variable).collect();
    all.extend([-1, 0, 2].map(|it| graph.constant(it)));
    for _ in 0..12 {
        let truths = all.iter().filter(|&&it| graph.range(it).is_within(Interval::TRUTH));
        let truths: Vec<Node> = truths.copied().collect();
        let pool = if random.bool() { &truths } else { &all };
        let [a, b, c] = [(); 3].map(|()| *random.choice(pool).unwrap());
        let sum = Op::Sum(random.i128(-3..4), [(); 2].map(|()| random.i128(-2..3)).into());
        let bits = random.choice([Bits([1; 2]), Bits([2; 2]), Bits([3; 2]), BITS]).unwrap();
        let unary =
            [Op::Wrap(bits), Op::Unsigned(bits), Op::Fits(BITS), Op::IsNegative, Op::IsZero];
        let binary =
            [sum, Op::Mul, Op::FloorDiv, Op::Mod, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor];
        all.push(match random.u8(..8) {
            0..4 => graph.apply(random.choice(binary).unwrap(), &[a, b]),
            4 | 5 => graph.apply(random.choice(unary).unwrap(), &[a]),
            6 => graph.apply(Op::Select, &[*random.choice(&truths).unwrap(), a, b]),
            _ => graph.apply(Op::Pick, &[a, b, c]),
        });
    }
    all
}

#[test]
fn the_text_of_a_formula_reads_as_its_value() {
    let mut count = 0;
    for seed in 0..500 {
        let (mut graph, mut random) = (Graph::default(), Rng::with_seed(seed));
        for node in random_formulas(&mut graph, &mut random) {
            let Some(number) = graph.show(node, &Variables) else { continue };
            let condition = graph.show_condition(node, &Variables).unwrap();
            let (question, variables) = Question::new(&graph, node, &[]).unwrap();
            for target in [0, 1].repeat(4) {
                let point = VARIABLES.map(|(_, _, range)| random.i128(range.low..=range.high));
                let at = |&variable: &Node| match *graph.op(variable) {
                    Op::Variable { name, .. } => point[name as usize],
                    _ => unreachable!(),
                };
                let own: Vec<i128> = variables.iter().map(at).collect();
                let Some(value) = question.on_target(target).value_at(&own) else { continue };
                let read = |rest: &str| {
                    let mut reader = Reader { rest, point, target, width: 0 };
                    let number = reader.choice();
                    assert_eq!(reader.rest, "");
                    number
                };
                assert_eq!(read(&number), value, "`{number}` at {point:?}");
                assert_eq!(read(&condition), value & 1, "`{condition}` at {point:?}");
                count += 1;
            }
        }
    }
    assert!(count > 50_000, "{count}");
}
