//! The hover's part on an integer's range and known bits.

use super::describe::{bits_text, range_lines, summary};
use super::lower::is_within;
use super::{Facts, Purpose, Question, Reach};
use crate::llvm::ir::Opcode;
use crate::llvm::view::Subject;
use crate::report::Block;

/// An integer's range and known bits at a place.
pub fn hover(facts: &Facts<'_>, subject: Subject) -> Vec<Block> {
    blocks(facts, subject).unwrap_or_default()
}

fn blocks(facts: &Facts<'_>, subject: Subject) -> Option<Vec<Block>> {
    let function = facts.view.function;
    let Subject::Value { value, at } = subject else { return None };
    function.ty(value).scalar().width()?;
    let name = function.name(value);
    let is_compare = function.opcode(value) == Some(Opcode::ICmp);
    if is_compare && (value == at || facts.result(value).is_some())
        || !facts.is_live(function[at].block)
    {
        return None;
    }
    let mut question = Question::new(facts.at(at, Purpose::Decide));
    let term = question.lowering.value(value)?;
    question.gather(Reach::Transitive, &mut []);
    let mut bounds = question.bounds(&term)?;
    if let Some(propagated) = facts.bounds(value, at) {
        bounds = bounds.meet(&propagated)?;
    }
    let claim = is_within(&term, &bounds)?;
    let mut lines = range_lines(&name, &bounds);
    if bounds.as_constant().is_none() && !(bounds.zeros() | bounds.ones()).is_zero() {
        lines.push(format!("bits {}", bits_text(&bounds)));
    }
    if function.ty(value).vector().is_some() {
        lines.push("; in every lane".into());
    }
    let mut reasons = question
        .prove(&claim)
        .map_or(Vec::new(), |proof| question.conclusion(proof).reasons(facts));
    reasons.retain(|reason| reason.text != summary(&name, &bounds));
    let why = (!reasons.is_empty()).then_some(Block::Reasons(reasons));
    Some([Block::Code(lines.join("\n"))].into_iter().chain(why).collect())
}
