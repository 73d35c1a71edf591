//! `textDocument/definition`

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    GotoDefinitionParams, GotoDefinitionResponse, Location, Position, Range, Url,
};

use crate::report::SourcePlace;
use crate::server::session::Session;

/// What a URL would not take as part of a file's name.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'?').add(b'#');

pub async fn definition(
    session: &Session,
    params: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let place = params.text_document_position_params;
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        let offset = revision.offset(place.position);
        let source = revision.snapshot.source_place(offset);
        let source = source.and_then(|source| in_source(&source, &revision.uri));
        let span = revision.snapshot.definition(offset);
        // From a location's own definition, the only way on is to the source.
        let span = span.filter(|span| source.is_none() || !span.touches(offset));
        Ok(match (source, span.map(|span| revision.location(span))) {
            (Some(source), Some(definition)) => Some(vec![source, definition].into()),
            (source, definition) => source.or(definition).map(Into::into),
        })
    });
    answer.await
}

/// A relative path starts in the document's folder. Nothing checks that the file exists.
fn in_source(place: &SourcePlace, document: &Url) -> Option<Location> {
    let path = utf8_percent_encode(&place.path()?, ESCAPED).to_string();
    let uri = match path.as_bytes() {
        [b'/', b'/', ..] => return None,
        [b'/', ..] => Url::parse(&format!("file://{path}")),
        [_, b':', b'/', ..] => Url::parse(&format!("file:///{path}")),
        _ if document.scheme() == "file" => document.join(&format!("./{path}")),
        _ => return None,
    };
    let start = Position::new(place.line? - 1, place.column.map_or(0, |column| column - 1));
    // A document must not make the editor open a share on another host.
    let uri = uri.ok().filter(|uri| !uri.path().starts_with("//"))?;
    Some(Location::new(uri, Range::new(start, start)))
}
