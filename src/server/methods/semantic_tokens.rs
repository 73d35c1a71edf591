//! `textDocument/semanticTokens/full` and `textDocument/semanticTokens/range`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    SemanticToken, SemanticTokenType, SemanticTokens, SemanticTokensLegend, SemanticTokensParams,
    SemanticTokensRangeParams, SemanticTokensRangeResult, SemanticTokensResult,
};

use crate::report::{SymbolKind, TokenKind};
use crate::server::revision::Revision;
use crate::server::session::Session;
use crate::text::Span;

macro_rules! token_types {
    ($($name:literal: $kinds:pat,)*) => {
        const TYPES: &[&str] = &[$($name,)*];

        fn type_name(kind: TokenKind) -> &'static str {
            use {SymbolKind as Symbol, TokenKind::*};
            match kind {
                $($kinds => $name,)*
            }
        }
    };
}

token_types! {
    "comment": Comment,
    "keyword": Keyword | Operation,
    "type": Type | Name(Symbol::Type),
    "number": Number,
    "string": String,
    "namespace": Name(Symbol::Module),
    "function": Name(Symbol::Function),
    "variable": Name(Symbol::Value | Symbol::Global),
    "parameter": Name(Symbol::Parameter | Symbol::Dimension),
    "label": Name(Symbol::Block),
    "macro": Name(Symbol::Alias | Symbol::Constant),
    "decorator": Name(Symbol::Metadata | Symbol::AttributeGroup),
}

pub fn legend() -> SemanticTokensLegend {
    let token_types = TYPES.iter().map(|name| SemanticTokenType::new(name)).collect();
    SemanticTokensLegend { token_types, token_modifiers: Vec::new() }
}

pub async fn full(
    session: &Session,
    params: SemanticTokensParams,
) -> Result<Option<SemanticTokensResult>> {
    let answer = session.answer(&params.text_document.uri, |revision, _| {
        Ok(Some(encode(revision, Span::from(0..revision.source().text().len())).into()))
    });
    answer.await
}

pub async fn range(
    session: &Session,
    params: SemanticTokensRangeParams,
) -> Result<Option<SemanticTokensRangeResult>> {
    let answer = session.answer(&params.text_document.uri, move |revision, _| {
        Ok(Some(encode(revision, revision.span(params.range)).into()))
    });
    answer.await
}

/// Each token is placed from the one before, so a long line is measured once.
fn encode(revision: &Revision, within: Span) -> SemanticTokens {
    let source = revision.source();
    let width = |span: Span| match revision.client.counts_utf8 {
        true => span.len(),
        false => source.text()[span].encode_utf16().count() as u32,
    };
    let mut data = Vec::new();
    let (mut previous_line, mut previous) = (0, Span::at(0));
    for token in revision.snapshot.tokens(within) {
        let name = type_name(token.kind);
        let token_type = TYPES.iter().take_while(|&&known| known != name).count() as u32;
        // Few editors take a token that covers several lines.
        for line in source.line_of(token.span.start)..=source.line_of(token.span.end) {
            let whole = source.line_span(line);
            let (start, end) = (token.span.start.max(whole.start), token.span.end.min(whole.end));
            if start >= end || start < previous.end {
                continue;
            }
            let from = if line == previous_line { previous.start } else { whole.start };
            data.push(SemanticToken {
                delta_line: line - previous_line,
                delta_start: width(Span::new(from, start)),
                length: width(Span::new(start, end)),
                token_type,
                token_modifiers_bitset: 0,
            });
            (previous_line, previous) = (line, Span::new(start, end));
        }
    }
    SemanticTokens { result_id: None, data }
}
