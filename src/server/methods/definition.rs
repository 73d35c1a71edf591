//! `textDocument/definition`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{GotoDefinitionParams, GotoDefinitionResponse};

use crate::server::session::Session;

pub async fn definition(
    session: &Session,
    params: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let place = params.text_document_position_params;
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        let span = revision.snapshot.definition(revision.offset(place.position));
        Ok(span.map(|span| revision.location(span).into()))
    });
    answer.await
}
