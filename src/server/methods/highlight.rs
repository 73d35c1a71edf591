//! `textDocument/documentHighlight`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{DocumentHighlight, DocumentHighlightKind, DocumentHighlightParams};

use crate::analysis::Reference;
use crate::server::session::Session;

pub async fn highlight(
    session: &Session,
    params: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    let place = params.text_document_position_params;
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        let highlight = |found: Reference| DocumentHighlight {
            range: revision.range(found.span),
            kind: Some(match found.is_definition {
                true => DocumentHighlightKind::WRITE,
                false => DocumentHighlightKind::READ,
            }),
        };
        let found = revision.snapshot.references(revision.offset(place.position));
        Ok(Some(found.into_iter().map(highlight).collect()))
    });
    answer.await
}
