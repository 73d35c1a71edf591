//! What a compare simplifies to and why, or else when it holds.

use super::question::{Answer, Question};
use super::roots::{self, Kind};
use super::steps;
use crate::compare::{self, Set, Truth};
use crate::llvm::facts::{Facts, flag_reasons};
use crate::llvm::ir::{Opcode, ValueId};
use crate::llvm::view::Subject;
use crate::prove::GaveUp;
use crate::prove::bits::{Input, Term, Value};
use crate::report::{Block, Prose, prose};

/// The most values in an example.
const MOST_SHOWN: usize = 5;

/// The simpler form of a value that is not decided, or when it holds.
pub fn hover(facts: &Facts<'_>, subject: Subject) -> Vec<Block> {
    let (Subject::Value { value, .. }, view) = (subject, facts.view) else { return Vec::new() };
    let Some(opcode) = view.function.opcode(value) else { return Vec::new() };
    let kind = roots::kind(view, value);
    let is_condition =
        opcode == Opcode::ICmp || kind.is_some() && roots::is_condition(view.function, value);
    let described = is_condition.then(|| Question::new(facts, value, Kind::Described)).flatten();
    let described = described.map(|question| (question.truth(), question));
    let range = described.as_ref().and_then(|(truth, question)| match truth {
        Truth::Exactly { value, set: set @ Set::Range { .. }, .. }
            if question.cone.lane_count() == 1 =>
        {
            Some(set.describe(&view.function.name(question.values[*value])))
        }
        _ => None,
    });
    let simplified = kind.and_then(|kind| simplified(&Question::new(facts, value, kind)?, range));
    let unchanged = || described.map(|(truth, question)| unchanged(&question, &truth));
    let is_asked = opcode == Opcode::ICmp && facts.is_live(view.function[value].block);
    let beyond = || is_asked.then(|| gave_up(&view.function.name(value), GaveUp::Unsupported));
    simplified.or_else(unchanged).or_else(beyond).unwrap_or_default()
}

/// `range` says where the root holds.
fn simplified(question: &Question<'_, '_>, range: Option<String>) -> Option<Vec<Block>> {
    let answer = &*question.simplify()?;
    let rewrite = steps::rewrite(question, &answer.simplified)?;
    let mut reasons = question.reasons(answer);
    let scope = if reasons.is_empty() { "for every input" } else { "here" };
    let lowered = question.lowering.lowered().map(|(value, _, term)| (value, term.clone()));
    let (facts, flags) = (question.lowering.facts, answer.simplified.needed_flags());
    reasons.extend(flag_reasons(facts, &lowered.collect::<Vec<_>>(), flags));
    let scope =
        if reasons.is_empty() || scope == "here" { scope } else { "wherever it is not poison" };

    let original = original(question, answer)
        .unwrap_or_else(|| question.function.name(question.root).into_owned());
    let gain = match answer.simplified.saved() {
        0 => prose!("a shorter chain of instructions"),
        1 => prose!("one instruction fewer"),
        count => prose!("{} instructions fewer", count),
    };
    let identity = prose!("`{}` is `{}` {}: ", original, question.formula_of(answer), scope);
    let mut why = identity.then(gain).then(prose!("."));
    // A single compare shows its set as it is.
    if let Some(range) = range.filter(|_| answer.simplified.form().steps().0.len() > 1) {
        why = why.then(prose!(" It holds exactly when `{}`.", range));
    }
    let code = rewrite.preview(facts.view);
    let mut blocks = vec![Block::Code(code), Block::Paragraph(why)];
    blocks.extend((!reasons.is_empty()).then_some(Block::Reasons(reasons)));
    Some(blocks)
}

/// The root as a formula, spelled out down to the values that its simpler form uses.
fn original(question: &Question<'_, '_>, answer: &Answer) -> Option<String> {
    let (cone, function) = (&question.cone, question.function);
    let (root, values) = cone.values.split_last().filter(|_| cone.lane_count() == 1)?;
    let is_formula = |id: ValueId| {
        use Opcode::*;
        function.opcode(id).is_some_and(|opcode| {
            opcode.is_integer_binary()
                || matches!(opcode, ICmp | Select | Trunc | ZExt | SExt | Call)
        })
    };
    let is_opaque =
        |&at: &usize| values[at].operands.is_empty() || !is_formula(question.values[at]);
    let used = answer.simplified.form().values();
    let deep: Vec<usize> = used.into_iter().chain((0..values.len()).filter(is_opaque)).collect();
    [&deep[..], &root.operands[..]].into_iter().filter(|_| is_formula(question.root)).find_map(
        |named| {
            let name = |term: &Term| {
                let index = named.iter().find(|&&at| values[at].lanes.first() == Some(term))?;
                Some(function.name(question.values[*index]).into_owned())
            };
            compare::notation(&root.lanes[0], &name)
        },
    )
}

fn unchanged(question: &Question<'_, '_>, truth: &Truth) -> Vec<Block> {
    let function = question.function;
    let name = function.name(question.root);
    let subject = match function.ty(question.root).vector() {
        Some(_) if question.cone.lane_count() > 1 => prose!("Lane 0 of `{}`", name),
        Some(_) => prose!("Each lane of `{}`", name),
        None => prose!("`{}`", name),
    };
    let say = |rest: Prose| Block::Paragraph(subject.clone().then(rest));
    match truth {
        Truth::Exactly { value, set, needs_facts } => {
            let scope = if *needs_facts { ", given what is known here" } else { "" };
            let condition = set.describe(&function.name(question.values[*value]));
            vec![Block::Code(condition), say(prose!(" holds exactly when this does{}.", scope))]
        }
        Truth::Varies { when_true, when_false } => {
            let [yes, no] = [when_true, when_false].map(|input| example(question, input));
            let lines = format!("{name} = true  ; at {yes}\n{name} = false ; at {no}");
            vec![Block::Code(lines), say(prose!(" can be either, as far as is known here."))]
        }
        Truth::Unknown(why) => gave_up(&name, *why),
        Truth::Constant => Vec::new(),
    }
}

fn gave_up(name: &str, why: GaveUp) -> Vec<Block> {
    vec![Block::Paragraph(prose!("The prover gave up on `{}`: {}.", name, why))]
}

/// The cone's inputs; or the root's operands, if those would not explain it in a line.
fn example(question: &Question<'_, '_>, input: &Input) -> String {
    let (function, values) = (question.function, &question.cone.values);
    let root = values.len() - 1;
    let is_input = |&at: &usize| {
        values[at].operands.is_empty() || function.opcode(question.values[at]) == Some(Opcode::Phi)
    };
    let mut shown: Vec<usize> = (0..root).filter(is_input).collect();
    if shown.len() > MOST_SHOWN || shown.iter().any(|&at| values[at].lanes.is_empty()) {
        shown = values[root].operands.to_vec();
        shown.dedup();
    }
    let binding = |index: usize| {
        let value = match input.evaluate(values[index].lanes.first()?) {
            Value::Int(address) if values[index].address_space.is_some() => match address.is_zero()
            {
                true => "null".into(),
                false => format!("{:#x}", address.unsigned()),
            },
            Value::Int(number) => number.to_string(),
            Value::Poison | Value::Undefined => "poison".into(),
        };
        Some(format!("{} = {value}", function.name(question.values[index])))
    };
    let bindings: Vec<String> = shown.into_iter().filter_map(binding).collect();
    if bindings.is_empty() { "some addresses".into() } else { bindings.join(", ") }
}
