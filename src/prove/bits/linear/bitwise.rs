//! What integers can say about masks, bitwise operators and bit counts.

use super::formula::{Formula, Number};
use super::problem::limits;
use super::translate::Translation;
use crate::prove::Cap;
use crate::prove::bits::graph::Id;
use crate::prove::bits::{BinOp, Int, Sign, UnOp};
use crate::prove::integer::Int as Integer;

/// A mask with more changes between 0 and 1 than this is treated like a variable.
const MASK_EDGES: Cap = Cap::new(4, "edges of a mask in linear reasoning");

impl Translation<'_> {
    /// `x | y = x + y - (x & y)` and `x ^ y = x + y - 2 (x & y)`.
    pub(super) fn bitwise(&mut self, op: BinOp, sign: Sign, a: Id, b: Id) -> Number {
        let mask = self.graph.as_constant(b);
        let (x, y) = (self.view(a, sign), self.view(b, sign));
        if op == BinOp::Xor && mask.is_some_and(Int::is_all_ones) {
            return y.minus(&x);
        }
        let both = match mask
            .filter(|&mask| MASK_EDGES.admits((mask ^ mask.shl(1)).count_ones() as usize))
        {
            Some(mask) => self.masked(&x, mask, sign),
            None => self.conjunction(a, b, sign),
        };
        let result = match op {
            BinOp::And => both,
            BinOp::Or => x.plus(&y).minus(&both),
            _ => x.plus(&y).minus(&both).minus(&both),
        };
        let (least, greatest) = limits(self.graph[a].width, sign);
        self.problem.bounded(result, least, greatest)
    }

    /// A run of ones from bit `i` to below bit `j` keeps `x mod 2^j - x mod 2^i`.
    fn masked(&mut self, x: &Number, mask: Int, sign: Sign) -> Number {
        let mut kept = if mask.is_negative() { x.clone() } else { Number::constant(0) };
        for edge in (1..mask.width()).filter(|&bit| mask.bit(bit) != mask.bit(bit - 1)) {
            let low = self.problem.low_bits(x, edge);
            kept = if mask.bit(edge) { kept.minus(&low) } else { kept.plus(&low) };
        }
        let (least, greatest) = limits(mask.width(), sign);
        self.problem.bounded(kept, least, greatest)
    }

    /// `a & b`. Clearing bits lowers a number unless the sign is one of them, and setting raises it.
    fn conjunction(&mut self, a: Id, b: Id, sign: Sign) -> Number {
        let width = self.graph[a].width;
        if let Some(known) = self.conjunctions.get(&(a, b)).cloned() {
            return self.problem.wrapped(&known, width, sign);
        }
        let (x, y) = (self.view(a, sign), self.view(b, sign));
        let (least, greatest) = limits(width, sign);
        let both = self.problem.fresh(least, greatest);
        let either = x.plus(&y).minus(&both);
        let with_sign = |number: &Number, is_negative| {
            if is_negative { number.is_below_zero() } else { number.is_at_least_zero() }
        };
        let cases = [(false, false), (false, true), (true, false), (true, true)].map(|(p, q)| {
            let bounds = [(&x, p), (&y, q)].map(|(operand, is_negative)| {
                if is_negative == (p && q) { both.at_most(operand) } else { Formula::Known(true) }
            });
            let signs = [(&x, p), (&y, q), (&both, p && q), (&either, p || q)];
            Formula::all(
                signs
                    .map(|(number, is_negative)| with_sign(number, is_negative))
                    .into_iter()
                    .chain(bounds),
            )
        });
        // An unsigned `either` must not be negative, and the other cases fall away.
        self.problem.require(Formula::any(cases));
        self.conjunctions.insert((a, b), both.clone());
        both
    }

    /// A count, tied to the size of its operand.
    pub(super) fn count(&mut self, op: UnOp, a: Id) -> Option<Number> {
        if matches!(op, UnOp::Bswap | UnOp::BitReverse) {
            return None;
        }
        let width = self.graph[a].width;
        let (x, zero, all) =
            (self.view(a, Sign::Unsigned), Number::constant(0), Number::constant(i64::from(width)));
        let count = self.problem.fresh(Integer::ZERO, all.low.clone());
        let if_not_zero = match op {
            // 2^(n-1) <= x < 2^n, where n is the number of the other bits.
            UnOp::Ctlz => {
                let limit = self.problem.power(&all.minus(&count), width);
                Formula::all([x.below(&limit), limit.at_most(&x.plus(&x)), count.below(&all)])
            }
            UnOp::Cttz => {
                Formula::all([self.problem.power(&count, width).at_most(&x), count.below(&all)])
            }
            _ => Formula::all([
                self.problem.power(&count, width).at_most(&x.offset(1)),
                zero.below(&count),
            ]),
        };
        let if_zero = count.equals(if op == UnOp::Ctpop { &zero } else { &all });
        self.problem.require(Formula::any([
            Formula::all([x.equals(&zero), if_zero]),
            Formula::all([zero.below(&x), if_not_zero]),
        ]));
        Some(count)
    }
}
