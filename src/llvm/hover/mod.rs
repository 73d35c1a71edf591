//! Finds what is under the cursor, and puts together what each analysis says of it.

mod cursor;
mod debug_info;
mod instruction;
mod literal;
mod metadata;
mod node;
mod reference;
mod words;

use super::facts::{self, Facts};
use super::ir::{BlockId, Entity, Function, Item, Local, Opcode, Type, ValueId, ValueKind, name};
use super::read::Kind;
use super::scev::{self, Evolution};
use super::view::{ModuleView, Subject, Unit, View};
use super::{Llvm, constant, decided, flags, icmp};
use crate::language::Context;
use crate::report::{Block, Hover, Prose, Reason, prose};
use crate::text::{Span, demangled};
use cursor::Cursor;

/// A definition is shown up to this many bytes.
const LONGEST_EXCERPT: usize = 400;

pub fn hover(unit: &Unit, context: &Context<'_, Llvm>, offset: u32) -> Option<Hover> {
    let (item, module) = (&unit.item, ModuleView::new(context));
    let cursor = Cursor::new(item, offset);
    let on_token = |blocks: &dyn Fn(&Cursor<'_>) -> Option<Vec<Block>>| {
        let cursor = cursor.as_ref()?;
        Some(Hover { span: cursor.span, blocks: blocks(cursor)? })
    };
    on_token(&|cursor| name_or_metadata(unit, &module, cursor))
        .or_else(|| on_token(&literal::hover))
        .or_else(|| constant::hover(&module, item, offset))
        .or_else(|| on_token(&|cursor| keyword(unit, context, cursor)))
        .or_else(|| value_or_block(unit, context, offset, cursor.filter(Cursor::is_opcode)))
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
        Kind::Global | Kind::Comdat => {
            blocks.extend(demangled(&cursor.text()[1..]).map(Block::Code))
        }
        _ => {}
    }
    blocks.extend(module_name(module, item, span).into_iter().flatten());
    (!blocks.is_empty()).then_some(blocks)
}

/// A flag or a predicate of a compare is followed by the compare's result or simpler form.
fn keyword(unit: &Unit, context: &Context<'_, Llvm>, cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let mut blocks = words::hover(cursor)?;
    if let Some((function, value)) = cursor.in_function()
        && function[value].opcode == Opcode::ICmp
        && let Some(view) = View::new(unit, context)
        && view.flow.is_reachable(function[value].block)
    {
        let subject = Subject::Value { value, at: value };
        let facts = Facts::around(&view, subject);
        blocks.extend(verdict(&facts, &Evolution::new(&facts), subject));
    }
    Some(blocks)
}

/// `opcode` is given if the cursor is on one.
fn value_or_block(
    unit: &Unit,
    context: &Context<'_, Llvm>,
    offset: u32,
    opcode: Option<Cursor<'_>>,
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
    let mut blocks = match (reached, meaning.unwrap_or_default()) {
        (Some(view), meaning) => analysed(view, subject, meaning),
        (None, meaning) => meaning,
    };
    blocks.extend(match subject {
        Subject::Value { value, at } => {
            value_definition(item, function, value, value == at && !blocks.is_empty())
        }
        Subject::Block(block) => Some(block_definition(function, view.as_ref(), block)),
    });
    if let (Some(view), Subject::Block(block)) = (reached, subject) {
        blocks.extend(place_in_flow(view, block));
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
fn verdict(facts: &Facts<'_>, evolution: &Evolution<'_>, subject: Subject) -> Vec<Block> {
    let blocks = decided::hover(facts, evolution, subject);
    if blocks.is_empty() { icmp::hover(facts, subject) } else { blocks }
}

fn analysed(view: &View<'_>, subject: Subject, opcode_meaning: Vec<Block>) -> Vec<Block> {
    let facts = Facts::around(view, subject);
    let evolution = Evolution::new(&facts);
    let mut blocks = verdict(&facts, &evolution, subject);
    if let Subject::Value { value, .. } = subject {
        blocks.extend(instruction::decoded(view, value));
    }
    blocks.extend(opcode_meaning);
    blocks.extend(scev::hover(&evolution, subject));
    blocks.extend(facts::hover(&facts, subject));
    blocks.extend(flags::hover(&facts, &evolution, subject));
    blocks
}

fn subject_at(function: &Function, offset: u32) -> Option<(Span, Subject)> {
    let first = ValueId(function.parameter_count);
    let is_here = |span: Span| span.contains(offset);
    if let Some(value) = function.parameters().find(|&it| is_here(function.definition_span(it))) {
        return Some((function.definition_span(value), Subject::Value { value, at: first }));
    }
    let block = function.blocks.partition_point(|it| it.span.start <= offset).checked_sub(1)?;
    let label = function.blocks[block].name.span;
    if is_here(label) {
        return Some((label, Subject::Block(BlockId(block as u32))));
    }
    if let Some(mention) = function.mentions.iter().find(|mention| is_here(mention.span)) {
        return Some(match mention.local {
            Local::Value(value) => (mention.span, Subject::Value { value, at: value.max(first) }),
            Local::Block(block) => (mention.span, Subject::Block(block)),
        });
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

fn excerpt(text: &str) -> String {
    super::ir::excerpt(text, LONGEST_EXCERPT)
}

/// `is_brief` where the definition is under the cursor, and more has been said already.
fn value_definition(
    item: &Item,
    function: &Function,
    value: ValueId,
    is_brief: bool,
) -> Option<Block> {
    let (name, ty) = (function.name(value), function.ty(value));
    let line = match function.kind(value) {
        _ if name.is_empty() => return None,
        ValueKind::Instruction(it) if is_brief && it.opcode == Opcode::ICmp => return None,
        ValueKind::Instruction(_) if is_brief && *ty != Type::Unknown => {
            return Some(Block::Paragraph(prose!("`{}` has type `{}`.", name, ty)));
        }
        ValueKind::Instruction(it) => {
            let comment =
                if *ty == Type::Unknown { String::new() } else { format!("  ; type {ty}") };
            format!("{name} = {}{comment}", excerpt(&item.text[it.body]))
        }
        ValueKind::Parameter(position) => {
            let written =
                excerpt(&item.text[item.global()?.signature()?.parameters[position].span]);
            let is_implicit = function.definition_span(value).is_empty();
            let name = if is_implicit { format!(" {name}") } else { String::new() };
            format!("{written}{name}  ; parameter {} of {}", position + 1, &item.text[item.name])
        }
        ValueKind::Constant => return None,
    };
    Some(Block::Code(line))
}

fn block_definition(function: &Function, view: Option<&View<'_>>, block: BlockId) -> Block {
    const MOST_LISTED: usize = 8;
    let mut from = view.map_or(Vec::new(), |view| view.flow.predecessors(block).to_vec());
    from.dedup();
    let mut names: Vec<_> =
        from.iter().take(MOST_LISTED).map(|&it| function.block_name(it)).collect();
    names.extend(
        (from.len() > MOST_LISTED).then(|| format!("and {} more", from.len() - MOST_LISTED)),
    );
    let comment = match block {
        BlockId::ENTRY => "  ; the entry".into(),
        _ if names.is_empty() => String::new(),
        _ => format!("  ; reached from {}", names.join(", ")),
    };
    Block::Code(format!("{}:{comment}", &function.block_name(block)[1..]))
}

/// The block's dominator, unless that is its one predecessor, and its loop.
fn place_in_flow(view: &View<'_>, block: BlockId) -> Option<Block> {
    let (flow, name) = (view.flow, |block| view.function.block_name(block));
    let is_telling = |above: &BlockId| flow.predecessors(block).iter().any(|from| from != above);
    let dominator = flow.immediate_dominator(block).filter(is_telling);
    let dominator = dominator.map(|it| prose!("Its immediate dominator is `{}`.", name(it)));
    let nest = flow.loops.innermost(block).map(|id| match &flow.loops[id] {
        it if it.header == block => prose!("It is the header of a loop at depth {}.", it.depth),
        it => prose!("It is in the loop of `{}`, at depth {}.", name(it.header), it.depth),
    });
    let sentences = Prose::join(dominator.into_iter().chain(nest), " ");
    (!sentences.pieces().is_empty()).then_some(Block::Paragraph(sentences))
}

/// Of the name at `span` in `user`. Where that is a definition, it stands for itself.
fn module_name(module: &ModuleView<'_>, user: &Item, span: Span) -> Option<Vec<Block>> {
    const MOST_LISTED: usize = 4;
    let name = name::canonical(&user.text[span]);
    let definitions: Vec<&Item> = match span == user.name {
        true => vec![user],
        false => module.context.definitions(&name).map(|unit| &unit.item).collect(),
    };
    let code = |item: &&Item| {
        let span = item.function().map_or(item.span, |function| function.header);
        Block::Code(excerpt(&item.text[span]))
    };
    let mut blocks: Vec<_> = definitions.iter().take(MOST_LISTED).map(code).collect();
    let item = definitions.first()?;
    if let count @ 2.. = definitions.len() {
        blocks.push(Block::Paragraph(match item.entity {
            Entity::AttributeGroup(_) => prose!("The {} definitions of `{}` add up.", count, name),
            _ => prose!("`{}` has {} definitions, so nothing follows from it.", name, count),
        }));
        return Some(blocks);
    }
    let bytes = |count: u64| constant::bytes(count.into());
    let size = match &item.entity {
        Entity::Type(Some(ty)) => module
            .size(ty)
            .map(|size| prose!("Takes {}, aligned to {}.", bytes(size.allocated), size.align)),
        Entity::Global(global, _) => {
            module.global_size(global).map(|size| prose!("Its type takes {}.", bytes(size)))
        }
        _ => None,
    };
    blocks.extend(size.map(Block::Paragraph));
    Some(blocks)
}
