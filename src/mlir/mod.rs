//! MLIR: its reader, facts and findings.
//!
//! `split` and `syntax` read any dialect, and `dialect` the operations whose meaning is known.
//! `verify` finds what is wrong beyond one operation, and `typing` what fits at a cursor.
//! `facts` provides the premises that loops, guards and definitions give, and `indexing` each
//! integer as a formula in thread ids, iterations and lanes. `findings` proposes a
//! `rewrite`, `write` puts it into words, `check` proves those words, and `round` applies the fixes.

mod blocks;
mod body;
mod chain;
mod check;
mod decide;
mod dialect;
mod facts;
mod findings;
mod graph;
mod hover;
mod indexing;
mod item;
mod location;
mod names;
mod paths;
mod rewrite;
mod round;
mod site;
mod sizes;
mod split;
mod symbols;
mod syntax;
mod typing;
mod verify;
mod view;
mod write;

use std::sync::Arc;

use crate::language::{Analysis, Conventions, Language, Module, Summary};
use crate::report::{
    Callee, Fact, Fitting, Graph, Hover, Names, Outline, Provenance, SourcePlace, Symbol, Token,
};
use crate::text::{Edit, Span};
use check::{Fix, Reach};
pub use dialect::{check_own_name, known_name};
use item::Item;
use split::State;

pub struct Mlir;

type Context<'a> = crate::language::Context<'a, Mlir>;

impl Language for Mlir {
    type State = State;
    type Item = Item;
    type Fix = Fix;

    fn split(rest: &str, state: State) -> (usize, State) {
        let (length, nesting) = split::next_item(rest, state);
        (length, state.after(&rest[..length], nesting))
    }

    fn is_in_log(state: State) -> bool {
        state.is_log
    }

    fn read(text: Arc<str>, state: State, conventions: &Conventions) -> (Item, Summary) {
        Item::read(text, state, &conventions.operations)
    }

    fn analyse(item: &Item, context: &Context<'_>) -> Analysis<Fix> {
        findings::analyse(&item.body, context)
    }

    fn hover(item: &Item, context: &Context<'_>, offset: u32) -> Option<Hover> {
        hover::hover(&item.body, context, offset)
    }

    fn facts(item: &Item, context: &Context<'_>) -> Vec<Fact> {
        [findings::facts, findings::indexing_facts].map(|list| list(&item.body, context)).concat()
    }

    fn edits(module: &dyn Module<Self>, fixes: &[(usize, &Fix)]) -> Vec<Edit> {
        round::edits(module, fixes)
    }

    fn needs_whole_chunk(fix: &Fix) -> bool {
        fix.reach() == Reach::Chunk
    }

    fn fitting(item: &Item, context: &Context<'_>, offset: u32) -> Fitting {
        typing::fitting(&item.body, context, offset)
    }

    fn callee(item: &Item, context: &Context<'_>, offset: u32) -> Option<Callee> {
        typing::callee(&item.body.tree, context, offset)
    }

    fn graphs(item: &Item, context: &Context<'_>, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Graph> {
        graph::graphs(&item.body, context, is_wanted)
    }

    fn provenance(item: &Item, context: &Context<'_>, offset: u32) -> Provenance {
        location::provenance(&item.body.tree, context, offset)
    }

    fn source_place(item: &Item, context: &Context<'_>, offset: u32) -> Option<SourcePlace> {
        let tree = &item.body.tree;
        location::at(tree, context, tree.token_at(offset)?)?.1.into_iter().flatten().next()
    }

    fn names(item: &Item) -> Names {
        names::names(&item.body)
    }

    fn new_name(symbol: &Symbol, typed: &str) -> Result<Arc<str>, String> {
        names::new_name(symbol, typed)
    }

    fn rename(item: &Item, _: &Symbol, spans: &[Span], new_name: &str) -> Vec<Edit> {
        names::rename(&item.body.tree, spans, new_name)
    }

    fn outline(item: &Item) -> Vec<Outline> {
        names::outline(&item.body.tree)
    }

    fn folds(item: &Item) -> Vec<Span> {
        names::folds(&item.body.tree)
    }

    fn tokens(item: &Item) -> Vec<Token> {
        names::tokens(&item.body)
    }
}
