//! LLVM IR: its reader, facts and findings.
//!
//! From the bottom up: `ir`, `read`, `flow`, `verify`, `view` and `rewrite` describe the code. `constant`,
//! `facts`, `scev` and `witness` say what it means. `decided` and `icmp` propose rewrites, `checker`
//! proves them, and `edits` writes them. `hover` joins what all of these say of one place.

mod checker;
mod constant;
mod decided;
mod edits;
mod evidence;
pub mod extract;
mod facts;
mod fix;
pub mod flags;
mod flow;
mod graph;
mod hover;
mod icmp;
mod intrinsics;
mod ir;
mod names;
pub mod pairs;
mod read;
pub mod refine;
mod rewrite;
mod scev;
#[cfg(test)]
mod tests;
mod typing;
mod verify;
mod view;
mod witness;

use std::sync::Arc;

use crate::language::{Context, Conventions, Language, Module, Summary};
use crate::report::{
    Callee, Fact, Fitting, Graph, Hint, Hover, Names, Outline, Provenance, SourcePlace, Symbol,
    Token,
};
use crate::text::{Edit, Span};
use facts::Facts;
use fix::{Analysis, Fix};
pub use graph::mark_loops;
use scev::Evolution;
use view::{ModuleView, Unit, View};

pub struct Llvm;

impl Language for Llvm {
    type State = read::Mode;
    type Item = Unit;
    type Fix = Fix;

    fn split(rest: &str, mode: read::Mode) -> (usize, read::Mode) {
        read::split(rest, mode)
    }

    fn is_in_log(mode: read::Mode) -> bool {
        mode == read::Mode::Log
    }

    fn read(text: Arc<str>, mode: read::Mode, _: &Conventions) -> (Unit, Summary) {
        let (item, mut summary) = read::read(text, mode);
        // Each function of a pair shows the verdict, so an edit to the other's body must reach it.
        if pairs::partner(&item).is_some() {
            summary.interface = item.span;
        }
        (Unit::new(item), summary)
    }

    fn analyse(unit: &Unit, context: &Context<'_, Self>) -> Analysis {
        let mut analysis = Analysis::default();
        names::analyse(&unit.item, context, &mut analysis);
        verify::analyse(unit, context, &mut analysis);
        constant::analyse(&ModuleView::new(context), &unit.item, &mut analysis);
        if let Some(view) = View::new(unit, context) {
            let (facts, promoted) = (Facts::new(&view), view.promoted());
            let promoted = promoted.as_ref().map(Facts::new);
            let fullest = promoted.as_ref().unwrap_or(&facts);
            let evolution = Evolution::new(fullest);
            let decided = decided::analyse(fullest, &evolution, &mut analysis);
            icmp::analyse(&facts, &decided, &mut analysis);
            flags::poison::analyse(&facts, &mut analysis);
            pairs::analyse(unit, &view, &mut analysis);
        }
        analysis
    }

    fn dear_hints(unit: &Unit, context: &Context<'_, Self>, span: Span) -> Vec<Hint> {
        let Some(view) = View::new(unit, context) else { return Vec::new() };
        let view = view.promoted().unwrap_or(view);
        scev::hints(&Evolution::new(&Facts::new(&view)), span)
    }

    fn hover(unit: &Unit, context: &Context<'_, Self>, offset: u32) -> Option<Hover> {
        pairs::add_to_hover(hover::hover(unit, context, offset), unit, context, offset)
    }

    fn facts(unit: &Unit, context: &Context<'_, Self>) -> Vec<Fact> {
        let Some(view) = View::new(unit, context) else { return Vec::new() };
        let view = view.promoted().unwrap_or(view);
        let facts = Facts::new(&view);
        let evolution = Evolution::new(&facts);
        [decided::facts(&facts, &evolution), scev::facts(&evolution)].concat()
    }

    fn edits(module: &dyn Module<Self>, fixes: &[(usize, &Fix)]) -> Vec<Edit> {
        edits::edits(module, fixes)
    }

    fn renumber(module: &dyn Module<Self>, index: usize) -> Vec<Edit> {
        names::renumber(module, index)
    }

    fn fitting(unit: &Unit, _: &Context<'_, Self>, offset: u32) -> Fitting {
        typing::fitting(&unit.item, offset)
    }

    fn callee(unit: &Unit, context: &Context<'_, Self>, offset: u32) -> Option<Callee> {
        typing::callee(&unit.item, context, offset)
    }

    fn graphs(
        unit: &Unit,
        context: &Context<'_, Self>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<Graph> {
        Vec::from_iter(graph::graph(unit, context, is_wanted))
    }

    fn provenance(unit: &Unit, context: &Context<'_, Self>, offset: u32) -> Provenance {
        hover::provenance(&unit.item, &ModuleView::new(context), offset)
    }

    fn source_place(unit: &Unit, context: &Context<'_, Self>, offset: u32) -> Option<SourcePlace> {
        hover::source_place(&unit.item, &ModuleView::new(context), offset)
    }

    fn names(unit: &Unit) -> Names {
        names::names(&unit.item)
    }

    fn new_name(symbol: &Symbol, typed: &str) -> Result<Arc<str>, String> {
        names::new_name(symbol, typed)
    }

    fn rename(unit: &Unit, symbol: &Symbol, spans: &[Span], new_name: &str) -> Vec<Edit> {
        names::rename(&unit.item, symbol, spans, new_name)
    }

    fn rename_elsewhere(
        module: &dyn Module<Self>,
        index: usize,
        symbol: &Symbol,
        new_name: &str,
    ) -> Vec<Edit> {
        names::rename_elsewhere(module, index, symbol, new_name)
    }

    fn outline(unit: &Unit) -> Vec<Outline> {
        names::outline(&unit.item)
    }

    fn folds(unit: &Unit) -> Vec<Span> {
        names::folds(&unit.item)
    }

    fn tokens(unit: &Unit) -> Vec<Token> {
        names::tokens(&unit.item, Span::from(0..unit.item.text.len()))
    }

    fn tokens_meeting(unit: &Unit, span: Span) -> Vec<Token> {
        names::tokens(&unit.item, span)
    }

    fn outer_names(unit: &Unit) -> Names {
        names::module_names(&unit.item)
    }
}
