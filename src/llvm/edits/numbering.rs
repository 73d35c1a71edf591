//! Closes the gaps that open when numbered values or blocks go, or get a name.

use rustc_hash::FxHashMap;

use crate::language::Module;
use crate::llvm::Llvm;
use crate::llvm::ir::{Entity, Function, Item, Local, name};
use crate::llvm::read::{Kind, Lexer};
use crate::text::{Edit, Span};

/// Every LLVM from this release on reads numbered values with gaps between them.
pub const READS_GAPS: u32 = 19;

/// The new names, without `%`, of the locals of one function whose names change.
#[derive(Default)]
pub struct Renamed(FxHashMap<Local, String>);

impl Renamed {
    /// Gaps that the text has already stay where a number is written.
    pub fn without(function: &Function, is_gone: impl Fn(Local) -> bool) -> Self {
        Self::after_removal(function, is_gone, true)
    }

    /// Only the numbers that are not written move.
    pub fn leaving_gaps(function: &Function, is_gone: impl Fn(Local) -> bool) -> Self {
        Self::after_removal(function, is_gone, false)
    }

    fn after_removal(
        function: &Function,
        is_gone: impl Fn(Local) -> bool,
        closes_gaps: bool,
    ) -> Self {
        let (mut names, mut next, mut shift) = (FxHashMap::default(), 0, 0);
        for local in function.locals() {
            let name = function.local_name(local);
            let Some(old) = name.number else { continue };
            if is_gone(local) {
                shift += u32::from(closes_gaps);
                continue;
            }
            let new = if name.span.is_empty() { next } else { old.saturating_sub(shift) };
            next = new.saturating_add(1);
            shift = if closes_gaps { old.saturating_sub(new) } else { 0 };
            if new != old {
                names.insert(local, new.to_string());
            }
        }
        Self(names)
    }

    /// Every number follows from the order of the text, whatever is written.
    pub fn in_order(function: &Function) -> Self {
        let numbered =
            function.locals().filter_map(|it| Some((it, function.local_name(it).number?)));
        let moved = numbered.zip(0..).filter(|((_, old), new)| old != new);
        Self(moved.map(|((local, _), new)| (local, new.to_string())).collect())
    }

    /// The edits of every definition and use, and of the comments that list predecessors.
    pub fn edits(&self, function: &Function) -> Vec<Edit> {
        let definitions = function.locals().map(|local| (function.local_name(local).span, local));
        let places = function.uses().chain(definitions);
        let edits = places.filter_map(|(span, local)| self.edit(function, span, local));
        edits.chain(self.comment_edits(function)).collect()
    }

    /// The edits that keep the comments that list predecessors true.
    pub fn comment_edits(&self, function: &Function) -> Vec<Edit> {
        if !self.0.keys().any(|local| matches!(local, Local::Block(_))) {
            return Vec::new();
        }
        let listed = listed_predecessors(function).into_iter();
        listed.filter_map(|(span, local)| self.edit(function, span, local)).collect()
    }

    pub fn insert(&mut self, local: Local, name: &str) {
        self.0.insert(local, name.into());
    }

    pub fn get(&self, local: Local) -> Option<&str> {
        self.0.get(&local).map(String::as_str)
    }

    /// The edit of one place where `local` is written, as a label or with `%`.
    pub fn edit(&self, function: &Function, span: Span, local: Local) -> Option<Edit> {
        let name = self.get(local).filter(|_| !span.is_empty())?;
        let sigil = if function.text[span].starts_with('%') { "%" } else { "" };
        Some(Edit::replace(span, [sigil, name].concat()))
    }
}

/// The release of the oldest Clang that the chunk of item `index` names as its maker.
pub fn clang_release(module: &dyn Module<Llvm>, index: usize) -> Option<u32> {
    let items = module.chunk(index).map(|index| module.item(index).item);
    let nodes = items.filter(|it| matches!(it.item.entity, Entity::Metadata(_)));
    let release = |text: &str| {
        let (_, version) = text.split_once("clang version ")?;
        version.split('.').next()?.parse::<u32>().ok()
    };
    nodes.filter_map(|it| release(&it.item.text[it.item.span])).min()
}

/// The blocks that the comments of the form `; preds = %a, %b` name.
fn listed_predecessors(function: &Function) -> Vec<(Span, Local)> {
    let text = &*function.text;
    let named = |block| (name::canonical(&function.block_name(block)).into_owned(), block);
    let blocks: FxHashMap<_, _> = function.blocks().map(named).collect();
    let tokens = Lexer::new(text, function.header.end as usize).all();
    let lists =
        tokens.filter(|it| it.kind == Kind::Comment && text[it.span].starts_with("; preds ="));
    let names = lists.flat_map(|list| {
        let tokens =
            Lexer::new(&text[..list.span.end as usize], list.span.start as usize + 1).all();
        tokens.filter(|token| token.kind == Kind::Local)
    });
    names
        .filter_map(|it| {
            Some((it.span, Local::Block(*blocks.get(&*name::canonical(&text[it.span]))?)))
        })
        .collect()
}

/// By the old names of a function and of its block, the block's new name.
#[derive(Default)]
pub struct MovedBlocks(FxHashMap<(String, String), String>);

impl MovedBlocks {
    pub fn add(&mut self, item: &Item, renamed: &Renamed) {
        let Some(function) = item.function() else { return };
        for block in function.blocks() {
            if let Some(new) = renamed.get(Local::Block(block)) {
                let key = key(&item.text[item.name], &function.block_name(block));
                self.0.insert(key, format!("%{new}"));
            }
        }
    }

    /// The edits of the item's `blockaddress` constants.
    pub fn edits(&self, item: &Item) -> impl Iterator<Item = Edit> {
        item.block_addresses.iter().filter_map(|address| {
            let new = self.0.get(&key(&item.text[address.function], &item.text[address.block]))?;
            Some(Edit::replace(address.block, new))
        })
    }
}

fn key(function: &str, block: &str) -> (String, String) {
    (name::canonical(function).into(), name::canonical(block).into())
}
