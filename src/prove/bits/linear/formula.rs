//! Boolean combinations of linear constraints.

use std::rc::Rc;

use crate::prove::integer::{Constraint, Int as Integer, Linear, Model};

/// A choice with this few cases is merged into one around it.
const FEW_CASES: usize = 4;

/// Shared, since a condition may be used many times.
#[derive(Clone)]
pub enum Formula {
    Known(bool),
    Atom(Rc<Constraint>),
    All(Rc<[Formula]>),
    Any(Rc<[Formula]>),
}

impl Formula {
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, false)
    }

    fn joined(parts: impl IntoIterator<Item = Self>, is_all: bool) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Known(value) if value == is_all => {}
                Self::Known(_) => return part,
                Self::Any(cases) if !is_all && cases.len() <= FEW_CASES => {
                    kept.extend_from_slice(&cases)
                }
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 | 1 => kept.pop().unwrap_or(Self::Known(is_all)),
            _ if is_all => Self::All(kept.into()),
            _ => Self::Any(kept.into()),
        }
    }
}

/// An integer, as a linear form, with bounds that the problem implies.
#[derive(Clone)]
pub struct Number {
    pub form: Linear,
    pub low: Integer,
    pub high: Integer,
}

impl Number {
    pub fn constant(value: impl Into<Integer>) -> Self {
        let value = value.into();
        Self { form: Linear::constant(value.clone()), low: value.clone(), high: value }
    }

    pub fn as_constant(&self) -> Option<&Integer> {
        (self.low == self.high).then_some(&self.low)
    }

    pub fn at(&self, model: &Model) -> Integer {
        model.evaluate(&self.form)
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::tidy(&self.form + &other.form, &self.low + &other.low, &self.high + &other.high)
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self::tidy(&self.form - &other.form, &self.low - &other.high, &self.high - &other.low)
    }

    pub fn offset(&self, by: impl Into<Integer>) -> Self {
        let by = by.into();
        Self { low: &self.low + &by, high: &self.high + &by, form: self.form.clone().plus(by) }
    }

    pub fn times(&self, factor: &Integer) -> Self {
        let (a, b) = (&self.low * factor, &self.high * factor);
        let (low, high) = if a <= b { (a, b) } else { (b, a) };
        Self { form: self.form.times(factor), low, high }
    }

    pub fn negated(&self) -> Self {
        self.times(&Integer::from(-1))
    }

    /// Where the variables cancel and the bounds agree, they close in.
    fn tidy(form: Linear, low: Integer, high: Integer) -> Self {
        form.as_constant().cloned().map_or(Self { form, low, high }, Self::constant)
    }

    pub fn is_at_least_zero(&self) -> Formula {
        if self.low.is_negative() == self.high.is_negative() {
            return Formula::Known(!self.low.is_negative());
        }
        Formula::Atom(Rc::new(Constraint::AtLeastZero(self.form.clone())))
    }

    pub fn is_below_zero(&self) -> Formula {
        self.negated().offset(-1).is_at_least_zero()
    }

    pub fn at_most(&self, other: &Self) -> Formula {
        other.minus(self).is_at_least_zero()
    }

    pub fn below(&self, other: &Self) -> Formula {
        other.minus(self).offset(-1).is_at_least_zero()
    }

    pub fn equals(&self, other: &Self) -> Formula {
        let difference = self.minus(other);
        let may_be = !difference.low.is_positive() && !difference.high.is_negative();
        if !may_be || difference.as_constant().is_some() {
            return Formula::Known(may_be);
        }
        Formula::Atom(Rc::new(Constraint::Zero(difference.form)))
    }

    pub fn differs_from(&self, other: &Self) -> Formula {
        Formula::any([self.below(other), other.below(self)])
    }
}
