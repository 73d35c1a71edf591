//! The constants with which a test parts the samples as it should.

use super::Form;
use crate::prove::bits::{BinOp, Int, Pred, Sign};

/// A test of a number `x` against constants that are still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// `x pred a`, where `pred` is strict.
    Against(Pred),
    /// `x + a <u b`.
    Range,
    /// `x & a == b`, or `!=`.
    Mask(Pred),
}

/// A number, and the outcome that the test must have on it.
pub type Sample = (Int, bool);

impl Test {
    pub const ONE_STEP: [Self; 6] = {
        use Pred::*;
        let test = Self::Against;
        [test(Eq), test(Ne), test(Ult), test(Ugt), test(Slt), test(Sgt)]
    };
    pub const TWO_STEPS: [Self; 3] = [Self::Range, Self::Mask(Pred::Eq), Self::Mask(Pred::Ne)];

    pub fn form(self, subject: Form, width: u32, [a, b]: [Form; 2]) -> Form {
        match self {
            Self::Against(pred) => subject.compare(pred, a),
            Self::Range => subject.binary(BinOp::Add, width, a).compare(Pred::Ult, b),
            Self::Mask(pred) => subject.binary(BinOp::And, width, a).compare(pred, b),
        }
    }

    /// Constants that suit all samples. Where the samples leave a choice, it depends on the number
    /// of `failures` so far.
    pub fn fit(self, width: u32, samples: &[Sample], failures: u32) -> Option<[Int; 2]> {
        let single = |constant| [constant; 2];
        match self {
            Self::Against(pred @ (Pred::Eq | Pred::Ne)) => {
                sole(width, samples, pred == Pred::Eq).map(single)
            }
            Self::Against(pred) => threshold(width, samples, pred, failures).map(single),
            Self::Range => range(width, samples, failures),
            Self::Mask(pred) => mask(width, samples, pred == Pred::Eq),
        }
    }
}

fn with(samples: &[Sample], outcome: bool) -> impl Iterator<Item = Int> {
    samples.iter().filter(move |sample| sample.1 == outcome).map(|sample| sample.0)
}

/// The only number that has this outcome.
fn sole(width: u32, samples: &[Sample], outcome: bool) -> Option<Int> {
    let is_sole = |&number: &Int| samples.iter().all(|&(x, at)| (x == number) == (at == outcome));
    match with(samples, outcome).next() {
        Some(number) => Some(number).filter(is_sole),
        None => Sign::BOTH
            .into_iter()
            .flat_map(|sign| [Int::least(width, sign), Int::greatest(width, sign)])
            .find(is_sole),
    }
}

fn threshold(width: u32, samples: &[Sample], pred: Pred, failures: u32) -> Option<Int> {
    // Flipping these bits turns the predicate into `ult`.
    let sign = pred.sign()?;
    let flip =
        if pred == Pred::less(sign) { Int::least(width, sign) } else { Int::greatest(width, sign) };
    let (mut below, mut above) = (None, Int::all_ones(width));
    for &(number, outcome) in samples {
        if outcome {
            below = below.max(Some(number ^ flip));
        } else {
            above = above.min(number ^ flip);
        }
        if below >= Some(above) {
            return None;
        }
    }
    Some(below.map_or(Int::zero(width), |below| edge(below, above, failures)) ^ flip)
}

fn range(width: u32, samples: &[Sample], failures: u32) -> Option<[Int; 2]> {
    let Some(origin) = with(samples, false).next() else {
        return Some([Int::zero(width), Int::all_ones(width)]);
    };
    // Seen from a number outside it, the range does not wrap.
    let distances = |outcome| with(samples, outcome).map(move |number| number - origin);
    let Some((first, last)) = distances(true).min().zip(distances(true).max()) else {
        return Some([Int::zero(width); 2]);
    };
    let (mut before, mut after) = (Int::zero(width), None);
    for distance in distances(false) {
        match distance {
            _ if distance < first => before = before.max(distance),
            _ if distance > last => after = Some(after.unwrap_or(distance).min(distance)),
            _ => return None,
        }
    }
    let start = edge(before + origin, first + origin, failures);
    let end = edge(last + origin, after.unwrap_or(Int::zero(width)) + origin, failures);
    Some([-start, end - start])
}

/// The bits that all numbers with this outcome share, and their values.
fn mask(width: u32, samples: &[Sample], outcome: bool) -> Option<[Int; 2]> {
    let Some(first) = with(samples, outcome).next() else {
        return Some([Int::zero(width), Int::one(width)]);
    };
    let mask = !with(samples, outcome).fold(Int::zero(width), |bits, x| bits | (x ^ first));
    let bits = first & mask;
    with(samples, !outcome).all(|x| x & mask != bits).then_some([mask, bits])
}

/// A number after `low` and up to `high`, going round if need be. Samples often lie right at the
/// edge, so each end is tried once; otherwise it is the roundest number, which halves the gap.
fn edge(low: Int, high: Int, failures: u32) -> Int {
    match failures {
        1 => low.offset(1),
        2 => high,
        _ if high < low => Int::zero(low.width()),
        _ => high & !Int::low_mask(low.width(), low.width() - 1 - (low ^ high).leading_zeros()),
    }
}

/// The predicates, as a set of positions in `Pred::ALL`, that have `outcome` on two numbers.
#[inline]
pub fn predicates(a: Int, b: Int, outcome: bool) -> u64 {
    const EQUAL: u64 = 0b10_1010_1001;
    let unsigned = if a.less(Sign::Unsigned, b) { 0b00_1100 } else { 0b11_0000 };
    let signed = if a.less(Sign::Signed, b) { 0b0011 << 6 } else { 0b1100 << 6 };
    let holding = if a == b { EQUAL } else { 0b10 | unsigned | signed };
    if outcome { holding } else { holding ^ 0b11_1111_1111 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers() -> impl Iterator<Item = Int> + Clone {
        (0..8).map(|number| Int::new(3, number))
    }

    fn holds(test: Test, x: Int, [a, b]: [Int; 2]) -> bool {
        match test {
            Test::Against(pred) => x.compare(pred, a),
            Test::Range => x + a < b,
            Test::Mask(pred) => (x & a).compare(pred, b),
        }
    }

    #[test]
    fn the_set_of_predicates_is_that_of_the_evaluator() {
        for (a, b) in numbers().flat_map(|a| numbers().map(move |b| (a, b))) {
            for (bit, pred) in Pred::ALL.into_iter().enumerate() {
                assert_eq!(predicates(a, b, true) >> bit & 1 == 1, a.compare(pred, b));
                assert_eq!(predicates(a, b, false) >> bit & 1 == 1, !a.compare(pred, b));
            }
        }
    }

    #[test]
    fn constants_are_found_exactly_where_some_suit_samples_of_both_outcomes() {
        // Each digit says whether a number is no sample, a false one or a true one.
        for digits in 0..3u32.pow(8) {
            let digit = |x: Int| digits / 3u32.pow(x.low_word() as u32) % 3;
            let samples: Vec<Sample> =
                numbers().filter(|&x| digit(x) > 0).map(|x| (x, digit(x) == 2)).collect();
            if [true, false].iter().any(|&outcome| with(&samples, outcome).next().is_none()) {
                continue;
            }
            for test in Test::ONE_STEP.into_iter().chain(Test::TWO_STEPS) {
                let suits = |pair| samples.iter().all(|&(x, at)| holds(test, x, pair) == at);
                let exists = numbers().any(|a| numbers().any(|b| suits([a, b])));
                let found = test.fit(3, &samples, digits % 4);
                assert_eq!(found.map(suits), exists.then_some(true), "{test:?} {samples:?}");
            }
        }
    }
}
