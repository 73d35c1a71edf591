//! LLVM IR: its reader, facts and findings.

use std::sync::Arc;

use crate::language::{Analysis, Context, Language, Module, Summary};
use crate::report::{Fact, Hover, Names, Outline, Symbol, Token};
use crate::text::{Edit, Span};

pub struct Llvm;

impl Language for Llvm {
    type State = ();
    type Item = ();
    type Fix = ();

    fn split(rest: &str, _: ()) -> (usize, ()) {
        (rest.len(), ())
    }
    fn read(_: Arc<str>, _: ()) -> ((), Summary) {
        ((), Summary::default())
    }
    fn analyse(_: &(), _: &Context<'_, Self>) -> Analysis<()> {
        Analysis::default()
    }
    fn hover(_: &(), _: &Context<'_, Self>, _: u32) -> Option<Hover> {
        None
    }
    fn facts(_: &(), _: &Context<'_, Self>) -> Vec<Fact> {
        Vec::new()
    }
    fn edits(_: &dyn Module<Self>, _: &[(usize, &())]) -> Vec<Edit> {
        Vec::new()
    }
    fn names(_: &()) -> Names {
        Names::default()
    }
    fn new_name(_: &Symbol, typed: &str) -> Result<Arc<str>, String> {
        Ok(typed.into())
    }
    fn rename(_: &(), _: &Symbol, _: &[Span], _: &str) -> Vec<Edit> {
        Vec::new()
    }
    fn outline(_: &()) -> Vec<Outline> {
        Vec::new()
    }
    fn folds(_: &()) -> Vec<Span> {
        Vec::new()
    }
    fn tokens(_: &()) -> Vec<Token> {
        Vec::new()
    }
}
