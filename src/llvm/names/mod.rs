//! The names in an item: what they refer to, their errors, renaming, and the editor's outline.

mod errors;
mod rename;
mod structure;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use errors::analyse;
pub use rename::{new_name, rename, rename_elsewhere, renumber};
pub use structure::{folds, outline, tokens};

use super::ir::{Entity, Form, Function, Item, Local, Type, name};
use crate::report::{Names, Occurrence, Scope, Symbol, SymbolKind};
use crate::text::Span;

pub fn names(item: &Item) -> Names {
    let mut names = module_names(item);
    if let Some(function) = item.function() {
        add_locals(item, function, &mut names);
    }
    names
}

/// All but a function's values and blocks.
pub fn module_names(item: &Item) -> Names {
    let mut names = Names::default();
    let mut known = FxHashMap::<Arc<str>, u32>::default();
    let mut add = |span: Span, name: Arc<str>, kind, detail| {
        let symbol = *known.entry(name).or_insert_with_key(|name| {
            names.symbols.push(Symbol { name: name.clone(), kind, scope: Scope::Module, detail });
            names.symbols.len() as u32 - 1
        });
        names.occurrences.push(Occurrence { span, symbol, is_definition: span == item.name });
    };
    if !item.name.is_empty() {
        add(item.name, item.name_at(item.name).into(), kind_at(item, item.name), detail(item));
    }
    for &span in &item.references {
        add(span, item.name_at(span).into(), kind_at(item, span), String::new());
    }
    for site in
        item.constants.iter().filter(|it| !matches!(it.node.form, Form::Aggregate | Form::Splat))
    {
        add(
            site.span,
            site.node.canonical_text().into(),
            SymbolKind::Constant,
            site.node.ty.to_string(),
        );
    }
    names
}

fn add_locals(item: &Item, function: &Function, names: &mut Names) {
    let scope = Scope::Local(Span::new(item.span.start, item.text.len() as u32));
    let (mut values, mut blocks) =
        (vec![0; function.value_count()], vec![0; function.block_count()]);
    for local in function.locals() {
        let symbol = names.symbols.len() as u32;
        let detail = match local {
            Local::Value(value) => {
                values[value.index()] = symbol;
                Some(function.ty(value)).filter(|ty| **ty != Type::Unknown).map(Type::to_string)
            }
            Local::Block(block) => {
                blocks[block.index()] = symbol;
                None
            }
        };
        let (name, kind) = (symbol_name(function, local).into(), local_kind(function, local));
        names.symbols.push(Symbol { name, kind, scope, detail: detail.unwrap_or_default() });
        let span = function.local_name(local).span;
        names.occurrences.push(Occurrence { span, symbol, is_definition: true });
    }
    names.occurrences.extend(function.uses().map(|(span, local)| {
        let symbol = match local {
            Local::Value(value) => values[value.index()],
            Local::Block(block) => blocks[block.index()],
        };
        Occurrence { span, symbol, is_definition: false }
    }));
}

/// In its one spelling, with `%`.
fn symbol_name(function: &Function, local: Local) -> String {
    match local {
        Local::Value(value) => name::canonical(&function.name(value)).into(),
        Local::Block(block) => name::canonical(&function.block_name(block)).into(),
    }
}

fn local_kind(function: &Function, local: Local) -> SymbolKind {
    match local {
        Local::Value(value) if function.instruction(value).is_none() => SymbolKind::Parameter,
        Local::Value(_) => SymbolKind::Value,
        Local::Block(_) => SymbolKind::Block,
    }
}

/// Of a module-level name. One with `@` is taken for a function if it is called.
fn kind_at(item: &Item, span: Span) -> SymbolKind {
    match item.text[span].as_bytes().first() {
        Some(b'@') if item.text[span.end as usize..].trim_start().starts_with('(') => {
            SymbolKind::Function
        }
        Some(b'%') => SymbolKind::Type,
        Some(b'!') => SymbolKind::Metadata,
        Some(b'#') => SymbolKind::AttributeGroup,
        _ => SymbolKind::Global,
    }
}

/// The type of what the item defines.
fn detail(item: &Item) -> String {
    match &item.entity {
        Entity::Global(global, _) => match global.signature() {
            Some(signature) => signature.ty().to_string(),
            None => global.value_type.to_string(),
        },
        Entity::Type(ty) => ty.as_ref().map_or("opaque".into(), Type::to_string),
        _ => String::new(),
    }
}
