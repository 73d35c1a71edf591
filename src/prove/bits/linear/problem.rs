//! Integer variables and what holds of them: quotients, remainders, products and powers of two.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::formula::{Formula, Number};
use crate::prove::Cap;
use crate::prove::bits::Sign;
use crate::prove::integer::{Constraint, Int as Integer, Linear, Variable};

/// Up to this many quotients are separate cases, which keeps huge coefficients out of the solver.
const FEW_QUOTIENTS: i64 = 4;
/// A product with more terms than this is not multiplied out.
const PRODUCT_TERMS: Cap = Cap::new(9, "terms of a product in linear reasoning");

type Monomial = SmallVec<[Variable; 4]>;

/// `left * right = result`, which only lemmas enforce.
#[derive(Clone)]
pub struct Product {
    pub left: Number,
    pub right: Number,
    pub result: Number,
}

/// `result = 2^min(exponent, cap)`, which only lemmas enforce.
#[derive(Clone)]
pub struct Power {
    pub exponent: Number,
    pub cap: u32,
    pub result: Number,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The divisor is not negative.
    Down,
    TowardsZero,
}

#[derive(Default)]
pub struct Problem {
    pub required: Vec<Formula>,
    pub products: Vec<Product>,
    pub powers: Vec<Power>,
    /// The factors of each variable; most are their own.
    factors: Vec<Monomial>,
    bounds: FxHashMap<Variable, Number>,
    monomials: FxHashMap<Monomial, Variable>,
    divisions: FxHashMap<(Linear, Linear, Rounding), (Number, Number)>,
}

/// The least and the greatest number of `width` bits.
pub fn limits(width: u32, sign: Sign) -> (Integer, Integer) {
    let least =
        if sign == Sign::Signed { -Integer::power_of_two(width - 1) } else { Integer::ZERO };
    (least.clone(), least + Integer::power_of_two(width) - Integer::ONE)
}

impl Problem {
    pub fn require(&mut self, formula: Formula) {
        if !matches!(formula, Formula::Known(true)) {
            self.required.push(formula);
        }
    }

    fn variable(&mut self) -> Variable {
        let variable = self.factors.len() as Variable;
        self.factors.push(smallvec::smallvec![variable]);
        variable
    }

    pub fn fresh(&mut self, low: Integer, high: Integer) -> Number {
        if low == high {
            return Number::constant(low);
        }
        let variable = self.variable();
        let number = self.within(Linear::variable(variable), low, high);
        self.bounds.insert(variable, number.clone());
        number
    }

    fn within(&mut self, form: Linear, low: Integer, high: Integer) -> Number {
        self.require_at_least_zero(form.clone().plus(-&low));
        self.require_at_least_zero((-&form).plus(high.clone()));
        Number { form, low, high }
    }

    /// Where terms have cancelled, the remaining variables bound a number better than its parts did.
    fn tightened(&self, number: &Number) -> Number {
        let constant = Number::constant(number.form.constant_term().clone());
        let sum = number.form.terms().iter().try_fold(constant, |sum, (variable, factor)| {
            Some(sum.plus(&self.bounds.get(variable)?.times(factor)))
        });
        let Some(sum) = sum else { return number.clone() };
        let (low, high) = (sum.low.max(number.low.clone()), sum.high.min(number.high.clone()));
        if low <= high { Number { low, high, ..sum } } else { number.clone() }
    }

    fn require_at_least_zero(&mut self, form: Linear) {
        self.require(Formula::Atom(Rc::new(Constraint::AtLeastZero(form))));
    }

    /// Requires `number` to lie within the bounds.
    pub fn bounded(&mut self, mut number: Number, low: Integer, high: Integer) -> Number {
        if number.low < low {
            self.require_at_least_zero(number.form.clone().plus(-&low));
            number.low = low;
        }
        if high < number.high {
            self.require_at_least_zero((-&number.form).plus(high.clone()));
            number.high = high;
        }
        if number.low < number.high {
            return number;
        }
        self.require(Formula::Known(number.low == number.high));
        Number::constant(number.low)
    }

    /// One of two numbers; the formulas are each other's negation.
    pub fn choice(&mut self, cases: [(Formula, Number); 2]) -> Number {
        let [(_, a), (_, b)] = &cases;
        let result = self.fresh((&a.low).min(&b.low).clone(), (&a.high).max(&b.high).clone());
        self.require(Formula::any(
            cases.map(|(when, value)| Formula::all([when, result.equals(&value)])),
        ));
        result
    }

    /// The number of `width` bits that is congruent to `number`.
    pub fn wrapped(&mut self, number: &Number, width: u32, sign: Sign) -> Number {
        let least = limits(width, sign).0;
        self.low_bits(&self.tightened(number).offset(-&least), width).offset(least)
    }

    pub fn low_bits(&mut self, number: &Number, count: u32) -> Number {
        self.divide(number, &Number::constant(Integer::power_of_two(count)), Rounding::Down).1
    }

    /// The quotient and the remainder. A division by zero gives 0 and leaves all.
    pub fn divide(&mut self, a: &Number, b: &Number, mut rounding: Rounding) -> (Number, Number) {
        if !a.low.is_negative() && !b.low.is_negative() {
            rounding = Rounding::Down;
        }
        let key = (a.form.clone(), b.form.clone(), rounding);
        if let Some(known) = self.divisions.get(&key) {
            return known.clone();
        }
        let result = match b.as_constant() {
            Some(divisor) if divisor.is_positive() && rounding == Rounding::Down => {
                self.floor_by_constant(a, divisor)
            }
            Some(divisor) if divisor.is_negative() => {
                let (quotient, rest) = self.divide(a, &b.negated(), rounding);
                (quotient.negated(), rest)
            }
            _ => self.divide_by_any(a, b, rounding),
        };
        self.divisions.insert(key, result.clone());
        result
    }

    fn floor_by_constant(&mut self, a: &Number, divisor: &Integer) -> (Number, Number) {
        let (least, most) = (a.low.floor_div(divisor), a.high.floor_div(divisor));
        let quotient = self.fresh(least.clone(), most.clone());
        let largest_rest = divisor - Integer::ONE;
        let spread = (&most - &least).to_i64().filter(|spread| (1..FEW_QUOTIENTS).contains(spread));
        let Some(spread) = spread.filter(|_| *divisor > Integer::from(FEW_QUOTIENTS)) else {
            let rest = self.bounded(a.minus(&quotient.times(divisor)), Integer::ZERO, largest_rest);
            return (quotient, rest);
        };
        let rest = self.fresh(Integer::ZERO, largest_rest);
        let cases = (0..=spread).map(|step| {
            let value = Number::constant(&least + Integer::from(step));
            Formula::all([quotient.equals(&value), rest.equals(&a.minus(&value.times(divisor)))])
        });
        self.require(Formula::any(cases));
        (quotient, rest)
    }

    /// `a = q*b + r` with `|r| < |b|`, where `r` has the sign of `a` unless it rounds down.
    fn divide_by_any(&mut self, a: &Number, b: &Number, rounding: Rounding) -> (Number, Number) {
        let zero = Number::constant(0);
        let size = a.low.abs().max(a.high.abs());
        let is_signed = a.low.is_negative() || b.low.is_negative();
        let quotient = self.fresh(if is_signed { -&size } else { Integer::ZERO }, size.clone());
        let product = self.multiply(&quotient, b);
        let reach = size.max(b.high.clone());
        let least = if rounding == Rounding::Down && b.low.is_positive() {
            Integer::ZERO
        } else {
            a.low.clone().min(Integer::ZERO)
        };
        let rest = self.bounded(a.minus(&product), least, reach);
        let is_smaller =
            |size: &Number| Formula::all([rest.below(size), size.negated().below(&rest)]);
        self.require(Formula::any([
            Formula::all([zero.below(b), is_smaller(b)]),
            Formula::all([b.below(&zero), is_smaller(&b.negated())]),
            Formula::all([b.equals(&zero), quotient.equals(&zero), rest.equals(a)]),
        ]));
        self.require(match rounding {
            Rounding::Down => Formula::any([rest.is_at_least_zero(), b.equals(&zero)]),
            Rounding::TowardsZero => Formula::any([
                Formula::all([
                    a.is_at_least_zero(),
                    rest.is_at_least_zero(),
                    product.is_at_least_zero(),
                ]),
                Formula::all([a.is_below_zero(), rest.at_most(&zero), product.at_most(&zero)]),
            ]),
        });
        (quotient, rest)
    }

    pub fn multiply(&mut self, a: &Number, b: &Number) -> Number {
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => return b.times(factor),
            (_, Some(factor)) => return a.times(factor),
            _ => {}
        }
        let is_same = |product: &&Product| {
            let factors = (&product.left.form, &product.right.form);
            factors == (&a.form, &b.form) || factors == (&b.form, &a.form)
        };
        if let Some(known) = self.products.iter().find(is_same) {
            return known.result.clone();
        }
        let (by_low, by_high) = (a.times(&b.low), a.times(&b.high));
        let (low, high) = (by_low.low.min(by_high.low), by_low.high.max(by_high.high));
        let form = self.multiplied_out(&a.form, &b.form);
        let result = self.within(form, low, high);
        self.products.push(Product { left: a.clone(), right: b.clone(), result: result.clone() });
        result
    }

    /// With a variable for each monomial, distributivity is linear reasoning.
    fn multiplied_out(&mut self, a: &Linear, b: &Linear) -> Linear {
        if !PRODUCT_TERMS.admits(a.terms().len() * b.terms().len()) {
            return Linear::variable(self.variable());
        }
        let mut terms = Vec::new();
        for (x, left) in a.terms() {
            for (y, right) in b.terms() {
                let mut monomial = self.factors[*x as usize].clone();
                monomial.extend_from_slice(&self.factors[*y as usize]);
                monomial.sort_unstable();
                let variable = self.monomials.get(&monomial).copied().unwrap_or_else(|| {
                    let variable = self.variable();
                    if monomial.len() <= monomial.inline_size() {
                        self.factors[variable as usize] = monomial.clone();
                    }
                    self.monomials.insert(monomial, variable);
                    variable
                });
                terms.push((variable, left * right));
            }
        }
        let (c, d) = (a.constant_term(), b.constant_term());
        Linear::new(terms, -(c * d)) + a.combine(d, b, c)
    }

    /// `2^min(exponent, cap)`. The exponent is not negative.
    pub fn power(&mut self, exponent: &Number, cap: u32) -> Number {
        let is_same = |power: &&Power| power.exponent.form == exponent.form && power.cap == cap;
        if let Some(known) = self.powers.iter().find(is_same) {
            return known.result.clone();
        }
        let [low, high] =
            [&exponent.low, &exponent.high].map(|end| Integer::power_of_two(capped(end, cap)));
        let result = self.fresh(low, high);
        if result.as_constant().is_none() {
            self.powers.push(Power { exponent: exponent.clone(), cap, result: result.clone() });
        }
        result
    }
}

/// `exponent`, brought between 0 and `cap`.
pub fn capped(exponent: &Integer, cap: u32) -> u32 {
    exponent.to_i64().map_or(cap, |exponent| exponent.clamp(0, cap.into()) as u32)
}
