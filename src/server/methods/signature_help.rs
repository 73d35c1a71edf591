//! `textDocument/signatureHelp`

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    Documentation, ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams,
    SignatureInformation,
};

use crate::report::Callee;
use crate::server::capabilities::Capabilities;
use crate::server::plain::plain;
use crate::server::session::Session;

pub const TRIGGERS: [char; 2] = ['(', ','];

pub async fn signature_help(
    session: &Session,
    params: SignatureHelpParams,
) -> Result<Option<SignatureHelp>> {
    let place = params.text_document_position_params;
    let answer = session.answer(&place.text_document.uri, move |revision, _| {
        let callee = revision.snapshot.callee(revision.offset(place.position));
        Ok(callee.map(|callee| help(callee, revision.client)))
    });
    answer.await
}

fn help(callee: Callee, client: Capabilities) -> SignatureHelp {
    let width = |text: &str| if client.counts_utf8 { text.len() } else { text.encode_utf16().count() } as u32;
    let label = format!("{}({})", callee.head, callee.parameters.join(", "));
    let mut start = width(&callee.head) + width("(");
    let parameter = |text: String| {
        let offsets = [start, start + width(&text)];
        start = offsets[1] + width(", ");
        let label = match client.takes_label_offsets {
            true => ParameterLabel::LabelOffsets(offsets),
            false => ParameterLabel::Simple(text),
        };
        ParameterInformation { label, documentation: None }
    };
    let signature = SignatureInformation {
        label,
        documentation: (!callee.about.is_empty())
            .then(|| Documentation::String(plain(callee.about))),
        parameters: Some(callee.parameters.into_iter().map(parameter).collect()),
        active_parameter: None,
    };
    SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(callee.active as u32),
    }
}
