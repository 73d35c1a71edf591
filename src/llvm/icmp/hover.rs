//! What a compare simplifies to and why, or else when it holds.

use super::cone::{RootCone, Simpler};
use super::examples;
use super::roots::{self, Kind};
use crate::compare::{self, Set, Truth};
use crate::llvm::facts::{Facts, can_make_poison, flag_uses};
use crate::llvm::ir::{Opcode, ValueId};
use crate::llvm::view::Subject;
use crate::llvm::witness::flag_reasons;
use crate::prove::GaveUp;
use crate::prove::Share;
use crate::prove::bits::{Op, Term, post_order};
use crate::report::{Block, Prose, prose};

/// The simpler form of a value that is not decided, or when it holds.
pub fn hover(facts: &Facts<'_>, subject: Subject) -> Vec<Block> {
    let (Subject::Value { value, .. }, view) = (subject, facts.view) else { return Vec::new() };
    let Some(opcode) = view.function.opcode(value) else { return Vec::new() };
    let kind = roots::kind(view, value);
    let is_condition =
        opcode == Opcode::ICmp || kind.is_some() && roots::is_condition(view.function, value);
    let described = is_condition.then(|| RootCone::new(facts, value, Kind::Described)).flatten();
    let described = described.map(|root_cone| (root_cone.truth(), root_cone));
    let range = described.as_ref().and_then(|(truth, root_cone)| match truth {
        Truth::Exactly { value, set: set @ Set::Range { .. }, needs_facts }
            if root_cone.cone.lane_count() == 1 =>
        {
            let set = set.describe(&view.function.name(root_cone.values[*value]));
            Some(prose!(" It holds exactly when `{}`{}.", set, provisos(root_cone, *needs_facts)))
        }
        _ => None,
    });
    let simplified = kind.and_then(|kind| simplified(RootCone::new(facts, value, kind)?, range));
    let unchanged = || described.map(|(truth, root_cone)| unchanged(&root_cone, &truth));
    let is_asked = opcode == Opcode::ICmp && facts.is_live(view.function[value].block);
    let beyond = || is_asked.then(|| gave_up(&view.function.name(value), GaveUp::Unsupported));
    simplified.or_else(unchanged).or_else(beyond).unwrap_or_default()
}

/// `range` is a sentence on where the root holds.
fn simplified(mut root_cone: RootCone<'_, '_>, range: Option<Prose>) -> Option<Vec<Block>> {
    let simpler = &root_cone.simplify(Share::Whole)?;
    let (root_cone, facts) = (&root_cone, root_cone.facts());
    let mut reasons = root_cone.reasons(simpler);
    let flags = facts.queries().flags_needed_by(&simpler.simplified);
    let terms = post_order(root_lanes(root_cone));
    let divides = |term: &&Term| matches!(term.op(), Op::Binary(op) if op.is_division());
    let scope = match terms.into_iter().filter(|term| can_make_poison(term)).collect::<Vec<_>>() {
        _ if !reasons.is_empty() => "here",
        partial if partial.iter().any(divides) => "wherever it is defined and not poison",
        partial if !partial.is_empty() || !flags.is_empty() => "wherever it is not poison",
        _ => "for every input",
    };
    let lowered =
        root_cone.question.lowering.lowered().map(|(value, _, term)| (value, term.clone()));
    let flags = flag_uses(facts, &lowered.collect::<Vec<_>>(), flags);
    reasons.extend(flag_reasons(facts, &simpler.rewrite, flags));

    let original = original(root_cone, simpler)
        .unwrap_or_else(|| root_cone.function.name(root_cone.root).into_owned());
    let gain = match simpler.simplified.saved() {
        0 => prose!("a shorter chain of instructions"),
        1 => prose!("one instruction fewer"),
        count => prose!("{} instructions fewer", count),
    };
    let identity = prose!("`{}` is `{}` {}: ", original, root_cone.formula_of(simpler), scope);
    // A single compare shows its set as it is.
    let range = range.filter(|_| simpler.rewrite.steps.len() > 1).unwrap_or_default();
    let why = identity.then(gain).then(prose!(".")).then(range);
    let mut blocks = vec![Block::Code(simpler.rewrite.preview(facts.view)), Block::Paragraph(why)];
    blocks.extend((!reasons.is_empty()).then_some(Block::Reasons(reasons)));
    Some(blocks)
}

fn root_lanes<'c>(root_cone: &'c RootCone<'_, '_>) -> impl Iterator<Item = &'c Term> {
    root_cone.cone.values.last().into_iter().flat_map(|root| &root.lanes)
}

/// What the exact set of a condition takes for granted.
fn provisos(root_cone: &RootCone<'_, '_>, needs_facts: bool) -> String {
    let is_partial = |term: &Term| {
        can_make_poison(term) || !term.flags().is_empty() || term.op() == Op::PoisonUnless
    };
    let may_be_poison = post_order(root_lanes(root_cone)).into_iter().any(is_partial);
    let facts = if needs_facts { ", given what is known here" } else { "" };
    format!("{facts}{}", if may_be_poison { ", unless it is poison" } else { "" })
}

/// The root as a formula, spelled out down to the values that its simpler form uses.
pub(super) fn original(root_cone: &RootCone<'_, '_>, simpler: &Simpler) -> Option<String> {
    let (cone, function) = (&root_cone.cone, root_cone.function);
    let (root, values) = cone.values.split_last().filter(|_| cone.lane_count() == 1)?;
    let is_formula = |id: ValueId| {
        use Opcode::*;
        function.opcode(id).is_some_and(|opcode| {
            opcode.is_integer_binary()
                || matches!(opcode, ICmp | Select | Trunc | ZExt | SExt | Call)
        })
    };
    let is_opaque =
        |&at: &usize| values[at].operands.is_empty() || !is_formula(root_cone.values[at]);
    let used = simpler.simplified.form().values();
    let deep: Vec<usize> = used.into_iter().chain((0..values.len()).filter(is_opaque)).collect();
    [&deep[..], &root.operands[..]].into_iter().filter(|_| is_formula(root_cone.root)).find_map(
        |named| {
            let name = |term: &Term| {
                let index = named.iter().find(|&&at| values[at].lanes.first() == Some(term))?;
                Some(function.name(root_cone.values[*index]).into_owned())
            };
            compare::notation(&root.lanes[0], &name)
        },
    )
}

fn unchanged(root_cone: &RootCone<'_, '_>, truth: &Truth) -> Vec<Block> {
    let function = root_cone.function;
    let name = function.name(root_cone.root);
    let subject = match function.ty(root_cone.root).vector() {
        Some(_) if root_cone.cone.lane_count() > 1 => prose!("Lane 0 of `{}`", name),
        Some(_) => prose!("Each lane of `{}`", name),
        None => prose!("`{}`", name),
    };
    match truth {
        Truth::Exactly { value, set, needs_facts } => {
            let condition = set.describe(&function.name(root_cone.values[*value]));
            let provisos = provisos(root_cone, *needs_facts);
            let text = prose!(" holds exactly when `{}`{}.", condition, provisos);
            vec![Block::Paragraph(subject.then(text))]
        }
        // The facts allow both results, which does not show that a run gives both.
        Truth::Varies { .. } => examples::blocks(root_cone, subject),
        Truth::Unknown(why) => gave_up(&name, *why),
        Truth::Constant => Vec::new(),
    }
}

fn gave_up(name: &str, why: GaveUp) -> Vec<Block> {
    vec![Block::Paragraph(prose!("The prover gave up on `{}`: {}.", name, why))]
}
