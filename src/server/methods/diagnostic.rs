//! `textDocument/diagnostic`

use serde_json::json;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::error_codes::SERVER_CANCELLED;
use tower_lsp::lsp_types::{
    DocumentDiagnosticParams, DocumentDiagnosticReport, DocumentDiagnosticReportResult,
    RelatedFullDocumentDiagnosticReport,
};

use crate::server::background;
use crate::server::session::Session;

pub async fn diagnostic(
    session: &Session,
    params: DocumentDiagnosticParams,
) -> Result<DocumentDiagnosticReportResult> {
    let uri = &params.text_document.uri;
    let items = async {
        background::wait_for_analysis(session, uri).await?;
        let answer = session.answer_unless_edited(uri, |revision, cancel| {
            Ok(Some(revision.diagnostics(revision.snapshot.diagnostics(cancel, &|_, _| {})?)))
        });
        answer.await
    };
    let items = items.await.map_err(|error| match error.code {
        // This method has its own way to say "ask again".
        ErrorCode::ContentModified => Error {
            code: ErrorCode::ServerError(SERVER_CANCELLED),
            data: Some(json!({"retriggerRequest": true})),
            ..error
        },
        _ => error,
    })?;
    let mut report = RelatedFullDocumentDiagnosticReport::default();
    report.full_document_diagnostic_report.items = items.unwrap_or_default();
    Ok(DocumentDiagnosticReport::Full(report).into())
}
