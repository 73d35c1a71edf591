//! The two kinds of fix, each with its evidence.

use super::checker::Proved;
use super::evidence::Derived;
use super::ir::Constant;
use super::rewrite::Rewrite;
use crate::text::Span;

pub type Analysis = crate::language::Analysis<Fix>;

#[derive(Clone, Debug)]
pub enum Fix {
    Rewrite(Proved<Rewrite>),
    Constant(Box<Derived<Fold, super::constant::Folding>>),
}

/// Writes the constant at `span` in a simpler way.
#[derive(Clone, Debug)]
pub struct Fold {
    pub span: Span,
    pub from: Constant,
    pub to: Constant,
}
