//! Questions to a theory. A proof comes from the linear solver; a point is checked by evaluation.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::linearize::{Linearized, Scope};
use super::theory::{Claim, Meaning, Support, Theory, quotient_bounds};
use crate::affine::polynomial::{Atom, Poly};
use crate::prove::integer::{Int, Model, System};
use crate::prove::{GaveUp, Verdict};

/// No one system may use up the steps of the whole question.
const SHARES: u64 = 4;
const FIRST_SAMPLES: usize = 4;
const MOST_SAMPLES: usize = 16;

impl Theory {
    /// Why `goal >= 0`, if that can be proved.
    pub fn entails(&mut self, goal: &Poly) -> Option<Support> {
        self.entails_near(goal, &[]).or_else(|| self.entails_at_all(goal))
    }

    /// From the definitions of the goal's own quotients, and from `lemmas`.
    pub(super) fn entails_near(&mut self, goal: &Poly, lemmas: &[Claim]) -> Option<Support> {
        if let Some(constant) = goal.as_constant() {
            return (!constant.is_negative()).then(Support::default);
        }
        let last = *self.quotients_in(goal).last()?;
        let quotient = self.definition(last)?;
        let bounds = quotient_bounds(&quotient.numerator, &quotient.divisor, &Poly::atom(last));
        let is_weaker = |bound: &Poly| {
            let (scale, slack) = goal.divide(bound);
            [scale, slack].iter().all(|part| part.as_constant().is_some_and(|c| !c.is_negative()))
        };
        if bounds.iter().any(is_weaker) {
            return Some(quotient.support.clone());
        }
        self.refute(&[lemmas, &[denial(goal)]].concat(), Scope::Near).proof()
    }

    pub(super) fn entails_at_all(&mut self, goal: &Poly) -> Option<Support> {
        match self.refute(&[denial(goal)], Scope::All) {
            Verdict::Proved(support) => return Some(support),
            Verdict::Refuted(values) => {
                let samples = self.samples.as_mut().filter(|samples| samples.len() < MOST_SAMPLES);
                samples?.push(values);
            }
            Verdict::Unknown(_) => {}
        }
        None
    }

    /// Proves that `claims` cannot hold, or in the scope of all, gives values at which they do.
    pub(super) fn refute(&mut self, claims: &[Claim], scope: Scope) -> Verdict<Support, Vec<Int>> {
        let mut linearized = Linearized::new(self, claims, &Poly::default(), scope);
        let mut model = Model::default();
        for is_multiplied in [false, true] {
            if is_multiplied {
                if linearized.is_exact() {
                    break;
                }
                self.multiply(&mut linearized, scope);
            }
            model = match self.steps.share(SHARES, |steps| linearized.system.refute(steps)) {
                Verdict::Proved(conflict) => {
                    return Verdict::Proved(linearized.support(conflict.tags()));
                }
                Verdict::Unknown(reason) => return Verdict::Unknown(reason),
                Verdict::Refuted(model) => model,
            };
            if scope == Scope::All
                && let Some(values) = self.checked(claims, |atom| model.value(atom))
            {
                return Verdict::Refuted(values);
            }
        }
        let shifts = if scope == Scope::All { &[0, 1, 6][..] } else { &[] };
        let mut systems = shifts.iter().map(|&shift| linearized.with_factors_fixed(&model, shift));
        let found = systems.find_map(|system| self.solution(&system, claims));
        match found {
            Some(values) => Verdict::Refuted(values),
            // The caller goes on to the whole theory, so this is no give-up yet.
            None if scope == Scope::Near => Verdict::Unknown(GaveUp::Unsupported),
            None => Verdict::Unknown(GaveUp::Unsupported.log("a claim on products of variables")),
        }
    }

    fn multiply(&mut self, linearized: &mut Linearized, scope: Scope) {
        if scope == Scope::All && self.has_premises() {
            self.steps.share(SHARES, |steps| linearized.add_bounds_of_factors(steps));
        }
        self.steps.share(SHARES, |steps| linearized.add_products(steps));
    }

    fn solution(&mut self, system: &System, claims: &[Claim]) -> Option<Vec<Int>> {
        match self.steps.share(SHARES, |steps| system.refute(steps)) {
            Verdict::Refuted(model) => self.checked(claims, |atom| model.value(atom)),
            _ => None,
        }
    }

    /// The least value of `poly` and of its negation.
    pub(super) fn bounds(&mut self, poly: &Poly) -> [Option<(Int, Support)>; 2] {
        let mut linearized = Linearized::new(self, &[], poly, Scope::All);
        if !linearized.is_exact() {
            self.multiply(&mut linearized, Scope::All);
        }
        let objective = linearized.linear(poly);
        let system = &linearized.system;
        let Verdict::Refuted(model) = self.steps.share(SHARES, |steps| system.refute(steps)) else {
            return [None, None];
        };
        [System::minimum_from, System::maximum_from].map(|extreme| {
            let bound =
                self.steps.share(SHARES, |steps| extreme(system, &model, &objective, steps))?;
            Some((bound.value, linearized.support(&bound.tags)))
        })
    }

    /// The values of all atoms, if `claims` and all that is known hold for these variables.
    fn checked(&self, claims: &[Claim], variable: impl Fn(Atom) -> Int) -> Option<Vec<Int>> {
        let mut values = Vec::with_capacity(self.atoms.len());
        self.complete(&mut values, variable)?;
        let holds = |claim: &Claim| {
            claim.cases.iter().any(|rows| {
                rows.iter().all(|row| {
                    let value = row.poly.evaluate(&values);
                    if row.is_equality { value.is_zero() } else { !value.is_negative() }
                })
            })
        };
        let is_defined = self.symbolic_divisors().all(|poly| poly.evaluate(&values).is_positive());
        (is_defined && claims.iter().chain(&self.premises).all(holds)).then_some(values)
    }

    /// Gives values to the atoms that have none yet.
    fn complete(&self, values: &mut Vec<Int>, variable: impl Fn(Atom) -> Int) -> Option<()> {
        for atom in values.len()..self.atoms.len() {
            values.push(match &self.atoms[atom] {
                Meaning::Variable(_) => variable(atom as Atom),
                Meaning::Quotient(quotient) => {
                    let divisor =
                        Some(quotient.divisor.evaluate(values)).filter(Int::is_positive)?;
                    quotient.numerator.evaluate(values).floor_div(&divisor)
                }
            });
        }
        Some(())
    }

    /// Values of the atoms at which all that is known holds. They refute most wrong guesses.
    pub fn samples(&mut self) -> &[Vec<Int>] {
        let mut samples = self.samples.take().unwrap_or_else(|| self.first_samples());
        let mut seed = 0;
        samples.retain_mut(|values| {
            seed += 1;
            self.complete(values, |atom| scattered(seed, atom)).is_some()
        });
        self.samples.insert(samples)
    }

    fn first_samples(&mut self) -> Vec<Vec<Int>> {
        let scatter = |theory: &Self, fixed: &dyn Fn(Atom) -> Option<Int>| -> Vec<Vec<Int>> {
            let value = |seed, atom| fixed(atom).unwrap_or_else(|| scattered(seed, atom));
            (0..FIRST_SAMPLES)
                .filter_map(|seed| theory.checked(&[], |atom| value(seed, atom)))
                .collect()
        };
        let samples = scatter(self, &|_| None);
        if !samples.is_empty() {
            return samples;
        }
        let Verdict::Refuted(values) = self.refute(&[], Scope::All) else { return samples };
        let known = self.premises.iter().flat_map(Claim::polys).chain(self.symbolic_divisors());
        let bound: FxHashSet<Atom> = known.flat_map(Poly::atoms).collect();
        let mut samples =
            scatter(self, &|atom| bound.contains(&atom).then(|| values[atom as usize].clone()));
        samples.push(values);
        samples
    }

    pub fn is_contradictory(&mut self) -> bool {
        (self.has_premises() || !self.positives.is_empty())
            && self.samples().is_empty()
            && self.refute(&[], Scope::All).is_proved()
    }
}

fn denial(goal: &Poly) -> Claim {
    Claim::at_least_zero([(-goal).plus(-1)], Support::default())
}

/// Positive, as divisors must be, and the same in every run.
fn scattered(seed: usize, atom: Atom) -> Int {
    let mixed = FxBuildHasher.hash_one((seed, atom));
    (2 + FxBuildHasher.hash_one(mixed ^ mixed >> 29) % 50_021).into()
}
