//! `textDocument/documentSymbol`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    self as lsp, DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, SymbolInformation,
};

use crate::report::{Outline, SymbolKind};
use crate::server::revision::Revision;
use crate::server::session::Session;

pub async fn document_symbol(
    session: &Session,
    params: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let answer = session.answer(&params.text_document.uri, |revision, _| {
        Ok(Some(match revision.client.nests_symbols {
            true => nested(revision, revision.snapshot.outline()).into(),
            false => flat(revision, &|_| true, revision.client.takes_any_outline_kind).into(),
        }))
    });
    answer.await
}

#[expect(deprecated, reason = "the field must be given, even as absent")]
fn nested(revision: &Revision, entries: Vec<Outline>) -> Vec<DocumentSymbol> {
    let symbol = |entry: Outline| DocumentSymbol {
        name: entry.name,
        detail: Some(entry.detail).filter(|detail| !detail.is_empty()),
        kind: kind(entry.kind, revision.client.takes_any_outline_kind),
        tags: None,
        deprecated: None,
        // VS Code refuses the whole outline if one name lies outside its range.
        range: revision.range(entry.span.join(entry.name_span)),
        selection_range: revision.range(entry.name_span),
        children: Some(nested(revision, entry.children)).filter(|children| !children.is_empty()),
    };
    entries.into_iter().map(symbol).collect()
}

/// The entries whose names are wanted, in the order of the text.
#[expect(deprecated, reason = "the field must be given, even as absent")]
pub fn flat(
    revision: &Revision,
    is_wanted: &dyn Fn(&str) -> bool,
    takes_any_kind: bool,
) -> Vec<SymbolInformation> {
    let outline = revision.snapshot.outline();
    let mut waiting: Vec<_> = outline.iter().rev().map(|entry| (entry, None)).collect();
    let mut symbols = Vec::new();
    while let Some((entry, container)) = waiting.pop() {
        waiting.extend(entry.children.iter().rev().map(|child| (child, Some(&entry.name))));
        // A demangled name is also found by its symbol.
        if is_wanted(&entry.name) || entry.detail.starts_with('@') && is_wanted(&entry.detail) {
            symbols.push(SymbolInformation {
                name: entry.name.clone(),
                kind: kind(entry.kind, takes_any_kind),
                tags: None,
                deprecated: None,
                location: revision.location(entry.span),
                container_name: container.cloned(),
            });
        }
    }
    symbols
}

fn kind(kind: SymbolKind, may_be_recent: bool) -> lsp::SymbolKind {
    match kind {
        SymbolKind::Type if !may_be_recent => lsp::SymbolKind::CLASS,
        SymbolKind::Module => lsp::SymbolKind::MODULE,
        SymbolKind::Function => lsp::SymbolKind::FUNCTION,
        SymbolKind::Type => lsp::SymbolKind::STRUCT,
        SymbolKind::Alias | SymbolKind::Constant => lsp::SymbolKind::CONSTANT,
        SymbolKind::Metadata | SymbolKind::AttributeGroup => lsp::SymbolKind::PROPERTY,
        SymbolKind::Block => lsp::SymbolKind::NAMESPACE,
        SymbolKind::Global | SymbolKind::Parameter | SymbolKind::Value | SymbolKind::Dimension => {
            lsp::SymbolKind::VARIABLE
        }
    }
}
