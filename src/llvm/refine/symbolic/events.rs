//! Numbers the events of the source, and matches those of the target with them.

use super::{
    Action, Contents, EVENT_WIDTH, Event, Goal, Implication, Memory, Symbolic, equal, object_of,
};
use crate::llvm::ir::ValueId;
use crate::llvm::refine::annotations::{self, Annotation};
use crate::llvm::refine::choices::Input;
use crate::llvm::refine::machine::World;
use crate::llvm::refine::value::{self, Scalar, Value};
use crate::llvm::refine::{Role, terms};
use crate::prove::bits::{Pred, Term, Var};

impl Symbolic<'_> {
    /// Makes an event, after which nothing is known of memory, and gives its results.
    pub fn act(&mut self, at: ValueId, action: Action) -> Value {
        let (number, results) = match self.role {
            Role::Source => self.record(action),
            Role::Target => self.follow(at, action),
        };
        let last_call = number.clone();
        self.state =
            self.push_state(Memory { last_event: number, last_call, contents: Contents::Unknown });
        results
    }

    fn fresh_results(&mut self, action: &Action) -> Vec<Input> {
        action
            .results
            .iter()
            .map(|&(ty, may_be_undef)| self.input(ty, true, may_be_undef))
            .collect()
    }

    fn record(&mut self, action: Action) -> (Term, Value) {
        let number = Term::int(EVENT_WIDTH, self.events.len() as i128 + 1);
        let results = self.fresh_results(&action);
        let returns =
            if action.may_not_return { self.choices.variable(1, false) } else { Term::bool(true) };
        let (reached, after, value) =
            (self.reached.clone(), self.last_event(), self.sample(&results));
        self.reached = terms::and(&reached, &returns);
        self.events.push(Event {
            action,
            reached,
            after,
            number: number.clone(),
            results,
            returns,
        });
        (number, value)
    }

    /// The source's events that an action of the target may be, each with the condition that it is.
    /// On any one path, only one event follows another, so the conditions exclude each other.
    fn counterparts(&self, action: &Action, doubt: &mut String) -> Vec<(Term, usize)> {
        let (after, mut found) = (self.last_event(), Vec::new());
        for (index, event) in self.events.iter().enumerate() {
            let types =
                |action: &Action| action.arguments.iter().map(Scalar::ty).collect::<Vec<_>>();
            let is_alike = event.action.kind == action.kind
                && event.action.results == action.results
                && types(&event.action) == types(action);
            let is_it = terms::and(&event.reached, &equal(&event.after, &after));
            if is_alike && terms::truth(&is_it) != Some(false) {
                match annotations::compare(&event.action.annotations, &action.annotations) {
                    Ok(()) => found.push((is_it, index)),
                    Err(difference) => *doubt = difference,
                }
            }
        }
        let is_sure = |case: &&(Term, usize)| self.is_evident(&self.reached, &case.0);
        match found.iter().filter(|_| found.len() > 1).find(is_sure) {
            Some(sure) => vec![sure.clone()],
            None => found,
        }
    }

    fn follow(&mut self, at: ValueId, action: Action) -> (Term, Value) {
        let word = action.kind.split(' ').next().unwrap_or_default();
        let mut doubt =
            format!("the source may not make the same stores and calls up to this {word}");
        let cases = self.counterparts(&action, &mut doubt);
        self.demand(at, terms::any(cases.iter().map(|case| case.0.clone())), doubt);
        if cases.is_empty() {
            let results = self.fresh_results(&action);
            return (Term::int(EVENT_WIDTH, -1), self.sample(&results));
        }
        let merged = |part: &dyn Fn(&Event) -> Value| {
            value::merge(
                cases
                    .iter()
                    .map(|(is_it, index)| (is_it.clone(), part(&self.events[*index])))
                    .collect(),
            )
        };
        let expected = merged(&|event| event.action.arguments.clone());
        let outcome =
            merged(&|event| vec![event.number.clone().into(), event.returns.clone().into()]);
        // A number in place of poison or `undef` could break a promise such as `captures(none)`.
        let must_be_same = self.has_opaque_promises
            || action.may_not_return && !action.annotations.iter().all(Annotation::is_harmless);
        if must_be_same {
            let made = self.choices.among(Role::Source, expected.iter().flat_map(Scalar::terms));
            let is_free = |&var: &Var| self.choices.get(var).is_some_and(|it| it.origin.is_none());
            let is_fixed = Term::bool(!made.iter().any(is_free));
            let pairs = expected.iter().zip(&action.arguments);
            let adds = |(old, new): (&Scalar, &Scalar)| {
                terms::implies(&terms::is_value(&new.bits), &terms::is_value(&old.bits))
            };
            let doubt =
                format!("this {word} may be more defined, under an attribute that is not modelled");
            self.demand(at, terms::and(&is_fixed, &terms::all(pairs.map(adds))), doubt);
        }
        let refines = |(old, new): (&Scalar, &Scalar)| Implication {
            premise: terms::and(&self.reached, &terms::is_value(&old.bits)),
            claim: terms::and(
                &terms::test(Pred::Eq, &old.bits, &new.bits),
                &equal(&object_of(old), &object_of(new)),
            ),
        };
        let parts = expected.iter().zip(&action.arguments).map(refines).collect();
        self.goals.push(Goal { at, parts, doubt: format!("the values of this {word} may differ") });
        self.reached = terms::and(&self.reached, &outcome[1].bits);
        let sampled = |(is_it, index): (Term, usize)| {
            let results = self.events[index].results.clone();
            (is_it, self.sample(&results))
        };
        (outcome[0].bits.clone(), value::merge(cases.into_iter().map(sampled).collect()))
    }
}
