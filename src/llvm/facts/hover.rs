//! The hover's part on an integer's range and known bits, and on what is known where a block begins.

use super::describe::{is_nearly_full, lines, summary};
use super::lower::is_within;
use super::{Facts, Purpose, Question, Reach, Why, is_compare};
use crate::llvm::ir::BlockId;
use crate::llvm::view::Subject;
use crate::prove::bits::Bounds;
use crate::report::{Block, Reason};

/// An integer's range and known bits at a place. `by_trips` is what its loop's trip count allows.
pub fn hover(facts: &Facts<'_>, subject: Subject, by_trips: Option<Bounds>) -> Vec<Block> {
    blocks(facts, subject, by_trips).unwrap_or_default()
}

/// The conditions that hold whenever a reachable block begins, the nearest first.
pub fn conditions_on_entry(facts: &Facts<'_>, block: BlockId) -> impl Iterator<Item = Reason> {
    facts.guards().on_entry(facts.view, block).map(|id| Why::Guard(id, None).reason(facts))
}

fn blocks(facts: &Facts<'_>, subject: Subject, by_trips: Option<Bounds>) -> Option<Vec<Block>> {
    let function = facts.view.function;
    let Subject::Value { value, at } = subject else { return None };
    function.ty(value).scalar().width()?;
    let name = facts.view.name_at(value, at);
    if is_compare(function, value) && (value == at || facts.result(value).is_some())
        || !facts.is_live(function[at].block)
    {
        return None;
    }
    let mut question = Question::new(facts.at(at, Purpose::Decide));
    let term = question.lowering.value(value)?;
    question.gather(Reach::Transitive, &mut []);
    let mut bounds = question.bounds(&term)?;
    for other in facts.bounds(value, at).into_iter().chain(by_trips) {
        bounds = bounds.meet(&other)?;
    }
    let claim = is_within(&term, &bounds)?;
    let conclusion = question.prove(&claim).map(|proof| question.conclusion(proof));
    let is_stated = conclusion.as_ref().is_some_and(|it| {
        let mut needed = facts.queries().needed_facts(&it.proof).into_iter();
        needed.any(|index| !matches!(it.premises[index].why, Why::Range(_)))
    });
    // A range that leaves out next to nothing is of interest only if the program has said so.
    let is_telling = is_stated || !is_nearly_full(&bounds);
    let mut lines = Some(lines(&name, &bounds, is_telling)).filter(|lines| !lines.is_empty())?;
    if function.ty(value).vector().is_some() {
        lines.push("; in every lane".into());
    }
    let mut reasons = conclusion.filter(|_| is_telling).map_or(Vec::new(), |it| it.reasons(facts));
    reasons.retain(|reason| reason.text != summary(&name, &bounds));
    let why = (!reasons.is_empty()).then_some(Block::Reasons(reasons));
    Some([Block::Code(lines.join("\n"))].into_iter().chain(why).collect())
}
