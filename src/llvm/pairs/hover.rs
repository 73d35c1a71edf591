//! The hover's part on a pair: the verdict, what the proof needs, and what the target could gain.

use super::variants::{self, VARIANTS};
use super::{Pair, failure, name, with_code};
use crate::language::Context;
use crate::llvm::ir::{Item, ValueId};
use crate::llvm::refine::Refinement;
use crate::llvm::view::Unit;
use crate::llvm::{Llvm, flags};
use crate::report::{Block, Hover, Prose, prose};
use crate::text::Span;

/// The name of either function tells all. An instruction or a parameter tells its own part.
pub fn add_to_hover(
    hover: Option<Hover>,
    unit: &Unit,
    context: &Context<'_, Llvm>,
    offset: u32,
) -> Option<Hover> {
    let Some((span, blocks)) = part(unit, context, offset).filter(|part| !part.1.is_empty()) else {
        return hover;
    };
    let mut hover = hover.unwrap_or(Hover { span, blocks: Vec::new() });
    hover.blocks.extend(blocks);
    Some(hover)
}

fn part(unit: &Unit, context: &Context<'_, Llvm>, offset: u32) -> Option<(Span, Vec<Block>)> {
    let (item, pair) = (&unit.item, Pair::of(unit, context)?);
    if item.name.contains(offset) {
        return Some((item.name, whole(&pair)));
    }
    let (holder, span) = holder_at(item, offset)?;
    let has_part = match pair.is_seen_from_target {
        true => flags::missing(item.function()?, holder).next().is_some(),
        false => variants::promises(unit).iter().any(|promise| promise.holder == holder),
    };
    if !has_part || !matches!(pair.check(), Refinement::Proved(None)) {
        return None;
    }
    let is_wanted = |value| value == holder;
    let blocks = match pair.is_seen_from_target {
        true => gains(&pair, is_wanted),
        false => needs(&pair, is_wanted),
    };
    Some((span, blocks))
}

/// The parameter or the instruction at `offset`, unless the cursor is on the use of another value.
fn holder_at(item: &Item, offset: u32) -> Option<(ValueId, Span)> {
    let (function, signature) = (item.function()?, item.global()?.signature()?);
    let parameters = function.parameters().zip(signature.parameters.iter().map(|it| it.span));
    let instructions = function.instructions().map(|value| (value, function[value].span));
    let (holder, span) = parameters.chain(instructions).find(|it| it.1.contains(offset))?;
    let mut uses = function.operands(holder).iter().zip(function.operand_places(holder));
    let is_on_use = uses
        .any(|(&value, place)| place.span.contains(offset) && function.constant(value).is_none());
    (!is_on_use).then_some((holder, span))
}

fn whole(pair: &Pair<'_>) -> Vec<Block> {
    let (source, target) = (name(pair.source), name(pair.target));
    let (verdict, why) = match pair.check() {
        Refinement::Proved(None) => {
            let verdict = Block::Paragraph(prose!("`{}` refines `{}`.", target, source));
            return [vec![verdict], needs(pair, |_| true), gains(pair, |_| true)].concat();
        }
        Refinement::Proved(Some(remark)) => ("refines", with_code(remark)),
        Refinement::Refuted(found) => ("does not refine", failure(&found)),
        Refinement::Unknown(reason) => ("is not known to refine", with_code(&reason)),
    };
    let sentence = prose!("`{}` {} `{}`: ", target, verdict, source).then(why).then(prose!("."));
    vec![Block::Paragraph(sentence)]
}

/// A promise is needed only if the pair is refuted without it.
fn needs(pair: &Pair<'_>, is_wanted: impl Fn(ValueId) -> bool) -> Vec<Block> {
    let Some(function) = pair.source.item.function() else { return Vec::new() };
    let mut promises = variants::promises(pair.source);
    promises.retain(|promise| is_wanted(promise.holder));
    let (mut needed, mut spare, mut open) = (Vec::new(), Vec::new(), Vec::new());
    for (index, promise) in promises.iter().enumerate() {
        let what = promise.describe(function);
        match VARIANTS.admits(index + 1).then(|| pair.without(promise)).flatten() {
            Some((Refinement::Refuted(found), is_on_both)) => {
                let sides = if is_on_both { " on both sides" } else { "" };
                let without = prose!(": without it{}, ", sides).then(failure(&found));
                needed.push(Block::Paragraph(sentence(prose!("The proof needs "), what, without)));
            }
            Some((Refinement::Proved(_), _)) => spare.push(what),
            _ => open.push(what),
        }
    }
    let listed = |lead, all: Vec<Prose>, separator| {
        let list = (!all.is_empty()).then(|| Prose::join(all, separator))?;
        Some(Block::Paragraph(sentence(lead, list, Prose::default())))
    };
    needed.extend(listed(prose!("The proof also holds without "), spare, ", or without "));
    needed.extend(listed(prose!("It is not known whether the proof needs "), open, ", or "));
    needed
}

fn gains(pair: &Pair<'_>, is_wanted: impl Fn(ValueId) -> bool) -> Vec<Block> {
    let gains = pair.gains(is_wanted);
    let Some(function) = pair.target.item.function().filter(|_| !gains.is_empty()) else {
        return Vec::new();
    };
    let on_one = |gains: &[(ValueId, _)]| {
        let words = flags::text::spelled(gains.iter().map(|gain| gain.1));
        prose!("`{}` on `{}`", words, function.name(gains[0].0))
    };
    let list = Prose::join(gains.chunk_by(|a, b| a.0 == b.0).map(on_one), " and ");
    let still = prose!(", and still refine `{}`", name(pair.source));
    vec![Block::Paragraph(sentence(prose!("The target could gain "), list, still))]
}

fn sentence(lead: Prose, subject: Prose, rest: Prose) -> Prose {
    lead.then(subject).then(rest).then(prose!("."))
}
