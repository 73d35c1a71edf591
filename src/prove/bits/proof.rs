//! What a proof rests on, found by proving again with less.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Flags, Op, Prover, Term, post_order};
use crate::prove::{Budget, Cap};

/// Flags past this many are taken to be needed.
const FLAGS_TRIED: Cap = Cap::new(24, "flags that a proof is tried without");

/// Evidence that a target refines a source under some facts. Only the prover makes one.
///
/// Its methods prove again, several times: call them only for a result that is shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Proof {
    pub(super) facts: Arc<[Term]>,
    pub(super) source: Term,
    pub(super) target: Term,
    pub(super) budget: Budget,
}

impl Proof {
    /// Whether it proves exactly this: that `target` refines `source` under `facts`.
    pub fn is_of(&self, facts: &[Term], source: &Term, target: &Term) -> bool {
        self.source == *source && self.target == *target && *self.facts == *facts
    }

    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    /// The indices, in order, of a few facts that suffice. The prover needs each of them. Where
    /// there is a choice, earlier facts are kept.
    pub fn needed_facts(&self) -> Vec<usize> {
        let all: Vec<usize> = (0..self.facts.len()).collect();
        needed(&all, &|kept| {
            Prover::new(&self.facts_at(kept), self.budget)
                .refines(&self.source, &self.target)
                .is_proved()
        })
    }

    /// A few flags that suffice beside the `needed_facts`, by the subterms that have them. A
    /// `poison_unless` is listed with no flags. Other flags might serve as well, so this does not
    /// show that the claim is false without one of them.
    pub fn needed_flags_under(&self, needed_facts: &[usize]) -> Vec<(Term, Flags)> {
        let facts = self.facts_at(needed_facts);
        let mut promises: Vec<(&Term, Flags)> = Vec::new();
        for term in post_order([&self.source].into_iter().chain(&facts)) {
            promises.extend(term.flags().iter().map(|flag| (term, flag)));
            promises.extend((term.op() == Op::PoisonUnless).then_some((term, Flags::NONE)));
        }
        let untried = promises.split_off(FLAGS_TRIED.take(&promises).count());
        let suffice = |kept: &[(&Term, Flags)]| {
            let dropped: Vec<_> =
                promises.iter().filter(|promise| !kept.contains(promise)).collect();
            let mut done = FxHashMap::default();
            let mut weaken = |term: &Term| {
                term.fold(&mut done, |_| None, |term, args| without(term, args, &dropped))
            };
            let facts: Vec<Term> = facts.iter().map(&mut weaken).collect();
            Prover::new(&facts, self.budget)
                .refines(&weaken(&self.source), &weaken(&self.target))
                .is_proved()
        };
        let mut by_term: Vec<(Term, Flags)> = Vec::new();
        for (term, flag) in needed(&promises, &suffice).into_iter().chain(untried) {
            match by_term.last_mut() {
                Some((last, flags)) if last == term => *flags = *flags | flag,
                _ => by_term.push((term.clone(), flag)),
            }
        }
        by_term
    }

    fn facts_at(&self, indices: &[usize]) -> Vec<Term> {
        indices.iter().map(|&index| self.facts[index].clone()).collect()
    }
}

/// `term` on `args`, without those of its promises that are `dropped`.
fn without(term: &Term, args: &[Term], dropped: &[&(&Term, Flags)]) -> Term {
    let own = dropped.iter().filter(|promise| promise.0 == term);
    match own.map(|promise| promise.1).reduce(|a, b| a | b) {
        Some(_) if term.op() == Op::PoisonUnless => args[0].clone(),
        lost => term.with_args(args).with_flags(term.flags().without(lost.unwrap_or_default())),
    }
}

/// A sublist that suffices and has nothing to spare, given that `all` suffices. The last item of the
/// shortest sufficient prefix is needed, so a few needed items among many take few tries.
fn needed<T: Copy>(all: &[T], suffice: &dyn Fn(&[T]) -> bool) -> Vec<T> {
    let mut kept = Vec::new();
    // `all[..enough]` and `kept` are always proved to suffice together.
    let mut enough = all.len();
    while enough > 0 && !suffice(&kept) {
        let mut too_few = 0;
        while too_few + 1 < enough {
            let middle = too_few.midpoint(enough);
            if suffice(&[&all[..middle], &kept].concat()) {
                enough = middle
            } else {
                too_few = middle
            }
        }
        enough -= 1;
        kept.insert(0, all[enough]);
    }
    kept
}
