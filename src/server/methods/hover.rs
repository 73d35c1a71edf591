//! `textDocument/hover`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use crate::analysis::Diagnostic;
use crate::report::{Block, Place, Reason, Severity};
use crate::server::markdown;
use crate::server::plain::plain;
use crate::server::session::Session;

pub async fn hover(session: &Session, params: HoverParams) -> Result<Option<Hover>> {
    let place = params.text_document_position_params;
    let answer = session.answer(&place.text_document.uri, move |revision, cancel| {
        let offset = revision.offset(place.position);
        Ok(revision.snapshot.hover(offset, cancel)?.map(|mut hover| {
            if revision.client.hover_shows_diagnostics && revision.client.shows_related_places {
                let beside = revision.snapshot.known_findings_at(offset);
                hover.blocks = without_repeated_reasons(hover.blocks, &beside);
            }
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

/// A list that loses all its reasons takes the words that lead to it along.
fn without_repeated_reasons(blocks: Vec<Block>, beside: &[Diagnostic]) -> Vec<Block> {
    // VS Code shows a hint only in the hover of its first characters.
    let shown =
        || beside.iter().filter(|it| it.severity > Severity::Hint).flat_map(|it| &it.reasons);
    let is_repeated = |reason: &Reason| {
        let words = reason.text.to_string();
        let words = words.rsplit_once(" (line ").map_or(&*words, |(before, _)| before);
        shown().any(|(span, text)| reason.place == Place::Span(*span) && words == text)
    };
    let mut kept = Vec::new();
    for mut block in blocks {
        if let Block::Reasons(reasons) = &mut block {
            reasons.retain(|reason| !is_repeated(reason));
            if reasons.is_empty() {
                kept.pop_if(
                    |it| matches!(it, Block::Paragraph(lead) if lead.to_string().ends_with(':')),
                );
                continue;
            }
        }
        kept.push(block);
    }
    kept
}
