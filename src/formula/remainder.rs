//! Sees that `x - (x / d) * d` is a remainder, of which intervals on its two terms tell nothing.

use super::{Bits, Graph, Node, Op};

impl Graph {
    /// A remainder that has the same low `bits` as `sum`.
    pub(super) fn as_remainder(&mut self, sum: Node, bits: Bits) -> Option<Node> {
        let Op::Sum(_, factors) = self.op(sum) else { return None };
        let mut terms = self.operands(sum).iter().zip(factors);
        let (term, factor, (quotient, divisor)) = terms.find_map(|(&term, &factor)| {
            Some((term, factor, self.subtracted_quotient(term, factor, bits)?))
        })?;
        let (dividend, size) = (self.sum(0, [(sum, 1), (term, -factor)]), self.constant(divisor));
        let divides = |graph: &mut Self, dividend: Node, quotient: Node| {
            (graph.apply(Op::FloorDiv, &[dividend, size]) == quotient)
                .then(|| graph.apply(Op::Mod, &[dividend, size]))
        };
        match (self.op(quotient), self.operands(quotient)) {
            (Op::And, &[masked, mask]) if divisor == 1 && masked == dividend => {
                let power = self.as_constant(mask)?.checked_neg().filter(|&it| it > 0)?;
                let size = self.constant(power);
                (power.count_ones() == 1).then(|| self.apply(Op::Mod, &[dividend, size]))
            }
            // A signed division rounds the magnitude.
            (Op::Select, &[is_negative, below, above]) => {
                let [magnitude, below] = [dividend, below].map(|it| self.negated(it));
                let (below, above) =
                    (divides(self, magnitude, below)?, divides(self, dividend, above)?);
                let below = self.negated(below);
                Some(self.apply(Op::Select, &[is_negative, below, above]))
            }
            _ => divides(self, dividend, quotient).or_else(|| {
                let unsigned = self.apply(Op::Unsigned(bits), &[dividend]);
                divides(self, unsigned, quotient)
            }),
        }
    }

    /// What may be a quotient in a term, and how many times it is subtracted.
    fn subtracted_quotient(&self, term: Node, factor: i128, bits: Bits) -> Option<(Node, i128)> {
        match (self.op(term), self.operands(term)) {
            (&(Op::Wrap(own) | Op::Fits(own)), &[inner]) if own == bits => {
                self.subtracted_quotient(inner, factor, bits)
            }
            (Op::Sum(0, factors), &[inner]) => {
                self.subtracted_quotient(inner, factor.checked_mul(factors[0])?, bits)
            }
            (Op::FloorDiv | Op::Select, _) if factor < -1 => Some((term, factor.checked_neg()?)),
            (Op::And, _) if factor == -1 => Some((term, 1)),
            _ => None,
        }
    }
}
