//! `textDocument/references`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, ReferenceParams};

use crate::server::session::Session;

pub async fn references(
    session: &Session,
    params: ReferenceParams,
) -> Result<Option<Vec<Location>>> {
    let place = params.text_document_position;
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        let mut found = revision.snapshot.references(revision.offset(place.position));
        found.retain(|found| params.context.include_declaration || !found.is_definition);
        Ok(Some(found.iter().map(|found| revision.location(found.span)).collect()))
    });
    answer.await
}
