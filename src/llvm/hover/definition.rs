//! What a value or a module-level name is defined as.

use super::{records, source};
use crate::llvm::constant;
use crate::llvm::ir::{self, Entity, Function, Item, Opcode, Type, ValueId, ValueKind, name};
use crate::llvm::view::{ModuleView, View};
use crate::report::{Block, Prose, Reason, prose};
use crate::text::{Span, demangled};

/// A definition is shown up to this many bytes.
const LONGEST_EXCERPT: usize = 400;
const LONGEST_USER: usize = 100;
const MOST_LISTED: usize = 4;

fn excerpt(text: &str) -> String {
    ir::excerpt(text, LONGEST_EXCERPT)
}

/// `is_brief` where the definition is under the cursor, and more has been said already.
pub fn of_value(item: &Item, function: &Function, value: ValueId, is_brief: bool) -> Option<Block> {
    let (name, ty) = (function.name(value), function.ty(value));
    let line = match function.kind(value) {
        _ if name.is_empty() => return None,
        ValueKind::Instruction(it) if is_brief && it.opcode == Opcode::ICmp => return None,
        ValueKind::Instruction(it) if is_brief && *ty != Type::Unknown => {
            let is_written = !matches!(it.opcode, Opcode::ExtractValue | Opcode::ExtractElement)
                && item.text[it.body].contains(&format!(" {ty}"));
            return (!is_written)
                .then(|| Block::Paragraph(prose!("`{}` has type `{}`.", name, ty)));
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
            let symbol = &item.text[item.name];
            let owner = demangled(symbol).unwrap_or_else(|| symbol.to_owned());
            format!("{written}{name}  ; parameter {} of {owner}", position + 1)
        }
        ValueKind::Constant => return None,
    };
    Some(Block::Code(line))
}

/// What the debug information says of a value.
pub fn in_source(function: &Function, value: ValueId, module: &ModuleView<'_>) -> Option<Block> {
    let place = function.instruction(value).and_then(|it| source::sentence(function, it, module));
    let sentences = records::variables(function, value, module).into_iter().chain(place);
    Some(Prose::join(sentences, " ")).filter(|it| !it.pieces().is_empty()).map(Block::Paragraph)
}

/// Where a result goes, for a definition of which there is nothing else to say.
pub fn users(view: &View<'_>, value: ValueId) -> Vec<Block> {
    let function = view.function;
    let mut users = view.users(value).to_vec();
    users.dedup();
    let reason = |&user: &ValueId| {
        let span = Span::new(function[user].span.start, function[user].body.end);
        Reason::at(span, prose!("used by `{}`", ir::excerpt(&function.text[span], LONGEST_USER)))
    };
    let listed = Block::Reasons(users.iter().take(MOST_LISTED).map(reason).collect());
    match users.len() {
        0 => vec![Block::Paragraph(prose!("No instruction uses it."))],
        1..=MOST_LISTED => vec![listed],
        count => vec![listed, Block::Paragraph(prose!("In all, {} instructions use it.", count))],
    }
}

/// Of the name at `span` in `user`. Where that is a definition, it stands for itself, and its line is
/// not shown again after its meaning (`is_decoded`).
pub fn of_module_name(
    module: &ModuleView<'_>,
    user: &Item,
    span: Span,
    is_decoded: bool,
) -> Vec<Block> {
    let name = name::canonical(&user.text[span]);
    let definitions: Vec<&Item> = match span == user.name {
        true => vec![user],
        false => module.context.definitions(&name).map(|unit| &unit.item).collect(),
    };
    let Some(item) = definitions.first() else { return Vec::new() };
    let bytes = |count: u64| constant::bytes(count.into());
    let note = match (&item.entity, definitions.len()) {
        (Entity::AttributeGroup(_), count @ 2..) => {
            Some(prose!("The {} definitions of `{}` add up.", count, name))
        }
        (_, count @ 2..) => {
            Some(prose!("`{}` has {} definitions, so nothing follows from it.", name, count))
        }
        (Entity::Type(Some(ty)), _) => module
            .size(ty)
            .map(|size| prose!("Takes {}, aligned to {}.", bytes(size.allocated), size.align)),
        (Entity::Global(global, _), _) => {
            module.global_size(global).map(|size| prose!("Its type takes {}.", bytes(size)))
        }
        _ => None,
    };
    let code = |item: &&Item| {
        let span = item.function().map_or(item.span, |function| function.header);
        Block::Code(excerpt(&item.text[span]))
    };
    let is_repeated = span == user.name && is_decoded;
    let shown = definitions.iter().take(if is_repeated { 0 } else { MOST_LISTED });
    shown.map(code).chain(note.map(Block::Paragraph)).collect()
}
