//! Linear consequences of products and powers, made when a solution breaks them.

use super::formula::{Formula, Number};
use super::problem::{Power, Problem, Product, capped};
use crate::prove::integer::{Int as Integer, Model};

/// A factor with at most this many values is pinned to each in turn.
const FEW_VALUES: i64 = 16;

/// That a number is at least, or at most, some value.
#[derive(Clone)]
struct Side {
    value: Integer,
    is_above: bool,
}

impl Side {
    /// How far `number` is on this side.
    fn distance(&self, number: &Number) -> Number {
        let above = number.offset(-&self.value);
        if self.is_above { above } else { above.negated() }
    }

    fn holds_at(&self, value: &Integer) -> bool {
        if self.is_above { *value >= self.value } else { *value <= self.value }
    }
}

/// `premise >= 0` for each premise gives the conclusion.
fn implication(premises: &[Number], conclusion: Formula) -> Formula {
    let held = Formula::all(premises.iter().map(Number::is_at_least_zero).chain([conclusion]));
    Formula::any([held].into_iter().chain(premises.iter().map(Number::is_below_zero)))
}

impl Problem {
    /// A lemma that `model` breaks. With `may_guess`, also one that holds just for the value that a
    /// factor has there, of which there are too many to try them all.
    pub fn broken_lemma(&self, model: &Model, may_guess: bool) -> Option<Formula> {
        let wrong = || self.products.iter().filter(|product| !product.holds_at(model));
        let differences = || {
            let pairs = self
                .products
                .iter()
                .enumerate()
                .flat_map(|(index, a)| self.products[..index].iter().map(move |b| (a, b)));
            pairs.filter_map(|(a, b)| a.difference(b)).filter(|product| !product.holds_at(model))
        };
        let is_pinnable = |factor: &Number| {
            &factor.high - &factor.low < Integer::from(FEW_VALUES)
                || self.powers.iter().any(|power| power.result.form == factor.form)
        };
        (wrong().find_map(|product| product.broken_sign(model)))
            .or_else(|| differences().find_map(|product| product.broken_sign(model)))
            .or_else(|| self.broken_order_of_powers(model))
            .or_else(|| self.powers.iter().find_map(|power| power.broken_value(model)))
            .or_else(|| wrong().find_map(|product| product.pinned(model, is_pinnable)))
            .or_else(|| wrong().find_map(|product| product.pinned(model, |_| may_guess)))
    }

    /// `m <= n` gives `2^m <= 2^n`, and `m < n` gives `2 * 2^m <= 2^n`.
    fn broken_order_of_powers(&self, model: &Model) -> Option<Formula> {
        let pairs = self.powers.iter().flat_map(|a| self.powers.iter().map(move |b| (a, b)));
        pairs.flat_map(|pair| [(pair, 0), (pair, 1)]).find_map(|((small, large), gap)| {
            let below_cap = Number::constant(i64::from(large.cap)).minus(&large.exponent);
            let premises = [large.exponent.minus(&small.exponent).offset(-gap), below_cap];
            let slack = large.result.minus(&small.result.times(&Integer::from(1 + gap)));
            let applies = premises.iter().all(|premise| !premise.at(model).is_negative());
            (applies && slack.at(model).is_negative())
                .then(|| implication(&premises, slack.is_at_least_zero()))
        })
    }
}

impl Power {
    fn broken_value(&self, model: &Model) -> Option<Formula> {
        let exponent = capped(&self.exponent.at(model), self.cap);
        let (right, found) = (Integer::power_of_two(exponent), self.result.at(model));
        if found == right {
            return None;
        }
        // Of the exponents that tell them apart, the one halfway rules out the most on either side.
        let is_above = found < right;
        let nearest = found.to_big().into_parts().1.to_le_bytes();
        let length = nearest.last().map_or(0, |top| 8 * nearest.len() as u32 - top.leading_zeros());
        let middle = if is_above {
            (length + exponent).div_ceil(2)
        } else {
            (exponent + (length - 1).saturating_sub(1).max(exponent)) / 2
        };
        let premise =
            Side { value: Integer::from(i64::from(middle)), is_above }.distance(&self.exponent);
        let conclusion =
            Side { value: Integer::power_of_two(middle), is_above }.distance(&self.result);
        Some(implication(&[premise], conclusion.is_at_least_zero()))
    }
}

impl Product {
    fn holds_at(&self, model: &Model) -> bool {
        self.left.at(model) * self.right.at(model) == self.result.at(model)
    }

    /// `a*c - b*c = (a - b) * c`, which makes monotony a matter of signs.
    fn difference(&self, other: &Self) -> Option<Self> {
        let orders = |product: &'_ Self| {
            [
                (product.left.clone(), product.right.clone()),
                (product.right.clone(), product.left.clone()),
            ]
        };
        let shares = [&self.left, &self.right]
            .iter()
            .any(|c| c.form == other.left.form || c.form == other.right.form);
        shares.then_some(())?;
        orders(self).into_iter().find_map(|(a, c)| {
            let (b, _) = orders(other).into_iter().find(|(_, d)| d.form == c.form)?;
            Some(Self { left: a.minus(&b), right: c, result: self.result.minus(&other.result) })
        })
    }

    /// `(a - x) * (b - y)` has the sign of its factors, for `x` and `y` at the bounds or near 0.
    fn broken_sign(&self, model: &Model) -> Option<Formula> {
        let (a, b, found) = (self.left.at(model), self.right.at(model), self.result.at(model));
        let error = found - &a * &b;
        let sides = |number: &Number, value: &Integer| -> Vec<Side> {
            let near_zero = [
                (1, true),
                (-1, false),
                (0, true),
                (0, false),
                (1, false),
                (-1, true),
                (2, true),
                (-2, false),
            ];
            let near_zero =
                near_zero.map(|(value, is_above)| Side { value: Integer::from(value), is_above });
            let is_inner = |side: &Side| {
                side.holds_at(value) && !(side.holds_at(&number.low) && side.holds_at(&number.high))
            };
            let ends = [(&number.low, true), (&number.high, false)]
                .map(|(end, is_above)| Side { value: end.clone(), is_above });
            // A bound near 0 is a premise for free; a distant one makes a weak lemma with huge factors.
            let (near, far): (Vec<_>, Vec<_>) =
                ends.into_iter().partition(|end| end.value.abs() <= Integer::from(FEW_VALUES));
            near.into_iter().chain(near_zero.into_iter().filter(is_inner)).chain(far).collect()
        };
        let (left, right) = (sides(&self.left, &a), sides(&self.right, &b));
        let pairs = left
            .iter()
            .enumerate()
            .flat_map(|(i, x)| right.iter().enumerate().map(move |(j, y)| (i.max(j), x, y)));
        let broken = pairs.filter(|(_, x, y)| {
            let claimed = (&a - &x.value) * (&b - &y.value) + &error;
            if x.is_above == y.is_above { claimed.is_negative() } else { claimed.is_positive() }
        });
        let (_, x, y) = broken.min_by_key(|pair| pair.0)?;
        let shifted =
            (self.result.minus(&self.left.times(&y.value)).minus(&self.right.times(&x.value)))
                .offset(&x.value * &y.value);
        let signed = if x.is_above == y.is_above { shifted } else { shifted.negated() };
        Some(implication(
            &[x.distance(&self.left), y.distance(&self.right)],
            signed.is_at_least_zero(),
        ))
    }

    /// `a = x` gives `a * b = x * b`.
    fn pinned(&self, model: &Model, may_pin: impl Fn(&Number) -> bool) -> Option<Formula> {
        let orders = [(&self.left, &self.right), (&self.right, &self.left)];
        let (a, b) = orders
            .into_iter()
            .filter(|(a, _)| may_pin(a))
            .min_by_key(|(a, _)| a.at(model).abs())?;
        let value = a.at(model);
        let above = a.offset(-&value);
        Some(implication(&[above.negated(), above], self.result.equals(&b.times(&value))))
    }
}
