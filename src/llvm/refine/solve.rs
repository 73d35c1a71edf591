//! Proves the goals for all choices of the target, by finding choices for the source.
//!
//! A sample of the source may depend on anything, and differ from goal to goal. What the source
//! freezes is one value for all goals, and must not depend on a sample that the target draws later.

use rustc_hash::FxHashMap;

use super::symbolic::{Goal, Implication, Symbolic};
use super::{Role, terms};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{BinOp, Input, Term, Var, variables};
use crate::prove::{Cap, GaveUp, Verdict};

const ROUNDS: Cap = Cap::new(12, "ways to choose the source's `undef`");
const GUESSES: Cap = Cap::new(150, "guesses at the source's `undef` for one input");

/// A goal that is not proved.
pub struct Doubt {
    pub at: ValueId,
    pub text: String,
    /// An input on which it seemed to fail, or why there is none.
    pub suspect: Result<Input, GaveUp>,
}

type Picks = FxHashMap<Var, Term>;
type Attempt = Result<(), Result<Input, GaveUp>>;

#[derive(Clone)]
struct Problem<'a> {
    world: &'a Symbolic<'a>,
    facts: Vec<Implication>,
    goals: Vec<Goal>,
    has_loops: bool,
}

fn terms_of(parts: &[Implication]) -> impl Iterator<Item = &Term> + Clone {
    parts.iter().flat_map(|part| [&part.premise, &part.claim])
}

fn picked(parts: &[Implication], picks: &Picks) -> Vec<Implication> {
    if picks.is_empty() {
        return parts.into();
    }
    let roots: Vec<Term> = terms_of(parts).cloned().collect();
    let new = terms::substitute(&roots, |term| picks.get(&term.as_variable()?).cloned());
    new.chunks(2).map(|it| Implication { premise: it[0].clone(), claim: it[1].clone() }).collect()
}

fn condition(part: &Implication) -> Term {
    terms::implies(&part.premise, &part.claim)
}

pub fn solve(world: &Symbolic<'_>, has_loops: bool) -> Result<(), Doubt> {
    let whole =
        Problem { world, facts: world.facts.clone(), goals: world.goals.clone(), has_loops };
    let flags = world.undef_flags.iter().filter_map(Term::as_variable);
    let without_undef = whole.with(&flags.map(|flag| (flag, Term::bool(false))).collect());
    without_undef.solve()?;
    // If the target looks at each input once, the source can take what the target saw.
    let looks_once =
        !world.choices.target_sees_undef && !has_loops && whole.frozen(Role::Source).is_empty();
    if world.undef_flags.is_empty() || looks_once {
        return Ok(());
    }
    whole
        .solve()
        .map_err(|doubt| Doubt { text: format!("{}, if an input is `undef`", doubt.text), ..doubt })
}

/// Says so if the source is undefined, or poison, on every input.
pub fn vacuity(world: &Symbolic<'_>) -> Option<&'static str> {
    let facts: Vec<Term> = world.facts.iter().map(condition).collect();
    let never = |it: &Term| world.queries.prove_side_condition(&facts, &terms::not(it)).is_some();
    if never(&Term::bool(true)) {
        return Some("the source always has undefined behaviour, so anything refines it");
    }
    let gives_value = |(reached, value): (&Term, &super::value::Value)| {
        terms::and(reached, &terms::any(value.iter().map(|it| terms::is_value(&it.bits))))
    };
    let has_result = world.returned().any(|(_, value)| !value.is_empty());
    (has_result && never(&terms::any(world.returned().map(gives_value))))
        .then_some("the source always returns poison, so any result refines it")
}

impl Problem<'_> {
    fn with(&self, picks: &Picks) -> Self {
        let parts: Vec<_> = self.goals.iter().flat_map(|goal| &goal.parts).cloned().collect();
        let mut parts = picked(&parts, picks).into_iter();
        let goal = |goal: &Goal| Goal {
            parts: parts.by_ref().take(goal.parts.len()).collect(),
            ..goal.clone()
        };
        Self {
            facts: picked(&self.facts, picks),
            goals: self.goals.iter().map(goal).collect(),
            ..*self
        }
    }

    fn choices(&self, role: Role) -> Vec<Var> {
        let of_goals = self.goals.iter().flat_map(|goal| terms_of(&goal.parts));
        self.world.choices.among(role, of_goals.chain(terms_of(&self.facts)))
    }

    fn frozen_after(&self, var: Var) -> Option<&Term> {
        self.world.choices.get(var)?.frozen_after.as_ref()
    }

    fn origin(&self, var: Var) -> Option<&Term> {
        self.world.choices.get(var)?.origin.as_ref()
    }

    fn frozen(&self, role: Role) -> Vec<Var> {
        self.choices(role).into_iter().filter(|&var| self.frozen_after(var).is_some()).collect()
    }

    /// Whether a choice of the source is free to be what one of the target is.
    fn may_copy(&self, own: Var, other: Var) -> bool {
        let is_in_set = self.origin(own).is_none() || self.origin(own) == self.origin(other);
        // What is frozen before a loop cannot follow what is frozen in each iteration.
        let is_in_time = self.frozen_after(own).is_none_or(|after| {
            !self.has_loops
                || after.as_constant().is_some() && self.frozen_after(other) == Some(after)
        });
        own.width == other.width && is_in_set && is_in_time
    }

    /// Copies the target's choices in order. Where there are none, a free choice is `otherwise`.
    fn guess(&self, own: &[Var], others: &[Var], otherwise: i128) -> Picks {
        let mut counts = FxHashMap::<_, usize>::default();
        let pick = |&var: &Var| {
            let is_alike = |other: &&Var| {
                self.may_copy(var, **other) && self.origin(var) == self.origin(**other)
            };
            let alike: Vec<&Var> = others.iter().filter(is_alike).collect();
            let count = counts
                .entry((
                    self.origin(var),
                    var.width,
                    self.frozen_after(var).filter(|_| self.has_loops),
                ))
                .or_default();
            let copy = alike.get(*count).or(alike.last()).map(|&&other| Term::variable(other));
            *count += 1;
            (
                var,
                copy.or_else(|| self.origin(var).cloned())
                    .unwrap_or(Term::int(var.width, otherwise)),
            )
        };
        own.iter().map(pick).collect()
    }

    fn solve(&self) -> Result<(), Doubt> {
        let (own, others) = (self.frozen(Role::Source), self.frozen(Role::Target));
        let attempt = |otherwise| self.with(&self.guess(&own, &others, otherwise)).solve_each();
        let Err(doubt) = attempt(0) else { return Ok(()) };
        if own.is_empty() || doubt.suspect.is_err() {
            return Err(doubt);
        }
        if self.world.is_closed() && self.choices(Role::Target) == others {
            let parts: Vec<_> = self.goals.iter().flat_map(|goal| &goal.parts).cloned().collect();
            return self.search(&parts).map_err(|suspect| Doubt { suspect, ..doubt });
        }
        if [-1, 1].into_iter().any(|otherwise| attempt(otherwise).is_ok()) {
            Ok(())
        } else {
            Err(doubt)
        }
    }

    /// All that the source freezes is picked by now.
    fn solve_each(&self) -> Result<(), Doubt> {
        let among = |role, parts| self.world.choices.among(role, terms_of(parts));
        let has_samples = !among(Role::Source, &self.facts).is_empty();
        let samples_of = |fact| {
            if has_samples { among(Role::Source, std::slice::from_ref(fact)) } else { Vec::new() }
        };
        let in_facts: Vec<Vec<Var>> = self.facts.iter().map(samples_of).collect();
        for goal in &self.goals {
            if goal.parts.iter().all(|part| terms::truth(&condition(part)) == Some(true)) {
                continue;
            }
            let (own, others) =
                (among(Role::Source, &goal.parts), among(Role::Target, &goal.parts));
            let picks = self.guess(&own, &others, 0);
            // The source is defined whatever it draws, so each fact may draw for itself.
            let instances = |(fact, samples): (&Implication, &Vec<Var>)| {
                let mut alone = self.guess(samples, &others, 0);
                let first = picked(std::slice::from_ref(fact), &alone);
                let before = alone.clone();
                alone
                    .extend(samples.iter().filter_map(|var| Some((*var, picks.get(var)?.clone()))));
                let second = (alone != before).then(|| picked(std::slice::from_ref(fact), &alone));
                first.into_iter().chain(second.into_iter().flatten())
            };
            let facts: Vec<_> = self.facts.iter().zip(&in_facts).flat_map(instances).collect();
            let attempt =
                picked(&goal.parts, &picks).iter().try_for_each(|part| self.prove(&facts, part));
            let attempt = match attempt {
                Err(Ok(_)) if has_samples || !own.is_empty() => self.search(&goal.parts),
                other => other,
            };
            attempt.map_err(|suspect| Doubt { at: goal.at, text: goal.doubt.clone(), suspect })?;
        }
        Ok(())
    }

    fn never(&self, facts: &[Term], condition: &Term) -> Attempt {
        match self.world.queries.refines(facts, condition, &Term::bool(false)) {
            Verdict::Proved(_) => Ok(()),
            Verdict::Refuted(input) => Err(Ok(input)),
            Verdict::Unknown(why) => Err(Err(why)),
        }
    }

    /// Matches before it solves, and asks with few facts before it asks with all.
    fn prove(&self, facts: &[Implication], part: &Implication) -> Attempt {
        let matches = part.premise == part.claim
            || part.premise.op() == crate::prove::bits::Op::Binary(BinOp::And)
                && part.premise.args().contains(&part.claim);
        if matches || terms::truth(&condition(part)) == Some(true) {
            return Ok(());
        }
        let same = facts.iter().filter(|fact| fact.claim == part.claim);
        let is_required = terms::any(same.map(|fact| fact.premise.clone()));
        let mut all: Vec<Term> = facts.iter().map(condition).collect();
        all.retain(|fact| terms::truth(fact) != Some(true));
        let is_easy = |claim: &Term| {
            let whole = terms::implies(&part.premise, claim);
            terms::truth(&whole)
                .unwrap_or_else(|| self.world.queries.prove_side_condition(&[], &whole).is_some())
        };
        if terms::truth(&is_required) != Some(false) && is_easy(&is_required)
            || !all.is_empty() && is_easy(&part.claim)
        {
            return Ok(());
        }
        let fails = terms::and(&part.premise, &terms::not(&part.claim));
        let attempt = self.never(&all, &fails);
        if !matches!(attempt, Err(Err(_))) {
            return attempt;
        }
        let used = variables([&fails]);
        let is_near = |fact: &&Term| variables([*fact]).iter().all(|var| used.contains(var));
        let near: Vec<Term> = all.iter().filter(is_near).cloned().collect();
        if near.len() < all.len() && self.never(&near, &fails).is_ok() { Ok(()) } else { attempt }
    }

    /// Finds an input on which all picks so far fail, and then picks that serve it, until there is none.
    fn search(&self, parts: &[Implication]) -> Attempt {
        let is_wrong = terms::not(&terms::all(parts.iter().map(condition)));
        let fails = terms::and(&terms::all(self.facts.iter().map(condition)), &is_wrong);
        let [own, others] =
            [Role::Source, Role::Target].map(|role| self.world.choices.among(role, [&fails]));
        let options: Vec<Vec<Term>> =
            own.iter().map(|&var| self.options(var, &others, parts)).collect();
        let (mut picks, mut all_fail) = (self.guess(&own, &others, 0), Term::bool(true));
        let (mut random, mut suspect) = (fastrand::Rng::with_seed(0), Input::default());
        for _ in ROUNDS.take(0..) {
            let instance = terms::substitute(std::slice::from_ref(&fails), |it| {
                picks.get(&it.as_variable()?).cloned()
            });
            all_fail = terms::and(&all_fail, &instance[0]);
            let Err(found) = self.never(&[], &all_fail) else { return Ok(()) };
            suspect = found.map_err(Err)?;
            let value = |option: &Term| suspect.evaluate(option).int();
            let values: Vec<Vec<_>> =
                options.iter().map(|all| all.iter().map(value).collect()).collect();
            let serving = GUESSES.take(0..).find_map(|attempt: usize| {
                let draw = |all: &Vec<Term>| {
                    if attempt < 12 { attempt % all.len() } else { random.usize(..all.len()) }
                };
                let (drawn, mut input): (Vec<usize>, _) =
                    (options.iter().map(draw).collect(), suspect.clone());
                for ((&var, values), &index) in own.iter().zip(&values).zip(&drawn) {
                    input.set(var, values[index].or(Term::int(var.width, 0).as_constant()));
                }
                (!input.evaluate(&fails).holds()).then_some(drawn)
            });
            let Some(drawn) = serving else { break };
            picks = own
                .iter()
                .zip(&options)
                .zip(drawn)
                .map(|((&var, all), index)| (var, all[index].clone()))
                .collect();
        }
        Err(Ok(suspect))
    }

    /// The terms that a choice of the source is tried with. The likeliest come first.
    fn options(&self, var: Var, others: &[Var], parts: &[Implication]) -> Vec<Term> {
        let copies =
            others.iter().filter(|&&other| self.may_copy(var, other)).map(|&it| Term::variable(it));
        if let Some(origin) = self.origin(var) {
            return copies.chain([origin.clone()]).collect();
        }
        let is_usable = |term: &&Term| {
            term.width() == var.width && self.world.choices.among(Role::Source, [*term]).is_empty()
        };
        let subterms = crate::prove::bits::post_order(terms_of(parts));
        let mut options: Vec<Term> =
            subterms.into_iter().rev().filter(is_usable).take(8).cloned().collect();
        for (a, b) in [(0, 1), (1, 0), (0, 2), (2, 0)] {
            if let (Some(a), Some(b)) = (options.get(a).cloned(), options.get(b).cloned()) {
                options.extend([BinOp::Sub, BinOp::Xor].map(|op| terms::binary(op, &a, &b)));
            }
        }
        let zero = Term::int(var.width, 0);
        let as_number = |term: &Term| terms::choose(&terms::is_value(term), term, &zero);
        let constants = [0, -1, 1].map(|number| Term::int(var.width, number));
        copies.chain(constants).chain(options.iter().map(as_number)).collect()
    }
}
