//! What holds of a loop's phi on every iteration, as compares that the prover can build on.

use super::Evolution;
use super::expr::Expr;
use super::plain::Plain;
use super::trips::Exit;
use super::values::Values;
use crate::llvm::facts::relation;
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::{Pred, Sign};
use crate::report::{Reason, prose};

/// `left pred right`, unless the phi or one of `tested` is poison.
pub(super) struct Invariant {
    pub pred: Pred,
    pub left: Expr,
    pub right: Expr,
    pub tested: Values,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub phi: ValueId,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    /// It follows from the recurrence alone.
    Steps,
    Monotonic {
        sign: Sign,
        is_up: bool,
    },
    /// By the count of the exit at this index.
    Travel(usize),
    /// By the test of the exit at this index, which a guard has passed too.
    Kept(usize),
    Final,
}

impl Evolution<'_> {
    /// The invariants of a counter at a block that its header dominates. `earlier` are counters
    /// whose invariants are there already.
    pub(super) fn invariants(
        &self,
        phi: ValueId,
        at: BlockId,
        earlier: &[ValueId],
    ) -> Vec<Invariant> {
        let (Some(id), Some(expr)) = (self.loop_of_phi(phi), self.expr(phi)) else {
            return Vec::new();
        };
        let (header, trips, name) =
            (self.header(id), self.trips(id), Expr::value(phi, expr.width()));
        let mut found = Vec::new();
        let mut add = |kind, pred, left: &Expr, right: &Expr, tested: &[ValueId]| {
            let (left, right, origin) = (left.clone(), right.clone(), Origin { phi, kind });
            found.push(Invariant { pred, left, right, tested: tested.into(), origin });
        };
        let is_final =
            !self.flow.loops.contains(id, at) || trips.bound().is_some_and(|it| it.is_zero());
        if let Some(last) = is_final.then(|| expr.at(header, &trips.exact()?)).flatten() {
            add(Kind::Final, Pred::Eq, &name, &last, &trips.tested());
        }
        let siblings: Vec<_> =
            earlier.iter().copied().filter(|&it| self.loop_of_phi(it) == Some(id)).collect();
        let mut pairs = siblings.iter().flat_map(|&other| [(phi, other), (other, phi)]);
        if let Some((name, linked)) = pairs.find_map(|(one, by)| self.linked(one, by)) {
            add(Kind::Steps, Pred::Eq, &name, &linked, &[]);
        }
        let Some((start, step)) = self.affine(&expr, header) else { return found };
        for sign in Sign::BOTH {
            if let Some(is_up) = self.direction(phi, header, sign) {
                let (low, high) = if is_up { (&start, &name) } else { (&name, &start) };
                add(Kind::Monotonic { sign, is_up }, Pred::at_most(sign), low, high, &[]);
            }
        }
        let zeros = step.trailing_zeros(&|_| 0);
        if zeros > 0 {
            let [low, first] = [&name, &start].map(|it| it.resized(Sign::Unsigned, zeros));
            add(Kind::Steps, Pred::Eq, &low, &first, &[]);
        }
        for (index, exit) in trips.exits.iter().enumerate() {
            if let Some((pred, left, right)) = exit.kept.as_ref().filter(|_| siblings.is_empty()) {
                add(Kind::Kept(index), *pred, left, right, &exit.tested);
            }
            if let Some(step) = step.as_constant()
                && let Some(travel) = self.travel(exit, step)
            {
                let gone = if step.is_negative() { start.minus(&name) } else { name.minus(&start) };
                add(Kind::Travel(index), Pred::Ule, &gone, &travel, &exit.tested);
            }
        }
        found
    }

    /// A counter, and what it is in terms of another of its loop.
    fn linked(&self, counter: ValueId, by: ValueId) -> Option<(Expr, Expr)> {
        let linked = self.with_counters(&self.expr(counter)?, &[by]);
        let is_linked = !linked.loops().contains(&self.function[counter].block);
        is_linked.then(|| (Expr::value(counter, linked.width()), linked))
    }

    /// Whether it only grows (`true`) or only shrinks, by the flags of its steps.
    fn direction(&self, phi: ValueId, header: BlockId, sign: Sign) -> Option<bool> {
        // Only then does a phi that is not poison say the same of its earlier values.
        self.kept_start(phi)?;
        let (least, most) =
            self.range(&self.steady_step(phi, header, sign)?, Sign::Signed, Some(header));
        (!least.is_negative() || most.is_negative()).then(|| !least.is_negative())
    }

    pub(super) fn reasons_for(&self, Origin { phi, kind }: Origin) -> Vec<Reason> {
        let (Some(id), Some(expr)) = (self.loop_of_phi(phi), self.expr(phi)) else {
            return Vec::new();
        };
        let (header, trips, name) = (self.header(id), self.trips(id), self.function.name(phi));
        let show =
            |expr: Option<Expr>| expr.map(|it| self.in_own_names(&it, phi)).unwrap_or_default();
        let start = show(expr.at(header, &Expr::int(1, 0)));
        let (text, exits) = match kind {
            Kind::Steps | Kind::Kept(_) => {
                let next = show(expr.delayed(header).map(|before| expr.minus(&before)));
                let exits =
                    if let Kind::Kept(index) = kind { &trips.exits[index..=index] } else { &[] };
                (prose!("`{}` starts at `{}` and moves by `{}`", name, start, next), exits)
            }
            Kind::Monotonic { sign, is_up } => {
                let way = if is_up { "up" } else { "down" };
                let sign = if sign == Sign::Signed { "signed" } else { "unsigned" };
                (
                    prose!("`{}` counts {} from `{}` without {} overflow", name, way, start, sign),
                    &[][..],
                )
            }
            Kind::Travel(index) => {
                let last = show(expr.at(header, &trips.exits[index].count));
                (
                    prose!("`{}` goes from `{}` no further than `{}`", name, start, last),
                    &trips.exits[index..=index],
                )
            }
            Kind::Final => {
                let last = show(trips.exact().and_then(|count| expr.at(header, &count)));
                (prose!("`{}` is `{}` when the loop ends", name, last), &trips.exits[..])
            }
        };
        let own = Reason::at(self.function[phi].body, text);
        [own].into_iter().chain(exits.iter().flat_map(|exit| self.reasons_for_exit(exit))).collect()
    }

    /// The test, and what its count rests on.
    pub(super) fn reasons_for_exit(&self, exit: &Exit) -> Vec<Reason> {
        let test = &exit.test;
        let (condition, name) =
            (self.function.instruction(test.condition), self.function.name(test.condition));
        let is_true = test.value.is_one() == test.stays_if_equal;
        let condition =
            match (condition.and_then(|it| it.predicate()), self.compared(test.condition)) {
                (Some(pred), &[a, b]) => {
                    relation(self.function, if is_true { pred } else { pred.inverse() }, a, b)
                }
                _ => format!(
                    "{name} {} {}",
                    if test.stays_if_equal { "==" } else { "!=" },
                    test.value
                ),
            };
        let span = self.function[self.function.terminator(test.block)].body;
        let own = Reason::at(span, prose!("the loop goes on only while `{}`", condition));
        [own].into_iter().chain(self.reasons(&exit.grounds)).collect()
    }

    /// Plainly, with the counters behind `value` in place of iterations.
    pub(super) fn in_own_names(&self, expr: &Expr, value: ValueId) -> String {
        let named = self.with_counters(expr, &self.counters_for(expr, &[value]));
        Plain::new(self, [&named]).expr(&named)
    }

    /// The counters that `values` are computed from, and then others of the loops in `expr`.
    pub(super) fn counters_for(&self, expr: &Expr, values: &[ValueId]) -> Vec<ValueId> {
        let mut phis = self.sources(values.iter().copied());
        phis.extend(
            expr.loops()
                .into_iter()
                .flat_map(|it| self.function.phis(it).take(super::wraps::MOST_PHIS)),
        );
        self.counters_among(&phis)
    }
}
