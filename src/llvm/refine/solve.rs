//! Proves the goals for all choices of the target, by finding choices for the source.
//!
//! A sample of the source may depend on anything, and differ from goal to goal. What the source
//! freezes is one value for all goals, and must not depend on a sample that the target draws later.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::choices::Origin;
use super::entail::{Attempt, entails, never};
use super::symbolic::{Goal, Implication, Symbolic};
use super::{Role, terms};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{BinOp, Input, Op, Term, Var, post_order};
use crate::prove::{Cap, GaveUp};

const ROUNDS: Cap = Cap::new(12, "ways to choose the source's `undef`");
const INSTANCES: Cap = Cap::new(4, "samples of the target that one fact is taken for");
const GUESSES: Cap = Cap::new(150, "guesses at the source's `undef` for one input");

/// A goal that is not proved.
pub struct Doubt {
    pub at: ValueId,
    pub text: String,
    /// An input on which it seemed to fail, or why there is none.
    pub suspect: Result<Input, GaveUp>,
}

type Picks = FxHashMap<Var, Term>;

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
    let facts: Vec<Term> = world.facts.iter().map(Implication::condition).collect();
    let never = |it: &Term| world.queries.prove_side_condition(&facts, &terms::not(it)).is_some();
    if never(&Term::bool(true)) {
        return Some("the source always has undefined behaviour, so anything refines it");
    }
    let gives_value = |(reached, value): (&Term, &super::value::Value)| {
        terms::and(reached, &terms::any(value.iter().map(|it| terms::is_value(&it.bits))))
    };
    let has_result = world.returned().any(|(_, value)| !value.is_empty());
    let returns = || !never(&terms::any(world.returned().map(|it| it.0.clone())));
    (has_result && never(&terms::any(world.returned().map(gives_value))) && returns())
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

    fn origin(&self, var: Var) -> Option<&Origin> {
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
        own.width == other.width
            && own.may_be_poison == other.may_be_poison
            && is_in_set
            && is_in_time
    }

    fn guess(&self, own: &[Var], others: &[Var], otherwise: i128) -> Picks {
        self.guess_from(0, own, others, otherwise)
    }

    /// Copies the target's choices in order, from the one at `first` on. Where there are none, a free
    /// choice is `otherwise`.
    fn guess_from(&self, first: usize, own: &[Var], others: &[Var], otherwise: i128) -> Picks {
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
                .or_insert(first);
            let copy = alike.get(*count).or(alike.last()).map(|&&other| Term::variable(other));
            *count += 1;
            (
                var,
                copy.or_else(|| Some(self.origin(var)?.member.clone()))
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
        let of_fact = |fact| among(Role::Source, std::slice::from_ref(fact));
        let in_facts = LazyCell::new(|| self.facts.iter().map(of_fact).collect::<Vec<_>>());
        let is_open = |part: &Implication| terms::truth(&part.condition()) != Some(true);
        for goal in self.goals.iter().filter(|goal| goal.parts.iter().any(is_open)) {
            let (own, others) =
                (among(Role::Source, &goal.parts), among(Role::Target, &goal.parts));
            let prove_with = |picks: &Picks| -> Attempt {
                let mut parts = picked(&goal.parts, picks);
                parts
                    .retain(|part| is_open(part) && !terms::is_part_of(&part.claim, &part.premise));
                if parts.is_empty() {
                    return Ok(());
                }
                let pairs = self.facts.iter().zip(in_facts.iter());
                let facts: Vec<_> = pairs
                    .flat_map(|(fact, samples)| self.instances(fact, samples, &others, picks))
                    .collect();
                parts.iter().try_for_each(|part| entails(self.world.queries, &facts, part))
            };
            let in_order = self.guess(&own, &others, 0);
            let Err(suspect) = prove_with(&in_order) else { continue };
            let by_path = self.guess_by_path(&goal.parts, &in_order);
            if by_path != in_order && prove_with(&by_path).is_ok() {
                continue;
            }
            let has_choices = !own.is_empty() || in_facts.iter().any(|samples| !samples.is_empty());
            let attempt = match suspect {
                Ok(_) if has_choices => self.search(&goal.parts).map_err(|found| found.or(suspect)),
                _ => Err(suspect),
            };
            attempt.map_err(|suspect| Doubt { at: goal.at, text: goal.doubt.clone(), suspect })?;
        }
        Ok(())
    }

    /// Each sample of an input copies the one of the target that counts on the path that is taken.
    fn guess_by_path(&self, parts: &[Implication], otherwise: &Picks) -> Picks {
        let mut picks = otherwise.clone();
        for part in parts.iter().rev() {
            let (subterms, mut found) = (post_order([&part.claim]), FxHashMap::default());
            for var in self.world.choices.among(Role::Source, [&part.claim]) {
                if let Some(origin) = self.origin(var) {
                    let copy =
                        found.entry(origin).or_insert_with(|| self.copy_by_path(var, &subterms));
                    picks.extend(copy.clone().map(|copy| (var, copy)));
                }
            }
        }
        picks
    }

    /// A term that is always one of the target's choices that `own` may copy, in the last subterm.
    fn copy_by_path(&self, own: Var, subterms: &[&Term]) -> Option<Term> {
        let is_of_target =
            |var| self.world.choices.get(var).is_some_and(|it| it.role == Role::Target);
        let mut copies = FxHashMap::<&Term, Term>::default();
        for &term in subterms {
            let of_args: Vec<_> = term.args().iter().map(|arg| copies.get(arg)).collect();
            let copy = match (term.op(), &of_args[..]) {
                (Op::Var(var), _) => {
                    (is_of_target(var) && self.may_copy(own, var)).then(|| term.clone())
                }
                (Op::Branch | Op::Select, [None, Some(yes), Some(no)]) => {
                    Some(terms::choose(&terms::holds(&term.args()[0]), yes, no))
                }
                _ => of_args.iter().find_map(|copy| copy.cloned()),
            };
            copies.extend(copy.map(|copy| (term, copy)));
        }
        copies.remove(*subterms.last()?)
    }

    /// The source is defined whatever it draws, so a fact holds for any samples: for each of the target's
    /// that a goal has, and for those that the goal picks.
    fn instances(
        &self,
        fact: &Implication,
        samples: &[Var],
        others: &[Var],
        picks: &Picks,
    ) -> Vec<Implication> {
        let mut all: Vec<Picks> = Vec::new();
        for first in INSTANCES.take(0..) {
            let next = self.guess_from(first, samples, others, 0);
            if all.contains(&next) {
                break;
            }
            all.push(next);
        }
        let mut as_picked = all[0].clone();
        as_picked.extend(samples.iter().filter_map(|var| Some((*var, picks.get(var)?.clone()))));
        all.extend((!all.contains(&as_picked)).then_some(as_picked));
        all.iter().flat_map(|picks| picked(std::slice::from_ref(fact), picks)).collect()
    }

    /// Finds an input on which all picks so far fail, and then picks that serve it, until there is none.
    fn search(&self, parts: &[Implication]) -> Attempt {
        let is_wrong = terms::not(&terms::all(parts.iter().map(Implication::condition)));
        let fails =
            terms::and(&terms::all(self.facts.iter().map(Implication::condition)), &is_wrong);
        let [own, others] =
            [Role::Source, Role::Target].map(|role| self.world.choices.among(role, [&fails]));
        let options: Vec<Vec<Term>> =
            own.iter().map(|&var| self.options(var, &others, parts)).collect();
        let (mut picks, mut all_fail) = (self.guess(&own, &others, 0), Term::bool(true));
        let (mut random, mut suspect) = (fastrand::Rng::with_seed(0), Input::default());
        for _ in ROUNDS.take(0..) {
            // The member of a set may itself hold a frozen choice.
            let pick = |term: &Term| picks.get(&term.as_variable()?).cloned();
            let instance =
                terms::substitute(&terms::substitute(std::slice::from_ref(&fails), pick), pick);
            all_fail = terms::and(&all_fail, &instance[0]);
            let Err(found) = never(self.world.queries, &[], &all_fail) else { return Ok(()) };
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
            return copies.chain([origin.member.clone()]).collect();
        }
        let is_usable = |term: &&Term| {
            term.width() == var.width && self.world.choices.among(Role::Source, [*term]).is_empty()
        };
        let subterms = post_order(terms_of(parts));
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
