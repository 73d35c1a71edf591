//! The outline, the folding ranges and the colours of an item.

use rustc_hash::FxHashMap;

use super::{detail, kind_at, local_kind};
use crate::llvm::ir::{Item, Opcode, name};
use crate::llvm::read::{Kind, Lexer, is_type_word};
use crate::report::{Outline, SymbolKind, Token, TokenKind};
use crate::text::Span;

/// Numbered metadata would drown the rest, and is left out.
pub fn outline(item: &Item) -> Vec<Outline> {
    let name = &item.text[item.name];
    if name.is_empty() || name.strip_prefix('!').and_then(name::number).is_some() {
        return Vec::new();
    }
    let blocks = item.function().into_iter().flat_map(|function| {
        let labelled = function.blocks().filter(|&block| !function[block].name.span.is_empty());
        labelled.map(|block| Outline {
            name: function.block_name(block),
            detail: String::new(),
            kind: SymbolKind::Block,
            span: function[block].span,
            name_span: function[block].name.span,
            children: Vec::new(),
        })
    });
    let (kind, span, name_span) = (kind_at(item, item.name), item.span, item.name);
    vec![Outline {
        name: name.into(),
        detail: detail(item),
        kind,
        span,
        name_span,
        children: blocks.collect(),
    }]
}

/// The entity, its labelled blocks, and each run of comments before it.
pub fn folds(item: &Item) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for comment in Lexer::new(&item.text, 0).all().take_while(|token| token.kind == Kind::Comment) {
        let is_next_line = |run: &Span| {
            let between =
                item.text[Span::new(run.end, comment.span.start)].trim_matches([' ', '\t']);
            matches!(between, "\n" | "\r\n" | "\r")
        };
        match spans.last_mut() {
            Some(run) if is_next_line(run) => run.end = comment.span.end,
            _ => spans.push(comment.span),
        }
    }
    spans.push(item.span);
    let blocks = item.function().into_iter().flat_map(|function| &function.blocks);
    spans.extend(blocks.filter(|block| !block.name.span.is_empty()).map(|block| block.span));
    spans.retain(|&span| item.text[span].contains(['\n', '\r']));
    spans
}

/// Those that meet `within`.
pub fn tokens(item: &Item, within: Span) -> Vec<Token> {
    let mut kinds = FxHashMap::default();
    kinds.extend(item.block_addresses.iter().map(|address| (address.block, SymbolKind::Block)));
    kinds.extend(
        item.references.iter().chain([&item.name]).map(|&span| (span, kind_at(item, span))),
    );
    if let Some(function) = item.function() {
        let definitions = function.locals().map(|local| (function.local_name(local).span, local));
        let near = function.uses().chain(definitions).filter(|(span, _)| span.meets(within));
        kinds.extend(near.map(|(span, local)| (span, local_kind(function, local))));
    }
    let kind_of = |kind, span: Span| {
        let named = |otherwise| kinds.get(&span).map_or(otherwise, |&kind| TokenKind::Name(kind));
        Some(match kind {
            Kind::Comment => TokenKind::Comment,
            Kind::Unclosed if item.text[span].starts_with('/') => TokenKind::Comment,
            Kind::String | Kind::Bytes | Kind::Unclosed => TokenKind::String,
            Kind::Integer | Kind::Float => TokenKind::Number,
            Kind::Word if is_type_word(&item.text[span]) && span.start != item.span.start => {
                TokenKind::Type
            }
            Kind::Word if Opcode::from_word(&item.text[span]).is_some() => TokenKind::Operation,
            Kind::Record => TokenKind::Operation,
            Kind::Word | Kind::Label => named(TokenKind::Keyword),
            Kind::Local | Kind::Assigned => named(TokenKind::Name(SymbolKind::Value)),
            Kind::Global | Kind::Comdat | Kind::Group => TokenKind::Name(kind_at(item, span)),
            Kind::Node | Kind::MetadataName | Kind::Summary => {
                TokenKind::Name(SymbolKind::Metadata)
            }
            Kind::Sign(_) | Kind::End => return None,
        })
    };
    let tokens = Lexer::new(&item.text, 0).all().take_while(|it| it.span.start <= within.end);
    tokens
        .filter(|it| it.span.meets(within))
        .filter_map(|it| Some(Token { span: it.span, kind: kind_of(it.kind, it.span)? }))
        .collect()
}
