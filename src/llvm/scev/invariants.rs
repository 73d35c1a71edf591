//! What holds of a loop's phi on every iteration, as premises.
//!
//! An expression equals its value only where no value in it is poison. Each premise therefore holds
//! under the condition that those values are not, unless the site already says so.

use super::expr::{Atom, Expr};
use super::tallies::Tally;
use super::terms::{ExprLowering, SIZE};
use super::values::Values;
use crate::llvm::facts::{Lowering, Premise, PremiseProvider, RecurrenceFact, Why};
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{Pred, Sign, Term};

const COUNTERS: Cap = Cap::new(4, "loop counters in one question");

/// Provides the invariants of each counter that a question has lowered.
pub struct LoopInvariants<'e> {
    terms: ExprLowering<'e>,
    counters: Vec<ValueId>,
    /// Those whose premises are yet to be made.
    tallies: Vec<Tally>,
    premises: Vec<Premise>,
}

/// `left pred right`, unless the phi or one of `tested` is poison.
struct Invariant {
    pred: Pred,
    left: Expr,
    right: Expr,
    tested: Values,
    kind: RecurrenceFact,
}

impl PremiseProvider for LoopInvariants<'_> {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        for tally in std::mem::take(&mut self.tallies) {
            self.add(lowering, tally.phi, &self.of_tally(&tally));
        }
        while let Some(phi) = self.next_counter(lowering) {
            self.add(lowering, phi, &self.invariants(phi, self.terms.block(), &self.counters));
            self.counters.push(phi);
        }
        self.premises.clone()
    }
}

impl<'e> LoopInvariants<'e> {
    pub(super) fn new(terms: ExprLowering<'e>) -> Self {
        Self { terms, counters: Vec::new(), tallies: Vec::new(), premises: Vec::new() }
    }

    /// Their phis are computed before the site.
    pub(super) fn with_tallies(self, tallies: Vec<Tally>) -> Self {
        Self { tallies, ..self }
    }

    fn add(&mut self, lowering: &mut Lowering<'_, '_>, phi: ValueId, invariants: &[Invariant]) {
        for invariant in invariants {
            let why = Why::Recurrence(phi, invariant.kind);
            let term = self.term(lowering, phi, invariant);
            self.premises.extend(term.map(|term| Premise { term, why }));
        }
    }

    fn next_counter(&self, lowering: &Lowering<'_, '_>) -> Option<ValueId> {
        let is_new = |value: &ValueId| {
            self.terms.evolution.counters().is_counter(*value)
                && !self.counters.contains(value)
                && self.terms.defined().contains(value)
        };
        let next = lowering.lowered().map(|entry| entry.0).find(is_new);
        next.filter(|_| COUNTERS.admits(self.counters.len() + 1))
    }

    fn term(
        &mut self,
        lowering: &mut Lowering<'_, '_>,
        phi: ValueId,
        invariant: &Invariant,
    ) -> Option<Term> {
        let Invariant { pred, left, right, tested, .. } = invariant;
        SIZE.check((left.size() + right.size()) as usize).ok()?;
        let evolution = self.terms.evolution;
        let header = evolution.first_instruction(evolution.function[phi].block);
        let mut needed = evolution.poison().sources(tested.iter().copied());
        needed.retain(|&value| evolution.view.is_available(value, header));
        for side in [left, right] {
            side.any_leaf(&mut |leaf| {
                needed.extend(if let Atom::Value(value) = leaf { Some(*value) } else { None });
                false
            });
        }
        needed.retain(|value| !self.terms.defined().contains(value));
        needed.sort();
        needed.dedup();
        let relation = self.terms.compare(lowering, *pred, left, right)?;
        let needed: Option<Vec<Term>> = needed.into_iter().map(|it| lowering.value(it)).collect();
        let is_safe = |term: &Term| {
            term.as_constant().is_some() || term.as_variable().is_some_and(|it| !it.may_be_poison)
        };
        let conditions: Vec<Term> =
            needed?.iter().filter(|it| !is_safe(it)).map(Term::is_not_poison).collect();
        Some(match conditions.is_empty() {
            true => relation,
            false => Term::all_of(conditions).branch(&relation, &Term::bool(true)),
        })
    }

    /// The invariants of a counter at a block that its header dominates. `earlier` are counters
    /// whose invariants are there already.
    fn invariants(&self, phi: ValueId, at: BlockId, earlier: &[ValueId]) -> Vec<Invariant> {
        let evolution = self.terms.evolution;
        let (Some(id), Some(expr)) = (evolution.loop_of_phi(phi), evolution.expr(phi)) else {
            return Vec::new();
        };
        let (header, trips, name) =
            (evolution.header(id), evolution.trips(id), Expr::value(phi, expr.width()));
        let mut found = Vec::new();
        let mut add = |kind, pred, left: &Expr, right: &Expr, tested: &[ValueId]| {
            let (left, right) = (left.clone(), right.clone());
            found.push(Invariant { pred, left, right, tested: tested.into(), kind });
        };
        let is_final =
            !evolution.flow.loops.contains(id, at) || trips.bound().is_some_and(|it| it.is_zero());
        if let Some(last) = is_final.then(|| expr.at(header, &trips.exact()?)).flatten() {
            add(RecurrenceFact::Final, Pred::Eq, &name, &last, &trips.tested());
        }
        let siblings: Vec<_> =
            earlier.iter().copied().filter(|&it| evolution.loop_of_phi(it) == Some(id)).collect();
        let mut pairs = siblings.iter().flat_map(|&other| [(phi, other), (other, phi)]);
        if let Some((name, linked)) = pairs.find_map(|(one, by)| self.linked(one, by)) {
            add(RecurrenceFact::Steps, Pred::Eq, &name, &linked, &[]);
        }
        let Some((start, step)) = evolution.affine(&expr, header) else { return found };
        for sign in Sign::BOTH {
            if let Some(is_up) = self.direction(phi, header, sign) {
                let (low, high) = if is_up { (&start, &name) } else { (&name, &start) };
                add(RecurrenceFact::Monotonic { sign, is_up }, Pred::at_most(sign), low, high, &[]);
            }
        }
        let zeros = step.trailing_zeros(&|_| 0);
        if zeros > 0 {
            let [low, first] = [&name, &start].map(|it| it.resized(Sign::Unsigned, zeros));
            add(RecurrenceFact::Steps, Pred::Eq, &low, &first, &[]);
        }
        for (index, exit) in trips.exits.iter().enumerate() {
            if let Some((pred, left, right)) = exit.kept.as_ref().filter(|_| siblings.is_empty()) {
                add(RecurrenceFact::Kept(index), *pred, left, right, &exit.tested);
            }
            if let Some(step) = step.as_constant()
                && let Some(travel) = evolution.travel(exit, step)
            {
                let gone = if step.is_negative() { start.minus(&name) } else { name.minus(&start) };
                add(RecurrenceFact::Travel(index), Pred::Ule, &gone, &travel, &exit.tested);
            }
        }
        found
    }

    /// A tally has gone no further than a counter with its stride, in all and so far.
    fn of_tally(&self, tally: &Tally) -> Vec<Invariant> {
        let (evolution, own) = (self.terms.evolution, tally.stride.width());
        let (header, name) = (evolution.header(tally.id), Expr::value(tally.phi, own));
        let gone = match tally.stride.is_negative() {
            true => tally.start.minus(&name),
            false => name.minus(&tally.start),
        };
        let counters = evolution.counters().counters_among(self.terms.defined());
        let mut found = Vec::new();
        for (index, exit) in evolution.trips(tally.id).exits.iter().enumerate() {
            // The whole way must fit the width at which the two are compared.
            let fitting = [own, own.max(exit.count.width())].into_iter().find_map(|width| {
                let stride = tally.stride.abs().resize(Sign::Unsigned, width);
                Some((stride, evolution.travel(exit, stride)?))
            });
            let Some((stride, travel)) = fitting else { continue };
            let so_far = Expr::constant(stride).accumulated(header).filter(|_| found.is_empty());
            let so_far = so_far.map(|it| evolution.counters().with_counters(&it, &counters));
            let limits = so_far.filter(|it| !it.has_loops()).into_iter().chain([travel]);
            found.extend(limits.map(|right| Invariant {
                pred: Pred::Ule,
                left: gone.resized(Sign::Unsigned, stride.width()),
                right,
                // It has not moved until the test has passed, which rules out poison in that.
                tested: Values::new(),
                kind: RecurrenceFact::Tallied(index),
            }));
        }
        found
    }

    /// A counter, and what it is in terms of another of its loop.
    fn linked(&self, counter: ValueId, by: ValueId) -> Option<(Expr, Expr)> {
        let evolution = self.terms.evolution;
        let linked = evolution.counters().with_counters(&evolution.expr(counter)?, &[by]);
        let is_linked = !linked.loops().contains(&evolution.function[counter].block);
        is_linked.then(|| (Expr::value(counter, linked.width()), linked))
    }

    /// Whether it only grows (`true`) or only shrinks, by the flags of its steps.
    fn direction(&self, phi: ValueId, header: BlockId, sign: Sign) -> Option<bool> {
        let evolution = self.terms.evolution;
        // Only then does a phi that is not poison say the same of its earlier values.
        evolution.poison().kept_start(phi)?;
        let (least, most) = evolution.intervals().range(
            &evolution.steady_step(phi, header, sign)?,
            Sign::Signed,
            Some(header),
        );
        (!least.is_negative() || most.is_negative()).then(|| !least.is_negative())
    }
}
