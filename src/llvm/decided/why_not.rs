//! Says what keeps a compare from being decided. Each sentence is proved: the compare is decided
//! anew with that one thing supposed.

use super::outcome::{Outcome, Tactics, decide};
use super::roles;
use crate::llvm::facts::{
    Facts, Purpose, Question, Reach, Supposition, is_compare, relation, tested,
};
use crate::llvm::ir::{Flags, Opcode, ValueId};
use crate::llvm::scev::Evolution;
use crate::llvm::view::Subject;
use crate::prove::Cap;
use crate::prove::bits::{Pred, Sign};
use crate::report::{Block, Reason, prose};

const SUPPOSITIONS: Cap = Cap::new(16, "things that are supposed of a compare that stays");

/// Empty if no one supposition decides the compare.
pub fn hover(facts: &Facts<'_>, subject: Subject) -> Vec<Block> {
    let Subject::Value { value: compare, .. } = subject else { return Vec::new() };
    if !is_compare(facts.view.function, compare) {
        return Vec::new();
    }
    let passing = roles::check(facts.view, compare).map(|check| check.passing);
    let decides = |supposition: Supposition| {
        let facts = facts.supposing(supposition);
        match decide(&facts, &mut Tactics::default(), Some(&Evolution::new(&facts)), compare)? {
            Outcome::WouldBe(result) if passing.is_none_or(|it| it == result) => {
                Some((supposition, result))
            }
            _ => None,
        }
    };
    let found =
        SUPPOSITIONS.take(suppositions(facts, compare, passing.is_some())).find_map(decides);
    found.and_then(|(it, result)| told(facts, compare, it, result)).unwrap_or_default()
}

/// Only a check is worth the search for a wrap or a missing assumption.
fn suppositions(facts: &Facts<'_>, compare: ValueId, is_check: bool) -> Vec<Supposition> {
    let (view, function) = (facts.view, facts.view.function);
    let mut question = Question::new(facts.at(compare, Purpose::Decide));
    question.lowering.value(compare);
    question.gather(Reach::Transitive, &mut []);
    let lowered = question.lowering.lowered().map(|entry| entry.0);
    let mut values: Vec<ValueId> = lowered.filter(|&it| function.constant(it).is_none()).collect();
    values.retain(|&it| it != compare && view.is_available(it, compare));

    let is_reloaded = |&&it: &&ValueId| {
        function.opcode(it) == Some(Opcode::Load)
            && facts.earlier_access(it).is_some_and(|earlier| earlier.clobber.is_some())
    };
    let mut found: Vec<_> =
        values.iter().filter(is_reloaded).map(|&it| Supposition::Unchanged(it)).collect();
    if !is_check {
        return found;
    }
    let sign = function[compare].predicate().and_then(Pred::sign).unwrap_or(Sign::Unsigned);
    let flag = if sign == Sign::Signed { Flags::NSW } else { Flags::NUW };
    let may_wrap = |&&it: &&ValueId| {
        matches!(function.opcode(it), Some(Opcode::Add | Opcode::Sub | Opcode::Mul))
            && !function[it].flags.has(flag)
    };
    found.extend(values.iter().filter(may_wrap).map(|&it| Supposition::NoWrap(it, sign)));

    // The limit of a loop is in its latch, which no guard of the compare names.
    let loops = view.flow.loops.innermost(function[compare].block);
    let blocks = loops.map_or(&[][..], |id| view.flow.loops.blocks(id));
    let tests = blocks.iter().filter_map(|&block| tested(function, block));
    values.extend(tests.flat_map(|test| function.operands(test)));
    let is_input = |&it: &ValueId| {
        function.constant(it).is_none()
            && function.ty(it).width().is_some_and(|width| width > 1)
            && view.is_available(it, compare)
            && function
                .instruction(it)
                .is_none_or(|it| view.flow.loops.innermost(it.block).is_none())
    };
    values.retain(is_input);
    values.sort_unstable();
    values.dedup();
    let operands = function.operands(compare);
    for pred in [Pred::at_most(sign), Pred::less(sign)] {
        for &left in &values {
            // The compare itself, as an assumption, would explain nothing.
            let fits = |&&right: &&ValueId| {
                left != right
                    && function.ty(left) == function.ty(right)
                    && !(operands.contains(&left) && operands.contains(&right))
            };
            found
                .extend(values.iter().filter(fits).map(|&it| Supposition::Related(left, pred, it)));
        }
    }
    found
}

fn told(
    facts: &Facts<'_>,
    compare: ValueId,
    supposition: Supposition,
    result: bool,
) -> Option<Vec<Block>> {
    let function = facts.view.function;
    let (condition, reason) = match supposition {
        Supposition::Unchanged(load) => {
            let earlier = facts.earlier_access(load)?;
            let (clobber, address) = (earlier.clobber?, function.name(function.operands(load)[0]));
            let cause = match function.callee(clobber) {
                Some(callee) => prose!("the call of `{}`", callee),
                None => prose!("the `{}`", function[clobber].opcode.word()),
            };
            let [load, value] = [load, earlier.value(function)].map(|it| function.name(it));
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
            (prose!("`{}` were assumed", relation(function, pred, left, right)), None)
        }
    };
    let lead = prose!("`{}` would be always {} if ", function.name(compare), result);
    let sentence = Block::Paragraph(lead.then(condition).then(prose!(".")));
    Some([sentence].into_iter().chain(reason.map(|it| Block::Reasons(vec![it]))).collect())
}
