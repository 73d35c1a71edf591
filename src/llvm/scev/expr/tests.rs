//! The algebra against evaluation.

use fastrand::Rng;

use super::{Atom, Expr, Extreme};
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::{BinOp, Int, Sign};

const WIDTHS: [u32; 4] = [1, 5, 8, 64];
const LOOPS: [BlockId; 2] = [BlockId(0), BlockId(1)];

/// A number for each value, and an iteration for each loop.
#[derive(Clone, Copy)]
struct Point {
    seed: u64,
    iterations: [u64; 2],
}

impl Point {
    fn new(rng: &mut Rng) -> Self {
        Self { seed: rng.u64(..), iterations: [rng.u64(1..40), rng.u64(1..400)] }
    }

    fn on(mut self, iteration: u64) -> Self {
        self.iterations[0] = iteration;
        self
    }

    fn evaluate(self, expr: &Expr) -> Int {
        let width = expr.width();
        let product = |start, factors: &[Atom]| {
            factors.iter().fold(start, |product, atom| product * self.atom(atom, width))
        };
        let terms = expr.terms().iter().map(|term| product(term.coefficient, &term.factors));
        terms.fold(Int::zero(width), |sum, term| sum + term)
    }

    fn atom(self, atom: &Atom, width: u32) -> Int {
        match atom {
            Atom::Value(value) => {
                Int::new(width, Rng::with_seed(self.seed + value.0 as u64).u64(..))
            }
            Atom::Truncated(x) => self.evaluate(x).resize(Sign::Unsigned, width),
            Atom::Extended(sign, x) => self.evaluate(x).resize(*sign, width),
            Atom::Quotient(a, b) => self.evaluate(a).binary(BinOp::UDiv, self.evaluate(b)),
            Atom::Extreme(kind, a, b) => pick(*kind, self.evaluate(a), self.evaluate(b)),
            Atom::Steps(header, order) => {
                // Pascal's triangle
                let mut row = vec![Int::zero(width); usize::from(*order) + 1];
                row[0] = Int::one(width);
                for _ in 0..self.iterations[header.index()] {
                    (1..row.len()).rev().for_each(|at| row[at] = row[at] + row[at - 1]);
                }
                row[usize::from(*order)]
            }
        }
    }
}

fn pick(kind: Extreme, a: Int, b: Int) -> Int {
    if a.less(kind.sign, b) == kind.is_max { b } else { a }
}

/// An expression, with the value that its operators have at `point`.
fn random(rng: &mut Rng, point: Point, width: u32, depth: u32) -> (Expr, Int) {
    let sign = Sign::BOTH[rng.usize(..2)];
    if depth == 0 {
        let leaf = match rng.u8(..3) {
            0 => Expr::int(width, rng.i128(-4..9)),
            1 => Expr::value(ValueId(width * 2 + rng.u32(..2)), width),
            _ => Expr::atom(Atom::Steps(LOOPS[rng.usize(..2)], rng.u8(1..3)), width),
        };
        return (leaf.clone(), point.evaluate(&leaf));
    }
    let [(a, x), (b, y)] = [depth - 1, rng.u32(..depth)].map(|it| random(rng, point, width, it));
    let count = rng.u32(..width);
    let built = match rng.u8(..10) {
        0 | 1 => Some((a.plus(&b), x + y)),
        2 => Some((a.minus(&b), x - y)),
        3 | 4 => a.times(&b).map(|it| (it, x * y)),
        5 if !y.is_zero() => Some((a.udiv(&b), x.binary(BinOp::UDiv, y))),
        6 if !y.is_zero() => a.urem(&b).map(|it| (it, x.binary(BinOp::URem, y))),
        7 => {
            let kind = Extreme { sign, is_max: rng.bool() };
            Some((a.extreme(kind, &b), pick(kind, x, y)))
        }
        8 => {
            let shifted = a.scaled(Int::power_of_two(width, count)).shifted_exactly(sign, count);
            let back = if sign == Sign::Signed { Int::ashr } else { Int::lshr };
            shifted.map(|it| (it, back(x.shl(count), count)))
        }
        _ => {
            let from = WIDTHS[rng.usize(..4)];
            let (inner, value) = random(rng, point, from, depth - 1);
            Some((inner.resized(sign, width), value.resize(sign, width)))
        }
    };
    built.unwrap_or((a, x))
}

fn for_random(rounds: u32, check: impl Fn(&mut Rng, Point, u32)) {
    let mut rng = Rng::with_seed(4);
    for _ in 0..rounds {
        let (point, width) = (Point::new(&mut rng), WIDTHS[rng.usize(..4)]);
        check(&mut rng, point, width);
    }
}

#[test]
fn the_canonical_form_has_the_value_of_the_operators() {
    for_random(3000, |rng, point, width| {
        let (expr, value) = random(rng, point, width, 4);
        assert_eq!(point.evaluate(&expr), value, "{expr:?}");
        assert!(expr.trailing_zeros(&|_| 0) <= value.trailing_zeros(), "{expr:?}");
    });
}

#[test]
fn equal_polynomials_are_one_node() {
    for_random(500, |rng, point, width| {
        let [a, b, c] = [(); 3].map(|()| random(rng, point, width, 1).0);
        let apart = a.times(&c).unwrap().plus(&c.times(&b).unwrap());
        assert_eq!(a.plus(&b).times(&c).unwrap(), apart);
    });
}

#[test]
fn other_iterations_have_their_values() {
    for_random(1000, |rng, point, width| {
        let (expr, k) = (random(rng, point, width, 3).0, point.iterations[0]);
        if let Some(delayed) = expr.delayed(LOOPS[0]) {
            assert_eq!(point.evaluate(&delayed), point.on(k - 1).evaluate(&expr), "{expr:?}");
        }
        for count in [Expr::int(7, rng.i128(0..128)), Expr::value(ValueId(0), 7)] {
            let there = point.on(point.evaluate(&count).low_word());
            if let Some(value) = expr.at(LOOPS[0], &count) {
                assert_eq!(point.evaluate(&value), there.evaluate(&expr), "{expr:?}");
            }
        }
    });
}

#[test]
fn accumulating_sums_the_earlier_iterations() {
    let k = Expr::atom(Atom::Steps(LOOPS[0], 1), 8);
    let step = k.times(&k).unwrap().times(&value(0)).unwrap().offset(3);
    let sum = step.accumulated(LOOPS[0]).unwrap();
    for_random(20, |_, point, _| {
        let earlier = (0..point.iterations[0]).map(|k| point.on(k).evaluate(&step));
        assert_eq!(point.evaluate(&sum), earlier.fold(Int::zero(8), |a, b| a + b));
    });
}

#[test]
fn quotient_times_denominator_plus_remainder_is_the_numerator() {
    for_random(1500, |rng, point, width| {
        let [(n, value), (d, by)] = [3, 1].map(|depth| random(rng, point, width, depth));
        let division = n.divided(&d);
        let [q, r] = [&division.quotient, &division.remainder].map(|it| point.evaluate(it));
        assert_eq!(q * by + r, value, "{n:?} / {d:?}");
    });
}

fn value(number: u32) -> Expr {
    Expr::value(ValueId(number), 8)
}

fn assert_divides(numerator: &Expr, denominator: &Expr, quotient: &Expr, remainder: &Expr) {
    let division = numerator.divided(denominator);
    assert_eq!((&division.quotient, &division.remainder), (quotient, remainder));
}

#[test]
fn division_takes_what_divides_and_leaves_the_rest() {
    let (m, n, k) = (value(0), value(1), Expr::atom(Atom::Steps(LOOPS[0], 1), 8));
    let (int, times) = (|it| Expr::int(8, it), |a: &Expr, b: &Expr| a.times(b).unwrap());
    assert_divides(&int(-7), &int(2), &int(-3), &int(-1));
    assert_divides(&times(&k, &int(4)).offset(5), &int(2), &times(&k, &int(2)).offset(2), &int(1));
    assert_divides(&times(&k, &int(2)), &int(-2), &k.negated(), &int(0));
    assert_divides(&times(&k, &m).plus(&n), &m, &k, &n);
    assert_divides(&times(&times(&k, &m), &n).plus(&m), &times(&m, &n), &k, &m);
    assert_divides(&times(&k.offset(3), &m.plus(&n)).offset(7), &m.plus(&n), &k.offset(3), &int(7));
}

#[test]
fn what_cannot_be_divided_is_left_over() {
    let (a, d, zero) = (value(0), value(1), Expr::int(8, 0));
    let halved = d.udiv(&Expr::int(8, 2)).times(&a).unwrap();
    assert_divides(&halved, &d, &zero, &halved);
    assert_divides(&a, &zero, &zero, &a);
    assert_divides(&a.scaled(Int::new(8, 3)), &Expr::int(8, 2), &zero, &a.scaled(Int::new(8, 3)));
}

#[test]
fn growth_ends_at_the_budget() {
    let squares =
        std::iter::successors(Some(value(0).plus(&value(1))), |it| it.offset(1).times(it));
    assert!((2..8).contains(&squares.take(100).count()));
}
