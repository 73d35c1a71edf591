//! Says what counts and loop invariants rest on.

use super::Evolution;
use super::expr::Expr;
use super::grounds::Ground;
use super::side_conditions::SideConditions;
use super::tallies::Tally;
use super::trips::Exit;
use crate::llvm::facts::{Conclusion, RecurrenceFact, Why, relation};
use crate::llvm::ir::ValueId;
use crate::prove::bits::Sign;
use crate::report::{Prose, Reason, prose};

pub(super) struct Reasons<'e>(pub &'e Evolution<'e>);

impl Reasons<'_> {
    /// The premises that a proof needs, the loop invariants first.
    pub fn of_conclusion(&self, conclusion: &Conclusion) -> Vec<Reason> {
        let facts = self.0.facts;
        let (mut invariants, mut others) = (Vec::new(), Vec::new());
        for index in facts.queries().needed_facts(&conclusion.proof) {
            match &conclusion.premises[index].why {
                Why::Recurrence(phi, kind) => invariants.extend(self.of_recurrence(*phi, *kind)),
                // Every result about a loop is for the runs in which its test is not poison.
                Why::NotPoison(_) => {}
                why => others.push(why.reason(facts)),
            }
        }
        distinct(invariants.into_iter().chain(others))
    }

    pub fn of_grounds(&self, grounds: &[Ground]) -> Vec<Reason> {
        distinct(grounds.iter().flat_map(|ground| match ground {
            Ground::Stated(reason) => vec![reason.clone()],
            Ground::Holds(_, _, a, b) if a.as_constant().and(b.as_constant()).is_some() => {
                Vec::new()
            }
            Ground::Holds(site, pred, a, b) => {
                let conclusion = SideConditions::at(self.0, site.clone()).conclusion(*pred, a, b);
                conclusion.map(|it| self.of_conclusion(&it)).unwrap_or_default()
            }
            Ground::Equal(site, a, b) => {
                let conclusion = SideConditions::at(self.0, site.clone()).equality(a, b);
                conclusion.map(|it| self.of_conclusion(&it)).unwrap_or_default()
            }
        }))
    }

    fn of_recurrence(&self, phi: ValueId, kind: RecurrenceFact) -> Vec<Reason> {
        let evolution = self.0;
        let (Some(id), Some(expr)) = (evolution.loop_of_phi(phi), evolution.expr(phi)) else {
            return Vec::new();
        };
        let (header, trips) = (evolution.header(id), evolution.trips(id));
        let end = evolution.function.terminator(header);
        let name = evolution.name(phi, end);
        let show = |expr: Option<Expr>| {
            expr.map(|it| evolution.counters().in_own_names(&it, phi, end)).unwrap_or_default()
        };
        let start = show(expr.at(header, &Expr::int(1, 0)));
        let (text, exits) = match kind {
            RecurrenceFact::Steps | RecurrenceFact::Kept(_) => {
                let next = show(expr.delayed(header).map(|before| expr.minus(&before)));
                let exits = if let RecurrenceFact::Kept(index) = kind {
                    &trips.exits[index..=index]
                } else {
                    &[]
                };
                (prose!("`{}` starts at `{}` and moves by `{}`", name, start, next), exits)
            }
            RecurrenceFact::Monotonic { sign, is_up } => {
                let way = if is_up { "up" } else { "down" };
                let sign = if sign == Sign::Signed { "signed" } else { "unsigned" };
                (
                    prose!("`{}` counts {} from `{}` without {} overflow", name, way, start, sign),
                    &[][..],
                )
            }
            RecurrenceFact::Travel(index) => {
                let last = show(expr.at(header, &trips.exits[index].count));
                (
                    prose!("`{}` goes from `{}` no further than `{}`", name, start, last),
                    &trips.exits[index..=index],
                )
            }
            RecurrenceFact::Tallied(index) => {
                let text = evolution.tallies().of(phi).map(|it| self.of_tally(&it, end));
                (text.unwrap_or_default(), &trips.exits[index..=index])
            }
            RecurrenceFact::Final => {
                let last = show(trips.exact().and_then(|count| expr.at(header, &count)));
                (prose!("`{}` is `{}` when the loop ends", name, last), &trips.exits[..])
            }
        };
        let own = Reason::at(evolution.function[phi].body, text);
        [own].into_iter().chain(exits.iter().flat_map(|exit| self.of_exit(exit))).collect()
    }

    pub fn of_tally(&self, tally: &Tally, at: ValueId) -> Prose {
        let evolution = self.0;
        prose!(
            "`{}` starts at `{}` and {} by at most {} on each iteration of `{}`",
            evolution.name(tally.phi, at),
            evolution.counters().in_own_names(&tally.start, tally.phi, at),
            if tally.stride.is_negative() { "shrinks" } else { "grows" },
            tally.stride.abs().unsigned(),
            evolution.function.block_name(evolution.header(tally.id))
        )
    }

    /// The test, and what its count rests on.
    pub fn of_exit(&self, exit: &Exit) -> Vec<Reason> {
        let evolution = self.0;
        let test = &exit.test;
        let branch = evolution.function.terminator(test.block);
        let (condition, name) = (
            evolution.function.instruction(test.condition),
            evolution.name(test.condition, branch),
        );
        let is_true = test.value.is_one() == test.stays_if_equal;
        let condition =
            match (condition.and_then(|it| it.predicate()), evolution.compared(test.condition)) {
                (Some(pred), &[a, b]) => {
                    let pred = if is_true { pred } else { pred.inverse() };
                    relation(evolution.view, pred, [a, b], test.condition)
                }
                _ => format!(
                    "{name} {} {}",
                    if test.stays_if_equal { "==" } else { "!=" },
                    test.value
                ),
            };
        let span = evolution.function[branch].body;
        let own = Reason::at(span, prose!("the loop goes on only while `{}`", condition));
        [own].into_iter().chain(self.of_grounds(&exit.grounds)).collect()
    }
}

pub(super) fn distinct(reasons: impl IntoIterator<Item = Reason>) -> Vec<Reason> {
    let mut kept = Vec::new();
    for reason in reasons {
        if !kept.contains(&reason) {
            kept.push(reason);
        }
    }
    kept
}
