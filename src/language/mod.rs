//! The contract between a language and the documents that hold it.
//!
//! A document is a list of items. Each is read from its own text alone, and analysed with a
//! [`Context`] through which it sees the others. Every span is relative to its item, unless it
//! is said not to be, so an item's results outlive edits around it.

mod context;
mod conventions;
#[cfg(test)]
pub mod one_item;
mod summary;

use std::fmt::Debug;
use std::sync::Arc;

pub use context::{Context, Module, Placed, Resolved};
pub use conventions::{Conventions, IndexBits, OwnMeaning, OwnOperations};
pub use summary::{Definition, ENTANGLED, Nesting, Summary};

use crate::report::{
    Callee, Fact, Finding, Fitting, Graph, Hint, Hover, Names, Outline, Provenance, SourcePlace,
    Symbol, Token,
};
use crate::text::{Edit, Span};

pub trait Language: Sized + 'static {
    /// All that splitting must remember between items, such as the depth of wrapping modules.
    type State: Copy + Debug + Default + Eq + Send + Sync;
    /// An item as read.
    type Item: Send + Sync;
    /// A rewrite that the language's checker has proved. Nothing else can make one.
    type Fix: Send + Sync;

    /// The length (at least 1) of the item that begins `rest`, and the state after it.
    ///
    /// Items tile the text: blank lines and comments belong to one. An edit is split again from the
    /// item before the one that it touches, so the answer may depend on the text up to the end of
    /// the next item, and no further.
    fn split(rest: &str, state: Self::State) -> (usize, Self::State);

    /// Whether an item with this state comes after the first banner of a log.
    fn is_in_log(_state: Self::State) -> bool {
        false
    }

    /// Never fails: what is wrong goes into the summary's errors.
    fn read(text: Arc<str>, state: Self::State, conventions: &Conventions)
    -> (Self::Item, Summary);

    /// Findings and hints beyond the summary's errors. Cached until the item, or the interface of
    /// something that it looked up, changes.
    fn analyse(item: &Self::Item, context: &Context<'_, Self>) -> Analysis<Self::Fix>;

    /// The hints in `span` that belong to no finding. Only an editor that shows them pays for them.
    fn dear_hints(_: &Self::Item, _: &Context<'_, Self>, _: Span) -> Vec<Hint> {
        Vec::new()
    }

    /// Computes only what the place needs: it must not wait for `analyse` of a huge item.
    fn hover(item: &Self::Item, context: &Context<'_, Self>, offset: u32) -> Option<Hover>;

    fn facts(item: &Self::Item, context: &Context<'_, Self>) -> Vec<Fact>;

    /// The edits, at document offsets and without overlap, that apply as many of `fixes` as go
    /// together, and at least one if any can be applied. The rest are found again in the next round.
    /// `fixes` is in the order of the text, each with the index of its item in `module`.
    fn edits(module: &dyn Module<Self>, fixes: &[(usize, &Self::Fix)]) -> Vec<Edit>;

    /// Whether the fix must edit every use of a name, so that a syntax error anywhere in its chunk
    /// withholds it.
    fn needs_whole_chunk(_fix: &Self::Fix) -> bool {
        false
    }

    /// The edits of `Repair::Renumber` for item `index`, at document offsets.
    fn renumber(_module: &dyn Module<Self>, _index: usize) -> Vec<Edit> {
        Vec::new()
    }

    /// What may be typed from `offset` on. By default, any name in scope.
    fn fitting(_item: &Self::Item, _context: &Context<'_, Self>, _offset: u32) -> Fitting {
        Fitting::default()
    }

    /// The function in whose arguments `offset` is.
    fn callee(_item: &Self::Item, _context: &Context<'_, Self>, _offset: u32) -> Option<Callee> {
        None
    }

    /// The control-flow graphs of the functions whose names are wanted, without their loops.
    fn graphs(
        _item: &Self::Item,
        _context: &Context<'_, Self>,
        _is_wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<Graph> {
        Vec::new()
    }

    /// The function that holds `offset`, and the place in the source of the code there.
    fn provenance(_item: &Self::Item, _context: &Context<'_, Self>, _offset: u32) -> Provenance {
        Provenance::default()
    }

    /// The place in the source that the token at `offset` stands for, such as `!dbg` does.
    fn source_place(
        _item: &Self::Item,
        _context: &Context<'_, Self>,
        _offset: u32,
    ) -> Option<SourcePlace> {
        None
    }

    fn names(item: &Self::Item) -> Names;

    /// The `Symbol::name` that `symbol` gets when the user types `typed`, with or without sigil and
    /// quotes; or why it cannot.
    fn new_name(symbol: &Symbol, typed: &str) -> Result<Arc<str>, String>;

    /// The edits that give `symbol` the name `new_name` at these spans of one item.
    fn rename(item: &Self::Item, symbol: &Symbol, spans: &[Span], new_name: &str) -> Vec<Edit>;

    /// Further edits that renaming needs in any item, at document offsets. `index` is the item
    /// that defines `symbol`.
    fn rename_elsewhere(
        _module: &dyn Module<Self>,
        _index: usize,
        _symbol: &Symbol,
        _new_name: &str,
    ) -> Vec<Edit> {
        Vec::new()
    }

    fn outline(item: &Self::Item) -> Vec<Outline>;

    /// The spans that an editor can fold.
    fn folds(item: &Self::Item) -> Vec<Span>;

    /// In order, comments included. The kind of a name may be a guess from its sigil.
    fn tokens(item: &Self::Item) -> Vec<Token>;

    /// Those that meet `span`. A language with huge items finds them without making the others.
    fn tokens_meeting(item: &Self::Item, span: Span) -> Vec<Token> {
        Self::tokens(item).into_iter().filter(|token| token.span.meets(span)).collect()
    }

    /// At least the names of the module's scope, and those whose kind `tokens` only guesses.
    fn outer_names(item: &Self::Item) -> Names {
        Self::names(item)
    }
}

/// What `Language::analyse` finds in one item.
pub struct Analysis<Fix> {
    pub entries: Vec<Entry<Fix>>,
    pub hints: Vec<Hint>,
}

pub struct Entry<Fix> {
    pub finding: Finding,
    /// The action's title, and the fix.
    pub fix: Option<(String, Fix)>,
    /// `fix` applies it, but it is too slight for a diagnostic.
    pub is_quiet: bool,
}

impl<Fix> Analysis<Fix> {
    pub fn report(&mut self, finding: Finding) {
        self.push(finding, None, false);
    }

    pub fn offer(&mut self, finding: Finding, title: impl Into<String>, fix: Fix) {
        self.push(finding, Some((title.into(), fix)), false);
    }

    pub fn offer_quietly(&mut self, finding: Finding, title: impl Into<String>, fix: Fix) {
        self.push(finding, Some((title.into(), fix)), true);
    }

    fn push(&mut self, finding: Finding, fix: Option<(String, Fix)>, is_quiet: bool) {
        self.entries.push(Entry { finding, fix, is_quiet });
    }
}

impl<Fix> Default for Analysis<Fix> {
    fn default() -> Self {
        Self { entries: Vec::new(), hints: Vec::new() }
    }
}
