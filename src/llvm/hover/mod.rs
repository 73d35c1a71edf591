//! Finds what is under the cursor, and puts together what each analysis says of it.

mod assembly;
mod block;
mod cursor;
mod debug_info;
mod definition;
mod expression;
mod instruction;
mod layout;
mod literal;
mod memory_effects;
mod metadata;
mod node;
mod records;
mod reference;
mod source;
mod wide_floats;
mod words;

pub use source::{provenance, source_place};

use super::facts::{self, Facts};
use super::ir::{BlockId, Function, Local, Opcode, ValueId};
use super::read::Kind;
use super::scev::{self, Evolution};
use super::view::{ModuleView, Subject, Unit, View};
use super::{Llvm, constant, decided, flags, icmp};
use crate::language::Context;
use crate::report::{Block, Hover, Reason, prose};
use crate::text::{Span, demangled};
use cursor::Cursor;

pub fn hover(unit: &Unit, context: &Context<'_, Llvm>, offset: u32) -> Option<Hover> {
    let (item, module) = (&unit.item, ModuleView::new(context));
    let cursor = Cursor::new(item, offset);
    let on_token = |blocks: &dyn Fn(&Cursor<'_>) -> Option<Vec<Block>>| {
        let cursor = cursor.as_ref()?;
        Some(Hover { span: cursor.span, blocks: blocks(cursor)? })
    };
    on_token(&|cursor| name_or_metadata(unit, &module, cursor))
        .or_else(|| on_token(&|cursor| assembly::hover(&module, cursor)))
        .or_else(|| on_token(&literal::hover))
        .or_else(|| constant::hover(&module, item, offset))
        .or_else(|| on_token(&|cursor| keyword(unit, context, cursor)))
        .or_else(|| on_token(&|cursor| records::hover(&module, cursor)))
        .or_else(|| on_token(&|cursor| metadata::of_definition(&module, cursor)))
        .or_else(|| {
            value_or_block(unit, context, offset, cursor.as_ref().filter(|it| it.is_opcode()))
        })
        .or_else(|| {
            on_token(&|cursor| Some(reference::type_word(cursor.text())?.of(cursor.text())))
        })
}

fn name_or_metadata(
    unit: &Unit,
    module: &ModuleView<'_>,
    cursor: &Cursor<'_>,
) -> Option<Vec<Block>> {
    let (item, span) = (&unit.item, cursor.span);
    if span != item.name && !item.references.contains(&span) {
        return (cursor.kind == Kind::MetadataName).then(|| metadata::of_kind(module, cursor))?;
    }
    let mut blocks = Vec::new();
    match cursor.kind {
        Kind::Node => blocks.extend(metadata::of_node(module, cursor)),
        Kind::Global if let Some((stem, meaning)) = reference::intrinsic(cursor.text()) => {
            let view = cursor.instruction.and_then(|_| View::new(unit, module.context));
            blocks.extend(
                view.zip(cursor.instruction)
                    .into_iter()
                    .flat_map(|(view, call)| instruction::decoded(&view, call)),
            );
            blocks.extend(meaning.of(stem));
            return Some(blocks);
        }
        Kind::MetadataName => blocks.extend(
            reference::module_word(cursor.text()).into_iter().flat_map(|it| it.of(cursor.text())),
        ),
        Kind::Global | Kind::Comdat => {
            blocks.extend(demangled(&cursor.text()[1..]).map(Block::Code))
        }
        _ => {}
    }
    blocks.extend(definition::of_module_name(module, item, span, !blocks.is_empty()));
    (!blocks.is_empty()).then_some(blocks)
}

/// A flag, a predicate or a number in a compare is followed by the compare's result or simpler form.
fn keyword(unit: &Unit, context: &Context<'_, Llvm>, cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let mut blocks = words::hover(cursor).or_else(|| literal::integer(cursor))?;
    if let Some((function, value)) = cursor.in_function()
        && function[value].opcode == Opcode::ICmp
        && let Some(view) = View::new(unit, context)
        && view.flow.is_reachable(function[value].block)
    {
        let subject = Subject::Value { value, at: value };
        let promoted = view.promoted();
        let fuller = promoted.as_ref().map(|view| Facts::around(view, view.subject(subject)));
        let facts = Facts::around(&view, subject);
        let evolution = Evolution::new(fuller.as_ref().unwrap_or(&facts));
        blocks.extend(verdict(&facts, &evolution, subject));
    }
    Some(blocks)
}

/// `opcode` is given if the cursor is on one.
fn value_or_block(
    unit: &Unit,
    context: &Context<'_, Llvm>,
    offset: u32,
    opcode: Option<&Cursor<'_>>,
) -> Option<Hover> {
    let item = &unit.item;
    let meaning = opcode.and_then(|it| Some(reference::opcode(it.opcode()?)?.of(it.text())));
    let function = item.function()?;
    let (span, subject) =
        subject_at(function, offset).or_else(|| subject_at(function, offset.checked_sub(1)?))?;
    let view = View::new(unit, context);
    let block = match subject {
        Subject::Value { at, .. } => function.instruction(at).map(|at| at.block),
        Subject::Block(block) => Some(block),
    };
    let reached = view.as_ref().filter(|view| block.is_some_and(|it| view.flow.is_reachable(it)));
    let facts = reached.map(|view| Facts::around(view, subject));
    let (mut blocks, mut has_verdict) = (meaning.unwrap_or_default(), false);
    if let Some(facts) = &facts {
        let promoted = facts.view.promoted();
        let fuller = promoted.as_ref().map(|view| Facts::around(view, view.subject(subject)));
        let evolution = Evolution::new(fuller.as_ref().unwrap_or(facts));
        let verdict = verdict(facts, &evolution, subject);
        has_verdict = !verdict.is_empty();
        blocks = [verdict, analysed(facts, &evolution, subject, blocks)].concat();
    }
    match subject {
        Subject::Value { value, at } => {
            let (is_here, is_said) = (value == at, !blocks.is_empty());
            let definition = definition::of_value(item, function, value, is_here && is_said);
            let repeats_line = is_here && !is_said && definition.is_some();
            blocks.extend(definition);
            blocks.extend(definition::in_source(function, value, &ModuleView::new(context)));
            if let Some(view) = reached.filter(|_| repeats_line) {
                blocks.extend(definition::users(view, value));
            }
        }
        Subject::Block(block) => {
            let is_elsewhere = span != function[block].name.span;
            blocks.push(block::definition(function, view.as_ref(), block, is_elsewhere));
            // The only verdict on a block is that it never runs, so nothing holds on its entry.
            if let Some(facts) = facts.as_ref().filter(|_| !has_verdict) {
                blocks.extend(block::surroundings(facts, block, &blocks));
            }
        }
    }
    if blocks.is_empty() {
        return None;
    }
    if let Some((place, cause)) = unit.flaw() {
        let text = prose!("This function is not analysed: it {}", cause);
        blocks.push(Block::Reasons(vec![Reason::at(place, text)]));
    } else if reached.is_none() {
        blocks.push(Block::Paragraph(prose!("No path from the entry leads here.")));
    }
    Some(Hover { span, blocks })
}

/// That the subject is decided, never runs, or has a simpler form.
///
/// `evolution` may be that of the promoted view. A simpler form names values of the text, so it
/// comes from the facts of the function as written.
fn verdict(written: &Facts<'_>, evolution: &Evolution<'_>, subject: Subject) -> Vec<Block> {
    let facts = evolution.facts;
    let mut blocks = decided::hover(facts, evolution, facts.view.subject(subject));
    if blocks.is_empty() {
        blocks = decided::why_not(facts, facts.view.subject(subject));
        blocks.extend(icmp::hover(written, subject));
    }
    blocks
}

/// All but the verdict.
fn analysed(
    written: &Facts<'_>,
    evolution: &Evolution<'_>,
    subject: Subject,
    opcode_meaning: Vec<Block>,
) -> Vec<Block> {
    let facts = evolution.facts;
    let here = facts.view.subject(subject);
    let mut blocks = Vec::new();
    if let Subject::Value { value, .. } = subject {
        blocks.extend(instruction::decoded(written.view, value));
    }
    blocks.extend(opcode_meaning);
    let in_loops = scev::hover(evolution, here);
    if let (Subject::Value { value, .. }, []) = (subject, &in_loops[..]) {
        blocks.extend(instruction::memory(written.view, value));
    }
    blocks.extend(in_loops);
    blocks.extend(facts::hover(facts, here, scev::bounds(evolution, here)));
    // The action that adds the flags sees the function as written, so the hover names no others.
    blocks.extend(match facts.view.is_promoted() {
        true => flags::hover(written, &Evolution::new(written), subject),
        false => flags::hover(written, evolution, subject),
    });
    blocks
}

fn subject_at(function: &Function, offset: u32) -> Option<(Span, Subject)> {
    let first = ValueId(function.parameter_count);
    let is_here = |span: Span| span.contains(offset);
    if let Some(value) = function.parameters().find(|&it| is_here(function.definition_span(it))) {
        return Some((function.definition_span(value), Subject::Value { value, at: first }));
    }
    // A debug record may stand before the first instruction.
    if let Some(mention) = function.mentions.iter().find(|mention| is_here(mention.span)) {
        return Some(match mention.local {
            Local::Value(value) => (mention.span, Subject::Value { value, at: value.max(first) }),
            Local::Block(block) => (mention.span, Subject::Block(block)),
        });
    }
    let block = function.blocks.partition_point(|it| it.span.start <= offset).checked_sub(1)?;
    let label = function.blocks[block].name.span;
    if is_here(label) {
        return Some((label, Subject::Block(BlockId(block as u32))));
    }
    let index =
        function.instructions.partition_point(|it| it.span.start <= offset).checked_sub(1)?;
    let user = ValueId(first.0 + index as u32);
    let (instruction, targets) = (&function[user], function.targets(user));
    let target_spans = &function.target_spans[instruction.targets.range()];
    if let Some((&span, &block)) = target_spans.iter().zip(targets).find(|it| is_here(*it.0)) {
        return (block != BlockId::UNDEFINED).then_some((span, Subject::Block(block)));
    }
    let places = function.operand_places(user);
    if let Some(position) = places.iter().position(|place| is_here(place.span))
        && let value = function.operands(user)[position]
        && function.constant(value).is_none()
    {
        let from = targets.get(position).filter(|_| instruction.opcode == Opcode::Phi);
        let end = from
            .and_then(|from| function.blocks.get(from.index())?.instructions.end.checked_sub(1));
        // An invoke's result does not exist at the invoke itself.
        let at = end.map(ValueId).filter(|&end| end != value).unwrap_or(user);
        return Some((places[position].span, Subject::Value { value, at }));
    }
    let name = function.values[user.index()].name.span;
    let span =
        [name, instruction.body, instruction.span].into_iter().find(|&span| is_here(span))?;
    Some((span, Subject::Value { value: user, at: user }))
}
