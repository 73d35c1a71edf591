//! The free choices of `undef` and `freeze`.
//!
//! A value that depends on `undef` stands for a set. Its term holds *samples*, variables that each
//! use of the value draws anew. An input that may be `undef` stands for any set at all, of which
//! its own variable is one member, so a proof also covers inputs that are only partly `undef`.

use rustc_hash::FxHashMap;

use super::value::{self, Scalar, Value};
use super::{Role, terms};
use crate::prove::Cap;
use crate::prove::bits::{Flags, Op, Term, Var, variables};

const CHOICES: Cap = Cap::new(2000, "choices of `undef` and `freeze` in one pair");

/// A scalar that comes from outside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub scalar: Scalar,
    /// The condition that its set has more than one member, unless it never has.
    pub is_undef: Option<Term>,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub role: Role,
    /// The bits of the input from whose set it is drawn. Without one, it may be any number.
    pub origin: Option<Term>,
    /// For a choice that `freeze` has made once and for all, the last event before it.
    pub frozen_after: Option<Term>,
}

#[derive(Default)]
pub struct Choices {
    variables: u32,
    made: FxHashMap<Var, Choice>,
    /// For the term of a sample of an input, that input.
    samples: FxHashMap<Term, Input>,
    /// Whether the target could tell an `undef` input from one member of its set.
    pub target_sees_undef: bool,
}

impl Choices {
    pub fn variable(&mut self, width: u32, may_be_poison: bool) -> Term {
        self.variables += 1;
        Term::variable(Var { number: self.variables, width, may_be_poison })
    }

    pub fn are_too_many(&self) -> bool {
        !CHOICES.admits(self.made.len())
    }

    pub fn get(&self, var: Var) -> Option<&Choice> {
        self.made.get(&var)
    }

    /// The choices of one side in these terms, in the order in which they were made.
    pub fn among<'t>(&self, role: Role, terms: impl IntoIterator<Item = &'t Term>) -> Vec<Var> {
        if self.made.is_empty() {
            return Vec::new();
        }
        let mut found = variables(terms);
        found.retain(|var| self.made.get(var).is_some_and(|choice| choice.role == role));
        found.sort();
        found
    }

    pub fn make(&mut self, width: u32, choice: Choice) -> Term {
        let term = self.variable(width, false);
        self.made.extend(term.as_variable().map(|var| (var, choice)));
        term
    }

    pub fn undef(&mut self, role: Role, width: u32) -> Term {
        self.make(width, Choice { role, origin: None, frozen_after: None })
    }

    pub fn sample(&mut self, role: Role, input: &Input) -> Scalar {
        let Some(is_undef) = &input.is_undef else { return input.scalar.clone() };
        let own = &input.scalar.bits;
        let choice = Choice { role, origin: Some(own.clone()), frozen_after: None };
        let drawn = terms::poison_unless(&self.make(own.width(), choice), &terms::is_value(own));
        let bits = terms::apply(Op::Select, Flags::NONE, own.width(), &[is_undef, &drawn, own]);
        self.samples.insert(bits.clone(), input.clone());
        input.scalar.with_bits(bits)
    }

    /// Replaces each sample of one side, the same wherever it occurs.
    fn replace_samples(
        &mut self,
        role: Role,
        value: &[Scalar],
        mut replace: impl FnMut(&mut Self, u32, Choice) -> Term,
    ) -> Value {
        if self.made.is_empty() {
            return value.into();
        }
        value::substitute(value, |term| {
            let choice = self.made.get(&term.as_variable()?)?.clone();
            let is_sample = choice.role == role && choice.frozen_after.is_none();
            is_sample.then(|| replace(self, term.width(), choice))
        })
    }

    fn note_second_look(&mut self, choice: &Choice) {
        self.target_sees_undef |= choice.role == Role::Target && choice.origin.is_some();
    }

    /// The value as another use sees it.
    pub fn resample(&mut self, role: Role, value: &[Scalar]) -> Value {
        let new = self.replace_samples(role, value, |choices, width, choice| {
            choices.note_second_look(&choice);
            choices.make(width, choice)
        });
        for (old, new) in value.iter().zip(&new) {
            if let Some(input) = self.samples.get(&old.bits).cloned() {
                self.samples.insert(new.bits.clone(), input);
            }
        }
        new
    }

    pub fn freeze(&mut self, role: Role, value: &[Scalar], after: &Term) -> Value {
        let frozen = |origin| Choice { role, origin, frozen_after: Some(after.clone()) };
        let fixed = self.replace_samples(role, value, |choices, width, choice| {
            choices.make(width, frozen(choice.origin))
        });
        let freeze = |scalar: &Scalar| {
            let width = scalar.bits.width();
            let choice = self.make(width, frozen(None));
            scalar.with_bits(terms::apply(Op::Freeze, Flags::NONE, width, &[&scalar.bits, &choice]))
        };
        fixed.iter().map(freeze).collect()
    }

    /// One member of the value's set, which holds no samples.
    pub fn member(&mut self, role: Role, value: &[Scalar]) -> Value {
        let member = self.replace_samples(role, value, |choices, width, choice| {
            choices.note_second_look(&choice);
            choice.origin.unwrap_or_else(|| Term::int(width, 0))
        });
        // Both arms of a sample are now the input itself.
        let simplest = |term: &Term| match term.args() {
            [_, drawn, own] if term.op() == Op::Select && drawn.args().first() == Some(own) => {
                (*drawn == terms::poison_unless(own, &terms::is_value(own))
                    && term.args()[0].as_variable().is_some_and(|var| !var.may_be_poison))
                .then(|| own.clone())
            }
            _ => None,
        };
        let simplify = |(old, new): (&Scalar, Scalar)| match *old == new {
            true => new,
            false => new.with_bits(new.bits.substitute(simplest)),
        };
        value.iter().zip(member).map(simplify).collect()
    }

    /// The value where it is neither `undef` nor poison, and the condition that it is neither.
    pub fn well_defined(&mut self, role: Role, value: &[Scalar]) -> (Value, Term) {
        let member = self.member(role, value);
        let is_fixed = |(sample, member): (&Scalar, &Scalar)| match self
            .samples
            .get(&sample.bits)
            .and_then(|input| input.is_undef.as_ref())
        {
            Some(is_undef) => terms::and(&terms::not(is_undef), &terms::is_value(&member.bits)),
            None => {
                let changed = sample.terms().zip(member.terms()).filter(|(a, b)| a != b);
                let agree = terms::all(changed.map(|(a, b)| terms::same(a, b)));
                terms::and(&terms::is_value(&member.bits), &agree)
            }
        };
        let condition = terms::all(value.iter().zip(&member).map(is_fixed));
        (member, condition)
    }

    /// A form that two values share only if they stand for the same set, and whether it has samples.
    pub fn canonical(
        &mut self,
        role: Role,
        value: &[Scalar],
    ) -> ((Value, Vec<Option<Term>>), bool) {
        let mut origins = Vec::new();
        let renamed = self.replace_samples(role, value, |choices, width, choice| {
            choices.note_second_look(&choice);
            origins.push(choice.origin);
            let number = u32::MAX - origins.len() as u32;
            Term::variable(Var { number, width, may_be_poison: false })
        });
        let has_samples = !origins.is_empty();
        ((renamed, origins), has_samples)
    }
}
