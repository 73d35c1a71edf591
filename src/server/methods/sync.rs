//! `textDocument/didOpen`, `didChange` and `didClose`

use std::sync::Arc;

use tokio::sync::watch;
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    PublishDiagnosticsParams, TextDocumentItem,
};

use crate::analysis::{Document, LanguageId};
use crate::server::revision::span_in;
use crate::server::session::{OpenDocument, Session};
use crate::server::wire::Frame;
use crate::server::{background, memory};
use crate::text::Span;

/// Past the limit of a document its text is still followed, as far as offsets can count.
const FOLLOWED_BYTES: usize = i32::MAX as usize;

pub fn did_open(session: &Arc<Session>, params: DidOpenTextDocumentParams) {
    let TextDocumentItem { uri, language_id, version, text } = params.text_document;
    let by_extension = || LanguageId::from_extension(uri.path().rsplit_once('.')?.1);
    let language = LanguageId::of_log(&text).or(LanguageId::from_name(&language_id));
    let mut state = session.state();
    let Some(language) = language.or_else(by_extension) else {
        tracing::warn!("ignoring {uri}: it is neither MLIR nor LLVM IR");
        state.documents.remove(&uri);
        return;
    };
    let open = OpenDocument {
        document: Document::new(language, text, Arc::clone(&state.settings)),
        version,
        changes: watch::Sender::new(()),
        is_analysed: watch::Sender::new(false),
        background: tokio::spawn(background::follow(Arc::clone(session), uri.clone()))
            .abort_handle(),
    };
    state.documents.insert(uri, open);
}

pub fn did_change(session: &Session, params: DidChangeTextDocumentParams) {
    let uri = &params.text_document.uri;
    let mut state = session.state();
    let encoding = state.capabilities.encoding();
    let Some(open) = state.documents.get_mut(uri) else { return };
    open.version = params.text_document.version;
    open.announce_change();
    for change in params.content_changes {
        let source = open.document.source();
        let whole = Span::from(0..source.text().len());
        let span = change.range.map_or(whole, |range| span_in(source, range, encoding));
        if (whole.len() - span.len()) as usize + change.text.len() > FOLLOWED_BYTES {
            tracing::warn!("closing {uri}: it has grown past {FOLLOWED_BYTES} bytes");
            state.documents.remove(uri);
            return;
        }
        open.document.edit(span, &change.text);
    }
}

pub fn did_close(session: &Session, params: DidCloseTextDocumentParams) {
    let uri = params.text_document.uri;
    let mut state = session.state();
    if state.documents.remove(&uri).is_none() {
        return;
    }
    tokio::spawn(memory::release_in(memory::AFTER_CLOSE));
    if !state.capabilities.pulls_diagnostics {
        let none = PublishDiagnosticsParams::new(uri, Vec::new(), None);
        session.outbox.send(Frame::notification::<PublishDiagnostics>(none));
    }
}
