//! A document at one version, and the translation between its offsets and the client's positions.

use tokio::sync::watch;
use tower_lsp::lsp_types::{
    self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, DocumentChanges,
    Location, NumberOrString, OneOf, OptionalVersionedTextDocumentIdentifier, Range,
    TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use super::capabilities::Capabilities;
use super::plain::plain;
use crate::analysis::{Diagnostic, Snapshot};
use crate::report::Severity;
use crate::text::{Edit, Encoding, Position, Source, Span};

#[derive(Clone)]
pub struct Revision {
    pub uri: Url,
    pub version: i32,
    pub snapshot: Snapshot,
    pub client: Capabilities,
    /// Hears of the document's next change, and of its closing.
    pub changes: watch::Receiver<()>,
}

/// Positions that do not exist move to the nearest that do, and a reversed range is turned round.
pub fn span_in(source: &Source, range: Range, encoding: Encoding) -> Span {
    let [start, end] = [range.start, range.end].map(|place| offset_in(source, place, encoding));
    Span::new(start.min(end), start.max(end))
}

fn offset_in(source: &Source, place: lsp::Position, encoding: Encoding) -> u32 {
    source.offset(Position { line: place.line, column: place.character }, encoding)
}

impl Revision {
    /// Ends when this is no longer the document's state. It does not keep the text alive.
    pub fn superseded(&self) -> impl Future<Output = ()> + use<> {
        let mut changes = self.changes.clone();
        async move { drop(changes.changed().await) }
    }

    pub fn source(&self) -> &Source {
        self.snapshot.source()
    }

    pub fn offset(&self, place: lsp::Position) -> u32 {
        offset_in(self.source(), place, self.client.encoding())
    }

    pub fn span(&self, range: Range) -> Span {
        span_in(self.source(), range, self.client.encoding())
    }

    pub fn position(&self, offset: u32) -> lsp::Position {
        let Position { line, column } = self.source().position(offset, self.client.encoding());
        lsp::Position::new(line, column)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    pub fn workspace_edit(&self, edits: Vec<Edit>) -> WorkspaceEdit {
        let edits = edits.into_iter().map(|edit| TextEdit::new(self.range(edit.span), edit.text));
        if !self.client.versions_edits {
            return WorkspaceEdit::new([(self.uri.clone(), edits.collect())].into());
        }
        let change = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier::new(
                self.uri.clone(),
                self.version,
            ),
            edits: edits.map(OneOf::Left).collect(),
        };
        let document_changes = Some(DocumentChanges::Edits(vec![change]));
        WorkspaceEdit { document_changes, ..Default::default() }
    }

    pub fn diagnostic(&self, found: Diagnostic) -> lsp::Diagnostic {
        let (mut message, mut related) = (plain(&found.message), Vec::new());
        for (span, reason) in found.reasons {
            let (location, reason) = (self.location(span), plain(&reason));
            if self.client.shows_related_places {
                related.push(DiagnosticRelatedInformation { location, message: reason });
            } else {
                message += &format!("\nline {}: {reason}", location.range.start.line + 1);
            }
        }
        let is_faded = found.code.marks_unnecessary() && self.client.fades_unnecessary;
        lsp::Diagnostic {
            range: self.range(found.span),
            severity: Some(match found.severity {
                Severity::Hint => DiagnosticSeverity::HINT,
                Severity::Information => DiagnosticSeverity::INFORMATION,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Error => DiagnosticSeverity::ERROR,
            }),
            code: Some(NumberOrString::String(found.code.name().to_owned())),
            source: Some("foldlens".to_owned()),
            message,
            related_information: Some(related).filter(|related| !related.is_empty()),
            tags: is_faded.then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Default::default()
        }
    }

    pub fn diagnostics(&self, found: Vec<Diagnostic>) -> Vec<lsp::Diagnostic> {
        found.into_iter().map(|found| self.diagnostic(found)).collect()
    }
}
