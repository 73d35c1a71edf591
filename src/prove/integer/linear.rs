use std::cmp::Ordering;
use std::ops::{Add, Neg, Sub};

use smallvec::SmallVec;

use super::Int;

/// Callers number their variables from 0, without large gaps.
pub type Variable = u32;

/// A constant plus multiples of variables.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Sorted by variable, and no coefficient is 0.
    pub(super) terms: SmallVec<[(Variable, Int); 3]>,
    pub(super) constant: Int,
}

/// Quicker than the derived one, which goes through an iterator.
impl Clone for Linear {
    fn clone(&self) -> Self {
        let mut terms = SmallVec::with_capacity(self.terms.len());
        self.terms.iter().for_each(|term| terms.push(term.clone()));
        Self { terms, constant: self.constant.clone() }
    }
}

impl Linear {
    /// The terms may come in any order, and may repeat a variable.
    pub fn new(terms: impl IntoIterator<Item = (Variable, Int)>, constant: Int) -> Self {
        let mut terms: SmallVec<[(Variable, Int); 3]> = terms.into_iter().collect();
        if terms.is_sorted_by(|a, b| a.0 < b.0) && terms.iter().all(|term| !term.1.is_zero()) {
            return Self { terms, constant };
        }
        terms.sort_unstable_by_key(|term| term.0);
        terms.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            if is_same {
                kept.1 += &next.1;
            }
            is_same
        });
        terms.retain(|term| !term.1.is_zero());
        Self { terms, constant }
    }

    pub fn constant(value: impl Into<Int>) -> Self {
        Self { terms: SmallVec::new(), constant: value.into() }
    }

    pub fn variable(variable: Variable) -> Self {
        Self::new([(variable, Int::ONE)], Int::ZERO)
    }

    pub fn terms(&self) -> &[(Variable, Int)] {
        &self.terms
    }

    pub fn constant_term(&self) -> &Int {
        &self.constant
    }

    pub fn as_constant(&self) -> Option<&Int> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn coefficient(&self, variable: Variable) -> Option<&Int> {
        self.terms.iter().find(|term| term.0 == variable).map(|term| &term.1)
    }

    pub fn plus(mut self, constant: impl Into<Int>) -> Self {
        self.constant += &constant.into();
        self
    }

    pub fn times(&self, factor: &Int) -> Self {
        self.combine(factor, &Self::default(), &Int::ZERO)
    }

    /// `self * factor + other * other_factor`.
    pub fn combine(&self, factor: &Int, other: &Self, other_factor: &Int) -> Self {
        let (mut terms, mut own) = (SmallVec::new(), &self.terms[..]);
        let mut push = |variable, coefficient: Int| {
            if !coefficient.is_zero() {
                terms.push((variable, coefficient));
            }
        };
        for (variable, coefficient) in &other.terms {
            let mut sum = coefficient * other_factor;
            while let [(first, coefficient), rest @ ..] = own {
                match first.cmp(variable) {
                    Ordering::Less => push(*first, coefficient * factor),
                    Ordering::Equal => sum += &(coefficient * factor),
                    Ordering::Greater => break,
                }
                own = rest;
            }
            push(*variable, sum);
        }
        own.iter().for_each(|(variable, coefficient)| push(*variable, coefficient * factor));
        Self { terms, constant: &self.constant * factor + &other.constant * other_factor }
    }

    /// What budgets charge for making it.
    pub(super) fn size(&self) -> usize {
        self.constant.words() + self.terms.iter().map(|term| term.1.words()).sum::<usize>()
    }
}

macro_rules! operator {
    ($name:ident $method:ident $sign:literal: $($left:ty, $right:ty);*) => {$(
        impl $name<$right> for $left {
            type Output = Linear;

            fn $method(self, other: $right) -> Linear {
                self.combine(&Int::ONE, &other, &Int::from($sign))
            }
        }
    )*};
}
operator!(Add add 1: Linear, Linear; Linear, &Linear; &Linear, &Linear);
operator!(Sub sub -1: Linear, Linear; Linear, &Linear; &Linear, &Linear);

impl Neg for &Linear {
    type Output = Linear;

    fn neg(self) -> Linear {
        self.times(&Int::from(-1))
    }
}

/// A value for every variable. One that no constraint mentions is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model(Vec<Int>);

impl Model {
    pub fn value(&self, variable: Variable) -> Int {
        self.0.get(variable as usize).cloned().unwrap_or_default()
    }

    pub fn evaluate(&self, linear: &Linear) -> Int {
        let products = linear.terms.iter().map(|(variable, factor)| self.value(*variable) * factor);
        products.fold(linear.constant.clone(), |sum, product| sum + product)
    }

    pub(super) fn set(&mut self, variable: Variable, value: Int) {
        let index = variable as usize;
        if self.0.len() <= index {
            self.0.resize(index + 1, Int::ZERO);
        }
        self.0[index] = value;
    }
}
