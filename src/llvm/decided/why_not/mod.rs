//! Says what keeps a compare from being decided. Each sentence is proved: the compare is decided
//! anew with that one thing supposed.

mod candidates;
mod overflow;

use super::outcome::{Outcome, Tactics, decide};
use super::roles;
use crate::compare;
use crate::llvm::facts::{Facts, Interval, Supposition, is_compare, number_text, relation};
use crate::llvm::ir::ValueId;
use crate::llvm::scev::Evolution;
use crate::llvm::view::Subject;
use crate::prove::Cap;
use crate::prove::bits::{Int, Pred, Sign};
use crate::report::{Block, Prose, Reason, prose};
use candidates::Candidates;
use overflow::Overflow;

const SUPPOSITIONS: Cap = Cap::new(16, "things that are supposed of a compare that stays");

/// Empty if no one supposition decides the compare.
pub fn hover(facts: &Facts<'_>, subject: Subject) -> Vec<Block> {
    let Subject::Value { value: compare, .. } = subject else { return Vec::new() };
    if !is_compare(facts.view.function, compare) {
        return Vec::new();
    }
    let result_if = |supposition: Supposition| {
        let facts = facts.supposing(supposition);
        match decide(&facts, &mut Tactics::default(), Some(&Evolution::new(&facts)), compare)? {
            Outcome::WouldBe(result) => Some(result),
            _ => None,
        }
    };
    let candidates = Candidates::of(facts, compare);
    let found = match roles::check(facts.view, compare) {
        None => SUPPOSITIONS.take(candidates.reloads()).find_map(|it| Some((it, result_if(it)?))),
        Some(check) => {
            let passes = |it: Supposition| result_if(it) == Some(check.passing);
            for_check(&candidates, &passes).map(|it| (it, check.passing))
        }
    };
    found.and_then(|(it, result)| told(facts, compare, it, result)).unwrap_or_default()
}

/// Only a check is worth the search for a wrap or a missing assumption.
fn for_check(
    candidates: &Candidates<'_>,
    passes: &dyn Fn(Supposition) -> bool,
) -> Option<Supposition> {
    let overflow = Overflow::of(candidates.view.function, candidates.compare);
    // An order between two unrelated values would keep a counter from its end only by accident.
    let has_orders = overflow.as_ref().is_none_or(Overflow::is_borrow);
    let orders = if has_orders { candidates.orders() } else { Vec::new() };
    let all = candidates.reloads().chain(candidates.wraps()).chain(orders);
    let found = SUPPOSITIONS.take(all).find(|&it| passes(it));
    found.or_else(|| overflow?.limit(&candidates.inputs(), passes))
}

fn told(
    facts: &Facts<'_>,
    compare: ValueId,
    supposition: Supposition,
    result: bool,
) -> Option<Vec<Block>> {
    let (view, function) = (facts.view, facts.view.function);
    let (condition, reason) = match supposition {
        Supposition::Unchanged(load) => {
            let earlier = facts.earlier_access(load)?;
            let (clobber, address) =
                (earlier.clobber?, view.name_at(function.operands(load)[0], load));
            let cause = match function.callee(clobber) {
                Some(callee) => prose!("the call of `{}`", callee),
                None => prose!("the `{}`", function[clobber].opcode.word()),
            };
            let [load, value] = [load, earlier.value(function)].map(|it| view.name_at(it, load));
            let text = prose!("`{}` loads `{}` anew, and ", load, address).then(cause);
            let reason = Reason::at(function[clobber].body, text.then(prose!(" may change it")));
            (prose!("`{}` were still `{}`", load, value), Some(reason))
        }
        Supposition::NoWrap(value, sign) => {
            let reading = if sign == Sign::Signed { "signed" } else { "unsigned" };
            let text = prose!("`{}` is not known to stay in range", function.name(value));
            let condition = prose!("`{}` had no {} wrap", function.name(value), reading);
            (condition, Some(Reason::at(function[value].body, text)))
        }
        Supposition::Related(left, pred, right) => {
            (prose!("`{}` were assumed", relation(view, pred, [left, right], compare)), None)
        }
        Supposition::Within(values, interval) => {
            let values = &values[..if values[0] == values[1] { 1 } else { 2 }];
            let bound =
                |&it: &ValueId| prose!("`{}`", within(&view.name_at(it, compare), interval));
            (Prose::join(values.iter().map(bound), " and ").then(prose!(" were assumed")), None)
        }
    };
    let lead = prose!("`{}` would be always {} if ", function.name(compare), result);
    let sentence = Block::Paragraph(lead.then(condition).then(prose!(".")));
    Some([sentence].into_iter().chain(reason.map(|it| Block::Reasons(vec![it]))).collect())
}

/// Such as `%n <=u 255` or `%n in [-8, 7]`.
fn within(name: &str, Interval { sign, least, greatest }: Interval) -> String {
    let [first, last] = [least, greatest].map(|it| number_text(it, sign));
    let at_most = Pred::at_most(sign);
    if least == Int::least(least.width(), sign) {
        format!("{name} {} {last}", compare::relation(at_most))
    } else if greatest == Int::greatest(least.width(), sign) {
        format!("{name} {} {first}", compare::relation(at_most.swapped()))
    } else {
        format!("{name} in [{first}, {last}]")
    }
}
