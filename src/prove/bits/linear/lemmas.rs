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

/// The lemma that `slack >= 0` follows from the premises, if `model` breaks it.
fn broken(
    model: &Model,
    slack: &Number,
    premises: impl FnOnce() -> Vec<Number>,
) -> Option<Formula> {
    let premises = slack.at(model).is_negative().then(premises)?;
    let applies = premises.iter().all(|premise| !premise.at(model).is_negative());
    applies.then(|| implication(&premises, slack.is_at_least_zero()))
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
        (differences().chain(wrong().cloned()).find_map(|product| product.broken_sign(model)))
            .or_else(|| self.broken_order_of_powers(model))
            .or_else(|| self.broken_order_of_products(model))
            .or_else(|| self.powers.iter().find_map(|power| power.broken_value(model)))
            .or_else(|| wrong().find_map(|product| product.pinned(model, is_pinnable)))
            .or_else(|| wrong().find_map(|product| product.pinned(model, |_| may_guess)))
    }

    /// `0 <= a <= c` and `0 <= b <= d` give `a*b <= c*d`; with `a < c`, even `a*b + d <= c*d`.
    fn broken_order_of_products(&self, model: &Model) -> Option<Formula> {
        let factored =
            || self.products.iter().flat_map(|p| p.orders().map(|(a, b)| (a, b, &p.result)));
        let pairs = factored().flat_map(|small| factored().map(move |large| (small, large)));
        pairs.flat_map(|pair| [(pair, 1), (pair, 0)]).find_map(
            |(((a, b, small), (c, d, large)), gap)| {
                let slack = large.minus(small).minus(&d.times(&Integer::from(gap)));
                broken(model, &slack, || {
                    vec![a.clone(), b.clone(), c.minus(a).offset(-gap), d.minus(b)]
                })
            },
        )
    }

    /// `m <= n` gives `2^m <= 2^n`, and `m < n` gives `2 * 2^m <= 2^n`.
    fn broken_order_of_powers(&self, model: &Model) -> Option<Formula> {
        let pairs = self.powers.iter().flat_map(|a| self.powers.iter().map(move |b| (a, b)));
        pairs.flat_map(|pair| [(pair, 0), (pair, 1)]).find_map(|((small, large), gap)| {
            let slack = large.result.minus(&small.result.times(&Integer::from(1 + gap)));
            broken(model, &slack, || {
                let below_cap = Number::constant(i64::from(large.cap)).minus(&large.exponent);
                vec![large.exponent.minus(&small.exponent).offset(-gap), below_cap]
            })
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
        // Of the exponents that tell them apart, the one halfway rules out the most.
        let is_above = found < right;
        let nearest = if is_above {
            (0..exponent).find(|&other| found < Integer::power_of_two(other))
        } else {
            (exponent..self.cap).rfind(|&other| Integer::power_of_two(other) < found)
        };
        let middle = exponent.midpoint(nearest.unwrap_or(exponent));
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
        self.orders().into_iter().find_map(|(a, c)| {
            let (b, _) = other.orders().into_iter().find(|(_, d)| d.form == c.form)?;
            Some(Self {
                left: a.minus(b),
                right: c.clone(),
                result: self.result.minus(&other.result),
            })
        })
    }

    fn orders(&self) -> [(&Number, &Number); 2] {
        [(&self.left, &self.right), (&self.right, &self.left)]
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
        let (a, b) = self
            .orders()
            .into_iter()
            .filter(|(a, _)| may_pin(a))
            .min_by_key(|(a, _)| a.at(model).abs())?;
        let value = a.at(model);
        let above = a.offset(-&value);
        Some(implication(&[above.negated(), above], self.result.equals(&b.times(&value))))
    }
}
