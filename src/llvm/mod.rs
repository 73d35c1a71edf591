//! LLVM IR: its reader, facts and findings.

mod constant;
mod decided;
mod edits;
mod facts;
mod flow;
mod hover;
mod icmp;
mod ir;
mod read;
mod rewrite;
mod scev;
mod view;

use std::sync::Arc;

use facts::Facts;
use rewrite::Fix;
use scev::Evolution;
use view::{Unit, View};

use crate::language::{Analysis, Context, Language, Module, Summary};
use crate::report::{Fact, Hover, Names, Outline, Symbol, Token};
use crate::text::{Edit, Span};

pub struct Llvm;

impl Language for Llvm {
    type State = ();
    type Item = Unit;
    type Fix = Fix;

    fn split(rest: &str, _: ()) -> (usize, ()) {
        (read::item_length(rest), ())
    }
    fn read(text: Arc<str>, _: ()) -> (Unit, Summary) {
        let (item, summary) = read::read(text);
        (Unit::new(item), summary)
    }
    fn analyse(unit: &Unit, context: &Context<'_, Self>) -> Analysis<Fix> {
        let mut analysis = Analysis::default();
        if let Some(view) = View::new(unit, context) {
            let facts = Facts::new(&view);
            let evolution = Evolution::new(&facts);
            let decided = decided::analyse(&facts, &evolution, &mut analysis);
            icmp::analyse(&facts, &decided, &mut analysis);
            scev::analyse(&evolution, &mut analysis);
        }
        analysis
    }
    fn hover(unit: &Unit, context: &Context<'_, Self>, offset: u32) -> Option<Hover> {
        hover::hover(unit, context, offset)
    }
    fn facts(unit: &Unit, context: &Context<'_, Self>) -> Vec<Fact> {
        let Some(view) = View::new(unit, context) else { return Vec::new() };
        let facts = Facts::new(&view);
        let evolution = Evolution::new(&facts);
        [decided::facts(&facts, &evolution), scev::facts(&evolution)].concat()
    }
    fn edits(module: &dyn Module<Self>, fixes: &[(usize, &Fix)]) -> Vec<Edit> {
        edits::edits(module, fixes)
    }
    fn names(_: &Unit) -> Names {
        Names::default()
    }
    fn new_name(_: &Symbol, typed: &str) -> Result<Arc<str>, String> {
        Ok(typed.into())
    }
    fn rename(_: &Unit, _: &Symbol, _: &[Span], _: &str) -> Vec<Edit> {
        Vec::new()
    }
    fn outline(_: &Unit) -> Vec<Outline> {
        Vec::new()
    }
    fn folds(_: &Unit) -> Vec<Span> {
        Vec::new()
    }
    fn tokens(_: &Unit) -> Vec<Token> {
        Vec::new()
    }
}
