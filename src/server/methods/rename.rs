//! `textDocument/prepareRename` and `textDocument/rename`

use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{
    PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit,
};

use crate::server::plain::plain;
use crate::server::session::Session;

/// The protocol's code for a valid request that cannot be carried out.
const REQUEST_FAILED: i64 = -32803;

pub async fn prepare(
    session: &Session,
    place: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        let span = revision.snapshot.prepare_rename(revision.offset(place.position));
        Ok(Some(PrepareRenameResponse::Range(revision.range(span.map_err(refusal)?))))
    });
    answer.await
}

pub async fn rename(session: &Session, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let place = params.text_document_position;
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        let edits = revision.snapshot.rename(revision.offset(place.position), &params.new_name);
        Ok(Some(revision.workspace_edit(edits.map_err(refusal)?)))
    });
    answer.await
}

fn refusal(why: String) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: plain(&why).into(), data: None }
}
