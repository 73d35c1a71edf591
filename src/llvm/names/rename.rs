use std::sync::Arc;

use super::symbol_name;
use crate::language::Module;
use crate::llvm::Llvm;
use crate::llvm::edits::layout::Layout;
use crate::llvm::edits::numbering::{MovedBlocks, Renamed};
use crate::llvm::ir::{Function, Item, Local, name};
use crate::report::{Scope, Symbol};
use crate::text::{Edit, Span};

pub fn new_name(symbol: &Symbol, typed: &str) -> Result<Arc<str>, String> {
    let (sigil, old) = symbol.name.split_at(1);
    let typed = typed.trim();
    let bare = typed.strip_prefix(sigil).unwrap_or(typed);
    let is_number = name::number(bare).is_some();
    let spelled = match (sigil, bare.as_bytes()) {
        _ if bare == old => old.into(),
        (_, [] | [b'"', b'"']) => return Err("a name cannot be empty".into()),
        ("!" | "#", _) if name::number(old).is_some() && !is_number => {
            return Err(format!(
                "`{}` can only get another number, such as `{sigil}42`",
                symbol.name
            ));
        }
        ("!" | "#", _) if name::number(old).is_some() => name::canonical_bare(bare).into(),
        _ if is_number => {
            return Err("a number follows from the place of a definition: give a name".into());
        }
        (_, [b'"', inner @ .., b'"']) => name::spell(&name::unescape(inner)),
        (_, bytes) => name::spell(bytes),
    };
    let is_reserved =
        |bare: &str| sigil == "@" && bare.trim_start_matches('"').starts_with("llvm.");
    if spelled != old && (is_reserved(old) || is_reserved(&spelled)) {
        return Err("names that begin with `@llvm.` have their meaning from LLVM".into());
    }
    if sigil == "!" && spelled.starts_with('"') {
        return Err("the name of metadata has only letters, digits and `-$._`".into());
    }
    Ok([sigil, &spelled].concat().into())
}

pub fn rename(item: &Item, symbol: &Symbol, spans: &[Span], new_name: &str) -> Vec<Edit> {
    if let Some((function, local, renamed)) = renamed_locals(item, symbol, new_name) {
        let mut edits = renamed.edits(function);
        edits.extend(name_the_unnamed(function, local, new_name));
        return edits;
    }
    // A bare `comdat` means the global's own name, so it is spelled out when either changes.
    let is_owner = spans.contains(&item.name) && symbol.name.starts_with('@');
    let bare_comdat = item.references.iter().find(|span| span.is_empty()).filter(|_| is_owner);
    let kept = bare_comdat.map(|&span| Edit::replace(span, format!("({})", item.name_at(span))));
    let edit = |&span: &Span| match span.is_empty() {
        true => Edit::replace(span, format!("({new_name})")),
        false => Edit::replace(span, new_name),
    };
    spans.iter().map(edit).chain(kept).collect()
}

/// Block addresses, and the numbers of the globals after one that gets a name.
pub fn rename_elsewhere(
    module: &dyn Module<Llvm>,
    index: usize,
    symbol: &Symbol,
    new_name: &str,
) -> Vec<Edit> {
    let (item, mut blocks) = (&module.item(index).item.item, MovedBlocks::default());
    if let Some((.., renamed)) = renamed_locals(item, symbol, new_name) {
        blocks.add(item, &renamed);
    }
    let number = |name: &str| name.strip_prefix('@').and_then(name::number);
    let mut edits = Vec::new();
    for placed in module.extent(index).map(|index| module.item(index)) {
        let item = &placed.item.item;
        let lowered = number(&symbol.name).into_iter().flat_map(|gone| {
            item.references.iter().chain([&item.name]).filter_map(move |&span| {
                let later = number(&item.text[span]).filter(|&it| it > gone)?;
                Some(Edit::replace(span, format!("@{}", later - 1)))
            })
        });
        edits.extend(blocks.edits(item).chain(lowered).map(|edit| edit.shifted(placed.start)));
    }
    edits
}

/// Numbers the values and blocks of item `index` from 0, in the order of the text.
pub fn renumber(module: &dyn Module<Llvm>, index: usize) -> Vec<Edit> {
    let own = module.item(index);
    let Some(function) = own.item.item.function() else { return Vec::new() };
    let (renamed, mut blocks) = (Renamed::in_order(function), MovedBlocks::default());
    blocks.add(&own.item.item, &renamed);
    let mut edits: Vec<_> =
        renamed.edits(function).into_iter().map(|edit| edit.shifted(own.start)).collect();
    for placed in module.extent(index).map(|index| module.item(index)) {
        edits.extend(blocks.edits(&placed.item.item).map(|edit| edit.shifted(placed.start)));
    }
    edits
}

fn renamed_locals<'a>(
    item: &'a Item,
    symbol: &Symbol,
    new_name: &str,
) -> Option<(&'a Function, Local, Renamed)> {
    let function = item.function().filter(|_| symbol.scope != Scope::Module)?;
    let local = function.locals().find(|&local| symbol_name(function, local) == *symbol.name)?;
    let mut renamed = Renamed::without(function, |other| other == local);
    renamed.insert(local, &new_name[1..]);
    Some((function, local, renamed))
}

/// Writes the definition's name where the text leaves it out.
fn name_the_unnamed(function: &Function, local: Local, name: &str) -> Option<Edit> {
    let at = Some(function.local_name(local).span).filter(|span| span.is_empty())?.start;
    Some(match local {
        Local::Value(value) if function.instruction(value).is_none() => {
            Edit::insert(at, format!(" {name}"))
        }
        Local::Value(_) => Edit::insert(at, format!("{name} = ")),
        Local::Block(_) => Layout::new(&function.text, "").label(at, &name[1..]),
    })
}
