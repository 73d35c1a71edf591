//! `textDocument/completion`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionParams, CompletionResponse,
    Documentation, TextEdit,
};

use super::workspace_symbol::has_in_order;
use crate::analysis::Completions;
use crate::report::{Symbol, SymbolKind, Word};
use crate::server::plain::plain;
use crate::server::session::Session;

pub const TRIGGERS: [char; 5] = ['%', '@', '#', '!', '^'];

/// Of more names than this, only those that fit what is typed are sent, and the editor asks again.
const MOST_ITEMS: usize = 1000;

pub async fn completion(
    session: &Session,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let place = params.text_document_position;
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        let Completions { typed, mut symbols, words } =
            revision.snapshot.completions(revision.offset(place.position));
        let is_incomplete = symbols.len() > MOST_ITEMS;
        if is_incomplete {
            symbols.retain(|symbol| has_in_order(&symbol.name, &revision.source().text()[typed]));
            symbols.sort_by_key(|symbol| symbol.name.len());
            symbols.truncate(MOST_ITEMS);
        }
        let range = revision.range(typed);
        let item = |(rank, symbol): (usize, Symbol)| CompletionItem {
            label: symbol.name.to_string(),
            kind: Some(kind(symbol.kind, revision.client.takes_any_completion_kind)),
            detail: Some(symbol.detail).filter(|detail| !detail.is_empty()),
            sort_text: Some(format!("{rank:04}")),
            text_edit: Some(TextEdit::new(range, symbol.name.to_string()).into()),
            ..Default::default()
        };
        let word = |(word, rank): (Word, usize)| CompletionItem {
            kind: Some(match word.text.starts_with('@') {
                true => CompletionItemKind::FUNCTION,
                false => CompletionItemKind::KEYWORD,
            }),
            documentation: (!word.about.is_empty())
                .then(|| Documentation::String(plain(word.about))),
            sort_text: Some(format!("{rank:04}")),
            text_edit: Some(TextEdit::new(range, word.text.clone()).into()),
            label: word.text,
            ..Default::default()
        };
        let words = words.into_iter().zip(symbols.len()..).map(word);
        let items = symbols.into_iter().enumerate().map(item).chain(words).collect();
        Ok(Some(CompletionList { is_incomplete, items }.into()))
    });
    answer.await
}

fn kind(kind: SymbolKind, may_be_recent: bool) -> CompletionItemKind {
    match kind {
        SymbolKind::Type if !may_be_recent => CompletionItemKind::CLASS,
        SymbolKind::Alias | SymbolKind::Constant if !may_be_recent => CompletionItemKind::VALUE,
        SymbolKind::Module => CompletionItemKind::MODULE,
        SymbolKind::Function => CompletionItemKind::FUNCTION,
        SymbolKind::Type => CompletionItemKind::STRUCT,
        SymbolKind::Alias | SymbolKind::Constant => CompletionItemKind::CONSTANT,
        SymbolKind::Metadata | SymbolKind::AttributeGroup => CompletionItemKind::PROPERTY,
        SymbolKind::Block => CompletionItemKind::REFERENCE,
        SymbolKind::Global | SymbolKind::Parameter | SymbolKind::Value | SymbolKind::Dimension => {
            CompletionItemKind::VARIABLE
        }
    }
}
