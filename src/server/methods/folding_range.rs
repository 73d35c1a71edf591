//! `textDocument/foldingRange`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{FoldingRange, FoldingRangeParams};

use crate::server::session::Session;
use crate::text::{Source, Span};

pub async fn folding_range(
    session: &Session,
    params: FoldingRangeParams,
) -> Result<Option<Vec<FoldingRange>>> {
    let answer = session.answer(&params.text_document.uri, |revision, _| {
        let folds = revision.snapshot.folds().into_iter();
        let mut ranges: Vec<_> = folds.filter_map(|span| lines(revision.source(), span)).collect();
        ranges.dedup();
        Ok(Some(ranges))
    });
    answer.await
}

fn lines(source: &Source, span: Span) -> Option<FoldingRange> {
    let start_line = source.line_of(span.start);
    let last = source.line_of(span.end.checked_sub(1)?);
    // A closing brace stays in sight; the next region may open on its line.
    let is_closing = source.text()[source.line_span(last)].trim_start().starts_with('}');
    let end_line = last.checked_sub(u32::from(is_closing))?;
    (start_line < end_line).then(|| FoldingRange { start_line, end_line, ..Default::default() })
}
