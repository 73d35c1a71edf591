//! `textDocument/inlayHint`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{InlayHint, InlayHintParams};

use crate::report::Hint;
use crate::server::plain::plain;
use crate::server::session::Session;

pub async fn inlay_hint(
    session: &Session,
    params: InlayHintParams,
) -> Result<Option<Vec<InlayHint>>> {
    let answer =
        session.answer_unless_edited(&params.text_document.uri, move |revision, cancel| {
            let placed = |hint: Hint| InlayHint {
                position: revision.position(hint.offset),
                label: plain(&hint.label).into(),
                kind: None,
                text_edits: None,
                tooltip: None,
                padding_left: Some(true),
                padding_right: None,
                data: None,
            };
            let hints = revision.snapshot.hints(revision.span(params.range), cancel)?;
            Ok(Some(hints.into_iter().map(placed).collect()))
        });
    answer.await
}
