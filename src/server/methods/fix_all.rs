//! `foldlens/fixAll`

use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{TextDocumentIdentifier, WorkspaceEdit};

use crate::analysis::Diagnostic;
use crate::report::Severity;
use crate::server::session::Session;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    text_document: TextDocumentIdentifier,
}

#[derive(Serialize)]
pub struct Outcome {
    edit: Option<WorkspaceEdit>,
    /// For the user, once the edit is applied.
    message: String,
}

pub async fn fix_all(session: &Session, params: Params) -> Result<Option<Outcome>> {
    let answer = session.answer_unless_edited(&params.text_document.uri, |revision, cancel| {
        let found = revision.snapshot.diagnostics(cancel, &|_, _| {})?;
        let edits = revision.snapshot.fix_all(cancel)?;
        Ok(Some(match edits.is_empty() {
            true => Outcome { edit: None, message: why_none(&found) },
            false => Outcome { edit: Some(revision.workspace_edit(edits)), message: done(&found) },
        }))
    });
    answer.await
}

/// It counts as `check` does. The fixes that only follow from these are not known apart.
fn done(found: &[Diagnostic]) -> String {
    match found.iter().filter(|it| it.fix.is_some()).count() {
        0 => "Applied proved fixes that are too slight for a finding.".to_owned(),
        1 => "Applied the proved fix of 1 finding.".to_owned(),
        count => format!("Applied the proved fixes of {count} findings."),
    }
}

fn why_none(found: &[Diagnostic]) -> String {
    let is_error = |it: &Diagnostic| it.code.default_severity() == Severity::Error;
    let why = match found.len() {
        0 => "foldlens has no finding in this file".to_owned(),
        _ if found.iter().any(is_error) => {
            "errors have no proved fix, and may withhold others, so correct them first".to_owned()
        }
        1 => "the only finding has no proved fix".to_owned(),
        count => format!("none of the {count} findings has a proved fix"),
    };
    format!("Nothing was fixed: {why}.")
}
