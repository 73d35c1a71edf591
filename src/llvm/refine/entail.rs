//! Puts one part of a goal to the prover, with as little around it as will do.
//!
//! A function has many facts and long chains of values, and a goal mostly rests on a few of each. To
//! leave out a fact, or to put a variable in place of a term, only makes the claim stronger.

use rustc_hash::FxHashSet;

use super::symbolic::Implication;
use super::terms;
use crate::prove::bits::{Input, Term, Var, variables};
use crate::prove::{Cap, GaveUp, Verdict};
use crate::query::Queries;

const ROUNDS: Cap = Cap::new(8, "rounds of adding facts to a goal");
const CASES: Cap = Cap::new(2, "inputs of one bit on which a goal is split");
/// How many facts each round adds at most.
const FACTS_IN_A_ROUND: usize = 6;

/// The error has an input on which the claim fails, or why there is none.
pub type Attempt = Result<(), Result<Input, GaveUp>>;

fn ask(queries: &Queries<'_>, facts: &[Term], condition: &Term) -> Attempt {
    match queries.refines(facts, condition, &Term::bool(false)) {
        Verdict::Proved(_) => Ok(()),
        Verdict::Refuted(input) => Err(Ok(input)),
        Verdict::Unknown(why) => Err(Err(why)),
    }
}

/// Whether a condition never holds. If the prover gives up, a few inputs of one bit are fixed in turn.
pub fn never(queries: &Queries<'_>, facts: &[Term], condition: &Term) -> Attempt {
    let attempt = ask(queries, facts, condition);
    if !matches!(attempt, Err(Err(_))) {
        return attempt;
    }
    let mut bits = variables([condition]);
    bits.retain(|var| var.width == 1 && var.may_be_poison);
    if bits.is_empty() || !CASES.admits(bits.len()) {
        return attempt;
    }
    let whole = [terms::and(&terms::all(facts.iter().cloned()), condition)];
    let is_proved = |case: u32| {
        let values = [Term::bool(false), Term::bool(true), Term::poison(1)];
        let value = |term: &Term| {
            let position = bits.iter().position(|&var| Some(var) == term.as_variable())?;
            Some(values[(case / 3_u32.pow(position as u32) % 3) as usize].clone())
        };
        ask(queries, &[], &terms::substitute(&whole, value)[0]).is_ok()
    };
    if (0..3_u32.pow(bits.len() as u32)).all(is_proved) { Ok(()) } else { attempt }
}

/// Whether `part` holds wherever the facts do.
pub fn entails(queries: &Queries<'_>, facts: &[Implication], part: &Implication) -> Attempt {
    let same = facts.iter().filter(|fact| fact.claim == part.claim);
    let is_required = terms::any(same.map(|fact| fact.premise.clone()));
    if terms::truth(&is_required) != Some(false)
        && queries.prove_side_condition(&[], &terms::implies(&part.premise, &is_required)).is_some()
    {
        return Ok(());
    }
    let fails = terms::and(&part.premise, &terms::not(&part.claim));
    let mut left: Vec<Term> = facts.iter().map(Implication::condition).collect();
    left.retain(|fact| terms::truth(fact) != Some(true));
    left.sort_by_key(Term::depth);
    let mut taken = Vec::new();
    for _ in ROUNDS.take(0..) {
        let input = match never(queries, &taken, &fails) {
            Err(Ok(input)) if !left.is_empty() => input,
            Err(Err(_)) if !left.is_empty() => break,
            attempt => return attempt,
        };
        // The next facts are those that rule this input out, and speak of something in it.
        let known: FxHashSet<Var> = variables(taken.iter().chain([&fails])).into_iter().collect();
        let is_needed = |fact: &mut Term| {
            !input.evaluate(fact).holds()
                && variables([&*fact]).iter().any(|var| known.contains(var))
        };
        let before = taken.len();
        taken.extend(left.extract_if(.., is_needed).take(FACTS_IN_A_ROUND));
        if taken.len() == before {
            return ask(queries, &[taken, left].concat(), &fails)
                .map_err(|found| found.or(Ok(input)));
        }
    }
    ask(queries, &[taken, left].concat(), &fails)
}
