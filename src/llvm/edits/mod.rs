//! Turns fixes into edits that change only the bytes concerned.
//!
//! # Model
//!
//! A proved rewrite says what to write, down to its flags. `plan` works out what becomes of each
//! instruction, and `writer` prints that. Neither makes a choice that changes what is computed.
//!
//! # Why it is sound
//!
//! All fixes of a round go together: each rewrite refines a value of the original function, and
//! refinements compose. A substitute dominates what it stands for, so it is available at every use.
//! An instruction is removed only if a fix left it unused and it has no effect, which can only take
//! undefined behaviour away. Metadata that spoke of a replaced operation is dropped. Numbered values,
//! `; preds =` comments, `blockaddress` constants and `uselistorder` directives are brought up to
//! date, and each new intrinsic is declared.

pub mod layout;
pub mod numbering;
mod plan;
mod writer;

use std::cell::OnceCell;
use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::Llvm;
use super::checker::Proved;
use super::fix::Fix;
use super::ir::{Constant, ConstantKind, FRAGMENT, Function, Item, Local};
use super::rewrite::Rewrite;
use super::view::View;
use crate::language::{ENTANGLED, Module};
use crate::llvm::ir::name::is_name_byte;
use crate::text::{Edit, keep_tokens_apart};
use layout::Layout;
use numbering::Renamed;
use plan::Plan;
use writer::Writer;

/// What the edits of single items mean for the rest of the module.
#[derive(Default)]
struct Effects {
    /// Whether a constant such as `no_cfi @f` or a `blockaddress` is touched. Its parts are not kept,
    /// so any `uselistorder` may be stale.
    has_hidden_use: bool,
    /// The constants that gain or lose a use, and their parts.
    constants: FxHashSet<Constant>,
    /// The names of the intrinsics that are called anew.
    intrinsics: FxHashSet<String>,
    blocks: numbering::MovedBlocks,
    /// Of the Clang that made the module.
    release: OnceCell<Option<u32>>,
}

pub fn edits(module: &dyn Module<Llvm>, fixes: &[(usize, &Fix)]) -> Vec<Edit> {
    let extents = fixes.chunk_by(|a, b| module.extent(a.0) == module.extent(b.0));
    extents.flat_map(|fixes| extent_edits(module, fixes)).collect()
}

impl Proved<Rewrite> {
    /// The new instructions as its fix writes them, one a line; or the target's name and its new
    /// value. Takes a pass over the function, so it is for hovers.
    pub fn preview(&self, view: &View<'_>) -> String {
        let (function, renamed) = (view.function, Renamed::default());
        let (plan, layout) = (Plan::new(function, &[&**self]), Layout::new(&function.text, ""));
        let mut writer = Writer::new(function, &plan, &renamed, layout);
        let (mut lines, last) = writer.instructions(self);
        lines.push(format!("{} = {last}", function.name(self.target)));
        lines.join("\n")
    }
}

fn extent_edits(module: &dyn Module<Llvm>, fixes: &[(usize, &Fix)]) -> Vec<Edit> {
    if module.extent(fixes[0].0).any(|index| module.item(index).item.item.hides_dependents) {
        return Vec::new();
    }
    let (mut edits, mut effects) = (Vec::new(), Effects::default());
    for of_item in fixes.chunk_by(|a, b| a.0 == b.0) {
        crate::prove::checkpoint();
        let (index, mut rewrites) = (of_item[0].0, Vec::new());
        let placed = module.item(index);
        for (_, fix) in of_item {
            match fix {
                Fix::Rewrite(rewrite) => rewrites.push(&**rewrite),
                Fix::Constant(fold) => {
                    effects.touch(&fold.from);
                    effects.touch(&fold.to);
                    let layout = Layout::new(&placed.item.item.text, module.text());
                    edits
                        .push(layout.replace(fold.span, fold.to.to_string()).shifted(placed.start));
                }
            }
        }
        if !rewrites.is_empty() {
            let own = function_edits(module, index, &rewrites, &mut effects);
            edits.extend(own.into_iter().map(|edit| edit.shifted(placed.start)));
        }
    }
    for placed in module.extent(fixes[0].0).map(|index| module.item(index)) {
        let item = &placed.item.item;
        let stale = effects.stale_directives(item, module.text());
        edits
            .extend(stale.chain(effects.blocks.edits(item)).map(|edit| edit.shifted(placed.start)));
    }
    keep_tokens_apart(module.text(), without_enclosed(edits), is_name_byte)
}

fn function_edits(
    module: &dyn Module<Llvm>,
    index: usize,
    rewrites: &[&Rewrite],
    effects: &mut Effects,
) -> Vec<Edit> {
    let item = &module.item(index).item.item;
    let Some(function) = item.function() else { return Vec::new() };
    let layout = Layout::new(&item.text, module.text());
    let release = || *effects.release.get_or_init(|| numbering::clang_release(module, index));
    let (plan, renamed) = sparing_comments(function, rewrites, release);
    let mut writer = Writer::new(function, &plan, &renamed, layout);
    let mut edits = writer.edits();
    edits.extend(renamed.comment_edits(function));
    edits.extend(plan.stale_directives(item).map(|span| layout.delete(span)));

    plan.changed_constants().for_each(|constant| effects.touch(constant));
    effects.blocks.add(item, &renamed);
    let mut declarations = Vec::new();
    for (name, declaration) in writer.intrinsics {
        effects.touch(&Constant::global(&name));
        // A fragment of a module has no place for declarations.
        let is_missing = |name| module.resolve(index, name).is_none();
        if [&*name, FRAGMENT, ENTANGLED].into_iter().all(is_missing)
            && effects.intrinsics.insert(name)
        {
            declarations.push(declaration);
        }
    }
    edits.extend(layout.append(&declarations));
    edits
}

/// Closing the gaps in the numbers would rewrite the `; preds =` comments all through a compiler's
/// output. There the gaps stay if its LLVM reads them, and else the numbered values that are unused.
fn sparing_comments<'a>(
    function: &'a Function,
    rewrites: &[&'a Rewrite],
    release: impl FnOnce() -> Option<u32>,
) -> (Plan<'a>, Renamed) {
    let plan = Plan::new(function, rewrites);
    let closed = Renamed::without(function, |local| plan.removes(local));
    match (!closed.comment_edits(function).is_empty()).then(release).flatten() {
        None => (plan, closed),
        Some(numbering::READS_GAPS..) => {
            let renamed = Renamed::leaving_gaps(function, |local| plan.removes(local));
            (plan, renamed)
        }
        Some(_) => {
            let is_numbered = |value| function.local_name(Local::Value(value)).number.is_some();
            (Plan::keeping(function, rewrites, is_numbered), Renamed::default())
        }
    }
}

impl Effects {
    fn touch(&mut self, constant: &Constant) {
        self.has_hidden_use |=
            matches!(&constant.kind, ConstantKind::Other(text) if text.contains('@'));
        if self.constants.insert(constant.clone()) {
            constant.parts().iter().for_each(|part| self.touch(part));
        }
    }

    /// Removes each `uselistorder` of a constant whose uses may no longer be as many.
    fn stale_directives(&self, item: &Item, document: &str) -> impl Iterator<Item = Edit> {
        let is_touched = |constant: &Constant| constant.any(&|part| self.constants.contains(part));
        let stale = item
            .use_orders
            .iter()
            .filter(move |it| self.has_hidden_use || it.constant.as_ref().is_some_and(is_touched));
        stale.map(move |directive| Layout::new(&item.text, document).delete(directive.span))
    }
}

/// Drops the edits of text that a larger edit takes away.
fn without_enclosed(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty(), Reverse(edit.span.end)));
    let mut end = 0;
    edits.retain(|edit| {
        let is_free = edit.span.start >= end;
        end = end.max(edit.span.end);
        is_free
    });
    edits
}
