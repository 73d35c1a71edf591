//! The free choices of `undef` and `freeze`.
//!
//! A value that depends on `undef` stands for a set. Its term holds *samples*, variables that each
//! use of the value draws anew. An input that may be `undef` stands for any set at all, of which
//! its own variable is one member, so a proof also covers inputs that are only partly `undef`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::{self, Scalar, Value};
use super::{Role, terms};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Op, Term, Var, variables};

const CHOICES: Cap = Cap::new(20_000, "choices of `undef` and `freeze` in one pair");
/// How deep a term is searched for inputs in which it is injective.
const INJECTIVE_LEVELS: u32 = 10;

/// A scalar that comes from outside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub scalar: Scalar,
    /// The condition that its set has more than one member, unless it never has.
    pub is_undef: Option<Term>,
}

/// The set of an input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub member: Term,
    pub is_undef: Term,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub role: Role,
    /// The set from which it is drawn. Without one, it may be any number.
    pub origin: Option<Origin>,
    /// For a choice that `freeze` has made once and for all, the last event before it.
    pub frozen_after: Option<Term>,
}

/// A form that two values share only if they stand for the same set.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Canonical {
    /// With its samples numbered by first use.
    pub value: Value,
    /// One for each sample.
    pub origins: Vec<Option<Origin>>,
}

#[derive(Default)]
pub struct Choices {
    variables: u32,
    made: FxHashMap<Var, Choice>,
    /// Whether a term holds a sample.
    is_loose: FxHashMap<Term, bool>,
    sampled_by_target: FxHashSet<Term>,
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

    fn make(&mut self, width: u32, may_be_poison: bool, choice: Choice) -> Term {
        let term = self.variable(width, may_be_poison);
        self.made.extend(term.as_variable().map(|var| (var, choice)));
        term
    }

    pub fn undef(&mut self, role: Role, width: u32) -> Term {
        self.make(width, false, Choice { role, origin: None, frozen_after: None })
    }

    /// The members of an input's set are poison only if its own is.
    pub fn sample(&mut self, role: Role, input: &Input) -> Scalar {
        self.draw(role, input, false)
    }

    pub fn draw(&mut self, role: Role, input: &Input, may_be_poison: bool) -> Scalar {
        let Some(is_undef) = &input.is_undef else { return input.scalar.clone() };
        let own = &input.scalar.bits;
        self.target_sees_undef |=
            role == Role::Target && !self.sampled_by_target.insert(is_undef.clone());
        let origin = Some(Origin { member: own.clone(), is_undef: is_undef.clone() });
        let drawn =
            self.make(own.width(), may_be_poison, Choice { role, origin, frozen_after: None });
        let bits =
            terms::choose(is_undef, &terms::poison_unless(&drawn, &terms::is_value(own)), own);
        input.scalar.with_bits(bits)
    }

    fn as_sample(&self, term: &Term) -> Option<&Choice> {
        self.made.get(&term.as_variable()?).filter(|choice| choice.frozen_after.is_none())
    }

    /// Fills `is_loose` for a term and all of its parts.
    fn holds_sample(&mut self, root: &Term) -> bool {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let before = pending.len();
            if !self.is_loose.contains_key(term) {
                pending.extend(term.args().iter().filter(|arg| !self.is_loose.contains_key(*arg)));
            }
            if pending.len() == before {
                let is_loose = self.as_sample(term).is_some()
                    || term.args().iter().any(|it| self.is_loose[it]);
                self.is_loose.insert(term.clone(), is_loose);
                pending.pop();
            }
        }
        self.is_loose[root]
    }

    /// Replaces each sample of one side, the same wherever it occurs.
    fn replace_samples(
        &mut self,
        role: Role,
        value: &[Scalar],
        mut replace: impl FnMut(&mut Self, Var, Choice) -> Term,
    ) -> Value {
        let roots = value.iter().flat_map(Scalar::terms);
        if self.made.is_empty() || roots.filter(|root| self.holds_sample(root)).count() == 0 {
            return value.into();
        }
        let is_loose = std::mem::take(&mut self.is_loose);
        let replaced = value::substitute(
            value,
            |term| is_loose[term],
            |term| {
                let choice = self.as_sample(term).filter(|choice| choice.role == role)?.clone();
                Some(replace(self, term.as_variable()?, choice))
            },
        );
        self.is_loose = is_loose;
        replaced
    }

    /// Whether two of its scalars hold one sample, so that its set is no product of theirs.
    pub fn has_linked_scalars(&self, role: Role, value: &[Scalar]) -> bool {
        let mut seen = FxHashSet::default();
        let mut made = value.iter().flat_map(|scalar| self.among(role, scalar.terms()));
        value.len() > 1
            && made.any(|var| self.made[&var].frozen_after.is_none() && !seen.insert(var))
    }

    fn note_second_look(&mut self, choice: &Choice) {
        self.target_sees_undef |= choice.role == Role::Target && choice.origin.is_some();
    }

    /// The value as another use sees it.
    pub fn resample(&mut self, role: Role, value: &[Scalar]) -> Value {
        self.replace_samples(role, value, |choices, var, choice| {
            choices.note_second_look(&choice);
            choices.make(var.width, var.may_be_poison, choice)
        })
    }

    pub fn freeze(&mut self, role: Role, value: &[Scalar], after: &Term) -> Value {
        let frozen = |origin| Choice { role, origin, frozen_after: Some(after.clone()) };
        let fixed = self.replace_samples(role, value, |choices, var, choice| {
            choices.make(var.width, var.may_be_poison, frozen(choice.origin))
        });
        let freeze = |scalar: &Scalar| {
            let width = scalar.bits.width();
            let choice = self.make(width, false, frozen(None));
            scalar.with_bits(terms::apply(Op::Freeze, Flags::NONE, width, &[&scalar.bits, &choice]))
        };
        fixed.iter().map(freeze).collect()
    }

    /// One member of the value's set, which holds no samples.
    pub fn member(&mut self, role: Role, value: &[Scalar]) -> Value {
        self.replace_samples(role, value, |choices, var, choice| {
            choices.note_second_look(&choice);
            choice.origin.map_or_else(|| Term::int(var.width, 0), |origin| origin.member)
        })
    }

    /// The value where it is neither `undef` nor poison, and the conditions that it is neither.
    pub fn well_defined(&mut self, role: Role, value: &[Scalar]) -> (Value, Vec<Term>) {
        let member = self.member(role, value);
        let mut conditions = Vec::new();
        for (sample, member) in value.iter().zip(&member) {
            let changed = sample.terms().zip(member.terms()).filter(|(a, b)| a != b);
            let agree = terms::all(changed.map(|(a, b)| terms::same(a, b)));
            let is_free = self.as_sample(&sample.bits).is_some_and(|it| it.origin.is_none());
            conditions.push(terms::all([
                Term::bool(!is_free),
                terms::is_value(&member.bits),
                agree,
            ]));
            // This says the same for all samples at once, which spares the proof a choice.
            if role == Role::Source {
                conditions.push(self.inputs_are_numbers(&sample.bits, INJECTIVE_LEVELS));
            }
        }
        (member, conditions)
    }

    /// What follows if a term of the source is the same number for all samples: an input in which it
    /// is injective has only one member.
    fn inputs_are_numbers(&mut self, term: &Term, levels: u32) -> Term {
        if levels == 0 || !self.holds_sample(term) {
            return Term::bool(true);
        } else if let Some(origin) = self.as_sample(term).and_then(|it| it.origin.as_ref()) {
            return terms::not(&origin.is_undef);
        }
        let is_injective = match (term.op(), term.args()) {
            (Op::PoisonUnless | Op::Extend(_), _) => true,
            (Op::Binary(BinOp::Mul), [_, factor]) => {
                !term.flags().is_empty() && factor.as_constant().is_some_and(|it| !it.is_zero())
            }
            (Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Xor), [a, b]) => {
                let [in_a, in_b] = [a, b].map(|it| self.among(Role::Source, [it]));
                if in_a.iter().all(|var| !in_b.contains(var)) {
                    return terms::all([a, b].map(|it| self.inputs_are_numbers(it, levels - 1)));
                }
                false
            }
            (Op::Branch, [chosen, yes, no]) if !self.holds_sample(chosen) => {
                let [yes, no] = [yes, no].map(|arm| self.inputs_are_numbers(arm, levels - 1));
                let is_its_flag = yes == terms::not(chosen) && terms::truth(&no) == Some(true);
                return if is_its_flag { yes } else { terms::choose(chosen, &yes, &no) };
            }
            _ => false,
        };
        match is_injective {
            true => self.inputs_are_numbers(&term.args()[0], levels - 1),
            false => Term::bool(true),
        }
    }

    pub fn canonical(&mut self, role: Role, value: &[Scalar]) -> Canonical {
        let mut origins = Vec::new();
        let value = self.replace_samples(role, value, |_, var, choice| {
            origins.push(choice.origin);
            Term::variable(Var { number: u32::MAX - origins.len() as u32, ..var })
        });
        Canonical { value, origins }
    }
}
