//! Word operators as gates. The lowest bit comes first.

use super::gates::{Gates, Wire};
use crate::prove::bits::semantics::Algebra;
use crate::prove::bits::{BinOp, Int, Sign, UnOp};

pub type Word = Vec<Wire>;

fn inverted(a: &[Wire]) -> Word {
    a.iter().map(|&bit| !bit).collect()
}

fn resized(sign: Sign, width: usize, a: &[Wire]) -> Word {
    let mut word = a.to_vec();
    word.resize(width, if sign == Sign::Signed { top(a) } else { Wire::FALSE });
    word
}

fn top(a: &[Wire]) -> Wire {
    a[a.len() - 1]
}

/// The bits up to the highest that may be set.
fn significant(a: &[Wire]) -> usize {
    a.iter().rposition(|&bit| bit != Wire::FALSE).map_or(0, |highest| highest + 1)
}

impl Gates {
    fn each(
        &mut self,
        a: &[Wire],
        b: &[Wire],
        gate: impl Fn(&mut Self, Wire, Wire) -> Wire,
    ) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn any(&mut self, bits: &[Wire]) -> Wire {
        bits.iter().fold(Wire::FALSE, |any, &bit| self.or(any, bit))
    }

    fn pick(&mut self, condition: Wire, yes: &[Wire], no: &[Wire]) -> Word {
        self.each(yes, no, |gates, yes, no| gates.mux(condition, yes, no))
    }

    /// Adds `b` and a carry to `sum` in place, and gives the carry out.
    fn add_to(&mut self, sum: &mut [Wire], b: &[Wire], mut carry: Wire) -> Wire {
        for (a, &b) in sum.iter_mut().zip(b) {
            let half = self.xor(*a, b);
            (*a, carry) = (self.xor(half, carry), self.majority([*a, b, carry]));
        }
        carry
    }

    fn negate_if(&mut self, condition: Wire, a: &[Wire]) -> Word {
        // Negation flips the bits above the lowest one.
        let mut any_below = Wire::FALSE;
        let mut flip = |bit| {
            let flips = self.and(condition, any_below);
            any_below = self.or(any_below, bit);
            self.xor(bit, flips)
        };
        a.iter().map(|&bit| flip(bit)).collect()
    }

    fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        let width = a.len();
        let mut product = vec![Wire::FALSE; width];
        let is_constant = b.iter().all(|bit| bit.is_constant());
        let mut row = 0;
        while row < width {
            let run = if is_constant {
                b[row..].iter().take_while(|&&bit| bit == Wire::TRUE).count()
            } else {
                0
            };
            if run > 2 {
                // A run of ones is a difference of two powers.
                self.add_to(&mut product[row + run..], a, Wire::FALSE);
                self.add_to(&mut product[row..], &inverted(a), Wire::TRUE);
                row += run;
                continue;
            }
            if b[row] != Wire::FALSE {
                let partial: Word =
                    a[..width - row].iter().map(|&bit| self.and(bit, b[row])).collect();
                self.add_to(&mut product[row..], &partial, Wire::FALSE);
            }
            row += 1;
        }
        product
    }

    /// Long division. The running remainder is no wider than the divisor, nor than the bits taken.
    fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Word) {
        let (width, digits) = (a.len(), significant(b));
        let mut quotient = vec![Wire::FALSE; width];
        let mut rest = Word::new();
        let divisor = resized(Sign::Unsigned, width + 1, b);
        for place in (0..significant(a)).rev() {
            rest.insert(0, a[place]);
            let mut reduced = rest.clone();
            let no_borrow = self.add_to(&mut reduced, &inverted(&divisor), Wire::TRUE);
            let is_longer = self.any(&divisor[rest.len()..]);
            quotient[place] = self.and(no_borrow, !is_longer);
            rest = self.pick(quotient[place], &reduced, &rest);
            rest.truncate(digits);
        }
        let divides = self.any(b);
        let rest = resized(Sign::Unsigned, width, &rest);
        (self.pick(divides, &quotient, &vec![Wire::FALSE; width]), self.pick(divides, &rest, a))
    }

    fn shift(&mut self, op: BinOp, a: &[Wire], amount: &[Wire]) -> Word {
        let width = a.len();
        let fill = if op == BinOp::AShr { top(a) } else { Wire::FALSE };
        let stages = width.next_power_of_two().ilog2() as usize;
        let mut word = a.to_vec();
        for (stage, &is_shifted) in amount[..stages].iter().enumerate() {
            let source = |place: usize| match op {
                BinOp::Shl => place.checked_sub(1 << stage),
                _ => Some(place + (1 << stage)).filter(|&source| source < width),
            };
            let shifted: Word =
                (0..width).map(|place| source(place).map_or(fill, |from| word[from])).collect();
            word = self.pick(is_shifted, &shifted, &word);
        }
        let is_too_far = self.any(&amount[stages..]);
        self.pick(is_too_far, &vec![fill; width], &word)
    }

    fn count_ones(&mut self, bits: &[Wire]) -> Word {
        if bits.len() == 1 {
            return bits.to_vec();
        }
        let digits = bits.len().ilog2() as usize + 1;
        let (low, high) = bits.split_at(bits.len() / 2);
        let [mut sum, other] =
            [low, high].map(|half| resized(Sign::Unsigned, digits, &self.count_ones(half)));
        self.add_to(&mut sum, &other, Wire::FALSE);
        sum
    }

    /// The place of the first set bit, or the number of bits.
    fn first_set(
        &mut self,
        bits: impl DoubleEndedIterator<Item = Wire> + ExactSizeIterator,
    ) -> Word {
        let width = bits.len();
        let digits = |place: usize| -> Word {
            (0..=width.ilog2()).map(|digit| Wire::constant(place >> digit & 1 == 1)).collect()
        };
        bits.enumerate()
            .rfold(digits(width), |later, (place, bit)| self.pick(bit, &digits(place), &later))
    }

    fn differ(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences = self.each(a, b, Self::xor);
        self.any(&differences)
    }
}

impl Algebra for Gates {
    type Word = Word;

    fn width(&self, a: &Word) -> u32 {
        a.len() as u32
    }

    fn constant(&mut self, value: Int) -> Word {
        (0..value.width()).map(|place| Wire::constant(value.bit(place))).collect()
    }

    fn binary(&mut self, op: BinOp, a: &Word, b: &Word) -> Word {
        match op {
            BinOp::Add | BinOp::Sub => {
                let mut sum = a.clone();
                match op {
                    BinOp::Add => self.add_to(&mut sum, b, Wire::FALSE),
                    _ => self.add_to(&mut sum, &inverted(b), Wire::TRUE),
                };
                sum
            }
            BinOp::Mul => self.multiply(a, b),
            BinOp::UDiv => self.divide(a, b).0,
            BinOp::URem => self.divide(a, b).1,
            BinOp::SDiv | BinOp::SRem => {
                let [x, y] = [a, b].map(|word| self.negate_if(top(word), word));
                let (quotient, remainder) = self.divide(&x, &y);
                let signs_differ = self.xor(top(a), top(b));
                match op {
                    BinOp::SDiv => self.negate_if(signs_differ, &quotient),
                    _ => self.negate_if(top(a), &remainder),
                }
            }
            BinOp::Shl | BinOp::LShr | BinOp::AShr => self.shift(op, a, b),
            BinOp::And => self.each(a, b, Self::and),
            BinOp::Or => self.each(a, b, Self::or),
            BinOp::Xor => self.each(a, b, Self::xor),
        }
    }

    fn unary(&mut self, op: UnOp, a: &Word) -> Word {
        let result = match op {
            UnOp::Bswap => a.chunks(8).rev().flatten().copied().collect(),
            UnOp::BitReverse => a.iter().rev().copied().collect(),
            UnOp::Ctlz => self.first_set(a.iter().rev().copied()),
            UnOp::Cttz => self.first_set(a.iter().copied()),
            UnOp::Ctpop => self.count_ones(a),
        };
        resized(Sign::Unsigned, a.len(), &result)
    }

    fn resize(&mut self, sign: Sign, width: u32, a: &Word) -> Word {
        resized(sign, width as usize, a)
    }

    fn equal(&mut self, a: &Word, b: &Word) -> Word {
        vec![!self.differ(a, b)]
    }

    fn less(&mut self, sign: Sign, a: &Word, b: &Word) -> Word {
        let mut is_less = Wire::FALSE;
        for place in 0..a.len() {
            let is_sign = sign == Sign::Signed && place == a.len() - 1;
            is_less = self.majority([
                a[place].negated_if(!is_sign),
                b[place].negated_if(is_sign),
                is_less,
            ]);
        }
        vec![is_less]
    }

    fn overflows(&mut self, op: BinOp, sign: Sign, a: &Word, b: &Word) -> Word {
        let width = a.len();
        if op == BinOp::Shl {
            let shifted = self.shift(op, a, b);
            let back = self.shift(BinOp::right_shift(sign), &shifted, b);
            return vec![self.differ(&back, a)];
        }
        let wide = if op == BinOp::Mul { 2 * width } else { width + 1 };
        let exact = self.binary(op, &resized(sign, wide, a), &resized(sign, wide, b));
        vec![self.differ(&exact, &resized(sign, wide, &exact[..width]))]
    }

    fn choose(&mut self, condition: &Word, yes: &Word, no: &Word) -> Word {
        self.pick(condition[0], yes, no)
    }
}
