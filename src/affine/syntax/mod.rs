//! Affine text as it was written, with a span for every part.

mod expression;
mod forms;
mod scanner;
#[cfg(test)]
mod tests;

pub use forms::parse;
use smallvec::SmallVec;

use super::{Constraint, Expr, Extremum, Map, Var};
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `(d0)[s0] -> (d0 + s0)`, with or without `affine_map<>` around it.
    Map,
    /// `(d0)[s0] : (d0 >= s0)`, with or without `affine_set<>` around it.
    Set,
    /// `%i + 1, symbol(%n)`, without the brackets around the list.
    Subscripts,
    /// One expression over undeclared names, of which `d0`, `d1` and so on are dimensions.
    Bare,
    /// The string literals inside `#xla.indexing_map<>`, with their quotes.
    Xla,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub expr: Expr,
    /// Without the brackets around it.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Parsed {
    pub notation: Notation,
    /// All that was read.
    pub span: Span,
    /// The name of each dimension where it is declared, or else first used.
    pub dims: SmallVec<[Span; 4]>,
    pub symbols: SmallVec<[Span; 2]>,
    /// Each span takes in the brackets around its result.
    pub results: Vec<Part>,
    /// Of a set, or of XLA's domain, where each range gives two with one span.
    pub constraints: Vec<(Constraint, Span)>,
    /// Every subexpression, operands first. A name's part is its use.
    pub parts: Vec<Part>,
    /// XLA's `min(a, b)` and `max(a, b)`. Each is an extra symbol, whose name is the call's text.
    pub(super) calls: Vec<(Var, Extremum, [Expr; 2])>,
    divides_by_slash: bool,
}

impl Parsed {
    pub fn map(&self) -> Map {
        let results = self.results.iter().map(|part| part.expr.clone()).collect();
        Map { dims: self.dims.len() as u32, symbols: self.symbols.len() as u32, results }
    }

    pub fn declaration(&self, var: Var) -> Span {
        match var {
            Var::Dim(position) => self.dims[position as usize],
            Var::Symbol(position) => self.symbols[position as usize],
        }
    }

    /// How `var` is written in an expression. `text` is what was parsed.
    pub fn name(&self, text: &str, var: Var) -> String {
        let name = &text[self.declaration(var)];
        match (self.notation, var) {
            (Notation::Subscripts, Var::Symbol(_)) => format!("symbol({name})"),
            _ => name.to_owned(),
        }
    }

    /// In the names and the syntax of the text.
    pub fn show(&self, text: &str, expr: &Expr) -> String {
        let floor_word = if self.divides_by_slash { "/" } else { "floordiv" };
        expr.show_with(&|var| self.name(text, var), floor_word)
    }

    /// The smallest part with an operator that holds `offset`.
    pub fn part_at(&self, offset: u32) -> Option<&Part> {
        let has_operator = |part: &&Part| !part.expr.operands().is_empty();
        self.parts.iter().filter(has_operator).find(|part| part.span.contains(offset))
    }
}
