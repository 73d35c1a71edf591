//! The outline, the folds and the tokens of an item.

use super::{defined_symbol, detail, symbol_kind};
use crate::mlir::body::Body;
use crate::mlir::dialect::Known;
use crate::mlir::syntax::{At, Kind, RegionId, Tree};
use crate::report::{Outline, SymbolKind, Token, TokenKind};
use crate::text::Span;

pub fn outline(tree: &Tree) -> Vec<Outline> {
    entries(tree, 0)
}

fn entries(tree: &Tree, region: RegionId) -> Vec<Outline> {
    let mut all = Vec::new();
    for id in tree.children(region) {
        let op = tree.op(id);
        let children = op.regions.iter().flat_map(|&inner| entries(tree, inner)).collect();
        let is_listed =
            matches!(op.known, Known::Alias | Known::Module) && tree.word(op.name + 2) != "loc";
        let unnamed = is_listed.then(|| (tree.written_name(id).into(), tree.span(op.name)));
        match defined_symbol(tree, id).or(unnamed) {
            Some((name, name_span)) => all.push(Outline {
                name: name.to_string(),
                detail: detail(tree, id, name_span),
                kind: symbol_kind(tree, id),
                span: tree.op_span(id),
                name_span,
                children,
            }),
            None => all.extend(children),
        }
    }
    all
}

/// Regions, other brackets over several lines, and the blocks of a region that has several.
pub fn folds(tree: &Tree) -> Vec<Span> {
    let mut folds = Vec::new();
    for at in 0..tree.tokens.len() as At {
        match tree.kind(at) {
            Kind::Resources => folds.push(tree.span(at)),
            Kind::Open(_) if tree.kind(tree.token(at).link) == Kind::End => {}
            Kind::Open(bracket) if bracket == b'{' || tree.token(at + 1).starts_line => {
                folds.push(tree.span_of(at..tree.after(at)));
            }
            _ => {}
        }
    }
    let mut next = vec![None; tree.regions.len()];
    for label in tree.labels.iter().rev() {
        let end = next[label.region as usize].replace(label.tokens.start);
        folds.push(
            tree.span_of(label.tokens.start..end.unwrap_or(tree.region(label.region).content.end)),
        );
    }
    folds
}

pub fn tokens(body: &Body) -> Vec<Token> {
    let tree = &body.tree;
    let mut names =
        tree.ops.iter().filter(|op| op.known != Known::Alias).map(|op| op.name).peekable();
    let mut tokens: Vec<Token> =
        tree.comments.iter().map(|&span| Token { span, kind: TokenKind::Comment }).collect();
    for at in 0..tree.tokens.len() as At {
        let mut span = tree.span(at);
        let is_operation = names.next_if_eq(&at).is_some();
        let kind = match tree.kind(at) {
            Kind::Word | Kind::String if is_operation => TokenKind::Operation,
            Kind::Word if is_type(tree.word(at)) => TokenKind::Type,
            Kind::Word if tree.is_mark(at + 1, b'=') => continue,
            Kind::Word | Kind::Attribute if !tree.is_alias_name(at) => TokenKind::Keyword,
            Kind::Number => TokenKind::Number,
            Kind::String => TokenKind::String,
            Kind::Value => {
                span.end = span.start + tree.bare_name(at).len() as u32;
                TokenKind::Name(SymbolKind::Value)
            }
            Kind::Label => TokenKind::Name(SymbolKind::Block),
            Kind::Symbol => TokenKind::Name(SymbolKind::Global),
            Kind::Attribute => TokenKind::Name(SymbolKind::Alias),
            Kind::Type => TokenKind::Type,
            _ => continue,
        };
        tokens.push(Token { span, kind });
    }
    tokens.sort_by_key(|token| token.span);
    tokens
}

/// A builtin type, or the tail of a shape such as `x8xf32`.
fn is_type(word: &str) -> bool {
    let element = word.trim_start_matches(|c: char| c == 'x' || c.is_ascii_digit());
    let is_sized = |prefix| {
        element
            .strip_prefix(prefix)
            .is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    matches!(element, "" | "index" | "memref" | "tensor" | "vector" | "complex" | "tuple" | "none")
        && word != "x"
        || ["i", "si", "ui", "f", "bf", "tf"].into_iter().any(is_sized)
}
