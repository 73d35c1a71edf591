//! What a compare simplifies to and why, or else when it holds.

use super::question::{Answer, Question};
use super::{roots, steps};
use crate::compare::{self, Truth};
use crate::llvm::facts::Facts;
use crate::llvm::ir::{Opcode, ValueId};
use crate::llvm::view::Subject;
use crate::prove::bits::{Input, Term, Value, post_order};
use crate::report::{Block, Prose, Reason, prose};

/// The most values in an example.
const MOST_SHOWN: usize = 5;

/// The simpler form of a value that is not decided, or when it holds.
pub fn hover(facts: &Facts<'_>, subject: Subject) -> Vec<Block> {
    let (Subject::Value { value, .. }, view) = (subject, facts.view) else { return Vec::new() };
    let Some(opcode) = view.function.opcode(value) else { return Vec::new() };
    let may_simplify = roots::may_simplify(view, value);
    let is_condition =
        opcode == Opcode::ICmp || may_simplify && roots::is_condition(view.function, value);
    let Some(question) =
        (may_simplify || is_condition).then(|| Question::new(facts, value)).flatten()
    else {
        return Vec::new();
    };
    let truth = (is_condition && question.cone.lane_count() == 1).then(|| question.truth());
    let answer = may_simplify.then(|| question.simplify()).flatten();
    let simplified = answer.and_then(|answer| simplified(&question, &answer, truth.as_ref()));
    simplified.or_else(|| Some(unchanged(&question, &truth?))).unwrap_or_default()
}

fn simplified(
    question: &Question<'_, '_>,
    answer: &Answer,
    truth: Option<&Truth>,
) -> Option<Vec<Block>> {
    steps::rewrite(question, &answer.simplified)?;
    let mut reasons = question.reasons(answer);
    let scope = if reasons.is_empty() { "for every input" } else { "here" };
    reasons.extend(flag_reasons(question, answer));
    let scope = if reasons.is_empty() || scope == "here" { scope } else { "unless it is poison" };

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
    if let Some(Truth::Exactly { value, set, .. }) = truth
        && answer.simplified.form().steps().0.len() > 1
        && let condition = set.describe(&question.function.name(question.values[*value]))
        && matches!(set, compare::Set::Range { .. })
    {
        why = why.then(prose!(" It holds exactly when `{}`.", condition));
    }
    let mut blocks = vec![Block::Code(question.formula_of(answer)), Block::Paragraph(why)];
    blocks.extend((!reasons.is_empty()).then_some(Block::Reasons(reasons)));
    Some(blocks)
}

fn flag_reasons(question: &Question<'_, '_>, answer: &Answer) -> Vec<Reason> {
    let function = question.function;
    let mut reasons = Vec::new();
    for (term, flags) in answer.simplified.needed_flags() {
        // The first value whose term has it is the one that it comes from.
        let has_it = |entry: &(_, _, &Term)| post_order([entry.2]).contains(&&term);
        let Some((value, ..)) = question.lowering.lowered().find(has_it) else { continue };
        let Some(instruction) = function.instruction(value) else { continue };
        let words = match instruction.opcode {
            Opcode::GetElementPtr => instruction.flags.to_string().trim().to_owned(),
            _ => flags.to_string(),
        };
        let reason =
            Reason::at(instruction.body, prose!("`{}` has `{}`", function.name(value), words));
        if !words.is_empty() && !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    reasons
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
        Truth::Unknown(why) => {
            vec![Block::Paragraph(prose!("The prover gave up on `{}`: {}.", name, why))]
        }
        Truth::Constant => Vec::new(),
    }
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
