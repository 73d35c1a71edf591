//! `textDocument/hover`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use crate::server::markdown;
use crate::server::plain::plain;
use crate::server::session::Session;

pub async fn hover(session: &Session, params: HoverParams) -> Result<Option<Hover>> {
    let place = params.text_document_position_params;
    let answer = session.answer(&place.text_document.uri, move |revision, cancel| {
        let hover = revision.snapshot.hover(revision.offset(place.position), cancel)?;
        Ok(hover.map(|hover| {
            let language = revision.snapshot.language().name();
            let (kind, value) = match revision.client.shows_markdown {
                true => (MarkupKind::Markdown, markdown::render(&hover, language)),
                false => (MarkupKind::PlainText, plain(&hover.to_string())),
            };
            let contents = HoverContents::Markup(MarkupContent { kind, value });
            Hover { contents, range: Some(revision.range(hover.span)) }
        }))
    });
    answer.await
}
